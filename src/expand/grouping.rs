//! Whether SQL that is put among other SQL needs parentheses to keep its meaning.

use super::value::Fragment;
use crate::dialect::Engine;
use crate::sql::{Lexer, Token, TokenKind};

/// How tightly an operator holds its operands, as far as all engines agree on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Or,
    And,
    Not,
    Comparison,
    /// Looser than arithmetic on some engines, and tighter on others.
    Concatenation,
    Sum,
    Product,
    Sign,
    Cast,
    /// A subscript or a field.
    Access,
    /// Engines disagree: as a neighbour it counts as the tightest, and inside as the loosest.
    Other,
}

const QUERY_STARTS: &[&str] = &["select", "with", "from"];
const SET_OPERATORS: &[&str] = &["union", "except", "intersect"];
const BEFORE_SUBQUERY: &[&str] = &[
    "from", "join", "lateral", "exists", "select", "where", "having", "on", "when", "then", "else",
    "by", "using", ",",
];

/// Whether `inner` must be grouped between the tokens `before` and `after` it.
pub fn needs_parentheses(inner: &str, before: Fragment, after: Fragment, engine: Engine) -> bool {
    let (left, right) = (left_binding(before), right_binding(after));
    let mut tokens = Lexer::new(inner, engine).code();
    let first = tokens.clone().next();
    if first.is_some_and(|first| first.is_any(inner, QUERY_STARTS)) {
        let last = before.tokens.len().wrapping_sub(1);
        if before.is(last, SET_OPERATORS)
            || before.is(last.wrapping_sub(1), SET_OPERATORS)
                && before.is(last, &["all", "distinct"])
            || after.is(0, SET_OPERATORS)
        {
            let ends_late = ["with", "union", "except", "intersect", "order", "limit"];
            return tokens.any(|token| token.is_any(inner, &ends_late));
        }
        return left.or(right).is_some() || before.is(last, BEFORE_SUBQUERY) || after.is(0, &[","]);
    }
    if left.or(right).is_none() {
        return false;
    }
    loosest(inner, tokens).is_some_and(|inner| {
        left.is_some_and(|left| breaks(inner, left, true))
            || right.is_some_and(|right| breaks(inner, right, false))
    })
}

/// Whether a neighbouring operator would take a part of an expression for its operand.
fn breaks(inner: Binding, neighbour: Binding, on_left: bool) -> bool {
    use Binding::*;
    match (inner, neighbour) {
        (Cast, Other) => false,
        (Other, _) | (_, Other) | (Comparison, Comparison) => true,
        (Or, Or) | (And, And) | (Concatenation, Concatenation) => false,
        (Sum | Product | Sign, Concatenation) => true,
        // `5 - -2` is right but hard to read, and `5--2` is a comment.
        (Sign, Sum | Product) => on_left,
        _ => inner < neighbour || on_left && inner == neighbour,
    }
}

fn left_binding(before: Fragment) -> Option<Binding> {
    let last = before.tokens.len().checked_sub(1)?;
    let previous = last.wrapping_sub(1);
    if before.is(last, &["from"]) {
        return before.is(previous, &["distinct"]).then_some(Binding::Comparison);
    }
    if before.is(last, &["interval", "zone"]) {
        return Some(Binding::Other);
    }
    if before.is(last, &["+", "-"]) && before.kind(previous) == Some(TokenKind::Operator) {
        return Some(Binding::Sign);
    }
    if before.is(last, &["not"]) {
        return Some(Binding::Not);
    }
    let opens = before.is(last, &["[", "."]);
    infix(before.tokens[last], before.text()).filter(|_| !opens)
}

fn right_binding(after: Fragment) -> Option<Binding> {
    infix(*after.tokens.first()?, after.text())
}

/// The binding of a token that follows an operand.
fn infix(token: Token, text: &str) -> Option<Binding> {
    const WORDS: &[(&[&str], Binding)] = &[
        (&["or"], Binding::Or),
        (&["and"], Binding::And),
        (&["not", "is", "isnull", "notnull", "in", "between"], Binding::Comparison),
        (&["like", "ilike", "rlike", "similar", "regexp", "glob"], Binding::Comparison),
        (&["collate", "at", "div", "xor", "overlaps"], Binding::Other),
    ];
    match token.kind {
        TokenKind::Word => {
            WORDS.iter().find(|(words, _)| token.is_any(text, words)).map(|&(_, binding)| binding)
        }
        TokenKind::Operator | TokenKind::Open | TokenKind::Dot => match token.text(text) {
            "(" | "{" | ":=" | "=>" | ":" | "\\" => None,
            "=" | "==" | "<>" | "!=" | "<" | "<=" | ">" | ">=" | "<=>" => Some(Binding::Comparison),
            "||" => Some(Binding::Concatenation),
            "+" | "-" => Some(Binding::Sum),
            "*" | "/" | "%" | "//" => Some(Binding::Product),
            "::" => Some(Binding::Cast),
            "[" | "." => Some(Binding::Access),
            _ => Some(Binding::Other),
        },
        _ => None,
    }
}

/// The loosest operator outside brackets. None for a single operand, and for what is no expression.
fn loosest(text: &str, tokens: impl Iterator<Item = Token>) -> Option<Binding> {
    let mut loosest: Option<Binding> = None;
    let (mut depth, mut wants_operand) = (0usize, true);
    for token in tokens {
        if token.kind == TokenKind::Open || token.is(text, "case") {
            depth += 1;
        } else if token.kind == TokenKind::Close || depth > 0 && token.is(text, "end") {
            depth = depth.saturating_sub(1);
            wants_operand = false;
        } else if depth > 0 {
        } else if token.is_any(text, &["as", "asc", "desc", ",", ";"]) {
            return None;
        } else {
            let binding = if wants_operand { prefix(token, text) } else { infix(token, text) };
            wants_operand = binding.is_some();
            let rank = |binding: &Binding| (*binding != Binding::Other, *binding);
            let binding = binding.filter(|&binding| binding != Binding::Access);
            loosest = loosest.into_iter().chain(binding).min_by_key(rank);
        }
    }
    loosest
}

fn prefix(token: Token, text: &str) -> Option<Binding> {
    match token.text(text) {
        "+" | "-" => Some(Binding::Sign),
        "~" => Some(Binding::Other),
        _ => token.is(text, "not").then_some(Binding::Not),
    }
}
