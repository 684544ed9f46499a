"""The calls for a program that asks one thing at a time."""

import pickle

import pytest

from wordladder import Assessment, Solver

ANSWERS = [
    "cat mat may bay",
    "cat rat ram ray bay",
    "cat mat bat bay",
    "cat rat",
    "mat may",
    "none",
    "",
    "I think CAT -> MAT -> MAY -> BAY.",
    ["cat", None, "bay"],
    None,
]
ROWS = [("cat", end, answer) for end in ("bay", "zzz", "a b", None) for answer in ANSWERS]


def test_hops_are_those_of_the_path(small):
    assert [small.hops("CAT", end) for end in ("bay", "cat", "zzz", "cats")] == [3, 0, None, None]
    assert Solver(prefer="easy").hops("cake", "wine") == 4
    with pytest.raises(ValueError, match='"a b" is not a word'):
        small.hops("cat", "a b")


@pytest.mark.parametrize("moves", ["change", "edit"])
def test_neighbours_are_those_of_the_column(moves):
    solver = Solver("english-base", moves=moves)
    for row in solver.words(["cold", "ZOLD", "at", "zzzzzz"], columns="neighbour_words"):
        assert solver.neighbours(row.word) == (row.neighbour_words or "").split()
    assert "hold" in solver.neighbours("cold")
    with pytest.raises(ValueError, match="not a word"):
        solver.neighbours("")


def test_assess_gives_every_column(small):
    found = small.assess("cat", "bay", "So: CAT, MAT, BAT, BAY", extract=True)
    read, score = ["cat", "mat", "bat", "bay"], pytest.approx(1 / 6, abs=1e-6)
    assert found == Assessment("unknown_word", 3, None, 3, "bat", read, 2, score)
    assert pickle.loads(pickle.dumps(found)) == found


@pytest.mark.parametrize("extract", [False, True])
def test_single_calls_and_lists_agree(small, extract):
    graded_rows = small.check(ROWS, extract=extract, columns=Assessment._fields)
    for row, graded in zip(ROWS, graded_rows, strict=True):
        found = small.assess(*row, extract=extract)
        assert graded[3:] == found._replace(read=" ".join(found.read) or None)
        assert small.check(*row, extract=extract) == found[:4]


def test_a_list_takes_every_keyword(small, tmp_path):
    rows = [("cat", "mat", "cat mat")]
    assert small.check(rows, columns="read", upper=True)[0].read == "CAT MAT"
    assert small.check(rows, columns="read", separator=">")[0].read == "cat>mat"
    assert small.check(rows, prefix="my_")[0].my_moves == 1
    small.check(rows, report=tmp_path / "r.json")
    assert (tmp_path / "r.json").exists()
    for columns in "verdict,verdict", "colour":
        with pytest.raises(ValueError, match=columns.split(",")[0]):
            small.check(rows, columns=columns)
