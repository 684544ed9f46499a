"""DataFrames and folders of files, worked out on Spark's executors, through Spark Connect too.

The words travel with the job, and each Python worker indexes them once. A task uses
`spark.task.cpus` threads, and up to the solver's `memory` outside the JVM.
"""

from __future__ import annotations

import json
import os
import re
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

from ._dispatch import file_request
from ._engine import Engine, Progress
from ._executors import PackedSolver, cores, is_connect, run_tasks
from ._job import Request
from ._waiting import wait, warn, warn_unused

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

    from ._solver import Solver
    from ._types import Path, Paths

__all__ = ["check", "check_files", "solve", "solve_files"]

# Each task lists the whole folder, so they are few. With two, a slow one delays the job less.
_TASKS_PER_CORE = 2
# A step's report and notes.
_Step = tuple[dict[str, Any], list[str]]


def solve(
    dataframe: DataFrame,
    solver: Solver,
    start: str | None = None,
    end: str | None = None,
    **keywords: Any,
) -> DataFrame:
    """The DataFrame with each pair's answer added. The keywords are `Solver.solve`'s."""
    return cast("DataFrame", solver.solve(dataframe, start, end, **keywords))


def check(
    dataframe: DataFrame,
    solver: Solver,
    start: str | None = None,
    end: str | None = None,
    answer: str | None = None,
    **keywords: Any,
) -> DataFrame:
    """The DataFrame with each answer's grade added. The keywords are `Solver.check`'s."""
    graded = solver.check(dataframe, start=start, end=end, answer=answer, **keywords)
    return cast("DataFrame", graded)


def solve_files(
    spark: SparkSession,
    solver: Solver,
    source: Paths,
    output: Path,
    *,
    tasks: int | None = None,
    **keywords: Any,
) -> dict[str, Any]:
    """Solves a folder of files into the folder `output`, and returns the whole job's JSON report.

    The executors read and write the files themselves, so every machine must have these paths.
    Parts that an earlier run finished are skipped.

    Args:
        tasks: How many tasks share the parts. The default is two for each of the cluster's cores.
        keywords: Those of `Solver.solve`, such as `columns`, `format`, `report` and `overwrite`.
    """
    return _run_folder(spark, solver, "solve", source, output, tasks, keywords)


def check_files(
    spark: SparkSession,
    solver: Solver,
    source: Paths,
    output: Path,
    *,
    tasks: int | None = None,
    **keywords: Any,
) -> dict[str, Any]:
    """Like `solve_files`, but grades answers. The keywords are `Solver.check`'s."""
    return _run_folder(spark, solver, "check", source, output, tasks, keywords)


def _run_folder(
    spark: SparkSession,
    solver: Solver,
    command: str,
    source: Paths,
    output: Path,
    tasks: int | None,
    keywords: dict[str, Any],
) -> dict[str, Any]:
    """One step finds errors and counts the parts, the tasks do them, and a last step sums up."""
    if not os.fspath(output):
        raise ValueError("output must name a folder")
    if tasks is not None and tasks < 1:
        raise ValueError("tasks must be at least 1")
    unused = [name for name in ("shard", "progress") if keywords.pop(name, None)]
    warn_unused(unused, "a job on Spark")
    packed = PackedSolver.of(solver)
    job = solver._job(command, keywords | {"output": _absolute(os.path.join(output, ""))})
    request = file_request(source, job).given(report=list(map(_absolute, job.request.reports)))
    request = replace(request, files=list(map(_absolute, request.files)))

    def run_once(request: Request) -> _Step:
        """A client of Spark Connect may not see the cluster's files, so a task does its steps."""
        if is_connect(spark):
            return _run_tasks(spark, packed, [request])[0]
        progress = Progress()
        return wait(lambda: _run(job.engine, request, progress), progress)

    # The reports are opened, so that one that cannot be written fails now, but they stay unwritten.
    parts = run_once(replace(request, reported=None, stage="prepare"))[0]["parts"]
    if parts["done"] < parts["all"]:
        count = min(parts["all"], tasks or _TASKS_PER_CORE * cores(spark))
        claimed = [*request.claimed, *request.reports]
        task = replace(request.without_report(), claimed=claimed, stage="parts")
        _run_tasks(spark, packed, [task.given(shard=f"{at + 1}/{count}") for at in range(count)])
    # The tasks pass over files that they cannot read, which this step tries again and names.
    report, notes = run_once(replace(request.given(overwrite=False), skipped=parts["done"]))
    warn(notes)
    return report


def _absolute(path: str) -> str:
    """Each executor has its own working folder."""
    if re.match(r"[A-Za-z][A-Za-z0-9+.:-]+:/", path):
        raise ValueError(f"{path!r} is a URL; give a path that every machine has mounted")
    # abspath() would drop `link/..` without following the link.
    return os.path.join(os.getcwd(), path)


def _run(engine: Engine, request: Request, progress: Progress) -> _Step:
    outcome = engine.run(request, progress)
    return json.loads(outcome.report), outcome.notes


def _run_tasks(spark: Any, packed: PackedSolver, requests: list[Request]) -> list[_Step]:
    """Runs each request in a task, and raises the first one's error as it would be raised here."""

    def work(number: int) -> _Step | Exception:
        request = requests[number]
        try:
            return _run(packed.engine(), request, Progress())
        except (ValueError, MemoryError) as error:
            return error
        except OSError as error:
            # This may pass, or not happen on another machine, so Spark should try the parts again.
            if request.stage == "parts":
                raise
            return error

    results = []
    for result in run_tasks(spark, len(requests), work):
        if isinstance(result, Exception):
            raise result
        results.append(result)
    return results
