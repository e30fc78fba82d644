//! `DISTINCT ON`.

use super::item::Item;
use crate::diagnostic::Result;
use crate::translate::reader::Reader;
use crate::translate::ty::Ty;

impl Reader<'_> {
    /// Goes back to the clause at the token `first`, now that the items are known. Gives its keys, and
    /// whether it is left out for a window to do its work.
    pub(super) fn distinct_on(
        &mut self,
        first: usize,
        items: &[Item],
        rest: Option<Ty>,
    ) -> Result<(Vec<String>, bool)> {
        let (end, mark) = (std::mem::replace(&mut self.at, first + 2), self.edits.len());
        let keys =
            self.bracketed(|reader| reader.list(|reader| reader.distinct_key(items, rest)))?;
        let is_left_out = !self.keeps_distinct_on(&keys, items, rest);
        if is_left_out {
            self.edits.truncate(mark);
            self.remove(self.tokens[first].start());
        }
        self.at = end;
        Ok((keys, is_left_out))
    }

    /// A key of `DISTINCT ON` must be spelt as `ORDER BY` spells it.
    fn distinct_key(&mut self, items: &[Item], rest: Option<Ty>) -> Result<String> {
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
        let written = self.sortable_key(key);
        self.put(&written);
        Ok(self.partition_key(written)?.sql)
    }

    /// Whether the target takes `DISTINCT ON` with these keys. PostgreSQL wants them first in the order.
    fn keeps_distinct_on(&mut self, keys: &[String], items: &[Item], rest: Option<Ty>) -> bool {
        if !self.target.takes("distinct on") || self.target.takes("distinct on in any order") {
            return self.target.takes("distinct on");
        }
        let (at, edits, faults) = (self.at, self.edits.len(), self.faults.len());
        let order = self.later_order(items, rest);
        self.at = at;
        self.edits.truncate(edits);
        self.faults.truncate(faults);
        order.is_ok_and(|order| {
            let leading = order.iter().take_while(|it| keys.iter().any(|key| is_same(key, it)));
            let leading = Vec::from_iter(leading);
            leading.len() == order.len()
                || keys.iter().all(|key| leading.iter().any(|it| is_same(key, it)))
        })
    }

    /// Passes on to this query's `ORDER BY`, and gives its keys.
    fn later_order(&mut self, items: &[Item], rest: Option<Ty>) -> Result<Vec<String>> {
        let Some(ahead) = self.level(0).find(|&ahead| self.sees_at(ahead, "order by")) else {
            return Ok(vec![]);
        };
        self.at += ahead + 2;
        self.list(|reader| {
            let key = reader.distinct_key(items, rest)?;
            reader.direction().map(|_| key)
        })
    }
}

/// One of the two may name its column's table.
fn is_same(one: &str, other: &str) -> bool {
    let qualifies = |long: &str, short| {
        long.split_once('.').is_some_and(|(table, rest)| {
            !table.contains([' ', '(']) && rest.eq_ignore_ascii_case(short)
        })
    };
    one.eq_ignore_ascii_case(other) || qualifies(one, other) || qualifies(other, one)
}
