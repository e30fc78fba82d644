//! What a LeapSQL file says of itself: its frontmatter, and the older `-- @config(…)` pragmas.

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Dialect;
use crate::load::header::{Keys, Value};
use crate::load::script;
use crate::load::yaml::{self, Data, Node};
use crate::project::{Named, Syntax, Template};
use crate::source::{SourceFile, Span};
use crate::sql::{Lexer, Sql, TableName, TokenKind};

const OPEN: &str = "/*---";
const CLOSE: &str = "---*/";

pub const KEYS: Keys = Keys {
    owner: "frontmatter",
    known: &[&[
        "name",
        "schema",
        "materialized",
        "unique_key",
        "description",
        "owner",
        "tags",
        "meta",
        "tests",
    ]],
};

pub struct Parts {
    /// The frontmatter's fields, with any pragma's laid over them.
    pub fields: Node,
    pub imports: Vec<(TableName, Span)>,
    /// `None` if the file has nothing but comments.
    pub query: Option<Template>,
}

pub fn split(file: &Arc<SourceFile>, dialect: Dialect) -> Result<Parts> {
    let (mut fields, body) = frontmatter(file, dialect)?;
    fields.entries()?;
    let mut imports = Vec::new();
    for (name, arguments) in pragmas(&body) {
        let arguments = Value::new(Sql::copied(&arguments), dialect)?;
        if name == "import" {
            imports.extend(arguments.list(|table| Ok((table.table()?, table.span())))?);
        } else {
            fields.overlay(pragma_fields(&arguments)?);
        }
    }
    Ok(Parts { fields, imports, query: query(&body, dialect) })
}

/// Comments may stand before the frontmatter. Returns its fields, and all that follows it.
fn frontmatter(file: &Arc<SourceFile>, dialect: Dialect) -> Result<(Node, Span)> {
    let text = file.text.as_str();
    let leading = Lexer::new(text, dialect.engine);
    let mut leading = leading
        .take_while(|token| matches!(token.kind, TokenKind::Comment | TokenKind::Unterminated));
    let is_frontmatter =
        |comment: &str| comment.strip_prefix(OPEN).is_some_and(|rest| !rest.starts_with('-'));
    let Some(open) = leading.find(|token| is_frontmatter(token.text(text))) else {
        return Ok((Node { span: file.span(0..0), data: Data::Null }, file.whole()));
    };
    let start = open.start() + OPEN.len();
    let length = text[start..].find(CLOSE).ok_or_else(|| {
        let error = Diagnostic::error("this frontmatter is never closed");
        error.at(&file.span(open.start()..start)).help(format!("end it with `{CLOSE}`"))
    })?;
    let yaml = file.span(start..start + length);
    let fields = yaml::parse_located(&without_remarks(yaml.text()), &|range| yaml.slice(range))?;
    Ok((fields, file.span(start + length + CLOSE.len()..text.len())))
}

/// Turns the SQL comment of `name: x  -- remark` into a YAML one. In free text, dashes are text.
fn without_remarks(yaml: &str) -> String {
    let is_word_field = |line: &str| {
        let key = line.trim_start().split(':').next().unwrap_or_default();
        ["name", "schema", "materialized", "unique_key", "tags"].contains(&key)
    };
    let quotes_before_remark =
        |line: &str| line.split(" -- ").take(1).any(|it| it.contains(['"', '\'']));
    let line = |line: &str| match line.starts_with("-- ") {
        true => line.replacen("--", "##", 1),
        false if is_word_field(line) && !quotes_before_remark(line) => {
            line.replacen(" -- ", " ## ", 1)
        }
        false => line.to_owned(),
    };
    yaml.split_inclusive('\n').map(line).collect()
}

/// Each line such as `-- @import(a, b)`: its name and its arguments.
fn pragmas(body: &Span) -> impl Iterator<Item = (&'static str, Span)> {
    let text = body.text();
    memchr::memchr_iter(b'@', text.as_bytes()).filter_map(move |at| {
        let name =
            ["config", "import"].into_iter().find(|name| text[at + 1..].starts_with(name))?;
        let before = text[..at]
            .trim_end_matches([' ', '\t'])
            .strip_suffix("--")?
            .trim_end_matches([' ', '\t']);
        let start = at + 1 + name.len();
        let arguments = (before.is_empty() || before.ends_with('\n'))
            .then(|| text[start..].lines().next())??;
        arguments
            .trim_start()
            .starts_with('(')
            .then(|| (name, body.slice(start..start + arguments.len())))
    })
}

fn pragma_fields(arguments: &Value) -> Result<Node> {
    let text = |value: &Value| Ok(Node { span: value.span(), data: Data::Quoted(value.text()?) });
    let field = |(key, value): &(Value, Value)| {
        let node = match value.inside() {
            Some(_) => Node { span: value.span(), data: Data::List(value.list(text)?) },
            None => text(value)?,
        };
        Ok((Named { name: key.text()?, span: key.span() }, node))
    };
    let entries = arguments.pairs()?.iter().map(field).collect::<Result<_>>()?;
    Ok(Node { span: arguments.span(), data: Data::Map(entries) })
}

/// The body, less the semicolon that may end it.
fn query(body: &Span, dialect: Dialect) -> Option<Template> {
    let sql = Sql::copied(body);
    let sql = script::with_plain_spaces(&sql, dialect).unwrap_or(sql);
    let text = sql.as_str();
    let last = Lexer::new(text, dialect.engine).code().last()?;
    let end = if last.kind == TokenKind::Semicolon { last.start() } else { text.len() };
    let end = text[..end].trim_ascii_end().len();
    let start = end - text[..end].trim_ascii_start().len();
    Some(Template { syntax: Syntax::LeapSql, text: sql.slice(start..end) })
}
