//! Time variables as expressions that a dialect's template spells.

use std::collections::BTreeSet;

use super::rewrite;
use crate::dialect::Engine;
use crate::resolve::Type;
use crate::sql::TimeVariable;

/// One use of a time variable, as a dialect's macro is told of it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct Use {
    name: String,
    bound: &'static str,
    form: &'static str,
    /// Whether it stands inside a string, and so must be text whatever its form.
    in_string: bool,
    /// Whether it is one side of a comparison.
    compared: bool,
}

impl Use {
    fn of(variable: TimeVariable, in_string: bool, compared: bool) -> Self {
        let (bound, form) = (variable.bound.name(), variable.form.name());
        Self { name: variable.to_string(), bound, form, in_string, compared }
    }
}

/// Each time variable in the SQL, once.
pub fn uses(sql: &str, engine: Engine) -> BTreeSet<Use> {
    TimeVariable::used_in(sql, engine).map(|variable| Use::of(variable, false, false)).collect()
}

/// Puts what `spell` gives in the place of each time variable.
pub fn spelt<E>(
    sql: &str,
    engine: Engine,
    mut spell: impl FnMut(Use) -> Result<String, E>,
) -> Result<String, E> {
    let mut failure = None;
    let mut spell = |used| spell(used).map_err(|error| failure = Some(error)).unwrap_or_default();
    let bound = rewrite(sql, engine, |place| {
        let value = match place.variable() {
            Some(variable) => {
                let compared = place.is_compared() && place.literal_type().is_none();
                spell(Use::of(variable, false, compared))
            }
            None => {
                let runs = place.interpolation()?.into_iter().flat_map(|(text, variable)| {
                    [Some(format!("'{text}'")), variable.map(|it| spell(Use::of(it, true, false)))]
                });
                format!("CONCAT({})", runs.flatten().collect::<Vec<_>>().join(", "))
            }
        };
        Some(match place.literal_type() {
            Some(word) => {
                let data_type = Type::parse(word, engine).cast_sql(engine);
                (format!("CAST({value} AS {data_type})"), true)
            }
            None => (value, false),
        })
    });
    failure.map_or(Ok(bound), Err)
}
