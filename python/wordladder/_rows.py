"""Rows and cells as plain Python values."""

import collections
import copyreg
import functools
import itertools
import json
import numbers
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ._engine import Engine, Outcome, Table, logged_answer
from ._job import CELLS, ColumnPlan, Job, Request
from ._types import Extract

_DATE = re.compile(r"\d{4}-\d\d-\d\d")

# In a cell, the engine takes what follows this for JSON.
_JSON_MARK = "\x1e"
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
    rows, cells = list(rows), job.cells
    names, columns = _columns_of(rows, cells or ["column1"])
    # An empty list has no names to choose among.
    plan = (job if rows else replace(job, choices={})).plan(names)
    if rows and type(rows[0]) in (tuple, list):
        _refuse_guess(job, [plan.places[cell] for cell in cells], len(names))
    added = add_to_values(plan, columns, job).to_lists()
    stays = added.pop() if job.drops_rows else itertools.repeat(True)
    extended = itertools.compress(zip(*columns, *added, strict=True), stays)
    return named_tuples([*map(str, names), *plan.adds[: len(added)]], extended)


def _refuse_guess(job: Job, places: list[int], width: int) -> None:
    """A plain tuple's cells are known only by their order, which a keyword may have upset."""
    cells = job.cells
    usual = [at for cell, at in zip(cells, places, strict=True) if job.choices.get(cell) is None]
    advice = f"give {' and '.join(cells)} by number, from 1"
    # The rows may still hold the word that a keyword gives, and then the later cells have moved.
    if usual and job.given and width > len(cells):
        row = f"with from_ or to a row is ({', '.join(cells)})"
        raise ValueError(f"{row}, and these have {width} cells; {advice}")
    if any(places.count(at) > 1 for at in usual):
        raise ValueError(f"one cell of each row would be read twice; {advice}")


def pairs_of(rows: Iterable[Any], engine: Engine, with_dates: bool) -> bytes:
    """JSON Lines with the start and end of each row, found as `solve` finds them."""
    job = Job(engine, Request("solve", {"columns": "status"}), {})
    names, columns = _columns_of(list(rows), CELLS["solve"])
    # A plain tuple is read by position, and a puzzle's date comes before its words.
    if len(names) > 2 and names[0] == "start" and any(map(_DATE.match, map(str, columns[0]))):
        raise ValueError("a date is not a start; give (start, end) tuples, or rows with names")
    cells = _text_cells(job.plan(names), columns, job)
    for name, column in zip((str(it).strip().lower() for it in names), columns, strict=True):
        if with_dates and name in ("date", "hops"):
            cells.setdefault(name, [None if is_missing(it) else str(it) for it in column])
    table = zip(*cells.values(), strict=True)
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
            return answer_text(value, job.request.keywords.get("extract", False))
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


def is_missing(value: object) -> bool:
    """True for None, for NaN, and for pandas' NA and NaT."""
    if value is None:
        return True
    if isinstance(value, numbers.Real):
        return value != value
    pandas = sys.modules.get("pandas")
    return pandas is not None and (value is pandas.NA or value is pandas.NaT)


def word_text(name: str, word: object) -> str:
    """A missing word becomes empty text, which makes its pair invalid."""
    if isinstance(word, str):
        return word
    if is_missing(word):
        return ""
    raise TypeError(f"{name} must be text, not {word!r:.80}")


def answer_text(answer: object, extract: Extract) -> str:
    """Text for an answer. The engine reads any other value as it would in a JSON file."""
    if isinstance(answer, str):
        return answer
    value = _json_value(answer)
    if value is None or isinstance(value, str):
        return value or ""
    items = value if isinstance(value, list) else [value]
    if isinstance(answer, bytes) or any(isinstance(item, int | float) for item in items):
        raise TypeError(f"an answer holds more than text: {answer!r:.80}")
    return logged_answer(json.dumps(value, ensure_ascii=False), extract)


def log_cell(value: object) -> str | None:
    """The cell for a value in which the engine is to follow a path, or to seek a log's marks."""
    value = _json_value(value)
    if value is None or isinstance(value, str):
        return value
    return _JSON_MARK + json.dumps(value, ensure_ascii=False)


def member(value: object, name: str) -> object:
    """One step of a dotted name such as `pair.0`. Raises LookupError if it is absent."""
    value = _unwrapped(value)
    if isinstance(value, Mapping):
        return value[name]
    if isinstance(value, list | tuple) and name.isdecimal():
        return value[int(name)]
    raise LookupError(name)


def _unwrapped(value: Any) -> Any:
    """The plain value of an array, an Arrow scalar or a model client's pydantic object."""
    for method in "as_py", "to_pylist", "to_list", "tolist", "model_dump":
        if hasattr(type(value), method):
            return getattr(value, method)()
    return value


def _json_value(value: Any) -> Any:
    if isinstance(value, str):
        return value
    value = _unwrapped(value)
    if is_missing(value):
        return None
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, BaseException):
        return {"error": f"{type(value).__name__}: {value}"}
    if isinstance(value, Mapping):
        return {str(name): _json_value(item) for name, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, bytes | bytearray):
        return [_json_value(item) for item in value]
    # A log may hold anything beside the reply. The engine refuses this object if it must read it.
    return {f"Python {type(value).__name__}": True}
