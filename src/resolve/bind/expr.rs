//! Binds expressions.

use smallvec::SmallVec;

use super::Binder;
use super::column::is_bare_word;
use super::query::Purpose;
use super::rows::{Name, Origins, Role, Value, lower};
use super::scope::Clause;
use crate::check::Hazard;
use crate::dialect::Engine;
use crate::resolve::tree::{At, Call, Callee, Case, Expr, Literal, Operator, Query};
use crate::resolve::typing::{Effect, Typing};
use crate::resolve::{Type, TypeFamily};
use crate::sql::{Bound, TimeForm};

type Typings = SmallVec<[Typing; 3]>;

impl<'a> Binder<'_, 'a> {
    pub(super) fn expr(&mut self, expr: &Expr) -> Value {
        match expr {
            Expr::Column(path) => self.column(path).value,
            Expr::Row(qualifier) => {
                let rows = self.starred(qualifier);
                self.read_all(&rows);
                Value::from_origins(rows.origins())
            }
            Expr::Loose(exprs) => Value::from_origins(self.loosely(|this| this.origins(exprs))),
            Expr::Literal(literal, at) => Value {
                role: if let Literal::Time(time) = literal {
                    Some(Role::Time(*time, *at))
                } else {
                    None
                },
                ..Value::of(self.rules.literal(*literal, self.text(*at)))
            },
            Expr::Cast(operand, to) => {
                Value { typing: Typing::Is(to.clone()), ..self.expr(operand) }
            }
            Expr::Call(call) => self.call(call),
            Expr::Chain(first, links) => self.chain(first, links),
            Expr::Case(case) => self.case(case),
            Expr::Field(operand, _) => Value::from_origins(self.expr(operand).origins),
            Expr::Subquery(query) => self.scalar(query),
            Expr::Exists(query) => {
                self.query(query, Purpose::Values);
                Value::of(self.rules.boolean())
            }
            Expr::Lambda(parameters, body) => self.lambda(parameters, body),
        }
    }

    /// Binds expressions whose types do not matter.
    pub(super) fn origins(&mut self, exprs: &[Expr]) -> Origins {
        exprs.iter().flat_map(|expr| self.expr(expr).origins).collect()
    }

    fn scalar(&mut self, query: &Query) -> Value {
        let rows = self.query(query, Purpose::Values);
        self.read_all(&rows);
        match (rows.fields(), &rows.rest) {
            ([only], None) => {
                Value { typing: self.rules.settle(&only.value.typing).into(), ..only.value.clone() }
            }
            _ => Value::from_origins(rows.origins()),
        }
    }

    fn case(&mut self, case: &Case) -> Value {
        let mut origins = self.origins(&case.conditions);
        let mut typings = Typings::new();
        for result in &case.results {
            let value = self.expr(result);
            typings.push(value.typing);
            origins.extend(value.origins);
        }
        Value { typing: self.rules.common(&typings), origins, role: None }
    }

    fn chain(&mut self, first: &Expr, links: &[(Operator, Expr)]) -> Value {
        let mut left = self.expr(first);
        for (operator, right) in links {
            let right = self.expr(right);
            self.compare(&left, *operator, &right);
            let shifts = matches!(operator, Operator::Add | Operator::Subtract);
            left.role = left.role.filter(|role| shifts && matches!(role, Role::Watermark(_)));
            left.typing = self.rules.binary(&left.typing, *operator, &right.typing);
            left.origins.extend(right.origins);
        }
        left
    }

    /// Notes a comparison that is likely to lose rows.
    fn compare(&mut self, left: &Value, operator: Operator, right: &Value) {
        let (low, high, strict) = match operator {
            Operator::Less | Operator::LessOrEqual => (left, right, operator == Operator::Less),
            Operator::Greater | Operator::GreaterOrEqual => {
                (right, left, operator == Operator::Greater)
            }
            _ => return,
        };
        let is_timestamp = matches!(&low.typing, Typing::Is(known)
            if matches!(known.family(), TypeFamily::Timestamp | TypeFamily::TimestampTz));
        let hazard = match (low.role, high.role) {
            (Some(Role::Watermark(at)), _) | (_, Some(Role::Watermark(at))) => {
                (Hazard::EmptyWatermark, at)
            }
            (None | Some(Role::Truncated), Some(Role::Time(time, at)))
                if time.bound == Bound::End
                    && matches!(time.form, TimeForm::Ds | TimeForm::Date) =>
            {
                match (strict, is_timestamp && low.role.is_none()) {
                    (true, _) => (Hazard::BeforeLastDay(time), at),
                    (false, true) => (Hazard::UntilLastMidnight(time), at),
                    (false, false) => return,
                }
            }
            (Some(Role::Time(time, at)), None)
                if strict && time.bound == Bound::Start && self.is_time_column(high) =>
            {
                (Hazard::AfterStart(time), at)
            }
            _ => return,
        };
        self.hazards.push(hazard);
    }

    fn is_time_column(&self, value: &Value) -> bool {
        let time = self.setting.project[self.setting.model].kind.time_column();
        matches!((time, &*value.origins), (Some(time), &[only])
            if self.inputs.column_name(only) == time.column.name)
    }

    /// The parser cannot tell `x -> x + 1` from the JSON operator in `j -> 'a'`. An unused parameter
    /// may be the latter's column.
    fn lambda(&mut self, parameters: &[At], body: &Expr) -> Value {
        let outer = self.parameters.len();
        let names: Vec<_> = parameters.iter().map(|&at| (self.name(at), false)).collect();
        self.parameters.extend(names);
        let mut origins = self.expr(body).origins;
        let used = self.parameters.split_off(outer);
        if let [at] = parameters
            && (!used[0].1 || starts_with_literal(body))
        {
            origins.extend(self.loosely(|this| this.column(&[*at])).value.origins);
        }
        Value::from_origins(origins)
    }

    pub(super) fn function_name(&self, call: &Call) -> Option<Name<'a>> {
        match call.callee {
            Callee::Named(at) => Some(lower(self.text(at).into())),
            Callee::Builtin(name) => Some(name.into()),
            _ => None,
        }
    }

    pub(super) fn arguments(&mut self, call: &Call) -> (Typings, Origins) {
        let values = self.operands(call);
        let origins = values.iter().flat_map(|value| &value.origins).copied().collect();
        (values.into_iter().map(|value| value.typing).collect(), origins)
    }

    fn operands(&mut self, call: &Call) -> Vec<Value> {
        let takes_date_parts = !self.rules.are_known()
            && self
                .function_name(call)
                .is_some_and(|name| name.contains("date") || name.contains("time"));
        let operand = |argument: &Expr| match argument {
            // `DATEADD(day, 1, d)`: only a known column of that name is taken for one.
            Expr::Column(path)
                if takes_date_parts
                    && is_bare_word(self.text(path[0].to(path[path.len() - 1]))) =>
            {
                let field = self.column(path);
                if field.name.is_some() { field.value } else { Value::default() }
            }
            argument => self.expr(argument),
        };
        call.arguments.iter().map(operand).collect()
    }

    fn call(&mut self, call: &Call) -> Value {
        let operands = self.operands(call);
        let mut origins: Origins = operands.iter().flat_map(|it| &it.origins).copied().collect();
        let name = self.function_name(call);
        let role = self.role(call, name.as_deref(), &operands);
        self.note_effect(call, name.as_deref());
        origins.extend(self.origins(&call.modifiers));
        if let Some(window) = call.window.flatten().map(|at| self.name(at)) {
            let windows = self.scopes.last().into_iter().flat_map(|scope| &scope.windows);
            origins.extend(windows.filter(|it| it.0 == window).flat_map(|it| it.1.clone()));
        }
        let typings: Typings = operands.into_iter().map(|value| value.typing).collect();
        let typing = match (name.as_deref(), call.callee, &*typings) {
            (Some("round"), Callee::Named(at), [number, _]) if self.on(Engine::Postgres) => {
                match number {
                    Typing::Is(Type::Real | Type::Double) => self.mender.round_exactly(at, true),
                    Typing::Unknown => self.mender.round_exactly(at, false),
                    _ => {}
                }
                self.rules.function("round", &typings)
            }
            (Some("generate_series" | "range"), ..) if self.on(Engine::DuckDb) => Typing::Unknown,
            (Some(name), ..) => self.rules.function(name, &typings),
            (_, Callee::Plus | Callee::Minus, [operand]) => {
                self.rules.signed(operand, call.callee == Callee::Minus)
            }
            _ => self.rules.form(call.callee, &typings),
        };
        Value { typing, origins, role }
    }

    fn note_effect(&mut self, call: &Call, name: Option<&str>) {
        let effect = match (call.callee, name) {
            _ if call.window.is_some() => Effect::None,
            (Callee::Named(_), Some(name)) => self.rules.effect(name),
            (Callee::Qualified, _) => Effect::Any,
            _ => Effect::None,
        };
        if let Some(scope) = self.scopes.last_mut().filter(|scope| scope.clause == Clause::Items) {
            scope.aggregates |= effect == Effect::Aggregates;
            scope.multiplies |= effect == Effect::Any;
        }
    }

    fn role(&mut self, call: &Call, name: Option<&str>, operands: &[Value]) -> Option<Role> {
        match (call.callee, operands) {
            (Callee::Between, [value, low, high]) => {
                self.compare(low, Operator::LessOrEqual, value);
                self.compare(value, Operator::LessOrEqual, high);
            }
            (Callee::Named(at), [value]) if matches!(name, Some("max" | "min")) => {
                let own = |input| self.inputs.get(input).model == Some(self.setting.model);
                let of_own_table = matches!(*value.origins, [only] if own(only.input));
                return of_own_table.then_some(Role::Watermark(at));
            }
            (Callee::Named(_), _) if name == Some("date_trunc") => return Some(Role::Truncated),
            (Callee::IsNull, [Value { role: Some(Role::Watermark(at)), .. }]) => {
                self.hazards.push((Hazard::GuardedWatermark, *at));
            }
            _ => {}
        }
        None
    }
}

fn starts_with_literal(expr: &Expr) -> bool {
    match expr {
        Expr::Chain(first, _) | Expr::Cast(first, _) => starts_with_literal(first),
        Expr::Call(call) => call.arguments.first().is_some_and(starts_with_literal),
        expr => matches!(expr, Expr::Literal(..)),
    }
}
