//! What a function in a select list does to the number of rows.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::Rules;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    None,
    Aggregates,
    /// It gives several rows, or we do not know it.
    Any,
}

const AGGREGATES: &str = "\
    any_value approx_count_distinct approx_quantile arbitrary arg_max arg_min array_agg avg bit_and \
    bit_or bool_and bool_or corr count count_if count_star countif covar_pop covar_samp every first \
    group_concat json_agg json_group_array json_object_agg jsonb_agg jsonb_object_agg last list \
    listagg max max_by mean median min min_by mode percentile_cont percentile_disc product quantile \
    quantile_cont quantile_disc regr_intercept regr_r2 regr_slope stddev stddev_pop stddev_samp \
    string_agg sum var_pop var_samp variance";

/// Those that give one value for each row, beside the ones whose type we know.
const SCALARS: &str = "\
    array array_append array_cat array_contains array_remove array_to_string bit_length date \
    date_add date_bin date_part date_sub datepart datetrunc decode div epoch_ms hash json_extract \
    json_extract_path json_extract_string jsonb_extract_path list_aggregate list_distinct \
    list_extract list_filter list_sort list_transform list_value make_time make_timestamptz mod \
    regexp_extract regexp_match regexp_substr row sha1 sha256 sign split strptime struct_pack \
    time_bucket timezone to_days to_months trunc try_strptime";

const ROW_MAKERS: [&str; 3] = ["unnest", "generate_series", "range"];

impl Rules {
    pub fn effect(self, function: &str) -> Effect {
        static LISTS: LazyLock<[FxHashSet<&str>; 2]> =
            LazyLock::new(|| [AGGREGATES, SCALARS].map(|names| names.split(' ').collect()));
        let [aggregates, scalars] = &*LISTS;
        if aggregates.contains(function) {
            Effect::Aggregates
        } else if self.knows(function) && !ROW_MAKERS.contains(&function)
            || scalars.contains(function)
        {
            Effect::None
        } else {
            Effect::Any
        }
    }
}
