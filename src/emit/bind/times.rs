//! Time variables as literals.

use jiff::civil::DateTime;
use jiff::tz::Offset;

use super::rewrite;
use crate::dialect::Engine;
use crate::sql::{Bound, TimeForm, TimeVariable};

/// The times of a run, where the compiler itself must fill them in.
#[derive(Clone, Copy, Debug)]
pub struct Times {
    pub start: DateTime,
    /// Exclusive.
    pub end: DateTime,
    pub execution: DateTime,
}

impl Times {
    pub fn fill(&self, sql: &str, engine: Engine) -> String {
        rewrite(sql, engine, |place| Some((place.literal(engine, |it| self.text(it))?, false)))
    }

    fn text(&self, variable: TimeVariable) -> String {
        let moment = match variable.bound {
            Bound::Start => self.start,
            Bound::End => self.end.saturating_sub(jiff::SignedDuration::from_micros(1)),
            Bound::Execution => self.execution,
        };
        let stamp = moment.strftime("%Y-%m-%d %H:%M:%S%.6f").to_string().replace(".000000", "");
        let millis = Offset::UTC.to_timestamp(moment).map_or(0, |moment| moment.as_millisecond());
        match variable.form {
            TimeForm::Ds | TimeForm::Date => moment.date().to_string(),
            TimeForm::Ts | TimeForm::Dtntz => stamp,
            TimeForm::Tstz | TimeForm::Dt => stamp + "+00:00",
            TimeForm::Epoch => format!("{:.3}", millis as f64 / 1000.0),
            TimeForm::Millis => millis.to_string(),
            TimeForm::Hour => moment.hour().to_string(),
        }
    }
}
