//! Gives each table in a query its name in the warehouse, and inlines embedded models.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::shape::casts;
use crate::compile::Analysis;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::dialect::Engine;
use crate::emit::templates;
use crate::manifest::PRODUCTION;
use crate::project::{Kind, ModelId};
use crate::resolve::{Query, TableUse, mend_spelling};
use crate::sql::{Lexer, Sql, TableName, Token, TokenKind, code_tokens};

/// Embedded models that read each other twice over double at every level.
const MAX_INLINED_BYTES: usize = 8 << 20;

pub struct Linker<'a> {
    pub analysis: &'a Analysis,
    pub engine: Engine,
    /// By [`ModelId`].
    pub(super) selected: Vec<bool>,
    /// Each embedded model's query, linked.
    inlined: FxHashMap<ModelId, Inlined>,
    by_name: OnceLock<FxHashMap<TableName, ModelId>>,
}

struct Inlined {
    text: String,
    /// The one-part table names in it, which a reader's CTE could capture.
    bare_names: Vec<String>,
}

impl<'a> Linker<'a> {
    pub fn new(
        analysis: &'a Analysis,
        engine: Engine,
        selection: Option<&[ModelId]>,
        found: &mut Diagnostics,
    ) -> Self {
        let mut selected = vec![selection.is_none(); analysis.project.models.len()];
        selection.into_iter().flatten().for_each(|id| selected[id.0] = true);
        let (inlined, by_name) = Default::default();
        let mut linker = Self { analysis, engine, selected, inlined, by_name };
        for &id in &analysis.resolution.order {
            if let (Kind::Embedded, Some(query)) =
                (&analysis.project[id].kind, &analysis.resolution[id].query)
            {
                let inlined = linker.inline(id, query, found);
                linker.inlined.insert(id, inlined);
            }
        }
        linker
    }

    fn inline(&self, id: ModelId, query: &Query, found: &mut Diagnostics) -> Inlined {
        let model = &self.analysis.project[id];
        let mut text = self.query(query, found);
        if !model.columns.is_empty() {
            let context =
                minijinja::context! { query => text, casts => templates::value(&casts(self, id)) };
            text = templates::render(self.engine, "projection.sql", context);
        }
        if text.len() > MAX_INLINED_BYTES {
            let message = format!(
                "`{}` is larger than 8 MiB once its embedded parents are inlined",
                model.name
            );
            found.push(Diagnostic::error(message).at(&model.span).help("make one of them a VIEW"));
            text.clear();
        }
        let mut bare_names: Vec<_> =
            query.tables.iter().flat_map(|table| self.bare_names(table)).collect();
        bare_names.sort();
        bare_names.dedup();
        Inlined { text, bare_names }
    }

    fn bare_names(&self, table: &TableUse) -> Vec<String> {
        match table.model.and_then(|id| self.inlined.get(&id)) {
            Some(inlined) => inlined.bare_names.clone(),
            None => Vec::from_iter(
                Some(self.name_of(table))
                    .filter(|name| name.schema.is_none())
                    .map(|name| name.table),
            ),
        }
    }

