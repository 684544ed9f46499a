"""Turns keywords into the command's flags, which the engine parses and checks.

Any flag is a keyword without more ado. Only a value that Python may give in a form of its own, such
as a `range`, needs an entry in `_SPELLINGS`.
"""

import functools
import operator
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from typing import Any

from ._engine import IN_MEMORY, is_built_in, keywords_of
from ._types import Encoding, Extract, FileKeywords, GivenList, OutputKeywords, Path, Span
from ._waiting import warn, warn_unused

_NO_LIMIT = 2**32 - 1
_FILE_NAME = re.compile(r".\.(txt|csv|tsv|dic|jsonl?|lst|gz|zst)$", re.IGNORECASE)

# For each of a command's flags, whether it is a switch.
_flags_of = functools.cache(keywords_of)


@functools.cache
def accepted(command: str) -> set[str]:
    """The keywords of a command, or of "Solver", which has those about words and moves."""
    of_solver = _flags_of("Solver").keys()
    if command == "Solver":
        return of_solver - {"output", "progress", "quiet"}
    # These only choose an exit status, or among the commands of Python.
    unused = {"check": {"strict"}, "dict": {"words"}}.get(command, set())
    return _flags_of(command).keys() - of_solver - unused | {"encoding", "output", "progress"}


def spelt(command: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords that have a value, each as the command would be given it."""
    given = {"from" if name == "from_" else name: value for name, value in given.items()}
    if unknown := given.keys() - accepted(command):
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    keywords = {
        name: _SPELLINGS[name](value) if name in _SPELLINGS else value
        for name, value in given.items()
        if value is not None
    }
    for value in keywords.values():
        # This refuses a lone surrogate, unless it stands for a byte of a file's name.
        os.fsencode(value if isinstance(value, str) else "")
    if not keywords.get("header", True):
        keywords["no_header"] = True
    return keywords


def as_flags(command: str, keywords: Mapping[str, Any]) -> list[str]:
    """A list stands for a repeated flag. Any value will do for a switch, as elsewhere in Python."""
    flags = []
    for name, value in keywords.items():
        flag = "--" + name.replace("_", "-")
        if _flags_of(command)[name] or (name == "extract" and value != "marked"):
            flags += [flag] if value else []
        else:
            flags += [f"{flag}={it}" for it in as_list(value)]
    return flags


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def without_unused(given: Mapping[str, Any], call: str, *, reads: bool) -> dict[str, Any]:
    """Warns of the keywords about files for which this `call` has no file, and leaves them out."""
    writes = given.get("output") is not None
    unused = [
        name
        for name in given
        if name in FileKeywords.__annotations__
        and not (writes if name in OutputKeywords.__annotations__ else reads)
    ]
    named = [name for name in unused if given[name] is not None]
    warn_unused(named, call if writes else f"{call} without output")
    return {name: value for name, value in given.items() if name not in unused}


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def are_paths(value: object) -> bool:
    """Whether it is a path, or a list of at least one."""
    several = value if isinstance(value, list | tuple) else [value]
    return len(several) > 0 and all(map(is_path, several))


def paths(given: Any) -> list[str]:
    return [] if given is None else list(map(os.fspath, [given] if is_path(given) else given))


def files_among(sources: Iterable[Any]) -> list[str]:
    return [os.path.abspath(source) for source in sources if is_path(source)]


def name_lists(
    sources: Mapping[str, Sequence[Path | GivenList]],
) -> tuple[dict[str, list[str]], list[tuple[str, GivenList]]]:
    """The keywords that name these lists, and those of the lists that are in memory."""
    names: dict[str, list[str]] = {keyword: [] for keyword in sources}
    in_memory = []
    for keyword, lists in sources.items():
        for source in lists:
            if isinstance(source, list | bytes):
                names[keyword].append(IN_MEMORY)
                in_memory.append((keyword.replace("_", "-"), source))
            else:
                names[keyword].append(os.fspath(source))
    return names, in_memory


def list_source(keyword: str, words: Any) -> Path | GivenList:
    """A path, a built-in name, or the words themselves."""
    if isinstance(words, str | os.PathLike):
        return words
    if hasattr(type(words), "columns") or hasattr(type(words), "schema"):
        raise TypeError(f"{keyword} takes words, not a {type(words).__name__}: give one column")
    entries = words.to_pylist() if hasattr(words, "to_pylist") else list(words)
    for entry in entries:
        if not isinstance(entry, str):
            raise TypeError(f"{keyword} holds the {type(entry).__name__} {entry!r}, not a word")
    if keyword == "rarity" and isinstance(words, Mapping):
        return _table_of_counts(words)
    if name := _list_name_among(entries):
        warn([f"{keyword} takes {name!r} as a word; a list's name goes in a pathlib.Path"])
    return entries


def several_lists(keyword: str, given: Any) -> list[Path | GivenList]:
    """For a flag that may be repeated: paths and other lists may stand among the words."""
    if not isinstance(given, list | tuple | set | frozenset):
        return [] if given is None else [list_source(keyword, given)]
    inner = (os.PathLike, list, tuple, set, frozenset)
    lists = [list_source(keyword, item) for item in given if isinstance(item, inner)]
    words = [item for item in given if not isinstance(item, inner)]
    return [*lists, list_source(keyword, words)] if words or not lists else lists


def sounds_source(sounds: Any) -> Path | GivenList:
    """A path, or each word of a mapping with its pronunciation as text."""
    if isinstance(sounds, str | os.PathLike):
        return sounds
    if not isinstance(sounds, Mapping):
        raise TypeError(f"sounds takes a path or a mapping, not a {type(sounds).__name__}")
    entries = []
    for word, spoken in sounds.items():
        items = spoken if isinstance(spoken, list | tuple) else [spoken]
        if not all(isinstance(text, str) for text in (word, *items)):
            entry = f"{word!r}: {spoken!r}"
            raise TypeError(f"sounds holds {entry:.80}, not a word and one pronunciation")
        entries.append((word, " ".join(items)))
    return entries


def _list_name_among(entries: list[str]) -> str | None:
    """An entry that was probably meant as a file or a built-in list."""
    if entries and all(os.path.isfile(it) or is_built_in(it) for it in entries):
        return entries[0]
    return next((it for it in entries if "." in it and _FILE_NAME.search(it)), None)


def _table_of_counts(counts: Mapping[str, Any]) -> bytes:
    # With an exponent, a point cannot be taken for a mark of thousands.
    words = ((word.strip(), n) for word, n in counts.items() if len(word.split()) == 1)
    rows = (f"{word}\t{float(n):.17e}\n" for word, n in words)
    return ("word\tcount\n" + "".join(rows)).encode()


def extract_mode(extract: object) -> Extract:
    if not isinstance(extract, str):
        return bool(extract)
    if extract != "marked":
        raise ValueError(f'extract: {extract!r} is not True, False or "marked"')
    return "marked"


def encoding_settings(encoding: Encoding) -> list[str]:
    """As the command's flag takes them. Paths are made absolute, for a cluster's other machines."""
    if isinstance(encoding, Mapping):
        return [f"{os.path.abspath(path)}={label}" for path, label in encoding.items()]
    if not isinstance(encoding, str):
        raise TypeError(f"encoding takes a label or a mapping, not a {type(encoding).__name__}")
    return [encoding]


def _columns(columns: str | Iterable[str]) -> str:
    return ",".join(map(str.strip, columns.split(",") if isinstance(columns, str) else columns))


def _span(span: Span) -> str:
    if isinstance(span, range) and span.step == 1:
        span = span.start, span.stop - 1
    if isinstance(span, tuple | list):
        return "-".join(str(min(operator.index(end), _NO_LIMIT)) for end in span)
    return str(span)


def _schedule(schedule: str | Iterable[Span | None]) -> str:
    if isinstance(schedule, str):
        return schedule
    return ",".join("none" if entry is None else _span(entry) for entry in schedule)


_SPELLINGS: dict[str, Callable[[Any], Any]] = {
    "columns": _columns,
    "dates": lambda day: f"{day:%Y-%m-%d}" if isinstance(day, date) else day,
    "encoding": encoding_settings,
    "extract": extract_mode,
    "hops": _span,
    "length": _span,
    "no_reuse": lambda rows: rows or None,
    "only": _columns,
    "output": os.fspath,
    "report": paths,
    "schedule": _schedule,
    "shard": lambda shard: "/".join(map(str, shard)) if isinstance(shard, tuple | list) else shard,
}
