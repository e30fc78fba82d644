//! Connects the `@` variables left in a plan with the values that a run gives them.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::DateTime;
use jiff::tz::Offset;

use super::text::dollar_quoted;
use crate::dialect::Engine;
use crate::resolve::Type;
use crate::sql::{Bound, Lexer, THIS_MODEL, TimeForm, TimeVariable, Token, TokenKind, keywords};

/// What `_vulcan.bind` fills in on PostgreSQL, besides the time variables.
const PLACEHOLDERS: [&str; 7] = [
    "stage",
    "columns",
    "source_columns",
    "target_columns",
    "window_start",
    "window_end",
    "first_load",
];

/// A token with the code on either side of it.
struct Place<'a> {
    kind: TokenKind,
    text: &'a str,
    before: &'a str,
    after: &'a str,
}

/// Text for a token that holds an `@`, and whether it stands for the token before it too.
type Replacement = Option<(String, bool)>;

fn rewrite(sql: &str, engine: Engine, mut replace: impl FnMut(&Place) -> Replacement) -> String {
    if !sql.contains('@') {
        return sql.to_owned();
    }
    let mut out = String::with_capacity(sql.len() + 64);
    let mut done = 0;
    let mut previous: Option<Token> = None;
    let mut tokens = Lexer::new(sql, engine).code().peekable();
    while let Some(token) = tokens.next() {
        let text = token.text(sql);
        if text.contains('@') {
            let neighbour = |token: Option<&Token>| token.map_or("", |token| token.text(sql));
            let place = Place {
                kind: token.kind,
                text,
                before: neighbour(previous.as_ref()),
                after: neighbour(tokens.peek()),
            };
            if let Some((with, takes_previous)) = replace(&place) {
                let start = previous.filter(|_| takes_previous).unwrap_or(token).start();
                out.extend([&sql[done..start], &with]);
                done = token.end();
            }
        }
        previous = Some(token);
    }
    out + &sql[done..]
}

impl Place<'_> {
    fn variable(&self) -> Option<TimeVariable> {
        TimeVariable::parse(self.text.strip_prefix('@').filter(|_| self.kind == TokenKind::Macro)?)
    }

    /// An `@'…'` string's text, escaped as it was, each run with the variable that follows it.
    fn interpolation(&self) -> Option<Vec<(&str, Option<TimeVariable>)>> {
        (self.kind == TokenKind::MacroString)
            .then(|| TimeVariable::split(&self.text[2..self.text.len() - 1]))
    }

    /// A time variable, or a string that holds some, as a literal.
    fn literal(&self, engine: Engine, text: impl Fn(TimeVariable) -> String) -> Option<String> {
        let Some(variable) = self.variable() else {
            let runs = self.interpolation()?.into_iter();
            let runs = runs.map(|(run, it)| run.to_owned() + &it.map(&text).unwrap_or_default());
            return Some(format!("'{}'", runs.collect::<String>()));
        };
        let cast = |to: Type| format!("CAST('{}' AS {})", text(variable), to.cast_sql(engine));
        let stamped = || format!("TIMESTAMP '{}'", text(variable));
        Some(match variable.form {
            TimeForm::Ts | TimeForm::Tstz if self.is_compared() && !engine.can().coerces_text => {
                stamped()
            }
            TimeForm::Dt | TimeForm::Dtntz if engine.can().is_lakehouse() => stamped(),
            TimeForm::Ds | TimeForm::Ts | TimeForm::Tstz => format!("'{}'", text(variable)),
            TimeForm::Date => cast(Type::Date),
            TimeForm::Dt => cast(Type::TimestampTz),
            TimeForm::Dtntz => cast(Type::Timestamp),
            TimeForm::Epoch | TimeForm::Millis | TimeForm::Hour => text(variable),
        })
    }

    /// The type of a literal such as `DATE @start_ds`.
    fn literal_type(&self) -> Option<&str> {
        let types = ["date", "timestamp", "timestamptz", "datetime"];
        Some(self.before).filter(|word| types.iter().any(|name| word.eq_ignore_ascii_case(name)))
    }

    fn is_compared(&self) -> bool {
        self.touches(&["=", "<>", "!=", "<", "<=", ">", ">=", "between", "and"])
    }

    fn touches(&self, words: &[&str]) -> bool {
        words.iter().any(|word| {
            self.before.eq_ignore_ascii_case(word) || self.after.eq_ignore_ascii_case(word)
        })
    }
}

