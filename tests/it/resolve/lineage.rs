//! What each column is made from, and what each model reads.

use vulcanc::dialect::Engine;

use super::{BOTH, check, with_query};

/// `a: t.x t.y | b: t.z`, without the schema.
fn sources(engine: Engine, query: &str) -> String {
    let checked = check(&with_query(query), engine);
    let columns = checked.model("s.m").columns.iter().flatten();
    let columns: Vec<_> =
        columns.map(|it| format!("{}: {}", it.name, it.sources.join(" "))).collect();
    columns.join(" | ").replace("raw.", "")
}

/// `t(x y)` for each parent that is not read in full.
fn reads(engine: Engine, query: &str) -> String {
    let checked = check(&with_query(query), engine);
    let (project, reads) = (&checked.analysis().project, &checked.model("s.m").reads);
    reads
        .iter()
        .map(|(id, columns)| format!("{}({})", project[*id].name.table, columns.join(" ")))
        .collect()
}

#[test]
fn sources_are_the_columns_that_a_value_is_made_from() {
    for engine in BOTH {
        for (query, expected) in [
            (
                "SELECT amount * id AS v, 1 AS one FROM raw.orders WHERE note = 'x'",
                "v: orders.amount orders.id | one: ",
            ),
            (
                "WITH t AS (SELECT * FROM raw.orders) SELECT max(id) AS v FROM t GROUP BY note",
                "v: orders.id",
            ),
            (
                "SELECT note AS v FROM raw.orders UNION SELECT name FROM raw.customers",
                "v: customers.name orders.note",
            ),
            (
                "SELECT note AS v FROM raw.orders EXCEPT SELECT name FROM raw.customers",
                "v: orders.note",
            ),
            ("SELECT id FROM raw.orders LEFT JOIN raw.customers USING (id)", "id: orders.id"),
            (
                "SELECT id FROM raw.orders FULL JOIN raw.customers USING (id)",
                "id: customers.id orders.id",
            ),
            (
                "SELECT (SELECT name FROM raw.customers WHERE id = customer_id) AS v FROM raw.orders",
                "v: customers.name",
            ),
            (
                "SELECT sum(amount) OVER w AS v FROM raw.orders WINDOW w AS (ORDER BY id)",
                "v: orders.amount orders.id",
            ),
            ("WITH t AS (SELECT * FROM x.open) SELECT a + b AS v FROM t", "v: x.open.a x.open.b"),
            ("SELECT a AS v, r.b AS w FROM x.l, x.r", "v:  | w: x.r.b"),
            (
                "WITH RECURSIVE t (a, b, c) AS (SELECT id, 0, 0 FROM raw.orders UNION SELECT 0, a, b FROM t) SELECT c FROM t",
                "c: orders.id",
            ),
        ] {
            assert_eq!(sources(engine, query), expected, "{engine}: {query}");
        }
    }
}

#[test]
fn reads_list_every_column_that_matters_or_else_none() {
    for engine in BOTH {
        for (query, expected) in [
            ("SELECT count(*) AS n FROM raw.orders", "orders()"),
            (
                "SELECT max(id) AS n FROM raw.orders WHERE amount > 0 GROUP BY note",
                "orders(amount id note)",
            ),
            (
                "SELECT note FROM raw.orders JOIN raw.customers USING (id)",
                "customers(id)orders(id note)",
            ),
            (
                "WITH t AS (SELECT * FROM raw.orders) SELECT id FROM t ORDER BY note",
                "orders(id note)",
            ),
            ("SELECT * FROM raw.customers", "customers(id joined_on name)"),
            ("SELECT 1 AS n WHERE EXISTS (SELECT * FROM raw.orders WHERE id = 1)", "orders(id)"),
            ("SELECT (SELECT max(note) FROM x.open) AS n FROM raw.orders", "orders(note)"),
            ("SELECT id FROM (SELECT DISTINCT * FROM raw.orders) AS t", ""),
            ("SELECT id FROM (SELECT * FROM raw.orders ORDER BY 3 LIMIT 1) AS t", ""),
            ("SELECT id FROM (SELECT * FROM raw.orders UNION SELECT * FROM raw.orders) AS t", ""),
            ("SELECT to_json(o) AS j FROM raw.orders AS o", ""),
            ("SELECT b FROM raw.orders AS o (a, b)", ""),
            ("SELECT name FROM raw.orders NATURAL JOIN raw.customers", ""),
        ] {
            assert_eq!(reads(engine, query), expected, "{engine}: {query}");
        }
    }
    for (query, expected) in [
        ("SELECT * EXCLUDE (name) REPLACE (1 AS id) FROM raw.customers", "customers(joined_on)"),
        (
            "SELECT note.upper() AS n, count_if(id = 1) AS c FROM raw.orders GROUP BY ALL",
            "orders(id note)",
        ),
        (
            "SELECT len(note -> 'a') AS n, list_transform([1], id -> id + amount) AS l FROM raw.orders",
            "orders(amount note)",
        ),
        ("SELECT max(COLUMNS('a.*')) FROM raw.orders", ""),
        ("SELECT id FROM (FROM raw.orders ORDER BY ALL LIMIT 1)", ""),
        ("SELECT #2 AS n FROM raw.orders", ""),
    ] {
        assert_eq!(reads(Engine::DuckDb, query), expected, "{query}");
    }
}

#[test]
fn comments_beside_the_outermost_items_describe_columns() {
    let query = "WITH t AS (SELECT 1 AS a /* inner */)\nSELECT -- nothing\n  -- above\n  a,\n  2 AS b, -- after the comma\n  \
                 3 AS c /* after */\n  -- before the comma\n  , 4 AS d\n  , 5 AS e\n-- below\nFROM t";
    let checked = check(&with_query(query), Engine::Postgres);
    let comments = checked.model("s.m").columns.iter().flatten().map(|it| it.comment.as_deref());
    let expected =
        [Some("above"), Some("after the comma"), Some("after"), Some("before the comma"), None];
    assert_eq!(comments.collect::<Vec<_>>(), expected);
}
