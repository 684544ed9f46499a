"""Prints the tables of docs/performance.md. Each figure is the best of a few rounds, in turns."""

import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

import polars as pl

from workload import BINARY, Workload, workload

ROUNDS = 3
Command = Sequence[object]


class Run(NamedTuple):
    seconds: float
    peak_mib: float


def run(command: Command) -> Run:
    """GNU time gives the peak: a child of this process would start with this one's."""
    began = time.perf_counter()
    timed = ["/usr/bin/time", "-f", "%M", *map(str, command)]
    done = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return Run(time.perf_counter() - began, int(done.stderr.split()[-1]) / 1024)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def race(*entries: tuple[Command, Path]) -> list[Run]:
    """Runs commands in turns, each with its output removed first. Leaves the outputs."""
    rounds = []
    for _ in range(ROUNDS):
        for _, out in entries:
            remove(out)
        rounds.append([run(command) for command, _ in entries])
    return [min(runs) for runs in zip(*rounds, strict=True)]


def table(headings: str, rows: Iterator[Sequence[str]]) -> None:
    print(f"\n| {headings} |\n|---|" + "--:|" * headings.count("|"))
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)


class Tables:
    def __init__(self, work: Workload) -> None:
        self.work, self.folder = work, work.folder
        self.pairs = work.csv(len(work.pairs))

    def job(
        self, *arguments: object, out: str = "out.csv", words: Path | None = None
    ) -> tuple[Command, Path]:
        path = self.folder / out
        return [
            BINARY,
            *arguments,
            "-d",
            words or self.work.words,
            "-q",
            "-o",
            f"{self.folder}/{out}",
        ], path

    def saved(self, name: str, frame: pl.DataFrame, line_end: str = "\n") -> Path:
        frame.write_csv(self.folder / name, line_terminator=line_end)
        return self.folder / name

    def misspelt(self, one_in: int) -> pl.DataFrame:
        """One word in so many has a random letter in a random place."""

        def column(name: str, seed: int) -> pl.Expr:
            word, dice = pl.col(name), pl.int_range(pl.len()).hash(seed)
            place = (dice % word.str.len_chars()).cast(pl.Int64)
            letter = pl.lit("abcdefghijklmnopqrstuvwxyz").str.slice(dice // 1000 % 26, 1)
            changed = word.str.head(place) + letter + word.str.slice(place + 1)
            return pl.when(dice // 10**6 % one_in == 0).then(changed).otherwise(word).alias(name)

        return self.work.pairs.select(column("start", 1), column("end", 2))

    def respelt(self, name: str, alphabet: Sequence[str], ending: str = "") -> tuple[Command, Path]:
        """The same graph and pairs in other letters."""

        def respell(text: pl.Expr) -> pl.Expr:
            return text.str.replace_many(list(ascii_lowercase), list(alphabet)) + ending

        words = self.folder / f"{name}.txt"
        listed = pl.DataFrame({"word": self.work.words.read_text().split()})
        listed.select(respell(pl.all())).write_csv(words, include_header=False)
        pairs = self.saved(f"{name}.csv", self.work.pairs.select(respell(pl.all())))
        return self.job("solve", pairs, words=words)

    def split(self, files: int) -> Path:
        folder = self.folder / f"{files}-files"
        folder.mkdir()
        for number, rows in enumerate(
            self.work.pairs.iter_slices(-(-len(self.work.pairs) // files))
        ):
            rows.write_csv(folder / f"{number:04}.csv")
        return folder

    def against_copying(self) -> Iterator[Sequence[str]]:
        rows = len(self.work.pairs)
        typed = self.misspelt(20).with_row_index("id").with_columns(note=pl.lit("hard, timed"))
        codes = self.folder / "codes.txt"
        codes.write_text("".join(f"{code:05}\n" for code in range(100_000)))
        numbers = pl.int_range(rows // 10)
        code_pairs = pl.select(
            start=(numbers.hash(1) % 100_000).cast(pl.String).str.zfill(5),
            end=(numbers.hash(2) % 100_000).cast(pl.String).str.zfill(5),
        )
        jobs = {
            "linked": self.job("solve", self.pairs),
            "linked, `--memory 256M`": self.job("solve", self.pairs, "--memory", "256M"),
            "linked, a tenth of the rows": self.job("solve", self.work.csv(rows // 10)),
            "typed": self.job("solve", self.saved("typed.csv", typed, "\r\n")),
            "codes": self.job("solve", self.saved("codes.csv", code_pairs), words=codes),
        }
        for name, (command, out) in jobs.items():
            copy = self.folder / "copy.csv"
            own, limit = race((command, out), (["cp", out, copy], copy))
            yield (
                name,
                f"{own.seconds:.2f}",
                f"{own.seconds / limit.seconds:.1f}",
                f"{own.peak_mib:.0f}",
            )

    def features(self) -> Iterator[Sequence[str]]:
        plain = self.job("solve", self.pairs, out="plain.csv")
        answers = self.folder / "answers.csv"
        race(plain)
        shutil.move(plain[1], answers)
        self.work.pairs.write_ndjson(lines := self.folder / "pairs.jsonl")
        self.work.pairs.write_parquet(parquet := self.folder / "pairs.parquet")
        ladders = pl.scan_csv(answers).select("start", "end", ladder=pl.col("path").str.split(" "))
        ladders.sink_parquet(lists := self.folder / "lists.parquet")
        flags = [
            "--upper",
            "--only found",
            "--only invalid,unreachable",
            "--columns status,hops,path,count",
            "--moves edit",
            "--moves anagram",
            "--prefer common --rarity english",
            "--prefer easy --rarity english",
            "--moves edit --prefer common --rarity english",
            "--columns status,hops,ladder",
            "--columns status,hops,path,count -j32 --memory 256M",
        ]
        typos = self.saved("typos.csv", self.misspelt(1))
        day = (pl.int_range(pl.len()) * 30 // pl.len()).alias("day")
        days = self.saved("days.csv", self.work.pairs.with_columns(day))
        by_day = "--by", "day", "--report", self.folder / "run.html"
        measures = "neighbours,neighbour_words,clustering,component,reach,eccentricity,mean_hops"
        jobs = {f"`{flag}`": self.job("solve", self.pairs, *flag.split()) for flag in flags} | {
            "both words misspelt": self.job("solve", typos),
            "the same with `--moves edit`": self.job("solve", typos, "--moves", "edit"),
            "with a report": self.job("solve", self.pairs, "--report", self.folder / "run.json"),
            "`--by` a third column, with a report": self.job("solve", days, *by_day),
            "in Cyrillic letters": self.respelt("cyrillic", [chr(0x430 + n) for n in range(26)]),
            "in Devanagari letters": self.respelt(
                "devanagari",
                [chr(0x92A + n) for n in range(10)] + [chr(0x915 + n) for n in range(16)],
            ),
            "with 20 more letters in each word": self.respelt("long", ascii_lowercase, "q" * 20),
            "from 5,000 files": self.job("solve", self.split(5000)),
            "200 files to 200 files": self.job("solve", self.split(200), out="parts/"),
            "JSON Lines in and out": self.job("solve", lines, out="out.jsonl"),
            "Parquet in and out": self.job("solve", parquet, out="out.parquet"),
            "zstd out": self.job("solve", self.pairs, out="out.csv.zst"),
            "gzip out": self.job("solve", self.pairs, out="out.csv.gz"),
            "`check` of its ladders": self.job("check", answers),
            "`check` of lists in Parquet": self.job("check", lists),
            "`words`, the graph measures of every word": self.job("words", "--columns", measures),
        }
        for name, job in jobs.items():
            base, own = race(plain, job)
            remove(job[1])
            yield name, f"{own.seconds / base.seconds:.2f}", f"{own.peak_mib:.0f}"

    def strategies(self) -> Iterator[Sequence[str]]:
        for rows in 1, 1_000, 10_000, 100_000:
            solve = "solve", self.work.csv(rows), "--strategy"
            runs = race(*(self.job(*solve, name) for name in ("auto", "pair", "block")))
            yield f"{rows:,}", *(f"{run.seconds:.3f}" for run in runs)


def main() -> None:
    with workload(__doc__) as work:
        tables = Tables(work)
        table("Workload | Seconds | Times `cp` | Peak MiB", tables.against_copying())
        table("Job | Times linked | Peak MiB", tables.features())
        table("Rows | `auto` | `pair` | `block`", tables.strategies())


if __name__ == "__main__":
    main()
