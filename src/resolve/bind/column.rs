//! Finds the column that a name means.

use std::rc::Rc;

use sqlparser::keywords::ALL_KEYWORDS;

use super::Binder;
use super::rows::{Field, Rest, Value, lower};
use super::scope::{Clause, Slot};
use crate::dialect::Engine;
use crate::resolve::tree::At;

/// Functions that are called without brackets.
const NILADIC: [&str; 10] = [
    "current_date",
    "current_time",
    "current_timestamp",
    "localtime",
    "localtimestamp",
    "current_catalog",
    "current_role",
    "current_schema",
    "current_user",
    "session_user",
];

/// Names that PostgreSQL or DuckDB know without a declaration.
const IMPLICIT: [&str; 13] = [
    "user",
    "system_user",
    "rowid",
    "ctid",
    "tableoid",
    "xmin",
    "xmax",
    "cmin",
    "cmax",
    "nfc",
    "nfd",
    "nfkc",
    "nfkd",
];

/// PostgreSQL reads `t.f` as `f(t)`. These are its own functions that make one value of any row.
const OF_A_ROW: [&str; 5] = ["to_json", "to_jsonb", "row_to_json", "pg_typeof", "pg_column_size"];

/// What other engines write as bare words, beyond the parser's keywords.
const BARE_WORDS: &str = "\
    y yy yyy yyyy yr yrs q qq qtr qtrs quarters m mm mon mons d dd dy dw w wk ww wy woy wday \
    weekday weekofyear weekiso isowk isoww iso_week dayofmonth dayofweekiso yearofweek h hh hr hrs \
    mi n mins s ss sec secs ms msec us usec mcs ns nsec tz tzoffset epoch_second epoch_millisecond \
    sunday monday tuesday wednesday thursday friday saturday sysdate systimestamp rownum level \
    utc_date utc_time utc_timestamp current_datetime current_user_id money smalldatetime oid";

pub fn is_bare_word(word: &str) -> bool {
    BARE_WORDS.split(' ').any(|known| known.eq_ignore_ascii_case(word))
        || ALL_KEYWORDS.binary_search(&word.to_ascii_uppercase().as_str()).is_ok()
}

