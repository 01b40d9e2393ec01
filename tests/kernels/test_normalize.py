import numpy as np
import pytest

import pyresize as pr

from .. import oracle
from ..support import NUMBERS, cases, expect, length, noise, pick, to_layout

MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
every_result_dtype = pytest.mark.parametrize("result", ["float32", "float16"])


@every_result_dtype
@pytest.mark.parametrize("width", [16, 64, 256])
def test_every_byte_has_numpys_bits(result, width):
    """The rows do not join, and longer ones are worth a quicker division."""
    x = np.arange(256, dtype=np.uint8).repeat(3).reshape(-1, width, 3)[::-1]
    for rng in cases("normalize constants", 100):
        mean, std = pick(rng, [(MEAN, STD), *[(rng.random(3).tolist(), (rng.random(3) + 0.01).tolist())] * 9])
        expected = oracle.normalize(x, mean, std, 255).astype(result)
        expect(expected, pr.normalize, x, mean, std, dtype=result)
        expect(expected.transpose(2, 0, 1), pr.normalize, x, mean, std, dtype=result, to="CHW")


@every_result_dtype
@pytest.mark.parametrize("dtype", NUMBERS)
def test_any_dtype_channel_count_and_change_of_layout(dtype, result):
    for rng in cases(("normalize", dtype, result), 40):
        letters = pick(rng, ("HWC", "NHWC", "NDHWC", "WC"))
        channels = pick(rng, (1, 2, 3, 3, 4, 5, 16, 70))
        x = noise(rng, [*(length(rng, 70 if axis == "W" else 6) for axis in letters[:-1]), channels], dtype)
        mean, std = rng.random(channels).tolist(), (rng.random(channels) + 0.1).tolist()
        max_value = pick(rng, (1, 255)) if x.dtype.kind == "f" else int(np.iinfo(dtype).max)
        usual = (letters, letters[:-1].replace("N", "NC") if "N" in letters else "C" + letters[:-1])
        layout, to = (pick(rng, (*usual, "".join(rng.permutation(list(letters))))) for _ in range(2))
        expected = to_layout(oracle.normalize(x, mean, std, max_value).astype(result), letters, to)
        options = {"max_value": max_value, "layout": layout, "to": to, "dtype": result}
        expect(expected, pr.normalize, to_layout(x, letters, layout), mean, std, **options)


def test_one_mean_and_std_serve_every_channel(rng):
    x = noise(rng, (5, 6, 3), "uint8")
    expect(oracle.normalize(x, 0.5, 0.25, 255), pr.normalize, x, 0.5, 0.25)
    expect(oracle.normalize(x[..., 0], 0.5, 0.25, 255), pr.normalize, x[..., 0], 0.5, 0.25, layout="HW")


def test_the_layout_is_kept_unless_a_new_one_is_asked_for(rng):
    x = noise(rng, (2, 5, 6, 3), "uint8")
    expected = oracle.normalize(x, MEAN, STD, 255).transpose(0, 3, 1, 2)
    expect(expected, pr.normalize, to_layout(x, "NHWC", "NCHW"), MEAN, STD, layout="NCHW")
    expect(expected, pr.normalize, x, MEAN, STD, to="NCHW")


def test_float16_results_round_as_numpy_does_at_ties_and_at_both_ends():
    halves = np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(np.float32)
    ties = (halves[:-1] + halves[1:]) / 2
    x = np.concatenate([halves, ties, np.nextafter(ties, 0), np.nextafter(ties, 1e9), [65519, 65520, 1e9, np.inf]])
    x = np.stack([x, -x], -1).astype(np.float32)
    with np.errstate(over="ignore"):
        expected = x.astype(np.float16)
    expect(expected, pr.normalize, x, 0, 1, max_value=1, dtype="float16")


def test_nan_stays_in_its_own_sample(target):
    x = np.ones((4, 30, 3), np.float32)
    x[2, 17, 1] = np.nan
    assert np.argwhere(np.isnan(pr.normalize(x, MEAN, STD, max_value=1, to="CHW"))).tolist() == [[1, 2, 17]]
