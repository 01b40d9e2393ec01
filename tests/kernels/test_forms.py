"""Each kernel form is reached by an ordinary call, and the costs that choose among them never change the bytes."""

import importlib

import numpy as np
import pytest

import pyresize as pr
from pyresize._core import native

from ..support import assert_same, cases, noise, pick

ENLARGE, SHRINK = pr.Resize((90, 400), layout="HWC"), pr.Resize((64, 20), mode="lanczos", layout="HWC")
LIKE_ONNX = {"like": "onnx", "layout": "NHW"}
CALLS = {  # the op, and its input's shape and dtype
    "paired across, integers": (ENLARGE, (2, 100, 3), "uint8"),
    "windowed across, integers": (ENLARGE.replace(like="opencv", mode="cubic"), (2, 100, 3), "uint8"),
    "windowed across, float32": (ENLARGE, (2, 100, 1), "float16"),
    "windowed across, float32 from integers": (ENLARGE.replace(like="onnx"), (2, 100, 1), "int16"),
    "windowed across, float64": (ENLARGE, (1, 100, 1), "float64"),
    "transposed across, integers": (SHRINK, (64, 600, 3), "uint8"),
    "transposed across, float32": (SHRINK, (64, 600, 1), "float16"),
    "transposed across, float64": (SHRINK, (64, 600, 1), "float64"),
    "channels across, integers": (ENLARGE, (9, 9, 32), "uint8"),
    "channels across, float32": (ENLARGE, (9, 9, 32), "float16"),
    "channels across, float64": (ENLARGE, (9, 9, 32), "float64"),
    "pixelwise across, integers": (pr.Resize(9, mode="cubic", layout="WC"), (100, 3), "uint8"),
    "pixelwise across, float32": (pr.Resize(9, layout="WC"), (100, 3), "float16"),
    "pixelwise across, float64": (pr.Resize(9, layout="NWC"), (1, 100, 1), "float64"),
    "small planes, float32": (pr.Resize((5, 5), **LIKE_ONNX), (64, 4, 4), "float32"),
    "small planes, float64": (pr.Resize((5, 5), **LIKE_ONNX), (64, 4, 4), "float64"),
    "means of 2x2 pixels": (pr.Resize((5, 40), like="opencv"), (10, 80, 3), "uint8"),
    "down, bytes": (ENLARGE, (64, 100, 3), "uint8"),
    "down, int32": (ENLARGE.replace(like="opencv", mode="cubic"), (64, 100, 3), "uint8"),
    "down, high halves": (ENLARGE.replace(like="opencv"), (64, 100, 3), "uint8"),
    "down, float32": (ENLARGE, (64, 100, 3), "float16"),
    "down, float64": (ENLARGE, (64, 100, 3), "float64"),
    "copy of cells": (pr.Crop((50, 50), layout="HWC"), (64, 100, 3), "uint8"),
    "repeated copy": (pr.Pad(200, layout="HWC"), (64, 100, 3), "uint8"),
    "framed copy": (pr.Pad(1, layout="HWC"), (8, 100, 3), "uint8"),
    "permuted copy": (ENLARGE.replace(mode="nearest"), (64, 100, 3), "uint8"),
    "transposed copy": (pr.Normalize(0, 1, max_value=1, layout="HWC", to="CHW"), (9, 100, 32), "float32"),
    "convert": (ENLARGE, (64, 100, 3), "int32"),
    "swap bytes": (ENLARGE, (64, 100, 3), ">u2"),
    "rescale": (pr.Resize((10, 10), like="opencv", mode="area", layout="HWC"), (30, 30, 3), "uint8"),
    "premultiply": (ENLARGE.replace(alpha=True), (64, 100, 4), "uint8"),
    "unpremultiply": (ENLARGE.replace(alpha=True), (64, 100, 4), "uint8"),
    "normalize": (pr.Normalize(0.5, 0.5, layout="HWC"), (64, 100, 3), "uint8"),
    "tiles": (pr.Resize((40, 90_000), layout="HWC"), (30, 20_000, 3), "uint8"),
    "slabs": (pr.Resize((20, 90, 90), layout="DHW"), (30, 70, 70), "float32"),
    "stage": (pr.Patches(3, padding="same", layout="CHW"), (3, 40, 40), "float32"),
    "groups of planes": (pr.Fold((6, 6), layout="NHWC"), (40, 4, 4, 3, 3, 1), "float32"),
    "bands by phase": (pr.Fold((9, 9), 2, kernel=3, layout="CHW", order="unfold"), (9, 16), "float32"),
    "in blocks": (pr.Resize(1, mode="area", axes=0), (100_000,), "float32"),
}
NEED_VECTORS = ("windowed across, float32 from integers", "means of 2x2 pixels")


def kernels(target):
    return importlib.import_module(f"pyresize._kernels.{target}")


def test_every_form_has_a_call(target):
    assert set(kernels(target).form_names()) <= set(CALLS)


@pytest.mark.parametrize("form", CALLS)
def test_each_form_is_reached(target, form, capsys):
    op, shape, dtype = CALLS[form]
    pr.explain(op, np.zeros(shape, dtype))
    printed = capsys.readouterr().out
    assert f" {form}" in printed or (target == "plain" and form in NEED_VECTORS)
    assert "KiB of scratch" in printed


def test_no_cost_changes_the_bytes(target):
    module = kernels(target)
    costs = module.get_costs()
    try:
        for rng in cases("costs", 100):
            x = noise(rng, (*rng.integers(5, 150, 2), pick(rng, (1, 3))), pick(rng, ("uint8", "float32", "float64")))
            like, mode = pick(rng, ("pillow", "torch", "onnx")), pick(rng, ("nearest", "linear", "cubic"))
            op = pr.Resize(rng.integers(5, 150, 2).tolist(), like=like, mode=mode, layout="HWC")
            expected = op(x)
            module.set_costs({name: value * 30 ** rng.uniform(-1, 1) for name, value in costs.items()})
            native.clear_caches()
            assert_same(op(x), expected)
    finally:
        module.set_costs(costs)
        native.clear_caches()
