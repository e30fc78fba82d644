//! What names mean.

use std::ops::Range;

use crate::diagnostic::Result;
use crate::translate::language::Habit;
use crate::translate::reader::{Cause, Reader};
use crate::translate::ty::Ty;
use crate::translate::value::{Value, draws};

#[derive(Clone, Debug)]
pub struct Field {
    /// Empty where each engine makes up its own.
    pub name: String,
    pub ty: Ty,
}

#[derive(Clone, Debug, Default)]
pub struct Relation {
    pub name: String,
    pub columns: Vec<Field>,
    /// The type of any other column, if there may be others.
    pub rest: Option<Ty>,
    pub was_read: bool,
    /// Whether it is a table that translated SQL did not make.
    pub is_foreign: bool,
    /// Whether its own name also means its only column.
    pub is_scalar: bool,
}

/// A column that a bare name or `*` can mean.
#[derive(Clone)]
pub struct Visible {
    /// `None` for a column that a join shares.
    pub relation: Option<String>,
    pub field: Field,
    /// What stands for a shared column, where the target's join shares none.
    pub sql: Option<String>,
}

impl Visible {
    pub fn of(relation: &Relation, field: &Field) -> Self {
        Self { relation: Some(relation.name.clone()), field: field.clone(), sql: None }
    }
}

pub struct Alias {
    pub name: String,
    pub value: Value,
    pub holds_aggregate: bool,
    /// Whether it only repeats the name of its column.
    pub is_echo: bool,
}

#[derive(Default)]
pub struct Scope {
    pub relations: Vec<Relation>,
    /// In the order of `*`.
    pub visible: Vec<Visible>,
    pub aliases: Vec<Alias>,
    /// Names that have been used as columns of a table whose columns are not known.
    pub presumed: Vec<String>,
    /// Set while a subquery in `FROM` is read that is not `LATERAL`.
    pub hidden: bool,
    /// Set in the clauses where engines disagree on whether an alias hides a column.
    pub after_grouping: bool,
    /// Whether the select list has an `unnest`.
    pub unnests: bool,
    /// Set while the select list is read.
    pub in_list: bool,
    /// A call in the select list that gives rows, and the same as a table.
    pub listed: Option<(Range<usize>, String)>,
    pub has_star: bool,
    pub is_grouped: bool,
    pub inside_aggregate: usize,
    /// How many aggregates and windows, and how many columns, have been read.
    pub aggregates: usize,
    pub columns: usize,
}

impl Relation {
    pub fn of_unknown_columns(ty: Ty) -> Self {
        Self { rest: Some(ty), ..Self::default() }
    }

    /// The type of a column that is listed.
    pub fn type_of(&self, name: &str) -> Option<Ty> {
        self.columns.iter().find(|field| field.name == name).map(|field| field.ty)
    }

    /// Under the name of `alias`, and its names for the first columns.
    pub fn renamed(mut self, alias: &Relation) -> Self {
        if let Some(ty) = self.rest.filter(|_| !alias.columns.is_empty()) {
            self.columns = vec![Field { name: String::new(), ty }; alias.columns.len()];
        }
        self.columns
            .iter_mut()
            .zip(&alias.columns)
            .for_each(|(own, new)| own.name = new.name.clone());
        Self { name: alias.name.clone(), was_read: false, ..self }
    }
}

/// The [`Relation::rest`] of several together. One that has failed speaks for all.
pub fn rest_of(rests: impl IntoIterator<Item = Option<Ty>>) -> Option<Ty> {
    rests.into_iter().flatten().min_by_key(|ty| *ty != Ty::Failed)
}

impl Scope {
    pub fn over(relations: Vec<Relation>) -> Self {
        let mut scope = Self::default();
        relations.into_iter().for_each(|relation| scope.add(relation));
        scope
    }

    pub fn add(&mut self, relation: Relation) {
        self.visible.extend(relation.columns.iter().map(|field| Visible::of(&relation, field)));
        self.relations.push(relation);
    }

    pub fn rest(&self) -> Option<Ty> {
        rest_of(self.relations.iter().map(|relation| relation.rest))
    }

