//! What `diff` sees without a warehouse, and how it says it.

use vulcanc::dialect::Engine;

use super::*;

fn shop() -> Project {
    Project::new()
        .config("variables: {rate: 2}\n")
        .file("macros/m.sql", "{% macro shout(text) %}upper({{ text }}){% endmacro %}")
        .file("audits/a.sql", "AUDIT (name small); SELECT * FROM @this_model WHERE a > 1000")
        .file("seeds/codes.csv", (0..100_000).fold("id,code\n".to_owned(), |all, id| all + &format!("{id},code number {id}\n")))
        .model("MODEL (name s.codes, kind SEED (path '../seeds/codes.csv'))")
        .model(&daily("", "a * @rate AS a,\n  b"))
        .model("MODEL (name s.amounts, kind FULL, audits (small), description 'Sums.'); SELECT sum(a) AS a FROM s.daily")
        .model("MODEL (name s.names, kind VIEW);\nJINJA_QUERY_BEGIN;\nSELECT {{ shout('b') }} AS b FROM s.daily\nJINJA_END;")
        .model("MODEL (name s.labels, kind VIEW); SELECT b, code FROM s.names, s.codes")
}

fn replace(project: &Project, path: &str, from: &str, to: &str) {
    let text = project.read(path);
    assert!(text.contains(from), "{path} has no {from}");
    project.write(path, text.replace(from, to));
}

#[test]
fn every_kind_of_edit_is_seen_and_reaches_only_what_reads_it() {
    let edits: [(&str, &str, &str, &[&str]); 8] = [
        ("config.yaml", "rate: 2", "rate: 3", &["s.amounts affected", "s.daily breaking"]),
        ("macros/m.sql", "upper", "lower", &["s.labels affected", "s.names breaking"]),
        ("audits/a.sql", "1000", "2000", &["s.amounts metadata"]),
        (
            "seeds/codes.csv",
            "number 77777\n",
            "number 7\n",
            &["s.codes breaking", "s.labels affected"],
        ),
        ("models/s.amounts.sql", "Sums.", "Totals.", &["s.amounts metadata"]),
        ("models/s.daily.sql", "  b", "  b, 1 AS c", &["s.daily non_breaking"]),
        ("models/s.daily.sql", "FROM src WHERE", "from src\n  where /* why */", &[]),
        (
            "models/s.labels.sql",
            "name s.labels",
            "name s.tags",
            &["s.labels removed", "s.tags added"],
        ),
    ];
    let project = shop();
    for engine in [Engine::Postgres, Engine::DuckDb] {
        project.build(engine).succeeds();
        for (path, from, to, expected) in edits {
            let original = project.read(path);
            replace(&project, path, from, to);
            let old = format!("build/{engine}/manifest.json");
            let report = json(project.vulcanc(&[
                "diff",
                &old,
                "--gateway",
                engine.name(),
                "--format",
                "json",
            ]));
            assert_eq!(categories(&report), expected, "{engine}: {path}");
            project.write(path, original);
        }
    }
}

#[test]
fn the_place_the_zone_and_a_new_model_change_no_other_script() {
    let original = Project::new()
        .model(&daily("", "a"))
        .model("MODEL (name s.child, kind FULL); SELECT a FROM s.daily");
    for engine in [Engine::Postgres, Engine::DuckDb] {
        let (folder, copy) = (format!("build/{engine}"), Project::copy_of(original.root()));
        let files =
            |project: &Project| project.manifest(engine)["files"].as_object().unwrap().clone();
        original.build(engine).succeeds();
        let mut build = vulcanc();
        build
            .args(["build", copy.root().as_str(), "--gateway", engine.name()])
            .env("TZ", "Pacific/Kiritimati");
        Outcome::of(&mut build).succeeds();
        assert_eq!(original.manifest(engine), copy.manifest(engine));

        copy.write_model("MODEL (name a.first, kind FULL); SELECT 1 AS id");
        copy.build(engine).succeeds();
        let (before, after) = (files(&original), files(&copy));
        assert!(
            before.iter().all(|(path, hash)| !path.starts_with("models/") || after[path] == *hash)
        );

        std::fs::rename(
            copy.root().join("models/s.daily.sql"),
            copy.root().join("models/moved.sql"),
        )
        .unwrap();
        let moved =
            copy.vulcanc(&["diff", &folder, "--gateway", engine.name(), "--format", "json"]);
        assert!(categories(&json(moved)).is_empty());
    }
}

/// A project before and after a one-line edit that reaches forty models.
fn far_reaching() -> (Project, Project) {
    let old = Project::new().model(&daily("", "\n  a AS a,\n  b"));
    for number in 0..40 {
        let kind = if number == 30 { "INCREMENTAL_BY_UNIQUE_KEY (unique_key id)" } else { "FULL" };
        old.write_model(&format!(
            "MODEL (name s.child_{number:02}, kind {kind}); SELECT id, a FROM s.daily"
        ));
    }
    let new = Project::copy_of(old.root());
    replace(&new, "models/s.daily.sql", "a AS a", "a * 2 AS a");
    (old, new)
}

