//! The command line: one file a command, over the flags and output that they share.

mod alert;
mod audit;
mod build;
mod check;
mod completions;
mod dag;
mod diff;
mod docs;
mod external;
mod flags;
mod habits;
mod init;
mod lineage;
mod locate;
mod ls;
mod migrate;
mod output;
mod plan;
mod progress;
mod prune;
mod render;
mod run;
mod status;
mod target;
mod test;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::diagnostic::Diagnostic;

const EXAMPLES: &str = "\
Examples:
  vulcanc init                           Start a project that runs at once on DuckDB
  vulcanc build                          Compile the project here into build/<dialect>/
  vulcanc run                            Compile it, and run it on the gateway's connection
  vulcanc run --select +gold.revenue     Run one model and all that it reads
  vulcanc diff git:main                  Show what this branch changes in the warehouse
  vulcanc run build/postgres --url postgres://etl@db/warehouse
                                         Run a bundle that was built and reviewed earlier

Exit status: 0 success, 1 the project or the data is at fault, 2 bad usage.";

/// The status by which a shell knows that Ctrl-C ended a program.
const INTERRUPTED: u8 = 130;

/// Compiles SQL transformation projects to plain SQL that can be reviewed, and runs it.
#[derive(Parser)]
#[command(name = "vulcanc", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    /// The gateway to use [default: the config's default gateway]
    #[arg(long, global = true, value_name = "NAME", display_order = 100)]
    gateway: Option<String>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Init(init::Init),
    Build(build::Build),
    Run(run::Run),
    Check(check::Check),
    Diff(diff::DiffCommand),
    Plan(plan::Plan),
    Status(status::Status),
    Audit(audit::Audit),
    Test(test::Test),
    Render(render::Render),
    Ls(ls::Ls),
    Dag(dag::Dag),
    Lineage(lineage::Lineage),
    Docs(docs::Docs),
    External(external::External),
    Prune(prune::Prune),
    Completions(completions::Completions),
}

impl Command {
    fn execute(self) -> Outcome {
        match self {
            Self::Build(command) => command.execute(),
            Self::Run(command) => command.execute(),
            Self::Diff(command) => command.execute(),
            Self::Plan(command) => command.execute(),
            Self::Prune(command) => command.execute(),
            Self::Status(command) => command.execute(),
            Self::Audit(command) => command.execute(),
            Self::Test(command) => command.execute(),
            Self::External(command) => command.execute(),
            Self::Render(command) => command.execute(),
            Self::Ls(command) => command.execute(),
            Self::Check(command) => command.execute(),
            Self::Dag(command) => command.execute(),
            Self::Lineage(command) => command.execute(),
            Self::Docs(command) => command.execute(),
            Self::Init(command) => command.execute(),
            Self::Completions(command) => command.execute(),
        }
    }
}

/// Why a command did not succeed.
enum Failure {
    /// The project or the data is at fault, and the user has been told how.
    Reported,
    /// The project or the data is at fault.
    Fault(Diagnostic),
    /// The command line is at fault.
    Usage(Diagnostic),
    Interrupted,
}

type Outcome<T = ()> = Result<T, Failure>;

impl From<Diagnostic> for Failure {
    fn from(fault: Diagnostic) -> Self {
        Self::Fault(fault)
    }
}

fn usage(message: impl Into<String>, help: impl Into<String>) -> Failure {
    Failure::Usage(Diagnostic::error(message).help(help))
}

/// Carries out the process's command line.
pub fn main() -> ExitCode {
    let outcome = match Cli::try_parse() {
        Ok(cli) => cli.command.execute(),
        Err(error) => match habits::equivalent(&error) {
            Some(advice) => Err(Failure::Usage(advice)),
            None => error.exit(),
        },
    };
    let (status, complaint) = match outcome {
        Ok(()) => (0, None),
        Err(Failure::Reported) => (1, None),
        Err(Failure::Fault(fault)) => (1, Some(fault)),
        Err(Failure::Usage(misuse)) => (2, Some(misuse)),
        Err(Failure::Interrupted) => (INTERRUPTED, None),
    };
    complaint.iter().for_each(output::diagnostic);
    ExitCode::from(status)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_flags_are_consistent() {
        super::Cli::command().debug_assert();
    }

    #[test]
    fn every_command_has_examples_that_it_accepts() {
        let root = super::Cli::command();
        for command in root.get_subcommands().chain([&root]) {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let examples: Vec<_> = help.split("\n  vulcanc ").skip(1).collect();
            assert!(!examples.is_empty(), "`{command}` has no examples");
            for example in examples {
                let ends = ["\n", "  ", " | ", " > "].map(|end| example.find(end));
                let line = &example[..ends.into_iter().flatten().min().unwrap_or(example.len())];
                let words = shlex::split(&format!("vulcanc {line}")).unwrap();
                if let Err(error) = root.clone().try_get_matches_from(words) {
                    panic!("vulcanc {line}\n{error}");
                }
            }
        }
    }
}
