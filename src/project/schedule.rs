//! When a model is due, and which time its intervals cover. Everything is in UTC.

use croner::errors::CronError;
use croner::parser::{CronParser, Seconds, Year};
use jiff::civil::DateTime;

#[derive(Clone, Debug)]
pub struct Schedule {
    /// Five fields or an alias such as `@daily`, as written.
    pub cron: String,
    /// An IANA zone. It moves the ticks, never the intervals.
    pub cron_tz: Option<String>,
    pub unit: IntervalUnit,
    pub start: Option<Moment>,
    /// Exclusive: `end '2024-03-01'` is held as the midnight after that day.
    pub end: Option<Moment>,
    pub allow_partials: bool,
}

impl Default for Schedule {
    fn default() -> Self {
        let (cron, unit) = ("@daily".to_owned(), IntervalUnit::Day);
        Self { cron, cron_tz: None, unit, start: None, end: None, allow_partials: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    At(DateTime),
    /// Before the run's clock, as `1 year ago` and `yesterday` are; only a run can resolve it.
    Ago {
        months: i32,
        days: i32,
        seconds: i64,
        midnight: bool,
    },
}

/// From the finest to the coarsest.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum IntervalUnit {
    FiveMinute,
    QuarterHour,
    HalfHour,
    Hour,
    Day,
    Month,
    Year,
}

/// Reads five fields, or an alias such as `@daily`.
pub fn parse_cron(cron: &str) -> Result<croner::Cron, CronError> {
    let parser = CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed);
    let cron = if cron.eq_ignore_ascii_case("@midnight") { "@daily" } else { cron };
    let parsed = parser.sloppy_ranges(true).build().parse(cron)?;
    // `run_due()` works out ticks in SQL, where of the extensions only `L` as a day is known.
    let nearest_weekday =
        cron.split_whitespace().nth(2).is_some_and(|days| days.contains(['W', 'w']));
    if nearest_weekday || parsed.pattern.days_of_week.has_modifiers() {
        return Err(CronError::InvalidPattern(
            "`W`, `#` and a weekday's `L` are not supported".into(),
        ));
    }
    Ok(parsed)
}
