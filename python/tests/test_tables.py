import itertools
import subprocess
import sys

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

STARTS, ENDS = ["cat", None, "CAT", "cat"], ["bay", "bay", "mat", "zzz"]
ADDED = {
    "status": ["found", "invalid", "found", "unreachable"],
    "hops": [3, None, 1, None],
    "path": ["cat mat may bay", None, "cat mat", None],
}
EXPECTED = {"start": STARTS, "end": ENDS, **ADDED}


@pytest.mark.parametrize(
    "kind",
    [
        pa.string(),
        pa.large_string(),
        pa.string_view(),
        pa.dictionary(pa.int8(), pa.string()),
        pa.dictionary(pa.uint32(), pa.large_string()),
    ],
)
def test_arrow_strings_however_they_are_chunked(small, kind):
    starts = pa.chunked_array([STARTS[:1], [], STARTS[1:]], kind)
    table = pa.table(
        {"start": starts, "end": pa.array(["x", *ENDS], kind)[1:]}, metadata={"by": "me"}
    )
    solved = small.solve(table)
    assert solved.to_pydict() == EXPECTED
    assert solved.select([0, 1]).equals(table, check_metadata=True)
    for rows in 0, 3:
        batch = small.solve(table.to_batches()[-1].slice(0, rows))
        assert (
            isinstance(batch, pa.RecordBatch)
            and batch["hops"].to_pylist() == ADDED["hops"][1 : 1 + rows]
        )


@pytest.mark.parametrize(
    "kind", [pl.String, pl.Categorical, pl.Enum(["cat", "CAT", "bay", "mat", "zzz"])]
)
def test_polars_strings(small, kind):
    frame = pl.DataFrame({"start": STARTS, "end": ENDS}).cast(kind)
    solved = small.solve(pl.concat([frame[:1], frame[1:]], rechunk=False))
    assert solved.to_dict(as_series=False) == EXPECTED and solved["start"].dtype == kind
    assert small.solve(frame.clear()).schema == solved.schema


@pytest.mark.parametrize(
    "kind", [object, "string[python]", "string[pyarrow]", "category", pd.ArrowDtype(pa.string())]
)
def test_pandas_strings_under_any_index(small, kind):
    frame = pd.DataFrame({"start": STARTS, "end": ENDS}, index=[7, 7, 0, 3], dtype=kind)
    frame[0] = [object()] * 4
    solved = small.solve(frame)
    assert solved[["start", "end", 0]].equals(frame) and len(frame.columns) == 3
    assert pa.table(solved[list(ADDED)].reset_index(drop=True)).to_pydict() == ADDED
    assert solved["hops"].dtype == "Int64" and small.solve(frame[:0]).shape == (0, 6)


def test_no_table_library_is_needed_by_another():
    def run(missing, code):
        blocked = f"import sys; sys.modules.update(dict.fromkeys({missing!r})); import wordladder; "
        return subprocess.check_output([sys.executable, "-c", blocked + code], text=True).strip()

    frame = "DataFrame({'start': ['cold', None], 'end': ['warm'] * 2})"
    solve = f"print(*wordladder.Solver().solve({frame})['hops'])"
    assert (
        run(["pyarrow", "pandas", "numpy", "pyspark"], "from polars import DataFrame; " + solve)
        == "4 None"
    )
    assert run(["pyarrow", "polars"], "from pandas import DataFrame; " + solve) == "4 <NA>"


def test_rows_equal_the_commands(english, pairs, command, as_text):
    frame = pl.DataFrame(pairs, schema=["status", "from", "to"], orient="row")
    solved = english.solve(
        frame, "from", "to", columns="length,count,status,path", none_as=-1, upper=True
    )
    flags = "--columns length,count,status,path --none-as -1 --upper"
    rows = command(f"solve {flags}", [frame.columns, *pairs])
    assert [solved.columns, *as_text(solved.rows())] == rows
    graded = english.check(solved, start="from", end="to", answer="ladder_path", prefix="my_")
    assert [graded.columns, *as_text(graded.rows())] == command(
        "check --answer ladder_path --prefix my_", rows
    )


def test_a_parquet_file_streams(small, tmp_path):
    pq.write_table(pa.table({"start": STARTS, "end": ENDS}), tmp_path / "in.parquet")
    file = pq.ParquetFile(tmp_path / "in.parquet")
    assert pa.Table.from_batches(small.solve(file.iter_batches(3))).to_pydict() == EXPECTED
    reader = small.solve(pa.RecordBatchReader.from_batches(file.schema_arrow, file.iter_batches(1)))
    assert reader.schema.names == list(EXPECTED) and reader.read_all().to_pydict() == EXPECTED


def test_an_endless_stream_is_solved_lazily(small):
    batch = pa.record_batch({"start": ["cat"] * 50_000, "end": ["mat"] * 50_000})
    assert next(small.solve(itertools.repeat(batch)))["hops"][0].as_py() == 1


def test_a_column_of_nulls_is_invalid_whatever_its_type(small):
    frames = [
        pd.DataFrame({"start": [float("nan")], "end": ["a"]}),
        pl.DataFrame({"start": [None], "end": ["a"]}),
    ]
    assert [list(small.solve(frame)["status"]) for frame in frames] == [["invalid"]] * 2


@pytest.mark.parametrize(
    ("table", "keywords", "kind", "message"),
    [
        (
            pa.table({"from": ["a"], "end": ["b"]}),
            {},
            ValueError,
            r"no column 'start' among \['from'",
        ),
        (pl.DataFrame({"start": [7], "end": ["b"]}), {}, TypeError, '"start" holds Int64'),
        (
            pd.DataFrame({"start": ["a", 7], "end": "b"}),
            {},
            TypeError,
            "'start' holds more than text",
        ),
        (pa.table(EXPECTED), {"strict": True}, ValueError, "index 1 is invalid"),
        (pa.table(EXPECTED), {"columns": ["hops", "colour"]}, ValueError, "colour"),
        ([("cat", "bay")], {}, TypeError, "not list"),
    ],
)
def test_a_bad_table_is_refused_by_name(small, table, keywords, kind, message):
    with pytest.raises(kind, match=message):
        small.solve(table, **keywords)
