//! Which hashes an edit changes: those of what it can change, and as few others as can be told.

use std::collections::BTreeMap;

use vulcanc::dialect::Engine;

use super::oracle;
use super::random::{Generator, TABLES};
use super::{BOTH, project};
use crate::support::Project;

/// Each model's row set as `model`, and each column as `model.column`.
fn hashes(project: &Project, engine: Engine) -> BTreeMap<String, String> {
    project.build(engine).succeeds();
    let mut hashes = BTreeMap::new();
    for (name, entry) in project.manifest(engine)["models"].as_object().unwrap() {
        hashes.insert(name[2..].to_owned(), entry["row_set"].to_string());
        for column in entry["columns"].as_array().into_iter().flatten() {
            let key = format!("{}.{}", &name[2..], column["name"].as_str().unwrap());
            hashes.insert(key, column["hash"].to_string());
        }
    }
    hashes
}

/// Columns are left out where the rows themselves differ.
fn changed(old: &BTreeMap<String, String>, new: &BTreeMap<String, String>) -> Vec<String> {
    let differs = |name: &str| old.get(name).is_some_and(|hash| new.get(name) != Some(hash));
    let is_news =
        |name: &&String| differs(name) && name.split_once('.').is_none_or(|it| !differs(it.0));
    old.keys().filter(is_news).cloned().collect()
}

#[test]
fn an_edit_reaches_only_what_it_can_change() {
    let plain = "SELECT id, amount FROM raw.orders";
    let grouped = "SELECT note, sum(id) AS id FROM raw.orders GROUP BY 1";
    let united = "SELECT id, 1 AS a FROM raw.orders UNION ALL SELECT id, 2 FROM raw.customers";
    let staged = "WITH t AS (SELECT id, id + 1 AS a, id + 2 AS b FROM raw.orders) SELECT id, a FROM t WHERE b > 0";
    let cases: &[(&str, &str, &str, &str)] = &[
        (plain, "SELECT", "select -- remark\n", ""),
        (plain, "id,", "id, upper(note) AS note, (SELECT max(id) FROM raw.customers) AS top,", ""),
        (plain, "amount", "-amount AS amount", "m.amount"),
        (plain, "id", "id + 1 AS id", "m.id"),
        (plain, "orders", "orders WHERE id > 0", "m"),
        (plain, "id,", "id, unnest(ARRAY[1, 2]) AS n,", "m"),
        (plain, "id,", "id, mystery(id) AS n,", "m"),
        ("SELECT DISTINCT id FROM raw.orders", "id", "id, note", "m"),
        ("SELECT 1 AS id FROM raw.orders", "AS id", "AS id, count(*) AS n", "m"),
        ("SELECT max(id) AS id FROM raw.orders", "AS id", "AS id, count(*) AS n", ""),
        (grouped, "AS id", "AS id, count(*) AS n", ""),
        (grouped, "note", "lower(note) AS note", "m"),
        (united, "2", "3", "m.a"),
        (&united.replace(" ALL", ""), "2", "3", "m"),
        (staged, "+ 1", "+ 5", "m.a"),
        (staged, "+ 2", "+ 5", "m"),
        ("SELECT id, note AS n FROM raw.orders ORDER BY n LIMIT 1", "note", "amount", "m"),
        ("SELECT id + 1 AS a, a * 2 AS b, id FROM raw.orders", "+ 1", "+ 2", "m.a m.b"),
    ];
    let build = |query: fn(&(&str, &str, &str, &str)) -> String, engine| {
        let project = project();
        for (number, case) in cases.iter().enumerate() {
            project.write_model(&format!("MODEL (name s.m{number});\n{}", query(case)));
            project.write_model(&format!("MODEL (name s.v{number}); SELECT * FROM s.m{number}"));
            let child = format!("WITH t AS (SELECT * FROM s.v{number}) SELECT id FROM t");
            project.write_model(&format!("MODEL (name s.c{number}); {child}"));
        }
        hashes(&project, engine)
    };
    for engine in BOTH {
        let old = build(|case| case.0.to_owned(), engine);
        let found = changed(&old, &build(|case| case.0.replacen(case.1, case.2, 1), engine));
        for (number, case) in cases.iter().enumerate() {
            let of = |model: &str| {
                let own = found
                    .iter()
                    .filter(|it| it.split('.').next() == Some(&format!("{model}{number}")));
                own.map(|it| it.replace(&format!("{model}{number}"), "m"))
                    .collect::<Vec<_>>()
                    .join(" ")
            };
            let reaches_child = if ["m", "m.id"].contains(&case.3) { case.3 } else { "" };
            assert_eq!(
                [of("m"), of("v"), of("c")],
                [case.3, case.3, reaches_child],
                "{engine}: {case:?}"
            );
        }
    }
}

