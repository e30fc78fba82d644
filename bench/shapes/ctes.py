"""One model with a CTE for each of `models`, each reading the one before it."""

from collections.abc import Iterator


def files(models: int, seed: int) -> Iterator[tuple[str, str]]:
    steps = [f"step_0 AS (SELECT {seed}::INT AS id, 0::BIGINT AS total, 'start'::TEXT AS label)"]
    steps += (
        f"step_{n} AS (SELECT p.id, p.total + {n} AS total, label FROM step_{n - 1} AS p)"
        for n in range(1, models)
    )
    query = "WITH " + ",\n".join(steps) + f"\nSELECT * FROM step_{models - 1}"
    yield "models/steps.sql", f"MODEL (name ctes.steps, kind FULL);\n{query};\n"
