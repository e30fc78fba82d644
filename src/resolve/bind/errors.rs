//! The words for a name that means nothing, or too much.

use std::ops::Range;

use super::Binder;
use super::scope::{Relation, Slot};
use crate::check::{INVALID_COLUMN, explain_columns};
use crate::diagnostic::Diagnostic;
use crate::resolve::tree::At;

/// Past this many errors in one query, the search for the nearest name is not worth its time.
pub const MAX_ERRORS: usize = 100;

impl<'a> Binder<'_, 'a> {
    /// Counts a miss, and tells whether to report it.
    fn reports(&mut self) -> bool {
        self.misses += 1;
        !self.loose && self.errors.len() < MAX_ERRORS
    }

    pub(super) fn unknown(&mut self, path: &[At]) {
        let qualified = (1..path.len()).rev().find_map(|length| {
            self.relations(&path[..length]).next().map(|relation| (path[length], relation))
        });
        match (qualified, path) {
            (Some((column, (depth, place))), _) => {
                self.unknown_column(column, depth, place..place + 1)
            }
            (None, [column]) => {
                let depth = self.scopes.iter().rposition(|scope| !scope.all().is_empty());
                let relations = depth.map_or(0..0, |depth| self.scopes[depth].all());
                self.unknown_column(*column, depth.unwrap_or(0), relations);
            }
            (None, _) => self.unknown_relation(&path[..path.len() - 1]),
        }
    }

    /// A name that none of these relations has, in the scope at `depth`.
    pub(super) fn unknown_column(&mut self, at: At, depth: usize, among: Range<usize>) {
        if !self.reports() {
            return;
        }
        let name = self.name(at);
        let scope = self.scopes.get(depth);
        let relations = scope.map_or(&[][..], |scope| &scope.relations[among]);
        let label = match &*names(relations.iter(), str::to_owned) {
            [] => String::new(),
            [only] => format!("`{only}` has no such column"),
            several => format!("not in `{}`", several.join("` or `")),
        };
        let aliases = scope.into_iter().flat_map(|scope| scope.outputs.names());
        let known = relations.iter().flat_map(|relation| relation.rows.names()).chain(aliases);
        let mut error = Diagnostic::error(format!("unknown column `{name}`"))
            .rule(INVALID_COLUMN)
            .label(&self.span(at), label);
        if scope.is_some_and(|scope| scope.outputs.find(&name, false).is_some()) {
            error = error.help("an alias cannot be used here: write its expression");
        }
        let known = known.filter(|known| *known != name);
        let spelt = |known| self.dialect.engine.identifier(known);
        error = error.suggest(&name, known.map(spelt));
        if let Some(twin) = relations
            .iter()
            .find_map(|it| it.rows.names().find(|it| it.eq_ignore_ascii_case(&name)))
        {
            error = error.help(format!("did you mean `{}`?", spelt(twin)));
        }
        for model in self.models_behind(relations) {
            error = explain_columns(error, &self.setting.project[model]);
        }
        self.errors.push(error);
    }

    /// The models whose lists of columns decide what these relations have.
    fn models_behind(&self, relations: &[Relation]) -> Vec<crate::project::ModelId> {
        let starred =
            relations.iter().flat_map(|it| it.rows.fields()).filter(|field| field.starred);
        let inputs = starred.flat_map(|field| &field.value.origins).map(|origin| origin.input);
        let mut models: Vec<_> = inputs.filter_map(|input| self.inputs.get(input).model).collect();
        models.sort_unstable();
        models.dedup();
        models
    }

    pub(super) fn unknown_relation(&mut self, qualifier: &[At]) {
        if !self.reports() {
            return;
        }
        let at = qualifier[0].to(qualifier[qualifier.len() - 1]);
        let written = self.text(at);
        let in_sight = self.scopes.iter().flat_map(|scope| &scope.relations[scope.all()]);
        let known = names(in_sight, str::to_owned);
        let mut error = Diagnostic::error(format!("unknown table or alias `{written}`"))
            .rule(INVALID_COLUMN)
            .at(&self.span(at));
        if !known.is_empty() {
            error = error.help(format!("this part of the query can read `{}`", known.join("`, `")));
        }
        self.errors.push(if written.len() > 2 { error.suggest(written, known) } else { error });
    }

    pub(super) fn ambiguous(&mut self, at: At, depth: usize, slots: &[Slot]) {
        if !self.reports() {
            return;
        }
        let written = self.text(at);
        let relations = slots.iter().map(|slot| &self.scopes[depth].relations[slot.0]);
        let choices = names(relations, |relation| format!("{relation}.{written}"));
        let error = Diagnostic::error(format!("column `{}` is ambiguous", self.name(at)))
            .rule(INVALID_COLUMN)
            .label(&self.span(at), "more than one table has it")
            .help(format!("write `{}`", choices.join("` or `")));
        self.errors.push(error);
    }
}

/// Enough names to find one's way by.
fn names<'r>(
    relations: impl Iterator<Item = &'r Relation<'r>>,
    word: impl Fn(&str) -> String,
) -> Vec<String> {
    relations
        .filter_map(|relation| relation.name.as_deref())
        .filter(|name| *name != "unnamed_subquery")
        .take(8)
        .map(word)
        .collect()
}
