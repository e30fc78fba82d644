//! Sends the database's new blocks to the disk while DuckDB is still making more.
//!
//! DuckDB leaves them in the kernel's cache until it commits, and then waits for them all with
//! every core idle. What is durable, and when, is still decided by its own `fsync`.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use camino::Utf8Path;
use nix::libc;

const PAUSE: Duration = Duration::from_millis(20);

/// Goes on until what it returns is dropped.
pub fn start(database: &Utf8Path) -> Option<Sender<()>> {
    let file = File::open(database).ok()?;
    let (running, stop) = mpsc::channel();
    thread::spawn(move || {
        while stop.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout) {
            // Unlike `fsync`, this cannot swallow an error that DuckDB should be told of.
            // SAFETY: the call takes no pointer, and the file is open.
            unsafe { libc::sync_file_range(file.as_raw_fd(), 0, 0, libc::SYNC_FILE_RANGE_WRITE) };
        }
    });
    Some(running)
}
