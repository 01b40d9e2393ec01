"""One call for each function and each of its arithmetics, for the tests of what holds for them all."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pytest

import pyresize as pr

from .support import noise


@dataclass(frozen=True)
class Call:
    """`run(x, **options)` takes what `input` makes: an NHWC array, or for fold its patches."""

    name: str
    dtype: str
    run: Callable
    kernel: tuple = ()

    def input(self, rng, batch=2, height=13, width=37, channels=3):
        return noise(rng, (batch, height, width, *self.kernel, channels), self.dtype)


def _resize(dtype, like, mode, ratios, **fixed):
    def run(x, **options):
        size = tuple(max(1, round(n * ratio)) for n, ratio in zip(x.shape[1:3], ratios, strict=True))
        return pr.resize(x, size, mode=mode, like=like, layout="NHWC", **fixed, **options)

    return Call(f"resize-{dtype}-{like}-{mode}-{ratios[0]}x{ratios[1]}", dtype, run)


def _pad(dtype, mode):
    return Call(f"pad-{mode}", dtype, lambda x, **o: pr.pad(x, ((1, 2), (5, 3)), mode, layout="NHWC", **o))


def _patches(dtype, order):
    def run(x, **options):
        return pr.patches(x, (2, 3), (2, 1), padding="same", order=order, layout="NHWC", **options)

    return Call(f"patches-{order}", dtype, run)


def _fold(reduce):
    def run(x, **options):
        return pr.fold(x, (x.shape[1] + 1, 2 * x.shape[2] + 1), (1, 2), reduce=reduce, layout="NHWC", **options)

    return Call(f"fold-{reduce}", "float32", run, kernel=(2, 3))


def _normalize(dtype, to, result):
    def run(x, **options):
        mean, std = np.linspace((0.4, 0.2), (0.5, 0.3), x.shape[-1] or 1).T
        return pr.normalize(x, mean, std, max_value=255, layout="NHWC", to=to, dtype=result, **options)

    return Call(f"normalize-{dtype}-{to}", dtype, run)


CALLS = [
    _resize("uint8", "pillow", "cubic", (0.7, 0.4)),
    _resize("uint8", "pillow", "lanczos", (0.3, 1.7)),
    _resize("uint8", "pillow", "linear", (1, 0.6)),
    _resize("uint8", "pillow", "linear", (1.6, 1.4)),
    _resize("uint8", "torch", "linear", (1.6, 1), antialias=True),
    _resize("uint8", "opencv", "linear", (1.4, 0.7)),
    _resize("uint8", "opencv", "area", (0.4, 0.3)),
    _resize("uint8", "opencv", "nearest", (0.6, 1.5)),
    _resize("int16", "onnx", "cubic", (1.3, 0.8)),
    _resize("int32", "pillow", "linear", (0.6, 1.2)),
    _resize("int64", "onnx", "nearest", (2, 2)),
    _resize("float16", "torch", "linear", (2, 2)),
    _resize("float32", "onnx", "cubic", (0.4, 0.3), antialias=True),
    _resize("float64", "scipy", "cubic", (1.5, 0.7)),
    _pad("uint8", "constant"),
    _pad("float32", "reflect"),
    _patches("float32", "hwc"),
    _patches("uint8", "chw"),
    _patches("int16", "unfold"),
    _fold("sum"),
    _fold("mean"),
    _normalize("uint8", "NCHW", "float32"),
    _normalize("uint16", "NHWC", "float16"),
]
every_call = pytest.mark.parametrize("call", CALLS, ids=lambda call: call.name)
