"""The command on files from real writers, with each writer's own reader to judge the result."""

import datetime as dt
import decimal
import json
import os
import subprocess
import sys

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from polars.testing import assert_frame_equal
from pyspark.sql import SparkSession

PAIRS = {"start": ["cat", "cat", None], "end": ["bay", "zzz", "bay"]}
ADDED = ["status", "hops", "path"]
STATUSES = ["found", "unreachable", "invalid"]
LEVELS = ["easy", "medium", "hard"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "words").write_text("rat\nmat\nray\nmay\nbal\nram\nlay\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run(arguments, exits=0):
    command = [sys.executable, "-m", "wordladder", *arguments.split(), "-d", "words", "-q"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)
    assert done.returncode == exits, done.stderr
    return done.stderr if exits else done.stdout


def solve(inputs="in.parquet", output="out.parquet"):
    run(f"solve {inputs} -o {output}")
    return output


def pandas_frame():
    return pd.DataFrame(
        PAIRS
        | {
            "level": pd.Categorical(["hard", "easy", None], LEVELS, ordered=True),
            "model": pd.Categorical(["m119", "m7", "m0"], [f"m{n}" for n in range(120)]),
            "at": pd.to_datetime(["2026-01-02 03:04"] * 3).as_unit("s").tz_localize("Asia/Tokyo"),
            "took": pd.to_timedelta([1, 2, None], unit="ms"),
            "month": pd.period_range("2026-01", periods=3, freq="M"),
            "count": pd.array([1, None, 3], "UInt8"),
            "loss": [0.5, float("nan"), float("inf")],
        },
        index=pd.Index([7, 8, 9], name="id"),
    )


@pytest.mark.parametrize("codec", [None, "snappy", "gzip", "brotli", "lz4", "zstd"])
def test_pandas_parquet(codec):
    pandas_frame().to_parquet("in.parquet", compression=codec, write_page_checksum=True)
    solved = pd.read_parquet(solve())
    pd.testing.assert_frame_equal(solved.drop(columns=ADDED), pd.read_parquet("in.parquet"))
    assert solved["status"].tolist() == STATUSES
    assert solved["level"].cat.categories.tolist() == LEVELS
    group = pq.read_metadata("out.parquet").row_group(0)
    assert len({group.column(at).compression for at in range(group.num_columns)}) == 1
    assert ",hard,m119,2026-01-01T18:04:00Z," in run("solve in.parquet")


def test_categories_keep_their_order_when_rows_are_left_out():
    rows = 30_000
    level = pd.Categorical(["hard", "easy", None] * rows, LEVELS, ordered=True)
    pairs = {"start": ["cat", "cat", "cat"] * rows, "end": ["bay", "", "may"] * rows}
    pd.DataFrame(pairs | {"level": level}).to_parquet("in.parquet", row_group_size=50_000)
    out = solve("in.parquet --only found")
    level = pd.read_parquet(out)["level"]
    assert level.cat.ordered and level.cat.categories.tolist() == LEVELS
    assert pl.read_parquet(out)["level"].to_list() == ["hard", None] * rows


def test_categories_keep_their_order_across_small_row_groups():
    level = pd.Categorical(["hard", "easy", None], LEVELS, ordered=True)
    pd.DataFrame(PAIRS | {"level": level}).to_parquet("in.parquet", row_group_size=1)
    level = pd.read_parquet(solve("in.parquet --only found,unreachable"))["level"]
    assert level.cat.ordered and level.cat.categories.tolist() == LEVELS
    assert level.tolist() == ["hard", "easy"]


def test_pandas_categories_in_several_files(folder):
    for name, count in ("a", 3), ("b", 200):
        levels = LEVELS + [f"level {n}" for n in range(3, count)]
        level = pd.Categorical([levels[-1], "easy", None], levels, ordered=True)
        pd.DataFrame(PAIRS | {"level": level}).to_parquet(f"{name}.parquet")
    (folder / "c.csv").write_text("level,end,start\nmedium,bay,cat\n")
    level = pd.read_parquet(solve("a.parquet b.parquet c.csv"))["level"]
    assert level.cat.ordered and level.cat.categories.tolist() == levels
    assert level.dropna().tolist() == ["hard", "easy", "level 199", "easy", "medium"]


@pytest.mark.parametrize("files", ["a b", "b a"])
@pytest.mark.parametrize(
    "difference", [{"name": "Level"}, {"nullable": False}, {"metadata": {"PARQUET:field_id": "7"}}]
)
def test_ordered_categories_that_files_store_differently(files, difference):
    level = pa.DictionaryArray.from_arrays([2, 2, 0], LEVELS, ordered=True)
    for name, own in ("a", {}), ("b", difference):
        field = pa.field(**({"name": "level", "type": level.type} | own))
        pq.write_table(pa.table(PAIRS).append_column(field, level), name)
    level = pd.read_parquet(solve(files)).iloc[:, 2]
    assert level.cat.ordered and level.cat.categories.tolist() == LEVELS
    assert level.tolist() == ["hard", "hard", "easy"] * 2


def test_categories_of_booleans_and_of_every_key():
    truths = pa.DictionaryArray.from_arrays(pa.array([1, 0, None], "int8"), [False, True])
    keys = pa.array([127, 0, 1], "int8")
    names = pa.DictionaryArray.from_arrays(keys, [f"n{n}" for n in range(128)])
    pq.write_table(pa.table(PAIRS | {"ok": truths, "name": names}), "in.parquet")
    assert "cat,bay,true,n127,found" in run("solve in.parquet")
    assert pq.read_table(solve(), columns=["ok"])["ok"].to_pylist() == [True, False, None]


def test_a_type_that_another_file_lacks_is_refused():
    for name, note in ("a", ["x", "y", "z"]), ("b", [1, 2, 3]), ("c", [None] * 3):
        pq.write_table(pa.table(PAIRS | {"note": note}), f"{name}.parquet")
    assert '"note"' in run("solve a.parquet b.parquet -o out.parquet", exits=2)
    assert pq.read_table(solve("c.parquet b.parquet"))["note"].to_pylist() == [None] * 3 + [1, 2, 3]


def test_a_wrong_checksum_is_found_in_copied_pages_too(folder):
    how = {"write_page_checksum": True, "write_statistics": False, "compression": "none"}
    pq.write_table(pa.table(PAIRS | {"note": ["sound"] * 3}), "sound.parquet", **how)
    for text, changed in (b"cat", b"bat"), (b"sound", b"wound"):
        damaged = (folder / "sound.parquet").read_bytes().replace(text, changed, 1)
        (folder / "in.parquet").write_bytes(damaged)
        for output in "out.parquet", "out.csv":
            error = run(f"solve in.parquet -o {output}", exits=2)
            assert "in.parquet: row group 1 " in error and "checksum" in error
            assert not (folder / output).exists()


@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_lists_across_pages_and_row_groups(version):
    answers = [["cat", "mat", "may", "bay"], ["cat", "bay"], None] * 2000
    given = pa.table({name: cells * 2000 for name, cells in PAIRS.items()} | {"answer": answers})
    how = {"data_page_size": 200, "row_group_size": 2500, "data_page_version": version}
    pq.write_table(given, "in.parquet", **how)
    run("check in.parquet -o out.parquet")
    graded = pq.read_table("out.parquet")
    assert graded["answer"].to_pylist() == answers
    assert graded["verdict"].to_pylist() == ["optimal", "bad_move", "invalid"] * 2000


def test_pandas_json_lines():
    pandas_frame().drop(columns="month").to_json(
        "in.jsonl", orient="records", lines=True, date_format="iso"
    )
    given, solved = (
        pd.read_json(it, lines=True) for it in ["in.jsonl", solve("in.jsonl", "o.jsonl")]
    )
    pd.testing.assert_frame_equal(solved.drop(columns=ADDED), given)
    assert solved["status"].tolist() == STATUSES


def polars_frame():
    return pl.DataFrame(PAIRS).with_columns(
        level=pl.Series(["hard", "easy", None], dtype=pl.Enum(LEVELS)),
        model=pl.Series(["b", "a", "b"], dtype=pl.Categorical),
        levels=pl.Series([["hard", "easy"], [], None], dtype=pl.List(pl.Enum(LEVELS))),
        at=pl.Series([dt.datetime(2026, 1, 2)] * 3).dt.replace_time_zone("Europe/Paris"),
        price=pl.Series([decimal.Decimal("1.50"), None, decimal.Decimal("-2.25")]),
        point=pl.Series([[1, 2]] * 3, dtype=pl.Array(pl.Int8, 2)),
        task=pl.Series([{"n": 1, "tags": ["x"]}, None, {"n": None, "tags": []}]),
        nothing=None,
    )


def test_polars_parquet():
    given = polars_frame()
    given.write_parquet("in.parquet", row_group_size=2)
    for copies in 1, 2:
        solved = pl.read_parquet(solve("in.parquet " * copies))
        assert_frame_equal(solved.drop(ADDED), pl.concat([given] * copies))
        assert solved["status"].to_list() == STATUSES * copies
    assert ',hard,b,"[""hard"",""easy""]",' in run("solve in.parquet")


def test_polars_nested_categories_that_a_file_lacks():
    tags = pl.Series([["b", "a"], [], None], dtype=pl.List(pl.Categorical))
    pl.DataFrame(PAIRS).with_columns(tags=tags).write_parquet("a.parquet")
    pl.DataFrame(PAIRS).write_parquet("b.parquet")
    solved = pl.read_parquet(solve("a.parquet b.parquet"))["tags"]
    assert (solved.dtype, solved.to_list()) == (tags.dtype, tags.to_list() + [None] * 3)


def test_polars_types_that_cannot_be_carried():
    polars_frame().write_parquet("a.parquet")
    other = polars_frame().with_columns(level=pl.lit("odd", pl.Enum(["odd"])))
    other.write_parquet("b.parquet")
    assert '"level"' in run("solve a.parquet b.parquet -o out.parquet", exits=2)
    pl.DataFrame(PAIRS).with_columns(huge=pl.lit(1, pl.Int128)).write_parquet("in.parquet")
    assert '"huge"' in run("solve in.parquet -o out.parquet", exits=2)


def test_polars_json_lines():
    polars_frame().write_ndjson("in.jsonl")
    solved = pl.read_ndjson(solve("in.jsonl", "out.jsonl"))
    assert_frame_equal(solved.drop(ADDED), pl.read_ndjson("in.jsonl"))
    assert solved["status"].to_list() == STATUSES


DUCKDB_ROWS = """
    SELECT *, 'hard'::ENUM('easy', 'hard') AS level, INTERVAL '14 months 3 days 2 seconds' AS wait,
        UUID '00000000-0000-0000-0000-000000000007' AS id, '{"a": 1}'::JSON AS more,
        {'a': [1, 2]}::VARIANT AS anything, MAP {'k': 1.5} AS weights, TIMETZ '03:04:05+00' AS hour,
        TIMESTAMP_NS '2026-01-02 03:04:05.123456789' AS moment, 18446744073709551615::UBIGINT AS big
    FROM (VALUES ('cat', 'bay'), ('cat', 'zzz'), (NULL, 'bay')) AS pairs(start, "end")
"""


def duckdb_view(query):
    """The types, and the values as text."""
    rows = duckdb.sql(query)
    return [str(it) for it in rows.types], rows.select("COLUMNS(*)::VARCHAR").fetchall()


@pytest.mark.parametrize(
    "name, how",
    [("parquet", ""), ("parquet", "(PARQUET_VERSION V2)"), ("jsonl", "(FORMAT JSON)")],
)
def test_duckdb(name, how):
    duckdb.sql(f"COPY ({DUCKDB_ROWS}) TO 'in.{name}' {how}")
    solve(f"in.{name} in.{name}", f"out.{name}")
    own = duckdb_view(f"SELECT * EXCLUDE (status, hops, path) FROM 'out.{name}'")
    assert own == duckdb_view(f"FROM 'in.{name}' UNION ALL FROM 'in.{name}'")
    found = duckdb.sql(f"SELECT hops, path FROM 'out.{name}' WHERE status = 'found'").fetchall()
    assert found == [(3, "cat mat may bay")] * 2


def test_duckdb_parquet_as_text():
    duckdb.sql(f"COPY ({DUCKDB_ROWS}) TO 'in.parquet'")
    assert '"wait"' in run("solve in.parquet", exits=2)
    duckdb.sql(f"COPY (SELECT start, \"end\", level FROM ({DUCKDB_ROWS})) TO 'in.parquet'")
    assert "cat,bay,hard,found" in run("solve in.parquet")


@pytest.fixture(scope="module")
def spark():
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings = {"spark.driver.host": "127.0.0.1", "spark.ui.enabled": False}
    session = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    yield session
    session.stop()


SPARK_ROWS = """
    SELECT *, TIMESTAMP '9999-01-02 03:04:05Z' AS instant,
        TIMESTAMP_NTZ '2026-01-02 03:04:05' AS wall,
        INTERVAL '1-2' YEAR TO MONTH AS age, INTERVAL '3 04:05:06' DAY TO SECOND AS wait,
        1.50 AS price, array(named_struct('at', TIMESTAMP '2026-01-02 00:00:00Z')) AS events,
        map('k', 1Y) AS weights
    FROM VALUES ('cat', 'bay', NULL), ('cat', 'zzz', 'late'), (NULL, 'bay', NULL)
        AS pairs(start, end, note)
"""


def spark_parts(folder, spark, form):
    spark.sql(SPARK_ROWS).coalesce(1).write.format(form).save(str(folder / "parts"))
    return [str(it.relative_to(folder)) for it in sorted(folder.glob("parts/part-*"))]


def test_spark_parquet(folder, spark):
    [part] = spark_parts(folder, spark, "parquet")
    given = spark.read.parquet(str(folder / part))
    for copies in 1, 2:
        solved = spark.read.parquet(str(folder / solve(f"{part} " * copies, f"{copies}.parquet")))
        assert solved.drop(*ADDED).schema == given.schema
        assert solved.drop(*ADDED).toJSON().collect() == given.toJSON().collect() * copies
        assert [row.status for row in solved.select("status").collect()] == STATUSES * copies
        assert solved.where("hops = 3 AND path = 'cat mat may bay'").count() == copies
    assert '"age" holds intervals' in run(f"solve {part} --format jsonl", exits=2)
    given.drop("age", "wait").coalesce(1).write.parquet(str(folder / "plain"))
    first = json.loads(run("solve plain --format jsonl").splitlines()[0])
    assert (first["instant"], first["wall"]) == ("9999-01-02T03:04:05Z", "2026-01-02T03:04:05")


def test_spark_json_lines(folder, spark):
    [part] = spark_parts(folder, spark, "json")
    given = spark.read.json(str(folder / part))
    solved = spark.read.json(str(folder / solve(part, "out.jsonl")))
    assert solved.drop(*ADDED).collect() == given.collect()
    typed = spark.read.parquet(str(folder / solve(part)))
    assert [row.note for row in typed.collect()] == [None, "late", None]


@pytest.mark.parametrize(
    ("narrow", "wide", "value"), [("Int8", "Int64", 1000), ("Float32", "float64", 1e300)]
)
def test_pandas_reads_a_widened_column_whole(narrow, wide, value):
    pair = {"start": ["cat"], "end": ["bay"]}
    pd.DataFrame(pair | {"n": pd.array([1], narrow)}).to_parquet("a.parquet")
    pd.DataFrame(pair | {"n": pd.array([value], wide)}).to_parquet("b.parquet")
    assert pd.read_parquet(solve("a.parquet b.parquet"))["n"].tolist() == [1, value]


def test_a_table_with_no_rows_gives_none():
    # pyarrow writes a group of no rows, whose dictionaries still take some bytes.
    pq.write_table(pa.table(PAIRS)[:0], "a.parquet")
    pq.write_table(pa.table(PAIRS), "b.parquet")
    assert run("solve a.parquet") == "start,end,status,hops,path\n"
    assert pq.read_table(solve("a.parquet b.parquet"))["status"].to_pylist() == STATUSES


@pytest.mark.parametrize("index", [None, True])
def test_a_table_with_no_columns_is_an_empty_file(index):
    pd.DataFrame([]).to_parquet("a.parquet", index=index)
    pq.write_table(pa.table(PAIRS), "b.parquet")
    assert run("solve a.parquet") == "start,end,status,hops,path\n"
    assert pq.read_table(solve("a.parquet b.parquet"))["status"].to_pylist() == STATUSES


def test_every_reader_takes_categories_that_a_file_lacks():
    pd.DataFrame(PAIRS | {"level": pd.Categorical(LEVELS)}).to_parquet("a.parquet")
    pd.DataFrame(PAIRS).to_parquet("b.parquet")
    out, levels = solve("a.parquet b.parquet"), [*LEVELS, None, None, None]
    assert pq.read_table(out)["level"].to_pylist() == levels
    assert pl.read_parquet(out)["level"].to_list() == levels
    assert duckdb.sql(f"select level from '{out}'").fetchall() == [(it,) for it in levels]


@pytest.mark.parametrize("store_schema", [True, False])
def test_categories_that_each_row_group_repeats_keep_to_the_cap(store_schema):
    words = pa.array(["rat", "may"] + [f"unused{n:030}" for n in range(20_000)])
    columns = [pa.DictionaryArray.from_arrays([key] * 200_000, words) for key in (0, 1)]
    table = pa.table(columns, names=["start", "end"])
    pq.write_table(table, "in.parquet", row_group_size=1000, store_schema=store_schema)
    run("solve in.parquet -o out.parquet -j 2 --memory 128M")
    assert pq.read_table("out.parquet")["path"].to_pylist() == ["rat mat may"] * 200_000
