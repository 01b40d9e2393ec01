"""What an array is must be known, or be its only plausible reading; and what is known travels with it."""

import numpy as np
import pytest
import torch
from PIL import Image

import pyresize as pr

from ..support import assert_same, noise

FEATURES = np.zeros((8, 512, 4, 4), np.float32)
PLANAR = np.zeros((3, 32, 32), np.uint8)


def in_graph(ops, x):
    graph = pr.Graph()
    value = graph.input("x", pr.Spec.of(x))
    for op in ops:
        value = graph.add(op, value)
    graph.output("y", value)
    return graph.run({"x": x})["y"]


@pytest.mark.parametrize(
    ("op", "x"),
    [
        *[(pr.Resize(scale=2, like=like), FEATURES) for like in ("torch", "torchvision", "onnx")],
        (pr.Resize((8, 8), like="torch"), np.zeros((2, 3, 5, 3))),
        (pr.Resize((8, 8)), torch.from_numpy(FEATURES)),
        (pr.Crop((2, 2)), torch.from_numpy(FEATURES)),
        (pr.Patches(2), torch.from_numpy(FEATURES)),
        (pr.Normalize([0] * 4, 1, max_value=1), torch.from_numpy(FEATURES)),
        (pr.Resize(scale=0.5), np.zeros((48000, 2))),
        (pr.Resize(scale=0.5), np.zeros((2, 48000))),
        (pr.Resize(scale=2, like="scipy"), np.zeros((8, 8, 3))),
        (pr.Patches(3), PLANAR),
        (pr.Normalize(0, 1, to="CHW"), PLANAR),
        (pr.Crop((2, 2)), PLANAR),
        (pr.Flip(), PLANAR),
        (pr.RandomResizedCrop((2, 2)), PLANAR),
    ],
    ids=lambda value: repr(value) if callable(value) else type(value).__name__,
)
def test_two_plausible_readings_are_an_error_that_asks_for_the_layout(op, x):
    for call in (op, lambda x: pr.Pipeline([op])(x), lambda x: pr.Pipeline([op, pr.Identity()]).batch([x])):
        with pytest.raises(ValueError, match="layout"):
            call(x)


@pytest.mark.parametrize("options", [{"layout": "NCHW"}, {"axes": (2, 3)}, {"scale": (1, 1, 2, 2)}])
def test_each_thing_that_the_error_asks_for_settles_it(options):
    assert pr.resize(FEATURES, **{"scale": 2, **options}, like="torch").shape == (8, 512, 8, 8)


@pytest.mark.parametrize("shape", [(1, 40, 3), (3, 40, 3), (40, 2, 3), (4, 4, 4), (3, 3, 1), (1, 1, 3)])
def test_an_image_is_never_refused_for_being_thin(rng, shape):
    x = noise(rng, shape, "uint8")
    for op in (pr.Resize((5, 6)), pr.Resize(scale=2), pr.Crop((1, 1)), pr.Patches(1), pr.Normalize(0, 1, to="CHW")):
        assert_same(op(x), op.replace(layout="HWC")(x))


def test_pad_grows_only_the_height_and_width_of_what_is_known_to_be_an_image(rng):
    x = noise(rng, (5, 6, 3), "uint8")
    expected = np.pad(x, ((2, 2), (2, 2), (0, 0)))
    assert_same(pr.pad(Image.fromarray(x), 2), expected)
    assert_same(pr.Pipeline([pr.Pad(2), pr.Resize((9, 10))])(x), expected)
    assert_same(pr.Pipeline([pr.Resize((5, 6)), pr.Pad(2)])(x), expected)
    assert_same(in_graph([pr.Resize((5, 6), layout="HWC"), pr.Pad(2)], x), expected)
    assert_same(pr.pad(x, 2), np.pad(x, 2))


@pytest.mark.parametrize("kind", [np.asarray, torch.from_numpy, Image.fromarray])
def test_one_image_is_not_a_batch_of_its_rows(kind):
    preset, image = pr.presets.imagenet(8, 8), kind(np.zeros((20, 20, 3), np.uint8))
    for call in (preset.batch, preset.stream):
        with pytest.raises((ValueError, TypeError), match=r"\[image\]"):
            call(image)


def test_the_mask_of_a_padded_batch_follows_the_stated_layout():
    pipeline = pr.Pipeline([pr.Resize(scale=1, layout="HWC")], collate="pad")
    mask = pipeline.batch([np.ones((5, 7, 6)), np.ones((8, 3, 6))])["pixel_mask"]
    assert (mask.shape, mask.sum((1, 2)).tolist()) == ((2, 8, 7), [35, 24])


@pytest.mark.parametrize("op", [pr.Pad(1, layout="CHW"), pr.Normalize(0, 1, layout="CHW")], ids=repr)
@pytest.mark.parametrize("shape", [(3, 9, 3), (3, 9, 12), (7, 9, 12)])
def test_a_flip_follows_the_layout_of_any_op(rng, op, shape):
    x = noise(rng, shape, "uint8")
    assert_same(pr.Pipeline([op])(x, flip=True), op(x[..., ::-1]))


def test_a_layout_that_an_op_has_changed_is_known_to_the_next(rng):
    x, ops = noise(rng, (9, 3, 3), "uint8"), [pr.Normalize(0, 1, layout="HWC", to="CHW"), pr.Resize((4, 5))]
    expected = pr.resize(ops[0](x), (4, 5), layout="CHW")
    assert_same(pr.Pipeline(ops)(x), expected)
    assert_same(in_graph(ops, x), expected)
    assert pr.Pipeline(ops).outputs["output"].shape[1:] == (4, 5)
