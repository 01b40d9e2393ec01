"""Writes the pickles of a release, each with its inputs and results. Run it once, with that release installed:

python tests/stored/record.py tests/stored/pickles-VERSION.pickle
"""

import pickle
import sys

import numpy as np
from onnx import TensorProto, helper, numpy_helper

import pyresize as pr
from pyresize import presets
from pyresize.presets.processors.table import ROWS

rng = np.random.default_rng(0)
IMAGE = rng.integers(0, 256, (23, 31, 3), np.uint8)
PHOTO = np.zeros((60, 80, 3), np.uint8)
TENSOR = rng.random((2, 3, 6, 9), np.float32)
SPEC = pr.Spec(("n", 3, 6, 9), "float32")
MEAN, STD = (0.4, 0.5, 0.6), (0.2, 0.3, 0.25)
RULES = [
    pr.Shortest(9),
    pr.Longest(14),
    pr.Fit((10, 12), "not_smaller"),
    presets.CappedShortest(12, 14),
    presets.KeepRatio((9, 9), "yolo"),
    presets.StridePadded((40, 40), 8),
    presets.AreaMultiple(4, 64, 200),
]


def ops():
    for like in ("pillow", "pillow-12", "opencv", "torch", "tensorflow", "onnx", "scipy"):
        yield pr.Resize((9, 14), mode="cubic", like=like), IMAGE
    yield from ((pr.Resize(rule), IMAGE) for rule in RULES)
    yield pr.Resize(scale=1.5, like="torch", layout="NCHW", coordinates="align_corners", dtype="float64"), TENSOR
    yield pr.Resize((7, 7), box=((1.5, 20), (2, 30)), antialias=False, alpha=True, edge="mirror"), IMAGE
    yield pr.create_op("Resize", 11, scales=[1, 1, 2, 0.6], nearest_mode="floor"), TENSOR
    yield pr.Resize((5, 5), coordinates="tf_crop_and_resize", roi=((-0.2, 1), (0, 0.7)), fill=(1, 2, 3)), IMAGE
    yield pr.Pad(1), TENSOR
    yield pr.Pad(((2, -1), (0, 3)), "reflect", layout="HWC"), IMAGE
    yield pr.Pad({0: 2}, fill=(1, 2, 3)), IMAGE
    yield pr.Crop((30, 8), rounding="floor", pad_rounding="ceil", fill=9), IMAGE
    yield pr.Crop(RULES[5], offset=(0, 0)), IMAGE
    yield pr.Patches(5, 6, padding="same", dilation=2, fill=4), IMAGE
    yield pr.Patches((2, 3), layout="NCHW", order="unfold"), TENSOR
    yield pr.Fold((6, 9), layout="NCHW", reduce=np.outer([1, 2], [1, 3, 1])), pr.patches(TENSOR, (2, 3), layout="NCHW")
    yield pr.Fold((23, 31), 4), pr.patches(IMAGE, 3, 4)
    yield pr.Normalize(MEAN, STD, to="CHW", dtype="float16"), IMAGE
    yield pr.Normalize(0.5, 2, max_value=1, layout="NCHW"), TENSOR
    yield pr.Identity(inplace=True), TENSOR
    yield pr.IdentityLoss("sum"), TENSOR
    yield pr.Add(), TENSOR, TENSOR[::-1]
    for like in ("pillow-12.2", "torchvision", "torchvision-v1", "skimage", "itk"):
        yield pr.Resize((9, 14), mode="cubic", like=like), IMAGE
    yield pr.Resize(pr.Shortest(9, max_size=10), reducing_gap=1.0), IMAGE
    yield pr.Resize(spacing=((2, 1), (3, 2)), mode=("nearest", "linear"), nodata=7), IMAGE
    yield pr.Resize((5, 7), mode="label"), IMAGE
    yield pr.Flip("H"), IMAGE
    yield pr.ArgMax(1, dtype="uint8"), TENSOR
    yield pr.Warp([[1, 0.2, -3], [0.1, 0.9, 2]], (9, 9), like="opencv", edge="reflect"), IMAGE
    yield pr.Rotate(20, expand=True), IMAGE
    yield pr.Sample(like="scipy"), TENSOR[0, 0], TENSOR[1, :2] * 4
    yield presets.ToRGB(bgr=True), IMAGE
    yield presets.Clip(0.2, 0.7), TENSOR
    yield presets.MergedPatches(3, 2, 1), TENSOR[0]


def gradients():
    for op in (
        pr.Resize((4, 12), mode="cubic", layout="NCHW"),
        pr.Pad(2, "wrap", layout="NCHW"),
        pr.Crop((4, 4), layout="NCHW"),
        pr.Patches(2, layout="NCHW"),
        pr.Normalize(MEAN, STD, max_value=1, layout="NCHW", to="NHWC"),
        pr.IdentityLoss("mean"),
    ):
        yield op.grad(pr.Spec.of(TENSOR)), op(TENSOR)


