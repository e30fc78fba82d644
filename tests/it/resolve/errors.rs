//! Names that mean nothing, or too much.

use vulcanc::dialect::Engine;
use vulcanc::sql::{Lexer, TokenKind};

use super::{BOTH, check, project, with_query};
use crate::support::Project;

#[test]
fn errors_say_what_was_meant_and_where_the_columns_came_from() {
    let project = project()
        .model("MODEL (name s.a);\nSELECT o.amout FROM raw.orders AS o")
        .model("MODEL (name s.b);\nSELECT id FROM raw.orders AS o JOIN raw.customers AS c ON c.id = o.customer_id")
        .model("MODEL (name s.c);\nSELECT orders.id FROM raw.orders AS o")
        .model("MODEL (name s.d);\nSELECT id, customer_id AS id FROM raw.orders")
        .model("MODEL (name s.e, columns (id INT, totl INT));\nSELECT 1 AS id, 2 AS total")
        .model("MODEL (name s.f);\nWITH t AS (SELECT 1 AS \"Total\") SELECT total FROM t")
        .model("MODEL (name s.g);\nSELECT amount FROM s.a");
    insta::assert_snapshot!(check(&project, Engine::Postgres).text());
}

#[test]
fn a_name_is_checked_in_every_clause() {
    let queries = [
        "SELECT id FROM raw.orders WHERE nope > 0",
        "SELECT count(*) AS n FROM raw.orders GROUP BY nope",
        "SELECT id FROM raw.orders GROUP BY id HAVING max(nope) > 0",
        "SELECT id FROM raw.orders ORDER BY nope",
        "SELECT DISTINCT ON (nope) id FROM raw.orders",
        "SELECT id FROM raw.orders QUALIFY rank() OVER (ORDER BY nope) = 1",
        "SELECT rank() OVER w AS r FROM raw.orders WINDOW w AS (PARTITION BY nope)",
        "SELECT count(*) FILTER (WHERE nope) AS n FROM raw.orders",
        "SELECT string_agg(note, ',' ORDER BY nope) AS n FROM raw.orders",
        "SELECT bool_or(nope = 1) AS n FROM raw.orders",
        "SELECT nope -> 'a' AS n FROM raw.orders",
        "SELECT name FROM (SELECT 1 AS nope) AS t JOIN raw.customers USING (nope)",
        "SELECT id FROM raw.orders AS o WHERE EXISTS (SELECT 1 FROM raw.customers WHERE id = o.nope)",
        "SELECT g FROM raw.orders, generate_series(1, nope) AS s (g)",
        "WITH t (n) AS (SELECT id AS nope FROM raw.orders) SELECT nope FROM t",
        "WITH RECURSIVE t AS (SELECT 1 AS n UNION SELECT nope FROM t) SELECT n FROM t",
        "WITH t AS (SELECT nope FROM raw.orders) SELECT note FROM t",
    ];
    for engine in BOTH {
        for query in queries {
            let findings = check(&with_query(query), engine).findings();
            assert_eq!(findings, ["unknown column `nope` <nope>"], "{engine}: {query}");
        }
    }
    let united = with_query("SELECT id FROM raw.orders UNION SELECT 1 ORDER BY nope");
    assert_eq!(check(&united, Engine::Postgres).findings(), ["unknown column `nope` <nope>"]);
    let star = check(&with_query("SELECT * EXCLUDE (nope) FROM raw.orders"), Engine::DuckDb);
    assert_eq!(star.findings(), ["unknown column `nope` <nope>"]);
}

#[test]
fn duckdb_forgives_a_cte_that_nothing_reads() {
    let project =
        with_query("WITH a AS (SELECT nope FROM raw.orders), b AS (SELECT * FROM a) SELECT 1 AS n");
    let (postgres, duckdb) = (check(&project, Engine::Postgres), check(&project, Engine::DuckDb));
    assert_eq!(postgres.findings(), duckdb.findings());
    assert!(postgres.analysis.is_none() && duckdb.analysis.is_some());
}

#[test]
fn what_is_unknown_is_no_error() {
    let project = with_query(
        "SELECT anything, o.id FROM raw.orders AS o, x.undeclared WHERE other > 0",
    )
    .model("MODEL (name s.star); SELECT * FROM x.undeclared")
    .model("MODEL (name s.child); SELECT anything FROM s.star")
    .model("MODEL (name s.grown, kind FULL); SELECT 1 AS a; ALTER TABLE s.grown ADD COLUMN b INT")
    .model("MODEL (name s.reader); SELECT b FROM s.grown");
    for engine in BOTH {
        assert_eq!(check(&project, engine).text(), "");
    }
}

#[test]
fn the_model_block_names_only_columns_that_exist() {
    let key = "kind INCREMENTAL_BY_UNIQUE_KEY (unique_key";
    for properties in [
        "kind INCREMENTAL_BY_TIME_RANGE (time_column nope)",
        &format!("{key} (id, lower(nope)))"),
        &format!(
            "{key} id, when_matched (WHEN MATCHED THEN UPDATE SET target.note = source.nope))"
        ),
        "kind SCD_TYPE_2_BY_COLUMN (unique_key id, columns (note, nope))",
        "kind SCD_TYPE_2_BY_TIME (unique_key id, updated_at_name nope)",
        "kind INCREMENTAL_BY_PARTITION, partitioned_by (date_trunc('month', nope))",
        "assertions (not_null(columns := (id, nope)))",
        "assertions (forall(criteria := (id > 0, nope IN (1, 2))))",
        "assertions (not_null(columns := id, condition := nope IS NULL))",
        "assertions (positive(column := nope))",
    ] {
        let project = project()
            .file(
                "audits/a.sql",
                "AUDIT (name positive); SELECT * FROM @this_model WHERE @column <= 0",
            )
            .model(&format!("MODEL (name s.m, {properties}); SELECT * FROM raw.orders"));
        let checked = check(&project, Engine::Postgres);
        let findings = checked.findings();
        assert!(checked.analysis.is_none(), "{properties}");
        assert!(
            findings.len() == 1 && findings[0].ends_with("<nope>"),
            "{properties}: {findings:?}"
        );
    }
}

