import numpy as np
import pytest

import pyresize as pr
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


@pytest.mark.parametrize(("like", "mode"), [("pillow", "nearest"), ("opencv", "nearest-exact")])
def test_a_far_window_of_a_nearest_resize_has_the_error_that_the_steps_gather(like, mode):
    for rng in cases(("far windows", like), 100):
        source, size = rng.integers(1, 30, 2) * pick(rng, (1, 10, 300))
        x, start = np.arange(source, dtype=np.int32), rng.integers(size)
        op = pr.Resize([size], like=like, mode=mode)
        assert_same(pr.Pipeline([op, pr.Crop([size - start], offset=[start])])(x), op(x)[start:])
    far = pr.Pipeline([pr.Resize([2**40], like=like, mode=mode), pr.Crop([4], offset=[2**39 - 2])])
    assert far(np.arange(4, dtype=np.int32)).tolist() == [1, 1, 2, 2]
