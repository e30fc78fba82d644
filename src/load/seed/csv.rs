//! Splits a file into cells. The `csv` crate cannot do it for us: it tells neither whether a cell
//! was quoted, which sets `""` apart from NULL, nor that a quote was never closed.

use std::borrow::Cow;
use std::ops::Range;
use std::slice::ChunksExact;
use std::sync::Arc;

use rayon::prelude::*;

use super::settings::Settings;
use crate::diagnostic::{Diagnostic, Result};
use crate::source::{SourceFile, Span};

const SKIP_SPACES: &str =
    "skip the spaces after delimiters with `csv_settings (skipinitialspace = true)`";

/// A header and rows of the same width. Rows with nothing in them are left out.
pub struct Table<'a> {
    pub file: &'a Arc<SourceFile>,
    settings: &'a Settings,
    quotes_matter: bool,
    width: usize,
    cells: Vec<Cell>,
}

/// Where a cell's text lies in the file, without its quotes.
#[derive(Clone, Copy)]
pub struct Cell {
    start: u32,
    end: u32,
    quoted: bool,
    has_escapes: bool,
}

impl Cell {
    fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl<'a> Table<'a> {
    pub fn parse(file: &'a Arc<SourceFile>, settings: &'a Settings) -> Result<Self> {
        let skipped = file.text.split_inclusive('\n').take(settings.skip_rows).map(str::len).sum();
        let mut scanner = Scanner { file, text: file.text.as_bytes(), settings, at: skipped };
        let mut table = Self { file, settings, quotes_matter: true, width: 0, cells: Vec::new() };
        while scanner.at < file.text.len() {
            let first = table.cells.len();
            let scanned = scanner.row(&mut table.cells);
            scanned.map_err(|error| table.other_delimiter(skipped).unwrap_or(error))?;
            let row = &table.cells[first..];
            if row.iter().all(|cell| !cell.quoted && file.text[cell.range()].trim().is_empty()) {
                table.cells.truncate(first);
            } else if first == 0 {
                table.width = row.len();
            } else if row.len() != table.width {
                return Err(table.other_delimiter(skipped).unwrap_or_else(|| table.ragged(row)));
            }
        }
        // Where every cell has quotes they say nothing, and `""` is the only way to write NULL.
        table.quotes_matter = table.cells.iter().any(|cell| !cell.quoted);
        match table.width {
            0 => Err(Diagnostic::error(format!("the seed `{}` is empty", file.path))
                .help("it needs at least a line of column names")),
            1 => table.other_delimiter(skipped).map_or(Ok(table), Err),
            _ => Ok(table),
        }
    }

    pub fn header(&self) -> &[Cell] {
        &self.cells[..self.width]
    }

    pub fn rows(&self) -> ChunksExact<'_, Cell> {
        self.cells[self.width..].chunks_exact(self.width)
    }

