//! Decimal division, which each target cuts to a scale of its own, or does in floating point.
//!
//! A quotient is translated twice. Its value is the double nearest to it. Its digits are the first
//! 16 places; rounding and comparing use those, and so agree with the source on which side of a
//! half a value lies. A target with no decimal division finds them by dividing whole numbers.

use super::Form;
use super::meaning::meaning_of;
use super::measure::{power_of_ten, reciprocal, step};
use crate::translate::reader::Reader;
use crate::translate::rules::Gives;
use crate::translate::ty::{MAX_PRECISION, Ty};
use crate::translate::value::Value;

const PLACES: u16 = 16;

/// How many digits of a double can be trusted to round by, with one to spare.
const TRUSTED: u16 = 14;

/// The places that digits must serve where the rounding that will follow is not yet known.
const PRESUMED_PLACES: i64 = 4;

/// Past this scale, multiplying a decimal by its own unit could overflow.
const LONG_SCALE: u16 = 9;

impl Reader<'_> {
    fn divides_decimals(&self) -> bool {
        self.target.takes("decimal division")
    }

    pub(super) fn ratio(&mut self, form: &Form, template: &str) -> Value {
        let [dividend, divisor] = [&form.operands[0], &form.operands[1]];
        let shared = divisor.ty.scale().max(dividend.ty.scale());
        let whole = vec![self.shifted(dividend, shared), self.shifted(divisor, shared)];
        let value = self.filled(template, &Form::new("", 0..0, whole), Ty::Quotient);
        let digits =
            self.all_digits(form).unwrap_or_else(|| self.leading_digits(dividend, divisor));
        let digits = Some(Box::new(self.with_comments(form, digits)));
        self.with_comments(form, Value { digits, range: form.range.clone(), ..value })
    }

    /// Dividing by a number such as 100 is multiplying by another.
    fn all_digits(&mut self, form: &Form) -> Option<Value> {
        let [dividend, divisor] = [&form.operands[0], &form.operands[1]];
        let factor =
            reciprocal(divisor.literal.as_ref()?).filter(|_| dividend.ty.scale() <= LONG_SCALE)?;
        let digits =
            self.attempt(&format!("$1 * {factor}"), &form.operands, None, form.range.clone())?;
        digits.ty.digits().map(|_| Value { is_cut: dividend.is_cut, ..digits })
    }

    fn leading_digits(&self, dividend: &Value, divisor: &Value) -> Value {
        let (scale, places) = (divisor.ty.scale(), PLACES.max(dividend.ty.scale()));
        let operands = if self.divides_decimals() {
            // The divisor's places become whole digits of the quotient, which must have room.
            let ty = Ty::decimal((MAX_PRECISION - scale).max(places), places);
            vec![Value::new(self.plain_cast(&dividend.sql, ty), ty, 0..0), divisor.clone()]
        } else {
            let unit = Value::new(step(places), Ty::Other, 0..0);
            vec![self.shifted(dividend, places + scale), self.shifted(divisor, scale), unit]
        };
        Value {
            is_cut: true,
            ..self.spell("digits", &operands, Ty::decimal(MAX_PRECISION, places))
        }
    }

    /// The value times ten to the `places`, as a whole number.
    pub(super) fn shifted(&self, value: &Value, places: u16) -> Value {
        let ty = if self.divides_decimals() { Ty::Double } else { Ty::Int(MAX_PRECISION) };
        let scale = value.ty.scale();
        let whole = match (scale, &value.literal) {
            (0, _) if places == 0 && matches!((value.ty, ty), (Ty::Int(_), Ty::Int(_))) => {
                return value.clone();
            }
            (_, Some(literal)) => {
                let digits = literal.replace('.', "") + &"0".repeat((places - scale).into());
                let number = digits.parse::<i128>().map_or(digits, |it| it.to_string());
                return Value::new(self.plain_cast(&number, ty), ty, 0..0);
            }
            (0, _) => Value::new(self.plain_cast(&value.sql, ty), ty, 0..0),
            (..=LONG_SCALE, _) => self.spell("unscaled", std::slice::from_ref(value), ty),
            _ => self.spell("unscaled_long", std::slice::from_ref(value), ty),
        };
        match places - scale {
            0 => whole,
            rest => self.spell("shifted", &[whole, Value::new(power_of_ten(rest), ty, 0..0)], ty),
        }
    }

    /// An exact number that rounds to `places` as the value does. For a quotient that was stored
    /// as a double, the type is so narrow that a value too long to be sure of stops the run.
    pub(super) fn digits(&self, value: &Value, places: i64) -> Value {
        match &value.digits {
            // Rounded, they have the type that they would have if they were cut.
            Some(digits) if !digits.is_cut && !self.divides_decimals() => {
                let ty =
                    Ty::decimal(MAX_PRECISION, digits.ty.scale().max(places.clamp(0, 16) as u16));
                Value::new(self.plain_cast(&digits.sql, ty), ty, value.range.clone())
            }
            Some(digits) => digits.moved(value.range.clone()),
            None if value.ty == Ty::Quotient => {
                let whole = TRUSTED - places.clamp(0, 12) as u16;
                let scale = if self.divides_decimals() { PLACES } else { MAX_PRECISION - whole };
                let operands = [value.clone(), Value::new(format!("1e{whole}"), Ty::Double, 0..0)];
                let ty = Ty::decimal(whole + scale, scale);
                Value { is_cut: true, ..self.spell("stored_digits", &operands, ty) }
            }
            None => value.clone(),
        }
    }

    fn exact_operands(&self, operands: &[Value]) -> Option<Vec<Value>> {
        let exact = |operand: &Value| {
            let own = operand.digits.as_ref().map(|digits| digits.moved(operand.range.clone()));
            let digits = own.unwrap_or_else(|| self.digits(operand, PRESUMED_PLACES));
            (digits.ty.digits().is_some() || digits.ty == Ty::Null).then_some(digits)
        };
        operands.iter().map(exact).collect()
    }

    /// The digits of each value, if that is better than reading them from the result.
    pub(super) fn digits_of_all(&self, values: &[Value]) -> Option<Vec<Value>> {
        values.iter().any(|value| value.digits.is_some()).then(|| self.exact_operands(values))?
    }

    /// What the same form gives from the operands' digits.
    pub(super) fn carried_digits(&mut self, form: &Form, gives: Gives) -> Option<Box<Value>> {
        if form.key.starts_with("cast ") {
            return form.operands[0].digits.clone();
        }
        let operands = match gives {
            Gives::Carried | Gives::Snapped => self.exact_operands(&form.operands)?,
            _ if form.modifiers.is_windowed()
                || self.rules.is_aggregate(form.key.split(' ').next()?) =>
            {
                return None;
            }
            _ => self.digits_of_all(&form.operands)?,
        };
        let (meaning, range) = (meaning_of(&form.key), form.range.clone());
        let mut exact = self.attempt(&meaning, &operands, Some(&form.modifiers), range)?;
        let mut digits =
            exact.digits.take().or_else(|| exact.ty.digits().map(|_| Box::new(exact)))?;
        digits.is_cut |= operands.iter().any(|operand| operand.is_cut);
        Some(digits)
    }

    /// One quotient among exact numbers is compared by its digits.
    pub(super) fn compare_by_digits(&self, values: &mut [Value]) {
        let mut others =
            values.iter_mut().filter(|it| it.ty.digits().is_none() && it.ty != Ty::Null);
        if let (Some(only), None) = (others.next(), others.next())
            && only.digits.is_some()
        {
            *only = self.digits(only, 0);
        }
    }
}
