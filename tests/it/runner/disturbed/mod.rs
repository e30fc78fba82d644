//! Runs that are killed or that overlap, each followed by one normal run, must end with the rows
//! of an undisturbed run. `VULCANC_TEST_TRIALS=200` makes that many of each, and
//! `VULCANC_TEST_SEED` picks other moments.

mod stage;

use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use nix::sys::signal::SIGKILL;
use vulcanc::dialect::Engine;

use self::stage::{Client, Stage};
use super::{finish, signal, spawn};
use crate::support::{Outcome, setting};

/// Plays each trial from an empty warehouse or from a loaded one, and then runs normally.
fn trials(engine: Engine, disturb: impl Fn(&Stage, u64, &mut fastrand::Rng) -> bool) {
    let stage = Stage::new(engine);
    let (trials, seed) = (setting("VULCANC_TEST_TRIALS", 6), setting("VULCANC_TEST_SEED", 1));
    let mut dice = fastrand::Rng::with_seed(seed);
    let mut hits = 0;
    // A run that ends before it can be disturbed is checked too, but does not count.
    for attempt in 0..trials * 20 {
        let start = &stage.starts[dice.usize(..stage.starts.len())];
        eprintln!("attempt {attempt}, from {}", start.name);
        stage.restore(start);
        let done = AtomicBool::new(false);
        thread::scope(|scope| {
            // Nobody else can open a DuckDB file during a run.
            if engine == Engine::Postgres {
                scope.spawn(|| stage.keep_reading(start, &done));
            }
            let _stop = Stop(&done);
            hits += u64::from(disturb(&stage, hits, &mut dice));
        });
        start.expect_nothing_half_published(&stage.digests());
        Outcome::of(&mut stage.command(Client::Runner)).succeeds();
        assert_eq!(stage.digests(), start.undisturbed);
        if hits == trials {
            return eprintln!("{hits} runs disturbed in {} attempts", attempt + 1);
        }
    }
    panic!("only {hits} runs were disturbed");
}

/// Ends the reader, even if the trial panics.
struct Stop<'a>(&'a AtomicBool);

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

fn start_and_wait(stage: &Stage, client: Client, dice: &mut fastrand::Rng) -> Child {
    let run = spawn(&mut stage.command(client));
    thread::sleep(stage.duration.mul_f64(dice.f64()));
    run
}

/// Whether it was still running.
fn kill_client(mut run: Child) -> bool {
    run.kill().unwrap();
    run.wait().unwrap().code().is_none()
}

#[test]
fn postgres_survives_kills_of_the_client_and_of_the_server() {
    trials(Engine::Postgres, |stage, trial, dice| {
        let client = [Client::Runner, Client::Stock, Client::Procedure][trial as usize % 3];
        let run = start_and_wait(stage, client, dice);
        if trial % 2 == 0 {
            return kill_client(run);
        }
        let crashed = stage.crash_server();
        let failed = finish(run).code != Some(0);
        crashed && failed
    });
}

#[test]
fn duckdb_survives_kills_of_the_runner_and_of_the_engine() {
    trials(Engine::DuckDb, |stage, trial, dice| {
        let client = if trial % 3 == 0 { Client::Stock } else { Client::Runner };
        let run = start_and_wait(stage, client, dice);
        if trial % 3 != 2 {
            return kill_client(run);
        }
        let children =
            Outcome::of(Command::new("pgrep").args(["-P", &run.id().to_string()])).stdout;
        let killed = children.lines().any(|child| signal(child.parse().unwrap(), SIGKILL));
        let failed = finish(run).code != Some(0);
        killed && failed
    });
}

#[test]
fn psql_and_the_runner_may_overlap() {
    trials(Engine::Postgres, |stage, trial, dice| {
        let mut clients = [Client::Stock, Client::Runner];
        clients.rotate_left(trial as usize % 2);
        let mut first = spawn(&mut stage.command(clients[0]));
        thread::sleep(stage.duration.mul_f64(dice.f64().powi(2)));
        let second = spawn(&mut stage.command(clients[1]));
        let overlapped = first.try_wait().unwrap().is_none();
        finish(first).succeeds();
        finish(second).succeeds();
        overlapped
    });
}
