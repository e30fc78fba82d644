//! What the compiler says of columns is what PostgreSQL and DuckDB say.

use std::collections::HashSet;

use camino::Utf8Path;
use vulcanc::compile::Analysis;
use vulcanc::diagnostic::Severity;
use vulcanc::dialect::Engine;
use vulcanc::project::{DeclaredColumn, Kind, ModelId};
use vulcanc::resolve::Resolved;

use super::oracle::{self, describe, differences};
use super::random::{Generator, TABLES};
use super::{BOTH, check};
use crate::support::{Project, Times, Warehouse};

#[test]
fn every_fixture_has_the_columns_that_its_engines_report() {
    let fixtures = Utf8Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
    for folder in
        fixtures.read_dir_utf8().unwrap().map(Result::unwrap).filter(|it| it.path().is_dir())
    {
        let project = Project::copy_of(folder.path());
        let mut tried = 0;
        for engine in BOTH {
            let checked = check(&project, engine);
            if checked.analysis().project.config.dialect.engine == engine {
                tried += stored_columns_match(&project, checked.analysis(), engine);
            }
        }
        assert!(tried > 0, "no model of {} was compared", folder.path());
    }
}

fn stored_columns_match(files: &Project, analysis: &Analysis, engine: Engine) -> usize {
    let Analysis { project, resolution } = analysis;
    let mut warehouse = Warehouse::new(files, oracle::route(engine));
    // A fixture that does not make its own sources gets them empty, as it declares them.
    if warehouse.try_run(Times::default()).code != Some(0) {
        for source in project
            .models
            .iter()
            .filter(|it| matches!(it.kind, Kind::External) && !it.columns.is_empty())
        {
            let column =
                |it: &DeclaredColumn| format!("{} {}", engine.identifier(&it.name), it.data_type);
            let columns = source.columns.iter().map(column).collect::<Vec<_>>().join(", ");
            source
                .name
                .schema
                .iter()
                .for_each(|it| warehouse.execute(&format!("CREATE SCHEMA IF NOT EXISTS {it}")));
            warehouse.execute(&format!(
                "CREATE TABLE IF NOT EXISTS {} ({columns})",
                source.name.sql(engine)
            ));
        }
        warehouse.run();
    }
    let is_stored =
        |id: &ModelId| !matches!(project[*id].kind, Kind::Embedded | Kind::External | Kind::Audit);
    let claim = |id: ModelId| {
        let columns = resolution[id].columns.as_deref()?;
        Some((format!("SELECT * FROM {}", project[id].name.sql(engine)), columns))
    };
    let claims: Vec<_> = project.ids().filter(is_stored).filter_map(claim).collect();
    assert_eq!(differences(&warehouse, engine, &claims), [""; 0], "on {engine}");
    claims.len()
}

#[test]
fn random_expressions_have_the_types_that_the_engines_give() {
    for engine in BOTH {
        let (warehouse, queries) = accepted(engine, 4, Generator::typed);
        agree(&warehouse, engine, &queries);
    }
}

#[test]
fn random_queries_raise_no_alarm_and_read_only_what_is_listed() {
    for engine in BOTH {
        let (warehouse, queries) = accepted(engine, 1, Generator::structured);
        let analysis = agree(&warehouse, engine, &queries);
        let models = analysis.resolution.models.iter().filter(|model| model.query.is_some());
        let narrowed: Vec<_> =
            models.filter_map(|it| Some((narrowed(it), it.columns.as_deref()?))).collect();
        assert_eq!(differences(&warehouse, engine, &narrowed), [""; 0], "on {engine}");
    }
}

