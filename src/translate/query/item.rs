//! The select list.

use super::scope::{Alias, Visible};
use crate::diagnostic::Result;
use crate::dialect::Engine;
use crate::sql::TokenKind;
use crate::translate::language::Habit;
use crate::translate::reader::Reader;
use crate::translate::ty::Ty;
use crate::translate::value::Value;

/// One column of a `SELECT`.
pub struct Item {
    pub name: String,
    pub value: Value,
    /// The edit that holds its expression, unless it comes of a star.
    pub edit: Option<usize>,
    /// Whether `GROUP BY ALL` groups by it.
    pub is_key: bool,
}

/// What `EXCLUDE`, `REPLACE` and `RENAME` ask of a star.
#[derive(Default)]
struct StarOptions {
    excluded: Vec<String>,
    replaced: Vec<(String, Value)>,
    renamed: Vec<(String, String)>,
}

impl Reader<'_> {
    /// Adds the next item's columns. Gives the type of others that it may have.
    pub(super) fn item(&mut self, items: &mut Vec<Item>) -> Result<Option<Ty>> {
        if self.sees("*") || self.sees_at(1, ". *") {
            return self.star(items);
        }
        let prefix = self.prefix_alias()?;
        let counts =
            |reader: &mut Self| (reader.scope_mut().aggregates, reader.scope_mut().columns);
        let (first, before) = (self.at, counts(self));
        let mut value = self.listed_expression()?;
        if value.ty == Ty::Literal && self.source.has(Habit::TypesOutputs) {
            value.ty = Ty::Text;
            self.compare_by_case(&mut value);
        }
        let is_path =
            |kind| matches!(kind, TokenKind::Word | TokenKind::QuotedName | TokenKind::Dot);
        let (holds_aggregate, reads) = (counts(self).0 > before.0, counts(self).1 > before.1);
        let is_column = reads
            && self.tokens[first..self.at].iter().enumerate().all(|(place, it)| {
                is_path(it.kind) && (place % 2 == 1) == (it.kind == TokenKind::Dot)
            });
        let edit = Some(self.edits.len());
        self.put(&value);
        let name = self.output_name(prefix, &value, is_column)?;
        let is_echo = is_column && value.name.as_ref() == Some(&name);
        let alias = Alias { name: name.clone(), value: value.clone(), holds_aggregate, is_echo };
        self.scope_mut().aliases.push(alias);
        items.push(Item { name, value, edit, is_key: reads && !holds_aggregate });
        Ok(None)
    }

    /// Passes an item's alias, or else spells out the name that the source would give it.
    fn output_name(
        &mut self,
        prefix: Option<String>,
        value: &Value,
        is_column: bool,
    ) -> Result<String> {
        if let Some(name) = prefix {
            self.append(format!(" AS {}", self.identifier(&name)));
            return Ok(name);
        } else if self.eat("as") {
            return self.new_name();
        } else if self.sees_bare_alias() {
            self.insert(self.next().start, "AS ".into());
            return self.new_name();
        }
        let name = value.name.clone().unwrap_or_default();
        let spelt = self.identifier(&name);
        let is_named = is_column && value.sql.rsplit('.').next() == Some(&spelt);
        if !name.is_empty() && !is_named {
            self.append(format!(" AS {spelt}"));
        }
        Ok(name)
    }

    /// Passes DuckDB's `name:` before an expression.
    fn prefix_alias(&mut self) -> Result<Option<String>> {
        if !self.sees_at(1, ":") || self.source.engine != Engine::DuckDb {
            return Ok(None);
        }
        let (start, name) = (self.next().start, self.name()?);
        self.at += 1;
        self.remove(start);
        Ok(Some(name))
    }

    fn star(&mut self, items: &mut Vec<Item>) -> Result<Option<Ty>> {
        let (start, mark) = (self.next().start, self.edits.len());
        let qualifier = (!self.sees("*")).then(|| self.new_name()).transpose()?;
        self.at += 1 + usize::from(qualifier.is_some());
        let options = self.star_options()?;
        let (range, scope) = (self.since(start), self.scope_mut());
        scope.has_star = true;
        let relation = scope.relations.iter().find(|it| Some(&it.name) == qualifier.as_ref());
        let (columns, rest) = match relation {
            Some(relation) => (
                relation.columns.iter().map(|it| Visible::of(relation, it)).collect(),
                relation.rest,
            ),
            None if qualifier.is_none() => (scope.visible.clone(), scope.rest()),
            None => return Err(self.refusal(range, "the star of something that is no table")),
        };
        let has_options =
            options.excluded.len() + options.replaced.len() + options.renamed.len() > 0;
        let is_spelt_out = has_options || columns.iter().any(|it| it.relation.is_none());
        let unnamed = columns.iter().any(|it| it.field.name.is_empty());
        if is_spelt_out && (rest == Some(Ty::Unknown) || unnamed) {
            let error = self.refusal(range, "this star, whose columns are not all known,");
            return Err(
                error.help("list the columns, or declare the table in external_models.yaml")
            );
        }
        let mut list = vec![];
        for column in columns {
            let (path, Visible { field, sql, .. }) = (self.path(&column), column);
            if options.excluded.contains(&field.name) {
                continue;
            }
            let column = Value::new(path, field.ty, range.clone());
            let replaced = options.replaced.iter().find(|(name, _)| *name == field.name);
            let renamed = options.renamed.iter().find(|(name, _)| *name == field.name);
            let value = replaced.map_or(column, |(_, value)| value.clone());
            let name = renamed.map_or(field.name, |(_, name)| name.clone());
            list.push(match replaced.is_some() || renamed.is_some() || sql.is_some() {
                true => format!("{} AS {}", value.sql, self.identifier(&name)),
                false => value.sql.clone(),
            });
            items.push(Item { name, value, edit: None, is_key: true });
        }
        if let Some(ty) = rest {
            self.readable(Value::new("", ty, range.clone()));
        }
        if is_spelt_out {
            self.edits.truncate(mark);
            self.edits.push((range, list.join(", ")));
        }
        Ok(rest)
    }

    fn star_options(&mut self) -> Result<StarOptions> {
        let mut options = StarOptions::default();
        if self.sees("exclude") || self.sees("except (") && !self.sees_at(2, "select") {
            self.at += 1;
            options.excluded = self.one_or_list(Self::name)?;
        }
        if self.eat("replace") {
            options.replaced = self.one_or_list(|reader| {
                let value = reader.expression()?;
                reader.expect("as")?;
                Ok((reader.name()?, value))
            })?;
        }
        if self.eat("rename") {
            options.renamed = self.one_or_list(|reader| {
                let name = reader.name()?;
                reader.expect("as")?;
                Ok((name, reader.name()?))
            })?;
        }
        Ok(options)
    }

    fn one_or_list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        match self.sees("(") {
            true => self.bracketed(|reader| reader.list(read)),
            false => Ok(vec![read(self)?]),
        }
    }
}
