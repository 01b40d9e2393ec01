import numpy as np
import pytest
from PIL import Image

import pyresize as pr

from ..support import CONVENTIONS, PAD_MODES, assert_same, cases, noise, pick

FILL = 255
LINEAR = [like for like, mode in CONVENTIONS if mode == "linear"]


def draw_op(rng):
    size, like = rng.integers(30, 70, 2), pick(rng, LINEAR)
    return pick(
        rng,
        [
            pr.Resize(size, like=like, antialias=False),
            pr.Resize(pr.Shortest(int(size[0])), like=like, antialias=False),
            pr.Resize(scale=rng.uniform(0.8, 1.6), like=like, antialias=False, layout="HWC"),
            pr.Resize(size, like="torch", coordinates=pick(rng, ("align_corners", "asymmetric"))),
            pr.Resize(size, box=((2.5, 20), (1, 22.25)), antialias=False),
            pr.Crop(size, fill=np.nan),
            pr.Pad(rng.integers(-3, 8, (2, 2)), fill=np.nan),
            pr.Flip(pick(rng, "HW")),
            pr.RandomResizedCrop(size, scale=(0.5, 1), like=like, antialias=False),
            pr.RandomCrop(size, padding=3, fill=np.nan, pad_if_needed=True),
            pr.RandomFlip(axis=pick(rng, "HW")),
            pr.Normalize(0, 1, max_value=1),
            pr.Identity(),
        ],
    )


