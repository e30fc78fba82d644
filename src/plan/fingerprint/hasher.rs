//! Hashing of names, SQL and other hashes.

use sha2::{Digest as _, Sha256};

use crate::dialect::{Dialect, Folding};
use crate::sql::{Lexer, Token, TokenKind, keywords};

const VERSION: &str = "v1";

pub type Digest = u64;

pub fn spelt(digest: Digest) -> String {
    format!("{VERSION}:{digest:016x}")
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
        self.add_tokens(sql, Lexer::new(sql, dialect.engine).code(), dialect);
    }

    /// Adds the tokens, less whatever case the engine ignores.
    pub fn add_tokens(
        &mut self,
        sql: &str,
        tokens: impl IntoIterator<Item = Token>,
        dialect: Dialect,
    ) {
        let case_blind = matches!(
            dialect.folding,
            Folding::LowerUnquoted | Folding::UpperUnquoted | Folding::LowerAll
        );
        let mut normal = String::with_capacity(sql.len().min(1024));
        for token in tokens {
            let (text, start) = (token.text(sql), normal.len());
            normal.push_str(text);
            if token.kind == TokenKind::Word && (case_blind || keywords::is_reserved(text)) {
                normal[start..].make_ascii_lowercase();
            }
            normal.push('\0');
        }
        self.add(&normal);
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
