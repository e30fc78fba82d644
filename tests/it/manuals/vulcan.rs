use serde_json::json;
use vulcanc::dialect::Engine;

use crate::support::{Project, Route, Times, Warehouse};

fn library() -> Warehouse {
    let mut w = Warehouse::new(&Project::fixture("library"), Route::PostgresRunner);
    w.execute(
        "CREATE SCHEMA desk;
         CREATE TABLE desk.members (member_id INT, branch TEXT, email TEXT);
         CREATE TABLE desk.loans (loan_id INT, member_id INT, lent_at TIMESTAMP, state TEXT, fee NUMERIC);
         INSERT INTO desk.members VALUES (1, 'North', 'one@example.com'), (2, 'South', NULL);
         INSERT INTO desk.loans VALUES (1, 1, '2030-02-01 10:00', 'Back', 1), (2, 1, '2030-02-01 11:00', 'Out', 0.5),
           (3, 1, '2030-02-02 09:00', 'Void', 0)",
    );
    w
}

#[test]
fn three_layers_run_in_the_order_that_their_queries_imply() {
    let mut w = library();
    w.run();
    w.expect("SELECT * FROM silver.daily_loans", &["2030-02-01 00:00:00|North|2|1.50|0.75|0.5000"]);
    w.expect(
        "SELECT member_id, code, segment FROM gold.member_segments",
        &["1|33|Keen", "2|11|Casual"],
    );
    w.expect("SELECT relkind, col_description(oid, 3) FROM pg_class WHERE oid = 'bronze.members'::regclass", &["v|Where reminders go"]);
}

#[test]
fn metadata_reaches_the_manifest() {
    let project = Project::fixture("library");
    project.build(Engine::Postgres).succeeds();
    let models = &project.manifest(Engine::Postgres)["models"];
    let (loans, email) = (&models["bronze.loans"], &models["bronze.members"]["columns"][2]);
    assert_eq!(
        json!([loans["owner"], loans["tags"], loans["schedule"]["cron"]]),
        json!(["lending-desk", ["bronze", "loans"], "*/15 * * * *"])
    );
    assert_eq!(models["silver.daily_loans"]["terms"], json!(["lending.volume", "lending.fees"]));
    assert_eq!(models["silver.daily_loans"]["grains"][0]["columns"], json!(["day", "branch"]));
    assert_eq!(
        json!([
            email["type"],
            email["sources"],
            email["tags"],
            email["terms"],
            email["classification"]
        ]),
        json!([
            "TEXT",
            ["desk.members.email"],
            ["contact", "personal"],
            ["members.contact"],
            "restricted"
        ]),
    );
}

#[test]
fn a_lookup_in_a_seed_and_an_external_tables_assertions_block() {
    let mut w = library();
    w.run();
    w.execute("UPDATE desk.loans SET state = 'Lost' WHERE loan_id = 2");
    w.try_run(Times::default()).fails_with(&["known_state", "Lost", "Not in bronze.loan_states"]);
    w.execute("UPDATE desk.loans SET state = 'Out', loan_id = 0 WHERE loan_id = 2");
    w.try_run(Times::default()).fails_with(&["desk.loans", "accepted_range"]);
    w.expect("SELECT loan_id, state FROM bronze.loans", &["1|Back", "2|Out", "3|Void"]);
}

#[test]
fn audit_checks_what_is_stored_and_can_show_its_queries() {
    let mut w = library();
    let audit = ["audit", "--start", "2030-02-01", "--end", "2030-02-28", "--verbose"];
    w.run();
    w.vulcanc(&audit).succeeds();
    w.execute(
        "UPDATE silver.daily_loans SET mean_fee = 9; UPDATE gold.member_segments SET code = '99'",
    );
    w.vulcanc(&audit).fails_with(&[
        "fees_add_up",
        "NULLIF(loans, 0)",
        "North",
        "code_matches_scores",
    ]);
}

#[test]
fn plan_dev_and_run_prod_get_the_command_that_does_the_same() {
    let project = Project::fixture("library");
    project.vulcanc(&["plan", "dev"]).fails_with(&["--env dev"]);
    project.vulcanc(&["run", "prod"]).fails_with(&["vulcanc run"]);
}

#[test]
fn each_gateway_may_have_external_tables_of_its_own() {
    let config = "gateways:\n  dev: {connection: {type: duckdb}}\n  prod: {connection: {type: duckdb}}\nmodel_defaults: {dialect: duckdb}\n";
    let tables = "
- {name: dev_db.members, gateway: DEV, columns: {id: INT, test_flag: BOOLEAN}}
- {name: prod_db.members, gateway: Prod, columns: {id: BIGINT}}
";
    let project = Project::empty()
        .file("config.yaml", config)
        .file("schema.yaml", tables)
        .model("MODEL (name s.m, kind FULL); SELECT * FROM @{gateway}_db.members");
    for (gateway, table, width) in [("dev", "dev_db.members", 2), ("prod", "prod_db.members", 1)] {
        project.vulcanc(&["--gateway", gateway, "build"]).succeeds();
        let manifest = project.manifest(Engine::DuckDb);
        assert_eq!(
            manifest["external_models"].as_object().unwrap().keys().collect::<Vec<_>>(),
            [table]
        );
        assert_eq!(manifest["models"]["s.m"]["external_tables"], json!([table]));
        assert_eq!(manifest["models"]["s.m"]["columns"].as_array().unwrap().len(), width);
    }
}
