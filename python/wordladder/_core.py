"""A solver's words and settings: how they are loaded, and how they are stored."""

from __future__ import annotations

import itertools
import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from . import _keywords as kw
from ._engine import IN_MEMORY, Engine
from ._job import Request
from ._types import SolverKeywords, Words
from ._waiting import Bar, wait, warn, warn_unused

if TYPE_CHECKING:
    from typing_extensions import Unpack

_PICKLE_VERSION = 3
# The members of a pickle that hold the dictionary, in the engine's order.
_SAVED_WORDS = ("words", "rarities", "counts", "sounds", "clean_endpoints")
# In a smaller dictionary one pair takes less time than starting a thread to wait on.
_SLOW_PAIR_WORDS = 200_000
# Keywords that say how to read a list's file.
_ABOUT_FILES = {
    "dict_format": "dict",
    "dict_column": "dict",
    "dict_sheet": "dict",
    "decimal": "rarity",
    "sounds_column": "sounds",
}


class SolverCore:
    def __init__(self, dict: Words = "english-clean", **given: Unpack[SolverKeywords]) -> None:
        keywords = kw.spelt("Solver", given)
        rarity, sounds = given.get("rarity"), given.get("sounds")
        sources = {
            "dict": [kw.list_source("dict", dict)],
            "avoid": [it for it in kw.several_lists("avoid", given.get("avoid")) if it != []],
            "rarity": [] if rarity is None else [kw.list_source("rarity", rarity)],
            "sounds": [] if sounds is None else [kw.sounds_source(sounds)],
        }
        names, in_memory = kw.name_lists(sources)
        has_label = isinstance(given.get("encoding"), str)
        for name, role in (_ABOUT_FILES | ({"encoding": "dict"} if has_label else {})).items():
            if names[role] == [IN_MEMORY] and keywords.pop(name, None) is not None:
                warn_unused([name], "a list in memory")
        engine = wait(lambda: Engine(kw.as_flags("Solver", keywords | names), in_memory))
        # A mapping is passed on as a table, and notes on that layout would only confuse.
        is_mapping = isinstance(rarity, Mapping)
        warn(it for it in engine.notes() if not (is_mapping and it.startswith("rarity: ")))
        self._start(engine, keywords.get("threads", 0))
        self._files = kw.files_among(itertools.chain(*sources.values()))

    def _start(self, engine: Engine, threads: int) -> None:
        self._engine, self._settings, self._threads = engine, json.loads(engine.settings()), threads
        self._has_slow_pairs = len(engine) > _SLOW_PAIR_WORDS

    def _request(self, command: str, given: Mapping[str, Any]) -> tuple[Request, Bar | None]:
        keywords = kw.spelt(command, given)
        bar = Bar() if keywords.pop("progress", False) else None
        return Request(command, keywords, claimed=self._files), bar

    def __getstate__(self) -> dict[str, Any]:
        state = {"version": _PICKLE_VERSION, "settings": self._settings, "threads": self._threads}
        return state | dict(zip(_SAVED_WORDS, self._engine.saved_words(), strict=True))

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] > _PICKLE_VERSION:
            raise ValueError("this Solver was pickled by a later release of wordladder")
        settings = state["settings"]
        if state["version"] == 1:
            settings = dict(zip(("moves", "require", "strategy", "memory"), settings, strict=True))
            settings |= {"plain_words": state["plain_words"], "dict": IN_MEMORY}
        # Earlier versions lack some of these.
        saved = tuple(({"clean_endpoints": False} | state).get(name) for name in _SAVED_WORDS)
        flags = kw.as_flags("Solver", settings | {"threads": state["threads"]})
        self._start(wait(lambda: Engine.restore(flags, saved)), state["threads"])
        self._files = []

    def __repr__(self) -> str:
        moves = self._settings["moves"]
        return f"<wordladder.Solver of {len(self._engine):,} words, moves={moves!r}>"

    def __contains__(self, word: str) -> bool:
        """Whether the word is in the dictionary."""
        return word in self._engine
