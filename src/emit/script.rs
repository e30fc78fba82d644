//! The script of one step.

use std::ops::Range;

use minijinja::{Value, context};

use super::seed;
use super::templates::{render, value};
use crate::bundle::excerpt;
use crate::dialect::Engine;
use crate::plan::{Header, ModelPlan, RowSource, Step, Write, python};

pub struct Script {
    /// As the ledger knows the step.
    pub name: String,
    pub path: String,
    /// What the script runs. Where there are procedures, the step's procedure runs the same.
    pub body: Value,
    pub text: String,
    /// Whether it can leave dead rows behind.
    pub vacuums: bool,
}

impl Script {
    pub fn of_step(engine: Engine, step: &Step) -> Self {
        match step {
            Step::Model(model) => {
                let body = render(engine, "model.sql", model_context(engine, model));
                Self {
                    vacuums: !matches!(model.write, Write::View { .. }),
                    ..Self::new(engine, &model.header, model.kind, body)
                }
            }
            Step::Checks(checks) => Self::new(
                engine,
                &checks.header,
                "assertions",
                render(engine, "checks.sql", value(checks)),
            ),
        }
    }

    /// `before_all` or `after_all`.
    pub fn of_statements(engine: Engine, name: &str, path: &str, statements: &[String]) -> Self {
        let header = Header { name: name.into(), source: "the config".into(), script: path.into() };
        let body = render(
            engine,
            "statements.sql",
            context! { header => value(&header), statements => value(&statements) },
        );
        Self::new(engine, &header, "statements around the run", body)
    }

    fn new(engine: Engine, header: &Header, title: &str, body: String) -> Self {
        let body = Value::from(body);
        let context = context! { header => value(header), title, body => body.clone() };
        let text = [&render(engine, "script.sql", context), "\n"].concat();
        Self { name: header.name.clone(), path: header.script.clone(), body, text, vacuums: false }
    }

    /// So that a file which repeats the body need not hold it.
    pub fn body_as_excerpt(&self) -> Value {
        as_excerpt(&self.body, &self.path, &self.text, &["install$", "procedure$"])
    }
}

/// The excerpt that stands for `part` of the file at `path`. Quotes are chosen by what they can be
/// seen to hold, so a part with any of the `telling` texts stands for itself.
pub fn as_excerpt(part: &Value, path: &str, file: &str, telling: &[&str]) -> Value {
    let plain = part.as_str().filter(|text| !telling.iter().any(|it| text.contains(it)));
    let place = plain.and_then(|text| position(file, text));
    place.map_or_else(|| part.clone(), |place| excerpt(path, place).into())
}

/// Where a template has put a long part. Searching for all of it would cost more than rendering did.
fn position(text: &str, part: &str) -> Option<Range<usize>> {
    let head = &part.as_bytes()[..part.len().min(16)];
    let mut starts = memchr::memmem::find_iter(text.as_bytes(), head);
    starts.find(|&at| text[at..].starts_with(part)).map(|at| at..at + part.len())
}

fn model_context(engine: Engine, plan: &ModelPlan) -> Value {
    let context = value(plan);
    match &plan.rows {
        RowSource::Query => context,
        RowSource::Seed(rows) => seed::context(engine, rows, &plan.casts, context),
        RowSource::Python(_) => {
            let needs_runner = python::refusal(&plan.header.name, engine);
            context! { query => "SELECT * FROM vulcan_frame", needs_runner, ..context }
        }
    }
}
