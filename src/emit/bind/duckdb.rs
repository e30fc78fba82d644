//! Time variables as DuckDB's session variables.

use std::collections::BTreeMap;

use super::{Place, rewrite};
use crate::dialect::Engine;
use crate::sql::{Bound, TimeForm, TimeVariable};

/// Where DuckDB finds the moments that time variables stand for.
#[derive(Clone, Copy)]
enum TimesOf<'a> {
    Run,
    Window,
    View(&'a str),
}

/// The name and value of the DuckDB variable for a place. Text from `getvariable` has no type, as
/// a literal has none, so it compares with dates and with text alike.
fn duckdb_variable(place: &Place, times: TimesOf) -> Option<(String, String)> {
    let value = |variable: TimeVariable| {
        let bound = variable.bound.name();
        let moment = match times {
            TimesOf::View(view) => {
                format!("_vulcan.view_time({})", Engine::DuckDb.string(view))
            }
            TimesOf::Window if variable.bound != Bound::Execution => {
                format!("getvariable('vulcan_window').{bound}_time")
            }
            _ => format!("_vulcan.{bound}_time()"),
        };
        format!("_vulcan.as_{}({moment})", variable.form.name())
    };
    if let Some(variable) = place.variable() {
        return Some((format!("vulcan_{variable}"), value(variable)));
    }
    let runs = place
        .interpolation()?
        .into_iter()
        .flat_map(|(text, variable)| [Some(format!("'{text}'")), variable.map(value)]);
    let name = format!("vulcan_text_{}", &crate::bundle::hash(place.text)[..8]);
    Some((name, format!("concat({})", runs.flatten().collect::<Vec<_>>().join(", "))))
}

pub fn duckdb_variables(sql: &str, windowed: bool) -> Vec<(String, String)> {
    let times = if windowed { TimesOf::Window } else { TimesOf::Run };
    let mut variables = BTreeMap::new();
    rewrite(sql, Engine::DuckDb, |place| {
        variables.extend(duckdb_variable(place, times));
        None
    });
    Vec::from_iter(variables)
}

/// A view cannot hold a variable, so it computes the value, which then needs a type to be compared.
pub fn duckdb_statement(sql: &str, view: Option<&str>) -> String {
    rewrite(sql, Engine::DuckDb, |place| {
        let (name, computed) = duckdb_variable(place, view.map_or(TimesOf::Run, TimesOf::View))?;
        let value = if view.is_some() { computed } else { format!("getvariable('{name}')") };
        let is_text = place.variable().is_none_or(|variable| {
            matches!(variable.form, TimeForm::Ds | TimeForm::Ts | TimeForm::Tstz)
        });
        if let Some(data_type) = place.literal_type() {
            Some((format!("CAST({value} AS {data_type})"), true))
        } else if view.is_some() && is_text && place.is_compared() {
            Some((format!("CAST({value} AS TIMESTAMP)"), false))
        } else {
            Some((value, false))
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typed_literal_becomes_a_cast_on_duckdb() {
        assert_eq!(
            duckdb_statement("d > DATE @start_ds", None),
            "d > CAST(getvariable('vulcan_start_ds') AS DATE)"
        );
    }
}
