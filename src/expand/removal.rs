//! Takes out what expands to nothing, with its comma and the space that it leaves.

use std::ops::Range;

use super::clause::ends_clause;
use super::place::Place;
use super::value::Fragment;
use crate::diagnostic::{Diagnostic, Result};
use crate::sql::{Edit, TokenKind};

const BEFORE_ITEM: &[&str] = &[",", "(", "[", "select", "distinct", "by", "from", "set"];

#[derive(Default)]
pub struct Removals {
    edits: Vec<Edit>,
    /// The latest run of removed tokens.
    removed: Range<usize>,
}

impl Removals {
    /// Removes an item from its list, and returns the index of the token after it.
    pub fn item(&mut self, place: &Place) -> Result<usize> {
        let (within, start) = (place.within, place.tokens.start);
        let mut end = place.tokens.end;
        if place.precedes(&["as"])
            && within.kind(end + 1).is_some_and(|kind| kind != TokenKind::Close)
        {
            end = within.step(end + 1);
        }
        let before =
            (if self.removed.end == start { self.removed.start } else { start }).wrapping_sub(1);
        let starts_item = before == usize::MAX || within.is(before, BEFORE_ITEM);
        check_not_needed(place, before, end, starts_item)?;
        if starts_item && within.is(end, &[","]) {
            return Ok(self.tokens(within, start..end + 1));
        }
        if ends_clause(within, end) {
            if within.is(before, &[",", "where", "having", "qualify", "limit"]) {
                self.cut(within, before..before + 1);
            } else if within.is(before, &["by"]) && before > 0 {
                self.cut(within, before - 1..before + 1);
            }
        }
        Ok(self.tokens(within, start..end))
    }

    /// Removes these tokens, and returns the index of the next.
    pub fn tokens(&mut self, within: Fragment, tokens: Range<usize>) -> usize {
        self.cut(within, tokens.clone());
        let start =
            if self.removed.end == tokens.start { self.removed.start } else { tokens.start };
        self.removed = start..tokens.end;
        tokens.end
    }

    fn cut(&mut self, within: Fragment, tokens: Range<usize>) {
        let (text, range) = (within.text(), within.part(tokens).range());
        let rest = text[range.end..].trim_start_matches([' ', '\t']);
        let (mut start, mut end) = (range.start, text.len() - rest.len());
        if rest.starts_with(['\r', '\n']) {
            start = text[..start].trim_end().len();
        } else if rest.is_empty() || rest.starts_with([')', ']']) {
            // A line break before it may be the end of a comment.
            start = text[..start].trim_end_matches([' ', '\t']).len();
        } else if !text[..start].ends_with([' ', '\t', '\n', '(', '[']) {
            end = range.end;
        }
        self.edits.push(within.sql.edit(start..end, ""));
    }

    pub fn into_edits(self) -> Vec<Edit> {
        self.edits
    }
}

/// Refuses a removal after which the SQL would be broken, or would mean something else.
fn check_not_needed(place: &Place, before: usize, after: usize, starts_item: bool) -> Result<()> {
    let within = place.within;
    let is_operator =
        |at| within.kind(at) == Some(TokenKind::Operator) || within.is(at, &["and", "or"]);
    let is_star =
        within.is(before, &["*"]) && within.is(before.wrapping_sub(1), &["select", ",", "."]);
    let starts_expression =
        starts_item || within.is(before, &["where", "having", "on", "when", "then", "else"]);
    let changes_rows = || (0..before).any(|at| within.is(at, &["delete", "update"]));
    let (needer, help) =
        if is_operator(before) && !is_star || starts_expression && is_operator(after) {
            (
                "the operator beside it needs a value",
                "give `@IF` a second branch, or join the conditions with `@AND(…)`",
            )
        } else if within.is(before, &["where"]) && changes_rows() {
            (
                "without a condition this statement would change every row",
                "put the whole statement in the `@IF`",
            )
        } else {
            return Ok(());
        };
    Err(Diagnostic::error(format!("this macro gives nothing, but {needer}"))
        .at(&place.span())
        .help(help))
}
