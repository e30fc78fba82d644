//! Hands our tokens to the parser, so that every position in its tree names one of them.

use sqlparser::dialect as grammars;
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError, ParserOptions};
use sqlparser::tokenizer::{Location, Span, Token as Fed, TokenWithSpan, Tokenizer, Word};

use crate::dialect::Engine;
use crate::sql::{MAX_NESTING, THIS_MODEL, Token, TokenKind, keywords};

/// How to read a reserved word that stands where a name could.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reserved {
    AsKeyword,
    AsName,
}

pub fn parser(text: &str, tokens: &[Token], engine: Engine, reserved: Reserved) -> Parser<'static> {
    let mut feed = Feed { text, tokens, engine, reserved, fed: Vec::with_capacity(tokens.len()) };
    (0..tokens.len()).for_each(|index| feed.token(index));
    Parser::new(grammar(engine))
        .with_recursion_limit(3 * MAX_NESTING)
        .with_options(ParserOptions::new().with_trailing_commas(false))
        .with_tokens_with_locations(feed.fed)
}

/// The index of the token at `location`, if the parser kept one there.
pub fn index(location: Location) -> Option<usize> {
    (location.line as usize).checked_sub(1)
}

/// The index of the token at which the parser gave up. It tells that only in its message.
pub fn failed_at(error: &ParserError) -> Option<usize> {
    let message = error.to_string();
    let (line, _) = message.rsplit_once(" at Line: ")?.1.split_once(',')?;
    index(Location::new(line.parse().ok()?, 1))
}

fn grammar(engine: Engine) -> &'static dyn grammars::Dialect {
    match engine {
        Engine::Postgres => &grammars::PostgreSqlDialect {},
        Engine::DuckDb => &grammars::DuckDbDialect {},
        Engine::BigQuery => &grammars::BigQueryDialect {},
        Engine::ClickHouse => &grammars::ClickHouseDialect {},
        Engine::Databricks => &grammars::DatabricksDialect {},
        Engine::MySql => &grammars::MySqlDialect {},
        Engine::Redshift => &grammars::RedshiftSqlDialect {},
        Engine::Snowflake => &grammars::SnowflakeDialect {},
        Engine::Spark => &grammars::SparkSqlDialect {},
        Engine::TSql | Engine::Fabric => &grammars::MsSqlDialect {},
        Engine::Trino | Engine::Athena => &grammars::GenericDialect {},
    }
}

struct Feed<'a> {
    text: &'a str,
    tokens: &'a [Token],
    engine: Engine,
    reserved: Reserved,
    fed: Vec<TokenWithSpan>,
}

