//! Every table and column that the site shows, numbered, and what each is made from.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::{Serialize, Serializer};

use super::graph::Graph;
use super::secrets::{Secrets, Text};
use crate::compile::Analysis;
use crate::project::{ColumnDocs, Kind, ModelId};
use crate::resolve::lineage;

pub struct Catalog {
    /// Sorted by name. The other lists follow this one.
    pub tables: Vec<Table>,
    pub columns: Vec<Columns>,
    pub graph: Graph,
}

#[derive(Serialize)]
pub struct Table {
    #[serde(skip)]
    name: String,
    #[serde(rename = "name")]
    shown: Text,
    /// `None` for a table that is only read: nothing declares it, or it is not selected.
    #[serde(skip)]
    pub model: Option<ModelId>,
    kind: &'static str,
    owner: Option<Text>,
    #[serde(flatten)]
    words: Words,
}

/// What the author says of a table or a column.
#[derive(Default, Serialize)]
struct Words {
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<Text>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tags: Vec<Text>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    terms: Vec<Text>,
}

#[derive(Default, Serialize)]
pub struct Columns {
    /// Otherwise the list has only the columns that other models are seen to use.
    complete: bool,
    #[serde(serialize_with = "values")]
    list: IndexMap<String, Column>,
}

#[derive(Default, Serialize)]
struct Column {
    name: Text,
    #[serde(rename = "type")]
    data_type: Option<Text>,
    #[serde(flatten)]
    words: Words,
    #[serde(skip_serializing_if = "Option::is_none")]
    classification: Option<Text>,
    /// The numbers of a table and of its column.
    sources: Vec<(usize, usize)>,
    /// The models that use it in any way, in joins and filters too.
    readers: Vec<usize>,
}

impl Catalog {
    pub fn new(analysis: &Analysis, selected: &[ModelId], secrets: &Secrets) -> Self {
        let tables: Vec<_> = members(analysis, selected)
            .into_par_iter()
            .map(|(name, (model, kind))| Table::new(name, model, kind, analysis, secrets))
            .collect();
        let parents = tables.par_iter().map(|table| {
            let names = table.model.iter().flat_map(|&id| lineage::parent_tables(analysis, id));
            names.filter_map(|name| number(&tables, &name)).collect()
        });
        let columns = tables.par_iter().map(|table| {
            table.model.map(|id| Columns::new(analysis, id, secrets)).unwrap_or_default()
        });
        let (graph, columns) = (Graph::new(parents.collect()), columns.collect());
        let mut catalog = Self { tables, columns, graph };
        (0..catalog.tables.len()).for_each(|table| catalog.link(analysis, table));
        let columns = catalog.columns.par_iter_mut().flat_map_iter(|own| &mut own.list);
        columns.for_each(|(name, column)| column.name = secrets.hide(name));
        catalog
    }

    /// Joins a model's columns to their sources, and notes which columns it reads.
    fn link(&mut self, Analysis { project, resolution }: &Analysis, table: usize) {
        let Some(id) = self.tables[table].model else { return };
        for column in resolution[id].columns.iter().flatten() {
            let sources = column.sources.iter().filter_map(|name| self.column(name)).collect();
            self.columns[table].list[&column.name].sources = sources;
        }
        for (parent, read) in &resolution[id].reads {
            let Some(parent) = number(&self.tables, &project[*parent].name.to_string()) else {
                continue;
            };
            for name in read.iter() {
                self.columns[parent].list.entry(name.clone()).or_default().readers.push(table);
            }
        }
    }

    /// Either part of `table.column` may hold dots of its own.
    fn column(&mut self, name: &str) -> Option<(usize, usize)> {
        let mut splits = name.rmatch_indices('.').map(|(at, _)| (&name[..at], &name[at + 1..]));
        let (table, column) =
            splits.find_map(|(table, column)| Some((number(&self.tables, table)?, column)))?;
        let entry = self.columns[table].list.entry(column.to_owned());
        let place = entry.index();
        entry.or_default();
        Some((table, place))
    }
}

/// The selected models and the tables that they read, with the kind of each.
fn members(
    analysis: &Analysis,
    selected: &[ModelId],
) -> BTreeMap<String, (Option<ModelId>, &'static str)> {
    let Analysis { project, resolution } = analysis;
    let entry = |id: ModelId, is_selected: bool| {
        let is_described = is_selected || project[id].kind.is_external();
        (project[id].name.to_string(), (is_described.then_some(id), project[id].kind.name()))
    };
    let undeclared = selected.iter().flat_map(|&id| lineage::undeclared_tables(&resolution[id]));
    let parents = selected.iter().flat_map(|&id| &resolution[id].parents);
    undeclared
        .map(|name| (name, (None, Kind::External.name())))
        .chain(parents.map(|&id| entry(id, false)))
        .chain(selected.iter().map(|&id| entry(id, true)))
        .collect()
}

fn number(tables: &[Table], name: &str) -> Option<usize> {
    tables.binary_search_by(|table| table.name.as_str().cmp(name)).ok()
}

impl Table {
    fn new(
        name: String,
        model: Option<ModelId>,
        kind: &'static str,
        analysis: &Analysis,
        secrets: &Secrets,
    ) -> Self {
        let described = model.map(|id| {
            let docs = &analysis.project[id].docs;
            let hide = |text: &String| secrets.hide_property(&analysis.project, id, text);
            (
                docs.owner.as_ref().map(hide),
                Words::new(docs.description.as_ref().map(hide), &docs.tags, &docs.terms, hide),
            )
        });
        let (owner, words) = described.unwrap_or_default();
        Self { shown: secrets.hide(&name), name, model, kind, owner, words }
    }

    pub fn schema(&self) -> &str {
        self.shown.as_str().rsplit_once('.').map_or("", |(schema, _)| schema)
    }
}

impl Words {
    fn new(
        description: Option<Text>,
        tags: &[String],
        terms: &[String],
        hide: impl Fn(&String) -> Text,
    ) -> Self {
        let [tags, terms] = [tags, terms].map(|list| list.iter().map(&hide).collect());
        Self { description, tags, terms }
    }
}

impl Columns {
    fn new(analysis: &Analysis, id: ModelId, secrets: &Secrets) -> Self {
        let (model, known) = (&analysis.project[id], &analysis.resolution[id].columns);
        let hide = |text: &String| secrets.hide_property(&analysis.project, id, text);
        let column = |docs: &ColumnDocs, comment: Option<&String>| {
            let comment = || Some(secrets.hide_comment(&analysis.project, id, comment?));
            let description = docs.description.as_ref().map(hide).or_else(comment);
            Column {
                words: Words::new(description, &docs.tags, &docs.terms, hide),
                classification: docs.classification.as_ref().map(hide),
                ..Column::default()
            }
        };
        let Some(known) = known else {
            let described = model.docs.columns.iter();
            let list = described.map(|(name, docs)| (name.clone(), column(docs, None))).collect();
            return Self { complete: false, list };
        };
        let undescribed = ColumnDocs::default();
        let list = known.iter().map(|own| {
            let docs = model.docs.columns.get(&own.name).unwrap_or(&undescribed);
            let data_type =
                own.data_type.as_ref().map(|known| secrets.hide(&known.sql(model.dialect.engine)));
            (own.name.clone(), Column { data_type, ..column(docs, own.comment.as_ref()) })
        });
        Self { complete: true, list: list.collect() }
    }
}

fn values<S: Serializer>(list: &IndexMap<String, Column>, to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(list.values())
}
