//! The example project.

use camino::Utf8Path;
use vulcanc::dialect::Engine;

use crate::support::{Project, Route};

#[test]
fn the_committed_bundle_is_current() {
    let project = Project::fixture("shop");
    project.build(Engine::Postgres).succeeds();
    let committed = Utf8Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/shop/build/postgres");
    let help = "run `cargo run -- build fixtures/shop --gateway postgres`";
    let files = Project::files_under(&project.root().join("build/postgres"));
    assert_eq!(Project::files_under(&committed), files, "{help}");
    for file in files {
        let old = std::fs::read_to_string(committed.join(&file)).unwrap();
        assert!(old == project.read(&format!("build/postgres/{file}")), "{file} is stale: {help}");
    }
}

#[test]
fn revenue_adds_up_by_every_route_and_a_second_run_changes_nothing() {
    let tables = [
        "bronze.orders",
        "bronze.customers",
        "bronze.products",
        "silver.sales",
        "silver.customer_history",
        "gold.daily_revenue",
        "gold.customer_value",
        "gold.product_ranking",
    ];
    Project::fixture("shop").on_routes(&Route::SIX, |w| {
        w.run();
        assert_eq!(w.rows("SELECT * FROM bronze.orders"), w.rows("SELECT * FROM raw.orders"));
        let revenue = w.rows(
            "SELECT SUM(o.quantity * p.price) FROM raw.orders AS o
             JOIN bronze.products AS p USING (sku) WHERE o.status <> 'cancelled'",
        );
        for table in ["gold.daily_revenue", "gold.customer_value", "gold.product_ranking"] {
            assert_eq!(w.rows(&format!("SELECT SUM(revenue) FROM {table}")), revenue, "{table}");
        }
        let first = tables.map(|table| w.rows(&format!("SELECT * FROM {table}")));
        assert_eq!(first.each_ref().map(Vec::len), [240, 8, 7, 219, 8, 30, 8, 7]);
        w.run();
        assert_eq!(tables.map(|table| w.rows(&format!("SELECT * FROM {table}"))), first);
    });
}