/// Puts `examined`, a table or a subquery with its alias, in place of `@this_model`.
pub fn this_model(query: &str, examined: &str, engine: Engine) -> String {
    let last = Lexer::new(examined, engine).last().map_or(0, Token::start);
    let unaliased = examined[..last].strip_suffix(" AS ").unwrap_or(examined);
    rewrite(query, engine, |place| {
        let starts_name =
            place.after.starts_with(|c: char| c.is_alphabetic() || "_\"`".contains(c));
        let aliased = place.after.eq_ignore_ascii_case("as")
            || (starts_name && !keywords::is_reserved(place.after));
        let with = match place.after {
            "." => &examined[last..],
            _ if aliased => unaliased,
            _ => examined,
        };
        (place.text == THIS_MODEL).then(|| (with.to_owned(), false))
    })
}

/// Puts `examined` in place of a table, named as SQL, wherever a query reads it.
pub fn instead_of(query: &str, table: &str, examined: &str, engine: Engine) -> String {
    let parts = |tokens: &[Token], sql: &str| {
        let names = tokens.iter().step_by(2).map(|token| Some(token.name(sql)?.0.to_lowercase()));
        names.collect::<Option<Vec<_>>>()
    };
    let named: Vec<_> = Lexer::new(table, engine).collect();
    let (length, wanted) = (named.len(), parts(&named, table));
    let tokens: Vec<_> = Lexer::new(query, engine).code().collect();
    let names = tokens.chunk_by(|a, b| a.kind == TokenKind::Dot || b.kind == TokenKind::Dot);
    let (mut out, mut done, mut before) = (String::new(), 0, None::<Token>);
    for name in names {
        let in_from = before.is_some_and(|word| word.is(query, "from") || word.is(query, "join"));
        // A name of one part may as well be a column's.
        let own = name.get(..length).filter(|own| parts(own, query) == wanted);
        if let Some(own) = own.filter(|_| length > 1 || (in_from && name.len() == 1)) {
            out.extend([&query[done..own[0].start()], THIS_MODEL]);
            done = own[length - 1].end();
        }
        before = name.last().copied();
    }
    this_model(&(out + &query[done..]), examined, engine)
}

/// A statement as an argument for `_vulcan.bind`, which cannot tell strings from code: an at sign
/// in one that would be taken for a variable is written `@{}`.
pub fn postgres_statement(sql: &str) -> String {
    let escape = |text: &str| {
        let mut parts = text.split('@');
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |out, rest| {
            let word = rest
                .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .next()
                .unwrap_or_default();
            let bound = rest.starts_with('{')
                || PLACEHOLDERS.contains(&word)
                || TimeVariable::parse(word).is_some();
            out + if bound { "@{}" } else { "@" } + rest
        })
    };
    let bound = rewrite(sql, Engine::Postgres, |place| match place.interpolation() {
        Some(runs) => {
            let runs = runs.into_iter().map(|(text, variable)| {
                escape(text) + &variable.map_or_else(String::new, |name| format!("@{{{name}}}"))
            });
            Some((format!("'{}'", runs.collect::<String>()), false))
        }
        None => matches!(place.kind, TokenKind::String | TokenKind::QuotedName)
            .then(|| (escape(place.text), false)),
    });
    dollar_quoted(&bound, "sql")
}

/// A statement for the procedural targets' `bind`, which puts text in the place of each `@{name}`,
/// and cannot tell strings from code.
pub fn for_binding(sql: &str, engine: Engine) -> String {
    rewrite(sql, engine, |place| {
        let bound = match place.kind {
            TokenKind::String | TokenKind::QuotedName => place.text.replace("@{", "@{}{"),
            _ if matches!(place.text, "@window_start" | "@window_end") => {
                format!("'@{{{}}}'", &place.text[1..])
            }
            _ => place.literal(engine, |variable| format!("@{{{variable}}}"))?,
        };
        Some((bound, false))
    })
}

/// Where DuckDB finds the moments that time variables stand for.
#[derive(Clone, Copy)]
enum DuckDbTimes<'a> {
    OfRun,
    OfWindow,
    OfView(&'a str),
}

