"""Adds columns to each kind of table. Only the word columns ever reach the engine.

No table library is imported until one of its tables arrives.
"""

import sys
from collections.abc import Callable, Sequence
from typing import Any

from ._engine import Reader, Table
from ._job import ColumnPlan, Job
from ._rows import add_to_values

_PANDAS_TYPES = {"Int64": "Int64", "Float64": "Float64", "Boolean": "boolean", "Utf8": "string"}


class Stream:
    """An Arrow stream, and nothing else that its source may be."""

    def __init__(self, source: Any) -> None:
        self._source = source

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        # Polars 1.3 has no default for the argument.
        return self._source.__arrow_c_stream__(requested_schema)


def is_a(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def extender(table: object) -> Callable[[Any, Job], Any] | None:
    """What adds columns to this, if it is a table in memory."""
    kinds = [
        ("polars", "DataFrame", _extend_polars),
        ("pandas", "DataFrame", _extend_pandas),
        ("pyarrow", "Table", extend_arrow),
        ("pyarrow", "RecordBatch", lambda batch, job: extend_batches([batch], job)[0]),
    ]
    return next((extend for *kind, extend in kinds if is_a(table, *kind)), None)


def _added_by_polars(columns: Sequence[Any], plan: ColumnPlan, job: Job) -> Any:
    import polars as pl

    # Polars hands these over in a way that other readers of Arrow refuse.
    if any(it.dtype in (pl.Object, pl.Null, pl.List(pl.Null)) for it in columns):
        cells = {at: it.to_list() for at, it in zip(plan.reads, columns, strict=True)}
        table = add_to_values(plan, cells, job, views=True)
    else:
        frame = pl.DataFrame(dict(zip(plan.reads.values(), columns, strict=True)))
        table = job.add(plan, Table(Stream(frame)), views=True)
    added = pl.DataFrame(table.export())
    # Polars 1.3 takes only a stream's first batch.
    if len(added) < len(table):
        batches = iter(Reader(table.export()).read, None)
        added = pl.concat([pl.DataFrame(batch.export()) for batch in batches])
    added.columns = plan.adds
    return added


def _extend_polars(frame: Any, job: Job) -> Any:
    plan = job.plan(frame.columns)
    added = _added_by_polars([frame.to_series(at) for at in plan.reads], plan, job)
    return _kept_by_polars(frame.hstack(added), plan, job)


def _kept_by_polars(frame: Any, plan: ColumnPlan, job: Job) -> Any:
    return frame.filter(plan.adds[-1]).drop(plan.adds[-1]) if job.drops_rows else frame


def extend_lazy(frame: Any, job: Job) -> Any:
    """As an expression, so that Polars can stream it and push filters and choices past it."""
    import polars as pl

    job, schema = job.unordered("a LazyFrame"), frame.collect_schema()
    plan = job.plan(schema.names())
    empty = [pl.Series(dtype=schema[name]) for name in plan.reads.values()]
    kind = pl.Struct(_added_by_polars(empty, plan, job).schema)

    def add(words: Any) -> Any:
        return _added_by_polars(words.struct.unnest().get_columns(), plan, job).to_struct()

    words = pl.struct([pl.nth(at).alias(str(at)) for at in plan.reads])
    added = words.map_batches(add, return_dtype=kind, is_elementwise=True)
    spare = "_" * (1 + max(map(len, [*schema.names(), *plan.adds])))
    return _kept_by_polars(frame.with_columns(added.alias(spare)).unnest(spare), plan, job)


def _extend_pandas(frame: Any, job: Job) -> Any:
    import pandas as pd

    plan = job.plan(list(frame.columns))
    added = _added_by_pandas(frame, plan, job)
    # Before version 3, pandas would let a change to the copy reach the original.
    extended = frame.copy(deep=int(pd.__version__.split(".")[0]) < 3)
    lower_levels = [""] * (frame.columns.nlevels - 1)
    for at, name in enumerate(plan.adds):
        label = (name, *lower_levels) if lower_levels else name
        extended[label] = _pandas_array(added.select([at]))
    return extended.loc[extended.pop(label).to_numpy(bool)] if job.drops_rows else extended


def _added_by_pandas(frame: Any, plan: ColumnPlan, job: Job) -> Table:
    columns = {at: frame.iloc[:, at] for at in plan.reads}
    if (words := _as_arrow(list(columns.values()), list(plan.reads.values()))) is not None:
        return job.add(plan, words)
    cells = {at: list(it.astype(object).where(it.notna(), None)) for at, it in columns.items()}
    return add_to_values(plan, cells, job)


def _as_arrow(columns: Sequence[Any], names: Sequence[str]) -> Table | None:
    """Columns of pandas as a table, or None if their cells must be taken one by one."""
    pa = optional_pyarrow()
    if pa is None:
        return None
    try:
        arrays = [pa.array(column, from_pandas=True) for column in columns]
    except (pa.ArrowException, UnicodeError, OverflowError):
        return None
    # pyarrow gives every dict the members of all the others, as nulls, and a reply whose `ladder`
    # is null would claim that there is none.
    kinds = (str(it.type) for it, own in zip(arrays, columns, strict=True) if own.dtype == object)
    return (
        None if any("struct<" in kind for kind in kinds) else Table(pa.table(arrays, names=names))
    )


def _pandas_array(column: Table) -> Any:
    import pandas as pd

    kind = _PANDAS_TYPES.get(column.types()[0])
    if kind and (pa := optional_pyarrow()):
        dtype = pd.StringDtype("pyarrow") if kind == "string" else pd.api.types.pandas_dtype(kind)
        return dtype.__from_arrow__(pa.table(column.export()).column(0))
    return pd.Series(column.to_lists()[0], dtype=kind or object).array


def optional_pyarrow() -> Any:
    try:
        import pyarrow
    except ImportError:
        return None
    return pyarrow


def extend_arrow(table: Any, job: Job) -> Any:
    return _kept_by_arrow(_with_added(table, job), job)


def _kept_by_arrow(table: Any, job: Job) -> Any:
    """Takes a table or a batch. pyarrow's own filter refuses string views."""
    import pyarrow as pa

    if not job.drops_rows:
        return table
    # Made afresh, to leave behind metadata.
    kept = Table(pa.table(table.columns, names=table.column_names)).kept()
    arrays = pa.table(kept.export()).columns
    if isinstance(table, pa.RecordBatch):
        arrays = [it.combine_chunks() for it in arrays]
    return table.from_arrays(arrays, schema=table.schema.remove(len(arrays)))


def _with_added(table: Any, job: Job) -> Any:
    import pyarrow as pa

    plan = job.plan(table.column_names)
    # Made afresh, to leave behind metadata, which need not be UTF-8 here and must be in the engine.
    words = pa.table([table.column(at) for at in plan.reads], names=list(plan.reads.values()))
    added = pa.table(job.add(plan, Table(words)).export())
    for name, column in zip(plan.adds, added.columns, strict=True):
        table = table.append_column(name, column)
    return table


def extend_batches(batches: Sequence[Any], job: Job) -> list[Any]:
    """Solves them together, and gives back one for each."""
    import pyarrow as pa

    table = _with_added(pa.Table.from_batches(batches), job)
    added, extended, first = table.columns[batches[0].num_columns :], [], 0
    for batch in batches:
        slices = [column.slice(first, len(batch)) for column in added]
        arrays = [it.chunk(0) if it.num_chunks == 1 else it.combine_chunks() for it in slices]
        extended.append(pa.RecordBatch.from_arrays(batch.columns + arrays, schema=table.schema))
        first += len(batch)
    return [_kept_by_arrow(batch, job) for batch in extended]
