//! Unit tests: a model's query is run over rows from a YAML file, and compared with rows from it.
//!
//! Each input becomes a subquery in place of its table, so a test creates nothing and reads no table.

mod actual;
mod cell;
mod compare;
mod fixture;
mod literal;
mod python;
mod query;
mod stand_in;

use std::borrow::Cow;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use actual::Actual;
pub use compare::{Comparison, Difference};
use fixture::Fixture;

use crate::compile::Analysis;
use crate::diagnostic::Diagnostic;
use crate::dialect::Engine;
use crate::emit::Times;
use crate::expand::{self, Expander};
use crate::project::{ModelId, TestData, TestInput, TestRows, UnitTest, Variables};
use crate::resolve::Catalog;
use crate::runner::Interrupt;
use crate::runner::python::{Host, Surroundings};
use crate::runner::warehouse::{Access, EngineError, Session, Warehouse};
use crate::sql::{Sql, TableName};
use crate::translate::TARGET_VARIABLE;

/// Why a test could not be decided.
#[derive(Debug)]
pub enum Fault {
    Invalid(Vec<Diagnostic>),
    Engine(Box<EngineError>),
}

impl From<Diagnostic> for Fault {
    fn from(error: Diagnostic) -> Self {
        Self::Invalid(vec![error])
    }
}

impl From<EngineError> for Fault {
    fn from(error: EngineError) -> Self {
        Self::Engine(Box::new(error))
    }
}

/// What came of one test.
pub struct Run {
    /// Beside the test's outputs.
    pub comparisons: Result<Vec<Comparison>, Fault>,
    /// As they were sent to the engine.
    pub queries: Vec<String>,
    pub duration: Duration,
}

/// The tests of one gateway, and the engine that runs them.
pub struct Bench<'a> {
    pub analysis: &'a Analysis,
    pub expander: &'a Expander,
    pub warehouse: &'a Warehouse,
    pub surroundings: &'a Surroundings,
    pub interrupt: &'a Interrupt,
}

/// A test with the rows of each input at hand.
struct Job<'t> {
    id: ModelId,
    test: &'t UnitTest,
    query: Option<Sql>,
    inputs: Vec<Cow<'t, TestRows>>,
}

enum Compiled<'a> {
    Queries(Queries),
    Python(Box<python::Call<'a>>),
}

/// Beside a test's outputs: the query, and whether the order of its rows counts.
type Queries = Vec<(String, bool)>;

impl<'a> Bench<'a> {
    /// Compiles all tests in parallel, runs them on one connection, and tells `done` of each.
    /// An error means that the engine could not be reached.
    pub fn run(
        &self,
        tests: &[(ModelId, &UnitTest)],
        mut done: impl FnMut(usize, Run),
    ) -> Result<(), Diagnostic> {
        let mut session = self.connect()?;
        let mut jobs = Vec::new();
        for (&(id, test), query) in tests.iter().zip(self.expand(tests)) {
            jobs.push(self.job(id, test, query, self.revive(&mut session)?));
        }
        let catalog = Catalog::new(&self.analysis.project);
        let compiled: Vec<_> =
            jobs.into_par_iter().map(|job| self.compile(&catalog, &job?)).collect();
        let mut host = Host::new(self.surroundings);
        for (index, (compiled, &(id, test))) in compiled.into_iter().zip(tests).enumerate() {
            let (session, started) = (self.revive(&mut session)?, Instant::now());
            let queries = compiled.and_then(|compiled| match compiled {
                Compiled::Queries(queries) => Ok(queries),
                Compiled::Python(call) => {
                    Ok(vec![(self.make(&call, id, &mut host, session)?, false)])
                }
            });
            let texts = queries.iter().flatten().map(|(query, _)| query.clone()).collect();
            let comparisons = queries.and_then(|it| self.compare(test, &it, session));
            if self.interrupt.is_raised() {
                break;
            }
            done(index, Run { comparisons, queries: texts, duration: started.elapsed() });
        }
        Ok(())
    }

    fn engine(&self) -> Engine {
        self.warehouse.engine()
    }

    fn connect(&self) -> Result<Box<dyn Session>, Diagnostic> {
        let mut session = self.warehouse.connect(Access::Write)?;
        session.use_standard_formats().map_err(|it| it.during("cannot switch to UTC"))?;
        Ok(session)
    }

