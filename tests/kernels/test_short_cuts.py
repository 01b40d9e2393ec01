"""A call gives what its bound op gives, or raises what that raises, whether or not it takes a short cut."""

import numpy as np
import pytest
from PIL import Image

import pyresize as pr
from pyresize._base.forms import NO_FACTS, Facts, Form
from pyresize._core import native
from pyresize._inputs import Known, read
from pyresize.ops.chain import Chain
from pyresize.ops.conventions import COORDINATES, LIKES, MODES
from pyresize.ops.warps.options import usual_codes

from ..support import NUMBERS, PAD_MODES, assert_same, cases, noise, pick

LAYOUTS = ("W", "WC", "NCW", "HW", "HWC", "HWC", "CHW", "NHWC", "NCHW", "DHW", "DHWC", "NCDHW", "WH", "NW")
FLOATS = ("f4", "f4", "f8", "f2")


def rarely(rng, usual, *odd):
    return pick(rng, odd) if rng.random() < 0.06 else usual


def spelled(rng, values):
    return pick(rng, (tuple, tuple, list))(values)


def draw_input(rng, layouts=LAYOUTS):
    """With a layout for the call, and the number of axes that are spatial."""
    layout = pick(rng, layouts)
    x = noise(rng, rng.integers(1, 7, len(layout)), rarely(rng, pick(rng, (*NUMBERS, "u1", "u1")), "bool", ">f4"))
    if rng.random() < 0.15:
        x, layout = Image.fromarray(noise(rng, (5, 6, 4), "u1")).convert(pick(rng, ("RGB", "L", "RGBA", "P"))), "HW"
        return x, rarely(rng, None, "HWC", "CHW"), 2
    stated = rarely(rng, pick(rng, (layout, layout, None)), "HWC", "hw", 3, "", "\ud800")
    x = rarely(rng, x, x[:0], x[::-1], np.asfortranarray(x))
    if rng.random() < 0.2:
        x = Known(x, Facts(pick(rng, (layout, None)), rng.random() < 0.1, pick(rng, ("array", "tensor")), True))
    return x, stated, rarely(rng, len(layout.strip("NC")), len(layout))


def the_long_way(op, x):
    pixels, facts = read(x, "x", op.colours)
    return op.run_once(op.bind(Form(pixels.shape, pixels.dtype, facts)), pixels, None, None)


def takes_short_cut(op, x):
    return op.short_cut.run(*read(x, "x", op.colours), None, None) is not None


def assert_same_outcome(function, make, x, *arguments, **options):
    """Returns the op, if it took its short cut."""
    try:
        expected = the_long_way(op := make(*arguments, **options), x)
    except (TypeError, ValueError) as error:
        for call in (lambda: function(x, *arguments, **options), lambda: make(*arguments, **options)(x)):
            with pytest.raises(type(error)):
                call()
        return None
    note, out = f"{np.shape(read(x)[0])} {op}", np.empty_like(expected)
    for _ in range(2):  # the second call keeps the plan
        assert_same(function(x, *arguments, **options), expected, note)
    assert op(x, out=out) is out
    assert_same(out, expected, note)
    return op if takes_short_cut(op, x) else None


def assert_same_gradient(rng, op, x):
    """Returns whether it took a short cut."""
    if op is None or type(x) is not np.ndarray or getattr(op, "mode", None) == "label":
        return False
    gradient, shape = op.grad(pr.Spec(x.shape, "float32")), op.infer(pr.Spec(x.shape, "float32")).shape
    dy = noise(rng, shape[::-1], pick(rng, FLOATS)).T if rng.random() < 0.3 else noise(rng, shape, pick(rng, FLOATS))
    assert_same(gradient(dy), the_long_way(gradient, dy), repr(gradient))
    with pytest.raises(ValueError, match="dy has shape"):
        gradient(np.zeros((*shape[:-1], shape[-1] + 1), "float32"))
    return takes_short_cut(gradient, dy)


def test_resize():
    taken = gradients = 0
    for rng in cases("short resizes", 3000):
        x, layout, count = draw_input(rng)
        size = spelled(rng, [rarely(rng, int(rng.integers(1, 7)), 0, True, 2.0, 2**70) for _ in range(count)])
        options = {"mode": pick(rng, (*MODES[:5] * 6, *MODES, "bicubic", "label")), "like": pick(rng, LIKES)}
        options |= {"antialias": pick(rng, (None, None, True, False)), "coordinates": rarely(rng, None, *COORDINATES)}
        op = assert_same_outcome(pr.resize, pr.Resize, x, size, layout=layout, **options)
        taken, gradients = taken + bool(op), gradients + assert_same_gradient(rng, op, x)
    assert taken > 800
    assert gradients > 300


