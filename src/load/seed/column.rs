//! One column of a seed: its type, what counts as NULL in it, and its values.

use std::borrow::Cow;

use super::cell::{self, BIGINT, CellType, TEXT};
use super::csv::{Cell, Table};
use super::header::Field;
use super::settings::Settings;
use super::time::{self, Moment};
use crate::diagnostic::Result;
use crate::dialect::Dialect;
use crate::project::DeclaredColumn;

/// How other tools write a missing value. In a text column these are words like any other.
const NULL_LOOKALIKES: [&str; 19] = [
    "", "NA", "N/A", "n/a", "NULL", "null", "None", "NaN", "nan", "-NaN", "-nan", "<NA>", "#N/A",
    "#NA", "#N/A N/A", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN",
];

pub struct Column<'a> {
    pub declared: DeclaredColumn,
    pub table: &'a Table<'a>,
    pub settings: &'a Settings,
    pub index: usize,
    pub cell_type: CellType,
    na_values: Vec<&'a str>,
    date_format: &'a str,
}

impl<'a> Column<'a> {
    pub fn new(
        table: &'a Table,
        field: Field,
        settings: &'a Settings,
        dialect: Dialect,
    ) -> Result<Self> {
        let Field { index, declared } = field;
        let own = settings.na_values.iter().filter(|(column, _)| {
            column.as_ref().is_none_or(|column| column.name.eq_ignore_ascii_case(&declared.name))
        });
        let na_values = own.map(|(_, spelling)| spelling.as_str()).collect();
        let cell_type = CellType::of(&declared.data_type, dialect.engine);
        let date_format = settings.date_format.as_deref().unwrap_or(time::ISO);
        let mut column =
            Self { declared, table, settings, index, cell_type, na_values, date_format };
        if column.declared.data_type.is_empty() {
            column.cell_type = column.infer();
            column.declared.data_type = column.cell_type.name(dialect.engine).to_owned();
        } else if matches!(cell_type, CellType::Date | CellType::Timestamp { .. })
            && settings.date_format.is_none()
        {
            column.date_format = column.only_date_format()?;
        }
        Ok(column)
    }

