//! Lowers expressions.

use std::ops::ControlFlow;

use sqlparser::ast::{self, BinaryOperator as Op, Expr as E};

use super::Lowering;
use crate::dialect::Engine;
use crate::resolve::Type;
use crate::resolve::tree::{Callee, Case, Expr, Literal, Operator, Path};
use crate::sql::{TimeVariable, TokenKind};

impl Lowering<'_> {
    pub(super) fn exprs<'e>(&mut self, exprs: impl IntoIterator<Item = &'e E>) -> Vec<Expr> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    pub(super) fn expr(&mut self, expr: &E) -> Expr {
        self.nested(|this| this.common(expr)).unwrap_or(Expr::Loose(vec![]))
    }

    pub(super) fn data_type(&self, data_type: &ast::DataType) -> Type {
        Type::parse(&data_type.to_string(), self.dialect.engine)
    }

    fn common(&mut self, expr: &E) -> Expr {
        match expr {
            E::Identifier(name) => self.column(std::slice::from_ref(name)),
            E::CompoundIdentifier(names) => self.column(names),
            E::Value(value) => self.literal(value),
            E::Nested(inner) => self.expr(inner),
            E::BinaryOp { .. } => self.chain(expr),
            E::Cast { expr, data_type, .. } => {
                Expr::Cast(Box::new(self.expr(expr)), self.data_type(data_type))
            }
            E::TypedString(typed) => {
                Expr::Cast(Box::new(self.literal(&typed.value)), self.data_type(&typed.data_type))
            }
            E::Function(function) => self.function(function),
            E::Case { operand, conditions, else_result, .. } => {
                let tests = conditions.iter().map(|when| &when.condition);
                let results = conditions.iter().map(|when| &when.result);
                let conditions = self.exprs(operand.as_deref().into_iter().chain(tests));
                let null = Expr::Literal(Literal::Null, self.tokens[0].into());
                let otherwise = else_result.as_ref().map_or(null, |result| self.expr(result));
                let results = [otherwise].into_iter().chain(self.exprs(results)).collect();
                Expr::Case(Box::new(Case { conditions, results }))
            }
            E::Subquery(query) => self.subquery(query),
            E::Exists { subquery, .. } => Expr::Exists(Box::new(self.query(subquery))),
            E::In { expr, target, .. } => self.membership(expr, target),
            E::CompoundFieldAccess { root, access_chain } => self.access(root, access_chain),
            E::Lambda(lambda) => self.arrow(lambda),
            E::Wildcard(_) => Expr::Row(Path::new()),
            E::QualifiedWildcard(name, _) => Expr::Row(self.path(name)),
            _ => match special_form(expr) {
                Some((callee, operands)) => Expr::call(callee, self.exprs(operands)),
                None => self.rare(expr),
            },
        }
    }

    pub(super) fn subquery(&mut self, query: &ast::Query) -> Expr {
        Expr::Subquery(Box::new(self.query(query)))
    }

    pub(super) fn column(&mut self, names: &[ast::Ident]) -> Expr {
        let is_name = |kind| matches!(kind, TokenKind::Word | TokenKind::QuotedName);
        let path: Path = names.iter().map(|name| self.at(name)).collect();
        // A variable of the engine, such as `@@rowcount` or `$1`.
        if names.len() == 1 && !is_name(self.token(names[0].span).kind) {
            return Expr::Literal(Literal::Other, path[0]);
        }
        Expr::Column(path)
    }

    fn literal(&mut self, value: &ast::ValueWithSpan) -> Expr {
        let Some(index) = super::feed::index(value.span.start) else { return Expr::Loose(vec![]) };
        let token = self.tokens[index];
        let text = token.text(self.text);
        let literal = match (&value.value, token.kind) {
            (ast::Value::Null, _) => Literal::Null,
            (ast::Value::Boolean(_), _) => Literal::Boolean,
            (_, TokenKind::Number) => Literal::Number,
            (_, TokenKind::Macro) => {
                TimeVariable::parse(&text[1..]).map_or(Literal::Other, Literal::Time)
            }
            (_, TokenKind::MacroString) => Literal::String,
            (_, TokenKind::String) if text.starts_with(['\'', '"', '$', 'e', 'E']) => {
                Literal::String
            }
            _ => Literal::Other,
        };
        Expr::Literal(literal, token.into())
    }

    fn chain(&mut self, mut expr: &E) -> Expr {
        let mut links = vec![];
        while let E::BinaryOp { left, op, right } = expr {
            links.push((operator(op), right));
            expr = left;
        }
        let first = Box::new(self.expr(expr));
        Expr::Chain(first, links.into_iter().rev().map(|(op, it)| (op, self.expr(it))).collect())
    }

    fn membership(&mut self, value: &E, target: &ast::InTarget) -> Expr {
        let mut operands = vec![self.expr(value)];
        match target {
            ast::InTarget::List(list) => {
                operands.extend(self.exprs(list.iter().filter(|it| !matches!(it, E::Value(_)))));
            }
            ast::InTarget::Subquery(query) => operands.push(self.subquery(query)),
            ast::InTarget::Unnest(list) => operands.push(self.expr(list)),
            ast::InTarget::Table { .. } => self.incomplete = true,
        }
        Expr::call(Callee::Predicate, operands)
    }

    /// `t.a[1].b`, `(a).b` and DuckDB's `a.lower().trim()`.
    fn access(&mut self, root: &E, mut steps: &[ast::AccessExpr]) -> Expr {
        use ast::AccessExpr::{Dot, Subscript};
        if steps.len() > super::MAX_DEPTH - self.depth {
            self.incomplete = true;
            return Expr::Loose(vec![]);
        }
        let mut value = self.expr(root);
        if let (E::Identifier(_) | E::CompoundIdentifier(_), Expr::Column(path)) =
            (root, &mut value)
        {
            while let [Dot(E::Identifier(name)), rest @ ..] = steps {
                path.push(self.at(name));
                steps = rest;
            }
        }
        steps.iter().fold(value, |value, step| match step {
            Dot(E::Identifier(name)) => Expr::Field(Box::new(value), self.at(name)),
            Dot(method) => Expr::Loose(vec![value, self.expr(method)]),
            Subscript(ast::Subscript::Index { index }) => {
                Expr::call(Callee::Index, vec![value, self.expr(index)])
            }
            Subscript(ast::Subscript::Slice { lower_bound, upper_bound, stride }) => {
                let mut operands = vec![value];
                operands
                    .extend(self.exprs([lower_bound, upper_bound, stride].into_iter().flatten()));
                Expr::call(Callee::Slice, operands)
            }
        })
    }

    /// The parser reads DuckDB's JSON operator in `j -> 'a'` as a lambda, which only an argument can be.
    fn arrow(&mut self, lambda: &ast::LambdaFunction) -> Expr {
        let ast::OneOrManyWithParens::One(column) = &lambda.params else {
            return self.lambda(lambda);
        };
        let operator =
            if matches!(*lambda.body, E::Value(_)) { Operator::JsonValue } else { Operator::Other };
        let column = Box::new(self.column(std::slice::from_ref(&column.name)));
        Expr::Chain(column, vec![(operator, self.expr(&lambda.body))])
    }

    pub(super) fn lambda(&mut self, lambda: &ast::LambdaFunction) -> Expr {
        let parameters = lambda.params.iter().map(|it| self.at(&it.name)).collect();
        Expr::Lambda(parameters, Box::new(self.expr(&lambda.body)))
    }

    fn rare(&mut self, expr: &E) -> Expr {
        match expr {
            E::UnaryOp { op: ast::UnaryOperator::Hash, .. } => Expr::Row(Path::new()),
            E::Interval(interval) => {
                Expr::call(Callee::Interval, vec![self.loose(&interval.value)])
            }
            // The parser takes DuckDB's `alias: value` for a path into a variant.
            E::JsonAccess { .. } if self.dialect.engine == Engine::DuckDb => {
                self.incomplete = true;
                Expr::Loose(vec![])
            }
            E::MatchAgainst { columns, .. } => {
                Expr::Loose(columns.iter().map(|name| Expr::Column(self.path(name))).collect())
            }
            _ => self.operands(expr, 1),
        }
    }

    /// The expressions and queries anywhere in a clause that we have no shape for.
    pub(super) fn loose(&mut self, clause: &impl ast::Visit) -> Expr {
        self.operands(clause, 0)
    }

    fn operands(&mut self, node: &impl ast::Visit, level: usize) -> Expr {
        let mut visitor = Operands { lowering: self, level, depth: 0, found: vec![] };
        let _ = node.visit(&mut visitor);
        Expr::Loose(visitor.found)
    }
}

