//! Migrations that do not finish, and old versions that meet a migrated warehouse.

use std::process::Stdio;

use vulcanc::capabilities::Transactions;

use super::*;
use crate::support::wait_for;

const CHILD: &str = "MODEL (name s.child, kind FULL); SELECT id, a FROM s.daily";

/// The version that `once_deployed` left is whole, and goes on loading.
#[track_caller]
fn expect_the_old_version(w: &mut Warehouse) {
    w.expect("SELECT id, a FROM s.daily", &["1|10", "2|20"]);
    w.expect_nothing_in("_vulcan.retired");
    w.edit().write_model(&daily("", "a"));
    w.edit().write_model(CHILD);
    w.run_at(LATER);
    w.expect("SELECT * FROM s.child", &["1|10", "2|20", "3|30"]);
}

#[test]
fn a_migration_that_fails_leaves_the_old_version() {
    once_deployed(&Project::new().model(&daily("", "a")).model(CHILD), ROUTES, |w| {
        w.edit().write_model(&daily("", "nullif(a, 20) AS a, b"));
        w.edit().write_model(&CHILD.replace("FULL", "FULL, audits (not_null(columns := (a)))"));
        migrate(w, NOW, &[]).fails_with(&["not_null"]);
        if w.engine().can().transactions == Transactions::Everything {
            return expect_the_old_version(w);
        }
        // Elsewhere it commits step by step. The old rows are kept, and the next run finishes it.
        let copy = retired_table(w);
        w.expect(&format!("SELECT id, a FROM {copy}"), &["1|10", "2|20"]);
        w.expect("SELECT * FROM s.child", &["1|10", "2|20"]);
        w.edit().write_model(CHILD);
        w.run_at(LATER);
        w.expect("SELECT * FROM s.child", &["1|10", "2|NULL", "3|30"]);
    });
}

#[test]
fn a_client_that_goes_on_after_an_error_commits_nothing() {
    once_deployed(
        &Project::new().model(&daily("", "a")).model(CHILD),
        (&[Psql, DuckDbScript], "a failed statement must end the transaction around it"),
        |w| {
            w.edit().write_model(&daily("", "no_such_function(a) AS a"));
            w.project().write("script.sql", stdout(diff(w, &["--sql"])));
            let mut heedless = Command::new(if w.is_postgres() { "psql" } else { "duckdb" });
            heedless.arg(w.url().trim_start_matches("duckdb:"));
            let script = std::fs::File::open(w.project().root().join("script.sql")).unwrap();
            let said = heedless.stdin(script).output().unwrap().stderr;
            assert!(String::from_utf8_lossy(&said).contains("no_such_function"));
            expect_the_old_version(w);
        },
    );
}

#[test]
fn a_migration_that_is_killed_on_postgres_leaves_the_old_version() {
    once_deployed(
        &Project::new().model(&daily("", "a")).model(CHILD),
        (&[Psql, PostgresRunner], POSTGRES_ONLY),
        |w| {
            w.edit().write_model(&daily("", "a + 1 AS a"));
            // The child waits here, once its parent has been rebuilt.
            let mut blocker = w.connect();
            blocker.batch_execute("BEGIN; LOCK s.child").unwrap();
            let mut process =
                migration(w, NOW, &[]).stderr(Stdio::null()).stdout(Stdio::null()).spawn().unwrap();
            let waiting = "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
            let backend = wait_for("the migration to reach the child", || w.rows(waiting).pop());
            process.kill().unwrap();
            process.wait().unwrap();
            blocker.batch_execute("ROLLBACK").unwrap();
            let alive = format!("SELECT 1 FROM pg_stat_activity WHERE pid = {backend}");
            wait_for("its connection to end", || w.rows(&alive).is_empty().then_some(()));
            expect_the_old_version(w);
        },
    );
}

#[test]
fn a_migration_that_is_killed_on_duckdb_leaves_the_old_version() {
    use std::os::unix::process::CommandExt;

    use nix::sys::signal::{Signal, killpg};

    once_deployed(
        &Project::new().model(&daily("", "a")).model(CHILD),
        (&[DuckDbScript, DuckDbRunner], "it kills the duckdb program"),
        |w| {
            w.edit().write_model(&daily("", "a + 1 AS a, b"));
            w.edit().write_model(
            "MODEL (name s.child, kind FULL); COPY (SELECT 1) TO 'reached.csv';
             SELECT id, a FROM s.daily WHERE a < (SELECT sum(hash(range)) FROM range(1000000000000))",
        );
            let mut command = migration(w, NOW, &[]);
            let mut process = command
                .stderr(Stdio::null())
                .stdout(Stdio::null())
                .process_group(0)
                .spawn()
                .unwrap();
            let reached = w.project().root().join("reached.csv");
            wait_for("the migration to reach the child", || reached.exists().then_some(()));
            // The runner answers SIGTERM by killing its engine.
            let signal =
                if w.route == Route::DuckDbRunner { Signal::SIGTERM } else { Signal::SIGKILL };
            killpg(nix::unistd::Pid::from_raw(process.id().cast_signed()), signal).unwrap();
            assert!(!process.wait().unwrap().success());
            wait_for("the file's lock", || {
                Outcome::of(&mut client(w, "SELECT 1;", NOW)).code.filter(|&code| code == 0)
            });
            expect_the_old_version(w);
        },
    );
}

