//! Dates and timestamps, from the ways that people write them to ISO 8601.

use jiff::civil::{Date, Time};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::Offset;

pub const ISO: &str = "%Y-%m-%d";

/// What a column that is declared as a date may be written in, without a `date_format`.
pub const FORMATS: [&str; 14] = [
    ISO,
    "%Y/%m/%d",
    "%Y%m%d",
    "%m/%d/%Y",
    "%d/%m/%Y",
    "%m-%d-%Y",
    "%d-%m-%Y",
    "%d.%m.%Y",
    "%d-%b-%Y",
    "%d %b %Y",
    "%d %B %Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%Y.%m.%d",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Moment {
    pub date: Date,
    pub time: Option<Time>,
    pub offset: Option<Offset>,
}

impl Moment {
    /// A date in `format`, and perhaps a time of day and an offset, which need not be in it.
    pub fn parse(text: &str, format: &str) -> Option<Self> {
        let (fields, rest) = prefix(format, text)?;
        let date = fields.to_date().ok()?;
        // `%Y` also reads the two digits of `03/04/30`, as the year 30.
        if date.year() < 1000 && !text.contains(&format!("{:04}", date.year())) {
            return None;
        }
        if rest.is_empty() {
            let time = fields.hour().and_then(|_| fields.to_time().ok());
            return Some(Self { date, time, offset: fields.offset() });
        }
        let (time, zone) = time_of_day(rest.strip_prefix(['T', ' '])?.trim_start())?;
        let offset = if zone.is_empty() { None } else { Some(offset(zone)?) };
        Some(Self { date, time: Some(time), offset })
    }

    /// In UTC and to the microsecond, since engines differ on what to do with the rest.
    pub fn timestamp(self, zoned: bool) -> Option<String> {
        let local = self.date.to_datetime(self.time.unwrap_or_default());
        let utc = match self.offset {
            Some(offset) => Offset::UTC.to_datetime(offset.to_timestamp(local).ok()?),
            None => local,
        };
        let time = utc.time().with().nanosecond(0).build().ok()?;
        Some(format!("{} {time}{}", utc.date(), if zoned { "+00:00" } else { "" }))
    }
}

fn prefix<'a>(format: &str, text: &'a str) -> Option<(BrokenDownTime, &'a str)> {
    let (fields, length) = BrokenDownTime::parse_prefix(format, text).ok()?;
    Some((fields, text.get(length..)?))
}

fn time_of_day(text: &str) -> Option<(Time, &str)> {
    let formats = match text.ends_with(['M', 'm']) {
        true => ["%I:%M:%S%.f %p", "%I:%M %p"],
        false => ["%H:%M:%S%.f", "%H:%M"],
    };
    let (fields, rest) = formats.iter().find_map(|format| prefix(format, text))?;
    Some((fields.to_time().ok()?, rest.trim_start()))
}

fn offset(zone: &str) -> Option<Offset> {
    if matches!(zone, "Z" | "z" | "UTC" | "GMT") {
        return Some(Offset::UTC);
    }
    ["%:::z", "%z"].iter().find_map(|format| BrokenDownTime::parse(format, zone).ok()?.offset())
}
