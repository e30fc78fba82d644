//! One `SELECT`, from its keyword to `QUALIFY`.

use std::ops::Range;

use super::item::Item;
use super::scope::{Visible, rest_of};
use super::{Body, Field, Relation, Scope};
use crate::diagnostic::Result;
use crate::sql::TokenKind;
use crate::translate::reader::{Edit, Reader};
use crate::translate::ty::Ty;
use crate::translate::value::Value;

const KEPT: &str = "_qualifies";

/// What `ORDER BY` must know of the `SELECT` before it.
#[derive(Default)]
pub struct Selected {
    pub items: Vec<Item>,
    range: Range<usize>,
    /// The keyword, where it stands without `ON`.
    pub distinct: Option<Range<usize>>,
    /// The keys of `DISTINCT ON`.
    distinct_on: Vec<String>,
    /// The keys of `ORDER BY`, as a window would have them.
    pub order: Vec<String>,
    /// Whether a `QUALIFY` has become a column, for an outer query to filter by.
    qualifies: bool,
    /// Where another column could go.
    pub list_end: usize,
    /// What is still to be put after the columns: a `FROM` that was written first, or more of one.
    listed: Option<Edit>,
}

impl Selected {
    /// The items, if any expression can be a key of `ORDER BY`.
    pub fn sortable(&self) -> Option<&[Item]> {
        (!self.qualifies && self.distinct.is_none()).then_some(&self.items)
    }
}

