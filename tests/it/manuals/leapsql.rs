use vulcanc::dialect::Engine;

use crate::support::{Outcome, Project, Route, vulcanc};

#[test]
fn staging_intermediate_and_mart_models_run_on_seeds() {
    Project::fixture("leap_library").on_routes(&[Route::DuckDbScript, Route::DuckDbRunner], |w| {
        w.run();
        w.expect(
            "SELECT * FROM marts.dim_members",
            &["1|Reader One|one@example.com|2|1.5|owes", "2|Reader Two|two@example.com|0|NULL|NULL"],
        );
        w.expect("SELECT id FROM marts.all_ids", &["1", "2", "1", "2"]);
        w.expect(
            "SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = 'staging'",
            &["stg_members|VIEW", "stg_loans|BASE TABLE"],
        );
        let model = &w.project().manifest(Engine::DuckDb)["models"]["marts.dim_members"];
        assert_eq!([&model["owner"], &model["meta"]["refresh"]], ["lending-desk", "daily"]);
    });
}

#[test]
fn a_selection_takes_names_ancestors_and_descendants() {
    let project = Project::fixture("leap_library");
    for (selectors, expected) in [
        (&["stg_loans"][..], &["staging.stg_loans"][..]),
        (&["stg_loans", "all_ids"], &["marts.all_ids", "staging.stg_loans"]),
        (&["+int_loan_totals"], &["main.raw_loans", "marts.int_loan_totals", "staging.stg_loans"]),
        (&["int_loan_totals+"], &["marts.dim_members", "marts.int_loan_totals"]),
    ] {
        let flags = selectors.iter().flat_map(|&selector| ["--select", selector]);
        project.vulcanc(&["build"].into_iter().chain(flags).collect::<Vec<_>>()).succeeds();
        let manifest = project.manifest(Engine::DuckDb);
        assert_eq!(manifest["models"].as_object().unwrap().keys().collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_template_reads_the_environment_and_the_manifest_says_so() {
    let recent = "SELECT loan_id FROM stg_loans WHERE lent_on >= '{{ env.FIRST_DAY }}'";
    let project = Project::fixture("leap_library").file("models/marts/recent.sql", recent);
    Outcome::of(vulcanc().args(["build", project.root().as_str()]).env("FIRST_DAY", "2030-02-02"))
        .succeeds();
    assert!(
        project.read("build/duckdb/models/marts/recent.sql").contains("lent_on >= '2030-02-02'")
    );
    assert_eq!(project.manifest(Engine::DuckDb)["environment_variables"][0], "FIRST_DAY");
}
