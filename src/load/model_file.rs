//! A file under `models/`: its MODEL block, its statements and its inline audits.

use std::cell::RefCell;
use std::sync::Arc;

use camino::Utf8Path;
use indexmap::IndexMap;

use super::header::{self, Block, MODEL_KEYS, Value};
use super::notice::Unused;
use super::script::{self, Header, Item, Role};
use super::{Loader, audit};
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::dialect::Dialect;
use crate::project::{Body, Kind, Model, SEED_MARKER, Template, Variables};
use crate::source::Span;
use crate::sql::{Lexer, Sql, TableName};

/// One model for each blueprint. A file of nothing but comments holds none.
pub fn read(loader: &Loader, sql: &Sql, found: &RefCell<Diagnostics>) -> Result<Vec<Model>> {
    let dialect = loader.settings.config.dialect;
    let mut items = script::items(sql, dialect)?.into_iter().peekable();
    let header = match items.next_if(|item| matches!(item, Item::Model(_))) {
        Some(Item::Model(header)) => header,
        _ => match items.peek() {
            None => return Ok(Vec::new()),
            Some(first) => implied_header(loader, first.span())?,
        },
    };
    let own = MODEL_KEYS.parse(&header.properties, found);
    let no_blueprint = IndexMap::new();
    let block =
        loader.block(&own, &header.keyword, header.properties.dialect(), &no_blueprint, found);
    if block.written("signals").is_some() {
        loader.unused.add(Unused::Signals);
    }
    let body = block.keep(body(&block, items));
    let blueprints = header::blueprints(&block)?;
    let bodies = std::iter::repeat_n(body, blueprints.len());
    // `collect` would make room for four, and a model is large.
    let mut models = Vec::with_capacity(blueprints.len());
    models.extend(blueprints.into_iter().zip(bodies).filter_map(|(blueprint, body)| {
        let scope = crate::expand::Header { blueprint: &blueprint, ..block.scope };
        let mut model = model(loader, &Block { scope, ..block }, body)?;
        model.docs.description = model.docs.description.or_else(|| header.comments.clone());
        model.body.blueprint = blueprint;
        Some(model)
    }));
    Ok(models)
}

/// Where names are inferred, a file needs no MODEL block.
fn implied_header(loader: &Loader, keyword: Span) -> Result<Header> {
    if !loader.settings.infer_names {
        return Err(Diagnostic::error("a model's file must start with a MODEL block")
            .at(&keyword)
            .help("add `MODEL (name schema.table);`, or list the file under `ignore_patterns`"));
    }
    let properties = Value::new(Sql::generated("", &keyword), loader.settings.config.dialect)?;
    Ok(Header { keyword, properties, comments: None })
}

/// Sorts the statements into those before the query, the query, and those after it.
fn body(block: &Block, items: impl Iterator<Item = Item>) -> Result<Body> {
    let mut body = Body::default();
    let mut virtual_block: Option<Span> = None;
    let mut items = items.peekable();
    while let Some(item) = items.next() {
        match item {
            Item::Model(second) => {
                return Err(Diagnostic::error("a file holds one MODEL block")
                    .at(&second.keyword)
                    .help("move this model to a file of its own"));
            }
            Item::Audit(header) => body.audits.push(audit::inline(block, &header, &mut items)?),
            Item::VirtualBegin(span) => virtual_block = Some(span),
            Item::VirtualEnd(span) if virtual_block.take().is_none() => {
                return Err(
                    Diagnostic::error("no ON_VIRTUAL_UPDATE_BEGIN stands before this").at(&span)
                );
            }
            Item::VirtualEnd(_) => {}
            Item::Statement(Role::Definition, definition) => body.definitions.push(definition.text),
            Item::Statement(_, statement) if virtual_block.is_some() => {
                body.on_virtual_update.push(statement);
            }
            Item::Statement(role, statement) => place(&mut body, role, statement)?,
        }
    }
    if let Some(begin) = virtual_block {
        let error = Diagnostic::error("this block is never closed").at(&begin);
        return Err(error.help("end it with `ON_VIRTUAL_UPDATE_END;`"));
    }
    Ok(body)
}

fn place(body: &mut Body, role: Role, statement: Template) -> Result<()> {
    match (&body.query, role) {
        (None, Role::Query) => body.query = Some(statement),
        (Some(first), Role::Query) => {
            return Err(Diagnostic::error("a model has one query, and this is a second")
                .at(&script::first_word(&statement))
                .label(&script::first_word(first), "the first is here")
                .help("look for a stray semicolon between the two"));
        }
        (None, _) => body.pre_statements.push(statement),
        (Some(_), _) => body.post_statements.push(statement),
    }
    Ok(())
}

