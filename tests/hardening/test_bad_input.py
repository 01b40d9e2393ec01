"""Mistakes in the arguments of training and tiling get an error that names them."""

import numpy as np
import pytest

import pyresize as pr

IMAGE = np.zeros((20, 30, 3), np.uint8)
MASK = pr.Mask(IMAGE[..., 0])
PIPELINE = pr.Pipeline([pr.RandomCrop((8, 8))])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: PIPELINE.batch([(IMAGE, MASK), (IMAGE, None)]), "Mask and NoneType in one place"),
        (lambda: PIPELINE.batch([(IMAGE, None), (IMAGE, MASK)]), "Mask and NoneType in one place"),
        (lambda: PIPELINE.batch([(IMAGE, pr.Boxes([])), (IMAGE, MASK)]), "Boxes and Mask in one place"),
        (lambda: PIPELINE.batch([IMAGE, ()]), "item 1: .* no image"),
        (lambda: pr.RandomResizedCrop((8, 8), scale=(1, 1e308)), "scale is"),
        (lambda: pr.RandomResizedCrop((8, 8), ratio=(1e-320, 1)), "ratio is"),
        (lambda: pr.tiled(np.copy, IMAGE, (8, 8), progress=True), "tiled: progress"),
        (lambda: pr.tiled(np.copy, IMAGE.astype(object), (8, 8)), "tiled: scene has dtype object"),
    ],
)
def test_it_is_named(call, words):
    with pytest.raises((TypeError, ValueError), match=words):
        call()
