//! `plan` and `prune`.

use super::*;

/// Each load of a plan as `model start..end …`.
fn loads(w: &Warehouse, flags: &[&str]) -> Vec<String> {
    let plan = json(w.vulcanc(&[&["plan", "--format", "json"], flags].concat()));
    let day = |time: &Value| time.as_str().unwrap()[5..10].to_owned();
    let line = |load: &Value| {
        let windows = load["windows"].as_array().unwrap().iter();
        let windows =
            windows.map(|window| format!(" {}..{}", day(&window["start"]), day(&window["end"])));
        load["model"].as_str().unwrap().to_owned() + &windows.collect::<String>()
    };
    plan["loads"].as_array().unwrap().iter().map(line).collect()
}

const OBJECTS: &str = "SELECT table_schema, table_name FROM information_schema.tables
    WHERE table_schema IN ('s', '_vulcan') UNION ALL SELECT schema_name, '' FROM information_schema.schemata WHERE schema_name IN ('s', '_vulcan')";

#[test]
fn plan_names_the_windows_that_run_loads_and_touches_nothing() {
    let child = daily(", batch_size 1", "a")
        .replace("s.daily", "s.later")
        .replace("FROM src", "FROM s.daily");
    Project::new().model(&daily("", "a")).model(&child).on_each_runner(|w| {
        assert_eq!(
            loads(w, &["--execution-time", NOW]),
            ["s.daily 03-01..03-03", "s.later 03-01..03-03"]
        );
        assert!(!w.project().root().join("warehouse.duckdb").exists());
        w.expect(OBJECTS, &[]);

        w.execute(SOURCE);
        let again = [
            "--execution-time",
            LATER,
            "--select",
            "s.daily",
            "--start",
            "2030-03-02",
            "--end",
            "2030-03-02",
        ];
        w.vulcanc(&[&["run"], &again[..]].concat()).succeeds();
        let state = |w: &mut Warehouse| {
            ["models", "declarations", "runs"]
                .map(|table| w.rows(&format!("SELECT * FROM _vulcan.{table}")))
        };
        let (before, objects) = (state(w), w.rows(OBJECTS));
        let gaps = ["s.daily 03-01..03-02 03-03..03-04", "s.later 03-01..03-02 03-03..03-04"];
        assert_eq!(loads(w, &["--execution-time", LATER]), gaps);
        w.edit().write_model(&daily("", "a + 1 AS a"));
        assert_eq!(
            loads(w, &["--execution-time", LATER]),
            ["s.daily 03-01..03-04", "s.later 03-01..03-04"]
        );
        assert_eq!((state(w), w.rows(OBJECTS)), (before, objects));

        let plan = stdout(w.vulcanc(&["plan", "--execution-time", LATER]));
        assert!(!plan.contains("_vulcan.journal"), "{plan}");
        assert!(
            plan.contains("-- s.daily is built anew") && plan.contains("2030-03-01 to 2030-03-03"),
            "{plan}"
        );
        let command =
            shlex::split(plan.lines().last().unwrap().split_once("vulcanc ").unwrap().1).unwrap();
        w.project().vulcanc(&command.iter().map(String::as_str).collect::<Vec<_>>()).succeeds();
        w.expect("SELECT a FROM s.later", &["11", "21", "31"]);
        assert!(loads(w, &["--execution-time", LATER]).is_empty());
        assert_eq!(loads(w, &again), ["s.daily 03-02..03-03", "s.later 03-02..03-03"]);
    });
}

#[test]
fn plan_ends_with_the_flags_that_are_needed_and_no_password() {
    let model = |columns| daily(", forward_only true", columns);
    once_deployed(&Project::new().model(&model("a, b")), (&[PostgresRunner], POSTGRES_ONLY), |w| {
        w.execute("CREATE TABLE s.theirs AS SELECT 1 AS id");
        w.edit().write_model(&model("a"));
        w.edit().write_model("MODEL (name s.theirs, kind FULL); SELECT 2 AS id");
        let url = w.url().replacen('@', ":hunter2@", 1);
        let plan =
            w.project().vulcanc(&["plan", "--gateway", "postgres", "--url", &url]).succeeds();
        assert!(
            plan.contains(
                "vulcanc run --gateway postgres --url URL --migrate --allow-destructive --adopt\n"
            ),
            "{plan}"
        );
        assert!(!plan.contains("hunter2"));
    });
}

