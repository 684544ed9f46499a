"""Solves a column of starts and a column of ends, as a table of the two."""

from typing import Any

from ._dispatch import extend
from ._job import Job
from ._tables import is_a

_KINDS = [
    ("polars", "Series"),
    ("pandas", "Series"),
    ("pyarrow", "Array"),
    ("pyarrow", "ChunkedArray"),
]


def solve_columns(start: Any, end: Any, job: Job, name: str) -> Any:
    """The job's one added column, of the kind given. One of the two may be a word or None."""
    pair = {"start": start, "end": end}
    columns = {side: it for side, it in pair.items() if not isinstance(it, str | None)}
    first, *others = columns.values()
    library = _library(first)
    for other in others:
        if _library(other) != library:
            raise TypeError(f"start is a column of {library}, and end is one of {_library(other)}")
        if len(other) != len(first):
            raise ValueError(f"start has {len(first)} rows, and end has {len(other)}")
        if library == "pandas" and not other.index.equals(first.index):
            raise ValueError("start and end have different indexes; align them, or reset both")
    words = {side: word for side, word in pair.items() if side not in columns}
    if library == "pandas":
        import pandas as pd

        return extend(pd.DataFrame(pair), job).iloc[:, -1].rename(name)
    if library == "polars":
        import polars as pl

        for side, word in words.items():
            columns[side] = pl.repeat(word, len(first), dtype=pl.String, eager=True)
        return extend(pl.DataFrame(columns), job).to_series(-1).alias(name)
    import pyarrow as pa

    for side, word in words.items():
        columns[side] = pa.repeat(pa.scalar(word, pa.large_string()), len(first))
    added = extend(pa.table(columns), job).column(-1)
    return added.combine_chunks() if isinstance(first, pa.Array) else added


def _library(column: object) -> str:
    for library, kind in _KINDS:
        if is_a(column, library, kind):
            return library
    given = type(column).__name__
    raise TypeError(f"expected a word, or a column of pyarrow, Polars or pandas, not {given}")