def test_no_data_and_labels():
    taken = 0
    for rng in cases("short scenes", 2500):
        (x, layout, count), mode = draw_input(rng), pick(rng, ("area", "linear", "cubic", "nearest", "label", "label"))
        nodata = pick(rng, (0, 3, -1, 255, 0.1, np.nan, np.inf, 1e39, True))
        nodata = rarely(rng, None, 0) if mode == "label" else nodata
        if type(x) is np.ndarray and x.dtype.kind in "iuf":
            x = np.where(rng.random(x.shape) < 0.3, pick(rng, (0, 3, 0.1)), x).astype(x.dtype)
        options = {"mode": mode, "like": pick(rng, LIKES), "layout": layout, "nodata": nodata}
        taken += bool(assert_same_outcome(pr.resize, pr.Resize, x, rng.integers(1, 7, count).tolist(), **options))
    assert taken > 400


def test_pad():
    taken = gradients = 0
    for rng in cases("short pads", 1500):
        (x, layout, count), mode = draw_input(rng), rarely(rng, pick(rng, PAD_MODES), "mean")
        pairs = [
            spelled(rng, [int(rng.integers(9)), rarely(rng, int(rng.integers(3)), -1, True)]) for _ in range(count)
        ]
        widths = rarely(rng, pick(rng, (tuple(pairs), pairs, pairs[0][1], pairs[0])), (), pairs[:1], [1], [1, pairs[0]])
        op = assert_same_outcome(pr.pad, pr.Pad, x, widths, mode, layout=layout)
        taken, gradients = taken + bool(op), gradients + assert_same_gradient(rng, op, x)
    assert taken > 600
    assert gradients > 250


def test_patches():
    taken = gradients = 0
    for rng in cases("short patches", 2000):
        x, layout, count = draw_input(rng)
        kernel, stride = (
            rarely(rng, pick(rng, (int(rng.integers(1, 4)), spelled(rng, rng.integers(1, 4, count).tolist()))), 0, [2])
            for _ in range(2)
        )
        options = {"padding": rarely(rng, pick(rng, ("valid", "same")), "same_lower", 1), "layout": layout}
        options["order"] = rarely(rng, pick(rng, ("hwc", "chw", "unfold")), "whc")
        op = assert_same_outcome(pr.patches, pr.Patches, x, kernel, stride, **options)
        taken, gradients = taken + bool(op), gradients + assert_same_gradient(rng, op, x)
    assert taken > 500
    assert gradients > 200


def test_fold():
    taken = 0
    for rng in cases("short folds", 1500):
        layout, order = pick(rng, LAYOUTS), pick(rng, ("hwc", "chw", "unfold"))
        shape = rng.integers(1, 8, len(layout)).tolist()
        size = [length for length, letter in zip(shape, layout, strict=True) if letter in "DHW"]
        kernel, stride = rng.integers(1, 4, len(size)).tolist(), int(rng.integers(1, 4))
        options = {"padding": pick(rng, ("valid", "same")), "layout": layout, "order": order}
        spec = pr.Patches(kernel, stride, **options).infer(pr.Spec(shape, "float32"))
        x = noise(rng, spec.shape, rarely(rng, pick(rng, FLOATS), "u1", "bool", ">f4"))
        x = rarely(rng, x, x[None], x[..., None], x[..., :-1], x[:, :-1], x.reshape(-1), x.sum())
        options |= {"kernel": rarely(rng, pick(rng, (kernel, kernel[0])), None), "reduce": rarely(rng, "sum", "mean")}
        taken += bool(assert_same_outcome(pr.fold, pr.Fold, x, rarely(rng, size, size[0], [0]), stride, **options))
    assert taken > 300


def test_reducing_gap():
    taken = 0
    for rng in cases("short reductions", 1500):
        x, layout, count = draw_input(rng)
        if type(x) is np.ndarray and x.ndim < 5:
            x = noise(rng, [length * pick(rng, (1, 3, 7)) for length in x.shape], x.dtype)
        options = {"mode": pick(rng, (*MODES[:9], "label")), "like": pick(rng, ("pillow", "pillow-12.2", "torch"))}
        options |= {"reducing_gap": pick(rng, (1, 1.5, 2)), "nodata": rarely(rng, None, 0), "layout": layout}
        taken += bool(assert_same_outcome(pr.resize, pr.Resize, x, rng.integers(1, 5, count).tolist(), **options))
    assert taken > 300


