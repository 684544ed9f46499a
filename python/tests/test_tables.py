import pickle
import subprocess
import sys

import pandas as pd
import polars as pl
import pyarrow as pa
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
        pa.dictionary(pa.int32(), pa.string()),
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
    frame = pl.DataFrame(pairs, schema=["status", "from", "to"], orient="row")[:2000]
    solved = english.solve(
        frame, "from", "to", columns="length,count,status,path", none_as=-1, upper=True
    )
    flags = "--columns length,count,status,path --none-as -1 --upper"
    rows = command(f"solve {flags}", [frame.columns, *frame.rows()])
    assert [solved.columns, *as_text(solved.rows())] == rows
    graded = english.check(solved, start="from", end="to", answer="ladder_path", prefix="my_")
    assert [graded.columns, *as_text(graded.rows())] == command(
        "check --answer ladder_path --prefix my_", rows
    )


def test_columns_are_found_by_the_commands_names(small):
    frame = pl.DataFrame({"task": [{"a": "cat"}], "End Word": ["bay"], "Start Word": ["mat"]})
    for table in frame, frame.to_arrow():
        choices = [{}, {"start": "task.a"}, {"start": 2, "end": "end_word"}]
        hops = [pl.DataFrame(small.solve(table, **choice))["hops"][0] for choice in choices]
        assert hops == [2, 3, 0]


def test_pandas_input_is_neither_overwritten_nor_shared(small):
    labels = pd.MultiIndex.from_tuples([("pair", "a"), ("pair", "b"), ("hops", "x")])
    frame = pd.DataFrame([["cat", "bay", 9]], columns=labels)
    solved = small.solve(frame, ("pair", "a"), ("pair", "b"), columns="hops,ladder")
    assert solved.iloc[0].tolist() == ["cat", "bay", 9, 3, ["cat", "mat", "may", "bay"]]
    solved.iloc[0, 2] = 1
    assert frame.iloc[0, 2] == 9


def test_what_is_not_unicode_does_no_harm(small):
    tagged = pa.table({"start": STARTS, "end": ENDS}, metadata={b"key": b"\xff"})
    for solved in small.solve(tagged), small.solve(tagged.to_reader()).read_all():
        assert solved.schema.metadata == {b"key": b"\xff"}
    frame = pd.DataFrame({"start": ["c\ud800t", "cat"], "end": "bay"}, dtype=object)
    assert list(small.solve(frame)["status"]) == ["invalid", "found"]


def test_answers_may_be_lists(small):
    rows = {"start": ["cat"] * 3, "end": ["mat"] * 3, "answer": [["cat", "mat"], [], None]}
    for kind in pa.table, pl.DataFrame, pd.DataFrame:
        verdicts = small.check(kind(rows))["verdict"]
        assert list(map(str, verdicts)) == ["optimal", "gave_up", "no_answer"]


def test_lists_give_named_tuples(small):
    [row] = small.solve([("cat", "bay")], columns="hops,ladder")
    assert pickle.loads(pickle.dumps(row))._asdict() == {
        "start": "cat",
        "end": "bay",
        "hops": 3,
        "ladder": ["cat", "mat", "may", "bay"],
    }
    assert all(row.hops == row.ladder_hops for row in small.solve(small.generate(3)))
    assert small.check([{"to": "mat", "from": "cat", "path": ["cat", "mat"]}])[0].moves == 1
    measured = small.words(["cat", None], columns="listed,mean_hops")
    assert measured[0].listed is False and measured[1] == (None, None, None)
    assert small.solve([]) == []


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
            pa.table({"from": ["a"], "till": ["b"]}),
            {},
            ValueError,
            'no start and end among the columns "from"',
        ),
        (pl.DataFrame({"start": [7], "end": ["b"]}), {}, TypeError, '"start" holds Int64'),
        (
            pd.DataFrame({"start": ["a", 7], "end": "b"}),
            {},
            TypeError,
            "'start' holds more than text",
        ),
        (pa.table(EXPECTED), {"strict": True}, ValueError, "index 1 is invalid.*,bay"),
        (pa.table(EXPECTED), {"columns": ["hops", "colour"]}, ValueError, "colour"),
        (["cat", "bay"], {}, TypeError, r"index 0 is not \(start, end\)"),
        (pd.DataFrame([["a"] * 3], columns=["start", "end", "end"]), {}, ValueError, "both called"),
        (pd.DataFrame([["cat", "bay"]]), {"start": 1, "end": 2}, ValueError, "labelled 2"),
        ([("id7", "cat", "bay")], {"start": 2}, ValueError, "give start and end by number"),
        ([("cat", "bay")], {"end": 1}, ValueError, "read twice"),
        ("pairs.csv", {}, TypeError, "needs output"),
        (7, {}, TypeError, "not int"),
    ],
)
def test_a_bad_table_is_refused_by_name(small, table, keywords, kind, message):
    with pytest.raises(kind, match=message):
        small.solve(table, **keywords)


def test_one_word_for_every_row(small, tmp_path):
    starts, hops = {"id": [1, 2], "start": ["cat", None]}, [3, None]
    assert small.solve(pa.table(starts), to="bay")["hops"].to_pylist() == hops
    assert small.solve(pl.LazyFrame(starts), to="bay").collect()["hops"].to_list() == hops
    ends = pd.DataFrame({"target": ["bay"]})
    assert small.solve(ends, from_="cat", columns="hops").values.tolist() == [["bay", 3]]
    assert small.solve(["bay", "mat"], from_="cat", columns="hops") == [("bay", 3), ("mat", 1)]
    assert small.solve(pa.table({"id": [1]}), from_="cat", to="bay")["hops"].to_pylist() == [3]
    assert small.solve([{"id": 1}], from_="cat", to="bay", columns="hops") == [(1, 3)]
    graded = small.check(["cat mat may bay", "cat bay"], from_="cat", to="bay")
    assert [row.verdict for row in graded] == ["optimal", "bad_move"]
    whole = [("cat", "mat", "cat mat")]
    with pytest.raises(ValueError, match="give start and answer by number"):
        small.check(whole, to="mat")
    assert small.check(whole, to="mat", start=1, answer=3)[0].verdict == "optimal"
    (tmp_path / "starts").write_text("start\ncat\n")
    report = small.solve(tmp_path / "starts", to="bay", output=tmp_path / "out.csv")
    assert report["hops"] == {"3": 1}
    with pytest.raises(ValueError, match="from_ is for rows with no such word"):
        small.solve(pa.table(EXPECTED), from_="cat")
