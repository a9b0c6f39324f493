//! The `opt` command, for any dialects and passes.
//!
//! ```no_run
//! # const LIBRARIES: &[&opsmith::def::Library] = &[];
//! fn main() -> std::process::ExitCode {
//!     opsmith::driver::opt("toy-opt", LIBRARIES, std::env::args_os().skip(1))
//! }
//! ```
//!
//! This is the only part of the crate that renders messages or touches files.

mod args;
mod diff;
mod draft;
mod expected;
mod explain;
mod files;
mod help;
mod journal;
mod progress;
mod render;
#[doc(hidden)]
pub mod report;
mod semantics;
mod session;
mod source_file;
mod watch;

use std::ffi::OsString;
use std::io::{self, Write};
use std::num::NonZero;
use std::process::ExitCode;

use crate::Registry;
use crate::def::Library;
pub(crate) use args::Settings;
pub use files::write as write_output;
pub(crate) use session::Session;
pub use source_file::SourceFile;

/// Reading, verifying and printing recurse once for each level of nesting in the input.
const STACK_BYTES: usize = if cfg!(debug_assertions) { 128 << 20 } else { 32 << 20 };
/// Stacks take address space even while unused, and users' shells may limit that.
const MAX_THREADS: usize = (1 << 30) / STACK_BYTES;

/// Runs the command called `name` on `args`, which leave the name out, as the last act of a process.
///
/// The exit code is 0 for success, 1 for bad input and 2 for bad usage.
pub fn opt(name: &str, libraries: &[&'static Library], args: impl IntoIterator<Item = OsString>) -> ExitCode {
    let args: Vec<OsString> = args.into_iter().collect();
    // All of the work is done there, since each thread that allocates takes pages of its own.
    let ran = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let thread = thread.spawn_scoped(scope, || command(name, libraries, args)).map_err(no_thread)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    ran.unwrap_or_else(|message| {
        let _ = writeln!(anstream::stderr(), "{}", render::unlocated_error(&message));
        ExitCode::FAILURE
    })
}

/// Runs the command on a thread with a large stack, which becomes the first of the pool.
fn command(name: &str, libraries: &[&'static Library], args: Vec<OsString>) -> Result<ExitCode, String> {
    let registry = Registry::new(libraries);
    let settings = match Settings::parse(name, &registry, args) {
        Ok(settings) => settings,
        Err(usage) => {
            let _ = usage.print();
            return Ok(ExitCode::from(if usage.use_stderr() { 2 } else { 0 }));
        }
    };
    let pool = pool(settings.threaded).use_current_thread().build().map_err(no_thread)?;
    Ok(if pool.install(|| run(&registry, &settings))? { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Runs `job`, and all that it does in parallel, on threads whose stacks hold the deepest input allowed.
pub fn on_large_stacks<T: Send>(threaded: bool, job: impl FnOnce() -> T + Send) -> io::Result<T> {
    Ok(pool(threaded).build().map_err(io::Error::other)?.install(job))
}

fn pool(threaded: bool) -> rayon::ThreadPoolBuilder {
    let threads = if threaded { std::thread::available_parallelism().map_or(1, NonZero::get) } else { 1 };
    rayon::ThreadPoolBuilder::new().num_threads(threads.min(MAX_THREADS)).stack_size(STACK_BYTES)
}

fn no_thread(error: impl std::fmt::Display) -> String {
    format!("cannot start a thread: {error}")
}

/// Says whether the input was good. An error is trouble with a file.
fn run(registry: &Registry, settings: &Settings) -> Result<bool, String> {
    let (name, source) = files::read(settings.input.as_deref())?;
    let session = Session { registry, settings, exits_after: true };
    let mut output = files::Output::new(settings.output.as_deref());
    let (written, succeeded) = session.run(&name, &source, &mut output, &mut anstream::stderr());
    if succeeded || settings.output.is_none() {
        output.finish(written)?;
    }
    Ok(succeeded)
}
