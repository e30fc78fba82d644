//! Gives PostgreSQL a `QUALIFY` clause: the condition becomes a column of a subquery.
//!
//! `SELECT a FROM t QUALIFY c ORDER BY b` becomes
//! `SELECT a FROM (SELECT a, c AS _qualify, b AS _order_1 FROM t) AS _q WHERE _qualify ORDER BY _order_1`.

use std::ops::Range;

use super::Mender;
use crate::diagnostic::{Diagnostic, Result};
use crate::resolve::tree::Select;
use crate::sql::{Edit, Sql};

const AFTER_QUALIFY: [&str; 9] =
    ["window", "order", "limit", "offset", "fetch", "for", "union", "intersect", "except"];

/// What one select item gives.
pub enum Projection {
    /// These outputs.
    Fields(Range<usize>),
    /// Unknown columns: all those of the named relation, or of several.
    Row(Option<String>),
}

impl Mender<'_> {
    /// `by_output` tells which `ORDER BY` keys name an output. The splices from `tail` on lie in the
    /// condition and those keys.
    pub fn qualify(
        &mut self,
        select: &Select,
        items: &[Projection],
        names: &[String],
        by_output: &[bool],
        tail: usize,
    ) -> Result<()> {
        let Some(keyword) = select.keyword else { return Ok(()) };
        let places = self.layout.items(keyword);
        let clause = self.layout.next(keyword + 1, &["qualify"]);
        let origin = self.sql.span(self.layout.bytes(clause..clause + 1));
        let refuse = |why: &str| {
            Diagnostic::error(format!(
                "PostgreSQL has no QUALIFY, and it cannot be rewritten {why}"
            ))
            .at(&origin)
            .help("put the window function in a CTE, and filter on it outside")
        };
        if !select.distinct_on.is_empty() || places.len() != items.len() || items.is_empty() {
            return Err(refuse("with this select list"));
        }
        let list =
            self.outer_list(items, &places, names).ok_or_else(|| refuse("over unknown columns"))?;
        let whole_list = self.layout.bytes(places[0].start..places[places.len() - 1].end);
        self.insert(whole_list.start, format!("{list} FROM (SELECT "));

        let condition = clause + 1..self.layout.next(clause + 1, &AFTER_QUALIFY);
        let end = self.layout.next(condition.end, &AFTER_QUALIFY[1..]);
        let mut hidden = vec![(self.layout.bytes(condition.clone()), "_qualify".to_owned())];
        hidden.extend(self.hidden_keys(end, by_output));
        let mut columns = Sql::generated("", &origin);
        let mut moved = self.edits.split_off(tail);
        for (range, name) in &hidden {
            columns.push_generated(", ", &origin);
            columns.push(&self.excerpt(range.clone(), &moved));
            columns.push_generated(&format!(" AS {name}"), &origin);
            moved.retain(|edit| edit.range.start < range.start || edit.range.end > range.end);
        }
        self.edits.extend(moved);
        self.edits.push(Edit { range: whole_list.end..whole_list.end, with: columns });
        self.replace(self.layout.bytes(clause..condition.end), "");
        self.insert(self.layout.tokens()[end - 1].end(), ") AS _q WHERE _qualify");
        hidden.into_iter().skip(1).for_each(|(range, name)| self.replace(range, name));
        Ok(())
    }

    /// A table with unknown columns passes through the subquery as one value.
    fn outer_list(
        &mut self,
        items: &[Projection],
        places: &[Range<usize>],
        names: &[String],
    ) -> Option<String> {
        let mut list = vec![];
        for (number, (item, place)) in (1..).zip(items.iter().zip(places)) {
            match item {
                Projection::Fields(fields) => {
                    let names = &names[fields.clone()];
                    names.iter().all(|name| !name.is_empty()).then_some(())?;
                    list.extend(names.iter().map(|name| self.engine.identifier(name).into_owned()));
                }
                Projection::Row(relation) => {
                    let relation = self.engine.identifier(relation.as_deref()?);
                    let row = format!("{relation} AS _row_{number}");
                    self.replace(self.layout.bytes(place.clone()), row);
                    list.push(format!("(_row_{number}).*"));
                }
            }
        }
        Some(list.join(", "))
    }

    /// The keys of the `ORDER BY` at `start` that only the subquery can compute.
    fn hidden_keys(&self, start: usize, by_output: &[bool]) -> Vec<(Range<usize>, String)> {
        let keys =
            if by_output.is_empty() { vec![] } else { self.layout.list(start + 2, &AFTER_QUALIFY) };
        let hidden = keys.into_iter().zip(by_output).filter(|(_, is_output)| !**is_output);
        let named = |(number, (key, _)): (usize, (Range<usize>, _))| {
            let mut end = key.end;
            if key.len() > 2 && self.layout.is(end - 2, &["nulls"]) {
                end -= 2;
            }
            end -= usize::from(end - key.start > 1 && self.layout.is(end - 1, &["asc", "desc"]));
            (self.layout.bytes(key.start..end), format!("_order_{number}"))
        };
        (1..).zip(hidden).map(named).collect()
    }
}
