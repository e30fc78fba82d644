//! `a::INT` and other engines' names for types, which SQLMesh takes in every dialect.

use std::ops::Range;

use crate::dialect::Engine;
use crate::resolve::Type;
use crate::sql::{Token, TokenKind, code_tokens, keywords};

pub fn may_differ(engine: Engine) -> bool {
    engine.can().family.is_some()
}

pub struct Casts<'a> {
    text: &'a str,
    engine: Engine,
    tokens: Vec<Token>,
    /// For each token read, the first of the operand that it ends.
    starts: Vec<usize>,
    /// Each open bracket or `CASE`, and the last `AS` directly inside it.
    open: Vec<(usize, Option<usize>)>,
    edits: Vec<(Range<usize>, String)>,
}

impl<'a> Casts<'a> {
    pub fn edits(text: &'a str, engine: Engine) -> Vec<(Range<usize>, String)> {
        if !may_differ(engine) {
            return Vec::new();
        }
        let tokens = code_tokens(text, engine);
        let mut this = Self { text, engine, tokens, starts: vec![], open: vec![], edits: vec![] };
        while this.starts.len() < this.tokens.len() {
            let index = this.starts.len();
            if index > 0 && this.is(index, &["::"]) && index + 1 < this.tokens.len() {
                this.postfix(index);
            } else {
                let start = this.read(index);
                this.starts.push(start);
            }
        }
        this.edits
    }

    fn is(&self, index: usize, words: &[&str]) -> bool {
        self.tokens.get(index).is_some_and(|token| token.is_any(self.text, words))
    }

    /// Gives the start of the operand that ends here.
    fn read(&mut self, index: usize) -> usize {
        let before = index.wrapping_sub(1);
        let kind = self.tokens[index].kind;
        if kind == TokenKind::Open || self.is(index, &["case"]) && !self.is(before, &["."]) {
            self.open.push((index, None));
        } else if kind == TokenKind::Close {
            return self.close(index);
        } else if let Some((opener, last_as)) = self.open.last_mut() {
            let token = self.tokens[index];
            if token.is(self.text, "as") {
                *last_as = Some(index);
            } else if token.is(self.text, "end") && self.tokens[*opener].is(self.text, "case") {
                return self.open.pop().map_or(index, |(case, _)| case);
            }
        }
        let continues = kind == TokenKind::Dot
            || self.is(before, &[".", "over", "within", "ignore", "respect"])
            || self.is(before, &[")", "nulls"])
                && self.is(index, &["over", "filter", "within", "ignore", "respect"])
            || matches!(kind, TokenKind::String | TokenKind::Macro | TokenKind::MacroString)
                && self.is(before, &["date", "time", "timestamp", "interval"]);
        if continues && index > 0 { self.starts[before] } else { index }
    }

    fn close(&mut self, index: usize) -> usize {
        let Some((opener, last_as)) = self.open.pop() else { return index };
        let Some(before) = opener.checked_sub(1) else { return opener };
        if let Some(last_as) = last_as.filter(|last_as| last_as + 1 < index)
            && self.is(before, &["cast", "try_cast", "safe_cast"])
        {
            self.respell(last_as + 1..index);
            self.keep_scale(before, last_as + 1..index, index);
        }
        let is_applied = match self.tokens[before].kind {
            TokenKind::Word => self.starts[before] < before || self.names_function(before),
            TokenKind::QuotedName => true,
            kind => kind == TokenKind::Close && self.is(opener, &["["]),
        };
        if is_applied { self.starts[before] } else { opener }
    }

    fn names_function(&self, index: usize) -> bool {
        let operators = ["between", "div", "xor", "regexp", "rlike", "escape", "zone", "interval"];
        self.is(index, &["cast", "try_cast", "left", "right", "array", "map", "struct"])
            || !keywords::is_reserved(self.tokens[index].text(self.text))
                && !self.is(index, &operators)
    }

    /// Reads the `::` at `index` and its type.
    fn postfix(&mut self, index: usize) {
        let (start, end) = (self.starts[index - 1], self.end_of_type(index + 1));
        self.respell(index + 1..end);
        if matches!(self.engine, Engine::MySql | Engine::Trino | Engine::BigQuery) {
            self.edits.push((self.tokens[index].range(), " AS ".into()));
            self.enclose(self.bytes(start..end), "CAST(", ")".into());
            self.keep_scale(start, index + 1..end, end - 1);
        }
        self.starts.resize(end, start);
    }