def test_argmax_after_a_resize():
    def make(size, axis, dtype, **options):
        return Chain([pr.Resize(size, **options), pr.ArgMax(axis, dtype=dtype)])

    taken = 0
    for rng in cases("short argmax", 1500):
        x, layout, count = draw_input(rng)
        axis = layout.find("C") if isinstance(layout, str) else -1
        arguments = rng.integers(1, 7, count).tolist(), rarely(rng, axis, 0, 7, -7), pick(rng, ("int64", "uint8"))
        options = {"mode": pick(rng, MODES[:4]), "like": pick(rng, LIKES), "layout": layout}
        outcome = assert_same_outcome(
            lambda x, *given, **named: make(*given, **named)(x), make, x, *arguments, **options
        )
        taken += bool(outcome)
    assert taken > 300
    with pytest.raises(ValueError, match="129 classes"):
        make((2, 2), 0, "int8", layout="CHW")(np.zeros((129, 3, 3), "float32"))


def test_normalize():
    taken = 0
    for rng in cases("short normalize", 2000):
        x, layout, _ = draw_input(rng, ("HW", "HWC", "HWC", "CHW", "NHWC", "NCHW", "WC", "DHWC"))
        shape = read(x)[0].shape
        channels = shape[layout.find("C")] if isinstance(layout, str) and len(layout) == len(shape) else shape[-1]
        mean, std = (
            rarely(rng, pick(rng, (2, 0.3, spelled(rng, rng.random(channels).tolist()))), 0, [], (1, 2), np.nan, 1e39)
            for _ in range(2)
        )
        to = pick(rng, (None, "CHW", "HWC", "NCHW", "NHWC", "CW", "CDHW", "HW"))
        dtype = rarely(rng, pick(rng, ("float32", np.float16, np.dtype("f4"))), "f8", np.dtype(">f4"), float, [])
        options = {"max_value": rarely(rng, pick(rng, (None, 255, 1.5)), 0, -1.0, True), "to": to, "dtype": dtype}
        taken += bool(assert_same_outcome(pr.normalize, pr.Normalize, x, mean, std, layout=layout, **options))
    assert taken > 200


def draw_warp_options(rng):
    options = {"like": pick(rng, ("opencv", "pillow", "torch", "scipy")), "mode": pick(rng, (*MODES[:3], "area"))}
    options["edge"] = pick(rng, ("constant", "constant", "nearest", "mirror", "wrap", "border"))
    return options | {"align_corners": rarely(rng, False, True, 0)}


def test_warp():
    taken = 0
    for rng in cases("short warps", 2000):
        (x, layout, count), options = draw_input(rng, LAYOUTS[3:]), draw_warp_options(rng)
        matrix = np.eye(count + 1)[: pick(rng, (count, count + 1))]
        matrix[:count] += rng.normal(0, 0.3, (count, count + 1))
        matrix = rarely(rng, matrix, matrix[None], matrix * np.nan, matrix * 0, np.asfortranarray(matrix))
        size = rarely(rng, pick(rng, (None, spelled(rng, rng.integers(1, 7, count).tolist()))), (), (2,), (0, 1))
        options |= {"layout": layout, "inverse": rarely(rng, False, True)}
        taken += bool(assert_same_outcome(pr.warp, pr.Warp, x, matrix, size, **options))
    assert taken > 400


def test_sample():
    taken = 0
    for rng in cases("short samples", 2000):
        (x, layout, count), options = draw_input(rng, LAYOUTS[3:]), draw_warp_options(rng)
        size = [*pick(rng, ([], [read(x)[0].shape[0]], [2])), *rng.integers(1, 5, count), count]
        points = rng.uniform(-1, 4, size).astype(pick(rng, FLOATS))
        points = np.moveaxis(points, -1, 0) if options["like"] == "scipy" else points

        def make(points, **options):
            return pr.Sample(**options).op_for(None, points)

        assert_same_outcome(pr.sample, make, x, points, layout=layout, **options)
        codes = usual_codes(*options.values(), False)
        taken += native.sample_cut(codes, points, layout).run(x, NO_FACTS, None, None) is not None
    assert taken > 80


def test_sums_that_overflow_are_left_to_the_op():
    x = np.full((8, 8), 3.3e38, np.float32)
    op = pr.Resize((11, 11), mode="cubic", like="torch")
    assert not takes_short_cut(op, x)
    assert takes_short_cut(op, x / 2)
    assert np.isfinite(op(x)).all()


def test_overlap_is_what_numpy_finds():
    memory = np.zeros((12, 12), np.int16)
    for rng in cases("overlap", 500):
        first, second = (
            memory[tuple([slice(*rng.integers(0, 12, 2), pick(rng, (1, -1, 2))) for _ in range(2)])] for _ in range(2)
        )
        assert native.may_overlap(first, second) == np.may_share_memory(first, second)
