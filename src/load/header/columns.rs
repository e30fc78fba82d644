//! What a header says of columns: their types, their keys and their documentation.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::{Block, Value};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::project::{ColumnDocs, DeclaredColumn, Grain, GrainPolicy, Named};
use crate::sql::depth_change;

/// The words that end a type.
const CONSTRAINTS: &[&str] = &[
    "not",
    "null",
    "primary",
    "unique",
    "default",
    "references",
    "check",
    "constraint",
    "comment",
];

/// Reads `(name TYPE, …)`.
pub fn declared(list: &Value) -> Result<Vec<DeclaredColumn>> {
    let mut seen = FxHashSet::default();
    let mut columns = Vec::new();
    for entry in entries(list) {
        let Named { name, span } = entry.slice(0..1).column()?;
        if !seen.insert(name.clone()) {
            return Err(
                Diagnostic::error(format!("the column `{name}` is declared twice")).at(&span)
            );
        }
        let rest = entry.skip(1);
        let length = type_length(&rest);
        if length == 0 {
            let error = Diagnostic::error(format!("the column `{name}` needs a type")).at(&span);
            return Err(error.help("write it after the name, as in `id INT`"));
        }
        let not_null = (length..rest.len()).any(|at| {
            rest.is_at(at, "primary") || (rest.is_at(at, "not") && rest.is_at(at + 1, "null"))
        });
        let data_type = rest.slice(0..length).expression()?.to_string();
        columns.push(DeclaredColumn { name, data_type, not_null, span });
    }
    Ok(columns)
}

/// Splits at commas, but not at those of `STRUCT<a INT, b INT>`.
fn entries(list: &Value) -> Vec<Value> {
    let mut entries: Vec<Value> = Vec::new();
    let mut depth = 0;
    for item in list.items() {
        let change: isize = (0..item.len()).map(|at| angle_change(&item, at)).sum();
        match entries.last_mut() {
            Some(last) if depth > 0 => *last = last.through(&item),
            _ => entries.push(item),
        }
        depth = (depth + change).max(0);
    }
    entries
}

fn angle_change(value: &Value, at: usize) -> isize {
    let opens_type =
        |at: usize| ["struct", "array", "map"].iter().any(|word| value.is_at(at, word));
    match value.tokens()[at].text(value.source()) {
        "<" if at > 0 && opens_type(at - 1) => 1,
        text if text.bytes().all(|c| c == b'>') => -(text.len() as isize),
        _ => 0,
    }
}

fn type_length(rest: &Value) -> usize {
    let mut depth = 0;
    let constraint = (0..rest.len()).position(|at| {
        depth += angle_change(rest, at) + depth_change(&rest.tokens()[at]);
        depth == 0 && CONSTRAINTS.iter().any(|word| rest.is_at(at, word))
    });
    constraint.unwrap_or(rest.len())
}

/// A flat list is one key. In a list that holds a list, every member is a key of its own.
pub fn grains(block: &Block, overridden: Option<GrainPolicy>) -> Vec<Grain> {
    let mut grains = Vec::new();
    for (key, policy) in [("grains", GrainPolicy::Block), ("grain", GrainPolicy::Warn)] {
        let Some(list) = block.read(key, |list| Ok(list.clone())) else { continue };
        let items = list.items();
        let keys =
            if items.iter().any(|item| item.inside().is_some()) { items } else { vec![list] };
        for key in keys {
            match key.list(|item| unaliased(item).column()) {
                Ok(columns) if columns.is_empty() => {}
                Ok(columns) => grains.push(Grain {
                    columns,
                    policy: overridden.unwrap_or(policy),
                    span: key.span(),
                }),
                Err(error) => block.report(
                    Diagnostic { severity: Severity::Warning, ..error }
                        .note("a grain is made of columns, so this one goes unchecked"),
                ),
            }
        }
    }
    grains
}

/// SQLMesh lets a key's column carry the name that other models know it by: `id AS order_id`.
fn unaliased(item: &Value) -> Value {
    let alias = item.len().checked_sub(2).filter(|&at| item.is_at(at, "as"));
    item.slice(0..alias.unwrap_or(item.len()))
}

type Setter = fn(&mut ColumnDocs, &Value) -> Result<()>;

const DOCUMENTED: [(&str, Setter); 5] = [
    ("column_descriptions", |docs, value| value.text().map(|text| docs.description = Some(text))),
    ("column_tags", |docs, value| value.texts().map(|tags| docs.tags = tags)),
    ("column_terms", |docs, value| value.texts().map(|terms| docs.terms = terms)),
    ("column_classifications", |docs, value| {
        value.text().map(|text| docs.classification = Some(text))
    }),
    ("column_mask_expressions", |docs, value| {
        docs.mask = Some(value.as_str().to_owned());
        Ok(())
    }),
];

pub fn docs(block: &Block) -> IndexMap<String, ColumnDocs> {
    let mut columns: IndexMap<String, ColumnDocs> = IndexMap::new();
    for (key, set) in DOCUMENTED {
        for (column, value) in block.read(key, Value::pairs).unwrap_or_default() {
            let Some(Named { name, span }) = block.keep(documented_column(&column)) else {
                continue;
            };
            let docs = columns.entry(name).or_default();
            docs.span.get_or_insert(span);
            block.keep(set(docs, &value));
        }
    }
    columns
}

/// A field of a struct, `address.city`, keeps its whole path, lest it pass for the column `city`.
fn documented_column(path: &Value) -> Result<Named> {
    let parts = (0..path.len()).step_by(2).map(|at| Ok(path.slice(at..at + 1).column()?.name));
    path.column()?;
    Ok(Named { name: parts.collect::<Result<Vec<_>>>()?.join("."), span: path.span() })
}
