"""How time and working memory grow when a job is ten times as large, along each spatial axis in turn."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

import pyresize as pr
from pyresize._core import clear_caches

from . import report
from .groups import groups
from .jobs import Job, Resize
from .memory import peak_growth
from .ours import through_op
from .timing import least_microseconds

FACTOR = 10


def enlarged(job: Job, axis: int) -> Job:
    def grow(lengths: Sequence[int]) -> tuple[int, ...]:
        return tuple(n * FACTOR if index == axis else n for index, n in enumerate(lengths))

    job = replace(job, shape=job.with_spatial(grow(job.spatial)))
    return replace(job, size=grow(job.size)) if isinstance(job, Resize) else job


def costs(job: Job) -> tuple[float, float, int]:
    """For a call that plans: its microseconds, those of touching its two arrays, and its bytes beside them."""
    x = job.make_input()
    out = through_op(job, x)()
    call = through_op(job, x, out=out)

    def planning_call() -> None:
        clear_caches()
        call()

    def touch() -> None:
        x.view(np.uint8).max()
        out.view(np.uint8).fill(1)

    time, floor = least_microseconds(planning_call, touch, budget_seconds=0.3)
    return time, floor, peak_growth(planning_call)


def main() -> None:
    pr.set_num_threads(1)
    report.print_heading()
    print("\nfor each axis: the growth of our time, that of the floor's, and the larger job's working memory")
    signal = Resize((480_000,), "float32", "W", (441_000,), "lanczos", "onnx")
    for job in (*(case.job for group in groups()[:-2] for case in group.cases[:2]), signal):
        usual, usual_floor, _ = costs(job)
        larger = [costs(enlarged(job, axis)) for axis in range(len(job.spatial))]
        figures = "".join(
            f"{time / usual:>9.1f}x{floor / usual_floor:>6.1f}x{size / 1e6:>6.1f} MB" for time, floor, size in larger
        )
        print(f"  {job.describe():<64}{figures}", flush=True)


if __name__ == "__main__":
    main()
