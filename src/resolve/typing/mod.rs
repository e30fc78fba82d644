//! The types of expressions, by the rules of PostgreSQL and DuckDB.
//!
//! A rule stands here only where the engine is known to follow it. All else is unknown.

mod effects;
mod functions;
mod operators;

pub use effects::Effect;

use super::Type;
use super::tree::{Literal, Side};
use crate::dialect::Engine;
use crate::sql::TimeForm;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Typing {
    #[default]
    Unknown,
    /// This and the next two take their type from what stands beside them.
    Null,
    StringLiteral,
    /// On DuckDB, where it takes the type of any integer that can hold it.
    IntegerLiteral(i64),
    Is(Type),
}

impl From<Option<Type>> for Typing {
    fn from(known: Option<Type>) -> Self {
        known.map_or(Self::Unknown, Self::Is)
    }
}

/// One engine's rules.
#[derive(Clone, Copy)]
pub struct Rules(pub Engine);

impl Rules {
    fn is_postgres(self) -> bool {
        self.0 == Engine::Postgres
    }

    /// Whether we know the engine's rules at all.
    pub fn are_known(self) -> bool {
        matches!(self.0, Engine::Postgres | Engine::DuckDb)
    }

    /// What a rule gives, on the engines that have rules.
    fn claim(self, rule: impl FnOnce() -> Option<Type>) -> Typing {
        if self.are_known() { rule().into() } else { Typing::Unknown }
    }

    pub fn boolean(self) -> Typing {
        self.claim(|| Some(Type::Boolean))
    }

    pub fn literal(self, literal: Literal, text: &str) -> Typing {
        match literal {
            Literal::Null => Typing::Null,
            _ if !self.are_known() => Typing::Unknown,
            Literal::Boolean => Typing::Is(Type::Boolean),
            Literal::String => Typing::StringLiteral,
            Literal::Number => self.number(text),
            Literal::Time(variable) => match variable.form {
                TimeForm::Ds | TimeForm::Ts | TimeForm::Tstz if self.is_postgres() => {
                    Typing::StringLiteral
                }
                TimeForm::Date => Typing::Is(Type::Date),
                TimeForm::Dt => Typing::Is(Type::TimestampTz),
                TimeForm::Dtntz => Typing::Is(Type::Timestamp),
                _ => Typing::Unknown,
            },
            Literal::Other => Typing::Unknown,
        }
    }

    fn number(self, text: &str) -> Typing {
        let digits = |part: &str| part.bytes().all(|c| c.is_ascii_digit());
        match (text.parse::<i64>(), text.split_once('.')) {
            // With a sign before it, this one is an INT.
            (Ok(0x8000_0000), _) => Typing::Unknown,
            (Ok(value), _) if self.is_postgres() => Typing::Is(integer(value)),
            (Ok(value), _) => Typing::IntegerLiteral(value),
            _ if text.parse::<f64>().is_err() || digits(text) => Typing::Unknown,
            _ if self.is_postgres() => Typing::Is(Type::Decimal(None)),
            (_, Some((whole, fraction))) if digits(fraction) && text.len() < 38 => {
                let scale = fraction.len() as u16;
                Typing::Is(Type::Decimal(Some((whole.len() as u16 + scale, scale))))
            }
            _ => Typing::Is(Type::Double),
        }
    }

    /// The type of a value that stands alone, as a column does.
    pub fn settle(self, typing: &Typing) -> Option<Type> {
        match typing {
            Typing::Is(known) => Some(known.clone()),
            Typing::StringLiteral => Some(Type::Text),
            Typing::IntegerLiteral(value) => Some(integer(*value)),
            Typing::Null if self.is_postgres() => Some(Type::Text),
            Typing::Null | Typing::Unknown => None,
        }
    }

    /// PostgreSQL forgets lengths and precisions as soon as it computes.
    fn unsized_type(self, known: Type) -> Option<Type> {
        Some(match known {
            _ if !self.is_postgres() => known,
            Type::Decimal(_) => Type::Decimal(None),
            Type::Varchar(_) => Type::Varchar(None),
            Type::Char(_) => Type::Char(None),
            Type::Array(element) => self.unsized_type((*element).clone())?.array(self.0),
            Type::Spelt(..) => return None,
            known => known,
        })
    }

