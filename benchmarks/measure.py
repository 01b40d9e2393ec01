"""Checks and times one case."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

import pyresize as pr
from pyresize._core import clear_caches

from . import peers
from .check import check
from .jobs import Array, Job, Resize, Warp
from .ours import ROUTES
from .timing import Entry, floor_entries, race

FLOOR_MARGIN = 1.3  # Within this factor of the floor, a time counts as being at it.
ONE_THREAD = "one thread"


@dataclass(frozen=True)
class Case:
    job: Job
    route: str = "function"
    view: str = "contiguous"
    threads: int = 1  # With more, the only peer is ourselves on one.
    limit_us: float | None = None  # A goal in time, in place of a ratio.

    def describe(self, with_like: bool = False) -> str:
        notes = [f"like {self.job.like}"] if with_like and isinstance(self.job, Resize | Warp) else []
        notes += [note for note in (self.view, self.route) if note not in ("contiguous", "function")]
        return ", ".join([self.job.describe(), *notes])


@dataclass
class Measurement:
    """Times in microseconds."""

    ours: float
    new_shape: float
    floor: float
    peers: dict[str, float]
    checked_against: str | None
    refusals: dict[str, str] = field(default_factory=dict)

    @property
    def fastest_peer(self) -> str | None:
        return min(self.peers, key=self.peers.__getitem__, default=None)

    @property
    def peer(self) -> float:
        return min(self.peers.values(), default=float("nan"))


def measure(case: Case, budget_seconds: float) -> Measurement:
    job = case.job
    x = job.make_input()
    call = ROUTES[case.route](job, _viewed(job, x, case.view))
    ours = Entry("ours", call, before=lambda: pr.set_num_threads(case.threads))

    def forget_plans() -> None:
        ours.before()
        clear_caches()

    new_shape = replace(ours, before=forget_plans)
    result = ours.result()
    if case.route == "torch":
        result = job.from_planar(result)
    checked_against = check(job, x, result)
    floors = floor_entries(x, result.nbytes)
    del result

    refusals: dict[str, str] = {}
    if case.threads > 1:
        rivals = [Entry(ONE_THREAD, call, before=lambda: pr.set_num_threads(1))]
    else:
        candidates = (entry for name in peers.MODULES for entry in peers.entries_of(name, job, x))
        rivals = [entry for entry in candidates if entry.same_layout and _accepts(entry, refusals)]
    race([ours, new_shape, *floors], rivals, budget_seconds)

    times: dict[str, float] = {}
    for rival in sorted(rivals, key=lambda rival: rival.seconds):
        times.setdefault(rival.name, rival.seconds * 1e6)
    floor = min(entry.seconds for entry in floors)
    refusals = {name: reason for name, reason in refusals.items() if name not in times}
    return Measurement(ours.seconds * 1e6, new_shape.seconds * 1e6, floor * 1e6, times, checked_against, refusals)


def _accepts(entry: Entry, refusals: dict[str, str]) -> bool:
    try:
        entry.time_once()
    except Exception as error:  # Each library refuses a dtype or a rank with an exception of its own.
        refusals[entry.name] = str(error).strip().partition("\n")[0][:100]
        return False
    return True


def _viewed(job: Job, x: Array, view: str) -> Any:
    """The same values as `x`, held in another way."""
    if view == "contiguous":
        return x
    if view == "PIL":
        from PIL import Image

        return Image.fromarray(x)
    if view == "sliced":
        inside = tuple(slice(None) if letter in "NC" else slice(1, -1) for letter in job.layout)
        larger = np.zeros(job.with_spatial([n + 2 for n in job.spatial]), x.dtype)
        larger[inside] = x
        return larger[inside]
    letter = {"flipped": job.spatial_letters[0], "mirrored": job.spatial_letters[-1], "BGR": "C"}[view]
    axis = job.layout.index(letter)
    return np.flip(np.flip(x, axis).copy(), axis)
