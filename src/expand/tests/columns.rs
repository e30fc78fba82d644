use super::Files;

fn files() -> Files {
    let external = "- {name: raw.t, columns: {a: INT, b: TEXT, c: DATE}}\n- {name: raw.u, columns: {c: date, a: INTEGER, b: INT}}\n- name: raw.bare";
    Files::new("duckdb")
        .with("external_models.yaml", external)
        .with("models/mid.sql", "MODEL (name s.mid); SELECT *, mystery(a) AS z FROM raw.t")
}

#[test]
fn star_and_union_list_a_tables_columns() {
    files().check(&[
        ("SELECT @STAR(u, exclude := [a, b]) FROM raw.u", "SELECT CAST(u.c AS DATE) AS c FROM raw.u"),
        ("SELECT @STAR(raw.t, exclude := [B], prefix := 'p_') FROM raw.t", "SELECT CAST(t.a AS INT) AS p_a, CAST(t.c AS DATE) AS p_c FROM raw.t"),
        ("SELECT @STAR(s.mid, x, [a, b]) FROM s.mid AS x", "SELECT x.c AS c, x.z AS z FROM s.mid AS x"),
        (
            "@UNION('distinct', raw.t, raw.u)",
            "SELECT\n  CAST(a AS INT) AS a,\n  CAST(c AS DATE) AS c\nFROM raw.t\nUNION\nSELECT\n  CAST(a AS INT) AS a,\n  CAST(c AS DATE) AS c\nFROM raw.u",
        ),
        ("@UNION(@n < 0, raw.u, s.mid)", "SELECT\n  CAST(c AS DATE) AS c,\n  CAST(a AS INT) AS a\nFROM raw.u"),
    ]);
}

#[test]
fn a_statement_may_ask_about_its_own_model() {
    let model = files()
        .body("SELECT a FROM raw.t; CREATE VIEW v AS SELECT @STAR(@this_model) FROM @this_model")
        .model();
    assert_eq!(
        model.post_statements[0].sql.as_str(),
        "CREATE VIEW v AS SELECT CAST(m.a AS INT) AS a FROM s.m"
    );
}

#[test]
fn a_long_chain_of_askers_is_worked_through() {
    let mut files = files().with("models/0.sql", "MODEL (name c.t0); SELECT 1::INT AS a");
    for link in 1..=300 {
        let text = format!("MODEL (name c.t{link}); SELECT @STAR(c.t{0}) FROM c.t{0}", link - 1);
        files.files.push((format!("models/{link}.sql"), text));
    }
    files.check(&[("SELECT @STAR(c.t300, x)", "SELECT CAST(x.a AS INT) AS a")]);
}

#[test]
fn errors() {
    let files = files().with("models/back.sql", "MODEL (name s.back); SELECT * FROM s.m");
    let broken = files.with("models/broken.sql", "MODEL (name s.broken); SELECT @typo");
    let errors = files.errors_of(&[
        "SELECT @STAR(raw.tt), @STAR(raw.bare), @STAR(1 + 1)",
        "SELECT @STAR(s.back)",
    ]);
    insta::assert_snapshot!(errors + &broken.errors_of(&["SELECT @STAR(s.broken)"]));
}
