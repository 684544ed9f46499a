"""`Solver.generate`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, overload

from . import _keywords as kw
from ._core import SolverCore
from ._job import run
from ._rows import pairs_of, rows_of
from ._tables import is_a
from ._types import GenerateKeywords, GivenList, Path, PuzzleKeywords

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Puzzle(NamedTuple):
    """A pair from `Solver.generate`."""

    start: str
    end: str
    hops: int
    """None, despite its type, for a schedule's "none"."""


class GenerateMethod(SolverCore):
    @overload
    def generate(self, rows: int, **keywords: Unpack[PuzzleKeywords]) -> list[Puzzle]: ...
    @overload
    def generate(
        self, rows: int, *, output: Path, **keywords: Unpack[GenerateKeywords]
    ) -> dict[str, Any]: ...
    @overload
    def generate(self, rows: int, **keywords: Unpack[GenerateKeywords]) -> list[Any]: ...
    @overload
    def generate(
        self, rows: int, *, output: Path | None, **keywords: Unpack[GenerateKeywords]
    ) -> Any: ...

    def generate(self, rows: int, **keywords: Any) -> Any:
        """A list of the pairs that the command draws. If they run out, a warning says why.

        Args:
            seed: The same seed, filters and words give the same pairs in every release.
            length, hops: Of both words, and of a shortest ladder: 5, "3-7", (3, 7) or range(3, 8).
            schedule: The hops of each row in turn. None is a pair with no ladder, and "3x20" is
                twenty entries of 3.
            start, end: A word that every puzzle has.
            endpoints: Both words are in this list as well.
            unique: Only pairs with exactly one shortest ladder.
            unique_in, no_shortcut_in: Still unique, or no shorter, with these words allowed too.
                no_shortcut_in may be several lists, each a `pathlib.Path` or a list of words.
            no_reuse: No word is an endpoint twice in this many rows running.
            after: Earlier puzzles to carry on from: a path or several, a table or a list of rows.
                With `dates`, their column `date` places them.
            keep: A draft to mend, given in the same way. Each of its puzzles that still passes
                the filters stays on its row, or with `dates` on its day.
            pairs: Candidates to take in place of drawn ones, given in the same way.
            dates: Add a first column `date`, a day for each row from this one, as YYYY-MM-DD.
            columns: As for `solve`. With the default and no dates, each row is a `Puzzle`.
            report: Write the puzzles as a book to print (.html), or as its data (.json).
        """
        wider, is_dated = keywords.get("no_shortcut_in"), keywords.get("dates") is not None
        sources = {
            "after": self._pair_sources("after", keywords.get("after"), is_dated),
            "keep": self._pair_sources("keep", keywords.get("keep"), is_dated),
            "pairs": self._pair_sources("pairs", keywords.get("pairs"), False),
            "no_shortcut_in": kw.several_lists("no_shortcut_in", wider),
        }
        for name in "endpoints", "unique_in":
            if keywords.get(name) is not None:
                sources[name] = [kw.list_source(name, keywords[name])]
        # As in the command, the only keyword for reading files is `encoding`.
        pair_files = kw.files_among([*sources["after"], *sources["keep"], *sources["pairs"]])
        is_mapped = isinstance(keywords.get("encoding"), Mapping)
        encoding = keywords.pop("encoding", None) if pair_files or is_mapped else None
        if isinstance(encoding, str):
            encoding = dict.fromkeys(pair_files, encoding)
        keywords = kw.without_unused(
            keywords, "generate", False, keywords.get("output") is not None
        )
        names, in_memory = kw.name_lists(sources)
        keywords |= {"rows": rows, "encoding": encoding, **names}
        request, bar = self._request("generate", keywords)
        request = replace(request.with_report() if request.reports else request, lists=in_memory)
        return rows_of(run(self._engine, request, bar), Puzzle)

    def _pair_sources(self, keyword: str, given: Any, with_dates: bool) -> list[Path | GivenList]:
        if given is None:
            return []
        if kw.is_path(given) or (
            isinstance(given, list | tuple) and given and all(map(kw.is_path, given))
        ):
            return [*kw.paths(given)]
        if is_a(given, "pandas", "DataFrame"):
            given = given.to_dict("records")
        elif is_a(given, "polars", "DataFrame"):
            given = given.to_dicts()
        elif hasattr(type(given), "to_pylist"):
            given = given.to_pylist()
        elif not isinstance(given, Iterable) or isinstance(given, Mapping | bytes):
            raise TypeError(f"{keyword} takes paths, a table or rows, not a {type(given).__name__}")
        return [pairs_of(given, self._engine, with_dates)]
