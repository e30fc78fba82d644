//! Long and deep input ends in an answer, and never in a stack overflow.

use super::{project, with_query};

fn joined(count: usize, separator: &str, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect::<Vec<_>>().join(separator)
}

#[test]
fn a_long_chain_of_models_resolves_and_its_cycle_is_printed_whole() {
    let project = project().model("MODEL (name s.m0); SELECT id FROM raw.orders");
    for link in 1..3000 {
        project.write_model(&format!("MODEL (name s.m{link}); SELECT id FROM s.m{}", link - 1));
    }
    project
        .vulcanc(&["lineage", "s.m2999.id"])
        .succeeds_with(&["s.m2999.id  INT", "[3000] raw.orders.id"]);
    project.write_model("MODEL (name s.m0); SELECT id FROM s.m2999");
    project.vulcanc(&["check"]).fails_with(&["s.m0 -> s.m2999 -> s.m2998", "s.m2 -> s.m1 -> s.m0"]);
}

#[test]
fn long_lists_and_chains_keep_their_columns() {
    let ctes = joined(500, ", ", |n| format!("c{} AS (SELECT * FROM c{n})", n + 1));
    for (query, columns) in [
        (format!("SELECT {} AS n FROM raw.orders", joined(50_000, " + ", |_| "id".into())), 1),
        (joined(5000, " UNION ALL ", |n| format!("SELECT {n} AS n")), 1),
        (format!("WITH c0 AS (SELECT id FROM raw.orders), {ctes} SELECT * FROM c500"), 1),
        (
            format!(
                "SELECT * FROM (SELECT {}) AS t",
                joined(2000, ", ", |n| format!("{n} AS c{n}"))
            ),
            2000,
        ),
        (
            format!(
                "SELECT id FROM {}raw.orders{}",
                "(SELECT * FROM ".repeat(150),
                ")".repeat(150)
            ),
            1,
        ),
    ] {
        with_query(&query)
            .vulcanc(&["check"])
            .succeeds_with(&[&format!("({columns} of a known type)")]);
    }
}

#[test]
fn what_nests_too_deep_to_analyse_is_passed_on() {
    for query in [
        format!("SELECT id{} AS n FROM raw.orders", "::INT".repeat(100_000)),
        format!("SELECT {}TRUE AS n FROM raw.orders", "NOT ".repeat(20_000)),
        format!("SELECT note{} AS n FROM raw.orders", "[1]".repeat(20_000)),
    ] {
        with_query(&query).vulcanc(&["check"]).succeeds_with(&["cannot parse this query"]);
    }
}

#[test]
fn aliases_that_double_each_other_are_refused_on_postgres() {
    let items = joined(60, ", ", |n| format!("a{n} + a{n} AS a{}", n + 1));
    let project = with_query(&format!("SELECT 1 AS a0, {items}"));
    project.vulcanc(&["check", "--gateway", "postgres"]).fails_with(&["over 1 MB", "1 error"]);
    project.vulcanc(&["check"]).succeeds();
}
