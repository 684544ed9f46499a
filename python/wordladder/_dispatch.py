"""Picks the way to run a job from the type of its input."""

import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from ._engine import Engine
from ._job import Job, Request, run
from ._keywords import are_paths, is_path, paths
from ._rows import extend_rows, pairs_of
from ._streams import extend_dataset, extend_each, extend_stream
from ._tables import extend_lazy, extender, is_a
from ._types import GivenList, Path
from ._waiting import warn, warn_unused

_COLUMN_KINDS = [
    ("polars", "Series"),
    ("pandas", "Series"),
    ("pyarrow", "Array"),
    ("pyarrow", "ChunkedArray"),
]


def extend(rows: Any, job: Job) -> Any:
    """The same kind of thing as `rows`, with the job's columns added."""
    if job.request.output is not None:
        return json.loads(run(job.engine, file_request(rows, job), job.bar).report)
    if is_path(rows):
        raise TypeError("a path needs output, the path of the results; or give a table or a list")
    if job.choices.get("by") is not None and not job.request.reports:
        warn(["the figures that by asks for are only in a report; give report"])
    if extend_table := extender(rows):
        return extend_table(rows, job)
    if is_a(rows, "polars", "LazyFrame"):
        return extend_lazy(rows, job)
    if is_a(rows, "pyarrow.dataset", "Dataset") or is_a(rows, "pyarrow.dataset", "Scanner"):
        return extend_dataset(rows, job)
    if names := getattr(getattr(rows, "dtype", None), "names", None):
        # NumPy's records lose their names in a list.
        return extend_rows((dict(zip(names, it, strict=True)) for it in rows.tolist()), job)
    for to_list in "to_pylist", "to_list", "tolist":
        # A column or an array, and not another library's table.
        if hasattr(type(rows), to_list) and not hasattr(type(rows), "schema"):
            return extend_rows(getattr(rows, to_list)(), job)
    if hasattr(rows, "__arrow_c_stream__"):
        return extend_stream(rows, job)
    if not isinstance(rows, Iterable) or isinstance(rows, Mapping | bytes):
        raise TypeError(f"expected a table, a stream, a list or a path, not {type(rows).__name__}")
    if isinstance(rows, Collection) and not isinstance(rows, Iterator):
        return extend_rows(rows, job)
    return extend_each(iter(rows), job)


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
    for library, kind in _COLUMN_KINDS:
        if is_a(column, library, kind):
            return library
    given = type(column).__name__
    raise TypeError(f"expected a word, or a column of pyarrow, Polars or pandas, not {given}")


def file_request(files: Any, job: Job) -> Request:
    """The request that runs the job from these files or folders to its output."""
    if isinstance(files, list | tuple) and not files:
        raise ValueError("no file was given")
    if not are_paths(files):
        raise TypeError(f"output goes with a path or a list of paths, not a {type(files).__name__}")
    request = replace(job.request.given(**job.choices), files=paths(files))
    if (output := request.output) and (os.path.isdir(output) or not os.path.basename(output)):
        return request
    given = [name for name in ("shard", "overwrite", "orphans") if request.keywords.get(name)]
    warn_unused(given, "one output file; a new folder's name must be text that ends in a slash")
    return request.given(shard=None, overwrite=False, orphans=None)


def pair_sources(keyword: str, given: Any, engine: Engine, dated: bool) -> list[Path | GivenList]:
    """The files of puzzles that a keyword of `generate` names, or else its rows."""
    if given is None or are_paths(given):
        return [*paths(given)]
    if is_a(given, "pandas", "DataFrame"):
        given = given.to_dict("records")
    elif is_a(given, "polars", "DataFrame"):
        given = given.to_dicts()
    elif hasattr(type(given), "to_pylist"):
        given = given.to_pylist()
    elif not isinstance(given, Iterable) or isinstance(given, Mapping | bytes):
        raise TypeError(f"{keyword} takes paths, a table or rows, not a {type(given).__name__}")
    return [pairs_of(given, engine, dated)]
