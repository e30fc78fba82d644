//! The identity of a table.

use std::fmt;

use super::Lexer;
use crate::dialect::Engine;

/// A table's name, each part normalised by its dialect's case rules and free of quotes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TableName {
    pub catalog: Option<String>,
    pub schema: Option<String>,
    pub table: String,
}

impl TableName {
    /// From one to three normalised parts.
    pub fn from_parts(mut parts: Vec<String>) -> Option<Self> {
        let name = Self { table: parts.pop()?, schema: parts.pop(), catalog: parts.pop() };
        parts.is_empty().then_some(name)
    }

    /// Reads what [`Self::sql`] wrote.
    pub fn from_sql(sql: &str, engine: Engine) -> Option<Self> {
        let parts =
            Lexer::new(sql, engine).step_by(2).map(|part| Some(part.name(sql)?.0.to_string()));
        Self::from_parts(parts.collect::<Option<_>>()?)
    }

    pub fn parts(&self) -> impl Iterator<Item = &str> {
        self.catalog.iter().chain(&self.schema).chain([&self.table]).map(String::as_str)
    }

    /// The name as SQL, quoted where it must be.
    pub fn sql(&self, engine: Engine) -> String {
        self.parts().map(|part| engine.identifier(part)).collect::<Vec<_>>().join(".")
    }
}

/// `schema.table`, unquoted: the name that manifests, ledgers and people use.
impl fmt::Display for TableName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for qualifier in self.catalog.iter().chain(&self.schema) {
            f.write_str(qualifier)?;
            f.write_str(".")?;
        }
        f.write_str(&self.table)
    }
}
