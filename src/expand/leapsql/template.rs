//! Parses `{{ expression }}` and `{* if *}`, `{* for *}` blocks.

use std::ops::Range;

use crate::diagnostic::{Diagnostic, Result};
use crate::sql::{Sql, is_word_char};

const MAX_DEPTH: usize = 100;

/// Ranges are in the template's text.
#[derive(Debug)]
pub enum Node {
    Text(Range<usize>),
    Expression(Range<usize>),
    /// Conditions with their blocks, and the `else` block.
    If(Vec<(Range<usize>, Vec<Node>)>, Vec<Node>),
    For {
        targets: Range<usize>,
        items: Range<usize>,
        body: Vec<Node>,
        otherwise: Vec<Node>,
    },
}

/// A `{* … *}`.
struct Tag<'a> {
    whole: Range<usize>,
    keyword: &'a str,
    argument: Range<usize>,
}

struct Parser<'a> {
    sql: &'a Sql,
    text: &'a str,
    at: usize,
}

pub fn parse(sql: &Sql) -> Result<Vec<Node>> {
    let mut parser = Parser { sql, text: sql.as_str(), at: 0 };
    match parser.block(0)? {
        (nodes, None) => Ok(nodes),
        (_, Some(tag)) => {
            Err(parser.error(format!("this `{}` belongs to no open block", tag.keyword), tag.whole))
        }
    }
}

impl<'a> Parser<'a> {
    fn error(&self, message: String, range: Range<usize>) -> Diagnostic {
        Diagnostic::error(message).at(&self.sql.span(range))
    }

    /// Nodes up to the end of the text, or up to a tag that ends or divides a block.
    fn block(&mut self, depth: usize) -> Result<(Vec<Node>, Option<Tag<'a>>)> {
        let mut nodes = Vec::new();
        loop {
            let opens =
                |&(at, _): &(usize, &str)| self.text[self.at + at + 1..].starts_with(['{', '*']);
            let next =
                self.text[self.at..].match_indices('{').find(opens).map(|(at, _)| self.at + at);
            nodes.push(Node::Text(self.at..next.unwrap_or(self.text.len())));
            let Some(start) = next else { return Ok((nodes, None)) };
            if self.text[start..].starts_with("{{") {
                nodes.push(Node::Expression(self.enclosed(start, "}}")?));
                continue;
            }
            let tag = self.tag(start)?;
            nodes.push(match tag.keyword {
                "if" | "for" if depth == MAX_DEPTH => {
                    return Err(
                        self.error(format!("blocks nest more than {MAX_DEPTH} deep"), tag.whole)
                    );
                }
                "if" => self.choice(tag, depth + 1)?,
                "for" => self.repetition(tag, depth + 1)?,
                _ => return Ok((nodes, Some(tag))),
            });
        }
    }

    /// The code after the two characters at `start`, up to a `closer` outside braces and strings.
    fn enclosed(&mut self, start: usize, closer: &str) -> Result<Range<usize>> {
        let bytes = self.text.as_bytes();
        let (mut at, mut depth, mut quote) = (start + 2, 0usize, None);
        while at < bytes.len() {
            match (bytes[at], quote) {
                (b'\\', Some(_)) => at += 1,
                (c, Some(open)) => quote = (c != open).then_some(open),
                (c @ (b'\'' | b'"'), None) => quote = Some(c),
                _ if depth == 0 && bytes[at..].starts_with(closer.as_bytes()) => {
                    self.at = at + 2;
                    return Ok(self.trimmed(start + 2..at));
                }
                (b'{', None) => depth += 1,
                (b'}', None) => depth = depth.saturating_sub(1),
                _ => {}
            }
            at += 1;
        }
        Err(self.error(
            format!("this `{}` is never closed by `{closer}`", &self.text[start..start + 2]),
            start..start + 2,
        ))
    }

    fn trimmed(&self, range: Range<usize>) -> Range<usize> {
        let rest = self.text[range.clone()].trim_start();
        range.end - rest.len()..range.end - rest.len() + rest.trim_end().len()
    }

    fn tag(&mut self, start: usize) -> Result<Tag<'a>> {
        const KEYWORDS: [&str; 6] = ["if", "elif", "else", "endif", "for", "endfor"];
        let inside = self.enclosed(start, "*}")?;
        let code = self.text[inside.clone()].trim_end_matches(':');
        let keyword = &code[..code.find(|c: char| !c.is_alphanumeric()).unwrap_or(code.len())];
        let argument = self.trimmed(inside.start + keyword.len()..inside.start + code.len());
        let whole = start..self.at;
        if !KEYWORDS.contains(&keyword) {
            let help = "the tags are if, elif, else, endif, for and endfor";
            return Err(self
                .error(format!("unknown tag `{keyword}`"), whole)
                .help(help)
                .suggest(keyword, KEYWORDS));
        }
        match (matches!(keyword, "if" | "elif" | "for"), argument.is_empty()) {
            (true, true) => {
                Err(self.error(format!("this `{keyword}` lacks its expression"), whole))
            }
            (false, false) => Err(self.error(format!("`{keyword}` takes no expression"), argument)),
            _ => Ok(Tag { whole, keyword, argument }),
        }
    }

    fn choice(&mut self, opening: Tag, depth: usize) -> Result<Node> {
        let (mut branches, mut condition) = (Vec::new(), opening.argument.clone());
        loop {
            let (nodes, end) = self.block(depth)?;
            branches.push((condition, nodes));
            match end {
                Some(tag) if tag.keyword == "elif" => condition = tag.argument,
                end => return Ok(Node::If(branches, self.ending(&opening, end, depth)?)),
            }
        }
    }

    fn repetition(&mut self, opening: Tag, depth: usize) -> Result<Node> {
        let header = opening.argument.clone();
        let text = &self.text[header.clone()];
        let is_keyword = |&(at, _): &(usize, &str)| {
            text[..at].ends_with(|c: char| c.is_whitespace() || c == ')')
                && !text[at + 2..].starts_with(is_word_char)
        };
        let Some((keyword, _)) = text.match_indices("in").find(is_keyword) else {
            return Err(self
                .error("this `for` has no `in`".into(), opening.whole)
                .help("write `{* for x in items *}`"));
        };
        let (body, end) = self.block(depth)?;
        Ok(Node::For {
            targets: self.trimmed(header.start..header.start + keyword),
            items: self.trimmed(header.start + keyword + 2..header.end),
            body,
            otherwise: self.ending(&opening, end, depth)?,
        })
    }

    /// The `else` block, if `end` opens one, up to the tag that closes `opening`.
    fn ending(&mut self, opening: &Tag, end: Option<Tag>, depth: usize) -> Result<Vec<Node>> {
        let (otherwise, end) = match end {
            Some(tag) if tag.keyword == "else" => self.block(depth)?,
            end => (Vec::new(), end),
        };
        let closer = format!("end{}", opening.keyword);
        match end {
            Some(tag) if tag.keyword == closer => Ok(otherwise),
            Some(tag) => Err(self
                .error(format!("expected `{closer}`, found `{}`", tag.keyword), tag.whole)
                .label(&self.sql.span(opening.whole.clone()), "opened here")),
            None => Err(self
                .error(format!("this `{}` is never closed", opening.keyword), opening.whole.clone())
                .help(format!("end it with `{{* {closer} *}}`"))),
        }
    }
}
