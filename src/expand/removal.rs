//! Takes out what expands to nothing, with its comma and the space that it leaves.

use std::ops::Range;

use super::clause::ends_clause;
use super::place::Place;
use super::value::Fragment;
use crate::diagnostic::{Diagnostic, Result};
use crate::sql::{Edit, TokenKind};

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
        let is_operator =
            |at| within.kind(at) == Some(TokenKind::Operator) || within.is(at, &["and", "or"]);
        if is_operator(before) && !within.is(before, &["*"])
            || is_operator(end) && within.is(before, &["where", "(", "on"])
        {
            return Err(Diagnostic::error(
                "this macro gives nothing, but the operator beside it needs a value",
            )
            .at(&place.span())
            .help("give `@IF` a second branch, or join the conditions with `@AND(…)`"));
        }
        if within.is(end, &[","])
            && within.is(before, &[",", "(", "[", "select", "distinct", "by", "from", "set"])
            || within.is(end, &[","]) && before == usize::MAX
        {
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
