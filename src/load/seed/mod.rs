//! Seeds: a CSV file to typed columns, and cells that every engine reads alike.

mod advice;
mod cell;
mod column;
mod csv;
mod header;
mod settings;
#[cfg(test)]
mod tests;
mod time;

use std::slice::ChunksExact;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use self::column::Column;
use self::csv::{Cell, Table};
use self::settings::Settings;
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::dialect::Dialect;
use crate::project::{Config, DeclaredColumn, Named, Seed, TestRow, TestRows, TestValue};
use crate::resolve::{Type, TypeFamily};
use crate::source::{SourceFile, Span};
use crate::sql::Sql;

/// Seeds are inlined into the bundle, which a larger file would make useless.
const MAX_BYTES: u64 = 256 << 20;

/// Reads the file at `path`, which is named at `at`. Returns its rows and the table's columns:
/// those that were declared, or else the file's own with inferred types.
pub fn read(
    root: &Utf8Path,
    path: Utf8PathBuf,
    at: &Span,
    settings: &[(Named, Sql)],
    declared: Vec<DeclaredColumn>,
    dialect: Dialect,
    found: &mut Diagnostics,
) -> Option<(Seed, Vec<DeclaredColumn>)> {
    let settings = Settings::read(settings, dialect.engine, found)?;
    let file = found
        .keep(read_bytes(root, &path, at).and_then(|bytes| decode(path, &bytes, &settings)))?;
    let table = found.keep(Table::parse(&file, &settings))?;
    typed(&table, &settings, declared, dialect, found)
}

/// Where the CSV of a unit test is.
pub enum Origin {
    File(Utf8PathBuf),
    Text(Arc<SourceFile>),
}

/// Reads a unit test's CSV as if it were a seed without declared columns.
pub fn rows(
    config: &Config,
    origin: Origin,
    at: &Span,
    settings: &[(Named, Sql)],
    found: &mut Diagnostics,
) -> Option<TestRows> {
    let engine = config.dialect.engine;
    let settings = Settings::read(settings, engine, found)?;
    let file = match origin {
        Origin::Text(file) => file,
        Origin::File(path) => found.keep(
            read_bytes(&config.root, &path, at).and_then(|bytes| decode(path, &bytes, &settings)),
        )?,
    };
    let table = found.keep(Table::parse(&file, &settings))?;
    let (seed, columns) = typed(&table, &settings, Vec::new(), config.dialect, found)?;
    let is_text = |column: &DeclaredColumn| {
        Type::parse(&column.data_type, engine).family() == TypeFamily::Text
    };
    let texts: Vec<_> = columns.iter().map(is_text).collect();
    let value = |(cell, &is_text): (Option<&str>, _)| match cell {
        None => TestValue::Null,
        Some(text) if is_text => TestValue::Text(text.into()),
        Some(text) => TestValue::Plain(text.into()),
    };
    let rows = table.rows().enumerate().map(|(index, cells)| TestRow {
        span: table.span(cells[0]),
        values: seed.row(index).zip(&texts).map(value).collect(),
    });
    let columns = columns.into_iter().map(|column| (column.name, column.span));
    Some(TestRows { columns: columns.collect(), rows: rows.collect(), ..TestRows::default() })
}

fn typed(
    table: &Table,
    settings: &Settings,
    declared: Vec<DeclaredColumn>,
    dialect: Dialect,
    found: &mut Diagnostics,
) -> Option<(Seed, Vec<DeclaredColumn>)> {
    found.extend(table.doubt());
    let inferred = declared.is_empty();
    let fields = header::select(table, declared, settings, dialect, found)?;
    let columns = fields.into_par_iter().map(|field| Column::new(table, field, settings, dialect));
    let columns = all(columns.collect::<Vec<_>>(), found)?;
    if inferred {
        found.extend(columns.par_iter().filter_map(Column::doubt).collect::<Vec<_>>());
    }
    let seed = convert(table, &columns, found)?;
    Some((seed, columns.into_iter().map(|column| column.declared).collect()))
}

fn read_bytes(root: &Utf8Path, path: &Utf8Path, at: &Span) -> Result<Vec<u8>> {
    let full = root.join(path);
    let unreadable = |error: std::io::Error| match error.kind() {
        std::io::ErrorKind::NotFound => missing(&full, path).at(at),
        _ => Diagnostic::error(format!("cannot read the seed `{path}`: {error}")).at(at),
    };
    let metadata = full.metadata().map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(Diagnostic::error(format!("the seed `{path}` is not a file")).at(at));
    }
    if metadata.len() > MAX_BYTES {
        let message = format!("the seed `{path}` is larger than {} MB", MAX_BYTES >> 20);
        let help = "load it with the engine's own tools, and declare it as an external table";
        return Err(Diagnostic::error(message).at(at).help(help));
    }
    std::fs::read(&full).map_err(unreadable)
}

fn missing(full: &Utf8Path, path: &Utf8Path) -> Diagnostic {
    let folder = full.parent().and_then(|folder| folder.read_dir_utf8().ok());
    let neighbours =
        folder.into_iter().flatten().flatten().map(|entry| entry.file_name().to_owned());
    Diagnostic::error(format!("the seed `{path}` does not exist"))
        .help("a path starts at the model's own file, or with `$root/` at the project")
        .suggest(path.file_name().unwrap_or_default(), neighbours)
}

fn decode(path: Utf8PathBuf, bytes: &[u8], settings: &Settings) -> Result<Arc<SourceFile>> {
    let (text, encoding, malformed) = settings.encoding.decode(bytes);
    let file = SourceFile::new(path, text);
    let help = "save it as CSV in UTF-8, or name its encoding, as in `csv_settings (encoding = 'windows-1252')`";
    if file.text.contains('\0') {
        let message = format!("the seed `{}` is not text: it holds zero bytes", file.path);
        return Err(Diagnostic::error(message).help(help));
    }
    match file.text.match_indices(char::REPLACEMENT_CHARACTER).next().filter(|_| malformed) {
        Some((at, mark)) => {
            Err(Diagnostic::error(format!("this is not valid {}", encoding.name()))
                .at(&file.span(at..at + mark.len()))
                .help(help))
        }
        None => Ok(file),
    }
}

/// Reports the first bad cell of each column.
fn convert(table: &Table, columns: &[Column], found: &mut Diagnostics) -> Option<Seed> {
    let part = |rows: ChunksExact<Cell>| {
        let mut seed = Seed::new(table.file.path.clone(), columns.len());
        let mut faults = vec![Ok(()); columns.len()];
        for row in rows {
            for (column, fault) in columns.iter().zip(&mut faults).filter(|(_, it)| it.is_ok()) {
                *fault = column.value(row).map(|value| seed.push(value.as_deref()));
            }
        }
        (seed, faults)
    };
    let joined = table.parts(rayon::current_num_threads()).map(part).reduce_with(|first, next| {
        let faults = first.1.into_iter().zip(next.1).map(|(earlier, later)| earlier.and(later));
        (first.0.followed_by(next.0), faults.collect())
    });
    let (seed, faults) = joined.unwrap_or_else(|| part(table.rows()));
    all(faults, found).map(|_| seed)
}

/// Every value, unless there are errors, all of which are reported.
fn all<T>(results: impl IntoIterator<Item = Result<T>>, found: &mut Diagnostics) -> Option<Vec<T>> {
    let values: Vec<Option<T>> = results.into_iter().map(|result| found.keep(result)).collect();
    values.into_iter().collect()
}
