//! The expand stage: macros to plain SQL, spliced into the author's text.
//!
//! Only the variables of [`crate::sql::TimeVariable`] and, in assertions,
//! [`crate::sql::THIS_MODEL`] are left for the bundle to fill in.

mod expander;
mod python;

pub use expander::{Expander, Header};
pub use python::Python;

use crate::assertion::Assertion;
use crate::diagnostic::Diagnostics;
use crate::project::Project;
use crate::sql::Sql;

#[derive(Debug)]
pub struct Expansion {
    /// By [`crate::project::ModelId`]; `None` where an error was reported.
    pub models: Vec<Option<Expanded>>,
    pub before_all: Vec<Sql>,
    pub after_all: Vec<Sql>,
}

/// A model's statements, each a single one without its semicolon.
#[derive(Debug, Default)]
pub struct Expanded {
    pub query: Option<Sql>,
    /// The query of the first load, where that differs, as under LeapSQL's `#if is_incremental`.
    pub first_query: Option<Sql>,
    pub pre_statements: Vec<Hook>,
    pub post_statements: Vec<Hook>,
    pub on_virtual_update: Vec<Sql>,
    pub assertions: Vec<Assertion>,
}

#[derive(Clone, Debug)]
pub struct Hook {
    pub sql: Sql,
    pub stage: HookStage,
}

/// The values of `@runtime_stage` under which a statement came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookStage {
    Always,
    Creating,
    Evaluating,
}

pub fn expand(_project: &Project, _expander: &Expander, _found: &mut Diagnostics) -> Expansion {
    todo!()
}
