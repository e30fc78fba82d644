//! The types that the common functions give.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{Rules, Typing, is_integer, is_text, number_rank};
use crate::resolve::Type;
use crate::resolve::tree::Callee;

#[derive(Clone)]
enum Gives {
    Always(Type),
    /// Text, if its first argument is: these also take bytes, ranges or lists.
    TextForText,
    /// The type of its first argument.
    First,
    ArrayOfFirst,
    /// The type that all its arguments become.
    Common,
    /// Decided by the types of its arguments.
    By(fn(Rules, &[Typing]) -> Option<Type>),
}

use Gives::{Always, ArrayOfFirst, By, Common, First, TextForText};

const SHARED: &[(&str, Gives)] = &[
    ("count row_number rank dense_rank", Always(Type::BigInt)),
    ("bool_and bool_or starts_with isfinite", Always(Type::Boolean)),
    ("percent_rank cume_dist random pi corr covar_pop covar_samp", Always(Type::Double)),
    ("sin cos tan asin acos atan atan2 radians degrees cbrt", Always(Type::Double)),
    ("regr_slope regr_intercept regr_r2", Always(Type::Double)),
    ("md5 chr replace translate split_part lpad rpad concat_ws format", Always(Type::Text)),
    ("regexp_replace to_hex", Always(Type::Text)),
    ("ascii", Always(Type::Int)),
    ("now current_timestamp transaction_timestamp to_timestamp", Always(Type::TimestampTz)),
    ("localtimestamp make_timestamp", Always(Type::Timestamp)),
    ("current_date make_date", Always(Type::Date)),
    ("age", Always(Type::Interval)),
    ("gen_random_uuid", Always(Type::Uuid)),
    ("lower upper trim ltrim rtrim substring substr left right reverse repeat", TextForText),
    ("abs first_value last_value nth_value", First),
    ("coalesce greatest least", Common),
    ("array_agg", ArrayOfFirst),
    ("min max", By(extreme)),
    ("lag lead", By(neighbour)),
    ("nullif", By(null_if)),
    ("sum", By(sum)),
    ("avg", By(average)),
    ("unnest", By(element)),
    ("generate_series", By(series)),
];

const POSTGRES: &[(&str, Gives)] = &[
    ("char_length character_length octet_length position strpos ntile", Always(Type::Int)),
    ("array_length cardinality array_position width_bucket grouping", Always(Type::Int)),
    ("json_array_length jsonb_array_length num_nulls num_nonnulls", Always(Type::Int)),
    ("concat initcap to_char array_to_string quote_ident quote_literal encode", Always(Type::Text)),
    ("json_extract_path_text jsonb_extract_path_text json_typeof jsonb_typeof", Always(Type::Text)),
    ("every regexp_like", Always(Type::Boolean)),
    ("date_part", Always(Type::Double)),
    ("extract epoch julian to_number", Always(Type::Decimal(None))),
    ("to_date", Always(Type::Date)),
    ("clock_timestamp statement_timestamp", Always(Type::TimestampTz)),
    ("make_interval justify_days justify_hours justify_interval", Always(Type::Interval)),
    ("to_json row_to_json json_agg json_build_object json_build_array", Always(Type::Json)),
    ("to_jsonb jsonb_agg jsonb_build_object jsonb_build_array jsonb_set", Always(Type::Jsonb)),
    ("jsonb_object_agg", Always(Type::Jsonb)),
    ("btrim overlay string_agg", TextForText),
    ("length", By(|rules, arguments| text(rules, arguments).map(|_| Type::Int))),
    ("string_to_array regexp_split_to_array", By(|rules, _| Some(Type::Text.array(rules.0)))),
    ("ceil ceiling floor sign sqrt exp ln log10", By(exact_or_double)),
    ("round trunc log", By(postgres_round)),
    ("power pow", By(postgres_power)),
    ("stddev stddev_pop stddev_samp variance var_pop var_samp", By(average)),
    ("percentile_cont", By(postgres_percentile)),
    ("date_trunc", By(postgres_date_trunc)),
];

