//! The tables that a query reads, and which of their columns.

use std::rc::Rc;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::rows::{Field, Origin, Origins, Rest, Rows, Value};
use crate::project::ModelId;
use crate::resolve::slice::Read;
use crate::resolve::{Column, Reads};
use crate::sql::TableName;

pub struct Input<'a> {
    pub model: Option<ModelId>,
    pub rows: Rc<Rows<'a>>,
    /// Beside the fields of `rows`.
    read: Vec<bool>,
    /// The columns that the query names and nothing declares. They count on from the fields.
    undeclared: IndexSet<String, FxBuildHasher>,
    /// The query depends on the set or the order of all its columns.
    in_full: bool,
}

#[derive(Default)]
pub struct Inputs<'a>(IndexMap<&'a TableName, Input<'a>, FxBuildHasher>);

impl<'a> Inputs<'a> {
    pub fn get(&self, input: u32) -> &Input<'a> {
        &self.0[input as usize]
    }

    /// With `open`, the table may have more columns than those given. The project builds those that
    /// are `own`.
    pub fn add(
        &mut self,
        name: &'a TableName,
        model: Option<ModelId>,
        columns: &'a [Column],
        open: bool,
        own: Option<ModelId>,
    ) -> u32 {
        let entry = self.0.entry(name);
        let input = entry.index() as u32;
        let field = |(column, known): (u32, &'a Column)| Field {
            name: Some(known.name.as_str().into()),
            value: Value {
                typing: known.data_type.clone().into(),
                origins: Origins::from_elem(Origin { input, column }, 1),
                role: None,
            },
            starred: true,
            read: own.map(|id| Read::Column(id, column)),
            respell: None,
        };
        entry.or_insert_with(|| {
            let rest = open.then(|| Rest { input: Some(input), origins: Origins::new() });
            Input {
                model,
                rows: Rc::new(Rows::new((0..).zip(columns).map(field).collect(), rest)),
                read: vec![false; columns.len()],
                undeclared: IndexSet::default(),
                in_full: open,
            }
        });
        input
    }

    /// One of the columns that `rest` stands for.
    pub fn unlisted(&mut self, rest: &Rest, name: &str) -> Value {
        let mut origins = rest.origins.clone();
        origins.extend(rest.input.map(|input| {
            let table = &mut self.0[input as usize];
            let column = table.read.len() + table.undeclared.insert_full(name.to_owned()).0;
            Origin { input, column: column as u32 }
        }));
        Value::from_origins(origins)
    }

    pub fn read(&mut self, origins: &[Origin]) {
        for origin in origins {
            if let Some(read) = self.0[origin.input as usize].read.get_mut(origin.column as usize) {
                *read = true;
            }
        }
    }

    /// For rows whose columns are taken by position, or all at once.
    pub fn read_in_full(&mut self, rows: &Rows) {
        for field in rows.fields().iter().filter(|field| field.starred) {
            for origin in &field.value.origins {
                self.0[origin.input as usize].in_full = true;
            }
        }
    }

    pub fn read_all_in_full(&mut self) {
        self.0.values_mut().for_each(|input| input.in_full = true);
    }

    pub fn column_name(&self, origin: Origin) -> &str {
        let (table, column) = (self.get(origin.input), origin.column as usize);
        match table.rows.fields().get(column) {
            Some(field) => field.name.as_deref().unwrap_or_default(),
            None => &table.undeclared[column - table.read.len()],
        }
    }

    /// `schema.table.column` for each origin, sorted.
    pub fn sources(&self, origins: &[Origin]) -> Arc<[String]> {
        let source = |&origin: &Origin| {
            let table = self.0.get_index(origin.input as usize).map(|(name, _)| name.parts());
            let mut source = String::with_capacity(48);
            table.into_iter().flatten().for_each(|part| source.extend([part, "."]));
            source + self.column_name(origin)
        };
        let mut sources: Vec<_> = origins.iter().map(source).collect();
        sources.sort_unstable();
        sources.dedup();
        sources.into()
    }

    /// The columns read of each model, sorted. A model that may be read in full is left out.
    pub fn reads(&self) -> Reads {
        let columns = |input: &Input| {
            let read = input.rows.names().zip(&input.read).filter(|(_, read)| **read);
            let mut names: Vec<_> = read.map(|(name, _)| name.to_owned()).collect();
            names.sort_unstable();
            Some((input.model?, names.into()))
        };
        let mut reads: Vec<_> =
            self.0.values().filter(|it| !it.in_full).filter_map(columns).collect();
        reads.sort_unstable();
        reads
    }
}
