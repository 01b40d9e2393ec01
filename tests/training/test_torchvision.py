import pickle
from unittest import mock

import numpy as np
import pytest
import torch
from PIL import Image
from skimage import data
from torchvision import models, tv_tensors
from torchvision import transforms as v1
from torchvision.transforms import InterpolationMode as Mode
from torchvision.transforms import v2

import pyresize as pr
from pyresize.presets import from_torchvision

from ..support import assert_close, assert_same, cases, noise, pick

MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
PHOTO = Image.fromarray(data.chelsea()[::3, ::3])
both_versions = pytest.mark.parametrize("T", [v1, v2], ids=["v1", "v2"])
pytestmark = pytest.mark.filterwarnings("ignore:The transform `ToTensor")


def as_array(result):
    return np.ascontiguousarray(result.numpy() if torch.is_tensor(result) else result)


def tensor_of(image):
    return v2.functional.pil_to_tensor(image).contiguous()


def draw_moves(rng, T, on_tensors):
    size = rng.integers(8, 50, 2).tolist()
    modes = [Mode.NEAREST, Mode.NEAREST_EXACT, Mode.BILINEAR, Mode.BICUBIC]
    modes += [] if on_tensors else [Mode.LANCZOS, Mode.BOX, Mode.HAMMING]
    filter_options = {"interpolation": pick(rng, modes), "antialias": not on_tensors or rng.random() < 0.7}
    padding = pick(rng, (2, [3, 1], [1, 2, 3, 4], [2]))
    fill = pick(rng, (0, 7) if on_tensors else (0, 7, (1, 2, 3)))
    return [
        T.Resize(size, **filter_options),
        T.Resize(size[0], **filter_options),
        T.Resize([size[0]], max_size=size[0] + int(rng.integers(1, 12)), **filter_options),
        T.CenterCrop(pick(rng, (size, size[0]))),
        T.Pad(padding, fill),
        T.Pad(padding, padding_mode=pick(rng, ("edge", "reflect", "symmetric"))),
        T.RandomHorizontalFlip(1.0),
        T.RandomVerticalFlip(int(rng.integers(2))),
    ]


@both_versions
def test_plain_transforms_give_their_pixels_on_pil_images(T):
    for rng in cases(("torchvision", T.__name__), 200):
        moves = [pick(rng, draw_moves(rng, T, False)) for _ in range(3)]
        ending = pick(rng, ([], [T.PILToTensor()], [T.ToTensor()], [T.ToTensor(), T.Normalize(MEAN, STD)]))
        image, compose = Image.fromarray(noise(rng, (*rng.integers(20, 70, 2), 3), "u1")), T.Compose(moves + ending)
        pipeline = from_torchvision(compose)
        assert all(isinstance(stage, pr.Op) for stage in pipeline.stages)
        assert_same(pipeline(image), as_array(compose(image)), repr(compose))


def test_v2_gives_its_pixels_on_tensors():
    for rng in cases("torchvision on tensors", 200):
        moves = [pick(rng, draw_moves(rng, v2, True)) for _ in range(3)]
        image, compose = Image.fromarray(noise(rng, (*rng.integers(20, 70, 2), 3), "u1")), v2.Compose(moves)
        expected = as_array(compose(tensor_of(image)))
        for given in (tensor_of(image), image, np.asarray(image)):
            assert_same(from_torchvision(compose, like="torchvision")(given), expected, repr(compose))
        assert_same(from_torchvision([v2.ToImage(), compose])(image), expected, repr(compose))


@pytest.mark.parametrize(
    "transforms",
    [
        [
            v2.ToImage(),
            v2.Resize(40),
            v2.ToDtype(torch.float32, scale=True),
            v2.Normalize(MEAN, STD),
            v2.ToPureTensor(),
        ],
        [v2.ToImage(), v2.ToDtype(torch.uint8, scale=True), v2.ToDtype(torch.float32), v2.Pad(2, 0.5)],
        [v2.ToImage(), v2.ToDtype({tv_tensors.Image: torch.float32, "others": None}, scale=True), v2.Resize((30, 30))],
        [v1.PILToTensor(), v1.ConvertImageDtype(torch.float), v1.Resize(33), v1.Normalize(torch.tensor(MEAN), 0.5)],
        [v1.ToTensor(), v1.ToPILImage(), v1.Resize(20), v1.Grayscale(), v1.ToTensor()],
        [lambda image: image.convert("L"), v1.CenterCrop(200), v1.PILToTensor()],
        [v2.Resize(None, max_size=50), v2.ToImage(), v2.ToDtype(torch.float64, scale=True)],
        [v1.Lambda(v1.functional.to_tensor), v1.Normalize(MEAN, STD)],
        [v1.PILToTensor(), v1.Resize(40, Mode.BICUBIC), v1.CenterCrop(30)],
    ],
)
def test_conversions_in_any_order(transforms):
    expected, got = as_array(v1.Compose(transforms)(PHOTO)), from_torchvision(transforms)(PHOTO)
    assert got.dtype == expected.dtype
    # v2 multiplies by 1/255 where we divide, and floats are summed in another order.
    assert_close(got, expected, 0 if expected.dtype == np.uint8 else 5e-6 * max(np.abs(expected).max(), 1))


