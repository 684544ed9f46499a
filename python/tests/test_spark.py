"""On real executor processes, and through a real Spark Connect server. Both need Java."""

import os
import socket
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pyspark
import pytest
from pyspark.sql import SparkSession
from pyspark.sql.connect.session import SparkSession as ConnectSession

import wordladder
from wordladder import _executors


@pytest.fixture(scope="module")
def port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@pytest.fixture(scope="module")
def spark(port):
    """One cluster, whose driver is the Connect server too."""
    os.environ.update(
        SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable, SPARK_HOME=pyspark.__path__[0]
    )
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": False,
        "spark.task.cpus": 2,
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
    }
    builder = SparkSession.builder.master("local-cluster[2,2,1024]")
    session = builder.config(map=settings).getOrCreate()
    yield session
    session.stop()


@pytest.fixture(scope="module", params=["classic", "connect"])
def session(request, spark, port):
    if request.param == "classic":
        yield spark
    else:
        client = ConnectSession(f"sc://127.0.0.1:{port}")
        yield client
        client.stop()


@pytest.fixture
def frame(spark, pairs, tmp_path):
    table = pa.table(list(zip(*pairs, strict=True)), names=["id", "start", "end"])
    pq.write_table(table, tmp_path / "in.parquet")
    return spark.read.parquet(str(tmp_path / "in.parquet")).repartition(3)


def test_the_command_reads_and_writes_sparks_parquet(spark, command, tmp_path):
    given = spark.sql("SELECT 'cold' AS start, 'warm' AS end, TIMESTAMP'9999-01-02 03:04:05' AS at")
    given.write.parquet(str(tmp_path / "in"))
    parts = " ".join(map(str, tmp_path.glob("in/*.parquet")))
    command(f"solve {parts} --columns hops -o {tmp_path}/out.parquet")
    solved = spark.read.parquet(str(tmp_path / "out.parquet"))
    assert solved.collect() == given.selectExpr("*", "4 AS hops").collect()


def test_the_command_reads_sparks_json_which_leaves_nulls_out(spark, command, tmp_path):
    rows = "VALUES (NULL, NULL, NULL), ('cold', 'warm', NULL), ('cold', NULL, 'x')"
    given = spark.sql(f"SELECT * FROM {rows} AS pairs(start, end, note)").coalesce(1)
    given.write.json(str(tmp_path / "in"))
    [part] = tmp_path.glob("in/*.json")
    command(f"solve {part} --columns hops -o {tmp_path}/out.parquet")
    solved = spark.read.parquet(str(tmp_path / "out.parquet"))
    assert solved.drop("hops").collect() == given.collect()
    assert [row.hops for row in solved.collect()] == [None, 4, None]


def test_rows_equal_the_commands_even_when_a_task_is_retried(
    frame, english, pairs, command, as_text, tmp_path
):
    def fail_once(batches):
        task = pyspark.TaskContext.get()
        for batch in batches:
            yield batch
            if task.partitionId() == 1 and task.attemptNumber() == 0:
                (tmp_path / "failed").touch()
                raise RuntimeError("a passing fault")

    solved = wordladder.spark.solve(frame, english)
    solved.mapInArrow(fail_once, solved.schema).write.parquet(str(tmp_path / "out"))
    out = pq.read_table(tmp_path / "out").sort_by("id")
    rows = [out.column_names, *as_text(row.values() for row in out.to_pylist())]
    assert (tmp_path / "failed").exists()
    assert rows == command("solve", [["id", "start", "end"], *pairs])


def test_each_worker_indexes_once_with_the_tasks_cores(frame, english):
    def built(batches):
        from wordladder._executors import _built

        for solver in _built.values():
            mark = solver.__dict__.setdefault("mark", os.urandom(8).hex())
            yield pa.record_batch(
                [[os.getpid()], [mark], [solver._engine.threads()]], ["pid", "mark", "threads"]
            )
        list(batches)

    workers = set()
    for _ in range(2):
        assert wordladder.spark.solve(frame, english).where("hops > 0").count() > 20_000
        workers |= set(frame.mapInArrow(built, "pid long, mark string, threads long").collect())
    pids = {worker.pid for worker in workers}
    assert len(pids) == len(workers) > 0 and os.getpid() not in pids
    assert {worker.threads for worker in workers} == {2}


def test_names_and_types_are_checked(frame, small):
    solved = wordladder.spark.solve(
        frame.withColumnRenamed("id", "Hops").limit(1), small, columns="hops,count"
    )
    assert list(solved.first().asDict()) == ["Hops", "start", "end", "ladder_hops", "ladder_count"]
    with pytest.raises(pyspark.errors.PythonException, match='"id" holds Int64'):
        wordladder.spark.solve(frame, small, start="id").collect()
    with pytest.raises(ValueError, match='"to"'):
        wordladder.spark.solve(frame, small, end="to")


def test_any_names_survive_solving_and_grading(session, small):
    names = ["a.b", "`c`", "twice", "twice"]
    frame = session.sql("select 'cat', 'bay', 1, array(2.5d)").toDF(*names)
    solved = small.solve(frame, "a.b", "`c`", columns="ladder")
    graded = wordladder.spark.check(solved, small, "a.b", "`c`", "ladder", columns="verdict,best")
    assert type(graded) is type(frame) and graded.columns == [*names, "ladder", "verdict", "best"]
    ladder = ["cat", "mat", "may", "bay"]
    assert tuple(graded.collect()[0]) == ("cat", "bay", 1, [2.5], ladder, "optimal", 3)