/// `VULCANC_RANDOM=SEED,COUNT` tries other queries, or more.
pub fn accepted(
    engine: Engine,
    scale: u64,
    make: fn(&mut Generator) -> String,
) -> (Warehouse, Vec<String>) {
    let setting = std::env::var("VULCANC_RANDOM").unwrap_or_else(|_| "1,300".into());
    let (seed, count) = setting.split_once(',').expect("SEED,COUNT");
    let mut generator = Generator::new(seed.parse().unwrap());
    let queries: Vec<_> =
        (0..scale * count.parse::<u64>().unwrap()).map(|_| make(&mut generator)).collect();

    let create = |(name, columns): &(&str, &[(&str, &str)])| {
        let columns: Vec<_> = columns.iter().map(|(name, of)| format!("{name} {of}")).collect();
        format!("CREATE TABLE {name} ({});", columns.join(", "))
    };
    let warehouse = oracle::warehouse(
        engine,
        &format!("CREATE SCHEMA r; {}", TABLES.iter().map(create).collect::<String>()),
    );
    // A table cannot have one name twice, and a cast keeps its column's name.
    let is_storable = |columns: &Vec<(String, String)>| {
        let name = |(name, _): &(String, String)| {
            let name =
                name.strip_prefix("CAST(").and_then(|it| it.split(' ').next()).unwrap_or(name);
            name.rsplit('.').next().unwrap().trim_matches('"').to_lowercase()
        };
        columns.iter().map(name).collect::<HashSet<_>>().len() == columns.len()
    };
    let verdicts =
        describe(&warehouse, &queries).into_iter().map(|it| it.as_ref().is_some_and(is_storable));
    let total = queries.len();
    let queries: Vec<_> =
        queries.into_iter().zip(verdicts).filter(|it| it.1).map(|it| it.0).collect();
    assert!(queries.len() > total / 8, "{engine} accepts only {} of {total}", queries.len());
    (warehouse, queries)
}

/// Checks the queries as a project, and compares each model's columns with the engine's.
fn agree(warehouse: &Warehouse, engine: Engine, queries: &[String]) -> Analysis {
    let declare = |(name, columns): &(&str, &[(&str, &str)])| {
        let columns: String =
            columns.iter().map(|(name, of)| format!("    {name}: {of}\n")).collect();
        format!("- name: {name}\n  columns:\n{columns}")
    };
    let project =
        Project::new().file("external_models.yaml", TABLES.iter().map(declare).collect::<String>());
    for (number, query) in queries.iter().enumerate() {
        project.write_model(&format!("MODEL (name s.m{number});\n{query}"));
    }
    let checked = check(&project, engine);
    let errors = checked.found.iter().filter(|it| it.severity == Severity::Error);
    let alarms: String =
        errors.map(|it| format!("{it}\n{}\n", it.span().unwrap().file.text)).collect();
    assert!(alarms.is_empty(), "on {engine}:\n{alarms}");
    let models = checked.analysis().resolution.models.iter();
    let claims =
        models.filter_map(|it| Some((it.query.as_ref()?.sql.to_string(), it.columns.as_deref()?)));
    let claims: Vec<_> = claims.collect();
    let differences = differences(warehouse, engine, &claims);
    assert!(differences.is_empty(), "on {engine}:\n{}", differences.join("\n"));

    let columns = || claims.iter().flat_map(|claim| claim.1);
    let (typed, all) = (columns().filter(|it| it.data_type.is_some()).count(), columns().count());
    println!(
        "{engine}: {} queries, {} with known columns, {typed} of {all} typed",
        queries.len(),
        claims.len()
    );
    assert!(claims.len() * 10 > queries.len() * 9 && typed * 10 > all * 7, "{}", checked.text());
    checked.analysis.unwrap()
}

/// The query over only those columns of its parents that it is said to read.
fn narrowed(model: &Resolved) -> String {
    let query = model.query.as_ref().unwrap();
    let edits = query.tables.iter().filter_map(|table| {
        let (_, read) = model.reads.iter().find(|(parent, _)| Some(*parent) == table.model)?;
        let (name, columns) = TABLES.iter().find(|(name, _)| *name == table.name.to_string())?;
        let kept: Vec<_> =
            columns.iter().map(|it| it.0).filter(|it| read.iter().any(|read| read == it)).collect();
        let list = if kept.is_empty() { "1 AS nothing".to_owned() } else { kept.join(", ") };
        let alias = if table.aliased { "" } else { &table.name.table };
        Some(query.sql.edit(table.range.clone(), format!("(SELECT {list} FROM {name}) {alias}")))
    });
    query.sql.splice(edits.collect()).to_string()
}
