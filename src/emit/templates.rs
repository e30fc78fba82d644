//! The SQL under `templates/`. A dialect's folder adds to the shared templates, or overrides them.

use std::sync::LazyLock;

use minijinja::syntax::SyntaxConfig;
use minijinja::{AutoEscape, Environment, Value};

use super::{bind, text};
use crate::dialect::Engine;
use crate::manifest::LEDGER_VERSION;

macro_rules! embed {
    ($folder:literal: $($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../templates/", $folder, $name)))),*]
    };
}

type Folder = &'static [(&'static str, &'static str)];

const SHARED: Folder = embed!("":
    "audit.sql", "heading.sql", "offenders.sql", "projection.sql", "rows.sql", "window.sql",
    "prepared.sql", "prune.sql", "rehearsal/progress.sql", "rows_compared.sql",
    "writes/append.sql", "writes/partition.sql", "writes/replace.sql", "writes/scd2.sql",
    "writes/time_range.sql", "writes/unique_key.sql",
);

const POSTGRES: Folder = embed!("postgres/":
    "assertions.sql", "checks.sql", "declare.sql", "hooks.sql", "model.sql", "procedure.sql",
    "procedures.sql", "routines.sql", "run.psql", "run.sql", "script.sql", "seed.sql", "setup.sql",
    "spelling.sql", "statements.sql", "setup/checks.sql", "setup/driver.sql", "setup/guard.sql",
    "setup/ledger.sql", "setup/publish.sql", "setup/schedule.sql", "setup/tables.sql",
    "setup/types.sql", "setup/version.sql", "setup/views.sql", "setup/windows.sql",
    "migration/begin.sql", "migration/drop.sql", "migration/finish.sql", "migration/prepare.sql",
    "migration/whole.sql", "setup/migrations.sql",
    "migration/progress.sql", "migration/retire.sql", "rehearsal/batch.sql", "rehearsal/open.sql",
);

const DUCKDB: Folder = embed!("duckdb/":
    "assertions.sql", "checks.sql", "declare.sql", "hooks.sql", "model.sql", "routines.sql",
    "run.sql", "script.sql", "seed.sql", "setup.sql", "spelling.sql", "statements.sql",
    "variables.sql", "setup/batches.sql", "setup/guard.sql", "setup/ledger.sql",
    "setup/publish.sql", "setup/variables.sql", "setup/windows.sql",
    "migration/begin.sql", "migration/drop.sql", "migration/finish.sql", "migration/prepare.sql",
    "migration/whole.sql", "setup/migrations.sql", "migration/absorb.sql",
    "migration/progress.sql", "migration/retire.sql", "rehearsal/batch.sql", "rehearsal/open.sql",
);

/// The engines that a bundle can be built for.
pub const TARGETS: [Engine; 2] = [Engine::Postgres, Engine::DuckDb];

pub fn render(engine: Engine, name: &str, context: Value) -> String {
    let rendered =
        environment(engine).get_template(name).and_then(|template| template.render(context));
    rendered.unwrap_or_else(|error| panic!("a built-in template is broken: {error:#}"))
}

pub fn exists(engine: Engine, name: &str) -> bool {
    environment(engine).get_template(name).is_ok()
}

pub fn value(data: &impl serde::Serialize) -> Value {
    minijinja::value::Serde(data).into()
}

fn environment(engine: Engine) -> &'static Environment<'static> {
    static FOR_POSTGRES: LazyLock<Environment> = LazyLock::new(|| load(Engine::Postgres, POSTGRES));
    static FOR_DUCKDB: LazyLock<Environment> = LazyLock::new(|| load(Engine::DuckDb, DUCKDB));
    match engine {
        Engine::DuckDb => &FOR_DUCKDB,
        _ => &FOR_POSTGRES,
    }
}

fn load(engine: Engine, own: Folder) -> Environment<'static> {
    let mut environment = Environment::new();
    let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
    environment.set_syntax(syntax.expect("the default delimiters are valid"));
    environment.add_global("ledger_version", LEDGER_VERSION);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.add_filter("literal", move |text: Option<&str>| {
        text.map_or_else(|| "NULL".into(), |text| engine.string(text))
    });
    environment.add_filter("name", move |name: &str| engine.identifier(name).into_owned());
    environment.add_filter("quoted", move |name: &str| engine.quoted(name));
    environment.add_filter("comment", text::one_line);
    environment.add_filter("dollar", text::dollar_quoted);
    environment.add_filter("to_char", text::to_char_format);
    environment.add_filter("over", move |query: &str, examined: &str| {
        bind::this_model(query, examined, engine)
    });
    if engine == Engine::DuckDb {
        environment.add_filter("statement", bind::duckdb_statement);
        environment.add_filter("variables", |sql: &str| value(&bind::duckdb_variables(sql)));
    } else {
        environment.add_filter("statement", bind::postgres_statement);
    }
    for (name, source) in SHARED.iter().chain(own) {
        environment
            .add_template(name, source)
            .unwrap_or_else(|error| panic!("a built-in template is broken: {error:#}"));
    }
    environment
}
