"""The solver, with the command's flags as keywords."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, overload

from . import _keywords as kw
from ._dispatch import extend, is_spark, report_of
from ._generate import GenerateMethod, Puzzle
from ._job import CELLS, Job, run
from ._one_pair import Assessment, Grade, OnePairMethods
from ._rows import rows_of
from ._types import (
    CheckKeywords,
    Extract,
    FileKeywords,
    Path,
    Paths,
    SolveKeywords,
    TableT,
    WordsKeywords,
)
from ._waiting import warn_unused

if TYPE_CHECKING:
    from typing_extensions import Unpack

# Stored pickles name this module for `Grade` and `Puzzle` as well as for `Solver`.
__all__ = ["Assessment", "Grade", "Puzzle", "Solver"]

_USUAL_COLUMNS = {
    "solve": "status,hops,path",
    "check": "verdict,at,moves,best",
    "words": "neighbours,reach",
}


class Solver(OnePairMethods, GenerateMethod):
    """Finds ladders in one dictionary. It can be shared by threads, used after `fork` and pickled.

    Args:
        dict: The words, a word list's path, or a built-in name such as "english-base".
        dict_format, dict_column: Override the guess at that list's layout.
        dict_sheet: Its sheet, if it is a workbook.
        encoding: A label for `dict`, or a mapping from the paths of these lists to labels.
        plain_words: Keep only entries made of lower-case or caseless letters.
        case: "keep" tells capitals from small letters, and "turkish" has a dotless i.
        avoid: Words to take out, given like `dict`. A `pathlib.Path` among them is a list.
        rarity, rarity_column: A list of counts or rarities, "english", or a mapping to counts.
        decimal: The decimal mark in that list, where no count shows it.
        max_rarity: Take out the words that are rarer than this, from 0 to 16.
        sounds, sounds_column: A file of pronunciations, or a mapping to them. Moves then change
            sounds, not letters.
        moves: "edit" lets a move insert or delete a letter too, "anagram" lets it reorder the
            letters, and "edit-anagram" allows both.
        require: Which endpoints must be in the dictionary.
        prefer: "common" is the shortest ladder in the commonest words, "easy" that at any length.
        strategy: For measuring. The answers are the same with each.
        memory: A cap for the engine, in bytes or as "256M". Tables in and out are extra. The
            default is the command's: 1 GiB, and more for many threads.
        threads: The default is one for each core.
    """

    @overload
    def solve(
        self,
        rows: Paths,
        /,
        start: Hashable = ...,
        end: Hashable = ...,
        *,
        output: Path,
        **keywords: Unpack[SolveKeywords],
    ) -> dict[str, Any]: ...
    @overload
    def solve(
        self,
        rows: TableT,
        /,
        start: Hashable = ...,
        end: Hashable = ...,
        **keywords: Unpack[SolveKeywords],
    ) -> TableT: ...
    @overload
    def solve(
        self,
        rows: Iterator[TableT],
        /,
        start: Hashable = ...,
        end: Hashable = ...,
        **keywords: Unpack[SolveKeywords],
    ) -> Iterator[TableT]: ...
    @overload
    def solve(
        self,
        rows: Iterator[Any],
        /,
        start: Hashable = ...,
        end: Hashable = ...,
        **keywords: Unpack[SolveKeywords],
    ) -> Iterator[Any]: ...
    @overload
    def solve(
        self,
        rows: Sequence[Any],
        /,
        start: Hashable = ...,
        end: Hashable = ...,
        **keywords: Unpack[SolveKeywords],
    ) -> list[Any]: ...
    @overload
    def solve(
        self,
        rows: object,
        /,
        start: Hashable = ...,
        end: Hashable = ...,
        *,
        output: Path | None = ...,
        **keywords: Unpack[SolveKeywords],
    ) -> Any: ...

    def solve(
        self, rows: Any, /, start: Hashable = None, end: Hashable = None, **keywords: Any
    ) -> Any:
        """The same kind of thing as `rows`, with each pair's answer added and no cell changed.

        Args:
            rows: A pyarrow, Polars, pandas or Spark table, a LazyFrame, an Arrow stream or
                dataset, an iterator of tables or a list of pairs. With `output`, files or folders.
            start, end: The columns of words, if they do not have usual names.
            from_, to: The start or the end of every row, in place of a column.
            columns: What to add, from status, hops, length, count, rarity, path, ladder and reason.
                The default is status, hops and path.
            only: Give back only the rows with these statuses. A report still covers every row.
            by: Count the statuses for each value of this column in the report.
            none_as: What hops and length hold where there is no ladder.
            separator: What stands between the words of path.
            prefix: Put before each added name. If any still clashes, all get "ladder_".
            upper: Write ladders in capitals.
            strict: Raise ValueError at an invalid row.
            progress: Show a bar.
            report: Write a report to each of these .html or .json files.
            output: Write the command's file here, and return the JSON report as a dict. A folder
                that exists, or a name that ends in a slash, gets a part for each input file.
            shard, overwrite: For a folder: do only parts such as "2/8", or do all parts afresh.
            orphans: For a folder: "keep" or "remove" the parts whose input is gone.
        """
        return self._extend("solve", rows, keywords | {"start": start, "end": end})

    @overload
    def check(
        self, start: str | None, end: str | None, answer: object, /, *, extract: Extract = ...
    ) -> Grade: ...
    @overload
    def check(
        self, rows: Paths, /, *, output: Path, **keywords: Unpack[CheckKeywords]
    ) -> dict[str, Any]: ...
    @overload
    def check(self, rows: TableT, /, **keywords: Unpack[CheckKeywords]) -> TableT: ...
    @overload
    def check(
        self, rows: Iterator[TableT], /, **keywords: Unpack[CheckKeywords]
    ) -> Iterator[TableT]: ...
    @overload
    def check(self, rows: Iterator[Any], /, **keywords: Unpack[CheckKeywords]) -> Iterator[Any]: ...
    @overload
    def check(self, rows: Sequence[Any], /, **keywords: Unpack[CheckKeywords]) -> list[Any]: ...
    @overload
    def check(
        self, rows: object, /, *, output: Path | None = ..., **keywords: Unpack[CheckKeywords]
    ) -> Any: ...

    def check(self, subject: Any, /, *rest: Any, **keywords: Any) -> Any:
        """Grades one answer, as `check(start, end, answer)`, or each row of what `solve` takes.

        Args:
            start, end: The columns of words, if they do not have usual names.
            from_, to: The start or the end of every row, in place of a column.
            answer: The column of answers, each text, a list of words or a logged reply. Of a list
                of columns or paths, each row's first that it has.
            extract: Read even a bare ladder as a whole reply. "marked" takes only a marked place.
            only: Give back only the rows with these verdicts.
            by: Score each value of this column in the report.
            columns: What to add, from verdict, at, moves, best, word, read, left and score. The
                default is the first four.
        """
        if len(rest) == 2:
            extract = keywords.pop("extract", False)
            if keywords:
                given = kw.spelt("check", kw.without_unused(keywords, "check", False, False))
                names = [name for name, value in given.items() if value]
                warn_unused(names, "a single answer; assess gives every column of one")
            return Grade._make(self.assess(subject, *rest, extract=extract)[:4])
        if rest:
            raise TypeError("give check(start, end, answer), or check(table) with keywords")
        return self._extend("check", subject, keywords)

    @overload
    def words(
        self,
        rows: Paths | None = ...,
        /,
        word: Hashable = ...,
        *,
        output: Path,
        **keywords: Unpack[WordsKeywords],
    ) -> dict[str, Any]: ...
    @overload
    def words(
        self, rows: TableT, /, word: Hashable = ..., **keywords: Unpack[WordsKeywords]
    ) -> TableT: ...
    @overload
    def words(
        self, rows: Iterator[TableT], /, word: Hashable = ..., **keywords: Unpack[WordsKeywords]
    ) -> Iterator[TableT]: ...
    @overload
    def words(
        self, rows: Iterator[Any], /, word: Hashable = ..., **keywords: Unpack[WordsKeywords]
    ) -> Iterator[Any]: ...
    @overload
    def words(
        self,
        rows: Sequence[Any] | None = ...,
        /,
        word: Hashable = ...,
        **keywords: Unpack[WordsKeywords],
    ) -> list[Any]: ...
    @overload
    def words(
        self,
        rows: object,
        /,
        word: Hashable = ...,
        *,
        output: Path | None = ...,
        **keywords: Unpack[WordsKeywords],
    ) -> Any: ...

    def words(self, rows: Any = None, /, word: Hashable = None, **keywords: Any) -> Any:
        """Measures each word of what `solve` takes, or of a list, or else every listed word.

        Args:
            word: The column of words.
            columns: What to add, from length, listed, rarity, neighbours, neighbour_words,
                clustering, component, reach, eccentricity, mean_hops, old20, frequency,
                neighbour_frequency, commoner_neighbours, sounds, hops and next.
            to: The end word of the ladders behind hops and next, which become the default.
            linked: With `to`, leave out the listed words that have no ladder to it.
        """
        if rows is not None:
            if keywords.pop("linked", False):
                warn_unused(["linked"], "words that are given, each of which gets a row")
            if keywords.get("columns") is None and keywords.get("to") is not None:
                keywords["columns"] = "hops,next"
            return self._extend("words", rows, keywords | {"word": word})
        if word is not None:
            warn_unused(["word"], "the dictionary's own words")
        return self._list("words", "words", keywords)

    @overload
    def links(
        self, *, progress: bool = ..., output: Path, **files: Unpack[FileKeywords]
    ) -> dict[str, Any]: ...
    @overload
    def links(
        self, *, progress: bool = ..., output: None = ..., **files: Unpack[FileKeywords]
    ) -> list[Any]: ...

    def links(self, **keywords: Any) -> Any:
        """A list of (source, target) for each two words that are one move apart, in order."""
        return self._list("links", "dict", keywords | {"links": True})

    def describe(self, *, progress: bool = False, report: Paths | None = None) -> dict[str, Any]:
        """The JSON report of `wordladder dict`: words, links, components and longest ladders."""
        request, bar = self._request("dict", {"progress": progress, "report": report})
        return report_of(run(self._engine, request.with_report(), bar))

    def _list(self, call: str, command: str, keywords: dict[str, Any]) -> Any:
        """The rows of a command that reads none."""
        keywords = kw.without_unused(keywords, call, False, keywords.get("output") is not None)
        return rows_of(run(self._engine, *self._request(command, keywords)))

    def _extend(self, command: str, rows: Any, keywords: dict[str, Any]) -> Any:
        job = self._job(command, keywords)
        if is_spark(rows) and job.request.output is None:
            from ._spark_frames import extend_spark

            return extend_spark(rows, job, self)
        return extend(rows, job)

    def _job(self, command: str, keywords: dict[str, Any]) -> Job:
        cells = CELLS[command] if command == "words" else [*CELLS[command], "by"]
        choices = {cell: keywords.pop(cell, None) for cell in cells}
        has_files = keywords.get("output") is not None
        keywords = kw.without_unused(keywords, command, has_files, has_files)
        if keywords.get("columns") is None:
            keywords["columns"] = _USUAL_COLUMNS[command]
        request, bar = self._request(command, keywords)
        if request.reports or (has_files and command != "words"):
            # For a table, the engine is given other values for these.
            shown = {cell: _shown(choice) for cell, choice in choices.items()}
            request = request.with_report(**shown, strict=bool(keywords.get("strict")))
        return Job(self._engine, request, choices, bar)


def _shown(choice: object) -> str | list[str] | None:
    if isinstance(choice, list):
        return list(map(str, choice))
    return None if choice is None else str(choice)
