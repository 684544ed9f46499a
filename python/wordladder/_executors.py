"""Carries a solver to Spark's executors, to run functions there or to extend a DataFrame."""

from __future__ import annotations

import hashlib
import pickle
import weakref
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from ._core import SolverCore
from ._engine import Engine, Table, added_names
from ._job import Job
from ._streams import extend_each

T = TypeVar("T")

# Few enough that the JVM sends and takes rows while others are solved.
_GATHERED_ROWS = 100_000
# On the driver: each solver that has been sent.
_packed: weakref.WeakKeyDictionary[SolverCore, PackedSolver] = weakref.WeakKeyDictionary()
# In a worker, which Spark reuses between tasks: the last solver, by key and threads.
_built: dict[tuple[bytes, int], SolverCore] = {}


@dataclass(frozen=True)
class PackedSolver:
    """A solver's state. It goes in the job itself, since Spark Connect has no broadcasts."""

    key: bytes
    state: bytes

    @staticmethod
    def of(solver: SolverCore) -> PackedSolver:
        if solver not in _packed:
            state = zlib.compress(pickle.dumps(solver.__getstate__()), 1)
            _packed[solver] = PackedSolver(hashlib.sha256(state).digest(), state)
        return _packed[solver]

    def engine(self) -> Engine:
        """In a task: the engine, which each worker builds once."""
        from pyspark import TaskContext

        task = TaskContext.get()
        threads = max(1, int(task.cpus())) if task else 1
        if (self.key, threads) not in _built:
            _built.clear()
            solver = SolverCore.__new__(SolverCore)
            solver.__setstate__(pickle.loads(zlib.decompress(self.state)) | {"threads": threads})
            _built[self.key, threads] = solver
        return _built[self.key, threads]._engine


def is_from(value: object, package: str) -> bool:
    return any(kind.__module__.startswith(package) for kind in type(value).__mro__)


def is_connect(spark: object) -> bool:
    return is_from(spark, "pyspark.sql.connect")


def cores(spark: Any) -> int:
    """The cluster's default parallelism."""
    if not is_connect(spark):
        return int(spark.sparkContext.defaultParallelism)
    # Spark Connect does not tell, but it splits a range into that many partitions.
    return int(spark.range(1 << 20).selectExpr("spark_partition_id()").distinct().count())


def run_tasks(spark: Any, count: int, work: Callable[[int], T]) -> list[T]:
    """Calls `work` with each number below `count`, each in a task of its own."""
    if not is_connect(spark):
        # A session's first DataFrame job takes seconds to start, and an RDD's does not.
        return list(spark.sparkContext.parallelize(range(count), count).map(work).collect())

    def work_on_batches(batches: Iterable[Any]) -> Iterator[Any]:
        import pyarrow as pa

        for batch in batches:
            for number in batch.column(0).to_pylist():
                yield pa.record_batch([[pickle.dumps(work(number))]], names=["result"])

    results = spark.range(0, count, 1, count).mapInArrow(work_on_batches, "result binary")
    return [pickle.loads(row.result) for row in results.collect()]


def extend_spark(frame: Any, job: Job, solver: SolverCore) -> Any:
    from pyspark.sql import types

    if not hasattr(type(frame), "mapInArrow"):
        raise TypeError(f"expected a pyspark.sql DataFrame, not {type(frame)}; try to_spark()")
    job, fields = job.unordered("a Spark DataFrame"), frame.schema.fields
    own = [field.name for field in fields]
    # A missing column is an error at once, and not on the executors.
    job.plan(own)
    names = _added_names(own, job)
    text = types.StringType()
    simple = {
        "Int64": types.LongType(),
        "Float64": types.DoubleType(),
        "Boolean": types.BooleanType(),
        "Utf8": text,
    }
    kinds = [simple.get(kind, types.ArrayType(text)) for kind in _added_types(job)]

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
