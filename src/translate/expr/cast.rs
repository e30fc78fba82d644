//! Casts in their three notations. Rules see the type as a second operand.

use super::{Form, Level};
use crate::diagnostic::Result;
use crate::sql::TokenKind;
use crate::translate::language::Habit;
use crate::translate::reader::Reader;
use crate::translate::ty::Ty;
use crate::translate::value::{Shape, Value};

const CAST: &str = "cast ( _ as _ )";
const PLAIN_CAST: &str = "CAST($1 AS $2)";

impl Reader<'_> {
    pub(super) fn cast_call(&mut self) -> Result<Value> {
        let (start, function) = (self.next().start, self.word(0));
        self.at += 2;
        let operand = self.expression()?;
        self.expect("as")?;
        let (ty, length) = self.type_name()?;
        self.expect(")")?;
        let form =
            Form::new(format!("{function} ( _ as _ )"), self.since(start), vec![operand, ty]);
        Ok(self.written_cast(form, None, length))
    }

    pub(super) fn postfix_cast(&mut self, operand: Value) -> Result<Value> {
        let (ty, length) = self.type_name()?;
        let form = Form::new(CAST, self.since(operand.range.start), vec![operand, ty]);
        let spelling = (!self.target.takes("::")).then_some(PLAIN_CAST);
        let value = self.written_cast(Form { is_operator: true, ..form }, spelling, length);
        Ok(Value {
            shape: if value.shape == Shape::Written { Shape::Atom } else { value.shape },
            ..value
        })
    }

    /// How many words of a type's name come next.
    fn type_words(&self) -> usize {
        let words = |count| (0..count).map(|ahead| self.word(ahead)).collect::<Vec<_>>().join(" ");
        (1..).take_while(|&count| self.source.starts_type(&words(count))).count()
    }

    pub(super) fn sees_typed_literal(&self) -> bool {
        let words = self.type_words();
        let literal = [TokenKind::String, TokenKind::Macro, TokenKind::MacroString];
        words > 0 && self.kind(words).is_some_and(|kind| literal.contains(&kind))
    }

    /// `DATE '2025-03-01'`
    pub(super) fn typed_literal(&mut self) -> Result<Value> {
        let (ty, _) = self.type_name()?;
        let literal = self.primary()?;
        let range = self.since(ty.range.start);
        let is_written = match ty.ty {
            Ty::Timestamp => self.target.takes("typed literals"),
            ty => ty == Ty::Date && !literal.sql.starts_with('@'),
        };
        if literal.ty != Ty::Literal || !is_written {
            return Ok(self.cast(&literal, ty.ty).moved(range));
        }
        Ok(self.apply(Form::new(CAST, range, vec![literal, ty])))
    }

    /// Passes a type, and gives it as an operand, with its length if it has one.
    pub fn type_name(&mut self) -> Result<(Value, Option<u32>)> {
        let (start, words) = (self.next().start, self.type_words());
        if words == 0 {
            return Err(self.refusal(self.next(), &format!("the type `{}`", self.word(0))));
        }
        self.at += words;
        if self.sees("(") {
            self.at += self.closing(0) + 1;
        }
        self.eat("[ ]");
        let (range, written) = (self.since(start), &self.text[self.since(start)]);
        let (ty, length) = self.source.read_type(written);
        let sql = match self.target.write_type(ty) {
            _ if ty == Ty::Numeric => String::new(),
            None if ty == Ty::Interval => String::new(),
            Some(_) if self.target.spells(written, ty) => written.to_owned(),
            Some(name) => name,
            None => return Err(self.refusal(range, &format!("the type `{written}`"))),
        };
        Ok((Value::new(sql, ty, range), length))
    }

    fn written_cast(&mut self, form: Form, spelling: Option<&str>, length: Option<u32>) -> Value {
        let (range, name) = (form.range.clone(), form.operands[0].name.clone());
        let mut value = self.apply_as(form, spelling);
        if let Some(length) = length.filter(|_| self.source.has(Habit::Truncates)) {
            value = self.derive(&format!("left($1, {length})"), &[value], None, range);
        }
        Value { name, ..value }
    }

    /// As the source would cast it.
    pub fn cast(&mut self, value: &Value, ty: Ty) -> Value {
        let name = Value::new(self.target.write_type(ty).unwrap_or_default(), ty, 0..0);
        self.derive("_cast($1, $2)", &[value.clone(), name], None, value.range.clone())
    }

    /// As the target casts it, for a value that the type is known to hold.
    pub fn plain_cast(&self, sql: &str, ty: Ty) -> String {
        match self.target.write_type(ty) {
            Some(name) if ty == Ty::Text && self.target.has(Habit::CaseBlind) => {
                let mut text = Value::new(format!("CAST({sql} AS {name})"), ty, 0..0);
                self.compare_by_case(&mut text);
                text.grouped()
            }
            Some(name) => format!("CAST({sql} AS {name})"),
            None => sql.to_owned(),
        }
    }

    /// Passes `_cast(a, b)`, by which a rule casts `a` to the type of `b`.
    pub(super) fn implied_cast(&mut self) -> Result<Value> {
        let start = self.next().start;
        self.at += 1;
        let operands = self.bracketed(|reader| reader.list(Self::expression))?;
        Ok(self.apply_as(Form::new(CAST, self.since(start), operands), Some(PLAIN_CAST)))
    }

    /// Whether `(n || ' days')::INTERVAL` comes next, where the target can have no such text.
    pub(super) fn sees_counted_interval(&self) -> bool {
        self.sees("(") && !self.target.holds(Ty::Interval) && {
            let close = self.closing(0);
            close > 3 && self.sees_at(close - 2, "||") && self.sees_at(close, ") :: interval")
        }
    }

    pub(super) fn counted_interval(&mut self) -> Result<Value> {
        let start = self.next().start;
        let operands = self.bracketed(|reader| {
            let count = reader.above(Level::Other)?;
            reader.expect("||")?;
            Ok(vec![count, reader.string()?])
        })?;
        self.at += 2;
        Ok(self.apply(Form::new("_counted ( _ , _ )", self.since(start), operands)))
    }
}
