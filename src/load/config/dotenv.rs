//! `.env` files, as the Python tools that wrote these projects read them. The Rust crates differ:
//! they take the `$word` of a password for a variable, and refuse a bare value with a space in it.

use crate::diagnostic::{Diagnostic, Result};
use crate::source::SourceFile;

/// The names and values in order. A fault never quotes its line, which may hold a password.
pub fn parse(file: &SourceFile) -> Result<Vec<(String, String)>> {
    let mut pairs = Vec::new();
    let mut rest = file.text.as_str();
    while !rest.is_empty() {
        let (line, mut after) = rest.split_once('\n').unwrap_or((rest, ""));
        if let Some((name, value)) =
            line.split_once('=').filter(|_| !line.trim_start().starts_with('#'))
        {
            let start = line.len() - value.trim_start().len();
            let value = match value.trim_start().chars().next() {
                Some(quote @ ('\'' | '"')) => {
                    let (value, closed) = quoted(&rest[start + 1..], quote).ok_or_else(|| {
                        let line = file.line(file.text.len() - rest.len());
                        Diagnostic::error(format!(
                            "the quote in {}:{line} is never closed",
                            file.path
                        ))
                    })?;
                    after = closed.split_once('\n').map_or("", |(_, after)| after);
                    value
                }
                _ => value.split(" #").next().unwrap_or_default().trim().to_owned(),
            };
            pairs.push((name.trim().trim_start_matches("export ").trim().to_owned(), value));
        }
        rest = after;
    }
    Ok(pairs)
}

/// The value up to the closing quote, and what follows that.
fn quoted(text: &str, quote: char) -> Option<(String, &str)> {
    let (mut value, mut chars) = (String::new(), text.chars());
    loop {
        match chars.next()? {
            c if c == quote => return Some((value, chars.as_str())),
            '\\' => match chars.next()? {
                'n' if quote == '"' => value.push('\n'),
                c if c == quote || c == '\\' => value.push(c),
                c => value.extend(['\\', c]),
            },
            c => value.push(c),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_taken_as_written() {
        let text = "# A=1\nexport B = pa$$word#1 # note\nC=two words\nD=C:\\data\nE=\"a\\n\\\"b\nc\" # note\nF=\nG";
        let pairs = parse(&SourceFile::new(".env", text)).unwrap();
        let pairs: Vec<_> = pairs.iter().map(|(name, value)| format!("{name}={value}")).collect();
        assert_eq!(pairs, ["B=pa$$word#1", "C=two words", "D=C:\\data", "E=a\n\"b\nc", "F="]);
    }
}
