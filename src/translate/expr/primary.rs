//! The expressions that no operator splits.

use super::{Form, Level};
use crate::diagnostic::Result;
use crate::dialect::Engine;
use crate::sql::{TokenKind, keywords};
use crate::translate::reader::Reader;
use crate::translate::rules::Likeness;
use crate::translate::ty::Ty;
use crate::translate::value::{Shape, Value};

impl Reader<'_> {
    pub(super) fn primary(&mut self) -> Result<Value> {
        let (word, start) = (self.word(0), self.next().start);
        match self.kind(0) {
            _ if self.sees_element() => self.element(start),
            _ if self.sees_row() => self.row_test(start),
            _ if self.sees_counted_interval() => self.counted_interval(),
            Some(TokenKind::Number) => self.number(),
            Some(TokenKind::String) => self.string(),
            Some(TokenKind::Macro | TokenKind::MacroString) => self.variable(),
            Some(TokenKind::QuotedName) => self.column(),
            Some(TokenKind::Word) => self.worded(&word, start),
            _ if word == "[" => self.array(start),
            _ if self.sees_subquery() => self.scalar_subquery(),
            _ => {
                let inner = self.bracketed(Self::expression)?;
                let range = self.since(start);
                let sql =
                    self.splice(range.clone(), vec![(inner.range.clone(), inner.sql.clone())]);
                Ok(Value { sql, range, shape: Shape::Atom, ..inner })
            }
        }
    }

    fn worded(&mut self, word: &str, start: usize) -> Result<Value> {
        let called = self.sees_at(1, "(");
        if let Some(constant) = self.eat_any(&["null", "true", "false"]) {
            let ty = if constant == "null" { Ty::Null } else { Ty::Boolean };
            return Ok(Value::new(&self.text[self.last()], ty, self.last()));
        }
        match word {
            "case" => self.case(start),
            "cast" | "try_cast" | "safe_cast" if called => self.cast_call(),
            "verbatim" if called => {
                let sql = format!("({})", self.verbatim());
                Ok(Value::new(sql, Ty::Unknown, self.since(start)))
            }
            "exists" if called => {
                let mark = self.edits.len();
                self.at += 1;
                self.bracketed(Self::subquery)?;
                Ok(Value::new(self.take(start, mark), Ty::Boolean, self.since(start)))
            }
            "array" if self.sees_at(1, "[") => self.array(start),
            "array" if self.sees_at(1, "( select") => {
                self.at += 1;
                let rows = self.scalar_subquery()?;
                Ok(self.call_hidden("_array_of", start, vec![rows]))
            }
            "interval" if self.sees_quantity() => self.interval(start),
            _ if called => self.call(),
            _ if self.sees_typed_literal() => self.typed_literal(),
            _ if self.rules.candidates(word).next().is_some() => {
                self.at += 1;
                Ok(self.apply(Form::new(word, self.last(), vec![])))
            }
            _ if self.sees_keyword(word) => Err(self.unknown()),
            _ => self.column(),
        }
    }

    /// A word such as `CURRENT_USER` must not pass for a column of a table that is not declared.
    fn sees_keyword(&self, word: &str) -> bool {
        let name = self.setting.dialect.column_name(word, false);
        (keywords::is_reserved_on(Engine::Postgres, word) || word == "sysdate")
            && !self.sees_at(1, ".")
            && !self.scopes.iter().any(|scope| scope.has_column(&name))
    }

    /// Passes `VERBATIM(…)`, and gives what is in it.
    pub fn verbatim(&mut self) -> String {
        let start = self.tokens[self.at + 1].end();
        self.at += self.closing(1) + 1;
        let inside = start..self.last().start;
        self.splice(inside.clone(), self.marked_tables(&inside))
    }

    pub fn sees_subquery(&self) -> bool {
        self.sees_any(&["( select", "( with", "( values", "( from"])
    }

    pub(super) fn scalar_subquery(&mut self) -> Result<Value> {
        let (start, mark) = (self.next().start, self.edits.len());
        let rows = self.bracketed(Self::subquery)?;
        let (sql, range) = (self.take(start, mark), self.since(start));
        match (rows.columns.as_slice(), rows.rest) {
            ([only], None) => Ok(Value::new(sql, only.ty, range)),
            ([], Some(ty)) => Ok(Value::new(sql, ty, range)),
            _ => Err(self.refusal(range, "a subquery of several columns as a value")),
        }
    }

    fn sees_quantity(&self) -> bool {
        let literal = matches!(self.kind(1), Some(TokenKind::String | TokenKind::Number));
        literal
            || self.sees_at(1, "(")
            || self.sees_at(1, "-") && self.kind(2) == Some(TokenKind::Number)
    }

    fn interval(&mut self, start: usize) -> Result<Value> {
        self.at += 1;
        let quantity = if self.sees("-") { self.above(Level::Sign)? } else { self.primary()? };
        let mut form = Form::new("interval _", 0..0, vec![quantity]);
        let unit = self.word(0);
        if self.rules.knows(&format!("interval _ {unit}")) {
            self.at += 1;
            form.push(&unit);
        }
        Ok(self.apply(Form { range: self.since(start), ..form }))
    }

    fn case(&mut self, start: usize) -> Result<Value> {
        self.at += 1;
        let mark = self.edits.len();
        let mut compared = vec![];
        if !self.sees("when") {
            compared.push(self.expression()?);
        }
        let (mut tests, mut results) = (vec![], vec![]);
        while self.eat("when") {
            match compared.is_empty() {
                true => tests.push(self.predicate()?),
                false => compared.push(self.expression()?),
            }
            self.expect("then")?;
            results.push(self.expression()?);
        }
        if self.eat("else") {
            results.push(self.expression()?);
        }
        self.expect("end")?;
        let range = self.since(start);
        self.unify(&mut compared, Likeness::Equal, &range);
        compared.iter().chain(&tests).for_each(|value| self.put(value));
        let ty = self.unify(&mut results, Likeness::Chosen, &range);
        let form = Form { edits: self.edits.split_off(mark), ..Form::new("", range, results) };
        let digits = self.digits_of_all(&form.operands).map(|mut digits| {
            let ty = self.unify(&mut digits, Likeness::Chosen, &form.range);
            let is_cut = digits.iter().any(|it| it.is_cut);
            Box::new(Value { is_cut, ..self.kept(&form, &digits, ty) })
        });
        let recipe = self.recipe(&searched_case(tests, &form.operands), ty);
        Ok(Value {
            digits,
            recipe: recipe.filter(|_| compared.is_empty()),
            ..self.kept(&form, &form.operands, ty)
        })
    }
}

fn searched_case(tests: Vec<Value>, results: &[Value]) -> Form {
    let (mut form, mut tests) = (Form::new("case", 0..0, vec![]), tests.into_iter());
    for result in results {
        match tests.next() {
            Some(test) => {
                form.push("when");
                form.push_operand(test);
                form.push("then");
            }
            None => form.push("else"),
        }
        form.push_operand(result.clone());
    }
    form.push("end");
    form
}
