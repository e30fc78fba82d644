//! A diff for a terminal. However far an edit reaches, its report stays short.

use anstyle::Style;
use rustc_hash::FxHashSet;

use super::{column_lines, hazards, tally};
use crate::cli::output::{self, BAD, FAINT, GOOD, ODD, clipped, count, paint};
use crate::diff::{Category, Change, Diff, Hazard, listed};

/// How many edits are shown in full, and how many lines of each.
const EDITS: usize = 10;
const LINES: usize = 30;

/// How many further models of each category are named.
const NAMED: usize = 5;

pub fn report(diff: &Diff, verbose: bool) -> String {
    if diff.changes.is_empty() {
        return "No model changes.\n".to_owned();
    }
    let limit = |most| if verbose { usize::MAX } else { most };
    let (mut text, mut shown) = (String::new(), FxHashSet::default());
    for (category, changes) in diff.by_category() {
        let mut others = Vec::new();
        for change in changes {
            // A macro makes the same edit in many models, and once is enough to see it.
            let is_news = |shown: &mut FxHashSet<_>| {
                shown.len() < EDITS && shown.insert(edited_lines(change))
            };
            if change.refusal.is_some() || (has_details(change) && (verbose || is_news(&mut shown)))
            {
                text += &in_full(change, limit(LINES));
            } else {
                others.push(change);
            }
        }
        text += &in_brief(category, &others, limit(NAMED));
    }
    text + &summary(diff)
}

fn has_details(change: &Change) -> bool {
    let has_lines = change.sql_diff.is_some() || change.settings_diff.is_some();
    change.category != Category::Affected && (has_lines || change.columns.alters_shape())
}

fn edited_lines(change: &Change) -> Vec<String> {
    let lines = change.sql_diff.iter().chain(&change.settings_diff).flat_map(|diff| diff.lines());
    let edited = lines.filter(|line| line.starts_with(['+', '-'])).map(str::to_owned);
    edited.chain(column_lines(change)).collect()
}

fn in_full(change: &Change, most_lines: usize) -> String {
    let mut text = format!(
        "{}  {}: {}\n",
        label(change.category),
        clipped(&change.model),
        clipped(&change.reason)
    );
    let columns = column_lines(change);
    let facts = [
        (
            "columns",
            Style::new(),
            if most_lines > LINES {
                columns.join(", ")
            } else {
                listed(columns.iter().map(String::as_str))
            },
        ),
        ("hazards", ODD, hazards(change)),
        ("refused", BAD, change.refusal.clone().unwrap_or_default()),
    ];
    for (name, style, fact) in facts.iter().filter(|(.., fact)| !fact.is_empty()) {
        text +=
            &format!("    {} {}\n", paint(FAINT, format!("{name}:")), paint(*style, clipped(fact)));
    }
    for lines in change.settings_diff.iter().chain(&change.sql_diff) {
        text += &output::diff(lines, most_lines);
    }
    text + "\n"
}

fn in_brief(category: Category, changes: &[&Change], most: usize) -> String {
    let line = |change: &&Change| {
        let why = match listed(change.through.iter().map(String::as_str)) {
            read if category == Category::Affected && !read.is_empty() => format!("through {read}"),
            _ => change.reason.clone(),
        };
        let hazards = Some(hazards(change)).filter(|hazards| !hazards.is_empty());
        let hazards =
            hazards.map(|hazards| format!(" ({})", paint(ODD, hazards))).unwrap_or_default();
        format!("{}  {}: {}{hazards}\n", label(category), clipped(&change.model), clipped(&why))
    };
    let mut text: String = changes.iter().take(most).map(line).collect();
    if changes.len() > most {
        text += &format!(
            "{}  ... and {} more; --verbose lists all\n",
            label(category),
            changes.len() - most
        );
    }
    if text.is_empty() { text } else { text + "\n" }
}

fn label(category: Category) -> String {
    let style = match category {
        Category::Breaking | Category::Removed => BAD,
        Category::Added | Category::NonBreaking => GOOD,
        Category::Affected => ODD,
        Category::Metadata => FAINT,
    };
    paint(style, category)
}

fn summary(diff: &Diff) -> String {
    let rebuilt = diff.changes.iter().filter(|change| change.has(Hazard::RebuildsHistory)).count();
    match rebuilt {
        0 => format!("{}.\n", tally(diff)),
        _ => format!("{}. It rebuilds the history of {}.\n", tally(diff), count(rebuilt, "model")),
    }
}
