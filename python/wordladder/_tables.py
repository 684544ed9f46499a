"""Adds columns to each kind of table. Only the word columns ever reach the engine.

No table library is imported until one of its tables arrives.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ._engine import added_names

NUMBER_COLUMNS = {"hops", "length", "at", "moves", "best"}

# Batches are gathered up to one of these, since a search is shared by the rows solved together.
_GATHERED_ROWS = 1_000_000
_GATHERED_BYTES = 64 << 20


@dataclass
class Job:
    """What to read from a table, and what to add to it."""

    # For each word column, the names that it may have.
    reads: Sequence[Sequence[str]]
    adds: Sequence[str]
    prefix: str
    # Takes the word columns, their names, the added names and the form wanted.
    run: Callable[[Any, list[str], list[str], str], Any]

    def names(self, own: Iterable[object]) -> tuple[list[str], list[str]]:
        """The columns to read and to add, for a table with these."""
        own = list(own)
        read = []
        for choices in self.reads:
            name = next((name for name in choices if name in own), None)
            if name is None:
                raise ValueError(f"no column {' or '.join(map(repr, choices))} among {own}")
            if own.count(name) > 1:
                raise ValueError(f"several columns are called {name!r}")
            read.append(name)
        return read, added_names([str(name) for name in own], self.adds, self.prefix)


def extend(table: Any, job: Job) -> Any:
    """The same kind of table, with the job's columns added."""
    if _is_a(table, "polars", "DataFrame"):
        return _extend_polars(table, job)
    if _is_a(table, "pandas", "DataFrame"):
        return _extend_pandas(table, job)
    if _is_a(table, "pyarrow", "Table"):
        return _extend_arrow(table, job)
    if _is_a(table, "pyarrow", "RecordBatch"):
        return _extend_batch(table, job)
    if hasattr(table, "__arrow_c_stream__"):
        return _extend_stream(table, job)
    if isinstance(table, Iterator):
        return _extend_batches(table, job)
    raise TypeError(
        f"expected a pyarrow, Polars or pandas table, an Arrow stream or an iterator of record "
        f"batches, not {type(table).__name__}"
    )


def _is_a(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _extend_polars(frame: Any, job: Job) -> Any:
    import polars as pl

    read, names = job.names(frame.columns)
    words = pl.DataFrame({str(at): frame[name] for at, name in enumerate(read)})
    return frame.hstack(pl.DataFrame(job.run(words, read, names, "views")))


def _extend_pandas(frame: Any, job: Job) -> Any:
    import pandas as pd

    read, names = job.names(frame.columns)
    labels = [str(name) for name in read]
    try:
        import pyarrow as pa
    except ImportError:
        lists = [
            frame[name].astype(object).where(frame[name].notna(), None).tolist() for name in read
        ]
        kinds = ["Int64" if name in NUMBER_COLUMNS else "string" for name in job.adds]
        columns = job.run(lists, labels, names, "lists")
        arrays = [pd.array(column, dtype=kind) for column, kind in zip(columns, kinds, strict=True)]
    else:
        words = {}
        for at, name in enumerate(read):
            try:
                words[str(at)] = pa.array(frame[name], from_pandas=True)
            except pa.ArrowException as error:
                raise TypeError(f"column {name!r} holds more than text: {error}") from error
        added = pa.table(job.run(pa.table(words), labels, names, "arrow"))
        types = {pa.int64(): pd.Int64Dtype(), pa.string(): pd.StringDtype("pyarrow")}
        arrays = [types[column.type].__from_arrow__(column) for column in added.columns]
    extended = frame.copy(deep=False)
    for name, array in zip(names, arrays, strict=True):
        extended[name] = array
    return extended


def _extend_arrow(table: Any, job: Job) -> Any:
    import pyarrow as pa

    read, names = job.names(table.column_names)
    added = pa.table(job.run(table.select(read), read, names, "arrow"))
    for field, column in zip(added.schema, added.columns, strict=True):
        table = table.append_column(field, column)
    return table


def _extend_batch(batch: Any, job: Job) -> Any:
    import pyarrow as pa

    table = _extend_arrow(pa.Table.from_batches([batch]), job)
    added = [column.combine_chunks() for column in table.columns[batch.num_columns :]]
    return pa.RecordBatch.from_arrays([*batch.columns, *added], schema=table.schema)


def _extend_stream(stream: Any, job: Job) -> Any:
    import pyarrow as pa

    reader = pa.RecordBatchReader.from_stream(stream)
    schema = _extend_arrow(pa.Table.from_batches([], reader.schema), job).schema
    return pa.RecordBatchReader.from_batches(schema, _extend_batches(iter(reader), job))


def _extend_batches(batches: Iterator[Any], job: Job) -> Iterator[Any]:
    for table in _gathered(batches):
        yield from _extend_arrow(table, job).to_batches()


def _gathered(batches: Iterator[Any]) -> Iterator[Any]:
    gathered: list[Any] = []
    rows = size = 0
    for batch in batches:
        if not _is_a(batch, "pyarrow", "RecordBatch"):
            raise TypeError(f"expected a pyarrow RecordBatch, not {type(batch).__name__}")
        gathered.append(batch)
        rows, size = rows + batch.num_rows, size + batch.nbytes
        if rows >= _GATHERED_ROWS or size >= _GATHERED_BYTES:
            yield sys.modules["pyarrow"].Table.from_batches(gathered)
            gathered, rows, size = [], 0, 0
    if gathered:
        yield sys.modules["pyarrow"].Table.from_batches(gathered)
