//! `cron`, the interval that follows from it, and the time that a model covers.

use std::sync::RwLock;

use rustc_hash::FxHashMap;

use super::{Block, Value, moment};
use crate::diagnostic::{Diagnostic, Result};
use crate::project::{IntervalUnit, Moment, Schedule};

const ALIASES: [&str; 7] =
    ["@hourly", "@daily", "@midnight", "@weekly", "@monthly", "@yearly", "@annually"];

/// Each unit's name and its least length in minutes, from the longest down.
const UNITS: [(&str, IntervalUnit, i64); 7] = [
    ("year", IntervalUnit::Year, 365 * 1440),
    ("month", IntervalUnit::Month, 28 * 1440),
    ("day", IntervalUnit::Day, 1440),
    ("hour", IntervalUnit::Hour, 60),
    ("half_hour", IntervalUnit::HalfHour, 30),
    ("quarter_hour", IntervalUnit::QuarterHour, 15),
    ("five_minute", IntervalUnit::FiveMinute, 5),
];

/// Enough ticks to meet the shortest gap of any cron.
const SAMPLED_TICKS: usize = 100;

/// The unit of each cron seen so far. Thousands of models share a handful.
#[derive(Default)]
pub struct Crons(RwLock<FxHashMap<String, IntervalUnit>>);

impl Crons {
    fn read(&self, value: &Value) -> Result<(String, IntervalUnit)> {
        let cron = value.text().map_err(|error| error.help("write `cron '0 6 * * *'`"))?;
        let known = self.0.read().ok().and_then(|known| known.get(&cron).copied());
        if let Some(unit) = known {
            return Ok((cron, unit));
        }
        let unit = unit_of(&cron).map_err(|error| error.at(&value.span()))?;
        if let Ok(mut known) = self.0.write() {
            known.insert(cron.clone(), unit);
        }
        Ok((cron, unit))
    }
}

fn is_alias(cron: &str) -> bool {
    ALIASES.iter().any(|alias| alias.eq_ignore_ascii_case(cron))
}

/// The longest unit that fits in the shortest gap between two ticks.
fn unit_of(cron: &str) -> Result<IntervalUnit> {
    let parsed = crate::project::parse_cron(cron);
    let parsed = parsed.map_err(|error| {
        Diagnostic::error(format!("`{cron}` is not a cron schedule"))
            .note(error.to_string())
            .help("write minute, hour, day, month and weekday, as in '0 6 * * *', or '@daily'")
            .suggest(cron, ALIASES)
    })?;
    let origin = jiff::civil::date(2001, 1, 1).at(0, 0, 0, 0);
    let ticks: Vec<_> = parsed.iter_after(origin).take(SAMPLED_TICKS).collect();
    let gaps = ticks.windows(2).map(|pair| pair[1].duration_since(pair[0]).as_mins());
    let gap = gaps.min().ok_or_else(|| Diagnostic::error(format!("`{cron}` never comes round")))?;
    UNITS.iter().find(|&&(_, _, minutes)| minutes <= gap).map(|&(_, unit, _)| unit).ok_or_else(
        || {
            Diagnostic::error(format!("`{cron}` ticks more often than every five minutes"))
                .help("five minutes is the shortest interval: '*/5 * * * *'")
        },
    )
}

pub fn read(block: &Block, crons: &Crons) -> Schedule {
    let cron = match block.written("cron") {
        Some(unquoted) if is_alias(unquoted.as_str()) => block.keep(crons.read(unquoted)),
        _ => block.read("cron", |value| crons.read(value)),
    };
    let faulty_cron = cron.is_none() && block.written("cron").is_some();
    let default = Schedule::default();
    let (cron, cron_unit) = cron.unwrap_or((default.cron, default.unit));
    let allow_partials = block.flag("allow_partials", false);
    let unit = block.read("interval_unit", |value| {
        let unit = value.choice(&UNITS.map(|(name, unit, _)| (name, unit)))?;
        if unit > cron_unit && !allow_partials && !faulty_cron {
            let error =
                Diagnostic::error(format!("this interval is longer than the cron `{cron}`"));
            return Err(error
                .at(&value.span())
                .help("set `allow_partials true`, or run less often"));
        }
        Ok(unit)
    });
    let start = block.read("start", moment::start);
    let end = block.read("end", |value| match (start, moment::end(value)?) {
        (Some(Moment::At(start)), Moment::At(end)) if end <= start => {
            Err(Diagnostic::error("`end` lies before `start`").at(&value.span()))
        }
        (_, end) => Ok(end),
    });
    let cron_tz = block.read("cron_tz", zone);
    Schedule { cron, cron_tz, unit: unit.unwrap_or(cron_unit), start, end, allow_partials }
}

fn zone(value: &Value) -> Result<String> {
    let name = value.text()?;
    let zones = jiff::tz::db();
    if zones.get(&name).is_ok() || zones.is_definitively_empty() {
        return Ok(name);
    }
    Err(Diagnostic::error(format!("unknown time zone `{name}`"))
        .at(&value.span())
        .help("write an IANA name such as 'Europe/Berlin'")
        .suggest(&name, zones.available().map(|zone| zone.to_string())))
}

#[cfg(test)]
mod tests {
    use super::IntervalUnit::{Day, FiveMinute, HalfHour, Hour, Month, QuarterHour, Year};
    use super::*;

    #[test]
    fn the_unit_fits_in_the_shortest_gap() {
        for (cron, unit) in [
            ("*/10 * * * *", FiveMinute),
            ("*/45 * * * *", QuarterHour),
            ("0,30 * * * *", HalfHour),
            ("0 9,17 * * *", Hour),
            ("@weekly", Day),
            ("@midnight", Day),
            ("0 9 * * MON-FRI", Day),
            ("0 0 1,15 * *", Day),
            ("@monthly", Month),
            ("0 0 1 */3 *", Month),
            ("@annually", Year),
        ] {
            assert_eq!(unit_of(cron).unwrap(), unit, "{cron}");
        }
    }

    #[test]
    fn impossible_crons_are_refused() {
        for cron in ["* * * * *", "0 0 30 2 *", "0 0 * *", "0 25 * * *", "@dayly", ""] {
            assert!(unit_of(cron).is_err(), "{cron}");
        }
    }
}
