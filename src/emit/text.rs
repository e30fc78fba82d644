//! Ways to put the author's text into generated SQL so that it stays text.

use std::borrow::Cow;

/// For a `--` comment.
pub fn one_line(text: &str) -> String {
    text.replace(|c: char| c.is_control(), " ")
}

/// A model's name as part of a table's: plain, short, and unlike any other model's.
pub fn slug(name: &str) -> String {
    let plain = name.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    format!("{}_{}", &plain[..plain.len().min(44)], &crate::bundle::hash(name)[..8])
}

/// In dollar quotes whose tag does not occur in it.
pub fn dollar_quoted(text: &str, tag: &str) -> String {
    let dollars = memchr::memchr_iter(b'$', text.as_bytes());
    let occurs = |tag: &str| dollars.clone().any(|at| text[at + 1..].starts_with(tag));
    let (mut free, mut attempt) = (Cow::from(tag), 0);
    while occurs(&free) {
        attempt += 1;
        free = format!("_{attempt}_{tag}").into();
    }
    ["$", &free, "$", text, "$", &free, "$"].concat()
}

/// A `strftime` format in an engine's notation, in which other letters stand between `quote`s.
pub fn time_format(format: &str, field: impl Fn(char) -> Option<String>, quote: &str) -> String {
    let mut out = String::new();
    let mut chars = format.chars();
    while let Some(c) = chars.next() {
        match (c == '%').then(|| chars.next().and_then(&field)).flatten() {
            Some(spelt) => out += &spelt,
            None if c.is_alphanumeric() => out += &format!("{quote}{c}{quote}"),
            None => out.push(c),
        }
    }
    out
}

/// A `strftime` format in the notation of PostgreSQL's `to_char`.
pub fn to_char_format(format: &str) -> String {
    const FIELDS: &str =
        "Y:YYYY y:YY m:MM b:Mon B:FMMonth d:DD j:DDD H:HH24 I:HH12 p:AM M:MI S:SS f:US";
    let field =
        |letter| FIELDS.split(' ').find_map(|pair| Some(pair.strip_prefix(letter)?[1..].into()));
    time_format(format, field, "\"")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dollar_tag_never_occurs_in_its_text() {
        assert_eq!(dollar_quoted("a $$ b", "sql"), "$sql$a $$ b$sql$");
        assert_eq!(dollar_quoted("$sql$ $_1_sql", "sql"), "$_2_sql$$sql$ $_1_sql$_2_sql$");
    }

    #[test]
    fn letters_in_a_time_format_stay_letters() {
        assert_eq!(to_char_format("%Y-%m-%dT%H"), "YYYY-MM-DD\"T\"HH24");
    }
}
