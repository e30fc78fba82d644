//! `GROUP BY` and `HAVING`.

use super::item::Item;
use crate::diagnostic::Result;
use crate::sql::{Token, TokenKind};
use crate::translate::language::Habit;
use crate::translate::reader::Reader;
use crate::translate::ty::Ty;
use crate::translate::value::Value;

impl Reader<'_> {
    pub(super) fn group_and_having(&mut self, items: &mut [Item], rest: Option<Ty>) -> Result<()> {
        let at = self.at;
        if self.sees("group by") {
            self.group_by(items, rest)?;
        }
        self.scope_mut().after_grouping = true;
        let is_set = |token: &Token| token.is_any(self.text, &["rollup", "cube", "sets"]);
        let skips_total =
            self.source.has(Habit::SkipsEmptyTotals) && self.tokens[at..self.at].iter().any(is_set);
        if self.eat("having") {
            let mut condition = self.predicate()?;
            if skips_total {
                condition.sql = format!("({}) AND COUNT(*) > 0", condition.sql);
            }
            self.put(&condition);
        } else if skips_total {
            self.append(" HAVING COUNT(*) > 0".into());
        }
        self.scope_mut().after_grouping = false;
        Ok(())
    }

    fn group_by(&mut self, items: &mut [Item], rest: Option<Ty>) -> Result<()> {
        let (start, mark) = (self.next().start, self.edits.len());
        self.at += 2;
        self.scope_mut().is_grouped = true;
        if !self.eat("all") {
            self.list(|reader| reader.grouping(items, rest, false))?;
            self.excuse_items(items, mark);
            return Ok(());
        }
        if !self.target.takes("group by all") {
            if rest == Some(Ty::Unknown) {
                return Err(self.refusal(self.since(start), "`GROUP BY ALL` over unknown columns"));
            }
            items.iter().filter(|it| it.is_key).try_for_each(|it| self.as_key(&it.value))?;
            let keys = (1..).zip(items).filter(|(_, item)| item.is_key);
            match keys.map(|(place, _)| place.to_string()).collect::<Vec<_>>().join(", ") {
                keys if keys.is_empty() => self.remove(start),
                keys => self.edits.push((self.last(), keys)),
            }
        }
        Ok(())
    }

    /// Some targets do not see that an item is made of expressions that are grouped by, and must be
    /// told. The keys are the edits from `mark` on.
    fn excuse_items(&self, items: &mut [Item], mark: usize) {
        // The second is an aggregate, and so cannot hold another.
        let mut names = ["grouped", "aggregated"].into_iter();
        let Some(name) = names.find(|name| self.target.spelling(name).is_some()) else { return };
        let keys = self.edits[mark..].iter().map(|(_, key)| {
            let item = key.parse::<usize>().ok().and_then(|place| items.get(place.checked_sub(1)?));
            item.map_or(key, |item| &item.value.sql).to_lowercase()
        });
        let keys: Vec<_> = keys.collect();
        for item in
            items.iter_mut().filter(|it| it.edit.is_some() && (it.is_key || name == "grouped"))
        {
            let sql = item.value.sql.to_lowercase();
            if !keys.contains(&sql)
                && keys.iter().any(|it| it.contains([' ', '(']) && sql.contains(it))
            {
                item.value = self.spell(name, std::slice::from_ref(&item.value), item.value.ty);
            }
        }
    }

    fn grouping(&mut self, items: &[Item], rest: Option<Ty>, in_set: bool) -> Result<()> {
        let is_list = self.sees("(") && !self.sees_subquery() && {
            let after = self.kind(self.closing(0) + 1);
            after.is_none_or(|kind| matches!(kind, TokenKind::Comma | TokenKind::Close))
        };
        let is_set = self.sees_any(&["rollup (", "cube (", "grouping sets ("])
            && (self.eat_clause("rollup")?
                || self.eat_clause("cube")?
                || self.eat_clause("grouping sets")?);
        if self.eat("( )") {
            return Ok(());
        } else if is_set || is_list {
            let member = |reader: &mut Self| reader.grouping(items, rest, in_set || is_set);
            return self.bracketed(|reader| reader.list(member)).map(drop);
        }
        let key = match self.output_as_key(items, rest, in_set) {
            Some(key) => key,
            None => self.expression()?,
        };
        self.as_key(&key)?;
        if in_set && key.sql.contains([' ', '(']) && !self.target.takes("grouping expressions") {
            let error = self.refusal(key.range, "an expression in a grouping set");
            return Err(error.help("compute it in a CTE, and group by that column"));
        }
        self.put(&key);
        Ok(())
    }

    /// Passes a key that is an output's number or alias.
    fn output_as_key(&mut self, items: &[Item], rest: Option<Ty>, in_set: bool) -> Option<Value> {
        let (at, is_number) = (self.at, self.kind(0) == Some(TokenKind::Number));
        let place = self.output_place(items.iter().map(|item| &item.name))?;
        let (item, scope) = (items.get(place), self.scope_mut());
        let is_alias = item.is_some_and(|it| !scope.has_column(&it.name) && it.edit.is_some());
        let (range, takes_names) = (self.last(), self.target.takes("group by alias"));
        let ty = item.map_or(Ty::Other, |item| item.value.ty);
        let key = |sql| Some(Value::new(sql, ty, range.clone()));
        match item {
            _ if is_number && (takes_names || !in_set) => key((place + 1).to_string()),
            Some(item) if is_alias && takes_names => key(self.respelt(&item.name)),
            Some(_) if is_alias && !in_set && rest.is_none() => key((place + 1).to_string()),
            Some(item) if is_number || is_alias || self.source.has(Habit::GroupsByAlias) => {
                Some(item.value.moved(range))
            }
            _ => {
                self.at = at;
                None
            }
        }
    }
}
