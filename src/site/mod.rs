//! The documentation site: one page, the script in `assets/site`, and the project as data.
//!
//! A browser lets a page on disk load scripts and little else, so the data is scripts too. Graphs
//! are laid out and SQL is coloured here, which leaves the page nothing to do but draw.

mod catalog;
mod exposure;
mod graph;
mod highlight;
mod page;
mod secrets;
mod write;

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use self::catalog::{Catalog, Table};
use self::graph::{Drawing, Graph};
use self::page::Pages;
pub use self::secrets::Secrets;
use self::secrets::Text;
use crate::assets;
use crate::bundle::{self, Bundle};
use crate::compile::Analysis;
use crate::project::ModelId;

pub const INDEX: &str = "index.html";

/// The details of this many tables are loaded together.
const PAGES_A_FILE: usize = 32;

/// In the order in which they are joined.
const SCRIPTS: [&str; 8] =
    ["dom", "data", "diagram", "lineage", "lists", "model", "navigation", "main"];

pub struct Site {
    index: String,
    /// By path. Each is named for its content, so no page can load a part of another build.
    parts: BTreeMap<String, String>,
}

/// What the page needs before it shows anything.
#[derive(Serialize)]
struct Overview<'a> {
    name: Text,
    description: Option<Text>,
    tables: &'a [Table],
    parents: &'a [Vec<usize>],
    graph: Option<Drawing>,
    schemas: Vec<Schema<'a>>,
    schema_graph: Option<Drawing>,
    columns_file: &'a str,
    page_files: Vec<&'a str>,
    pages_a_file: usize,
}

#[derive(Serialize)]
struct Schema<'a> {
    name: &'a str,
    graph: Option<Drawing>,
    tables: Vec<usize>,
}

impl Site {
    /// Without a bundle, no model shows its script.
    pub fn new(
        analysis: &Analysis,
        selected: &[ModelId],
        bundle: Option<&Bundle>,
        secrets: &Secrets,
    ) -> Self {
        let catalog = Catalog::new(analysis, selected, secrets);
        let pages = Pages { analysis, catalog: &catalog, bundle, secrets };
        let numbers: Vec<_> = (0..catalog.tables.len()).collect();
        let chunk = |some: &[usize]| data(&some.iter().map(|&n| pages.of(n)).collect::<Vec<_>>());
        let mut parts: Vec<_> = numbers.par_chunks(PAGES_A_FILE).map(chunk).collect();
        let columns = data(&catalog.columns);
        let (schemas, schema_graph) = schemas(&catalog);
        let config = &analysis.project.config;
        let overview = data(&Overview {
            name: secrets.hide(config.name.as_deref().unwrap_or("Models")),
            description: config.description.as_deref().map(|text| secrets.hide(text)),
            tables: &catalog.tables,
            parents: &catalog.graph.parents,
            graph: catalog.graph.whole(),
            schemas,
            schema_graph,
            columns_file: &columns.0,
            page_files: parts.iter().map(|(path, _)| path.as_str()).collect(),
            pages_a_file: PAGES_A_FILE,
        });
        let script = part(SCRIPTS.map(|name| asset(&format!("js/{name}.js"))).join("\n"), "js");
        let style = part(asset("style.css"), "css");
        let index = asset(INDEX)
            .replace("{style}", &style.0)
            .replace("{overview}", &overview.0)
            .replace("{script}", &script.0);
        parts.extend([columns, overview, script, style]);
        Self { index, parts: parts.into_iter().collect() }
    }
}

/// Each schema, and which reads which.
fn schemas(Catalog { tables, graph, .. }: &Catalog) -> (Vec<Schema<'_>>, Option<Drawing>) {
    let mut members = BTreeMap::<&str, Vec<usize>>::new();
    for (number, table) in tables.iter().enumerate() {
        members.entry(table.schema()).or_default().push(number);
    }
    let names: Vec<_> = members.keys().copied().collect();
    let schema_of = |&table: &usize| names.partition_point(|&name| name < tables[table].schema());
    let read = members.values().map(|own| {
        own.iter().flat_map(|&table| &graph.parents[table]).map(schema_of).collect::<Vec<_>>()
    });
    let between = Graph::new(read.collect()).whole();
    let schema = |(name, tables): (_, Vec<_>)| Schema { name, graph: graph.of(&tables), tables };
    (members.into_par_iter().map(schema).collect(), between)
}

fn asset(name: &str) -> String {
    assets::text::<assets::Assets>(&format!("site/{name}")).expect("the site's files are built in")
}

fn data(value: &impl Serialize) -> (String, String) {
    let json = serde_json::to_string(value).expect("the site's data has only text keys");
    part(format!("document.currentScript.data = {json};\n"), "js")
}

fn part(text: String, extension: &str) -> (String, String) {
    (part_path(&text, extension), text)
}

fn part_path(text: &str, extension: &str) -> String {
    format!("{}/{}{}.{extension}", write::FOLDER, write::PREFIX, &bundle::hash(text)[..16])
}
