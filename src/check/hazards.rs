//! Warnings for SQL that runs, and loses rows.

use crate::assertion::Assertion;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::project::{IntervalUnit, Model, ModelId, Project};
use crate::resolve::Resolution;
use crate::source::Span;
use crate::sql::TimeVariable;

use super::Linter;
use super::lint::{EMPTY_WATERMARK, PARTIAL_WINDOW, SHORT_LOOKBACK};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hazard {
    /// `d < @end_ds`
    BeforeLastDay(TimeVariable),
    /// `timestamp <= @end_ds`
    UntilLastMidnight(TimeVariable),
    /// `time_column > @start_ds`
    AfterStart(TimeVariable),
    /// `id > (SELECT max(id) FROM this_model)`
    EmptyWatermark,
    /// The query also tests a watermark for NULL, so its author has thought of that.
    GuardedWatermark,
}

pub fn warn_of(hazards: &[(Hazard, Span)]) -> impl Iterator<Item = Diagnostic> {
    let guarded = hazards.iter().any(|(hazard, _)| *hazard == Hazard::GuardedWatermark);
    let partial = |what: &str, at: &Span, label: String, help: String| {
        let message = format!("this filter drops {what} of every window");
        Diagnostic::warning(message).rule(PARTIAL_WINDOW).label(at, label).help(help)
    };
    hazards.iter().filter_map(move |(hazard, at)| {
        Some(match hazard {
            Hazard::BeforeLastDay(end) => partial(
                "the last day",
                at,
                "the window's last day, not the day after it".into(),
                format!("write `<= @{end}` for a date, or `<= @end_ts` for a timestamp"),
            ),
            Hazard::UntilLastMidnight(end) => partial(
                "most of the last day",
                at,
                format!("beside a timestamp, `@{end}` is the midnight that starts that day"),
                "compare timestamps with `@start_ts` and `@end_ts`".into(),
            ),
            Hazard::AfterStart(start) => partial(
                "the start",
                at,
                "this is part of the window".into(),
                format!("write `>= @{start}`"),
            ),
            Hazard::EmptyWatermark if !guarded => {
                Diagnostic::warning("this filter passes no row while the model's table is empty")
                    .rule(EMPTY_WATERMARK)
                    .label(at, "NULL for an empty table, which then stays empty")
                    .help("give it a value to start from, as in `COALESCE(MAX(id), 0)`")
            }
            Hazard::EmptyWatermark | Hazard::GuardedWatermark => return None,
        })
    })
}

/// Warns of a `not_null` on nothing but the time column, whose NULLs are in no window.
pub fn cannot_fail(model: &Model, assertions: &[Assertion]) -> Option<Diagnostic> {
    let time = &model.kind.time_column()?.column.name;
    let idle = assertions.iter().find(|assertion| assertion.is_only_not_null_of(time))?;
    let warning =
        Diagnostic::warning(format!("`not_null` cannot fail on the time column `{time}`"));
    Some(
        warning
            .label(&idle.span, "a row without a time is never loaded")
            .help("assert it on the table that this model reads"),
    )
}

/// Warns of each windowed model that looks back less far than one upstream, also through views.
pub fn lookbacks(project: &Project, resolution: &Resolution, found: &mut Diagnostics) {
    let mut furthest: Vec<Option<ModelId>> = vec![None; project.models.len()];
    for &id in &resolution.order {
        let (model, resolved) = (&project[id], &resolution[id]);
        let upstream = resolved.parents.iter().filter_map(|parent| furthest[parent.0]);
        let upstream = upstream.max_by_key(|&it| lookback_minutes(&project[it]));
        let reads_window =
            || resolved.query.as_ref().is_some_and(|it| it.sql.as_str().contains("@start_"));
        if !model.kind.holds_history() || model.kind.time_column().is_none() && !reads_window() {
            furthest[id.0] = upstream;
            continue;
        }
        furthest[id.0] = Some(id).filter(|_| lookback_minutes(model) > 0);
        let Some(parent) = upstream.map(|parent| &project[parent]) else { continue };
        if lookback_minutes(parent) > lookback_minutes(model) {
            let needed = lookback_minutes(parent).div_ceil(minutes(model.schedule.unit));
            let warning = Diagnostic::warning(format!(
                "`{}` looks back less far than `{}`, and will miss its late rows",
                model.name, parent.name
            ));
            let warning = warning.rule(SHORT_LOOKBACK).at(&model.span);
            let help = format!("give this model's kind `lookback {needed}`");
            found.extend(Linter::new(project, id).grade(warning.help(help)));
        }
    }
}

fn lookback_minutes(model: &Model) -> u64 {
    let intervals = model.kind.incremental().map_or(0, |incremental| incremental.lookback);
    u64::from(intervals) * minutes(model.schedule.unit)
}

fn minutes(unit: IntervalUnit) -> u64 {
    const DAY: u64 = 24 * 60;
    match unit {
        IntervalUnit::FiveMinute => 5,
        IntervalUnit::QuarterHour => 15,
        IntervalUnit::HalfHour => 30,
        IntervalUnit::Hour => 60,
        IntervalUnit::Day => DAY,
        IntervalUnit::Month => 31 * DAY,
        IntervalUnit::Year => 12 * 31 * DAY,
    }
}
