//! What Jinja 2 has and MiniJinja lacks, spliced into a template: `%` on a string, and `varargs`.

use std::sync::LazyLock;

use minijinja::{Error, State, Value};
use regex::Regex;

use super::library::tags;
use crate::sql::{Edit, Sql, is_word_char};

pub const PERCENT: &str = "_percent";

/// How many arguments `varargs` can take. One more is MiniJinja's own error.
const MOST_VARARGS: usize = 64;

const STRING: &str = r#"'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*""#;

static CODE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r#"(?s)\{{#.*?#\}}|\{{[{{%](?:{STRING}|[^'"])*?[}}%]\}}"#))
        .expect("it is valid")
});
static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!(r"(?s){STRING}|%\}}|\w+|\S")).expect("it is valid"));

pub fn edits(template: &Sql) -> Vec<Edit> {
    let mut edits = percent_edits(template);
    edits.extend(varargs_edits(template));
    edits
}

/// `'%s_id' % name` becomes `'%s_id'|_percent(name)`.
fn percent_edits(template: &Sql) -> Vec<Edit> {
    let (text, mut edits) = (template.as_str(), Vec::new());
    let after_quote = |(at, _): (usize, _)| {
        text[..at].trim_end().ends_with(['\'', '"']) && !text[at..].starts_with("%}")
    };
    if !text.match_indices('%').any(after_quote) {
        return edits;
    }
    for code in CODE.find_iter(text).filter(|code| !code.as_str().starts_with("{#")) {
        let tokens: Vec<_> = TOKEN.find_iter(code.as_str()).collect();
        let words: Vec<_> = tokens.iter().map(regex::Match::as_str).collect();
        for at in (1..words.len())
            .filter(|&at| words[at] == "%" && words[at - 1].starts_with(['\'', '"']))
        {
            let sign = code.start() + tokens[at].start();
            let end = code.start() + tokens[at + operand_length(&words[at + 1..])].end();
            edits.push(template.edit(sign..sign + 1, format!("|{PERCENT}(")));
            edits.push(template.edit(end..end, ")"));
        }
    }
    edits
}

/// A value with its attributes, calls, subscripts and filters.
fn operand_length(words: &[&str]) -> usize {
    let mut depth = 0_usize;
    let ends = words.iter().enumerate().position(|(at, word)| {
        let goes_on = at == 0
            || depth > 0
            || matches!(*word, "." | "|" | "(" | "[")
            || matches!(words[at - 1], "." | "|");
        depth = (depth + usize::from(matches!(*word, "(" | "[" | "{")))
            .saturating_sub(usize::from(matches!(*word, ")" | "]" | "}")));
        !goes_on
    });
    ends.unwrap_or(words.len())
}

pub fn percent(state: &mut State, format: Value, operand: Value) -> Result<Value, Error> {
    let arguments = if operand.is_tuple() { operand.try_iter()?.collect() } else { vec![operand] };
    state.apply_filter("format", &[vec![format], arguments].concat())
}

/// A macro that reads `varargs` gets further parameters, and a list of those that were given.
fn varargs_edits(template: &Sql) -> Vec<Edit> {
    let (text, mut open, mut edits) = (template.as_str(), Vec::new(), Vec::new());
    for (range, content) in tags(text).filter(|_| text.contains("varargs")) {
        match content.split(|c| !is_word_char(c)).find(|word| !word.is_empty()) {
            Some("macro") => open.push(range),
            Some("endmacro") => {
                let header = open.pop().filter(|it| {
                    text[it.end..range.start]
                        .split(|c| !is_word_char(c))
                        .any(|word| word == "varargs")
                });
                edits.extend(header.and_then(|header| with_varargs(template, header)));
            }
            _ => {}
        }
    }
    edits
}

fn with_varargs(template: &Sql, header: std::ops::Range<usize>) -> Option<Edit> {
    let close = header.start + template.as_str()[header.clone()].rfind(')')?;
    let comma = if template.as_str()[..close].trim_end().ends_with(['(', ',']) { "" } else { ", " };
    let names: Vec<_> = (0..MOST_VARARGS).map(|number| format!("_vararg{number}")).collect();
    let (parameters, list) = (names.join("=_not_given, "), names.join(", "));
    let text = format!(
        "{comma}{parameters}=_not_given) %}}{{% set varargs = [{list}]|select('defined')|list"
    );
    Some(template.edit(close..close + 1, text))
}
