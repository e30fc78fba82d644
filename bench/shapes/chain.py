"""Each model reads the one before it, so none can be resolved before its parent."""

from collections.abc import Iterator


def files(models: int, seed: int) -> Iterator[tuple[str, str]]:
    query = f"SELECT {seed}::INT AS id, 0::BIGINT AS total, 'start'::TEXT AS label"
    for link in range(models):
        header = f"MODEL (name chain.link_{link}, kind FULL, grains (id));"
        yield f"models/link_{link}.sql", f"{header}\n{query};\n"
        query = f"SELECT p.id, p.total + {link} AS total, p.label FROM chain.link_{link} AS p"
