//! The steps whose parents have ended, in the order in which to start them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use petgraph::graph::NodeIndex;

use super::graph::Graph;
use super::{Log, Outcome, StepReport};

pub struct Queue<'a> {
    graph: &'a Graph<'a>,
    /// By node, as are the next two.
    priorities: Vec<u64>,
    waiting_for: Vec<usize>,
    blocked_by: Vec<Option<NodeIndex>>,
    ready: BinaryHeap<(u64, Reverse<NodeIndex>)>,
    stops_at_a_failure: bool,
    /// Whether nothing more may start.
    pub stopped: bool,
}

impl<'a> Queue<'a> {
    /// In parallel the longest path goes first. Otherwise the order is the manifest's.
    pub fn new(graph: &'a Graph, parallel: bool, stops_at_a_failure: bool) -> Self {
        let waiting_for: Vec<_> = graph.nodes().map(|node| graph.parents(node).count()).collect();
        let mut queue = Self {
            graph,
            priorities: if parallel { graph.path_lengths() } else { vec![0; waiting_for.len()] },
            blocked_by: vec![None; waiting_for.len()],
            waiting_for,
            ready: BinaryHeap::new(),
            stops_at_a_failure,
            stopped: false,
        };
        for node in graph.nodes().filter(|&node| graph.parents(node).next().is_none()) {
            queue.offer(node);
        }
        queue
    }

    pub fn offer(&mut self, node: NodeIndex) {
        self.ready.push((self.priorities[node.index()], Reverse(node)));
    }

    /// The next step to run. Those before it that need no connection are settled on the way.
    pub fn next(&mut self, log: &mut Log) -> Option<NodeIndex> {
        while let Some((_, Reverse(node))) = self.ready.pop() {
            let (step, blocker) = (self.graph.step(node), self.blocked_by[node.index()]);
            match step.script {
                None => {}
                Some(_) if !step.due => log.add(step.report(Outcome::NotDue)),
                Some(_) if blocker.is_none() && !self.stopped => return Some(node),
                Some(_) => log.add(self.refusal(node).unwrap_or(step.report(Outcome::NotRun))),
            }
            self.release(node, blocker);
        }
        None
    }

    pub fn finish(&mut self, node: NodeIndex, report: StepReport, log: &mut Log) {
        let failed = !report.outcome.is_success();
        self.stopped |= failed && self.stops_at_a_failure;
        self.release(node, failed.then_some(node));
        log.add(report);
    }

    /// Lets a step's children start before its work is committed. [`Self::settle`] ends it.
    pub fn trust(&mut self, node: NodeIndex) {
        self.release(node, None);
    }

    /// Ends a step that was trusted. If it failed after all, nothing that it led to may run.
    pub fn settle(&mut self, node: NodeIndex, report: StepReport, log: &mut Log) {
        if !report.outcome.is_success() {
            self.stopped |= self.stops_at_a_failure;
            for later in self.graph.descendants(node) {
                self.blocked_by[later.index()].get_or_insert(node);
            }
        }
        log.add(report);
    }

    /// The report of a step that a failure keeps from running.
    pub fn refusal(&self, node: NodeIndex) -> Option<StepReport> {
        let blocked_by = Some(self.graph.step(self.blocked_by[node.index()]?).name.to_owned());
        Some(StepReport { blocked_by, ..self.graph.step(node).report(Outcome::NotRun) })
    }

    fn release(&mut self, node: NodeIndex, blocker: Option<NodeIndex>) {
        for child in self.graph.children(node) {
            self.blocked_by[child.index()] = self.blocked_by[child.index()].or(blocker);
            self.waiting_for[child.index()] -= 1;
            if self.waiting_for[child.index()] == 0 {
                self.offer(child);
            }
        }
    }
}
