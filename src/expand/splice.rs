//! Finds the macros among a fragment's tokens and puts their results in their places.

use std::ops::Range;

use super::call::Call;
use super::clause::Clause;
use super::halt::{Halts, Outcome};
use super::place::Place;
use super::removal::Removals;
use super::scope::{Locals, Scope};
use super::value::{Fragment, Value, parenthesised};
use crate::dialect::Engine;
use crate::sql::keywords::is_reserved;
use crate::sql::{Edit, Sql, TokenKind, list_items, tokenize};

/// Before an `@`, leaves it to the engine.
pub const ESCAPE: &str = "\\";

/// A way in which some tokens use a macro.
#[derive(Clone, Copy)]
enum Use {
    Variable,
    /// A lambda's parameter without an `@`.
    Parameter,
    Call,
    Clause(&'static Clause),
    /// `x_@{a}`, or a quoted name with an `@` in it.
    Name,
    /// `@'…'`
    String,
}

impl Scope<'_> {
    pub fn evaluate_text(&self, sql: &Sql, locals: Locals) -> Outcome<Value> {
        self.evaluate(Fragment { sql, tokens: &tokenize(sql, self.engine())? }, locals)
    }

    /// Expands a fragment, which is a list if it is just one macro that gives a list.
    pub fn evaluate(&self, fragment: Fragment, locals: Locals) -> Outcome<Value> {
        if fragment.tokens.is_empty() {
            return Ok(Value::NOTHING);
        }
        match self.use_at(fragment, 0, locals) {
            Some((Use::Clause(_), _)) | None => {}
            Some((how, end)) if end == fragment.tokens.len() => {
                let place = Place { within: fragment, tokens: 0..end, engine: self.engine() };
                return self.result_of(how, &place, locals);
            }
            Some(_) => {}
        }
        self.splice(fragment, fragment.range(), locals).map(Value::One)
    }

    /// The text in `range`, with the macros among the fragment's tokens expanded.
    pub fn splice(&self, fragment: Fragment, range: Range<usize>, locals: Locals) -> Outcome<Sql> {
        let (mut edits, mut halts) = (Vec::new(), Halts::default());
        let mut removals = Removals::default();
        let mut at = 0;
        while at < fragment.tokens.len() && !halts.ran_away() {
            let Some((how, end)) = self.use_at(fragment, at, locals) else {
                at += 1;
                continue;
            };
            let place = Place { within: fragment, tokens: at..end, engine: self.engine() };
            let resume = self.replace(how, place, locals, &mut edits, &mut removals);
            at = halts.keep(resume).unwrap_or(end);
        }
        halts.finish(())?;
        edits.extend(removals.into_edits());
        for edit in &mut edits {
            let inside = |at: usize| at.clamp(range.start, range.end) - range.start;
            edit.range = inside(edit.range.start)..inside(edit.range.end);
        }
        let text = fragment.sql.slice(range);
        Ok(if edits.is_empty() { text } else { text.splice(edits) })
    }

    /// Adds the edits for one use of a macro, and returns the index of the token to go on from.
    fn replace(
        &self,
        how: Use,
        place: Place,
        locals: Locals,
        edits: &mut Vec<Edit>,
        removals: &mut Removals,
    ) -> Outcome<usize> {
        let end = place.tokens.end;
        let with = match (how, self.result_of(how, &place, locals)?) {
            (Use::Clause(clause), Value::Many(_)) => {
                return Ok(removals.tokens(place.within, clause.extent(&place)));
            }
            (_, Value::Many(items)) if items.is_empty() => return Ok(removals.item(&place)?),
            (_, Value::Many(items)) if place.follows(1, &["in"]) => {
                parenthesised(&Value::Many(items).joined(", ", &place.span()), &place.span())
            }
            (_, Value::Many(items)) if items.len() > 1 => {
                Value::Many(items).joined(&place.separator(), &place.span())
            }
            // `IN (@list)` means what `IN @list` does.
            (Use::Variable, Value::One(list))
                if place.follows(2, &["in"])
                    && place.follows(1, &["("])
                    && place.precedes(&[")"])
                    && list.as_str().starts_with('(') =>
            {
                Value::Many(list_items(&list, self.engine())?).joined(", ", &place.span())
            }
            (_, value) => place.fit(value.joined("", &place.span())),
        };
        edits.push(typed_time(&place, &with).unwrap_or(Edit { range: place.range(), with }));
        Ok(end)
    }

