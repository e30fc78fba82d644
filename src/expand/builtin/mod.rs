//! The macros that every project has.

mod control;
mod formulas;
mod shape;
mod tables;

use super::call::Call;
use super::clause::CLAUSES;
use super::halt::Outcome;
use super::scope::Scope;
use super::value::Value;

type Macro = fn(&Scope, &Call) -> Outcome<Value>;

const MACROS: &[(&str, Macro)] = &[
    ("var", control::var),
    ("blueprint_var", control::blueprint_var),
    ("def", control::misplaced_def),
    ("if", control::choose),
    ("eval", control::eval),
    ("each", control::each),
    ("filter", control::filter),
    ("reduce", control::reduce),
    ("sql", control::sql),
    ("and", formulas::and),
    ("or", formulas::or),
    ("safe_add", formulas::safe_add),
    ("safe_sub", formulas::safe_sub),
    ("safe_div", formulas::safe_div),
    ("generate_surrogate_key", formulas::surrogate_key),
    ("haversine_distance", formulas::haversine_distance),
    ("pivot", formulas::pivot),
    ("star", tables::star),
    ("union", tables::union),
    ("deduplicate", tables::deduplicate),
    ("date_spine", tables::date_spine),
    ("resolve_template", tables::resolve_template),
];

/// By lower-case name.
pub fn named(name: &str) -> Option<Macro> {
    MACROS.iter().find(|(known, _)| *known == name).map(|&(_, run)| run)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    MACROS.iter().map(|(name, _)| *name).chain(CLAUSES.iter().map(|clause| clause.name))
}
