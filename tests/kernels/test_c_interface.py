import ctypes
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pyresize as pr
from benchmarks.c_interface import ENUMS, OPTIONS, Layout, Plan, PlanError, api, constant, filled
from pyresize.ops.conventions import LIKES, MODES_OF

from ..support import cases, noise, pick

INVALID, UNSUPPORTED = 1, 2


def through_c(operation, source, expected, parts=1, **options):
    result = np.full_like(expected, 77)
    plan = Plan(operation, source, result, **options)
    with ThreadPoolExecutor(2) as pool:
        assert not any(pool.map(lambda part: plan.run(source, result, part, parts), reversed(range(parts))))
    return result


@pytest.mark.parametrize("like", LIKES)
@pytest.mark.parametrize("parts", [1, 3, 1000])
def test_resize_and_its_gradient_have_pythons_bytes_in_any_number_of_parts(like, parts, rng):
    for mode in MODES_OF[like] if parts < 1000 else ["cubic"]:
        op = pr.Resize(scale=(0.7, 1.6), mode=mode, like=like, layout="NHWC", clip=False)
        options = {
            "axis_count": 2,
            "axes": [1, 2],
            "like": constant("like", like),
            "mode": constant("mode", mode),
            "scales": op.scale,
        }
        x = noise(rng, (2, 30, 41, 3), "uint8")[:, ::-1, :, ::-1]
        np.testing.assert_array_equal(through_c("resize", x, op(x), parts, **options), op(x))
        dy = noise(rng, op(x).shape, "float32")
        dx = op.grad(pr.Spec(x.shape, "float32"))(dy)
        np.testing.assert_array_equal(through_c("resize", dy, dx, parts, gradient=1, **options), dx)


def test_a_box_extrapolates_with_the_fill(rng):
    x = noise(rng, (9, 9), "int16")
    expected = pr.resize(x, (7, 8), like="onnx", coordinates="tf_crop_and_resize", box=((-2, 6), (3, 14)), fill=-5)
    result = through_c(
        "resize", x, expected, 2, axis_count=2, axes=[0, 1], like=constant("like", "onnx"), box=[-2, 6, 3, 14],
        coordinates=constant("coordinates", "tf_crop_and_resize"), fill=np.int16(-5).tobytes(),
    )  # fmt: skip
    np.testing.assert_array_equal(result, expected)


def test_pad_patches_and_normalize_have_pythons_bytes(rng):
    x = noise(rng, (20, 31, 3), "uint8")
    fill = {"fill": bytes([1, 2, 3]), "fill_per_channel": 1}
    padded = pr.pad(x, ((2, -3), (-1, 4), (0, 0)), fill=(1, 2, 3))
    np.testing.assert_array_equal(through_c("pad", x, padded, 3, before=[2, -1, 0], fill_axis=2, **fill), padded)
    wide = x.astype(np.int64)
    reflected = np.pad(wide, 5, "reflect")
    mode = constant("pad_mode", "pad_reflect")
    np.testing.assert_array_equal(through_c("pad", wide, reflected, 3, mode=mode, before=[5, 5, 5]), reflected)
    patches = pr.patches(x, (3, 2), (2, 1), padding=((1, 1), (2, 0)), dilation=(1, 2), fill=(1, 2, 3))
    options = {"spatial_rank": 2, "stride": [2, 1], "dilation": [1, 2], "before": [1, 2]}
    np.testing.assert_array_equal(through_c("patches", x, patches, 4, **options, **fill), patches)
    constants = {"mean": [0.4, 0.5, 0.6], "std": [0.2, 0.3, 0.4]}
    planes = pr.normalize(x, **constants, to="CHW").transpose(1, 2, 0)
    np.testing.assert_array_equal(
        through_c("normalize", x, planes, 2, channel_axis=2, max_value=255, **constants), planes
    )


def test_an_older_and_shorter_struct_gets_the_defaults(rng):
    x = noise(rng, (9, 12), "uint8")
    older = OPTIONS["resize"].like.offset
    result = through_c("resize", x, np.empty((5, 5), np.uint8), axis_count=2, axes=[0, 1], mode=99, struct_size=older)
    np.testing.assert_array_equal(result, pr.resize(x, (5, 5)))


