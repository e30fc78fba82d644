//! Binds CTEs, set operations and `VALUES`.

use std::rc::Rc;

use super::Binder;
use super::rows::{Field, Origins, Rest, Rows, Value};
use super::scope::Relation;
use crate::dialect::Engine;
use crate::resolve::tree::{Alias, Body, Cte, Expr, Query, SetOperator};
use crate::resolve::typing::Typing;

/// What becomes of a query's columns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// They are the model's.
    Model,
    /// A query around it reads them by name.
    Table,
    /// Their names do not matter.
    Values,
}

impl<'a> Binder<'_, 'a> {
    pub(super) fn query(&mut self, query: &Query, purpose: Purpose) -> Rows<'a> {
        query.ctes.iter().for_each(|cte| self.cte(cte));
        let rows = match &query.body {
            Body::Select(select) => self.select(select, &query.order_by, purpose),
            body => {
                let rows = self.body(body, purpose);
                let strict = self.on(Engine::Postgres) && matches!(body, Body::Set(..));
                self.order_result(rows, &query.order_by, strict)
            }
        };
        self.origins(&query.limits);
        rows
    }

    /// A query as a table: literals take their default types, and the alias may rename columns.
    pub(super) fn table_query(&mut self, query: &Query, alias: Option<&Alias>) -> Rows<'a> {
        let renamed = alias.is_some_and(|alias| !alias.columns.is_empty());
        let rows = self.query(query, if renamed { Purpose::Values } else { Purpose::Table });
        self.as_table(rows, alias)
    }

    fn as_table(&mut self, mut rows: Rows<'a>, alias: Option<&Alias>) -> Rows<'a> {
        rows.values_mut().for_each(|value| value.typing = self.rules.settle(&value.typing).into());
        if let Some(alias) = alias.filter(|alias| !alias.columns.is_empty()) {
            rows = self.renamed(&rows, alias);
        }
        if self.on(Engine::DuckDb) { numbered(rows) } else { rows }
    }

    /// Applies `AS t (a, b)`, which names columns by position.
    pub(super) fn renamed(&mut self, rows: &Rows<'a>, alias: &Alias) -> Rows<'a> {
        self.read_by_position(rows);
        let mut fields = rows.fields().to_vec();
        let mut unplaced = Origins::new();
        if rows.rest.is_some() {
            unplaced = rows.origins();
            fields.clear();
        }
        for (place, (name, declared)) in alias.columns.iter().enumerate() {
            if place == fields.len() {
                fields.push(Field {
                    value: Value::from_origins(unplaced.clone()),
                    ..Field::default()
                });
            }
            fields[place].name = Some(self.identifier(*name));
            fields[place].respell = self.alias_respelling(*name);
            if let Some(declared) = declared {
                fields[place].value.typing = Typing::Is(declared.clone());
            }
        }
        Rows::new(fields, rows.rest.clone())
    }

    fn cte(&mut self, cte: &Cte) {
        self.identifier(cte.alias.name);
        let outer = self.cte_uses.move_to(Some(cte.id), self.errors.len());
        let rows = if cte.recursive {
            let mark = self.slicer.enter();
            let rows = self.recursive(cte);
            self.slicer.leave(mark, None);
            rows
        } else {
            self.table_query(&cte.query, Some(&cte.alias))
        };
        self.cte_uses.move_to(outer, self.errors.len());
        self.ctes.insert(cte.id, Rc::new(rows));
    }

    /// Binding it once gives its names. It is then bound over its own columns until their lineage
    /// stops growing, since a value may take several rounds to pass from one column to another.
    fn recursive(&mut self, cte: &Cte) -> Rows<'a> {
        self.ctes.remove(&cte.id);
        let (edits, errors, hazards) = (self.mender.mark(), self.errors.len(), self.hazards.len());
        let nested = std::mem::replace(&mut self.recursing, true);
        let mut rows = self.table_query(&cte.query, Some(&cte.alias));
        let mut growing = !nested;
        while growing {
            let assumed = Rc::new(self.assumption(cte, &rows));
            self.mender.rewind(edits);
            self.errors.truncate(errors);
            self.hazards.truncate(hazards);
            self.ctes.insert(cte.id, Rc::clone(&assumed));
            rows = self.table_query(&cte.query, Some(&cte.alias));
            growing = false;
            for (value, assumed) in rows.values_mut().zip(assumed.fields()) {
                value.origins.extend_from_slice(&assumed.value.origins);
                value.tidy();
                growing |= value.origins.len() > assumed.value.origins.len();
                if self.on(Engine::DuckDb) {
                    value.typing = assumed.value.typing.clone();
                }
            }
        }
        self.recursing = nested;
        rows
    }

    /// What a recursive CTE is taken to hold: the lineage found so far, in the first arm's types.
    fn assumption(&mut self, cte: &Cte, so_far: &Rows<'a>) -> Rows<'a> {
        let anchor = match &cte.query.body {
            Body::Set(first, arms) if arms.len() == 1 => {
                self.loosely(|it| it.body(first, Purpose::Values))
            }
            _ => Rows::default(),
        };
        let mut assumed = so_far.clone();
        for (value, first) in assumed.values_mut().zip(anchor.fields()) {
            value.typing =
                self.rules.settle(&first.value.typing).filter(|_| anchor.rest.is_none()).into();
        }
        assumed
    }

    fn body(&mut self, body: &Body, purpose: Purpose) -> Rows<'a> {
        match body {
            Body::Select(select) => self.select(select, &[], purpose),
            Body::Nested(query) => self.query(query, purpose),
            Body::Values(rows) => self.values(rows),
            Body::Set(first, arms) => {
                let by_name =
                    arms.iter().any(|(operator, _)| *operator == SetOperator::UnionByName);
                let first = self.body(first, if by_name { Purpose::Table } else { purpose });
                arms.iter().fold(first, |mut left, (operator, arm)| {
                    let right =
                        self.body(arm, if by_name { Purpose::Table } else { Purpose::Values });
                    self.read_arms(&mut left, *operator, &right);
                    match operator {
                        SetOperator::UnionByName => self.by_name(left, right),
                        _ => self.by_position(left, &right, *operator != SetOperator::Except),
                    }
                })
            }
        }
    }

    /// Only `UNION ALL` leaves each column to itself; the others compare whole rows.
    fn read_arms(&mut self, left: &mut Rows<'a>, operator: SetOperator, right: &Rows<'a>) {
        let apart = operator == SetOperator::UnionAll
            && self.slicer.follows(left)
            && self.slicer.follows(right);
        if !apart {
            self.read_by_position(left);
            return self.read_by_position(right);
        }
        self.inputs.read_in_full(left);
        self.inputs.read_in_full(right);
        for (place, other) in right.fields().iter().enumerate().take(left.fields().len()) {
            let both = self.slicer.unite(left.fields()[place].read, other.read);
            left.set_read(place, both);
        }
    }

    fn by_position(&self, mut left: Rows<'a>, right: &Rows<'a>, gives_values: bool) -> Rows<'a> {
        let aligned = left.rest.is_none() && right.rest.is_none();
        let unknown = Value::default();
        for (place, value) in left.values_mut().enumerate() {
            let other =
                right.fields().get(place).filter(|_| aligned).map_or(&unknown, |it| &it.value);
            self.unite(value, other, gives_values);
        }
        left
    }

    fn by_name(&self, left: Rows<'a>, right: Rows<'a>) -> Rows<'a> {
        let absent =
            |rows: &Rows| Value::of(if rows.is_open() { Typing::Unknown } else { Typing::Null });
        let twin = |field: &Field, rows: &Rows| rows.find(field.name.as_deref()?, true);
        let mut fields = left.fields().to_vec();
        for field in &mut fields {
            let other = twin(field, &right).map(|place| right.fields()[place].value.clone());
            self.unite(&mut field.value, &other.unwrap_or_else(|| absent(&right)), true);
        }
        for mut field in right.fields().iter().filter(|it| twin(it, &left).is_none()).cloned() {
            self.unite(&mut field.value, &absent(&left), true);
            fields.push(field);
        }
        Rows::new(fields, (left.is_open() || right.is_open()).then(Rest::default))
    }

    fn unite(&self, value: &mut Value, other: &Value, gives_values: bool) {
        value.typing = self.rules.united(&value.typing, &other.typing);
        value.role = None;
        if gives_values && !other.origins.is_empty() {
            value.origins.extend_from_slice(&other.origins);
            value.tidy();
        }
    }

    fn values(&mut self, rows: &[Vec<Expr>]) -> Rows<'a> {
        let mut columns: Vec<(Vec<Typing>, Origins)> = vec![];
        for row in rows {
            columns.resize_with(columns.len().max(row.len()), Default::default);
            for (expr, (typings, origins)) in row.iter().zip(&mut columns) {
                let value = self.expr(expr);
                typings.push(value.typing);
                origins.extend(value.origins);
            }
        }
        let field = |(place, (typings, origins)): (usize, (Vec<Typing>, Origins))| Field {
            name: match self.dialect.engine {
                Engine::Postgres => Some(format!("column{}", place + 1).into()),
                Engine::DuckDb => Some(format!("col{place}").into()),
                _ => None,
            },
            value: Value { typing: self.rules.listed(&typings), origins, role: None },
            ..Field::default()
        };
        Rows::new(columns.into_iter().enumerate().map(field).collect(), None)
    }

    /// `ORDER BY` after brackets or a set operation. Some engines let it reach into the arms.
    fn order_result(&mut self, rows: Rows<'a>, keys: &[Expr], strict: bool) -> Rows<'a> {
        if keys.is_empty() {
            return rows;
        }
        let misses = self.misses;
        let (_, scope) = self.scoped(|this| {
            let scope = this.scope();
            scope.add(Relation { rows: Rc::new(rows.clone()), ..Relation::default() });
            scope.definitions = vec![None; rows.fields().len()];
            scope.outputs = rows;
            if strict { this.order_keys(keys) } else { this.loosely(|this| this.order_keys(keys)) }
        });
        if self.misses > misses || scope.outputs.is_open() {
            self.inputs.read_all_in_full();
            self.slicer.give_up();
        }
        scope.outputs
    }
}

/// DuckDB calls a subquery's second `id` `id_1`.
fn numbered(rows: Rows<'_>) -> Rows<'_> {
    let is_first = |(place, field): (usize, &Field)| {
        field.name.as_ref().is_none_or(|name| rows.find(name, true) == Some(place))
    };
    if rows.fields().iter().enumerate().all(is_first) {
        return rows;
    }
    let (fields, rest) = rows.into_parts();
    let mut unique = Rows::new(vec![], rest);
    for mut field in fields {
        if let Some(name) = field.name.as_ref().filter(|name| unique.find(name, true).is_some()) {
            let mut names = (1..).map(|number| format!("{name}_{number}"));
            field.name = names.find(|name| unique.find(name, true).is_none()).map(Into::into);
            field.respell = None;
        }
        unique.push(field);
    }
    unique
}
