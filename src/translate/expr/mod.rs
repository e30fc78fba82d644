//! Expressions: each is read as a form with operands, and a rule for that form translates it.

mod apply;
mod array;
mod call;
mod cast;
mod convert;
mod lambda;
mod literal;
mod meaning;
mod measure;
mod primary;
mod quotient;
mod replica;
mod row;
mod template;
mod unify;
mod window;

use std::ops::Range;

pub use measure::power_of_ten;
pub use replica::Recipe;
pub use window::Modifiers;

use super::reader::{Edit, Reader};
use super::ty::Ty;
use super::value::{Shape, Value};
use crate::diagnostic::Result;
use crate::sql::TokenKind;

/// An operator or call as written.
pub struct Form {
    /// Its words in lower case, with `_` for each operand.
    key: String,
    range: Range<usize>,
    operands: Vec<Value>,
    /// To the text between the operands.
    edits: Vec<Edit>,
    modifiers: Modifiers,
    /// Whether its operands stand outside any brackets of its own.
    is_operator: bool,
}

/// How tightly an operator binds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Lowest,
    Or,
    And,
    Not,
    Is,
    Comparison,
    Membership,
    Other,
    Sum,
    Product,
    Power,
    Zone,
    Sign,
    Postfix,
}

/// Operators of words, the longer of two that start alike first.
const PHRASES: [(&str, Level); 24] = [
    ("or", Level::Or),
    ("and", Level::And),
    ("is distinct from", Level::Is),
    ("is not distinct from", Level::Is),
    ("is not", Level::Is),
    ("is", Level::Is),
    ("isnull", Level::Is),
    ("notnull", Level::Is),
    ("between symmetric", Level::Membership),
    ("between", Level::Membership),
    ("not between", Level::Membership),
    ("in", Level::Membership),
    ("not in", Level::Membership),
    ("like", Level::Membership),
    ("not like", Level::Membership),
    ("ilike", Level::Membership),
    ("not ilike", Level::Membership),
    ("rlike", Level::Membership),
    ("similar to", Level::Membership),
    ("not similar to", Level::Membership),
    ("div", Level::Product),
    ("at time zone", Level::Zone),
    ("collate", Level::Zone),
    ("[", Level::Postfix),
];

impl Form {
    fn new(key: impl Into<String>, range: Range<usize>, operands: Vec<Value>) -> Self {
        let (key, modifiers) = (key.into(), Modifiers::default());
        Self { key, range, operands, edits: vec![], modifiers, is_operator: false }
    }

    /// For a form that gives an interval: the text of one that it is a multiple of.
    fn span_text(&self) -> Option<String> {
        let values = self.operands.iter().take(if self.key.starts_with("cast ") { 1 } else { 2 });
        let mut spans = values.filter(|it| matches!(it.ty, Ty::Interval | Ty::Literal));
        match (self.key.strip_prefix("interval _ "), spans.next(), spans.next()) {
            (Some(unit), ..) => Some(format!("1 {unit}")),
            (None, Some(only), None) if !self.splits_units() => only.literal.clone(),
            _ => None,
        }
    }

    /// A fraction of a month has days and hours.
    fn splits_units(&self) -> bool {
        let is_fraction =
            |it: &Value| it.ty.scale() > 0 || it.ty == Ty::Double || it.ty.is_inexact();
        self.key == "_ / _" || self.operands.iter().any(is_fraction)
    }

    fn push(&mut self, word: &str) {
        self.key.extend([" ", word]);
    }

    fn push_operand(&mut self, operand: Value) {
        self.push("_");
        self.operands.push(operand);
    }
}

