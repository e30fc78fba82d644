//! Blocks between `-- #if condition` and `-- #endif`.

use crate::diagnostic::{Diagnostic, Result};
use crate::sql::Sql;

/// The text of a later load and, if it differs, of the first. A block stays where it is written,
/// and only under the condition `is_incremental`.
pub fn variants(sql: &Sql) -> Result<(Sql, Option<Sql>)> {
    let (mut later, mut first) = (Vec::new(), Vec::new());
    let (mut open, mut differs, mut end) = (None, false, 0);
    for line in sql.as_str().split_inclusive('\n') {
        let range = end..end + line.len();
        end = range.end;
        let error = |message| Err(Diagnostic::error(message).at(&sql.span(range.clone())));
        let Some(pragma) =
            line.trim().strip_prefix("--").and_then(|rest| rest.trim_start().strip_prefix('#'))
        else {
            continue;
        };
        match (pragma.split_once([' ', '\t']).unwrap_or((pragma, "")), open.clone()) {
            (("if", _), Some(_)) => return error("`#if` blocks do not nest"),
            (("if", condition), None) => {
                open = Some((range, condition.trim().trim_end_matches("()")))
            }
            (("endif", _), None) => return error("this `#endif` has no `#if`"),
            (("endif", _), Some((opening, condition))) => {
                first.push(sql.edit(opening.start..end, ""));
                if condition == "is_incremental" {
                    later.extend([opening, range].map(|line| sql.edit(line, "")));
                    differs = true;
                } else {
                    later.push(sql.edit(opening.start..end, ""));
                }
                open = None;
            }
            _ => {}
        }
    }
    match open {
        Some((opening, _)) => Err(Diagnostic::error("this `#if` is never closed")
            .at(&sql.span(opening))
            .help("end it with `-- #endif`")),
        None => Ok((sql.splice(later), differs.then(|| sql.splice(first)))),
    }
}
