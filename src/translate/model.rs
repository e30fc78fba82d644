//! Translates all the SQL of one model.

use super::query::{Field, Relation, Scope};
use super::reader::Reader;
use super::rules::Likeness;
use super::tables::{MARK, unmarked};
use super::ty::Ty;
use super::value::Value;
use super::{Setting, Trace};
use crate::assertion::{Argument, Assertion, Rule};
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::project::{DeclaredColumn, Kind, Model, Scd2Change, Strategy};
use crate::resolve::{Query, Resolved, TableUse, Type};
use crate::source::Span;
use crate::sql::Sql;

pub struct Translator<'a> {
    pub setting: Setting<'a>,
    pub found: &'a mut Diagnostics,
    pub trace: &'a mut Trace,
}

impl Translator<'_> {
    /// Replaces `sql` and its `tables` with what `read` makes of them.
    fn rewrite<T>(
        &mut self,
        sql: &mut Sql,
        tables: &mut Vec<TableUse>,
        read: impl FnOnce(&mut Reader) -> Result<T>,
    ) -> Option<T> {
        if let Some(at) = sql.as_str().find(MARK) {
            self.found.push(
                Diagnostic::error("SQL cannot hold a NUL character").at(&sql.span(at..at + 1)),
            );
            return None;
        }
        let setting = Setting { tables, ..self.setting };
        let mut reader = self.found.keep(Reader::new(&setting, sql))?;
        let outcome = read(&mut reader)
            .and_then(|it| if reader.kind(0).is_none() { Ok(it) } else { Err(reader.unknown()) });
        let edits = std::mem::take(&mut reader.edits);
        let (text, moved) = unmarked(&reader.splice(0..sql.as_str().len(), edits), tables);
        self.found.extend(reader.faults.into_iter().map(|fault| fault.error));
        self.trace.absorb(reader.trace);
        (*sql, *tables) = (Sql::generated(text, &sql.origin()), moved);
        self.found.keep(outcome)
    }

    pub fn statement(&mut self, sql: &mut Sql) {
        self.rewrite(sql, &mut vec![], |reader| reader.statement());
    }

    /// Translates the queries, and gives the columns of the model's table.
    pub fn queries(&mut self, model: &Model, resolved: &mut Resolved) -> Relation {
        let mut declared = declared(model, &self.setting);
        let mut rows = None;
        for Query { sql, tables, .. } in resolved.first_query.iter_mut().chain(&mut resolved.query)
        {
            let read = self.rewrite(sql, tables, |reader| {
                reader.is_stored = !model.columns.is_empty();
                let rows = reader.subquery()?;
                reader.store(&rows, &mut declared, &model.columns);
                reader.check_storable(&rows, model)?;
                Ok(rows)
            });
            rows = Some(read.unwrap_or_else(|| Relation::of_unknown_columns(Ty::Failed)));
        }
        let mut table = rows.filter(|_| model.columns.is_empty()).unwrap_or(declared);
        table.is_foreign = model.kind.is_external();
        if let Some(scd2) = model.kind.scd2() {
            let (ty, _) = self.setting.rules.source.read_type(&scd2.time_data_type);
            table
                .columns
                .retain(|field| field.name != scd2.valid_from && field.name != scd2.valid_to);
            table.columns.extend(
                [&scd2.valid_from, &scd2.valid_to].map(|name| Field { name: name.clone(), ty }),
            );
        }
        table
            .columns
            .iter_mut()
            .filter(|it| it.ty == Ty::Numeric)
            .for_each(|it| it.ty = Ty::Unknown);
        table
    }

    /// All but the queries and assertions. It needs the columns of every model.
    pub fn rest(&mut self, model: &mut Model, resolved: &mut Resolved) {
        self.header(model);
        self.types(model, resolved);
        let hooks = resolved.pre_statements.iter_mut().chain(&mut resolved.post_statements);
        hooks
            .map(|hook| &mut hook.sql)
            .chain(&mut resolved.on_virtual_update)
            .for_each(|sql| self.statement(sql));
        resolved.pre_statements.retain(|hook| !hook.sql.as_str().is_empty());
        resolved.post_statements.retain(|hook| !hook.sql.as_str().is_empty());
        resolved.on_virtual_update.retain(|sql| !sql.as_str().is_empty());
        model.dialect.engine = self.setting.target;
    }

    fn header(&mut self, model: &mut Model) {
        let is_by_partition = model.kind.is_by_partition();
        let storage = &mut model.storage;
        let mut keys: Vec<_> =
            storage.partitioned_by.iter_mut().filter(|_| is_by_partition).collect();
        if let Kind::Incremental(incremental) = &mut model.kind {
            match &mut incremental.strategy {
                Strategy::UniqueKey(keyed) => {
                    keys.extend(&mut keyed.key);
                    if let Some(clauses) = &mut keyed.when_matched {
                        self.rewrite(clauses, &mut vec![], |reader| reader.when_matched());
                    }
                    if let Some(filter) = &mut keyed.merge_filter {
                        self.rewrite(filter, &mut vec![], |reader| {
                            reader.enter_merge();
                            reader.condition()
                        });
                    }
                }
                Strategy::Scd2(scd2) => {
                    keys.extend(&mut scd2.key);
                    if let Scd2Change::ByColumn { columns, .. } = &mut scd2.change {
                        keys.extend(columns);
                    }
                }
                _ => {}
            }
        }
        for key in keys {
            self.expression(key, &mut vec![], |_, value| value);
        }
        let idle = &self.setting.rules.source.idle_settings;
        for (name, value) in
            std::mem::take(&mut storage.session_properties).iter().filter(|it| !idle.contains(it.0))
        {
            let error = self.setting.refusal(&value.origin(), &format!("the setting `{name}`"));
            self.found
                .push(error.help("make it a `SET` statement under `@IF(@target_dialect = …)`"));
        }
        // These say how the source lays a table out, and change no row.
        storage.physical_properties.clear();
        storage.virtual_properties.clear();
    }

    /// One over the model's own columns. `finish` may make more of it.
    fn expression(
        &mut self,
        sql: &mut Sql,
        tables: &mut Vec<TableUse>,
        finish: impl FnOnce(&mut Reader, Value) -> Value,
    ) -> Option<Value> {
        self.rewrite(sql, tables, |reader| {
            reader.scopes.push(Scope::over(vec![reader.setting.own_relation()]));
            let value = reader.expression()?;
            let value = finish(reader, value);
            reader.put(&value);
            Ok(value)
        })
    }

    /// Spells declared types for the target, and tells the manifest what the target will hold.
    fn types(&mut self, model: &mut Model, resolved: &mut Resolved) {
        let (own, target) = (self.setting.own_relation(), &self.setting.rules.target);
        let is_external = model.kind.is_external();
        for column in model.columns.iter_mut().filter(|_| !is_external) {
            self.respell(&mut column.data_type, own.type_of(&column.name), &column.span);
        }
        if let Kind::Incremental(incremental) = &mut model.kind
            && let Strategy::Scd2(scd2) = &mut incremental.strategy
        {
            self.respell(&mut scd2.time_data_type, own.type_of(&scd2.valid_from), &model.span);
        }
        for column in resolved.columns.iter_mut().flatten() {
            let spelt = own.type_of(&column.name).and_then(|ty| target.declare_type(ty));
            column.data_type = spelt.map(|it| Type::parse(&it, self.setting.target));
        }
    }

    fn respell(&mut self, written: &mut String, ty: Option<Ty>, at: &Span) {
        match ty.and_then(|ty| self.setting.rules.target.declare_type(ty)) {
            Some(spelt) => *written = spelt,
            None if ty == Some(Ty::Failed) => {}
            None => {
                let error = self.setting.refusal(at, &format!("the type `{written}`"));
                let help = "declare a type that both have; a decimal needs its precision and scale";
                self.found.push(error.help(help));
            }
        }
    }

    pub fn assertion(&mut self, assertion: &mut Assertion, tables: &mut Vec<TableUse>) {
        let arguments = match &mut assertion.rule {
            Rule::Custom(query) => {
                return drop(self.rewrite(query, tables, |reader| reader.subquery()));
            }
            Rule::Builtin { arguments } => arguments,
        };
        // The column comes first, since the other arguments are compared with it.
        arguments.sort_by_key(|argument| argument.name != "column");
        let mut column: Option<Value> = None;
        for Argument { name, values } in arguments {
            for sql in values {
                let finish = |reader: &mut Reader, value| match &column {
                    Some(column) => reader.beside(column, value, name, &assertion.name),
                    None => value,
                };
                let value = self.expression(sql, &mut vec![], finish);
                column = column.or(value.filter(|_| *name == "column"));
            }
        }
    }
}

