import numpy as np
import pytest

import pyresize as pr

from ..support import assert_same, noise

X = np.arange(8, dtype=np.float32).reshape(1, 1, 2, 4)


def test_opset_10_is_asymmetric_and_rounds_like_popart():
    assert pr.create_op("Resize", 10, scales=[1, 1, 0.6, 0.6])(X).tolist() == [[[[0, 1]]]]
    linear = pr.create_op("Resize", 10, mode=b"linear", scales=np.float16([1, 1, 1, 2]))
    assert linear(X)[0, 0, 0].tolist() == [0, 0.5, 1, 1.5, 2, 2.5, 3, 3]


@pytest.mark.parametrize("opset", [11, 13, 18, 19])
@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_an_empty_tensor_counts_as_absent(opset, dtype):
    empty = np.float32([])
    op = pr.create_op("Resize", opset, mode="linear", roi=empty, scales=empty, sizes=np.array([1, 1, 3, 5], dtype))
    assert_same(op(X), pr.resize(X, (3, 5), like="onnx", layout="NCHW"))


def test_a_batch_of_none_passes_a_scale_of_one():
    assert pr.create_op("Upsample", 9, scales=[1, 1, 2, 2])(X[:0]).shape == (0, 1, 4, 8)


@pytest.mark.parametrize(
    ("op_type", "opset", "attributes", "message"),
    [
        ("Resize", 13, {}, "exactly one of scales and sizes"),
        ("Resize", 13, {"scales": [1.0], "sizes": [1]}, "exactly one of scales and sizes"),
        ("Resize", 13, {"scales": np.ones(4)}, "scales has dtype float64, but must be float16 or float32"),
        ("Resize", 13, {"sizes": np.ones(4, "f4")}, "sizes has dtype float32, but must be int32 or int64"),
        ("Resize", 13, {"scales": [2, 2]}, "scales or sizes are for rank 2"),
        ("Resize", 13, {"sizes": [1, 1, 1, 2, 2]}, "scales or sizes are for rank 5"),
        ("Resize", 10, {"sizes": [1, 1, 2, 2]}, "'sizes'.*at opset 10"),
        ("Resize", 10, {"scales": [1] * 4, "mode": "cubic"}, "mode is 'cubic'.*at opset 10"),
        ("Resize", 13, {"scales": [1] * 4, "antialias": 1}, "'antialias'.*at opset 13"),
        ("Resize", 18, {"scales": [1] * 4, "coordinate_transformation_mode": "half_pixel_symmetric"}, "opset 18"),
        ("Resize", 13, {"scales": [1] * 4, "coordinate_transformation_mode": "tf_half_pixel_for_nn"}, "opset 13"),
        ("Resize", 19, {"scales": [1] * 4, "nearest_mod": "floor"}, "did you mean 'nearest_mode'"),
        ("Resize", 9, {"scales": [1] * 4}, "opset"),
        ("Pad", 13, {"pads": [1, 1]}, "pads are for rank 1"),
        ("Pad", 18, {"pads": [0] * 8, "mode": "wrap"}, "mode is 'wrap'"),
        ("Identity", 13, {"mode": "edge"}, "'mode'"),
        ("Resise", 13, {}, "did you mean 'Resize'"),
        ("Patches", 1, {"kernel": 2, "strides": [2, 1, 1, 1]}, "both the first and the last must be 1"),
        ("Patches", 1, {"kernel": 2, "strides": [1, 1, 1, 2]}, "both the first and the last must be 1"),
        ("Patches", 1, {"kernel": 2, "padding": b"FULL"}, "padding is 'FULL'"),
        ("Patches", 1, {"kernel": 2, "data_format": "NWHC"}, "data_format is 'NWHC'"),
    ],
)
def test_a_bad_attribute_is_named(op_type, opset, attributes, message):
    with pytest.raises((TypeError, ValueError), match=message):
        pr.create_op(op_type, opset, **attributes)(X)


@pytest.mark.parametrize("text", [str, str.encode])
@pytest.mark.parametrize("layout", ["NHWC", "NCHW"])
def test_patches_from_tensorflows_attributes(rng, text, layout):
    x = noise(rng, (2, 7, 8, 9), "float32")
    op = pr.create_op(
        "Patches", ksizes=[1, 3, 2, 1], strides=[1, 2, 3, 1], padding=text("SAME"), data_format=text(layout)
    )
    assert_same(op(x), pr.patches(x, (3, 2), (2, 3), padding="same", layout=layout))


def test_pad_takes_each_opsets_spelling():
    expected = np.pad(X, ((0, 0), (0, 0), (1, 0), (0, 2)), constant_values=5)
    pads = [0, 0, 1, 0, 0, 0, 0, 2]
    assert_same(pr.create_op("Pad", 2, pads=pads, value=5.0)(X), expected)
    assert_same(pr.create_op("Pad", 11, pads=np.int64(pads), constant_value=np.float32(5))(X), expected)
    assert_same(pr.create_op("Pad", 18, pads=[1, 0, 0, 2], axes=[2, -1], constant_value=np.float32([5]))(X), expected)
