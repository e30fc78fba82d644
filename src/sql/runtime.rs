//! The variables that outlive macro expansion, because only a run knows their values.
//!
//! Expanded SQL keeps them as `@` tokens in their canonical spelling. A time variable may also
//! stand in a string with other text, as `@'@{start_ds} 06:00'`.

use std::fmt;

use super::{Lexer, TokenKind};
use crate::dialect::Engine;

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

    /// The text of an `@'…'` string in runs, each with the variable that follows it.
    pub fn split(text: &str) -> Vec<(&str, Option<Self>)> {
        let mut runs = Vec::new();
        let mut done = 0;
        for (at, _) in text.match_indices("@{") {
            let name = text[at + 2..].split_once('}').map_or("", |(name, _)| name);
            if let Some(variable) = Self::parse(name) {
                runs.push((&text[done..at], Some(variable)));
                done = at + name.len() + 3;
            }
        }
        runs.push((&text[done..], None));
        runs
    }

    /// The variables in expanded SQL, with repeats.
    pub fn used_in(sql: &str, engine: Engine) -> impl Iterator<Item = Self> {
        let sql = if sql.contains('@') { sql } else { "" };
        Lexer::new(sql, engine).flat_map(move |token| match token.kind {
            TokenKind::Macro => Vec::from_iter(Self::parse(&token.text(sql)[1..])),
            TokenKind::MacroString => {
                Self::split(token.text(sql)).into_iter().filter_map(|run| run.1).collect()
            }
            _ => Vec::new(),
        })
    }

    /// Whether expanded SQL has a variable for either end of the window.
    pub fn window_is_in(sql: &str, engine: Engine) -> bool {
        Self::used_in(sql, engine).any(|used| used.bound != Bound::Execution)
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