/// The declared columns, if there are any.
fn declared(model: &Model, setting: &Setting) -> Relation {
    let field = |column: &DeclaredColumn| Field {
        name: column.name.clone(),
        ty: match column.data_type.as_str() {
            // A unit test's input may have a column of nothing but NULLs.
            "" => Ty::Unknown,
            written => setting.rules.source.read_type(written).0,
        },
    };
    let rest = model.columns.is_empty().then_some(Ty::Unknown);
    Relation { columns: model.columns.iter().map(field).collect(), rest, ..Relation::default() }
}

impl Reader<'_> {
    /// The plan casts outputs to their declared types as the target does. Where the source would do
    /// it otherwise, the query casts them first. A decimal without a scale takes its output's.
    fn store(&mut self, rows: &Relation, declared: &mut Relation, columns: &[DeclaredColumn]) {
        let (mut list, mut needed) = (vec![], false);
        for (field, column) in declared.columns.iter_mut().zip(columns) {
            let Some(ty) = rows.type_of(&field.name).or(rows.rest) else { continue };
            let (name, faults) = (self.identifier(&field.name), self.faults.len());
            let value = Value::new(&name, ty, 0..0);
            if field.ty == Ty::Numeric {
                field.ty = self.cast(&value, Ty::Numeric).ty;
            }
            let is_plain = field.ty == Ty::Other || self.stores_plainly(&value, field.ty);
            list.push(if is_plain {
                name
            } else {
                format!("{} AS {name}", self.cast(&value, field.ty).sql)
            });
            needed |= !is_plain;
            for fault in &mut self.faults[faults..] {
                fault.error.labels[0].span = column.span.clone();
            }
        }
        if needed {
            let query = self.since(self.tokens[0].start());
            self.enclose(query, &list.join(", "), "");
        }
    }

    fn check_storable(&self, rows: &Relation, model: &Model) -> Result<()> {
        let unheld = rows.columns.iter().find(|field| !self.target.holds(field.ty));
        match unheld.filter(|_| !model.kind.is_embedded()) {
            Some(Field { name, ty }) => Err(self
                .refusal(self.tokens[0].range(), &format!("the {} column `{name}`", ty.label()))
                .note(format!("a table of {} cannot hold that type", self.setting.target))
                .help("store a number or text instead, such as `EXTRACT(EPOCH FROM …)`")),
            None => Ok(()),
        }
    }

    /// A built-in assertion's argument, fit for the comparison that the assertion makes of it.
    fn beside(&mut self, column: &Value, value: Value, parameter: &str, assertion: &str) -> Value {
        let (column, range) = (column.moved(value.range.clone()), value.range.clone());
        let likeness = match parameter {
            "patterns" => {
                let form = if assertion.contains("like") { "_like($1)" } else { "_regex($1)" };
                return self.derive_from(form, &value);
            }
            "min_v" | "max_v" if assertion.starts_with("accepted_range") => Likeness::Ordered,
            "is_in" => Likeness::Equal,
            _ => return value,
        };
        let mut pair = [value, column];
        let ty = self.unify(&mut pair, likeness, &range);
        let [mut value, _] = pair;
        if ty == Ty::Text && likeness == Likeness::Ordered {
            self.order_by_code_point(&mut value);
        }
        value
    }
}