    /// This column's cell of a row, as text that casts to its type.
    pub fn value(&self, row: &[Cell]) -> Result<Option<Cow<'a, str>>> {
        let cell = row[self.index];
        let text = self.table.text(cell);
        if self.is_null(cell, &text) {
            return if self.declared.not_null { Err(self.missing(cell)) } else { Ok(None) };
        }
        let value = match text {
            Cow::Borrowed(text) => self.normalise(text),
            Cow::Owned(text) => self.normalise(&text).map(|value| value.into_owned().into()),
        };
        value.map(Some).ok_or_else(|| self.misfit(cell))
    }

    fn is_null(&self, cell: Cell, text: &str) -> bool {
        self.na_values.contains(&text)
            || match (self.cell_type, self.settings.keep_default_na) {
                (CellType::Text { .. }, None) => {
                    !self.table.is_quoted(cell) && matches!(text, "" | "NULL" | "null")
                }
                (CellType::Text { .. }, Some(keep)) => keep && NULL_LOOKALIKES.contains(&text),
                (_, Some(false)) => text.trim().is_empty(),
                _ => NULL_LOOKALIKES.contains(&text.trim()),
            }
    }

    fn normalise<'t>(&self, text: &'t str) -> Option<Cow<'t, str>> {
        let trimmed = text.trim();
        let number = || cell::number(trimmed, self.settings);
        match self.cell_type {
            CellType::Text { max_length: Some(max) } if text.chars().count() > max => None,
            CellType::Text { .. } | CellType::Other => Some(text.into()),
            CellType::Integer { min, max } => {
                let value =
                    cell::integer(&number()?).filter(|value| (min..=max).contains(value))?;
                Some(value.to_string().into())
            }
            CellType::Decimal => number(),
            CellType::Float => number().or_else(|| cell::infinity(trimmed).map(Cow::from)),
            CellType::Boolean => cell::boolean(trimmed).map(Cow::from),
            CellType::Date | CellType::Timestamp { .. } if is_endless(trimmed) => {
                Some(trimmed.into())
            }
            CellType::Date => Some(self.moment(trimmed)?.date.to_string().into()),
            CellType::Timestamp { zoned } => self.moment(trimmed)?.timestamp(zoned).map(Cow::from),
        }
    }

    fn moment(&self, text: &str) -> Option<Moment> {
        Moment::parse(text, self.date_format).or_else(|| Moment::parse(text, time::ISO))
    }

    /// The cells that would hold a value if the column were not text.
    pub fn filled(&self) -> impl Iterator<Item = (Cell, Cow<'a, str>)> + Clone {
        let cells =
            self.table.rows().map(|row| (row[self.index], self.table.text(row[self.index])));
        cells.filter(|(cell, text)| !self.is_null(*cell, text))
    }

    /// The narrowest type that holds every value with nothing lost.
    fn infer(&self) -> CellType {
        let mut types = self.filled().map(|(_, text)| self.type_of(text.trim()));
        let first = types.next().unwrap_or(TEXT);
        types.try_fold(first, common_type).unwrap_or(TEXT)
    }

    pub fn type_of(&self, text: &str) -> CellType {
        if let Some(number) = cell::number(text, self.settings) {
            let digits = number.trim_start_matches('-');
            return match digits.as_bytes() {
                [b'+', ..] | [b'0', b'0'..=b'9', ..] => TEXT,
                _ if number.parse::<i64>().is_ok() => BIGINT,
                _ if digits.bytes().all(|c| c.is_ascii_digit()) => TEXT,
                _ => CellType::Float,
            };
        }
        if text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false") {
            return CellType::Boolean;
        }
        let is_iso = text.as_bytes().get(4) == Some(&b'-') && text.as_bytes().get(7) == Some(&b'-');
        match self.moment(text).filter(|_| is_iso || self.settings.date_format.is_some()) {
            Some(Moment { time: None, .. }) => CellType::Date,
            Some(Moment { offset, .. }) => CellType::Timestamp { zoned: offset.is_some() },
            None => TEXT,
        }
    }

    /// The format that reads the column for longest, unless two read all of it and disagree.
    fn only_date_format(&self) -> Result<&'static str> {
        let mut formats = time::FORMATS.to_vec();
        let mut doubt = None;
        for (cell, text) in self.filled().filter(|(_, text)| !is_endless(text.trim())) {
            let read = |format: &str| Moment::parse(text.trim(), format);
            if formats.len() == 1 || !formats.iter().any(|format| read(format).is_some()) {
                return Ok(formats[0]);
            }
            formats.retain(|format| read(format).is_some());
            if formats.iter().any(|format| read(format) != read(formats[0])) {
                doubt.get_or_insert(cell);
            }
        }
        match (doubt, &formats[..]) {
            (Some(cell), [first, second, ..]) => Err(self
                .fault(cell, "could have the month or the day first".into())
                .help(format!("set `csv_settings (date_format = '{first}')`, or '{second}'"))),
            _ => Ok(formats[0]),
        }
    }
}

fn is_endless(text: &str) -> bool {
    matches!(text, "infinity" | "-infinity")
}

/// `None` for text, which ends the search.
fn common_type(a: CellType, b: CellType) -> Option<CellType> {
    match (a, b) {
        (TEXT, _) | (_, TEXT) => None,
        _ if a == b => Some(a),
        (BIGINT, CellType::Float) | (CellType::Float, BIGINT) => Some(CellType::Float),
        (CellType::Date, time @ CellType::Timestamp { .. })
        | (time @ CellType::Timestamp { .. }, CellType::Date) => Some(time),
        _ => None,
    }
}
