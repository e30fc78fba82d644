//! One `SELECT`, from its keyword to `QUALIFY`.

use std::ops::Range;

use super::item::Item;
use super::{Body, Field, Relation, Scope};
use crate::diagnostic::Result;
use crate::sql::{TokenKind, closer};
use crate::translate::language::Habit;
use crate::translate::reader::Reader;
use crate::translate::ty::Ty;

const KEPT: &str = "_qualifies";

/// What `ORDER BY` must know of the `SELECT` before it.
pub struct Selected {
    pub items: Vec<Item>,
    range: Range<usize>,
    /// The keyword, where it stands without `ON`.
    pub distinct: Option<Range<usize>>,
    has_distinct_on: bool,
    /// Whether a `QUALIFY` has become a column, for an outer query to filter by.
    qualifies: bool,
    /// Where another column could go.
    pub list_end: usize,
    /// The `FROM` clause, if it was written first and is still to be put after the columns.
    from: Option<String>,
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
        self.clauses(&mut select, rest)?;
        Ok(self.body(select, rest))
    }

    /// DuckDB's `FROM t SELECT a`, and `FROM t` alone.
    fn select_after_from(&mut self, start: usize, mark: usize) -> Result<Body> {
        let (range, from) = (self.since(start), self.take(start, mark));
        if !self.sees("select") {
            let error = self.refusal(range, "a query without `SELECT`");
            return Err(error.help("write `SELECT * FROM …`"));
        }
        self.edits.push((start..self.next().start, String::new()));
        let (mut select, rest) = self.select_list(self.next().start)?;
        self.clauses(&mut select, rest)?;
        select.from = Some(from);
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
                self.at = closer(&self.tokens, self.at);
            } else if self.sees_any(&[".", "as"]) && self.kind(1) == Some(TokenKind::Word) {
                self.at += 1;
            }
            self.at += 1;
        };
        self.at = start;
        found
    }

    fn select_list(&mut self, start: usize) -> Result<(Selected, Option<Ty>)> {
        self.expect("select")?;
        let has_distinct_on = self.eat_clause("distinct on")?;
        let keys = self.at;
        if has_distinct_on {
            self.at = closer(&self.tokens, self.at) + 1;
        }
        let distinct =
            (self.eat_any(&["distinct", "all"]) == Some("distinct")).then(|| self.last());
        let mut items = vec![];
        let rests = self.list(|reader| reader.item(&mut items))?;
        let rest = rests.into_iter().flatten().min_by_key(|ty| *ty != Ty::Failed);
        if has_distinct_on {
            let end = std::mem::replace(&mut self.at, keys);
            self.bracketed(|reader| reader.list(|reader| reader.distinct_key(&items, rest)))?;
            self.at = end;
        }
        Ok((
            Selected {
                items,
                range: start..start,
                distinct,
                has_distinct_on,
                qualifies: false,
                list_end: self.last().end,
                from: None,
            },
            rest,
        ))
    }

    fn clauses(&mut self, select: &mut Selected, rest: Option<Ty>) -> Result<()> {
        if self.eat("where") {
            self.condition()?;
        }
        if self.sees("group by") {
            self.group_by(&select.items, rest)?;
        }
        self.scope_mut().after_grouping = true;
        if self.eat("having") {
            self.condition()?;
        }
        self.scope_mut().after_grouping = false;
        if self.eat_clause("window")? {
            self.list(|reader| {
                reader.new_name()?;
                reader.expect("as")?;
                reader.window()
            })?;
        }
        self.scope_mut().after_grouping = true;
        let qualify = self.next().start;
        if self.eat("qualify") {
            let condition = self.predicate()?;
            select.qualifies = !self.target.takes("qualify");
            if select.qualifies {
                self.edits.push((self.since(qualify), String::new()));
                self.edits.push((
                    select.list_end..select.list_end,
                    format!(", {} AS {KEPT}", condition.sql),
                ));
            } else {
                self.put(&condition);
            }
        }
        select.range = self.since(select.range.start);
        Ok(())
    }

    fn group_by(&mut self, items: &[Item], rest: Option<Ty>) -> Result<()> {
        let start = self.next().start;
        self.at += 2;
        if !self.eat("all") {
            return self.list(|reader| reader.grouping(items)).map(drop);
        }
        if !self.target.takes("group by all") {
            if rest == Some(Ty::Unknown) {
                return Err(self.refusal(self.since(start), "`GROUP BY ALL` over unknown columns"));
            }
            let keys = (1..).zip(items).filter(|(_, item)| item.is_key);
            let keys = keys.map(|(place, _)| place.to_string()).collect::<Vec<_>>().join(", ");
            self.edits.push((self.last(), if keys.is_empty() { "()".into() } else { keys }));
        }
        Ok(())
    }

    fn grouping(&mut self, items: &[Item]) -> Result<()> {
        let is_list = self.sees("(") && !self.sees_subquery() && {
            let after = closer(&self.tokens, self.at) + 1 - self.at;
            self.kind(after).is_none_or(|kind| matches!(kind, TokenKind::Comma | TokenKind::Close))
        };
        let is_set = self.sees_any(&["rollup (", "cube (", "grouping sets ("])
            && (self.eat_clause("rollup")?
                || self.eat_clause("cube")?
                || self.eat_clause("grouping sets")?);
        if self.eat("( )") {
            return Ok(());
        } else if is_set || is_list {
            return self.bracketed(|reader| reader.list(|reader| reader.grouping(items))).map(drop);
        }
        let at = self.at;
        if let Some(place) = self.output_place(items.iter().map(|item| &item.name)) {
            let is_number = self.tokens[at].kind == TokenKind::Number;
            let (scope, item) = (self.scope_mut(), items.get(place));
            let is_alias = item.is_some_and(|it| !scope.has_column(&it.name) && it.edit.is_some());
            if is_number || is_alias {
                let name = item.filter(|_| !is_number).map(|item| self.respelt(&item.name));
                self.edits.extend(name.map(|name| (self.last(), name)));
                return Ok(());
            }
            if let Some(item) = item.filter(|_| self.source.has(Habit::GroupsByAlias)) {
                self.put(&item.value.moved(self.last()));
                return Ok(());
            }
            self.at = at;
        }
        let key = self.expression()?;
        self.put(&key);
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
        let list_end = select.list_end..select.list_end;
        self.edits.extend(select.from.map(|from| (list_end, format!("\n{from}"))));
        if !select.qualifies {
            if must {
                self.enclose(select.range, "*", "");
            }
            return Ok(());
        }
        let names = self.listed(rows).filter(|_| !select.has_distinct_on).ok_or_else(|| {
            let error = self.refusal(select.range.start..select.range.start + 6, "this query's `QUALIFY`");
            error.help("give each column a name of its own, and use neither `DISTINCT ON` nor a star of unknown columns")
        })?;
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
    fn listed(&self, rows: &Relation) -> Option<String> {
        let names: Vec<_> = rows.columns.iter().map(|field| &field.name).collect();
        let is_own =
            |(place, name): (usize, &&String)| !name.is_empty() && !names[..place].contains(name);
        (rows.rest != Some(Ty::Unknown) && names.iter().enumerate().all(is_own))
            .then(|| names.iter().map(|name| self.identifier(name)).collect::<Vec<_>>().join(", "))
    }

    /// Makes the query at `range` a subquery, outside any that it was made before.
    pub fn enclose(&mut self, range: Range<usize>, columns: &str, filter: &str) {
        let (start, opening) = (range.start..range.start, format!("SELECT {columns} FROM (\n"));
        match self.edits.iter_mut().rfind(|(at, _)| *at == start) {
            Some((_, inner)) => inner.insert_str(0, &opening),
            None => self.edits.push((start, opening)),
        }
        self.edits.push((range.end..range.end, format!("\n) AS _rows{filter}")));
    }
}