def test_an_image_its_mask_its_boxes_and_its_points_stay_aligned():
    """Each pixel holds its own centre, which linear interpolation carries along, and the mask its square of 8."""
    compared = 0
    for seed, rng in enumerate(cases("aligned", 300)):
        ops = [draw_op(rng) for _ in range(rng.integers(1, 4))]
        pipeline = pr.Pipeline([*ops, pr.Normalize(0, 1, max_value=1, to="CHW")])
        places = np.stack(np.meshgrid(np.arange(64) + 0.5, np.arange(48) + 0.5), -1).astype("f4")
        labels = Image.fromarray((places // 8 @ [1, 8]).astype(np.uint8)).convert("P")
        corners = np.array([(x, y, x + 8, y + 8) for y in range(0, 48, 8) for x in range(0, 64, 8)])
        companions = pr.Mask(labels, fill=FILL), pr.Boxes(corners), pr.Points(corners[:, :2] + 4)
        flip = bool(rng.integers(2))
        (xs, ys), mask, boxes, points = pipeline(places, *companions, seed=seed, flip=flip)
        assert (mask.dtype, mask.shape, boxes.shape) == (np.uint8, xs.shape, (48, 4))
        assert np.isnan(xs[mask == FILL]).all(), ops
        # Each nearest step may move a sample by half of its own pixel.
        is_clear = (np.abs(xs % 8 - 4) < 2) & (np.abs(ys % 8 - 4) < 2)
        assert np.array_equal(mask[is_clear], (xs // 8 + ys // 8 * 8)[is_clear]), ops
        assert ((boxes >= 0) & (boxes <= [*xs.shape[::-1]] * 2)).all()
        for label in np.unique(mask[is_clear]):
            rows, columns = np.nonzero(is_clear & (mask == label))
            x0, y0, x1, y1 = boxes[label]
            assert x0 - 1 <= columns.min() <= columns.max() <= x1, ops
            assert y0 - 1 <= rows.min() <= rows.max() <= y1, ops
            column, row = np.floor(points[label]).astype(int)
            if x0 + 2 < column < x1 - 3 and y0 + 2 < row < y1 - 3:
                assert mask[row, column] == label, ops
                compared += 1
    assert compared > 3000


def test_a_volume_and_its_labels_are_cropped_and_flipped_alike(rng):
    labels = np.arange(12 * 14 * 16).reshape(12, 14, 16)
    flips = [pr.RandomFlip(axis=letter) for letter in "DHW"]
    for volume, layout in [(labels.astype("f4"), "DHW"), (np.stack([labels.astype("f4")] * 2), "CDHW")]:
        pipeline = pr.Pipeline([pr.RandomCrop((5, 6, 7), padding=2, fill=-1, layout=layout), *flips])
        pixels, masks = pipeline.batch([(volume, pr.Mask(labels, fill=-1))] * 30, seed=0)
        assert_same(masks, pixels.reshape(30, -1, 5, 6, 7)[:, 0].astype(np.int64))
        assert len({mask.tobytes() for mask in masks}) == 30


def test_a_palette_mask_gets_pillows_nearest(rng, tmp_path):
    image, mask = noise(rng, (37, 50, 3), "u1"), Image.fromarray(rng.choice(np.uint8([0, 15, 255]), (37, 50)))
    mask.putpalette(rng.bytes(768))
    mask.save(tmp_path / "mask.png")
    expected = np.asarray(mask.resize((21, 16), Image.Resampling.NEAREST))[2:14, 4:16]
    for value in (mask, tmp_path / "mask.png", np.asarray(mask)):
        assert_same(pr.presets.imagenet(12, 16)(image, pr.Mask(value))[1], expected.copy())


@pytest.mark.parametrize("mode", PAD_MODES)
def test_a_mask_may_have_other_axes_before_or_after(rng, mode):
    pipeline, masks = pr.Pipeline([pr.Pad(2, mode), pr.Flip()]), noise(rng, (5, 6, 7), "bool")
    expected = np.pad(masks, ((0, 0), (2, 2), (2, 2)), mode)[..., ::-1]
    _, before, after = pipeline(np.zeros((6, 7, 3)), pr.Mask(masks), pr.Mask(np.moveaxis(masks, 0, -1)))
    assert np.array_equal(before, expected)
    assert np.array_equal(after, np.moveaxis(expected, 0, -1))


def test_a_mask_that_fits_at_both_ends_is_not_guessed():
    with pytest.raises(ValueError, match="does both"):
        pr.Pipeline([pr.Flip()])(np.zeros((6, 6)), pr.Mask(np.zeros((6, 6, 6))))


def test_boxes_are_cut_to_what_is_left_and_none_is_dropped():
    pipeline = pr.Pipeline([pr.Crop((10, 10), offset=(5, 5)), pr.Pad(4)])
    _, boxes = pipeline(np.zeros((30, 30)), pr.Boxes(np.float32([[0, 0, 8, 30], [20, 20, 25, 25]])))
    assert_same(boxes, np.float32([[4, 4, 7, 14], [14, 14, 14, 14]]))
    assert pipeline(np.zeros((30, 30)), pr.Boxes([]))[1].shape == (0, 4)


def test_in_a_batch_masks_are_joined_as_the_images_are_and_boxes_are_a_list(rng):
    def item(height, count):
        labels = np.ones((height, 40), np.uint8)
        target = {"mask": pr.Mask(labels, fill=FILL), "boxes": pr.Boxes([[0, 0, 20, 20]] * 2), "label": count}
        return noise(rng, (height, 40, 3), "u1"), target | {"instances": pr.Mask(np.stack([labels] * count))}

    pixels, target = pr.presets.detr(20, 40).batch([item(40, 1), item(20, 2)])
    assert_same(target["mask"], np.where(pixels["pixel_mask"], 1, FILL).astype(np.uint8))
    assert [boxes.tolist()[0] for boxes in target["boxes"]] == [[0, 0, 10, 10], [0, 0, 20, 20]]
    assert [each.shape for each in target["instances"]] == [(1, 20, 40), (2, 20, 40)]
    assert target["label"].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda run: run(pr.Mask(np.zeros((4, 5)))), "Mask.*image's size"),
        (lambda run: run(pr.Mask(np.zeros((8, 9), "u1"), fill=-1)), "Mask: fill"),
        (lambda run: run(pr.Boxes([[1, 2, 3]])), "Boxes.*4 in each row"),
        (lambda run: pr.Pipeline([np.flipud, pr.Flip()])(np.zeros((2, 2)), pr.Points([[0, 0]])), "flipud moves pixels"),
    ],
)
def test_what_cannot_follow_is_an_error(call, message):
    with pytest.raises(ValueError, match=message):
        call(lambda companion: pr.presets.imagenet(4, 4)(np.zeros((8, 9, 3), "u1"), companion))


@pytest.mark.parametrize("mode", ["RGB", "L", "RGBA"])
def test_crops_are_pillows_then_the_pipeline(rng, mode):
    frame = Image.fromarray(noise(rng, (50, 60, 4), "u1")).convert(mode)
    starts = rng.uniform(-15, 65, (40, 2)).round(1)
    boxes = np.hstack([starts, starts + rng.uniform(2, 30, (40, 2))])
    pipeline = pr.Pipeline([pr.Resize((9, 7), mode="cubic"), pr.Normalize(0.5, 0.2, to="CHW")])
    expected = np.stack([pipeline(frame.crop(box)) for box in boxes.tolist()])
    for threads in (1, 3):
        assert_same(pipeline.crops(frame, boxes, threads=threads), expected)
    assert_same(pipeline.crops(frame, []), expected[:0])


@pytest.mark.parametrize("boxes", [[[0, 0, 0.2, 5]], [[0, 0, np.nan, 5]], [0, 0, 5, 5], [[0, 0, 1e300, 5]]])
def test_a_bad_box_is_named(boxes):
    with pytest.raises(ValueError, match="crops: box"):
        pr.presets.vit(4).crops(np.zeros((9, 9, 3), "u1"), boxes)


def test_a_detectors_boxes_go_back_from_a_padded_batch():
    geometry = pr.presets.detr(40, 80).geometry(np.zeros((20, 20, 3), "u1"), padded_to=(40, 80))
    found = [[0.25, 0.5, 0.25, 0.5]]
    assert geometry.inverse(found, format="cxcywh", normalized=True).tolist() == [[10, 10, 10, 10]]
    assert geometry.forward([[10, 10, 10, 10]], format="cxcywh", normalized=True).tolist() == found
    assert geometry.forward([[5, 5, 10, 10]], format="xywh").tolist() == [[10, 10, 20, 20]]
