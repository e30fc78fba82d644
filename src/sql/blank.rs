//! Places in a script for what a session cannot hold. A stock client reads each as NULL.

#[derive(Clone, Copy)]
pub enum Blank {
    /// The models that a run is about.
    Selection,
    /// The models that `setup.sql` is to let pass, since a migration deals with them.
    Migrating,
}

impl Blank {
    pub fn fill(self, script: &str, literal: &str) -> String {
        let mark = match self {
            Self::Selection => "/* select */ NULL",
            Self::Migrating => "/* migrating */ NULL",
        };
        script.replacen(mark, literal, 1)
    }
}
