"""The solver, with the command's flags as keywords."""

from __future__ import annotations

import json
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, overload

from . import _keywords as kw
from ._dispatch import extend, pair_sources
from ._executors import extend_spark, is_from
from ._generate import Puzzle
from ._job import CELLS, Job, run
from ._one_pair import Assessment, Grade, OnePairMethods
from ._rows import rows_of
from ._types import (
    CheckKeywords,
    Extract,
    FileKeywords,
    GenerateKeywords,
    Path,
    Paths,
    PuzzleKeywords,
    SolveKeywords,
    TableT,
    WordsKeywords,
)
from ._waiting import warn_unused

if TYPE_CHECKING:
    from typing_extensions import Unpack

# Stored pickles name this module for `Grade` too.
__all__ = ["Assessment", "Grade", "Puzzle", "Solver"]

_USUAL_COLUMNS = {
    "solve": "status,hops,path",
    "check": "verdict,at,moves,best",
    "words": "neighbours,reach",
}


class Solver(OnePairMethods):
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
                given = kw.spelt("check", kw.without_unused(keywords, "check", reads=False))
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
            table: The sheet, or the JSON member, that holds the rows in the files of those three.
            dates: Add a first column `date`, a day for each row from this one, as YYYY-MM-DD.
            columns: As for `solve`. With the default and no dates, each row is a `Puzzle`.
            report: Write the puzzles as a book to print (.html), or as its data (.json).
        """
        is_dated = keywords.get("dates") is not None
        sources = {
            name: pair_sources(name, keywords.get(name), self._engine, is_dated and name != "pairs")
            for name in ("after", "keep", "pairs")
        }
        pair_files = kw.files_among(it for lists in sources.values() for it in lists)
        sources["no_shortcut_in"] = kw.several_lists(
            "no_shortcut_in", keywords.get("no_shortcut_in")
        )
        for name in "endpoints", "unique_in":
            if keywords.get(name) is not None:
                sources[name] = [kw.list_source(name, keywords[name])]
        # As in the command, these are the only keywords for reading files.
        table = keywords.pop("table", None) if pair_files else None
        is_mapped = isinstance(keywords.get("encoding"), Mapping)
        encoding = keywords.pop("encoding", None) if pair_files or is_mapped else None
        if isinstance(encoding, str):
            encoding = dict.fromkeys(pair_files, encoding)
        keywords = kw.without_unused(keywords, "generate", reads=False)
        names, in_memory = kw.name_lists(sources)
        keywords |= {"rows": rows, "table": table, "encoding": encoding, **names}
        request, bar = self._request("generate", keywords)
        request = replace(request.with_report() if request.reports else request, lists=in_memory)
        return rows_of(run(self._engine, request, bar), Puzzle)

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
        figures: dict[str, Any] = json.loads(run(self._engine, request.with_report(), bar).report)
        return figures

    def _list(self, call: str, command: str, keywords: dict[str, Any]) -> Any:
        """The rows of a command that reads none."""
        keywords = kw.without_unused(keywords, call, reads=False)
        return rows_of(run(self._engine, *self._request(command, keywords)))

    def _extend(self, command: str, rows: Any, keywords: dict[str, Any]) -> Any:
        job = self._job(command, keywords)
        if is_from(rows, "pyspark.") and job.request.output is None:
            return extend_spark(rows, job, self)
        return extend(rows, job)

    def _job(self, command: str, keywords: dict[str, Any]) -> Job:
        cells = CELLS[command] if command == "words" else [*CELLS[command], "by"]
        choices = {cell: keywords.pop(cell, None) for cell in cells}
        has_files = keywords.get("output") is not None
        keywords = kw.without_unused(keywords, command, reads=has_files)
        if keywords.get("columns") is None:
            keywords["columns"] = _USUAL_COLUMNS[command]
        request, bar = self._request(command, keywords)
        if request.reports or (has_files and command != "words"):
            # For a table, the engine is given other values for these.
            shown: dict[str, Any] = {"strict": True} if keywords.get("strict") else {}
            for cell, choice in choices.items():
                texts = [str(it) for it in kw.as_list(choice)]
                shown[cell] = texts if cell == "answer" else next(iter(texts), None)
            request = request.with_report(**shown)
        return Job(self._engine, request, choices, bar)
