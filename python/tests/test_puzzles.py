"""`generate` for an editor: earlier puzzles, candidates, dates and a book."""

import datetime

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from wordladder import Solver

RULES = {"length": 4, "schedule": "3x2,4", "no_reuse": 10}
FLAGS = "-d english-base --length 4 --schedule 3x2,4 --no-reuse 10"


@pytest.fixture(scope="module")
def base():
    return Solver("english-base")


def test_earlier_puzzles_may_be_files_tables_or_rows(base, command, as_text, tmp_path):
    published = tmp_path / "published.csv"
    base.generate(7, dates="2027-01-01", output=published, **RULES)
    expected = command(f"generate --rows 9 --after {published} {FLAGS}")[1:]
    dated, plain = base.generate(7, dates="2027-01-01", **RULES), base.generate(7, **RULES)
    with_paths = base.generate(7, columns="hops,path", **RULES)
    frame = pl.read_csv(published)
    tables = [frame, frame.to_arrow(), pd.read_csv(published)]
    for after in published, [str(published)], dated, plain, dated[:3] + with_paths[3:], *tables:
        assert as_text(base.generate(9, after=after, **RULES)) == expected
    assert base.generate(7, after=[], **RULES) == plain
    with pytest.raises(OSError, match="also an input"):
        base.generate(1, after=published, output=published)
    with pytest.raises(ValueError, match="pair 2 of after"):
        base.generate(1, after=[("cold", "warm"), (None, "warm")])
    with pytest.raises(ValueError, match="a date is not a start"):
        base.generate(1, after=[("2027-01-01", "cold", "warm", 4)])


def test_dates_place_earlier_puzzles(base, tmp_path):
    year = base.generate(12, dates="2027-01-01", **RULES)
    edited = [year[at] for at in (8, 7, 5, 4, 3, 2, 1)]
    days = [row._replace(date=datetime.date.fromisoformat(row.date)) for row in edited]
    stamped = pd.DataFrame(edited).astype({"date": "datetime64[ns]"})
    for after in edited, days, stamped, pl.DataFrame([row._asdict() for row in days]):
        new = base.generate(3, after=after, dates="2027-01-10", report=tmp_path / "b.json", **RULES)
        assert [row.hops for row in new] == [3, 3, 4]
        with pytest.raises(ValueError, match="a puzzle for 2027-01-09"):
            base.generate(3, after=after, dates="2027-01-09", **RULES)


def test_candidates_are_taken_in_order_and_dated(base):
    themes = pa.table({"From": ["cold", "xxxx", "head"], "To": ["warm", "warm", "tail"]})
    with pytest.warns(UserWarning) as caught:
        made = base.generate(3, pairs=themes, dates=datetime.date(2028, 2, 28))
    expected = [("2028-02-28", "cold", "warm"), ("2028-02-29", "head", "tail")]
    assert [(row.date, row.start, row.end) for row in made] == expected
    assert "made 2 of the 3 pairs" in str(caught[-1].message)
    with pytest.raises(ValueError, match="dates"):
        base.generate(1, dates="28/2/2028")


def test_several_lists_together_may_give_a_shortcut(tmp_path):
    solver = Solver(["aaa", "xaa", "xxa", "xxb", "xbb", "bbb"])
    (tmp_path / "one").write_text("baa\n")
    puzzle = {"pairs": [("aaa", "bbb")]}
    for alone in tmp_path / "one", [tmp_path / "one"], ["bba"]:
        assert len(solver.generate(1, no_shortcut_in=alone, **puzzle)) == 1
    with pytest.warns(UserWarning):
        assert solver.generate(1, no_shortcut_in=[tmp_path / "one", ["bba"]], **puzzle) == []


def test_a_report_is_a_book(base, tmp_path):
    [puzzle] = base.generate(1, hops=4, report=tmp_path / "book.html")
    assert puzzle == base.generate(1, hops=4)[0]
    assert base.path(puzzle.start, puzzle.end)[2] in (tmp_path / "book.html").read_text().lower()


def test_max_rarity_leaves_everyday_words():
    counts = {"cat": 1000, "cot": 2, "cut": 600}
    assert [row.word for row in Solver(counts, rarity=counts, max_rarity=3).words()] == [
        "cat",
        "cut",
    ]
    for keywords in {"max_rarity": 3}, {"rarity": counts, "max_rarity": 300}:
        with pytest.raises(ValueError, match="rarity"):
            Solver(counts, **keywords)


@pytest.mark.parametrize("as_given", [list, pd.DataFrame])
def test_a_draft_is_mended_by_its_days(base, as_given):
    draft = base.generate(14, dates="2027-01-04", **RULES)
    edited = as_given([*draft[:2], *draft[3:]][::-1])
    with pytest.warns(UserWarning, match="keep leaves 1 of the 14 rows to fill: 2027-01-06"):
        mended = base.generate(14, keep=edited, dates="2027-01-04", **RULES)
    assert [at for at in range(14) if mended[at] != draft[at]] == [2]


def test_a_draft_without_dates_is_mended_by_its_rows(base):
    draft = base.generate(5, **RULES)
    with pytest.warns(UserWarning):
        mended = base.generate(5, keep=[(None, None), *(it[:2] for it in draft[1:])], **RULES)
    assert mended[1:] == draft[1:] and mended[0].hops == draft[0].hops


def test_table_chooses_among_the_lists_of_a_file(base, tmp_path):
    themes = tmp_path / "themes.json"
    easy, hard = '[{"from": "cat", "to": "cot"}]', '[{"from": "cold", "to": "warm"}]'
    themes.write_text(f'{{"easy": {easy}, "hard": {hard}}}')
    assert base.generate(1, pairs=themes, table="hard")[0][:2] == ("cold", "warm")
    assert base.generate(1, pairs=themes, table="hard", after=[("cat", "cot")])[0].start == "cold"
    with pytest.warns(UserWarning, match="table is ignored"):
        base.generate(1, table="hard")