    /// The type that the branches of a `CASE` or the arguments of `COALESCE` all become.
    pub fn common<'t>(self, typings: impl IntoIterator<Item = &'t Typing>) -> Typing {
        let mut typings = typings.into_iter();
        let first = typings.next().cloned().unwrap_or_default();
        let common = typings.fold(first, |common, next| self.pair(&common, next));
        self.claim(|| self.settle(&common))
    }

    /// The type of a column of `VALUES`, where DuckDB may widen a small integer beside a literal.
    pub fn listed(self, cells: &[Typing]) -> Typing {
        let has_literal = cells.iter().any(|cell| matches!(cell, Typing::IntegerLiteral(_)));
        match self.common(cells) {
            Typing::Is(Type::TinyInt | Type::SmallInt) if has_literal => Typing::Unknown,
            common => common,
        }
    }

    /// The type of the column that `USING` makes of two.
    pub fn joined(self, left: &Typing, side: Side, right: &Typing) -> Typing {
        match side {
            Side::Left | Side::OnlyLeft if self.0 == Engine::DuckDb => left.clone(),
            Side::Right if self.0 == Engine::DuckDb => right.clone(),
            _ => self.pair(left, right),
        }
    }

    /// The type of a column of a set operation.
    pub fn united(self, left: &Typing, right: &Typing) -> Typing {
        let arm = |typing: &Typing| match typing {
            Typing::Null => Typing::Null,
            _ if self.is_postgres() => typing.clone(),
            _ => self.settle(typing).into(),
        };
        self.settle(&self.pair(&arm(left), &arm(right))).into()
    }

    fn pair(self, left: &Typing, right: &Typing) -> Typing {
        use Typing::{IntegerLiteral, Is, Null, StringLiteral, Unknown};
        match (left, right) {
            _ if left == right && !matches!(left, IntegerLiteral(_)) => left.clone(),
            (Unknown, _) | (_, Unknown) => Unknown,
            (Null, StringLiteral) | (StringLiteral, Null) if self.is_postgres() => StringLiteral,
            (Null, other) | (other, Null) => {
                self.settle(other).and_then(|known| self.unsized_type(known)).into()
            }
            (StringLiteral, Is(known)) | (Is(known), StringLiteral) => {
                self.claim(|| self.unsized_type(known.clone()))
            }
            (IntegerLiteral(value), Is(known)) | (Is(known), IntegerLiteral(value))
                if holds(known, *value) =>
            {
                Is(known.clone())
            }
            _ => self.claim(|| self.wider(self.settle(left)?, self.settle(right)?)),
        }
    }

    fn wider(self, left: Type, right: Type) -> Option<Type> {
        let rank = |among: &[Type]| {
            let place = |known: &Type| among.iter().position(|it| it == known);
            Some(among[place(&left)?.max(place(&right)?)].clone())
        };
        if let Some(later) = rank(&[Type::Date, Type::Timestamp, Type::TimestampTz]) {
            return Some(later);
        }
        if is_text(&left) && is_text(&right) {
            return self.unsized_type(left);
        }
        let widest = if number_rank(&left)? >= number_rank(&right)? { &left } else { &right };
        if self.is_postgres() || !matches!(widest, Type::Decimal(_)) {
            return self.unsized_type(widest.clone());
        }
        let ((whole, scale), (other_whole, other_scale)) = (digits(&left)?, digits(&right)?);
        let (whole, scale) = (whole.max(other_whole), scale.max(other_scale));
        (whole + scale <= 38).then_some(Type::Decimal(Some((whole + scale, scale))))
    }
}

fn integer(value: i64) -> Type {
    if holds(&Type::Int, value) { Type::Int } else { Type::BigInt }
}

fn holds(known: &Type, value: i64) -> bool {
    match known {
        Type::TinyInt => i8::try_from(value).is_ok(),
        Type::SmallInt => i16::try_from(value).is_ok(),
        Type::Int => i32::try_from(value).is_ok(),
        known => matches!(known, Type::BigInt | Type::HugeInt),
    }
}

fn is_text(known: &Type) -> bool {
    matches!(known, Type::Text | Type::Varchar(_) | Type::Char(_))
}

fn is_integer(known: &Type) -> bool {
    holds(known, 0)
}

/// Each kind of number converts by itself to those of a higher rank.
fn number_rank(known: &Type) -> Option<u8> {
    Some(match known {
        Type::TinyInt => 0,
        Type::SmallInt => 1,
        Type::Int => 2,
        Type::BigInt => 3,
        Type::HugeInt => 4,
        Type::Decimal(_) => 5,
        Type::Real => 6,
        Type::Double => 7,
        _ => return None,
    })
}

/// How many digits DuckDB allows an exact number before the point, and after it.
fn digits(known: &Type) -> Option<(u16, u16)> {
    Some(match known {
        Type::TinyInt => (3, 0),
        Type::SmallInt => (5, 0),
        Type::Int => (10, 0),
        Type::BigInt => (19, 0),
        Type::Decimal(Some((precision @ ..=38, scale))) => (precision.checked_sub(*scale)?, *scale),
        _ => return None,
    })
}
