"""Adds columns to a Spark DataFrame, on the executors."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from pyspark.sql import types

from ._core import SolverCore
from ._engine import Table, added_names
from ._executors import PackedSolver
from ._job import Job
from ._streams import extend_each

# Few enough that the JVM sends and takes rows while others are solved.
_GATHERED_ROWS = 100_000
_TYPES = {
    "Int64": types.LongType(),
    "Float64": types.DoubleType(),
    "Boolean": types.BooleanType(),
    "Utf8": types.StringType(),
}


def extend_spark(frame: Any, job: Job, solver: SolverCore) -> Any:
    if not hasattr(type(frame), "mapInArrow"):
        raise TypeError(f"expected a pyspark.sql DataFrame, not {type(frame)}; try to_spark()")
    job, fields = job.unordered("a Spark DataFrame"), frame.schema.fields
    own = [field.name for field in fields]
    # A missing column is an error at once, and not on the executors.
    job.plan(own)
    names = _added_names(own, job)
    kinds = [_TYPES.get(kind, types.ArrayType(types.StringType())) for kind in _added_types(job)]

    # Spark would read dots and backticks in names as syntax, and cannot tell duplicates apart.
    plain = [f"_{at}" for at in range(len(own) + len(names))]
    schema = types.StructType()
    for name, field in zip(plain, [*fields, *map(types.StructField, names, kinds)], strict=True):
        schema.add(name, field.dataType, field.nullable, field.metadata)
    packed = PackedSolver.of(solver)
    portable = {name: value for name, value in vars(job).items() if name != "engine"}

    def extend_partition(batches: Iterable[Any]) -> Iterator[Any]:
        job = Job(packed.engine(), **portable)
        named = (batch.rename_columns(own) for batch in batches)
        return (batch.rename_columns(plain) for batch in extend_each(named, job, _GATHERED_ROWS))

    return frame.toDF(*plain[: len(own)]).mapInArrow(extend_partition, schema).toDF(*own, *names)


def _added_names(own: list[str], job: Job) -> list[str]:
    """Spark ignores case in names, so "Status" clashes too."""
    lower = added_names([name.lower() for name in own], job.adds, job.prefix.lower())
    extra = lower[0].removesuffix(job.prefix.lower() + job.adds[0])
    return [extra + job.prefix + name for name in job.adds]


def _added_types(job: Job) -> list[str]:
    """Runs the job on no rows, which also finds a bad keyword while still on the driver."""
    usual = replace(job, choices={})
    plan = usual.plan(usual.cells or ["_"])
    added = usual.add(plan, Table.from_lists([(name, []) for name in plan.reads.values()]))
    return added.types()[: len(job.adds)]
