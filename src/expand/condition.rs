//! Works out conditions and `@EVAL` at build time. Values have Python's meanings, as they do in
//! Vulcan: `7 / 2` is 3.5, `1 = '1'` is false, and NULL, zero and `''` are not true.

use std::cmp::Ordering;

use sqlparser::ast::{
    self, BinaryOperator, Expr, FunctionArg, FunctionArgExpr, FunctionArguments, UnaryOperator,
};
use sqlparser::dialect::{Dialect, GenericDialect, MySqlDialect};
use sqlparser::parser::Parser;

use super::constant::{Constant, Problem};
use super::depth::check_expression;
use super::halt::Outcome;
use super::mask::{masked, refuse_mask};
use super::scope::{Locals, Scope};
use super::value::Fragment;
use crate::diagnostic::{Diagnostic, Result};
use crate::source::Span;
use crate::sql::Sql;

impl Scope<'_> {
    pub fn condition(&self, written: Fragment, locals: Locals) -> Outcome<bool> {
        Ok(self.constant(written, locals)?.is_true())
    }

    pub fn constant(&self, written: Fragment, locals: Locals) -> Outcome<Constant> {
        let span = written.span();
        let sql = self.evaluate(written, locals)?.into_argument(&span);
        let has_variables = written.text()[written.range()].contains('@');
        Ok(sql.map_or(Ok(Constant::Null), |sql| self.compute(&sql, &span, has_variables))?)
    }

    /// The value of expanded SQL. Where variables went into it, a bare name may be their value,
    /// as in `@region = eu`.
    pub fn compute(&self, sql: &Sql, span: &Span, names: bool) -> Result<Constant> {
        let engine = self.engine();
        if sql.as_str().contains('@') {
            refuse_mask(masked(sql, engine).as_str(), "decide a macro's condition", span)?;
        }
        check_expression(sql, 0..sql.as_str().len(), engine)?;
        let dialect: &dyn Dialect =
            if engine.lexical().name_quotes == b"`" { &MySqlDialect {} } else { &GenericDialect };
        let value = parse(sql, dialect).and_then(|expr| Calculator { names }.value(&expr));
        value.map_err(|problem| problem.at(span))
    }
}

fn parse(sql: &Sql, dialect: &dyn Dialect) -> Result<Expr, Problem> {
    let parsed = Parser::new(dialect).try_with_sql(sql.as_str()).and_then(|mut parser| {
        let expr = parser.parse_expr()?;
        parser.expect_token(&sqlparser::tokenizer::Token::EOF).map(|_| expr)
    });
    parsed.map_err(|_| Problem::Other(format!("`{:.80}` is not an expression", sql.as_str())))
}

impl Problem {
    fn at(self, span: &Span) -> Diagnostic {
        match self {
            Self::Column(name) => {
                Diagnostic::error(format!("`{name}` is a name, and has no value at build time"))
                    .at(span)
                    .help("use `CASE` to test a column; for a variable write `@name`, and `@'@name'` for its text")
            }
            Self::Other(reason) => {
                Diagnostic::error(format!("this cannot be worked out at build time: {reason}")).at(span)
            }
        }
    }
}

struct Calculator {
    names: bool,
}

impl Calculator {
    fn value(&self, expr: &Expr) -> Result<Constant, Problem> {
        let is = |truth: bool| Ok(Constant::Bool(truth));
        match expr {
            Expr::Value(literal) => literal_value(&literal.value),
            Expr::Nested(inner) => self.value(inner),
            Expr::Identifier(_) | Expr::CompoundIdentifier(_) if self.names => {
                Ok(Constant::Name(expr.to_string()))
            }
            Expr::Identifier(_) | Expr::CompoundIdentifier(_) => {
                Err(Problem::Column(expr.to_string()))
            }
            Expr::Tuple(items) | Expr::Array(ast::Array { elem: items, .. }) => {
                self.values(items).map(Constant::List)
            }
            Expr::UnaryOp { op: UnaryOperator::Not, expr } => is(!self.value(expr)?.is_true()),
            Expr::UnaryOp { op: UnaryOperator::Plus, expr } => self.value(expr),
            Expr::UnaryOp { op: UnaryOperator::Minus, expr } => {
                Constant::Int(0).arithmetic('-', self.value(expr)?)
            }
            Expr::BinaryOp { left, op, right } => self.binary(self.value(left)?, op, right),
            Expr::IsNull(inner) => is(self.value(inner)? == Constant::Null),
            Expr::IsNotNull(inner) => is(self.value(inner)? != Constant::Null),
            Expr::IsTrue(inner) => is(self.value(inner)? == Constant::Bool(true)),
            Expr::IsNotTrue(inner) => is(self.value(inner)? != Constant::Bool(true)),
            Expr::IsFalse(inner) => is(self.value(inner)? == Constant::Bool(false)),
            Expr::IsNotFalse(inner) => is(self.value(inner)? != Constant::Bool(false)),
            Expr::In { expr, target: ast::InTarget::List(list), negated, .. } => {
                is(self.value(expr)?.is_in(&self.values(list)?)? != *negated)
            }
            Expr::Between { expr, negated, low, high } => {
                let value = self.value(expr)?;
                let above = value.compare(&self.value(low)?, Ordering::is_ge)?.is_true();
                is((above && value.compare(&self.value(high)?, Ordering::is_le)?.is_true())
                    != *negated)
            }
            Expr::Like { negated, expr, pattern, escape_char: None, .. } => {
                is(self.value(expr)?.is_like(&self.value(pattern)?, false)? != *negated)
            }
            Expr::ILike { negated, expr, pattern, escape_char: None, .. } => {
                is(self.value(expr)?.is_like(&self.value(pattern)?, true)? != *negated)
            }
            Expr::Cast { expr, data_type, .. } => self.value(expr)?.cast(&data_type.to_string()),
            Expr::Trim { expr, trim_what: None, trim_characters: None, .. } => {
                Constant::call("trim", &[self.value(expr)?])
            }
            Expr::Substring { expr, substring_from, substring_for, .. } => {
                let given = [Some(expr), substring_from.as_ref(), substring_for.as_ref()];
                Constant::call(
                    "substring",
                    &self.values(given.into_iter().flatten().map(|expr| &**expr))?,
                )
            }
            Expr::Case { operand, conditions, else_result, .. } => {
                self.case(operand.as_deref(), conditions, else_result.as_deref())
            }
            Expr::Function(function) => self.function(function),
            _ => Err(unsupported(expr)),
        }
    }

