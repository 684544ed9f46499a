"""Adds columns to rows that come a chunk at a time."""

import itertools
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from ._engine import Reader, Table, export_stream
from ._job import Job
from ._rows import extend_rows
from ._tables import Stream, extend_arrow, extend_batches, extender, is_a, optional_pyarrow

# Batches are gathered up to one of these, since a search is shared by the rows solved together.
GATHERED_ROWS = 1_000_000
_GATHERED_BYTES = 64 << 20
_GATHERED_SECONDS = 0.5
_GATHERED_TUPLES = 10_000


class _ResultIterator(Iterator[Any]):
    """After a failure, raises at every later read. A generator would seem to have ended."""

    def __init__(self, results: Generator[Any, None, None]) -> None:
        self._results = results
        self._failure: BaseException | None = None

    def __next__(self) -> Any:
        if self._failure:
            cause = type(self._failure).__name__
            raise RuntimeError(f"rows are missing, as {cause} broke this stream") from self._failure
        try:
            return next(self._results)
        except StopIteration:
            raise
        except BaseException as failure:
            self._failure = failure
            raise


def _lazily(job: Job, work: Callable[[Job], Iterable[Any]]) -> _ResultIterator:
    def generate(job: Job) -> Generator[Any, None, None]:
        try:
            yield from work(job)
            job.finish()
        finally:
            job.abandon()

    return _ResultIterator(generate(job.in_chunks()))


def extend_each(
    items: Iterator[Any], job: Job, gathered_rows: int = GATHERED_ROWS
) -> _ResultIterator:
    """Gives a table for each table, a batch for each batch, or a row for each row."""

    def work(job: Job) -> Iterator[Any]:
        def kind(item: Any) -> object:
            return item.schema if is_a(item, "pyarrow", "RecordBatch") else bool(extender(item))

        for key, group in itertools.groupby(items, kind):
            if key is True:
                yield from (extend(it, job) for it in group if (extend := extender(it)))
            elif key is False:
                seen: dict[Any, None] = {}
                for rows in _gathered(group, _GATHERED_TUPLES, lambda _: (1, 0)):
                    if isinstance(rows[0], Mapping):
                        # A slow stream's chunk may be one row, which leaves out what it lacks.
                        rows[0] = {**seen, **rows[0]}
                        seen = dict.fromkeys(itertools.chain(*rows))
                    yield from extend_rows(rows, job)
            else:
                for batches in _gathered(group, gathered_rows, lambda it: (len(it), it.nbytes)):
                    yield from extend_batches(batches, job)

    return _lazily(job, work)


def extend_stream(stream: Any, job: Job) -> Any:
    """Takes anything with `__arrow_c_stream__`."""
    pa = optional_pyarrow()
    if pa is None:
        return _extend_bare_stream(Reader(stream), job)
    is_reader = isinstance(stream, pa.RecordBatchReader)
    reader = stream if is_reader else pa.RecordBatchReader.from_stream(stream)
    schema = extend_arrow(pa.Table.from_batches([], reader.schema), _trial(job)).schema
    return pa.RecordBatchReader.from_batches(schema, extend_each(iter(reader), job))


def extend_dataset(dataset: Any, job: Job) -> Any:
    import pyarrow.dataset as ds

    # By default, a scan holds several whole files.
    options: dict[str, Any] = {"batch_readahead": 1, "fragment_readahead": 1}
    if isinstance(getattr(dataset, "format", None), ds.ParquetFileFormat):
        dataset_options = dataset.format.default_fragment_scan_options
        if dataset_options.equals(ds.ParquetFragmentScanOptions()):
            options["fragment_scan_options"] = ds.ParquetFragmentScanOptions(pre_buffer=False)
    scanner = dataset if isinstance(dataset, ds.Scanner) else dataset.scanner(**options)
    return extend_stream(scanner.to_reader(), job)


def _extend_bare_stream(reader: Reader, job: Job) -> Any:
    plan = job.plan(reader.empty().names())

    def extend(table: Table, job: Job) -> Table:
        extended = table.beside(job.add(plan, table.select(list(plan.reads))), plan.adds)
        return extended.kept() if job.drops_rows else extended

    def work(job: Job) -> Iterator[Table]:
        for tables in _gathered(
            iter(reader.read, None), GATHERED_ROWS, lambda it: (len(it), it.bytes())
        ):
            yield extend(Table.concat(tables), job)

    results = _lazily(job, work)
    return Stream(export_stream(extend(reader.empty(), _trial(job)), lambda: next(results, None)))


def _trial(job: Job) -> Job:
    """The job for no rows, which checks its keywords and tells its columns' types."""
    return replace(job.in_chunks(), bar=None)


def _gathered(
    items: Iterable[Any], most_rows: int, measure: Callable[[Any], tuple[int, int]]
) -> Iterator[list[Any]]:
    gathered: list[Any] = []
    rows, size, due = 0, 0, time.monotonic() + _GATHERED_SECONDS
    for item in items:
        gathered.append(item)
        more_rows, more_bytes = measure(item)
        rows, size = rows + more_rows, size + more_bytes
        if rows >= most_rows or size >= _GATHERED_BYTES or time.monotonic() >= due:
            yield gathered
            gathered, rows, size, due = [], 0, 0, time.monotonic() + _GATHERED_SECONDS
    if gathered:
        yield gathered
