"""No value is misread, and no keyword is ignored without a warning."""

import datetime
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from wordladder import Solver

MISSING = [None, float("nan"), np.float32("nan"), pd.NA, pd.NaT]
RIGHT, WRONG = "<answer>cat, mat, may, bay</answer>", "<answer>cat, bat, bay</answer>"


class Completion:
    """Like the pydantic objects that models' clients return."""

    def model_dump(self):
        message = {"role": "assistant", "content": WRONG, "reasoning_content": RIGHT}
        return {"created": datetime.date(2027, 1, 1), "choices": [{"message": message}]}


@pytest.mark.parametrize("missing", MISSING)
def test_a_missing_value_is_never_a_word(missing):
    solver = Solver(["null", "none", "nan", "nat"])
    assert solver.solve([(missing, "nan")])[0].status == solver.status(missing, "nan") == "invalid"
    assert solver.words([missing])[0].neighbours is None
    assert solver.check(missing, "nan", "none").verdict == "invalid"
    assert solver.check("can", "nan", missing).verdict == "no_answer"
    for start, end in ("dull", "nulx"), ("bone", "nonx"), ("can", "nax"):
        row = {"start": start, "end": end, "answer": [start, missing, end]}
        assert solver.check(*row.values()).at == solver.check([row])[0].at == 2
        assert solver.check(pd.DataFrame([row]))["at"][0] == 2


def test_numpy_records_are_read_by_their_names(small):
    records = pd.DataFrame({"end": ["bay"], "start": ["cat"]}).to_records(index=False)
    [row] = small.solve(records, columns="path")
    assert row._asdict() == {"end": "bay", "start": "cat", "path": "cat mat may bay"}


def test_an_empty_list_has_any_column_that_is_named(small):
    assert small.solve([], "a", "b") == small.check([], answer="reply.text", by="model") == []


def test_each_item_of_a_list_is_one_word(small):
    for items in ["cat", "mat may", "bay"], ["cat", "", "mat", "may", "bay"]:
        assert small.check("cat", "bay", items).at == 2
    words = ["cat", "mat", "may", "bay"]
    for kind in tuple, iter, np.array, pd.Series, pl.Series, pa.array, pa.scalar:
        assert small.check("cat", "bay", kind(words)).verdict == "optimal"
    for answer in 7, [7, 8], b"cat":
        with pytest.raises(TypeError, match="more than text"):
            small.check("cat", "bay", answer)


def test_logged_replies_are_read_whatever_holds_them(small):
    replies = [
        [{"role": "user", "content": RIGHT}, {"role": "assistant", "content": WRONG}],
        {"role": "assistant", "content": [{"type": "text", "text": RIGHT}]},
        {"ladder": ["cat", "mat", "may", "bay"]},
        Completion(),
        [RIGHT],
        RIGHT,
    ]
    expected = ["unknown_word", "optimal", "optimal", "unknown_word", "optimal", "optimal"]
    assert [small.check("cat", "bay", it, extract=True).verdict for it in replies] == expected
    rows = [{"start": "cat", "end": "bay", "answer": reply} for reply in replies]
    assert [row.verdict for row in small.check(rows, extract=True)] == expected
    for some in slice(None), slice(1, 3):
        graded = small.check(pd.DataFrame(rows[some]), extract=True)
        assert list(graded["verdict"]) == expected[some]
    for kind in pa.Table.from_pylist, pl.DataFrame:
        assert str(small.check(kind(rows[:1]), extract=True)["verdict"][0]) == "unknown_word"


def test_a_reply_that_is_not_understood_is_an_error_until_its_text_is_named(small):
    for reply in {"output": RIGHT}, {"role": "assistant", "content": RIGHT.encode()}:
        with pytest.raises(ValueError, match="answer"):
            small.check("cat", "bay", reply, extract=True)
    reply = {"choices": [{"text": WRONG}, {"text": RIGHT}]}
    rows = [{"task": {"a": "cat", "b": "bay"}, "reply": reply}]
    names = {"start": "task.a", "end": "task.b", "extract": True}
    with pytest.raises(ValueError, match="choices"):
        small.check(rows, answer="reply", **names)
    assert small.check(rows, answer="reply.choices.1.text", **names)[0].verdict == "optimal"
    graded = small.check(pd.DataFrame(rows), answer="reply.choices.0.text", **names)
    assert graded["verdict"][0] == "unknown_word"
    with pytest.raises(ValueError, match="names nothing"):
        small.check(rows, answer="reply.chioces.1.text", **names)


