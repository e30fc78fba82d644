//! A run as it goes: a line for each step that ends, under a bar if a terminal is watching.

use std::collections::BTreeMap;
use std::time::Duration;

use anstyle::Style;
use indicatif::{ProgressBar, ProgressStyle};

use super::flags::Format;
use super::locate;
use super::output::{self, BAD, FAINT, GOOD, ODD, count, paint};
use super::target::Target;
use crate::diagnostic::Diagnostic;
use crate::runner::{Observer, Outcome, Report, Role, StepReport};

/// Longer names push their own line's figures along, and nobody else's.
const WIDEST_NAME: usize = 48;

pub struct Progress<'a> {
    target: &'a Target,
    format: Format,
    bar: ProgressBar,
    running: Vec<String>,
    name_width: usize,
    failures: usize,
}

impl<'a> Progress<'a> {
    pub fn new(target: &'a Target, format: Format) -> Self {
        let bar = if format == Format::Text { ProgressBar::new(0) } else { ProgressBar::hidden() };
        if !bar.is_hidden() {
            let style = ProgressStyle::with_template("{spinner} {pos}/{len} {elapsed} {wide_msg}");
            bar.set_style(style.expect("the template is valid"));
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        let manifest = &target.bundle.manifest;
        let names = manifest.models.keys().chain(manifest.checks.keys());
        let name_width = names.map(|name| name.chars().count()).max().unwrap_or(0).min(WIDEST_NAME);
        Self { target, format, bar, running: Vec::new(), name_width, failures: 0 }
    }

    fn line(&self, step: &StepReport) -> String {
        let (word, style) = wording(step.outcome);
        let mut facts = Vec::new();
        if step.outcome == Outcome::Published {
            facts.extend(step.rows.map(|rows| count(rows as usize, "row")));
            let window = step.window_start.zip(step.window_end);
            facts.extend(window.map(|(start, end)| output::window(start, end)));
        }
        facts.extend(step.blocked_by.as_ref().map(|failed| format!("waits for {failed}")));
        if !matches!(step.outcome, Outcome::NotDue | Outcome::NotRun) {
            facts.push(output::duration(step.duration_ms));
        }
        let word = paint(style, format!("{word:>10}"));
        let line = format!("{word}  {:1$}  {2}", step.name, self.name_width, facts.join(", "));
        format!("{}\n", line.trim_end())
    }
}

impl Observer for Progress<'_> {
    fn planned(&mut self, steps: usize) {
        self.bar.set_length(steps as u64);
    }

    fn started(&mut self, step: &str) {
        if !self.running.iter().any(|name| name == step) {
            self.running.insert(0, step.to_owned());
        }
        self.bar.set_message(self.running.join(", "));
    }

    fn finished(&mut self, step: &StepReport) {
        self.running.retain(|name| *name != step.name);
        self.bar.set_message(self.running.join(", "));
        self.bar.inc(u64::from(step.role != Role::Hook));
        self.failures += usize::from(step.outcome == Outcome::Failed);
        self.bar.suspend(|| {
            if self.format == Format::Text && (step.role != Role::Hook || step.error.is_some()) {
                // The run matters more than its report, whose last line will find the same fault.
                let _ = output::print(&self.line(step));
            }
            for warning in &step.warnings {
                output::diagnostic(&Diagnostic::warning(warning));
            }
            if step.outcome == Outcome::Failed && self.failures <= output::FLOOD {
                locate::diagnose(self.target, step).iter().for_each(output::diagnostic);
            }
        });
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

fn wording(outcome: Outcome) -> (&'static str, Style) {
    match outcome {
        Outcome::Published => ("published", GOOD),
        Outcome::Passed => ("passed", GOOD),
        Outcome::Skipped => ("up to date", FAINT),
        Outcome::Refused => ("refused", ODD),
        Outcome::NotDue => ("not due", FAINT),
        Outcome::RolledBack => ("rolled back", ODD),
        Outcome::Failed => ("failed", BAD),
        Outcome::Cancelled => ("cancelled", ODD),
        Outcome::NotRun => ("skipped", ODD),
    }
}

pub fn summary(report: &Report, atomic: bool) -> String {
    let mut counts = BTreeMap::new();
    for step in report.steps.iter().filter(|step| step.role != Role::Hook) {
        *counts.entry(step.outcome).or_insert(0) += 1;
    }
    let mut facts: Vec<_> = counts
        .iter()
        .map(|(outcome, number)| format!("{number} {}", wording(*outcome).0))
        .collect();
    if facts.is_empty() {
        facts.push("no model ran".to_owned());
    }
    let warnings: usize = report.steps.iter().map(|step| step.warnings.len()).sum();
    facts.extend((warnings > 0).then(|| count(warnings, "warning")));
    let verdict = match (report.succeeded(), report.interrupted) {
        (true, _) => paint(GOOD, "Done"),
        (false, true) => paint(ODD, "Interrupted"),
        (false, false) => paint(BAD, "Failed"),
    };
    let (time, warehouse) = (output::duration(report.duration_ms), &report.warehouse);
    let mut text = format!("\n{verdict} in {time} on {warehouse}: {}\n", facts.join(", "));
    let failed = report.steps.iter().filter(|step| step.outcome == Outcome::Failed);
    for (step, error) in failed.filter_map(|step| Some((step, step.error.as_ref()?))) {
        let first_line = error.message.lines().next().unwrap_or_default().trim_end_matches(':');
        text += &format!("  {}\n", output::clipped(&locate::headline(&step.name, first_line)));
    }
    if atomic && !report.succeeded() {
        text += "The run was atomic, so nothing was published.\n";
    }
    text
}
