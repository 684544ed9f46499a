import multiprocessing
import os
import pickle
import signal
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest

from wordladder import Grade, Solver


def diamonds(power):
    words = ["00" * power]
    for done in range(power):
        words += ["11" * done + step + "00" * (power - done - 1) for step in ("01", "10", "11")]
    return words


def test_one_pair(small):
    assert small.path("Cat", "bay") == ["cat", "mat", "may", "bay"]
    assert small.path("cat", "mat", upper=True) == ["CAT", "MAT"]
    assert (small.path("cat", "zzz"), small.count("cat", "zzz")) == (None, 0)
    assert [ladder[1] for ladder in small.all_paths("cat", "bay")] == ["mat", "rat"]
    assert "MAT" in small and "cat" not in small


def test_counts_are_exact_and_lists_are_lazy():
    words = diamonds(70)
    with pytest.warns(UserWarning, match="skipped 1 entry"):
        solver = Solver([*words, "two words"])
    assert solver.count(words[0], words[-1]) == 2**70
    assert len(next(solver.all_paths(words[0], words[-1]))) == 141
    solved = solver.solve(pa.table({"start": words[:1], "end": words[-1:]}), columns="count")
    assert solved["count"].to_pylist() == [str(2**70)]


def test_one_answer(small):
    assert small.check("cat", "bay", "cat -> bat -> bay") == Grade("unknown_word", 2, None, 3)
    assert small.check("cat", "bay", ["cat", "rat", "ray", "bay"]).verdict == "optimal"
    assert [small.check("cat", "bay", it).verdict for it in (None, [])] == ["no_answer", "gave_up"]


def test_generate_draws_what_the_command_draws(english, command, as_text):
    expected = command("generate --rows 50 --seed 7 --length 4-5 --hops 6 --unique")[1:]
    for length in "4-5", (4, 5), range(4, 6):
        assert as_text(english.generate(50, seed=7, length=length, hops=6, unique=True)) == expected
    with pytest.warns(UserWarning, match="made 7 of"):
        assert len(Solver(["aa", "ac", "cc", "cb", "bb"]).generate(10, no_shortcut_in=["ab"])) == 7


def test_keywords_mirror_the_flags(tmp_path):
    (tmp_path / "list").write_bytes("Cot\ncat\ncut\nюля\n".encode("cp1251"))
    solver = Solver(
        tmp_path / "list",
        plain_words=True,
        encoding="cp1251",
        avoid=["CUT"],
        moves="edit",
        require="end",
    )
    assert [word in solver for word in ("cot", "cat", "cut", "юля")] == [False, True, False, True]
    assert (solver.path("at", "cat"), solver.path("cat", "at")) == (["at", "cat"], None)


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda _: Solver("nowhere.txt"), FileNotFoundError, "nowhere.txt"),
        (lambda _: Solver([]), ValueError, "no words"),
        (lambda _: Solver([1]), TypeError, "int"),
        (lambda _: Solver(pa.table({"a": ["cat"]})), TypeError, "one column"),
        (lambda _: Solver(["cat"], prefer="easy"), ValueError, 'rarity="english"'),
        (lambda solver: solver.path("c\ud800t", "cat"), ValueError, "not a word"),
        (lambda solver: solver.solve([], colour=1), TypeError, "colour"),
        (lambda solver: solver.solve([], moves="edit"), TypeError, "moves"),
        (lambda solver: solver.solve([], separator="\ud800"), ValueError, "surrogate"),
        (lambda solver: solver.generate(1, hops=1, schedule="2"), ValueError, "hops or schedule"),
        (lambda _: Solver(rarity_column=2), ValueError, "needs rarity"),
        (lambda _: Solver(moves="jump"), ValueError, 'moves: "jump"'),
        (lambda _: Solver(memory="1M"), MemoryError, r"needs memory=.\d+M."),
        (lambda _: Solver(threads=-1), ValueError, "threads"),
        (lambda solver: solver.path("a b", "cat"), ValueError, '"a b" is not a word'),
        (lambda solver: solver.generate(1, hops="6-4"), ValueError, "hops"),
        (lambda solver: solver.check("cat", "bay"), TypeError, "check"),
    ],
)
def test_errors_name_their_cause(small, call, kind, message):
    with pytest.raises(kind, match=message):
        call(small)


def test_a_pickle_keeps_the_words_and_the_rules():
    copy = pickle.loads(pickle.dumps(Solver(["cat", "été"], moves="edit", require="start")))
    assert (copy.path("cat", "at"), copy.path("at", "cat"), "ÉTÉ" in copy) == (
        ["cat", "at"],
        None,
        True,
    )


def test_a_pickle_keeps_case_rarities_and_preference(root):
    words = {"bAt": 1, "rAt": 900, "rAy": 900}
    solver = Solver(words, case="keep", rarity=words, prefer="easy")
    stored = (root / "fixtures/solver-v2.pickle").read_bytes()
    for copy in solver, pickle.loads(pickle.dumps(solver)), pickle.loads(stored):
        assert copy.path("cAt", "bAy") == ["cAt", "rAt", "rAy", "bAy"] and "rat" not in copy


