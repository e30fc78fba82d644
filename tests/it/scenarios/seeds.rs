//! Seeds, from the file's bytes to the table's values.

use std::fmt::Write;

use vulcanc::dialect::Engine;

use super::LAKEHOUSES;
use crate::support::{Project, Route, Times};

fn seed(csv: impl AsRef<[u8]>, kind_extras: &str, extras: &str) -> Project {
    Project::new().file("seeds/s.csv", csv).model(&format!(
        "MODEL (name s.m, kind SEED (path '../seeds/s.csv'{kind_extras}){extras});"
    ))
}

#[test]
fn only_a_bare_empty_cell_is_null_among_its_lookalikes() {
    let csv = "id,word,ok\n1,NA,true\n2,None,\n3,\"null\",\n4,\"\",\n5,,false\n6,-,\n";
    let project = seed(
        csv,
        ", csv_settings (na_values = ('-'))",
        ", columns (id INT, word TEXT, ok BOOLEAN)",
    );
    project.on_every_route(|w| {
        w.run();
        w.expect(
            "SELECT id, '<' || word || '>', ok FROM s.m",
            &[
                "1|<NA>|true",
                "2|<None>|NULL",
                "3|<null>|NULL",
                "4|<>|NULL",
                "5|NULL|false",
                "6|NULL|NULL",
            ],
        );
    });
}

#[test]
fn inferred_types_lose_nothing() {
    let mut csv =
        "zip,big,mixed,day,iso,price\n00420,9007199254740993,0,03/04/2030,2030-03-04,1.5\n"
            .to_owned();
    (1..50_000).for_each(|n| writeln!(csv, ",,{n},,,").unwrap());
    seed(csv + ",,x,,,\n", "", "").on_each_shortest_route(|w| {
        w.run();
        w.expect(
            "SELECT zip, big + 2, mixed || '!', day, CAST(iso + INTERVAL '1' DAY AS DATE), price * 3 FROM s.m WHERE zip IS NOT NULL",
            &["00420|9007199254740995|0!|03/04/2030|2030-03-05|4.5"],
        );
        w.expect("SELECT COUNT(mixed), MAX(mixed) FROM s.m", &["50001|x"]);
    });
}

#[test]
fn declared_types_win_and_never_pass_through_a_float() {
    let csv = "code,price,n,seen\n1.50,0.10,3.0,2030-03-04T01:00:00+02:00\n01234,12345678901234567.89,,\n";
    let columns = ", columns (code TEXT, price DECIMAL(20, 2), n SMALLINT, seen TIMESTAMP)";
    seed(csv, "", columns).on_every_route(|w| {
        w.run();
        w.expect(
            "SELECT code, price, n, seen FROM s.m",
            &["1.50|0.10|3|2030-03-03 23:00:00", "01234|12345678901234567.89|NULL|NULL"],
        );
    });
}

#[test]
fn a_json_cell_is_a_document() {
    let project = seed("doc\n\"{\"\"a\"\": 1}\"\n", "", ", columns (doc JSON)");
    project.except(LAKEHOUSES, "its tables have no JSON type").on_each_engine(|w| {
        w.run();
        let key = if w.is_postgres() { "a" } else { "$.a" };
        w.expect(&format!("SELECT doc ->> '{key}' FROM s.m"), &["1"]);
    });
}

#[test]
fn a_cell_that_does_not_fit_is_found_by_the_build() {
    let project = seed("id,n\n1,2\n2,abc\n", "", ", columns (id INT, n INT)");
    project.build(Engine::Postgres).fails_with(&["seeds/s.csv:3:3", "`abc` in column `n`"]);
    seed("id,n\n1,2\n3\n", "", "").build(Engine::DuckDb).fails_with(&["seeds/s.csv:3"]);
}

#[test]
fn awkward_text_arrives_exactly() {
    let cells = [
        r#"a,"b""#,
        r"c\d",
        "x\n\\.\ny",
        "it's :name $$ $sql$ @start_ds {{ x }} %s",
        "\ttab\r\n.print é😀",
        "a;\nCOMMIT;\n",
    ];
    let rows = cells.iter().map(|cell| format!("\"{}\"\r\n", cell.replace('"', "\"\"")));
    seed(format!("\u{feff}cell\r\n{}", rows.collect::<String>()), "", "").on_every_client(|w| {
        w.run();
        w.expect("SELECT cell FROM s.m", &cells);
    });
}

