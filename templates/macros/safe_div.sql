{{ numerator }} / NULLIF({{ denominator }}, 0)
