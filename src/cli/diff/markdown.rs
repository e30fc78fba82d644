//! A diff for a pull request comment. Nothing that a model says can become markup.

use super::{column_lines, hazards, tally};
use crate::cli::output::{clipped, count};
use crate::diff::{Category, Change, Diff};
use crate::sql::is_word_char;

/// GitHub refuses a comment of more than 65,536 characters. The table may take a third.
const MOST_BYTES: usize = 60_000;
const ROWS: usize = 50;
const LINES: usize = 80;

pub fn report(diff: &Diff) -> String {
    if diff.changes.is_empty() {
        return "### No model changes\n".to_owned();
    }
    let changes: Vec<_> = diff.by_category().into_values().flatten().collect();
    let mut text = format!("### Model changes: {}\n\n", tally(diff));
    text += "| Model | Change | Why | Hazards |\n|---|---|---|---|\n";
    let unlisted = changes.len()
        - append(&mut text, changes.iter().take(ROWS).map(|change| row(change)), MOST_BYTES / 3);
    if unlisted > 0 {
        text += &format!("\nAnd {}.\n", count(unlisted, "more model"));
    }
    let edits: Vec<_> = changes.iter().filter_map(|change| details(change)).collect();
    let unshown = edits.len() - append(&mut text, edits.into_iter(), MOST_BYTES);
    if unshown > 0 {
        text += &format!(
            "\nAnd {}, which `vulcanc diff --verbose` shows.\n",
            count(unshown, "more edit")
        );
    }
    text
}

/// Adds parts for as long as they fit, and returns how many did.
fn append(text: &mut String, parts: impl Iterator<Item = String>, most_bytes: usize) -> usize {
    let add = |part: String| (text.len() + part.len() <= most_bytes).then(|| *text += &part);
    parts.map_while(add).count()
}

fn row(change: &Change) -> String {
    let category = match change.category {
        Category::Breaking | Category::Removed => format!("**{}**", change.category),
        category => category.to_string(),
    };
    let refusal = change.refusal.iter().map(|refusal| format!("; **refused:** {}", prose(refusal)));
    let why = prose(&change.reason) + &refusal.collect::<String>();
    format!("| {} | {category} | {why} | {} |\n", name(&change.model), hazards(change))
}

fn details(change: &Change) -> Option<String> {
    let hunks = change.settings_diff.iter().chain(&change.sql_diff).flat_map(|diff| diff.lines());
    let columns = column_lines(change).into_iter().map(|line| line.replacen(' ', " column ", 1));
    let lines: Vec<_> = columns.chain(hunks.map(str::to_owned)).collect();
    let mut shown: String = lines.iter().take(LINES).map(|line| clipped(line) + "\n").collect();
    if lines.len() > LINES {
        shown += &format!("... and {}\n", count(lines.len() - LINES, "more line"));
    }
    let fence = "`".repeat(longest_backticks(&shown).max(2) + 1);
    let title = entities(&clipped(&change.model), |c| "<>&".contains(c));
    let open = if change.category == Category::Breaking { " open" } else { "" };
    (!lines.is_empty()).then(|| {
        format!("\n<details{open}><summary><code>{title}</code></summary>\n\n{fence}diff\n{shown}{fence}\n\n</details>\n")
    })
}

/// As a code span, which only a table's bar or a backtick could end.
fn name(text: &str) -> String {
    match clipped(text) {
        text if text.contains(['`', '|']) => prose(&text),
        text => format!("`{text}`"),
    }
}

/// The zero-width space keeps `@name` from calling a person, and `#1` from naming an issue.
fn prose(text: &str) -> String {
    let text = clipped(text).replace('@', "@\u{200b}").replace('#', "#\u{200b}");
    let mut out = String::new();
    for word in text.split_inclusive(|c: char| !is_word_char(c)) {
        // An underscore inside a word is no emphasis.
        let emphatic = word.starts_with('_');
        out += &entities(word, |c| "\\`*[]<>&|~$:\u{200b}".contains(c) || (emphatic && c == '_'));
    }
    out
}

fn entities(text: &str, is_special: impl Fn(char) -> bool) -> String {
    let spell =
        |c: char| if is_special(c) { format!("&#{};", u32::from(c)) } else { c.to_string() };
    text.chars().map(spell).collect()
}

fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}
