//! The SQL under `templates/`. A dialect's folder adds to the shared templates, or overrides them.

use std::error::Error;

use minijinja::syntax::SyntaxConfig;
use minijinja::{AutoEscape, Environment, State, Value};

use super::{bind, routine, scoping, statements, text};
use crate::assets::{self, Templates};
use crate::bundle;
use crate::dialect::{Engine, PerEngine};
use crate::manifest::LEDGER_VERSION;
use crate::resolve::{mend_spelling_in, names_bare_table};
use crate::sql::{TableName, emoji};

pub fn render(engine: Engine, name: &str, context: Value) -> String {
    let rendered =
        environment(engine).get_template(name).and_then(|template| template.render(context));
    let text = rendered.unwrap_or_else(|error| {
        let causes = std::iter::successors(Some(&error as &dyn Error), |&it| it.source());
        panic!("a built-in template is broken: {}", causes.last().unwrap_or(&error))
    });
    match engine {
        Engine::Spark => emoji::escaped(text),
        Engine::Databricks => emoji::unescaped(text),
        _ => text,
    }
}

pub fn exists(engine: Engine, name: &str) -> bool {
    source(engine, name).is_some()
}

pub fn value(data: &impl serde::Serialize) -> Value {
    minijinja::value::Serde(data).into()
}

fn environment(engine: Engine) -> &'static Environment<'static> {
    static ENVIRONMENTS: PerEngine<Environment> = PerEngine::new(load);
    ENVIRONMENTS.get(engine)
}

fn source(engine: Engine, name: &str) -> Option<String> {
    let family = engine.can().family;
    let like = (engine == Engine::Databricks).then_some("spark");
    let folders = [Some(engine.name()), like, family, family.and(Some("portable"))];
    let paths = folders.into_iter().flatten().map(|folder| format!("{folder}/{name}"));
    paths.chain([name.to_owned()]).find_map(|path| assets::text::<Templates>(&path))
}

fn load(engine: Engine) -> Environment<'static> {
    let mut environment = Environment::new();
    let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
    environment.set_syntax(syntax.expect("the default delimiters are valid"));
    environment.add_global("ledger_version", LEDGER_VERSION);
    environment.add_global("engine", engine.name());
    environment.add_global("can", value(engine.can()));
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    // Nearly every value is text, which needs no formatting.
    environment.set_formatter(|out, state, value| match value.as_str() {
        Some(text) => Ok(out.write_str(text)?),
        None => minijinja::escape_formatter(out, state, value),
    });
    environment.add_filter("literal", move |text: Option<&str>| {
        text.map_or_else(|| "NULL".into(), |text| engine.string(text))
    });
    environment.add_filter("name", move |name: &str| engine.identifier(name).into_owned());
    environment.add_filter("quoted", move |name: &str| engine.quoted(name));
    environment.add_filter("hex", |text: &str| const_hex::encode(text));
    environment.add_filter("comment", text::one_line);
    environment.add_filter("dollar", text::dollar_quoted);
    environment.add_filter("to_char", text::to_char_format);
    environment.add_filter("over", move |query: &str, examined: &str| {
        bind::this_model(query, examined, engine)
    });
    environment.add_filter("instead_of", move |query: &str, table: &str, examined: &str| {
        bind::instead_of(query, table, examined, engine)
    });
    environment.add_filter("place", move |sql: &str, suffix: Option<&str>| {
        let mut name = TableName::from_sql(sql, engine)?;
        name.table += suffix.unwrap_or_default();
        let (sql, TableName { catalog, schema, table }) = (name.sql(engine), name);
        Some(minijinja::context! { sql, catalog, schema, table })
    });
    environment.add_filter("slug", text::slug);
    environment.add_filter("time_format", |format: &str, fields: Value, quote: &str| {
        let field =
            |letter: char| Some(fields.get_attr(&letter.to_string()).ok()?.as_str()?.into());
        text::time_format(format, field, quote)
    });
    environment.add_filter("bind", move |state: &mut State, sql: &str, spell: Value| {
        bind::spelt(sql, engine, |used| Ok(spell.call(state, &[value(&used)])?.to_string()))
    });
    environment.add_filter("time_variables", move |sql: &str| value(&bind::uses(sql, engine)));
    add_procedural_filters(&mut environment, engine);
    if engine == Engine::DuckDb {
        environment.add_filter("statement", bind::duckdb_statement);
        environment.add_filter("variables", |sql: &str, windowed: bool| {
            value(&bind::duckdb_variables(sql, windowed))
        });
    } else {
        environment.add_filter("statement", bind::postgres_statement);
    }
    environment.set_loader(move |name| Ok(source(engine, name)));
    environment
}

fn add_procedural_filters(environment: &mut Environment, engine: Engine) {
    environment.add_filter("digest", |name: &str| bundle::hash(name)[..16].to_owned());
    environment.add_filter("json", |data: Value| serde_json::json!(data).to_string());
    environment.add_filter("for_binding", move |sql: &str| bind::for_binding(sql, engine));
    environment.add_filter("lower_routine", move |state: &mut State, sql: &str, spell: Value| {
        routine::lower(sql, engine, |part| Ok(spell.call(state, &[value(&part)])?.to_string()))
            .map_err(|error: minijinja::Error| error)
    });
    environment.add_filter("statements", move |sql: &str| value(&statements::split(sql, engine)));
    environment.add_filter("changes_rows", move |sql: &str| statements::changes_rows(sql, engine));
    environment.add_filter("plain_index", move |sql: &str| statements::plain_index(sql, engine));
    environment.add_filter("column_names", move |sql: &str, table: Option<&str>| {
        statements::column_names(sql, table, engine)
    });
    environment.add_filter("mended", move |sql: String| mend_spelling_in(sql, engine));
    environment.add_filter("recursion", move |sql: &str| value(&scoping::recursion(sql, engine)));
    environment.add_filter("unshadowed", move |examined: &str, check: &str| {
        scoping::unshadowed(examined, check, engine)
    });
    environment.add_filter("unquoted", move |sql: &str| statements::unquoted(sql, engine));
    environment.add_filter("names_bare_table", move |sql: &str| names_bare_table(sql, engine));
}
