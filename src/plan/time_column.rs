//! What a model's time column holds, and so how finely and in which form it tells time.

use jiff::civil::DateTime;
use jiff::{Span, ToSpan};

use crate::compile::Analysis;
use crate::project::{IntervalUnit, ModelId};
use crate::resolve::TypeFamily;

/// How the window's edges are compared with the time column.
#[derive(Default)]
pub struct TimeColumnForm {
    pub grain: Option<IntervalUnit>,
    pub format: Option<String>,
    /// Text in this format does not sort by time, so the column is parsed to be compared.
    pub parsed: bool,
    /// Whether the column holds text or numbers, as far as can be told.
    pub formatted: bool,
    pub holds: Option<TypeFamily>,
}

impl TimeColumnForm {
    /// A half-open range as values of the time column.
    pub fn edges(&self, (start, end): (DateTime, DateTime)) -> [String; 2] {
        let format =
            self.format.as_deref().filter(|_| !self.parsed).unwrap_or("%Y-%m-%d %H:%M:%S%.f");
        let grain = self.grain.filter(|_| !self.parsed).map_or(Span::new(), |grain| match grain {
            IntervalUnit::Year => 1.year(),
            IntervalUnit::Month => 1.month(),
            IntervalUnit::Day => 1.day(),
            _ => 1.hour(),
        });
        // Formatting rounds down, and the end must round up.
        let end = if grain.is_zero() {
            end
        } else {
            end.saturating_sub(1.microsecond()).saturating_add(grain)
        };
        [start, end].map(|edge| {
            jiff::fmt::strtime::format(format, edge).unwrap_or_else(|_| edge.to_string())
        })
    }

    pub fn of(analysis: &Analysis, id: ModelId) -> Self {
        let Some(time) = analysis.project[id].kind.time_column() else { return Self::default() };
        let column = analysis.resolution[id]
            .columns
            .iter()
            .flatten()
            .find(|column| column.name == time.column.name);
        let family =
            column.and_then(|column| column.data_type.as_ref()).map(|known| known.family());
        let format = match family {
            Some(TypeFamily::Timestamp | TypeFamily::TimestampTz) => {
                return Self { holds: family, ..Self::default() };
            }
            Some(TypeFamily::Date) => "%Y-%m-%d".to_owned(),
            Some(TypeFamily::Number) if time.format == "%Y-%m-%d" => "%Y%m%d".to_owned(),
            // Whole days suit a column of unknown type, be it a date, a timestamp or text.
            _ => time.format.replace("%F", "%Y-%m-%d").replace("%T", "%H:%M:%S"),
        };
        let fields: String =
            format.split('%').skip(1).filter_map(|field| field.chars().next()).collect();
        let finest = [
            ("MS", None),
            ("HI", Some(IntervalUnit::Hour)),
            ("dj", Some(IntervalUnit::Day)),
            ("mbB", Some(IntervalUnit::Month)),
        ];
        let grain =
            finest.into_iter().find(|(letters, _)| fields.contains(|c| letters.contains(c)));
        Self {
            grain: grain.map_or(Some(IntervalUnit::Year), |(_, unit)| unit),
            parsed: !"YmdHMSf".starts_with(&fields),
            formatted: family.map_or(format != "%Y-%m-%d", |family| family != TypeFamily::Date),
            format: Some(format),
            holds: family,
        }
    }
}