#[test]
fn a_model_that_reads_itself_is_checked_against_its_own_columns() {
    let query = "SELECT id FROM raw.orders WHERE id > (SELECT coalesce(max(nope), 0) FROM s.m)";
    let project =
        project().model(&format!("MODEL (name s.m, kind INCREMENTAL_UNMANAGED); {query}"));
    assert_eq!(check(&project, Engine::DuckDb).findings(), ["unknown column `nope` <nope>"]);
}

#[test]
fn a_stale_declaration_can_be_overruled() {
    let project = project().model(
        "MODEL (name s.m, ignored_rules (ambiguousorinvalidcolumn)); SELECT added AS a FROM raw.orders",
    );
    let checked = check(&project, Engine::Postgres);
    assert!(checked.found.is_empty() && checked.model("s.m").reads.is_empty());
}

/// Every word in the example's queries that is spelt like a column, and is not being defined.
#[test]
fn any_one_misspelt_column_of_the_example_is_caught_in_its_place() {
    let project = Project::fixture("shop");
    let whole = check(&project, Engine::Postgres);
    let columns =
        whole.analysis().resolution.models.iter().flat_map(|it| it.columns.iter().flatten());
    let columns: Vec<_> = columns.map(|column| column.name.as_str()).collect();
    let mut tried = 0;
    for model in whole.analysis().project.models.iter() {
        let Some(query) = &model.body.query else { continue };
        let (start, file) = (query.text.origin().range().start, &model.span.file);
        let (path, text) = (file.path.as_str(), file.text.as_str());
        let tokens: Vec<_> =
            Lexer::new(text, Engine::Postgres).code().filter(|it| it.start() >= start).collect();
        let aliases = tokens
            .array_windows()
            .filter(|[word, _]| word.is(text, "as"))
            .map(|it| it[1].text(text));
        let names: Vec<_> = aliases.chain(columns.iter().copied()).collect();
        for (index, &[before, word, after]) in tokens.array_windows().enumerate() {
            let is_table = |at: usize| tokens[at].is(text, "from") || tokens[at].is(text, "join");
            let is_reference = word.kind == TokenKind::Word
                && names.contains(&word.text(text))
                && word.text(text).starts_with(char::is_lowercase)
                && !(before.is(text, "as")
                    || is_table(index)
                    || index > 1 && before.is(text, ".") && is_table(index - 2))
                && !(after.is(text, ".") || after.is(text, "(") || before.is(text, "with"));
            if is_reference {
                project.write(path, format!("{}q{}", &text[..word.end()], &text[word.end()..]));
                let checked = check(&project, Engine::Postgres);
                let places: Vec<_> =
                    checked.found.iter().map(|it| format!("{:?}", it.span().unwrap())).collect();
                assert_eq!(
                    places,
                    [format!("{:?}", file.span(word.range()))],
                    "{}",
                    checked.text()
                );
                tried += 1;
            }
        }
        project.write(path, text);
    }
    println!("{tried} references");
    assert!(tried >= 50, "only {tried} references were found");
}

#[test]
fn postgres_takes_a_function_for_a_column_and_names_an_output_after_its_syntax() {
    for (query, outputs) in [
        ("SELECT o.to_json FROM raw.orders AS o", "to_json"),
        ("SELECT TRIM(note) FROM raw.orders ORDER BY btrim", "btrim"),
        (
            "SELECT TRIM(LEADING 'a' FROM note), TRIM(note) FROM raw.orders GROUP BY ltrim, 2",
            "ltrim _col_1",
        ),
        (
            "SELECT * FROM (SELECT SUBSTRING(note FROM 2) FROM raw.orders ORDER BY substring) AS t",
            "substring",
        ),
        ("SELECT * FROM (SELECT TRIM(note) FROM raw.orders) AS t", "_col_0"),
    ] {
        let checked = check(&with_query(query), Engine::Postgres);
        assert_eq!(checked.model("s.m").outputs.as_ref().unwrap().join(" "), outputs);
        let table = "CREATE SCHEMA raw; CREATE TABLE raw.orders (note TEXT)";
        with_query(query).on_routes(&[crate::support::Route::PostgresRunner], |w| {
            w.execute(table);
            w.run_at("2030-03-03");
            w.execute(&format!("SELECT {} FROM s.m", outputs.replace(' ', ", ")));
        });
    }
    for (query, engine) in [
        ("SELECT o.to_json FROM raw.orders AS o", Engine::DuckDb),
        ("SELECT TRIM(note) FROM raw.orders ORDER BY ltrim", Engine::Postgres),
    ] {
        assert!(check(&with_query(query), engine).findings()[0].starts_with("unknown column"));
    }
}
