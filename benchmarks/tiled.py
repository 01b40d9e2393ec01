"""Times `tiled` on a memory-mapped scene against a plain NumPy loop, and measures the memory that it allocates.

python -m benchmarks.tiled [SIDE]
"""

from __future__ import annotations

import functools
import itertools
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable

import numpy as np

import pyresize as pr
from pyresize.tools.tiling.grid import TileAxis, window_of

from .jobs import Array, noise

TILE, OVERLAP = 512, 128
Model = Callable[[Array], Array]


def free_model(classes: int) -> Model:
    """It takes no time, so that only the stitching shows."""
    scores = noise((1, TILE, TILE, classes), "float32")
    return lambda batch: scores


def ours(model: Model, scene: Array, out: Array) -> None:
    pr.tiled(model, scene, (TILE, TILE), overlap=OVERLAP, argmax=out.ndim == 2, out=out)


def numpy_loop(model: Model, scene: Array, out: Array) -> None:
    """With one band of sums, which moves down the scene."""
    window = window_of("gaussian", (TILE, TILE)).astype(np.float32)[..., None]
    starts = TileAxis.covering(len(scene), TILE, OVERLAP).starts
    sums, weights = (np.zeros((TILE, len(scene), depth), np.float32) for depth in (model(scene).shape[-1], 1))
    for top, following in itertools.pairwise([*starts, len(scene)]):
        for left in starts:
            sums[:, left : left + TILE] += (
                model(np.array(scene[None, top : top + TILE, left : left + TILE]))[0] * window
            )
            if out.ndim == 3:
                weights[:, left : left + TILE] += window
        done = following - top
        out[top:following] = sums[:done].argmax(-1) if out.ndim == 2 else sums[:done] / weights[:done]
        for band in (sums, weights)[: out.ndim - 1]:
            band[: TILE - done], band[TILE - done :] = band[done:], 0


def seconds(call: Callable[[], None]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def main(side: int = 20_000) -> None:
    pr.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        scene = np.memmap(f"{folder}/scene", np.uint8, "w+", shape=(side, side, 3))
        labels = np.memmap(f"{folder}/labels", np.uint8, "w+", shape=(side, side))
        scores = np.memmap(f"{folder}/scores", np.float32, "w+", shape=(side, side, 2))
        scene[:], labels[:], scores[:] = 1, 0, 0
        for name, out in (("labels", labels), ("scores", scores)):
            own, plain = (seconds(functools.partial(run, free_model(2), scene, out)) for run in (ours, numpy_loop))
            print(f"2 classes to {name}: {own:.2f} s, and NumPy's loop {plain:.2f} s; {plain / own:.1f}x, goal 2x")
        tracemalloc.start()
        own = seconds(functools.partial(ours, free_model(20), scene, labels))
        print(f"20 classes to labels: {own:.2f} s, and {tracemalloc.get_traced_memory()[1] / 1e9:.2f} GB; goal 2")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
