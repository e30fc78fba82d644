//! FULL, VIEW and EMBEDDED models: columns, names, comments and statements.

use vulcanc::dialect::Engine;

use super::{LAKEHOUSES, set_source};
use crate::support::{Project, Route, Times, Warehouse};

#[test]
fn declared_columns_bind_by_name_also_after_one_is_added() {
    let models = |columns: &str| {
        ["FULL", "VIEW"].map(|kind| {
            let name = kind.to_lowercase();
            format!("MODEL (name s.a_{name}, kind {kind}, columns ({columns})); SELECT 'PE' AS land, 15 AS zip, 'Lima' AS city")
        })
    };
    let [full, view] = models("city TEXT, land TEXT");
    Project::new().model(&full).model(&view).on_every_route(|w| {
        w.run();
        w.expect("SELECT * FROM s.a_full, s.a_view", &["Lima|PE|Lima|PE"]);
        for model in models("city TEXT, zip INT, land TEXT") {
            w.edit().write_model(&model);
        }
        w.run();
        for table in ["s.a_full", "s.a_view"] {
            w.expect(&format!("SELECT city, zip, land FROM {table}"), &["Lima|15|PE"]);
        }
    });
}

#[test]
fn an_incremental_table_is_written_by_name_whatever_the_order_of_its_source() {
    let model =
        "MODEL (name s.m, kind INCREMENTAL_BY_UNIQUE_KEY (unique_key city)); SELECT * FROM src";
    Project::new().model(model).on_each_engine(|w| {
        w.execute("CREATE TABLE src AS SELECT 'Lima' AS city, 'PE' AS land");
        w.run_at("2030-03-02");
        w.execute("DROP TABLE src; CREATE TABLE src AS SELECT 'NO' AS land, 'Oslo' AS city");
        w.run_at("2030-03-03");
        w.expect("SELECT city, land FROM s.m", &["Lima|PE", "Oslo|NO"]);
    });
}

#[test]
fn a_value_longer_than_its_declared_type_is_an_error() {
    let model = "MODEL (name s.m, kind FULL, columns (code VARCHAR(3), n NUMERIC(5, 2))); SELECT code, 1 AS n FROM src";
    Project::new().model(model).play(
        &[Route::POSTGRES, Route::MYSQL].concat(),
        "the tables that it makes from a query store text of any length",
        |w| {
            w.execute("CREATE TABLE src (code TEXT)");
            for _first_load_then_rebuild in 0..2 {
                set_source(w, "('abcdef')");
                w.try_run(Times::default()).fails_with(&["too long"]);
                set_source(w, "('abc')");
                w.run();
                w.expect("SELECT code, n FROM s.m", &["abc|1.00"]);
                let length = "SELECT character_maximum_length FROM information_schema.columns";
                w.expect(
                    &format!("{length} WHERE table_name = 'm' AND column_name = 'code'"),
                    &["3"],
                );
            }
        },
    );
}

#[test]
fn names_may_have_63_bytes_and_no_more() {
    let too_long = "é".repeat(32);
    for model in [
        format!("MODEL (name s.\"{too_long}\", kind FULL); SELECT 1 AS a"),
        format!("MODEL (name s.m, kind FULL); SELECT 1 AS \"{too_long}\""),
    ] {
        Project::new().file("models/m.sql", model).build(Engine::Postgres).fails_with(&["63"]);
    }
    let name = |last: u8| format!("s.{}{last}", "n".repeat(62));
    let project = [1, 2].into_iter().fold(Project::new(), |project, n| {
        project.model(&format!(
            "MODEL (name {}, kind INCREMENTAL_BY_TIME_RANGE (time_column ts), start '2030-03-01');
             SELECT {n} AS n, @start_dtntz AS ts",
            name(n)
        ))
    });
    project.on_every_route(|w| {
        w.run_at("2030-03-02");
        w.run_at("2030-03-03");
        w.expect(
            &format!("SELECT n FROM {} UNION ALL SELECT n FROM {}", name(1), name(2)),
            &["1", "1", "2", "2"],
        );
    });
}

