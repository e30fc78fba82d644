//! Column types.

use crate::dialect::Engine;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeFamily {
    Boolean,
    Number,
    Text,
    Date,
    Timestamp,
    TimestampTz,
    Array,
    Json,
    Other,
}

impl Type {
    pub fn family(&self) -> TypeFamily {
        todo!()
    }

    /// The type as `engine` spells it.
    pub fn sql(&self, _engine: Engine) -> String {
        todo!()
    }
}
