//! Macros that stand in place of a keyword, such as `@WHERE(condition)`, and keep or drop its clause.

use std::ops::Range;

use super::call::Call;
use super::halt::Outcome;
use super::place::Place;
use super::scope::Scope;
use super::value::Fragment;
use crate::sql::TokenKind;
use crate::sql::keywords::CLAUSE_STARTS;

pub struct Clause {
    pub name: &'static str,
    pub keyword: &'static str,
}

pub const CLAUSES: &[Clause] = &[
    Clause { name: "with", keyword: "WITH" },
    Clause { name: "join", keyword: "JOIN" },
    Clause { name: "where", keyword: "WHERE" },
    Clause { name: "group_by", keyword: "GROUP BY" },
    Clause { name: "having", keyword: "HAVING" },
    Clause { name: "order_by", keyword: "ORDER BY" },
    Clause { name: "limit", keyword: "LIMIT" },
];

const JOIN_WORDS: &[&str] = &[
    "left",
    "right",
    "full",
    "inner",
    "outer",
    "cross",
    "natural",
    "asof",
    "semi",
    "anti",
    "positional",
];

impl Clause {
    pub fn named(name: &str) -> Option<&'static Self> {
        CLAUSES.iter().find(|clause| clause.name.eq_ignore_ascii_case(name))
    }

    /// The tokens of the whole clause whose keyword the macro at `place` stands for.
    pub fn extent(&self, place: &Place) -> Range<usize> {
        let within = place.within;
        let ends = |at: usize| match self.name {
            "with" => {
                within.is(at, &["select", "from", "insert", "update", "delete", "merge", ";"])
            }
            "join" => ends_clause(within, at) || starts_join(within, at) || within.is(at, &[","]),
            _ => ends_clause(within, at),
        };
        let body = within.level(place.tokens.end).take_while(|&at| !ends(at));
        let end = body.last().map_or(place.tokens.end, |last| within.step(last));
        let join_words =
            (1..).take_while(|&back| self.name == "join" && place.follows(back, JOIN_WORDS));
        place.tokens.start - join_words.count()..end
    }
}

fn starts_join(within: Fragment, at: usize) -> bool {
    let keyword = (at..).find(|&at| !within.is(at, JOIN_WORDS));
    keyword.is_some_and(|at| within.is(at, &["join", "@join"]))
}

/// Whether the clause that runs up to `at` ends there.
pub fn ends_clause(within: Fragment, at: usize) -> bool {
    const OTHER_STARTS: &[&str] =
        &["fetch", "returning", ";", "@where", "@group_by", "@having", "@order_by", "@limit"];
    let previous = at.wrapping_sub(1);
    let frame = within.is(at, &["rows", "range", "groups"])
        && (within.is(at + 1, &["between", "unbounded", "current"])
            || within.is(at + 2, &["preceding"]));
    within.kind(at).is_none_or(|kind| kind == TokenKind::Close)
        || frame
        || (within.is(at, CLAUSE_STARTS) || within.is(at, OTHER_STARTS))
            && !within.is(previous, &["."])
        || within.is(at, &["group", "order"]) && within.is(at + 1, &["by"])
        || within.is(at, &["from"]) && !within.is(previous, &["distinct"])
}

impl Scope<'_> {
    pub fn clause_is_kept(&self, call: &Call) -> Outcome<bool> {
        self.condition(call.only_argument("a condition")?, call.locals)
    }
}
