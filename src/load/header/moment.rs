//! The `start` and `end` of a model.

use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use jiff::{Timestamp, ToSpan};

use super::Value;
use crate::diagnostic::Result;
use crate::project::Moment;

const DATE_FORMATS: &[&str] =
    &["%Y-%m-%d", "%Y/%m/%d", "%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y"];

/// A moment, and whether it was given as a whole day.
type Parsed = (Moment, bool);

pub fn start(value: &Value) -> Result<Moment> {
    Ok(read(value)?.0)
}

/// A day given as the end is included.
pub fn end(value: &Value) -> Result<Moment> {
    Ok(match read(value)? {
        (Moment::At(day), true) => Moment::At(day.saturating_add(1.day())),
        (Moment::Ago { months, days, seconds, midnight }, true) => {
            Moment::Ago { months, days: days - 1, seconds, midnight }
        }
        (moment, _) => moment,
    })
}

fn read(value: &Value) -> Result<Parsed> {
    let text = value.text()?;
    let text = text.trim();
    let parsed =
        number(text).or_else(|| iso(text)).or_else(|| day(text)).or_else(|| relative(text));
    parsed.filter(|(moment, _)| !matches!(moment, Moment::At(at) if at.year() < 1)).ok_or_else(
        || {
            value
                .expected("a date or time")
                .help("write '2024-01-31', '2024-01-31 06:00:00' or '2 weeks ago'")
        },
    )
}

fn whole_day(date: Date) -> Parsed {
    (Moment::At(date.to_datetime(Time::midnight())), true)
}

/// `2024`, `20240131`, or milliseconds since 1970.
fn number(text: &str) -> Option<Parsed> {
    let number: u64 = text.parse().ok()?;
    match text.len() {
        4 => Date::new(number as i16, 1, 1).ok().map(whole_day),
        8 => text.parse().ok().map(whole_day),
        _ => Some((utc(Timestamp::from_millisecond(number.try_into().ok()?).ok()?), false)),
    }
}

fn utc(instant: Timestamp) -> Moment {
    Moment::At(Offset::UTC.to_datetime(instant))
}

fn iso(text: &str) -> Option<Parsed> {
    let pieces = Pieces::parse(text.trim_end_matches(" UTC")).ok()?;
    let Some(time) = pieces.time() else { return Some(whole_day(pieces.date())) };
    let offset = pieces.to_numeric_offset().unwrap_or(Offset::UTC);
    Some((utc(offset.to_timestamp(DateTime::from_parts(pieces.date(), time)).ok()?), false))
}

fn day(text: &str) -> Option<Parsed> {
    let text = text.replace(',', "");
    let mut dates = DATE_FORMATS.iter().filter_map(|format| Date::strptime(format, &text).ok());
    dates.find(|date| date.year() >= 1000).map(whole_day)
}

/// A span in days or longer counts from midnight.
fn relative(text: &str) -> Option<Parsed> {
    let text = text.to_lowercase();
    let (count, unit) = match text.split_whitespace().collect::<Vec<_>>()[..] {
        ["now"] => (0, "second"),
        ["today"] => (0, "day"),
        ["yesterday"] => (1, "day"),
        ["last", unit] | ["a" | "an" | "one", unit, "ago"] => (1, unit),
        [count, unit, "ago"] => (i32::from(count.parse::<u16>().ok()?), unit),
        _ => return None,
    };
    let (months, days, seconds) = match unit.trim_end_matches('s') {
        "year" => (12 * count, 0, 0),
        "month" => (count, 0, 0),
        "week" => (0, 7 * count, 0),
        "day" => (0, count, 0),
        "hour" => (0, 0, 3600 * count),
        "minute" => (0, 0, 60 * count),
        "second" => (0, 0, count),
        _ => return None,
    };
    let midnight = !["hour", "minute", "second"].iter().any(|short| unit.starts_with(short));
    Some((Moment::Ago { months, days, seconds: seconds.into(), midnight }, midnight))
}
