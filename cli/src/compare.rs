//! `opsmith compare`.

use std::process::ExitCode;

use clap::{ArgMatches, Command};
use opsmith::driver::write_output;
use opsmith::interpret::{Verdict, compare};

use crate::interpreting::{self, file};

const EXAMPLES: &str = "\
Examples:
  opsmith compare model.mlir clustered.mlir
  opsmith opt -tf-embedding-pipelining model.mlir | opsmith compare model.mlir -

The exit code is 0 if the programs agree, 1 if they differ, 3 if that cannot be told, and 2 if one cannot be read.";

pub fn command() -> Command {
    Command::new("compare")
        .about("Check that a transformed program does what the original did")
        .args([file("BEFORE", "The original program"), file("AFTER", "The transformed one")])
        .args(interpreting::flags())
        .after_help(EXAMPLES)
}

pub fn run(matches: &ArgMatches) -> ExitCode {
    interpreting::exit_code(2, |registry| {
        let (first, before) = interpreting::read(matches, "BEFORE", registry)?;
        let (second, after) = interpreting::read(matches, "AFTER", registry)?;
        let comparison = compare(&before, &after, registry, &interpreting::options(matches));
        let (verdict, code) = match comparison.verdict {
            Verdict::Agree => ("The programs agree.", 0),
            Verdict::Differ => ("The programs differ.", 1),
            Verdict::CannotTell => ("Whether the programs agree cannot be told.", 3),
        };
        let lines = comparison.summary.iter().map(String::as_str);
        let text: String = [verdict].into_iter().chain(lines).flat_map(|line| [line, "\n"]).collect();
        write_output(None, text.as_bytes())?;
        for diagnostic in &comparison.diagnostics {
            if second.is_subject_of(diagnostic) { &second } else { &first }.report(diagnostic);
        }
        Ok(code)
    })
}