    pub fn has_column(&self, name: &str) -> bool {
        self.visible.iter().any(|it| it.field.name == name)
            || self.presumed.iter().any(|it| it == name)
            || self.relations.iter().any(|it| it.is_scalar && it.name == name)
    }

    fn alias(&self, name: &str) -> Option<&Alias> {
        self.aliases.iter().find(|alias| alias.name == name)
    }
}

impl Reader<'_> {
    pub fn scope_mut(&mut self) -> &mut Scope {
        if self.scopes.is_empty() {
            self.scopes.push(Scope::default());
        }
        let innermost = self.scopes.len() - 1;
        &mut self.scopes[innermost]
    }

    pub fn column(&mut self) -> Result<Value> {
        let start = self.next().start;
        let (mut names, mut spelt) = (vec![], vec![]);
        let is_whole = |reader: &Self, names: &[String]| {
            let is_column = |scope: &Scope| scope.has_column(&names[names.len() - 1]);
            reader.sees_method() && reader.scopes.iter().any(is_column)
        };
        while names.is_empty() || !is_whole(self, &names) && self.eat(".") {
            names.push(self.name()?);
            spelt.push(self.respelt(&names[names.len() - 1]));
        }
        let range = self.since(start);
        if self.sees("(") {
            return Err(self.refusal(range, "a function of a schema"));
        }
        self.scope_mut().columns += 1;
        let value = match (names.as_slice(), spelt.as_slice()) {
            ([.., relation, name], [.., qualifier, column]) => self
                .qualified_type(relation, name)
                .map(|ty| Value::new(format!("{qualifier}.{column}"), ty, range.clone())),
            _ => self.bare(&names[0], &spelt[0], &range)?,
        };
        let value = value.unwrap_or_else(|| self.no_column(range));
        Ok(Value { name: names.pop(), ..self.readable(value) })
    }

    fn no_column(&mut self, range: Range<usize>) -> Value {
        if self.scopes.iter().any(|scope| scope.rest() == Some(Ty::Failed)) {
            return Value::failed(range);
        }
        let error =
            self.refusal(range.clone(), &format!("the name `{}`", &self.text[range.clone()]));
        let note = "it must name one column, whatever the case of its letters";
        self.fail_by(Cause::NoColumn, range, error.note(note))
    }

    /// A column's value, if the target can have such a column and compare it as the source does.
    pub(super) fn readable(&mut self, mut value: Value) -> Value {
        let (range, target) = (value.range.clone(), self.setting.target);
        let is_foreign = |scope: &Scope| scope.relations.iter().any(|it| it.is_foreign);
        match value.ty {
            Ty::Unknown if self.target.has(Habit::CaseBlind) => {
                let error = self.refusal(range.clone(), "a column whose type is not known");
                let note = format!("if it is text, {target} must be told to compare it by case");
                let help =
                    "declare its table in external_models.yaml, and give a decimal its scale";
                return self.fail(range, error.note(note).help(help));
            }
            Ty::Text if self.scopes.iter().any(is_foreign) => self.compare_by_case(&mut value),
            Ty::Span(_) => {}
            ty if !self.target.holds(ty) => {
                let error =
                    self.refusal(range.clone(), &format!("a column of type {}", ty.label()));
                return self.fail(range, error);
            }
            _ => {}
        }
        value
    }

    /// A column as any query of its scope can name it.
    pub(super) fn path(&self, column: &Visible) -> String {
        let names = column.relation.iter().filter(|it| !it.is_empty()).chain([&column.field.name]);
        let path = || names.map(|name| self.identifier(name)).collect::<Vec<_>>().join(".");
        column.sql.clone().unwrap_or_else(path)
    }

    fn qualified_type(&self, relation: &str, name: &str) -> Option<Ty> {
        let named = |it: &&Relation| it.name.eq_ignore_ascii_case(relation);
        let (scope, found) =
            self.scopes.iter().rev().find_map(|it| Some((it, it.relations.iter().find(named)?)))?;
        let mut fields = found.columns.iter().filter(|field| field.name.eq_ignore_ascii_case(name));
        match (fields.next(), fields.next()) {
            _ if scope.hidden || found.name != relation => None,
            (Some(only), None) => Some(only.ty),
            (None, _) => found.rest,
            _ => None,
        }
    }

    fn bare(&mut self, name: &str, spelt: &str, range: &Range<usize>) -> Result<Option<Value>> {
        let reuses = self.source.has(Habit::ReusesAliases);
        let mut presumed = None;
        // A declaration may spell a column in another case, but only if nothing else has the name.
        let is_taken = self
            .scopes
            .iter()
            .any(|it| it.has_column(name) || it.alias(name).is_some_and(|it| !it.is_echo));
        for (outward, scope) in self.scopes.iter().rev().enumerate() {
            let alias = scope.alias(name).filter(|_| outward == 0 && !scope.hidden);
            let differs = alias.is_some_and(|it| !it.is_echo);
            let contested = differs && scope.after_grouping && scope.inside_aggregate == 0;
            let names_table = || scope.relations.iter().any(|relation| relation.name == name);
            let may_hide = self.target.has(Habit::PrefersAliases) && (differs || names_table());
            let mut columns =
                scope.visible.iter().filter(|it| it.field.name.eq_ignore_ascii_case(name));
            let (column, twice) = (columns.next(), columns.next().is_some());
            let is_column = column.is_some() || scope.has_column(name);
            if differs
                && (reuses || column.is_none())
                && (contested && is_column || !is_column && scope.rest() == Some(Ty::Unknown))
            {
                let error = self.refusal(
                    range.clone(),
                    &format!("`{name}`, which may be a column or an alias,"),
                );
                return Err(
                    error.help("put the table's name before the column, or rename the alias")
                );
            }
            match (column, alias) {
                (Some(column), _)
                    if twice || scope.hidden || column.field.name != name && is_taken =>
                {
                    return Ok(None);
                }
                (Some(column), _) if column.sql.is_some() || contested || may_hide => {
                    return Ok(Some(Value::new(self.path(column), column.field.ty, range.clone())));
                }
                (Some(column), _) => {
                    let ty = presumed.unwrap_or(column.field.ty);
                    return Ok(Some(Value::new(spelt, ty, range.clone())));
                }
                (None, Some(alias)) if reuses && !is_column => {
                    if draws(&alias.value.sql) > 0 {
                        return Ok(None);
                    }
                    let value = Value { literal: None, ..alias.value.moved(range.clone()) };
                    return Ok(Some(self.reused(value, alias.holds_aggregate)));
                }
                _ => presumed = presumed.or(scope.rest().filter(|_| !scope.hidden)),
            }
        }
        Ok(self.unlisted(name, spelt, presumed, range))
    }

    /// A name that no table lists: that of a table of one column, or else a column of the `presumed`
    /// type in a table whose columns are not known.
    fn unlisted(
        &mut self,
        name: &str,
        spelt: &str,
        presumed: Option<Ty>,
        range: &Range<usize>,
    ) -> Option<Value> {
        let mut relations = self.scopes.iter().rev().flat_map(|scope| &scope.relations);
        if let Some(scalar) = relations.clone().find(|it| it.name == name).filter(|it| it.is_scalar)
        {
            let column = Visible::of(scalar, &scalar.columns[0]);
            let value = Value::new(self.path(&column), column.field.ty, range.clone());
            return presumed.is_none().then_some(value);
        }
        let ty = presumed?;
        // Beside a table of its name, the target may take it for that table's row.
        let is_hidden = self.target.has(Habit::PrefersAliases)
            && relations.any(|table| table.name == name && table.rest.is_some());
        let sql = if is_hidden { format!("{0}.{0}", self.identifier(name)) } else { spelt.into() };
        self.scope_mut().presumed.push(name.to_owned());
        Some(Value::new(sql, ty, range.clone()))
    }

    /// An alias's expression in the place of its name, where a literal has a type of its own.
    fn reused(&mut self, value: Value, holds_aggregate: bool) -> Value {
        self.scope_mut().aggregates += usize::from(holds_aggregate);
        match value.ty {
            Ty::Literal => Value::new(self.plain_cast(&value.sql, Ty::Text), Ty::Text, value.range),
            _ => value,
        }
    }
}