#[test]
fn plan_shows_the_change_even_where_nothing_can_be_written() {
    once_deployed(
        &Project::new().model(&daily("", "a")),
        (&[PostgresRunner], POSTGRES_ONLY),
        |w| {
            w.execute("DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET default_transaction_read_only = on', current_database()); END $$");
            w.edit().write_model(&daily("", "a + 1 AS a"));
            w.vulcanc(&["plan"]).succeeds_with(&[
                "breaking",
                "cannot work out the windows",
                "--migrate",
            ]);
        },
    );
}

#[test]
fn prune_drops_retired_tables_and_nothing_else() {
    let project = Project::new()
        .model(&daily("", "a"))
        .model("MODEL (name s.gone, kind FULL); SELECT 1 AS id");
    once_deployed(&project, RUNNERS, |w| {
        std::fs::remove_file(w.edit().root().join("models/s.gone.sql")).unwrap();
        w.edit().write_model(&daily("", "a + 1 AS a"));
        migrate(w, NOW, &[]).succeeds();
        let copy = retired_table(w);
        w.vulcanc(&["prune", "--dry-run"]).succeeds_with(&["Would drop", &copy]);
        w.vulcanc(&["prune", "--older-than", "1"]).succeeds_with(&["Nothing to drop"]);
        w.vulcanc(&["prune", "--env", "dev"]).succeeds_with(&["Nothing to drop"]);
        w.vulcanc(&["prune", "--all"]).fails_with(&["never drops production"]);
        w.expect(&format!("SELECT a FROM {copy}"), &["10", "20"]);

        w.vulcanc(&["prune"]).succeeds_with(&["Dropped", &copy]);
        assert!(w.try_rows(&format!("SELECT * FROM {copy}")).is_err());
        w.expect_nothing_in("_vulcan.retired");
        w.expect("SELECT id FROM s.gone", &["1"]);
    });
}

#[test]
fn removed_models_are_dropped_only_when_asked_and_their_history_is_retired() {
    let project = Project::new()
        .model(&daily("", "a"))
        .model("MODEL (name s.view, kind VIEW); SELECT id FROM s.daily")
        .model("MODEL (name s.frozen, kind FULL); SELECT 1 AS id")
        .model("MODEL (name s.reader, kind FULL); SELECT id FROM s.frozen");
    once_deployed(&project, ROUTES, |w| {
        for name in ["daily", "view", "frozen"] {
            std::fs::remove_file(w.edit().root().join(format!("models/s.{name}.sql"))).unwrap();
        }
        // A migration on Spark renews the manifest that is kept, which then lacks these models.
        let removal = stdout(diff(w, &["--sql", "--drop-removed"]));
        migrate(w, NOW, &[]).succeeds();
        w.expect("SELECT id FROM s.view", &["1", "2"]);
        if w.route.is_runner() {
            w.vulcanc(&["prune", "--removed"])
                .succeeds_with(&["Dropped s.daily", "Dropped s.view"]);
        } else {
            w.send(&removal, Times::at(NOW)).succeeds();
        }
        assert_eq!(objects(w), ["frozen|BASE TABLE", "reader|BASE TABLE"]);
        let copy = retired_table(w);
        w.expect(&format!("SELECT id, a FROM {copy}"), &["1|10", "2|20"]);
        // `--restore` needs a driver.
        if w.route == SparkScript {
            return;
        }

        w.execute("DELETE FROM src");
        w.edit().write_model(&daily("", "a"));
        w.vulcanc(&["run", "--restore", "--execution-time", LATER]).succeeds();
        w.expect("SELECT id, a FROM s.daily", &["1|10", "2|20"]);
    });
}

#[test]
fn another_projects_models_do_not_count_as_removed() {
    let project = Project::new().config("name: ours\n").model(&daily("", "a"));
    once_deployed(&project, RUNNERS, |w| {
        let theirs = Project::new()
            .config("name: theirs\n")
            .model("MODEL (name t.own, kind FULL); SELECT 1 AS id");
        theirs.vulcanc(&["run", "--gateway", "postgres", "--url", &w.url()]).succeeds();
        diff(w, &[]).succeeds_with(&["No model changes"]);
        w.vulcanc(&["prune", "--removed"]).succeeds_with(&["Nothing to drop"]);
    });
}
