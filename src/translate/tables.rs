//! Keeps track of where tables are named, while the text around them is rewritten and repeated.

use crate::resolve::TableUse;

/// No SQL can hold this character.
pub const MARK: char = '\0';

/// The name of the table at `index` among a query's tables.
pub fn marked(index: usize, name: &str) -> String {
    format!("{MARK}{index}{MARK}{name}{MARK}")
}

/// The text without its marks, and the tables at their new places.
pub fn unmarked(text: &str, tables: &[TableUse]) -> (String, Vec<TableUse>) {
    let mut parts = text.split(MARK);
    let (mut out, mut moved) = (parts.next().unwrap_or_default().to_owned(), vec![]);
    while let (Some(index), Some(name), Some(after)) = (parts.next(), parts.next(), parts.next()) {
        let range = out.len()..out.len() + name.len();
        let table = index.parse().ok().and_then(|index: usize| tables.get(index));
        moved.extend(table.map(|table| TableUse { range, ..table.clone() }));
        out.extend([name, after]);
    }
    (out, moved)
}
