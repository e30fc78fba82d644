//! Seeded mutations of every kind of file: loading must end, and what it reports must print.

use std::time::{Duration, Instant};

use vulcanc::compile::Options;

use super::try_load;
use crate::support::Project;

const MODELS: &[&str] = &[
    "/* é */ MODEL (name a.b_@{x}, blueprints ((x := 1), (x := b)), dialect 'duckdb', cron @daily, start '1 day ago',
     kind INCREMENTAL_BY_TIME_RANGE (time_column (d, 'YYYY'), lookback 1), grains (a, (b, c)), tags ARRAY['x'],
     columns (a STRUCT<b INT, c MAP<INT, INT>> NOT NULL), column_tags (a.b = ('x')), depends_on ['a.c'],
     physical_properties (a = 1), audits (f(a := (1, 2)), g)); @DEF(a, 1); WITH t AS (SELECT 1) SELECT * FROM t;
     AUDIT (name f, defaults (a = 1)); SELECT 1",
    "MODEL (name `p-1.a.c`, dialect bigquery, end 20240101, description '''a\\x41''', partitioned_by (DATE(a)),
     kind INCREMENTAL_BY_UNIQUE_KEY (unique_key (a), when_matched WHEN MATCHED THEN UPDATE SET a = 1, b = 2));
     JINJA_QUERY_BEGIN; {{ a }}; JINJA_END; ON_VIRTUAL_UPDATE_BEGIN; GRANT a; ON_VIRTUAL_UPDATE_END;",
    "MODEL (name [a].[d], dialect tsql, kind SCD_TYPE_2_BY_COLUMN (unique_key a, columns *), grants ('a' = [b])) SELECT 1",
];
const INPUTS: &str = "- &a {name: a.x, columns: {é: INT}, audits: [{name: f, a: [1]}], tags: [a]}\n- <<: *a\n  name: |\n    a.y\n";
const CONFIG: &str = "model_defaults:\n  dialect: duckdb\n  kind: {name: FULL}\n{% if 1 %}\nbefore_all:\n  - >\n    SET é = {{ 1 }};\n{% endif %}\ngateways:\n  g:\n    connection: {type: duckdb, password: é}\n";
const LEAPSQL: &str = "-- é\n/*---\nname: a -- b\ntests:\n  - unique: [a]\n---*/\n-- @config(materialized='incremental', unique_key=[a])\n-- @import(b)\nSELECT 1;";
const SPLINTERS: &str = "( ) [ ] { } , ; . ' \" ` @ @{ $$ \\ -- /* */ {# #} = := : < > é \u{a0} \n \t * & ! # - 0 NULL MODEL( AUDIT(name ()";

fn mutate(text: &str, random: &mut fastrand::Rng) -> String {
    let splinters: Vec<_> = SPLINTERS.split(' ').collect();
    let mut text = text.to_owned();
    for _ in 0..random.usize(1..5) {
        let start = text.floor_char_boundary(random.usize(..=text.len()));
        let end = text.floor_char_boundary(start + random.usize(..12));
        match random.u8(..8) {
            0 => text.truncate(start),
            1 | 2 => text.replace_range(start..end, ""),
            3 => text.insert_str(
                text.floor_char_boundary(random.usize(..=text.len())),
                &String::from(&text[start..end]),
            ),
            _ => text.insert_str(start, random.choice(&splinters).unwrap()),
        }
    }
    text
}

/// `VULCANC_FUZZ_SECONDS` keeps it going.
#[test]
fn mutated_files_load_or_are_reported() {
    let seconds =
        std::env::var("VULCANC_FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let deadline = Instant::now() + Duration::from_secs(seconds);
    let (vulcan, configs, leapsql) =
        (Project::new(), Project::empty(), Project::empty().file("leapsql.yaml", ""));
    let (mut random, mut rounds) = (fastrand::Rng::with_seed(1), 0);
    while rounds < 100 || Instant::now() < deadline {
        rounds += 1;
        for file in 0..12 {
            vulcan.write(
                &format!("models/{file}.sql"),
                mutate(MODELS[file % MODELS.len()], &mut random),
            );
        }
        vulcan.write("inputs.yaml", mutate(INPUTS, &mut random));
        configs.write("config.yaml", mutate(CONFIG, &mut random));
        leapsql.write("models/a.sql", mutate(LEAPSQL, &mut random));
        for project in [&vulcan, &configs, &leapsql] {
            let (loaded, report) = try_load(project, &Options::default());
            let failed = loaded.is_none_or(|loaded| loaded.models.iter().any(|model| model.failed));
            assert!(!failed || report.contains("error: "), "a silent failure in round {rounds}");
        }
    }
    println!("{rounds} rounds");
}
