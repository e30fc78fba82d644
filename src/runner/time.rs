//! A time as typed on the command line.

use std::fmt;
use std::str::FromStr;

use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

/// In UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Time {
    /// As an end, it stands for all of the day.
    Day(Date),
    Instant(DateTime),
}

impl Time {
    /// The one reading of the clock that a run makes.
    pub fn now() -> Self {
        Self::of(Offset::UTC.to_datetime(Timestamp::now()))
    }

    /// The engines keep microseconds, and would round what is finer.
    fn of(instant: DateTime) -> Self {
        Self::Instant(instant - SignedDuration::from_nanos(instant.nanosecond().into()))
    }

    pub fn start(self) -> DateTime {
        match self {
            Self::Day(day) => day.into(),
            Self::Instant(instant) => instant,
        }
    }

    /// The first instant after it.
    pub fn end(self) -> DateTime {
        let length = match self {
            Self::Day(_) => SignedDuration::from_hours(24),
            Self::Instant(_) => SignedDuration::from_micros(1),
        };
        self.start().saturating_add(length)
    }
}

impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let time = if let Ok(instant) = text.parse::<Timestamp>() {
            Some(Self::of(Offset::UTC.to_datetime(instant)))
        } else if text.contains('[') {
            // The zone would be dropped, since there is no offset to go with it.
            None
        } else if text.contains([' ', 'T', 't']) {
            text.parse().ok().map(Self::of)
        } else {
            text.parse().ok().map(Self::Day)
        };
        time.filter(|time| time.start().year() > 0).ok_or_else(|| {
            "write a real day or time, as 2025-03-01, '2025-03-01 14:30' (UTC) or \
             2025-03-01T14:30+01:00"
                .to_owned()
        })
    }
}

/// As every engine reads it.
impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Day(day) => day.fmt(f),
            Self::Instant(instant) => write!(f, "{} {}", instant.date(), instant.time()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Option<String> {
        text.parse::<Time>().ok().map(|time| format!("{time} until {}", time.end()))
    }

    #[test]
    fn a_day_is_whole_and_an_offset_is_honoured() {
        assert_eq!(read("2025-02-28").unwrap(), "2025-02-28 until 2025-03-01T00:00:00");
        assert_eq!(
            read("2025-03-01T00:30+01:00").unwrap(),
            "2025-02-28 23:30:00 until 2025-02-28T23:30:00.000001"
        );
        assert_eq!(
            read("2025-03-01 23:59:59.9999999").unwrap(),
            "2025-03-01 23:59:59.999999 until 2025-03-02T00:00:00"
        );
    }

    #[test]
    fn what_is_unreal_or_ambiguous_is_refused() {
        for text in ["2025-02-30", "03/04/2025", "", "2025-03-01T00:00[Asia/Tokyo]", "0000-01-01"] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