    /// How the tokens from `at` use a macro, and where that use ends.
    fn use_at(&self, fragment: Fragment, at: usize, locals: Locals) -> Option<(Use, usize)> {
        let (token, text) = (fragment.tokens[at], fragment.text());
        let touches_next =
            fragment.tokens.get(at + 1).is_some_and(|next| next.start() == token.end());
        match token.kind {
            TokenKind::Word if touches_next && !is_reserved_before_macro(fragment, at) => {
                glued_name(fragment, at).or_else(|| parameter(fragment, at, locals))
            }
            TokenKind::QuotedName if token.text(text).contains('@') => Some((Use::Name, at + 1)),
            TokenKind::Word | TokenKind::QuotedName => parameter(fragment, at, locals),
            TokenKind::Macro | TokenKind::MacroName | TokenKind::MacroString
                if fragment.is(at.wrapping_sub(1), &[ESCAPE]) =>
            {
                None
            }
            TokenKind::MacroString => Some((Use::String, at + 1)),
            TokenKind::MacroName => glued_name(fragment, at).or(Some((Use::Name, at + 1))),
            TokenKind::Macro if fragment.is(at + 1, &["("]) => {
                let name = &token.text(text)[1..];
                let is_variable = || {
                    let span = fragment.sql.span(token.range());
                    matches!(self.variable(name, &span, locals), Ok(Some(_)))
                };
                // As in `INSERT INTO @table (a, b)`.
                if name.eq_ignore_ascii_case("this_model") || !touches_next && is_variable() {
                    return Some((Use::Variable, at + 1));
                }
                Some((Clause::named(name).map_or(Use::Call, Use::Clause), fragment.step(at + 1)))
            }
            TokenKind::Macro => glued_name(fragment, at).or(Some((Use::Variable, at + 1))),
            _ => None,
        }
    }

    fn result_of(&self, how: Use, place: &Place, locals: Locals) -> Outcome<Value> {
        let (used, span) = (place.within.part(place.tokens.clone()), place.span());
        let first = used.tokens[0].text(used.text());
        self.limited(&span, || match how {
            Use::Variable | Use::Parameter => {
                let name = first.trim_matches(['@', '"', '`', '[', ']']);
                match self.variable(name, &span, locals)? {
                    Some(value) => Ok(value),
                    None if is_stage(place) => Ok(Value::One(used.to_sql())),
                    None => Err(self.undefined(name, &span, locals).into()),
                }
            }
            Use::Call => self.call(&Call::new(used, locals)),
            Use::Clause(clause) => Ok(match self.clause_is_kept(&Call::new(used, locals))? {
                true => Value::One(Sql::generated(clause.keyword, &span)),
                false => Value::NOTHING,
            }),
            Use::Name => self.interpolate_name(place, locals).map(Value::One),
            Use::String => self.interpolate_string(used, locals).map(Value::One),
        })
    }
}

fn parameter(fragment: Fragment, at: usize, locals: Locals) -> Option<(Use, usize)> {
    let (name, _) = locals.bare.then(|| fragment.tokens[at].name(fragment.text()))??;
    let is_value = locals.get(&name).is_some() && !fragment.is(at + 1, &["(", ":=", "=>"]);
    is_value.then_some((Use::Parameter, at + 1))
}

/// Words, numbers and variables with no space between them.
fn glued_name(fragment: Fragment, at: usize) -> Option<(Use, usize)> {
    use TokenKind::{Macro, MacroName, Number, Word};
    let glued = fragment.tokens[at..].windows(2).take_while(|pair| {
        pair[0].end() == pair[1].start()
            && matches!(pair[1].kind, Word | Number | Macro | MacroName)
    });
    let end = at + 1 + glued.count();
    let has_macro =
        || fragment.tokens[at..end].iter().any(|token| matches!(token.kind, Macro | MacroName));
    (end > at + 1 && has_macro()).then_some((Use::Name, end))
}

/// `WHERE@condition` is two tokens, where `order@{n}` is one name.
fn is_reserved_before_macro(fragment: Fragment, at: usize) -> bool {
    fragment.kind(at + 1) == Some(TokenKind::Macro)
        && is_reserved(fragment.tokens[at].text(fragment.text()))
}

/// Snowflake's `FROM @stage`.
fn is_stage(place: &Place) -> bool {
    place.engine == Engine::Snowflake && place.follows(1, &["from", "into", "list", "remove"])
}

/// `DATE @start_ds` as a cast, since an engine may get the value from a variable of its own.
fn typed_time(place: &Place, value: &Sql) -> Option<Edit> {
    let typed = place.follows(1, &["date", "timestamp", "timestamptz"])
        && !place.follows(2, &["as", "::", "."])
        && value.as_str().starts_with('@');
    let type_name = typed.then(|| place.within.tokens[place.tokens.start - 1])?;
    let mut with = Sql::generated("CAST(", &place.span());
    with.push(value);
    with.push_generated(&format!(" AS {})", type_name.text(place.within.text())), &place.span());
    Some(Edit { range: type_name.start()..place.range().end, with })
}
