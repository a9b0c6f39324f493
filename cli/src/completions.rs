//! `opsmith completions`.

use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use clap_complete::Shell;
use opsmith::Registry;
use opsmith::driver::write_output;
use opsmith_passes::LIBRARIES;

const SHELL: &str = "shell";
const EXAMPLES: &str = "\
Examples:
  source <(opsmith completions bash)
  opsmith completions zsh > ~/.zfunc/_opsmith
  opsmith completions fish > ~/.config/fish/completions/opsmith.fish";

pub fn command() -> Command {
    Command::new("completions")
        .about("Print a script that completes commands, options and passes in a shell")
        .arg(Arg::new(SHELL).value_name("SHELL").required(true).value_parser(value_parser!(Shell)))
        .after_help(EXAMPLES)
}

/// Prints the script for `whole`, of whose subcommands those in `take_passes` also take the passes' flags.
pub fn run(matches: &ArgMatches, whole: Command, take_passes: &[&str]) -> ExitCode {
    let shell = matches.get_one::<Shell>(SHELL).copied().unwrap_or(Shell::Bash);
    let add_passes =
        |whole: Command, name: &&str| whole.mut_subcommand(name, |command| with_passes(command, shell));
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut take_passes.iter().fold(whole, add_passes), "opsmith", &mut script);
    write_output(None, &script).map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn with_passes(command: Command, shell: Shell) -> Command {
    let mut passes = Vec::from_iter(Registry::new(LIBRARIES).passes());
    passes.sort_by_key(|pass| pass.flag);
    let flags = passes.iter().map(|pass| {
        let summary = pass.doc.trim().split("\n\n").next().unwrap_or_default().replace('\n', " ");
        Arg::new(pass.flag).long(pass.flag).help(summary).action(ArgAction::SetTrue)
    });
    // Only bash's script can offer a long flag with one dash, which it does as a positional's value.
    let with_one_dash = PossibleValuesParser::new(passes.iter().map(|pass| format!("-{}", pass.flag)));
    command.args(flags).args((shell == Shell::Bash).then(|| Arg::new("pass").value_parser(with_one_dash)))
}
