"""Seeded inputs, and comparisons that cover every CPU target."""

import contextlib
import math
import platform
import zlib

import numpy as np

import pyresize as pr
from pyresize._core import available_targets, select_target

TARGETS = tuple(available_targets())

# We give the bytes of the libraries' x86-64 builds. Their Arm builds fuse multiplications and additions.
ON_ARM = platform.machine().lower() in ("aarch64", "arm64")

INTEGERS = ("uint8", "uint16", "uint32", "int8", "int16", "int32")
FLOATS = ("float16", "float32", "float64")
NUMBERS = INTEGERS + FLOATS
# Only copied, never computed with. Their sizes cover what a gather may specialise on, and what it may not.
OPAQUE = ("bool", "int64", "uint64", "complex128", "datetime64[s]", "S3", "V7", "V40")

COMMON_MODES = ("nearest", "linear", "cubic", "area", "lanczos")
MODES = {
    "pillow": (*COMMON_MODES, "box", "hamming", "mks2013", "mks2021"),
    "pillow-12": COMMON_MODES,
    "opencv": (*COMMON_MODES, "nearest-exact", "linear-exact"),
    "torch": (*COMMON_MODES, "nearest-exact"),
    "tensorflow": (*COMMON_MODES, "lanczos3", "lanczos5", "gaussian", "mitchellcubic"),
    "onnx": COMMON_MODES,
    "scipy": COMMON_MODES,
}
CONVENTIONS = [(like, mode) for like, modes in MODES.items() for mode in modes]
PAD_MODES = ("constant", "edge", "reflect", "symmetric", "wrap")

# For samples in [0, 1): a few dozen roundings, from sums taken in another order or fused.
FLOAT32_SUMS = 5e-6
FLOAT64_SUMS = 1e-12


def cases(name, count):
    """One generator for each case, so that a case does not depend on those before it."""
    seed = zlib.crc32(repr(name).encode())
    return (np.random.default_rng([seed, number]) for number in range(count))


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def length(rng, longest, shortest=1):
    """Mostly short, where the edge cases are, and now and then anything."""
    if rng.random() < 0.25:
        return int(rng.integers(shortest, longest + 1))
    return int(math.exp(rng.uniform(math.log(shortest), math.log(longest + 1))))


def resized_lengths(rng, rank, longest, shortest=1):
    """Input and output lengths, with a share of the unchanged axes and whole ratios that have own paths."""
    whole = pick(rng, (2, 2, 3, 4)) if rng.random() < 0.2 else None
    shrink = rng.random() < 0.5
    pairs = []
    for _ in range(rank):
        if whole:
            small = length(rng, max(shortest, longest // whole), shortest)
            pairs.append((small * whole, small) if shrink else (small, small * whole))
        else:
            n = length(rng, longest, shortest)
            pairs.append((n, n if rng.random() < 0.1 else length(rng, longest, shortest)))
    return tuple(zip(*pairs, strict=True))


def noise(rng, shape, dtype):
    """Floats in [0, 1); any other dtype over all its values."""
    dtype = np.dtype(dtype)
    if dtype.kind in "fc":
        return rng.random(shape).astype(dtype)
    if dtype.kind == "b":
        return rng.random(shape) < 0.5
    return np.frombuffer(bytearray(rng.bytes(math.prod(shape) * dtype.itemsize)), dtype).reshape(shape)


def rounding_of(dtype):
    """What two correct implementations may differ by on `noise`: for integers, a near tie's one level."""
    return {"float16": 2**-10, "float32": FLOAT32_SUMS, "float64": FLOAT64_SUMS}.get(np.dtype(dtype).name, 1)


@contextlib.contextmanager
def on_target(name):
    before = pr.cpu_target()
    select_target(name)
    try:
        yield
    finally:
        select_target(before)


def assert_same(got, expected, context=""):
    """The same shape, dtype and bytes."""
    __tracebackhide__ = True
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype), context
    if got.tobytes() != expected.tobytes():
        raw = f"V{got.itemsize}"
        _fail(got, expected, got.view(raw) != expected.view(raw), context)


def assert_close(got, expected, tolerance, context=""):
    __tracebackhide__ = True
    assert got.shape == expected.shape, context
    difference = np.abs(got.astype(np.float64) - expected)
    if not (difference <= tolerance).all():
        _fail(got, expected, ~(difference <= tolerance), f"{context}: off by up to {difference.max():.3g}")


def _fail(got, expected, wrong, context):
    __tracebackhide__ = True
    first = tuple(np.argwhere(wrong)[0].tolist())
    raise AssertionError(
        f"{context}: {wrong.sum()} of {wrong.size} differ; at {first}, {got[first]} for {expected[first]}"
    )


def describe(function, x, *arguments, **options):
    shown = [f"{x.dtype}{list(x.shape)}" if isinstance(x, np.ndarray) else repr(x), *map(repr, arguments)]
    shown += [f"{name}={value!r}" for name, value in options.items()]
    return f"{function.__name__}({', '.join(shown)})"


def on_all_targets(function, x, *arguments, **options):
    """The result of the call, once every target has given the same bytes for it."""
    __tracebackhide__ = True
    call = describe(function, x, *arguments, **options)
    result = function(x, *arguments, **options)
    assert_same(function(x, *arguments, **options), result, f"{call}, with the plan that is kept")
    # The plain target is slow, so it takes every small call and a quarter of the others.
    with_plain = result.size + getattr(x, "nbytes", 0) < 50_000 or zlib.crc32(call.encode()) % 4 == 0
    for name in TARGETS:
        if name != pr.cpu_target() and (with_plain or name != "plain"):
            with on_target(name):
                assert_same(function(x, *arguments, **options), result, f"{call} on {name}")
    return result


def expect(expected, function, x, *arguments, tolerance=None, **options):
    """The call gives `expected` on every target: its bytes, or its values within a tolerance."""
    __tracebackhide__ = True
    got = on_all_targets(function, x, *arguments, **options)
    call = describe(function, x, *arguments, **options)
    if tolerance is None:
        assert_same(got, expected, call)
    else:
        assert_close(got, expected, tolerance, call)


def to_layout(x, source, layout):
    """A contiguous copy with the axes in another order."""
    return np.ascontiguousarray(x.transpose([source.index(letter) for letter in layout]))
