//! A function that gives rows, in a select list. It moves to `FROM`, where every target takes one.

use std::ops::Range;

use crate::diagnostic::Result;
use crate::sql::TokenKind;
use crate::translate::reader::Reader;
use crate::translate::value::Value;

const TABLE: &str = "_listed";
const COLUMN: &str = "_value";

impl Reader<'_> {
    pub fn sees_rows(&self) -> bool {
        let gives_rows = match self.word(0).as_str() {
            "generate_series" => self.source.takes("series as a column"),
            "range" => false,
            "unnest" | "explode" => true,
            function => self.rules.is_table(function),
        };
        gives_rows && self.scopes.last().is_some_and(|scope| scope.in_list)
    }

    /// Reads an item of the select list. An `unnest` that is the whole of one stays, if it can.
    pub(super) fn listed_expression(&mut self) -> Result<Value> {
        let stays = self.sees("unnest (")
            && !self.sees_unnested_series()
            && self.kind(self.closing(1) + 1) != Some(TokenKind::Operator)
            && self.target.takes("unnest as a column")
            && !std::mem::replace(&mut self.scope_mut().unnests, true);
        self.scope_mut().in_list = !self.scope_mut().unnests;
        let value = if stays { self.table_call()? } else { self.expression()? };
        self.scope_mut().in_list = false;
        if stays {
            self.check_no_listed_rows(&value.range)?;
        }
        Ok(value)
    }

    fn sees_unnested_series(&self) -> bool {
        self.sees_any(&["unnest ( generate_series", "unnest ( range"])
    }

    pub fn rows_in_list(&mut self) -> Result<Value> {
        let (start, name) = (self.next().start, self.word(0));
        let aggregates = self.scope_mut().aggregates;
        let (mut rows, is_lateral) = if self.sees_unnested_series() {
            self.at += 1;
            self.bracketed(Self::table_rows)?
        } else {
            self.table_rows()?
        };
        let (range, ty) = (self.since(start), rows.ty);
        if self.scope_mut().aggregates > aggregates && self.can_stay(&rows) {
            let scope = self.scope_mut();
            (scope.unnests, scope.in_list) = (true, false);
            let is_series = rows.sql.to_lowercase().starts_with("generate_series");
            let rows = if is_series { self.spell("listed_series", &[rows], ty) } else { rows };
            return Ok(Value { name: Some(name), range, ..rows });
        }
        self.name_rows(&mut rows, COLUMN, is_lateral);
        let list =
            if self.target.takes("column lists") { format!(" ({COLUMN})") } else { "".into() };
        self.check_no_listed_rows(&range)?;
        self.scope_mut().listed = Some((range.clone(), format!("{} AS {TABLE}{list}", rows.sql)));
        self.scope_mut().columns += 1;
        Ok(Value { name: Some(name), ..Value::new(format!("{TABLE}.{COLUMN}"), ty, range) })
    }

    /// Engines pair up the rows of two such calls in different ways. The second is at `range`.
    fn check_no_listed_rows(&mut self, range: &Range<usize>) -> Result<()> {
        match self.scope_mut().listed {
            Some(_) => Err(self.refusal(range.clone(), "a second function that gives rows")),
            None => Ok(()),
        }
    }

    /// Whether the target takes this call in a select list, where one of aggregates must stay.
    fn can_stay(&mut self, rows: &Value) -> bool {
        self.target.spelling("listed_series").is_some()
            && !rows.sql.starts_with('(')
            && self.scope_mut().listed.is_none()
    }

    /// What such a call adds to the query's `FROM`, if there is one.
    pub(super) fn listed_rows(&mut self, has_from: bool) -> Result<Option<String>> {
        let scope = self.scope_mut();
        let Some((range, rows)) = scope.listed.take() else { return Ok(None) };
        if scope.aggregates > 0 || scope.is_grouped || scope.has_star {
            let what = "a function that gives rows, beside a star or an aggregate,";
            return Err(self.refusal(range, what).help("move it to `FROM`"));
        }
        Ok(Some(format!("{} {rows}", if has_from { " CROSS JOIN" } else { " FROM" })))
    }
}