impl Reader<'_> {
    pub(super) fn select(&mut self) -> Result<Body> {
        let start = self.next().start;
        self.scopes.push(Scope::default());
        let from_first = self.sees("from");
        let (list, mut after) = (self.at, self.at);
        if let Some(from) = self.find_from() {
            self.at = from + 1;
            let mark = self.edits.len();
            self.sources()?;
            if from_first {
                return self.select_after_from(start, mark);
            }
            (after, self.at) = (self.at, list);
        }
        let (mut select, rest) = self.select_list(start)?;
        if after > list {
            self.expect("from")?;
            self.at = after;
        }
        let end = self.last().end..self.last().end;
        self.clauses(&mut select, rest)?;
        let has_clause =
            self.last().end > end.end || select.distinct.is_some() || self.sees("order by");
        let is_bare = !has_clause && self.scope_mut().aggregates == 0;
        let no_table = self.target.spelling("no_table").filter(|_| after <= list && !is_bare);
        let rows = self.listed_rows(after > list)?.or(no_table.map(|from| format!(" {from}")));
        select.listed = rows.map(|rows| (end, rows));
        Ok(self.body(select, rest))
    }

    /// DuckDB's `FROM t SELECT a`, and `FROM t` alone.
    fn select_after_from(&mut self, start: usize, mark: usize) -> Result<Body> {
        let (range, from) = (self.since(start), self.take(start, mark));
        if !self.sees("select") {
            self.edits.push((range, format!(" {from}")));
            return self.select_all(start);
        }
        self.edits.push((start..self.next().start, String::new()));
        let (mut select, rest) = self.select_list(self.next().start)?;
        self.clauses(&mut select, rest)?;
        let from = format!("\n{from}{}", self.listed_rows(true)?.unwrap_or_default());
        select.listed = Some((select.list_end..select.list_end, from));
        Ok(self.body(select, rest))
    }

    /// The rest of a query that has `FROM` and no `SELECT`.
    fn select_all(&mut self, start: usize) -> Result<Body> {
        let (at, scope) = (self.since(start), self.scope_mut());
        let (columns, rest) = (scope.visible.clone(), scope.rest());
        if columns.iter().any(|column| column.relation.is_none()) {
            return Err(self
                .refusal(at, "this query without `SELECT`")
                .help("write `SELECT * FROM …`"));
        }
        let item = |column: Visible| {
            let value = Value::new(self.path(&column), column.field.ty, at.clone());
            Item { name: column.field.name, value, edit: None, is_key: true }
        };
        let items = columns.into_iter().map(item).collect();
        self.readable(Value::new("", rest.unwrap_or(Ty::Other), at));
        let mut select =
            Selected { items, range: start..start, list_end: start, ..Selected::default() };
        self.insert(start, "SELECT *".into());
        self.clauses(&mut select, rest)?;
        if select.qualifies {
            return Err(self
                .refusal(select.range, "`QUALIFY` without `SELECT`")
                .help("write `SELECT * FROM …`"));
        }
        Ok(self.body(select, rest))
    }

    /// The index of this query's `FROM`, which is read first, since it gives the names.
    fn find_from(&mut self) -> Option<usize> {
        let start = self.at;
        let found = loop {
            let is_star_option =
                self.sees("except (") && self.tokens[self.at - 1].is(self.text, "*");
            if self.eat_any(&["is distinct from", "is not distinct from"]).is_some() {
                continue;
            } else if self.sees("from") {
                break Some(self.at);
            } else if self.ends_clause() && !is_star_option {
                break None;
            } else if self.kind(0) == Some(TokenKind::Open) {
                self.at += self.closing(0);
            } else if self.sees_any(&[".", "as"]) && self.kind(1) == Some(TokenKind::Word) {
                self.at += 1;
            }
            self.at += 1;
        };
        self.at = start;
        found
    }

    fn select_list(&mut self, start: usize) -> Result<(Selected, Option<Ty>)> {
        let is_tested = self.sees("select from")
            && self.tokens[..self.at]
                .iter()
                .nth_back(1)
                .is_some_and(|it| it.is(self.text, "exists"));
        self.expect("select")?;
        let (clause, has_distinct_on) = (self.at, self.sees("distinct on ("));
        if has_distinct_on {
            self.at += self.closing(2) + 1;
        }
        let distinct =
            (self.eat_any(&["distinct", "all"]) == Some("distinct")).then(|| self.last());
        let mut items = vec![];
        let rests = match self.target.spelling("no_columns").filter(|_| is_tested) {
            Some(column) => {
                self.append(format!(" {column}"));
                vec![]
            }
            None => self.list(|reader| reader.item(&mut items))?,
        };
        let rest = rest_of(rests);
        if distinct.is_some() {
            items.iter().try_for_each(|item| self.as_key(&item.value))?;
        }
        let (distinct_on, qualifies) = match has_distinct_on {
            true => self.distinct_on(clause, &items, rest)?,
            false => Default::default(),
        };
        let (range, list_end) = (start..start, self.last().end);
        let select = Selected {
            items,
            range,
            distinct,
            distinct_on,
            qualifies,
            list_end,
            ..Default::default()
        };
        Ok((select, rest))
    }

    fn clauses(&mut self, select: &mut Selected, rest: Option<Ty>) -> Result<()> {
        if self.eat("where") {
            self.condition()?;
        }
        self.group_and_having(&mut select.items, rest)?;
        if self.eat_clause("window")? {
            self.list(|reader| {
                reader.new_name()?;
                reader.expect("as")?;
                reader.window(false)
            })?;
        }
        self.scope_mut().after_grouping = true;
        if self.sees("qualify") {
            self.qualify(select)?;
        }
        select.range = self.since(select.range.start);
        Ok(())
    }

    fn qualify(&mut self, select: &mut Selected) -> Result<()> {
        let start = self.next().start;
        self.at += 1;
        let condition = self.predicate()?;
        select.qualifies = !self.target.takes("qualify");
        if !select.qualifies {
            self.put(&condition);
        } else if select.distinct_on.is_empty() {
            self.edits.push((self.since(start), String::new()));
            self.insert(select.list_end, format!(", {} AS {KEPT}", condition.sql));
        } else {
            return Err(self.refusal(self.since(start), "`QUALIFY` with `DISTINCT ON`"));
        }
        Ok(())
    }

    fn body(&self, select: Selected, rest: Option<Ty>) -> Body {
        let field = |item: &Item| Field { name: item.name.clone(), ty: item.value.ty };
        let rows = Relation {
            columns: select.items.iter().map(field).collect(),
            rest,
            ..Relation::default()
        };
        let cells = select.items.iter().map(|item| vec![(item.value.clone(), item.edit)]).collect();
        Body { rows, cells, select: Some(select) }
    }

    /// Ends a `SELECT`'s scope. It becomes a subquery if it `must`, or has a `QUALIFY` to apply.
    pub(super) fn close_select(
        &mut self,
        rows: &Relation,
        select: Selected,
        must: bool,
    ) -> Result<()> {
        self.scopes.pop();
        if select.qualifies && !select.distinct_on.is_empty() {
            let order = if select.order.is_empty() { &select.distinct_on } else { &select.order };
            let (keys, order) = (select.distinct_on.join(", "), order.join(", "));
            let is_first = format!("ROW_NUMBER() OVER (PARTITION BY {keys} ORDER BY {order}) = 1");
            self.insert(select.list_end, format!(", {is_first} AS {KEPT}"));
        }
        self.edits.extend(select.listed);
        if !select.qualifies {
            if must {
                self.enclose(select.range, "*", "");
            }
            return Ok(());
        }
        let names = self.own_names(rows).ok_or_else(|| {
            let clause = if select.distinct_on.is_empty() { "QUALIFY" } else { "DISTINCT ON" };
            let keyword = select.range.start..select.range.start + "SELECT".len();
            let error = self.refusal(keyword, &format!("this query's `{clause}`"));
            error.help("give each column a name of its own, and use no star of unknown columns")
        })?;
        let names = names.join(", ");
        let distinct = if select.distinct.is_some() { "DISTINCT " } else { "" };
        self.enclose(
            select.range.clone(),
            &format!("{distinct}{names}"),
            &format!(" WHERE {KEPT}"),
        );
        if must && select.distinct.is_some() {
            self.enclose(select.range, "*", "");
        }
        Ok(())
    }

    /// The columns' names, if each has its own.
    pub(super) fn own_names(&self, rows: &Relation) -> Option<Vec<String>> {
        let names: Vec<_> = rows.columns.iter().map(|field| &field.name).collect();
        let is_own =
            |(place, name): (usize, &&String)| !name.is_empty() && !names[..place].contains(name);
        (rows.rest != Some(Ty::Unknown) && names.iter().enumerate().all(is_own))
            .then(|| names.iter().map(|name| self.identifier(name)).collect())
    }

    /// Makes the query at `range` a subquery, outside any that it was made before.
    pub fn enclose(&mut self, range: Range<usize>, columns: &str, filter: &str) {
        self.open(range.start, format!("SELECT {columns} FROM (\n"));
        self.insert(range.end, format!("\n) AS _rows{filter}"));
    }

    /// Inserts text before any that was inserted at the same place.
    pub(super) fn open(&mut self, start: usize, opening: String) {
        match self.edits.iter_mut().rfind(|(at, _)| *at == (start..start)) {
            Some((_, inner)) => inner.insert_str(0, &opening),
            None => self.insert(start, opening),
        }
    }
}