/// The name and value of the DuckDB variable for a place. Text from `getvariable` has no type, as
/// a literal has none, so it compares with dates and with text alike.
fn duckdb_variable(place: &Place, times: DuckDbTimes) -> Option<(String, String)> {
    let value = |variable: TimeVariable| {
        let bound = variable.bound.name();
        let moment = match times {
            DuckDbTimes::OfView(view) => {
                format!("_vulcan.view_time({})", Engine::DuckDb.string(view))
            }
            DuckDbTimes::OfWindow if variable.bound != Bound::Execution => {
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
    let times = if windowed { DuckDbTimes::OfWindow } else { DuckDbTimes::OfRun };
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
        let (name, computed) =
            duckdb_variable(place, view.map_or(DuckDbTimes::OfRun, DuckDbTimes::OfView))?;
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

/// The times of a run, where the compiler itself must fill them in.
#[derive(Clone, Copy, Debug)]
pub struct Times {
    pub start: DateTime,
    /// Exclusive.
    pub end: DateTime,
    pub execution: DateTime,
}

impl Times {
    pub fn fill(&self, sql: &str, engine: Engine) -> String {
        rewrite(sql, engine, |place| Some((place.literal(engine, |it| self.text(it))?, false)))
    }

    fn text(&self, variable: TimeVariable) -> String {
        let moment = match variable.bound {
            Bound::Start => self.start,
            Bound::End => self.end.saturating_sub(jiff::SignedDuration::from_micros(1)),
            Bound::Execution => self.execution,
        };
        let stamp = moment.strftime("%Y-%m-%d %H:%M:%S%.6f").to_string().replace(".000000", "");
        let millis = Offset::UTC.to_timestamp(moment).map_or(0, |moment| moment.as_millisecond());
        match variable.form {
            TimeForm::Ds | TimeForm::Date => moment.date().to_string(),
            TimeForm::Ts | TimeForm::Dtntz => stamp,
            TimeForm::Tstz | TimeForm::Dt => stamp + "+00:00",
            TimeForm::Epoch => format!("{:.3}", millis as f64 / 1000.0),
            TimeForm::Millis => millis.to_string(),
            TimeForm::Hour => moment.hour().to_string(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn at_signs_in_strings_are_kept_from_the_run_time_binder() {
        let sql = "SELECT 'ask @start_ds', 'x@y.example', @'@{end_ds} @stage', @start_ds";
        let expected =
            "$sql$SELECT 'ask @{}start_ds', 'x@y.example', '@{end_ds} @{}stage', @start_ds$sql$";
        assert_eq!(postgres_statement(sql), expected);
    }

    #[test]
    fn variables_become_literals_with_a_place_for_their_text() {
        let sql = "'@{stage}', @start_ds, @end_dtntz, @'at @{end_hour}', @window_end, @own";
        let expected = "'@{}{stage}', '@{start_ds}', CAST('@{end_dtntz}' AS DATETIME), 'at @{end_hour}', '@{window_end}', @own";
        assert_eq!(for_binding(sql, Engine::BigQuery), expected);
    }

    #[test]
    fn this_model_keeps_the_authors_alias() {
        let over = |query| this_model(query, "(SELECT 1) AS t", Engine::Postgres);
        assert_eq!(over("FROM @this_model o JOIN x"), "FROM (SELECT 1) o JOIN x");
        assert_eq!(over("@this_model.a FROM @this_model WHERE"), "t.a FROM (SELECT 1) AS t WHERE");
    }

    #[test]
    fn a_tables_own_name_gives_way_wherever_it_is_read() {
        let query = "SELECT s.m.a, 's.m' FROM \"S\".m JOIN s.m o ON x IN (SELECT m FROM t.s.m)";
        assert_eq!(
            instead_of(query, "s.m", "new AS m", Engine::Trino),
            "SELECT m.a, 's.m' FROM new AS m JOIN new o ON x IN (SELECT m FROM t.s.m)"
        );
    }

    #[test]
    fn a_typed_literal_becomes_a_cast_on_duckdb() {
        assert_eq!(
            duckdb_statement("d > DATE @start_ds", None),
            "d > CAST(getvariable('vulcan_start_ds') AS DATE)"
        );
    }
}
