//! Links the command so that it starts quickly on Linux, as starting is a large part of a short run.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// The libraries that the standard library links to, each with the archives that hold the same code.
const ARCHIVES: [(&str, &[&str]); 7] = [
    ("c", &["libc.a", "libgcc.a", "libgcc_eh.a"]),
    ("gcc_s", &["libgcc.a", "libgcc_eh.a"]),
    ("m", &["libm.a"]),
    ("dl", &["libdl.a"]),
    ("pthread", &["libpthread.a"]),
    ("rt", &["librt.a"]),
    ("util", &["libutil.a"]),
];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=OPSMITH_SHARED_LIBC");
    let setting = |name: &str| env::var(name).unwrap_or_default();
    if !setting("TARGET").ends_with("-linux-gnu")
        || setting("CARGO_CFG_TARGET_FEATURE").contains("crt-static")
    {
        return Ok(());
    }
    // The tables of ops hold tens of thousands of pointers, which would have to be moved at each start.
    println!("cargo::rustc-link-arg-bins=-no-pie");
    let is_plain_release = setting("PROFILE") == "release"
        && setting("TARGET") == setting("HOST")
        && ["RUSTC_LINKER", "CARGO_ENCODED_RUSTFLAGS", "OPSMITH_SHARED_LIBC"].map(setting) == ["", "", ""];
    if is_plain_release { link_statically(Path::new(&setting("OUT_DIR"))) } else { Ok(()) }
}

/// Has the linker find scripts that name the archives, where it looks for the shared libraries.
///
/// `crt-static` does the same, but cargo can set it only for all crates, and proc-macros cannot have it.
fn link_statically(folder: &Path) -> io::Result<()> {
    let scripts: Option<Vec<(&str, String)>> =
        ARCHIVES.into_iter().map(|(library, archives)| Some((library, script(archives)?))).collect();
    // Some distributions keep the archives in a package of their own.
    let Some(scripts) = scripts else { return Ok(()) };
    for (library, script) in scripts {
        fs::write(folder.join(format!("lib{library}.so")), script)?;
    }
    println!("cargo::rustc-link-arg-bins=-L{}", folder.display());
    println!("cargo::rustc-link-arg-bins=-static");
    Ok(())
}

fn script(archives: &[&str]) -> Option<String> {
    let quoted = |archive: &&str| Some(format!("\"{}\" ", installed(archive)?.display()));
    Some(format!("GROUP({})", archives.iter().map(quoted).collect::<Option<String>>()?))
}

fn installed(archive: &str) -> Option<PathBuf> {
    let answer = Command::new("cc").arg(format!("-print-file-name={archive}")).output().ok()?;
    Some(PathBuf::from(String::from_utf8(answer.stdout).ok()?.trim())).filter(|path| path.is_absolute())
}
