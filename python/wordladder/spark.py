"""Solves a Spark DataFrame. PySpark is needed only once `solve` is called."""

from __future__ import annotations

import uuid
import weakref
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from ._engine import added_names
from ._solver import _DEFAULT_COLUMNS, Solver, _column_list
from ._tables import NUMBER_COLUMNS

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

__all__ = ["solve"]

# On the driver: each solver's context, key and broadcast.
_broadcasts: weakref.WeakKeyDictionary[Solver, tuple[Any, str, Any]] = weakref.WeakKeyDictionary()
# In a worker, which Spark reuses between tasks: the last solver, by key and threads.
_built: dict[tuple[str, int], Solver] = {}


def solve(
    dataframe: DataFrame,
    solver: Solver,
    start: str = "start",
    end: str = "end",
    *,
    columns: str | Sequence[str] = _DEFAULT_COLUMNS,
    none_as: int | None = None,
    prefix: str = "",
    upper: bool = False,
    strict: bool = False,
) -> DataFrame:
    """The DataFrame with each pair's answer added, lazily. The keywords are `Solver.solve`'s.

    The dictionary is broadcast once, and each Python worker indexes it once. A task uses
    `spark.task.cpus` threads, and up to the solver's `memory` outside the JVM.
    """
    from pyspark.sql import types

    adds, own = _column_list(columns), dataframe.columns
    for name in start, end:
        if own.count(name) != 1:
            raise ValueError(f"there must be one column {name!r} among {own}")
        kind = dataframe.schema[name].dataType
        if not isinstance(kind, types.StringType | types.NullType):
            raise TypeError(f"column {name!r} holds {kind.simpleString()}, not text")
    # Spark ignores case in names, so "Status" clashes too.
    clashing = [
        prefix + name[len(prefix) :].lower()
        for name in own
        if name.lower().startswith(prefix.lower())
    ]
    names = added_names([*own, *clashing, *map(str.lower, own)], adds, prefix)
    kinds = [types.LongType() if name in NUMBER_COLUMNS else types.StringType() for name in adds]
    schema = types.StructType([*dataframe.schema.fields, *map(types.StructField, names, kinds)])
    key, state = _broadcast(dataframe, solver)

    def solve_partition(batches: Iterable[Any]) -> Iterator[Any]:
        solved = _solver_for(key, state).solve(
            iter(batches), start, end, columns=adds, none_as=none_as, upper=upper, strict=strict
        )
        return (batch.rename_columns([*own, *names]) for batch in solved)

    return dataframe.mapInArrow(solve_partition, schema)


def _broadcast(dataframe: DataFrame, solver: Solver) -> tuple[str, Any]:
    context = dataframe.sparkSession.sparkContext
    if solver not in _broadcasts or _broadcasts[solver][0] is not context:
        _broadcasts[solver] = context, uuid.uuid4().hex, context.broadcast(solver.__getstate__())
    return _broadcasts[solver][1:]


def _solver_for(key: str, state: Any) -> Solver:
    from pyspark import TaskContext

    task = TaskContext.get()
    threads = max(1, int(task.cpus())) if task else 1
    if (key, threads) not in _built:
        _built.clear()
        solver = Solver.__new__(Solver)
        solver.__setstate__({**state.value, "threads": threads})
        _built[key, threads] = solver
    return _built[key, threads]