impl Reader<'_> {
    pub fn expression(&mut self) -> Result<Value> {
        self.above(Level::Lowest)
    }

    /// Reads a truth value into the query's edits.
    pub fn condition(&mut self) -> Result<()> {
        let value = self.predicate()?;
        self.put(&value);
        Ok(())
    }

    pub fn predicate(&mut self) -> Result<Value> {
        let value = self.expression()?;
        Ok(match value.ty {
            Ty::Boolean | Ty::Null | Ty::Unknown | Ty::Failed => value,
            _ => self.cast(&value, Ty::Boolean),
        })
    }

    /// An expression whose operators all bind more tightly than `floor`.
    fn above(&mut self, floor: Level) -> Result<Value> {
        self.nested(|reader| {
            let mut left = reader.prefixed()?;
            while let Some((operator, level)) = reader.operator().filter(|(_, it)| *it > floor) {
                if !matches!(operator.as_str(), "::" | "[")
                    && !reader.rules.knows(&format!("_ {operator}"))
                {
                    return Err(reader.unknown());
                }
                reader.at += operator.split(' ').count();
                left = match operator.as_str() {
                    "::" => reader.postfix_cast(left)?,
                    _ => reader.infix(left, &operator, level)?,
                };
            }
            Ok(left)
        })
    }

    fn prefixed(&mut self) -> Result<Value> {
        let start = self.next().start;
        let Some(operator) = self.eat_any(&["not", "-", "+"]) else {
            let mut value = self.primary()?;
            while self.sees_method() {
                value = self.method(value)?;
            }
            return Ok(value);
        };
        let operand = self.above(if operator == "not" { Level::Not } else { Level::Sign })?;
        let unsigned = |it: &&String| operand.ty != Ty::Literal && !it.starts_with('-');
        let literal = operand.literal.as_ref().filter(unsigned).map(|it| format!("-{it}"));
        let (form, nonzero) = (format!("{operator} _"), operand.nonzero);
        let form = Form::new(form, self.since(start), vec![operand]);
        let value = self.apply(Form { is_operator: true, ..form });
        Ok(Value { literal: literal.filter(|_| operator == "-"), nonzero, ..value })
    }

    fn operator(&self) -> Option<(String, Level)> {
        if self.kind(0)? != TokenKind::Operator {
            let phrase = PHRASES.iter().find(|(words, _)| self.sees(words));
            return phrase.map(|&(words, level)| (words.to_owned(), level));
        }
        let symbol = self.word(0);
        let level = match symbol.as_str() {
            "=" | "==" | "<>" | "!=" | "<" | "<=" | ">" | ">=" | "<=>" => Level::Comparison,
            "+" | "-" => Level::Sum,
            "*" | "/" | "//" | "%" => Level::Product,
            "^" | "**" => Level::Power,
            "::" => Level::Postfix,
            ":" => return None,
            _ => Level::Other,
        };
        Some((symbol, level))
    }

    fn infix(&mut self, left: Value, operator: &str, level: Level) -> Result<Value> {
        let (start, mark) = (left.range.start, self.edits.len());
        let mut form = Form::new(format!("_ {operator}"), 0..0, vec![left]);
        match operator.strip_prefix("not ").unwrap_or(operator) {
            "is" | "is not" | "collate" => {
                form.push(&self.word(0));
                self.name()?;
            }
            "isnull" | "notnull" => {}
            "between" | "between symmetric" => {
                form.push_operand(self.above(level)?);
                self.expect("and")?;
                form.push("and");
                form.push_operand(self.above(level)?);
            }
            "[" => self.subscript(&mut form)?,
            "in" if self.sees("[") => form.push_operand(self.primary()?),
            "in" => self.members(&mut form)?,
            _ if self.sees_quantified_array() => return self.quantified_array(form, operator),
            _ if self.sees_any(&["any (", "some (", "all ("]) => {
                form.push(&self.word(0));
                self.at += 1;
                self.members(&mut form)?;
            }
            _ => form.push_operand(self.above(level)?),
        }
        if level == Level::Membership && self.eat("escape") {
            form.push("escape");
            form.push_operand(self.above(level)?);
        }
        let (range, edits) = (self.since(start), self.edits.split_off(mark));
        Ok(self.apply(Form { range, edits, is_operator: true, ..form }))
    }

    /// A subquery, or a list in brackets.
    fn members(&mut self, form: &mut Form) -> Result<()> {
        if self.sees_subquery() {
            form.push_operand(Value { shape: Shape::Rows, ..self.scalar_subquery()? });
            return Ok(());
        }
        let members = self.bracketed(|reader| reader.list(Self::expression))?;
        form.push(&format!("( {} )", vec!["_"; members.len()].join(" , ")));
        form.operands.extend(members);
        Ok(())
    }
}
