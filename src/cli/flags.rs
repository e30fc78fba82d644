//! The flags that several commands share.

use camino::{Utf8Path, Utf8PathBuf};
use clap::{Args, ValueEnum};

use super::{Failure, Outcome, habits, output};
use crate::compile::{self, Analysis, Options};
use crate::project::GrainPolicy;

/// What the command line can change about a compilation.
#[derive(Args)]
#[command(next_help_heading = "Compilation")]
pub struct CompileFlags {
    #[arg(from_global)]
    pub gateway: Option<String>,
    /// Set a project variable; repeat for more
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = variable)]
    variables: Vec<(String, String)>,
    /// The environment to build for: `dev` writes schema `sales` as `sales__dev` [default: prod]
    #[arg(long = "env", value_name = "NAME")]
    pub environment: Option<String>,
    /// What a duplicate in a grain does [default: `grains` blocks and `grain` warns]
    #[arg(long, value_name = "POLICY")]
    grains: Option<GrainPolicy>,
    /// Refuse to run the project's Python
    #[arg(long)]
    no_python: bool,
}

impl CompileFlags {
    pub fn options(&self) -> Options {
        Options {
            gateway: self.gateway.clone(),
            variables: self.variables.clone(),
            environment: self.environment.clone(),
            grains: self.grains,
            no_python: self.no_python,
        }
    }

    /// Analyses the project and shows what that found.
    pub fn analyse(&self, root: &Utf8Path) -> Outcome<&'static Analysis> {
        require_folder(root)?;
        let analysis = output::reporting(|found| compile::analyse(root, &self.options(), found))?;
        // It is needed until the process ends, and freeing it piece by piece would delay that.
        Ok(Box::leak(Box::new(analysis)))
    }
}

pub fn require_folder(root: &Utf8Path) -> Outcome {
    if root.is_dir() { Ok(()) } else { Err(Failure::Usage(habits::not_a_folder(root))) }
}

fn variable(pair: &str) -> Result<(String, String), &'static str> {
    match pair.split_once('=') {
        Some((name, value)) if !name.trim().is_empty() => {
            Ok((name.trim().to_owned(), value.to_owned()))
        }
        _ => Err("write it as NAME=VALUE"),
    }
}

/// The operands of a command about one model: `[PROJECT] MODEL`, in either order.
#[derive(Args)]
pub struct Subject {
    #[arg(value_name = "MODEL")]
    first: String,
    /// The project's folder, which may also stand first [default: .]
    #[arg(value_name = "PROJECT")]
    second: Option<String>,
}

impl Subject {
    pub fn project_and_model(&self) -> (Utf8PathBuf, &str) {
        match &self.second {
            None => (".".into(), &self.first),
            Some(second) if Utf8Path::new(&self.first).is_dir() => ((&self.first).into(), second),
            Some(second) => (second.into(), &self.first),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Args)]
pub struct FormatFlag {
    /// How to write the report
    #[arg(long, value_enum, default_value_t = Format::Text, help_heading = None::<&str>)]
    pub format: Format,
}

impl FormatFlag {
    /// Writes `report` to standard output as JSON, or as `text` words it.
    pub fn print<T: serde::Serialize>(&self, report: &T, text: impl Fn(&T) -> String) -> Outcome {
        match self.format {
            Format::Text => output::print(&text(report)),
            Format::Json => output::json(report),
        }
    }
}
