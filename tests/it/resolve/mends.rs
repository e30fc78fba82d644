//! SQL that SQLMesh accepts and the engine does not: each is spliced, and then gives the right rows.

use vulcanc::dialect::Engine;

use super::oracle::{self, differences};
use super::{BOTH, check, with_query};

const ROWS: &str = "
CREATE SCHEMA raw;
CREATE TABLE raw.orders (id INT, customer_id INT, amount DECIMAL(10, 2), placed_at TIMESTAMP, note TEXT);
INSERT INTO raw.orders VALUES (1, 7, 1.25, NULL, 'a'), (2, 7, 2.50, NULL, 'b'), (3, 8, 4.00, NULL, 'a');
CREATE TABLE raw.words AS SELECT 1 AS \"order\", 2 AS \"end\", 'ann' AS \"user\", 1.26::FLOAT8 AS ratio;";

/// Runs each mended query for its rows and columns, and gives them all for review.
fn mended(engine: Engine, cases: &[(&str, &[&str])]) -> String {
    let mut warehouse = oracle::warehouse(engine, ROWS);
    let review = cases.iter().map(|(query, rows)| {
        let checked = check(&with_query(query), engine);
        assert_eq!(checked.text(), "", "{query}");
        let sql = checked.sql("s.m");
        warehouse.expect(sql, rows);
        let claim =
            checked.model("s.m").columns.as_deref().map(|columns| (sql.to_owned(), columns));
        assert_eq!(differences(&warehouse, engine, claim.as_slice()), [""; 0]);
        format!("- {query}\n+ {sql}\n\n")
    });
    review.collect()
}

const ON_BOTH: &[(&str, &[&str])] = &[
    ("SELECT id, note, FROM raw.orders WHERE id == 1", &["1|a"]),
    (
        "SELECT order, w.end, end + 1 AS group, user FROM raw.words AS w ORDER BY order",
        &["1|2|3|ann"],
    ),
    ("WITH order AS (SELECT 1 year) SELECT order.year FROM order", &["1"]),
    ("WITH t AS (SELECT id::BIGINT FROM raw.orders) SELECT id::TEXT FROM t WHERE id = 1", &["1"]),
    ("SELECT count(*), 1, max(id) + 1 FROM raw.orders", &["3|1|4"]),
    ("SELECT * FROM (SELECT 1 + 1)", &["2"]),
    ("SELECT ID AS Number, Note FROM raw.orders WHERE raw.orders.id = 1", &["1|a"]),
];

#[test]
fn on_duckdb() {
    let own: &[(&str, &[&str])] = &[
        ("SELECT * EXCEPT (placed_at, amount) FROM raw.orders WHERE id = 1", &["1|7|a"]),
        ("FROM raw.orders SELECT id::TEXT WHERE note = 'b'", &["2"]),
    ];
    insta::assert_snapshot!(mended(Engine::DuckDb, &[ON_BOTH, own].concat()));
}

#[test]
fn on_postgres() {
    let own: &[(&str, &[&str])] = &[
        (
            "SELECT ROUND(amount::FLOAT8 / 3, 1) AS r, ROUND(amount, 1) AS s FROM raw.orders WHERE id = 1",
            &["0.4|1.3"],
        ),
        ("SELECT round(avg(ratio), 1) AS r FROM raw.words", &["1.3"]),
        ("SELECT id + 1 AS a, a * 2 AS b, b - a AS c FROM raw.orders WHERE b = 4", &["2|4|2"]),
        ("SELECT id + 10 AS id, id AS was FROM raw.orders WHERE id = 1", &["11|1"]),
        (
            "SELECT note, count(*) n FROM raw.orders GROUP BY note HAVING n > 1 ORDER BY -n",
            &["a|2"],
        ),
        ("SELECT note, count(*) FROM raw.orders GROUP BY 1 ORDER BY count LIMIT 1", &["b|1"]),
        (
            "SELECT id FROM raw.orders AS o QUALIFY rank() OVER (PARTITION BY customer_id ORDER BY id) = 1 \
             ORDER BY o.amount DESC, id LIMIT 1",
            &["3"],
        ),
        (
            "SELECT DISTINCT note, rank() OVER w AS r FROM raw.orders \
             WINDOW w AS (PARTITION BY customer_id ORDER BY id) QUALIFY r = 1",
            &["a|1"],
        ),
        ("SELECT * FROM raw.words QUALIFY row_number() OVER () = 1", &["1|2|ann|1.26"]),
        (
            "WITH w AS (SELECT * FROM raw.words) SELECT 0 AS n, * FROM w QUALIFY row_number() OVER () = 1",
            &["0|1|2|ann|1.26"],
        ),
    ];
    insta::assert_snapshot!(mended(Engine::Postgres, &[ON_BOTH, own].concat()));
}

#[test]
fn sql_that_needs_no_mend_keeps_every_byte() {
    let query = "-- why\nWITH c(n) AS (VALUES (1))\nselect  j->>'k' AS k, /* the bytes */ E'\\x41\\\\' AS s,\n  \
                 mystery( n ) as m FROM c, x.t";
    for engine in BOTH {
        let checked = check(&with_query(query), engine);
        assert_eq!((checked.sql("s.m"), checked.text().as_str()), (query, ""));
    }
}

#[test]
fn two_models_of_one_name_keep_their_qualified_columns_apart() {
    let project = with_query("SELECT a.t.n AS x, b.t.n AS y FROM a.t, b.t")
        .model("MODEL (name a.t, kind EMBEDDED); SELECT 1 AS n")
        .model("MODEL (name b.t, kind EMBEDDED); SELECT 2 AS n");
    project.on_every_route(|warehouse| {
        warehouse.run();
        warehouse.expect("SELECT x, y FROM s.m", &["1|2"]);
    });
}
