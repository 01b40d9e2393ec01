"""A loop whose turns run on several threads."""

from __future__ import annotations

import collections
import threading
from collections.abc import Callable, Sequence
from typing import Any

from pyresize._core.threads import start_helpers


class Stopped(Exception):
    """The loop was asked to stop before its end."""


def _numbered(error: BaseException, number: int) -> BaseException:
    if isinstance(error, StopIteration):  # it would end the caller's loop in silence
        error, error.__cause__ = RuntimeError(f"item {number}: StopIteration was raised while it was prepared"), error
    elif type(error) in (TypeError, ValueError, MemoryError) or (type(error) is OSError and error.errno is None):
        error.args = (f"item {number}: {error}",)
    elif isinstance(error, OSError) and error.strerror:
        error.strerror = f"item {number}: {error.strerror}"
    elif isinstance(error, Exception):
        error.add_note(f"This happened on item {number}.")
    return error


class Workers:
    """`start(work, count)` offers work to other threads. The caller always takes part, so none of them is needed."""

    def __init__(
        self,
        threads: int,
        start: Callable[[Callable[[], None], int], Any] = start_helpers,
        stop: threading.Event | None = None,
    ) -> None:
        self.threads, self._start, self._stop = threads, start, stop

    def map(self, work: Callable[[int], Any], numbers: Sequence[int]) -> list[Any]:
        """work(0), work(1) and so on, for items with these numbers. Of several errors, the first in order is raised."""
        count = len(numbers)
        results: list[Any] = [None] * count
        errors: dict[int, BaseException] = {}
        waiting = collections.deque(range(count))  # without the GIL, an iterator could give two threads one index
        busy: list[Any] = []  # a lock for each helper, held while it takes turns

        def take_turns() -> None:
            while not errors:
                try:
                    index = waiting.popleft()
                except IndexError:
                    return
                try:
                    if self._stop and self._stop.is_set():
                        raise Stopped
                    results[index] = work(index)
                except BaseException as error:
                    errors[index] = error

        def help_out() -> None:
            with (lock := threading.Lock()):
                busy.append(lock)
                take_turns()

        try:
            if min(self.threads, count) > 1:
                self._start(help_out, min(self.threads, count) - 1)
            take_turns()
        finally:
            waiting.clear()  # after an interrupt, leave the helpers nothing more to take
            for lock in busy:
                lock.acquire()
        if errors:
            index = min(errors, key=lambda index: (isinstance(errors[index], Exception), index))
            raise _numbered(errors[index], numbers[index])
        return results
