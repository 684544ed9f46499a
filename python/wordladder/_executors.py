"""Carries a solver to Spark's executors, and runs functions there."""

from __future__ import annotations

import hashlib
import pickle
import weakref
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from ._core import SolverCore
from ._engine import Engine

T = TypeVar("T")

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


def is_connect(spark: object) -> bool:
    return any(kind.__module__.startswith("pyspark.sql.connect") for kind in type(spark).__mro__)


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
