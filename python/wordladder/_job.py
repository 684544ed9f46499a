"""One call of a command, and of `solve`, `check` or `words` whatever holds its rows."""

from __future__ import annotations

import atexit
import json
from collections.abc import Hashable, Sequence
from concurrent import futures
from dataclasses import dataclass, replace
from typing import Any, Literal

from ._engine import Engine, Feed, Outcome, Progress, Table, added_names
from ._keywords import as_flags, as_list
from ._types import GivenLists
from ._waiting import GRACE_SECONDS, TICK_SECONDS, Bar, begin, wait, warn, warn_unused

# The cells that each job reads, in the engine's order. All but `words` may read `by` as well.
CELLS = {"words": ["word"], "solve": ["start", "end"], "check": ["start", "end", "answer"]}
# The flag that gives every row the same word, in place of a cell.
_GIVEN_BY = {"start": "from", "end": "to"}


@dataclass(frozen=True)
class Request:
    """What `Engine.run` takes."""

    command: str
    # As the command would be given them.
    keywords: dict[str, Any]
    files: Sequence[str] = ()
    # Asks for a report. It is JSON, with any settings to show in place of the keywords.
    reported: str | None = None
    lists: GivenLists = ()
    # Other files that must not be overwritten.
    claimed: Sequence[str] = ()
    # Stands in for standard input.
    table: Table | None = None
    # Whether no other table is to follow, so that searches need not be kept for one.
    is_whole: bool = True
    # Supplies the tables after `table`, and takes the added columns in place of the outcome.
    feed: Feed | None = None
    views: bool = False
    # For a folder, Spark runs "prepare" once, "parts" in each task, and then "all".
    stage: Literal["all", "prepare", "parts"] = "all"
    # For that last step: the parts that were done before the first.
    skipped: int | None = None

    @property
    def flags(self) -> list[str]:
        files = self.files if self.table is None else ["-"]
        return [*as_flags(self.command, self.keywords), "--", *files]

    @property
    def output(self) -> str | None:
        return self.keywords.get("output")

    @property
    def reports(self) -> list[str]:
        return list(self.keywords.get("report", ()))

    def given(self, **keywords: Any) -> Request:
        return replace(self, keywords=self.keywords | keywords)

    def with_report(self, **shown: Any) -> Request:
        return replace(self, reported=json.dumps(shown))

    def without_report(self) -> Request:
        keywords = {name: it for name, it in self.keywords.items() if name != "report"}
        return replace(self, keywords=keywords, reported=None)


def run(engine: Engine, request: Request, bar: Bar | None, rows_before: int = 0) -> Outcome:
    progress = Progress()

    def tick() -> None:
        if bar:
            fraction = progress.fraction() if request.is_whole else None
            bar.show(rows_before + progress.rows(), fraction)

    outcome = wait(lambda: engine.run(request, progress), progress, tick if bar else None)
    if bar and request.is_whole:
        bar.finish(outcome.rows)
    warn(outcome.notes)
    return outcome


class _StreamRun:
    """One run that is given a stream a table at a time, so that its report covers them all."""

    def __init__(self, engine: Engine, request: Request) -> None:
        """Starts the run. `request` holds the first table, which must also be given to `add`."""
        self._feed, self._progress, self._is_first = Feed(), Progress(), True
        request = replace(request, feed=self._feed)
        self._run = begin(lambda: engine.run(request, self._progress))
        atexit.register(self.abandon)

    def add(self, words: Table) -> Table:
        """The added columns for the stream's next table."""
        if not self._is_first:
            self._feed.put(words)
        self._is_first = False
        tables, missing = [], len(words)
        while missing:
            if (added := self._feed.take(TICK_SECONDS)) is not None:
                tables.append(added)
                missing -= len(added)
            elif self._run.done():
                self._run.result()
        return Table.concat(tables)

    def finish(self) -> None:
        """Ends the stream, and waits for the report."""
        self._feed.put(None)
        warn(self._run.result().notes)

    def abandon(self) -> None:
        """Stops the run if it is still going, and lets it remove its unfinished report."""
        atexit.unregister(self.abandon)
        if not self._run.done():
            self._progress.cancel()
            self._feed.abandon()
            futures.wait([self._run], GRACE_SECONDS)


@dataclass
class ColumnPlan:
    """Which of a table's columns go to the engine, and the names of the added ones."""

    # Each column's place in the table, and a name for it.
    reads: dict[int, str]
    # For each cell, its column's place in the table.
    places: dict[str, int]
    # The same among the columns that are read, as the engine's keywords.
    choices: dict[str, Any]
    adds: list[str]
    # The places that the answer is found from, unless it is simply one column's value.
    log_columns: Sequence[int] = ()


