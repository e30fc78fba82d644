//! What was edited in a model, as lines of a unified diff.

use std::time::Duration;

use serde_json::{Value, json};

use crate::manifest::{ColumnEntry, ModelEntry};

/// Of the expanded queries, so that a change to a macro or a variable shows as what it does.
pub fn sql(old: Option<&ModelEntry>, new: &ModelEntry) -> Option<String> {
    let text = |entry: Option<&ModelEntry>| {
        entry
            .and_then(|entry| entry.query.as_ref())
            .map_or_else(String::new, |query| format!("{query}\n"))
    };
    unified(&text(old), &text(Some(new)), 2)
}

/// Of all else that a model's header says, one setting to a line.
pub fn settings(old: &ModelEntry, new: &ModelEntry) -> Option<String> {
    let hunks = unified(&listing(old), &listing(new), 0)?;
    Some(hunks.split_inclusive('\n').filter(|line| !line.starts_with("@@")).collect())
}

fn listing(entry: &ModelEntry) -> String {
    let documented = entry.columns.iter().filter(|column| column.docs().is_some());
    let column_docs: Vec<_> = documented
        .map(|column| ColumnEntry {
            data_type: None,
            sources: Default::default(),
            hash: String::new(),
            ..column.clone()
        })
        .collect();
    let groups = [
        json!({"kind": entry.kind, "materialized": entry.materialized.then_some(true)}),
        json!(entry.history),
        json!(entry.schedule),
        json!(entry.about),
        json!(entry.storage),
        json!({"grain": entry.grains, "assertion": entry.assertions, "statement": entry.statements, "column": column_docs}),
    ];
    let mut text = String::new();
    for (name, value) in groups.iter().filter_map(Value::as_object).flatten() {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        for item in items.iter().filter(|item| !item.is_null()) {
            text += &format!("{name}: {item}\n");
        }
    }
    text
}

/// The hunks that lead from one text to the other, unless they are the same.
pub fn unified(old: &str, new: &str, context: usize) -> Option<String> {
    (old != new).then(|| {
        let mut config = similar::TextDiff::configure();
        let diff = config.timeout(Duration::from_secs(1)).diff_lines(old, new);
        diff.unified_diff().context_radius(context).to_string()
    })
}
