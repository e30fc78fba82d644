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
