//! A loaded project: what every front end produces and every later stage reads.

mod body;
mod config;
mod kind;
mod model;
mod python;
mod schedule;
mod seed;
mod unit_test;

use std::ops::Index;

use indexmap::IndexMap;

pub use body::{AssertionCall, Audit, Body, MacroFiles, SEED_MARKER, Syntax, Template};
pub use config::{Config, GrainPolicy, Lint, Variables};
pub use kind::{
    ByUniqueKey, ChangePolicy, Incremental, Kind, Scd2, Scd2Change, Strategy, TimeColumn,
};
pub use model::{ColumnDocs, DeclaredColumn, Docs, Grain, Model, Named, Storage};
pub use python::{PythonCall, PythonFunction};
pub use schedule::{IntervalUnit, Moment, Schedule, parse_cron};
pub use seed::Seed;
pub use unit_test::{
    NamedTest, TestData, TestInput, TestOutput, TestRow, TestRows, TestValue, UnitTest,
};

#[derive(Debug)]
pub struct Project {
    pub config: Config,
    /// Sorted by name. External tables and standalone assertions are here too, by their [`Kind`].
    pub models: Vec<Model>,
    /// The assertions that any model may call, by lower-case name.
    pub audits: IndexMap<String, Audit>,
    pub macros: MacroFiles,
    pub before_all: Vec<Template>,
    pub after_all: Vec<Template>,
}

/// A position in [`Project::models`], and in the lists that later stages keep beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ModelId(pub usize);

impl Project {
    /// One with nothing but these models, which are sorted by name.
    pub fn of(config: Config, models: Vec<Model>) -> Self {
        let (audits, macros, before_all, after_all) = Default::default();
        Self { config, models, audits, macros, before_all, after_all }
    }

    pub fn ids(&self) -> impl Iterator<Item = ModelId> + use<> {
        (0..self.models.len()).map(ModelId)
    }
}

impl Index<ModelId> for Project {
    type Output = Model;

    fn index(&self, id: ModelId) -> &Model {
        &self.models[id.0]
    }
}
