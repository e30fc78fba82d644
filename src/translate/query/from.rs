//! The tables of `FROM`.

use std::ops::Range;

use super::{Field, Relation};
use crate::diagnostic::Result;
use crate::dialect::Engine;
use crate::sql::{THIS_MODEL, TableName, TokenKind, keywords};
use crate::translate::language::Habit;
use crate::translate::reader::{Edit, Reader};
use crate::translate::tables::marked;
use crate::translate::ty::Ty;
use crate::translate::value::Value;

impl Reader<'_> {
    pub(super) fn factor(&mut self) -> Result<()> {
        if self.sees_at(2, "(") && !self.sees_at(1, "(") && !self.target.takes("implicit lateral") {
            self.drop_words("lateral");
        }
        let lateral = self.eat_clause("lateral")?;
        if lateral && self.sees("( values") && !self.target.takes("lateral values") {
            return Err(self.refusal(self.last(), "`LATERAL VALUES`").help("write a `UNION ALL`"));
        }
        let (start, mark) = (self.next().start, self.edits.len());
        let mut relation = if self.sees_subquery() || self.sees_any(&["( ( select", "( ( with"]) {
            self.scope_mut().hidden = !lateral;
            let rows = self.bracketed(Self::subquery)?;
            self.scope_mut().hidden = false;
            let name = format!("_q{}", self.scope_mut().relations.len());
            self.aliased(Relation { name, ..rows }, start, true)?
        } else if self.sees("(") {
            return self.bracketed(Self::joined);
        } else if self.sees_at(1, "(") {
            self.table_function()?
        } else {
            let mut table = self.table()?;
            let is_enclosed = self.collate_table(&mut table, start);
            self.aliased(table, start, is_enclosed)?
        };
        if self.sees_pivot() {
            let rows = self.pivot(&relation, start, mark)?;
            relation = self.aliased(rows, start, true)?;
        }
        self.scope_mut().add(relation);
        Ok(())
    }

    /// Reads another's table through a subquery that has its text compared by case, if it must.
    fn collate_table(&mut self, table: &mut Relation, start: usize) -> bool {
        let has_text = table.columns.iter().any(|field| field.ty == Ty::Text);
        let is_foreign = std::mem::take(&mut table.is_foreign);
        if !(is_foreign && has_text && self.target.has(Habit::CaseBlind)) {
            return false;
        }
        let column = |field: &Field| {
            let name = self.identifier(&field.name);
            let mut text = Value::new(&name, field.ty, 0..0);
            self.compare_by_case(&mut text);
            if field.ty == Ty::Text { format!("{} AS {name}", text.sql) } else { name }
        };
        let held = table.columns.iter().filter(|field| self.target.holds(field.ty));
        self.project(self.since(start), held.map(column).collect());
        true
    }

    /// Puts a subquery of these columns in the place of the table at `range`.
    fn project(&mut self, range: Range<usize>, columns: Vec<String>) {
        self.open(range.start, format!("(SELECT {} FROM ", columns.join(", ")));
        self.insert(range.end, ")".into());
    }

    /// Passes the alias of `rows`, which began at `start`, or gives them their name if they `need` one.
    fn aliased(&mut self, rows: Relation, start: usize, need: bool) -> Result<Relation> {
        let range = self.since(start);
        match self.alias()? {
            Some(alias) => self.renamed(rows, &alias, range),
            None => {
                if need {
                    self.append(format!(" AS {}", self.identifier(&rows.name)));
                }
                Ok(rows)
            }
        }
    }

    /// The rows at `range` under `alias`, whose columns a subquery names if the target's alias cannot.
    pub(super) fn renamed(
        &mut self,
        rows: Relation,
        alias: &Relation,
        range: Range<usize>,
    ) -> Result<Relation> {
        let renamed = rows.clone().renamed(alias);
        if !alias.columns.is_empty() && !self.target.takes("column lists") {
            let old = self.own_names(&rows).ok_or_else(|| {
                let error = self.refusal(range.clone(), "a list of names for these columns");
                error.help("give each column its name where it is selected")
            })?;
            let pairs = old.iter().zip(&renamed.columns);
            let columns =
                pairs.map(|(old, new)| format!("{old} AS {}", self.identifier(&new.name)));
            self.project(range, columns.collect());
        }
        Ok(renamed)
    }

    pub fn aliased_table(&mut self) -> Result<Relation> {
        let table = self.table()?;
        Ok(match self.alias()? {
            Some(alias) => table.renamed(&alias),
            None => table,
        })
    }

    /// The alias always lists the column, since engines name it apart.
    fn table_function(&mut self) -> Result<Relation> {
        let function = self.word(0);
        let (mut rows, is_lateral) = self.table_rows()?;
        let is_numbered = function == "unnest" && self.eat_clause("with ordinality")?;
        if rows.ty == Ty::Failed {
            let alias = self.alias()?.unwrap_or_default();
            return Ok(Relation::of_unknown_columns(Ty::Failed).renamed(&alias));
        }
        let mut alias = self.alias()?.unwrap_or_else(|| {
            self.append(format!(" AS {}", self.identifier(&function)));
            Relation { name: function.clone(), ..Relation::default() }
        });
        if is_numbered && alias.columns.len() != 2 {
            let error = self.refusal(rows.range, "`WITH ORDINALITY` without two names");
            return Err(error.help("name its columns, as in `AS x (value, place)`"));
        } else if is_numbered {
            alias.columns[1].ty = Ty::BIGINT;
        } else if alias.columns.is_empty() {
            alias.is_scalar = function.contains("_array_elements");
            let name = match self.source.has(Habit::NamesCalls) {
                _ if alias.is_scalar => "value".into(),
                true => alias.name.clone(),
                false => function,
            };
            if self.target.takes("column lists") {
                self.append(format!(" ({})", self.identifier(&name)));
            }
            alias.columns.push(Field { name, ty: rows.ty });
        }
        alias.columns[0].ty = rows.ty;
        self.name_rows(&mut rows, &self.identifier(&alias.columns[0].name), is_lateral);
        self.put(&rows);
        Ok(alias)
    }

    /// Passes a call that gives rows. Tells whether it reads the tables before it.
    pub(super) fn table_rows(&mut self) -> Result<(Value, bool)> {
        let columns = self.scope_mut().columns;
        Ok((self.table_call()?, self.scope_mut().columns > columns))
    }

    /// Makes such a call fit to stand before an alias whose column is `name`.
    pub(super) fn name_rows(&self, rows: &mut Value, name: &str, is_lateral: bool) {
        if !self.target.takes("column lists") {
            let operands = [rows.clone(), Value::new(name, rows.ty, 0..0)];
            *rows = self.spell("named_rows", &operands, rows.ty);
        } else if is_lateral && !self.target.takes("implicit lateral") {
            rows.sql.insert_str(0, "LATERAL ");
        }
    }

    pub fn table(&mut self) -> Result<Relation> {
        if self.eat(THIS_MODEL) {
            return Ok(self.setting.own_relation());
        } else if self.sees("only") && self.source.engine == Engine::Postgres {
            return Err(self.unknown());
        }
        let (start, mut parts) = (self.next().start, vec![]);
        let known = self.setting.tables.iter().position(|table| table.range.start == start);
        if let Some(index) = known.filter(|_| self.operands.is_empty()) {
            let table = &self.setting.tables[index];
            self.at = self.tokens.partition_point(|token| token.start() < table.range.end);
            self.edits.push((table.range.clone(), marked(index, &self.table_name(&table.name))));
            return Ok(self.setting.relation(table.model, &table.name));
        }
        while parts.is_empty() || self.eat(".") {
            parts.push(self.name()?);
        }
        let range = self.since(start);
        let name =
            TableName::from_parts(parts).ok_or_else(|| self.refusal(range.clone(), "this name"))?;
        self.edits.push((range, self.table_name(&name)));
        let cte =
            self.ctes.iter_mut().rev().find(|cte| name.schema.is_none() && cte.name == name.table);
        Ok(match cte {
            Some(cte) => {
                cte.was_read = true;
                cte.clone()
            }
            None => self.setting.relation(self.setting.find(&name), &name),
        })
    }

    fn table_name(&self, name: &TableName) -> String {
        name.parts().map(|part| self.identifier(part)).collect::<Vec<_>>().join(".")
    }

    /// Edits that mark the tables in text that is passed on as it is.
    pub fn marked_tables(&self, range: &Range<usize>) -> Vec<Edit> {
        let tables = self.setting.tables.iter().enumerate();
        let inside = tables.filter(|(_, table)| range.contains(&table.range.start));
        inside
            .map(|(index, it)| (it.range.clone(), marked(index, &self.text[it.range.clone()])))
            .collect()
    }

    /// Whether an alias without `AS` comes next.
    pub(super) fn sees_bare_alias(&self) -> bool {
        match self.kind(0) {
            Some(TokenKind::Word) => {
                let reserves = |engine| keywords::is_reserved_on(engine, &self.word(0));
                let is_free = !reserves(Engine::Postgres)
                    && (self.source.engine == Engine::Postgres || !reserves(Engine::DuckDb));
                is_free && !self.sees_any(&["set", "minus", "qualify"])
            }
            kind => kind == Some(TokenKind::QuotedName),
        }
    }

    fn alias(&mut self) -> Result<Option<Relation>> {
        (self.eat("as") || self.sees_bare_alias()).then(|| self.alias_with_columns()).transpose()
    }

    pub fn alias_with_columns(&mut self) -> Result<Relation> {
        let mut alias = Relation { name: self.new_name()?, ..Relation::default() };
        if self.sees("(") {
            let (start, mark) = (self.last().end, self.edits.len());
            let field = |reader: &mut Self| Ok(Field { name: reader.new_name()?, ty: Ty::Unknown });
            alias.columns = self.bracketed(|reader| reader.list(field))?;
            if !self.target.takes("column lists") {
                self.edits.truncate(mark);
                self.edits.push((self.since(start), String::new()));
            }
        }
        Ok(alias)
    }
}
