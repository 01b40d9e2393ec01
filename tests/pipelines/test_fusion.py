import tracemalloc

import numpy as np
import pytest
from PIL import Image

import pyresize as pr
from pyresize.ops import bound

from .. import draw_ops
from ..support import assert_same, cases, length, noise, pick

MEAN, STD = (0.4, 0.5, 0.6), (0.2, 0.3, 0.25)


def one_by_one(ops, x):
    for op in ops:
        x = op(x)
    return x


def draw_chain(rng):
    layout = pick(rng, ("HWC", "HWC", "NHWC", "CHW"))
    sizes = {"N": 2, "C": pick(rng, (1, 3, 3, 4, 17)), "H": length(rng, 70), "W": length(rng, 70)}
    x = y = noise(rng, [sizes[letter] for letter in layout], pick(rng, ("u1", "u1", "u1", "f4", "i2", ">u2", "f2")))
    ops = []
    for _ in range(rng.integers(2, 6)):
        draw = pick(rng, (draw_ops.resize, draw_ops.resize, draw_ops.crop, draw_ops.pad, draw_ops.normalize))
        op = draw(rng, layout, y.shape)
        if rng.random() < 0.05 and y.shape[layout.index("C")] > 1:
            op = pr.Pad((1, -1), pick(rng, ("wrap", "constant")), axes=layout.index("C"))
        elif draw is draw_ops.normalize:
            op, layout = op.replace(dtype=pick(rng, ("f4", "f4", "f2")), max_value=65535), op.to
        elif draw is draw_ops.resize and layout[-1] == "C" and y.shape[-1] == 4 and y.dtype.kind == "u":
            op = op.replace(alpha=True)
        ops.append(op)
        y = op(y)
    return x, [*ops, draw_ops.patches(rng, layout, y.shape)] if rng.random() < 0.25 else ops


@pytest.mark.parametrize("strip_bytes", [bound.STRIP_BYTES, 1000])
def test_a_fused_pass_has_the_bytes_of_its_stages(monkeypatch, strip_bytes):
    monkeypatch.setattr(bound, "STRIP_BYTES", strip_bytes)
    for rng in cases(("fusion", strip_bytes), 1500):
        x, ops = draw_chain(rng)
        assert_same(pr.Pipeline(ops)(x), one_by_one(ops, x), f"{x.dtype}{x.shape} {ops}")


@pytest.mark.parametrize(
    "ops",
    [
        [pr.Resize(pr.Shortest(3000)), pr.Crop((224, 224)), pr.Normalize(MEAN, STD, to="CHW")],
        [pr.Pad(((500, 500), (0, 0), (0, 0)), "reflect"), pr.Resize((100, 100))],
        [pr.Normalize(MEAN, STD), pr.Resize((1500, 1500)), pr.Pad(5, "edge", layout="HWC")],
        [pr.Resize((1600, 1600)), pr.Normalize(MEAN, STD), pr.Patches(16, 16)],
    ],
    ids=["crop", "pad first", "normalize first", "patches"],
)
def test_there_is_no_full_size_temporary(rng, ops):
    x, pipeline = noise(rng, (2000, 3000, 3), "uint8"), pr.Pipeline(ops)
    tracemalloc.start()
    result = pipeline(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak - result.nbytes < 3 * bound.STRIP_BYTES
    assert_same(result, one_by_one(ops, x))


def test_printing_shows_what_was_fused():
    text = str(pr.Pipeline([pr.Resize((4, 4)), pr.Pipeline([pr.Pad(1)]), np.sqrt, pr.Crop((2, 2))]))
    assert [line.strip().partition("(")[0] for line in text.splitlines()[1:]] == [
        *("0: fused into one pass", "Resize", "Pad", "1: sqrt", "2: Crop")
    ]


def test_a_box_and_a_flip_may_change_on_each_call():
    pipeline = pr.Pipeline([pr.Resize((24, 20)), pr.Normalize(MEAN, STD, to="CHW")])
    for rng in cases("boxes", 50):
        x, flip = noise(rng, (40, 50, 3), "uint8"), bool(rng.integers(2))
        (top, bottom), (left, right) = box = [sorted(rng.choice(n + 1, 2, replace=False)) for n in (40, 50)]
        cut = Image.fromarray(x).crop((left, top, right, bottom))
        cut = cut.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if flip else cut
        expected = pr.normalize(cut.resize((20, 24), Image.Resampling.BILINEAR), MEAN, STD, to="CHW")
        assert_same(pipeline(x, box=box, flip=flip), expected)
    with pytest.raises(ValueError, match=r"box has \(0, 41\)"):
        pipeline(x, box=((0, 41), (0, 5)))


def test_an_rgba_image_keeps_its_alpha(rng):
    image, ops = Image.fromarray(noise(rng, (20, 30, 4), "uint8")), [pr.Resize((9, 9)), pr.Crop((5, 5))]
    assert_same(pr.Pipeline(ops)(image), one_by_one(ops, image))
    assert_same(pr.Pipeline(ops)(image, box=((2, 18), (0, 25))), one_by_one(ops, image.crop((0, 2, 25, 18))))


def test_out_is_checked_and_may_overlap(rng):
    x, ops = noise(rng, (12, 12), "float32"), [pr.Resize((6, 6)), pr.Pad(3, "reflect")]
    expected = one_by_one(ops, x)
    with pytest.raises(ValueError, match="out has dtype"):
        pr.Pipeline(ops)(x, out=np.empty((12, 12)))
    assert pr.Pipeline(ops)(x, out=x) is x
    assert_same(x, expected)


def test_a_pipeline_that_has_seen_one_size_is_right_on_others():
    compared = 0
    for rng in cases("other sizes", 600):
        x, ops = draw_chain(rng)
        pipeline = pr.Pipeline(ops)
        pipeline(x)
        for _ in range(3):
            other = noise(rng, [n + int(rng.integers(-n // 3, 9)) * (rng.random() < 0.5) for n in x.shape], x.dtype)
            try:
                expected = one_by_one(ops, other)
            except ValueError:
                with pytest.raises(ValueError):
                    pipeline(other)
                continue
            assert_same(pipeline(other), expected, f"{x.shape} then {other.shape}: {ops}")
            compared += 1
    assert compared > 900