def test_status_says_why_there_is_no_ladder(small):
    ends = {"bay": "found", "zzz": "unreachable", "cats": "length_mismatch", "": "invalid"}
    assert {end: small.status("cat", end) for end in ends} == ends


def test_a_file_name_among_avoided_words_is_not_passed_over(tmp_path):
    (tmp_path / "rude.txt").write_text("cot\n")
    with pytest.warns(UserWarning, match="'rude.txt' as a word") as caught:
        Solver(["cat"], avoid=["cot", "rude.txt"])
    assert caught[0].filename == __file__
    solver = Solver(["cat", "cot", "cut"], avoid=[tmp_path / "rude.txt", "cut"])
    assert [row.word for row in solver.words()] == ["cat"]


def test_an_encoding_is_for_the_files_that_it_names(tmp_path):
    old = tmp_path / "old"
    old.write_bytes("жя\n".encode("cp1251"))
    words = ["жж", "жc", "cc", "cя", "яя"]
    with pytest.warns(UserWarning, match="made 7 of"):
        assert len(Solver(words).generate(10, no_shortcut_in=old, encoding={old: "cp1251"})) == 7
    assert "жя" not in Solver(["жж", "жя"], avoid=old, encoding={old: "cp1251"})
    with pytest.raises(ValueError, match="encoding"):
        Solver(avoid=old, encoding="cp1251")
    with pytest.raises(ValueError, match="does not read"):
        Solver(words, encoding={old: "cp1251"})


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_count_with_two_readings_needs_its_decimal_mark(tmp_path):
    counts = tmp_path / "counts"
    counts.write_text("word;count\naa;6.716\n")
    with pytest.raises(ValueError, match='decimal=","'):
        Solver(["aa"], rarity=counts)
    solvers = Solver(["aa"], rarity=counts, decimal=","), Solver(["aa"], rarity={"aa": 6.716})
    assert [it.words(columns="frequency")[0].frequency for it in solvers] == [6716, 6.716]


def test_the_words_of_a_mapping_to_counts_are_trimmed():
    solver = Solver(["cat", "cot"], rarity={"cat": 8, " cat": 2, "cot\n": 40, "a cot": 99})
    assert solver.words(columns="frequency,rarity") == [("cat", 10, 3), ("cot", 40, 1)]


def test_a_pickled_solver_draws_the_same_clean_endpoints():
    solver = Solver(max_rarity=2)
    assert pickle.loads(pickle.dumps(solver)).generate(50) == solver.generate(50)


def test_the_other_commands_are_mirrored(small, command, as_text, tmp_path):
    (tmp_path / "list").write_text("\n".join(row.word for row in small.words()))
    own = f"-d {tmp_path / 'list'}"
    assert as_text(small.links()) == command(f"dict --links {own}")[1:]
    assert as_text(small.words(to="bay")) == command(f"words --to bay {own}")[1:]
    assert small.describe(report=tmp_path / "d.html")["links"] == len(small.links())
    assert "<html" in (tmp_path / "d.html").read_text()
    drawn = small.generate(3, schedule=[1, (1, 2), None], columns="hops,path", seed=3)
    flags = "--rows 3 --schedule 1,1-2,none --columns hops,path --seed 3"
    assert as_text(drawn) == command(f"generate {flags} {own}")[1:]


def test_a_puzzle_that_a_release_pickled_opens():
    stored = b"cwordladder._generate\nPuzzle\n(Vcat\nVbay\nI3\ntR."
    assert pickle.loads(stored)._asdict() == {"start": "cat", "end": "bay", "hops": 3}


def test_a_pickle_of_version_1_always_opens(root):
    solver = pickle.loads((root / "fixtures/solver-v1.pickle").read_bytes())
    assert solver.path("at", "cart") == ["at", "cat", "cart"]


def hops_of(solver, pairs):
    table = pa.table(list(zip(*pairs, strict=True)), names=["id", "start", "end"])
    return solver.solve(table)["hops"].to_pylist()


def test_threads_share_a_solver(english, pairs):
    with ThreadPoolExecutor(4) as pool:
        solver = Solver()
        results = list(pool.map(lambda _: hops_of(solver, pairs), range(4)))
    assert results == [hops_of(english, pairs)] * 4


@pytest.mark.skipif(os.name != "posix", reason="Windows cannot fork")
def test_a_forked_child_can_solve(english, pairs):
    expected = hops_of(english, pairs)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: os._exit(hops_of(english, pairs) != expected)
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


@pytest.mark.skipif(os.name != "posix", reason="needs a FIFO and SIGINT")
def test_ctrl_c_stops_work_that_would_take_hours(tmp_path):
    """The timer's thread can only fire if the GIL has been released."""
    solver = Solver([f"{code:05}" for code in range(100_000)], strategy="pair", threads=1)
    batch = pa.record_batch({"start": ["00000"] * 10_000, "end": ["99999"] * 10_000})
    os.mkfifo(endless := tmp_path / "endless")
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    for work in (
        lambda: solver.solve(pa.Table.from_batches([batch] * 5000)),
        lambda: solver.generate(10**6, hops=5, unique=True),
        lambda: Solver(endless),
    ):
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
        with pytest.raises(KeyboardInterrupt):
            work()
    signal.signal(signal.SIGINT, previous)
    assert solver.count("00000", "00011") == 2