    /// An error ends DuckDB's process.
    fn revive<'s>(
        &self,
        session: &'s mut Box<dyn Session>,
    ) -> Result<&'s mut dyn Session, Diagnostic> {
        if session.is_closed() {
            *session = self.connect()?;
        }
        Ok(session.as_mut())
    }

    fn expand(&self, tests: &[(ModelId, &UnitTest)]) -> Vec<Result<Option<Sql>, Vec<Diagnostic>>> {
        let with_target = |&(id, test): &(ModelId, &UnitTest)| {
            let mut variables: Variables = test.variables.clone();
            variables.insert(TARGET_VARIABLE.into(), self.engine().name().into());
            (id, variables)
        };
        let tested: Vec<_> = tests.iter().map(with_target).collect();
        expand::for_tests(&self.analysis.project, self.expander, &tested)
    }

    fn job<'t>(
        &self,
        id: ModelId,
        test: &'t UnitTest,
        query: Result<Option<Sql>, Vec<Diagnostic>>,
        session: &mut dyn Session,
    ) -> Result<Job<'t>, Fault> {
        let inputs = test.inputs.iter().map(|input| self.rows(&input.data, session));
        Ok(Job {
            id,
            test,
            query: query.map_err(Fault::Invalid)?,
            inputs: inputs.collect::<Result<_, _>>()?,
        })
    }

    fn rows<'t>(
        &self,
        data: &'t TestData,
        session: &mut dyn Session,
    ) -> Result<Cow<'t, TestRows>, Fault> {
        match data {
            TestData::Rows(rows) => Ok(Cow::Borrowed(rows)),
            TestData::Query(query, span) => match self.fetch(query, session) {
                Ok(actual) => Ok(Cow::Owned(actual.into_rows(span))),
                Err(error) => Err(error.during("this query fails").at(span).into()),
            },
        }
    }

    fn fetch(&self, query: &str, session: &mut dyn Session) -> Result<Actual, EngineError> {
        self.interrupt.watch(session, |session| Actual::fetch(session, query, self.engine()))
    }

    fn compile(&self, catalog: &Catalog, job: &Job) -> Result<Compiled<'a>, Fault> {
        let model = &self.analysis.project[job.id];
        match (&job.query, &model.body.python) {
            (Some(query), _) => self.queries(catalog, job, query).map(Compiled::Queries),
            (None, Some(function)) => {
                let call = self.call(catalog, (job.id, function), job.test, &job.inputs)?;
                Ok(Compiled::Python(Box::new(call)))
            }
            (None, None) => {
                let (name, kind) = (&model.name, model.kind.name());
                Err(Diagnostic::error(format!(
                    "`{name}` is of kind {kind}, and has no query to test"
                ))
                .into())
            }
        }
    }

    fn queries(&self, catalog: &Catalog, job: &Job, query: &Sql) -> Result<Queries, Fault> {
        let (project, test) = (&self.analysis.project, job.test);
        let (model, engine) = (&project[job.id], self.engine());
        let frozen =
            test.execution_time.map(|now| query::at_time(query, now, model.dialect.engine));
        let (mut queries, mut ordered) = (Vec::new(), Vec::new());
        for output in &test.outputs {
            let part = query::part(
                frozen.as_ref().unwrap_or(query),
                output.cte.as_ref(),
                model.dialect.engine,
            )?;
            queries.push(part.sql);
            ordered.push(part.ordered);
        }
        let own = fixture::empty_input(model);
        let fixtures = self.fixtures(catalog, job, &queries, &own)?;
        let compiled = stand_in::compile(&project.config, model, &fixtures, queries, engine);
        let queries = compiled.map_err(Fault::Invalid)?.queries.into_iter();
        Ok(queries.map(|query| times(test).fill(&query, engine)).zip(ordered).collect())
    }

    /// One for each name by which the queries read a table. The model's own is empty by default.
    fn fixtures<'j>(
        &self,
        catalog: &Catalog,
        job: &'j Job,
        queries: &[Sql],
        (own, no_rows): &'j (TestInput, TestRows),
    ) -> Result<Vec<(TableName, Fixture<'j>)>, Diagnostic> {
        let Analysis { project, resolution } = self.analysis;
        let given = job.test.inputs.iter().zip(job.inputs.iter().map(|rows| &**rows));
        let mut fixtures: Vec<(TableName, Fixture)> = Vec::new();
        for query in queries {
            let parsed = catalog.parse(job.id, query.clone())?;
            for table in &parsed.tables {
                let name = project.config.canonical(table.name.clone());
                if fixtures.iter().any(|(known, _)| *known == name) {
                    continue;
                }
                let is_it = |(input, _): &(&TestInput, _)| {
                    input.table == name
                        || (table.model.is_some() && catalog.find(&input.table) == table.model)
                };
                let (input, rows) =
                    given.clone().chain([(own, no_rows)]).find(is_it).ok_or_else(|| {
                        fixture::missing(&name)
                            .label(&parsed.sql.span(table.range.clone()), "it is read here")
                    })?;
                let known = table.model.and_then(|id| resolution[id].columns.as_deref());
                let dialect = project[job.id].dialect;
                fixtures.push((name, Fixture::new(input, rows, known, dialect, self.engine())?));
            }
        }
        Ok(fixtures)
    }

    fn compare(
        &self,
        test: &UnitTest,
        queries: &Queries,
        session: &mut dyn Session,
    ) -> Result<Vec<Comparison>, Fault> {
        let comparisons = test.outputs.iter().zip(queries).map(|(output, (query, ordered))| {
            let (expected, actual) =
                (self.rows(&output.data, session)?, self.fetch(query, session)?);
            Ok(compare::compare(&expected, &actual, output.partial, *ordered, self.engine())?)
        });
        comparisons.collect()
    }
}

fn times(test: &UnitTest) -> Times {
    let execution = test.execution_time.unwrap_or(jiff::civil::date(1970, 1, 1).into());
    Times { start: test.start, end: test.end, execution }
}
