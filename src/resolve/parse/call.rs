//! Lowers function calls and windows.

use sqlparser::ast::{self, FunctionArg, FunctionArgExpr, FunctionArgOperator as Sign};

use super::Lowering;
use crate::dialect::Engine;
use crate::resolve::tree::{At, Call, Callee, Expr, Operator, Path};

impl Lowering<'_> {
    pub(super) fn callee(&mut self, name: &ast::ObjectName) -> Callee {
        match *self.path(name) {
            [name] => Callee::Named(name),
            _ => Callee::Qualified,
        }
    }

    pub(super) fn function(&mut self, function: &ast::Function) -> Expr {
        let mut name = self.path(&function.name);
        let callee = self.callee(&function.name);
        let mut call = Call { callee, arguments: vec![], modifiers: vec![], window: None };
        let is = |word: &str| matches!(callee, Callee::Named(at) if self.text[at.range()].eq_ignore_ascii_case(word));
        let (counts, collects) = (is("count"), is("array"));
        let picks_columns =
            is("columns") && matches!(self.dialect.engine, Engine::DuckDb | Engine::ClickHouse);
        match &function.args {
            ast::FunctionArguments::None if name.len() == 1 => return Expr::Column(name),
            ast::FunctionArguments::None => {}
            ast::FunctionArguments::Subquery(query) => {
                call.callee = if collects { Callee::ArrayOfRows } else { callee };
                call.arguments.push(self.subquery(query));
            }
            ast::FunctionArguments::List(list) => {
                let is_star =
                    |it: &_| matches!(it, &FunctionArg::Unnamed(FunctionArgExpr::Wildcard));
                let arguments = list.args.iter().filter(|it| !(counts && is_star(it)));
                call.arguments.extend(arguments.map(|argument| self.argument(argument)));
                call.modifiers.extend(list.clauses.iter().map(|clause| self.clause(clause)));
            }
        }
        if picks_columns {
            return Expr::Loose(vec![Expr::Row(Path::new()), Expr::Call(Box::new(call))]);
        }
        // On DuckDB `a.lower()` is `lower(a)`.
        if name.pop().is_some() && !name.is_empty() && self.dialect.engine == Engine::DuckDb {
            call.modifiers.push(Expr::Loose(vec![Expr::Column(name)]));
        }
        if !matches!(function.parameters, ast::FunctionArguments::None) {
            call.modifiers.push(self.loose(&function.parameters));
        }
        call.arguments.extend(self.order_keys(&function.within_group));
        call.modifiers.extend(self.exprs(function.filter.as_deref()));
        match &function.over {
            Some(ast::WindowType::NamedWindow(name)) => call.window = Some(Some(self.at(name))),
            Some(ast::WindowType::WindowSpec(window)) => {
                call.window = Some(window.window_name.as_ref().map(|name| self.at(name)));
                call.modifiers.extend(self.window(window));
            }
            None => {}
        }
        Expr::Call(Box::new(call))
    }

    pub(super) fn argument(&mut self, argument: &FunctionArg) -> Expr {
        match argument {
            FunctionArg::Unnamed(value) => self.argument_value(value),
            // The parser takes the comparison in `count_if(a = 1)` for a named argument.
            FunctionArg::Named { name, arg, operator: Sign::Equals } => {
                let left = Box::new(self.column(std::slice::from_ref(name)));
                Expr::Chain(left, vec![(Operator::Test, self.argument_value(arg))])
            }
            FunctionArg::Named { arg, operator: Sign::RightArrow | Sign::Assignment, .. }
            | FunctionArg::ExprNamed {
                arg, operator: Sign::RightArrow | Sign::Assignment, ..
            } => Expr::call(Callee::Other, vec![self.argument_value(arg)]),
            FunctionArg::Named { name, arg, .. } => {
                Expr::Loose(vec![self.column(std::slice::from_ref(name)), self.argument_value(arg)])
            }
            FunctionArg::ExprNamed { .. } => self.loose(argument),
        }
    }

    fn argument_value(&mut self, value: &FunctionArgExpr) -> Expr {
        match value {
            FunctionArgExpr::Expr(ast::Expr::Lambda(lambda)) => self.lambda(lambda),
            FunctionArgExpr::Expr(expr) => self.expr(expr),
            FunctionArgExpr::QualifiedWildcard(name) => Expr::Row(self.path(name)),
            FunctionArgExpr::Wildcard | FunctionArgExpr::WildcardWithOptions(_) => {
                Expr::Row(Path::new())
            }
        }
    }

    fn clause(&mut self, clause: &ast::FunctionArgumentClause) -> Expr {
        match clause {
            ast::FunctionArgumentClause::OrderBy(keys) => {
                Expr::call(Callee::Other, self.order_keys(keys))
            }
            _ => self.loose(clause),
        }
    }

    pub(super) fn named_window(&mut self, window: &ast::NamedWindowDefinition) -> (At, Vec<Expr>) {
        let keys = match &window.1 {
            ast::NamedWindowExpr::WindowSpec(window) => self.window(window),
            ast::NamedWindowExpr::NamedWindow(_) => vec![],
        };
        (self.at(&window.0), keys)
    }

    fn window(&mut self, window: &ast::WindowSpec) -> Vec<Expr> {
        let mut keys = self.exprs(&window.partition_by);
        keys.extend(self.order_keys(&window.order_by));
        keys.extend(window.window_frame.iter().map(|frame| self.loose(frame)));
        keys
    }
}
