//! Binds a `SELECT`, clause by clause.

use super::Binder;
use super::query::Purpose;
use super::rows::{Field, Rest, Rows};
use super::scope::Clause;
use crate::dialect::Engine;
use crate::resolve::mend::{Definition, Projection};
use crate::resolve::slice::Read;
use crate::resolve::tree::{At, Callee, Expr, Item, Literal, Select};
use crate::resolve::typing::Typing;
use crate::resolve::{Type, TypeFamily};

impl<'a> Binder<'_, 'a> {
    pub(super) fn select(
        &mut self,
        select: &Select,
        order_by: &[Expr],
        purpose: Purpose,
    ) -> Rows<'a> {
        self.scoped(|this| this.clauses(select, order_by, purpose)).1.outputs
    }

    fn clauses(&mut self, select: &Select, order_by: &[Expr], purpose: Purpose) {
        if !self.rules.are_known() {
            let alias =
                |item: &Item| if let Item::Value { alias, .. } = item { *alias } else { None };
            self.scope().aliases =
                select.items.iter().filter_map(alias).map(|at| self.name(at)).collect();
        }
        select.from.iter().for_each(|source| self.source(source));
        self.scope().clause = Clause::Items;
        self.windows(select);
        let projections = self.items(select, purpose);
        self.scope().clause = Clause::Filter;
        self.origins(select.filter.as_slice());
        self.scope().clause = Clause::Later;
        select.windows.iter().for_each(|(_, keys)| drop(self.origins(keys)));
        self.origins(&select.conditions);
        for key in &select.group_by {
            self.group_key(key);
        }
        if select.compares_rows {
            self.read_outputs(Self::read_all);
        }
        self.order_keys(&select.distinct_on);
        let tail = self.mender.mark();
        self.origins(select.qualify.as_slice());
        let by_output = self.order_keys(order_by);
        if select.qualify.is_some() && self.on(Engine::Postgres) {
            self.mend_qualify(select, &projections, &by_output, tail);
        }
    }

    /// What each named window reads. It may name aliases, so its errors wait for the select list.
    fn windows(&mut self, select: &Select) {
        let mark = self.mender.mark();
        for (name, keys) in &select.windows {
            let window = (self.name(*name), self.loosely(|this| this.origins(keys)));
            self.scope().windows.push(window);
        }
        self.mender.rewind(mark);
    }

    fn items(&mut self, select: &Select, purpose: Purpose) -> Vec<Projection> {
        let list = self.slicer.list(select);
        let item = |(place, item): (usize, &Item)| {
            let (first, mark) = (self.scope().outputs.fields().len(), self.slicer.enter());
            let projection = self.item(select, place, purpose);
            let is_one = matches!((item, &projection), (Item::Value { .. }, Projection::Fields(_)));
            let part =
                self.slicer.leave(mark, list.filter(|_| is_one).map(|list| (list, place as u32)));
            part.into_iter().for_each(|part| self.scope().outputs.set_read(first, part));
            if std::mem::take(&mut self.scope().multiplies) {
                self.slicer.read(part);
            }
            projection
        };
        let projections = select.items.iter().enumerate().map(item).collect();
        if self.scope().aggregates && select.group_by.is_empty() {
            self.slicer.read(list.map(Read::Aggregation));
        }
        projections
    }

    fn item(&mut self, select: &Select, place: usize, purpose: Purpose) -> Projection {
        let first = self.scope().outputs.fields().len();
        let rows = match &select.items[place] {
            Item::Value { expr, alias } if !self.spreads(expr, *alias) => {
                self.value(select, place, expr, *alias, purpose);
                return Projection::Fields(first..first + 1);
            }
            Item::Value { expr, .. } | Item::Opaque(expr) => {
                Rows::unknown(Rest { input: None, origins: self.expr(expr).origins })
            }
            Item::Star(star) => self.star(star),
        };
        let (fields, rest) = rows.into_parts();
        let projection = match (&select.items[place], &rest, &*self.scope().relations) {
            (_, None, _) => Projection::Fields(first..first + fields.len()),
            (Item::Star(star), _, [only]) if star.qualifier.is_empty() => {
                Projection::Row(only.name.as_ref().map(|name| name.to_string()))
            }
            (Item::Star(star), ..) => {
                Projection::Row(star.qualifier.last().map(|&at| self.name(at).into_owned()))
            }
            _ => Projection::Row(None),
        };
        fields.into_iter().for_each(|field| self.output(field, None));
        rest.into_iter().for_each(|rest| self.leave_open(rest));
        projection
    }

    fn output(&mut self, field: Field<'a>, definition: Option<Definition>) {
        self.scope().outputs.push(field);
        self.scope().definitions.push(definition);
    }

    fn leave_open(&mut self, rest: Rest) {
        let outputs = &mut self.scope().outputs;
        outputs.rest = Some(if outputs.rest.is_none() { rest } else { Rest::default() });
    }

    fn value(
        &mut self,
        select: &Select,
        place: usize,
        expr: &Expr,
        alias: Option<At>,
        purpose: Purpose,
    ) {
        let (errors, mark) = (self.errors.len(), self.mender.mark());
        let mut field = match expr {
            Expr::Column(path) => Field { starred: false, read: None, ..self.column(path) },
            expr => Field { value: self.expr(expr), ..Field::default() },
        };
        field.value.tidy();
        let definition = alias.map(|alias| Definition {
            select: select.keyword,
            place,
            alias,
            edits: mark..self.mender.mark(),
        });
        match alias {
            Some(alias) => self.give_alias(&mut field, alias),
            None => self.give_name(&mut field, expr, (select, place), purpose),
        }
        // A misspelt name must not hide the right one from those who read it.
        if alias.is_none()
            && (self.errors.len() > errors || self.is_unnested_structure(expr, &field))
        {
            self.leave_open(Rest::default());
        }
        self.output(field, definition);
    }

    /// Whether one item gives any number of columns: `COLUMNS(…)`, `(t).*`, a recursive `unnest`.
    fn spreads(&self, expr: &Expr, alias: Option<At>) -> bool {
        let generates = |name: &str| match self.dialect.engine {
            Engine::Spark | Engine::Databricks => {
                ["explode", "posexplode", "inline", "stack", "json_tuple"]
                    .iter()
                    .any(|it| name.starts_with(it))
            }
            Engine::ClickHouse => name == "untuple",
            _ => false,
        };
        match expr {
            Expr::Row(_) => true,
            Expr::Field(_, name) if self.text(*name) == "*" => true,
            Expr::Call(call) if let Some(name) = self.function_name(call) => {
                alias.is_none() && generates(&name)
                    || self.on(Engine::DuckDb) && name == "unnest" && call.arguments.len() > 1
                    || picks_columns(expr)
            }
            expr => picks_columns(expr),
        }
    }

    /// DuckDB's `unnest` spreads a structure over columns, and a list over rows.
    fn is_unnested_structure(&self, expr: &Expr, field: &Field) -> bool {
        let is_element = matches!(&field.value.typing, Typing::Is(known)
            if !matches!(known, Type::Spelt(TypeFamily::Other, _)));
        matches!(expr, Expr::Call(call) if self.on(Engine::DuckDb) && !is_element
            && self.function_name(call).as_deref() == Some("unnest"))
    }

    /// Reads the outputs as `read` does any rows.
    fn read_outputs(&mut self, read: impl FnOnce(&mut Self, &Rows<'a>)) {
        let outputs = std::mem::take(&mut self.scope().outputs);
        read(self, &outputs);
        self.scope().outputs = outputs;
    }

    /// A bare name is a column first, and else an output.
    fn group_key(&mut self, key: &Expr) {
        let blind = self.blind();
        if let Expr::Column(path) = key
            && let [at] = **path
        {
            let (name, scope) = (self.name(at), &*self.scope());
            if scope.matches(scope.all(), &name, blind).next().is_none() && self.output_key(key) {
                return;
            }
        }
        if matches!(key, Expr::Column(_)) || !self.output_key(key) {
            self.expr(key);
        }
    }

    /// A bare name is an output first, and else a column. Tells which keys are outputs.
    pub(super) fn order_keys(&mut self, keys: &[Expr]) -> Vec<bool> {
        let key = |key: &Expr| {
            let is_output = self.output_key(key);
            if !is_output {
                self.expr(key);
            }
            is_output
        };
        keys.iter().map(key).collect()
    }

    /// Reads the outputs that a key names by number, by name or as `ALL`, if it does.
    fn output_key(&mut self, key: &Expr) -> bool {
        let at = match key {
            Expr::Column(path) if path.len() == 1 => path[0],
            Expr::Literal(Literal::Number, at) => {
                let number = self.text(*at).parse().unwrap_or(usize::MAX);
                self.read_outputs(|this, outputs| match outputs.fields().get(..number) {
                    Some(first @ [.., last])
                        if outputs.rest.is_none() && first.iter().all(|it| !it.starred) =>
                    {
                        this.read(last)
                    }
                    _ => this.read_by_position(outputs),
                });
                return true;
            }
            Expr::Row(_) => {
                self.read_outputs(Self::read_by_position);
                return true;
            }
            // `ROLLUP (1, 2)`
            Expr::Call(call) if call.callee == Callee::Other => {
                let is_number = |it: &&Expr| matches!(it, Expr::Literal(Literal::Number, _));
                call.arguments
                    .iter()
                    .filter(is_number)
                    .for_each(|number| _ = self.output_key(number));
                return false;
            }
            _ => return false,
        };
        let (name, blind) = (self.name(at), self.blind());
        let scope = self.scope();
        let place = scope.outputs.find(&name, blind).or_else(|| {
            let is_column = scope.matches(scope.all(), &name, blind).next().is_some();
            if is_column { None } else { scope.outputs.adopt_latent_name(&name) }
        });
        let Some(place) = place else { return false };
        self.identifier(at);
        self.read_outputs(|this, outputs| this.read(&outputs.fields()[place]));
        self.scope().outputs.keep_name(place);
        true
    }

    fn mend_qualify(
        &mut self,
        select: &Select,
        items: &[Projection],
        by_output: &[bool],
        tail: usize,
    ) {
        let (mut fields, rest) = std::mem::take(&mut self.scope().outputs).into_parts();
        let names = self.name_all(&mut fields);
        self.scope().outputs = Rows::new(fields, rest);
        let refusal = self.mender.qualify(select, items, &names, by_output, tail).err();
        self.errors.extend(refusal);
    }
}

/// Whether `COLUMNS(…)` stands anywhere in an expression, which is then repeated for each column.
fn picks_columns(expr: &Expr) -> bool {
    match expr {
        Expr::Loose(exprs) => {
            matches!(exprs.first(), Some(Expr::Row(_))) || exprs.iter().any(picks_columns)
        }
        Expr::Cast(operand, _) | Expr::Field(operand, _) => picks_columns(operand),
        Expr::Call(call) => call.arguments.iter().any(picks_columns),
        Expr::Chain(first, links) => {
            picks_columns(first) || links.iter().any(|link| picks_columns(&link.1))
        }
        Expr::Case(case) => case.conditions.iter().chain(&case.results).any(picks_columns),
        _ => false,
    }
}
