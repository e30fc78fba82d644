//! What a dialect does where SQL leaves it a choice: the contents of `rules/<dialect>.yaml`.

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::rules::file;
use super::ty::{MAX_PRECISION, Ty};
use crate::dialect::Engine;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Language {
    pub engine: Engine,
    pub nulls: Nulls,
    /// The greatest scale that a product keeps.
    pub max_scale: u16,
    /// The most digits that a decimal can have before its point, if fewer than its precision.
    max_whole: Option<u16>,
    /// The type of a column that holds nothing but `NULL`.
    null_type: String,
    /// The type of a whole number, of one with a point, and of one with an exponent. `decimal` has
    /// the number's own sizes.
    pub numbers: [String; 3],
    /// A regular expression for the string literals whose escapes are understood.
    #[serde(default)]
    pub strings: String,
    habits: Vec<Habit>,
    /// Its settings that change no row.
    #[serde(default)]
    pub idle_settings: Vec<String>,
    /// The clauses and liberties of PostgreSQL and DuckDB that it does not take, as a target.
    #[serde(default)]
    lacks: Vec<String>,
    /// Its type names, and what each means. A type is written by its first name.
    types: IndexMap<String, String>,
    /// Names that it lacks, but that projects use because SQLMesh respelt them.
    #[serde(default)]
    borrowed_types: IndexMap<String, String>,
    /// How a cast writes a type, where that is not its first name. `fine` is a decimal of more
    /// places than `max_scale`.
    #[serde(default)]
    in_casts: IndexMap<String, String>,
    /// How a table declares a type, where that is not as in a cast.
    #[serde(default)]
    in_tables: IndexMap<String, String>,
    /// What a dot of its regular expressions means, and the members of each class such as `\d`.
    #[serde(default)]
    pub regex: IndexMap<String, String>,
    /// The fields of its date formats, as `strftime` has them.
    #[serde(default)]
    pub formats: IndexMap<String, String>,
    /// For fields that a target's formats may lack: an equal expression of `$1`.
    #[serde(default)]
    pub fields: IndexMap<String, String>,
    /// More of those, for a target that does not lack `rare fields`.
    #[serde(default)]
    pub rare_fields: IndexMap<String, String>,
    /// Templates for what no rule spells, as a target.
    #[serde(default)]
    spelling: IndexMap<String, String>,
}

/// What the targets of the core have in common.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Core {
    lacks: Vec<String>,
    in_casts: IndexMap<String, String>,
    spelling: IndexMap<String, String>,
}

fn table<T: DeserializeOwned>(name: &str) -> Option<T> {
    let text = file(&format!("{name}.yaml"))?;
    Some(serde_yaml::from_str(&text).expect("the dialects' tables are well formed"))
}

/// Where NULLs sort unless the query says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Nulls {
    High,
    Low,
    Last,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Habit {
    /// Text is compared in any case, unless it is given a collation.
    CaseBlind,
    /// The database's collation orders text, and need not do so by code point.
    Collates,
    /// Decimals that do not fit one type lose places.
    DropsScale,
    /// Rows are compared member by member, so that a NULL can make the result NULL.
    ExpandsRows,
    /// In `GROUP BY`, an alias hides a column.
    GroupsByAlias,
    /// Names are compared in any case, and keep the one that they were given in.
    IgnoresCase,
    /// `count(*)` is the column `count`, and `f() AS x` in `FROM` has the column `x`.
    NamesCalls,
    /// After the select list, an alias may hide a column of its name.
    PrefersAliases,
    /// An alias can be used in the rest of its `SELECT`.
    ReusesAliases,
    /// `*` gives the columns of `USING` before the others.
    SharedColumnsFirst,
    /// Over no rows, `ROLLUP` and the like give no total.
    SkipsEmptyTotals,
    /// `--` opens a comment only before a space, and `/*!` holds code.
    SpacesComments,
    /// `1.50` has one place, and `1.0` none.
    TrimsZeros,
    /// A cast to `VARCHAR(n)` cuts the text.
    Truncates,
    /// A string in a select list is text, even in a set operation with other types.
    TypesOutputs,
    /// Beside another kind of number, a `REAL` is a double.
    WidensReals,
}

impl Nulls {
    pub fn come_first(self, descending: bool) -> bool {
        self == if descending { Self::High } else { Self::Low }
    }
}

impl Language {
    pub fn of(engine: Engine) -> Option<Self> {
        let mut language: Self = table(engine.name())?;
        if file(&format!("core-{engine}.rules")).is_some() {
            let Core { lacks, mut in_casts, mut spelling } = table("core")?;
            in_casts.extend(language.in_casts);
            spelling.extend(language.spelling);
            language.lacks.extend(lacks);
            (language.in_casts, language.spelling) = (in_casts, spelling);
        }
        Some(language)
    }

