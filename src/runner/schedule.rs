//! Hands each step to a free connection as soon as its parents have succeeded.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::mpsc;
use std::thread;

use petgraph::graph::NodeIndex;

use super::graph::Graph;
use super::worker::{Context, Worker};
use super::{Log, Outcome, StepReport};

/// Returns the worker that it was given, on whose connection `before_all` ran.
pub fn run<'a>(
    graph: &Graph,
    context: &'a Context,
    first: Worker<'a>,
    log: &mut Log,
) -> Worker<'a> {
    let jobs = context.jobs();
    let mut queue = Queue::new(graph, jobs > 1, context.stops_at_a_failure());
    log.observer.planned(graph.nodes().filter(|&node| graph.step(node).script.is_some()).count());
    // Taken from the end, so that a connection is opened only when all open ones are busy.
    let mut idle: Vec<_> = (1..jobs).map(|_| Worker::further(context)).chain([first]).collect();
    let (sender, receiver) = mpsc::channel();
    thread::scope(|scope| {
        let mut running = 0;
        loop {
            queue.stopped |= context.interrupt.is_raised();
            while !idle.is_empty()
                && let Some(node) = queue.next(log)
            {
                let (mut worker, sender) = (idle.pop().expect("one is idle"), sender.clone());
                log.observer.started(graph.step(node).name);
                running += 1;
                scope.spawn(move || {
                    let can_work = worker.is_first || worker.session().is_ok();
                    let _ = sender
                        .send((node, can_work.then(|| (worker.run(graph.step(node)), worker))));
                });
            }
            if running == 0 {
                break;
            }
            running -= 1;
            match receiver.recv().expect("a sender is left") {
                (node, Some((report, worker))) => {
                    queue.stopped |= worker.is_first && worker.is_cut_off();
                    idle.push(worker);
                    queue.finish(node, report, log);
                }
                // The server takes no more connections, so the others do this one's share.
                (node, None) => queue.offer(node),
            }
        }
    });
    idle.into_iter().find(|worker| worker.is_first).expect("the first is never given up")
}

struct Queue<'a> {
    graph: &'a Graph<'a>,
    /// By node, as are the next two.
    priorities: Vec<u64>,
    waiting_for: Vec<usize>,
    blocked_by: Vec<Option<NodeIndex>>,
    ready: BinaryHeap<(u64, Reverse<NodeIndex>)>,
    stops_at_a_failure: bool,
    stopped: bool,
}

impl<'a> Queue<'a> {
    /// In parallel the longest path goes first. Otherwise the order is the manifest's.
    fn new(graph: &'a Graph, parallel: bool, stops_at_a_failure: bool) -> Self {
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

    fn offer(&mut self, node: NodeIndex) {
        self.ready.push((self.priorities[node.index()], Reverse(node)));
    }

    /// The next step to run. Those before it that need no connection are settled on the way.
    fn next(&mut self, log: &mut Log) -> Option<NodeIndex> {
        while let Some((_, Reverse(node))) = self.ready.pop() {
            let (step, blocker) = (self.graph.step(node), self.blocked_by[node.index()]);
            match step.script {
                None => {}
                Some(_) if !step.due => log.add(step.report(Outcome::NotDue)),
                Some(_) if blocker.is_none() && !self.stopped => return Some(node),
                Some(_) => {
                    let blocked_by = blocker.map(|failed| self.graph.step(failed).name.to_owned());
                    log.add(StepReport { blocked_by, ..step.report(Outcome::NotRun) });
                }
            }
            self.release(node, blocker);
        }
        None
    }

    fn finish(&mut self, node: NodeIndex, report: StepReport, log: &mut Log) {
        let failed = !report.outcome.is_success();
        self.stopped |= failed && self.stops_at_a_failure;
        self.release(node, failed.then_some(node));
        log.add(report);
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
