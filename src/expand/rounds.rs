//! Expands all models in parallel rounds. A task that wants a Python call or a table's columns is
//! put off, and runs again in the round after it has them.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::columns::{Description, Tables};
use super::halt::{Halt, Halts, Outcome, Want};
use super::model::Job;
use super::scope::Scope;
use super::value::{Value, literal};
use super::{Expanded, Expander, Expansion};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::project::{ModelId, Project, Template, Variables};
use crate::source::Span;
use crate::sql::Sql;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Task {
    Expand(ModelId),
    /// Work out the model's columns.
    Describe(ModelId),
    ProjectStatements,
    /// Expand the query for the unit test at this place.
    Test(usize),
}

enum Done {
    Expanded(ModelId, Box<Expanded>),
    Described(ModelId, Description),
    ProjectStatements(Vec<Sql>, Vec<Sql>),
    Tested(usize, Option<Sql>),
}

struct Rounds<'a> {
    project: &'a Project,
    expander: &'a Expander,
    tables: &'a Tables<'a>,
    expansion: Expansion,
    tests: &'a [Test],
    /// Beside `tests`.
    tested: Vec<TestedQuery>,
    ready: Vec<Task>,
    /// For each table that was asked about, the tasks that wait for it.
    waiters: FxHashMap<ModelId, Vec<Task>>,
    /// For each waiting task: how many tables it still lacks, and all that it asked about.
    blocked: FxHashMap<Task, (usize, Vec<Asked>)>,
}

/// As in [`Want::Columns`].
type Asked = (ModelId, Option<Span>);

/// A model, and its gateway with the test's variables laid over its own.
type Test = (ModelId, (String, Arc<Variables>));

/// `None` for a model that has no query.
type TestedQuery = Result<Option<Sql>, Vec<Diagnostic>>;

pub fn expand(project: &Project, expander: &Expander, found: &mut Diagnostics) -> Expansion {
    let tasks = project.ids().map(Task::Expand).chain([Task::ProjectStatements]);
    run_all(project, expander, &[], tasks.collect(), found).0
}

/// The query of each model under the variables beside it. The project is known to expand.
pub fn for_tests(
    project: &Project,
    expander: &Expander,
    tests: &[(ModelId, Variables)],
) -> Vec<TestedQuery> {
    let layered = |(id, variables): &(ModelId, Variables)| {
        let gateway = project[*id].body.gateway.as_ref().map(|(name, own)| (name, own));
        let (name, own) = gateway.unwrap_or((&expander.gateway, &expander.variables));
        let all = own.iter().chain(variables).map(|(name, it)| (name.clone(), it.clone()));
        (*id, (name.clone(), Arc::new(all.collect())))
    };
    let tests: Vec<_> = tests.iter().map(layered).collect();
    let tasks = (0..tests.len()).map(Task::Test).collect();
    run_all(project, expander, &tests, tasks, &mut Diagnostics::default()).1
}

fn run_all(
    project: &Project,
    expander: &Expander,
    tests: &[Test],
    ready: Vec<Task>,
    found: &mut Diagnostics,
) -> (Expansion, Vec<TestedQuery>) {
    let mut rounds = Rounds {
        project,
        expander,
        tables: &Tables::new(project),
        expansion: Expansion {
            models: project.ids().map(|_| None).collect(),
            before_all: vec![],
            after_all: vec![],
        },
        tests,
        tested: vec![Ok(None); tests.len()],
        ready,
        waiters: FxHashMap::default(),
        blocked: FxHashMap::default(),
    };
    while !rounds.ready.is_empty() {
        rounds.run_round(found);
    }
    expander.python_macros.forget();
    found.extend(rounds.cycles());
    (rounds.expansion, rounds.tested)
}

