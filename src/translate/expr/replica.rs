//! PostgreSQL's own value of what is computed from quotients.
//!
//! It rounds each quotient to some places, so that `1.0 / 30 * 30` is less than 1. Where such a value
//! is rounded or compared, and no cheaper way is exact, the target retraces those steps in decimals.

use std::rc::Rc;

use super::meaning::meaning_of;
use super::{Form, Modifiers};
use crate::translate::reader::Reader;
use crate::translate::ty::Ty;
use crate::translate::value::Value;

/// The forms that are exact on decimals, by how their keys start.
const EXACT: [&str; 13] = [
    "_ + _",
    "_ - _",
    "_ * _",
    "- _",
    "abs (",
    "case ",
    "coalesce (",
    "greatest (",
    "least (",
    "max (",
    "min (",
    "nullif (",
    "sum (",
];

/// `_divide_as_source` stops at a quotient of fewer places, so an operand of no more cannot matter.
const LEAST_PLACES: u16 = 8;

/// A recipe holds its operands' recipes, so a long chain of them is cut.
const MAX_BYTES: usize = 8 << 10;

/// The form that gave a value.
#[derive(Debug)]
pub struct Recipe {
    key: String,
    operands: Vec<Value>,
    modifiers: Modifiers,
}

impl Reader<'_> {
    pub(super) fn recipe(&self, form: &Form, ty: Ty) -> Option<Rc<Recipe>> {
        let is_wanted = ty.is_inexact()
            && !form.modifiers.distinct
            && form.operands.iter().all(|operand| operand.sql.len() <= MAX_BYTES);
        (is_wanted && self.rules.knows("_divide_as_source")).then(|| {
            let Form { key, operands, modifiers, .. } = form;
            let (key, operands, modifiers) = (key.clone(), operands.clone(), modifiers.clone());
            Rc::new(Recipe { key, operands, modifiers })
        })
    }

    /// The values as exact decimals, if one is approximate and all can be retraced.
    pub(super) fn replicas(&mut self, values: &[Value]) -> Option<Vec<Value>> {
        let has = |ty| values.iter().any(|value| value.ty == ty);
        (has(Ty::Approximate) && !has(Ty::Double)).then_some(())?;
        values.iter().map(|value| self.replica(value)).collect()
    }

    fn replica(&mut self, value: &Value) -> Option<Value> {
        if !value.ty.is_inexact() {
            return Some(value.clone());
        }
        let recipe = value.recipe.as_deref()?;
        let exact = if recipe.key.starts_with("cast ") && recipe.operands[0].ty.is_inexact() {
            self.replica(&recipe.operands[0])?
        } else if EXACT.iter().any(|start| recipe.key.starts_with(start)) {
            let operands = recipe.operands.iter().map(|operand| self.replica(operand));
            let operands = operands.collect::<Option<Vec<_>>>()?;
            self.step(&meaning_of(&recipe.key), &operands, recipe)?
        } else {
            let parts = self.division(recipe)?;
            self.step("_divide_as_source($*)", &parts, recipe)?
        };
        Some(Value { ty: exact.ty.padded_if(false), ..exact.moved(value.range.clone()) })
    }

    /// For a division: its operands as whole numbers, by how many places each was shifted, and the
    /// places that the source shows of the dividend.
    fn division(&mut self, recipe: &Recipe) -> Option<[Value; 5]> {
        let first = recipe.operands.first()?;
        let (dividend, divisor) = match recipe.key.as_str() {
            "_ / _" | "_ratio ( _ , _ )" => (first.clone(), recipe.operands[1].clone()),
            "avg ( _ )" => (
                self.step("sum($1)", &recipe.operands, recipe)?,
                self.step("nullif(count($1), 0)", &recipe.operands, recipe)?,
            ),
            _ => return None,
        };
        let is_short = |it: &Value| it.ty.digits().is_some_and(|it| it.1 <= LEAST_PLACES);
        is_short(&divisor).then_some(())?;
        let least = if is_short(&dividend) { number(0) } else { self.places(&dividend)? };
        let dividend = self.replica(&dividend)?;
        // The source's digits are of base 10,000.
        let [own, other] = [&dividend, &divisor].map(|it| it.ty.scale().next_multiple_of(4));
        let wholes = (self.shifted(&dividend, own), self.shifted(&divisor, other));
        Some([wholes.0, wholes.1, number(own), number(other), least])
    }

    /// How many places the source shows of a value, which a quotient of it has at least.
    fn places(&mut self, value: &Value) -> Option<Value> {
        if value.ty.digits().is_some() {
            return value.ty.is_padded().then(|| number(value.ty.scale()));
        }
        let recipe = value.recipe.as_deref()?;
        let meaning = match recipe.key.as_str() {
            "_ + _" | "_ - _" => "greatest($1, $2)",
            "_ * _" => "$1 + $2",
            "sum ( _ )" => "max(CASE WHEN $2 IS NOT NULL THEN $1 END)",
            _ => {
                let parts = self.division(recipe)?;
                return self.step("greatest(_places($1, $2, $3, $4), $5)", &parts, recipe);
            }
        };
        let places = recipe.operands.iter().map(|operand| self.places(operand));
        let mut operands = places.collect::<Option<Vec<_>>>()?;
        operands.push(recipe.operands[0].clone());
        self.step(meaning, &operands, recipe)
    }

    fn step(&mut self, meaning: &str, operands: &[Value], recipe: &Recipe) -> Option<Value> {
        self.attempt(meaning, operands, Some(&recipe.modifiers), 0..0)
    }
}

fn number(value: u16) -> Value {
    Value::new(value.to_string(), Ty::INTEGER, 0..0)
}
