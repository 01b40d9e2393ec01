"""Fits the constants of pyresize/_kernels/costs.pxi that choose the horizontal pass's form, for this CPU.

    [PYRESIZE_TARGET=avx2] python -m benchmarks.costs [CASES]

It times random resizes in both forms, then moves one constant at a time while the planner's choices get faster.
"""

from __future__ import annotations

import contextlib
import importlib
import io
import random
import statistics
import sys
import timeit
from typing import NamedTuple

import numpy as np

import pyresize as pr
from pyresize._core import native

from .jobs import Array

KERNELS = importlib.import_module(f"pyresize._kernels.{pr.cpu_target()}")
FORCING = {
    "windowed": {"transposed_vector": 1e9, "transposed_real_sample": 1e9},
    "transposed": {"windowed_vector": 1e9, "windowed_real_tap": 1e9},
}
LEAST_GAIN = 1.002  # less is noise


class Case(NamedTuple):
    op: pr.Resize
    x: Array
    seconds: dict[str, float]  # in each form


def use(costs: dict[str, float]) -> None:
    KERNELS.set_costs(costs)
    native.clear_caches()


def draw(rng: random.Random, costs: dict[str, float]) -> Case:
    width = int(2 ** rng.uniform(6, 10.5))
    x = np.ones((int(2 ** rng.uniform(3, 8)), width, rng.choice([1, 3, 3, 4])), rng.choice(["uint8", "float32"]))
    options = {
        "like": rng.choice(["pillow", "torch", "tensorflow"]),
        "mode": rng.choice(["linear", "cubic", "lanczos"]),
    }
    op = pr.Resize(int(width * 2 ** rng.uniform(-3.5, 1)) + 2, axes=1, **options)
    out, seconds = op(x), {}
    for form, changes in FORCING.items():
        use(costs | changes)
        seconds[form] = min(timeit.repeat(lambda: op(x, out=out, threads=1), number=1, repeat=9))
    return Case(op, x, seconds)


def slowdown(cases: list[Case], costs: dict[str, float]) -> float:
    """Of the planner's choices, against always taking the faster form."""
    use(costs)
    ratios = []
    for op, x, seconds in cases:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            pr.explain(op, x)
        form = "transposed" if "transposed across" in printed.getvalue() else "windowed"
        ratios.append(seconds[form] / min(seconds.values()))
    return statistics.geometric_mean(ratios)


def fit(cases: list[Case], costs: dict[str, float]) -> dict[str, float]:
    names = [
        name for name in costs if name.startswith(("windowed", "transposed", "converted")) or name.endswith("products")
    ]
    best, start = slowdown(cases, costs), None
    while best != start:
        start = best
        for trial in (costs | {name: round(costs[name] * factor, 2)} for name in names for factor in (0.8, 1.25)):
            if (result := slowdown(cases, trial)) * LEAST_GAIN < best:
                best, costs = result, trial
    return costs


def main(count: int = 400) -> None:
    rng, given = random.Random(0), KERNELS.get_costs()
    fitting, checking = ([draw(rng, given) for _ in range(count // 2)] for _ in range(2))
    fitted = fit(fitting, given)
    print(f"On {pr.cpu_target()}, against the faster form of each case that was not fitted to:")
    print(f"today's constants take {slowdown(checking, given):.3f} times, the fitted {slowdown(checking, fitted):.3f}")
    for name in given:
        if fitted[name] != given[name]:
            print(f"    {name}: {given[name]:g} -> {fitted[name]:g}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
