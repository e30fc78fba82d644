//! Points an assertion's query at the rows that it examines.

use super::rewrite;
use crate::dialect::Engine;
use crate::sql::{Lexer, THIS_MODEL, Token, TokenKind, keywords};

/// Puts `examined`, a table or a subquery with its alias, in place of `@this_model`.
pub fn this_model(query: &str, examined: &str, engine: Engine) -> String {
    let last = Lexer::new(examined, engine).last().map_or(0, Token::start);
    let unaliased = examined[..last].strip_suffix(" AS ").unwrap_or(examined);
    rewrite(query, engine, |place| {
        let starts_name =
            place.after.starts_with(|c: char| c.is_alphabetic() || "_\"`".contains(c));
        let aliased = place.after.eq_ignore_ascii_case("as")
            || (starts_name && !keywords::is_reserved(place.after));
        let with = match place.after {
            "." => &examined[last..],
            _ if aliased => unaliased,
            _ => examined,
        };
        (place.text == THIS_MODEL).then(|| (with.to_owned(), false))
    })
}

/// Puts `examined` in place of a table, named as SQL, wherever a query reads it.
pub fn instead_of(query: &str, table: &str, examined: &str, engine: Engine) -> String {
    let parts = |tokens: &[Token], sql: &str| {
        let names = tokens.iter().step_by(2).map(|token| Some(token.name(sql)?.0.to_lowercase()));
        names.collect::<Option<Vec<_>>>()
    };
    let named: Vec<_> = Lexer::new(table, engine).collect();
    let (length, wanted) = (named.len(), parts(&named, table));
    let tokens: Vec<_> = Lexer::new(query, engine).code().collect();
    let names = tokens.chunk_by(|a, b| a.kind == TokenKind::Dot || b.kind == TokenKind::Dot);
    let (mut out, mut done, mut before) = (String::new(), 0, None::<Token>);
    for name in names {
        let in_from = before.is_some_and(|word| word.is(query, "from") || word.is(query, "join"));
        // A name of one part may as well be a column's.
        let own = name.get(..length).filter(|own| parts(own, query) == wanted);
        if let Some(own) = own.filter(|_| length > 1 || (in_from && name.len() == 1)) {
            out.extend([&query[done..own[0].start()], THIS_MODEL]);
            done = own[length - 1].end();
        }
        before = name.last().copied();
    }
    this_model(&(out + &query[done..]), examined, engine)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn this_model_keeps_the_authors_alias() {
        let over = |query| this_model(query, "(SELECT 1) AS t", Engine::Postgres);
        assert_eq!(over("FROM @this_model o JOIN x"), "FROM (SELECT 1) o JOIN x");
        assert_eq!(over("@this_model.a FROM @this_model WHERE"), "t.a FROM (SELECT 1) AS t WHERE");
    }

    #[test]
    fn a_tables_own_name_gives_way_wherever_it_is_read() {
        let query = "SELECT s.m.a, 's.m' FROM \"S\".m JOIN s.m o ON x IN (SELECT m FROM t.s.m)";
        assert_eq!(
            instead_of(query, "s.m", "new AS m", Engine::Trino),
            "SELECT m.a, 's.m' FROM new AS m JOIN new o ON x IN (SELECT m FROM t.s.m)"
        );
    }
}
