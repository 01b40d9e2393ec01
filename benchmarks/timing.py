"""The race: calls taken in turn, and the least time of each."""

from __future__ import annotations

import gc
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np

from .jobs import Array

TURN_SECONDS = 0.002  # A turn repeats a short call, so that nobody pays for the caches of whoever ran before.
LONG_CALL_SECONDS = 0.05  # Past this, a first call's warming up no longer matters.
HOPELESS = 3  # A peer this many times slower than the best leaves the race early.


def _nothing() -> None:
    pass


@dataclass
class Entry:
    """One way to do a job. Only `run` is timed; `array` turns what it returns into the job's result."""

    name: str
    run: Callable[[], Any]
    array: Callable[[Any], Array] = np.asarray
    before: Callable[[], None] = _nothing
    # For a library whose fastest path is not the one that defines its result.
    faithful_run: Callable[[], Any] | None = None
    # For a library that crops its own image more cheaply than it converts all of it.
    cropped_array: Callable[[Any, tuple[slice, ...]], Array] | None = None
    # False for one that was given the data in another layout. It may define the result, but does not race.
    same_layout: bool = True
    seconds: float = math.inf
    calls: int = 0

    def result(self) -> Array:
        self.before()
        return self.array((self.faithful_run or self.run)())

    def time_once(self) -> None:
        run = self.run
        self.before()
        start = perf_counter()
        run()
        self.seconds = min(self.seconds, perf_counter() - start)
        self.calls += 1

    def take_turn(self) -> None:
        end = perf_counter() + TURN_SECONDS
        self.time_once()
        if self.seconds < 5 * TURN_SECONDS:
            self.time_once()
        while perf_counter() < end:
            self.time_once()


def settle_allocator() -> None:
    """Make a case's time independent of the cases before it.

    glibc maps fresh pages for any block larger than the largest it has freed, up to 32 MiB.
    """
    np.empty(31 << 20, np.uint8)


def race(always: Sequence[Entry], peers: Sequence[Entry], budget_seconds: float) -> None:
    """Fill in every entry's `seconds`."""
    end = perf_counter() + budget_seconds
    rounds = 0
    gc.disable()
    try:
        while rounds < 2 or perf_counter() < end:
            best = min((peer.seconds for peer in peers), default=math.inf)
            for entry in (*always, *(peer for peer in peers if _has_a_chance(peer, best))):
                entry.take_turn()
            rounds += 1
    finally:
        gc.enable()


def least_microseconds(*calls: Callable[[], Any], budget_seconds: float = 1) -> list[float]:
    entries = [Entry("", call) for call in calls]
    race(entries, [], budget_seconds)
    return [entry.seconds * 1e6 for entry in entries]


def _has_a_chance(peer: Entry, best_seconds: float) -> bool:
    settled = peer.calls >= (1 if peer.seconds > LONG_CALL_SECONDS else 4)
    return not settled or peer.seconds < HOPELESS * best_seconds


def floor_entries(x: Array, output_bytes: int) -> list[Entry]:
    """Two ways to read `x` once and write a fresh output once; the faster is the floor."""
    source = x.reshape(-1).view(np.uint8)
    shared = min(source.size, output_bytes)
    copied, rest = source[:shared], source[shared:]
    read = np.maximum.reduce  # NumPy's fastest loop that touches every byte.

    def read_then_write() -> None:
        read(source)
        np.empty(output_bytes, np.uint8).fill(1)

    def copy_then_finish() -> None:
        output = np.empty(output_bytes, np.uint8)
        output[:shared] = copied
        if rest.size:
            read(rest)
        else:
            output[shared:].fill(1)

    return [Entry("floor", read_then_write), Entry("floor", copy_then_finish)]
