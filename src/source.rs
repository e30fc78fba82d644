//! Project files and positions in them.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use camino::Utf8PathBuf;

/// The text of one project file. Offsets are `u32`, so loaders refuse larger files.
pub struct SourceFile {
    /// Relative to the project's root, so that no output depends on where the project lives.
    pub path: Utf8PathBuf,
    pub text: String,
    line_starts: OnceLock<Vec<u32>>,
}

impl SourceFile {
    pub fn new(path: impl Into<Utf8PathBuf>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { path: path.into(), text: text.into(), line_starts: OnceLock::new() })
    }

    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        Span { file: Arc::clone(self), start: range.start as u32, end: range.end as u32 }
    }

    pub fn whole(self: &Arc<Self>) -> Span {
        self.span(0..self.text.len())
    }

    /// The 1-based number of the line that holds `offset`.
    pub fn line(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start as usize <= offset)
    }

    /// The bytes of a 1-based line, without its line break. Empty past the last line.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let starts = self.line_starts();
        let start = starts.get(line.saturating_sub(1)).map_or(self.text.len(), |&s| s as usize);
        let end = starts.get(line.max(1)).map_or(self.text.len(), |&next| next as usize - 1);
        start..end
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at as u32 + 1);
            std::iter::once(0).chain(breaks).collect()
        })
    }
}

/// A run of bytes in a project file.
#[derive(Clone)]
pub struct Span {
    pub file: Arc<SourceFile>,
    start: u32,
    end: u32,
}

impl Span {
    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn text(&self) -> &str {
        &self.file.text[self.range()]
    }

    /// The part at `range`, counted from this span's start.
    pub fn slice(&self, range: Range<usize>) -> Span {
        let start = self.start as usize;
        self.file.span(start + range.start..start + range.end)
    }

    pub fn line(&self) -> usize {
        self.file.line(self.start as usize)
    }

    /// The 1-based column, in characters.
    pub fn column(&self) -> usize {
        let line_start = self.file.line_range(self.line()).start;
        self.file.text[line_start..self.start as usize].chars().count() + 1
    }
}

/// `path:line`, the form that terminals and editors follow.
impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.path, self.line())
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}:{}", self.column())
    }
}

impl fmt::Debug for SourceFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(f)
    }
}
