//! What every expansion in a compilation shares.

use std::sync::Arc;

use indexmap::IndexMap;

use super::Python;
use crate::diagnostic::Result;
use crate::dialect::Dialect;
use crate::project::{Config, MacroFiles, Variables};
use crate::sql::{Sql, TableName};

#[derive(Debug)]
pub struct Expander {}

/// What a fragment of a MODEL block can see.
#[derive(Clone, Copy)]
pub struct Header<'a> {
    pub dialect: Dialect,
    pub blueprint: &'a IndexMap<String, Sql>,
    /// As in [`crate::project::Body::gateway`].
    pub gateway: Option<&'a (String, Arc<Variables>)>,
    /// For `@this_model` and `@model_kind_name`, once the name and the kind are known.
    pub model: Option<(&'a TableName, &'a str)>,
}

impl Expander {
    pub fn new(_config: &Config, _macros: &MacroFiles, _python: Python) -> Self {
        Self {}
    }

    /// Expands a fragment that is a name: a variable that holds text gives an identifier.
    pub fn header_name(&self, fragment: Sql, _header: Header) -> Result<Sql> {
        Ok(fragment)
    }

    /// Expands a fragment that is a value: a variable that holds text gives a string. A list of
    /// results comes out with commas between them, and time variables stay.
    pub fn header_value(&self, fragment: Sql, _header: Header) -> Result<Sql> {
        Ok(fragment)
    }
}
