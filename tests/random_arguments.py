"""Random inputs, and random arguments for each op. Most are valid."""

from typing import NamedTuple

import numpy as np

import pyresize as pr
from pyresize.ops import conventions, frames
from pyresize.ops.warps.libraries import WARP_LIBRARIES

DTYPES = ["u1"] * 8 + ["f4"] * 5 + ["i1", "u2", "i2", "u4", "i4", "f2", "f8", ">u2", ">f4", "i8", "?", "c16", "S3"]
RESULT_DTYPES = ["f4", "f8", "u1", "f2", "i4", ">i2"]
LONGEST = {1: 3000, 2: 130, 3: 20}  # by the number of spatial axes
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
    values = np.frombuffer(rng.randbytes(int(np.prod(held))), np.uint8).reshape(held)
    values = (values % 8 if rng.random() < 0.2 else values).astype(dtype)  # few values, as labels have
    if values.dtype.kind == "f" and rng.random() < 0.1:
        values.flat[:: rng.randint(1, 50)] = rng.choice([np.nan, np.nan, np.inf, -np.inf, np.finfo(dtype).max])
    view = values.transpose(np.argsort(order))[tuple(slice(None, None, step) for step in steps)]
    view = view[tuple(slice(size) for size in shape)]
    return np.broadcast_to(view[:1], shape) if rng.random() < 0.02 else view


class Axes(NamedTuple):
    layout: str
    shape: tuple

    @property
    def spatial(self):
        return [size for size, letter in zip(self.shape, self.layout, strict=True) if letter in "DHW"]

    @property
    def channels(self):
        return self.shape[self.layout.index("C")] if "C" in self.layout else 0

    @property
    def most(self):
        return LONGEST[len(self.spatial)]

    def lengths(self, rng):
        return [length(rng, self.most) for _ in self.spatial]


def image(rng):
    layout = rng.choice(
        ["W", "WC", "HW", "HW", "HWC", "HWC", "HWC", "CHW", "NHWC", "NCHW", "DHW", "DHWC", "WHC", "HCW"]
    )
    most = LONGEST[len(set(layout) & set("DHW"))]
    sizes = {"N": rng.randint(1, 3), "C": rng.choice([1, 2, 3, 3, 3, 4, 4, 5, 8, 17, 33])}
    return array(rng, [sizes.get(letter) or length(rng, most) for letter in layout], rng.choice(DTYPES)), layout


def sometimes(rng, **choices):
    return {name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.15}


def fills(axes):
    return [1, list(range(axes.channels)) or 2]


