"""Type checkers know each call's result from its argument."""

import subprocess
import sys

import pytest

from wordladder import _keywords, _types

PROGRAM = """
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl
from typing_extensions import assert_type

from wordladder import Grade, Puzzle, Solver

solver, frame = Solver(), pl.DataFrame()
assert_type(solver.solve(frame, "a", "b", columns="hops"), pl.DataFrame)
assert_type(solver.check(frame.lazy(), extract=True), pl.LazyFrame)
assert_type(solver.words(iter([frame])), Iterator[pl.DataFrame])
assert_type(solver.solve(iter([("a", "b")])), Iterator[Any])
assert_type(solver.solve([("a", "b")]), list[Any])
assert_type(solver.words(["a"]), list[Any])
assert_type(solver.words(), list[Any])
assert_type(solver.solve(Path("in"), output="out"), dict[str, Any])
assert_type(solver.check(["a", "b"], output="out", by="model"), dict[str, Any])
assert_type(solver.check("a", "b", ["a", "b"]), Grade)
assert_type(solver.hops("a", None), int | None)
assert_type(solver.path("a", "b", upper=True), list[str] | None)
assert_type(solver.hops(frame["a"], frame["b"]), pl.Series)
assert_type(solver.hops("a", frame["b"]), pl.Series)
assert_type(solver.path(frame["a"], "b"), pl.Series)
assert_type(solver.solve(frame, from_="a", only=["invalid"], by="day"), pl.DataFrame)
assert_type(solver.assess("a", "b", "a b").score, float | None)
assert_type(solver.generate(1, hops=3), list[Puzzle])
assert_type(solver.generate(1, columns="path"), list[Any])
assert_type(solver.links(output="out"), dict[str, Any])
# With --strict, an ignore that is not needed is itself an error.
solver.solve(frame, colour=1)  # type: ignore[call-overload]
"""


def test_results_follow_the_argument(tmp_path):
    command = [sys.executable, "-m", "mypy", "--strict", "-c", PROGRAM]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("command", "typed", "in_signature"),
    [
        ("Solver", _types.SolverKeywords, "dict"),
        ("solve", _types.SolveKeywords, "start end output"),
        ("check", _types.CheckKeywords, "output"),
        ("words", _types.WordsKeywords, "word output"),
        ("generate", _types.GenerateKeywords, "rows output"),
    ],
)
def test_every_flag_has_a_type(command, typed, in_signature):
    names = {name.removesuffix("_") for name in typed.__annotations__}
    assert _keywords.accepted(command) - names == set(in_signature.split())
