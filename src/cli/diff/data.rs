//! `vulcanc diff --data`: how a model's rows differ between two environments.

use indexmap::IndexMap;
use minijinja::context;
use serde::{Deserialize, Serialize};

use super::{DiffCommand, Format};
use crate::cli::output::{self, BAD, GOOD, ODD, clipped, count, paint};
use crate::cli::target::Target;
use crate::cli::{Outcome, usage};
use crate::diagnostic::Diagnostic;
use crate::diff::Snapshot;
use crate::emit::templates::{render, value};
use crate::manifest::ModelEntry;
use crate::runner::warehouse::{Access, Session};
use crate::runner::{deployed, ledger};

/// How many rows of each kind of difference are shown, without and with `--verbose`.
const SAMPLES: [usize; 2] = [5, 100];

#[derive(Serialize)]
struct Report<'a> {
    old: &'a str,
    new: &'a str,
    models: Vec<Compared<'a>>,
}

#[derive(Serialize)]
struct Compared<'a> {
    model: &'a str,
    /// Empty if there is none; then a changed row counts as one removed and one added.
    grain: Vec<String>,
    #[serde(flatten)]
    counts: Counts,
    /// How many rows differ in each column.
    changed_columns: IndexMap<String, u64>,
    added_columns: Vec<String>,
    dropped_columns: Vec<String>,
    samples: Vec<Sample>,
}

#[derive(Deserialize, Serialize)]
struct Counts {
    old_rows: usize,
    new_rows: usize,
    added: usize,
    removed: usize,
    changed: usize,
}

type Row = IndexMap<String, Option<String>>;

#[derive(Serialize)]
struct Sample {
    difference: String,
    old: Option<Row>,
    new: Option<Row>,
}

/// The answer to `rows_compared.sql`.
#[derive(Deserialize)]
struct Answer {
    #[serde(flatten)]
    counts: Counts,
    by_column: Vec<u64>,
    samples: Option<Vec<Pair>>,
}

#[derive(Deserialize)]
struct Pair {
    difference: String,
    a: Vec<Option<String>>,
    b: Vec<Option<String>>,
}

pub fn compare(command: &DiffCommand) -> Outcome {
    if command.format == Format::Markdown {
        return Err(usage("--data writes text or JSON", "rows seldom belong in a pull request"));
    }
    let flags =
        command.target(command.project.clone().unwrap_or(".".into()), command.url.as_deref());
    let target = flags.open(&flags.select)?;
    let manifest = &target.bundle.manifest;
    let mut session = target.warehouse.connect(Access::Read)?;
    let deployed = deployed::models(session.as_mut())?;
    let environments = [command.old.as_str(), command.new.as_deref().unwrap_or_default()];
    let [old, new] =
        environments.map(|name| Snapshot::of_ledger(manifest.dialect, name, &deployed));

    let selectors = [command.models.as_slice(), &command.select.selectors].concat();
    let selected = target.origin.select(manifest, &selectors)?;
    let mut models = Vec::new();
    for name in
        manifest.order.iter().filter(|name| selectors.is_empty() || selected.contains(*name))
    {
        if let Some((old, new)) = old.models.get(name.as_str()).zip(new.models.get(name.as_str())) {
            let samples = SAMPLES[usize::from(command.verbose)];
            models.push(Compared::new(
                &target,
                name,
                [old.target, new.target],
                samples,
                session.as_mut(),
            )?);
        }
    }
    let [old, new] = environments;
    if models.is_empty() {
        let what = if selectors.is_empty() { "no model" } else { "no selected model" };
        let error = Diagnostic::error(format!("{what} has run in both `{old}` and `{new}`"));
        return Err(error
            .help("`vulcanc run --env NAME --select MODEL` builds one in an environment")
            .into());
    }
    let report = Report { old, new, models };
    if command.format == Format::Json {
        output::json(&report)
    } else {
        output::print(&report.text())
    }
}

