//! What must hold of the names of a project's models, taken together.

use rayon::prelude::*;

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::project::{Config, Kind, Model};

const LEDGER_SCHEMA: &str = "_vulcan";

/// Sorts `models` by name, and leaves one under each.
pub fn settle(models: &mut Vec<Model>, config: &Config, found: &mut Diagnostics) {
    models.par_sort_by_cached_key(|model| (model.name.clone(), is_declaration(model)));
    models.dedup_by(|later, first| {
        let same = later.name == first.name;
        if same {
            found.push(duplicate(first, later));
        }
        same
    });
    for model in models.iter().filter(|model| !matches!(model.kind, Kind::External | Kind::Audit)) {
        let parts = model.name.parts().map(|part| (part, &model.span));
        let columns = model.columns.iter().map(|column| (column.name.as_str(), &column.span));
        found.extend(
            parts.chain(columns).filter_map(|(name, at)| config.check_length(name, at).err()),
        );
        if model
            .name
            .schema
            .as_ref()
            .is_some_and(|schema| schema.eq_ignore_ascii_case(LEDGER_SCHEMA))
        {
            let message = format!("the schema `{LEDGER_SCHEMA}` is kept for vulcanc's own records");
            found.push(Diagnostic::error(message).at(&model.span));
        }
    }
}

fn is_declaration(model: &Model) -> bool {
    model.kind.is_external() && !model.failed
}

pub fn duplicate(first: &Model, later: &Model) -> Diagnostic {
    let name = &first.name;
    if is_declaration(later) && !is_declaration(first) {
        return Diagnostic::warning(format!(
            "`{name}` is a model, so this declaration is not used"
        ))
        .at(&later.span)
        .label(&first.span, "the model is here");
    }
    let error = Diagnostic::error(format!("two models are named `{name}`")).at(&later.span);
    if first.span.file.path == later.span.file.path && first.span.range() == later.span.range() {
        return error.help("give each blueprint its own name, as in `name sales.orders_@{region}`");
    }
    let error = error.label(&first.span, "the other is here");
    if first.span.text() == later.span.text() {
        return error;
    }
    error.note(format!("both spellings mean the same table in {}", later.dialect.engine))
}
