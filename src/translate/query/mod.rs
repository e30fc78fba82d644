//! Queries: `WITH`, set operations, and what follows the last `SELECT`.

mod asof;
mod by_name;
mod distinct;
mod from;
mod group;
mod item;
mod join;
mod limit;
mod order;
mod pivot;
mod rows;
mod scope;
mod select;

use std::ops::Range;

pub use scope::{Field, Relation, Scope};

use super::reader::Reader;
use super::rules::Likeness;
use super::ty::Ty;
use super::value::Value;
use crate::diagnostic::{Diagnostic, Result};
use crate::sql::TokenKind;
use scope::rest_of;
use select::Selected;

const CLAUSES: [&str; 13] = [
    "where",
    "group by",
    "having",
    "window",
    "qualify",
    "order by",
    "limit",
    "offset",
    "fetch",
    "union",
    "intersect",
    "except",
    "on conflict",
];

/// The rows of a query whose types may yet be widened by a set operation.
struct Body {
    rows: Relation,
    /// For each column, its value in every branch, with the edit that holds it if that can change.
    cells: Vec<Vec<(Value, Option<usize>)>>,
    /// Set while the body is a single `SELECT`, whose scope is still open for `ORDER BY`.
    select: Option<Selected>,
}

impl Body {
    fn of(rows: Relation, at: Range<usize>) -> Self {
        let cell = |field: &Field| vec![(Value::new("", field.ty, at.clone()), None)];
        Self { cells: rows.columns.iter().map(cell).collect(), rows, select: None }
    }
}

