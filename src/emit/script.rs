//! The script of one step.

use std::ops::Range;

use minijinja::{Value, context};
use rayon::prelude::*;

use super::templates::{render, value};
use crate::bundle::excerpt;
use crate::dialect::Engine;
use crate::plan::{Header, ModelPlan, RowSource, Step, Write, python};
use crate::project::Seed;

/// Bounds the JSON value that the engine must hold at once.
const SEED_BATCH_ROWS: usize = 10_000;

/// Keeps a statement, with its escapes, under the million bytes that most warehouses allow.
const SEED_BATCH_BYTES: usize = 300_000;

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

    /// So that a file which repeats the body need not hold it. Quotes are chosen by what they can
    /// be seen to hold, so a body that might end those around a procedure stands for itself.
    pub fn body_as_excerpt(&self) -> Value {
        let is_safe = |body: &&str| !body.contains("install$") && !body.contains("procedure$");
        let place = self.body.as_str().filter(is_safe).and_then(|body| position(&self.text, body));
        place.map_or_else(|| self.body.clone(), |place| excerpt(&self.path, place).into())
    }
}

/// Where a template has put a long part. Searching for all of it would cost more than rendering did.
pub fn position(text: &str, part: &str) -> Option<Range<usize>> {
    let head = &part.as_bytes()[..part.len().min(16)];
    let mut starts = memchr::memmem::find_iter(text.as_bytes(), head);
    starts.find(|&at| text[at..].starts_with(part)).map(|at| at..at + part.len())
}

fn model_context(engine: Engine, plan: &ModelPlan) -> Value {
    let context = value(plan);
    let seed = match &plan.rows {
        RowSource::Query => return context,
        RowSource::Seed(seed) => seed,
        RowSource::Python(_) => {
            let needs_runner = python::refusal(&plan.header.name, engine);
            return context! { query => "SELECT * FROM vulcan_frame", needs_runner, ..context };
        }
    };
    let select =
        |rows| render(engine, "seed.sql", context! { casts => value(&plan.casts), ..rows });
    if engine.can().family.is_none() {
        let batches = seed_batches(seed, usize::MAX);
        return context! { query => select(context! { batches }), casts => false, ..context };
    }
    let batches = seed_batches(seed, SEED_BATCH_BYTES).into_iter();
    let queries: Vec<_> = batches.map(|rows| select(context! { rows })).collect();
    context! { query => queries[0].as_str(), more_queries => value(&&queries[1..]), seed_rows => seed.row_count(), casts => false, ..context }
}

/// JSON arrays of rows, a row to a line. Engines read these many times faster than `VALUES`.
/// There is at least one.
fn seed_batches(seed: &Seed, most_bytes: usize) -> Vec<String> {
    let firsts = (0..seed.row_count().max(1)).into_par_iter().step_by(SEED_BATCH_ROWS);
    let batches = firsts.flat_map_iter(|first| {
        let (mut batches, mut bytes) = (vec![Vec::new()], 0);
        for row in (first..seed.row_count()).take(SEED_BATCH_ROWS) {
            let row =
                serde_json::to_string(&Vec::from_iter(seed.row(row))).expect("cells are text");
            if bytes > 0 && bytes + row.len() > most_bytes {
                batches.push(Vec::new());
                bytes = 0;
            }
            bytes += row.len();
            batches.last_mut().expect("there is a batch").push(row);
        }
        batches.into_iter().map(|rows| format!("[\n{}\n]", rows.join(",\n")))
    });
    batches.collect()
}
