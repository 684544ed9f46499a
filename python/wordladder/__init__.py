"""Shortest word ladders, for one pair or for millions.

>>> import wordladder
>>> wordladder.Solver().path("cold", "warm")
['cold', 'cord', 'card', 'ward', 'warm']
"""

from . import spark
from ._engine import VERSION as __version__
from ._solver import Grade, Puzzle, Solver

__all__ = ["Grade", "Puzzle", "Solver", "__version__", "spark"]