def test_a_strict_error_names_the_rows_words(session, small):
    frame = session.sql("select 'ice cream' as source, 'bay' as target")
    with pytest.raises(pyspark.errors.PythonException, match=r"a row is invalid.*ice cream,bay"):
        wordladder.spark.solve(frame, small, strict=True).collect()


@pytest.fixture
def source(tmp_path):
    for model in "abc":
        (tmp_path / f"in/model={model}").mkdir(parents=True)
        rows = {"start": ["cat", "cat"], "end": ["bay", "zzz"], "answer": ["none", "none"]}
        pq.write_table(pa.table(rows), tmp_path / f"in/model={model}/0.parquet")
    return tmp_path / "in"


def test_a_folder_job_is_reported_whole_and_taken_up_again(session, small, source, monkeypatch):
    monkeypatch.chdir(source.parent)
    small.check("in", output="out/", by="model", shard="1/3")
    report = wordladder.spark.check_files(session, small, "in", "out", by="model", report="r.html")
    assert report["parts"] == {"all": 3, "done": 3, "skipped": 1}
    assert report["by"] == small.check("in", output="alone/", by="model")["by"]
    assert os.path.exists("out/_SUCCESS") and os.path.getsize("r.html")
    graded = session.read.parquet(os.path.abspath("out")).where("verdict = 'gave_up'")
    assert sorted(row.model for row in graded.collect()) == ["a", "b", "c"]

    with pytest.raises(ValueError, match="overwrite"):
        wordladder.spark.solve_files(session, small, "in", "out", report="no.json")
    (source / "model=b/0.parquet").write_text("start,end,answer\ncat,,none\n")
    with pytest.raises(ValueError, match=r"model=b.*invalid"):
        keywords = {"overwrite": True, "strict": True, "report": "no.json"}
        wordladder.spark.solve_files(session, small, "in", "out", **keywords)
    assert not os.path.exists("out/_SUCCESS") and not os.path.exists("no.json")


def test_one_word_for_every_row_and_only_the_failures(session, small, tmp_path):
    table = pa.table({"day": ["1", "1", "2"], "end": ["bay", None, "zzz"]})
    (tmp_path / "in").mkdir()
    pq.write_table(table, tmp_path / "in/0.parquet")
    keywords = {"from_": "cat", "only": "invalid,unreachable", "columns": "reason"}
    failed = [("1", None, "no_end"), ("2", "zzz", None)]
    frame = session.read.parquet(str(tmp_path / "in"))
    assert list(map(tuple, wordladder.spark.solve(frame, small, **keywords).collect())) == failed
    source, out = tmp_path / "in", tmp_path / "out"
    report = wordladder.spark.solve_files(session, small, source, out, by="day", **keywords)
    assert {day: it["rows"] for day, it in report["by"].items()} == {"1": 2, "2": 1}
    assert [tuple(row.values()) for row in pq.read_table(out).to_pylist()] == failed


def test_bad_files_are_all_named_and_old_parts_are_kept(spark, small, source):
    out = source.parent / "out"
    bad = [source / f"model={model}/bad.csv" for model in "ab"]
    for file in bad:
        file.write_text('start,end\ncat,"bay\n')
    with pytest.raises(ValueError, match=r"model=a.bad.*\n.*model=b.bad"):
        wordladder.spark.solve_files(spark, small, source, out, tasks=2)
    assert len(list(out.glob("model=*/*"))) == 3 and not (out / "_SUCCESS").exists()
    for file in *bad, source / "model=a/0.parquet":
        file.unlink()
    report = wordladder.spark.solve_files(spark, small, source, out, orphans="keep")
    assert (report["rows"], report["parts"]) == (6, {"all": 3, "done": 3, "skipped": 3})
    assert report["pairs_per_second"] > 0 and (out / "_SUCCESS").exists()


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_task_that_is_run_twice_counts_once(spark, small, source, monkeypatch, overwrite):
    out, attempts = source.parent / "out", source.parent / "attempts"
    attempts.mkdir()

    def run_and_fail_once(spark, count, work):
        def failing(number):
            result, attempt = work(number), pyspark.TaskContext.get().attemptNumber()
            (attempts / f"{number}-{attempt}-{result[0]['rows']}").touch()
            if (number, attempt) == (0, 0):
                raise RuntimeError("a passing fault")
            return result

        return _executors.run_tasks(spark, count, failing)

    monkeypatch.setattr(wordladder.spark, "run_tasks", run_and_fail_once)
    report = wordladder.spark.solve_files(spark, small, source, out, tasks=2, overwrite=overwrite)
    # Each name is a task, its attempt and the rows that it has solved.
    assert sorted(os.listdir(attempts)) == ["0-0-4", "0-1-4", "1-0-2"]
    assert (report["rows"], report["parts"]) == (6, {"all": 3, "done": 3, "skipped": 0})
    assert pq.read_table(out)["hops"].to_pylist() == [3, None] * 3
