//! The names that one `SELECT` brings into sight.

use std::ops::Range;
use std::rc::Rc;

use super::rows::{Field, Name, Origins, Rest, Rows};
use crate::resolve::mend::Definition;

/// One table, CTE or subquery in a `FROM` clause.
#[derive(Default)]
pub struct Relation<'a> {
    pub name: Option<Name<'a>>,
    pub rows: Rc<Rows<'a>>,
    /// The table use, if it has no alias and so answers to `schema.table`.
    pub table: Option<usize>,
    /// The fields that a `USING` has replaced for all but qualified names.
    pub merged: Vec<usize>,
    /// It holds the columns that a `USING` made.
    pub is_join: bool,
    /// The far side of a semi join.
    pub hidden: bool,
}

/// A relation's place in its scope, and a field's place in that.
pub type Slot = (usize, usize);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Clause {
    #[default]
    From,
    /// A subquery in `FROM` that cannot see the relations before it.
    Sealed,
    Items,
    Filter,
    Later,
}

#[derive(Default)]
pub struct Scope<'a> {
    pub relations: Vec<Relation<'a>>,
    /// What `*` gives, in order.
    pub columns: Vec<Slot>,
    /// The first relation of the join being bound, whose names come before the others'.
    pub join_start: usize,
    pub clause: Clause,
    /// The select list so far.
    pub outputs: Rows<'a>,
    /// Beside the fields of `outputs`, for those with an alias.
    pub definitions: Vec<Option<Definition>>,
    /// Every alias of the select list, on engines whose rules for them we do not know.
    pub aliases: Vec<Name<'a>>,
    /// Whether the select list calls an aggregate, and whether the current item may add rows.
    pub aggregates: bool,
    pub multiplies: bool,
    pub windows: Vec<(Name<'a>, Origins)>,
}

impl<'a> Scope<'a> {
    pub fn add(&mut self, relation: Relation<'a>) {
        let place = self.relations.len();
        self.columns.extend((0..relation.rows.fields().len()).map(|field| (place, field)));
        self.relations.push(relation);
    }

    pub fn field(&self, (relation, field): Slot) -> &Field<'a> {
        &self.relations[relation].rows.fields()[field]
    }

    pub fn all(&self) -> Range<usize> {
        0..if self.clause == Clause::Sealed { 0 } else { self.relations.len() }
    }

    /// The fields that an unqualified name matches.
    pub fn matches(
        &self,
        among: Range<usize>,
        name: &str,
        blind: bool,
    ) -> impl Iterator<Item = Slot> {
        among.filter_map(move |place| {
            let relation = &self.relations[place];
            let field = relation.rows.find(name, blind)?;
            (!relation.hidden && !relation.merged.contains(&field)).then_some((place, field))
        })
    }

    /// The columns that these relations may have and do not list. `None` if there are none.
    pub fn rest(&self, among: Range<usize>) -> Option<Rest> {
        let mut open = self.relations[among].iter().filter(|it| !it.hidden && it.rows.is_open());
        let first = open.next()?;
        Some(first.rows.rest.clone().filter(|_| open.next().is_none()).unwrap_or_default())
    }

    /// What `*` stands for, from the relation at `start` on.
    pub fn star(&self, start: usize) -> Rows<'a> {
        let slots = self.columns.iter().filter(|(relation, _)| *relation >= start);
        let shown = &self.relations[start..];
        let unlisted = shown.iter().any(|it| !it.hidden && it.rows.rest.is_some());
        let rest = self.rest(start..self.relations.len()).filter(|_| unlisted);
        Rows::new(slots.map(|&slot| self.field(slot).clone()).collect(), rest)
    }
}
