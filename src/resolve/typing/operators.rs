//! The types that operators give.

use super::{Rules, Typing, digits, holds, is_integer, is_text, number_rank};
use crate::resolve::Type;
use crate::resolve::tree::Operator::{
    self, Add, Divide, IntegerDivide, Modulo, Multiply, Subtract,
};

impl Rules {
    pub fn binary(self, left: &Typing, operator: Operator, right: &Typing) -> Typing {
        self.claim(|| match operator {
            Add | Subtract | Multiply | Divide | IntegerDivide | Modulo => {
                let (left, right) = (self.operand(left, right)?, self.operand(right, left)?);
                self.arithmetic(&left, operator, &right)
                    .or_else(|| self.temporal(&left, operator, &right))
            }
            Operator::Concatenate => self.concatenation(left, right),
            Operator::JsonText => matches!(right, Typing::StringLiteral).then_some(Type::Text),
            Operator::JsonValue => match (left, right) {
                (Typing::Is(json @ (Type::Json | Type::Jsonb)), Typing::StringLiteral) => {
                    Some(json.clone())
                }
                _ => None,
            },
            Operator::Other => None,
            _ => Some(Type::Boolean),
        })
    }

    pub fn signed(self, operand: &Typing, negated: bool) -> Typing {
        match operand {
            Typing::IntegerLiteral(value) if negated => Typing::IntegerLiteral(-value),
            Typing::IntegerLiteral(value) => Typing::Is(super::integer(*value)),
            Typing::Is(known) if number_rank(known).is_some() || *known == Type::Interval => {
                self.claim(|| self.unsized_type(known.clone()))
            }
            _ => Typing::Unknown,
        }
    }

    fn operand(self, operand: &Typing, other: &Typing) -> Option<Type> {
        match (operand, other) {
            (Typing::IntegerLiteral(value), Typing::Is(known)) if holds(known, *value) => {
                Some(known.clone())
            }
            (Typing::Null | Typing::StringLiteral, _) => None,
            _ => self.settle(operand),
        }
    }

    fn arithmetic(self, left: &Type, operator: Operator, right: &Type) -> Option<Type> {
        let widest = if number_rank(left)? >= number_rank(right)? { left } else { right };
        match (widest, operator) {
            (Type::Real, _) if self.is_postgres() && left != right => Some(Type::Double),
            _ if self.is_postgres() => self.unsized_type(widest.clone()),
            (Type::Real | Type::Double, _) => Some(widest.clone()),
            (_, Divide) => Some(Type::Double),
            (Type::Decimal(_), _) => decimal(left, operator, right),
            _ => Some(widest.clone()),
        }
    }

    fn temporal(self, left: &Type, operator: Operator, right: &Type) -> Option<Type> {
        use Type::{Date, Interval, Time, Timestamp, TimestampTz};
        Some(match (left, operator, right) {
            (Date, Subtract, Date) if self.is_postgres() => Type::Int,
            (Date, Subtract, Date) => Type::BigInt,
            (Date, Add | Subtract, days) | (days, Add, Date) if is_integer(days) => Date,
            (Date, Add | Subtract, Interval) | (Interval, Add, Date) => Timestamp,
            (time @ (Time | Timestamp | TimestampTz | Interval), Add | Subtract, Interval)
            | (Interval, Add, time @ (Time | Timestamp | TimestampTz)) => time.clone(),
            (Date | Timestamp | TimestampTz, Subtract, Date | Timestamp | TimestampTz) => Interval,
            (Interval, Multiply | Divide, factor) | (factor, Multiply, Interval) => {
                number_rank(factor).map(|_| Interval)?
            }
            _ => return None,
        })
    }

    /// `||` also joins arrays, bytes and JSON.
    fn concatenation(self, left: &Typing, right: &Typing) -> Option<Type> {
        let is_plain = |typing: &Typing| match typing {
            Typing::Is(known) => !matches!(known, Type::Array(_) | Type::Jsonb | Type::Spelt(..)),
            typing => !matches!(typing, Typing::Unknown | Typing::Null),
        };
        let is_text = |typing: &Typing| self.settle(typing).is_some_and(|known| is_text(&known));
        (is_plain(left) && is_plain(right) && (is_text(left) || is_text(right)))
            .then_some(Type::Text)
    }
}

/// DuckDB widens a result to hold every value, but keeps the product of two 64-bit numbers in 64 bits.
fn decimal(left: &Type, operator: Operator, right: &Type) -> Option<Type> {
    let ((whole, scale), (other_whole, other_scale)) = (digits(left)?, digits(right)?);
    let (precision, result_scale) = match operator {
        Add | Subtract => {
            let scale = scale.max(other_scale);
            (whole.max(other_whole) + scale + 1, scale)
        }
        Multiply => (whole + scale + other_whole + other_scale, scale + other_scale),
        _ => return None,
    };
    let narrow = whole + scale <= 18 && other_whole + other_scale <= 18 && result_scale < 18;
    let most = if narrow && operator == Multiply { 18 } else { 38 };
    Some(Type::Decimal(Some((precision.min(most), result_scale))))
}
