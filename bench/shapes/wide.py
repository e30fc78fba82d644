"""Two models with a column for each of `models`, every one of them read, joined and asserted."""

from collections.abc import Iterator


def files(models: int, seed: int) -> Iterator[tuple[str, str]]:
    names = [f"column_{number}" for number in range(models)]
    values = ",\n".join(f"  {seed}::INT AS {name}" for name in names)
    yield "models/base.sql", f"MODEL (name wide.base, kind FULL);\nSELECT\n{values};\n"
    sums = ",\n".join(f"  {name} + k.step AS {name} /* one more */" for name in names)
    assertion = f"not_null(columns := ({', '.join(names)}))"
    yield (
        "models/sums.sql",
        (
            f"MODEL (name wide.sums, kind FULL, assertions ({assertion}));\n"
            "WITH everything AS (SELECT * FROM wide.base)\n"
            f"SELECT\n{sums}\nFROM everything, (SELECT 1 AS step) AS k;\n"
        ),
    )
