//! The emit stage: a plan, spelt in one dialect, as the files of a bundle.

mod audit;
mod bind;
mod files;
mod procedures;
mod routine;
mod scoping;
mod script;
mod seed;
mod statements;
pub(crate) mod templates;
mod text;

pub use audit::{AuditQuery, audit_queries};
pub use bind::Times;
pub use files::emit;
