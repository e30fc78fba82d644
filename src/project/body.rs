//! The parts of a project that still hold macros.

use std::sync::Arc;

use indexmap::IndexMap;

use super::{Named, PythonFunction, Variables};
use crate::dialect::Dialect;
use crate::source::{SourceFile, Span};
use crate::sql::Sql;

/// In a seed, it stands where another model has its query.
pub const SEED_MARKER: &str = "@INSERT_SEED()";

/// A model's statements as written, after those that the project's defaults add.
#[derive(Clone, Debug, Default)]
pub struct Body {
    /// Seeds, external tables and DataFrame models have none.
    pub query: Option<Template>,
    pub python: Option<Box<PythonFunction>>,
    pub pre_statements: Vec<Template>,
    pub post_statements: Vec<Template>,
    /// Whether a seed's file parts the two with [`SEED_MARKER`].
    pub has_seed_marker: bool,
    pub on_virtual_update: Vec<Template>,
    pub assertions: Vec<AssertionCall>,
    /// `AUDIT` blocks in the model's own file. They shadow the project's.
    pub audits: Vec<Audit>,
    /// `@DEF(…)` calls, in order.
    pub definitions: Vec<Sql>,
    /// This blueprint's values, by lower-case name.
    pub blueprint: IndexMap<String, Sql>,
    /// The gateway that the model names, and its variables, if that is not the project's.
    pub gateway: Option<(String, Arc<Variables>)>,
}

/// One statement, without its semicolon, with the comments in and around it.
#[derive(Clone, Debug)]
pub struct Template {
    pub syntax: Syntax,
    pub text: Sql,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// SQL with `@` macros.
    Macros,
    /// Jinja, which renders to SQL with `@` macros.
    Jinja,
    /// SQL with LeapSQL's `{{ }}` and `{* *}`.
    LeapSql,
}

/// A use of a built-in or custom assertion.
#[derive(Clone, Debug)]
pub struct AssertionCall {
    /// In lower case.
    pub name: String,
    pub span: Span,
    /// Named in lower case. A list keeps its brackets.
    pub arguments: Vec<(Named, Sql)>,
}

/// An `AUDIT` block and its query.
#[derive(Clone, Debug)]
pub struct Audit {
    /// In lower case.
    pub name: String,
    pub span: Span,
    pub dialect: Dialect,
    pub blocking: bool,
    pub skip: bool,
    pub defaults: IndexMap<String, Sql>,
    pub definitions: Vec<Sql>,
    pub query: Template,
}

/// The files under `macros/`, sorted by path.
#[derive(Clone, Debug, Default)]
pub struct MacroFiles {
    pub python: Vec<Arc<SourceFile>>,
    pub jinja: Vec<Arc<SourceFile>>,
    pub starlark: Vec<Arc<SourceFile>>,
}
