//! The grammar of a selector.
//!
//! ```text
//! any  := all (("|" | ",")? all)*
//! all  := term ("&" term)*
//! term := "^" term | "+"? (word | "(" any ")") "+"?
//! ```

use crate::diagnostic::{Diagnostic, Result};

const MAX_NESTING: usize = 100;

#[derive(Debug, PartialEq)]
pub enum Selector {
    /// A name, a pattern or `method:value`, less any quotes.
    Word(String),
    Any(Vec<Selector>),
    All(Vec<Selector>),
    Not(Box<Selector>),
    Related {
        of: Box<Selector>,
        ancestors: bool,
        descendants: bool,
    },
}

pub fn parse(text: &str) -> Result<Selector> {
    let mut parser = Parser { text, rest: text, depth: 0 };
    let selector = parser.any()?;
    if parser.rest.is_empty() { Ok(selector) } else { Err(parser.error("this `)` closes nothing")) }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    depth: usize,
}

impl Parser<'_> {
    fn error(&self, fault: &str) -> Diagnostic {
        let position = self.text[..self.text.len() - self.rest.len()].chars().count() + 1;
        let shown = &self.text[..self.text.floor_char_boundary(200)];
        Diagnostic::error(format!("in the selector `{shown}`, at character {position}: {fault}"))
            .help("write a name, `sales.*` or `tag:daily`, and combine them with + ^ & | and ( )")
    }

    fn eat(&mut self, symbol: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(symbol).inspect(|rest| self.rest = rest).is_some()
    }

    fn any(&mut self) -> Result<Selector> {
        let mut members = vec![self.all()?];
        while self.eat('|')
            || self.eat(',')
            || !(self.rest.is_empty() || self.rest.starts_with(')'))
        {
            members.push(self.all()?);
        }
        Ok(if members.len() == 1 { members.remove(0) } else { Selector::Any(members) })
    }

    fn all(&mut self) -> Result<Selector> {
        let mut members = vec![self.term()?];
        while self.eat('&') {
            members.push(self.term()?);
        }
        Ok(if members.len() == 1 { members.remove(0) } else { Selector::All(members) })
    }

    fn term(&mut self) -> Result<Selector> {
        if self.depth == MAX_NESTING {
            return Err(self.error(&format!("it nests more than {MAX_NESTING} deep")));
        }
        self.depth += 1;
        let term =
            if self.eat('^') { Selector::Not(Box::new(self.term()?)) } else { self.related()? };
        self.depth -= 1;
        Ok(term)
    }

    fn related(&mut self) -> Result<Selector> {
        let ancestors = self.eat('+');
        let of = if self.eat('(') { self.group()? } else { self.word()? };
        // In `a +b`, the plus is the second name's.
        let ends = |rest: &str| {
            rest.chars().next().is_none_or(|c| c.is_whitespace() || ")&|,".contains(c))
        };
        let plus = self.rest.trim_start().strip_prefix('+');
        let descendants = plus.filter(|rest| ends(rest)).inspect(|rest| self.rest = rest).is_some();
        if !ends(self.rest) {
            return Err(self.error("a `+` takes no depth, and names need `|` or `&` between them"));
        }
        Ok(if ancestors || descendants {
            Selector::Related { of: Box::new(of), ancestors, descendants }
        } else {
            of
        })
    }

    fn group(&mut self) -> Result<Selector> {
        let inside = self.any()?;
        if self.eat(')') { Ok(inside) } else { Err(self.error("a `)` is missing")) }
    }

    fn word(&mut self) -> Result<Selector> {
        let (mut word, mut quote) = (String::new(), None);
        while let Some(c) = self.rest.chars().next() {
            match quote {
                Some(open) if c == open => quote = None,
                None if "\"'`".contains(c) => quote = Some(c),
                None if c.is_whitespace() || "()&|,+".contains(c) => break,
                _ => word.push(c),
            }
            self.rest = &self.rest[c.len_utf8()..];
        }
        match quote {
            Some(_) => Err(self.error("a quote is never closed")),
            None if word.is_empty() => Err(self.error("a name is missing")),
            None => Ok(Selector::Word(word)),
        }
    }
}
