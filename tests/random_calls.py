"""Seeded random calls, valid and invalid. `python -m tests.random_calls COUNT [FIRST]` runs many.

A call must raise a clear error, or give the same bytes on every target and for a contiguous copy of its input.
"""

import random
import sys

import numpy as np

import pyresize as pr
from pyresize.ops import conventions, frames
from pyresize.ops.warps.libraries import WARP_LIBRARIES

from .support import TARGETS, on_target

DTYPES = ["u1"] * 8 + ["f4"] * 5 + ["i1", "u2", "i2", "u4", "i4", "f2", "f8", ">u2", ">f4", "i8", "?", "c16", "S3"]
NONSENSE = [
    None,
    -1,
    0,
    2**62,
    10**30,
    1e300,
    -0.5,
    np.nan,
    np.inf,
    "",
    "linear",
    b"x",
    (),
    (1,),
    (0, 0),
    (2**40,) * 2,
]
NONSENSE += [(1, 2, 3, 4, 5, 6), [[1]], ((0, np.nan),) * 2, {}, object(), True, 1j, np.ones((2, 2)), 1e-300]


def length(rng, most):
    return rng.randint(1, rng.choice([3, 9, min(40, most), most]))


def array(rng, shape, dtype):
    """In one of the ways that users' arrays lie in memory, and no larger than its span, so that overruns show."""
    rank = len(shape)
    order = rng.sample(range(rank), rank) if rng.random() < 0.2 else list(range(rank))
    steps = [rng.choice([1, 1, 1, -1, 2, -3]) if rng.random() < 0.3 else 1 for _ in shape]
    held = [(shape[axis] - 1) * abs(steps[axis]) + 1 + (rng.random() < 0.1) for axis in order]
    values = np.frombuffer(rng.randbytes(int(np.prod(held))), np.uint8).astype(dtype).reshape(held)
    view = values.transpose(np.argsort(order))[tuple(slice(None, None, step) for step in steps)]
    view = view[tuple(slice(size) for size in shape)]
    return np.broadcast_to(view[:1], shape) if rng.random() < 0.02 else view


def image(rng):
    layout = rng.choice(
        ["W", "WC", "HW", "HW", "HWC", "HWC", "HWC", "CHW", "NHWC", "NCHW", "DHW", "DHWC", "WHC", "HCW"]
    )
    most = {1: 3000, 2: 130, 3: 20}[len(set(layout) & set("DHW"))]
    sizes = {"N": rng.randint(1, 3), "C": rng.choice([1, 2, 3, 3, 3, 4, 4, 5, 8, 17, 33])}
    shape = [sizes.get(letter) or length(rng, most) for letter in layout]
    spatial = [size for size, letter in zip(shape, layout, strict=True) if letter in "DHW"]
    return array(rng, shape, rng.choice(DTYPES)), layout, spatial, most


def sometimes(rng, **choices):
    return {name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.15}


def warp_options(rng, spatial, most, has_channels):
    rank = len(spatial)
    library = rng.choice([each for each in WARP_LIBRARIES.values() if each.most_rank >= rank])
    matrix = np.eye(rank + (library.has_perspective and rng.random() < 0.3), rank + 1)
    for index in np.ndindex(matrix.shape):
        spread = 0.01 if index[0] == rank else 5 if index[1] == rank and not library.has_corners else 0.5
        matrix[index] += rng.choice([0, 0.5, 1e9, -1e300]) if rng.random() < 0.04 else rng.gauss(0, spread)
    options = {"matrix": matrix, "like": library.row.name, "mode": rng.choice(["nearest", "linear", "cubic"])}
    options |= {"size": [length(rng, most) for _ in spatial], "edge": rng.choice(list(library.edge_names[False]))}
    return options | sometimes(
        rng,
        matrix=[[matrix, 2 * matrix]],
        fill=[1],
        alpha=[has_channels],
        align_corners=[library.has_corners],
        dtype=["f4", "f8", "u1", "f2", "i4", ">i2"],
    )


