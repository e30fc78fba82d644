//! `ORDER BY`. Each key is told where its NULLs go, and text how to compare.

use super::select::Selected;
use super::{Relation, Scope};
use crate::diagnostic::Result;
use crate::sql::TokenKind;
use crate::translate::reader::Reader;
use crate::translate::rules::Likeness;
use crate::translate::ty::Ty;
use crate::translate::value::Value;

const AFTER_KEY: [&str; 4] = [",", "asc", "desc", "nulls"];

struct Key {
    /// As the author has it, which may be an output's number or name.
    written: Value,
    /// The same, fit to stand in an expression.
    operand: Value,
}

pub(super) struct Direction {
    descending: bool,
    nulls_first: bool,
    /// The author's `DESC` and `NULLS LAST` or the like, each with the space before it.
    written: [String; 2],
}

impl Reader<'_> {
    /// `start` is where the query's body starts.
    pub(super) fn order_and_limit(
        &mut self,
        rows: &Relation,
        mut select: Option<Selected>,
        start: usize,
    ) -> Result<()> {
        let (body, mut computes) = (self.since(start), false);
        if self.eat("order by") {
            self.scopes.extend(select.is_none().then(|| Scope::over(vec![rows.clone()])));
            computes = match self.sees("all") {
                true => self.order_by_all(rows, &mut select)?,
                false => self.list(|reader| reader.output_key(rows, &mut select))?.contains(&true),
            };
            self.scopes.truncate(self.scopes.len() - usize::from(select.is_none()));
        }
        // The rows of DISTINCT or a set operation can be sorted only by their very columns.
        let encloses = computes && select.as_ref().and_then(Selected::sortable).is_none();
        match select {
            Some(select) => self.close_select(rows, select, encloses)?,
            None if encloses => self.enclose(body, "*", ""),
            None => {}
        }
        self.limits()
    }

    /// Passes a key that is an output's number or bare name, and gives that output's place.
    pub(super) fn output_place<'n>(
        &mut self,
        mut names: impl Iterator<Item = &'n String>,
    ) -> Option<usize> {
        let (at, number) = (self.at, self.word(0).parse::<usize>().ok());
        let place = match self.name() {
            Ok(name) => names.position(|known| *known == name),
            Err(_) => number.and_then(|it| it.checked_sub(1)).inspect(|_| self.at += 1),
        };
        let place = place.filter(|_| self.ends_clause() || self.sees_any(&AFTER_KEY));
        self.at = if place.is_some() { self.at } else { at };
        place
    }

    /// Tells whether the key is more than a column.
    fn output_key(&mut self, rows: &Relation, select: &mut Option<Selected>) -> Result<bool> {
        let (start, is_number) = (self.next().start, self.kind(0) == Some(TokenKind::Number));
        let place = self.output_place(rows.columns.iter().map(|field| &field.name));
        let (key, own) = match place {
            Some(place) => {
                let field = rows.columns.get(place).filter(|_| !is_number || rows.rest.is_none());
                let ty = field.map_or(rows.rest.unwrap_or(Ty::Unknown), |field| field.ty);
                let written = match field {
                    Some(field) if !is_number => self.respelt(&field.name),
                    _ => self.text[self.last()].to_owned(),
                };
                self.output(Value::new(written, ty, self.last()), rows, select.as_ref(), place)
            }
            None => {
                let own = self.expression()?;
                let written = match select.as_ref().filter(|it| it.sortable().is_none()) {
                    Some(select) => self.as_output(own.clone(), select)?,
                    None => own.clone(),
                };
                (Key { operand: written.clone(), written }, Some(own))
            }
        };
        let direction = self.direction()?;
        let (sql, computes) = self.query_key(key, own, &direction, select);
        self.edits.push((self.since(start), sql));
        Ok(computes || place.is_none() && select.is_none())
    }

    /// A key as a query around `select` can name it.
    fn as_output(&mut self, key: Value, select: &Selected) -> Result<Value> {
        let same = select
            .items
            .iter()
            .find(|it| it.value.sql.eq_ignore_ascii_case(&key.sql) && !it.name.is_empty());
        let name = match same {
            Some(item) => self.identifier(&item.name),
            None if select.distinct.is_some() => {
                let error = self.refusal(key.range, "a key that `SELECT DISTINCT` does not give");
                return Err(error.help("order by the column's name alone"));
            }
            None => {
                let name = format!("_key{}", self.at);
                self.insert(select.list_end, format!(", {} AS {name}", key.sql));
                name
            }
        };
        Ok(Value::new(name, key.ty, key.range))
    }

    /// The key for the output at `place`, and that output's expression if there is one.
    fn output(
        &self,
        written: Value,
        rows: &Relation,
        select: Option<&Selected>,
        place: usize,
    ) -> (Key, Option<Value>) {
        let item = select.and_then(|select| select.items.get(place));
        let operand = match item.filter(|_| select.and_then(Selected::sortable).is_some()) {
            Some(item) => item.value.clone(),
            None => {
                let name = rows.columns.get(place).map(|field| self.identifier(&field.name));
                Value::new(name.unwrap_or_default(), Ty::Text, 0..0)
            }
        };
        let operand = operand.moved(written.range.clone());
        (Key { written, operand }, item.map(|item| item.value.clone()))
    }

    /// A key of a query's own order, and whether that is more than a column. `own` is the key as
    /// the `SELECT` computes it, for a `DISTINCT ON` that becomes a window.
    fn query_key(
        &mut self,
        key: Key,
        own: Option<Value>,
        direction: &Direction,
        select: &mut Option<Selected>,
    ) -> (String, bool) {
        if let Some((select, own)) = select.as_mut().zip(own) {
            let key = Key { written: own.clone(), operand: own };
            select.order.push(self.directed(&key, direction, "inner nulls order").0);
        }
        let (key, collated) = self.comparable(key);
        let (sql, tests_null) = self.directed(&key, direction, "nulls order");
        (sql, collated || tests_null)
    }

    pub(super) fn sortable_key(&mut self, key: Value) -> Value {
        self.comparable(Key { written: key.clone(), operand: key }).0.written
    }

    /// Tells whether the key needed a collation.
    fn comparable(&mut self, Key { mut written, mut operand }: Key) -> (Key, bool) {
        let range = written.range.clone();
        let ty = self.unify(std::slice::from_mut(&mut written), Likeness::Ordered, &range);
        let collated = ty == Ty::Text && self.order_by_code_point(&mut operand);
        (Key { written: if collated { operand.clone() } else { written }, operand }, collated)
    }

    pub(super) fn direction(&mut self) -> Result<Direction> {
        let start = self.last().end;
        let descending = self.eat_any(&["asc", "desc"]) == Some("desc");
        let middle = self.last().end;
        let nulls_first = match self.eat("nulls") {
            true => self.eat_any(&["first", "last"]).ok_or_else(|| self.unknown())? == "first",
            false => self.source.nulls.come_first(descending),
        };
        let written = [start..middle, self.since(middle)].map(|range| self.splice(range, vec![]));
        Ok(Direction { descending, nulls_first, written })
    }

    /// The key with its NULLs where the source puts them, by `clause` if the target takes that.
    /// Tells whether it took a second key instead.
    fn directed(&self, key: &Key, direction: &Direction, clause: &str) -> (String, bool) {
        let Direction { descending, nulls_first, written: [order, nulls] } = direction;
        let sorted = format!("{}{order}", key.written.sql);
        let is_natural = self.target.nulls.come_first(*descending) == *nulls_first;
        match (self.target.takes(clause), is_natural) {
            (true, false) if nulls.is_empty() => {
                (sorted + if *nulls_first { " NULLS FIRST" } else { " NULLS LAST" }, false)
            }
            (true, _) => (sorted + nulls, false),
            (false, true) => (sorted, false),
            (false, false) => {
                let order = if *nulls_first { " DESC" } else { "" };
                let is_computed = key.operand.sql.contains([' ', '(']);
                let operand = match self.target.spelling("grouped").filter(|_| is_computed) {
                    Some(_) => self.spell("grouped", std::slice::from_ref(&key.operand), Ty::Other),
                    None => key.operand.clone(),
                };
                (format!("{} IS NULL{order}, {sorted}", operand.grouped()), true)
            }
        }
    }

    fn order_by_all(&mut self, rows: &Relation, select: &mut Option<Selected>) -> Result<bool> {
        let all = self.next();
        if rows.rest == Some(Ty::Unknown) {
            return Err(self.unknown());
        }
        self.at += 1;
        let (direction, mut keys, mut any_computes) = (self.direction()?, vec![], false);
        for (place, field) in rows.columns.iter().enumerate() {
            let number = Value::new((place + 1).to_string(), field.ty, all.clone());
            let (key, own) = self.output(number, rows, select.as_ref(), place);
            let (sql, computes) = self.query_key(key, own, &direction, select);
            keys.push(sql);
            any_computes |= computes;
        }
        self.edits.push((self.since(all.start), keys.join(", ")));
        Ok(any_computes)
    }

    /// That of a window or an aggregate.
    pub fn order_by_expressions(&mut self, skips_nulls: bool) -> Result<()> {
        self.expect("order by")?;
        let key = |reader: &mut Self| {
            let key = reader.expression()?;
            reader.inner_key(key, skips_nulls)
        };
        self.list(key).map(drop)
    }

    /// Passes the direction of such a key.
    pub fn inner_key(&mut self, key: Value, skips_nulls: bool) -> Result<()> {
        let (start, clause) = (key.range.start, "inner nulls order");
        let (key, _) = self.comparable(Key { written: key.clone(), operand: key });
        let mut direction = self.direction()?;
        if skips_nulls && !self.target.takes(clause) {
            direction.nulls_first = self.target.nulls.come_first(direction.descending);
        }
        self.edits.push((self.since(start), self.directed(&key, &direction, clause).0));
        Ok(())
    }
}