#[test]
fn descriptions_and_queries_survive_any_quoting() {
    let description = "it's $$ \\ */ :x $sql$\nDROP TABLE s.m; -- é";
    let model = format!(
        "MODEL (name s.m, kind FULL, description '{0}', column_descriptions (s = '{0}'));
         /* it's */
         SELECT $body$ $sql$ $body$ AS d, ';$$' AS s -- end; really",
        description.replace('\'', "''")
    );
    Project::new().model(&model).on_every_client(|w| {
        w.run();
        w.run();
        w.expect("SELECT d, s FROM s.m", &[" $sql$ |;$$"]);
        let comments = match w.engine() {
            Engine::Postgres => {
                "SELECT description FROM pg_description WHERE objoid = 's.m'::regclass"
            }
            Engine::DuckDb => {
                "SELECT comment FROM duckdb_tables() WHERE table_name = 'm' UNION ALL
                 SELECT comment FROM duckdb_columns() WHERE table_name = 'm' AND column_name = 's'"
            }
            Engine::MySql => {
                "SELECT table_comment FROM information_schema.tables WHERE table_name = 'm' UNION ALL
                 SELECT column_comment FROM information_schema.columns WHERE table_name = 'm' AND column_name = 's'"
            }
            Engine::Trino => "SHOW CREATE TABLE s.m",
            _ => "DESCRIBE EXTENDED s.m",
        };
        let shown = w.rows(comments).concat().replace("''", "'");
        assert_eq!(shown.matches(description).count(), 2, "{shown}");
    });
}

#[test]
fn a_comment_may_nest() {
    let model = "MODEL (name s.m, kind FULL);\n/* outer /* nested */ it's */ SELECT 1 AS id";
    let project = Project::new().except(&[Engine::MySql, Engine::Trino], "its comments do not");
    project.model(model).on_each_engine(|w| {
        w.run();
        w.expect("SELECT id FROM s.m", &["1"]);
    });
}

#[test]
fn a_name_with_quotes_and_a_line_break_stays_a_name() {
    let name = "s.\"it's \"\"a\"\"\n$$ b\"";
    let project = Project::new()
        .except(
            &[Engine::Trino],
            "the tests' metastore loses a table with a line break in its name",
        )
        .except(&[Engine::Spark], "its tables' names hold only letters, digits and `_`")
        .file(
            "models/odd.sql",
            format!("MODEL (name {name}, kind FULL, grains (\"select\")); SELECT 1 AS \"select\""),
        )
        .model(&format!("MODEL (name s.child, kind VIEW); SELECT * FROM {name}"));
    project.on_every_client(|w| {
        w.run();
        w.run();
        w.expect("SELECT * FROM s.child", &["1"]);
    });
}

#[test]
fn an_embedded_model_is_inlined_and_captures_nothing() {
    let project = Project::new()
        .model("MODEL (name s.part, kind EMBEDDED); WITH other AS (SELECT id * 10 AS id FROM src) SELECT id FROM other -- end")
        .model("MODEL (name s.m, kind FULL); SELECT part.id + o.id AS id FROM s.part, other AS o");
    project.on_every_route(|w| {
        w.execute("CREATE TABLE src AS SELECT 1 AS id; CREATE TABLE other AS SELECT 200 AS id");
        w.run();
        w.expect("SELECT id FROM s.m", &["210"]);
        w.expect_nothing_in("s.part");
    });
    project.write_model(
        "MODEL (name s.m, kind FULL); WITH src AS (SELECT 5 AS id) SELECT id FROM s.part",
    );
    project.build(Engine::Postgres).fails_with(&["CTE would hide the table `src`"]);
}

#[test]
fn a_full_model_that_reads_itself_sees_its_old_rows() {
    let model =
        "MODEL (name s.m, kind FULL); SELECT CAST(COALESCE(MAX(n), 0) + 1 AS INT) AS n FROM s.m";
    Project::new().model(model).on_each_engine(|w| {
        w.run();
        w.run();
        w.expect("SELECT n FROM s.m", &["2"]);
    });
}

#[test]
fn statements_run_around_the_live_table() {
    let model = "
        MODEL (name s.m, kind FULL);
        INSERT INTO log VALUES ('before');
        SELECT 1 AS id;
        INSERT INTO log SELECT CAST(id AS TEXT) FROM @this_model;
        @IF(@runtime_stage = 'creating', INSERT INTO log VALUES ('created'));";
    Project::new().model(model).on_every_route(|w| {
        w.execute("CREATE TABLE log (entry TEXT)");
        for _ in 0..3 {
            w.run();
        }
        w.expect(
            "SELECT entry FROM log",
            &["before", "before", "before", "1", "1", "1", "created"],
        );
    });
}

