//! What a run did.

use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use super::warehouse::EngineError;

#[derive(Debug, Serialize)]
pub struct Report {
    pub warehouse: String,
    pub execution_time: DateTime,
    pub duration_ms: u64,
    pub interrupted: bool,
    /// In the order in which they ended.
    #[serde(skip)]
    pub steps: Vec<StepReport>,
}

#[derive(Debug, Serialize)]
pub struct StepReport {
    pub name: String,
    pub role: Role,
    /// The script's path in the bundle.
    pub script: String,
    pub outcome: Outcome,
    pub rows: Option<u64>,
    pub window_start: Option<DateTime>,
    /// Exclusive.
    pub window_end: Option<DateTime>,
    pub duration_ms: u64,
    pub warnings: Vec<String>,
    pub error: Option<EngineError>,
    /// The failed step that kept this one from running.
    pub blocked_by: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Model,
    Check,
    /// `setup.sql`, `before_all` or `after_all`.
    Hook,
}

/// A script reports the first four of itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Published,
    #[default]
    Passed,
    /// It had nothing to load.
    Skipped,
    /// It does not allow the restatement that was asked for.
    Refused,
    NotDue,
    /// It ran, in an atomic run that then failed.
    RolledBack,
    Failed,
    /// It was running when the run was interrupted.
    Cancelled,
    /// A parent failed, or the run stopped before its turn.
    NotRun,
}

impl Outcome {
    /// Whether children may run.
    pub fn is_success(self) -> bool {
        self <= Self::NotDue
    }
}

impl Report {
    pub fn succeeded(&self) -> bool {
        self.steps.iter().all(|step| step.outcome.is_success())
    }
}
