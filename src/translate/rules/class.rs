//! What a rule's holes take, and what type the rule gives.

use regex::Regex;

use super::Rules;
use crate::translate::notation;
use crate::translate::picture::Picture;
use crate::translate::ty::{MAX_PRECISION, Ty};
use crate::translate::value::Value;

/// Up to this precision DuckDB multiplies in 64 bits, and overflows where the product needs more.
const NARROW: u16 = 18;

/// Takes a value of any of its classes.
#[derive(Debug)]
pub struct Hole(pub Vec<Class>);

#[derive(Clone, Debug)]
pub enum Class {
    Type(Ty),
    Any,
    /// All holes of this class are brought to one type.
    Alike(Likeness),
    /// Cast to text.
    Printed,
    /// Made fit to be a value in JSON.
    Stored,
    /// The same, where the operands are keys and values in turn.
    Paired,
    /// An exact number, or a quotient's leading digits.
    Rounded,
    /// A date format, which is rewritten.
    Format,
    /// This string, in any case.
    Word(String),
    String(Regex),
    /// A regular expression whose choice, the pattern's group, has no word that starts another.
    Choice(Regex),
    Number(Regex),
    /// A string that has some character twice.
    Repeating,
    Nonzero,
    /// A decimal that shows all its places, and a digit before them.
    Padded,
    /// The same, of values whose places differ.
    Unpadded,
    /// A decimal of so few digits that a double tells them all.
    Modest,
    /// A decimal whose square has more places than PostgreSQL gives a power.
    Long,
    /// A decimal without places.
    Whole,
    /// Fits the first operand's type without loss.
    Fitting,
    /// A number of places that the first operand has.
    Fewer,
    /// An exact number whose product with the first operand cannot overflow early.
    Short,
    /// A decimal so narrow that no engine cuts the places of its quotient by an integer.
    Narrow,
    /// It holds a subquery, or a variable that may become one.
    Selecting,
    /// A double that is written as a number.
    Written,
    /// A decimal of more places than the target's arithmetic keeps.
    Fine,
    /// An exact number whose product with the first operand is such a decimal.
    Refining,
    /// An interval that is written out, and whose months, days and seconds pass this test.
    Constant(fn([i128; 3]) -> bool),
    /// A date format whose fields can be written one by one.
    Pieced,
    /// A quotient, or what is computed from some, whose digits are all that it has.
    Terminating,
    /// Text that was read from JSON. The rule gets that JSON.
    Extracted,
    /// An array that was gathered of a type that has no arrays of its own here, and passes this test.
    Gathered(fn(Ty) -> bool),
    /// A number format of `to_char`.
    Picture,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Likeness {
    /// One of the values is the result.
    Chosen,
    Equal,
    Ordered,
}

impl Class {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "any" => Self::Any,
            "alike" => Self::Alike(Likeness::Chosen),
            "equal" => Self::Alike(Likeness::Equal),
            "ordered" => Self::Alike(Likeness::Ordered),
            "printed" => Self::Printed,
            "rounded" => Self::Rounded,
            "format" => Self::Format,
            "repeating" => Self::Repeating,
            "nonzero" => Self::Nonzero,
            "padded" => Self::Padded,
            "whole" => Self::Whole,
            "fitting" => Self::Fitting,
            "fewer" => Self::Fewer,
            "short" => Self::Short,
            "narrow" => Self::Narrow,
            "selecting" => Self::Selecting,
            "written" => Self::Written,
            "fine" => Self::Fine,
            "refining" => Self::Refining,
            "constant" => Self::Constant(|_| true),
            "monthless" => Self::Constant(|[months, ..]| months == 0),
            "monthly" => Self::Constant(|[months, ..]| months != 0),
            "single_unit" => Self::Constant(|it| matches!(it, [0, 0, _] | [0, 1, 0] | [1, 0, 0])),
            "timeless" => Self::Constant(|[.., seconds]| seconds == 0),
            "unmixed" => Self::Constant(|[months, _, seconds]| months == 0 || seconds == 0),
            "pieced" => Self::Pieced,
            "terminating" => Self::Terminating,
            "extracted" => Self::Extracted,
            "gathered" => Self::Gathered(|_| true),
            "printable" => Self::Gathered(|ty| matches!(ty, Ty::Int(_) | Ty::Date | Ty::Uuid)),
            "stored" => Self::Stored,
            "paired" => Self::Paired,
            "long" => Self::Long,
            "modest" => Self::Modest,
            "unpadded" => Self::Unpadded,
            "picture" => Self::Picture,
            _ if name.starts_with('\'') => Self::Word(name.trim_matches('\'').to_owned()),
            _ => Self::Type(Ty::named(name)?),
        })
    }

    fn takes(&self, value: &Value, first: Ty, rules: &Rules) -> bool {
        let (ty, exact) = (value.ty, value.ty.digits().is_some());
        match self {
            Self::Type(Ty::Text) if ty == Ty::Literal => true,
            Self::Type(Ty::Literal) => ty == Ty::Literal,
            Self::Type(wanted) => {
                wanted.is_like(ty) || ty == Ty::Null && rules.target.write_type(*wanted).is_some()
            }
            Self::Any | Self::Alike(_) | Self::Stored | Self::Paired => true,
            Self::Printed => !matches!(ty, Ty::Texts | Ty::Ints),
            Self::Rounded => exact || ty == Ty::Quotient || value.digits.is_some(),
            Self::Format => value
                .string()
                .is_some_and(|it| notation::format(&rules.source, &rules.target, it).is_some()),
            Self::Word(word) => value.string().is_some_and(|it| it.eq_ignore_ascii_case(word)),
            Self::String(pattern) => value.string().is_some_and(|it| pattern.is_match(it)),
            Self::Choice(pattern) => value
                .string()
                .and_then(|it| pattern.captures(it)?.iter().skip(1).flatten().next())
                .is_some_and(|words| notation::are_apart(words.as_str())),
            Self::Number(pattern) => {
                exact && value.literal.as_ref().is_some_and(|it| pattern.is_match(it))
            }
            Self::Repeating => value.string().is_some_and(|text| {
                text.char_indices().any(|(at, sign)| text[..at].contains(sign))
            }),
            Self::Nonzero => value.nonzero && (exact || ty == Ty::Double || ty.is_inexact()),
            Self::Padded => ty.is_padded() && ty.digits().is_some_and(|(whole, _)| whole > 0),
            Self::Unpadded => !ty.is_padded() && ty.digits().is_some_and(|(whole, _)| whole > 0),
            Self::Modest => matches!(ty, Ty::Decimal { precision: ..=15, .. }),
            Self::Long => ty.scale() > 8,
            Self::Whole => matches!(ty, Ty::Decimal { scale: 0, .. }),
            Self::Fitting => match (first, ty) {
                (_, Ty::Null) | (Ty::Text, Ty::Literal) => true,
                (Ty::Decimal { .. }, _) => exact && ty.scale() <= first.scale(),
                (Ty::Int(_), Ty::Int(_)) if value.literal.is_some() => true,
                _ => first != Ty::Unknown && first.common(ty) == Some(first),
            },
            Self::Fewer => {
                let most = if first.is_inexact() { 12 } else { first.scale().into() };
                value.integer().is_some_and(|places| (0..=most).contains(&places))
            }
            Self::Short => {
                let (own, other) = (ty.precision(), first.precision());
                exact && (own + other <= NARROW || own.max(other) == MAX_PRECISION)
            }
            Self::Narrow => matches!(ty, Ty::Decimal { precision: ..=NARROW, scale: ..=4, .. }),
            Self::Selecting => {
                value.sql.contains('@') || value.sql.to_lowercase().contains("select")
            }
            Self::Written => ty == Ty::Double && value.literal.is_some(),
            Self::Fine => ty.scale() > rules.target.max_scale,
            Self::Refining => exact && ty.scale() + first.scale() > rules.target.max_scale,
            Self::Constant(test) => {
                ty == Ty::Interval && value.literal.as_deref().map(notation::span).is_some_and(test)
            }
            Self::Pieced => value
                .string()
                .is_some_and(|it| notation::pieces(&rules.source, &rules.target, it).is_some()),
            Self::Terminating => value.digits.as_ref().is_some_and(|digits| !digits.is_cut),
            Self::Extracted => ty == Ty::Text && value.origin.is_some(),
            Self::Gathered(test) => {
                ty == Ty::Other && value.origin.as_ref().is_some_and(|it| test(it.ty))
            }
            Self::Picture => value.string().and_then(Picture::read).is_some(),
        }
    }
}