    pub fn has(&self, habit: Habit) -> bool {
        self.habits.contains(&habit)
    }

    pub fn takes(&self, clause: &str) -> bool {
        !self.lacks.iter().any(|lacked| lacked == clause)
    }

    pub fn spelling(&self, name: &str) -> Option<&str> {
        self.spelling.get(name).map(String::as_str)
    }

    pub fn null_type(&self) -> Ty {
        Ty::named(&self.null_type).unwrap_or(Ty::Unknown)
    }

    /// Whether some type's name starts with these words.
    pub fn starts_type(&self, words: &str) -> bool {
        let starts = |name: &String| {
            matches!(name.as_bytes().get(words.len()), None | Some(b' '))
                && name.get(..words.len()).is_some_and(|start| start.eq_ignore_ascii_case(words))
        };
        self.types.keys().chain(self.borrowed_types.keys()).any(starts)
    }

    /// A type as written, and its length if it is text with one.
    pub fn read_type(&self, text: &str) -> (Ty, Option<u32>) {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let (name, sizes) = text.trim_end_matches(')').split_once('(').unwrap_or((&text, ""));
        let known = self
            .types
            .iter()
            .chain(&self.borrowed_types)
            .find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
        let ty = known.and_then(|(_, meaning)| Ty::named(meaning)).unwrap_or(Ty::Other);
        let sizes = sizes.split_terminator(',').map(|size| size.trim().parse::<u32>());
        let decimal = |precision: u32, scale: u32| {
            let fits = scale <= precision && precision <= MAX_PRECISION.into();
            if fits { Ty::decimal(precision as u16, scale as u16) } else { Ty::Other }
        };
        match (ty, sizes.collect::<Result<Vec<_>, _>>().as_deref()) {
            (_, Ok([])) => (ty, None),
            (Ty::Text, Ok(&[length])) => (ty, Some(length)),
            (Ty::Numeric | Ty::Decimal { .. }, Ok(&[precision])) => (decimal(precision, 0), None),
            (Ty::Numeric | Ty::Decimal { .. }, Ok(&[precision, scale])) => {
                (decimal(precision, scale), None)
            }
            _ => (Ty::Other, None),
        }
    }

    /// Whether the engine itself reads `written` as `ty`.
    pub fn spells(&self, written: &str, ty: Ty) -> bool {
        let is_borrowed = self.borrowed_types.contains_key(&written.to_uppercase());
        self.takes("type synonyms") && !is_borrowed && self.read_type(written) == (ty, None)
    }

    /// The type that holds `ty` here, as a cast writes it.
    pub fn write_type(&self, ty: Ty) -> Option<String> {
        let held = match ty {
            Ty::Quotient | Ty::Approximate => Ty::Double,
            Ty::Literal => Ty::Text,
            Ty::Jsonb => Ty::Json,
            ty => ty,
        };
        let fine = self.in_casts.get("fine").filter(|_| ty.scale() > self.max_scale);
        if let Some(name) = fine.or(self.in_casts.get(held.name())) {
            return Some(name.clone());
        } else if let Ty::Decimal { precision, scale, .. } = ty {
            return Some(format!("DECIMAL({precision}, {scale})"));
        }
        let name = self.types.iter().find(|(_, meaning)| *meaning == held.name());
        name.map(|(name, _)| name.clone()).or_else(|| match ty {
            Ty::Int(digits) => {
                let wider = [5, 10, 19].into_iter().find(|&wider| wider > digits);
                self.write_type(wider.map_or(Ty::decimal(digits, 0), Ty::Int))
            }
            _ => None,
        })
    }

    /// The type of a column that holds `ty`.
    pub fn declare_type(&self, ty: Ty) -> Option<String> {
        let name = self.in_tables.get(ty.name()).cloned().or_else(|| self.write_type(ty))?;
        Some(match (ty, self.max_whole) {
            (Ty::Decimal { precision, scale, .. }, Some(whole)) => {
                format!("{name}({}, {scale})", precision.min(whole + scale))
            }
            _ => name,
        })
    }

    /// Whether a column can be of this type, as far as that is known.
    pub fn holds(&self, ty: Ty) -> bool {
        let is_optional =
            matches!(ty, Ty::Time | Ty::Interval | Ty::Span(_) | Ty::Texts | Ty::Ints);
        !is_optional || self.write_type(ty).is_some()
    }
}