@dataclass
class Job:
    engine: Engine
    request: Request
    # The user's choice of column for each cell.
    choices: dict[str, Any]
    bar: Bar | None = None
    # None where the chunks come in no known order.
    rows_before: int | None = 0
    _stream_run: _StreamRun | None = None

    @property
    def adds(self) -> list[str]:
        return str(self.request.keywords["columns"]).split(",")

    @property
    def given(self) -> dict[str, str]:
        """The start or the end that every row has, by its flag."""
        flags = () if self.request.command == "words" else _GIVEN_BY.values()
        return {flag: str(it) for flag, it in self.request.keywords.items() if flag in flags}

    @property
    def cells(self) -> list[str]:
        """The cells that each row must have."""
        return [it for it in CELLS[self.request.command] if _GIVEN_BY.get(it) not in self.given]

    @property
    def prefix(self) -> str:
        return str(self.request.keywords.get("prefix", ""))

    @property
    def drops_rows(self) -> bool:
        """If so, a last added column says which rows stay. Each kind of table drops the others."""
        return "only" in self.request.keywords

    def plan(self, labels: Sequence[Hashable]) -> ColumnPlan:
        """Finds the columns by their exact labels, or else as the command does."""
        names = [_name(label) for label in labels]
        cells = CELLS[self.request.command]
        chosen = {cell: it for cell, it in self.choices.items() if it is not None}
        integers = [it for each in chosen.values() for it in as_list(each) if isinstance(it, int)]
        # Where pandas has labelled the columns 0 and 1, both 1 and 2 would be the second.
        if len({it in labels for it in integers}) > 1:
            missing = next(it for it in integers if it not in labels)
            raise ValueError(f"no column is labelled {missing}; give labels, such as {labels[0]!r}")

        def hint(choice: Hashable) -> str:
            return str(labels.index(choice) + 1) if choice in labels else str(choice)

        answers, hints, nested = list(map(hint, as_list(chosen.get("answer")))), {}, {}
        for cell, choice in chosen.items():
            if cell == "answer":
                continue
            outer = [at for at, name in enumerate(names) if str(choice).startswith(name + ".")]
            if outer and choice not in labels and choice not in names:
                hints[cell], nested[cell] = str(outer[0] + 1), str(choice)
            else:
                hints[cell] = hint(choice)
        found = self.engine.find_columns(self.request.command, names, hints | self.given, answers)
        places = {cell: at for cell, at in zip(cells, found, strict=False) if cell in self.cells}
        places |= {"by": found[3]} if "by" in chosen else {}
        log_columns = found[4:]
        for cell, at in places.items():
            # `start` itself wins over `Start`, wherever it stands.
            if cell not in chosen and names[at].lower() == cell and cell in labels:
                places[cell] = labels.index(cell)
        # With both words given, any column tells how many rows there are.
        reads = {at: names[at] for at in [*places.values(), *log_columns] or [0]}
        for name in reads.values():
            if names.count(name) > 1:
                raise ValueError(f"several columns are called {name!r}")
        numbers = {str(at + 1): str(number + 1) for number, at in enumerate(reads)}
        choices: dict[str, Any] = {cell: numbers[str(at + 1)] for cell, at in places.items()}
        if "answer" in choices:
            paths = answers if log_columns else []
            choices["answer"] = [numbers.get(it, it) for it in paths] or [choices["answer"]]
        taken = [str(label[0] if isinstance(label, tuple) else label) for label in labels]
        adds = added_names(taken, self.adds, self.prefix)
        if self.drops_rows:
            adds.append("_" * (1 + max(map(len, taken + adds))))
        return ColumnPlan(reads, places, choices | nested, adds, log_columns)

    def add(self, plan: ColumnPlan, words: Table, views: bool = False) -> Table:
        """The added columns for the columns that `plan` reads."""
        request = replace(self.request.given(**plan.choices), table=words, views=views)
        try:
            if request.is_whole or not request.reports:
                added = self._run(request)
            elif not len(words):
                added = self._run(request.without_report())
            else:
                self._stream_run = self._stream_run or _StreamRun(self.engine, request)
                added = self._stream_run.add(words)
        except ValueError as error:
            kinds = dict(zip(plan.reads, words.types(), strict=True))
            worded = (kinds[at] for cell, at in plan.places.items() if cell != "by")
            if len(words) and any("Utf8" not in kind and kind != "Null" for kind in worded):
                raise TypeError(str(error)) from None
            raise
        if self.rows_before is not None and not request.is_whole:
            self.rows_before += len(words)
            if self.bar:
                self.bar.show(self.rows_before, None)
        return added

    def _run(self, request: Request) -> Table:
        # The engine's own error for `strict` would count rows from 1, and only within this chunk.
        # But only that error keeps a report from appearing.
        is_strict = request.keywords.get("strict") and not request.reports
        lenient = request.given(strict=False) if is_strict else request
        outcome = run(self.engine, lenient, self.bar, self.rows_before or 0)
        if is_strict and outcome.invalid:
            (number, words), before = outcome.invalid, self.rows_before
            row = "a row" if before is None else f"the row at index {before + number - 1}"
            raise ValueError(f"{row} is invalid, which strict does not allow: {words!r}")
        assert outcome.table is not None
        return outcome.table

    def in_chunks(self) -> Job:
        """The same job for a stream, which must call `finish` or `abandon`."""
        return replace(self, request=replace(self.request, is_whole=False))

    def unordered(self, holder: str) -> Job:
        """The same job for chunks that another system schedules, so that no run sees all rows."""
        given = {"report": self.request.reports, "progress": self.bar}
        warn_unused([name for name, it in given.items() if it], holder)
        request = replace(self.request.without_report(), is_whole=False)
        return replace(self, request=request, bar=None, rows_before=None)

    def finish(self) -> None:
        if self._stream_run:
            self._stream_run.finish()
        elif self.request.reports:
            nothing = Table.from_lists([(cell, []) for cell in self.cells or ["_"]])
            run(self.engine, replace(self.request, table=nothing), None)
        if self.bar:
            self.bar.finish(self.rows_before or 0)

    def abandon(self) -> None:
        if self._stream_run:
            self._stream_run.abandon()


def _name(label: Hashable) -> str:
    """The levels of a pandas MultiIndex are named like nested fields."""
    return ".".join(filter(None, map(str, label))) if isinstance(label, tuple) else str(label)
