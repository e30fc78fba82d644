//! What to type here, for those who typed what Vulcan, SQLMesh, LeapSQL or dbt would take.

use camino::Utf8Path;
use clap::Subcommand;
use clap::error::{ContextKind, ErrorKind};

use crate::diagnostic::Diagnostic;
use crate::manifest::PRODUCTION;
use crate::sql::is_word_char;

/// Commands and flags of the other tools, and what does their job.
const EQUIVALENTS: &[(&[&str], &str)] = &[
    (&["apply", "seed"], "`vulcanc run` loads seeds and models alike"),
    (&["compile"], "`vulcanc build` compiles the project"),
    (&["list", "info"], "`vulcanc ls` lists the models"),
    (&["lint", "doctor", "parse"], "`vulcanc check` finds faults without a warehouse"),
    (&["migrate"], "`vulcanc run --migrate` applies a change that rebuilds history"),
    (&["janitor"], "`vulcanc prune` drops the tables that migrations retired"),
    (&["table_diff"], "`vulcanc diff --data prod dev MODEL` compares rows between environments"),
    (&["check_intervals", "intervals"], "`vulcanc status` shows what each model has loaded"),
    (&["ui", "serve"], "`vulcanc docs --open` shows the project in a browser"),
    (&["completion"], "use `vulcanc completions SHELL`"),
    (&["version"], "use `vulcanc --version`"),
    (&["--select-model", "--model", "--models", "-m"], "use `--select MODEL`"),
    (&["--restate-model", "-r"], "use `vulcanc run --select MODEL --start DAY --end DAY`"),
    (&["--full-refresh"], "`vulcanc run --select MODEL --start DAY` reloads from that day"),
    (&["--downstream"], "use `--select MODEL+`"),
    (&["--tag"], "use `--select tag:NAME`"),
    (
        &["--auto-apply", "--no-prompts"],
        "`vulcanc run` applies; add `--migrate` to skip its question",
    ),
    (&["--ignore-cron"], "`vulcanc run` ignores cron unless it is given `--due`"),
    (&["--target", "-t"], "use `--gateway NAME`"),
    (&["--paths", "-p", "--project-dir", "-C"], "name the folder last: `vulcanc run FOLDER`"),
    (&["--json", "--output"], "use `--format json`"),
    (&["--vars"], "use `--var NAME=VALUE`, once for each variable"),
    (&["--threads"], "use `--jobs N`"),
];

/// Advice in place of clap's complaint, if the unknown word belongs to another tool.
pub fn equivalent(error: &clap::Error) -> Option<Diagnostic> {
    // clap quotes what it cannot place, and a URL may hold a password.
    if error.use_stderr() && error.context().any(|(_, value)| value.to_string().contains("://")) {
        return Some(misplaced_url());
    }
    let (what, word) = match error.kind() {
        ErrorKind::InvalidSubcommand => ("command", error.get(ContextKind::InvalidSubcommand)?),
        ErrorKind::UnknownArgument => ("flag", error.get(ContextKind::InvalidArg)?),
        _ => return None,
    };
    let word = word.to_string();
    let (_, help) = EQUIVALENTS.iter().find(|(words, _)| words.contains(&word.as_str()))?;
    Some(Diagnostic::error(format!("vulcanc has no {what} `{word}` here")).help(*help))
}

/// A bare word where a folder belongs is most often an environment, as in `run prod`.
pub fn not_a_folder(path: &Utf8Path) -> Diagnostic {
    if path.as_str().contains("://") || path.as_str().starts_with("duckdb:") {
        return misplaced_url();
    }
    if path.exists() {
        return Diagnostic::error(format!("`{path}` is a file"))
            .help("name the folder of a project or a bundle");
    }
    let missing = Diagnostic::error(format!("there is no folder `{path}`"));
    if path.iter().any(|part| part == "build") {
        return missing.help("`vulcanc build` writes the bundle");
    }
    if !is_word(path.as_str()) {
        return missing;
    }
    let command: String = std::env::args_os()
        .skip(1)
        .take_while(|argument| argument != path.as_str())
        .map(|argument| argument.to_string_lossy().into_owned())
        .filter(|argument| super::Command::has_subcommand(argument))
        .take(1)
        .collect();
    let flag = env_flag(path.as_str());
    let applying = if command == "plan" {
        format!("; to apply it, `vulcanc run{flag}`")
    } else {
        String::new()
    };
    missing.help(format!("for the environment `{path}`, use `vulcanc {command}{flag}`{applying}"))
}

fn misplaced_url() -> Diagnostic {
    Diagnostic::error("a URL cannot stand there").help("name a warehouse with `--url URL`")
}

fn is_word(text: &str) -> bool {
    text.chars().all(is_word_char)
}

fn env_flag(environment: &str) -> String {
    if environment == PRODUCTION { String::new() } else { format!(" --env {environment}") }
}
