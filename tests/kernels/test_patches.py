import math

import numpy as np
import pytest

import pyresize as pr

from ..oracle import Windows
from ..support import NUMBERS, OPAQUE, cases, expect, noise, pick, to_layout
from ..windows import ORDERS, draw_windows, layouts


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("rank", [1, 2, 3])
def test_equals_slices_of_a_padded_copy(rank, order):
    for rng in cases(("patches", rank, order), 120):
        windows, channels = draw_windows(rng, rank), pick(rng, (1, 1, 2, 3, 4, 5, 16))
        dtype = pick(rng, NUMBERS + OPAQUE)
        fill = pick(rng, (0, 5, list(range(1, channels + 1)))) if dtype in NUMBERS else 0
        x = noise(rng, (pick(rng, (1, 2)), *windows.spatial, channels), dtype)
        layout = pick(rng, layouts(rank))
        expected = windows.in_order(windows.patches(x, fill), order)
        options = windows.options | {"fill": fill, "layout": layout, "order": order}
        expect(expected, pr.patches, to_layout(x, layouts(rank)[0], layout), windows.kernel, **options)


@pytest.mark.parametrize(
    ("shape", "kernel", "expected"),
    [
        ((9,), 3, (7, 3, 1)),
        ((9, 5), (3,), (7, 3, 5)),
        ((9, 8), 3, (7, 6, 3, 3, 1)),
        ((9, 8, 4), 3, (7, 6, 3, 3, 4)),
        ((2, 4, 9, 8, 3), (3, 2), (2, 4, 7, 7, 3, 2, 3)),
        ((9, 8, 5), (3, 2, 1), (7, 7, 5, 3, 2, 1, 1)),
    ],
)
def test_without_a_layout_the_kernel_says_which_axes_are_spatial(shape, kernel, expected):
    assert pr.patches(np.zeros(shape), kernel).shape == expected


@pytest.mark.parametrize(("padding", "first"), [("same", [1, 2]), ("same_lower", [0, 1])])
def test_the_odd_cell_of_padding_goes_last_for_same(padding, first):
    assert pr.patches(np.array([1, 2, 3]), 2, padding=padding)[0, :, 0].tolist() == first


@pytest.mark.parametrize("padding", ["same", "same_lower"])
@pytest.mark.parametrize("n", range(1, 16))
def test_same_with_a_stride_larger_than_the_kernel_never_crops(n, padding):
    got = pr.patches(np.arange(1, n + 1), 2, 5, padding=padding)
    assert got.shape == (math.ceil(n / 5), 2, 1)
    assert got[0, 0, 0] == (0 if padding == "same_lower" and n % 5 == 1 else 1)


@pytest.mark.parametrize(("kernel", "dilation"), [((5, 2), 1), ((100, 2), 1), ((3, 2), 2)])
@pytest.mark.parametrize("stride", [1, 3])
@pytest.mark.parametrize("order", ORDERS)
def test_valid_with_a_kernel_larger_than_the_input_gives_no_patches(kernel, dilation, stride, order):
    x = np.ones((1, 4, 6, 3), np.float32)
    windows = Windows((4, 6), kernel, (stride, stride), (dilation, dilation), "valid")
    expected = windows.in_order(windows.patches(x), order)
    assert expected.size == 0
    expect(expected, pr.patches, x, kernel, stride, dilation=dilation, order=order)


def test_patches_reshape_to_a_convolutions_matrix_for_free(rng):
    x, weights = rng.integers(0, 9, (6, 7, 2)), rng.integers(0, 9, (3, 3, 2))
    patches = pr.patches(x, 3)
    matrix = patches.reshape(-1, weights.size)
    assert np.shares_memory(matrix, patches)
    direct = [(x[i : i + 3, j : j + 3] * weights).sum() for i, j in np.ndindex(4, 5)]
    assert (matrix @ weights.ravel()).tolist() == direct
