//! For engines whose own routine fills variables into a statement's text as it runs.

use super::rewrite;
use crate::dialect::Engine;
use crate::emit::text::dollar_quoted;
use crate::sql::{TimeVariable, TokenKind};

/// What `_vulcan.bind` fills in on PostgreSQL, besides the time variables.
const PLACEHOLDERS: [&str; 7] = [
    "stage",
    "columns",
    "source_columns",
    "target_columns",
    "window_start",
    "window_end",
    "first_load",
];

/// A statement as an argument for `_vulcan.bind`, which cannot tell strings from code: an at sign
/// in one that would be taken for a variable is written `@{}`.
pub fn postgres_statement(sql: &str) -> String {
    let escape = |text: &str| {
        let mut parts = text.split('@');
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |out, rest| {
            let word = rest
                .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .next()
                .unwrap_or_default();
            let bound = rest.starts_with('{')
                || PLACEHOLDERS.contains(&word)
                || TimeVariable::parse(word).is_some();
            out + if bound { "@{}" } else { "@" } + rest
        })
    };
    let bound = rewrite(sql, Engine::Postgres, |place| match place.interpolation() {
        Some(runs) => {
            let runs = runs.into_iter().map(|(text, variable)| {
                escape(text) + &variable.map_or_else(String::new, |name| format!("@{{{name}}}"))
            });
            Some((format!("'{}'", runs.collect::<String>()), false))
        }
        None => matches!(place.kind, TokenKind::String | TokenKind::QuotedName)
            .then(|| (escape(place.text), false)),
    });
    dollar_quoted(&bound, "sql")
}

/// A statement for the procedural targets' `bind`, which puts text in the place of each `@{name}`,
/// and cannot tell strings from code.
pub fn for_binding(sql: &str, engine: Engine) -> String {
    rewrite(sql, engine, |place| {
        let bound = match place.kind {
            TokenKind::String | TokenKind::QuotedName => place.text.replace("@{", "@{}{"),
            _ if matches!(place.text, "@window_start" | "@window_end") => {
                format!("'@{{{}}}'", &place.text[1..])
            }
            _ => place.literal(engine, |variable| format!("@{{{variable}}}"))?,
        };
        Some((bound, false))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn at_signs_in_strings_are_kept_from_the_run_time_binder() {
        let sql = "SELECT 'ask @start_ds', 'x@y.example', @'@{end_ds} @stage', @start_ds";
        let expected =
            "$sql$SELECT 'ask @{}start_ds', 'x@y.example', '@{end_ds} @{}stage', @start_ds$sql$";
        assert_eq!(postgres_statement(sql), expected);
    }

    #[test]
    fn variables_become_literals_with_a_place_for_their_text() {
        let sql = "'@{stage}', @start_ds, @end_dtntz, @'at @{end_hour}', @window_end, @own";
        let expected = "'@{}{stage}', '@{start_ds}', CAST('@{end_dtntz}' AS DATETIME), 'at @{end_hour}', '@{window_end}', @own";
        assert_eq!(for_binding(sql, Engine::BigQuery), expected);
    }
}