#[test]
fn a_cell_cannot_end_the_quotes_around_its_script() {
    for cell in ["$rows$ $model$", "$procedure$", "$install$"] {
        seed(format!("cell\n{cell}\n"), "", "").on_every_route(|w| {
            w.run();
            w.expect("SELECT cell FROM s.m", &[cell]);
        });
    }
}

#[test]
fn a_statement_that_moves_past_the_marker_sees_the_rows() {
    let model = |marker| {
        format!(
            "MODEL (name s.m, kind SEED (path '../seeds/s.csv'));
            {marker} DELETE FROM @this_model WHERE id = 1;"
        )
    };
    let project = seed("id\n1\n2\n", "", "");
    project.on_routes(&[Route::Psql, Route::DuckDbScript], |w| {
        w.run();
        w.edit().write_model(&model(""));
        w.run();
        w.expect("SELECT id FROM s.m", &["1", "2"]);
        w.edit().write_model(&model("/* The rows. */ @insert_seed();"));
        w.run();
        w.expect("SELECT id FROM s.m", &["2"]);
    });
    let twice = project.model(&model("@INSERT_SEED(); @INSERT_SEED();"));
    twice.build(Engine::Postgres).fails_with(&["`@INSERT_SEED()` cannot stand here"]);
}

#[test]
fn rows_do_not_linger_in_a_setting_on_postgres() {
    let held = "SELECT current_setting('vulcan.rows')";
    let model = format!(
        "MODEL (name s.m, kind SEED (path '../s.csv'));
         CREATE TABLE public.held AS {held};
         @INSERT_SEED();
         INSERT INTO public.held {held};"
    );
    let project = Project::new().file("s.csv", "id\n1\n").model(&model);
    project.on_routes(&[Route::Psql], |w| {
        w.run();
        w.expect("SELECT id, LENGTH(current_setting) FROM s.m, public.held", &["1|0", "1|0"]);
    });
}

#[test]
fn headers_match_by_name_and_a_header_alone_is_an_empty_table() {
    let project = seed("b,unitCost\n1,2\n", "", r#", columns ("unitCost" INT, b INT)"#)
        .file("seeds/empty.csv", "a,b\n")
        .model("MODEL (name s.empty, kind SEED (path '$root/seeds/empty.csv'))");
    project.on_every_route(|w| {
        w.run();
        w.expect(r#"SELECT *, "unitCost" FROM s.m"#, &["2|1|2"]);
        w.expect("SELECT a, b FROM s.empty", &[]);
    });
}

#[test]
fn a_large_seed_loads_whole_or_not_at_all() {
    let mut csv = format!("id,note\n0,{}\n", "x".repeat(200_000));
    (1..200_000).for_each(|n| writeln!(csv, "{n},").unwrap());
    let project = seed(
        "id,note\n-1,old\n",
        "",
        ", columns (id INT, note STRING), assertions (not_null(columns := id))",
    );
    project.on_each_engine(|w| {
        w.run();
        w.edit().write("seeds/s.csv", format!("{csv},last\n"));
        w.try_run(Times::default()).fails_with(&["not_null"]);
        w.expect("SELECT note FROM s.m", &["old"]);
        w.edit().write("seeds/s.csv", &csv);
        w.run();
        w.expect("SELECT COUNT(*), MAX(LENGTH(note)) FROM s.m", &["200000|200000"]);
    });
}

#[test]
fn a_seed_is_loaded_again_only_when_it_changes() {
    let reason = "it cannot skip a statement, and writes the same rows again";
    seed("id\n1\n", "", "").except(&[Engine::Trino], reason).on_each_engine(|w| {
        w.run();
        w.execute("UPDATE s.m SET id = 99");
        w.run();
        w.expect("SELECT id FROM s.m", &["99"]);
        w.edit().write("seeds/s.csv", "id,added\n2,x\n");
        w.run();
        w.expect("SELECT id, added FROM s.m", &["2|x"]);
    });
}
