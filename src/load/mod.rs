//! The load stage: project files to a [`Project`].

pub mod seed;

use camino::Utf8Path;

use crate::compile::Options;
use crate::diagnostic::Diagnostics;
use crate::expand::Expander;
use crate::project::Project;

/// Reads the project at `root`. A model that does not load is reported and left out.
pub fn load(
    _root: &Utf8Path,
    _options: &Options,
    _found: &mut Diagnostics,
) -> Option<(Project, Expander)> {
    todo!()
}

/// A gateway's connection settings. It has no `Debug`, since it may hold a password.
pub struct Connection {
    pub gateway: String,
    /// The `type` setting, in lower case.
    pub engine_type: String,
    /// As rendered. A setting that names an unset environment variable is left out.
    pub settings: serde_json::Map<String, serde_json::Value>,
}

/// The chosen gateway's connection, if the project at `root` has one.
pub fn connection(
    _root: &Utf8Path,
    _options: &Options,
) -> crate::diagnostic::Result<Option<Connection>> {
    Ok(None)
}
