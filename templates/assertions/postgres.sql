=== matches
{{ column }} ~ {{ pattern }}
