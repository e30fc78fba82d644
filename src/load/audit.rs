//! `AUDIT` blocks: in files of their own, inline in a model's, or standing alone in the graph.

use std::cell::RefCell;
use std::iter::Peekable;

use indexmap::IndexMap;

use super::header::{self, Block, Keys};
use super::script::{self, Header, Item, Role};
use super::{Loader, model_file};
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::project::{Audit, Kind, Model, Template};
use crate::sql::{Lexer, Sql, THIS_MODEL};

const KEYS: Keys = Keys {
    owner: "AUDIT",
    known: &[
        &[
            "name",
            "dialect",
            "blocking",
            "skip",
            "defaults",
            "standalone",
            "formatting",
            "dimension",
        ],
        &["description", "owner", "tags", "depends_on", "cron", "start", "end", "stamp"],
    ],
};

#[derive(Default)]
pub struct Defined {
    pub callable: Vec<Audit>,
    /// Those of them that also run by themselves.
    pub standalone: Vec<Model>,
}

/// The audits in one file under `audits/`.
pub fn read(loader: &Loader, sql: &Sql, found: &RefCell<Diagnostics>) -> Result<Defined> {
    let mut items = script::items(sql, loader.settings.config.dialect)?.into_iter().peekable();
    let mut defined = Defined::default();
    let no_blueprint = IndexMap::new();
    while let Some(item) = items.next() {
        let Item::Audit(header) = item else {
            let help = "each audit is `AUDIT (name …);` and then one query";
            return Err(Diagnostic::error("expected an AUDIT block here")
                .at(&item.span())
                .help(help));
        };
        let own = KEYS.parse(&header.properties, found);
        let block =
            loader.block(&own, &header.keyword, header.properties.dialect(), &no_blueprint, found);
        let audit = audit(&block, &mut items)?;
        if block.flag("standalone", false) {
            defined.standalone.extend(standalone(loader, &block, audit.clone())?);
        }
        defined.callable.push(audit);
    }
    Ok(defined)
}

/// An audit in a model's file, whose query is next in `items`.
pub fn inline(
    model: &Block,
    header: &Header,
    items: &mut Peekable<impl Iterator<Item = Item>>,
) -> Result<Audit> {
    let own = KEYS.parse(&header.properties, model.found);
    let scope = crate::expand::Header { dialect: header.properties.dialect(), ..model.scope };
    let block = Block { own: &own, span: &header.keyword, scope, ..*model };
    if block.flag("standalone", false) {
        let error = Diagnostic::error("a standalone audit cannot be part of a model's file");
        return Err(error.at(&header.keyword).help("move it to a file under `audits/`"));
    }
    audit(&block, items)
}

fn audit(block: &Block, items: &mut Peekable<impl Iterator<Item = Item>>) -> Result<Audit> {
    let block = Block { defaults: &[], ..*block };
    let name = block.written("name").ok_or_else(|| {
        Diagnostic::error("this audit has no name").at(block.span).help("add `name my_check`")
    })?;
    let (definitions, query) = statements(&block, items)?;
    let defaults = block.written("defaults").map(header::named_values).transpose()?;
    Ok(Audit {
        name: block.expand(name)?.text()?.to_lowercase(),
        span: name.span(),
        dialect: block.read("dialect", model_file::dialect).unwrap_or(block.scope.dialect),
        blocking: block.flag("blocking", !block.flag("standalone", false)),
        skip: block.flag("skip", false),
        defaults: defaults.into_iter().flatten().map(|(key, value)| (key.name, value)).collect(),
        definitions,
        query,
    })
}

/// Any `@DEF`s, and then the query.
fn statements(
    block: &Block,
    items: &mut Peekable<impl Iterator<Item = Item>>,
) -> Result<(Vec<Sql>, Template)> {
    let mut definitions = Vec::new();
    while let Some(Item::Statement(role, statement)) =
        items.next_if(|item| matches!(item, Item::Statement(..)))
    {
        let word = script::first_word(&statement);
        match role {
            Role::Definition => definitions.push(statement.text),
            Role::Other if !word.text().starts_with('@') => {
                return Err(Diagnostic::error("expected the audit's query here").at(&word));
            }
            Role::Query | Role::Other => return Ok((definitions, statement)),
        }
    }
    let help = "add a SELECT that returns the offending rows";
    Err(Diagnostic::error("this audit has no query").at(block.span).help(help))
}

fn standalone(loader: &Loader, block: &Block, audit: Audit) -> Result<Option<Model>> {
    if let Some(blocking) = block.written("blocking").filter(|_| audit.blocking) {
        return Err(Diagnostic::error(
            "a standalone audit belongs to no model, so it cannot block one",
        )
        .at(&blocking.span())
        .help("remove `blocking`, or call the audit from a model's `assertions`"));
    }
    let query = &audit.query.text;
    let mut tokens = Lexer::new(query.as_str(), audit.dialect.engine);
    if let Some(this) = tokens.find(|token| token.is(query.as_str(), THIS_MODEL)) {
        block.report(
            Diagnostic::warning(
                "this audit cannot stand alone, and runs only for models that call it",
            )
            .label(&query.span(this.range()), "this needs a model")
            .help("name the table here, or remove `standalone true`"),
        );
        return Ok(None);
    }
    let name =
        header::Value::new(Sql::generated(&audit.name, &audit.span), audit.dialect)?.table()?;
    let mut model = header::model(loader, block, name, audit.span, Kind::Audit);
    model.dialect = audit.dialect;
    model.body.query = Some(audit.query);
    model.body.definitions = audit.definitions;
    model.body.blueprint = audit.defaults;
    Ok(Some(model).filter(|_| !audit.skip))
}
