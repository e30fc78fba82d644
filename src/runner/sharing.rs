//! Runs small DuckDB models several to a transaction.
//!
//! Recording a batch and committing it takes DuckDB longer than a small model does. A script's last
//! statements record every batch of its transaction, so for several models they are sent once.
//! No other process can have the file open, and so none sees the difference.

use std::mem::take;
use std::time::Duration;

use petgraph::graph::NodeIndex;
use serde::Deserialize;
use serde_json::Value;

use super::graph::Graph;
use super::queue::Queue;
use super::worker::{Batch, Context, Worker};
use super::{Log, Outcome, StepReport};
use crate::manifest::Sharing;

/// After this much work no model joins, which bounds what a failure or a kill undoes.
const ENOUGH: Duration = Duration::from_secs(2);

/// A script's first `BEGIN`, which comes before any text of the author's, may go on like this.
const INVITATION: &str =
    " -- The runner may let other models share this transaction and its opening.";

/// The end of the opening.
const BEGAN: &str = "\nSET VARIABLE vulcan_began = _vulcan.now();\n";

/// After all text of the author's. The runner sets the variable to the batches of all members.
const CLOSING: &str =
    "\n-- Record the batch, and commit.\nSET VARIABLE vulcan_results = _vulcan.own_result();\n";

/// A script that may share its transaction.
struct Parts<'a> {
    /// All but the closing, for the first model of a transaction.
    with_opening: &'a str,
    /// The same for the others.
    own: &'a str,
    closing: &'a str,
}

impl<'a> Parts<'a> {
    fn of(script: &'a str) -> Option<Self> {
        let (with_opening, closing) = script.rsplit_once(CLOSING)?;
        let begun = with_opening.split_once("\nBEGIN;")?.1.strip_prefix(INVITATION)?;
        let own = begun.split_once(BEGAN)?.1;
        Some(Self { with_opening, own, closing })
    }
}

/// Runs the steps on one connection.
pub fn run<'a>(graph: &Graph, context: &'a Context, worker: &mut Worker<'a>, log: &mut Log) {
    let queue = Queue::new(graph, false, context.stops_at_a_failure());
    let (members, batches) = (Vec::new(), Vec::new());
    Turns { graph, context, worker, log, queue, members, batches, trusted: 0, closing: "" }.run();
}

struct Turns<'a, 'b, 'c> {
    graph: &'b Graph<'b>,
    context: &'a Context<'a>,
    worker: &'b mut Worker<'a>,
    log: &'b mut Log<'c>,
    queue: Queue<'b>,
    /// The models that have run in the transaction. It is open if there are any.
    members: Vec<(NodeIndex, StepReport)>,
    /// What each of them did.
    batches: Vec<Value>,
    /// How many of the first of them may have children among the rest.
    trusted: usize,
    closing: &'a str,
}

impl<'a> Turns<'a, '_, '_> {
    fn run(mut self) {
        loop {
            self.queue.stopped |= self.context.interrupt.is_raised() || self.worker.is_cut_off();
            match self.queue.next(self.log) {
                Some(node) => self.start(node),
                None if self.members.is_empty() => return,
                None if self.trust_members() => {}
                None => self.commit(),
            }
        }
    }

    fn start(&mut self, node: NodeIndex) {
        let step = self.graph.step(node);
        let report = step.report(Outcome::Passed);
        let parts = self.context.script(&report).ok().and_then(Parts::of);
        let spent = self.members.iter().map(|(_, report)| report.duration_ms).sum();
        // A window depends on the parents' records, which are not yet written.
        let can_join = parts.is_some()
            && !(step.windowed && self.trusted > 0)
            && Duration::from_millis(spent) < ENOUGH;
        if !self.members.is_empty() && !can_join {
            self.queue.offer(node);
            return self.commit();
        }
        self.log.observer.started(step.name);
        match parts {
            Some(parts) => self.add(node, report, &parts),
            None => self.queue.finish(node, self.worker.run(report), self.log),
        }
    }

    /// When nothing else can start, lets the members' children, unless a member may have batches left.
    fn trust_members(&mut self) -> bool {
        let untrusted = &self.members[self.trusted..];
        if self.context.bundle.manifest.sharing != Some(Sharing::Any)
            || untrusted.is_empty()
            || untrusted.iter().any(|(node, _)| self.graph.step(*node).windowed)
        {
            return false;
        }
        untrusted.iter().for_each(|(node, _)| self.queue.trust(*node));
        self.trusted = self.members.len();
        true
    }

    fn add(&mut self, node: NodeIndex, report: StepReport, parts: &Parts<'a>) {
        let sql = if self.members.is_empty() { parts.with_opening } else { parts.own };
        let report = self.worker.attempt(report, |session, _, _| {
            self.context.interrupt.watch(session, |session| session.execute(sql))?;
            let mut batch = session.batch()?;
            if let Some(earlier) = self.batches.last() {
                batch["started_at"] = earlier["finished_at"].clone();
            }
            self.batches.push(batch);
            Ok(())
        });
        if report.error.is_none() {
            self.closing = parts.closing;
            return self.members.push((node, report));
        }
        self.start_over();
        self.queue.finish(node, report, self.log);
    }

    fn commit(&mut self) {
        let Some(batches) = self.close() else { return self.start_over() };
        let mut batches = batches.into_iter();
        self.end_each(|this, _, mut report| {
            let more = batches.next().is_some_and(|batch| batch.add_to(&mut report));
            if more { this.worker.run(report) } else { report }
        });
    }

    /// What each member did, or `None` if nothing was committed.
    fn close(&mut self) -> Option<Vec<Batch>> {
        let results = Value::Array(take(&mut self.batches));
        let batches = Vec::deserialize(&results).ok()?;
        let session = self.worker.session().ok()?;
        session.set("results", &results.to_string()).ok()?;
        session.execute(self.closing).ok().map(|()| batches)
    }

    /// An error undoes the whole transaction, so its members run again, each in one of its own.
    fn start_over(&mut self) {
        self.batches.clear();
        if !self.members.is_empty() {
            self.worker.disconnect();
        }
        self.end_each(|this, node, report| match this.queue.refusal(node) {
            Some(refusal) => refusal,
            None if this.context.interrupt.is_raised() => {
                StepReport { outcome: Outcome::Cancelled, ..report }
            }
            None if this.queue.stopped => StepReport { outcome: Outcome::NotRun, ..report },
            None => this.worker.run(report),
        });
    }

    fn end_each(&mut self, mut end: impl FnMut(&mut Self, NodeIndex, StepReport) -> StepReport) {
        let trusted = take(&mut self.trusted);
        for (place, (node, report)) in take(&mut self.members).into_iter().enumerate() {
            let report = end(self, node, report);
            match place < trusted {
                true => self.queue.settle(node, report, self.log),
                false => self.queue.finish(node, report, self.log),
            }
        }
    }
}