def draw(rng):
    """An op's class, its input and its arguments."""
    x, layout, spatial, most = image(rng)
    kinds = [pr.Resize] * 6 + [pr.Pad, pr.Crop, pr.Patches, pr.Normalize, pr.ArgMax]
    kind = rng.choice(kinds + [pr.Warp] * 3 * (len(spatial) > 1))
    options = {"layout": layout}
    if kind is pr.Resize:
        like = rng.choice(conventions.LIKES)
        options |= {"like": like, "mode": rng.choice(conventions.MODES_OF[like])}
        sizes = [rng.choice([size, length(rng, most), length(rng, most)]) for size in spatial]
        options |= {"scale": rng.choice([0.25, 1 / 3, 0.5, 0.61, 1.01, 2])} if rng.random() < 0.25 else {"size": sizes}
        options |= sometimes(
            rng,
            antialias=[True, False],
            coordinates=[*conventions.COORDINATES, "tf_crop_and_resize", "align_corners"],
            nearest_mode=conventions.NEAREST_MODES,
            cubic_a=[-0.5, -1, 0, -3],
            exclude_outside=[True, False],
            edge=conventions.EDGES,
            alpha=["C" in layout],
            dtype=["f4", "f8", "u1", "f2", "i4", ">i2"],
            box=[[sorted(rng.choice([rng.uniform, rng.randint])(0, size) for _ in "ab") for size in spatial]],
        )
        options |= sometimes(rng, nodata=[0, 7, np.nan], clip=[True, False])
        if like.startswith("pillow"):
            options |= sometimes(rng, reducing_gap=[1, 2.5])
        if rng.random() < 0.2:
            options["mode"] = rng.choice(["label", [rng.choice(conventions.MODES_OF[like]) for _ in spatial]])
        if "size" in options and rng.random() < 0.1:
            options["spacing"] = [[size * rng.uniform(0.9, 1.1) for size in options.pop("size")], spatial]
        if options.get("coordinates") == "tf_crop_and_resize":
            options["box"] = [[rng.uniform(-3, size + 3) for _ in "ab"] for size in spatial]
    elif kind is pr.ArgMax:
        options = {"axis": rng.randrange(x.ndim), "dtype": rng.choice(["i8", "u1", "i2", "u4"])}
    elif kind is pr.Warp:
        options |= warp_options(rng, spatial, most, "C" in layout)
    elif kind is pr.Pad:
        widths = [[rng.randint(-2, rng.choice([2, most // 3])) for _ in "ab"] for _ in spatial]
        options |= {"widths": widths, "mode": rng.choice(frames.MODES)} | sometimes(rng, fill=[1])
    elif kind is pr.Crop:
        options |= {"size": [length(rng, most) for _ in spatial]} | sometimes(
            rng, offset=[[1] * len(spatial)], fill=[1]
        )
    elif kind is pr.Patches:
        options |= {name: [rng.randint(1, top) for _ in spatial] for name, top in [("kernel", 4), ("stride", 4)]}
        options |= {
            "padding": rng.choice(["valid", "same", "same_lower", (1, 6)]),
            "order": rng.choice(["hwc", "chw", "unfold"]),
        }
        options |= sometimes(rng, dilation=[2, 5], fill=[1])
    else:
        channels = x.shape[layout.index("C")] if "C" in layout and rng.random() < 0.8 else 1
        options |= {
            "mean": [rng.random() for _ in range(channels)],
            "std": rng.uniform(0.1, 2),
            "max_value": 255,
        }
        options |= {"to": "".join(rng.sample(layout, len(layout))), "dtype": rng.choice(["f4", "f4", "f2"])}
    if rng.random() < 0.15:
        options[rng.choice(list(options))] = rng.choice(NONSENSE)
    return kind, x, options


def same(first, second):
    return first.shape == second.shape and first.tobytes() == second.tobytes()


def check(seed):
    """Returns whether the call was valid."""
    rng = random.Random(seed)
    kind, x, options = draw(rng)
    try:
        op = kind(**options)
        if rng.random() < 0.15 and kind is not pr.ArgMax:
            spec = pr.Spec.of(x)
            shape = op.infer(spec).shape
            if 0 < np.prod(shape, dtype=float) < 1e7:
                op, x = op.grad(spec), array(rng, shape, rng.choice(["f4", "f8", "f2"]))
        expected = op(np.ascontiguousarray(x), threads=1)
    except (ValueError, TypeError, MemoryError) as error:
        assert str(error).startswith((f"{kind._name}: ", f"the gradient of {kind._name}: ", "Spec: ")), error
        return False
    assert op.infer(pr.Spec.of(x)) == pr.Spec.of(expected)
    for target in TARGETS:
        with on_target(target):
            out = array(rng, expected.shape, expected.dtype) if expected.size and rng.random() < 0.3 else None
            out = out if out is not None and out.flags.writeable else None
            assert same(op(x, out=out, threads=rng.choice([1, 3])), expected), (
                target,
                op,
                x.shape,
                x.strides,
                x.dtype,
            )
    return True


def run(count, first=0):
    valid = 0
    for seed in range(first, first + count):
        try:
            with np.errstate(all="ignore"):
                valid += check(seed)
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
    return valid


if __name__ == "__main__":
    count = int(sys.argv[1])
    print(f"{count} calls, {run(count, *map(int, sys.argv[2:]))} of them valid, on {', '.join(TARGETS)}")
