"""The calls that ask about one pair, one answer or one word."""

from __future__ import annotations

import decimal
import itertools
import json
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, overload

from ._core import SolverCore
from ._dispatch import solve_columns
from ._job import Job
from ._keywords import extract_mode
from ._rows import answer_text, is_missing, word_text
from ._types import Column, ColumnT, Extract
from ._waiting import wait

if TYPE_CHECKING:
    from ._engine import Solution

T = TypeVar("T")


class Grade(NamedTuple):
    """What `Solver.check` makes of one answer."""

    verdict: str
    at: int | None
    """The position of the faulty word, from 1."""
    moves: int | None
    """The hops of a sound ladder."""
    best: int | None
    """The fewest hops possible, if there is a ladder."""


class Assessment(NamedTuple):
    """All of `check`'s columns for one answer, from `Solver.assess`. It begins like a `Grade`."""

    verdict: str
    at: int | None
    moves: int | None
    best: int | None
    word: str | None
    """The faulty word."""
    read: list[str]
    """The ladder as it was understood. Empty if the answer is not a ladder."""
    left: int | None
    """The fewest hops to the end from the last word before the first fault."""
    score: float | None
    """A reward from 0 to 1. None if the pair is invalid or the call failed."""


class OnePairMethods(SolverCore):
    @overload
    def path(
        self, start: str | None, end: str | None, *, upper: bool = ...
    ) -> list[str] | None: ...
    @overload
    def path(self, start: ColumnT, end: Column | str | None, *, upper: bool = ...) -> ColumnT: ...
    @overload
    def path(self, start: str | None, end: ColumnT, *, upper: bool = ...) -> ColumnT: ...

    def path(self, start: Any, end: Any, *, upper: bool = False) -> Any:
        """The ladder, or None, which `status` explains. Raises ValueError at text that is no word.

        Two pyarrow, Polars or pandas columns, or one and a word, give a column of that kind. It is
        null where a row has no ladder, or is not two words.
        """
        if isinstance(start, str) and isinstance(end, str):
            return self._solution(start, end, upper).ladder()
        return self._for_columns(start, end, "path", columns="ladder", upper=upper)

    @overload
    def hops(self, start: str | None, end: str | None) -> int | None: ...
    @overload
    def hops(self, start: ColumnT, end: Column | str | None) -> ColumnT: ...
    @overload
    def hops(self, start: str | None, end: ColumnT) -> ColumnT: ...

    def hops(self, start: Any, end: Any) -> Any:
        """The moves in the ladder that `path` gives, or None. It takes columns as `path` does."""
        if isinstance(start, str) and isinstance(end, str):
            return self._solution(start, end, False).hops()
        return self._for_columns(start, end, "hops", columns="hops")

    def status(self, start: str, end: str) -> str:
        """Whether there is a ladder, or why not, as in the column `status`."""
        pair = word_text("start", start), word_text("end", end)
        return self._for_one_pair(self._engine.solve, *pair, False).status()

    def all_paths(
        self, start: str, end: str, *, limit: int | None = None, upper: bool = False
    ) -> Iterator[list[str]]:
        """Every shortest ladder in canonical order, each made when it is asked for."""
        return itertools.islice(self._solution(start, end, upper).ladders(), limit)

    def count(self, start: str, end: str) -> int:
        """The exact number of shortest ladders."""
        # int() refuses text of more than 4,300 digits.
        return int(decimal.Decimal(self._for_one_pair(self._solution(start, end, False).count)))

    def neighbours(self, word: str) -> list[str]:
        """The listed words that are one move from `word`, in order. It need not be listed."""
        found = self._engine.neighbours(word)
        if found is None:
            raise _not_a_word(word)
        return found

    def assess(
        self, start: str, end: str, answer: object, *, extract: Extract = False
    ) -> Assessment:
        """Grades one answer, and gives every column that `check` can add.

        Args:
            answer: Text, a list of words, or a reply as a model's client or a log holds it.
            extract: Read even a bare ladder as a whole reply. "marked" takes only a marked place.
        """
        extract = extract_mode(extract)
        row = word_text("start", start), word_text("end", end), answer_text(answer, extract)
        return Assessment._make(self._for_one_pair(self._engine.assess, row, extract))

    def _for_one_pair(self, work: Callable[..., T], *arguments: Any) -> T:
        return wait(lambda: work(*arguments)) if self._has_slow_pairs else work(*arguments)

    def _for_columns(self, start: Any, end: Any, name: str, **keywords: Any) -> Any:
        """None if neither is a column, since one is then missing."""
        start, end = (None if is_missing(it) else it for it in (start, end))
        if isinstance(start, str | None) and isinstance(end, str | None):
            return None
        for word in start, end:
            if isinstance(word, str) and self.status(word, word) == "invalid":
                raise _not_a_word(word)
        # A query calls again and again, so the searches are kept as for a stream.
        job = Job(self._engine, self._request("solve", keywords)[0], {}).in_chunks()
        return solve_columns(start, end, job, name)

    def _solution(self, start: str, end: str, upper: bool) -> Solution:
        if self._has_slow_pairs:
            solution = self._for_one_pair(self._engine.solve, start, end, upper)
        else:
            solution = self._engine.solve(start, end, upper)
        if solution.status() == "invalid":
            raise _not_a_word(start if self.status(start, start) == "invalid" else end)
        return solution


def _not_a_word(text: str) -> ValueError:
    shown = json.dumps(text, ensure_ascii=not text.isprintable())
    return ValueError(f"{shown} is not a word of 1 to 255 letters without spaces")
