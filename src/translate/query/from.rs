//! `FROM` and its joins.

use std::ops::Range;

use super::scope::Visible;
use super::{Field, Relation};
use crate::diagnostic::Result;
use crate::dialect::Engine;
use crate::sql::{THIS_MODEL, TableName, TokenKind, keywords};
use crate::translate::language::Habit;
use crate::translate::reader::{Edit, Reader};
use crate::translate::rules::Likeness;
use crate::translate::tables::marked;
use crate::translate::ty::Ty;
use crate::translate::value::Value;

const JOINS: [&str; 9] = [
    "join",
    "inner join",
    "left join",
    "left outer join",
    "right join",
    "right outer join",
    "full join",
    "full outer join",
    "cross join",
];

impl Reader<'_> {
    /// Adds the relations to the innermost scope.
    pub(super) fn sources(&mut self) -> Result<()> {
        self.list(Self::joined).map(drop)
    }

    fn joined(&mut self) -> Result<()> {
        let left = self.scope_mut().visible.len();
        self.factor()?;
        loop {
            let natural = self.eat("natural");
            let Some(join) = self.eat_any(&JOINS) else {
                return if natural { Err(self.unknown()) } else { Ok(()) };
            };
            let right = self.scope_mut().visible.len();
            self.factor()?;
            if natural {
                let names = self.common_names(left, right)?;
                self.share(names, left, right)?;
            } else if self.eat("on") {
                self.condition()?;
            } else if self.eat("using") {
                let names = self.bracketed(|it| it.list(|it| Ok((it.new_name()?, it.last()))))?;
                self.share(names, left, right)?;
            } else if join != "cross join" {
                return Err(self.refusal(self.last(), "a join without a condition"));
            }
        }
    }

    fn common_names(&mut self, left: usize, right: usize) -> Result<Vec<(String, Range<usize>)>> {
        let at = self.last();
        let scope = self.scope_mut();
        let (earlier, later) = scope.visible[left..].split_at(right - left);
        let names = earlier.iter().map(|it| &it.field.name);
        let names =
            names.filter(|name| later.iter().any(|it| it.field.name.eq_ignore_ascii_case(name)));
        let names: Vec<_> = names.map(|name| (name.clone(), at.clone())).collect();
        match scope.rest() == Some(Ty::Unknown) {
            true => {
                Err(self.refusal(at, "a natural join of unknown columns").help("join with `USING`"))
            }
            false => Ok(names),
        }
    }

    /// `left` and `right` are where each side's columns start.
    fn share(
        &mut self,
        names: Vec<(String, Range<usize>)>,
        left: usize,
        mut right: usize,
    ) -> Result<()> {
        for (front, (name, at)) in (left..).zip(names) {
            let scope = self.scope_mut();
            let (rest, end) = (scope.rest(), scope.visible.len());
            let mut take = |mut side: Range<usize>| {
                let place = side.find(|&it| scope.visible[it].field.name == name);
                (place, place.map(|place| scope.visible.remove(place).field.ty).or(rest))
            };
            let ((_, later), (place, earlier)) = (take(right..end), take(left..right));
            let ty = self.shared_column_type(earlier.zip(later), at)?;
            right += usize::from(place.is_none());
            let place = place.filter(|_| !self.source.has(Habit::SharedColumnsFirst));
            let shared = Visible { relation: None, field: Field { name, ty } };
            self.scope_mut().visible.insert(place.unwrap_or(front), shared);
        }
        Ok(())
    }

    /// Some engines give a shared column the left side's type, and others one that holds both.
    fn shared_column_type(&mut self, sides: Option<(Ty, Ty)>, at: Range<usize>) -> Result<Ty> {
        let agree = |&(one, other): &(Ty, Ty)| match (one, other) {
            (Ty::Int(_), Ty::Int(_))
            | (Ty::Unknown | Ty::Failed, _)
            | (_, Ty::Unknown | Ty::Failed) => true,
            _ => one.is_like(other) && one.scale() == other.scale(),
        };
        let Some((one, other)) = sides.filter(agree) else {
            let error = self.refusal(at, "a shared column that is not of one type on both sides");
            return Err(error.help("join with `ON`"));
        };
        Ok(self.unify(
            &mut [one, other].map(|ty| Value::new("", ty, at.clone())),
            Likeness::Equal,
            &at,
        ))
    }

    fn factor(&mut self) -> Result<()> {
        let lateral = self.eat_clause("lateral")?;
        let relation = if self.sees_subquery() || self.sees_any(&["( ( select", "( ( with"]) {
            self.scope_mut().hidden = !lateral;
            let rows = self.bracketed(Self::subquery)?;
            self.scope_mut().hidden = false;
            let alias = self.alias()?.unwrap_or_else(|| {
                let name = format!("_q{}", self.scope_mut().relations.len());
                self.append(format!(" AS {name}"));
                Relation { name, ..Relation::default() }
            });
            rows.renamed(&alias)
        } else if self.sees("(") {
            return self.bracketed(Self::joined);
        } else if self.sees_at(1, "(") {
            self.table_function()?
        } else {
            self.aliased_table()?
        };
        self.scope_mut().add(relation);
        Ok(())
    }

    pub fn aliased_table(&mut self) -> Result<Relation> {
        let table = self.table()?;
        Ok(match self.alias()? {
            Some(alias) => table.renamed(&alias),
            None => table,
        })
    }

    /// The alias always lists the column, since engines name it apart.
    fn table_function(&mut self) -> Result<Relation> {
        let function = self.word(0);
        let value = self.table_call()?;
        self.put(&value);
        if value.ty == Ty::Failed {
            let alias = self.alias()?.unwrap_or_default();
            return Ok(Relation::of_unknown_columns(Ty::Failed).renamed(&alias));
        }
        let mut alias = self.alias()?.unwrap_or_else(|| {
            self.append(format!(" AS {function}"));
            Relation { name: function.clone(), ..Relation::default() }
        });
        if alias.columns.is_empty() {
            let name =
                if self.source.has(Habit::NamesCalls) { alias.name.clone() } else { function };
            self.append(format!(" ({})", self.identifier(&name)));
            alias.columns.push(Field { name, ty: value.ty });
        }
        alias.columns[0].ty = value.ty;
        Ok(alias)
    }

    pub fn table(&mut self) -> Result<Relation> {
        if self.eat(THIS_MODEL) {
            return Ok(self.setting.own_relation());
        }
        let (start, mut parts) = (self.next().start, vec![]);
        let known = self.setting.tables.iter().position(|table| table.range.start == start);
        if let Some(index) = known.filter(|_| self.operands.is_empty()) {
            let table = &self.setting.tables[index];
            self.at = self.tokens.partition_point(|token| token.start() < table.range.end);
            self.edits.push((table.range.clone(), marked(index, &self.table_name(&table.name))));
            return Ok(self.setting.relation(table.model, &table.name));
        }
        while parts.is_empty() || self.eat(".") {
            parts.push(self.name()?);
        }
        let range = self.since(start);
        let name =
            TableName::from_parts(parts).ok_or_else(|| self.refusal(range.clone(), "this name"))?;
        self.edits.push((range, self.table_name(&name)));
        let cte =
            self.ctes.iter_mut().rev().find(|cte| name.schema.is_none() && cte.name == name.table);
        Ok(match cte {
            Some(cte) => {
                cte.was_read = true;
                cte.clone()
            }
            None => self.setting.relation(self.setting.find(&name), &name),
        })
    }

    fn table_name(&self, name: &TableName) -> String {
        name.parts().map(|part| self.identifier(part)).collect::<Vec<_>>().join(".")
    }

    /// Edits that mark the tables in text that is passed on as it is.
    pub fn marked_tables(&self, range: &Range<usize>) -> Vec<Edit> {
        let tables = self.setting.tables.iter().enumerate();
        let inside = tables.filter(|(_, table)| range.contains(&table.range.start));
        inside
            .map(|(index, it)| (it.range.clone(), marked(index, &self.text[it.range.clone()])))
            .collect()
    }

    /// Whether an alias without `AS` comes next.
    pub(super) fn sees_bare_alias(&self) -> bool {
        match self.kind(0) {
            Some(TokenKind::Word) => {
                let reserves = |engine| keywords::is_reserved_on(engine, &self.word(0));
                let is_free = !reserves(Engine::Postgres)
                    && (self.source.engine == Engine::Postgres || !reserves(Engine::DuckDb));
                is_free && !self.sees_any(&["set", "minus", "qualify"])
            }
            kind => kind == Some(TokenKind::QuotedName),
        }
    }

    fn alias(&mut self) -> Result<Option<Relation>> {
        (self.eat("as") || self.sees_bare_alias()).then(|| self.alias_with_columns()).transpose()
    }

    pub fn alias_with_columns(&mut self) -> Result<Relation> {
        let mut alias = Relation { name: self.new_name()?, ..Relation::default() };
        if self.sees("(") {
            let field = |reader: &mut Self| Ok(Field { name: reader.new_name()?, ty: Ty::Unknown });
            alias.columns = self.bracketed(|reader| reader.list(field))?;
        }
        Ok(alias)
    }
}
