"""The solver, with the command's flags as keywords."""

from __future__ import annotations

import decimal
import itertools
import operator
import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple, TypeVar, overload

from ._engine import Engine, WordList, parse_size
from ._tables import Job, extend

Table = TypeVar("Table")
Words = str | os.PathLike[str] | Iterable[str]
Span = int | str | range | tuple[int, int]

_DEFAULT_COLUMNS = ("status", "hops", "path")
_PICKLE_VERSION = 1
_NO_LIMIT = 2**32 - 1


class Grade(NamedTuple):
    """What `Solver.check` makes of one answer."""

    verdict: str
    at: int | None
    """The position of the faulty word, from 1."""
    moves: int | None
    """The hops of a sound ladder."""
    best: int | None
    """The fewest hops possible, if there is a ladder."""


class Puzzle(NamedTuple):
    """A pair from `Solver.generate`."""

    start: str
    end: str
    hops: int


class Solver:
    """Finds shortest ladders in one dictionary.

    It can be shared by threads, used after `fork` and pickled.

    Args:
        dict: The words, a word list's path, or "english" or "english-common".
        dict_format: Overrides the guess at a word list's layout.
        encoding: The encoding of word lists that are not UTF-8.
        plain_words: Keep only entries made of lower-case or caseless letters.
        avoid: Words to take out of the dictionary, given like `dict`.
        moves: "edit" lets a move insert or delete a letter too.
        require: Which endpoints must be in the dictionary.
        strategy: For measuring. The answers are the same with each.
        memory: A cap for the engine, in bytes or as "256M". Tables in and out are extra.
        threads: The default is one for each core.

    Raises:
        ValueError: A keyword or a word list is bad.
        OSError: A word list cannot be read.
        MemoryError: The index cannot fit `memory`.
    """

    def __init__(
        self,
        dict: Words = "english",
        *,
        dict_format: Literal["lines", "words", "table"] | None = None,
        encoding: str | None = None,
        plain_words: bool = False,
        avoid: Words | None = None,
        moves: Literal["change", "edit"] = "change",
        require: Literal["none", "start", "end", "both"] = "none",
        strategy: Literal["auto", "pair", "block"] = "auto",
        memory: int | str = "1G",
        threads: int | None = None,
    ) -> None:
        words = _load(dict, plain_words, dict_format, encoding)
        if avoid is not None:
            words = words.without(_load(avoid, False, None, encoding, is_avoided=True))
        self._plain_words = plain_words
        size = parse_size(memory) if isinstance(memory, str) else _whole("memory", memory)
        self._start(words, (moves, require, strategy, size), _whole("threads", threads or 0))

    def _start(self, words: WordList, settings: tuple[str, str, str, int], threads: int) -> None:
        self._words, self._settings, self._threads = words, settings, threads
        self._engine = Engine(words, *settings, threads)

    def __getstate__(self) -> dict[str, Any]:
        return {
            "version": _PICKLE_VERSION,
            "words": self._words.text(),
            "plain_words": self._plain_words,
            "settings": self._settings,
            "threads": self._threads,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] != _PICKLE_VERSION:
            raise ValueError("this Solver was pickled by a later release of wordladder")
        self._plain_words = state["plain_words"]
        words = WordList.from_words(state["words"].split("\n"), False)
        self._start(words, state["settings"], state["threads"])

    def __repr__(self) -> str:
        return f"<wordladder.Solver of {len(self._words):,} words, moves={self._settings[0]!r}>"

    def __contains__(self, word: str) -> bool:
        """Whether the word is in the dictionary."""
        return word in self._words

    def path(self, start: str, end: str, *, upper: bool = False) -> list[str] | None:
        """The canonical ladder, or None. Raises ValueError if an argument is not a word."""
        return next(self._engine.ladders(start, end, upper), None)

    def all_paths(
        self, start: str, end: str, *, limit: int | None = None, upper: bool = False
    ) -> Iterator[list[str]]:
        """Every shortest ladder in canonical order, each made when it is asked for."""
        return itertools.islice(self._engine.ladders(start, end, upper), limit)

    def count(self, start: str, end: str) -> int:
        """The exact number of shortest ladders."""
        # int() refuses text of more than 4,300 digits.
        return int(decimal.Decimal(self._engine.count(start, end)))

    def solve(
        self,
        table: Table,
        start: str = "start",
        end: str = "end",
        *,
        columns: str | Sequence[str] = _DEFAULT_COLUMNS,
        none_as: int | None = None,
        prefix: str = "",
        upper: bool = False,
        strict: bool = False,
    ) -> Table:
        """The same kind of table, with each pair's answer added and no cell changed.

        Args:
            table: A pyarrow, Polars or pandas table. A record batch reader, any other Arrow
                stream or an iterator of record batches is solved lazily, as a stream.
            start: The column of start words. A null is an invalid row.
            end: The column of end words.
            columns: What to add, from status, hops, length, count and path. A count is text,
                because it is exact at any size.
            none_as: What hops and length hold where there is no ladder.
            prefix: Put before each added name. If any still clashes, all get "ladder_".
            upper: Write ladders in capitals.
            strict: Raise ValueError at an invalid row.
        """
        adds = _column_list(columns)
        rows_before = 0

        def run(words: Any, read: list[str], names: list[str], form: str) -> Any:
            nonlocal rows_before
            added, invalid = self._engine.solve_table(
                words, read, names, form, adds, upper, none_as
            )
            if strict and invalid is not None:
                raise ValueError(f"the row at index {rows_before + invalid} is invalid")
            rows_before += len(words)
            return added

        solved: Table = extend(table, Job([[start], [end]], adds, prefix, run))
        return solved

    @overload
    def check(self, start: str, end: str, answer: str | Sequence[str] | None, /) -> Grade: ...

    @overload
    def check(
        self,
        table: Table,
        /,
        *,
        start: str = ...,
        end: str = ...,
        answer: str | None = ...,
        prefix: str = ...,
    ) -> Table: ...

    def check(
        self,
        subject: Any,
        /,
        *rest: Any,
        start: str = "start",
        end: str = "end",
        answer: str | None = None,
        prefix: str = "",
    ) -> Any:
        """Grades one answer, or each row of a table.

        `check(start, end, answer)` returns a `Grade`. The answer is text or a list of words.

        `check(table)` adds verdict, at, moves and best, as `solve` adds its columns. The answers
        are in the column `answer`, by default the first of "answer", "path" and "ladder".
        """
        if isinstance(subject, str) != (len(rest) == 2) or len(rest) not in (0, 2):
            raise TypeError("give check(start, end, answer), or check(table) with keywords")
        if isinstance(subject, str):
            return Grade(*self._engine.check(subject, rest[0], _answer_text(rest[1])))
        answers = ["answer", "path", "ladder"] if answer is None else [answer]
        return extend(
            subject, Job([[start], [end], answers], Grade._fields, prefix, self._engine.check_table)
        )

    def generate(
        self,
        rows: int,
        *,
        seed: int = 0,
        length: Span | None = None,
        hops: Span | None = None,
        unique: bool = False,
        no_shortcut_in: Words | None = None,
    ) -> list[Puzzle]:
        """Distinct pairs that have a ladder: the same ones as the command draws.

        If fewer than `rows` exist, all are returned, with a warning.

        Args:
            rows: How many.
            seed: The same seed, filters and words give the same pairs in every release.
            length: The letters in both words: 5, or "3-7", (3, 7) or range(3, 8).
            hops: The moves in a shortest ladder, given like `length`.
            unique: Only pairs with exactly one shortest ladder.
            no_shortcut_in: Only pairs that get no shorter when these words are allowed too.
        """
        wider = (
            None if no_shortcut_in is None else _load(no_shortcut_in, self._plain_words, None, None)
        )
        spans = _bounds("length", length), _bounds("hops", hops)
        made = self._engine.generate(
            _whole("rows", rows), _whole("seed", seed), *spans, unique, wider
        )
        if len(made) < rows:
            warnings.warn(
                f"only {len(made):,} such pairs exist, of {rows:,} asked for", stacklevel=2
            )
        return list(map(Puzzle._make, made))