#[test]
fn keys_decide_rows_and_a_seeds_cell_decides_its_column() {
    let keyed = "MODEL (name s.keyed, kind INCREMENTAL_BY_UNIQUE_KEY (unique_key id)); SELECT id, a, b FROM s.seed";
    let with_seed = |rows: &str| {
        let project = Project::new().file("s.csv", format!("id,a,b\n{rows}\n")).model(keyed);
        hashes(&project.model("MODEL (name s.seed, kind SEED (path '../s.csv'))"), Engine::DuckDb)
    };
    let old = with_seed("1,2,3");
    assert_eq!(changed(&old, &with_seed("1,9,3")), ["keyed.a", "seed.a"]);
    assert_eq!(changed(&old, &with_seed("9,2,3")), ["keyed", "seed.id"]);
    assert_eq!(changed(&old, &with_seed("1,2,3\n4,5,6")), ["keyed", "seed"]);
}

#[test]
fn declaring_a_source_changes_no_hash() {
    let model = "MODEL (name s.m); WITH o AS (SELECT * FROM raw.orders) \
                 SELECT o.id, lower(name) AS name FROM o JOIN raw.customers USING (id) WHERE amount > 0";
    for engine in BOTH {
        assert_eq!(
            hashes(&Project::new().model(model), engine),
            hashes(&project().model(model), engine)
        );
    }
}

/// The tables are models here. One of their columns gets other values, and each query one edit.
#[test]
fn random_queries_keep_the_values_of_columns_that_keep_their_hashes() {
    let table = |(name, columns): &(&str, &[(&str, &str)]), changed: &str| {
        let cell = |(step, (column, of)): (usize, &(&str, &str))| {
            let shift = usize::from(format!("{name}.{column}") == changed);
            format!("((n * {step} + {shift}) % 4 + 1)::{of} AS {column}")
        };
        let cells: Vec<_> = (1..).step_by(2).zip(*columns).map(cell).collect();
        format!("SELECT {} FROM generate_series(1, 5) AS g (n)", cells.join(", "))
    };
    let (_, mut queries) = super::engines::accepted(Engine::Postgres, 2, Generator::structured);
    queries.retain(|query| !query.contains("LIMIT"));
    let edited: Vec<_> =
        queries.iter().map(|it| it.replacen(" + ", " - ", 1).replacen("sum(", "min(", 1)).collect();

    let version = |queries: &[String], changed: &str| {
        let project = Project::new();
        let mut warehouse = oracle::warehouse(Engine::Postgres, "CREATE SCHEMA r");
        for source in &TABLES[..3] {
            project.write_model(&format!("MODEL (name {}); {}", source.0, table(source, changed)));
            warehouse.execute(&format!("CREATE TABLE {} AS {}", source.0, table(source, changed)));
        }
        (0..)
            .zip(queries)
            .for_each(|(n, query)| project.write_model(&format!("MODEL (name s.m{n}); {query}")));
        (hashes(&project, Engine::Postgres), project.manifest(Engine::Postgres), warehouse)
    };
    let mut old = version(&queries, "");
    let mut compared = 0;
    for mut new in
        [version(&queries, "r.a.price"), version(&queries, "r.b.y"), version(&edited, "")]
    {
        for model in (0..queries.len()).map(|n| format!("m{n}")) {
            if old.0[&model] != new.0[&model] {
                continue;
            }
            let kept = old.0.iter().filter(|(name, hash)| new.0.get(*name) == Some(hash));
            let columns = kept.filter_map(|(name, _)| name.strip_prefix(&format!("{model}.")));
            let list: String = columns.map(|column| format!(", \"{column}\"")).collect();
            let [before, after] = [&mut old, &mut new].map(|(_, manifest, warehouse)| {
                let query = manifest["models"][format!("s.{model}")]["query"].as_str().unwrap();
                (warehouse.try_rows(&format!("SELECT 1{list} FROM ({query}) AS q")), query)
            });
            if let (Ok(rows), Ok(others)) = (&before.0, &after.0) {
                assert_eq!(rows, others, "{list} of\n{}\n{}", before.1, after.1);
                compared += 1;
            }
        }
    }
    assert!(compared > queries.len(), "only {compared} were compared");
}
