import numpy as np
import pytest

import pyresize as pr
from pyresize._base.forms import Form
from pyresize._core import clear_caches
from pyresize.ops import bound

from ..support import CONVENTIONS, NUMBERS, assert_same, cases, noise, pick, resized_lengths


@pytest.mark.parametrize(("like", "mode"), CONVENTIONS)
def test_a_long_axis_in_pieces_has_the_bytes_of_the_whole(monkeypatch, like, mode):
    calls = []
    for rng in cases(("pieces", like, mode), 12):
        rank = pick(rng, (1, 2))
        shape, size = resized_lengths(rng, rank, 300 // rank, 20)
        x = noise(rng, (*shape, pick(rng, (1, 3, 8))), pick(rng, ("uint8", "uint8", *NUMBERS)))
        options = {"size": size, "axes": range(rank), "like": like, "mode": mode}
        options |= {"box": [(1.5, n - 2) for n in shape]} if rng.random() < 0.3 else {}
        calls.append((x, options, pr.Resize(**options)(x)))
    monkeypatch.setattr(bound, "MOST_TABLE_BYTES", 500)
    monkeypatch.setattr(bound, "PIECE_TABLE_BYTES", 500)
    clear_caches()
    for x, options, whole in calls:
        assert_same(pr.Resize(**options)(x), whole, f"{x.dtype} {x.shape} {options}")


@pytest.mark.parametrize("like", ["pillow", "opencv", "torch", "onnx", "scipy"])
@pytest.mark.parametrize("mode", ["nearest", "linear", "area"])
def test_a_long_signal_has_the_bytes_of_its_short_parts(like, mode):
    """The core plans the whole in pieces, and each part at once."""
    x = np.random.default_rng(0).random((9001, 2), np.float32)
    op = pr.Resize(20_011, like=like, mode=mode, layout="WC")
    crops = [pr.Crop([min(5000, 20_011 - start)], offset=[start], layout="WC") for start in range(0, 20_011, 5000)]
    assert_same(op(x), np.concatenate([pr.Pipeline([op, crop])(x) for crop in crops]))


def long_signals(name, count):
    """Each with an op for which one axis changes."""
    for rng in cases(name, count):
        (like, mode), (length, size) = pick(rng, CONVENTIONS), rng.integers(1, 30_000, 2).tolist()
        layout, channels = pick(rng, ("WC", "CW")), pick(rng, (1, 2, 3, 5, 20))
        x = noise(rng, (length, channels) if layout == "WC" else (channels, length), pick(rng, ("f4", *NUMBERS)))
        edge = pick(rng, (None, None, "mirror", "reflect"))
        yield rng, x, pr.Resize([max(size, 8200 - length)], like=like, mode=mode, layout=layout, edge=edge)


def test_a_signal_that_is_planned_as_it_runs_has_the_bytes_of_its_kept_tables(target):
    deferred = 0
    for rng, x, op in long_signals("deferred", 60):
        x = x[::-1] if rng.random() < 0.2 else x
        bound = op.bind(Form(x.shape, x.dtype))
        kept, once = (np.empty(bound.result.shape, x.dtype) for _ in range(2))
        bound.plan(x, kept).run(x, kept, 1)
        (plan := bound.plan_once(x, once)).run(x, once, pick(rng, (1, 3)))
        assert_same(once, kept, f"{x.dtype} {x.shape} {op}")
        deferred += "plan and run" in plan.explain()[0]
    assert deferred > 25


def test_a_long_signal_is_normalised_as_it_runs():
    x = noise(np.random.default_rng(0), (30_000, 2), "uint8")
    ops = [pr.Resize([20_011], layout="WC"), pr.Normalize([0.3, 0.4], [0.5, 0.6], layout="WC", to="CW")]
    assert_same(pr.Pipeline(ops)(x), ops[1](ops[0](x)))


def test_the_gradient_of_a_long_signal_is_its_transpose():
    for rng, x, op in long_signals("long gradients", 60):
        op, x = op.replace(clip=False), rng.random(x.shape)
        y, gradient = op(x), op.grad(pr.Spec(x.shape, x.dtype))
        dy = rng.random(y.shape)
        first, again = gradient(dy), gradient(dy)
        assert_same(first, again)
        assert np.vdot(x, first) == pytest.approx(np.vdot(y, dy), rel=1e-12), op


@pytest.mark.parametrize(("like", "mode"), [("pillow", "nearest"), ("opencv", "nearest-exact")])
def test_a_far_window_of_a_nearest_resize_has_the_error_that_the_steps_gather(like, mode):
    for rng in cases(("far windows", like), 100):
        source, size = rng.integers(1, 30, 2) * pick(rng, (1, 10, 300, 2000))
        x, start = np.arange(source, dtype=np.int32), rng.integers(size)
        op = pr.Resize([size], like=like, mode=mode)
        assert_same(pr.Pipeline([op, pr.Crop([size - start], offset=[start])])(x), op(x)[start:])
    far = pr.Pipeline([pr.Resize([2**40], like=like, mode=mode), pr.Crop([4], offset=[2**39 - 2])])
    assert far(np.arange(4, dtype=np.int32)).tolist() == [1, 1, 2, 2]
