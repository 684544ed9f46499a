"""Sounds, anagrams and word measures, before and after pickling."""

import pickle

import polars as pl
import pytest

from wordladder import Solver

SOUNDS = {"cat": "K AE1 T", "chat": "CH AE1 T", "cheat": ["CH", "IY1", "T"], "tack": "T AE1 K"}
COUNTS = {"cat": 50, "chat": 7.5, "cheat": 20, "unlisted": 3}
COLUMNS = "sounds,neighbour_words,frequency,neighbour_frequency,commoner_neighbours"


def test_a_pickle_keeps_moves_counts_and_sounds(root):
    with pytest.warns(UserWarning, match="sounds"):
        solver = Solver(["cat", "chat", "cheat"], sounds=SOUNDS, rarity=COUNTS, moves="anagram")
    stored = (root / "fixtures/solver-v3.pickle").read_bytes()
    for copy in solver, pickle.loads(pickle.dumps(solver)), pickle.loads(stored):
        assert copy.path("tack", "cheat") == ["tack", "cat", "chat", "cheat"]
        assert copy.words(["chat"], columns=COLUMNS)[0][1:] == ("CH AE T", "cat cheat", 7.5, 35, 2)
        assert copy.neighbours("tack") == ["cat"]
        assert (copy.status("dog", "cat"), copy.neighbours("dog")) == ("unknown_start", [])


def test_a_pickle_from_a_later_release_is_refused(small):
    with pytest.raises(ValueError, match="later release"):
        Solver.__new__(Solver).__setstate__(small.__getstate__() | {"version": 4})


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_sounds_come_from_a_column_of_a_file(command, as_text, tmp_path):
    lexicon = tmp_path / "lexicon.tsv"
    lexicon.write_text("word\tcount\tipa\nsea\t9\tsi\nsee\t90\tsi\ntea\t4\tti\n")
    solver = Solver(lexicon, sounds=lexicon, sounds_column="ipa", rarity=lexicon)
    flags = f"-d {lexicon} --sounds {lexicon} --sounds-column ipa --rarity {lexicon}"
    assert solver.neighbours("tea") == ["sea", "see"]
    ours = [row[:3] for row in as_text(solver.words(columns=COLUMNS))]
    assert ours == [row[:3] for row in command(f"words {flags} --columns {COLUMNS}")[1:]]
    with pytest.raises(OSError, match="also an input"):
        Solver(["sea"], sounds=lexicon, sounds_column=3).links(output=lexicon)
    with pytest.raises(TypeError, match="one pronunciation"):
        Solver(["sea"], sounds={"sea": [["S", "IY"]]})


def test_old20_is_a_number_in_any_table():
    solver = Solver([letter + "a" for letter in "bcdefghijk"] + [it * 3 for it in "mnopqrstuv"])
    measured = solver.words(pl.DataFrame({"word": ["za", None]}), columns="old20")
    assert measured["old20"].to_list() == [2.0, None]


def test_linked_leaves_out_words_with_no_ladder():
    solver = Solver(["cat", "cot", "dog", "emu"])
    assert [row.word for row in solver.words(to="cog", linked=True)] == ["cat", "cot", "dog"]
    with pytest.warns(UserWarning, match="linked is ignored"):
        assert solver.words(["emu"], to="cog", linked=True) == [("emu", None, None)]


def test_require_does_not_apply_to_words():
    solver = Solver(["cat", "cot", "dog"], require="both")
    assert solver.words(["zat"], to="cog") == [("zat", 3, "cat")]
    assert [row.hops for row in solver.words(to="cog", linked=True)] == [2, 1, 1]
    assert solver.status("zat", "cog") == "unknown_start"
