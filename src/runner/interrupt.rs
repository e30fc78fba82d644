//! Stops a run from outside, as Ctrl-C does.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Duration;

use super::warehouse::{Canceller, EngineError, Session};

#[derive(Default)]
pub struct Interrupt {
    raised: AtomicBool,
    /// For each thread that waits on an engine, how to end the wait.
    waiting: Mutex<HashMap<ThreadId, Canceller>>,
}

impl Interrupt {
    /// Lets nothing more start, and returns when all that runs has been cancelled.
    pub fn raise(&self) {
        self.raised.store(true, Ordering::SeqCst);
        // A server drops a cancellation that arrives before its statement does.
        while self.waiting().values().map(|cancel| cancel()).count() > 0 {
            thread::sleep(Duration::from_millis(200));
        }
    }

    pub fn is_raised(&self) -> bool {
        self.raised.load(Ordering::SeqCst)
    }

    /// Does `work` such that [`Interrupt::raise`] stops it.
    pub fn watch<T>(
        &self,
        session: &mut dyn Session,
        work: impl FnOnce(&mut dyn Session) -> Result<T, EngineError>,
    ) -> Result<T, EngineError> {
        let interrupted = || EngineError::new("interrupted");
        self.waiting().insert(thread::current().id(), session.canceller());
        let result = if self.is_raised() { Err(interrupted()) } else { work(session) };
        self.waiting().remove(&thread::current().id());
        result.map_err(|error| if self.is_raised() { interrupted() } else { error })
    }

    fn waiting(&self) -> MutexGuard<'_, HashMap<ThreadId, Canceller>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