def onnx_model():
    """Its sizes are worked out as it runs."""
    nodes = [
        helper.make_node("Shape", ["x"], ["shape"]),
        helper.make_node("Mul", ["shape", "factors"], ["sizes"]),
        helper.make_node("Resize", ["x", "", "", "sizes"], ["large"], mode="linear"),
        helper.make_node("Pad", ["large", "pads"], ["y"], mode="edge"),
    ]
    constants = {"factors": [1, 1, 2, 2], "pads": [0, 0, 1, 1, 0, 0, 2, 0]}
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, ["n", 3, None, None]) for name in "xy")
    initializers = [numpy_helper.from_array(np.int64(value), name) for name, value in constants.items()]
    graph = helper.make_graph(nodes, "model", [x], [y], initializers)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)])


def graph():
    graph = pr.Graph()
    x = graph.input("x", SPEC)
    graph.input("unused", SPEC)
    shifted = graph.add(pr.Add(), x, graph.constant("bias", TENSOR / 2))
    resized = graph.add(pr.Resize((4, 5), layout="NCHW"), shifted)
    graph.output("loss", graph.add(pr.IdentityLoss(), graph.add(pr.Pad(1, layout="NCHW"), resized)))
    return graph


def graphs():
    loaded = pr.onnx.load(onnx_model())
    yield graph(), {"x": TENSOR}
    yield graph().grad("loss", ["x", "bias", "unused"]), {"x": TENSOR, "unused": TENSOR}
    yield loaded, {"x": TENSOR}
    yield loaded.grad("y"), {"x": TENSOR, "d_y": loaded.run({"x": TENSOR})["y"]}


def pipelines():
    yield pr.Pipeline([pr.Resize(pr.Shortest(12)), pr.Crop((9, 9)), pr.Normalize(MEAN, STD, to="CHW")]), IMAGE
    yield pr.Pipeline([pr.Pipeline([pr.Pad(1, layout="HWC")], collate="pad"), np.negative], threads=1), IMAGE
    yield pr.Pipeline([pr.onnx.load(onnx_model())], spec=SPEC), TENSOR
    for preset in (
        presets.imagenet(8, 10),
        presets.imagenet(8, 10, like="torch"),
        presets.timm(8, crop_mode="border"),
        presets.clip(8, alpha="white"),
        presets.clip(8, like="torch"),
        presets.siglip((8, 8)),
        presets.vit(8, like="pillow-12"),
        presets.dinov2(8, 10),
        presets.detr(8, 12),
        presets.sam(12),
        presets.qwen2_vl(784, 784),
        presets.letterbox(16, stride=8, bgr=True),
        presets.clean_fid(9),
        presets.from_huggingface({"image_processor_type": "ConvNextImageProcessor", "size": 8}),
    ):
        yield preset, IMAGE


def random_ones():
    yield pr.RandomResizedCrop((5, 6), scale=(0.3, 0.9), like="opencv")
    yield pr.RandomCrop((5, 40), padding=2, pad_if_needed=True)
    yield pr.RandomFlip(0.9, "H")
    yield pr.RandomAffine(20, translate=(0.1, 0.1))
    yield pr.RandomRotation(30)
    yield pr.Pipeline([presets.imagenet_train(8)], draft=True)


def shapes_of(result):
    return {key: np.shape(value) for key, value in result.items()} if isinstance(result, dict) else result.shape


def entries():
    for value in random_ones():
        yield {"pickle": pickle.dumps(value), "inputs": [IMAGE], "options": {"seed": 1}, "result": value(IMAGE, seed=1)}
    for name in sorted(set(ROWS) - {"ImageGPT"}):  # its defaults are refused; the results are too large to keep
        preset = presets.from_huggingface({}, processor=f"{name}ImageProcessor")
        yield {"pickle": pickle.dumps(preset), "inputs": [PHOTO], "shapes": shapes_of(preset(PHOTO))}
    for value in (*RULES, SPEC, pr.Patches((3,), 2, padding="same").infer(pr.Spec(("T", 80), "float16"))):
        yield {"pickle": pickle.dumps(value), "text": repr(value)}
    for value, *inputs in (*ops(), *gradients(), *graphs(), *pipelines()):
        result = getattr(value, "run" if isinstance(value, pr.Graph) else "__call__")(*inputs)
        yield {"pickle": pickle.dumps(value), "inputs": inputs, "result": result}


if __name__ == "__main__":
    with open(sys.argv[1], "wb") as file:
        pickle.dump(list(entries()), file, protocol=4)
