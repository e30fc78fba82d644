//! DuckDB's notations for calls: lambdas, list comprehensions and `x.f()`.

use super::Form;
use crate::diagnostic::Result;
use crate::translate::query::{Field, Relation, Scope};
use crate::translate::reader::Reader;
use crate::translate::ty::Ty;
use crate::translate::value::Value;

impl Reader<'_> {
    /// `lambda x: …`, where `form` has the list.
    pub(super) fn lambda(&mut self, form: &mut Form) -> Result<()> {
        self.expect("lambda")?;
        let (name, at) = (self.name()?, self.last());
        self.expect(":")?;
        let member = Value { range: at, ..self.member(&name, &form.operands[0]) };
        let body = self.for_member(&member, Self::expression)?;
        form.push("lambda");
        form.push_operand(member);
        form.push(":");
        form.push_operand(body);
        Ok(())
    }

    /// The index of the `for` in the next brackets, if they hold a comprehension.
    pub(super) fn comprehension_ahead(&self) -> Option<usize> {
        (self.sees("[") && self.rules.knows("_each")).then_some(())?;
        self.level(1).find(|&ahead| self.sees_at(ahead, "for")).map(|ahead| self.at + ahead)
    }

    /// `[… for x in list if …]`, whose `for` is the token `middle`.
    pub(super) fn comprehension(&mut self, middle: usize) -> Result<Value> {
        let (start, first) = (self.next().start, std::mem::replace(&mut self.at, middle + 1) + 1);
        let name = self.name()?;
        self.expect("in")?;
        let list = self.expression()?;
        let member = self.member(&name, &list);
        let test = self.eat("if").then(|| self.for_member(&member, Self::predicate)).transpose()?;
        self.expect("]")?;
        let end = std::mem::replace(&mut self.at, first);
        let body = self.for_member(&member, Self::expression)?;
        self.expect("for")?;
        self.at = end;
        let operands = [list, member, body].into_iter().chain(test).collect();
        Ok(self.call_hidden("_each", start, operands))
    }

    fn member(&self, name: &str, list: &Value) -> Value {
        let ty = match list.ty {
            Ty::Texts => Ty::Text,
            Ty::Ints => Ty::INTEGER,
            Ty::Failed => Ty::Failed,
            _ => Ty::Unknown,
        };
        Value { name: Some(name.into()), ..Value::new(self.identifier(name), ty, 0..0) }
    }

    /// Reads an expression in which the member's name hides any column's.
    fn for_member(
        &mut self,
        member: &Value,
        read: fn(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        let field = Field { name: member.name.clone().unwrap_or_default(), ty: member.ty };
        let members = Relation { columns: vec![field], ..Relation::default() };
        let first = self.at;
        self.scopes.push(Scope::over(vec![members]));
        let (value, scope) = (read(self)?, self.scopes.pop().unwrap_or_default());
        let own =
            self.tokens[first..self.at].iter().filter(|it| it.is(self.text, &member.sql)).count();
        self.scope_mut().columns += scope.columns.saturating_sub(own);
        match scope.aggregates {
            0 => Ok(value),
            _ => Err(self.refusal(value.range, "an aggregate in a lambda")),
        }
    }

    pub fn sees_method(&self) -> bool {
        self.sees(".") && self.sees_at(2, "(") && self.rules.knows("_receiver")
    }

    /// `.f(…)` after its first operand.
    pub(super) fn method(&mut self, receiver: Value) -> Result<Value> {
        let (start, function) = (receiver.range.start, self.word(1));
        self.at += 1;
        if function.starts_with('_') || self.rules.is_aggregate(&function) {
            return Err(self.unknown());
        }
        self.at += 1;
        let mut operands = vec![receiver];
        if !self.eat("( )") {
            operands.extend(self.bracketed(|reader| reader.list(Self::expression))?);
        }
        let meaning =
            format!("{function}(_receiver($1){})", if operands.len() > 1 { ", $rest" } else { "" });
        let value = self.derive(&meaning, &operands, None, self.since(start));
        Ok(self.with_comments(&Form::new("", self.since(start), operands), value))
    }
}