/// Lowers what stands `level` expressions deep.
struct Operands<'l, 'a> {
    lowering: &'l mut Lowering<'a>,
    level: usize,
    depth: usize,
    found: Vec<Expr>,
}

impl Operands<'_, '_> {
    fn enter(&mut self, lower: impl FnOnce(&mut Lowering) -> Expr) -> ControlFlow<()> {
        if self.depth == self.level {
            self.found.push(lower(self.lowering));
        }
        self.depth += 1;
        if self.lowering.incomplete { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn leave(&mut self) -> ControlFlow<()> {
        self.depth -= 1;
        ControlFlow::Continue(())
    }
}

impl ast::Visitor for Operands<'_, '_> {
    type Break = ();

    fn pre_visit_expr(&mut self, expr: &E) -> ControlFlow<()> {
        self.enter(|lowering| lowering.expr(expr))
    }

    fn post_visit_expr(&mut self, _: &E) -> ControlFlow<()> {
        self.leave()
    }

    fn pre_visit_query(&mut self, query: &ast::Query) -> ControlFlow<()> {
        self.enter(|lowering| lowering.subquery(query))
    }

    fn post_visit_query(&mut self, _: &ast::Query) -> ControlFlow<()> {
        self.leave()
    }
}

/// Syntax that is a function of its operands in all but spelling.
fn special_form(expr: &E) -> Option<(Callee, Vec<&E>)> {
    use Callee::{Builtin, Predicate};
    use ast::UnaryOperator::{Minus, Not, Plus};
    fn all<const N: usize>(operands: [Option<&E>; N]) -> Vec<&E> {
        operands.into_iter().flatten().collect()
    }
    Some(match expr {
        E::IsNull(a) | E::IsNotNull(a) => (Callee::IsNull, vec![a]),
        E::IsTrue(a) | E::IsNotTrue(a) | E::IsFalse(a) | E::IsNotFalse(a) => (Predicate, vec![a]),
        E::IsUnknown(a) | E::IsNotUnknown(a) => (Predicate, vec![a]),
        E::IsDistinctFrom(a, b) | E::IsNotDistinctFrom(a, b) => (Predicate, vec![a, b]),
        E::AnyOp { left, right, .. } | E::AllOp { left, right, .. } => {
            (Predicate, vec![left, right])
        }
        E::RLike { expr, pattern, .. } => (Predicate, vec![expr, pattern]),
        E::Like { expr, pattern, escape_char, .. }
        | E::ILike { expr, pattern, escape_char, .. }
        | E::SimilarTo { expr, pattern, escape_char, .. } => {
            (Predicate, all([Some(expr), Some(pattern), escape_char.as_deref()]))
        }
        E::Between { expr, low, high, .. } => (Callee::Between, vec![expr, low, high]),
        E::UnaryOp { op: Not, expr } => (Predicate, vec![expr]),
        E::UnaryOp { op: Plus, expr } => (Callee::Plus, vec![expr]),
        E::UnaryOp { op: Minus, expr } => (Callee::Minus, vec![expr]),
        E::Dictionary(fields) => (Callee::Other, fields.iter().map(|it| &*it.value).collect()),
        E::AtTimeZone { timestamp, time_zone } => (Callee::AtTimeZone, vec![timestamp, time_zone]),
        E::Collate { expr, .. } => (Callee::Collate, vec![expr]),
        E::Extract { field: ast::DateTimeField::Epoch, expr, .. } => (Builtin("epoch"), vec![expr]),
        E::Extract { field: ast::DateTimeField::Julian, expr, .. } => {
            (Builtin("julian"), vec![expr])
        }
        E::Extract { field: ast::DateTimeField::Custom(_), expr, .. } => {
            (Callee::Other, vec![expr])
        }
        E::Extract { expr, .. } => (Builtin("extract"), vec![expr]),
        E::Ceil { expr, .. } => (Builtin("ceil"), vec![expr]),
        E::Floor { expr, .. } => (Builtin("floor"), vec![expr]),
        E::Position { expr, r#in } => (Builtin("position"), vec![expr, r#in]),
        E::Substring { expr, substring_from: from, substring_for: length, .. } => {
            (Builtin("substring"), all([Some(expr), from.as_deref(), length.as_deref()]))
        }
        E::Trim { expr, trim_where, trim_what, trim_characters } => {
            let mut operands = all([Some(expr), trim_what.as_deref()]);
            operands.extend(trim_characters.iter().flatten());
            let name = match trim_where {
                Some(ast::TrimWhereField::Leading) => "ltrim",
                Some(ast::TrimWhereField::Trailing) => "rtrim",
                _ => "trim",
            };
            (Builtin(name), operands)
        }
        E::Overlay { expr, overlay_what: what, overlay_from: from, overlay_for: length } => {
            (Builtin("overlay"), all([Some(expr), Some(what), Some(from), length.as_deref()]))
        }
        E::Array(array) => (Callee::Array, array.elem.iter().collect()),
        E::Tuple(values) => (Callee::Other, values.iter().collect()),
        E::GroupingSets(sets) | E::Cube(sets) | E::Rollup(sets) => {
            (Callee::Other, sets.iter().flatten().collect())
        }
        _ => return None,
    })
}

fn operator(operator: &Op) -> Operator {
    match operator {
        Op::Plus => Operator::Add,
        Op::Minus => Operator::Subtract,
        Op::Multiply => Operator::Multiply,
        Op::Divide => Operator::Divide,
        Op::DuckIntegerDivide => Operator::IntegerDivide,
        Op::Modulo => Operator::Modulo,
        Op::StringConcat => Operator::Concatenate,
        Op::Lt => Operator::Less,
        Op::LtEq => Operator::LessOrEqual,
        Op::Gt => Operator::Greater,
        Op::GtEq => Operator::GreaterOrEqual,
        Op::Eq | Op::NotEq | Op::And | Op::Or | Op::Overlaps | Op::Glob => Operator::Test,
        Op::PGRegexMatch | Op::PGRegexIMatch | Op::PGRegexNotMatch | Op::PGRegexNotIMatch => {
            Operator::Test
        }
        Op::AtArrow | Op::ArrowAt | Op::Question | Op::QuestionAnd | Op::QuestionPipe => {
            Operator::Test
        }
        Op::Arrow | Op::HashArrow => Operator::JsonValue,
        Op::LongArrow | Op::HashLongArrow => Operator::JsonText,
        _ => Operator::Other,
    }
}
