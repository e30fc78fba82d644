//! The author's statements around a model, and around a whole run.

use serde::Serialize;

use super::link::Linker;
use super::statement::{Guard, Setting, Statement};
use crate::capabilities::Transactions;
use crate::diagnostic::{Diagnostic, Diagnostics, Severity};
use crate::dialect::Engine;
use crate::expand::{Hook, HookStage};
use crate::project::{Kind, Model, ModelId};
use crate::resolve::Resolved;
use crate::source::SourceFile;
use crate::sql::{Sql, TimeVariable};

#[derive(Debug, Serialize)]
pub struct PlannedHook {
    pub sql: String,
    pub when: When,
    pub guard: Option<Guard>,
    /// Whether it changes a setting of the session.
    pub configures: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum When {
    /// Whenever the script has anything to do.
    Due,
    /// When the table is created.
    First,
    /// When rows are loaded into a table that exists.
    Later,
    /// When rows are loaded.
    Loading,
    /// When rows are loaded, other than the first time.
    Reloading,
    /// When the model is deployed, or differs from what was.
    Changed,
}

/// A model's statements, in the order in which they run.
pub struct Hooks {
    pub pre: Vec<PlannedHook>,
    pub post: Vec<PlannedHook>,
    pub on_virtual_update: Vec<PlannedHook>,
    /// Whether a statement before the query names the model's own table.
    pub needs_table: bool,
    pub changes_search_path: bool,
}

pub fn around_model(
    linker: &Linker,
    id: ModelId,
    windowed: bool,
    found: &mut Diagnostics,
) -> Hooks {
    let (model, resolved) = (&linker.analysis.project[id], &linker.analysis.resolution[id]);
    let holds_history = model.kind.holds_history();
    let planner = HookPlanner { linker, model, windowed };
    let mut needs_table = false;
    let mut plan = |hooks: &[Hook], before_query: bool| {
        let planned = hooks.iter().map(|hook| {
            let (linked, named) = linker.statement_naming(&hook.sql);
            let reads_table =
                before_query && hook.stage == HookStage::Evaluating && named.contains(&id);
            needs_table |= reads_table;
            // A first load both creates and evaluates a model that holds history; others it only creates.
            let when = match hook.stage {
                HookStage::Always => When::Due,
                HookStage::Creating => When::First,
                HookStage::Evaluating if holds_history && reads_table => When::Reloading,
                HookStage::Evaluating if holds_history => When::Loading,
                HookStage::Evaluating => When::Later,
            };
            planner.plan(&linked, when, found)
        });
        planned.collect()
    };
    let (pre, post) =
        (plan(&resolved.pre_statements, true), plan(&resolved.post_statements, false));
    let settings = settings(model, resolved, linker.engine);
    found.extend(
        settings
            .iter()
            .filter_map(|&(setting, sql)| Some(planner.refuse(setting)?.at(&sql.origin()))),
    );
    Hooks {
        pre,
        post,
        on_virtual_update: resolved
            .on_virtual_update
            .iter()
            .map(|sql| planner.plan(&linker.statement(sql), When::Changed, found))
            .collect(),
        needs_table,
        changes_search_path: settings.iter().any(|&(setting, _)| setting == Setting::SearchPath),
    }
}

/// The settings that the generated SQL depends on and the model changes, each with where.
fn settings<'a>(
    model: &'a Model,
    resolved: &'a Resolved,
    engine: Engine,
) -> Vec<(Setting, &'a Sql)> {
    let hooks = resolved.pre_statements.iter().chain(&resolved.post_statements);
    let statements =
        hooks.filter_map(|hook| Some((Statement::new(&hook.sql, engine).setting()?, &hook.sql)));
    let properties = model.storage.session_properties.iter();
    statements
        .chain(properties.filter_map(|(name, value)| Some((Setting::named(name)?, value))))
        .collect()
}

struct HookPlanner<'a> {
    linker: &'a Linker<'a>,
    model: &'a Model,
    windowed: bool,
}

impl HookPlanner<'_> {
    fn plan(&self, linked: &Sql, when: When, found: &mut Diagnostics) -> PlannedHook {
        let engine = self.linker.engine;
        let statement = Statement::new(linked, engine);
        found.extend(statement.refusal(engine.can().transactions != Transactions::None));
        let guard = statement.guard();
        let may_be_skipped =
            when != When::Due || !matches!(self.model.kind, Kind::Full | Kind::View { .. });
        if !engine.can().branches && may_be_skipped && guard.is_none() && !statement.is_harmless() {
            let uses_window = TimeVariable::window_is_in(linked.as_str(), engine);
            let severity = if uses_window { Severity::Error } else { Severity::Warning };
            let finding = Diagnostic::new(
                severity,
                format!(
                    "{} cannot skip this statement, so it runs even when there is nothing to load",
                    engine.can().title
                ),
            );
            found.push(finding.at(&linked.origin()).help("INSERT, UPDATE, DELETE, MERGE and TRUNCATE can be skipped; so write it as those, or use a temporary table"));
        }
        // The table outlives the run, and so does its index.
        let sql = match &guard {
            Some(Guard::Repeatable { sql }) if statement.created_index().is_some() => sql.clone(),
            _ => statement.code().to_owned(),
        };
        PlannedHook { sql, when, guard, configures: statement.starts_with(&["set", "reset"]) }
    }

    fn refuse(&self, setting: Setting) -> Option<Diagnostic> {
        match setting {
            Setting::TimeZone if self.windowed => Some(
                Diagnostic::error("a model that loads by window runs in UTC, and another zone would make it lose rows")
                    .help("convert values in the query with AT TIME ZONE"),
            ),
            Setting::SearchPath if self.model.name.schema.is_none() => Some(
                Diagnostic::error(format!("this would move the table `{}` to another schema", self.model.name))
                    .help("give the model's name a schema"),
            ),
            _ => None,
        }
    }
}

/// A statement of `before_all` or `after_all`. These name production's tables in every environment.
pub fn around_run(sql: &Sql, engine: Engine, found: &mut Diagnostics) -> String {
    let statement = Statement::new(sql, engine);
    found.extend(statement.refusal(engine.can().hooks_in_transaction));
    statement.code().to_owned()
}

/// The lower-case name of the index that a statement creates.
pub fn created_index(sql: &str, engine: Engine) -> Option<String> {
    Statement::new(&Sql::copied(&SourceFile::new("", sql).whole()), engine).created_index()
}