#[test]
fn an_old_bundle_stops_and_touches_no_history() {
    for (settings, rows) in [("", ["1|11", "2|21"]), (", forward_only true", ["1|10", "2|20"])] {
        once_deployed(&Project::new().model(&daily(settings, "a")), RUNNERS, |w| {
            let old = w.bundle();
            w.edit().write_model(&daily(settings, "a + 1 AS a"));
            migrate(w, NOW, &[]).succeeds();

            let run = ["run", &old, "--url", &w.url(), "--execution-time", LATER];
            w.project().vulcanc(&run).fails_with(&["s.daily", "--migrate"]);
            for file in ["run.sql", "setup.sql", "models/s/daily.sql"] {
                let script = w.project().read(&format!("{old}/{file}"));
                w.send(&script, Times::at(LATER)).fails_with(&["s.daily", "--migrate"]);
            }
            w.expect("SELECT id, a FROM s.daily", &rows);

            w.project().vulcanc(&[&run[..], &["--migrate"]].concat()).succeeds();
            w.expect("SELECT id, a FROM s.daily", &["1|10", "2|20", "3|30"]);
        });
    }
}

#[test]
fn installed_procedures_are_replaced_and_old_ones_stop() {
    for route in [Route::Psql, Route::PostgresRunner] {
        once_deployed(&Project::new().model(&daily("", "a")), (&[Procedure], POSTGRES_ONLY), |w| {
            let call = |w: &Warehouse, name: &str| {
                Outcome::of(&mut client(
                    w,
                    &format!("CALL _vulcan.{name}(execution_time => '{LATER}');"),
                    "",
                ))
            };
            w.route = route;
            w.edit().write_model(&daily("", "a + 1 AS a"));
            // A migration of a selection cannot replace them.
            migrate(w, NOW, &["--select", "s.daily"]).succeeds();
            call(w, "run_all").fails_with(&["--migrate"]);
            let [own] = w
                .rows("SELECT quote_ident(proname) FROM pg_proc WHERE proname LIKE '%s.daily'")
                .try_into()
                .unwrap();
            call(w, &own).fails_with(&["not the version"]);
            w.expect("SELECT a FROM s.daily", &["11", "21"]);

            w.edit().write_model(&daily("", "a + 2 AS a"));
            migrate(w, NOW, &[]).succeeds();
            call(w, "run_all").succeeds();
            w.expect("SELECT a FROM s.daily", &["12", "22", "32"]);
        });
    }
}

#[test]
fn procedures_outlive_a_refused_installation_and_another_projects_migration() {
    let own = Project::new().config("name: own\n").model(&daily("", "a, '$install$' AS tag"));
    once_deployed(&own, (&[Procedure], POSTGRES_ONLY), |w| {
        // Like psql by default, this goes on after an error.
        let install = |w: &Warehouse, project: &Project| {
            project.build(w.engine()).succeeds();
            let mut psql = std::process::Command::new("psql");
            psql.args(["-Xq", &w.url(), "-f", "build/postgres/procedures.sql"]);
            Outcome::of(psql.current_dir(project.root())).stderr
        };
        w.edit().write_model(&daily("", "a + 1 AS a"));
        assert!(install(w, w.project()).contains("no procedure was installed"));

        let other = Project::new().config("name: other\n");
        for columns in ["a", "a + 1 AS a"] {
            other.write_model(&daily("", columns).replace("s.daily", "o.daily"));
            let run = ["run", "--gateway", "postgres", "--migrate", "--execution-time", NOW];
            other.vulcanc(&[&run[..], &["--url", &w.url()]].concat()).succeeds();
        }
        assert!(install(w, &other).contains("another project's"));

        w.execute(&format!("CALL _vulcan.run_all(execution_time => '{LATER}')"));
        w.expect("SELECT a FROM s.daily", &["10", "20", "30"]);

        let renamed = Project::copy_of(own.root());
        renamed.write("config.yaml", own.read("config.yaml").replace("name: own", "name: new"));
        assert_eq!(install(w, &renamed), "");
    });
}

#[test]
fn installed_procedures_never_undo_an_ordinary_deployment() {
    let project = Project::new().model("MODEL (name s.m, kind FULL); SELECT 1 AS a");
    project.play(&[Procedure], POSTGRES_ONLY, |w| {
        w.run();
        w.edit().write_model("MODEL (name s.m, kind FULL); SELECT 1 AS a, 2 AS b");
        w.vulcanc(&["run"]).succeeds();
        let stale = w.connect().batch_execute("CALL _vulcan.run_all()").unwrap_err();
        assert!(format!("{stale:?}").contains("installed procedures are not the version of s.m"));
        w.expect("SELECT * FROM s.m", &["1|2"]);
        w.run();
    });
}
