MODEL (
  name s.checked, kind FULL,
  assertions (
    accepted_values(column := id, is_in := (1, 2)), accepted_range(column := id, min_v := 1),
    forall(criteria := (id > 0)), not_empty_string(column := label),
    string_length_between(column := label, min_v := 1, max_v := 9),
    valid_uuid(column := label), valid_email(column := label), valid_url(column := label),
    valid_http_method(column := label), match_like_pattern_list(column := label, patterns := ('a%')),
    match_regex_pattern_list(column := label, patterns := ('a+')),
    at_least_one(column := id), number_of_rows(threshold := 1), not_constant(column := id),
    sequential_values(column := id, interval := 1),
    mutually_exclusive_ranges(lower_bound_column := id, upper_bound_column := amount),
    mean_in_range(column := amount, min_v := 0), stddev_in_range(column := amount, max_v := 9),
    z_score(column := amount, threshold := 3),
    kl_divergence(source_column := id, target_column := amount, threshold := 1),
    chi_square(column_a := id, column_b := label, critical_value := 3)
  )
);
SELECT id, label, amount, @generate_surrogate_key(id, label) AS hashed, @safe_div(id, amount) AS ratio,
  @safe_add(id, amount) AS total, @haversine_distance(id, amount, amount, id) AS miles, date_month
FROM raw.events, (@date_spine('month', '2030-01-01', '2030-03-01')) AS months
