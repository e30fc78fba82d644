//! A query reduced to what decides its names, types and lineage.
//!
//! The parser's trees are large and have a node for every engine's syntax. This one is small enough
//! to keep for a whole project: names are positions in the text, and long chains are lists.

use std::ops::Range;

use smallvec::SmallVec;

use super::Type;
use crate::sql::{TimeVariable, Token};

/// Some bytes of the query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct At {
    start: u32,
    end: u32,
}

impl At {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn to(self, last: At) -> At {
        At { start: self.start, end: last.end }
    }
}

impl From<Token> for At {
    fn from(token: Token) -> Self {
        Self { start: token.start() as u32, end: token.end() as u32 }
    }
}

/// The parts of `a.b.c`.
pub type Path = SmallVec<[At; 2]>;

#[derive(Debug)]
pub struct Query {
    pub ctes: Vec<Cte>,
    pub body: Body,
    pub order_by: Vec<Expr>,
    pub limits: Vec<Expr>,
}

#[derive(Debug)]
pub struct Cte {
    /// Counts through the whole statement.
    pub id: usize,
    pub alias: Alias,
    pub query: Query,
    /// Whether its query reads it.
    pub recursive: bool,
}

#[derive(Debug)]
pub enum Body {
    Select(Box<Select>),
    Nested(Box<Query>),
    /// `UNION`, `INTERSECT` and `EXCEPT`, from left to right.
    Set(Box<Body>, Vec<(SetOperator, Body)>),
    Values(Vec<Vec<Expr>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetOperator {
    Union,
    UnionAll,
    UnionByName,
    Intersect,
    /// The right side gives no values.
    Except,
}

#[derive(Debug)]
pub struct Select {
    /// The index of the `SELECT` token; a DuckDB query may have none.
    pub keyword: Option<usize>,
    pub items: Vec<Item>,
    pub from: Vec<Source>,
    pub filter: Option<Expr>,
    /// `HAVING`, and the clauses that are read like them.
    pub conditions: Vec<Expr>,
    pub group_by: Vec<Expr>,
    pub distinct_on: Vec<Expr>,
    pub qualify: Option<Expr>,
    pub windows: Vec<(At, Vec<Expr>)>,
    /// `DISTINCT` or `GROUP BY ALL`: every output decides which rows there are.
    pub compares_rows: bool,
}

#[derive(Debug)]
pub enum Item {
    Value {
        expr: Expr,
        alias: Option<At>,
    },
    Star(Box<Star>),
    /// Gives columns that only the engine can list.
    Opaque(Expr),
}

#[derive(Debug)]
pub struct Star {
    pub at: At,
    pub qualifier: Path,
    pub exclude: Vec<Path>,
    pub replace: Vec<(At, Expr)>,
    pub rename: Vec<(At, At)>,
}

#[derive(Debug)]
pub struct Alias {
    pub name: At,
    pub columns: Vec<(At, Option<Type>)>,
}

/// One entry of a `FROM` list.
#[derive(Debug)]
pub struct Source {
    pub first: Factor,
    pub joins: Vec<Join>,
}

#[derive(Debug)]
pub struct Factor {
    pub kind: FactorKind,
    pub alias: Option<Alias>,
}

#[derive(Debug)]
pub enum FactorKind {
    /// An index into the query's table uses, and the name as written.
    Table(usize, Path),
    Cte(usize, At),
    ThisModel(At),
    Subquery {
        query: Box<Query>,
        lateral: bool,
        /// The closing bracket.
        close: Option<At>,
    },
    Function {
        call: Box<Call>,
        ordinality: bool,
    },
    Joined(Box<Source>),
    /// Makes unknown columns from these expressions and from all columns of the input, as `PIVOT`
    /// does.
    Opaque(Option<Box<Factor>>, Vec<Expr>),
}

#[derive(Debug)]
pub struct Join {
    pub right: Factor,
    pub side: Side,
    pub on: Vec<Expr>,
    pub shared: Shared,
}

/// Whose values a join's shared columns have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
    Both,
    /// A semi or anti join, which shows one side only.
    OnlyLeft,
    OnlyRight,
}

#[derive(Debug)]
pub enum Shared {
    Using(Vec<At>),
    Natural,
}

#[derive(Debug)]
pub enum Expr {
    Column(Path),
    /// Every column of one relation, or of all: `f(t.*)`, `COLUMNS(…)`.
    Row(Path),
    /// Its words may be columns or keywords, so that none of them is an error.
    Loose(Vec<Expr>),
    Literal(Literal, At),
    Cast(Box<Expr>, Type),
    Call(Box<Call>),
    /// Binary operators, applied from left to right.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
    Case(Box<Case>),
    /// `(a).b`
    Field(Box<Expr>, At),
    Subquery(Box<Query>),
    Exists(Box<Query>),
    Lambda(Vec<At>, Box<Expr>),
}

#[derive(Debug)]
pub struct Case {
    pub conditions: Vec<Expr>,
    /// `ELSE` comes first, and is NULL if not written.
    pub results: Vec<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Literal {
    Null,
    Boolean,
    Number,
    String,
    Time(TimeVariable),
    Other,
}

#[derive(Debug)]
pub struct Call {
    pub callee: Callee,
    /// The keys of `WITHIN GROUP` come last.
    pub arguments: Vec<Expr>,
    /// What `FILTER`, `ORDER BY` and `OVER` read.
    pub modifiers: Vec<Expr>,
    /// It has `OVER`, with this window's name if any.
    pub window: Option<Option<At>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    Named(At),
    /// A function named with its schema, or called as a method.
    Qualified,
    /// Any other syntax that makes a value of its operands.
    Other,
    /// A function with a syntax of its own, such as `EXTRACT(… FROM …)`.
    Builtin(&'static str),
    Predicate,
    Between,
    IsNull,
    Plus,
    Minus,
    Array,
    ArrayOfRows,
    Index,
    Slice,
    Interval,
    AtTimeZone,
    Collate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    IntegerDivide,
    Modulo,
    Concatenate,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// Any other operator that gives a boolean.
    Test,
    JsonValue,
    JsonText,
    Other,
}

impl Query {
    /// Whether it is one `SELECT`, and each output is cast to a type that is known by more than its name.
    pub fn casts_every_output(&self) -> bool {
        let is_cast = |item: &Item| matches!(item, Item::Value { expr: Expr::Cast(_, to), .. } if !matches!(to, Type::Spelt(..) | Type::Array(_)));
        matches!(&self.body, Body::Select(select) if select.items.iter().all(is_cast))
    }

    /// The select list that names the query's columns.
    pub fn first_select(&self) -> Option<&Select> {
        let mut body = &self.body;
        loop {
            body = match body {
                Body::Select(select) => return Some(select),
                Body::Nested(query) => &query.body,
                Body::Set(first, _) => first,
                Body::Values(_) => return None,
            };
        }
    }
}

impl Expr {
    pub fn call(callee: Callee, arguments: Vec<Expr>) -> Self {
        Self::Call(Box::new(Call { callee, arguments, modifiers: vec![], window: None }))
    }
}
