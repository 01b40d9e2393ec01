import numpy as np
import pytest

import pyresize as pr

from ..pillow_reference import arm_rounding, expect_pillows_bytes, pillow_resize
from ..support import MODES, cases, expect, noise, pick, resized_lengths, to_layout

FILTERS = [mode for mode in MODES["pillow"] if mode != "area"]
every_filter = pytest.mark.parametrize("mode", FILTERS)


@every_filter
def test_uint8_has_pillows_bytes(mode):
    for rng in cases(("pillow", mode), 300):
        expect_pillows_bytes(rng, mode, "pillow", channels=pick(rng, (1, 2, 3, 4)))


@every_filter
@pytest.mark.parametrize("dtype", ["uint16", "int32", "float32"])
def test_wider_types_have_pillows_bytes(dtype, mode):
    for rng in cases(("pillow", mode, dtype), 40):
        expect_pillows_bytes(rng, mode, "pillow", dtype, longest=200)


@every_filter
def test_alpha_is_premultiplied_as_pillow_does(mode):
    for rng in cases(("pillow alpha", mode), 40):
        expect_pillows_bytes(rng, mode, "pillow", channels=pick(rng, (2, 4)), longest=150, alpha=True)


def test_alpha_is_right_for_every_pair_of_value_and_opacity():
    x = np.stack(np.indices((256, 256), np.uint8), -1)
    expect(pillow_resize(x, (512, 256), "box", alpha=True), pr.resize, x, (512, 256), mode="box", alpha=True)


@pytest.mark.parametrize("layout", ["NHWC", "NCHW", "HWNC", "CHNW"])
@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
def test_each_plane_of_a_batch_is_what_pillow_gives_it(layout, dtype):
    for rng in cases(("pillow planes", layout, dtype), 20):
        (shape, size), mode = resized_lengths(rng, 2, 70), pick(rng, FILTERS)
        x = noise(rng, (2, pick(rng, (1, 3, 5, 16, 33)), *shape), dtype)
        planes = np.array([[pillow_resize(p[..., None], size, mode)[..., 0] for p in image] for image in x])
        expected = to_layout(planes, "NCHW", layout)
        options = {"mode": mode, "layout": layout, "tolerance": arm_rounding(expected, mode)}
        expect(expected, pr.resize, to_layout(x, "NCHW", layout), size, **options)


@every_filter
def test_a_signal_is_an_image_of_one_row(mode):
    for rng in cases(("pillow signal", mode), 15):
        (n,), (m,) = resized_lengths(rng, 1, 20_000)
        x = noise(rng, (n,), "uint8")
        expect(pillow_resize(x[None, :, None], (1, m), mode).ravel(), pr.resize, x, m, mode=mode)


@pytest.mark.parametrize(
    ("shape", "size"),
    [
        ((1080, 1920), (224, 224)),
        ((3000, 40), (7, 33)),  # Windows of thousands of taps, on each axis.
        ((40, 9000), (33, 5)),
        ((3, 5), (700, 900)),
        ((60, 60), (40, 50)),  # The last size that goes horizontally first,
        ((60, 60), (39, 50)),  # and the first that goes vertically first.
    ],
)
@pytest.mark.parametrize("mode", ["linear", "lanczos"])
def test_far_ratios_and_both_pass_orders(rng, shape, size, mode):
    x = noise(rng, (*shape, 3), "uint8")
    expect(pillow_resize(x, size, mode), pr.resize, x, size, mode=mode)


@every_filter
def test_black_and_white_noise_saturates_as_in_pillow(rng, mode):
    x = noise(rng, (50, 70, 3), "bool") * np.uint8(255)
    for size in ((120, 161), (41, 55)):
        expect(pillow_resize(x, size, mode), pr.resize, x, size, mode=mode)
