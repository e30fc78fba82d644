//! The clauses of `when_matched`, for engines that must work out a merge's result before they run it.

use serde::Serialize;

use crate::dialect::Dialect;
use crate::sql::{Token, TokenKind, code_tokens, depth_change, split};

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Clause {
    condition: Option<String>,
    /// Each column, as SQL, with its new value. Empty for `SET *`, and `None` for `DELETE`.
    assignments: Option<Vec<(String, String)>>,
}

/// `None` unless each is `WHEN MATCHED [AND …] THEN DELETE` or `… THEN UPDATE SET column = …`.
pub fn clauses(sql: &str, dialect: Dialect) -> Option<Vec<Clause>> {
    let tokens = code_tokens(sql, dialect.engine);
    let mut depth = 0;
    let outermost = tokens.iter().enumerate().filter(|(_, token)| {
        depth += depth_change(token) + isize::from(token.is(sql, "case"))
            - isize::from(token.is(sql, "end"));
        depth == 0 && (token.is(sql, "when") || token.is(sql, "then"))
    });
    let marks: Vec<_> = outermost.map(|(at, _)| at).chain([tokens.len()]).collect();
    let text = |run: &[Token]| Some(sql[run.first()?.start()..run.last()?.end()].to_owned());
    let assignment = |run: &[Token]| match run {
        [column, equals, value @ ..] if equals.is(sql, "=") => {
            let (name, quoted) = column.name(sql)?;
            let name = dialect.column_name(&name, quoted);
            Some((dialect.engine.identifier(&name).into_owned(), text(value)?))
        }
        _ => None,
    };
    let clause = |marks: &[usize]| {
        let condition = match &tokens[marks[0] + 1..marks[1]] {
            [matched] if matched.is(sql, "matched") => None,
            [matched, _, condition @ ..] if matched.is(sql, "matched") => Some(text(condition)?),
            _ => return None,
        };
        let assignments = match &tokens[marks[1] + 1..marks[2]] {
            [delete] if delete.is(sql, "delete") => None,
            [_, set, all] if set.is(sql, "set") && all.is(sql, "*") => Some(Vec::new()),
            [_, set, list @ ..] if set.is(sql, "set") => {
                Some(split(list, TokenKind::Comma).map(assignment).collect::<Option<_>>()?)
            }
            _ => return None,
        };
        Some(Clause { condition, assignments })
    };
    let paired = marks.len() > 1 && marks.len() % 2 == 1;
    paired.then(|| marks.windows(3).step_by(2).map(clause).collect())?
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dialect::Engine;

    #[test]
    fn a_case_holds_no_clause() {
        let sql = "WHEN MATCHED AND CASE WHEN a THEN b END THEN DELETE
            WHEN MATCHED THEN UPDATE SET N = f(1, 2), \"from\" = CASE WHEN c THEN 1 END";
        let assignments = [("n", "f(1, 2)"), ("\"from\"", "CASE WHEN c THEN 1 END")];
        let expected = vec![
            Clause { condition: Some("CASE WHEN a THEN b END".into()), assignments: None },
            Clause {
                condition: None,
                assignments: Some(assignments.map(|(a, b)| (a.into(), b.into())).into()),
            },
        ];
        assert_eq!(clauses(sql, Engine::Trino.into()), Some(expected));
        let tuple = "WHEN MATCHED THEN UPDATE SET (a, b) = (1, 2)";
        assert_eq!(clauses(tuple, Engine::Trino.into()), None);
    }
}
