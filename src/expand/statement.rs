//! From a statement as written to the statements that it stands for.

use super::call::{Call, Lambda};
use super::halt::{Halts, Outcome};
use super::mask::{time_variable, unmasked};
use super::scope::{Locals, Scope};
use super::splice::ESCAPE;
use super::value::{Fragment, Value, lex};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Engine;
use crate::project::{Syntax, Template};
use crate::source::Span;
use crate::sql::{Sql, THIS_MODEL, TokenKind, tokenize};

/// Whether a statement is its own expansion.
pub fn is_plain(template: &Template) -> bool {
    template.syntax == Syntax::Macros && !template.text.as_str().contains('@')
}

impl Scope<'_> {
    /// Expands statements in order, so that each sees the `@DEF`s before it.
    pub fn all_statements(&mut self, templates: &[Template]) -> Outcome<Vec<Sql>> {
        let mut halts = Halts::default();
        let lists = templates.iter().filter_map(|template| halts.keep(self.statements(template)));
        let statements = lists.flatten().collect();
        halts.finish(statements)
    }

    pub fn statements(&mut self, template: &Template) -> Outcome<Vec<Sql>> {
        match template.syntax {
            Syntax::Jinja => {
                let rendered = unmasked(self.render_jinja(&template.text)?, self.engine())?;
                self.expand_statements(&rendered)
            }
            _ if is_plain(template) && !template.text.as_str().contains(';') => {
                Ok(vec![template.text.clone()])
            }
            _ => self.expand_statements(&template.text),
        }
    }

    pub fn query(&mut self, template: &Template) -> Outcome<Sql> {
        Ok(only_query(self.statements(template)?, &template.text)?)
    }

    pub fn define_all(&mut self, definitions: &[Sql]) -> Outcome<()> {
        definitions.iter().try_for_each(|definition| self.expand_statements(definition).map(drop))
    }

    fn expand_statements(&mut self, sql: &Sql) -> Outcome<Vec<Sql>> {
        let engine = self.engine();
        let tokens = tokenize(sql, engine)?;
        let mut out = Vec::new();
        for (statement, range) in split_statements(Fragment { sql, tokens: &tokens }) {
            if statement.is(0, &["@def"])
                && statement.is(1, &["("])
                && statement.step(1) == statement.tokens.len()
            {
                self.define(&Call::new(statement, Locals::default()))?;
                continue;
            }
            let expanded = unescaped(self.splice(statement, range, Locals::default())?, engine)?;
            let is_one =
                !expanded.as_str().contains(';') && statement.kind(0) == Some(TokenKind::Word);
            out.extend(if is_one { vec![expanded] } else { plain_statements(&expanded, engine)? });
        }
        Ok(out)
    }

    fn define(&mut self, call: &Call) -> Outcome<()> {
        let inside = call.inside;
        let name = inside.tokens.first().and_then(|token| token.name(inside.text()));
        let Some((name, _)) = name.filter(|_| inside.is(1, &[","]) && inside.tokens.len() > 2)
        else {
            let help = "write `@DEF(name, value)` or `@DEF(name, x -> expression)`";
            return Err(call.error("takes a name and a value").help(help).into());
        };
        let name = name.to_ascii_lowercase();
        if let Some(function) = Lambda::parse(inside.from(2)) {
            self.functions.insert(name, function);
        } else {
            let value: Value = self.evaluate(inside.from(2), Locals::default())?;
            self.values.insert(name, value);
        }
        Ok(())
    }
}

/// The statements in text that has no macros.
pub fn plain_statements(sql: &Sql, engine: Engine) -> Result<Vec<Sql>> {
    let tokens = tokenize(sql, engine)?;
    let statements = split_statements(Fragment { sql, tokens: &tokens });
    Ok(statements.map(|(_, range)| sql.slice(range)).collect())
}

/// Each statement's tokens, and its text with the comments around them.
fn split_statements(
    all: Fragment<'_>,
) -> impl Iterator<Item = (Fragment<'_>, std::ops::Range<usize>)> {
    let semicolons = all.level(0).filter(move |&at| all.kind(at) == Some(TokenKind::Semicolon));
    let mut start = 0;
    semicolons.chain([all.tokens.len()]).filter_map(move |end| {
        let first = std::mem::replace(&mut start, end + 1);
        let from = first.checked_sub(1).map_or(0, |semicolon| all.tokens[semicolon].end());
        let text =
            &all.text()[from..all.tokens.get(end).map_or(all.text().len(), |token| token.start())];
        let blank = text.len() - text.trim_ascii_start().len();
        (first < end)
            .then(|| (all.part(first..end), from + blank..from + text.trim_ascii_end().len()))
    })
}

pub fn only_query(statements: Vec<Sql>, written: &Sql) -> Result<Sql> {
    let mut statements = statements.into_iter();
    match (statements.next(), statements.next()) {
        (Some(query), None) => Ok(query),
        (None, _) => Err(Diagnostic::error("this query expands to nothing").at(&start_of(written))),
        (_, Some(second)) => {
            Err(Diagnostic::error("a query must expand to one statement, and this is a second")
                .at(&start_of(&second))
                .help("write other statements before or after the query"))
        }
    }
}

fn start_of(sql: &Sql) -> Span {
    let text = sql.as_str();
    sql.span(text.len() - text.trim_start().len()..text.len())
}

/// Takes the backslash off each `\@name`.
pub fn unescaped(sql: Sql, engine: Engine) -> Result<Sql> {
    let text = sql.as_str();
    if !text.contains("\\@") {
        return Ok(sql);
    }
    let mut edits = Vec::new();
    for pair in lex(&sql, engine).windows(2) {
        let (escape, name) = (pair[0], pair[1]);
        if !escape.is(text, ESCAPE) || !name.text(text).starts_with('@') {
            continue;
        }
        if time_variable(name, text).is_some() || name.is(text, THIS_MODEL) {
            return Err(Diagnostic::error(format!(
                "`{}` cannot be left to the engine",
                name.text(text)
            ))
            .at(&sql.span(name.range()))
            .help("a run fills this name in; give the engine's variable another"));
        }
        edits.push(sql.edit(escape.range(), ""));
    }
    Ok(sql.splice(edits))
}