    pub fn environment(&self) -> Option<&'a str> {
        let config = &self.analysis.project.config;
        // A LeapSQL environment chooses a target, and renames nothing.
        let renames = !config.is_leapsql();
        Some(config.environment.as_str()).filter(|&name| renames && name != PRODUCTION)
    }

    /// A model's table. Outside production, models that are not selected are read from production.
    pub fn table(&self, id: ModelId) -> TableName {
        let model = &self.analysis.project[id];
        let mut name = model.name.clone();
        let own = self.selected[id.0] && !model.kind.is_external();
        if let Some(environment) = self.environment().filter(|_| own) {
            let on_table = self.analysis.project.config.suffixes_tables;
            let part = name.schema.as_mut().filter(|_| !on_table).unwrap_or(&mut name.table);
            *part = format!("{part}__{}", model.dialect.table_part(environment, false));
        }
        name
    }

    /// An external table keeps the author's name, less a catalog that is the connection's own.
    fn name_of(&self, table: &TableUse) -> TableName {
        let project = &self.analysis.project;
        match table.model.filter(|&id| !project[id].kind.is_external()) {
            Some(id) => self.table(id),
            None => project.config.canonical(table.name.clone()),
        }
    }

    pub fn query(&self, query: &Query, found: &mut Diagnostics) -> String {
        self.link(&query.sql, &query.tables, found)
    }

    pub fn link(&self, sql: &Sql, tables: &[TableUse], found: &mut Diagnostics) -> String {
        let mut edits = super::coercion::edits(self, sql, tables);
        for table in tables {
            let (mut text, renamed) = match table.model.and_then(|id| self.inlined.get(&id)) {
                Some(inlined) => {
                    found.extend(self.captured(sql, table, inlined));
                    (format!("(\n{}\n)", inlined.text), true)
                }
                None => match self.name_of(table) {
                    name if name == table.name => continue,
                    name => (name.sql(self.engine), name.table != table.name.table),
                },
            };
            if renamed && !table.aliased {
                text = format!("{text} AS {}", self.engine.identifier(&table.name.table));
            }
            edits.push(sql.edit(table.range.clone(), text));
        }
        let linked = if edits.is_empty() { sql } else { &sql.splice(edits) };
        mend_spelling(linked, self.engine).as_str().trim().to_owned()
    }

    /// Outside production, a hook's references to models mean the environment's tables.
    pub fn statement(&self, sql: &Sql) -> Sql {
        self.statement_naming(sql).0
    }

    /// The linked statement, and the models that it names.
    pub fn statement_naming(&self, sql: &Sql) -> (Sql, Vec<ModelId>) {
        let text = sql.as_str();
        let tokens = code_tokens(text, self.engine);
        let project = &self.analysis.project;
        let part = |token: &Token| {
            token.name(text).map(|(name, quoted)| project.config.dialect.table_part(&name, quoted))
        };
        let model = |name: &[Token]| {
            let parts = name.iter().step_by(2).map(part).collect::<Option<_>>()?;
            let written = TableName::from_parts(parts)?;
            let canonical = project.config.canonical(written.clone());
            let names = || project.ids().map(|id| (project[id].name.clone(), id)).collect();
            let id = *self.by_name.get_or_init(names).get(&canonical)?;
            Some((id, written, name[0].start()..name[name.len() - 1].end()))
        };
        let (mut edits, mut named) = (Vec::new(), Vec::new());
        for name in tokens.chunk_by(|a, b| a.kind == TokenKind::Dot || b.kind == TokenKind::Dot) {
            let found = [5, 3, 1].into_iter().find_map(|length| model(name.get(..length)?));
            let Some((id, written, range)) = found else { continue };
            named.push(id);
            // A bare word may as well be a column, so it is left as it is.
            let table = self.table(id);
            if written.schema.is_some() && table != written {
                edits.push(sql.edit(range, table.sql(self.engine)));
            }
        }
        (mend_spelling(&sql.splice(edits), self.engine).into_owned(), named)
    }

    fn captured(&self, sql: &Sql, table: &TableUse, inlined: &Inlined) -> Option<Diagnostic> {
        inlined.bare_names.first()?;
        let text = sql.as_str();
        let tokens: Vec<_> = Lexer::new(text, self.engine)
            .code()
            .take_while(|token| token.start() < table.range.start)
            .collect();
        let dialect = self.analysis.project.config.dialect;
        let cte = tokens
            .windows(3)
            .enumerate()
            .find(|(index, words)| {
                let closed = || crate::sql::closer(&tokens, index + 2) + 1 < tokens.len();
                let name =
                    words[0].name(text).map(|(name, quoted)| dialect.table_part(&name, quoted));
                words[1].is(text, "as")
                    && words[2].is(text, "(")
                    && name.is_some_and(|name| inlined.bare_names.contains(&name))
                    && closed()
            })?
            .1[0];
        let message = format!(
            "this CTE would hide the table `{}` from the embedded model `{}`",
            cte.text(text),
            table.name
        );
        Some(
            Diagnostic::error(message)
                .at(&sql.span(cte.range()))
                .help("rename the CTE, or give the table its schema"),
        )
    }
}
