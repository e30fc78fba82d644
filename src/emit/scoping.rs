//! Where BigQuery reads a query otherwise than its author, once a script has enclosed it.

use crate::dialect::Engine;
use crate::sql::{Lexer, Token, TokenKind, closer};

/// A statement as what precedes its query, the `WITH RECURSIVE` clause that stands anywhere in it,
/// and the query without that. BigQuery takes the clause only at the top.
pub fn recursion(sql: &str, engine: Engine) -> [String; 3] {
    let tokens: Vec<_> = Lexer::new(sql, engine).code().collect();
    let opens = |pair: &[Token]| pair[0].is(sql, "with") && pair[1].is(sql, "recursive");
    let Some(with) = tokens.windows(2).position(opens) else {
        return [String::new(), String::new(), sql.to_owned()];
    };
    let mut last = with;
    while let Some(open) = (last..tokens.len()).find(|&at| tokens[at].kind == TokenKind::Open) {
        last = closer(&tokens, open);
        if tokens.get(last + 1).is_none_or(|next| next.kind != TokenKind::Comma) {
            break;
        }
    }
    let (start, end) = (tokens[with].start(), tokens[last].end());
    let select = tokens[..with].iter().position(|token| token.is(sql, "select"));
    let top = select.filter(|&at| starts_enclosure(&tokens[at..with], sql));
    let top = top.map_or(start, |at| tokens[at].start());
    [sql[..top].into(), format!("{}\n", &sql[start..end]), [&sql[top..start], &sql[end..]].concat()]
}

/// Whether these tokens only lead into a subquery of `FROM`, as those that scripts add do.
fn starts_enclosure(tokens: &[Token], sql: &str) -> bool {
    let before = tokens.iter().rev().find(|token| token.kind != TokenKind::Open);
    before.is_some_and(|token| token.is(sql, "from"))
}

/// `examined`, a table or a subquery with its alias, under another name if `check` uses that one for
/// a column. BigQuery would take it for the whole row, which is never NULL.
pub fn unshadowed(examined: &str, check: &str, engine: Engine) -> String {
    let Some(alias) = Lexer::new(examined, engine).last() else { return examined.to_owned() };
    let name = |token: &Token, sql| token.name(sql).map(|(name, _)| name.to_lowercase());
    let (wanted, tokens) =
        (name(&alias, examined), Vec::from_iter(Lexer::new(check, engine).code()));
    let is_column = |at: usize| {
        let before = at.checked_sub(1).map(|before| &tokens[before]);
        name(&tokens[at], check) == wanted
            && before.is_none_or(|it| !it.is_any(check, &[".", "as", "from", "join"]))
            && tokens.get(at + 1).is_none_or(|it| !it.is_any(check, &[".", "("]))
    };
    if !(0..tokens.len()).any(is_column) {
        return examined.to_owned();
    }
    let rows = examined[..alias.start()].strip_suffix(" AS ").unwrap_or(examined);
    format!("{rows} AS vulcan_rows")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recursion_moves_to_the_top_of_its_statement() {
        let moved = |sql: &str| recursion(sql, Engine::BigQuery).concat();
        let clause = "WITH RECURSIVE a AS (SELECT (1)), b AS (SELECT 2)";
        assert_eq!(
            moved(&format!("INSERT INTO t (n) SELECT n FROM ({clause} SELECT n FROM a) AS q")),
            format!("INSERT INTO t (n) {clause}\nSELECT n FROM ( SELECT n FROM a) AS q")
        );
        assert_eq!(moved(&format!("{clause} SELECT 1")), format!("{clause}\n SELECT 1"));
        assert_eq!(moved("SELECT 'WITH RECURSIVE'"), "SELECT 'WITH RECURSIVE'");
    }

    #[test]
    fn a_table_gives_way_to_a_column_of_its_name() {
        let named = |examined, check| unshadowed(examined, check, Engine::BigQuery);
        assert_eq!(named("s.city", "City IS NULL"), "s.city AS vulcan_rows");
        assert_eq!(named("(SELECT 1) AS city", "`city` = ''"), "(SELECT 1) AS vulcan_rows");
        assert_eq!(named("s.city", "city.id IS NULL OR x = 'city'"), "s.city");
    }
}
