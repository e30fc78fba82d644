//! Turns at something that only a few tests can have at once.

use std::collections::BTreeSet;
use std::sync::{Condvar, Mutex};

static TAKEN: Mutex<BTreeSet<(&str, usize)>> = Mutex::new(BTreeSet::new());
static FREED: Condvar = Condvar::new();

pub struct Turn {
    at: &'static str,
    pub place: usize,
}

impl Turn {
    /// One of those that scripts/engines.sh counts.
    pub fn at_a_catalog(engine: &'static str) -> Self {
        Self::take(engine, super::setting("VULCANC_TEST_CATALOGS", 1) as usize)
    }

    /// Waits until one of `places` is free.
    pub fn take(at: &'static str, places: usize) -> Self {
        let mut taken = TAKEN.lock().unwrap();
        loop {
            match (0..places).find(|&place| taken.insert((at, place))) {
                Some(place) => return Self { at, place },
                None => taken = FREED.wait(taken).unwrap(),
            }
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        TAKEN.lock().unwrap().remove(&(self.at, self.place));
        FREED.notify_all();
    }
}
