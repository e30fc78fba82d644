//! The project's own Python, run in one child process that starts when it is first needed.

use camino::Utf8Path;

#[derive(Debug)]
pub struct Python {}

impl Python {
    /// Unless `allowed`, whatever needs Python is an error.
    pub fn new(_root: &Utf8Path, _allowed: bool) -> Self {
        Self {}
    }
}