impl<'a> Binder<'_, 'a> {
    /// Binds `a`, `t.a`, `s.t.a` or a field of one of them. What cannot be bound is reported.
    pub(super) fn column(&mut self, path: &[At]) -> Field<'a> {
        let first = self.name(path[0]);
        if let Some(parameter) = self.parameters.iter_mut().rfind(|(name, _)| *name == first) {
            parameter.1 = true;
            return Field::default();
        }
        let found = match path {
            [at] if self.is_niladic(*at) => return self.niladic(*at),
            [at] => self.unqualified(*at).or_else(|| self.whole_row(*at)),
            [_, at]
                if first == "alias" && self.on(Engine::DuckDb) && !self.is_relation(path[0]) =>
            {
                let name = self.name(*at);
                let output = (0..self.scopes.len())
                    .rev()
                    .find_map(|depth| self.aliased(depth, &name, *at, true));
                output.or_else(|| self.structure(path[0]))
            }
            _ => self
                .qualified(path)
                .or_else(|| self.structure(path[0]))
                .or_else(|| self.function_of_row(path)),
        };
        if found.is_some() {
            self.identifier(path[0]);
        } else if !self.is_implicit(path) {
            self.unknown(path);
        }
        found.unwrap_or_default()
    }

    pub(super) fn is_niladic(&self, at: At) -> bool {
        NILADIC.iter().any(|known| known.eq_ignore_ascii_case(self.text(at)))
    }

    /// On DuckDB a column of that name comes first.
    fn niladic(&mut self, at: At) -> Field<'a> {
        let name = lower(self.text(at).into());
        let mut scopes = self.scopes.iter().filter(|_| !self.on(Engine::Postgres));
        if scopes.any(|scope| scope.matches(scope.all(), &name, true).next().is_some()) {
            return self.unqualified(at).unwrap_or_default();
        }
        Field { value: Value::of(self.rules.function(&name, &[])), ..Field::default() }
    }

    fn is_implicit(&self, path: &[At]) -> bool {
        let word = self.text(path[path.len() - 1]);
        let engine_s_own = || {
            word.starts_with('_')
                || word.contains('$')
                || self.text(path[0]).starts_with('_')
                || word.eq_ignore_ascii_case("nextval")
                || path.len() == 1 && is_bare_word(word)
        };
        IMPLICIT.iter().any(|known| known.eq_ignore_ascii_case(word))
            || !self.rules.are_known() && engine_s_own()
    }

    pub(super) fn read_slot(&mut self, depth: usize, slot: Slot) -> Field<'a> {
        let field = self.scopes[depth].field(slot).clone();
        self.read(&field);
        field
    }

    /// Looks outwards. A table with unknown columns may have the name and may not, so the search goes
    /// on past it; what it finds there counts as read, but as no more than a possibility.
    fn unqualified(&mut self, at: At) -> Option<Field<'a>> {
        let name = self.name(at);
        self.read_rival_output(&name);
        let mut open: Option<Rest> = None;
        for depth in (0..self.scopes.len()).rev() {
            if let Some(field) = self.listed(depth, &name, at, open.is_none()) {
                return Some(if open.is_none() { field } else { Field::default() });
            }
            let scope = &self.scopes[depth];
            open = open.map(|first| scope.rest(scope.all()).map_or(first, |_| Rest::default()));
            open = open.or_else(|| scope.rest(scope.all()));
            if let Some(field) = self.aliased(depth, &name, at, open.is_none()) {
                return Some(field);
            }
        }
        let rest = open?;
        Some(self.whole_row(at).unwrap_or_else(|| Field {
            value: self.inputs.unlisted(&rest, &name),
            ..Field::default()
        }))
    }

    /// After `WHERE`, DuckDB may take a name for an output although a column has it too.
    fn read_rival_output(&mut self, name: &str) {
        let later = self.scopes.iter().filter(|scope| scope.clause == Clause::Later);
        for scope in later.filter(|_| self.dialect.engine != Engine::Postgres) {
            let output = scope.outputs.find(name, true).map(|place| &scope.outputs.fields()[place]);
            self.slicer.read(output.and_then(|field| field.read));
        }
    }

    fn listed(&mut self, depth: usize, name: &str, at: At, certain: bool) -> Option<Field<'a>> {
        let (scope, blind) = (&self.scopes[depth], self.blind());
        let join = scope.join_start..scope.all().end;
        let mut slots: smallvec::SmallVec<[Slot; 2]> =
            scope.matches(join.clone(), name, blind).collect();
        let certain =
            certain && (!slots.is_empty() || join.start == 0 || scope.rest(join.clone()).is_none());
        if slots.is_empty() {
            slots.extend(scope.matches(0..join.start.min(join.end), name, blind));
        }
        // DuckDB lets the column of a `USING` win over any other.
        let is_join = |slot: &Slot| scope.relations[slot.0].is_join;
        if !self.on(Engine::Postgres) && slots.iter().any(is_join) {
            slots.retain(|slot| is_join(slot));
        }
        if let [slot] = *slots {
            return Some(self.read_slot(depth, slot));
        }
        // Engines differ in where an output of that name settles the matter.
        let settled = scope.outputs.find(name, blind).is_some()
            && matches!(scope.clause, Clause::Filter | Clause::Later)
            || scope.aliases.iter().any(|alias| self.same(alias, name))
            || !self.rules.are_known() && (self.on(Engine::ClickHouse) || is_bare_word(name));
        if slots.len() > 1 && certain && !settled {
            self.ambiguous(at, depth, &slots);
        }
        slots.iter().map(|&slot| self.read_slot(depth, slot)).last().map(|_| Field::default())
    }

    /// An alias from the select list. PostgreSQL has no such thing, so there its expression is
    /// spliced in.
    fn aliased(&mut self, depth: usize, name: &str, at: At, certain: bool) -> Option<Field<'a>> {
        let scope = &self.scopes[depth];
        let Some(place) = scope.outputs.find(name, self.blind()) else {
            return scope.aliases.iter().any(|alias| self.same(alias, name)).then(Field::default);
        };
        let definition = scope.definitions[place].clone()?;
        let Field { mut value, read, .. } = scope.outputs.fields()[place].clone();
        if self.on(Engine::Postgres) {
            if !certain || self.loose || depth + 1 < self.scopes.len() {
                return None;
            }
            let refusal = self.mender.inline_alias(at, &definition).err();
            self.errors.extend(refusal);
        }
        self.slicer.read(read);
        if !certain {
            value = Value::from_origins(value.origins);
        }
        Some(Field { value, ..Field::default() })
    }

    /// The relations that answer to `t` or `s.t`, from the inside out, each with its scope's depth.
    pub(super) fn relations(&self, qualifier: &[At]) -> impl Iterator<Item = (usize, usize)> {
        let name = self.name(qualifier[qualifier.len() - 1]);
        let schema = qualifier.len().checked_sub(2).map(|place| self.name(qualifier[place]));
        let scopes = self.scopes.iter().enumerate().rev();
        let places = scopes.flat_map(|(depth, scope)| scope.all().map(move |place| (depth, place)));
        places.filter(move |&(depth, place)| {
            let relation = &self.scopes[depth].relations[place];
            let in_schema = |schema: &str| {
                let written = relation.table.map(|table| &self.tables[table].name.schema);
                written.is_some_and(|it| it.as_ref().is_none_or(|it| self.same(it, schema)))
            };
            relation.name.as_ref().is_some_and(|own| self.same(own, &name))
                && schema.as_deref().is_none_or(in_schema)
        })
    }

    pub(super) fn is_relation(&self, at: At) -> bool {
        self.relations(&[at]).next().is_some()
    }

    fn qualified(&mut self, path: &[At]) -> Option<Field<'a>> {
        (1..path.len().min(4)).rev().find_map(|length| {
            let (qualifier, name) = (&path[..length], self.name(path[length]));
            let (depth, place, field) = self.relations(qualifier).find_map(|(depth, place)| {
                let rows = &self.scopes[depth].relations[place].rows;
                let field = rows.find(&name, self.blind());
                (field.is_some() || rows.is_open()).then_some((depth, place, field))
            })?;
            let relation = &self.scopes[depth].relations[place];
            self.mender.note_qualifier(relation.table, qualifier);
            let found = match field {
                Some(field) => self.read_slot(depth, (place, field)),
                None => {
                    let rest = relation.rows.rest.clone().unwrap_or_default();
                    Field { value: self.inputs.unlisted(&rest, &name), ..Field::default() }
                }
            };
            Some(if length + 1 == path.len() { found } else { part_of(found) })
        })
    }

    /// `address.city`. PostgreSQL would need brackets around the column.
    pub(super) fn structure(&mut self, column: At) -> Option<Field<'a>> {
        if self.on(Engine::Postgres) {
            return None;
        }
        let misspelt_column = self.is_relation(column) && {
            let name = self.name(column);
            self.scopes.iter().all(|it| it.matches(it.all(), &name, true).next().is_none())
        };
        if misspelt_column { None } else { self.unqualified(column).map(part_of) }
    }

    fn function_of_row(&mut self, path: &[At]) -> Option<Field<'a>> {
        let &[relation, function] = path else { return None };
        let name = self.name(function);
        if !self.on(Engine::Postgres) || !OF_A_ROW.contains(&&*name) {
            return None;
        }
        let mut field = self.whole_row(relation)?;
        field.value.typing = self.rules.function(&name, &[]);
        Some(field)
    }

    fn whole_row(&mut self, at: At) -> Option<Field<'a>> {
        let (depth, place) = self.relations(&[at]).next()?;
        let relation = &self.scopes[depth].relations[place];
        self.mender.note_qualifier(relation.table, &[at]);
        let rows = Rc::clone(&relation.rows);
        self.read_all(&rows);
        Some(Field { value: Value::from_origins(rows.origins()), ..Field::default() })
    }
}

fn part_of(whole: Field<'_>) -> Field<'_> {
    Field { value: Value::from_origins(whole.value.origins), ..Field::default() }
}