const DUCKDB: &[(&str, Gives)] = &[
    ("length len char_length character_length strlen position strpos instr", Always(Type::BigInt)),
    ("ntile count_star approx_count_distinct array_length grouping", Always(Type::BigInt)),
    ("extract year quarter month week day hour minute second isodow", Always(Type::BigInt)),
    ("dayofweek dayofmonth dayofyear weekofyear yearweek date_diff datediff", Always(Type::BigInt)),
    ("epoch julian sqrt exp ln log log2 log10 power pow", Always(Type::Double)),
    ("stddev stddev_pop stddev_samp variance var_pop var_samp", Always(Type::Double)),
    ("count_if countif", Always(Type::HugeInt)),
    ("string_agg listagg group_concat strftime dayname monthname printf", Always(Type::Text)),
    ("sha256 strip_accents typeof", Always(Type::Text)),
    ("contains ends_with regexp_matches regexp_full_match list_contains", Always(Type::Boolean)),
    ("isnan isinf", Always(Type::Boolean)),
    ("today last_day", Always(Type::Date)),
    ("uuid", Always(Type::Uuid)),
    ("to_json json_object json_array", Always(Type::Json)),
    ("concat", TextForText),
    ("first last any_value arbitrary mode", First),
    ("ifnull", Common),
    ("list", ArrayOfFirst),
    ("if", By(|rules, arguments| rules.settle(&rules.common(arguments.get(1..)?.iter().rev())))),
    ("string_split str_split string_to_array", By(|rules, _| Some(Type::Text.array(rules.0)))),
    ("ceil ceiling floor", By(duckdb_whole)),
    ("round", By(duckdb_round)),
    ("date_trunc", By(duckdb_date_trunc)),
    ("range", By(series)),
];

type Table = FxHashMap<&'static str, &'static Gives>;

fn table(own: &'static [(&str, Gives)]) -> Table {
    let entries = SHARED.iter().chain(own);
    entries.flat_map(|(names, gives)| names.split(' ').map(move |name| (name, gives))).collect()
}

impl Rules {
    fn gives(self, function: &str) -> Option<&'static Gives> {
        static TABLES: LazyLock<[Table; 2]> = LazyLock::new(|| [table(DUCKDB), table(POSTGRES)]);
        TABLES[usize::from(self.is_postgres())].get(function).copied()
    }

    pub(super) fn knows(self, function: &str) -> bool {
        self.gives(function).is_some()
    }

    /// A built-in function, named in lower case.
    pub fn function(self, name: &str, arguments: &[Typing]) -> Typing {
        self.claim(|| match self.gives(name)? {
            Always(known) => Some(known.clone()),
            TextForText => text(self, arguments),
            First => first(self, arguments),
            ArrayOfFirst => Some(first(self, arguments)?.array(self.0)),
            Common => self.settle(&self.common(arguments)),
            By(rule) => rule(self, arguments),
        })
    }

    /// Syntax that has no function's name.
    pub fn form(self, callee: Callee, operands: &[Typing]) -> Typing {
        self.claim(|| match (callee, operands) {
            (Callee::Predicate | Callee::Between | Callee::IsNull, _) => Some(Type::Boolean),
            (Callee::Interval, _) => Some(Type::Interval),
            (Callee::Collate, [Typing::Is(known)]) => Some(known.clone()),
            (Callee::Array | Callee::ArrayOfRows, _) => {
                Some(self.settle(&self.common(operands))?.array(self.0))
            }
            (Callee::Index, [Typing::Is(Type::Array(element)), _]) => Some((**element).clone()),
            (Callee::AtTimeZone, [Typing::Is(Type::Timestamp), _]) => Some(Type::TimestampTz),
            (Callee::AtTimeZone, [Typing::Is(Type::TimestampTz), _]) => Some(Type::Timestamp),
            _ => None,
        })
    }
}

/// The type of the first argument, where that has one of its own.
fn first(rules: Rules, arguments: &[Typing]) -> Option<Type> {
    match arguments.first()? {
        Typing::Null | Typing::StringLiteral => None,
        typing => rules.unsized_type(rules.settle(typing)?),
    }
}

fn only(rules: Rules, arguments: &[Typing]) -> Option<Type> {
    first(rules, arguments).filter(|_| arguments.len() == 1)
}

fn text(rules: Rules, arguments: &[Typing]) -> Option<Type> {
    let may_be_bytes = |it: &Typing| matches!(it, Typing::Unknown | Typing::Is(Type::Spelt(..)));
    let undecided =
        *arguments.first()? == Typing::StringLiteral && arguments.iter().any(may_be_bytes);
    rules.settle(&arguments[0]).filter(|known| is_text(known) && !undecided).map(|_| Type::Text)
}

fn extreme(rules: Rules, arguments: &[Typing]) -> Option<Type> {
    only(rules, arguments)
        .map(|known| if known == Type::Varchar(None) { Type::Text } else { known })
}

/// A default value can widen the result on PostgreSQL.
fn neighbour(rules: Rules, arguments: &[Typing]) -> Option<Type> {
    match arguments {
        [value, _, default] if rules.is_postgres() => {
            first(rules, &[rules.common([value, default])])
        }
        _ => first(rules, arguments),
    }
}

/// PostgreSQL gives the first argument as its `=` takes it.
fn null_if(rules: Rules, arguments: &[Typing]) -> Option<Type> {
    let [Typing::Is(value), other] = arguments else { return None };
    match (value, other) {
        _ if !rules.is_postgres() => Some(value.clone()),
        (Type::Varchar(_), Typing::StringLiteral) => Some(Type::Text),
        (Type::Text | Type::Date | Type::Timestamp, Typing::StringLiteral) => Some(value.clone()),
        (Type::Real | Type::Double, _) => Some(value.clone()),
        (Type::Text, Typing::Is(Type::Text)) => Some(Type::Text),
        (_, Typing::Is(other)) if is_integer(other) => number_rank(value).map(|_| value.clone()),
        _ => None,
    }
}

