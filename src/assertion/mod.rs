//! Assertions: the built-in ones with their parameters, and the shapes that all of them take.

use crate::diagnostic::Result;
use crate::dialect::Engine;
use crate::project::AssertionCall;
use crate::source::Span;
use crate::sql::Sql;

/// A call whose arguments are expanded and known to fit.
#[derive(Clone, Debug)]
pub struct Assertion {
    pub name: String,
    /// The call.
    pub span: Span,
    pub blocking: bool,
    pub rule: Rule,
}

#[derive(Clone, Debug)]
pub enum Rule {
    Builtin {
        arguments: Vec<Argument>,
    },
    /// A query over [`crate::sql::THIS_MODEL`] that returns the offending rows.
    Custom(Sql),
}

/// Each value is an expression over the model's columns. Only a list has other than one.
#[derive(Clone, Debug)]
pub struct Argument {
    pub name: &'static str,
    pub values: Vec<Sql>,
}

/// What an assertion asks of the engine. The first two shapes let several share one scan.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Check {
    /// Fails on each row for which the predicate is true.
    Rows { offending: String },
    /// Fails on each value of the key that more than one row has.
    Unique { key: Vec<String>, nulls_equal: bool, condition: Option<String> },
    /// Fails on each row of a query over [`crate::sql::THIS_MODEL`].
    Query(String),
}

/// Binds a call, its arguments expanded, to the built-in of that name. `None` if there is none.
pub fn bind_builtin(_call: &AssertionCall, _engine: Engine) -> Option<Result<Assertion>> {
    todo!()
}

pub fn builtin_names() -> impl Iterator<Item = &'static str> {
    std::iter::empty()
}

impl Assertion {
    /// All must pass. `unique_values` has one for each column.
    pub fn checks(&self, _engine: Engine) -> Vec<Check> {
        todo!()
    }
}