impl Hole {
    /// `first` is the type of the form's first operand.
    pub fn class_of(&self, value: &Value, first: Ty, rules: &Rules) -> Option<&Class> {
        self.0.iter().find(|class| class.takes(value, first, rules))
    }
}

/// How a rule's type follows from its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gives {
    Type(Ty),
    First,
    Second,
    /// The first operand's, where the source shows other places than that has.
    Unpadded,
    /// The type that the alike operands were brought to.
    Alike,
    /// The type that holds the first two operands.
    Common,
    Sum,
    Product,
    /// The widest decimal of the first operand's scale.
    Total,
    /// A decimal of as many places as the second operand says, or none.
    Places,
    /// The exact operands' quotient. The template divides them as whole numbers.
    Ratio,
    /// Approximate, with the digits that the same form gives from the operands' digits.
    Carried,
    /// As `Carried`, where the template makes it a quotient again.
    Snapped,
    /// This type, and the value remembers the first operand, in the type of all, as its origin.
    Derived(Ty),
    /// The type of the first operand's origin.
    Member,
}

impl Gives {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "first" => Self::First,
            "unpadded" => Self::Unpadded,
            "second" => Self::Second,
            "other" => Self::Type(Ty::Other),
            "alike" => Self::Alike,
            "common" => Self::Common,
            "sum" => Self::Sum,
            "product" => Self::Product,
            "total" => Self::Total,
            "places" => Self::Places,
            "ratio" => Self::Ratio,
            "snapped" => Self::Snapped,
            "carried" => Self::Carried,
            "extracted" => Self::Derived(Ty::Text),
            "gathered" => Self::Derived(Ty::Other),
            "member" => Self::Member,
            _ => Self::Type(Ty::named(name)?),
        })
    }

    pub fn ty(self, operands: &[Value], alike: Ty) -> Ty {
        let ty = |index: usize| operands.get(index).map_or(Ty::Unknown, |value| value.ty);
        let (first, second) = (ty(0), ty(1));
        let common = first.common(second).unwrap_or(first);
        let padded = first.is_padded() && second.is_padded();
        match (self, common) {
            (Self::Type(ty) | Self::Derived(ty), _) => ty,
            (Self::Member, _) => operands[0].origin.as_ref().map_or(Ty::Unknown, |it| it.ty),
            (Self::First, _) if first == Ty::Literal => Ty::Text,
            (Self::First, _) => first,
            (Self::Unpadded, _) => first.padded_if(false),
            (Self::Second, _) => second,
            (Self::Alike, _) => alike,
            (Self::Sum, Ty::Decimal { precision, scale, .. }) => {
                Ty::decimal(precision + 1, scale).padded_if(padded)
            }
            (Self::Product, Ty::Decimal { .. }) => {
                let precision = first.precision() + second.precision();
                let precision = if precision > NARROW { MAX_PRECISION } else { precision };
                Ty::decimal(precision, first.scale() + second.scale()).padded_if(padded)
            }
            (Self::Common | Self::Sum | Self::Product, _) => common,
            (Self::Total, _) => {
                Ty::decimal(MAX_PRECISION, first.scale()).padded_if(first.is_padded())
            }
            (Self::Places, _) => {
                let places =
                    operands.get(1).and_then(Value::integer).unwrap_or(0).clamp(0, 38) as u16;
                Ty::decimal(first.precision() + 1 + places.saturating_sub(first.scale()), places)
            }
            (Self::Ratio | Self::Snapped, _) => Ty::Quotient,
            (Self::Carried, _) => Ty::Approximate,
        }
    }
}
