//! `vulcanc lineage`

use std::num::NonZeroUsize;

use clap::Args;
use indexmap::IndexSet;
use serde::Serialize;

use super::flags::{CompileFlags, Format, FormatFlag, Subject};
use super::{Outcome, output};
use crate::compile::Analysis;
use crate::diagnostic::Diagnostic;
use crate::project::ModelId;
use crate::resolve::lineage::{self, Direction, Step};

/// How far the tree is indented. Deeper lines give their depth as a number.
const DEEPEST: usize = 20;

/// Show what a model or a column is made from, and what is made from it
#[derive(Args)]
#[command(after_help = "\
MODEL may also be a source table, or MODEL.COLUMN.

Examples:
  vulcanc lineage silver.sales
  vulcanc lineage gold.daily_revenue.revenue --upstream
  vulcanc lineage raw.orders.status --downstream --format json")]
pub struct Lineage {
    #[command(flatten)]
    subject: Subject,
    /// Only what it is made from
    #[arg(long)]
    upstream: bool,
    /// Only what is made from it
    #[arg(long)]
    downstream: bool,
    /// Follow this many steps [default: all]
    #[arg(long, value_name = "STEPS")]
    depth: Option<NonZeroUsize>,
    #[command(flatten)]
    format: FormatFlag,
    #[command(flatten)]
    compile: CompileFlags,
}

/// The steps each way; `None` for a way that was not asked for.
struct Trace<'a> {
    name: &'a str,
    upstream: Option<Vec<Step<'a>>>,
    downstream: Option<Vec<Step<'a>>>,
    details: Details<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Details<'a> {
    /// `None` if they are unknown.
    Table { columns: Option<Vec<ColumnEntry<'a>>> },
    Column {
        #[serde(rename = "type")]
        data_type: Option<String>,
        /// The models that use it in any way, in joins and filters too.
        read_by: Vec<String>,
        /// The models that read its table, and of which no more is known.
        may_be_read_by: Vec<String>,
    },
}

#[derive(Serialize)]
struct ColumnEntry<'a> {
    name: &'a str,
    #[serde(rename = "type")]
    data_type: Option<String>,
    sources: &'a [String],
}

impl Lineage {
    pub fn execute(self) -> Outcome {
        let (project, written) = self.subject.project_and_model();
        let analysis = self.compile.analyse(&project)?;
        let (tables, columns) =
            (lineage::Lineage::of_tables(analysis), lineage::Lineage::of_columns(analysis));
        let (graph, name, details) = match (tables.find(written), columns.find(written)) {
            (Some(table), _) => (&tables, table, table_details(analysis, table)),
            (None, Some(column)) => (&columns, column, column_details(analysis, &tables, column)),
            (None, None) => return Err(unknown(analysis, written, &tables, &columns).into()),
        };
        let limit = self.depth.map_or(usize::MAX, NonZeroUsize::get);
        let walk = |wanted: bool, direction| {
            (wanted || self.upstream == self.downstream).then(|| graph.walk(name, direction, limit))
        };
        let upstream = walk(self.upstream, Direction::Upstream);
        let trace = Trace {
            name,
            upstream,
            downstream: walk(self.downstream, Direction::Downstream),
            details,
        };
        match self.format.format {
            Format::Text => output::print(&trace.text()),
            Format::Json => output::json(&trace.json()),
        }
    }
}

fn model_named(Analysis { project, .. }: &Analysis, name: &str) -> Option<ModelId> {
    project.ids().find(|&id| project[id].name.to_string() == name)
}

fn columns_of<'a>(analysis: &'a Analysis, table: &str) -> Option<Vec<ColumnEntry<'a>>> {
    let id = model_named(analysis, table)?;
    let engine = analysis.project[id].dialect.engine;
    let entries = analysis.resolution[id].columns.as_ref()?.iter().map(|column| ColumnEntry {
        name: &column.name,
        data_type: column.data_type.as_ref().map(|known| known.sql(engine)),
        sources: &column.sources,
    });
    Some(entries.collect())
}

fn table_details<'a>(analysis: &'a Analysis, table: &str) -> Details<'a> {
    Details::Table { columns: columns_of(analysis, table) }
}

