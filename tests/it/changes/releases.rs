//! What an earlier release wrote stays valid. The files of `release_0_1` came from that release's
//! binary, and must never be written again by a later one.

use camino::Utf8Path;

use super::*;

const UNCHANGED: &[&str] = &["No model changes"];

fn first_release() -> Project {
    let tests = Utf8Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it");
    Project::copy_of(&tests.join("changes/release_0_1"))
}

#[test]
fn a_manifest_of_the_first_release_shows_no_change() {
    first_release().vulcanc(&["diff", "manifest.json", "."]).succeeds_with(UNCHANGED);
}

#[test]
fn a_warehouse_of_the_first_release_is_loaded_further() {
    first_release().on_routes(&[DuckDbScript, DuckDbRunner], |w| {
        let dump = w.project().read("warehouse.sql");
        w.execute(&dump);
        diff(w, &[]).succeeds_with(UNCHANGED);

        // The first day is outside the lookback, so this stays unless it is loaded again.
        w.execute("UPDATE post.daily SET parcels = 9 WHERE day = '2030-03-01'");
        w.run_at(LATER);
        w.expect(
            "SELECT day, parcels FROM post.daily",
            &["2030-03-01|9", "2030-03-02|1", "2030-03-03|1"],
        );
        w.expect("SELECT count(*) FROM _vulcan.migrations", &["0"]);
    });
}
