//! DuckDB never looks at a CTE that nothing reads, so a fault in one is only a warning there.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Diagnostic, Severity};

#[derive(Default)]
pub struct CteUses {
    /// The innermost CTE being bound.
    current: Option<usize>,
    reads: FxHashMap<Option<usize>, Vec<usize>>,
    /// The CTE that each error so far stands in.
    owners: Vec<Option<usize>>,
}

impl CteUses {
    /// Moves into or out of a CTE, with this many errors found. Gives the place that it left.
    pub fn move_to(&mut self, cte: Option<usize>, errors: usize) -> Option<usize> {
        self.owners.resize(errors, self.current);
        std::mem::replace(&mut self.current, cte)
    }

    pub fn read(&mut self, cte: usize) {
        self.reads.entry(self.current).or_default().push(cte);
    }

    pub fn excuse(mut self, errors: &mut [Diagnostic]) {
        let (mut used, mut pending) = (FxHashSet::default(), vec![None]);
        while let Some(reader) = pending.pop() {
            used.insert(reader);
            pending.extend(self.reads.remove(&reader).into_iter().flatten().map(Some));
        }
        for (error, _) in errors.iter_mut().zip(self.owners).filter(|it| !used.contains(&it.1)) {
            error.severity = Severity::Warning;
            error.notes.push("nothing reads this CTE, so DuckDB does not mind".to_owned());
        }
    }
}
