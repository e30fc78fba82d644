//! Named rules, and how severe the project says each is.

use crate::assertion::QUALITY_PREFIX;
use crate::diagnostic::{Diagnostic, Severity};
use crate::project::{Kind, Lint, Model, ModelId, Project};
use crate::resolve::Parsed;
use crate::resolve::tree::{Expr, Item};
use crate::source::Span;

pub const INVALID_COLUMN: &str = "ambiguousorinvalidcolumn";
pub(super) const PARTIAL_WINDOW: &str = "partialwindow";
pub(super) const EMPTY_WATERMARK: &str = "emptywatermark";
pub(super) const SHORT_LOOKBACK: &str = "shortlookback";
const SELECT_STAR: &str = "noselectstar";
const UNKNOWN_STAR: &str = "invalidselectstarexpansion";
const MISSING_AUDITS: &str = "nomissingaudits";
pub const MISSING_TESTS: &str = "nomissingunittest";
const MISSING_EXTERNALS: &str = "nomissingexternalmodels";
const UNNAMED_OUTPUT: &str = "noambiguousprojections";

/// The rules as they stand for one model.
#[derive(Clone, Copy)]
pub struct Linter<'a> {
    config: &'a Lint,
    model: &'a Model,
}

impl<'a> Linter<'a> {
    pub fn new(project: &'a Project, id: ModelId) -> Self {
        Self { config: &project.config.lint, model: &project[id] }
    }

    /// Raises, lowers or drops a finding that is on by default. It takes the rule's own name to do
    /// so: `ALL` is about style.
    pub fn grade(self, mut finding: Diagnostic) -> Option<Diagnostic> {
        if let Some(rule) = finding.rule {
            finding.severity = self.named(rule).unwrap_or(Some(finding.severity))?;
        }
        Some(finding)
    }

    /// What the lists that name `rule` make of it, if any does.
    fn named(self, rule: &str) -> Option<Option<Severity>> {
        let lists = [
            (&self.model.ignored_rules, None),
            (&self.config.ignored, None),
            (&self.config.warnings, Some(Severity::Warning)),
            (&self.config.errors, Some(Severity::Error)),
        ];
        lists.into_iter().find(|(list, _)| list.iter().any(|it| it == rule)).map(|(_, level)| level)
    }

    /// The severity of a rule that is off by default.
    fn severity(self, rule: &str) -> Option<Severity> {
        let exempt = self.model.ignored_rules.iter().any(|it| it == "all");
        self.named(rule).or_else(|| self.named("all")).flatten().filter(|_| !exempt)
    }

    /// The rules of style. `known` tells whether the query's columns are.
    pub fn style(self, query: Option<&Parsed>, known: bool) -> Vec<Diagnostic> {
        let mut found = vec![];
        if self.config.errors.is_empty() && self.config.warnings.is_empty() {
            return found;
        }
        let mut report = |rule, at: Span, message: String, help: &str| {
            let finding = self.severity(rule).map(|severity| Diagnostic::new(severity, message));
            found.extend(finding.map(|finding| finding.rule(rule).at(&at).help(help)));
        };
        let model = self.model;
        let stored = model.kind.has_table();
        let mut calls = model.body.assertions.iter();
        if stored && calls.all(|call| call.name.starts_with(QUALITY_PREFIX)) {
            let message = format!("`{}` has no assertions", model.name);
            let help = "add one, such as `assertions (not_null(columns := (id)))`";
            report(MISSING_AUDITS, model.span.clone(), message, help);
        }
        let has_logic = !matches!(model.kind, Kind::External | Kind::Seed(_) | Kind::Audit);
        // `ALL` leaves it out, or most projects that say so would stop building.
        let asked = self.named(MISSING_TESTS).is_some();
        if has_logic && asked && !self.config.tested.contains(&model.name) {
            let message = format!("`{}` has no unit test", model.name);
            report(MISSING_TESTS, model.span.clone(), message, "add one in tests/test_….yaml");
        }
        let Some(query) = query.filter(|_| !model.kind.is_audit()) else {
            return found;
        };
        for table in query.tables.iter().filter(|table| table.model.is_none()) {
            let message = format!("`{}` is neither a model nor declared", table.name);
            let help = "declare it in external_models.yaml";
            report(MISSING_EXTERNALS, query.sql.span(table.range.clone()), message, help);
        }
        let select = query.tree.as_ref().ok().and_then(|tree| tree.first_select());
        for (place, item) in (1..).zip(select.iter().flat_map(|select| &select.items)) {
            match item {
                Item::Star(star) => {
                    let at = query.sql.span(star.at.range());
                    if !known {
                        let message = "the columns of this `*` are unknown".to_owned();
                        report(
                            UNKNOWN_STAR,
                            at.clone(),
                            message,
                            "declare the tables that it reads",
                        );
                    }
                    report(SELECT_STAR, at, "the model selects `*`".into(), "name its columns");
                }
                Item::Value { expr, alias: None } if !is_column(expr) => {
                    let message = format!("output {place} of `{}` has no name", model.name);
                    report(UNNAMED_OUTPUT, model.span.clone(), message, "give it one with `AS`");
                }
                _ => {}
            }
        }
        found
    }
}

fn is_column(expr: &Expr) -> bool {
    match expr {
        Expr::Cast(operand, _) => is_column(operand),
        expr => matches!(expr, Expr::Column(_) | Expr::Field(..)),
    }
}