#[test]
fn an_index_that_a_model_makes_is_on_its_table_after_every_run() {
    let model = "MODEL (name s.m, kind FULL); SELECT 1 AS id; CREATE INDEX IF NOT EXISTS ix ON @this_model (id)";
    Project::new().model(model).play(&Route::FIVE, "it has no CREATE INDEX IF NOT EXISTS", |w| {
        for _ in 0..2 {
            w.run();
            expect_indexes(w, &["m|ix"]);
        }
    });
}

#[test]
fn vacuum_in_a_model_runs_outside_the_transaction_or_does_not_compile() {
    let project = Project::new().model("MODEL (name s.m, kind FULL); SELECT 1 AS id; VACUUM s.m;");
    let build = project.build(Engine::Postgres);
    if build.code == Some(0) {
        project.play(&Route::POSTGRES, super::POSTGRES_ONLY, |w| {
            w.run();
            w.expect("SELECT id FROM s.m", &["1"]);
        });
    } else {
        build.fails_with(&["VACUUM", "models/s.m.sql:1"]);
    }
}

#[test]
fn a_table_that_someone_else_made_is_left_alone() {
    Project::new().model("MODEL (name s.m, kind FULL); SELECT 1 AS id").on_each_engine(|w| {
        w.execute("CREATE SCHEMA s; CREATE TABLE s.m AS SELECT 7 AS id");
        w.try_run(Times::default()).fails_with(&["s.m", "--adopt"]);
        w.expect("SELECT id FROM s.m", &["7"]);
    });
}

#[test]
fn views_of_other_people_survive_a_rebuild() {
    let project = Project::new()
        .model("MODEL (name s.t, kind FULL); SELECT id FROM src")
        .model("MODEL (name s.seed, kind SEED (path 'seed.csv'))")
        .model("MODEL (name s.v, kind VIEW); SELECT id FROM s.t UNION ALL SELECT id FROM s.seed")
        .file("models/seed.csv", "id\n10\n");
    project.on_every_route(|w| {
        w.execute("CREATE TABLE src AS SELECT 1 AS id");
        w.run();
        w.execute("CREATE SCHEMA bi; CREATE VIEW bi.x AS SELECT id FROM s.t UNION ALL SELECT id FROM s.seed UNION ALL SELECT id FROM s.v");
        if w.is_postgres() {
            w.execute("CREATE MATERIALIZED VIEW bi.stored AS SELECT t.id FROM s.t, s.seed");
        }
        set_source(w, "(2)");
        w.edit().write("models/seed.csv", "id\n20\n");
        w.run();
        w.expect("SELECT id FROM bi.x", &["2", "2", "20", "20"]);
        if w.is_postgres() {
            w.execute("REFRESH MATERIALIZED VIEW bi.stored");
            w.expect("SELECT id FROM bi.stored", &["2"]);
        }
    });
}

/// Asserts the table and name of each index in the schema `s`.
fn expect_indexes(w: &mut Warehouse, indexes: &[&str]) {
    let query = match w.engine() {
        Engine::MySql => {
            "SELECT table_name, index_name FROM information_schema.statistics WHERE table_schema = 's'"
        }
        _ => "SELECT tablename, indexname FROM pg_indexes WHERE schemaname = 's'",
    };
    w.expect(query, indexes);
}

#[test]
fn an_index_made_by_hand_is_never_dropped() {
    let project = Project::new().except(LAKEHOUSES, "it has no indexes");
    project.model("MODEL (name s.m, kind FULL); SELECT id FROM src").on_every_route(|w| {
        w.execute("CREATE TABLE src AS SELECT 1 AS id");
        w.run();
        w.execute("CREATE INDEX by_hand ON s.m (id)");
        let run = w.try_run(Times::default());
        // DuckDB cannot replace a table and keep its indexes, so it may stop instead.
        if w.engine() != Engine::DuckDb || run.code == Some(0) {
            run.succeeds()
        } else {
            run.fails_with(&["by_hand"])
        };
        expect_indexes(w, &["m|by_hand"]);
    });
}

#[test]
fn a_managed_model_needs_an_engine_that_manages_it() {
    let project = Project::new().model("MODEL (name s.m, kind MANAGED); SELECT 1 AS id");
    project.build(Engine::Postgres).fails_with(&["MANAGED", "models/s.m.sql"]);
}