def _arrow(rows):
    return pa.Table.from_struct_array(pa.array(rows))


@pytest.mark.parametrize("kind", [list, pd.DataFrame, _arrow, pl.DataFrame, "parquet"])
def test_paths_and_marks_are_followed_whatever_holds_the_rows(small, tmp_path, kind):
    def choice(reason):
        return {"choices": [{"text": "cat mat may bay", "finish_reason": reason}]}

    logs = [
        {"a": choice("stop")},
        {"a": choice("length")},
        {"a": {"error": "timeout"}},
        {"b": WRONG},
        {"b": "cat mat may bay", "stop_reason": "max_tokens"},
        {},
    ]
    rows = [{"id": 7, "start": "cat", "end": "bay"} | log for log in logs]
    paths = ["a.choices.0.text", "b"]
    if kind == "parquet":
        pq.write_table(_arrow(rows), tmp_path / "in.parquet")
        small.check(tmp_path / "in.parquet", answer=paths, output=tmp_path / "out.parquet")
        graded = pq.read_table(tmp_path / "out.parquet")
    else:
        graded = small.check(kind(rows), answer=paths)
    verdicts = [row.verdict for row in graded] if kind is list else map(str, graded["verdict"])
    assert " ".join(verdicts) == "optimal truncated failed unknown_word truncated failed"


def test_bytes_inside_a_struct_are_text(small):
    table = pa.table({"start": ["cat"], "end": ["bay"], "log": [{"said": [RIGHT.encode()]}]})
    assert small.check(table, answer="log.said.0")["verdict"].to_pylist() == ["optimal"]


def test_columns_that_have_two_readings_are_refused(small):
    row = {"start": "cat", "end": "bay", "path": "cat mat may bay"}
    assert small.check([row])[0].verdict == "optimal"
    with pytest.raises(ValueError, match="answer key"):
        small.check([row | {"reply": "No idea."}])
    with pytest.raises(ValueError, match="name them with start and end"):
        small.solve(pd.DataFrame([row | {"from": "cat", "to": "mat"}]))


def test_extract_may_demand_a_marked_place(small):
    replies = RIGHT, "So it goes: cat, mat, may, bay", TimeoutError()
    assert [small.assess("cat", "bay", it).score for it in replies] == [1, 1, None]
    assert [small.assess("cat", "bay", it, extract="marked").score for it in replies] == [
        1,
        0,
        None,
    ]
    rows = pa.table({"start": ["cat"], "end": ["bay"], "answer": [replies[1]]})
    assert small.check(rows, extract="marked")["verdict"].to_pylist() == ["unreadable"]
    with pytest.raises(ValueError, match="extract"):
        small.check(rows, extract="mraked")


@pytest.mark.parametrize(
    ("call", "keywords"),
    [
        (
            lambda solver, **it: solver.check("cat", "bay", "none", **it),
            {"by": "model", "report": "r.json", "columns": "read", "upper": True, "format": "csv"},
        ),
        (lambda solver, **it: solver.solve([], **it), {"delimiter": ";", "verbatim": True}),
        (
            lambda solver, **it: solver.solve(pl.LazyFrame({"from": ["a"], "to": ["b"]}), **it),
            {"report": "r.json", "progress": True},
        ),
        (lambda solver, **it: solver.words(**it), {"word": "item", "header": False}),
        (lambda solver, **it: solver.generate(1, **it), {"encoding": "utf-8", "format": "tsv"}),
        (lambda _, **it: Solver(["cat"], **it), {"dict_format": "table", "dict_column": 2}),
    ],
)
def test_a_keyword_that_does_not_apply_gets_a_warning(small, call, keywords):
    for name, value in keywords.items():
        with pytest.warns(UserWarning, match=f"^{name} is ignored") as caught:
            call(small, **{name: value})
        assert [it.filename for it in caught] == [__file__]


@pytest.mark.parametrize("ending", ["", "del solved", "raise SystemExit"])
def test_a_stream_with_a_report_may_be_left_unfinished(tmp_path, ending):
    code = f"""
import itertools, wordladder
solved = wordladder.Solver(["cat"]).solve(itertools.repeat(("cot", "cut")), report="r.json")
next(solved)
{ending}
"""
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stderr, list(tmp_path.iterdir())) == (0, b"", [])
