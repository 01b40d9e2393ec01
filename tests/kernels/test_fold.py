import numpy as np
import pytest

import pyresize as pr

from ..support import FLOATS, assert_same, cases, expect, noise, pick, rounding_of, to_layout
from ..windows import ORDERS, draw_windows, layouts


def expect_fold(rng, windows, patches, expected, order, **options):
    __tracebackhide__ = True
    last, _ = both = layouts(len(windows.spatial))
    layout = pick(rng, both)
    options |= windows.options | {"layout": layout, "order": order}
    if order == "unfold":
        options["kernel"] = windows.kernel
    expect(
        to_layout(expected, last, layout),
        pr.fold,
        windows.in_order(patches, order),
        windows.spatial,
        **options,
    )


def patches_shape(rng, windows):
    return (pick(rng, (1, 2)), *windows.grid, *windows.kernel, pick(rng, (1, 2, 3, 4, 17)))


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("rank", [1, 2, 3])
def test_sum_adds_each_cell_where_it_came_from(rank, order):
    for rng in cases(("fold", rank, order), 60):
        windows, dtype = draw_windows(rng, rank), pick(rng, (*FLOATS, "int32"))
        patches = rng.integers(0, 20, patches_shape(rng, windows)).astype(dtype)  # Sums are exact.
        expect_fold(rng, windows, patches, windows.fold(patches).astype(dtype), order)


@pytest.mark.parametrize("reduce", ["mean", "window"])
@pytest.mark.parametrize("rank", [1, 2, 3])
def test_mean_and_window_are_weighted_means_and_zero_where_nothing_lands(rank, reduce):
    for rng in cases(("fold", rank, reduce), 60):
        windows, dtype = draw_windows(rng, rank), pick(rng, FLOATS)
        patches = noise(rng, patches_shape(rng, windows), dtype)
        window = rng.integers(1, 9, windows.kernel) / 8 if reduce == "window" else np.ones(windows.kernel)
        weights = np.broadcast_to(window[..., None], patches.shape)
        total = windows.fold(weights)
        expected = windows.fold(patches * weights) / np.where(total, total, 1)
        options = {"reduce": window if reduce == "window" else reduce, "tolerance": rounding_of(dtype)}
        expect_fold(rng, windows, patches, expected, pick(rng, ORDERS), **options)


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
@pytest.mark.parametrize("reduce", ["mean", np.outer(*[np.hanning(18)[1:-1]] * 2)], ids=["mean", "hann"])
def test_overlapping_tiles_rebuild_the_image(rng, dtype, reduce):
    x = noise(rng, (50, 67, 3), dtype)
    tiles = pr.patches(x, 16, 6, padding="same")
    tolerance = rounding_of(dtype) if dtype == "float32" else None
    expect(x, pr.fold, tiles, (50, 67), 6, padding="same", reduce=reduce, tolerance=tolerance)


def test_a_window_that_changes_between_calls_is_read_again():
    patches, window = np.array([[[0.0], [4]], [[8], [0]]]), np.ones(2)
    assert pr.fold(patches, (3,), reduce=window)[1, 0] == 6
    window[0] = 3
    assert pr.fold(patches, (3,), reduce=window)[1, 0] == 7


def test_integer_sums_saturate():
    expected = np.array([[200], [255], [200]], np.uint8)
    expect(expected, pr.fold, np.full((2, 2, 1), 200, np.uint8), (3,))


def test_float16_is_summed_in_float32():
    patches = np.broadcast_to(np.float16(1), (1, 3000, 3000, 1))  # A float16 sum of ones stalls at 2048.
    assert pr.fold(patches, (5999,)).max() == 3000


def test_leading_axes_are_a_batch(rng):
    patches = noise(rng, (2, 3, 4, 5, 2, 2, 3), "float32")
    expected = np.array([[pr.fold(one, (5, 6)) for one in row] for row in patches])
    assert expected.shape == (2, 3, 5, 6, 3)
    expect(expected, pr.fold, patches, (5, 6))


@pytest.mark.parametrize("rank", [1, 2, 3])
def test_a_mean_in_bands_has_the_bytes_of_the_whole(monkeypatch, rank):
    for rng in cases(("fold bands", rank), 150):
        windows, layout = draw_windows(rng, rank), pick(rng, layouts(rank))
        patches = noise(rng, (2, *windows.grid, *windows.kernel, 2), "float32")
        options = windows.options | {"layout": layout, "reduce": pick(rng, ("mean", rng.random(windows.kernel)))}
        whole = pr.fold(patches, windows.spatial, **options)
        with monkeypatch.context() as patched:
            patched.setattr("pyresize.ops.fold._BAND_ITEMS", pick(rng, (1, 20)))
            assert_same(pr.fold(patches, windows.spatial, **options), whole, f"{windows.spatial} {options}")


@pytest.mark.parametrize(("layout", "order"), [("NHWC", "hwc"), ("NCHW", "unfold"), ("NHWC", "chw")])
@pytest.mark.parametrize("reduce", ["sum", np.arange(1, 10).reshape(3, 3) / 7], ids=["sum", "window"])
def test_many_small_images_fold_as_each_does_alone(target, layout, order, reduce):
    options = {"stride": 2, "padding": "same", "layout": layout, "order": order}
    shape = pr.patches(np.empty([{"N": 75, "H": 9, "W": 12, "C": 3}[letter] for letter in layout]), 3, **options).shape
    patches = np.random.default_rng(0).standard_normal(shape, np.float32)
    fold = pr.Fold((9, 12), kernel=3, reduce=reduce, **options)
    assert_same(fold(patches), np.concatenate([fold(each[None]) for each in patches]))


@pytest.mark.parametrize("rank", [1, 2, 3])
def test_every_order_adds_in_the_same_order(target, rank):
    for rng in cases(("fold orders", rank), 60):
        windows, layout = draw_windows(rng, rank), pick(rng, layouts(rank))
        patches = noise(rng, (1, *windows.grid, *windows.kernel, 2), pick(rng, ("float32", "float64")))
        options = windows.options | {"layout": layout, "reduce": pick(rng, ("sum", rng.random(windows.kernel)))}
        unfolded = np.ascontiguousarray(windows.in_order(patches, "unfold"))
        folded = pr.fold(unfolded, windows.spatial, order="unfold", kernel=windows.kernel, **options)
        assert_same(folded, pr.fold(patches, windows.spatial, **options), f"{windows.spatial} {options}")


@pytest.mark.parametrize(("size", "layout"), [((70_001,), "NCW"), ((301, 257), "NCHW"), ((41, 37, 53), "NCDHW")])
@pytest.mark.parametrize(("kernel", "stride"), [(3, 1), (3, 2), (2, 5)])
def test_a_plane_of_several_bands_folds_as_a_whole(rng, size, layout, kernel, stride):
    options = {"stride": stride, "padding": "same", "layout": layout}
    x = noise(rng, (1, 2, *size), "float32")
    expected = pr.fold(pr.patches(x, kernel, **options), size, **options)
    unfolded, out = pr.patches(x, kernel, order="unfold", **options), np.full_like(x, np.nan)
    assert_same(pr.fold(unfolded, size, order="unfold", kernel=kernel, out=out, threads=3, **options), expected)
