"""Every CPU target gives the same bytes."""

import numpy as np
import pytest

import pyresize as pr

from ..calls import every_call
from ..support import CONVENTIONS, NUMBERS, TARGETS, assert_close, assert_same, noise, on_all_targets, on_target, pick


def test_a_target_can_be_selected(target):
    assert pr.cpu_target() == target
    assert target in ("avx512", "avx2", "neon", "plain")
    assert "plain" in TARGETS


@pytest.mark.parametrize(("like", "mode"), CONVENTIONS)
def test_resize_at_widths_around_the_vector_lengths(rng, like, mode):
    for width in (1, 3, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 130):
        for dtype in ("uint8", "float32", pick(rng, NUMBERS)):
            other, rows = max(1, round(width * pick(rng, (0.1, 0.5, 0.8, 1.3, 2, 5)))), (3, 15, 16, 17, 33)
            n, m = pick(rng, ((width, other), (other, width)))
            x = noise(rng, (pick(rng, rows), n, pick(rng, (1, 2, 3, 4, 5, 16))), dtype)
            size = (pick(rng, rows), m)
            assert on_all_targets(pr.resize, x, size, like=like, mode=mode, layout="HWC").shape[:2] == size


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "int16", "float32"])
@pytest.mark.parametrize("channels", [1, 2, 3, 4, 19])
def test_halving_in_one_step_has_the_bytes_of_two_passes(rng, dtype, channels):
    for like, mode in (("opencv", "linear"), ("opencv", "area"), ("torch", "area"), ("onnx", "linear")):
        for width in (1, 5, 8, 16, 17, 47, 48, 64, 65, 200):
            x = noise(rng, (2 * pick(rng, (1, 3, 40)), 2 * width, channels), dtype)[:: pick(rng, (1, -1))]
            op = pr.Resize((len(x) // 2, width), like=like, mode=mode, layout="HWC")
            halved = on_all_targets(op.__call__, x)  # the plain target has no such step
            assert_close(halved, x.reshape(-1, 2, width, 2, channels).mean((1, 3), np.float64), 0.5 + 1e-6)
            normalize = pr.Normalize(0.5, 0.25, max_value=255, layout="HWC", to="CHW")
            assert_same(pr.Pipeline([op, normalize])(x), normalize(halved))


@every_call
@pytest.mark.parametrize("channels", [1, 3, 20])
def test_rows_longer_than_a_block_of_columns(rng, call, channels):
    x = call.input(rng, batch=1, height=19, width=6000 // channels + 1, channels=channels)
    with on_target("plain"):
        expected = call.run(x)
    for name in TARGETS:
        with on_target(name):
            assert_same(call.run(x), expected, name)


def test_a_sample_with_no_weight_gets_a_positive_zero(target):
    """These windows end in weights of 0, and which form sums them depends on the target."""
    resize = pr.Resize((7, 9), mode="mks2013", antialias=False, layout="HWC")
    gradient = resize.grad(pr.Spec((6, 81, 4), "float64"))(np.ones((7, 9, 4)))
    assert (gradient == 0).any()
    assert not np.signbit(gradient[gradient == 0]).any()