def resize(rng, axes):
    spatial, most, options = axes.spatial, axes.most, {}
    like = rng.choice(conventions.LIKES)
    options |= {"like": like, "mode": rng.choice(conventions.MODES_OF[like])}
    sizes = [rng.choice([size, length(rng, most), length(rng, most)]) for size in spatial]
    sizes = [max(size // 2, 1) for size in spatial] if rng.random() < 0.1 else sizes
    options |= {"scale": rng.choice([0.25, 1 / 3, 0.5, 0.61, 1.01, 2])} if rng.random() < 0.25 else {"size": sizes}
    options |= sometimes(
        rng,
        antialias=[True, False],
        coordinates=[*conventions.COORDINATES, "tf_crop_and_resize", "align_corners"],
        nearest_mode=conventions.NEAREST_MODES,
        cubic_a=[-0.5, -1, 0, -3],
        exclude_outside=[True, False],
        edge=conventions.EDGES,
        alpha=[axes.channels > 0],
        dtype=RESULT_DTYPES,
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
    return options


def plain_resize(rng, axes):
    like = rng.choice(conventions.LIKES)
    options = {"size": tuple(axes.lengths(rng)), "like": like, "mode": rng.choice(conventions.MODES_OF[like])}
    return options | sometimes(rng, antialias=[True, False])


def pad(rng, axes):
    widths = tuple(tuple(rng.randint(-2, rng.choice([2, axes.most // 3])) for _ in "ab") for _ in axes.spatial)
    return {"widths": widths, "mode": rng.choice([*frames.MODES, "constant"])} | sometimes(rng, fill=fills(axes))


def crop(rng, axes):
    return {"size": axes.lengths(rng)} | sometimes(rng, offset=[[1] * len(axes.spatial)], fill=fills(axes))


def flip(rng, axes):
    return {"axis": rng.choice(axes.layout)}


def patches(rng, axes):
    options = {name: [rng.randint(1, 4) for _ in axes.spatial] for name in ("kernel", "stride")}
    options["padding"] = rng.choice(["valid", "same", "same_lower", (1, 6)])
    return options | {"order": rng.choice(["hwc", "chw", "unfold"])} | sometimes(rng, dilation=[2, 5], fill=[1])


def normalize(rng, axes):
    return {
        "mean": [rng.random() for _ in range(axes.channels if axes.channels and rng.random() < 0.8 else 1)],
        "std": rng.uniform(0.1, 2),
        "max_value": 255,
        "to": "".join(rng.sample(axes.layout, len(axes.layout))),
        "dtype": rng.choice(["f4", "f4", "f2"]),
    }


def argmax(rng, axes):
    return {"axis": rng.randrange(len(axes.shape)), "dtype": rng.choice(["i8", "u1", "i2", "u4"])}


def sampling(rng, axes, libraries=None):
    """What all warps take."""
    suited = [each for each in libraries or WARP_LIBRARIES.values() if each.most_rank >= len(axes.spatial)]
    library = rng.choice(suited)
    options = {"like": library.row.name, "mode": rng.choice(["nearest", "linear", "cubic"])}
    return options | {"edge": rng.choice(list(library.edge_names[False]))} | sometimes(rng, fill=fills(axes))


def sample(rng, axes, libraries=None):
    options = sampling(rng, axes, libraries or [each for each in WARP_LIBRARIES.values() if each.has_map])
    library = WARP_LIBRARIES[options["like"]]
    return options | sometimes(
        rng,
        alpha=[axes.channels > 0],
        align_corners=[library.has_corners],
        prefilter=[not library.has_spline],
        dtype=RESULT_DTYPES,
    )


def coordinates(rng, axes, library):
    """For Sample: inside the image and around it, and now and then wild."""
    sizes = axes.spatial if library.array_order else axes.spatial[::-1]
    stack = [axes.shape[0] if axes.layout[0] == "N" else 2] * (not library.array_order and rng.random() < 0.4)
    points = axes.lengths(rng)[library.array_order and rng.random() < 0.2 :]
    shape = [len(sizes), *points] if library.array_order else [*stack, *points, len(sizes)]
    values = array(rng, shape, rng.choice(["f4", "f4", "f8"]))
    if values.flags.writeable:
        unit = np.random.default_rng(rng.getrandbits(32)).normal(0, rng.choice([0.2, 0.6, 5]), shape)
        spread = np.reshape(sizes, [-1] + [1] * len(points) * library.array_order) / 2
        values[...] = np.round(unit if library.has_corners else (unit + 1) * spread, rng.choice([0, 1, 9]))
        if rng.random() < 0.2:
            values.flat[:: rng.randint(1, 50)] = rng.choice([np.nan, np.inf, -np.inf, 2**31, -(2**31), 1e30])
    return values


def warp(rng, axes):
    options, rank = sample(rng, axes, WARP_LIBRARIES.values()), len(axes.spatial)
    library = WARP_LIBRARIES[options["like"]]
    matrix = np.eye(rank + (library.has_perspective and rng.random() < 0.3), rank + 1)
    for index in np.ndindex(matrix.shape):
        spread = 0.01 if index[0] == rank else 5 if index[1] == rank and not library.has_corners else 0.5
        matrix[index] += rng.choice([0, 0.5, 1e9, -1e300]) if rng.random() < 0.04 else rng.gauss(0, spread)
    options |= {"matrix": matrix, "size": axes.lengths(rng)}
    return options | sometimes(rng, matrix=[[matrix, 2 * matrix]], inverse=[library.goes_forwards])


def rotate(rng, axes):
    degrees = rng.choice([0, 45, 90, 180, 1e-9, rng.uniform(0, 360), rng.uniform(0, 360)])
    return sampling(rng, axes) | {"degrees": degrees} | sometimes(rng, expand=[True], center=[(0, 0), (3.5, -70)])


def random_affine(rng, axes):
    ranges = sometimes(rng, translate=[(0.3, 1)], scale=[(0.01, 30)], shear=[20, (-90, 90, 90, 90)], center=[(0, 9)])
    return sampling(rng, axes) | {"degrees": rng.choice([0, 10, 180])} | ranges


def random_resized_crop(rng, axes):
    return plain_resize(rng, axes) | sometimes(rng, scale=[(1e-6, 1e-3), (1, 1), (0.9, 3)], ratio=[(0.01, 100), (9, 9)])


def random_crop(rng, axes):
    options = {"size": axes.lengths(rng), "pad_if_needed": rng.random() < 0.8}
    return options | sometimes(rng, padding=[1, 9], fill=fills(axes), mode=frames.MODES)


class Kind(NamedTuple):
    op: type
    arguments: object
    ranks: tuple = (1, 2, 3)


FUSED = [
    Kind(pr.Resize, resize),
    Kind(pr.Resize, plain_resize),
    Kind(pr.Pad, pad),
    Kind(pr.Crop, crop),
    Kind(pr.Flip, flip),
    Kind(pr.Normalize, normalize),
]
OTHERS = [
    Kind(pr.Patches, patches),
    Kind(pr.ArgMax, argmax),
    Kind(pr.Warp, warp, (2, 3)),
    Kind(pr.Rotate, rotate, (2,)),
]
RANDOM = [
    Kind(pr.RandomResizedCrop, random_resized_crop, (2,)),
    Kind(pr.RandomCrop, random_crop),
    Kind(pr.RandomFlip, flip),
    Kind(pr.RandomRotation, rotate, (2,)),
    Kind(pr.RandomAffine, random_affine, (2,)),
]
ALONE = FUSED + OTHERS + FUSED[:1] * 4 + [Kind(pr.Warp, warp, (2, 3)), Kind(pr.Sample, sample, (2, 3))] * 2
IN_PIPELINES = FUSED * 3 + OTHERS + RANDOM


def draw(rng, axes, kinds, nonsense=0.15):
    """An op's class and its arguments."""
    kind = rng.choice([kind for kind in kinds if len(axes.spatial) in kind.ranks])
    options = kind.arguments(rng, axes) | ({} if kind.op is pr.ArgMax else {"layout": axes.layout})
    if rng.random() < nonsense:
        options[rng.choice(list(options))] = rng.choice(NONSENSE)
    return kind.op, options