fn column_details<'a>(
    analysis: &'a Analysis,
    tables: &lineage::Lineage,
    name: &str,
) -> Details<'a> {
    let parts = |table| Some((table, name.strip_prefix(table)?.strip_prefix('.')?));
    let (table, column) = tables.names().filter_map(parts).last().unwrap_or_default();
    let entry = columns_of(analysis, table).into_iter().flatten().find(|it| it.name == column);
    let parent = model_named(analysis, table);
    let (mut read_by, mut may_be_read_by) = (vec![], vec![]);
    for id in analysis.project.ids() {
        let (child, child_name) = (&analysis.resolution[id], analysis.project[id].name.to_string());
        let is_source =
            || child.columns.iter().flatten().any(|it| it.sources.iter().any(|it| it == name));
        match child.reads.iter().find(|(listed, _)| Some(*listed) == parent) {
            Some((_, columns)) if columns.iter().any(|it| it == column) => read_by.push(child_name),
            None if lineage::parent_tables(analysis, id).iter().any(|it| it == table) => {
                if is_source() { &mut read_by } else { &mut may_be_read_by }.push(child_name);
            }
            _ => {}
        }
    }
    Details::Column { data_type: entry.and_then(|entry| entry.data_type), read_by, may_be_read_by }
}

fn unknown(
    analysis: &Analysis,
    written: &str,
    tables: &lineage::Lineage,
    columns: &lineage::Lineage,
) -> Diagnostic {
    let parts =
        written.rsplit_once('.').and_then(|(table, column)| Some((tables.find(table)?, column)));
    let Some((table, column)) = parts else {
        return Diagnostic::error(format!("no model or column is named `{written}`"))
            .help("`vulcanc ls` lists the models")
            .suggest(written, tables.names().chain(columns.names()));
    };
    match columns_of(analysis, table) {
        Some(known) => Diagnostic::error(format!("`{table}` has no column `{column}`"))
            .help(format!("`vulcanc lineage {table}` lists its columns"))
            .suggest(column, known.iter().map(|entry| entry.name)),
        None => Diagnostic::error(format!("the columns of `{table}` are unknown"))
            .help("declare the source tables in external_models.yaml, with their columns"),
    }
}

impl Trace<'_> {
    fn text(&self) -> String {
        let mut text = output::clipped(self.name);
        if let Details::Column { data_type: Some(data_type), .. } = &self.details {
            text += &format!("  {}", output::paint(output::FAINT, data_type));
        }
        text.push('\n');
        let mut section = |title: &str, lines: String| {
            let lines = if lines.is_empty() { "  nothing\n" } else { &lines };
            text += &format!("\n{title}\n{lines}");
        };
        for (title, steps) in [("Upstream", &self.upstream), ("Downstream", &self.downstream)] {
            steps.iter().for_each(|steps| section(title, steps.iter().map(line).collect()));
        }
        let list = |names: &[String]| {
            names.iter().map(|it| format!("  {}\n", output::clipped(it))).collect()
        };
        match &self.details {
            Details::Table { columns: Some(columns) } => section("Columns", column_table(columns)),
            Details::Table { columns: None } => section("Columns", "  unknown\n".to_owned()),
            Details::Column { read_by, may_be_read_by, .. } if self.downstream.is_some() => {
                section("Read by, in joins and filters too", list(read_by));
                if !may_be_read_by.is_empty() {
                    section("May be read by", list(may_be_read_by));
                }
            }
            Details::Column { .. } => {}
        }
        text
    }

    fn json(&self) -> impl Serialize {
        #[derive(Serialize)]
        struct Report<'a> {
            name: &'a str,
            #[serde(flatten)]
            details: &'a Details<'a>,
            upstream: Option<IndexSet<&'a str>>,
            downstream: Option<IndexSet<&'a str>>,
            edges: Vec<serde_json::Value>,
        }
        let [upstream, downstream] = [&self.upstream, &self.downstream]
            .map(|steps| steps.as_ref().map(|steps| steps.iter().map(|step| step.to).collect()));
        let up = self.upstream.iter().flatten().map(|step| (step.to, step.from));
        let down = self.downstream.iter().flatten().map(|step| (step.from, step.to));
        let edges = up.chain(down).map(|(from, to)| serde_json::json!({"from": from, "to": to}));
        Report {
            name: self.name,
            details: &self.details,
            upstream,
            downstream,
            edges: edges.collect(),
        }
    }
}

fn line(step: &Step) -> String {
    let indent = "  ".repeat(step.depth.min(DEEPEST));
    let depth = if step.depth > DEEPEST { format!("[{}] ", step.depth) } else { String::new() };
    let more = if step.repeated { output::paint(output::FAINT, " (*)") } else { String::new() };
    format!("{indent}{depth}{}{more}\n", output::clipped(step.to))
}

fn column_table(columns: &[ColumnEntry]) -> String {
    let row = |column: &ColumnEntry| {
        let data_type = column.data_type.as_deref().unwrap_or("?");
        [column.name, data_type, &column.sources.join(", ")].map(output::clipped).into()
    };
    let table =
        output::table(&["name", "type", "made from"], &columns.iter().map(row).collect::<Vec<_>>());
    table.lines().map(|line| format!("  {line}\n")).collect()
}
