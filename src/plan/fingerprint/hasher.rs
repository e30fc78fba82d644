//! Hashing of names, SQL and other hashes.

use std::ops::Range;

use sha2::{Digest as _, Sha256};

use crate::dialect::{Dialect, Folding};
use crate::sql::{Token, TokenKind, code_tokens, keywords};

const VERSION: &str = "v1";

pub type Digest = u64;

pub fn spelt(digest: Digest) -> String {
    let digits = const_hex::Buffer::<8>::new().const_format(&digest.to_be_bytes());
    [VERSION, ":", digits.as_str()].concat()
}

/// SQL as it is hashed: each token and a NUL, less whatever case the engine ignores.
pub struct Normal {
    pub text: String,
    /// Where each token starts, and then where the text ends.
    starts: Vec<usize>,
}

impl Normal {
    pub fn new(sql: &str, tokens: &[Token], dialect: Dialect) -> Self {
        let case_blind = matches!(
            dialect.folding,
            Folding::LowerUnquoted | Folding::UpperUnquoted | Folding::LowerAll
        );
        let lower = sql.to_ascii_lowercase();
        let mut text = String::with_capacity(sql.len() + tokens.len());
        let mut starts = Vec::with_capacity(tokens.len() + 1);
        starts.push(0);
        for token in tokens {
            let folds = token.kind == TokenKind::Word
                && (case_blind || keywords::is_reserved(token.text(&lower)));
            text.push_str(token.text(if folds { &lower } else { sql }));
            text.push('\0');
            starts.push(text.len());
        }
        Self { text, starts }
    }

    pub fn of(&self, tokens: &Range<usize>) -> &str {
        &self.text[self.starts[tokens.start]..self.starts[tokens.end]]
    }
}

#[derive(Clone, Default)]
pub struct Hasher(Sha256);

impl Hasher {
    pub fn add(&mut self, text: &str) {
        self.0.update(text);
        self.0.update([0]);
    }

    pub fn mix(&mut self, digest: Digest) {
        self.0.update(digest.to_be_bytes());
    }

    pub fn add_sql(&mut self, sql: &str, dialect: Dialect) {
        self.add(&Normal::new(sql, &code_tokens(sql, dialect.engine), dialect).text);
    }

    /// As one text.
    pub fn add_joined<'a>(&mut self, pieces: impl IntoIterator<Item = &'a str>) {
        pieces.into_iter().for_each(|piece| self.0.update(piece));
        self.add("");
    }

    pub fn digest(self) -> Digest {
        let hash = self.0.finalize();
        hash[..8].iter().fold(0, |digest, &byte| digest << 8 | Digest::from(byte))
    }

    pub fn finish(self) -> String {
        spelt(self.digest())
    }
}

/// The hash of some hashes, in their order.
pub fn mixed(digests: impl IntoIterator<Item = Digest>) -> Digest {
    let mut hasher = Hasher::default();
    digests.into_iter().for_each(|digest| hasher.mix(digest));
    hasher.digest()
}
