//! Lowers `FROM` clauses.

use sqlparser::ast::{self, JoinOperator as Op, TableFactor};

use super::{Lowering, idents};
use crate::dialect::Engine;
use crate::resolve::TableUse;
use crate::resolve::tree::{
    Alias, At, Call, Callee, Expr, Factor, FactorKind, Join, Shared, Side, Source,
};
use crate::sql::{THIS_MODEL, TableName, TokenKind, closer};

impl Lowering<'_> {
    pub(super) fn source(&mut self, source: &ast::TableWithJoins) -> Source {
        let first = self.factor(&source.relation);
        Source { first, joins: source.joins.iter().map(|join| self.join(join)).collect() }
    }

    pub(super) fn alias(&mut self, alias: &ast::TableAlias) -> Alias {
        let columns = alias.columns.iter().map(|column| {
            (self.at(&column.name), column.data_type.as_ref().map(|it| self.data_type(it)))
        });
        Alias { columns: columns.collect(), name: self.at(&alias.name) }
    }

    /// Spark's `LATERAL VIEW explode(xs) t AS x`.
    pub(super) fn lateral_view(&mut self, view: &ast::LateralView) -> Source {
        let kind = FactorKind::Opaque(None, vec![self.expr(&view.lateral_view)]);
        let columns = view.lateral_col_alias.iter().map(|name| (self.at(name), None)).collect();
        let alias = self.path(&view.lateral_view_name).pop().map(|name| Alias { name, columns });
        Source { first: Factor { kind, alias }, joins: vec![] }
    }

    fn join(&mut self, join: &ast::Join) -> Join {
        let right = self.factor(&join.relation);
        let mut on = vec![];
        let (side, constraint) = match &join.join_operator {
            Op::Join(it) | Op::Inner(it) | Op::Left(it) | Op::LeftOuter(it) => (Side::Left, it),
            Op::CrossJoin(it) | Op::StraightJoin(it) => (Side::Left, it),
            Op::Right(it) | Op::RightOuter(it) => (Side::Right, it),
            Op::FullOuter(it) => (Side::Both, it),
            Op::Semi(it) | Op::LeftSemi(it) | Op::Anti(it) | Op::LeftAnti(it) => {
                (Side::OnlyLeft, it)
            }
            Op::RightSemi(it) | Op::RightAnti(it) => (Side::OnlyRight, it),
            Op::AsOf { match_condition, constraint } => {
                on.push(self.expr(match_condition));
                (Side::Left, constraint)
            }
            Op::CrossApply | Op::OuterApply => (Side::Left, &ast::JoinConstraint::None),
            Op::ArrayJoin | Op::LeftArrayJoin | Op::InnerArrayJoin => {
                self.incomplete = true;
                (Side::Left, &ast::JoinConstraint::None)
            }
        };
        let mut shared = Shared::Using(vec![]);
        match constraint {
            ast::JoinConstraint::On(condition) => on.push(self.expr(condition)),
            ast::JoinConstraint::Using(names) => {
                shared = Shared::Using(names.iter().filter_map(|it| self.path(it).pop()).collect());
            }
            ast::JoinConstraint::UsingAlias(..) => self.incomplete = true,
            ast::JoinConstraint::Natural => shared = Shared::Natural,
            ast::JoinConstraint::None => {}
        }
        Join { right, side, on, shared }
    }

    fn factor(&mut self, factor: &TableFactor) -> Factor {
        let (kind, alias) = self
            .nested(|this| this.factor_parts(factor))
            .unwrap_or((FactorKind::Opaque(None, vec![]), None));
        Factor { kind, alias: alias.map(|alias| self.alias(alias)) }
    }

    fn factor_parts<'t>(
        &mut self,
        factor: &'t TableFactor,
    ) -> (FactorKind, Option<&'t ast::TableAlias>) {
        let (kind, alias) = match factor {
            TableFactor::Table { name, alias, args: None, json_path, .. } => {
                self.incomplete |= json_path.is_some();
                (self.table(name, alias.is_some()), alias)
            }
            TableFactor::Table { name, alias, args: Some(list), with_ordinality, .. } => {
                (self.table_function(name, &list.args, *with_ordinality), alias)
            }
            TableFactor::Function { name, args, with_ordinality, alias, .. } => {
                (self.table_function(name, args, *with_ordinality), alias)
            }
            TableFactor::UNNEST { alias, array_exprs, with_ordinality, .. } => {
                let (callee, arguments) = (Callee::Builtin("unnest"), self.exprs(array_exprs));
                let call = Box::new(Call { callee, arguments, modifiers: vec![], window: None });
                (FactorKind::Function { call, ordinality: *with_ordinality }, alias)
            }
            TableFactor::Derived { lateral, subquery, alias, .. } => {
                let close = if alias.is_none() { self.closing_bracket(subquery) } else { None };
                let query = Box::new(self.query(subquery));
                (FactorKind::Subquery { query, lateral: *lateral, close }, alias)
            }
            TableFactor::NestedJoin { table_with_joins, alias } => {
                (FactorKind::Joined(Box::new(self.source(table_with_joins))), alias)
            }
            TableFactor::Pivot { table, value_source, alias, .. } => {
                (self.reshaped(table, value_source), alias)
            }
            TableFactor::Unpivot { table, columns, alias, .. } => {
                (self.reshaped(table, columns), alias)
            }
            TableFactor::MatchRecognize { table, measures, alias, .. } => {
                (self.reshaped(table, measures), alias)
            }
            TableFactor::TableFunction { alias, .. }
            | TableFactor::JsonTable { alias, .. }
            | TableFactor::OpenJsonTable { alias, .. }
            | TableFactor::XmlTable { alias, .. } => {
                (FactorKind::Opaque(None, vec![self.loose(factor)]), alias)
            }
            TableFactor::UnpivotExpr { .. } | TableFactor::SemanticView { .. } => {
                self.incomplete = true;
                (FactorKind::Opaque(None, vec![]), &None)
            }
        };
        (kind, alias.as_ref())
    }

    fn reshaped(&mut self, input: &TableFactor, clause: &impl ast::Visit) -> FactorKind {
        FactorKind::Opaque(Some(Box::new(self.factor(input))), vec![self.loose(clause)])
    }

    fn closing_bracket(&self, query: &ast::Query) -> Option<At> {
        let open = Self::start(query)?.checked_sub(1)?;
        let is_bracket = self.tokens[open].kind == TokenKind::Open;
        is_bracket.then(|| self.tokens[closer(self.tokens, open)].into())
    }

    fn table_function(
        &mut self,
        name: &ast::ObjectName,
        arguments: &[ast::FunctionArg],
        ordinality: bool,
    ) -> FactorKind {
        let callee = self.callee(name);
        let arguments = arguments.iter().map(|argument| self.argument(argument)).collect();
        let call = Box::new(Call { callee, arguments, modifiers: vec![], window: None });
        FactorKind::Function { call, ordinality }
    }

    fn table(&mut self, name: &ast::ObjectName, aliased: bool) -> FactorKind {
        let (Some(first), Some(last)) = (idents(name).next(), idents(name).next_back()) else {
            self.incomplete = true;
            return FactorKind::Opaque(None, vec![]);
        };
        let start = self.token(first.span);
        if name.0.len() == 1 {
            if first.value == THIS_MODEL {
                return FactorKind::ThisModel(start.into());
            }
            if !matches!(start.kind, TokenKind::Word | TokenKind::QuotedName) {
                // A file: `FROM 'orders.csv'`.
                return FactorKind::Opaque(None, vec![]);
            }
            if let Some(&id) = self.ctes.get(&self.cte_name(first)).and_then(|ids| ids.last()) {
                self.cte_uses[id] += 1;
                return FactorKind::Cte(id, start.into());
            }
        }
        let part = |it: &ast::Ident| self.dialect.table_part(&it.value, it.quote_style.is_some());
        let written = idents(name).filter(|ident| !ident.value.is_empty());
        let Some(table) = TableName::from_parts(written.map(part).collect()) else {
            return FactorKind::Opaque(None, vec![Expr::Row(Default::default())]);
        };
        // BigQuery's `my-project` is one name in several tokens, of which the parser keeps the first.
        let end = self.token(last.span);
        self.incomplete |= self.dialect.engine == Engine::BigQuery
            && end.kind == TokenKind::Word
            && end.text(self.text) != last.value;
        let (range, model) = (start.start()..end.end(), self.catalog.find(&table));
        self.tables.push(TableUse { range, name: table, model, aliased });
        let written = idents(name).filter(|ident| !ident.value.is_empty());
        FactorKind::Table(self.tables.len() - 1, written.map(|ident| self.at(ident)).collect())
    }
}
