//! The variables that outlive macro expansion, because only a run knows their values.
//!
//! Expanded SQL keeps them as `@` tokens in their canonical spelling. A time variable may also
//! stand in a string with other text, as `@'@{start_ds} 06:00'`.

use std::fmt;

/// In an assertion: the rows under examination.
pub const THIS_MODEL: &str = "@this_model";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TimeVariable {
    pub bound: Bound,
    pub form: TimeForm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Bound {
    Start,
    /// Inclusive: one microsecond before the next window.
    End,
    Execution,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum TimeForm {
    /// `'2024-03-01'`. This and the next two are literals of no type.
    Ds,
    /// `'2024-03-01 00:00:00'`
    Ts,
    /// `'2024-03-01 00:00:00+00:00'`
    Tstz,
    Date,
    /// A timestamp with a zone.
    Dt,
    /// A timestamp without one.
    Dtntz,
    Epoch,
    Millis,
    Hour,
}

const BOUNDS: [(&str, Bound); 4] = [
    ("start", Bound::Start),
    ("end", Bound::End),
    ("execution", Bound::Execution),
    ("latest", Bound::Execution),
];

const FORMS: [(&str, TimeForm); 9] = [
    ("ds", TimeForm::Ds),
    ("ts", TimeForm::Ts),
    ("tstz", TimeForm::Tstz),
    ("date", TimeForm::Date),
    ("dt", TimeForm::Dt),
    ("dtntz", TimeForm::Dtntz),
    ("epoch", TimeForm::Epoch),
    ("millis", TimeForm::Millis),
    ("hour", TimeForm::Hour),
];

impl TimeVariable {
    /// Reads a name such as `start_ds`, in any case and without its `@`.
    pub fn parse(name: &str) -> Option<Self> {
        fn find<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
            table
                .iter()
                .find(|(known, _)| known.eq_ignore_ascii_case(name))
                .map(|&(_, value)| value)
        }
        let (bound, form) = name.split_once('_')?;
        Some(Self { bound: find(&BOUNDS, bound)?, form: find(&FORMS, form)? })
    }

    pub fn all() -> impl Iterator<Item = Self> {
        BOUNDS[..3].iter().flat_map(|&(_, bound)| FORMS.map(|(_, form)| Self { bound, form }))
    }
}

impl Bound {
    pub fn name(self) -> &'static str {
        BOUNDS[self as usize].0
    }
}

impl TimeForm {
    pub fn name(self) -> &'static str {
        FORMS[self as usize].0
    }
}

impl fmt::Display for TimeVariable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}_{}", self.bound.name(), self.form.name())
    }
}
