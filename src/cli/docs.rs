//! `vulcanc docs`

use camino::Utf8PathBuf;
use clap::Args;

use super::flags::{CompileFlags, SelectFlag, engine};
use super::output::{self, GOOD, count, paint};
use super::{Outcome, build};
use crate::bundle::Bundle;
use crate::compile::{self, Analysis};
use crate::diagnostic::{Diagnostic, Diagnostics, Severity};
use crate::dialect::Engine;
use crate::load::Environment;
use crate::site::{self, Secrets, Site};

/// Write a site that shows the models, their lineage and their SQL, and needs no server
#[derive(Args)]
#[command(after_help = "\
Examples:
  vulcanc docs --open                           Write build/docs/, and show it in a browser
  vulcanc docs --out public --select 'gold.*'   Only some models, into another folder")]
pub struct Docs {
    /// The project's folder
    #[arg(default_value = ".")]
    project: Utf8PathBuf,
    /// Write DIR/index.html [default: PROJECT/build/docs]
    #[arg(long, value_name = "DIR")]
    out: Option<Utf8PathBuf>,
    /// Show the site in a browser
    #[arg(long)]
    open: bool,
    /// The dialect of the scripts that it shows [default: the gateway's engine, else the models']
    #[arg(long, value_parser = engine)]
    dialect: Option<Engine>,
    #[command(flatten)]
    select: SelectFlag,
    #[command(flatten)]
    compile: CompileFlags,
}

impl Docs {
    pub fn execute(self) -> Outcome {
        let analysis = self.compile.analyse(&self.project)?;
        let selected = self.select.models(analysis)?;
        let secrets = Secrets::new(analysis, &Environment::read(&self.project)?);
        let out = self.out.clone().unwrap_or_else(|| build::out(&self.project).join("docs"));
        Site::new(analysis, &selected, self.bundle(analysis).as_ref(), &secrets).write(&out)?;
        let withheld = selected
            .iter()
            .filter(|&&id| secrets.withholds(id) && !analysis.project[id].kind.is_external());
        if let number @ 1.. = withheld.count() {
            let message = format!(
                "the expanded SQL of {} is left out, since macros could compute it from a secret",
                count(number, "model")
            );
            let help = "to show it, write the site where no variable and no `.env` holds a secret";
            output::diagnostic(&Diagnostic::new(Severity::Note, message).help(help));
        }
        let own = selected.iter().filter(|&&id| !analysis.project[id].kind.is_external());
        let (models, index) = (count(own.count(), "model"), out.join(site::INDEX));
        output::print(&format!("{} {models} in {index}\n", paint(GOOD, "Described")))?;
        if self.open
            && let Err(error) = opener::open_browser(&index)
        {
            output::diagnostic(&Diagnostic::warning(format!("cannot start a browser: {error}")));
        }
        Ok(())
    }

    /// A project that cannot be built can still be described.
    fn bundle(&self, analysis: &Analysis) -> Option<Bundle> {
        let engine = self.dialect.unwrap_or_else(|| compile::target(analysis));
        let bundle = compile::build(analysis, engine, None, &mut Diagnostics::default());
        if bundle.is_none() {
            let message = format!("the project does not build for {engine}, so no script is shown");
            let help = format!("`vulcanc build --dialect {engine}` says why");
            output::diagnostic(&Diagnostic::warning(message).help(help));
        }
        bundle
    }
}
