//! Expands `*`.

use super::Binder;
use super::rows::{Field, Rest, Rows};
use crate::dialect::Engine;
use crate::resolve::tree::{At, Star};

impl<'a> Binder<'_, 'a> {
    /// The columns of `*` or `t.*`, or the unknown fields of a structure.
    pub(super) fn starred(&mut self, qualifier: &[At]) -> Rows<'a> {
        if qualifier.is_empty() {
            return self.scopes.last().map(|scope| scope.star(0)).unwrap_or_default();
        }
        let found = self.relations(qualifier).next();
        if let Some((depth, place)) = found {
            self.identifier(qualifier[0]);
            let relation = &self.scopes[depth].relations[place];
            self.mender.note_qualifier(relation.table, qualifier);
            return (*relation.rows).clone();
        }
        if self.on(Engine::Postgres) {
            self.unknown_relation(qualifier);
            return Rows::unknown(Rest::default());
        }
        Rows::unknown(Rest { input: None, origins: self.column(qualifier).value.origins })
    }

    pub(super) fn star(&mut self, star: &Star) -> Rows<'a> {
        let rows = self.starred(&star.qualifier);
        if star.exclude.is_empty() && star.replace.is_empty() && star.rename.is_empty() {
            return rows;
        }
        let mut fields = rows.fields().to_vec();
        for (at, expr) in &star.replace {
            let (name, value) = (self.identifier(*at), self.expr(expr));
            let respell = self.alias_respelling(*at);
            let field = Field { name: Some(name), value, respell, ..Field::default() };
            match self.place_in(&rows, *at) {
                Some(place) => fields[place] = field,
                None => fields.push(field),
            }
        }
        for &(from, to) in &star.rename {
            let (name, respell) = (Some(self.identifier(to)), self.alias_respelling(to));
            match self.place_in(&rows, from) {
                Some(place) => fields[place] = Field { name, respell, ..fields[place].clone() },
                None => fields.push(Field { name, respell, ..Field::default() }),
            }
        }
        let mut rest = rows.rest.clone();
        let mut excluded = Rows::default();
        for path in &star.exclude {
            match **path {
                [at] => {
                    self.place_in(&rows, at);
                    excluded.push(Field { name: Some(self.identifier(at)), ..Field::default() });
                }
                _ => {
                    let gone = self.column(path);
                    let is_it = |it: &Field| it.name == gone.name && it.value == gone.value;
                    match *fields
                        .iter()
                        .enumerate()
                        .filter(|(_, it)| is_it(it))
                        .map(|it| it.0)
                        .collect::<Vec<_>>()
                    {
                        [place] => drop(fields.remove(place)),
                        _ => rest = Some(Rest::default()),
                    }
                }
            }
        }
        fields.retain(|it| it.name.as_ref().is_none_or(|name| excluded.find(name, true).is_none()));
        Rows::new(fields, rest)
    }

    /// Where a star has the column that one of its options names. It must have it.
    fn place_in(&mut self, rows: &Rows<'a>, at: At) -> Option<usize> {
        let place = rows.find(&self.name(at), true);
        if place.is_none() && !rows.is_open() {
            self.unknown(&[at]);
        }
        place
    }
}
