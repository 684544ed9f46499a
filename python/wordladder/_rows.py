"""Rows as plain Python values."""

import collections
import copyreg
import functools
import itertools
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ._engine import Engine, Outcome, Table
from ._job import CELLS, ColumnPlan, Job, Request
from ._types import GivenList
from ._values import answer_text, is_missing, log_cell, member

# The values of each column, by its place in the table.
_Columns = Mapping[int, Sequence[Any]] | Sequence[Sequence[Any]]


def named_tuples(names: Sequence[str], rows: Iterable[Iterable[Any]]) -> list[Any]:
    # Several times quicker than the type's `_make`, which runs Python code for each row.
    return list(map(tuple.__new__, itertools.repeat(_row_type(tuple(names))), rows))


@functools.cache
def _row_type(names: tuple[str, ...]) -> Any:
    kind = collections.namedtuple("Row", names, rename=True)  # type: ignore[misc]
    copyreg.pickle(kind, lambda row: (_unpickle, (names, tuple(row))))
    return kind


def _unpickle(names: tuple[str, ...], cells: tuple[Any, ...]) -> Any:
    return _row_type(names)._make(cells)


def rows_of(outcome: Outcome, usual: Any = None) -> Any:
    """The rows of a job with no input, of the `usual` type if it fits, or how many were written."""
    if outcome.table is None:
        return {"rows": outcome.rows}
    names, rows = outcome.table.names(), zip(*outcome.table.to_lists(), strict=True)
    if usual and tuple(names) == usual._fields:
        return list(map(usual._make, rows))
    return named_tuples(names, rows)


def extend_rows(rows: Iterable[Any], job: Job) -> list[Any]:
    """Takes tuples, named tuples or dicts, and words where a row needs only one."""
    names, columns = _columns_of(list(rows), job.cells or ["column1"])
    plan = job.plan(names)
    added = add_to_values(plan, columns, job).to_lists()
    stays = added.pop() if job.drops_rows else itertools.repeat(True)
    extended = itertools.compress(zip(*columns, *added, strict=True), stays)
    return named_tuples([*map(str, names), *plan.adds[: len(added)]], extended)


def pairs_of(rows: Iterable[Any], engine: Engine, with_dates: bool) -> GivenList:
    """The start and end of each row, found as `solve` finds them. A missing word is empty."""
    job = Job(engine, Request("solve", {"columns": "status"}), {})
    names, columns = _columns_of(list(rows), CELLS["solve"])
    cells = _text_cells(job.plan(names), columns, job)
    for name, column in zip((str(it).strip().lower() for it in names), columns, strict=True):
        if with_dates and name in ("date", "hops"):
            cells.setdefault(name, [None if is_missing(it) else str(it) for it in column])
    table = zip(*cells.values(), strict=True)
    if "date" not in cells:
        return [(start or "", end or "") for start, end, *_ in table]
    lines = (json.dumps(dict(zip(cells, row, strict=True))) for row in table)
    return "\n".join(lines).encode()


def add_to_values(plan: ColumnPlan, columns: _Columns, job: Job, views: bool = False) -> Table:
    """The added columns, where those that `plan` reads are given as Python values."""
    cells, choices = _text_cells(plan, columns, job), {}
    table: list[tuple[str, list[str | None]]] = []
    if plan.log_columns:
        # The paths count on the names and the order of the columns that are read.
        choices["answer"] = plan.choices["answer"]
        for at, name in plan.reads.items():
            is_log = at in plan.log_columns
            table.append((name, [log_cell(it) if is_log else None for it in columns[at]]))
    places = {cell: len(table) + at for at, cell in enumerate(cells)}
    for cell, at in places.items():
        choices[cell] = [str(at + 1)] if cell == "answer" else str(at + 1)
    # The engine keeps only the first of two columns that have one name.
    spare = "_" * max((len(name) for name, _ in table), default=0)
    table += [(spare + cell, texts) for cell, texts in cells.items()]
    table = table or [("_", [None] * len(columns[0]))]
    flat = ColumnPlan(dict(enumerate(name for name, _ in table)), places, choices, plan.adds)
    return job.add(flat, Table.from_lists(table), views)


def _columns_of(rows: list[Any], usual: list[str]) -> tuple[list[Any], list[Sequence[Any]]]:
    """The names of the rows' columns, and their values."""
    if len(usual) == 1:
        rows = [(row,) if isinstance(row, str) or is_missing(row) else row for row in rows]
    if not rows:
        return usual, [()] * len(usual)
    # Named tuples of different types may have their fields in different places.
    kinds = set(map(type, rows))
    if len(kinds) > 1 and all(hasattr(kind, "_asdict") for kind in kinds):
        rows = [row._asdict() for row in rows]
    first = rows[0]
    if isinstance(first, Mapping):
        names = list(dict.fromkeys(name for row in rows for name in row))
        return names, [[row.get(name) for row in rows] for name in names]
    width = len(first) if isinstance(first, tuple | list) else 0
    names = [*usual, *(f"column{at + 1}" for at in range(len(usual), width))]
    names = list(getattr(first, "_fields", None) or getattr(first, "__fields__", names))
    width = len(names)
    for at, row in enumerate(rows):
        if not isinstance(row, (tuple, list)) or len(row) != width:
            raise TypeError(f"the row at index {at} is not ({', '.join(names)}): {row!r:.80}")
    return names, list(zip(*rows, strict=True))


def _text_cells(plan: ColumnPlan, columns: _Columns, job: Job) -> dict[str, list[str | None]]:
    """The text of each cell that the job reads, such as "start", in every row."""

    def text(cell: str, name: str, value: Any) -> str | None:
        if is_missing(value):
            return None
        if cell == "answer":
            return answer_text(value, job.extract)
        if cell == "by":
            return str(value)
        raise TypeError(f"column {name!r} holds more than text: {value!r:.80}")

    cells = {}
    for cell, at in plan.places.items():
        name, values = plan.reads[at], columns[at]
        if cell == "answer" and plan.log_columns:
            continue
        if cell != "answer" and not plan.choices[cell].isdecimal():
            name, values = plan.choices[cell], _members(values, name, plan.choices[cell])
        cells[cell] = [it if isinstance(it, str) else text(cell, name, it) for it in values]
    return cells


def _members(values: Sequence[Any], column: str, dotted_name: str) -> list[Any]:
    """What a name such as `task.from` picks from each value of its column, or else None."""
    path = dotted_name.removeprefix(column + ".").split(".")
    members, is_found = [], False
    for value in values:
        try:
            members.append(functools.reduce(member, path, value))
            is_found = True
        except LookupError:
            members.append(None)
    if not (is_found or all(map(is_missing, values))):
        raise ValueError(f"{dotted_name!r} names nothing inside the column {column!r}")
    return members