fn sum(rules: Rules, arguments: &[Typing]) -> Option<Type> {
    Some(match (only(rules, arguments)?, rules.is_postgres()) {
        (Type::SmallInt | Type::Int, true) => Type::BigInt,
        (Type::BigInt, true) => Type::Decimal(None),
        (known, true) => Some(known).filter(|it| *it != Type::Time)?,
        (Type::Decimal(Some((_, scale))), false) => Type::Decimal(Some((38, scale))),
        (Type::Real | Type::Double, false) => Type::Double,
        (known, false) => is_integer(&known).then_some(Type::HugeInt)?,
    })
}

fn average(rules: Rules, arguments: &[Typing]) -> Option<Type> {
    let known = only(rules, arguments)?;
    let exact = number_rank(&known)? < number_rank(&Type::Real)?;
    Some(if exact && rules.is_postgres() { Type::Decimal(None) } else { Type::Double })
}

fn element(rules: Rules, arguments: &[Typing]) -> Option<Type> {
    match only(rules, arguments)? {
        Type::Array(element) => Some((*element).clone()),
        _ => None,
    }
}

/// The rows of a series. In a select list DuckDB gives them as one list, which stays unknown.
fn series(rules: Rules, arguments: &[Typing]) -> Option<Type> {
    let bounds = &arguments[..arguments.len().min(2)];
    match (first(rules, &[rules.common(bounds)])?, rules.is_postgres()) {
        (Type::Date, true) => Some(Type::TimestampTz),
        (Type::Date, false) => Some(Type::Timestamp),
        (time @ (Type::Timestamp | Type::TimestampTz), _) => Some(time),
        (_, true) => first(rules, &[rules.common(arguments)])
            .filter(|it| number_rank(it) >= number_rank(&Type::Int)),
        (known, false) => is_integer(&known).then_some(Type::BigInt),
    }
}

fn exact_or_double(rules: Rules, arguments: &[Typing]) -> Option<Type> {
    match only(rules, arguments)? {
        exact @ Type::Decimal(_) => Some(exact),
        known => number_rank(&known).map(|_| Type::Double),
    }
}

/// With two arguments there is only the exact form.
fn postgres_round(rules: Rules, arguments: &[Typing]) -> Option<Type> {
    if arguments.len() == 2 { Some(Type::Decimal(None)) } else { exact_or_double(rules, arguments) }
}

fn postgres_power(rules: Rules, arguments: &[Typing]) -> Option<Type> {
    let typed = arguments.iter().all(|argument| matches!(argument, Typing::Is(_)));
    exact_or_double(rules, &[rules.common(arguments)]).filter(|_| typed)
}

fn postgres_percentile(_: Rules, arguments: &[Typing]) -> Option<Type> {
    let [Typing::Is(fraction), Typing::Is(key)] = arguments else { return None };
    number_rank(fraction).and(number_rank(key)).map(|_| Type::Double)
}

fn postgres_date_trunc(rules: Rules, arguments: &[Typing]) -> Option<Type> {
    match only(rules, arguments.get(1..)?)? {
        Type::Date | Type::TimestampTz => Some(Type::TimestampTz),
        known => matches!(known, Type::Timestamp | Type::Interval).then_some(known),
    }
}

fn duckdb_date_trunc(rules: Rules, arguments: &[Typing]) -> Option<Type> {
    match only(rules, arguments.get(1..)?)? {
        Type::Date | Type::Timestamp => Some(Type::Timestamp),
        known => matches!(known, Type::TimestampTz | Type::Interval).then_some(known),
    }
}

fn duckdb_whole(rules: Rules, arguments: &[Typing]) -> Option<Type> {
    match only(rules, arguments)? {
        Type::Decimal(Some((precision, _))) => Some(Type::Decimal(Some((precision, 0)))),
        known => matches!(known, Type::Real | Type::Double).then_some(known),
    }
}

fn duckdb_round(rules: Rules, arguments: &[Typing]) -> Option<Type> {
    match (first(rules, arguments)?, &arguments[1..]) {
        (Type::Decimal(Some((precision, _))), []) => Some(Type::Decimal(Some((precision, 0)))),
        (Type::Decimal(Some((precision, scale))), [Typing::IntegerLiteral(places @ 0..)]) => {
            Some(Type::Decimal(Some((precision, scale.min((*places).try_into().ok()?)))))
        }
        (Type::Decimal(_), _) => None,
        (known, _) => number_rank(&known).map(|_| known),
    }
}
