//! What a value is on the source engine, in as much detail as decides how the target must hold it.

/// The widest decimal of every engine but PostgreSQL.
pub const MAX_PRECISION: u16 = 38;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ty {
    /// Already refused. It fits anywhere, so that one fault draws one error.
    Failed,
    Unknown,
    Null,
    /// A string that takes its type from its place.
    Literal,
    Boolean,
    /// By the digits of its largest value.
    Int(u16),
    /// The precision is an upper bound. Where it is not `padded`, a value may show fewer places.
    Decimal {
        precision: u16,
        scale: u16,
        padded: bool,
    },
    /// A decimal with no stated scale.
    Numeric,
    /// A decimal that may be endless. The target holds the double nearest to it.
    Quotient,
    /// A decimal computed from quotients. The target's double may be off in its last bits.
    Approximate,
    Real,
    Double,
    Text,
    Date,
    Time,
    Timestamp,
    TimestampTz,
    Interval,
    /// An interval, where the target has no such type and holds a count instead.
    Span(Unit),
    Uuid,
    Json,
    /// PostgreSQL's, whose equality and subscripts are its own.
    Jsonb,
    Texts,
    Ints,
    /// A type that no rule knows. Its values can only be passed on.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Months,
    Days,
    Seconds,
    /// The microseconds between two times.
    Elapsed,
    /// The whole months between two times, less the days that are left over.
    Age,
}

const NAMES: [(&str, Ty); 31] = [
    ("unknown", Ty::Unknown),
    ("null", Ty::Null),
    ("literal", Ty::Literal),
    ("boolean", Ty::Boolean),
    ("tinyint", Ty::Int(3)),
    ("smallint", Ty::Int(5)),
    ("integer", Ty::INTEGER),
    ("bigint", Ty::BIGINT),
    ("hugeint", Ty::Int(MAX_PRECISION)),
    ("decimal", Ty::decimal(MAX_PRECISION, 0)),
    ("numeric", Ty::Numeric),
    ("quotient", Ty::Quotient),
    ("approximate", Ty::Approximate),
    ("real", Ty::Real),
    ("double", Ty::Double),
    ("text", Ty::Text),
    ("date", Ty::Date),
    ("time", Ty::Time),
    ("timestamp", Ty::Timestamp),
    ("timestamptz", Ty::TimestampTz),
    ("interval", Ty::Interval),
    ("months", Ty::Span(Unit::Months)),
    ("days", Ty::Span(Unit::Days)),
    ("seconds", Ty::Span(Unit::Seconds)),
    ("elapsed", Ty::Span(Unit::Elapsed)),
    ("age", Ty::Span(Unit::Age)),
    ("uuid", Ty::Uuid),
    ("json", Ty::Json),
    ("jsonb", Ty::Jsonb),
    ("texts", Ty::Texts),
    ("ints", Ty::Ints),
];

impl Ty {
    pub const INTEGER: Self = Self::Int(10);
    pub const BIGINT: Self = Self::Int(19);

    pub const fn decimal(precision: u16, scale: u16) -> Self {
        let precision = if precision < MAX_PRECISION { precision } else { MAX_PRECISION };
        Self::Decimal { precision, scale, padded: true }
    }

    /// Reads a name of the rule files, such as `bigint` or `decimal(18, 3)`.
    pub fn named(name: &str) -> Option<Self> {
        if let Some(name) = name.strip_prefix("unpadded ") {
            return Some(Self::named(name)?.padded_if(false));
        }
        if let Some(sizes) = name.strip_prefix("decimal(") {
            let (precision, scale) = sizes.strip_suffix(')')?.split_once(", ")?;
            return Some(Self::decimal(precision.parse().ok()?, scale.parse().ok()?));
        }
        NAMES.iter().find(|(known, _)| *known == name).map(|&(_, ty)| ty)
    }

    pub fn name(self) -> &'static str {
        NAMES.iter().find(|(_, ty)| ty.is_like(self)).map_or("another type", |(name, _)| name)
    }

    /// Its name in a message.
    pub fn label(self) -> &'static str {
        if matches!(self, Self::Span(_)) { "interval" } else { self.name() }
    }

    pub fn is_moment(self) -> bool {
        matches!(self, Self::Date | Self::Timestamp | Self::TimestampTz)
    }

    pub fn is_json(self) -> bool {
        matches!(self, Self::Json | Self::Jsonb)
    }

    /// Equal but for a decimal's sizes.
    pub fn is_like(self, other: Self) -> bool {
        self == other || matches!((self, other), (Self::Decimal { .. }, Self::Decimal { .. }))
    }

    /// Equal but for a decimal's precision.
    pub fn is_like_in_scale(self, other: Self) -> bool {
        self.is_like(other) && self.scale() == other.scale()
    }

    /// The digits before and after the point, if this is an integer or a decimal.
    pub fn digits(self) -> Option<(u16, u16)> {
        match self {
            Self::Int(digits) => Some((digits, 0)),
            Self::Decimal { precision, scale, .. } => {
                Some((precision.saturating_sub(scale), scale))
            }
            _ => None,
        }
    }

    pub fn scale(self) -> u16 {
        self.digits().map_or(0, |(_, scale)| scale)
    }

    pub fn precision(self) -> u16 {
        self.digits().map_or(0, |(whole, scale)| whole + scale)
    }

    pub fn is_padded(self) -> bool {
        !matches!(self, Self::Decimal { padded: false, .. })
    }

    pub fn padded_if(mut self, condition: bool) -> Self {
        if let Self::Decimal { padded, .. } = &mut self {
            *padded = condition;
        }
        self
    }

    /// A decimal on the source that is a double on the target.
    pub fn is_inexact(self) -> bool {
        matches!(self, Self::Quotient | Self::Approximate)
    }

    /// Whether the target holds it in floating point.
    pub fn is_float(self) -> bool {
        self.is_inexact() || matches!(self, Self::Real | Self::Double)
    }

    /// The type that holds the values of both, where all engines agree that there is one.
    pub fn common(self, other: Self) -> Option<Self> {
        if let (Some((whole, scale)), Some((other_whole, other_scale))) =
            (self.digits(), other.digits())
        {
            let (whole, widest) = (whole.max(other_whole), scale.max(other_scale));
            let padded = scale == other_scale && self.is_padded() && other.is_padded();
            return Some(match (self, other) {
                (Self::Int(_), Self::Int(_)) => Self::Int(whole),
                _ => Self::decimal(whole + widest, widest).padded_if(padded),
            });
        }
        let number = |ty: Self| match ty {
            Self::Int(_) | Self::Decimal { .. } => Some(0),
            _ => [Self::Quotient, Self::Approximate, Self::Double]
                .iter()
                .position(|it| *it == ty)
                .map(|rank| rank + 1),
        };
        let moment =
            |ty| [Self::Date, Self::Timestamp, Self::TimestampTz].iter().position(|it| *it == ty);
        match number(self).zip(number(other)).or(moment(self).zip(moment(other))) {
            Some((own, others)) => Some(if own >= others { self } else { other }),
            None => (self == other).then_some(self),
        }
    }
}
