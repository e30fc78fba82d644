//! Binds `FROM` clauses.

use std::ops::Range;
use std::rc::Rc;

use super::Binder;
use super::rows::{Field, Name, Origins, Rest, Rows, Value};
use super::scope::{Clause, Relation, Slot};
use crate::dialect::Engine;
use crate::project::{Model, ModelId};
use crate::resolve::Type;
use crate::resolve::slice::Read;
use crate::resolve::tree::{Alias, At, Call, Expr, Factor, FactorKind, Join, Shared, Side, Source};
use crate::resolve::typing::Typing;
use crate::sql::{Lexer, TableName};

impl<'a> Binder<'_, 'a> {
    pub(super) fn source(&mut self, source: &Source) {
        let start = self.scope().relations.len();
        self.factor(&source.first);
        for join in &source.joins {
            let right = self.scope().relations.len();
            self.factor(&join.right);
            self.join(join, start..right);
        }
    }

    pub(super) fn this_model(&mut self) -> Relation<'a> {
        let id = self.setting.model;
        let name = &self.setting.project[id].name;
        Relation { name: Some(name.table.as_str().into()), ..self.table(name, Some(id)) }
    }

    fn table(&mut self, name: &'a TableName, model: Option<ModelId>) -> Relation<'a> {
        let project = self.setting.project;
        let name = model.map_or(name, |id| &project[id].name);
        let columns = model.and_then(self.setting.known);
        let open = columns.is_none() || model.is_some_and(|id| alters_itself(&project[id]));
        let own = model.filter(|&id| !project[id].kind.is_external());
        self.slicer.read(own.map(if open { Read::Whole } else { Read::Rows }));
        // From run to run, any column of a model that reads itself can become any other.
        if model == Some(self.setting.model) {
            self.slicer.give_up();
        }
        let input = self.inputs.add(name, model, columns.unwrap_or_default(), open, own);
        let rows = Rc::clone(&self.inputs.get(input).rows);
        Relation { rows, ..Relation::default() }
    }

    fn factor(&mut self, factor: &Factor) {
        let alias = factor.alias.as_ref();
        let anonymous = |rows| Relation { rows: Rc::new(rows), ..Relation::default() };
        let mut relation = match &factor.kind {
            FactorKind::Table(index, path) => self.named_table(*index, path),
            FactorKind::ThisModel(at) => {
                Relation { name: Some(self.name(*at)), ..self.this_model() }
            }
            FactorKind::Cte(id, at) => {
                self.cte_uses.read(*id);
                let rows = self.ctes.get(id).cloned();
                let rows = rows.unwrap_or_else(|| Rc::new(Rows::unknown(Rest::default())));
                Relation { name: Some(self.identifier(*at)), rows, ..Relation::default() }
            }
            FactorKind::Subquery { query, lateral, close } => {
                let sealed = self.on(Engine::Postgres) && !lateral;
                self.scope().clause = if sealed { Clause::Sealed } else { Clause::From };
                let rows = self.table_query(query, alias);
                self.scope().clause = Clause::From;
                close.iter().for_each(|&close| self.mender.alias_subquery(close));
                let unnamed = self.on(Engine::DuckDb).then(|| "unnamed_subquery".into());
                let name = alias.map(|alias| self.identifier(alias.name)).or(unnamed);
                return self.add(Relation { name, ..anonymous(rows) });
            }
            FactorKind::Function { call, ordinality } => {
                let rows = self.table_function(call, *ordinality, alias);
                Relation { name: self.function_name(call), ..anonymous(rows) }
            }
            FactorKind::Joined(source) if alias.is_none() => return self.source(source),
            FactorKind::Joined(source) => anonymous(self.scoped(|it| it.source(source)).1.star(0)),
            FactorKind::Opaque(input, exprs) => return self.opaque(input.as_deref(), exprs, alias),
        };
        if let Some(alias) = alias {
            relation.name = Some(self.identifier(alias.name));
            if !alias.columns.is_empty() {
                relation.rows = Rc::new(self.renamed(&relation.rows, alias));
            }
        }
        self.add(relation);
    }

    fn add(&mut self, relation: Relation<'a>) {
        self.mender.note_relation(relation.name.clone());
        self.scope().add(relation);
    }

    fn named_table(&mut self, index: usize, path: &[At]) -> Relation<'a> {
        let table = &self.tables[index];
        self.identifier(path[0]);
        // BigQuery and Redshift read an array as a table: `FROM orders AS o, o.items`.
        let nested = !self.rules.are_known() && path.len() > 1 && table.model.is_none();
        if nested && self.is_relation(path[0]) {
            let origins = self.loosely(|this| this.column(path)).value.origins;
            let rows = Rc::new(Rows::unknown(Rest { input: None, origins }));
            return Relation {
                name: Some(table.name.table.as_str().into()),
                rows,
                ..Relation::default()
            };
        }
        Relation {
            name: Some(table.name.table.as_str().into()),
            table: (!table.aliased).then_some(index),
            ..self.table(&table.name, table.model)
        }
    }

    /// `PIVOT` and its like: the input is read in full, and keeps its name unless given another.
    fn opaque(&mut self, input: Option<&Factor>, exprs: &[Expr], alias: Option<&Alias>) {
        let (origins, inner) = self.scoped(|this| {
            input.iter().for_each(|input| this.factor(input));
            this.origins(exprs)
        });
        self.read_all(&inner.star(0));
        let origins = if input.is_some() { Origins::new() } else { origins };
        let mut rows = Rows::unknown(Rest { input: None, origins });
        let mut name = inner.relations.into_iter().next().and_then(|relation| relation.name);
        if let Some(alias) = alias {
            rows = self.renamed(&rows, alias);
            name = Some(self.identifier(alias.name));
        }
        self.add(Relation { name, rows: Rc::new(rows), ..Relation::default() });
    }

    /// Only series and the elements of a plain array have columns that we can list.
    fn table_function(&mut self, call: &Call, ordinality: bool, alias: Option<&Alias>) -> Rows<'a> {
        let function = self.function_name(call).unwrap_or_default();
        let listable =
            self.rules.are_known() && ["unnest", "generate_series", "range"].contains(&&*function);
        let (typings, origins) =
            if listable { self.arguments(call) } else { self.loosely(|this| this.arguments(call)) };
        let typing = self.rules.function(&function, &typings);
        // PostgreSQL spreads an element of a composite type over columns.
        let is_scalar = function != "unnest"
            || matches!(&typing, Typing::Is(element) if !matches!(element, Type::Spelt(..)));
        // On DuckDB the column then answers to the alias and to the function's name.
        let has_two_names =
            self.on(Engine::DuckDb) && alias.is_some_and(|it| it.columns.is_empty());
        if !listable || !is_scalar || has_two_names {
            return Rows::unknown(Rest { input: None, origins });
        }
        let name = alias.map_or(function, |alias| self.name(alias.name));
        let field = |name, value| Field { name: Some(name), value, ..Field::default() };
        let mut fields = vec![field(name, Value { typing, origins, role: None })];
        fields.extend(
            ordinality.then(|| field("ordinality".into(), Value::of(Typing::Is(Type::BigInt)))),
        );
        Rows::new(fields, None)
    }

    fn join(&mut self, join: &Join, left: Range<usize>) {
        let right = left.end..self.scope().relations.len();
        self.scope().join_start = left.start;
        self.origins(&join.on);
        self.scope().join_start = 0;

        let names: Vec<_> = match &join.shared {
            Shared::Using(names) => {
                names.iter().map(|&at| (self.identifier(at), Some(at))).collect()
            }
            Shared::Natural => self.common_names(&left, &right).map(|name| (name, None)).collect(),
        };
        if !names.is_empty() {
            self.merge(names, [left.clone(), right.clone()], join.side);
        }
        let hidden = match join.side {
            Side::OnlyLeft => right,
            Side::OnlyRight => left,
            _ => return,
        };
        let scope = self.scope();
        scope.relations[hidden.clone()].iter_mut().for_each(|relation| relation.hidden = true);
        scope.columns.retain(|(relation, _)| !hidden.contains(relation));
    }

    /// A new column in either table could change what a natural join compares.
    fn common_names(
        &mut self,
        left: &Range<usize>,
        right: &Range<usize>,
    ) -> impl Iterator<Item = Name<'a>> + use<'a> {
        let (blind, both) = (self.blind(), self.scope().star(left.start));
        self.read_all(&both);
        let scope = &*self.scope();
        let slots = scope.columns.iter().filter(|(relation, _)| left.contains(relation));
        let names = slots.filter_map(|&slot| scope.field(slot).name.clone());
        let shared = |name: &Name| scope.matches(right.clone(), name, blind).next().is_some();
        names.filter(shared).collect::<Vec<_>>().into_iter()
    }

    /// Replaces the columns that both sides share by one each.
    fn merge(&mut self, names: Vec<(Name<'a>, Option<At>)>, sides: [Range<usize>; 2], side: Side) {
        let mut merged = Rows::default();
        let mut replaced = vec![];
        for (name, at) in names {
            let [(slot, left), (_, right)] = sides.clone().map(|side| self.take(&name, at, side));
            let mut origins = Origins::new();
            if !matches!(side, Side::Right | Side::OnlyRight) {
                origins.extend_from_slice(&left.value.origins);
            }
            if !matches!(side, Side::Left | Side::OnlyLeft) {
                origins.extend_from_slice(&right.value.origins);
            }
            let typing = self.rules.joined(&left.value.typing, side, &right.value.typing);
            let value = Value { typing, origins, role: None };
            merged.push(Field {
                name: Some(name),
                value,
                respell: left.respell,
                ..Field::default()
            });
            replaced.push(slot);
        }
        let stays_in_place = self.on(Engine::DuckDb) || self.on(Engine::ClickHouse);
        let scope = self.scope();
        let start = scope.columns.iter().position(|(relation, _)| *relation >= sides[0].start);
        let joined = scope.columns.split_off(start.unwrap_or(scope.columns.len()));
        let place = scope.relations.len();
        let mut moved =
            replaced.iter().enumerate().filter(|(_, slot)| !stays_in_place || slot.is_none());
        scope.columns.extend(moved.by_ref().map(|(field, _)| (place, field)));
        for slot in joined {
            if !scope.relations[slot.0].merged.contains(&slot.1) {
                scope.columns.push(slot);
            } else if stays_in_place {
                let field = replaced.iter().position(|replaced| *replaced == Some(slot));
                scope.columns.extend(field.map(|field| (place, field)));
            }
        }
        scope.relations.push(Relation {
            rows: Rc::new(merged),
            is_join: true,
            ..Relation::default()
        });
    }

    /// Reads one side's column of a `USING`, and takes it out of sight.
    fn take(
        &mut self,
        name: &str,
        at: Option<At>,
        side: Range<usize>,
    ) -> (Option<Slot>, Field<'a>) {
        let blind = self.blind();
        let slots: Vec<_> = self.scope().matches(side.clone(), name, blind).collect();
        for &slot in &slots {
            self.read_slot(self.scopes.len() - 1, slot);
            self.scope().relations[slot.0].merged.push(slot.1);
        }
        if let Some(&slot) = slots.first() {
            return (Some(slot), self.scope().field(slot).clone());
        }
        let value = match self.scope().rest(side.clone()) {
            Some(rest) => self.inputs.unlisted(&rest, name),
            None => {
                let depth = self.scopes.len() - 1;
                at.into_iter().for_each(|at| self.unknown_column(at, depth, side.clone()));
                Value::default()
            }
        };
        (None, Field { value, ..Field::default() })
    }
}

/// Whether a statement after the query may give the table columns that the query does not.
fn alters_itself(model: &Model) -> bool {
    model.body.post_statements.iter().any(|statement| {
        let text = statement.text.as_str();
        let has = |word| Lexer::new(text, model.dialect.engine).any(|token| token.is(text, word));
        has("alter") && (has("add") && !has("constraint") && !has("key") || has("column"))
    })
}