impl Feed<'_> {
    /// Each token is given a line of its own: its index, counted from one.
    fn push(&mut self, index: usize, token: Fed) {
        let at = Location::new(index as u64 + 1, 1);
        self.fed.push(TokenWithSpan::new(token, Span::new(at, at)));
    }

    fn token(&mut self, index: usize) {
        let token = self.tokens[index];
        let text = token.text(self.text);
        let fed = match token.kind {
            TokenKind::Word if self.is_name(index) => name(text, None),
            // For names and tables these are joins like any other.
            TokenKind::Word if self.starts_join(index, "asof") => return,
            TokenKind::Word if self.starts_join(index, "positional") => Fed::make_keyword("CROSS"),
            TokenKind::Word => Fed::make_word(text, None),
            // `(row).*`
            TokenKind::Operator
                if text == "*"
                    && self.follows(index, &[")", "."])
                    && self.engine != Engine::BigQuery =>
            {
                name(text, None)
            }
            TokenKind::QuotedName => {
                name(&token.name(self.text).unwrap_or_default().0, text.chars().next())
            }
            TokenKind::Number => Fed::Number(text.to_owned(), false),
            TokenKind::Macro if text == THIS_MODEL => name(text, None),
            // Strings side by side are one.
            TokenKind::String if index > 0 && self.tokens[index - 1].kind == TokenKind::String => {
                return;
            }
            // As a string, a variable may also follow `DATE` or `INTERVAL`.
            TokenKind::String | TokenKind::Macro | TokenKind::MacroString => {
                Fed::SingleQuotedString(text.trim_matches('\'').to_owned())
            }
            TokenKind::Comma if self.is_trailing(index) => return,
            _ => match punctuation(text) {
                Some(fed) => fed,
                None => return self.rare_operator(index, text),
            },
        };
        self.push(index, fed);
    }

    fn rare_operator(&mut self, index: usize, text: &str) {
        let parts = Tokenizer::new(grammar(self.engine), text).tokenize();
        for part in parts.unwrap_or_else(|_| vec![Fed::CustomBinaryOperator(text.to_owned())]) {
            self.push(index, part);
        }
    }

    fn is(&self, index: usize, words: &[&str]) -> bool {
        self.tokens.get(index).is_some_and(|token| token.is_any(self.text, words))
    }

    fn follows(&self, index: usize, words: &[&str]) -> bool {
        index >= words.len()
            && (index - words.len()..).zip(words).all(|(at, word)| self.is(at, &[word]))
    }

    fn starts_join(&self, index: usize, kind: &str) -> bool {
        self.engine == Engine::DuckDb
            && self.is(index, &[kind])
            && self.is(index + 1, &["join", "left", "right", "full", "inner", "semi", "anti"])
    }

    fn is_name(&self, index: usize) -> bool {
        const BEFORE: [&str; 14] = [
            ",", "(", "select", "distinct", "with", "from", "join", "by", "as", "where", "on",
            "and", "or", "=",
        ];
        const AFTER: [&str; 20] = [
            ",", ")", ".", "as", "from", "is", "::", "=", "<", ">", "<>", "<=", ">=", "+", "/",
            "||", "asc", "desc", "between", "like",
        ];
        let could_be_name = || {
            keywords::is_reserved(self.tokens[index].text(self.text))
                && self.is(index - 1, &BEFORE)
                && (self.is(index + 1, &AFTER) || index + 1 == self.tokens.len())
                && !self.is(
                    index,
                    &["null", "true", "false", "all", "select", "from", "not", "distinct", "case"],
                )
        };
        index > 0
            && (self.tokens[index - 1].kind == TokenKind::Dot
                || self.reserved == Reserved::AsName && could_be_name())
    }

    /// DuckDB and BigQuery let most lists end in a comma.
    fn is_trailing(&self, index: usize) -> bool {
        const CLAUSES: [&str; 9] = [
            "where",
            "having",
            "qualify",
            "window",
            "limit",
            "offset",
            "union",
            "except",
            "intersect",
        ];
        matches!(self.engine, Engine::DuckDb | Engine::BigQuery | Engine::Snowflake)
            && (index + 1 == self.tokens.len()
                || self.is(index + 1, &[")", "]", "}", "from"])
                || self.is(index + 2, &["by"])
                || self.is(index + 1, &CLAUSES)
                    && !self.is(index + 2, &[",", "as", "from", ")", "::"]))
    }
}

fn name(text: &str, quote_style: Option<char>) -> Fed {
    Fed::Word(Word { value: text.to_owned(), quote_style, keyword: Keyword::NoKeyword })
}

fn punctuation(text: &str) -> Option<Fed> {
    Some(match text {
        "," => Fed::Comma,
        "." => Fed::Period,
        "(" => Fed::LParen,
        ")" => Fed::RParen,
        "[" => Fed::LBracket,
        "]" => Fed::RBracket,
        "::" => Fed::DoubleColon,
        "=" => Fed::Eq,
        "<>" | "!=" => Fed::Neq,
        "<" => Fed::Lt,
        "<=" => Fed::LtEq,
        ">" => Fed::Gt,
        ">=" => Fed::GtEq,
        "+" => Fed::Plus,
        "-" => Fed::Minus,
        "*" => Fed::Mul,
        "/" => Fed::Div,
        "%" => Fed::Mod,
        "||" => Fed::StringConcat,
        _ => return None,
    })
}
