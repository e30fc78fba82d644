//! What is made from what, across the whole project.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rustc_hash::FxHashMap;

use super::Resolved;
use crate::compile::Analysis;
use crate::project::ModelId;

/// The tables that a model reads and nothing declares, sorted.
pub fn undeclared_tables(model: &Resolved) -> BTreeSet<String> {
    let tables = model.query.iter().chain(&model.first_query).flat_map(|query| &query.tables);
    tables.filter(|table| table.model.is_none()).map(|table| table.name.to_string()).collect()
}

/// Its parents, and then those.
pub fn parent_tables(Analysis { project, resolution }: &Analysis, id: ModelId) -> Vec<String> {
    let parents = resolution[id].parents.iter().map(|&parent| project[parent].name.to_string());
    parents.chain(undeclared_tables(&resolution[id])).collect()
}

#[derive(Clone, Copy)]
pub enum Direction {
    Upstream,
    Downstream,
}

/// A graph of tables or of columns, by their full names.
#[derive(Default)]
pub struct Lineage(BTreeMap<String, [BTreeSet<String>; 2]>);

/// One line of a depth-first walk.
pub struct Step<'a> {
    pub from: &'a str,
    pub to: &'a str,
    /// One for a neighbour of the start.
    pub depth: usize,
    /// Another step leads here too, and what lies beyond is listed there.
    pub repeated: bool,
}

impl Lineage {
    pub fn of_tables(analysis: &Analysis) -> Self {
        let mut lineage = Self::default();
        for id in analysis.project.ids() {
            lineage.add(analysis.project[id].name.to_string(), &parent_tables(analysis, id));
        }
        lineage
    }

    pub fn of_columns(Analysis { project, resolution }: &Analysis) -> Self {
        let mut lineage = Self::default();
        for id in project.ids() {
            for column in resolution[id].columns.iter().flatten() {
                lineage.add(format!("{}.{}", project[id].name, column.name), &column.sources);
            }
        }
        lineage
    }

    fn add(&mut self, name: String, sources: &[String]) {
        for source in sources {
            self.0.entry(source.clone()).or_default()[Direction::Downstream as usize]
                .insert(name.clone());
        }
        self.0.entry(name).or_default()[Direction::Upstream as usize]
            .extend(sources.iter().cloned());
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The name as the graph has it. Quotes and, failing an exact match, case do not matter.
    pub fn find(&self, written: &str) -> Option<&str> {
        let bare = written.replace(['"', '`'], "");
        self.names()
            .find(|name| *name == bare)
            .or_else(|| self.names().find(|name| name.eq_ignore_ascii_case(&bare)))
    }

    fn neighbours(&self, name: &str, direction: Direction) -> &BTreeSet<String> {
        &self.0[name][direction as usize]
    }

    /// How many steps from `start` each name is, up to `limit`.
    fn distances<'a>(
        &'a self,
        start: &'a str,
        direction: Direction,
        limit: usize,
    ) -> FxHashMap<&'a str, usize> {
        let mut distances = FxHashMap::from_iter([(start, 0)]);
        let mut queue = VecDeque::from([(start, 0)]);
        while let Some((name, distance)) = queue.pop_front().filter(|(_, it)| *it < limit) {
            for next in self.neighbours(name, direction) {
                if let Entry::Vacant(entry) = distances.entry(next) {
                    queue.push_back((next, *entry.insert(distance + 1)));
                }
            }
        }
        distances
    }

    /// Every edge within `limit` steps of `start`. A name is followed where it is nearest.
    pub fn walk<'a>(&'a self, start: &'a str, direction: Direction, limit: usize) -> Vec<Step<'a>> {
        let onward = |from: &'a str, depth: usize| {
            let next = self.neighbours(from, direction).iter().rev();
            next.map(move |to| Step { from, to, depth, repeated: false })
        };
        let mut unfollowed = self.distances(start, direction, limit);
        let mut pending: Vec<_> = onward(start, 1).collect();
        let mut steps = vec![];
        while let Some(mut step) = pending.pop() {
            if step.depth < limit && unfollowed.get(step.to) == Some(&step.depth) {
                unfollowed.remove(step.to);
                pending.extend(onward(step.to, step.depth + 1));
            } else {
                step.repeated =
                    step.depth < limit && !self.neighbours(step.to, direction).is_empty();
            }
            steps.push(step);
        }
        steps
    }
}
