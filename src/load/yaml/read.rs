//! Reads YAML into a tree, within limits on what a few lines can stand for.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use saphyr_parser::{Event, Parser, ScalarStyle, ScanError};

use super::{Data, Node};
use crate::diagnostic::{Diagnostic, Result};
use crate::project::Named;
use crate::source::Span;

const MAX_NESTING: usize = 100;
/// Aliases of aliases can make a few lines stand for billions of values.
const MAX_ALIASED_VALUES: usize = 200_000;

/// Reads the YAML at `span`.
pub fn parse(span: &Span) -> Result<Node> {
    parse_located(span.text(), &|range| span.slice(range))
}

/// Reads YAML that stands in no file as it is. `locate` tells where a range of `text` came from.
pub fn parse_located(text: &str, locate: &dyn Fn(Range<usize>) -> Span) -> Result<Node> {
    let mut documents = documents(text, locate, false)?.into_iter();
    match (documents.next(), documents.next()) {
        (_, Some(second)) => Err(second.error("a second YAML document starts here")),
        (first, None) => Ok(first.unwrap_or_else(|| Node { span: locate(0..0), data: Data::Null })),
    }
}

/// Reads any number of documents, whose maps may repeat a key.
pub fn parse_loosely(span: &Span) -> Result<Vec<Node>> {
    documents(span.text(), &|range| span.slice(range), true)
}

/// Those that are not empty.
fn documents(
    text: &str,
    locate: &dyn Fn(Range<usize>) -> Span,
    keys_repeat: bool,
) -> Result<Vec<Node>> {
    let offsets = if text.is_ascii() { vec![] } else { text.char_indices().map(|c| c.0).collect() };
    let mut reader = Reader {
        events: Parser::new_from_str(text),
        text,
        offsets,
        locate,
        keys_repeat,
        anchors: FxHashMap::default(),
        values: 0,
        aliased: 0,
    };
    let mut found = Vec::new();
    loop {
        match reader.event()? {
            (Event::StreamEnd, _) => return Ok(found),
            (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
            (event, span) => {
                found.extend(Some(reader.node(event, span, 0)?).filter(|it| !it.is_null()))
            }
        }
    }
}

struct Reader<'a> {
    events: Parser<'a, saphyr_parser::StrInput<'a>>,
    text: &'a str,
    /// Where each character starts, since the parser counts characters. Empty for ASCII.
    offsets: Vec<usize>,
    locate: &'a dyn Fn(Range<usize>) -> Span,
    keys_repeat: bool,
    /// Each anchored value, and how many values it holds.
    anchors: FxHashMap<usize, (Node, usize)>,
    values: usize,
    aliased: usize,
}

impl<'a> Reader<'a> {
    fn span(&self, characters: Range<usize>) -> Span {
        let byte = |index: usize| match self.offsets.is_empty() {
            true => index.min(self.text.len()),
            false => self.offsets.get(index).copied().unwrap_or(self.text.len()),
        };
        (self.locate)(byte(characters.start)..byte(characters.end.max(characters.start)))
    }

    fn event(&mut self) -> Result<(Event<'a>, Span)> {
        match self.events.next_event() {
            Some(Ok((event, at))) => Ok((event, self.span(at.start.index()..at.end.index()))),
            Some(Err(error)) => Err(self.syntax_error(&error)),
            None => Ok((Event::StreamEnd, self.span(0..0))),
        }
    }

    /// The parser notices text pasted from a web page only further on, so that is looked for first.
    fn syntax_error(&self, error: &ScanError) -> Diagnostic {
        let pasted = [
            (":\u{a0}", "a no-break space"),
            ("\n\u{a0}", "a no-break space"),
            ("```", "a Markdown fence"),
        ];
        let at = self.span(error.marker().index()..error.marker().index());
        let error = Diagnostic::error(format!("invalid YAML: {}", error.info())).at(&at);
        match pasted.iter().find_map(|(mark, what)| Some((self.text.find(mark)? + 1, what))) {
            Some((at, what)) => {
                error.help(format!("line {} has {what}", (self.locate)(at..at).line()))
            }
            None => error,
        }
    }

    fn node(&mut self, event: Event, span: Span, depth: usize) -> Result<Node> {
        if depth == MAX_NESTING {
            let message = format!("values nest more than {MAX_NESTING} deep");
            return Err(Diagnostic::error(message).at(&span));
        }
        let before = self.values;
        self.values += 1;
        let (data, anchor) = match event {
            Event::Scalar(text, ScalarStyle::Plain, anchor, None) => (Data::plain(&text), anchor),
            Event::Scalar(text, _, anchor, _) => (Data::Quoted(text.into_owned()), anchor),
            Event::SequenceStart(anchor, _) => (Data::List(self.members(depth)?), anchor),
            Event::MappingStart(anchor, _) => {
                (Data::Map(entries(self.members(depth)?, self.keys_repeat)?), anchor)
            }
            Event::Alias(anchor) => return self.alias(anchor, &span),
            _ => return Err(Diagnostic::error("invalid YAML: a value is missing").at(&span)),
        };
        let node = Node { span, data };
        if anchor != 0 {
            self.anchors.insert(anchor, (node.clone(), self.values - before));
        }
        Ok(node)
    }

    fn members(&mut self, depth: usize) -> Result<Vec<Node>> {
        let mut members = Vec::new();
        loop {
            match self.event()? {
                (Event::SequenceEnd | Event::MappingEnd, _) => return Ok(members),
                (event, span) => members.push(self.node(event, span, depth + 1)?),
            }
        }
    }

    fn alias(&mut self, anchor: usize, at: &Span) -> Result<Node> {
        let Some((node, size)) = self.anchors.get(&anchor) else {
            return Err(Diagnostic::error("this alias stands inside its own anchor").at(at));
        };
        self.values += size;
        self.aliased += size;
        if self.aliased > MAX_ALIASED_VALUES {
            let message = format!("aliases stand for more than {MAX_ALIASED_VALUES} values");
            return Err(Diagnostic::error(message).at(at));
        }
        Ok(node.clone())
    }
}

/// Pairs up keys and values, and then adds what `<<` merges in.
fn entries(members: Vec<Node>, keys_repeat: bool) -> Result<Vec<(Named, Node)>> {
    let (mut entries, mut merged) = (Vec::new(), Vec::new());
    let mut seen = FxHashSet::default();
    let mut members = members.into_iter();
    while let (Some(key), Some(value)) = (members.next(), members.next()) {
        let name = if key.is_null() { key.span.text() } else { key.text()? }.to_owned();
        if name == "<<" {
            for map in value.items() {
                merged.extend_from_slice(map.entries()?);
            }
        } else if seen.insert(name.clone()) || keys_repeat {
            entries.push((Named { name, span: key.span }, value));
        } else {
            return Err(key.error("this key is given twice").help("keep one of the two"));
        }
    }
    entries.extend(merged.into_iter().filter(|(key, _)| seen.insert(key.name.clone())));
    Ok(entries)
}
