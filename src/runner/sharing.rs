//! Runs small DuckDB models several to a transaction.
//!
//! Recording a batch and committing it takes DuckDB longer than a small model does. A script's last
//! statements record every batch of its transaction, so for models that do not wait for one another
//! they are sent once. No other process can have the file open, and so none sees the difference.

use std::mem::take;
use std::time::Duration;

use minijinja::context;
use petgraph::graph::NodeIndex;

use super::graph::Graph;
use super::queue::Queue;
use super::worker::{Batch, Context, Worker};
use super::{Log, Outcome, StepReport, ledger};

/// After this much work no model joins, which bounds what a failure or a kill undoes.
const ENOUGH: Duration = Duration::from_millis(250);

/// A script's first `BEGIN`, which comes before any text of the author's, may go on like this.
const INVITATION: &str = " -- The runner may let other models share this transaction.\n";

/// After all text of the author's.
const CLOSING: &str = "\n-- Record, and commit.\n";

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
        let own = &begun[begun.find("\nSET VARIABLE vulcan_batch = ")?..];
        Some(Self { with_opening, own, closing })
    }
}

type Ended = Vec<(NodeIndex, StepReport)>;

/// Runs the steps on one connection.
pub fn run<'a>(graph: &Graph, context: &'a Context, worker: &mut Worker<'a>, log: &mut Log) {
    let mut queue = Queue::new(graph, false, context.stops_at_a_failure());
    let mut transaction = Transaction { context, members: Vec::new(), closing: "" };
    loop {
        queue.stopped |= context.interrupt.is_raised() || worker.is_cut_off();
        let ended = match queue.next(log) {
            None if transaction.members.is_empty() => return,
            None => transaction.commit(worker),
            Some(node) => {
                let report = graph.step(node).report(Outcome::Passed);
                let parts = context.script(&report).ok().and_then(Parts::of);
                if transaction.takes(parts.as_ref()) {
                    log.observer.started(&report.name);
                    match parts {
                        Some(parts) => transaction.add(worker, node, report, &parts),
                        None => vec![(node, worker.run(report))],
                    }
                } else {
                    queue.offer(node);
                    transaction.commit(worker)
                }
            }
        };
        for (node, report) in ended {
            queue.finish(node, report, log);
        }
    }
}

struct Transaction<'a> {
    context: &'a Context<'a>,
    /// The models that have run in it. It is open if there are any.
    members: Ended,
    closing: &'a str,
}

impl<'a> Transaction<'a> {
    /// Whether a script can run before the next commit.
    fn takes(&self, script: Option<&Parts>) -> bool {
        let spent = self.members.iter().map(|(_, report)| report.duration_ms).sum();
        self.members.is_empty() || (script.is_some() && Duration::from_millis(spent) < ENOUGH)
    }

    /// Nothing ends here unless the model fails.
    fn add(
        &mut self,
        worker: &mut Worker,
        node: NodeIndex,
        report: StepReport,
        parts: &Parts<'a>,
    ) -> Ended {
        let sql = if self.members.is_empty() { parts.with_opening } else { parts.own };
        let report = worker.attempt(report, |session, _, _| {
            self.context.interrupt.watch(session, |session| session.execute(sql))
        });
        if report.error.is_none() {
            self.closing = parts.closing;
            self.members.push((node, report));
            return Vec::new();
        }
        let mut ended = self.start_over(worker);
        ended.push((node, report));
        ended
    }

    fn commit(&mut self, worker: &mut Worker) -> Ended {
        let Some(batches) = self.close(worker) else { return self.start_over(worker) };
        let ended = take(&mut self.members).into_iter().zip(batches);
        let finished = |((node, mut report), batch): ((_, StepReport), Batch)| {
            (node, if batch.add_to(&mut report) { worker.run(report) } else { report })
        };
        ended.map(finished).collect()
    }

    /// What each member did, or `None` if nothing was committed.
    fn close(&self, worker: &mut Worker) -> Option<Vec<Batch>> {
        let session = worker.session().ok()?;
        let results = ledger::texts(session, "results", context! {}, ledger::READING).ok()?;
        let batches =
            results.iter().map(|json| Batch::parse(json).ok()).collect::<Option<Vec<_>>>();
        batches
            .filter(|all| all.len() == self.members.len() && session.execute(self.closing).is_ok())
    }

    /// An error undoes the whole transaction, so its members run again, each in one of its own.
    fn start_over(&mut self, worker: &mut Worker) -> Ended {
        if !self.members.is_empty() {
            worker.disconnect();
        }
        let again = |(node, report): (_, StepReport)| match self.context.interrupt.is_raised() {
            true => (node, StepReport { outcome: Outcome::Cancelled, ..report }),
            false => (node, worker.run(report)),
        };
        take(&mut self.members).into_iter().map(again).collect()
    }
}
