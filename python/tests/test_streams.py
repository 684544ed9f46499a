import io
import itertools
import json
import subprocess
import sys

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest

PAIRS = {"start": ["cat", None, "cat"], "end": ["bay", "bay", "mat"]}
HOPS = [3, None, 1]


def test_parquet_streams_however_it_is_opened(small, tmp_path):
    pq.write_table(pa.table(PAIRS), file := tmp_path / "in.parquet")
    batches = list(small.solve(pq.ParquetFile(file).iter_batches(2)))
    assert [batch["hops"].to_pylist() for batch in batches] == [HOPS[:2], HOPS[2:]]
    for source in ds.dataset(file), ds.dataset(file).scanner(), pq.read_table(file).to_reader():
        assert small.solve(source).read_all()["hops"].to_pylist() == HOPS


def test_a_lazy_frame_stays_lazy(small, tmp_path):
    pl.DataFrame(PAIRS).write_parquet(tmp_path / "in.parquet")
    lazy = small.solve(pl.scan_parquet(tmp_path / "in.parquet"), columns="status,hops,ladder")
    assert lazy.filter(status="found").select("hops").collect().rows() == [(3,), (1,)]
    lazy.sink_parquet(tmp_path / "out.parquet")
    assert pl.read_parquet(tmp_path / "out.parquet")["hops"].to_list() == HOPS


def test_words_takes_a_lazy_frame(small):
    lazy = small.words(pl.LazyFrame({"word": ["rat", None]}), columns="neighbours")
    assert lazy.collect().rows() == [("rat", 3), (None, None)]


def test_endless_streams_are_solved_lazily(small):
    for kind in pa.record_batch, pl.DataFrame, pd.DataFrame:
        table = kind({"start": ["cat"] * 1000, "end": ["mat"] * 1000})
        first = next(small.solve(itertools.repeat(table)))
        assert type(first) is type(table) and str(first["hops"][999]) == "1"
    assert next(small.solve(itertools.repeat(("cat", "mat")))).hops == 1


def test_a_chunk_of_dicts_may_lack_a_member_that_came_earlier(small):
    pair = {"start": "cat", "end": "mat"}
    rows = [pair | {"answer": "cat mat"}] * 10_000 + [pair | {"error": "timeout"}]
    *_, last = small.check(iter(rows))
    assert (last.answer, last.verdict) == (None, "failed")


def test_a_broken_stream_never_looks_complete(small):
    def broken():
        yield pa.table(PAIRS)
        raise KeyboardInterrupt

    solved = small.solve(broken())
    with pytest.raises(KeyboardInterrupt):
        list(solved)
    with pytest.raises(RuntimeError, match="rows are missing"):
        list(solved)


def test_strict_counts_rows_from_the_streams_start(small):
    with pytest.raises(ValueError, match="index 2 is invalid"):
        list(small.solve(iter([pa.table(PAIRS)[:1], pa.table(PAIRS)]), strict=True))


def test_a_table_that_strict_refuses_leaves_no_report(small, tmp_path):
    with pytest.raises(ValueError, match="row 2 is invalid"):
        small.solve(pa.table(PAIRS), strict=True, report=tmp_path / "r.json")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("parts", [0, 3])
def test_a_report_and_a_bar_cover_the_whole_stream(small, tmp_path, capsys, parts):
    tables = iter([pl.DataFrame(PAIRS)] * parts)
    solved = small.solve(tables, report=tmp_path / "r.json", progress=True)
    assert [part["hops"].to_list() for part in solved] == [HOPS] * parts
    assert json.loads((tmp_path / "r.json").read_text())["rows"] == 3 * parts
    assert "100%" in capsys.readouterr().err


def test_a_report_allows_for_chunks_whose_types_were_guessed(small, tmp_path):
    def verdicts(rows, **keywords):
        chunks = pd.read_csv(io.StringIO("start,end,answer,run\n" + rows), chunksize=1)
        graded = small.check(chunks, report=tmp_path / "r.json", **keywords)
        return [part["verdict"][at] for at, part in enumerate(graded)]

    right, empty = "cat,mat,cat mat,1\n", "cat,mat,,1.0\n"
    assert verdicts(right + empty) == ["optimal", "no_answer"]
    assert verdicts(empty + right) == ["no_answer", "optimal"]
    assert json.loads((tmp_path / "r.json").read_text())["verdict"]["optimal"] == 1
    with pytest.raises(ValueError, match="the stream's columns"):
        verdicts(right + "cat,mat,cat mat,1.0\n", by="run")


def test_a_stream_needs_no_pyarrow():
    code = """
import sys; sys.modules["pyarrow"] = None
import polars, wordladder
class Stream:
    def __arrow_c_stream__(self, requested_schema=None):
        return polars.DataFrame({"from": ["mat", None], "to": ["may"] * 2}).__arrow_c_stream__(None)
print(polars.DataFrame(wordladder.Solver(["cat"]).solve(Stream(), columns="hops")).rows())
"""
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed == "[('mat', 'may', 1), (None, 'may', None)]\n"
