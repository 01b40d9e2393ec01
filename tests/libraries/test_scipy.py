import numpy as np
import pytest
from scipy import ndimage

import pyresize as pr

from ..support import FLOAT64_SUMS, cases, expect, noise, pick, resized_lengths, rounding_of

ORDERS = {"nearest": 0, "linear": 1, "cubic": 3}
EDGES = ("mirror", "reflect", "nearest")
LONGEST = {1: 600, 2: 70, 3: 20}


def expect_zoom(rng, mode, edge, grid_mode, dtype):
    __tracebackhide__ = True
    rank = pick(rng, (1, 2, 3))
    shape, size = resized_lengths(rng, rank, LONGEST[rank])
    if (mode, edge) == ("cubic", "reflect"):
        shape = tuple(max(n, 12) for n in shape)  # SciPy's own solution is inexact on shorter axes.
    x = noise(rng, shape, dtype)
    zoom = tuple((m + rng.uniform(-0.4, 0.4)) / n for n, m in zip(shape, size, strict=True))
    expected = ndimage.zoom(x, zoom, order=ORDERS[mode], mode=edge, grid_mode=grid_mode)
    target = {"size": size} if rng.random() < 0.5 else {"scale": zoom}
    options = {"mode": mode, "edge": edge, "coordinates": "half_pixel" if grid_mode else None}
    tolerance = None if mode == "nearest" else rounding_of(dtype)
    expect(expected, pr.resize, x, **target, like="scipy", **options, tolerance=tolerance)


@pytest.mark.parametrize("grid_mode", [False, True])
@pytest.mark.parametrize("edge", EDGES)
@pytest.mark.parametrize("mode", ORDERS)
def test_floats(mode, edge, grid_mode):
    for rng in cases(("scipy", mode, edge, grid_mode), 60):
        expect_zoom(rng, mode, edge, grid_mode, pick(rng, ("float32", "float64")))


@pytest.mark.parametrize("dtype", ["uint8", "int16", "uint16", "int32"])
@pytest.mark.parametrize("mode", ORDERS)
def test_integers(mode, dtype):
    for rng in cases(("scipy", mode, dtype), 25):
        expect_zoom(rng, mode, pick(rng, EDGES), rng.random() < 0.5, dtype)


@pytest.mark.parametrize("n", range(1, 12))
def test_reflect_is_exact_on_the_short_axes_where_scipy_is_not(rng, n):
    x = noise(rng, (n,), "float64")
    positions = (np.arange(25) + 0.5) * n / 25 - 0.5
    expected = ndimage.map_coordinates(np.pad(x, 40, "symmetric"), [positions + 40], order=3)
    options = {"mode": "cubic", "like": "scipy", "edge": "reflect", "coordinates": "half_pixel"}
    expect(expected, pr.resize, x, 25, **options, tolerance=FLOAT64_SUMS)


@pytest.mark.parametrize("mode", ["linear", "cubic"])
def test_the_default_is_scipys_but_for_its_lost_last_sample(rng, mode):
    x = noise(rng, (8,), "float64")
    expected = ndimage.zoom(x, 26 / 8, order=ORDERS[mode])
    expected[-1] = x[-1]
    expect(expected, pr.resize, x, 26, mode=mode, like="scipy", tolerance=FLOAT64_SUMS)


@pytest.mark.parametrize("layout", ["CDHW", "DHWC"])
def test_channels_of_a_volume_are_not_filtered_into_each_other(rng, layout):
    volumes, axis = noise(rng, (3, 9, 14, 20), "float32"), layout.index("C")
    expected = np.stack([ndimage.zoom(volume, (2, 0.5, 1.5), mode="mirror") for volume in volumes], axis)
    options = {"mode": "cubic", "like": "scipy", "layout": layout, "tolerance": rounding_of("float32")}
    expect(expected, pr.resize, np.stack(volumes, axis), (18, 7, 30), **options)
