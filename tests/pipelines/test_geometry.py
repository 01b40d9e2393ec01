import numpy as np
import pytest

import pyresize as pr

from ..support import assert_same, cases

LINEAR = [
    [pr.Resize(pr.Shortest(40), like="opencv"), pr.Crop((32, 36))],
    [pr.Pad(((9, 0), (3, 5), (0, 0))), pr.Resize((90, 50), like="torch", coordinates="align_corners")],
    [pr.Resize(scale=1.37, like="onnx", coordinates="asymmetric"), pr.Crop((150, 170))],
    [pr.Resize(scale=0.83, like="onnx", coordinates="half_pixel_symmetric")],
    [pr.Resize((80, 95), box=((2.5, 28), (1, 27.25)))],
]


@pytest.mark.parametrize("ops", LINEAR)
def test_points_go_where_their_pixels_go(ops):
    pipeline = pr.Pipeline([*ops, pr.Normalize(0, 1, max_value=1, to="CHW")])
    for rng in cases("geometry", 8):
        height, width = rng.integers(50, 70, 2)
        window = {"box": ((5, 45), (8, 49)) if rng.random() < 0.5 else None, "flip": bool(rng.integers(2))}
        # Each pixel holds its own centre, which linear interpolation carries along.
        places = np.stack(np.meshgrid(np.arange(width) + 0.5, np.arange(height) + 0.5), axis=-1).astype("f4")
        result, geometry = pipeline(places, **window), pipeline.geometry(places.shape, **window)
        assert geometry.size == result.shape[1:]
        row, column = np.array(geometry.size) // 2
        np.testing.assert_allclose(geometry.inverse([column + 0.5, row + 0.5]), result[:, row, column], atol=1e-3)
        np.testing.assert_allclose(
            geometry.forward(result[::-1, row, column], "yx"), [row + 0.5, column + 0.5], atol=1e-3
        )


def test_boxes_keep_their_corners_in_order():
    geometry = pr.presets.letterbox(64).geometry((16, 32), flip=True)
    assert geometry.forward([[0, 0, 8, 4]]).tolist() == [[48, 16, 64, 24]]
    assert geometry.inverse([[48, 16, 64, 24]]).tolist() == [[0, 0, 8, 4]]
    assert geometry.forward(np.empty((0, 4))).shape == (0, 4)


@pytest.mark.parametrize("flip", [False, True])
@pytest.mark.parametrize("shrink", [1, 4])
def test_a_mask_comes_back_without_its_padding(rng, flip, shrink):
    labels = rng.integers(1, 2**60, (2, 12, 20))
    geometry = pr.presets.letterbox(160).geometry((12, 20, 3), flip=flip)
    mask = np.pad((labels[..., ::-1] if flip else labels).repeat(8, 1).repeat(8, 2), ((0, 0), (32, 32), (0, 0)))
    assert_same(geometry.restore(mask[:, ::shrink, ::shrink]), labels)
    assert_same(geometry.restore((mask > 0).astype("f4")), np.ones(labels.shape, "f4"))


def test_what_was_cropped_away_is_the_fill():
    restored = pr.presets.imagenet(8, 10).geometry((20, 40, 3)).restore(np.ones((8, 8), np.uint8), fill=255)
    assert_same(restored, np.pad(np.ones((16, 16), np.uint8), ((2, 2), (12, 12)), constant_values=255))


def test_a_function_among_the_ops_hides_the_geometry():
    with pytest.raises(ValueError, match="flipud"):
        pr.Pipeline([np.flipud, pr.Resize((3, 3))]).geometry((5, 5))


def test_it_goes_through_every_op_or_names_the_one_that_it_cannot_follow():
    geometry = pr.Pipeline([pr.Identity(), pr.Resize((10, 10))]).geometry((20, 20, 3))
    assert (geometry.size, geometry.forward([4, 8]).tolist()) == ((10, 10), [2, 4])
    with pytest.raises(ValueError, match="Patches"):
        pr.Pipeline([pr.Patches(2), pr.Resize((4, 4), axes=(0, 1))]).geometry((20, 20, 3))


def test_a_mask_from_a_padded_batch_needs_the_batchs_size():
    preset, images = pr.presets.detr(40, 80), [np.zeros((40, width, 3), np.uint8) for width in (40, 80)]
    mask = preset.batch(images)["pixel_mask"][0]
    assert preset.geometry(images[0], padded_to=mask.shape).restore(mask).tolist() == np.ones((40, 40)).tolist()
    with pytest.raises(ValueError, match="padded_to"):
        preset.geometry(images[0]).restore(mask)


@pytest.mark.parametrize("signal", [np.arange(1, 41), np.array([246.0])], ids=len)
def test_a_signals_values_are_not_taken_for_its_shape(signal):
    pipeline = pr.Pipeline([pr.RandomCrop((50,), pad_if_needed=True, layout="W")])
    assert_same(pipeline.draw(signal, seed=1)(signal), pipeline(signal, seed=1))


@pytest.mark.parametrize("method", ["draw", "geometry"])
def test_an_array_that_may_be_a_shape_or_a_signal_is_refused(method):
    with pytest.raises(ValueError, match=rf"{method}: shape is array\(\[246\]\), which may be a shape or a signal"):
        getattr(pr.Pipeline([pr.Pad(2, layout="W")]), method)(np.array([246]), seed=1)


def test_an_array_is_a_shape_to_a_pipeline_of_images():
    geometry = pr.presets.letterbox((640, 640)).geometry(np.array([480, 960, 3]))
    assert np.allclose(geometry.forward([[0, 0], [960, 480]]), [[0, 160], [640, 480]])
