//! Ways to put the author's text into generated SQL so that it stays text.

/// For a `--` comment.
pub fn one_line(text: &str) -> String {
    text.replace(|c: char| c.is_control(), " ")
}

/// In dollar quotes whose tag does not occur in it.
pub fn dollar_quoted(text: &str, tag: &str) -> String {
    let mut opening = format!("${tag}");
    let mut attempt = 0;
    while memchr::memmem::find(text.as_bytes(), opening.as_bytes()).is_some() {
        attempt += 1;
        opening = format!("$_{attempt}_{tag}");
    }
    [&opening, "$", text, &opening, "$"].concat()
}

/// A `strftime` format in the notation of PostgreSQL's `to_char`.
pub fn to_char_format(format: &str) -> String {
    let mut out = String::new();
    let mut chars = format.chars();
    while let Some(c) = chars.next() {
        let field = if c == '%' { chars.next() } else { None };
        match (field, c) {
            (Some('Y'), _) => out += "YYYY",
            (Some('y'), _) => out += "YY",
            (Some('m'), _) => out += "MM",
            (Some('b'), _) => out += "Mon",
            (Some('B'), _) => out += "FMMonth",
            (Some('d'), _) => out += "DD",
            (Some('j'), _) => out += "DDD",
            (Some('H'), _) => out += "HH24",
            (Some('I'), _) => out += "HH12",
            (Some('p'), _) => out += "AM",
            (Some('M'), _) => out += "MI",
            (Some('S'), _) => out += "SS",
            (Some('f'), _) => out += "US",
            (_, c) if c.is_alphanumeric() => out.extend(['"', c, '"']),
            (_, c) => out.push(c),
        }
    }
    out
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
