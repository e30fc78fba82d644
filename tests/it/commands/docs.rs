//! The files of `vulcanc docs`. What a browser makes of them is tested in `tests/site`.

use super::two_models;
use crate::support::{Outcome, Project, vulcanc};

fn site(project: &Project) -> Vec<String> {
    let files = Project::files_under(&project.root().join("build/docs"));
    files.iter().map(|path| format!("build/docs/{path}")).collect()
}

fn all_text(project: &Project) -> String {
    site(project).iter().map(|path| project.read(path)).collect()
}

#[test]
fn the_same_project_gives_the_same_site() {
    let [one, other] = [(); 2].map(|()| {
        let project = Project::fixture("shop");
        project.vulcanc(&["docs"]).succeeds_with(&["9 models in build/docs/index.html"]);
        all_text(&project)
    });
    assert!(one == other);
}

#[test]
fn only_its_own_stale_files_are_removed() {
    let project = two_models();
    project.vulcanc(&["docs"]).succeeds();
    let first = site(&project);
    let edited = first.iter().find(|path| project.read(path).contains("\"schemas\"")).unwrap();
    let others = [edited, "build/docs/CNAME", "build/docs/static/vulcanc-0123456789abcdef.js"];
    others.iter().for_each(|path| project.write(path, "mine"));

    project.write_model("MODEL (name t.b, kind VIEW);\nSELECT id AS renamed FROM s.a");
    project.vulcanc(&["docs"]).succeeds();
    assert_eq!(others.map(|path| project.read(path)), ["mine"; 3]);
    assert_eq!(site(&project).len(), first.len() + others.len());

    project.write("public/index.html", "mine");
    project.vulcanc(&["docs", "--out", "public"]).fails_with(&["index.html is in the way"]);
    assert_eq!(Project::files_under(&project.root().join("public")), ["index.html"]);
}

#[test]
fn no_secret_and_no_row_reaches_the_site() {
    let config = "\
gateways:
  own:
    connection: {type: postgres, host: hidden-host, password: hidden-password}
variables:
  plain: shown-value
  vendor: \"{{ env_var('VENDOR') }}\"
  s3: {secret_key: hidden-nested}
  salt: \"hidden'quoted@x\"
before_all: [\"SELECT 'hidden-hook'\"]
";
    let python = "import os\nfrom vulcan import macro\n@macro()\ndef own(evaluator):\n    \
                  return repr(os.environ['API_TOKEN'] + os.environ['LOCAL'])\n";
    let project = Project::empty()
        .file("config.yaml", config)
        .file(".env", "LOCAL=hidden-dotenv")
        .file("macros/own.py", python)
        .file("rows.csv", "id\nhidden-row\n")
        .model("MODEL (name s.seed, kind SEED (path '$root/rows.csv'))")
        .model("MODEL (name s.b); SELECT 1 AS \"'hidden-nested'\" FROM \"s3://me:hidden-name@b\"")
        .model(
            "MODEL (name s.a, kind FULL, assertions (forall(criteria := (a <> @salt))));
             CREATE USER MAPPING FOR me SERVER far OPTIONS (password 'hidden-typed');
             SELECT @plain AS a, @vendor AS b, @salt AS c, 'hidden-nested' AS e",
        )
        .model("MODEL (name s.c); SELECT @own() AS d");
    let mut docs = vulcanc();
    docs.envs([("VENDOR", "hidden-variable"), ("API_TOKEN", "hidden-token")]);
    Outcome::of(docs.arg("docs").arg(project.root())).succeeds();
    let text = all_text(&project);
    assert_eq!(text.match_indices("hidden-").chain(text.match_indices("quoted@")).next(), None);
    for shown in ["shown-value", "${VENDOR}", "${salt}", "run_step"] {
        assert!(text.contains(shown), "{shown}");
    }
}

#[test]
fn a_project_that_cannot_be_built_is_still_described() {
    let project = Project::empty()
        .file("config.yaml", "model_defaults: {dialect: clickhouse}")
        .model("MODEL (name s.a, description 'Described all the same'); SELECT 1 AS id");
    project.vulcanc(&["docs"]).succeeds_with(&["does not build for clickhouse"]);
    assert!(all_text(&project).contains("Described all the same"));
}

#[test]
fn a_selection_leaves_only_the_names_of_other_models() {
    let project = two_models()
        .model("MODEL (name s.a, description 'Of a parent'); SELECT 1 AS id")
        .model("MODEL (name s.unrelated); SELECT 1 AS id");
    project.vulcanc(&["docs", "--select", "t.b"]).succeeds_with(&["1 model in"]);
    let text = all_text(&project);
    assert_eq!(
        ["\"s.a\"", "Of a parent", "unrelated"].map(|it| text.contains(it)),
        [true, false, false]
    );
}

#[test]
fn nothing_that_is_computed_from_a_secret_reaches_the_site() {
    let python = "import os\nfrom vulcan import macro\n@macro()\ndef loud(evaluator):\n    \
        return repr(os.environ['API_TOKEN'].upper())\n";
    let by_python = Project::new()
        .file("macros/loud.py", python)
        .file("audits/a.sql", "AUDIT (name loud); SELECT * FROM @this_model WHERE a = @loud()")
        .model("MODEL (name s.inlined, kind EMBEDDED); SELECT @loud /* so */ () AS a")
        .model("MODEL (name s.reader, kind FULL); SELECT a FROM s.inlined")
        .model("MODEL (name s.audited, kind FULL, audits (loud)); SELECT 'a' AS a")
        .model("MODEL (name s.described, description @loud(), tags (kept)); SELECT 1 AS a");
    let variables =
        "variables:\n  salt: hidden-salt\n  loud: \"{{ env_var('API_TOKEN') | upper }}\"\n";
    let by_variables = Project::new()
        .config(variables)
        .model("MODEL (name s.a, tags (kept)); SELECT @EVAL(UPPER(@salt)) AS a")
        .model("MODEL (name s.b); JINJA_QUERY_BEGIN; SELECT 1 AS a -- {{ var('salt') | upper }}\nJINJA_END;")
        .model("MODEL (name s.c); SELECT @loud AS a");
    for (project, withheld) in [(by_python, "of 4 models"), (by_variables, "of 2 models")] {
        let project = project.model("MODEL (name s.plain, kind FULL); SELECT 1 AS a");
        let mut docs = vulcanc();
        docs.env("API_TOKEN", "hidden-token").arg("docs").arg(project.root());
        Outcome::of(&mut docs).succeeds_with(&[withheld]);
        let text = all_text(&project);
        assert!(!text.to_lowercase().contains("hidden-"));
        assert!(text.contains("kept") && text.contains("duckdb/models/s/plain.sql"));
    }
}