    fn end_of_type(&self, first: usize) -> usize {
        let mut end = first + 1 + usize::from(self.is(first + 1, &["precision", "varying"]));
        let has_members = self.is(first, &["array", "struct", "map"]) && self.is(end, &["<"]);
        if has_members || self.is(end, &["("]) {
            let mut depth = 0;
            let inside = self.tokens[end..].iter().take_while(|token| {
                let count = |of: [char; 2]| token.text(self.text).matches(of).count() as isize;
                depth += count(['(', '<']) - count([')', '>']);
                depth > 0
            });
            end = (end + inside.count() + 1).min(self.tokens.len());
        }
        if self.is(end, &["with", "without"]) && self.is(end + 2, &["zone"]) {
            end += 3;
        }
        while self.is(end, &["["]) && self.is(end + 1, &["]"]) {
            end += 2;
        }
        end
    }

    /// Puts text around these bytes, and around all that was put there before.
    fn enclose(&mut self, Range { start, end }: Range<usize>, opening: &str, closing: String) {
        self.edits.insert(0, (start..start, opening.into()));
        self.edits.push((end..end, closing));
    }

    /// BigQuery's casts take no sizes, so the one from token `first` to `last` is rounded instead.
    fn keep_scale(&mut self, first: usize, data_type: Range<usize>, last: usize) {
        if self.engine == Engine::BigQuery
            && let written = self.text[self.bytes(data_type)].to_lowercase()
            && written.ends_with(')')
            && let Type::Decimal(Some((_, scale))) =
                Type::meaning(written.trim_start_matches("big"), self.engine)
        {
            self.enclose(self.bytes(first..last + 1), "ROUND(", format!(", {scale})"));
        }
    }

    fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        self.tokens[tokens.start].start()..self.tokens[tokens.end - 1].end()
    }

    fn respell(&mut self, tokens: Range<usize>) {
        let bytes = self.bytes(tokens);
        let respelt = Type::respelt_cast(&self.text[bytes.clone()], self.engine);
        self.edits.extend(respelt.map(|text| (bytes, text)));
    }
}

#[cfg(test)]
mod tests {
    use super::super::spelling_in;
    use super::*;

    #[test]
    fn a_postfix_cast_takes_the_operand_before_it() {
        for (written, mended) in [
            ("a + t.b::INT", "a + CAST(t.b AS INT)"),
            ("x AND (a + 1)::TEXT::INT", "x AND CAST(CAST((a + 1) AS VARCHAR) AS INT)"),
            ("f(a::INT)[1]::DECIMAL(5, 2) > 1", "CAST(f(CAST(a AS INT))[1] AS DECIMAL(5, 2)) > 1"),
            ("1 - sum(a) OVER (ORDER BY b)::INT", "1 - CAST(sum(a) OVER (ORDER BY b) AS INT)"),
            ("CASE WHEN a THEN 1 END::BIGINT b", "CAST(CASE WHEN a THEN 1 END AS BIGINT) b"),
            ("DATE '2030-03-01'::TEXT, '::'", "CAST(DATE '2030-03-01' AS VARCHAR), '::'"),
            ("a::TIMESTAMP WITH TIME ZONE", "CAST(a AS TIMESTAMP WITH TIME ZONE)"),
        ] {
            assert_eq!(spelling_in(written.into(), Engine::Trino), mended);
        }
    }

    #[test]
    fn a_decimal_keeps_its_scale_on_bigquery() {
        let written =
            "SAFE_CAST(a AS BIGNUMERIC(40, 20))::TEXT, b::NUMERIC(5)::INT, CAST(c AS NUMERIC)";
        assert_eq!(
            spelling_in(written.into(), Engine::BigQuery),
            "CAST(ROUND(SAFE_CAST(a AS BIGNUMERIC), 20) AS STRING), \
             CAST(ROUND(CAST(b AS NUMERIC), 0) AS INT), CAST(c AS NUMERIC)"
        );
    }

    #[test]
    fn only_a_type_that_the_engine_refuses_is_respelt() {
        let written = "CAST(a AS TEXT), CAST(b AS INT), c::DOUBLE, CAST(d AS DATE) AS text";
        for (engine, mended) in [
            (Engine::Postgres, written),
            (Engine::Snowflake, written),
            (Engine::Spark, "CAST(a AS STRING), CAST(b AS INT), c::DOUBLE,"),
            (Engine::MySql, "CAST(a AS CHAR), CAST(b AS SIGNED), CAST(c AS DOUBLE),"),
            (Engine::BigQuery, "CAST(a AS STRING), CAST(b AS INT), CAST(c AS FLOAT64),"),
        ] {
            let found = spelling_in(written.into(), engine);
            assert!(found.starts_with(mended) && found.ends_with("DATE) AS text"), "{found}");
        }
    }
}
