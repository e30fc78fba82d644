//! The rows of a seed file.

use camino::Utf8PathBuf;

/// Cells in the order of the model's `columns`, each as text that casts to its column's type on
/// every engine. They share one buffer, since a seed may have millions.
#[derive(Debug, Default)]
pub struct Seed {
    pub path: Utf8PathBuf,
    width: usize,
    text: String,
    /// Where each cell ends in `text`, and whether it is NULL.
    cells: Vec<(u32, bool)>,
}

impl Seed {
    pub fn new(path: Utf8PathBuf, width: usize) -> Self {
        Self { path, width, ..Self::default() }
    }

    /// Adds the next cell, row by row.
    pub fn push(&mut self, cell: Option<&str>) {
        self.text.push_str(cell.unwrap_or_default());
        self.cells.push((self.text.len() as u32, cell.is_none()));
    }

    pub fn followed_by(mut self, rest: Self) -> Self {
        let offset = self.text.len() as u32;
        self.cells.extend(rest.cells.into_iter().map(|(end, null)| (offset + end, null)));
        self.text += &rest.text;
        self
    }

    pub fn row_count(&self) -> usize {
        self.cells.len().checked_div(self.width).unwrap_or(0)
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = Option<&str>> {
        (row * self.width..(row + 1) * self.width).map(|index| {
            let start = index.checked_sub(1).map_or(0, |before| self.cells[before].0);
            let (end, null) = self.cells[index];
            (!null).then(|| &self.text[start as usize..end as usize])
        })
    }
}