/// `None` where the model is disabled, or so broken that it has no name.
fn model(loader: &Loader, block: &Block, body: Option<Body>) -> Option<Model> {
    let gateway = block.read("gateway", |value| gateway(loader, value)).flatten();
    let dialect = block.read("dialect", dialect).unwrap_or(block.scope.dialect);
    let scope = crate::expand::Header { dialect, gateway: gateway.as_ref(), ..block.scope };
    let block = &Block { scope, ..*block };
    if !block.flag("enabled", true) {
        return None;
    }
    let (name, span) = block.keep(name(loader, block))?;
    let (Some((kind, seed_columns)), Some(body)) = (header::kind(loader, block), body) else {
        return Some(Model::failed(name, span, dialect));
    };
    let mut model = header::model(loader, block, name, span, kind);
    model.columns = seed_columns.unwrap_or(model.columns);
    model.body = Body { assertions: model.body.assertions, gateway: gateway.clone(), ..body };
    if matches!(model.kind, Kind::Seed(_)) {
        part_at_seed_marker(&mut model);
    }
    if block.keep(settle_query(block, &mut model)).is_none() {
        return Some(Model::failed(model.name, model.span, dialect));
    }
    if !matches!(model.kind, Kind::Embedded | Kind::External) {
        let (body, defaults) = (&mut model.body, &loader.settings.statements);
        body.pre_statements.splice(0..0, defaults.pre_statements.iter().cloned());
        body.post_statements.splice(0..0, defaults.post_statements.iter().cloned());
        body.on_virtual_update.splice(0..0, defaults.on_virtual_update.iter().cloned());
    }
    Some(model)
}

pub fn dialect(value: &Value) -> Result<Dialect> {
    value.text()?.parse().map_err(|error: Diagnostic| error.at(&value.span()))
}

fn gateway(loader: &Loader, value: &Value) -> Result<Option<(String, Arc<Variables>)>> {
    let name = value.text()?.to_lowercase();
    if name == loader.settings.config.gateway {
        return Ok(None);
    }
    let gateways = &loader.settings.gateway_variables;
    let variables = gateways.get(&name).ok_or_else(|| {
        let error = Diagnostic::error(format!("the config has no gateway `{name}`"));
        error.at(&value.span()).suggest(&name, gateways.keys())
    })?;
    loader.unused.add(Unused::OtherGateways);
    Ok(Some((name, Arc::clone(variables))))
}

fn name(loader: &Loader, block: &Block) -> Result<(TableName, Span)> {
    let settings = loader.settings;
    let (name, span) = match block.written("name") {
        Some(written) => (header::name(block, written)?, written.span()),
        None if settings.infer_names => {
            (inferred_name(&block.span.file.path, block.scope.dialect), block.span.clone())
        }
        None => {
            return Err(Diagnostic::error("this model has no name").at(block.span).help(
                "add `name schema.table`, or set `model_naming: {infer_names: true}` in the config",
            ));
        }
    };
    Ok((settings.config.canonical(name), span))
}

/// The last three parts of the path under `models/`.
fn inferred_name(path: &Utf8Path, dialect: Dialect) -> TableName {
    let path = path.with_extension("");
    let below_models = path.strip_prefix("models").unwrap_or(&path);
    let mut parts = below_models.iter().rev().map(|part| dialect.table_part(part, false));
    TableName {
        table: parts.next().unwrap_or_default(),
        schema: parts.next(),
        catalog: parts.next(),
    }
}

/// Seeds and external tables have no query, and every other kind has one: failing all else, the
/// macro call that is the file's last statement.
fn settle_query(block: &Block, model: &mut Model) -> Result<()> {
    let body = &mut model.body;
    let needed = !matches!(model.kind, Kind::Seed(_) | Kind::External);
    match (&body.query, body.pre_statements.as_slice()) {
        (Some(query), _) if !needed => {
            let message =
                format!("this query is never run, as the model's kind is {}", model.kind.name());
            let warning = Diagnostic::warning(message).at(&script::first_word(query));
            block.report(warning.help("remove it; `columns (…)` sets the names and types"));
            body.query = None;
            Ok(())
        }
        (None, [.., last]) if needed && script::first_word(last).text().starts_with('@') => {
            body.query = body.pre_statements.pop();
            Ok(())
        }
        (None, [.., last]) if needed => {
            let word = script::first_word(last);
            let error = Diagnostic::error(format!("`{}` has no query", model.name));
            Err(error.label(&word, "this is not a query").suggest(word.text(), ["SELECT", "WITH"]))
        }
        (None, []) if needed => Err(Diagnostic::error(format!("`{}` has no query", model.name))
            .at(&model.span)
            .help("add a SELECT after the MODEL block")),
        _ => Ok(()),
    }
}

fn part_at_seed_marker(model: &mut Model) {
    let is_marker = |statement: &Template| {
        let text = statement.text.as_str();
        let code = Lexer::new(text, model.dialect.engine).code();
        String::from_iter(code.map(|token| token.text(text))).eq_ignore_ascii_case(SEED_MARKER)
    };
    let Body { pre_statements, post_statements, has_seed_marker, .. } = &mut model.body;
    if let Some(at) = pre_statements.iter().position(is_marker) {
        post_statements.splice(0..0, pre_statements.drain(at..).skip(1));
        *has_seed_marker = true;
    }
}
