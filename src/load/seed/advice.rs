//! What to tell the author about a column's cells.

use std::borrow::Cow;

use super::cell::{self, CellType, TEXT};
use super::column::Column;
use super::csv::Cell;
use super::time::{self, Moment};
use crate::diagnostic::Diagnostic;

impl Column<'_> {
    /// A warning for an inferred column that may not be what its author meant.
    pub fn doubt(&self) -> Option<Diagnostic> {
        let heading = self.table.header()[self.index];
        if self.cell_type == TEXT {
            return self.almost_typed().or_else(|| self.stray_word());
        }
        (self.index == 0 && self.type_of(self.table.text(heading).trim()) == self.cell_type).then(
            || {
                Diagnostic::warning("this line looks like a row, but is read as the header")
                    .at(&self.table.span(heading))
                    .help("the first line of a seed must name its columns")
            },
        )
    }

    /// Text that is all numbers, or all dates, as some part of the world writes them.
    fn almost_typed(&self) -> Option<Diagnostic> {
        let texts = self.filled().map(|(_, text)| text);
        let grouped = |text: &str| text.trim().contains([',', ' ', '\u{a0}', '\u{202f}']);
        let reads =
            |format: &&&str| texts.clone().all(|text| Moment::parse(text.trim(), format).is_some());
        let (cell, kind, settings) = match number_settings(texts.clone()) {
            Some(settings) => {
                (self.filled().find(|(_, text)| grouped(text))?.0, "numbers", settings.to_owned())
            }
            None => {
                let formats = time::FORMATS[1..]
                    .iter()
                    .filter(reads)
                    .map(|format| format!("date_format = '{format}'"));
                let settings = formats.reduce(|a, b| format!("{a})` or `({b}"))?;
                (self.filled().next()?.0, "dates", settings)
            }
        };
        let message =
            format!("column `{}` is read as text, but looks like {kind}", self.declared.name);
        let help = format!("set `csv_settings ({settings})`, or declare the seed's `columns`");
        Some(Diagnostic::warning(message).at(&self.table.span(cell)).help(help))
    }

    /// A few cells, such as a total's label or a formula's error, that keep numbers from being numbers.
    fn stray_word(&self) -> Option<Diagnostic> {
        let mut words =
            self.filled().filter(|(_, text)| cell::number(text.trim(), self.settings).is_none());
        let (first, _) = words.next()?;
        let count = 1 + words.count();
        (count <= 3 && self.filled().count() > 2 * count).then(|| {
            Diagnostic::warning(format!("column `{}` is read as text", self.declared.name))
                .label(&self.table.span(first), "most of its cells are numbers, and this is not")
                .help("correct the cell, list it in `csv_settings (na_values = (…))`, or declare the seed's `columns`")
        })
    }

    pub fn fault(&self, cell: Cell, problem: String) -> Diagnostic {
        let text: String = self.table.text(cell).chars().take(40).collect();
        let message =
            format!("`{}` in column `{}` {problem}", text.escape_debug(), self.declared.name);
        Diagnostic::error(message).at(&self.table.span(cell))
    }

    pub fn missing(&self, cell: Cell) -> Diagnostic {
        Diagnostic::error(format!("column `{}` has no value in this row", self.declared.name))
            .at(&self.table.span(cell))
            .label(&self.declared.span, "declared NOT NULL")
    }

    pub fn misfit(&self, cell: Cell) -> Diagnostic {
        let text = self.table.text(cell);
        let is_number = cell::number(text.trim(), self.settings).is_some();
        let too_large = matches!(self.cell_type, CellType::Integer { .. }) && is_number;
        let help = match self.cell_type {
            _ if too_large => "correct the cell, or declare a wider type".to_owned(),
            CellType::Text { .. } => "shorten the cell, or declare a longer type".to_owned(),
            CellType::Boolean => "write true or false, yes or no, 1 or 0".to_owned(),
            CellType::Date | CellType::Timestamp { .. } => {
                "write it as 2030-03-31, or give its format, as in `csv_settings (date_format = '%d/%m/%y')`".to_owned()
            }
            _ => match number_settings(std::iter::once(text)) {
                Some(settings) => format!("if it is a number, set `csv_settings ({settings})`"),
                None => "correct the cell or, if it stands for NULL, list it in `csv_settings (na_values = (…))`".to_owned(),
            },
        };
        self.fault(cell, format!("does not fit {}", self.declared.data_type))
            .label(&self.declared.span, "the column")
            .help(help)
    }
}

/// The settings under which every text would be a number.
fn number_settings<'a>(texts: impl Iterator<Item = Cow<'a, str>> + Clone) -> Option<&'static str> {
    let styles = [
        (b'.', Some(b','), "thousands = ','"),
        (b',', None, "decimal = ','"),
        (b',', Some(b'.'), "thousands = '.', decimal = ','"),
        (b',', Some(b' '), "thousands = ' ', decimal = ','"),
        (b'.', Some(b' '), "thousands = ' '"),
    ];
    let fits = |&(decimal, thousands, _): &(u8, Option<u8>, &str)| {
        texts.clone().all(|text| {
            cell::localised(text.trim(), decimal, thousands)
                .is_some_and(|number| number.parse::<f64>().is_ok())
        })
    };
    styles.into_iter().find(fits).map(|(_, _, settings)| settings)
}
