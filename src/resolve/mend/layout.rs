//! Where the parts of a `SELECT` stand in its text. Few queries need this, so it is found on demand.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::dialect::Engine;
use crate::resolve::tree::Select;
use crate::sql::{Lexer, Token, TokenKind, closer, code_tokens};

const AFTER_ITEMS: [&str; 13] = [
    "from",
    "where",
    "group",
    "having",
    "window",
    "qualify",
    "order",
    "limit",
    "offset",
    "fetch",
    "union",
    "intersect",
    "except",
];

pub struct Layout<'a> {
    text: &'a str,
    engine: Engine,
    tokens: OnceCell<Vec<Token>>,
    items: RefCell<FxHashMap<usize, Rc<[Range<usize>]>>>,
}

impl<'a> Layout<'a> {
    pub fn new(text: &'a str, engine: Engine) -> Self {
        Self { text, engine, tokens: OnceCell::new(), items: RefCell::default() }
    }

    pub fn tokens(&self) -> &[Token] {
        self.tokens.get_or_init(|| code_tokens(self.text, self.engine))
    }

    pub fn into_tokens(self) -> Vec<Token> {
        self.tokens.into_inner().unwrap_or_default()
    }

    pub fn is(&self, index: usize, words: &[&str]) -> bool {
        self.tokens().get(index).is_some_and(|it| it.is_any(self.text, words))
    }

    /// The index of the token that starts at `offset`.
    pub fn index(&self, offset: usize) -> usize {
        self.tokens().partition_point(|token| token.start() < offset)
    }

    /// The bytes of some tokens.
    pub fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        self.tokens()[tokens.start].start()..self.tokens()[tokens.end - 1].end()
    }

    /// The first of these clauses or commas from `start` on, outside any brackets; or else the end of
    /// the brackets around `start`.
    pub fn next(&self, start: usize, stops: &[&str]) -> usize {
        let mut index = start;
        while let Some(token) = self.tokens().get(index) {
            match token.kind {
                TokenKind::Open => index = closer(self.tokens(), index),
                TokenKind::Close => break,
                TokenKind::Word | TokenKind::Comma
                    if token.is_any(self.text, stops) && !self.is_operand(index) =>
                {
                    break;
                }
                _ => {}
            }
            index += 1;
        }
        index
    }

    /// Whether a clause's keyword here is a name, or part of an expression.
    fn is_operand(&self, index: usize) -> bool {
        let after = |words| self.is(index - 1, words);
        match () {
            () if self.is(index, &[","]) => false,
            () if after(&[".", "as", "within"]) => true,
            () if self.is(index, &["from"]) => after(&["distinct"]),
            () if self.is(index, &["except"]) => after(&["*"]),
            () if self.is(index, &["group", "order"]) => !self.is(index + 1, &["by"]),
            () => self.is(index + 1, &[",", "as", "from", "::"]),
        }
    }

    /// The tokens of each entry of the list at `start`.
    pub fn list(&self, mut start: usize, stops: &[&str]) -> Vec<Range<usize>> {
        let stops = [stops, &[","]].concat();
        let mut entries = vec![];
        loop {
            let end = self.next(start, &stops);
            entries.extend((end > start).then_some(start..end));
            if !self.is(end, &[","]) {
                return entries;
            }
            start = end + 1;
        }
    }

    /// The tokens of each item of the select list after the token at `select`.
    pub fn items(&self, select: usize) -> Rc<[Range<usize>]> {
        let find = || {
            let mut start = select + 1 + usize::from(self.is(select + 1, &["distinct", "all"]));
            if self.is(start, &["on"]) && self.is(start + 1, &["("]) {
                start = closer(self.tokens(), start + 1) + 1;
            }
            self.list(start, &AFTER_ITEMS).into()
        };
        Rc::clone(self.items.borrow_mut().entry(select).or_insert_with(find))
    }

    /// Whether tokens alone split the select list as the parser did.
    pub fn fits(&self, select: &Select) -> bool {
        select.keyword.is_some_and(|keyword| self.items(keyword).len() == select.items.len())
    }

    /// The comments that describe items, each with its item's place. One stands above its item, or
    /// after it on the same line.
    pub fn comments(&self, select: &Select) -> Vec<(usize, String)> {
        let has_comments = ["--", "/*", "#", "//"].iter().any(|open| self.text.contains(open));
        let Some(keyword) = select.keyword.filter(|_| has_comments) else { return vec![] };
        let items = self.items(keyword);
        let Some(first) = items.first().filter(|_| self.fits(select)) else {
            return vec![];
        };
        let mut comments = vec![];
        let mut lexer = Lexer::new(self.text, self.engine);
        let ends = [first.start].into_iter().chain(items.iter().map(|item| item.end));
        for (next, end) in ends.enumerate() {
            let gap = self.tokens()[end - 1].end();
            lexer.seek(gap);
            let between = lexer
                .by_ref()
                .take_while(|it| matches!(it.kind, TokenKind::Comment | TokenKind::Comma));
            for comment in between.filter(|token| token.kind == TokenKind::Comment) {
                let trails = !self.text[gap..comment.start()].contains(['\n', '\r']);
                let place = if trails { next.checked_sub(1) } else { Some(next) };
                let words = words(comment.text(self.text));
                comments
                    .extend(place.filter(|_| !words.is_empty()).map(|it| (it, words.to_owned())));
            }
        }
        comments
    }
}

fn words(comment: &str) -> &str {
    let block = comment.strip_prefix("/*").and_then(|rest| rest.strip_suffix("*/"));
    let line = || ["--", "//", "#"].iter().find_map(|open| comment.strip_prefix(open));
    block.or_else(line).unwrap_or(comment).trim()
}
