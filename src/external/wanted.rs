//! Which tables a project reads and does not make.

use std::collections::BTreeSet;

use camino::Utf8Path;

use crate::compile::{Analysis, Options};
use crate::diagnostic::{Diagnostics, Severity};
use crate::project::{Model, ModelId};
use crate::resolve::Catalog;
use crate::sql::TableName;
use crate::{check, expand, load, resolve};

pub struct Wanted {
    /// Sorted. One that is declared already has the name of its declaration.
    pub tables: Vec<TableName>,
    /// Whether every model was looked at, so that no other table is read.
    pub is_complete: bool,
}

impl Wanted {
    /// Goes on past errors, since those of stale declarations are what is to be mended. Gives
    /// also whether there were none of another sort.
    pub fn analyse(
        root: &Utf8Path,
        options: &Options,
        found: &mut Diagnostics,
    ) -> Option<(Analysis, bool)> {
        let mut faults = Diagnostics::default();
        let Some((project, expander)) = load::load(root, options, &mut faults) else {
            found.extend(faults);
            return None;
        };
        let expansion = expand::expand(&project, &expander, &mut faults);
        let resolution = resolve::resolve(&project, expansion, &mut faults);
        let mut errors = faults.into_iter().filter(|it| it.severity == Severity::Error);
        let is_sound = errors.all(|it| it.rule == Some(check::INVALID_COLUMN));
        Some((Analysis { project, resolution }, is_sound))
    }

    /// What the `models` read, less what a file other than `file` declares.
    pub fn by(analysis: &Analysis, models: &[ModelId], file: &Utf8Path, is_complete: bool) -> Self {
        let (project, catalog) = (&analysis.project, Catalog::new(&analysis.project));
        let is_files =
            |it: &Model| it.kind.is_external() && !it.failed && it.span.file.path == file;
        let names = models.iter().flat_map(|&id| read_by(analysis, &catalog, id));
        let tables = names.filter_map(|name| match catalog.find(&name) {
            Some(id) => is_files(&project[id]).then(|| project[id].name.clone()),
            None => Some(project.config.canonical(name)),
        });
        Self { tables: Vec::from_iter(BTreeSet::from_iter(tables)), is_complete }
    }
}

fn read_by(analysis: &Analysis, catalog: &Catalog, id: ModelId) -> Vec<TableName> {
    let (model, resolved) = (&analysis.project[id], &analysis.resolution[id]);
    // A macro such as `@STAR` fails for want of the very declaration that is to be written.
    let unexpanded = model.body.query.as_ref().filter(|_| resolved.query.is_none());
    let unexpanded = unexpanded.and_then(|query| catalog.parse(id, query.text.clone()).ok());
    let queries = resolved.query.iter().chain(&resolved.first_query).map(|query| &query.tables);
    let assertions = resolved.assertions.iter().map(|(_, tables)| tables);
    let tables =
        queries.chain(assertions).chain(unexpanded.as_ref().map(|it| &it.tables)).flatten();
    let named = model.depends_on.iter().map(|(name, _)| name);
    tables.map(|table| &table.name).chain(named).cloned().collect()
}