impl<'a> Compared<'a> {
    fn new(
        target: &Target,
        model: &'a str,
        [old, new]: [&str; 2],
        samples: usize,
        session: &mut dyn Session,
    ) -> Outcome<Self> {
        let manifest = &target.bundle.manifest;
        let before = deployed::columns(session, old)?;
        let after = deployed::columns(session, new)?;
        let (columns, added_columns): (Vec<_>, _) =
            after.into_iter().partition(|name| before.contains(name));
        if columns.is_empty() {
            return Err(
                Diagnostic::error(format!("{old} and {new} have no column in common")).into()
            );
        }
        let key = grain(&manifest.models[model], &columns);
        let question =
            context! { old, new, columns => value(&columns), key => value(&key), samples };
        let select = render(manifest.dialect, "rows_compared.sql", question);
        let answer: Answer =
            ledger::rows_of(session, &select, &format!("cannot compare {model}"))?.remove(0);
        let row = |cells| columns.iter().cloned().zip(cells).collect();
        let sample = |Pair { difference, a, b }| Sample {
            old: (difference != "added").then(|| row(a)),
            new: (difference != "removed").then(|| row(b)),
            difference,
        };
        Ok(Self {
            model,
            grain: key.iter().map(|&at| columns[at].clone()).collect(),
            counts: answer.counts,
            changed_columns: columns
                .iter()
                .cloned()
                .zip(answer.by_column)
                .filter(|(_, rows)| *rows > 0)
                .collect(),
            samples: answer.samples.into_iter().flatten().map(sample).collect(),
            dropped_columns: before.into_iter().filter(|name| !columns.contains(name)).collect(),
            added_columns,
        })
    }

    fn text(&self, old: &str, new: &str) -> String {
        let Counts { old_rows, new_rows, added, removed, changed } = self.counts;
        let mut text = format!(
            "{}: {} in {old}, {new_rows} in {new}\n",
            clipped(self.model),
            count(old_rows, "row")
        );
        let verdict = match (added + removed + changed, self.grain.join(", ")) {
            (0, _) => paint(GOOD, "the rows are the same"),
            (_, grain) if grain.is_empty() => {
                format!("{added} added, {removed} removed; it has no grain to pair them by")
            }
            (_, grain) => format!(
                "{added} added, {removed} removed, {changed} changed, by {}",
                clipped(&grain)
            ),
        };
        text += &format!("    {verdict}\n");
        let differing = self.changed_columns.iter().map(|(name, rows)| format!("{name} ({rows})"));
        let facts = [
            ("values differ in", differing.collect::<Vec<_>>()),
            ("columns added", self.added_columns.clone()),
            ("columns dropped", self.dropped_columns.clone()),
        ];
        for (what, names) in facts.iter().filter(|(_, names)| !names.is_empty()) {
            text += &format!("    {what}: {}\n", clipped(&names.join(", ")));
        }
        text.extend(
            self.samples.iter().map(|sample| format!("    {}\n", sample.line(&self.grain))),
        );
        text
    }
}

/// The positions of the columns of the first grain that both tables have, or else of the unique key.
fn grain(entry: &ModelEntry, columns: &[String]) -> Vec<usize> {
    let unique_key = entry.history.iter().map(|history| &history.unique_key);
    let position = |name: &String| {
        columns.iter().position(|column| column.eq_ignore_ascii_case(name.trim_matches('"')))
    };
    let mut keys = entry.grains.iter().map(|grain| &grain.columns).chain(unique_key);
    keys.find_map(|key| key.iter().map(position).collect()).unwrap_or_default()
}

impl Sample {
    /// A changed row shows its grain and what differs.
    fn line(&self, grain: &[String]) -> String {
        let shown = |cell: &Option<String>| cell.clone().unwrap_or_else(|| "NULL".into());
        let (sign, style) = match (&self.old, &self.new) {
            (None, _) => ('+', GOOD),
            (_, None) => ('-', BAD),
            _ => ('~', ODD),
        };
        let cells = self.new.as_ref().or(self.old.as_ref()).into_iter().flatten().filter_map(
            |(name, cell)| match self
                .old
                .as_ref()
                .filter(|_| self.new.is_some())
                .map(|old| &old[name])
            {
                Some(was) if was != cell => {
                    Some(format!("{name}: {} -> {}", shown(was), shown(cell)))
                }
                Some(_) if !grain.contains(name) => None,
                _ => Some(format!("{name}: {}", shown(cell))),
            },
        );
        paint(style, format!("{sign} {}", clipped(&cells.collect::<Vec<_>>().join(", "))))
    }
}

impl Report<'_> {
    fn text(&self) -> String {
        self.models
            .iter()
            .map(|model| model.text(self.old, self.new))
            .collect::<Vec<_>>()
            .join("\n")
    }
}