    /// The rows, in at most `count` runs.
    pub fn parts(&self, count: usize) -> impl ParallelIterator<Item = ChunksExact<'_, Cell>> {
        let (rows, width) = (self.rows().len().div_ceil(count).max(1), self.width);
        self.cells[width..].par_chunks(rows * width).map(move |cells| cells.chunks_exact(width))
    }

    /// Whether the author put this cell in quotes to say that it is text.
    pub fn is_quoted(&self, cell: Cell) -> bool {
        cell.quoted && self.quotes_matter
    }

    pub fn span(&self, cell: Cell) -> Span {
        self.file.span(cell.range())
    }

    pub fn text(&self, cell: Cell) -> Cow<'a, str> {
        let raw = &self.file.text[cell.range()];
        if !cell.has_escapes {
            return raw.into();
        }
        let quote = self.settings.quote.filter(|_| cell.quoted);
        let escapes =
            |c: char| [quote, self.settings.escape].iter().flatten().any(|&e| c == char::from(e));
        let mut chars = raw.chars();
        std::iter::from_fn(|| {
            chars.next().and_then(|c| if escapes(c) { chars.next() } else { Some(c) })
        })
        .collect()
    }

    /// A warning for a file typed as `a, b, c`, whose text would keep the spaces.
    pub fn doubt(&self) -> Option<Diagnostic> {
        let warning =
            Diagnostic::warning("the space after each delimiter is read as part of the cell");
        self.has_spaced_header().then(|| warning.at(&self.span(self.header()[1])).help(SKIP_SPACES))
    }

    fn has_spaced_header(&self) -> bool {
        let spaced = |cell: &Cell| !cell.quoted && self.file.text[cell.range()].starts_with(' ');
        self.width > 1 && self.header()[1..].iter().all(spaced)
    }

    fn ragged(&self, row: &[Cell]) -> Diagnostic {
        let whole = |cells: &[Cell]| {
            self.file.span(cells[0].range().start..cells[cells.len() - 1].range().end)
        };
        let (count, width, span) = (row.len(), self.width, whole(row));
        let help = if count > 2 * width || (width == 1 && self.cells.len() == 1 + count) {
            let above = span.line() - 1;
            format!(
                "if this line is the header, pass over those above it with `csv_settings (skiprows = {above})`"
            )
        } else if count > width && self.has_spaced_header() {
            SKIP_SPACES.to_owned()
        } else if count > width {
            "put quotes around a cell that holds the delimiter".to_owned()
        } else {
            "give every row all its cells, even the empty ones".to_owned()
        };
        let cells = if count == 1 { "cell" } else { "cells" };
        Diagnostic::error(format!("this row has {count} {cells}, and the header has {width}"))
            .at(&span)
            .label(&whole(self.header()), "the header")
            .help(help)
    }

    /// The error for a file whose first line shows that it is not separated by commas.
    fn other_delimiter(&self, start: usize) -> Option<Diagnostic> {
        let rest = self.file.text[start..].trim_start();
        let line = rest.lines().next().filter(|_| self.settings.delimiter.is_none())?;
        let count = |c: char| line.matches(c).count();
        let found = [';', '\t', '|']
            .into_iter()
            .max_by_key(|&c| count(c))
            .filter(|&c| count(c) > count(','))?;
        let delimiter = found.escape_default();
        let skip = if line.starts_with("sep=") { ", skiprows = 1" } else { "" };
        let start = self.file.text.len() - rest.len();
        let error =
            Diagnostic::error(format!("these cells are separated by `{delimiter}`, not by commas"));
        let help =
            format!("add `csv_settings (delimiter = '{delimiter}'{skip})` to the model's kind");
        Some(error.at(&self.file.span(start..start + line.len())).help(help))
    }
}

struct Scanner<'a> {
    file: &'a Arc<SourceFile>,
    text: &'a [u8],
    settings: &'a Settings,
    at: usize,
}

impl Scanner<'_> {
    /// The LF of a CRLF is read as a row of its own, an empty one.
    fn row(&mut self, cells: &mut Vec<Cell>) -> Result<()> {
        loop {
            cells.push(self.cell()?);
            let more = self.peek() == Some(self.delimiter());
            self.at += 1;
            if !more {
                return Ok(());
            }
        }
    }

    fn cell(&mut self) -> Result<Cell> {
        if self.settings.skip_initial_space {
            self.skip_spaces();
        }
        let quote = self.settings.quote.filter(|&quote| self.peek() == Some(quote));
        self.at += usize::from(quote.is_some());
        let (start, mut has_escapes) = (self.at, false);
        while let Some(byte) = self.peek() {
            let doubled = Some(byte) == quote && self.settings.double_quote && self.next() == quote;
            let escaped =
                Some(byte) == self.settings.escape && Some(byte) != quote && self.next().is_some();
            if doubled || escaped {
                has_escapes = true;
                self.at += 1;
            } else if quote.map_or_else(|| self.ends_cell(byte), |quote| byte == quote) {
                break;
            }
            self.at += 1;
        }
        let cell =
            Cell { start: start as u32, end: self.at as u32, quoted: quote.is_some(), has_escapes };
        if cell.quoted {
            self.close_quote(start - 1)?;
        }
        Ok(cell)
    }

    fn close_quote(&mut self, open: usize) -> Result<()> {
        let (file, close) = (self.file, self.at);
        let quote_at = |at: usize| file.span(at..at + 1);
        if self.peek().is_none() {
            return Err(Diagnostic::error("this quote is never closed").at(&quote_at(open)));
        }
        self.at += 1;
        self.skip_spaces();
        if self.peek().is_none_or(|byte| self.ends_cell(byte)) {
            return Ok(());
        }
        Err(Diagnostic::error("the cell goes on after its closing quote")
            .at(&quote_at(close))
            .label(&quote_at(open), "opened here")
            .help(r"write a quote inside a cell twice, or set `csv_settings (escapechar = '\')`"))
    }

    fn peek(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    fn next(&self) -> Option<u8> {
        self.text.get(self.at + 1).copied()
    }

    fn delimiter(&self) -> u8 {
        self.settings.delimiter.unwrap_or(b',')
    }

    fn ends_cell(&self, byte: u8) -> bool {
        byte == self.delimiter()
            || self.settings.terminator.map_or(matches!(byte, b'\n' | b'\r'), |end| byte == end)
    }

    fn skip_spaces(&mut self) {
        while self.peek() == Some(b' ') && self.delimiter() != b' ' {
            self.at += 1;
        }
    }
}