impl Rounds<'_> {
    fn run_round(&mut self, found: &mut Diagnostics) {
        let tasks = std::mem::take(&mut self.ready);
        let outcomes: Vec<_> = tasks.par_iter().map(|&task| self.run(task)).collect();
        let mut requests = Vec::new();
        for (task, outcome) in tasks.into_iter().zip(outcomes) {
            match (task, outcome) {
                (_, Ok(done)) => self.finish(done),
                (_, Err(Halt { wants, runaway: false, .. })) if !wants.is_empty() => {
                    self.put_off(task, wants, &mut requests)
                }
                // The task that expands the model reports the same errors.
                (Task::Describe(id), Err(_)) => {
                    self.finish(Done::Described(id, Description::Failed))
                }
                (Task::Test(place), Err(halt)) => self.tested[place] = Err(halt.errors),
                (_, Err(halt)) => found.extend(halt.errors),
            }
        }
        self.expander.python_macros.run(requests);
    }

    fn run(&self, task: Task) -> Outcome<Done> {
        let Self { project, expander, tables, .. } = *self;
        let job = |id: ModelId| Job { project, expander, tables, model: &project[id] };
        match task {
            Task::Expand(id) => Ok(Done::Expanded(id, Box::new(job(id).expand()?))),
            Task::Describe(id) => Ok(Done::Described(id, job(id).describe(id)?)),
            Task::Test(place) => {
                let (id, gateway) = &self.tests[place];
                Ok(Done::Tested(place, job(*id).tested_query(gateway)?))
            }
            Task::ProjectStatements => {
                let mut halts = Halts::default();
                let [before, after] =
                    [("before_all", &project.before_all), ("after_all", &project.after_all)].map(
                        |(stage, templates)| {
                            halts
                                .keep(self.project_statements(stage, templates))
                                .unwrap_or_default()
                        },
                    );
                halts.finish(Done::ProjectStatements(before, after))
            }
        }
    }

    fn project_statements(&self, stage: &'static str, templates: &[Template]) -> Outcome<Vec<Sql>> {
        let Some(first) = templates.first() else { return Ok(Vec::new()) };
        let config = &self.project.config;
        let built = self.project.models.iter().filter(|model| model.kind.has_table());
        let schemas = built.clone().filter_map(|model| model.name.schema.as_deref());
        let schemas: BTreeSet<_> = schemas.collect();
        let values = [
            ("this_env", config.environment.as_str().into()),
            ("schemas", schemas.into_iter().collect()),
            ("views", built.map(|model| model.name.to_string()).collect()),
        ];
        let mut scope = Scope::new(self.expander, config.dialect, stage);
        scope.tables = Some(self.tables);
        scope.values.extend(values.map(|(name, value)| {
            let sql = Sql::generated(literal(&value, config.dialect.engine), &first.text.origin());
            (name.to_owned(), Value::One(sql))
        }));
        scope.all_statements(templates)
    }

    fn finish(&mut self, done: Done) {
        match done {
            Done::Expanded(id, expanded) => self.expansion.models[id.0] = Some(*expanded),
            Done::Tested(place, query) => self.tested[place] = Ok(query),
            Done::ProjectStatements(before, after) => {
                (self.expansion.before_all, self.expansion.after_all) = (before, after)
            }
            Done::Described(id, description) => {
                self.tables.set(id, description);
                for task in self.waiters.remove(&id).unwrap_or_default() {
                    let (lacking, _) = self.blocked.get_mut(&task).expect("a waiter is blocked");
                    *lacking -= 1;
                    if *lacking == 0 {
                        self.blocked.remove(&task);
                        self.ready.push(task);
                    }
                }
            }
        }
    }

    fn put_off(&mut self, task: Task, wants: Vec<Want>, requests: &mut Vec<String>) {
        let mut lacking = Vec::new();
        for want in wants {
            match want {
                Want::Python(request) => requests.push(request),
                Want::Columns(id, _) if self.tables.has(id) => {}
                Want::Columns(id, span) => {
                    let waiters = self.waiters.entry(id).or_default();
                    self.ready.extend(waiters.is_empty().then_some(Task::Describe(id)));
                    waiters.push(task);
                    lacking.push((id, span));
                }
            }
        }
        if lacking.is_empty() {
            self.ready.push(task);
        } else {
            self.blocked.insert(task, (lacking.len(), lacking));
        }
    }

    /// What still waits at the end waits, directly or not, for itself. One error for each cycle.
    fn cycles(&mut self) -> Vec<Diagnostic> {
        let mut starts: Vec<ModelId> = self.waiters.keys().copied().collect();
        starts.sort();
        starts.into_iter().filter_map(|start| self.cycle_from(start)).collect()
    }

    fn cycle_from(&mut self, mut at: ModelId) -> Option<Diagnostic> {
        let mut path = Vec::new();
        while let Some((_, asked)) = self.blocked.remove(&Task::Describe(at)) {
            let (next, span) = asked.into_iter().find(|(id, _)| !self.tables.has(*id))?;
            path.push((std::mem::replace(&mut at, next), span));
        }
        let cycle = &path[path.iter().position(|(id, _)| *id == at)?..];
        // Without a macro in it, it is a cycle of models, which the next stage reports.
        let asker = cycle.iter().find_map(|(_, asker)| asker.as_ref())?;
        let names: Vec<_> = cycle
            .iter()
            .chain(&cycle[..1])
            .map(|(id, _)| self.project[*id].name.to_string())
            .collect();
        let error = Diagnostic::error(format!(
            "a macro needs columns that depend on its own result: {}",
            names.join(" -> ")
        ));
        Some(error.at(asker).help("declare the `columns` of one of these models"))
    }
}
