"""`only`, `by` and the column `reason`."""

import datetime
import json
import subprocess
import sys

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ROWS = {"day": [1, 1, 2, 2], "start": ["cat", None, "cat", "cat"], "end": ["bay"] * 3 + ["zzz"]}
FAILED = [
    {"day": 1, "start": None, "end": "bay", "reason": "no_start"},
    {"day": 2, "start": "cat", "end": "zzz", "reason": None},
]
KEYWORDS = {"only": ["invalid", "unreachable"], "columns": "reason"}


@pytest.mark.parametrize(
    ("give", "take"),
    [
        (pa.table, pa.Table.to_pylist),
        (pa.record_batch, pa.RecordBatch.to_pylist),
        (lambda it: pa.table(pl.DataFrame(it)), pa.Table.to_pylist),
        (lambda it: pa.table(it).to_reader(1), lambda it: it.read_all().to_pylist()),
        (pl.DataFrame, pl.DataFrame.to_dicts),
        (pl.LazyFrame, lambda it: it.collect().to_dicts()),
        (pd.DataFrame, lambda it: pa.Table.from_pandas(it, preserve_index=False).to_pylist()),
        (lambda it: pa.table(it).to_pylist(), lambda it: [row._asdict() for row in it]),
    ],
)
def test_only_drops_rows_of_every_kind_of_table(small, give, take):
    assert take(small.solve(give(ROWS), **KEYWORDS)) == FAILED
    assert take(small.solve(give(ROWS), only="unknown_end")) == []


@pytest.mark.parametrize("give", [pa.table, pl.DataFrame, pd.DataFrame])
def test_only_and_by_go_with_one_word_for_every_row(small, tmp_path, give):
    starts, report = give({"day": ROWS["day"], "start": ROWS["start"]}), tmp_path / "r.json"
    failed = pl.DataFrame(small.solve(starts, to="bay", by="day", report=report, **KEYWORDS))
    assert failed.rows() == [(1, None, "no_start")]
    assert json.loads(report.read_text())["by"]["2"]["status"]["found"] == 2


def test_only_keeps_an_index_and_takes_verdicts(small):
    frame = pd.DataFrame(ROWS | {"answer": "none"}, index=list("abcd"))
    assert list(small.check(frame, only="gave_up").index) == ["a", "c"]
    assert small.solve(frame[:0], only="found").shape == (0, 7)
    with pytest.raises(ValueError, match="only"):
        small.check(frame, only="found")


def test_only_needs_no_pyarrow():
    code = f"""
import sys; sys.modules["pyarrow"] = None
import polars, wordladder
class Stream:
    def __arrow_c_stream__(self, requested_schema=None):
        return polars.DataFrame({ROWS}).__arrow_c_stream__(None)
print(polars.DataFrame(wordladder.Solver(["mat", "may"]).solve(Stream(), **{KEYWORDS})).to_dicts())
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == f"{FAILED}\n"


@pytest.mark.parametrize("give", [pl.DataFrame, lambda it: iter(pa.table(it).to_pylist())])
def test_a_report_by_day_covers_the_rows_that_were_dropped(small, tmp_path, give):
    list(small.solve(give(ROWS), by="day", only="found", report=tmp_path / "r.json"))
    by = json.loads((tmp_path / "r.json").read_text())["by"]
    counts = {day: (it["rows"], it["status"]["invalid"]) for day, it in by.items()}
    assert counts == {"1": (2, 1), "2": (2, 0)}


@pytest.mark.parametrize("flavor", [None, "spark"])
def test_only_keeps_the_values_of_parquet(small, tmp_path, flavor):
    more = {"at": [datetime.datetime(2027, 1, 1, 12)] * 4, "scores": [[1.5], [], None, [None]]}
    pq.write_table(pa.table(ROWS | more), tmp_path / "in.parquet", flavor=flavor)
    small.solve(tmp_path / "in.parquet", output=tmp_path / "out.parquet", **KEYWORDS)
    given, solved = (pq.read_table(tmp_path / it) for it in ("in.parquet", "out.parquet"))
    assert solved.drop_columns(["at", "reason"]) == given.drop_columns("at").take([1, 3])
    assert [it.replace(tzinfo=None) for it in solved["at"].to_pylist()] == more["at"][:2]