@pytest.mark.parametrize(
    "weights",
    [
        models.ResNet50_Weights.IMAGENET1K_V2,
        models.EfficientNet_B0_Weights.DEFAULT,
        models.segmentation.FCN_ResNet50_Weights.DEFAULT,
        models.detection.FasterRCNN_ResNet50_FPN_Weights.DEFAULT,
    ],
    ids=str,
)
def test_the_transforms_of_weights(weights):
    theirs = weights.transforms()
    assert_same(pickle.loads(pickle.dumps(from_torchvision(theirs)))(PHOTO), as_array(theirs(PHOTO)))
    # On a tensor it sums in float32, so a sum that is nearly a tie may go to the other level.
    got, expected = from_torchvision(theirs, like="torchvision")(tensor_of(PHOTO)), as_array(theirs(tensor_of(PHOTO)))
    assert np.abs(got - expected).max() < 1.01 / 255 / 0.224
    assert (got != expected).mean() < 1e-4


@both_versions
@pytest.mark.parametrize("mode", ["constant", "reflect"])
def test_a_random_crop_has_their_pixels_at_the_same_offset(T, mode):
    theirs = T.RandomCrop((110, 90), padding=(1, 2, 3, 4), pad_if_needed=True, fill=9, padding_mode=mode)
    ours = from_torchvision(theirs)
    for seed in range(10):
        offset = ours.draw(PHOTO, seed=seed).stages[-1].offset
        with mock.patch("torch.randint", side_effect=list(map(torch.tensor, offset))):
            assert_same(ours(PHOTO, seed=seed), as_array(theirs(PHOTO)))


@pytest.mark.parametrize(("like", "given"), [("pillow", PHOTO), ("torchvision", tensor_of(PHOTO))])
def test_a_random_resized_crop_has_their_pixels_for_the_same_part(like, given):
    ours = from_torchvision(v2.RandomResizedCrop(32, interpolation=Mode.BICUBIC), like=like)
    for seed in range(20):
        [crop] = [op for op in ours.draw(given, seed=seed).stages if isinstance(op, pr.Crop)]
        expected = v2.functional.resized_crop(given, *crop.offset, *crop.size, [32, 32], Mode.BICUBIC)
        assert_same(ours(given, seed=seed), as_array(expected))


@both_versions
def test_a_foreign_transform_gets_its_type_and_draws_by_the_seed(T):
    seen = []

    def watch(image):
        seen.append(type(image))
        return image

    moves = [T.RandomResizedCrop(24), watch, T.ColorJitter(0.5, 0.5, 0.5, 0.1), T.RandomHorizontalFlip()]
    pipeline = from_torchvision(
        [*moves, T.ToTensor(), T.Normalize(MEAN, STD), watch, T.RandomErasing(0.9, value="random")]
    )
    state = torch.get_rng_state()
    batch = pipeline.batch([PHOTO] * 6, seed=3, threads=1)
    assert seen[:2] == [Image.Image, torch.Tensor]
    assert batch.shape == (6, 3, 24, 24)
    assert_same(pipeline.batch([PHOTO] * 6, seed=3, threads=3), batch)
    assert torch.equal(torch.get_rng_state(), state)


def test_a_drawn_pipeline_repeats_a_foreign_draw_and_a_mask_passes_it():
    pipeline = from_torchvision([v2.ColorJitter(0.9), v2.RandomCrop(20), v2.ToTensor(), v2.RandomErasing(1.0)])
    assert_same(pipeline.draw(PHOTO, seed=1)(PHOTO), pipeline(PHOTO, seed=1))
    labels = np.arange(PHOTO.width * PHOTO.height).reshape(PHOTO.size[::-1])
    [[x, y]] = pipeline.geometry(PHOTO, seed=1).inverse([[0, 0]]).astype(int)
    assert_same(pipeline(PHOTO, pr.Mask(labels), seed=1)[1], labels[y : y + 20, x : x + 20].copy())
    with pytest.raises(ValueError, match="RandomPerspective moves pixels"):
        from_torchvision([v2.RandomPerspective(), v2.Resize(9)])(PHOTO, pr.Mask(labels))


def test_a_function_that_changes_the_type_unseen_is_an_error():
    with pytest.raises(TypeError, match="gave a Tensor for a"):
        from_torchvision([v1.functional.to_tensor, v1.Resize(9)])(PHOTO)


@pytest.mark.parametrize(
    "flip", [v1.RandomHorizontalFlip(1.0), v2.RandomHorizontalFlip(1.0), v1.Compose([v1.RandomHorizontalFlip(1.0)])]
)
def test_a_transform_listed_as_a_stage_flips_the_width(rng, flip):
    x, resize = noise(rng, (20, 30, 3), "uint8"), pr.Resize((8, 10))
    assert_same(np.array(pr.Pipeline([resize, flip])(x)), resize(x)[:, ::-1].copy())
    assert_same(np.array(pr.Pipeline([resize, flip])(x[..., 0])), resize(x[..., 0])[:, ::-1].copy())
    assert_same(pr.Pipeline([resize, flip]).batch([x, x])[1], resize(x)[:, ::-1].copy())


@pytest.mark.parametrize("as_one_array", [False, True])
def test_after_a_preset_each_image_has_a_toss_of_its_own(as_one_array):
    pipeline, images = pr.Pipeline([pr.presets.imagenet(8, 8), v1.RandomHorizontalFlip()]), [np.asarray(PHOTO)] * 40
    batch = pipeline(np.stack(images), seed=0) if as_one_array else pipeline.batch(images, seed=0)
    plain = pr.presets.imagenet(8, 8)(PHOTO)
    flipped = [np.array_equal(each, plain[..., ::-1]) for each in batch]
    assert 10 < sum(flipped) < 30
    assert all(np.array_equal(each, plain) for each in batch[np.logical_not(flipped)])
