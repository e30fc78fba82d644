//! Gives time variables that are text the type of the column that they are compared with, on an
//! engine that does not do so itself.

use super::link::Linker;
use crate::resolve::{TableUse, TypeFamily};
use crate::sql::{Edit, Sql, TimeForm, TimeVariable, Token, TokenKind, code_tokens};

const COMPARISONS: [&str; 8] = ["=", "<>", "!=", "<", "<=", ">", ">=", "between"];

pub fn edits(linker: &Linker, sql: &Sql, tables: &[TableUse]) -> Vec<Edit> {
    let text = sql.as_str();
    if linker.engine.can().coerces_text || !text.contains('@') {
        return Vec::new();
    }
    let tokens = code_tokens(text, linker.engine);
    let edit = |(at, token): (usize, &Token)| {
        let name = token.text(text).strip_prefix('@').filter(|_| token.kind == TokenKind::Macro)?;
        let variable = TimeVariable::parse(name)?;
        let column = operand(text, &tokens, at)?.name(text)?.0;
        let typed = match (variable.form, family(linker, tables, &column)?) {
            (TimeForm::Ds, TypeFamily::Date | TypeFamily::Timestamp | TypeFamily::TimestampTz) => {
                format!("@{}", TimeVariable { form: TimeForm::Date, ..variable })
            }
            (TimeForm::Ts | TimeForm::Tstz, TypeFamily::Text) => format!("(@{variable})"),
            _ => return None,
        };
        Some(sql.edit(token.range(), typed))
    };
    tokens.iter().enumerate().filter_map(edit).collect()
}

/// The last word of the other side, in `c < @v`, `@v < t.c` or `c BETWEEN … AND @v`.
fn operand(text: &str, tokens: &[Token], at: usize) -> Option<Token> {
    let compares = |token: &Token| token.is_any(text, &COMPARISONS);
    let before = match tokens[..at] {
        [.., between, _, and] if and.is(text, "and") && between.is(text, "between") => at - 2,
        _ => at,
    };
    match (&tokens[..before], &tokens[at + 1..]) {
        ([.., column, not, _], _) if not.is(text, "not") => Some(*column),
        ([.., column, operator], _) if compares(operator) => Some(*column),
        (_, [operator, _, dot, column, ..]) if compares(operator) && dot.kind == TokenKind::Dot => {
            Some(*column)
        }
        (_, [operator, column, ..]) if compares(operator) => Some(*column),
        _ => None,
    }
}

/// What the tables' columns of this name hold, if all that are known agree.
fn family(linker: &Linker, tables: &[TableUse], name: &str) -> Option<TypeFamily> {
    let resolution = &linker.analysis.resolution;
    let columns = tables.iter().filter_map(|table| resolution[table.model?].columns.as_ref());
    let mut families = (columns.flatten().filter(|column| column.name.eq_ignore_ascii_case(name)))
        .filter_map(|column| Some(column.data_type.as_ref()?.family()));
    let first = families.next()?;
    families.all(|other| other == first).then_some(first)
}