#[test]
fn the_report_of_a_one_line_edit_fits_on_one_screen() {
    let (old, new) = far_reaching();
    let report = |flags: &[&str]| new.vulcanc(&[&["diff", old.root().as_str()], flags].concat());
    let text = stdout(report(&[]));
    assert!(text.lines().count() <= 24 && text.lines().all(|line| line.len() <= 80), "{text}");
    insta::assert_snapshot!(text);
    assert!(stdout(report(&["--verbose"])).contains("s.child_39"));
    report(&["--fail-on", "breaking"]).fails_with(&["s.daily"]);
    report(&["--fail-on", "drops-data"]).succeeds();
}

#[test]
fn markdown_keeps_the_users_text_as_text_and_fits_a_comment() {
    let model = |name: &str, text: &str| {
        format!("MODEL (name {name}, kind FULL);\nSELECT '{text}' AS \"<b>|@me_\"")
    };
    let old = Project::new().file("models/odd.sql", model("s.\"a|`b`<i>\"", "plain"));
    let new = Project::new().file("models/odd.sql", model("s.\"a|`b`<i>\"", "\n```\n</details>"));
    let report = || stdout(new.vulcanc(&["diff", old.root().as_str(), "--format", "markdown"]));
    insta::assert_snapshot!(report());

    for number in 0..300 {
        new.write_model(&model(&format!("s.m{number}"), &"a long line of text\n".repeat(200)));
    }
    let long = report();
    assert!(long.len() < 65_536 && long.contains("more edits"), "{}", long.len());
}

#[test]
fn a_commit_is_the_project_as_it_was_in_its_folder_of_the_repository() {
    let repository = Project::empty()
        .file("other.txt", "")
        .file(
            "dw/config.yaml",
            "model_defaults: {dialect: duckdb}\nvariables: {n: \"{{ env_var('DIFF_TEST_N') }}\"}\n",
        )
        .file("dw/models/a.sql", "MODEL (name s.a, kind FULL); SELECT @n AS n, 1 AS id");
    let git = |arguments: &[&str]| {
        let mut command = Command::new("git");
        command.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(arguments);
        Outcome::of(command.current_dir(repository.root())).succeeds()
    };
    for arguments in [&["init"][..], &["add", "."], &["commit", "-m", "First"]] {
        git(arguments);
    }
    repository.write("dw/.env", "DIFF_TEST_N=5\n");
    replace(&repository, "dw/models/a.sql", "1 AS id", "2 AS id");
    let status = git(&["status", "--porcelain"]);

    let inside =
        Outcome::of(vulcanc().args(["diff", "git:HEAD"]).current_dir(repository.root().join("dw")));
    inside.succeeds_with(&["breaking  s.a", "-SELECT '5' AS n, 1 AS id"]);
    repository
        .vulcanc(&["diff", "git:HEAD", "dw", "--var", "n=6"])
        .succeeds_with(&["-SELECT 6", "+SELECT 6"]);
    repository
        .vulcanc(&["diff", "git:HEAD", "git:HEAD", "--project", "dw"])
        .succeeds_with(&["No model changes"]);
    repository.vulcanc(&["diff", "git:HEAD", "git:HEAD"]).fails_with(&["--project"]);
    repository.vulcanc(&["diff", "git:nowhere", "dw"]).fails_with(&["nowhere"]);
    repository.vulcanc(&["diff", "HEAD", "dw"]).fails_with(&["git:REF"]);
    assert_eq!(git(&["status", "--porcelain"]), status);
}

#[test]
fn sides_that_cannot_be_compared_are_explained() {
    let project = Project::new().model(&daily("", "a")).file("junk.json", "{}");
    project.build(Engine::Postgres).succeeds();
    project.build(Engine::DuckDb).succeeds();
    project.write(
        "copy.json",
        format!("\u{feff}{}", project.read("build/duckdb/manifest.json").replace('\n', "\r\n")),
    );
    project.vulcanc(&["diff", "copy.json", "build/duckdb"]).succeeds_with(&["No model changes"]);
    project
        .vulcanc(&["diff", "build/duckdb", "copy.json", "--sql"])
        .fails_with(&["needs the scripts"]);
    project.vulcanc(&["diff", "build/postgres", "build/duckdb"]).fails_with(&["one dialect"]);
    project.vulcanc(&["diff", "junk.json"]).fails_with(&["not a vulcanc manifest"]);
    project.vulcanc(&["diff", "duckdb:absent.duckdb"]).fails_with(&["there is no database"]);
    assert!(!project.root().join("absent.duckdb").exists());
}
