//! The command line: one file a command, over the flags and output that they share.

mod build;
mod flags;
mod habits;
mod output;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::diagnostic::Diagnostic;

const EXAMPLES: &str = "\
Examples:
  vulcanc build                          Compile the project here into build/<dialect>/
  vulcanc run                            Compile it, and run it on the gateway's connection
  vulcanc run --select +gold.revenue     Run one model and all that it reads
  vulcanc run build/postgres --url postgres://etl@db/warehouse
                                         Run a bundle that was built and reviewed earlier

Exit status: 0 success, 1 the project or the data is at fault, 2 bad usage.";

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
    Build(build::Build),
}

impl Command {
    fn execute(self) -> Outcome {
        match self {
            Self::Build(command) => command.execute(),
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
}

type Outcome<T = ()> = Result<T, Failure>;

impl From<Diagnostic> for Failure {
    fn from(fault: Diagnostic) -> Self {
        Self::Fault(fault)
    }
}

/// Carries out the process's command line.
pub fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    let outcome = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli.command.execute(),
        Err(error) => match habits::equivalent(&error, &arguments) {
            Some(advice) => Err(Failure::Usage(advice)),
            None => error.exit(),
        },
    };
    let (status, complaint) = match outcome {
        Ok(()) => (0, None),
        Err(Failure::Reported) => (1, None),
        Err(Failure::Fault(fault)) => (1, Some(fault)),
        Err(Failure::Usage(misuse)) => (2, Some(misuse)),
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
}
