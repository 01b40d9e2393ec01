"""What every function does with every kind of array."""

import numpy as np
import pytest

import pyresize as pr

from ..calls import CALLS, every_call
from ..memory import VIEWS
from ..support import assert_same, noise


def marked(result):
    """An array like the result, filled with bytes that no call gives."""
    return np.full(result.nbytes, 0xA5, np.uint8).view(result.dtype).reshape(result.shape)


@every_call
def test_any_view_gives_the_result_of_a_contiguous_copy(rng, target, call):
    for channels in (1, 3, 4):
        x = call.input(rng, channels=channels)
        expected = call.run(x)
        for name, view in VIEWS.items():
            got = call.run(view(x))
            assert_same(got, expected, f"{name}, {channels} channels")
            assert got.flags.c_contiguous


@every_call
@pytest.mark.parametrize("axes", [(0,), (1,), (2,), (-1,), (0, 1, 2, -1)])
def test_a_broadcast_input(rng, call, axes):
    x = call.input(rng)
    x = np.broadcast_to(x.max(axes, keepdims=True), x.shape)
    assert_same(call.run(x), call.run(x.copy()))


@every_call
def test_a_read_only_memory_mapped_input(rng, tmp_path, call):
    x = call.input(rng)
    np.save(tmp_path / "x.npy", x)
    got = call.run(np.load(tmp_path / "x.npy", mmap_mode="r"))
    assert_same(got, call.run(x))
    assert type(got) is np.ndarray
    assert got.flags.writeable


@every_call
def test_the_other_byte_order_is_read_and_kept(rng, target, call):
    x = call.input(rng)
    expected = call.run(x)
    if expected.dtype == x.dtype:
        expected = expected.astype(x.dtype.newbyteorder())
    assert_same(call.run(x.astype(x.dtype.newbyteorder())), expected)


@every_call
def test_the_input_is_neither_changed_nor_shared(rng, call):
    x = call.input(rng)
    before = x.copy()
    first, second = call.run(x), call.run(x)
    assert_same(x, before)
    assert not np.shares_memory(first, x)
    assert not np.shares_memory(first, second)


def test_a_call_that_changes_nothing_still_returns_a_copy(rng):
    x = noise(rng, (5, 6), "uint8")
    for result in (pr.resize(x, (5, 6)), pr.pad(x, 0), pr.patches(x, (5, 6))):
        assert result.tobytes() == x.tobytes()
        assert not np.shares_memory(result, x)


class WithArrayMethod:
    def __init__(self, x):
        self.x = x

    def __array__(self, dtype=None, copy=None):
        return self.x


@pytest.mark.parametrize("wrap", [memoryview, WithArrayMethod, np.ndarray.tolist])
def test_anything_that_numpy_can_view_is_an_input(rng, wrap):
    x = noise(rng, (5, 6, 3), "float64")
    for call in (
        lambda x: pr.resize(x, (3, 9)),
        lambda x: pr.pad(x, 1),
        lambda x: pr.patches(x, 2),
        lambda x: pr.normalize(x, 0.5, 2, max_value=1),
    ):
        assert_same(call(wrap(x)), call(x))
    patches = pr.patches(x, 2)
    assert_same(pr.fold(wrap(patches), (5, 6)), pr.fold(patches, (5, 6)))


@every_call
@pytest.mark.parametrize("channels", [1, 5, 600])
def test_every_channel_is_kept_and_is_its_own(rng, call, channels):
    x = call.input(rng, batch=1, height=7, width=11, channels=channels)
    result = call.run(x)
    assert result.size == call.run(x[..., :1]).size * channels
    assert result.ndim == call.run(call.input(rng)).ndim
    # Changing the last channel changes its own share of the result, and no more.
    changed = x.copy()
    changed[..., -1] = noise(rng, x.shape[:-1], x.dtype)
    assert 0 < (call.run(changed) != result).sum() <= result.size // channels


@every_call
@pytest.mark.parametrize("empty", ["batch", "channels"])
def test_no_images_or_no_channels_give_an_empty_result(rng, call, empty):
    one, two, none = (call.run(call.input(rng, **{empty: count})) for count in (1, 2, 0))
    assert none.shape == tuple(a if a == b else 0 for a, b in zip(one.shape, two.shape, strict=True))
    assert none.dtype == one.dtype


@every_call
def test_out_may_be_any_view_and_nothing_around_it_is_written(rng, target, call):
    x = call.input(rng)
    expected = call.run(x)
    for name, view in VIEWS.items():
        out = view(marked(expected))
        assert call.run(x, out=out) is out
        assert_same(out, expected, name)
        if out.base is not None:
            out[...] = 0
            assert not any(out.base.tobytes()), name


@every_call
@pytest.mark.parametrize("shift", ["same start", "same end", "one sample on", "reversed"])
def test_out_may_overlap_the_input(rng, call, shift):
    x = call.input(rng, height=40, width=50)
    expected = call.run(x)
    memory = np.zeros(max(x.nbytes, expected.nbytes) + 8, np.uint8)

    def inside(array, offset):
        return np.ndarray(array.shape, array.dtype, memory, offset)

    at_end = shift == "same end"
    source = inside(x, len(memory) - x.nbytes if at_end else 0)
    source = np.flip(source) if shift == "reversed" else source
    source[...] = x
    out = inside(expected, len(memory) - expected.nbytes if at_end else 8 * (shift == "one sample on"))
    assert_same(call.run(source, out=out), expected)


def test_out_may_be_the_input_itself(rng):
    for call in (
        lambda x, **out: pr.resize(x, (30, 40), box=((1, 20), (2.5, 30)), **out),
        lambda x, **out: pr.pad(x, ((3, -3), (-2, 2), (0, 0)), "reflect", **out),
        lambda x, **out: pr.normalize(x, (0.1, 0.2, 0.3), 2, max_value=1, **out),
    ):
        x = noise(rng, (30, 40, 3), "float32")
        expected = call(x)
        assert_same(call(x, out=x), expected)


def _read_only(out):
    out.flags.writeable = False
    return out


@every_call
@pytest.mark.parametrize(
    "spoil",
    [
        lambda out: out[:, 1:],
        lambda out: out[None],
        lambda out: out.view(f"V{out.itemsize}"),
        lambda out: out.astype(np.complex128),
        _read_only,
    ],
    ids=["shape", "rank", "dtype of the same size", "dtype", "read-only"],
)
def test_a_wrong_out_is_refused_and_untouched(rng, call, spoil):
    x = call.input(rng)
    call.run(x, out=call.run(x))  # A plan made for a good `out` must not let a bad one through.
    out = spoil(marked(call.run(x)))
    before = out.tobytes()
    with pytest.raises((ValueError, TypeError), match=r"\bout\b"):
        call.run(x, out=out)
    assert out.tobytes() == before


@pytest.mark.parametrize("call", [call for call in CALLS if "resize" not in call.name], ids=lambda call: call.name)
def test_a_masked_array_is_refused_except_by_resize(rng, call):
    x = call.input(rng)
    call.run(x)
    with pytest.raises((ValueError, TypeError), match="mask"):
        call.run(np.ma.masked_array(x, x == x.flat[0]))


@every_call
def test_python_objects_are_refused(rng, call):
    with pytest.raises((ValueError, TypeError), match="object"):
        call.run(call.input(rng).astype(object))
