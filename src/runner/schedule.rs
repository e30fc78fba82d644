//! Hands each step to a free connection as soon as its parents have succeeded.

use std::sync::mpsc;
use std::thread;

use super::graph::Graph;
use super::queue::Queue;
use super::worker::{Context, Worker};
use super::{Log, Outcome};

/// Returns the worker that it was given, on whose connection `before_all` ran.
pub fn run<'a>(
    graph: &Graph,
    context: &'a Context,
    first: Worker<'a>,
    log: &mut Log,
) -> Worker<'a> {
    let jobs = context.jobs();
    let mut queue = Queue::new(graph, jobs > 1, context.stops_at_a_failure());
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
                    let report = graph.step(node).report(Outcome::Passed);
                    let _ = sender.send((node, can_work.then(|| (worker.run(report), worker))));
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
