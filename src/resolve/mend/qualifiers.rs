//! Keeps `schema.table.column` valid when the table is later renamed or inlined.

use std::borrow::Cow;

use super::Mender;
use crate::resolve::TableUse;
use crate::resolve::tree::At;

impl<'a> Mender<'a> {
    pub fn note_relation(&mut self, name: Option<Cow<'a, str>>) {
        self.relations.push(name.unwrap_or_default());
    }

    pub fn note_qualifier(&mut self, table: Option<usize>, parts: &[At]) {
        let at = parts[0].to(parts[parts.len() - 1]);
        self.qualifiers.extend(table.map(|table| (table, at, parts.len())));
    }

    /// A model is called by its table's name alone, or by a new alias if that name is taken.
    pub(super) fn shorten_qualifiers(&mut self, tables: &[TableUse]) {
        let mut qualifiers = std::mem::take(&mut self.qualifiers);
        qualifiers.sort_by_key(|(table, at, _)| (*table, at.range().start));
        qualifiers.dedup();
        for uses in qualifiers.chunk_by(|a, b| a.0 == b.0) {
            let table = &tables[uses[0].0];
            if table.model.is_none() || uses.iter().all(|(_, _, parts)| *parts == 1) {
                continue;
            }
            let mut name = table.name.table.clone();
            if self.relations.iter().filter(|other| **other == name).count() > 1 {
                name = format!("{name}_{}", uses[0].0 + 1);
                self.insert(table.range.end, format!(" AS {}", self.engine.identifier(&name)));
            }
            for (_, at, _) in uses {
                self.edits.retain(|edit| {
                    !at.range().contains(&edit.range.start) || edit.range.is_empty()
                });
                self.replace(at.range(), self.engine.identifier(&name));
            }
        }
    }
}
