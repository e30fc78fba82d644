//! `vulcanc dag`

use camino::Utf8PathBuf;
use clap::{Args, ValueEnum};
use indexmap::IndexMap;
use serde::Serialize;

use super::flags::{CompileFlags, SelectFlag};
use super::{Outcome, output};
use crate::compile::Analysis;
use crate::project::{Kind, ModelId};
use crate::resolve::lineage;

/// Show which model reads which
#[derive(Args)]
#[command(after_help = "\
Examples:
  vulcanc dag --select +gold.daily_revenue
  vulcanc dag --format dot | dot -Tsvg > dag.svg
  vulcanc dag --format mermaid              To paste into Markdown")]
pub struct Dag {
    /// The project's folder
    #[arg(default_value = ".")]
    project: Utf8PathBuf,
    /// How to write the graph
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    select: SelectFlag,
    #[command(flatten)]
    compile: CompileFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Dot,
    Mermaid,
}

/// Parents stand before their children.
struct Graph(IndexMap<String, Node>);

#[derive(Serialize)]
struct Node {
    name: String,
    kind: &'static str,
    depends_on: Vec<String>,
}

impl Dag {
    pub fn execute(self) -> Outcome {
        let analysis = self.compile.analyse(&self.project)?;
        let graph = Graph::new(analysis, &self.select.models(analysis)?);
        match self.format {
            Format::Text => output::print(&graph.text()),
            Format::Json => output::json(&graph.json()),
            Format::Dot => output::verbatim(&graph.dot()),
            Format::Mermaid => output::verbatim(&graph.mermaid()),
        }
    }
}

impl Graph {
    /// The selected models, and the tables that they read and nothing declares.
    fn new(analysis: &Analysis, selected: &[ModelId]) -> Self {
        let mut nodes = IndexMap::new();
        for &id in selected {
            for name in lineage::undeclared_tables(&analysis.resolution[id]) {
                let node =
                    Node { name: name.clone(), kind: Kind::External.name(), depends_on: vec![] };
                nodes.entry(name).or_insert(node);
            }
            let mut depends_on = lineage::parent_tables(analysis, id);
            depends_on.retain(|parent| nodes.contains_key(parent));
            let (name, kind) =
                (analysis.project[id].name.to_string(), analysis.project[id].kind.name());
            nodes.insert(name.clone(), Node { name, kind, depends_on });
        }
        Self(nodes)
    }

    /// The places of a parent and its child.
    fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.0.values().enumerate().flat_map(move |(child, node)| {
            node.depends_on.iter().filter_map(move |it| Some((self.0.get_index_of(it)?, child)))
        })
    }

    fn text(&self) -> String {
        let row = |node: &Node| {
            let parents: Vec<_> =
                node.depends_on.iter().map(|name| output::clipped(name)).collect();
            vec![output::clipped(&node.name), node.kind.to_owned(), parents.join(", ")]
        };
        output::table(&["model", "kind", "reads"], &self.0.values().map(row).collect::<Vec<_>>())
    }

    fn json(&self) -> serde_json::Value {
        let edge = |(from, to): (usize, usize)| serde_json::json!({"from": self.0[from].name, "to": self.0[to].name});
        let (nodes, edges): (Vec<_>, Vec<_>) =
            (self.0.values().collect(), self.edges().map(edge).collect());
        serde_json::json!({"nodes": nodes, "edges": edges})
    }

    fn dot(&self) -> String {
        let id = |place: usize| self.0[place].name.replace('\\', r"\\").replace('"', r#"\""#);
        let nodes = self.0.values().enumerate().map(|(place, node)| {
            let style = if node.kind == Kind::External.name() { ", style=dashed" } else { "" };
            format!("  \"{}\" [tooltip=\"{}\"{style}];\n", id(place), node.kind)
        });
        let edges =
            self.edges().map(|(from, to)| format!("  \"{}\" -> \"{}\";\n", id(from), id(to)));
        let body: String = nodes.chain(edges).collect();
        format!("digraph models {{\n  rankdir=LR;\n  node [shape=box];\n{body}}}\n")
    }

    fn mermaid(&self) -> String {
        let entity = |c: char| {
            if c.is_alphanumeric() || "._- ".contains(c) {
                c.to_string()
            } else {
                format!("#{};", c as u32)
            }
        };
        let nodes = self.0.values().enumerate().map(|(place, node)| {
            let label: String = node.name.chars().map(entity).collect();
            let (open, close) =
                if node.kind == Kind::External.name() { ("[(", ")]") } else { ("[", "]") };
            format!("  n{place}{open}\"{label}\"{close}\n")
        });
        let edges = self.edges().map(|(from, to)| format!("  n{from} --> n{to}\n"));
        ["flowchart LR\n".to_owned()].into_iter().chain(nodes).chain(edges).collect()
    }
}