@pytest.mark.parametrize(
    ("operation", "dtype", "options", "status", "words"),
    [
        ("resize", "uint8", {"axis_count": 2, "axes": [1, 0]}, INVALID, "ascend"),
        ("resize", "uint8", {"axis_count": 1, "axes": [0]}, INVALID, "axis 1 is not resized"),
        ("resize", "uint8", {"axis_count": 2, "axes": [0, 1], "mode": 99}, INVALID, "mode is 0x63"),
        ("resize", "uint8", {"axis_count": 2, "axes": [0, 1], "mode": -32}, INVALID, "mode is -0x20"),
        ("resize", "uint8", {"axis_count": 2, "axes": [0, 1], "box": [0, 9, 0, 4]}, INVALID, "box"),
        ("resize", "int64", {"axis_count": 2, "axes": [0, 1]}, UNSUPPORTED, "nearest"),
        ("resize", "uint8", {"struct_size": 0}, INVALID, "struct_size"),
        ("pad", "uint8", {"before": [-9, 0], "mode": constant("pad_mode", "pad_edge")}, INVALID, "crop"),
        ("patches", "uint8", {"spatial_rank": 1}, INVALID, "rank"),
        ("normalize", "uint8", {}, INVALID, "mean"),
    ],
)
def test_errors_are_codes_with_messages_even_on_other_threads(operation, dtype, options, status, words):
    with ThreadPoolExecutor(1) as pool, pytest.raises(PlanError, match=words) as caught:
        pool.submit(Plan, operation, np.zeros((4, 4), dtype), np.zeros((6, 6), dtype), **options).result()
    assert caught.value.args[0] == status
    assert api.status_message(status) != api.status_message(0)


def test_a_part_out_of_range_writes_nothing():
    x, result = np.ones((4, 4), np.uint8), np.zeros((6, 6), np.uint8)
    plan = Plan("pad", x, result, before=[1, 1])
    assert [plan.run(x, result, *split) for split in [(2, 2), (-1, 2), (0, 0)]] == [INVALID] * 3
    assert not result.any()


def test_a_layout_without_strides_is_in_c_order(rng):
    x, result = noise(rng, (5, 7), "uint8"), np.empty((7, 9), np.uint8)
    layouts = [filled(Layout, dtype=constant("dtype", "uint8"), rank=2, shape=array.shape) for array in (x, result)]
    Plan("pad", *layouts, before=[1, 1]).run(x, result)
    np.testing.assert_array_equal(result, np.pad(x, 1))


KIND_OF_FIELD = {name: name for name in ("like", "mode", "coordinates", "nearest_mode", "edge")}
KIND_OF_FIELD |= dict.fromkeys(("antialias", "exclude_outside", "alpha", "gradient"), "switch")


@pytest.mark.parametrize("field", KIND_OF_FIELD)
def test_a_constant_of_another_enum_is_refused(field):
    x, result = np.zeros((4, 4, 4), np.float32), np.zeros((6, 6, 4), np.float32)
    for kind in ENUMS.keys() - {KIND_OF_FIELD[field], "status"}:
        for value in filter(None, ENUMS[kind].values()):
            with pytest.raises(PlanError, match=f"{field} is {value:#x}"):
                Plan("resize", x, result, axis_count=2, axes=[0, 1], **{field: value})


@pytest.mark.parametrize("name", ["antialias", "alpha"])
def test_1_means_on_for_every_switch(name, rng):
    x = noise(rng, (20, 30, 4), "uint8")
    options = {"axis_count": 2, "axes": [0, 1], "like": constant("like", "torch")}
    for value, flag in [(1, True), (constant("switch", "on"), True), (constant("switch", "off"), False)]:
        expected = pr.resize(x, (5, 7), like="torch", layout="HWC", **{name: flag})
        np.testing.assert_array_equal(through_c("resize", x, expected, **options, **{name: value}), expected)


def test_a_newer_and_longer_struct_is_refused_unless_its_tail_is_zero():
    newer = type("Newer", (ctypes.Structure,), {"_fields_": [*Layout._fields_, ("future", ctypes.c_int)]})
    x = np.zeros(4, np.uint8)
    Plan("pad", filled(newer, dtype=constant("dtype", "uint8"), rank=1, shape=[4]), x, before=[0])
    with pytest.raises(PlanError, match="upgrade pyresize"):
        Plan("pad", filled(newer, dtype=constant("dtype", "uint8"), rank=1, shape=[4], future=1), x, before=[0])


@pytest.mark.parametrize("like", LIKES)
@pytest.mark.parametrize("size", [(9, 11, 3), (20, 11, 3), (2, 9, 11, 3), (2, 20, 30, 5)])
def test_axes_that_keep_their_size_are_read_as_python_reads_them(like, size, rng):
    x, axes = noise(rng, (2, 20, 30, 3)[-len(size) :], "uint8"), list(range(len(size)))
    expected = pr.resize(x, size, axes=axes, mode="cubic", like=like, clip=False)
    options = {"axis_count": len(axes), "axes": axes, "like": constant("like", like), "mode": constant("mode", "cubic")}
    np.testing.assert_array_equal(through_c("resize", x, expected, **options), expected)


