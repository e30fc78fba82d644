//! Names a query's columns as SQLMesh does, and has the engine name them alike.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Binder;
use super::errors::MAX_ERRORS;
use super::query::Purpose;
use super::rows::{Field, Name, Respell, Rows};
use crate::diagnostic::Diagnostic;
use crate::dialect::{Engine, Folding};
use crate::resolve::Column;
use crate::resolve::slice::Slice;
use crate::resolve::tree::{At, Callee, Expr, Item, Literal, Operator, Query, Select};

impl<'a> Binder<'_, 'a> {
    /// DuckDB compares names in any case, but keeps the one that they were given in.
    fn keeps_capitals(&self, at: At) -> bool {
        self.on(Engine::DuckDb)
            && self.dialect.folding != Folding::Keep
            && self.name(at) != self.text(at).trim_matches('"')
    }

    pub(super) fn alias_respelling(&self, alias: At) -> Option<Respell> {
        self.keeps_capitals(alias).then_some(Respell::Alias(alias))
    }

    pub(super) fn give_alias(&mut self, field: &mut Field<'a>, alias: At) {
        let name = self.name(alias);
        field.respell = self.alias_respelling(alias);
        if self.mender.quote_bare_alias(alias, &name) {
            field.respell = None;
        }
        field.name = Some(name);
    }

    /// Names an item that has no alias.
    pub(super) fn give_name(
        &mut self,
        field: &mut Field<'a>,
        expr: &Expr,
        (select, place): (&Select, usize),
        purpose: Purpose,
    ) {
        let may_mend = !matches!(expr, Expr::Column(_)) && purpose != Purpose::Values;
        let keyword = select.keyword.filter(|_| !may_mend || self.mender.layout().fits(select));
        let item = keyword.map(|keyword| Respell::Item(keyword, place));
        let Some(at) = self.naming_column(expr) else {
            let outermost = purpose == Purpose::Model && !self.setting.project.config.is_leapsql();
            let function = self.naming_function(expr);
            if let Some(name) =
                naming_syntax(expr).filter(|_| function.is_none() && self.on(Engine::Postgres))
            {
                self.scope().outputs.add_latent_name(name);
            }
            field.respell = match (item, &function) {
                (Some(Respell::Item(select, place)), Some(_)) => {
                    outermost.then_some(Respell::Function(select, place))
                }
                _ => item,
            };
            let literal = self.naming_literal(expr).filter(|_| outermost && item.is_some());
            field.name =
                function.or(literal.filter(|name| self.scope().outputs.find(name, true).is_none()));
            return;
        };
        let name = self.name(at);
        let is_plain = matches!(expr, Expr::Column(_)) || self.on(Engine::Postgres);
        match item {
            _ if is_plain && field.respell.is_some() => {}
            _ if is_plain => {
                field.respell = item.filter(|_| self.keeps_capitals(at) && !self.is_ours(field))
            }
            Some(item) if purpose != Purpose::Values => self.respell(item, &name),
            _ if purpose != Purpose::Values => return,
            _ => {}
        }
        field.name = Some(name);
    }

    /// Whether the field is a column that this project made, and so is in the normal case.
    fn is_ours(&self, field: &Field) -> bool {
        let model = field.value.origins.first().and_then(|it| self.inputs.get(it.input).model);
        model.is_some_and(|id| !self.setting.project[id].kind.is_external())
    }

    fn naming_column(&self, expr: &Expr) -> Option<At> {
        match expr {
            Expr::Column(path) => {
                path.last().copied().filter(|&at| path.len() > 1 || !self.is_niladic(at))
            }
            Expr::Field(_, name) => Some(*name),
            Expr::Cast(operand, _) => self.naming_column(operand),
            _ => None,
        }
    }

    /// `1` is the column `1`, and `j ->> 'k'` the column `k`.
    fn naming_literal(&self, expr: &Expr) -> Option<Name<'a>> {
        match expr {
            Expr::Literal(Literal::Number | Literal::String, at) => {
                let is_plain =
                    |name: &Name| (1..64).contains(&name.len()) && !name.contains(['\'', '$', '@']);
                Some(self.name(*at)).filter(is_plain)
            }
            Expr::Cast(operand, _) if matches!(**operand, Expr::Literal(..)) => {
                self.naming_literal(operand)
            }
            Expr::Chain(_, links) => match links.last()? {
                (Operator::JsonValue | Operator::JsonText, key) => self.naming_literal(key),
                _ => None,
            },
            _ => None,
        }
    }

    /// PostgreSQL calls `count(*)` `count`. Such a name stays only where the query itself uses it.
    fn naming_function(&self, expr: &Expr) -> Option<Name<'a>> {
        match expr {
            Expr::Call(call) if self.on(Engine::Postgres) => match call.callee {
                Callee::Named(at) => Some(self.name(at)),
                Callee::Builtin("extract" | "epoch" | "julian") => Some("extract".into()),
                _ => None,
            },
            Expr::Cast(operand, _) => self.naming_function(operand),
            _ => None,
        }
    }

    fn respell(&mut self, respell: Respell, name: &str) {
        match respell {
            Respell::Alias(at) => self.mender.respell_alias(at, name),
            Respell::Item(select, place) | Respell::Function(select, place) => {
                self.mender.alias_item(select, place, name)
            }
        }
    }

    /// Has the engine give each field a name that we know. One that it cannot is left empty.
    pub(super) fn name_all(&mut self, fields: &mut [Field<'a>]) -> Vec<String> {
        let name = |(place, field): (usize, &mut Field<'a>)| {
            if let Some(respell) = field.respell.take() {
                field.name.take_if(|_| matches!(respell, Respell::Function(..)));
                let name = field.name.get_or_insert_with(|| {
                    self.dialect.column_name(&format!("_col_{place}"), false).into()
                });
                self.respell(respell, name);
            }
            field.name.as_deref().unwrap_or_default().to_owned()
        };
        fields.iter_mut().enumerate().map(name).collect()
    }

    /// The model's own columns, if all are known.
    pub(super) fn outputs(
        &mut self,
        query: &Query,
        rows: Rows<'a>,
    ) -> Option<(Vec<Column>, Option<Slice>)> {
        self.inputs.read(&rows.origins());
        let (mut fields, rest) = rows.into_parts();
        let names = self.name_all(&mut fields);
        self.refuse_bad_names(query, &names);
        if rest.is_some() || fields.iter().any(|field| field.name.is_none()) {
            return None;
        }
        let mut comments = self.comments(query);
        let column = |(name, field): (String, &Field)| Column {
            data_type: self.rules.settle(&field.value.typing),
            sources: self.inputs.sources(&field.value.origins),
            comment: comments.remove(name.as_str()),
            name,
        };
        let columns = names.into_iter().zip(&fields).map(column).collect();
        let slice = std::mem::take(&mut self.slicer).finish(&fields);
        Some((columns, slice.filter(|_| self.rules.are_known())))
    }

    /// Where a select item says its name.
    fn name_place(&self, item: &Item) -> Option<At> {
        let Item::Value { expr, alias } = item else { return None };
        alias.or_else(|| self.naming_column(expr))
    }

    /// A table cannot have one name twice, nor one too long for the engine.
    fn refuse_bad_names(&mut self, query: &Query, names: &[String]) {
        let items = query.first_select().map_or(&[][..], |select| &select.items);
        let places = |name: &str| {
            let named = items
                .iter()
                .filter_map(|it| self.name_place(it))
                .filter(|&at| self.name(at) == name);
            let stars = items
                .iter()
                .filter_map(|it| if let Item::Star(star) = it { Some(star.at) } else { None });
            named
                .rev()
                .chain(stars)
                .map(|at| self.span(at))
                .chain([self.sql.origin()])
                .collect::<Vec<_>>()
        };
        let mut seen = FxHashSet::default();
        let mut errors = vec![];
        let anywhere = self.sql.origin();
        for name in names.iter().filter(|name| !name.is_empty()) {
            let config = &self.setting.project.config;
            if config.check_length(name, &anywhere).is_err() {
                errors.extend(config.check_length(name, &places(name)[0]).err());
            }
            if !seen.insert(name) && errors.len() < MAX_ERRORS {
                let places = places(name);
                let mut error =
                    Diagnostic::error(format!("the query gives two columns named `{name}`"))
                        .at(&places[0])
                        .help("rename one with `AS`, or leave it out");
                if places.len() > 2 {
                    error = error.label(&places[1], "also given here");
                }
                errors.push(error);
            }
        }
        self.errors.extend(errors);
    }

    /// The comments beside the outermost select list, by column.
    fn comments(&self, query: &Query) -> FxHashMap<Name<'a>, String> {
        let wanted = self.setting.project[self.setting.model].docs.inline_comments;
        let Some(select) = query.first_select().filter(|_| wanted) else {
            return FxHashMap::default();
        };
        let named = |(place, comment): (usize, String)| {
            Some((self.name(self.name_place(select.items.get(place)?)?), comment))
        };
        self.mender.layout().comments(select).into_iter().filter_map(named).collect()
    }
}

/// PostgreSQL calls `TRIM(…)` `btrim`, after the function that the syntax stands for.
fn naming_syntax(expr: &Expr) -> Option<&'static str> {
    match expr {
        Expr::Call(call) => match call.callee {
            Callee::Builtin("trim") => Some("btrim"),
            Callee::Builtin(name) => Some(name),
            _ => None,
        },
        Expr::Cast(operand, _) => naming_syntax(operand),
        _ => None,
    }
}
