//! The plain statements that may stand around a model or a run, and `WHEN MATCHED` clauses.

use std::ops::Range;

use super::query::{Relation, Scope};
use super::reader::Reader;
use super::ty::Ty;
use super::value::Value;
use crate::diagnostic::{Diagnostic, Result};

impl Reader<'_> {
    pub fn statement(&mut self) -> Result<()> {
        if self.sees("verbatim (") {
            let (start, inside) = (self.next().start, self.verbatim());
            self.edits.push((self.since(start), inside));
        } else if self.sees_idle_statement() {
            self.at = self.tokens.len();
            self.edits.push((0..self.text.len(), String::new()));
        } else if self.eat_any(&["create schema if not exists", "create schema"]).is_some() {
            self.new_name()?;
        } else if self
            .eat_any(&[
                "drop table if exists",
                "drop view if exists",
                "drop index if exists",
                "analyze",
            ])
            .is_some()
        {
            self.table()?;
        } else if self.sees_any(&["comment on table", "comment on view", "comment on column"]) {
            self.eat_clause("comment on")?;
            self.at += 1;
            self.table()?;
            self.expect("is")?;
            let comment = self.string()?;
            self.put(&comment);
        } else if self.eat("create index") || self.eat_clause("create unique index")? {
            self.index()?;
        } else if self.eat_any(&["create table if not exists", "create table"]).is_some() {
            self.table()?;
            self.definition()?;
        } else if self.eat("insert into") {
            self.insertion()?;
        } else if self.eat("delete from") {
            let table = self.aliased_table()?;
            self.scopes.push(Scope::over(vec![table]));
            self.filter_clause()?;
        } else if self.eat("update") {
            let table = self.aliased_table()?;
            self.scopes.push(Scope::over(vec![table.clone()]));
            let at = self.next();
            if self.assignments(&table)? > 1 && !self.target.takes("simultaneous assignments") {
                let error = self.refusal(at, "an update of several columns");
                return Err(error.note("each assignment would see those before it"));
            }
            self.filter_clause()?;
        } else if self.sees_any(&["select", "with"]) {
            self.subquery()?;
        } else {
            return Err(self.refusal(self.next(), "this statement"));
        }
        Ok(())
    }

    /// One that changes no row, and that the target has no use for. It is left out.
    fn sees_idle_statement(&self) -> bool {
        let name = self.word(1 + usize::from(self.sees_any(&["set local", "set session"])));
        self.sees_any(&["set", "reset"]) && self.source.idle_settings.contains(&name)
            || self.sees_any(&["analyze", "create index", "drop index"])
                && !self.target.takes("tuning")
    }

    fn filter_clause(&mut self) -> Result<()> {
        if self.eat("where") {
            return self.condition();
        } else if !self.target.takes("changes without where") {
            self.append(" WHERE TRUE".into());
        }
        Ok(())
    }

    fn index(&mut self) -> Result<()> {
        self.eat("if not exists");
        self.new_name()?;
        self.expect("on")?;
        self.table()?;
        self.bracketed(|reader| reader.list(Self::new_name)).map(drop)
    }

    /// A new table's columns, or its query.
    fn definition(&mut self) -> Result<()> {
        if self.eat("as") {
            return self.subquery().map(drop);
        }
        let column = |reader: &mut Self| {
            reader.new_name()?;
            let (ty, _) = reader.type_name()?;
            if ty.ty == Ty::Numeric {
                return Err(reader
                    .refusal(ty.range, "a decimal without a scale")
                    .help("give it one, as in DECIMAL(18, 2)"));
            }
            let declared = reader.target.declare_type(ty.ty);
            let declared = declared.filter(|_| !reader.target.takes("type synonyms"));
            reader.edits.push((ty.range, declared.unwrap_or(ty.sql)));
            while reader.eat_clause("not null")?
                || reader.eat_clause("primary key")?
                || reader.eat_clause("unique")?
            {}
            Ok(())
        };
        self.bracketed(|reader| reader.list(column)).map(drop)
    }

    /// The table's types are seldom known, so only values that every engine stores alike may go in.
    fn insertion(&mut self) -> Result<()> {
        let table = self.table()?;
        let names = if self.sees("(") && !self.sees_subquery() {
            self.bracketed(|reader| reader.list(Self::new_name))?
        } else {
            table.columns.iter().map(|field| field.name.clone()).collect()
        };
        self.is_stored = true;
        let (at, rows) = (self.next(), self.subquery()?);
        if rows.columns.iter().any(|field| field.ty.is_float()) {
            let error = self.refusal(at, "an insert of floats or quotients");
            return Err(error.help("cast each to a decimal, as in `CAST(… AS DECIMAL(18, 2))`"));
        }
        let stored_as = |place: usize| {
            names.get(place).and_then(|name| table.type_of(name)).unwrap_or(Ty::Unknown)
        };
        let mut fields = rows.columns.iter().enumerate();
        if fields.any(|(place, field)| self.may_cut_otherwise(field.ty, stored_as(place))) {
            return Err(self.cutting_refusal(at));
        }
        Ok(())
    }

    /// Into an integer column, Spark cuts a decimal's fraction off, and the other engines round it.
    fn may_cut_otherwise(&self, value: Ty, column: Ty) -> bool {
        self.source.takes("rounding stores") != self.target.takes("rounding stores")
            && (value.scale() > 0 || value == Ty::Numeric)
            && matches!(column, Ty::Unknown | Ty::Int(_))
    }

    fn cutting_refusal(&self, at: Range<usize>) -> Diagnostic {
        self.refusal(at, "a decimal for a column that may hold integers")
            .note("only one of the two engines would round it")
            .help("cast it to an integer, or declare the table's columns with `vulcanc external`")
    }

    /// Tells how many there are.
    fn assignments(&mut self, table: &Relation) -> Result<usize> {
        self.expect("set")?;
        let assignment = |reader: &mut Self| {
            reader.eat("target .");
            let name = reader.new_name()?;
            reader.expect("=")?;
            let mut value = reader.expression()?;
            let ty = table.type_of(&name).unwrap_or(Ty::Unknown);
            if ty == Ty::Unknown && reader.may_cut_otherwise(value.ty, ty) {
                return Err(reader.cutting_refusal(value.range));
            } else if !reader.stores_plainly(&value, ty) {
                value = reader.cast(&value, ty);
            }
            reader.put(&value);
            Ok(())
        };
        self.list(assignment).map(|list| list.len())
    }

    /// Whether the target's own conversion to a column of type `ty` does what the source's would.
    pub fn stores_plainly(&mut self, value: &Value, ty: Ty) -> bool {
        if value.ty == ty || value.ty == Ty::Null || value.ty.is_json() && ty.is_json() {
            return true;
        } else if ty == Ty::Unknown {
            return !value.ty.is_float();
        }
        let faults = self.faults.len();
        let cast = self.cast(value, ty);
        self.faults.truncate(faults);
        cast.sql == self.plain_cast(&value.sql, ty) || cast.sql == value.sql
    }

    /// Lets expressions see a merge's two sides.
    pub fn enter_merge(&mut self) {
        let side = |name| {
            let name = self.setting.dialect.column_name(name, false);
            Relation { name, ..self.setting.own_relation() }
        };
        self.scopes.push(Scope::over(vec![side("target"), side("source")]));
    }

    pub fn when_matched(&mut self) -> Result<()> {
        self.enter_merge();
        while self.eat("when matched") {
            if self.eat("and") {
                self.condition()?;
            }
            self.expect("then")?;
            if self.eat_any(&["delete", "do nothing"]).is_none() {
                self.expect("update")?;
                self.assignments(&self.setting.own_relation())?;
            }
        }
        Ok(())
    }
}
