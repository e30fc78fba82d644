//! The built-in assertions and their parameters. Their SQL is in `templates/assertions`.

const NON_BLOCKING: &str = "_non_blocking";

pub(super) struct Builtin {
    pub name: &'static str,
    pub shape: Shape,
    own_parameters: &'static [Parameter],
}

/// Which [`super::Check`] a built-in becomes.
#[derive(Clone, Copy)]
pub(super) enum Shape {
    Rows,
    Query,
    EachUnique,
    UniqueTogether,
}

#[derive(Clone, Copy)]
pub(super) struct Parameter {
    pub name: &'static str,
    pub alias: Option<&'static str>,
    pub takes: Takes,
    pub required: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Takes {
    Column,
    Columns,
    /// Columns, or a `PARTITION BY` clause in a string.
    Partition,
    Value,
    Values,
    /// One end of a range. A range needs at least one.
    Bound,
    Predicate,
    Predicates,
    Flag,
}

const fn required(name: &'static str, takes: Takes) -> Parameter {
    Parameter { name, alias: None, takes, required: true }
}

const fn optional(name: &'static str, takes: Takes) -> Parameter {
    Parameter { required: false, ..required(name, takes) }
}

impl Parameter {
    const fn or(self, alias: &'static str) -> Self {
        Self { alias: Some(alias), ..self }
    }

    pub fn spellings(&self) -> impl Iterator<Item = &'static str> + use<> {
        std::iter::once(self.name).chain(self.alias)
    }
}

impl Takes {
    pub fn is_list(self) -> bool {
        matches!(self, Self::Columns | Self::Partition | Self::Values | Self::Predicates)
    }
}

const COMMON: &[Parameter] =
    &[optional("condition", Takes::Predicate), optional("blocking", Takes::Flag)];
const COLUMN: Parameter = required("column", Takes::Column);
const COLUMNS: Parameter = required("columns", Takes::Columns);
const THRESHOLD: Parameter = required("threshold", Takes::Value);
const IS_IN: Parameter = required("is_in", Takes::Values);
const PATTERNS: Parameter = required("patterns", Takes::Values);
const RANGE: &[Parameter] = &[
    COLUMN,
    optional("min_v", Takes::Bound),
    optional("max_v", Takes::Bound),
    optional("inclusive", Takes::Flag),
];

const fn builtin(name: &'static str, shape: Shape, parameters: &'static [Parameter]) -> Builtin {
    Builtin { name, shape, own_parameters: parameters }
}

static BUILTINS: [Builtin; 29] = [
    builtin("not_null", Shape::Rows, &[COLUMNS]),
    builtin("unique_values", Shape::EachUnique, &[COLUMNS]),
    builtin("unique_combination_of_columns", Shape::UniqueTogether, &[COLUMNS]),
    builtin("accepted_values", Shape::Rows, &[COLUMN, IS_IN]),
    builtin("not_accepted_values", Shape::Rows, &[COLUMN, IS_IN]),
    builtin("accepted_range", Shape::Rows, RANGE),
    builtin(
        "forall",
        Shape::Rows,
        &[required("criteria", Takes::Predicates), optional("strict", Takes::Flag)],
    ),
    builtin("not_empty_string", Shape::Rows, &[COLUMN]),
    builtin("string_length_equal", Shape::Rows, &[COLUMN, required("v", Takes::Value)]),
    builtin("string_length_between", Shape::Rows, RANGE),
    builtin("valid_uuid", Shape::Rows, &[COLUMN]),
    builtin("valid_email", Shape::Rows, &[COLUMN]),
    builtin("valid_url", Shape::Rows, &[COLUMN]),
    builtin("valid_http_method", Shape::Rows, &[COLUMN]),
    builtin("match_regex_pattern_list", Shape::Rows, &[COLUMN, PATTERNS]),
    builtin("not_match_regex_pattern_list", Shape::Rows, &[COLUMN, PATTERNS]),
    builtin("match_like_pattern_list", Shape::Rows, &[COLUMN, PATTERNS]),
    builtin("not_match_like_pattern_list", Shape::Rows, &[COLUMN, PATTERNS]),
    builtin("at_least_one", Shape::Query, &[COLUMN]),
    builtin("not_null_proportion", Shape::Query, &[COLUMN, THRESHOLD]),
    builtin("number_of_rows", Shape::Query, &[THRESHOLD]),
    builtin("not_constant", Shape::Query, &[COLUMN]),
    builtin("sequential_values", Shape::Query, &[COLUMN, optional("interval", Takes::Value)]),
    builtin(
        "mutually_exclusive_ranges",
        Shape::Query,
        &[
            required("lower_bound_column", Takes::Column),
            required("upper_bound_column", Takes::Column),
            optional("partition_by", Takes::Partition).or("partition_clause"),
        ],
    ),
    builtin("mean_in_range", Shape::Query, RANGE),
    builtin("stddev_in_range", Shape::Query, RANGE),
    builtin("z_score", Shape::Query, &[COLUMN, THRESHOLD]),
    builtin(
        "kl_divergence",
        Shape::Query,
        &[
            required("source_column", Takes::Column).or("column"),
            required("target_column", Takes::Column),
            THRESHOLD,
        ],
    ),
    builtin(
        "chi_square",
        Shape::Query,
        &[
            required("column_a", Takes::Column).or("column"),
            required("column_b", Takes::Column).or("target_column"),
            required("critical_value", Takes::Value),
            optional("dependent", Takes::Flag),
        ],
    ),
];

pub fn builtin_names() -> impl Iterator<Item = &'static str> {
    BUILTINS.iter().map(|builtin| builtin.name)
}

impl Builtin {
    /// The built-in of a name, and whether it blocks when so called.
    pub fn find(called: &str) -> Option<(&'static Self, bool)> {
        let name = called.strip_suffix(NON_BLOCKING).unwrap_or(called);
        Some((BUILTINS.iter().find(|builtin| builtin.name == name)?, name == called))
    }

    pub fn parameters(&self) -> impl Iterator<Item = &'static Parameter> + Clone + use<> {
        self.own_parameters.iter().chain(COMMON)
    }

    pub fn parameter(&self, name: &str) -> Option<&'static Parameter> {
        self.parameters().find(|parameter| parameter.spellings().any(|known| known == name))
    }
}
