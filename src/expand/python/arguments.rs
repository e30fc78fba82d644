//! Arguments on their way into a Python macro, and found again in what it returns.

use super::protocol::{Argument, Content};
use crate::dialect::Engine;
use crate::expand::mask::masked;
use crate::expand::place::Place;
use crate::expand::value::{Fragment, is_path, lex, only_token};
use crate::sql::{Edit, Sql, Token, TokenKind, list_items};

/// Lists nested deeper than this are plain SQL to Python.
const MAX_LIST_DEPTH: usize = 8;

/// Describes `sql` to Python, in parentheses if it is among the `grouped`.
pub fn describe(sql: &Sql, grouped: &[String], engine: Engine) -> Argument {
    describe_within(sql, grouped, engine, MAX_LIST_DEPTH)
}

fn describe_within(original: &Sql, grouped: &[String], engine: Engine, depth: usize) -> Argument {
    let with_masks = original.as_str().contains('@').then(|| masked(original, engine));
    let sql = with_masks.as_ref().unwrap_or(original);
    let (text, tokens) = (sql.as_str(), lex(sql, engine));
    let word = |token: &Token| token.name(text).map(|(name, _)| Content::Text(name.into_owned()));
    let (kind, content) = match tokens[..] {
        [only] if only.is(text, "null") => ("null", None),
        [only] if only.is(text, "true") || only.is(text, "false") => ("boolean", word(&only)),
        [only] if only.kind == TokenKind::String => {
            ("string", only.string(text, engine).map(|text| Content::Text(text.into())))
        }
        [.., last] if last.kind == TokenKind::Number && text.parse::<f64>().is_ok() => {
            ("number", Some(Content::Text(text.to_owned())))
        }
        [only] if word(&only).is_some() => ("name", word(&only)),
        [.., last] if is_path(&tokens) => ("path", word(&last)),
        _ => match items(original, engine).filter(|_| depth > 0) {
            Some(items) => {
                let items =
                    items.iter().map(|item| describe_within(item, grouped, engine, depth - 1));
                ("list", Some(Content::Items(items.collect())))
            }
            None => ("other", None),
        },
    };
    let is_grouped = grouped.iter().any(|known| known == original.as_str());
    let text = if is_grouped { format!("({text})") } else { text.to_owned() };
    Argument(text, kind, content.unwrap_or(Content::None))
}

fn items(sql: &Sql, engine: Engine) -> Option<Vec<Sql>> {
    let items = sql.as_str().ends_with([')', ']']).then(|| list_items(sql, engine).ok())??;
    items.first().is_none_or(|first| first.as_str().len() < sql.as_str().len()).then_some(items)
}

/// The pieces of the author's text that a result may hold, longest first.
pub struct Pieces(Vec<(Sql, Vec<Token>)>);

impl Pieces {
    pub fn new<'a>(arguments: impl Iterator<Item = &'a Sql>, engine: Engine) -> Self {
        let mut pieces = Vec::new();
        for argument in arguments {
            pieces.extend(items(argument, engine).into_iter().flatten());
            pieces.push(argument.clone());
        }
        let in_quotes: Vec<_> =
            pieces.iter().filter_map(|piece| quoted_word(piece, engine)).collect();
        let with_tokens =
            pieces.into_iter().chain(in_quotes).map(|piece| (lex(&piece, engine), piece));
        let mut pieces: Vec<_> = with_tokens.map(|(tokens, piece)| (piece, tokens)).collect();
        pieces.retain(|(_, tokens)| !tokens.is_empty());
        pieces.sort_by_key(|(_, tokens)| std::cmp::Reverse(tokens.len()));
        Self(pieces)
    }

    /// Puts the author's pieces back into a result, so that they have their positions again.
    /// Those that an operator beside them would break up are added to `loose`. Of the parentheses
    /// around the `grouped`, only those that matter stay.
    pub fn restore(
        &self,
        result: Fragment,
        grouped: &[String],
        loose: &mut Vec<String>,
        engine: Engine,
    ) -> Sql {
        let (mut edits, mut at) = (Vec::new(), 0);
        while at < result.tokens.len() {
            let Some((piece, length)) = self.found_at(result, at) else {
                at += 1;
                continue;
            };
            let mut place = Place { within: result, tokens: at..at + length, engine };
            if length > 1 && place.breaks_up(piece.as_str()) {
                loose.push(piece.to_string());
            } else if place.follows(1, &["("])
                && place.precedes(&[")"])
                && grouped.iter().any(|known| known == piece.as_str())
            {
                let around = Place { tokens: at - 1..at + length + 1, ..place };
                if only_groups(&around) && !around.breaks_up(piece.as_str()) {
                    place = around;
                }
            }
            edits.push(Edit { range: place.range(), with: piece.clone() });
            at = place.tokens.end;
        }
        let range = result.range();
        let after = result.text().len() - range.end;
        let restored = result.sql.splice(edits);
        match (range.start, after) {
            (0, 0) => restored,
            _ => restored.slice(range.start..restored.as_str().len() - after),
        }
    }

    fn found_at(&self, result: Fragment, at: usize) -> Option<(&Sql, usize)> {
        let rest = &result.tokens[at..];
        let found = self.0.iter().find(|(piece, tokens)| {
            let same = |(ours, theirs): (&Token, &Token)| {
                ours.text(piece.as_str()) == theirs.text(result.text())
            };
            tokens.len() <= rest.len() && tokens.iter().zip(rest).all(same)
        });
        found.map(|(piece, tokens)| (piece, tokens.len()))
    }
}

/// Whether the parentheses at `place` can be nothing but grouping, unlike a function's.
fn only_groups(place: &Place) -> bool {
    let after_space = place.within.text()[..place.range().start].ends_with([' ', '\n']);
    place.tokens.start == 0
        || place.follows(1, &["(", ","])
        || after_space
            && place.follows(1, &["when", "then", "else", "and", "or", "=", "<>", "<", ">", "+"])
}

/// The word in a string such as `'amount'`, which a macro may use as a column.
fn quoted_word(piece: &Sql, engine: Engine) -> Option<Sql> {
    let word = piece.as_str().strip_prefix('\'')?.strip_suffix('\'')?;
    let inside = piece.slice(1..1 + word.len());
    only_token(&inside, engine)
        .filter(|token| token.kind == TokenKind::Word && token.range() == (0..word.len()))
        .map(|_| inside)
}
