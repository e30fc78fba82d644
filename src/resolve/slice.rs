//! Which parts of a query decide its rows, and which decide only the values of one column.
//!
//! Each select item is a part of its own. All other text is the query's frame. The rows follow from
//! the frame and what that reads; an output follows from the rows and from what it reads itself.

use std::ops::Range;

use smallvec::SmallVec;

use super::mend::Layout;
use crate::dialect::Engine;
use crate::project::ModelId;
use crate::sql::Token;

#[derive(Debug, Default)]
pub struct Slice {
    /// Each part reads only parts before it.
    pub parts: Vec<Part>,
    pub frame: Vec<Read>,
    /// Beside the query's outputs. `None` for one that the frame decides alone.
    pub outputs: Vec<Option<Read>>,
    /// The select lists that were taken apart: the index of the `SELECT` token, and the length.
    pub(super) lists: Vec<(u32, u32)>,
}

#[derive(Debug)]
pub struct Part {
    /// The select list and the place in it. The column of a `UNION ALL` has no text of its own.
    pub(super) item: Option<(u32, u32)>,
    pub reads: SmallVec<[Read; 2]>,
}

/// The columns of external tables are not among these: the text names them, and nothing in the
/// project changes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Read {
    Part(u32),
    /// By its place among the model's columns.
    Column(ModelId, u32),
    /// Which rows a model has.
    Rows(ModelId),
    /// All of a model whose columns are unknown.
    Whole(ModelId),
    /// That a select list without `GROUP BY` aggregates, and so gives one row.
    Aggregation(u32),
    /// A column that only takes up a position.
    Other,
}

/// The text of a slice.
pub struct Cut {
    pub tokens: Vec<Token>,
    /// The runs of tokens that are in the frame.
    pub frame: Vec<Range<usize>>,
    /// Beside the parts: each one's tokens, and its select list.
    pub parts: Vec<Option<(Range<usize>, u32)>>,
    /// How many tokens of the frame stand before each select list, which tells it from the others.
    pub lists: Vec<usize>,
}

impl Slice {
    /// `None` where tokens alone do not split a select list as the parser did.
    pub fn cut(&self, sql: &str, engine: Engine) -> Option<Cut> {
        let layout = Layout::new(sql, engine);
        let lists: Vec<_> = self.lists.iter().map(|list| layout.items(list.0 as usize)).collect();
        if lists.iter().zip(&self.lists).any(|(items, list)| items.len() != list.1 as usize) {
            return None;
        }
        let text = |(list, place): (u32, u32)| (lists[list as usize][place as usize].clone(), list);
        let parts: Vec<_> = self.parts.iter().map(|part| part.item.map(text)).collect();

        let mut in_frame = vec![true; layout.tokens().len()];
        parts.iter().flatten().for_each(|(item, _)| in_frame[item.clone()].fill(false));
        for item in lists.iter().flat_map(|items| items.iter()) {
            if layout.is(item.end, &[","]) {
                in_frame[item.end] = false;
            }
        }
        let (mut frame, mut start) = (Vec::new(), 0);
        for run in in_frame.chunk_by(bool::eq) {
            frame.extend(run[0].then_some(start..start + run.len()));
            start += run.len();
        }
        let count = |so_far: &mut usize, &kept: &bool| {
            Some(std::mem::replace(so_far, *so_far + usize::from(kept)))
        };
        let before: Vec<_> = in_frame.iter().scan(0, count).collect();
        let lists = self.lists.iter().map(|list| before[list.0 as usize]).collect();
        Some(Cut { tokens: layout.into_tokens(), frame, parts, lists })
    }
}
