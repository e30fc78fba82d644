//! Which of the file's columns become which of the table's.

use rustc_hash::FxHashMap;

use super::csv::{Cell, Table};
use super::settings::Settings;
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::dialect::Dialect;
use crate::project::DeclaredColumn;
use crate::source::Span;
use crate::sql::is_word_char;

/// A column of the table, and its position in the file.
pub struct Field {
    pub index: usize,
    /// Its type is empty until it is inferred.
    pub declared: DeclaredColumn,
}

pub fn select(
    table: &Table,
    declared: Vec<DeclaredColumn>,
    settings: &Settings,
    dialect: Dialect,
    found: &mut Diagnostics,
) -> Option<Vec<Field>> {
    let header = Header::new(table);
    let with_own_nulls = settings.na_values.iter().filter_map(|(column, _)| column.as_ref());
    super::all(with_own_nulls.map(|column| header.find(&column.name, &column.span)), found)?;
    if declared.is_empty() {
        return found.keep(header.own_fields(dialect));
    }
    let field = |declared: DeclaredColumn| {
        Ok(Field { index: header.find(&declared.name, &declared.span)?, declared })
    };
    super::all(declared.into_iter().map(field), found)
}

struct Header<'a> {
    table: &'a Table<'a>,
    names: Vec<String>,
}

impl<'a> Header<'a> {
    /// Blank and repeated names get those that pandas gives them, which projects then use.
    fn new(table: &'a Table) -> Self {
        let mut copies = FxHashMap::<String, usize>::default();
        let names = table.header().iter().enumerate().map(|(index, &cell)| {
            let name = table.text(cell).trim().to_owned();
            match *copies.entry(name.clone()).and_modify(|count| *count += 1).or_default() {
                _ if name.is_empty() => format!("Unnamed: {index}"),
                0 => name,
                copy => format!("{name}.{copy}"),
            }
        });
        Self { table, names: names.collect() }
    }

    fn span(&self, index: usize) -> Span {
        self.table.span(self.table.header()[index])
    }

    /// The column of this very name, or else of this name in another case.
    fn find(&self, name: &str, at: &Span) -> Result<usize> {
        let positions = |same: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..self.names.len()).filter(|&index| same(&self.names[index])).collect()
        };
        let mut found = positions(&|known| known == name);
        if found.is_empty() {
            let lower = name.to_lowercase();
            found = positions(&|known| known.to_lowercase() == lower);
        }
        match found[..] {
            [index] => Ok(index),
            [first, second, ..] => Err(self.repeated(first, second)),
            [] => {
                Err(Diagnostic::error(format!("`{}` has no column `{name}`", self.table.file.path))
                    .at(at)
                    .label(&self.span(0), "the header starts here")
                    .help(self.advice())
                    .suggest(name, &self.names))
            }
        }
    }

    /// Stops at the first error: a line that is not the header would have one in every cell.
    fn own_fields(&self, dialect: Dialect) -> Result<Vec<Field>> {
        let mut seen = FxHashMap::default();
        let used: Vec<_> = (0..self.names.len()).filter(|&index| self.is_used(index)).collect();
        self.refuse_title(&used)?;
        used.into_iter()
            .map(|index| {
                let name = column_name(&self.names[index], dialect);
                if let Some(first) = seen.insert(name.clone(), index) {
                    return Err(self.repeated(first, index));
                }
                let span = self.span(index);
                let declared =
                    DeclaredColumn { name, data_type: String::new(), not_null: false, span };
                Ok(Field { index, declared })
            })
            .collect()
    }

    fn is_blank(&self, cell: Cell) -> bool {
        self.table.text(cell).trim().is_empty()
    }

    /// Spreadsheets save the empty columns beside a table too.
    fn is_used(&self, index: usize) -> bool {
        let mut rows = std::iter::once(self.table.header()).chain(self.table.rows());
        self.names.len() == 1 || rows.any(|row| !self.is_blank(row[index]))
    }

    /// A first line that leaves half of the columns unnamed is a title, unless the one it leaves is
    /// the index that pandas saves.
    fn refuse_title(&self, used: &[usize]) -> Result<()> {
        let unnamed: Vec<_> =
            used.iter().filter(|&&index| self.is_blank(self.table.header()[index])).collect();
        match unnamed[..] {
            [] | [0] => Ok(()),
            _ if unnamed.len() * 2 < used.len() => Ok(()),
            [&first, ..] => {
                let error = Diagnostic::error(format!("column {} has no name", first + 1));
                Err(error.at(&self.span(first)).help(self.advice()))
            }
        }
    }

    fn repeated(&self, first: usize, second: usize) -> Diagnostic {
        Diagnostic::error(format!("the header names `{}` twice", self.names[second]))
            .at(&self.span(second))
            .label(&self.span(first), "first here")
    }

    /// A header with gaps above a row without any is most likely a title.
    fn advice(&self) -> String {
        let filled = |row: &[Cell]| row.iter().filter(|&&cell| !self.is_blank(cell)).count();
        match self.table.rows().find(|row| filled(row) > filled(self.table.header())) {
            Some(row) => {
                let line = self.table.span(row[0]).line();
                format!(
                    "if line {line} is the header, set `csv_settings (skiprows = {})`",
                    line - 1
                )
            }
            None => "the first line of a seed must name its columns".to_owned(),
        }
    }
}

/// A heading that could stand without quotes is folded as such a name is.
fn column_name(heading: &str, dialect: Dialect) -> String {
    let is_word =
        !heading.starts_with(|c: char| c.is_ascii_digit()) && heading.chars().all(is_word_char);
    dialect.column_name(heading, !is_word)
}
