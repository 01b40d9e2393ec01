"""No kernel reads or writes outside its arrays. One that does ends the process here."""

import functools
import math

import numpy as np
import pytest

import pyresize as pr
from pyresize._core import clear_caches

from ..calls import every_call
from ..memory import VIEWS, GuardedBuffer
from ..support import MODES, NUMBERS, PAD_MODES, assert_same, cases, describe, length, noise, pick, resized_lengths

CHANNELS = (1, 1, 2, 3, 3, 3, 4, 5, 16, 17)


@pytest.fixture(scope="module")
def guarded():
    """Runs a call with its input and its output at each end of guarded memory."""
    for_input, for_output = GuardedBuffer(1 << 24), GuardedBuffer(1 << 24)

    def run(call, x, context):
        __tracebackhide__ = True
        expected = call(x)
        for side in ("start", "end"):
            clear_caches()
            for turn in ("first", "second"):  # each has a plan of its own
                out = for_output.holding(np.zeros_like(expected), side)
                assert_same(call(for_input.holding(x, side), out=out), expected, f"{context}: {turn}, at the {side}")

    return run


@every_call
def test_every_width_around_the_vector_lengths(rng, target, guarded, call):
    for width in (*range(1, 36), 47, 48, 49, 63, 64, 65, 127, 129):
        x = call.input(rng, batch=1, height=length(rng, 20), width=width, channels=pick(rng, CHANNELS))
        guarded(call.run, x, x.shape)


@every_call
def test_every_view(rng, target, guarded, call):
    for name, view in VIEWS.items():
        for channels in (1, 3):
            x = call.input(rng, batch=1, height=length(rng, 20), width=length(rng, 70), channels=channels)
            guarded(call.run, view(x), f"{name} {x.shape}")


@pytest.mark.parametrize("like", MODES)
def test_random_resizes(target, guarded, like):
    for rng in cases(("guarded", like), 150):
        rank = pick(rng, (1, 2, 2, 2, 3))
        shape, size = resized_lengths(rng, rank, {1: 500, 2: 90, 3: 14}[rank])
        x = noise(rng, (*shape, pick(rng, CHANNELS)), pick(rng, ("uint8",) * 5 + ("float32",) * 2 + NUMBERS))
        options = {"size": size, "axes": tuple(range(rank)), "like": like, "mode": pick(rng, MODES[like])}
        if like in ("torch", "tensorflow", "onnx") and options["mode"] in ("linear", "cubic"):
            options["antialias"] = rng.random() < 0.5
        if like == "pillow" and x.shape[-1] in (2, 4) and rank == 2:
            options["alpha"] = rng.random() < 0.5
        if rng.random() < 0.15:
            options["dtype"] = "float32"
        call = describe(pr.resize, x, **options)
        guarded(lambda x, options=options, **out: pr.resize(x, **options, **out), x, call)


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
def test_halving_at_every_width(rng, target, guarded, dtype):
    for width in range(1, 70):
        x = noise(rng, (4, 2 * width, 1 + width % 4), dtype)
        for each in (x, noise(rng, (2, 2 * width, 3), dtype)):
            guarded(pr.Resize((len(each) // 2, width), like="opencv", layout="HWC"), each, each.shape)


def many_rows(rng, dtypes):
    """Enough planes or rows that the paths which first build a table pay off, in any view."""
    batch, height = pick(rng, ((1, 300), (5, 40), (70, 5)))
    shape = (batch, length(rng, height, height // 2), length(rng, 30 if batch > 5 else 200), pick(rng, CHANNELS[:8]))
    return VIEWS[pick(rng, ("contiguous",) * 8 + tuple(VIEWS))](noise(rng, shape, pick(rng, dtypes)))


@pytest.mark.parametrize("mode", PAD_MODES)
def test_pads_of_many_rows(target, guarded, mode):
    for rng in cases(("guarded pads", mode), 60):
        x = many_rows(rng, ("uint8", "uint8", "int16", "float32", "float64"))
        widths = ((0, 0), *rng.integers(0, pick(rng, (3, 30)), (2, 2)).tolist(), (0, 0))
        fill = {"constant_values": 7} if mode == "constant" else {}
        call = functools.partial(pr.pad, widths=widths, mode=mode, fill=7 if fill else 0)
        assert_same(call(x), np.pad(x, widths, mode, **fill), f"{x.shape} {x.strides} {widths}")
        guarded(call, x, f"{x.shape} {x.strides} {widths}")


def test_patches_of_many_rows(target, guarded):
    for rng in cases("guarded patches", 100):
        x, order = many_rows(rng, ("uint8", "int16", "float32")), pick(rng, ("hwc", "chw"))
        kernel, stride = rng.integers(1, 5, 2).tolist()
        call = functools.partial(pr.patches, kernel=kernel, stride=stride, padding="same", order=order, layout="NHWC")
        guarded(call, x, f"{x.shape} {x.strides} {call}")
        assert_same(call(x)[-1:], call(x[-1:].copy()), f"{x.shape} {x.strides} {call}")


@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
def test_resizes_of_many_rows(target, guarded, mode):
    for rng in cases(("guarded rows", mode), 80):
        x, like = many_rows(rng, ("uint8", "uint8", "float16", "float32", "float64")), pick(rng, ("pillow", "torch"))
        size = [math.ceil(n * pick(rng, (0.25, 0.5, 0.7, 1.3, 2, 2))) for n in x.shape[1:3]]
        call = functools.partial(pr.resize, size=size, mode=mode, like=like, layout="NHWC")
        guarded(call, x, f"{x.shape} {x.strides} {call}")
        assert_same(call(x)[-1:], call(x[-1:].copy()), f"{x.shape} {x.strides} {call}")


def test_nearest_of_many_rows_shorter_than_a_vector(target, guarded):
    for rng in cases("guarded short rows", 100):
        x = noise(rng, (300, *rng.integers(1, 12, 2), pick(rng, (1, 3))), pick(rng, ("uint8", "int16", "float32")))
        x, size = VIEWS[pick(rng, ("contiguous",) * 8 + tuple(VIEWS))](x), rng.integers(1, 24, 2).tolist()
        call = functools.partial(pr.resize, size=size, mode="nearest", layout="NHWC")
        guarded(call, x, f"{x.shape} {x.strides} {call}")
        assert_same(call(x)[-1:], call(x[-1:].copy()), f"{x.shape} {x.strides} {call}")


def test_normalising_bytes_into_planes(target, guarded):
    for rng in cases("guarded planes", 100):
        channels = pick(rng, (2, 3, 3, 4))
        x = noise(rng, (length(rng, 3), int(rng.integers(60, 100)), channels), "uint8")
        x = VIEWS[pick(rng, ("contiguous",) * 8 + tuple(VIEWS))](x[None])[0]
        call = functools.partial(pr.normalize, mean=rng.random(channels), std=rng.random(channels) + 0.1, layout="HWC")
        guarded(functools.partial(call, to="CHW"), x, f"{x.shape} {x.strides}")
        assert_same(call(x, to="CHW"), call(x).transpose(2, 0, 1))
