"""Waits for the engine: handles Ctrl-C, draws the bar, and turns notes into warnings."""

import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from types import FrameType
from typing import TypeVar

from ._engine import Progress

T = TypeVar("T")

TICK_SECONDS = 0.1
# How long cancelled work is given to remove its unfinished files.
GRACE_SECONDS = 1.0
_BAR_WIDTH = 30


class Bar:
    """One line that is drawn over and over, which terminals and notebooks both can show."""

    def __init__(self) -> None:
        self._began, self._drawn = time.monotonic(), 0.0
        self._width = 0

    def show(self, rows: int, fraction: float | None) -> None:
        if time.monotonic() - self._drawn >= TICK_SECONDS:
            self._draw(rows, fraction, "")

    def finish(self, rows: int) -> None:
        self._draw(rows, 1.0, "\n")

    def _draw(self, rows: int, fraction: float | None, end: str) -> None:
        self._drawn = time.monotonic()
        seconds = max(self._drawn - self._began, 1e-6)
        line = f"{rows:,} rows, {rows / seconds:,.0f} a second" if rows else ""
        if fraction is not None:
            line = f"[{'#' * int(fraction * _BAR_WIDTH):<{_BAR_WIDTH}}] {fraction:4.0%} {line}"
        if fraction and fraction < 1:
            line += f", {seconds * (1 - fraction) / fraction:,.0f} s left"
        self._width = max(self._width, len(line))
        print(f"\r{line:<{self._width}}", end=end, file=sys.stderr, flush=True)


def begin(work: Callable[[], T]) -> Future[T]:
    """Starts `work` on a thread that, unlike an executor's, does not hold up Python's exit."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name="wordladder", daemon=True).start()
    return future


def wait(
    work: Callable[[], T],
    progress: Progress | None = None,
    tick: Callable[[], None] | None = None,
) -> T:
    """The result of `work`. Only the main thread handles signals, so another does the work.

    After Ctrl-C the work is cancelled through `progress`, or else left to end by itself.
    """
    if tick is None and threading.current_thread() is not threading.main_thread():
        return work()
    done, future = threading.Event(), begin(work)
    future.add_done_callback(lambda _: done.set())
    try:
        while not done.wait(TICK_SECONDS):
            if tick:
                tick()
    except BaseException:
        if progress:
            progress.cancel()
            done.wait(GRACE_SECONDS)
        raise
    return future.result()


def warn(notes: Iterable[str]) -> None:
    """Warns at the line that called into the package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    for note in notes:
        warnings.warn(note, stacklevel=level)


def warn_unused(keywords: Iterable[str], call: str) -> None:
    """Warns of keywords that were given to a `call` on which they have no effect."""
    for name in keywords:
        warn([f"{name} is ignored, as it does not apply to {call}"])
