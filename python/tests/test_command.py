"""Files, through the package and through the command that comes with it."""

import json
import os
import re
import signal
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

import wordladder

COMMAND = [sys.executable, "-m", "wordladder"]


def test_a_path_gives_the_commands_file(english, root, tmp_path):
    pairs, out = root / "fixtures/pairs.csv", tmp_path / "out.csv"
    report = english.solve(pairs, output=out, report=tmp_path / "r.json")
    assert out.read_bytes() == subprocess.check_output([*COMMAND, "solve", "-q", pairs])
    assert report == json.loads((tmp_path / "r.json").read_text()) and report["rows"] == 6
    graded = english.check([out, out], output=tmp_path / "out.parquet", by="start")
    assert pq.read_table(tmp_path / "out.parquet").num_rows == graded["rows"] == 12
    assert graded["by"]["cold"]["optimal"] == 2


def test_a_report_has_the_commands_options(root, tmp_path):
    pairs, report = root / "fixtures/pairs.csv", tmp_path / "r.json"
    flags = "-d english-base --moves edit --memory 256M --start 1 --end 2 --none-as -1 --upper"
    subprocess.check_output([*COMMAND, "solve", pairs, "--report", report, *flags.split()])
    expected = json.loads(report.read_text())["options"]
    solver = wordladder.Solver("english-base", moves="edit", memory="256M")
    keywords = {"none_as": -1, "upper": 1, "report": report}
    for rows, output in (pairs, tmp_path / "out.csv"), ([("cat", "cot")], None):
        solver.solve(rows, 1, 2, output=output, **keywords)
        assert json.loads(report.read_text())["options"] == expected


def test_a_failed_run_leaves_older_files_alone(small, tmp_path):
    pairs, out = tmp_path / "pairs.csv", tmp_path / "out.csv"
    pairs.write_text("start,end\ncat,bay\ncat,\n")
    out.write_text("older")
    with pytest.raises(ValueError, match="line 3"):
        small.solve(pairs, output=out, strict=True, report=tmp_path / "r.html")
    with pytest.raises(OSError, match="also an input"):
        small.solve(pairs, output=pairs)
    assert out.read_text() == "older" and sorted(tmp_path.iterdir()) == [out, pairs]


def test_the_command_has_its_exit_statuses_and_can_restart_itself():
    runs = ["path cat cot", "path cat cats", "path cat", "bench --rows 100 -d english-base"]
    statuses = [subprocess.run(COMMAND + it.split(), capture_output=True).returncode for it in runs]
    assert statuses == [0, 1, 2, 0]


def test_the_commands_memory_makes_room_for_python():
    def least(message):
        return int(re.search(r"(\d+)M at the least", message)[1])

    with pytest.raises(MemoryError) as refusal:
        wordladder.Solver(memory="1M")
    done = subprocess.run([*COMMAND, "dict", "--memory", "1M"], capture_output=True, text=True)
    assert least(done.stderr) >= least(str(refusal.value)) + 8


@pytest.mark.skipif(os.name != "posix", reason="Windows has no SIGTERM to catch")
def test_the_command_dies_of_a_signal_in_silence():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "solve", "-d", "english-base"], **pipes) as process:
        process.stdin.write(b"start,end\ncat,cot\n")
        process.stdin.flush()
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)
        assert (process.wait(), process.stderr.read()) == (-signal.SIGTERM, b"")
