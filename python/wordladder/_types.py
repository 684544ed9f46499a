"""The types of arguments, for type checkers. The keywords themselves are the command's flags."""

import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from datetime import date
from typing import Any, Literal, Protocol, TypedDict, TypeVar

Path = str | os.PathLike[str]
Paths = Path | Sequence[Path]
Words = Path | Iterable[str]
SeveralLists = Words | Iterable[Words]
Span = int | str | range | tuple[int, int]
Columns = str | Sequence[str]
Extract = bool | Literal["marked"]
Format = Literal["csv", "tsv", "jsonl", "json", "parquet", "xlsx"]
# In place of a file: words, words with their sounds, or what the file would hold.
GivenList = list[str] | list[tuple[str, str]] | bytes
# Each after the name of its flag.
GivenLists = Sequence[tuple[str, GivenList]]


# Protocols stand in for the libraries' classes. The class of a library that is not installed would
# be `Any`, and would match every argument.
class _Frame(Protocol):
    """A table of pyarrow, Polars, pandas or Spark, or a LazyFrame."""

    @property
    def columns(self) -> Any: ...
    @property
    def drop(self) -> Any: ...


class _Batch(Protocol):
    def serialize(self) -> Any: ...
    def drop_columns(self, columns: Any) -> Any: ...


class _BatchReader(Protocol):
    def read_next_batch(self) -> Any: ...


class Column(Protocol):
    """One of pyarrow, Polars or pandas."""

    @property
    def to_numpy(self) -> Any: ...


# What comes back as the same type that was given.
TableT = TypeVar("TableT", bound=_Frame | _Batch | _BatchReader)
ColumnT = TypeVar("ColumnT", bound=Column)


# A label, or a mapping from paths to labels. A mapping's key type must match exactly, hence Any.
Encoding = str | Mapping[Any, str]


class SolverKeywords(TypedDict, total=False):
    dict_format: Literal["lines", "words", "json", "hunspell", "table"] | None
    dict_column: str | int | None
    dict_sheet: str | None
    encoding: Encoding | None
    plain_words: bool
    case: Literal["lower", "keep", "turkish"]
    avoid: SeveralLists | None
    rarity: Words | Mapping[str, float] | None
    rarity_column: str | int | None
    decimal: Literal[".", ","] | None
    max_rarity: int | None
    sounds: Path | Mapping[str, str | Sequence[str]] | None
    sounds_column: str | int | None
    moves: Literal["change", "edit", "anagram", "edit-anagram"]
    require: Literal["none", "start", "end", "both"]
    prefer: Literal["spelling", "common", "easy"]
    strategy: Literal["auto", "pair", "block"]
    memory: int | str | None
    threads: int | None


class OutputKeywords(TypedDict, total=False):
    """The flags for writing a file."""

    format: Format
    verbatim: bool


class FileKeywords(OutputKeywords, total=False):
    """The flags about files and folders, which apply along with `output`."""

    input_format: Format
    encoding: Encoding
    header: bool
    no_header: bool
    delimiter: str
    escape: str
    table: str
    shard: str | tuple[int, int] | None
    overwrite: bool
    orphans: Literal["keep", "remove"] | None


class _RowKeywords(FileKeywords, total=False):
    separator: str
    prefix: str
    upper: bool
    progress: bool


class _PairKeywords(_RowKeywords, total=False):
    from_: str | None
    to: str | None
    columns: Columns
    only: str | Iterable[str] | None
    by: Hashable
    report: Paths | None


class SolveKeywords(_PairKeywords, total=False):
    none_as: int | str | None
    strict: bool


class CheckKeywords(_PairKeywords, total=False):
    start: Hashable
    end: Hashable
    answer: Hashable | list[Hashable]
    extract: Extract


class WordsKeywords(_RowKeywords, total=False):
    columns: Columns | None
    to: str | None
    linked: bool


class PuzzleKeywords(OutputKeywords, total=False):
    """Those of `generate` that leave each row a `Puzzle`."""

    seed: int
    length: Span | None
    hops: Span | None
    schedule: str | Iterable[Span | None] | None
    start: str | None
    end: str | None
    endpoints: Words | None
    unique: bool
    unique_in: Words | None
    no_shortcut_in: SeveralLists | None
    after: object
    keep: object
    pairs: object
    table: str | None
    encoding: Encoding | None
    report: Paths | None
    no_reuse: int | Literal["all"]
    separator: str
    upper: bool
    progress: bool


class GenerateKeywords(PuzzleKeywords, total=False):
    columns: Columns
    dates: str | date | None