    fn values<'e>(
        &self,
        exprs: impl IntoIterator<Item = &'e Expr>,
    ) -> Result<Vec<Constant>, Problem> {
        exprs.into_iter().map(|expr| self.value(expr)).collect()
    }

    fn binary(
        &self,
        left: Constant,
        operator: &BinaryOperator,
        right: &Expr,
    ) -> Result<Constant, Problem> {
        use BinaryOperator as Op;
        let compare = |test| left.compare(&self.value(right)?, test);
        match operator {
            Op::And | Op::Or if left.is_true() == (*operator == Op::Or) => Ok(left),
            Op::And | Op::Or => self.value(right),
            Op::Eq => left.equals(&self.value(right)?, true),
            Op::NotEq => left.equals(&self.value(right)?, false),
            Op::Lt => compare(Ordering::is_lt),
            Op::LtEq => compare(Ordering::is_le),
            Op::Gt => compare(Ordering::is_gt),
            Op::GtEq => compare(Ordering::is_ge),
            Op::Plus => left.arithmetic('+', self.value(right)?),
            Op::Minus => left.arithmetic('-', self.value(right)?),
            Op::Multiply => left.arithmetic('*', self.value(right)?),
            Op::Divide => left.arithmetic('/', self.value(right)?),
            Op::Modulo => left.arithmetic('%', self.value(right)?),
            Op::StringConcat => Constant::call("concat", &[left, self.value(right)?]),
            _ => Err(unsupported(operator)),
        }
    }

    fn case(
        &self,
        operand: Option<&Expr>,
        branches: &[ast::CaseWhen],
        otherwise: Option<&Expr>,
    ) -> Result<Constant, Problem> {
        let operand = operand.map(|operand| self.value(operand)).transpose()?;
        for branch in branches {
            let test = self.value(&branch.condition)?;
            let test =
                operand.as_ref().map_or(Ok(test.clone()), |operand| operand.equals(&test, true))?;
            if test.is_true() {
                return self.value(&branch.result);
            }
        }
        otherwise.map_or(Ok(Constant::Null), |otherwise| self.value(otherwise))
    }

    fn function(&self, function: &ast::Function) -> Result<Constant, Problem> {
        let FunctionArguments::List(list) = &function.args else {
            return Err(unsupported(function));
        };
        let arguments = list.args.iter().map(|argument| match argument {
            FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => self.value(expr),
            _ => Err(unsupported(argument)),
        });
        Constant::call(
            &function.name.to_string().to_lowercase(),
            &arguments.collect::<Result<Vec<_>, _>>()?,
        )
    }
}

fn literal_value(literal: &ast::Value) -> Result<Constant, Problem> {
    match literal {
        ast::Value::Null => Ok(Constant::Null),
        ast::Value::Boolean(truth) => Ok(Constant::Bool(*truth)),
        ast::Value::Number(digits, _) => {
            Constant::number(digits).ok_or_else(|| unsupported(literal))
        }
        _ => literal.clone().into_string().map(Constant::Text).ok_or_else(|| unsupported(literal)),
    }
}

fn unsupported(what: impl ToString) -> Problem {
    Problem::Other(format!("only the engine can evaluate `{:.80}`", what.to_string()))
}
