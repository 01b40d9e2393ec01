"""A function gives what its op gives, or raises what it raises, whether or not the call takes a short cut."""

import numpy as np
import pytest
from PIL import Image

import pyresize as pr
from pyresize.ops.conventions import LIKES, MODES
from pyresize.ops.short_cuts import short_cuts

from ..support import NUMBERS, PAD_MODES, assert_same, cases, noise, pick

LAYOUTS = ("W", "WC", "NCW", "HW", "HWC", "HWC", "CHW", "NHWC", "NCHW", "DHW", "DHWC", "NCDHW", "WH")


def rarely(rng, usual, *odd):
    return pick(rng, odd) if rng.random() < 0.06 else usual


def draw_input(rng):
    """With a layout for the call, and the number of axes that are spatial."""
    layout = pick(rng, LAYOUTS)
    x = noise(rng, rng.integers(1, 7, len(layout)), rarely(rng, pick(rng, (*NUMBERS, "u1", "u1")), "bool", ">f4"))
    if rng.random() < 0.15:
        x, layout = Image.fromarray(noise(rng, (5, 6, 4), "u1")).convert(pick(rng, ("RGB", "L", "RGBA", "P"))), "HW"
        return x, rarely(rng, None, "HWC", "CHW"), 2
    stated = rarely(rng, pick(rng, (layout, None)), "HWC", "hw", 3)
    return rarely(rng, x, x[:0], x[::-1]), stated, pick(rng, (len(layout.strip("NC")), len(layout.strip("NC")), x.ndim))


def assert_same_outcome(function, op, x, *arguments, **options):
    try:
        expected = op(*arguments, **options)(x)
    except (TypeError, ValueError) as error:
        with pytest.raises(type(error)):
            function(x, *arguments, **options)
    else:
        for _ in range(2):
            assert_same(function(x, *arguments, **options), expected, f"{np.shape(x)} {arguments} {options}")


def test_resize():
    taken = 0
    for rng in cases("short resizes", 3000):
        x, layout, count = draw_input(rng)
        size = tuple([rarely(rng, int(rng.integers(1, 7)), 0, True, 2.0) for _ in range(count)])
        mode, like = pick(rng, (*MODES[:5] * 6, *MODES, "bicubic", "label")), pick(rng, LIKES)
        antialias = pick(rng, (None, None, True, False))
        assert_same_outcome(pr.resize, pr.Resize, x, size, mode=mode, like=like, layout=layout, antialias=antialias)
        taken += short_cuts.resize(x, size, mode, like, layout, antialias, None) is not None
    assert taken > 800


def test_pad():
    taken = 0
    for rng in cases("short pads", 1500):
        (x, layout, count), mode = draw_input(rng), rarely(rng, pick(rng, PAD_MODES), "mean")
        pairs = tuple([(int(rng.integers(9)), rarely(rng, int(rng.integers(3)), -1, True)) for _ in range(count)])
        widths = rarely(rng, pick(rng, (pairs, pairs, pairs[0][1])), pairs[0], (), pairs[:1])
        assert_same_outcome(pr.pad, pr.Pad, x, widths, mode, layout=layout)
        taken += short_cuts.pad(x, widths, mode, layout, None) is not None
    assert taken > 600
