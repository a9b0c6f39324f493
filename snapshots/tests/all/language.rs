//! The language's messages, expansions, reference pages and layout.

use std::path::{Path, PathBuf};

use opsmith_dsl::{Errors, File, Program, Unit};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("language").join(name)
}

fn check(name: &str, text: &str) -> Result<Program, Errors> {
    let sharing = |name: &str| Unit::from_files(&[(name, format!("library {name}; trait Shared;"))]);
    let builtin = Unit::from_files(opsmith::dialects::builtin::LIBRARY.sources);
    opsmith_dsl::check(&Unit::from_files(&[(name, text)]), &[builtin, sharing("left"), sharing("right")])
}

fn assert_snapshot(folder: &Path, name: &str, text: &str) {
    insta::with_settings!({ snapshot_path => folder, prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, text)
    });
}

fn small() -> String {
    std::fs::read_to_string(folder("expansions/small.ops")).unwrap()
}

fn format(text: &str) -> Result<String, Errors> {
    opsmith_dsl::format(File { name: "input.ops".to_owned(), text: text.to_owned() })
}

/// Each `NAME.bad` is `.ops` text with mistakes, and has every message in `NAME.snap`.
#[test]
fn one_run_reports_every_mistake() {
    let paths = std::fs::read_dir(folder("errors")).unwrap().map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "bad")) {
        let (name, text) =
            (path.file_stem().unwrap().to_str().unwrap(), std::fs::read_to_string(&path).unwrap());
        let errors = check(&format!("{name}.ops"), &text).err().unwrap();
        let brief = errors.0.iter().map(|error| {
            let line = text[..error.span.range.start].matches('\n').count() + 1;
            let token: String = text[error.span.range.clone()].chars().take(40).collect();
            let more = error
                .notes
                .iter()
                .map(|(_, note)| note)
                .chain(&error.help)
                .map(|more| format!("\n    {more}"));
            format!("{line} `{token}`: {}{}\n", error.message, String::from_iter(more))
        });
        assert_snapshot(&folder("errors"), name, &String::from_iter(brief));
    }
}

#[test]
fn a_message_shows_its_lines() {
    let errors = check("twice.ops", "dialect d;\nop A();\nop A();\nop B() { traits Pur; }\n").err().unwrap();
    assert_snapshot(&folder("errors"), "rendered", &errors.to_string());
}

#[test]
fn a_small_dialect_expands_and_documents_itself() {
    let program = check("small.ops", &small()).unwrap();
    assert_snapshot(&folder("expansions"), "small.rs", &program.to_rust_text());
    assert_snapshot(&folder("expansions"), "small.md", &program.to_markdown());
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let (clean, saved) =
        (check("small.ops", &small()).unwrap(), format!("\u{FEFF}{}", small().replace('\n', "\r\n")));
    assert_eq!(check("small.ops", &saved).unwrap().to_rust_text(), clean.to_rust_text());
    assert_eq!(check("small.ops", &saved).unwrap().to_markdown(), clean.to_markdown());
    assert_eq!(format(&saved).unwrap(), saved[3..]);
}

#[test]
fn bare_carriage_returns_and_colour_codes_are_named() {
    let coloured = small().replace("op ", "\u{1B}[1mop\u{1B}[0m ");
    for (text, cause) in [(small().replace('\n', "\r"), "bare carriage return"), (coloured, "colour codes")] {
        for errors in [check("small.ops", &text).err().unwrap(), format(&text).unwrap_err()] {
            assert!(errors.0.len() == 1 && errors.0[0].message.contains(cause), "{errors}");
        }
    }
}

#[test]
fn formatting_sets_spaces_and_keeps_comments() {
    let messy = "dialect   d ;// why\n\n\n\nop A < T:i32|i64 > (x:[ tensor<T> ],\ny : T ?)->(z:T){\n/* rule */\n\
        verify -len( x )<1&&x[ 1 .. ]==[ ]\nelse \"m\";\n  }\npatterns p{R:r@A([a,.. b],_){body:| v |yields(v)}=>{A([],a);b}\nS:A(..)=>erase;}";
    let tidy = "dialect d; // why\n\nop A<T: i32 | i64>(x: [tensor<T>],\n    y: T?) -> (z: T) {\n    /* rule */\n    \
        verify -len(x) < 1 && x[1..] == []\n        else \"m\";\n}\n\
        patterns p { R: r @ A([a, ..b], _) { body: |v| yields(v) } => { A([], a); b }\n    S: A(..) => erase; }\n";
    assert_eq!(format(messy).unwrap(), tidy);
    assert_eq!(format(tidy).unwrap(), tidy);
    assert!(format("dialect d; op (").is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 120, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    /// Words are dropped, or replaced with others of the same file.
    #[test]
    fn a_mutated_file_is_refused_or_expands_to_rust(edits in prop::collection::vec(any::<(prop::sample::Index, Option<prop::sample::Index>)>(), 1..4)) {
        let original = small() + include_str!("patterns.ops").split_once("// The ops.").unwrap().1;
        let mut words: Vec<&str> = original.split_inclusive([' ', '(', ')', ';', '\n']).collect();
        for (at, source) in edits {
            let at = at.index(words.len());
            words[at] = source.map_or("", |source| words[source.index(words.len())]);
        }
        let text = words.concat();
        match check("mutated.ops", &text) {
            Ok(program) => prop_assert!(program.to_rust_text().contains("\npub static LIBRARY") && format(&text).is_ok()),
            Err(errors) => prop_assert!(errors.to_string().contains("mutated.ops:")),
        }
    }
}
