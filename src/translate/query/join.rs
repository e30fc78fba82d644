//! Joins, and the columns that `USING` shares.

use std::ops::Range;

use super::Field;
use super::scope::Visible;
use crate::diagnostic::Result;
use crate::translate::language::Habit;
use crate::translate::reader::Reader;
use crate::translate::rules::Likeness;
use crate::translate::ty::Ty;
use crate::translate::value::Value;

const JOINS: [&str; 9] = [
    "join",
    "inner join",
    "left join",
    "left outer join",
    "right join",
    "right outer join",
    "full join",
    "full outer join",
    "cross join",
];

/// Where the columns of a join's two sides start among those that are visible.
#[derive(Clone, Copy)]
struct Sides {
    left: usize,
    right: usize,
}

type Names = Vec<(String, Range<usize>)>;

impl Reader<'_> {
    /// Adds the relations to the innermost scope.
    pub(super) fn sources(&mut self) -> Result<()> {
        self.list(Self::joined).map(drop)
    }

    pub(super) fn joined(&mut self) -> Result<()> {
        let (left, shares) = (self.scope_mut().visible.len(), self.target.takes("using"));
        let follows_comma = &self.text[self.last()] == ",";
        self.factor()?;
        loop {
            if self.filtering_join(left)? || self.asof_join()? {
                continue;
            }
            let natural = if shares { self.eat("natural") } else { self.drop_words("natural") };
            if self.sees("full") && !self.target.takes("full join") {
                let error = self.refusal(self.next(), "`FULL JOIN`");
                return Err(
                    error.help("write a `LEFT JOIN`, and add the other rows by `UNION ALL`")
                );
            }
            if follows_comma
                && self.sees_any(&["right", "full"])
                && !self.target.takes("outer joins after commas")
            {
                let error = self.refusal(self.next(), "this join after a comma");
                return Err(error.help("put brackets around the join"));
            }
            let Some(join) = self.eat_any(&JOINS) else {
                return if natural { Err(self.unknown()) } else { Ok(()) };
            };
            let sides = Sides { left, right: self.scope_mut().visible.len() };
            self.factor()?;
            let (end, mark) = (self.last().end, self.edits.len());
            let names = if natural {
                self.common_names(sides)?
            } else if self.eat("using") {
                self.using_names()?
            } else if self.eat("on") {
                self.condition()?;
                continue;
            } else if join == "cross join" {
                continue;
            } else {
                return Err(self.refusal(self.last(), "a join without a condition"));
            };
            let equalities = self.share(names, sides, join, !shares)?;
            if !shares {
                let condition =
                    if equalities.is_empty() { "TRUE".into() } else { equalities.join(" AND ") };
                self.edits.truncate(mark);
                self.edits.push((self.since(end), format!(" ON {condition}")));
            }
        }
    }

    /// Passes a `SEMI JOIN` or an `ANTI JOIN`, if one comes next and the target has a way to say it.
    fn filtering_join(&mut self, left: usize) -> Result<bool> {
        let is_spelt = |join: &&str| self.sees(join) && self.target.spelling(join).is_some();
        let Some(join) = ["semi join", "anti join"].into_iter().find(is_spelt) else {
            return Ok(false);
        };
        let (start, alias, scope) =
            (self.next().start, format!("_kept{}", self.at), self.scope_mut());
        let (visible, relations) = (scope.visible.clone(), scope.relations.len());
        self.at += 2;
        let (_, table) = self.clause(Self::factor)?;
        let condition = if self.eat("using") {
            let mark = self.edits.len();
            let names = self.using_names()?;
            self.edits.truncate(mark);
            self.share(names, Sides { left, right: visible.len() }, join, true)?.join(" AND ")
        } else {
            self.expect("on")?;
            self.predicate()?.sql
        };
        let scope = self.scope_mut();
        scope.relations.truncate(relations);
        scope.visible = visible;
        let parts =
            [alias, table, condition].map(|sql| Value::new(sql, Ty::Other, self.since(start)));
        self.put(&self.spell(join, &parts, Ty::Other));
        Ok(true)
    }

    fn using_names(&mut self) -> Result<Names> {
        self.bracketed(|it| it.list(|it| Ok((it.new_name()?, it.last()))))
    }

    fn common_names(&mut self, Sides { left, right }: Sides) -> Result<Names> {
        let at = self.last();
        let scope = self.scope_mut();
        let (earlier, later) = scope.visible[left..].split_at(right - left);
        let names = earlier.iter().map(|it| &it.field.name);
        let names =
            names.filter(|name| later.iter().any(|it| it.field.name.eq_ignore_ascii_case(name)));
        let names: Vec<_> = names.map(|name| (name.clone(), at.clone())).collect();
        match scope.rest() == Some(Ty::Unknown) {
            true => {
                Err(self.refusal(at, "a natural join of unknown columns").help("join with `USING`"))
            }
            false => Ok(names),
        }
    }

    /// Makes one column of each name's two. Gives their equalities, if they are to be `spelt` out.
    fn share(
        &mut self,
        names: Names,
        mut sides: Sides,
        join: &str,
        spelt: bool,
    ) -> Result<Vec<String>> {
        let mut equalities = vec![];
        for (front, (name, at)) in (sides.left..).zip(names) {
            let end = self.scope_mut().visible.len();
            let (_, later) = self.take_column(&name, sides.right..end, true);
            let (place, earlier) = self.take_column(&name, sides.left..sides.right, false);
            let both = earlier.zip(later);
            let types = both.as_ref().map(|(one, other)| (one.field.ty, other.field.ty));
            let ty = self.shared_column_type(types, at.clone())?;
            let mut sql = None;
            if let Some((one, other)) = both.filter(|_| spelt) {
                if [&one, &other].iter().any(|it| it.relation.is_none() && it.sql.is_none()) {
                    let error = self.refusal(at, "a shared column of a table that is not known");
                    return Err(error.help("join with `ON`"));
                }
                let (one, other) = (self.path(&one), self.path(&other));
                self.readable(Value::new("", ty, at));
                equalities.push(format!("{one} = {other}"));
                sql = Some(match join.split(' ').next() {
                    Some("full") => format!("COALESCE({one}, {other})"),
                    Some("right") => other,
                    _ => one,
                });
            }
            sides.right += usize::from(place.is_none());
            let place = place.filter(|_| !self.source.has(Habit::SharedColumnsFirst));
            let shared = Visible { relation: None, field: Field { name, ty }, sql };
            self.scope_mut().visible.insert(place.unwrap_or(front), shared);
        }
        Ok(equalities)
    }

    /// Takes a side's column out of those that are visible, and gives its place. Where it is not
    /// listed, it is of that side's table whose columns are not known.
    fn take_column(
        &mut self,
        name: &str,
        mut side: Range<usize>,
        is_right: bool,
    ) -> (Option<usize>, Option<Visible>) {
        let scope = self.scope_mut();
        if let Some(place) = side.find(|&it| scope.visible[it].field.name == name) {
            return (Some(place), Some(scope.visible.remove(place)));
        }
        let (earlier, last) = scope.relations.split_at(scope.relations.len() - 1);
        let mut open = if is_right { last } else { earlier }.iter().filter(|it| it.rest.is_some());
        let relation = open.next().filter(|_| open.next().is_none()).map(|it| it.name.clone());
        let field = scope.rest().map(|ty| Field { name: name.to_owned(), ty });
        (None, field.map(|field| Visible { relation, field, sql: None }))
    }

    /// Some engines give a shared column the left side's type, and others one that holds both.
    fn shared_column_type(&mut self, sides: Option<(Ty, Ty)>, at: Range<usize>) -> Result<Ty> {
        let agree = |&(one, other): &(Ty, Ty)| match (one, other) {
            (Ty::Int(_), Ty::Int(_))
            | (Ty::Unknown | Ty::Failed, _)
            | (_, Ty::Unknown | Ty::Failed) => true,
            _ => one.is_like_in_scale(other),
        };
        let Some((one, other)) = sides.filter(agree) else {
            let error = self.refusal(at, "a shared column that is not of one type on both sides");
            return Err(error.help("join with `ON`"));
        };
        Ok(self.unify(
            &mut [one, other].map(|ty| Value::new("", ty, at.clone())),
            Likeness::Equal,
            &at,
        ))
    }
}
