//! Row values, where they are compared or counted.

use super::Form;
use crate::diagnostic::Result;
use crate::translate::language::Habit;
use crate::translate::query::{Field, Relation};
use crate::translate::reader::{Cause, Reader};
use crate::translate::ty::Ty;
use crate::translate::value::{Shape, Value};

const TESTS: [&str; 12] = [
    "=",
    "<>",
    "!=",
    "<",
    "<=",
    ">",
    ">=",
    "in",
    "not in",
    "is distinct from",
    "is not distinct from",
    "overlaps",
];

impl Reader<'_> {
    pub(super) fn sees_row(&self) -> bool {
        self.sees("(")
            && !self.sees_subquery()
            && self.rules.knows("_row")
            && self.level(1).any(|ahead| self.sees_at(ahead, ","))
    }

    /// A row, and what is asked of it.
    pub(super) fn row_test(&mut self, start: usize) -> Result<Value> {
        let before = self.tokens[..self.at].iter().rev().zip(["distinct", "(", "count"]);
        let is_counted = before.filter(|(token, word)| token.is(self.text, word)).count() == 3;
        let (mark, mut members) = (self.edits.len(), self.row()?);
        let (row, width) = (self.since(start), members.len());
        let Some(test) = self.eat_any(&TESTS) else {
            return match is_counted && self.sees(")") {
                true => Ok(self.call_hidden("_row", start, members)),
                false => Err(self.refusal(row, "this use of a row")),
            };
        };
        let is_list = test == "in" || test == "not in";
        if is_list && self.sees_subquery() {
            return self.row_in_query(members, start, mark);
        } else if !self.source.has(Habit::ExpandsRows) && !test.starts_with("is ") {
            let error = self.refusal(row, "this comparison of rows");
            return Err(error.help("compare the members, and say what a NULL means"));
        }
        let others = match is_list {
            true => self.bracketed(|reader| reader.list(Self::row))?,
            false => vec![self.row()?],
        };
        self.edits.truncate(mark);
        if others.iter().any(|other| other.len() != width) {
            return Err(self.refusal(self.since(start), "rows of different lengths"));
        }
        members.extend(others.into_iter().flatten());
        if test == "overlaps" {
            return Ok(self.call_hidden("_overlaps", start, members));
        }
        let range = self.since(start);
        let value =
            self.derive(&expansion(test, width, members.len()), &members, None, range.clone());
        Ok(self.with_comments(&Form::new("", range, members), value))
    }

    fn row(&mut self) -> Result<Vec<Value>> {
        self.bracketed(|reader| reader.list(Self::expression))
    }

    /// DuckDB cannot look for a row in a subquery that reads the outer query.
    fn uncorrelated_query(&mut self) -> Result<Relation> {
        let (scopes, faults) = (std::mem::take(&mut self.scopes), self.faults.len());
        let rows = self.bracketed(Self::subquery);
        self.scopes = scopes;
        for fault in self.faults[faults..].iter_mut().filter(|it| it.cause == Cause::NoColumn) {
            let help = "a row's subquery cannot read the outer query: use `EXISTS`";
            fault.error.help = Some(help.into());
        }
        rows
    }

    /// It stays as written, so no member may need a cast.
    fn row_in_query(&mut self, members: Vec<Value>, start: usize, mark: usize) -> Result<Value> {
        members.iter().for_each(|member| self.put(member));
        let rows = self.uncorrelated_query()?;
        let is_plain = |(member, field): (&Value, &Field)| match (member.ty, field.ty) {
            (Ty::Failed, _) | (_, Ty::Failed) | (Ty::Int(_), Ty::Int(_)) => true,
            (Ty::Literal, Ty::Text) => true,
            (Ty::Approximate | Ty::Other | Ty::Texts | Ty::Ints | Ty::Json | Ty::Jsonb, _) => false,
            (own, other) => own.is_like_in_scale(other),
        };
        if members.len() != rows.columns.len() || !members.iter().zip(&rows.columns).all(is_plain) {
            let error = self.refusal(self.since(start), "a comparison of rows of different types");
            return Err(error.help("cast the members of both to the same types"));
        }
        let value = Value::new(self.take(start, mark), Ty::Boolean, self.since(start));
        Ok(Value { shape: Shape::Loose, ..value })
    }
}

/// The test in terms of `count` members, of which each `width` are a row.
fn expansion(test: &str, width: usize, count: usize) -> String {
    let pair =
        |place: usize, test: &str| format!("@_{} {} @_{place}", place % width, test.to_uppercase());
    let all = |first: usize, test, joint| {
        Vec::from_iter((first..first + width).map(|place| pair(place, test))).join(joint)
    };
    let any_row = || {
        let rows = (width..count).step_by(width).map(|first| all(first, "=", " AND "));
        Vec::from_iter(rows).join(" OR ")
    };
    match test {
        "=" | "is not distinct from" => all(width, test, " AND "),
        "<>" | "!=" | "is distinct from" => all(width, test, " OR "),
        "in" => any_row(),
        "not in" => format!("NOT ({})", any_row()),
        _ => (width..count - 1).rfold(pair(count - 1, test), |rest, place| {
            format!("{} OR {} AND ({rest})", pair(place, &test[..1]), pair(place, "="))
        }),
    }
}
