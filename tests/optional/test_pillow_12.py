"""Needs Pillow 12.1 or older, ahead of the current one:

pip install --target build/pillow-12 pillow==12.1.1
PYTHONPATH=build/pillow-12 python -m pytest tests/optional/test_pillow_12.py
"""

import PIL
import pytest

from ..pillow_reference import expect_pillows_bytes
from ..support import cases, pick

every_filter = pytest.mark.parametrize("mode", ["nearest", "box", "linear", "hamming", "cubic", "lanczos"])


@pytest.fixture(autouse=True)
def old_pillow():
    assert tuple(map(int, PIL.__version__.split(".")[:2])) <= (12, 1), __doc__


@every_filter
def test_uint8_has_the_old_bytes(mode):
    for rng in cases(("pillow-12", mode), 350):
        expect_pillows_bytes(rng, mode, "pillow-12", channels=pick(rng, (1, 2, 3, 4)))


# uint16 is left out: these versions clip its two bytes separately, which is a defect.
@every_filter
@pytest.mark.parametrize("dtype", ["int32", "float32"])
def test_wider_types_have_the_old_bytes(dtype, mode):
    for rng in cases(("pillow-12", mode, dtype), 40):
        expect_pillows_bytes(rng, mode, "pillow-12", dtype, longest=200)


@every_filter
def test_alpha_has_the_old_bytes(mode):
    for rng in cases(("pillow-12 alpha", mode), 40):
        expect_pillows_bytes(rng, mode, "pillow-12", channels=pick(rng, (2, 4)), longest=150, alpha=True)