impl Reader<'_> {
    pub fn subquery(&mut self) -> Result<Relation> {
        self.query(None)
    }

    /// `own` is the CTE that this query defines, if it may read itself.
    fn query(&mut self, own: Option<&Relation>) -> Result<Relation> {
        self.nested(|reader| {
            let (ctes, is_stored) = (reader.ctes.len(), std::mem::take(&mut reader.is_stored));
            reader.with()?;
            let start = reader.next().start;
            let mut body = reader.set_operations(own)?;
            let select = body.select.take();
            let rows = reader.settle(body, is_stored);
            reader.order_and_limit(&rows, select, start)?;
            reader.ctes.truncate(ctes);
            Ok(rows)
        })
    }

    pub fn ends_clause(&self) -> bool {
        self.kind(0).is_none_or(|kind| kind == TokenKind::Close) || self.sees_any(&CLAUSES)
    }

    fn with(&mut self) -> Result<()> {
        if !self.eat("with") {
            return Ok(());
        }
        let is_inner = self.at > 1 && self.tokens[self.at - 2].kind == TokenKind::Open;
        let recursive = self.eat_clause("recursive")?;
        let must_be_outermost = recursive && !self.target.takes("inner recursion");
        if must_be_outermost && is_inner {
            return Err(self.nested_with(self.last()));
        }
        let cte = |reader: &mut Self| {
            let own = reader.alias_with_columns()?;
            reader.expect("as")?;
            let hint = reader.next().start;
            if reader.eat_any(&["materialized", "not materialized"]).is_some()
                && !reader.target.takes("materialized")
            {
                reader.remove(hint);
            }
            let start = reader.next().start;
            if must_be_outermost && let Some(inner) = reader.inner_with() {
                return Err(reader.nested_with(inner));
            }
            let rows = reader.bracketed(|reader| reader.query(recursive.then_some(&own)))?;
            let rows = reader.renamed(rows, &own, reader.since(start))?;
            reader.ctes.push(rows);
            Ok(())
        };
        self.list(cte).map(drop)
    }

    /// The first `WITH` that opens a query in the next brackets.
    fn inner_with(&self) -> Option<Range<usize>> {
        let end = self.sees("(").then(|| self.closing(0))?;
        let ahead = (0..end).find(|&ahead| self.sees_at(ahead, "( with"))?;
        Some(self.tokens[self.at + ahead + 1].range())
    }

    fn nested_with(&self, at: Range<usize>) -> Diagnostic {
        let error = self.refusal(at, "a recursion that is in another query, or holds a `WITH`");
        error.help("put all CTEs in one `WITH RECURSIVE` at the top")
    }

    fn set_operations(&mut self, own: Option<&Relation>) -> Result<Body> {
        let (start, mut body, mut first) = (self.next().start, self.branch()?, None);
        while self.sees_any(&["union", "intersect", "except"]) {
            let (left, operator) = (self.since(start), self.next());
            self.close(&mut body)?;
            let keeps_all = self.set_operator(&mut first)?;
            if !keeps_all {
                body.cells.iter().flatten().try_for_each(|(value, _)| self.as_key(value))?;
            }
            if own.is_none() && self.sees_by_name() {
                body = self.union_by_name(body, left)?;
                continue;
            }
            let anchor = own.map(|own| self.settled_types(&body).renamed(own));
            self.ctes.extend(anchor.clone());
            let mut right = self.branch()?;
            self.close(&mut right)?;
            if let Some((own, anchor)) = own.zip(anchor)
                && self.ctes.pop().is_some_and(|it| it.was_read)
            {
                self.check_recursion(own, [&anchor, &right.rows], keeps_all, &operator)?;
            }
            body = self.combine(body, right, operator)?;
        }
        Ok(body)
    }

    /// Refuses a recursion of `own` that the target would reject, or type otherwise.
    fn check_recursion(
        &self,
        own: &Relation,
        [anchor, step]: [&Relation; 2],
        keeps_all: bool,
        at: &Range<usize>,
    ) -> Result<()> {
        let refusal = |what| self.refusal(at.clone(), what);
        let widens = |(first, later): (&Field, &Field)| {
            first.ty.common(later.ty).is_some_and(|common| !first.ty.is_like_in_scale(common))
        };
        if !keeps_all && !self.target.takes("recursive union") {
            Err(refusal("a recursion without `ALL`"))
        } else if !own.columns.is_empty() && !self.target.takes("column lists") {
            Err(refusal("a recursion with a list of columns")
                .help("name the columns in its first `SELECT`"))
        } else if anchor.columns.iter().zip(&step.columns).any(widens) {
            Err(refusal("a recursion that widens a column's type")
                .help("cast the column to one type in both parts"))
        } else {
            Ok(())
        }
    }

    /// Passes one, and tells whether it has `ALL`. `first` is the first of its query.
    fn set_operator(&mut self, first: &mut Option<(String, bool)>) -> Result<bool> {
        let (at, word) = (self.next(), self.word(0));
        let keeps_all = self.eat_clause(&format!("{word} all"))?;
        if !keeps_all {
            self.at += 1;
            if !self.eat("distinct") && !self.target.takes("bare set operators") {
                self.append(" DISTINCT".into());
            }
        }
        let operator = (word, keeps_all);
        if *first.get_or_insert(operator.clone()) != operator
            && !self.target.takes("mixed set operators")
        {
            let error = self.refusal(at, "set operators of two kinds");
            return Err(error.help("put brackets around each kind"));
        }
        Ok(keeps_all)
    }

    fn branch(&mut self) -> Result<Body> {
        if self.sees("(") {
            let at = self.next();
            return Ok(Body::of(self.bracketed(Self::subquery)?, at));
        }
        if self.sees("values") { self.values() } else { self.select() }
    }

    fn close(&mut self, body: &mut Body) -> Result<()> {
        match body.select.take() {
            Some(select) => self.close_select(&body.rows, select, false),
            None => Ok(()),
        }
    }

    fn values(&mut self) -> Result<Body> {
        let (start, selects) = (self.next(), !self.target.takes("values"));
        self.at += 1;
        let rows = self.list(|reader| {
            let before = reader.last();
            let row = reader.bracketed(|reader| reader.list(Self::expression))?;
            if selects {
                let opening = if before == start { "SELECT " } else { "\nUNION ALL SELECT " };
                reader.edits.push((before.start..row[0].range.start, opening.into()));
                reader.edits.push((reader.last(), String::new()));
            }
            Ok(row)
        })?;
        let mut cells = vec![vec![]; rows[0].len()];
        for row in rows {
            if row.len() != cells.len() {
                return Err(self.refusal(start, "rows of different lengths"));
            }
            for (column, value) in cells.iter_mut().zip(row) {
                self.put(&value);
                column.push((value, Some(self.edits.len() - 1)));
            }
        }
        let mut columns = vec![Field { name: String::new(), ty: Ty::Unknown }; cells.len()];
        for ((place, field), column) in (1..).zip(&mut columns).zip(&cells).filter(|_| selects) {
            field.name = format!("_column{place}");
            self.insert(column[0].0.range.end, format!(" AS {}", field.name));
        }
        Ok(Body { rows: Relation { columns, ..Relation::default() }, cells, select: None })
    }

    fn combine(&mut self, mut left: Body, right: Body, at: Range<usize>) -> Result<Body> {
        let rest = rest_of([left.rows.rest, right.rows.rest]);
        if rest.is_some() {
            let mut known = left.cells.iter().chain(&right.cells).flatten();
            if rest != Some(Ty::Failed) && known.any(|(value, _)| value.ty.is_inexact()) {
                return Err(self.refusal(at, "a set operation of quotients and unknown columns"));
            }
            left.rows.columns.iter_mut().for_each(|field| field.ty = rest.unwrap_or(field.ty));
            return Ok(Body::of(left.rows, at));
        }
        if left.cells.len() != right.cells.len() {
            return Err(self.refusal(at, "a set operation whose sides differ in width"));
        }
        left.cells.iter_mut().zip(right.cells).for_each(|(column, more)| column.extend(more));
        Ok(left)
    }

    /// The types that the columns would have if no branch followed.
    fn settled_types(&self, body: &Body) -> Relation {
        let mut rows = body.rows.clone();
        for (field, cells) in rows.columns.iter_mut().zip(&body.cells) {
            field.ty = match cells[0].0.ty {
                Ty::Literal => Ty::Text,
                Ty::Null => self.source.null_type(),
                ty => ty,
            };
        }
        rows
    }

    /// Gives each column its type. A literal gets it by a cast, since engines type those apart.
    fn settle(&mut self, body: Body, is_stored: bool) -> Relation {
        let Body { mut rows, cells, .. } = body;
        for (field, cells) in rows.columns.iter_mut().zip(cells) {
            if is_stored && matches!(&cells[..], [(only, _)] if only.ty == Ty::Null) {
                field.ty = Ty::Null;
                continue;
            }
            let (mut values, edits): (Vec<_>, Vec<_>) = cells.into_iter().unzip();
            let (before, at) = (values.clone(), values[values.len() - 1].range.clone());
            field.ty = self.unify(&mut values, Likeness::Chosen, &at);
            for ((value, before), edit) in values.iter_mut().zip(before).zip(edits) {
                if value.ty == Ty::Null || value.ty == Ty::Literal && field.ty != Ty::Text {
                    value.sql = self.plain_cast(&value.sql, field.ty);
                }
                match edit {
                    Some(edit) => self.edits[edit].1 = std::mem::take(&mut value.sql),
                    None if value.sql == before.sql => {}
                    None => {
                        let error = self
                            .refusal(before.range.clone(), "a column that must be widened here");
                        let help = "name the column, and cast it to the others' type";
                        self.fail(before.range, error.help(help));
                    }
                }
            }
        }
        rows
    }
}
