"""Picks the way to run a job from the type of its input."""

import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from ._engine import Outcome
from ._job import Job, Request, run
from ._keywords import is_path, paths
from ._rows import extend_rows
from ._streams import extend_dataset, extend_each, extend_stream
from ._tables import extend_lazy, extender, is_a
from ._waiting import warn, warn_unused


def is_spark(value: object) -> bool:
    return any(kind.__module__.startswith("pyspark.") for kind in type(value).__mro__)


def extend(rows: Any, job: Job) -> Any:
    """The same kind of thing as `rows`, with the job's columns added."""
    if job.request.output is not None:
        return report_of(run(job.engine, file_request(rows, job), job.bar))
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


def file_request(files: Any, job: Job) -> Request:
    """The request that runs the job from these files or folders to its output."""
    if not (is_path(files) or (isinstance(files, list | tuple) and all(map(is_path, files)))):
        raise TypeError(f"output goes with a path or a list of paths, not a {type(files).__name__}")
    if not files:
        raise ValueError("no file was given")
    request = replace(job.request.given(**job.choices), files=paths(files))
    if (output := request.output) and (os.path.isdir(output) or not os.path.basename(output)):
        return request
    given = [name for name in ("shard", "overwrite", "orphans") if request.keywords.get(name)]
    warn_unused(given, "one output file; a new folder's name must be text that ends in a slash")
    return request.given(shard=None, overwrite=False, orphans=None)


def report_of(outcome: Outcome) -> dict[str, Any]:
    """The JSON report, or for `words`, which has none, the counts of rows and parts."""
    report: dict[str, Any] = (
        json.loads(outcome.report) if outcome.report else {"rows": outcome.rows}
    )
    if outcome.parts and not outcome.report:
        report["parts"] = dict(zip(("all", "done", "skipped"), outcome.parts, strict=True))
    return report