def _load(
    source: Words,
    plain_words: bool,
    dict_format: str | None,
    encoding: str | None,
    is_avoided: bool = False,
) -> WordList:
    if (
        isinstance(source, str)
        and not os.path.isfile(source)
        and (words := WordList.built_in(source))
    ):
        return words
    if isinstance(source, str | os.PathLike):
        words = WordList.read(source, plain_words, dict_format, encoding)
    else:
        words = WordList.from_words(list(source), plain_words)
    for note in words.notes():
        if not (is_avoided and "plain_words" in note):
            warnings.warn(note, stacklevel=3)
    return words


def _answer_text(answer: str | Sequence[str] | None) -> str:
    if answer is None or isinstance(answer, str):
        return answer or ""
    return " ".join(answer) or "[]"


def _column_list(columns: str | Sequence[str]) -> list[str]:
    names = (
        [name.strip() for name in columns.split(",")] if isinstance(columns, str) else list(columns)
    )
    known = ("status", "hops", "length", "count", "path")
    if not names or len(set(names) & set(known)) < len(names):
        raise ValueError(f"columns: {names} is not a list of distinct names from {known}")
    return names


def _whole(name: str, number: int) -> int:
    if not 0 <= operator.index(number) < 2**64:
        raise ValueError(f"{name}: {number} is out of range")
    return operator.index(number)


def _bounds(name: str, span: Span | None) -> tuple[int, int]:
    if span is None:
        return 1, _NO_LIMIT
    if isinstance(span, str):
        ends = [int(end) if end.strip().isdecimal() else -1 for end in span.split("-", 1)]
    elif isinstance(span, range):
        ends = [span.start, span.stop - 1] if span.step == 1 else []
    else:
        ends = list(span) if isinstance(span, tuple | list) else [span]
    if len(ends) not in (1, 2) or not 0 <= ends[0] <= ends[-1]:
        raise ValueError(f"{name}: {span!r} is not a number or a rising range such as (3, 7)")
    return min(ends[0], _NO_LIMIT), min(ends[-1], _NO_LIMIT)
