//! Lowers queries, CTEs and select lists.

use sqlparser::ast;

use super::{Lowering, feed};
use crate::dialect::Engine;
use crate::resolve::tree::{Body, Cte, Expr, Item, Path, Query, Select, SetOperator, Star};

impl Lowering<'_> {
    pub(super) fn query(&mut self, query: &ast::Query) -> Query {
        self.incomplete |= !query.pipe_operators.is_empty() || query.for_clause.is_some();
        let ctes = query.with.as_ref().map_or_else(Vec::new, |with| self.ctes(with));
        let body = self.body(&query.body);
        let order_by = match query.order_by.as_ref().map(|order| &order.kind) {
            Some(ast::OrderByKind::Expressions(keys)) => self.order_keys(keys),
            Some(ast::OrderByKind::All(_)) => vec![Expr::Row(Path::new())],
            None => vec![],
        };
        let limits = query.limit_clause.iter().map(|limit| self.loose(limit)).collect();
        for cte in query.with.iter().flat_map(|with| &with.cte_tables) {
            let name = self.cte_name(&cte.alias.name);
            self.ctes.get_mut(&name).and_then(Vec::pop);
        }
        Query { ctes, body, order_by, limits }
    }

    pub(super) fn order_keys(&mut self, keys: &[ast::OrderByExpr]) -> Vec<Expr> {
        self.exprs(keys.iter().map(|key| &key.expr))
    }

    pub(super) fn cte_name(&self, name: &ast::Ident) -> String {
        self.dialect.column_name(&name.value, name.quote_style.is_some())
    }

    /// Under `RECURSIVE` a CTE sees itself and, on PostgreSQL, those after it too. DuckDB, T-SQL and
    /// Snowflake differ in when the name means the CTE itself.
    fn ctes(&mut self, with: &ast::With) -> Vec<Cte> {
        let engine = self.dialect.engine;
        let first = self.cte_uses.len();
        self.cte_uses.resize(first + with.cte_tables.len(), 0);
        let sees_all = with.recursive && engine == Engine::Postgres;
        if sees_all {
            (first..).zip(&with.cte_tables).for_each(|(id, cte)| self.declare(cte, id));
        }
        let may_recurse =
            with.recursive || matches!(engine, Engine::TSql | Engine::Fabric | Engine::Snowflake);
        let lower = |(id, cte): (usize, &ast::Cte)| {
            let sees_itself = may_recurse && is_union(&cte.query.body);
            if sees_itself && !sees_all {
                self.declare(cte, id);
            }
            let uses = self.cte_uses[id];
            let query = self.query(&cte.query);
            if !sees_itself && !sees_all {
                self.declare(cte, id);
            }
            Cte { id, alias: self.alias(&cte.alias), query, recursive: self.cte_uses[id] > uses }
        };
        (first..).zip(&with.cte_tables).map(lower).collect()
    }

    fn declare(&mut self, cte: &ast::Cte, id: usize) {
        self.ctes.entry(self.cte_name(&cte.alias.name)).or_default().push(id);
    }

    fn body(&mut self, body: &ast::SetExpr) -> Body {
        let lowered = self.nested(|this| match body {
            ast::SetExpr::Select(select) => Some(Body::Select(Box::new(this.select(select)))),
            ast::SetExpr::Query(query) => Some(Body::Nested(Box::new(this.query(query)))),
            ast::SetExpr::SetOperation { .. } => Some(this.set(body)),
            ast::SetExpr::Values(values) => {
                Some(Body::Values(values.rows.iter().map(|row| this.exprs(&row.content)).collect()))
            }
            _ => None,
        });
        lowered.flatten().unwrap_or_else(|| {
            self.incomplete = true;
            Body::Values(vec![])
        })
    }

    fn set(&mut self, mut body: &ast::SetExpr) -> Body {
        use ast::SetQuantifier::{AllByName, ByName, DistinctByName};
        let mut arms = vec![];
        while let ast::SetExpr::SetOperation { left, op, set_quantifier, right } = body {
            let operator = match (op, set_quantifier) {
                (ast::SetOperator::Union, ByName | AllByName | DistinctByName) => {
                    SetOperator::UnionByName
                }
                (ast::SetOperator::Union, ast::SetQuantifier::All) => SetOperator::UnionAll,
                (ast::SetOperator::Union, _) => SetOperator::Union,
                (ast::SetOperator::Intersect, _) => SetOperator::Intersect,
                (ast::SetOperator::Except | ast::SetOperator::Minus, _) => SetOperator::Except,
            };
            arms.push((operator, right));
            body = left;
        }
        let first = Box::new(self.body(body));
        Body::Set(first, arms.into_iter().rev().map(|(op, arm)| (op, self.body(arm))).collect())
    }

    fn select(&mut self, select: &ast::Select) -> Select {
        let bare_from = select.flavor == ast::SelectFlavor::FromFirstNoSelect;
        self.selects += usize::from(!bare_from);
        self.incomplete |= select.into.is_some();
        let mut items: Vec<_> = select.projection.iter().map(|item| self.item(item)).collect();
        if bare_from {
            items.push(self.star(Path::new(), &ast::WildcardAdditionalOptions::default()));
        }
        if select.exclude.is_some() || select.value_table_mode.is_some() {
            items.push(Item::Opaque(Expr::Loose(vec![])));
        }
        let mut from: Vec<_> = select.from.iter().map(|source| self.source(source)).collect();
        from.extend(select.lateral_views.iter().map(|view| self.lateral_view(view)));
        let distinct_on = match &select.distinct {
            Some(ast::Distinct::On(keys)) => self.exprs(keys),
            _ => vec![],
        };
        Select {
            keyword: feed::index(select.select_token.0.span.start)
                .filter(|&index| self.tokens[index].is(self.text, "select")),
            items,
            from,
            filter: select.selection.as_ref().map(|condition| self.expr(condition)),
            conditions: self.conditions(select),
            group_by: self.group_by(&select.group_by),
            distinct_on,
            qualify: select.qualify.as_ref().map(|condition| self.expr(condition)),
            windows: select.named_window.iter().map(|window| self.named_window(window)).collect(),
            compares_rows: matches!(select.distinct, Some(ast::Distinct::Distinct))
                || matches!(select.group_by, ast::GroupByExpr::All(_)),
        }
    }

    fn conditions(&mut self, select: &ast::Select) -> Vec<Expr> {
        let filters = [&select.prewhere, &select.having].into_iter().flatten();
        let layout = select.cluster_by.iter().chain(&select.distribute_by);
        let sort = select.sort_by.iter().map(|key| &key.expr);
        let mut conditions = self.exprs(filters.chain(layout).chain(sort));
        conditions.extend(select.connect_by.iter().map(|clause| self.loose(clause)));
        conditions
    }

    fn group_by(&mut self, group_by: &ast::GroupByExpr) -> Vec<Expr> {
        let ast::GroupByExpr::Expressions(keys, modifiers) = group_by else { return vec![] };
        let mut keys = self.exprs(keys);
        keys.extend(modifiers.iter().map(|modifier| self.loose(modifier)));
        keys
    }

    fn item(&mut self, item: &ast::SelectItem) -> Item {
        use ast::SelectItemQualifiedWildcardKind as Qualifier;
        match item {
            ast::SelectItem::UnnamedExpr(expr) => {
                Item::Value { expr: self.expr(expr), alias: None }
            }
            // The parser keeps no position for an alias written as a string.
            ast::SelectItem::ExprWithAlias { expr, alias }
                if feed::index(alias.span.start).is_none() =>
            {
                Item::Opaque(self.expr(expr))
            }
            ast::SelectItem::ExprWithAlias { expr, alias } => {
                Item::Value { expr: self.expr(expr), alias: Some(self.at(alias)) }
            }
            ast::SelectItem::ExprWithAliases { expr, .. } => Item::Opaque(self.expr(expr)),
            ast::SelectItem::Wildcard(options) => self.star(Path::new(), options),
            ast::SelectItem::QualifiedWildcard(Qualifier::ObjectName(name), options) => {
                let qualifier = self.path(name);
                self.star(qualifier, options)
            }
            ast::SelectItem::QualifiedWildcard(Qualifier::Expr(_), _) => {
                Item::Opaque(self.loose(item))
            }
        }
    }

    fn star(&mut self, qualifier: Path, options: &ast::WildcardAdditionalOptions) -> Item {
        if options.opt_ilike.is_some() {
            return Item::Opaque(Expr::Loose(vec![Expr::Row(qualifier), self.loose(options)]));
        }
        let excluded = match &options.opt_exclude {
            Some(ast::ExcludeSelectItem::Single(name)) => std::slice::from_ref(name),
            Some(ast::ExcludeSelectItem::Multiple(names)) => names,
            None => &[],
        };
        let mut exclude: Vec<_> = excluded.iter().map(|name| self.path(name)).collect();
        if let Some(except) = &options.opt_except {
            let names = [&except.first_element].into_iter().chain(&except.additional_elements);
            exclude.extend(names.map(|name| Path::from_elem(self.at(name), 1)));
        }
        let renamed = match &options.opt_rename {
            Some(ast::RenameSelectItem::Single(pair)) => std::slice::from_ref(pair),
            Some(ast::RenameSelectItem::Multiple(pairs)) => pairs,
            None => &[],
        };
        let replaced = options.opt_replace.iter().flat_map(|replace| &replace.items);
        let at = feed::index(options.wildcard_token.0.span.start).unwrap_or(0);
        Item::Star(Box::new(Star {
            at: self.tokens[at].into(),
            qualifier,
            exclude,
            replace: replaced.map(|it| (self.at(&it.column_name), self.expr(&it.expr))).collect(),
            rename: renamed.iter().map(|it| (self.at(&it.ident), self.at(&it.alias))).collect(),
        }))
    }

    /// The index of a query's first token.
    pub(super) fn start(query: &ast::Query) -> Option<usize> {
        if let Some(with) = &query.with {
            return feed::index(with.with_token.0.span.start);
        }
        let mut body = &*query.body;
        while let ast::SetExpr::SetOperation { left, .. } = body {
            body = left;
        }
        match body {
            ast::SetExpr::Select(select) => feed::index(select.select_token.0.span.start),
            ast::SetExpr::Query(inner) => Self::start(inner)?.checked_sub(1),
            ast::SetExpr::Values(values) => {
                feed::index(values.rows.first()?.opening_token.0.span.start)?.checked_sub(1)
            }
            _ => None,
        }
    }
}

fn is_union(body: &ast::SetExpr) -> bool {
    match body {
        ast::SetExpr::Query(query) => is_union(&query.body),
        body => matches!(body, ast::SetExpr::SetOperation { op: ast::SetOperator::Union, .. }),
    }
}