def random_field(rng, operation, name, kind):
    enum = "pad_mode" if (operation, name) == ("pad", "mode") else KIND_OF_FIELD.get(name)
    if enum and rng.random() < 0.9:
        return rng.choice([0, *ENUMS[enum].values()])
    if kind is ctypes.c_char_p:
        return rng.choice([None, bytes(800)])
    if kind in (ctypes.c_int, ctypes.c_float):
        return rng.choice([0, 0, 0, 1, 1, 2, 2, 3, 5, 6, -1])
    values = [0, 1, 1, 2, 3, -2, 2**40] if kind._type_ is ctypes.c_ssize_t else [0.5, 1, 2, 3, 7, 1e-9, 1e300, np.nan]
    return (
        sorted(rng.sample(range(4), 3)) + [9] * 5
        if kind._type_ is ctypes.c_int
        else rng.choice([None, rng.choices(values, k=16)])
    )


def test_random_options_give_an_error_or_a_plan_that_stays_inside_its_result(target):
    rng, planned = random.Random(0), 0
    for _ in range(4000):
        operation = rng.choice([name for name in OPTIONS if name != "fused"])
        shape = [rng.randint(1, 9), rng.randint(1, 9), 3]
        result_shape = shape if operation == "normalize" else [rng.randint(1, 9), rng.randint(1, 9), 3]
        if operation == "patches":
            result_shape = [rng.randint(1, 4) for _ in range(4)] + [3]
        x = np.ones(shape, rng.choice(["uint8", "float32"]))
        frame = np.zeros([size + 2 for size in result_shape], "float32" if operation == "normalize" else x.dtype)
        result = frame[(slice(1, -1),) * frame.ndim]
        options = {
            name: random_field(rng, operation, name, kind)
            for name, kind in OPTIONS[operation]._fields_[1:]
            if rng.random() < 0.5
        }
        options = {
            "resize": {"axis_count": 2, "axes": [0, 1, 9, 9, 9, 9]},
            "patches": {"spatial_rank": 2},
        }.get(operation, {}) | options
        try:
            plan = Plan(operation, x, result, **options)
        except PlanError as error:
            assert error.args[1]
            continue
        planned += 1
        assert plan.run(x, result) == 0
        result[...] = 0
        assert not frame.any()
    assert planned > 400


def test_the_fused_pass_has_the_bytes_of_its_steps():
    for rng in cases("fused in C", 300):
        x = y = noise(rng, (int(rng.integers(9, 60)), int(rng.integers(9, 60)), 3), pick(rng, ("uint8", "float32")))
        options = {}
        if rng.random() < 0.7:
            top, left, height, width = rng.integers(1, 5, 4).tolist()
            y = y[top:-height, left:-width]
            options |= {"window_start": [top, left, 0], "window_shape": y.shape}
        if rng.random() < 0.7:
            like = pick(rng, LIKES)
            y = pr.resize(y, rng.integers(5, 50, 2).tolist(), like=like, layout="HWC")
            options |= {"resize": {"axis_count": 2, "axes": [0, 1], "like": constant("like", like)}}
            options |= {"resized_shape": y.shape}
        if rng.random() < 0.7:
            widths = [rng.integers(-((size - 1) // 2), 6, 2).tolist() for size in y.shape[:2]]
            y = pr.pad(y, widths, fill=(1, 2, 3), layout="HWC")
            fill = {"fill": np.array([1, 2, 3], x.dtype).tobytes(), "fill_per_channel": 1, "fill_axis": 2}
            options["pad"] = {"before": [widths[0][0], widths[1][0], 0], **fill}
        if rng.random() < 0.7:
            constants = {"mean": [0.4, 0.5, 0.6], "std": [0.2, 0.3, 0.4], "max_value": 255}
            y = pr.normalize(y, **constants, layout="HWC", to="CHW").transpose(1, 2, 0)
            options["normalize"] = {"channel_axis": 2, **constants}
        np.testing.assert_array_equal(through_c("fused", x, y, 3, **options), y)


RESIZE, NORMALIZE = {"axis_count": 2, "axes": [0, 1]}, {"mean": [0] * 6, "std": [1] * 6, "max_value": 1}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "give a pad"),
        ({"resize": RESIZE, "window_start": [-1, 0, 0]}, "window starts"),
        ({"resize": RESIZE, "window_start": [1, 0, 0], "window_shape": [4, 4, 2]}, "outside axis 0"),
        ({"resize": RESIZE, "resized_shape": [6, 0, 2]}, "resized size"),
        ({"resize": RESIZE, "resized_shape": [6, 6, 3], "pad": {"before": [0, 0, 0]}}, "axis 2 is not resized"),
        ({"resize": RESIZE | {"gradient": 1}}, "gradient"),
        ({"resize": RESIZE | {"alpha": 1}, "pad": {"before": [0, 0, 1]}}, "alpha"),
        ({"resize": RESIZE, "normalize": NORMALIZE}, "one by one"),
        ({"pad": {"before": [0, 0, 0], "mode": constant("pad_mode", "pad_edge")}}, "PAD_CONSTANT"),
    ],
)
def test_the_fused_pass_refuses_what_it_cannot_do(options, words):
    with pytest.raises(PlanError, match=words):
        Plan("fused", np.zeros((4, 4, 2), np.float32), np.zeros((6, 6, 2), np.float32), **options)
