//! `vulcanc ls`

use camino::{Utf8Path, Utf8PathBuf};
use clap::Args;
use serde::Serialize;

use super::flags::{CompileFlags, FormatFlag, SelectFlag};
use super::{Outcome, output};
use crate::compile::Analysis;
use crate::project::{Kind, ModelId};

/// List the models, parents first
#[derive(Args)]
#[command(after_help = "\
Examples:
  vulcanc ls
  vulcanc ls --select 'tag:finance+' --format json")]
pub struct Ls {
    /// The project's folder
    #[arg(default_value = ".")]
    project: Utf8PathBuf,
    /// List the declared external tables too, as JSON always does
    #[arg(long)]
    external: bool,
    #[command(flatten)]
    select: SelectFlag,
    #[command(flatten)]
    format: FormatFlag,
    #[command(flatten)]
    compile: CompileFlags,
}

#[derive(Serialize)]
struct Listing<'a> {
    models: Vec<Entry<'a>>,
    external_models: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    name: String,
    kind: &'static str,
    source: &'a Utf8Path,
    /// The project's models that it reads, as in the manifest.
    depends_on: Vec<String>,
    cron: Option<&'a str>,
    owner: Option<&'a str>,
    tags: &'a [String],
    description: Option<&'a str>,
}

impl Ls {
    pub fn execute(self) -> Outcome {
        let analysis = self.compile.analyse(&self.project)?;
        let entries = self.select.models(analysis)?.into_iter().map(|id| Entry::new(analysis, id));
        let (external_models, models) =
            entries.partition(|entry| entry.kind == Kind::External.name());
        self.format.print(&Listing { models, external_models }, |listing| {
            let shown = self.external || listing.models.is_empty();
            let external = listing.external_models.iter().filter(|_| shown);
            let rows: Vec<_> = external.chain(&listing.models).map(Entry::row).collect();
            output::table(&["model", "kind", "cron", "file", "tags"], &rows)
        })
    }
}

impl<'a> Entry<'a> {
    fn new(analysis: &'a Analysis, id: ModelId) -> Self {
        let model = &analysis.project[id];
        let parents = analysis.resolution[id].parents.iter().map(|&id| &analysis.project[id]);
        let own_parents = parents.filter(|parent| !parent.kind.is_external());
        let runs = !matches!(model.kind, Kind::External | Kind::Embedded);
        Self {
            name: model.name.to_string(),
            kind: model.kind.name(),
            source: &model.span.file.path,
            depends_on: own_parents.map(|parent| parent.name.to_string()).collect(),
            cron: runs.then_some(&model.schedule.cron),
            owner: model.docs.owner.as_deref(),
            tags: &model.docs.tags,
            description: model.docs.description.as_deref(),
        }
    }

    fn row(&self) -> Vec<String> {
        let cron = self.cron.unwrap_or_default();
        [&self.name, self.kind, cron, self.source.as_str(), &self.tags.join(", ")]
            .map(output::clipped)
            .into()
    }
}
