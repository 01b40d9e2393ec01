"""Random ops that suit an NHWC or HWC input of a given shape."""

import pyresize as pr

from .support import CONVENTIONS, PAD_MODES, length, pick

COORDINATES = ("half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric")


def sizes_of(layout, shape):
    return [shape[layout.index(letter)] for letter in "HW"]


def resize(rng, layout, shape, convention=None, longest=40):
    like, mode = convention or pick(rng, CONVENTIONS)
    sizes = sizes_of(layout, shape)
    options = {"size": (length(rng, longest), length(rng, longest))}
    style = rng.random()
    if style < 0.15:
        options = {"scale": tuple(rng.uniform(max(1.01 / n, 0.3), 2.5) for n in sizes)}
    elif style < 0.25:
        options["box"] = [(n * rng.uniform(0, 0.4), n * rng.uniform(0.6, 1)) for n in sizes]
    elif style < 0.35:
        options |= {"coordinates": "tf_crop_and_resize", "roi": rng.uniform(-0.2, 1.2, (2, 2)), "fill": 3}
    elif style < 0.5:
        options["coordinates"] = pick(rng, COORDINATES)
    if rng.random() < 0.3:
        options["antialias"] = bool(rng.integers(2))
    return pr.Resize(mode=mode, like=like, axes=[layout.index(letter) for letter in "HW"], **options)


def pad(rng, layout, shape):
    widths = [rng.integers(-((n - 1) // 2), pick(rng, (3, 8, 3 * n)) + 1, 2) for n in sizes_of(layout, shape)]
    fill = rng.integers(0, 100, shape[layout.index("C")]) if rng.random() < 0.4 else int(rng.integers(3))
    return pr.Pad(widths, pick(rng, PAD_MODES), fill=fill, layout=layout)


def crop(rng, layout, shape):
    size = [length(rng, n + 4) for n in sizes_of(layout, shape)]
    offset = [int(rng.integers(-1, n)) for n in sizes_of(layout, shape)] if rng.random() < 0.4 else None
    return pr.Crop(size, offset=offset, rounding=pick(rng, ("floor", "half_even")), fill=7, layout=layout)


def patches(rng, layout, shape):
    return pr.Patches(
        rng.integers(1, 4, 2),
        rng.integers(1, 5, 2),
        padding=pick(rng, ("valid", "same", "same_lower", rng.integers(0, 6, (2, 2)))),
        dilation=rng.integers(1, 3, 2),
        fill=int(rng.integers(3)),
        layout=layout,
        order=pick(rng, ("hwc", "chw", "unfold")),
    )


def normalize(rng, layout, shape, dtype="float32"):
    channels = shape[layout.index("C")] if rng.random() < 0.8 else 1
    to = "N" * ("N" in layout) + pick(rng, ("CHW", "HWC"))
    mean, std = rng.uniform(0.1, 0.9, (2, channels))
    return pr.Normalize(mean, std, max_value=pick(rng, (1, 255)), layout=layout, to=to, dtype=dtype)
