"""What must hold whatever the shapes and options; hypothesis shrinks a failure to its smallest case."""

import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st

import pyresize as pr

from .. import oracle
from ..support import (
    CONVENTIONS,
    FLOAT64_SUMS,
    MODES,
    NUMBERS,
    PAD_MODES,
    assert_close,
    assert_same,
    expect,
    noise,
    to_layout,
)

sizes = st.tuples(st.integers(1, 40), st.integers(1, 40))
conventions = st.sampled_from(CONVENTIONS).map(lambda pair: {"like": pair[0], "mode": pair[1]})
likes = st.sampled_from(list(MODES))
dtypes = st.sampled_from(NUMBERS)
rngs = st.integers(0, 2**16).map(np.random.default_rng)


@given(rngs, sizes, sizes, st.integers(1, 20), dtypes, conventions, st.permutations("NCHW"))
def test_the_layout_does_not_change_the_bytes(rng, shape, size, channels, dtype, convention, letters):
    # The pass order goes by the order of the axes, and two libraries choose a path by the channel count.
    spatial = iter("HW")
    layout = "".join(next(spatial) if letter in "HW" else letter for letter in letters)
    assume(not (convention["like"] == "torch" and "nearest" in convention["mode"]))
    assume(not (convention["like"] == "opencv" and shape == (2 * size[0], 2 * size[1])))
    x = noise(rng, (2, channels, *shape), dtype)
    planes = np.array([[pr.resize(plane, size, **convention) for plane in image] for image in x])
    expected = to_layout(planes, "NCHW", layout)
    expect(expected, pr.resize, to_layout(x, "NCHW", layout), size, layout=layout, **convention)


@given(rngs, sizes, dtypes, likes, st.sampled_from(["nearest", "linear", "cubic", "area"]))
def test_the_same_size_is_a_copy(rng, shape, dtype, like, mode):
    x = noise(rng, shape, dtype)
    expect(x, pr.resize, x, shape, like=like, mode=mode)


@given(sizes, sizes, likes)
def test_nearest_picks_rows_and_columns_in_order(shape, size, like):
    got = pr.resize(np.stack(np.indices(shape), -1), size, like=like, mode="nearest")
    rows, columns = got[:, 0, 0], got[0, :, 1]
    assert_same(got, np.stack(np.meshgrid(rows, columns, indexing="ij"), -1))
    assert (np.diff(rows) >= 0).all()
    assert (np.diff(columns) >= 0).all()


@given(rngs, sizes, sizes, likes, st.sampled_from(["linear", "area"]))
def test_positive_filters_stay_within_the_inputs_range(rng, shape, size, like, mode):
    x = rng.integers(-1000, 1000, shape, np.int16)
    got = pr.resize(x, size, like=like, mode=mode)
    assert x.min() <= got.min() <= got.max() <= x.max()


@given(rngs, sizes, sizes, conventions)
def test_resize_is_linear(rng, shape, size, convention):
    a, b = noise(rng, (2, *shape), "float64")
    expected = 3 * pr.resize(a, size, **convention) - pr.resize(b, size, **convention)
    assert_close(pr.resize(3 * a - b, size, **convention), expected, FLOAT64_SUMS)


@given(
    rngs,
    sizes,
    sizes,
    st.sampled_from(["pillow", "torch", "onnx", "scipy"]),
    st.sampled_from(["linear", "cubic"]),
)
def test_centred_conventions_commute_with_a_flip(rng, shape, size, like, mode):
    x = noise(rng, shape, "float64")
    expected = np.flip(pr.resize(x, size, like=like, mode=mode))
    assert_close(pr.resize(np.flip(x), size, like=like, mode=mode), expected, FLOAT64_SUMS)


@given(rngs, sizes, st.tuples(sizes, sizes), dtypes, st.sampled_from(PAD_MODES))
def test_negated_widths_undo_a_pad(rng, shape, widths, dtype, mode):
    x = noise(rng, shape, dtype)
    assert_same(pr.pad(pr.pad(x, widths, mode), -np.array(widths), mode), x)


steps = st.tuples(st.integers(1, 4), st.integers(1, 4))


@given(rngs, sizes, steps, steps, steps, st.sampled_from(["valid", "same", "same_lower"]))
def test_fold_is_the_transpose_of_patches(rng, shape, kernel, stride, dilation, padding):
    windows = oracle.Windows(shape, kernel, stride, dilation, padding)
    x = rng.integers(-9, 9, (*shape, 2)).astype(np.float64)  # Whole numbers, so both sides are exact.
    patches = pr.patches(x, kernel, **windows.options)
    y = rng.integers(-9, 9, patches.shape).astype(np.float64)
    assert np.vdot(patches, y) == np.vdot(x, pr.fold(y, shape, **windows.options))
