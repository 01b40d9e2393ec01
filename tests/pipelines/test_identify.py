import cv2
import numpy as np
import pytest
import torch
from PIL import Image
from scipy import ndimage
from skimage import data

import pyresize as pr

from ..support import assert_close

PHOTO = data.chelsea()[100:220, 120:290]


def by_torch(**options):
    tensor = torch.tensor(PHOTO).permute(2, 0, 1)[None].float()
    return torch.nn.functional.interpolate(tensor, (50, 71), **options)[0].permute(1, 2, 0).numpy()


@pytest.mark.parametrize(
    ("resized", "expected"),
    [
        (Image.fromarray(PHOTO).resize((71, 50), Image.Resampling.LANCZOS), {"like": "pillow", "mode": "lanczos"}),
        # Up to four channels, Arm builds have other bytes.
        (cv2.resize(np.dstack([PHOTO] * 2), (71, 50))[..., :3], {"like": "opencv", "mode": "linear"}),
        (cv2.resize(PHOTO, (71, 50), interpolation=cv2.INTER_AREA), {"like": "opencv", "mode": "area"}),
        (by_torch(mode="bicubic", align_corners=True), {"like": "torch", "coordinates": "align_corners"}),
        (ndimage.zoom(PHOTO, (50 / 120, 71 / 170, 1)), {"like": "scipy", "mode": "cubic"}),
    ],
)
def test_the_best_match_names_the_library_and_reproduces_the_image(resized, expected):
    matches = pr.identify(PHOTO, resized)
    arguments, difference = matches[0]
    assert expected.items() <= arguments.items()
    assert difference <= (1 if arguments["like"] == "scipy" else 1e-3)
    assert_close(pr.resize(PHOTO, **arguments), np.asarray(resized), difference)
    assert [match.difference for match in matches] == sorted(match.difference for match in matches)


def test_an_unrelated_image_matches_nothing():
    assert pr.identify(PHOTO, PHOTO[:50, :71])[0].difference > 50
    with pytest.raises(ValueError, match="one rank"):
        pr.identify(PHOTO, PHOTO[..., 0])
