//! `ORDER BY` and `LIMIT`. Each key is told where its NULLs go, and text how to compare.

use super::item::Item;
use super::select::Selected;
use super::{Relation, Scope};
use crate::diagnostic::Result;
use crate::sql::TokenKind;
use crate::translate::reader::Reader;
use crate::translate::rules::Likeness;
use crate::translate::ty::Ty;
use crate::translate::value::Value;

const AFTER_KEY: [&str; 4] = [",", "asc", "desc", "nulls"];

impl Reader<'_> {
    /// `start` is where the query's body starts.
    pub(super) fn order_and_limit(
        &mut self,
        rows: &Relation,
        select: Option<Selected>,
        start: usize,
    ) -> Result<()> {
        let body = self.since(start);
        let items = select.as_ref().and_then(Selected::sortable);
        let mut collated = false;
        if self.eat("order by") {
            self.scopes.extend(select.is_none().then(|| Scope::over(vec![rows.clone()])));
            collated = match self.sees("all") {
                true => self.order_by_all(rows, items)?,
                false => {
                    self.list(|reader| reader.output_key(rows, select.as_ref()))?.contains(&true)
                }
            };
            self.scopes.truncate(self.scopes.len() - usize::from(select.is_none()));
        }
        // PostgreSQL sorts the rows of DISTINCT or a set operation only by their very columns.
        let encloses = collated && items.is_none();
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

    /// Tells whether the query must be enclosed for the key's sake.
    fn output_key(&mut self, rows: &Relation, select: Option<&Selected>) -> Result<bool> {
        let (is_number, items) =
            (self.kind(0) == Some(TokenKind::Number), select.and_then(Selected::sortable));
        let Some(place) = self.output_place(rows.columns.iter().map(|field| &field.name)) else {
            let key = self.expression()?;
            let key = match select.filter(|_| items.is_none()) {
                Some(select) => self.as_output(key, select)?,
                None => key,
            };
            return Ok(self.sort_key(key.clone(), key)? || select.is_none());
        };
        let field = rows.columns.get(place).filter(|_| !is_number || rows.rest.is_none());
        let ty = field.map_or(rows.rest.unwrap_or(Ty::Unknown), |field| field.ty);
        let written = match field {
            Some(field) if !is_number => self.respelt(&field.name),
            _ => self.text[self.last()].to_owned(),
        };
        let spelt_out = self.output_expression(rows, items, place).moved(self.last());
        self.sort_key(Value::new(written, ty, self.last()), spelt_out)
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
                self.edits
                    .push((select.list_end..select.list_end, format!(", {} AS {name}", key.sql)));
                name
            }
        };
        Ok(Value::new(name, key.ty, key.range))
    }

    /// What stands for an output where its number or name alone would not do.
    fn output_expression(&self, rows: &Relation, items: Option<&[Item]>, place: usize) -> Value {
        let name = rows.columns.get(place).map(|field| self.identifier(&field.name));
        let item = items.and_then(|items| items.get(place)).map(|item| item.value.clone());
        item.unwrap_or_else(|| Value::new(name.unwrap_or_default(), Ty::Text, 0..0))
    }

    /// Puts in `key`, or `spelt_out` if it needs a collation, and passes its direction.
    fn sort_key(&mut self, key: Value, spelt_out: Value) -> Result<bool> {
        let (key, collated) = self.comparable(key, spelt_out);
        self.put(&key);
        let nulls = self.direction()?;
        self.append(nulls.into());
        Ok(collated)
    }

    fn comparable(&mut self, mut key: Value, mut spelt_out: Value) -> (Value, bool) {
        let range = key.range.clone();
        let ty = self.unify(std::slice::from_mut(&mut key), Likeness::Ordered, &range);
        let collated = ty == Ty::Text && self.order_by_code_point(&mut spelt_out);
        (if collated { spelt_out } else { key }, collated)
    }

    /// Passes `DESC` and the like. Gives what must be added to put NULLs where the source does.
    fn direction(&mut self) -> Result<&'static str> {
        let descending = self.eat_any(&["asc", "desc"]) == Some("desc");
        if self.eat("nulls") {
            return self.eat_any(&["first", "last"]).map(|_| "").ok_or_else(|| self.unknown());
        }
        Ok(match [self.source, self.target].map(|it| it.nulls.come_first(descending)) {
            [true, false] => " NULLS FIRST",
            [false, true] => " NULLS LAST",
            _ => "",
        })
    }

    fn order_by_all(&mut self, rows: &Relation, items: Option<&[Item]>) -> Result<bool> {
        let all = self.next();
        if rows.rest == Some(Ty::Unknown) {
            return Err(self.unknown());
        }
        self.at += 1;
        let nulls = self.direction()?;
        let direction = format!("{}{nulls}", &self.text[self.since(all.end)]);
        let (mut keys, mut any_collated) = (vec![], false);
        for (place, field) in rows.columns.iter().enumerate() {
            let key = Value::new((place + 1).to_string(), field.ty, all.clone());
            let (key, collated) =
                self.comparable(key, self.output_expression(rows, items, place).moved(all.clone()));
            keys.push(key.sql + &direction);
            any_collated |= collated;
        }
        self.edits.push((self.since(all.start), keys.join(", ")));
        Ok(any_collated)
    }

    /// That of a window or an aggregate.
    pub fn order_by_expressions(&mut self) -> Result<()> {
        self.expect("order by")?;
        let key = |reader: &mut Self| {
            let key = reader.expression()?;
            reader.sort_key(key.clone(), key)
        };
        self.list(key).map(drop)
    }

    /// A key of `DISTINCT ON` must be spelt as `ORDER BY` spells it.
    pub(super) fn distinct_key(&mut self, items: &[Item], rest: Option<Ty>) -> Result<()> {
        let key = match self.output_place(items.iter().map(|item| &item.name)) {
            Some(place) => match items
                .get(place)
                .filter(|_| rest.is_none() || !self.text[self.last()].starts_with(char::is_numeric))
            {
                Some(item) => item.value.moved(self.last()),
                None => return Err(self.refusal(self.last(), "a place among unknown columns")),
            },
            None => self.expression()?,
        };
        let (key, _) = self.comparable(key.clone(), key);
        self.put(&key);
        Ok(())
    }

    fn limits(&mut self) -> Result<()> {
        loop {
            let fetches = self.eat_clause("fetch first")? || self.eat_clause("fetch next")?;
            if !fetches && self.eat_any(&["limit", "offset"]).is_none() {
                return Ok(());
            }
            if !self.eat("all") && !self.sees_any(&["row", "rows"]) {
                let count = self.expression()?;
                if !matches!(count.ty, Ty::Int(_) | Ty::Failed) {
                    return Err(self.refusal(count.range, "a limit that is not a whole number"));
                }
                self.put(&count);
            }
            self.eat_any(&["rows", "row"]);
            if fetches {
                self.expect("only")?;
            }
        }
    }
}
