"""Estimates a folder job's speed on more cores than this machine has.

The job is run with a thread for each of those cores, and logs the processor time of each task.
The tasks are then replayed on that many cores, each waiting for those that it needs.
"""

import heapq
import os
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from statistics import median

from workload import BINARY, Workload, timed, workload

PARTS = 200
ROUNDS = 5


@dataclass(eq=False)
class Task:
    stage: str
    # A chunk's part and first row, the number of an output's buffers, or how many
    # searches that need scratch space may run at once.
    numbers: tuple[int, ...] = ()
    seconds: float = 0.0
    needs: list["Task"] = field(default_factory=list)


def read_log(log: Path) -> list[tuple[str, Task]]:
    """Each task's beginning and end, in order. Its time leaves out the tasks that ran inside it."""
    events = []
    stacks: dict[str, list[Task]] = defaultdict(list)
    clocks: dict[str, int] = {}
    for thread, clock, event, stage, *numbers in map(str.split, log.read_text().splitlines()):
        stack = stacks[thread]
        if stack:
            stack[-1].seconds += (int(clock) - clocks[thread]) / 1e9
        clocks[thread] = int(clock)
        if event == "begin":
            stack.append(Task(stage, tuple(map(int, numbers))))
        events.append((event, stack[-1] if event == "begin" else stack.pop()))
    return events


def link(events: list[tuple[str, Task]]) -> list[Task]:
    """Gives each task those that it must wait for.

    A window is waves, in which each reader takes chunks that are then scanned, and then searches.
    An output is one window's chunks, formatted and written. Each of the two waits for those that
    had ended when it began.
    """
    ended: dict[str, Task] = {}
    waited: dict[str, list[Task]] = {}
    inside: dict[str, list[Task]] = defaultdict(list)
    for event, task in events:
        if event == "begin":
            if task.stage in ("window", "output"):
                waited[task.stage] = list(ended.values())
            elif task.stage in ("format", "write"):
                inside["output"].append(task)
        elif task.stage == "take":
            task.needs = waited["window"]
            inside["take"].append(task)
        elif task.stage in ("scan", "search"):
            task.needs = waited["window"]
            if task.numbers:
                # It takes over the scratch space of an earlier search.
                earlier = [other for other in inside["window"] if other.numbers]
                task.needs = task.needs + earlier[::-1][task.numbers[0] - 1 :][:1]
            inside["window"].append(task)
        elif task.stage in ("wave", "window"):
            takes = inside.pop("take", [])
            for scan in inside["window"]:
                scan.needs = scan.needs + takes
            task.needs = waited["window"] + takes + inside.pop("window", [])
            waited["window"] = [task]
            if task.stage == "window":
                ended["window"] = task
        elif task.stage == "output":
            task.needs = link_output(inside.pop("output"), waited["output"], task.numbers[0])
            ended["output"] = task
    return [task for event, task in events if event == "end"]


def link_output(tasks: list[Task], before: list[Task], buffers: int) -> list[Task]:
    """A part is written in order, and a chunk waits for a free buffer."""
    writing = {task.numbers: task for task in tasks if task.stage == "write"}
    formats = [task for task in tasks if task.stage == "format"]
    writes = [writing[task.numbers] for task in formats]
    for number, task in enumerate(formats):
        task.needs = [writes[number - buffers]] if number >= buffers else before
        writing[task.numbers].needs = [task]
    for earlier, later in pairwise(sorted(writing)):
        if earlier[0] == later[0]:
            writing[later].needs.append(writing[earlier])
    return writes


def replay(tasks: list[Task], cores: int) -> float:
    """The seconds that they take, if a free core always takes the earliest task that is ready."""
    lacking = {task: len(task.needs) for task in tasks}
    users: dict[Task, list[int]] = defaultdict(list)
    for number, task in enumerate(tasks):
        for needed in task.needs:
            users[needed].append(number)
    ready = [number for number, task in enumerate(tasks) if not task.needs]
    running: list[tuple[float, int]] = []
    now = 0.0
    while ready or running:
        while ready and len(running) < cores:
            number = heapq.heappop(ready)
            heapq.heappush(running, (now + tasks[number].seconds, number))
        now, number = heapq.heappop(running)
        for user in users[tasks[number]]:
            lacking[tasks[user]] -= 1
            if not lacking[tasks[user]]:
                heapq.heappush(ready, user)
    return now


def solve(
    load: Workload, source: Path, threads: int, cores: Iterable[int], log: Path | None = None
) -> float:
    out = load.folder / "out"
    shutil.rmtree(out, ignore_errors=True)
    command = ["taskset", "-c", ",".join(map(str, cores)), str(BINARY), "solve", str(source)]
    command += ["-q", "-d", str(load.words), "-o", f"{out}/", "-j", str(threads)]
    environment = os.environ | ({"WORDLADDER_TASK_LOG": str(log)} if log else {})
    return timed(lambda: subprocess.run(command, env=environment, check=True))


def main() -> None:
    with workload(__doc__) as load:
        parts, log = load.folder / "parts", load.folder / "tasks.log"
        parts.mkdir()
        for number, part in enumerate(load.pairs.iter_slices(-(-len(load.pairs) // PARTS))):
            part.write_csv(parts / f"{number:03}.csv")
        cores = sorted(os.sched_getaffinity(0))[:2]
        figures = defaultdict(list)
        for _ in range(ROUNDS):
            one = solve(load, parts, 1, cores[:1])
            figures["2 cores, measured"].append((one, solve(load, parts, 2, cores), 0.0))
            # Indexing is not logged, and is taken to gain nothing past two cores.
            start = solve(load, load.csv(1), 2, cores)
            for threads in 2, 16, 64:
                log.unlink(missing_ok=True)
                solve(load, parts, threads, cores, log)
                seconds = replay(link(read_log(log)), threads)
                figures[f"{threads} cores, estimated"].append((one, start + seconds, start))
        print("| Machine | Seconds | Of which indexing | Times as fast as one core |")
        print("|---|--:|--:|--:|")
        for name, rounds in figures.items():
            _, seconds, start = map(median, zip(*rounds, strict=True))
            gain = median(one / many for one, many, _ in rounds)
            print(f"| {name} | {seconds:.3f} | {f'{start:.3f}' if start else ''} | {gain:.1f} |")


if __name__ == "__main__":
    main()
