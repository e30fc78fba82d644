//! Stand-ins for the values that only a run knows, while they pass through code that handles text.
//!
//! A mask has the shape of the real value, with a rare letter in place of each digit. Code may move
//! it about; code that cuts it up leaves letters behind, which gives an error and not wrong SQL.

use std::ops::Range;

use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Engine;
use crate::source::Span;
use crate::sql::{
    Edit, Lexer, Sql, THIS_MODEL, TimeForm, TimeVariable, Token, TokenKind, is_word_char,
};

/// Linear B ideograms: letters to any lexer, and printable to Python.
const TEXT_LETTERS: u32 = 0x10080;
const WORD_LETTERS: u32 = 0x100A0;
const THIS_MODEL_MASK: char = '\u{100C0}';

/// Stands for the variable's value as text.
pub fn text_mask(variable: TimeVariable) -> String {
    let shape = match text_form(variable).form {
        TimeForm::Ds => "0000-00-00",
        TimeForm::Ts => "0000-00-00 00:00:00",
        TimeForm::Tstz => "0000-00-00 00:00:00+00:00",
        _ => "0000",
    };
    shape.replace('0', letter(TEXT_LETTERS, variable).encode_utf8(&mut [0; 4]))
}

fn letter(block: u32, variable: TimeVariable) -> char {
    let index = TimeVariable::all().position(|known| known == variable).unwrap_or_default();
    char::from_u32(block + index as u32).unwrap_or_default()
}

/// The variable that gives this one's value inside a string.
fn text_form(variable: TimeVariable) -> TimeVariable {
    let form = match variable.form {
        TimeForm::Date => TimeForm::Ds,
        TimeForm::Dt => TimeForm::Tstz,
        TimeForm::Dtntz => TimeForm::Ts,
        form => form,
    };
    TimeVariable { form, ..variable }
}

fn is_string(variable: TimeVariable) -> bool {
    matches!(variable.form, TimeForm::Ds | TimeForm::Ts | TimeForm::Tstz)
}

fn is_letter(c: char) -> bool {
    (TEXT_LETTERS..=THIS_MODEL_MASK.into()).contains(&c.into())
}

pub fn has_mask(text: &str) -> bool {
    !text.is_ascii() && text.contains(is_letter)
}

/// The time variable that a token is, if any.
pub fn time_variable(token: Token, text: &str) -> Option<TimeVariable> {
    (token.kind == TokenKind::Macro).then(|| TimeVariable::parse(&token.text(text)[1..]))?
}

/// Expanded SQL with masks for its `@` tokens, so that any SQL parser reads it.
pub fn masked(sql: &Sql, engine: Engine) -> Sql {
    let text = sql.as_str();
    let mask = |token: Token| match time_variable(token, text) {
        Some(variable) if is_string(variable) => Some(engine.string(&text_mask(variable))),
        Some(variable) => Some(letter(WORD_LETTERS, variable).to_string()),
        None if token.kind == TokenKind::MacroString => {
            let mask = |text: String, time| text.replace(&format!("@{{{time}}}"), &text_mask(time));
            Some(
                engine.string(
                    &TimeVariable::all().fold(token.string(text, engine)?.into_owned(), mask),
                ),
            )
        }
        None => token.is(text, THIS_MODEL).then(|| THIS_MODEL_MASK.to_string()),
    };
    let edits =
        Lexer::new(text, engine).filter_map(|token| Some(sql.edit(token.range(), mask(token)?)));
    sql.splice(edits.collect())
}

/// Turns masks back into `@` tokens.
pub fn unmasked(sql: Sql, engine: Engine) -> Result<Sql> {
    let text = sql.as_str();
    if !has_mask(text) {
        return Ok(sql);
    }
    let (mut edits, mut lexer): (Vec<Edit>, _) = (Vec::new(), Lexer::new(text, engine));
    while let Some(token) = lexer.next() {
        let Some(offset) = token.text(text).find(is_letter) else { continue };
        let span = sql.span(token.start() + offset..token.end());
        let edit = match token.kind {
            TokenKind::String => {
                let content = token.string(text, engine).unwrap_or_default();
                sql.edit(token.range(), unmasked_string(&content, engine, &span)?)
            }
            TokenKind::Comment | TokenKind::Unterminated => {
                sql.edit(token.range(), replace_masks(token.text(text), &span)?)
            }
            _ => {
                let (range, name) = bare_mask(text, token, token.start() + offset, &span)?;
                lexer.seek(range.end);
                sql.edit(range, name)
            }
        };
        edits.push(edit);
    }
    Ok(sql.splice(edits))
}

/// A string with this content: a literal, a time variable, or `@'…'` with time variables in it.
pub fn unmasked_string(content: &str, engine: Engine, span: &Span) -> Result<String> {
    if !has_mask(content) {
        return Ok(engine.string(content));
    }
    match mask_at(content, 0, span) {
        Ok((Some(time), end)) if end == content.len() && is_string(text_form(time)) => {
            Ok(format!("@{}", text_form(time)))
        }
        _ => Ok(format!("@{}", engine.string(&replace_masks(content, span)?))),
    }
}

fn replace_masks(text: &str, span: &Span) -> Result<String> {
    let (mut out, mut done) = (String::new(), 0);
    while let Some(offset) = text[done..].find(is_letter) {
        let (variable, end) = mask_at(text, done + offset, span)?;
        out.push_str(&text[done..done + offset]);
        out.push_str(
            &variable.map_or("@{this_model}".into(), |v| format!("@{{{}}}", text_form(v))),
        );
        done = end;
    }
    Ok(out + &text[done..])
}

fn bare_mask(text: &str, token: Token, at: usize, span: &Span) -> Result<(Range<usize>, String)> {
    let (variable, end) = mask_at(text, at, span)?;
    let name = variable.map_or(THIS_MODEL.to_owned(), |variable| format!("@{variable}"));
    let glued = text[end..].starts_with(is_word_char);
    if token.kind != TokenKind::Word || at > token.start() || glued {
        return Err(decides_shape(&name, "be part of a name", span));
    }
    Ok((at..end, name))
}

/// The variable whose mask starts at `at` (none for `@this_model`), and where the mask ends.
fn mask_at(text: &str, at: usize, span: &Span) -> Result<(Option<TimeVariable>, usize)> {
    let first = text[at..].chars().next().unwrap_or_default();
    let variable =
        |block: u32| TimeVariable::all().nth(u32::from(first).checked_sub(block)? as usize);
    match variable(TEXT_LETTERS) {
        Some(variable) if text[at..].starts_with(&text_mask(variable)) => {
            Ok((Some(variable), at + text_mask(variable).len()))
        }
        Some(variable) => Err(decides_shape(&format!("@{variable}"), "be taken apart", span)),
        None => Ok((variable(WORD_LETTERS), at + first.len_utf8())),
    }
}

/// The error for text with a mask in it, where a real value is needed.
pub fn refuse_mask(text: &str, what: &str, span: &Span) -> Result<()> {
    let Some(at) = text.find(is_letter) else { return Ok(()) };
    let name = mask_at(text, at, span)?.0.map_or(THIS_MODEL.to_owned(), |time| format!("@{time}"));
    Err(decides_shape(&name, what, span))
}

pub fn decides_shape(name: &str, what: &str, span: &Span) -> Diagnostic {
    Diagnostic::error(format!("the run-time variable `{name}` cannot {what}"))
        .at(span)
        .note("the SQL is written once, at build time, and only a run knows this value")
        .help("let the engine work with it, as in `CASE WHEN @start_hour = 0 THEN … END`")
}
