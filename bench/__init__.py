"""The benchmarks that `make bench` runs. Each suite prints a Markdown table."""
