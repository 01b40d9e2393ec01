"""Windows of many thousands of samples are summed without a table, and give the table's bytes."""

import sys

import numpy as np
import pytest

import pyresize as pr

from ..pillow_reference import pillow_resize
from ..processes import printed_by
from ..support import assert_same, cases, noise, pick

OPTIONS = [
    *({"like": like, "mode": "area"} for like in ("pillow", "opencv", "torch", "tensorflow", "onnx")),
    *({"like": "pillow", "mode": mode} for mode in ("linear", "box", "lanczos")),
    *({"like": like, "mode": "cubic", "antialias": True} for like in ("torch", "tensorflow", "onnx")),
    *({"like": "onnx", "mode": "cubic", "antialias": True, "edge": edge} for edge in ("mirror", "reflect")),
    {"like": "pillow", "mode": "linear", "alpha": True},
]


@pytest.mark.parametrize("options", OPTIONS, ids=lambda options: "-".join(map(str, options.values())))
def test_the_bytes_are_those_of_the_table(options):
    """A batch of many copies is planned with a table."""
    for rng in cases(("long windows", options), 5):
        outputs, short = pick(rng, (1, 1, 2)), pick(rng, (1, 3, 4))
        shape, size = [int(rng.integers(33_000, 36_000)) * outputs, short], [outputs, pick(rng, (short, 2, 5))]
        order = pick(rng, (1, -1))
        channels = 2 if "alpha" in options else pick(rng, (1, 2))
        x = noise(rng, (1, *shape[::order], channels), pick(rng, ("uint8", "uint8", "float32", "uint16", "float64")))
        op = pr.Resize(size[::order], layout="NHWC", **options)
        copies = 450 // (max(short, size[1]) * channels) + 1
        assert_same(op(x), op(np.broadcast_to(x, (copies, *x.shape[1:])))[:1], (op, x.shape, x.dtype))


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
@pytest.mark.parametrize(("shape", "size"), [((3, 70_001), (2, 2)), ((70_001, 3), (2, 5))])
def test_they_are_pillows(rng, shape, size, dtype):
    x = noise(rng, (*shape, 1), dtype)
    expected = pillow_resize(x, size, "cubic")
    np.testing.assert_allclose(pr.resize(x, size, mode="cubic", layout="HWC"), expected, rtol=2e-7)


@pytest.mark.large
@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak in Linux's unit")
@pytest.mark.parametrize("options", [{"mode": "area"}, {"mode": "area", "like": "opencv"}, {"mode": "lanczos"}])
def test_twenty_million_samples_to_one_take_a_few_megabytes(options):
    code = f"""
import resource, numpy as np, pyresize as pr
x = np.full(20_000_000, 0.25, np.float32)
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(pr.resize(x, 1, **{options})[0], (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024)
"""
    value, megabytes = map(float, printed_by(code).split())
    assert value == pytest.approx(0.25)
    assert megabytes < 4
