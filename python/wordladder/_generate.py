"""Stored pickles of puzzles name this module."""

from typing import NamedTuple


class Puzzle(NamedTuple):
    """A pair from `Solver.generate`."""

    start: str
    end: str
    hops: int
    """None, despite its type, for a schedule's "none"."""
