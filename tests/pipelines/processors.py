"""Runs an image processor of transformers and its preset on the same images, and compares them."""

import json
import re
from functools import cache

import numpy as np
import torch
import transformers
from PIL import Image

from pyresize.presets.processors.table import ROWS

from ..support import assert_close

NAMES = set(dir(transformers))
CLASSES = sorted(
    {re.sub("Pil$", "", name) for name in NAMES if re.search("ImageProcessor(Pil)?$", name)}
    - {"AutoImageProcessor", "BaseImageProcessor", "TimmWrapperImageProcessor"}
)
CLASSES.remove("Ernie4_5_VL_MoeImageProcessor")  # another spelling of one of them
COVERED = [name for name in CLASSES if name.removesuffix("ImageProcessor") in ROWS]
# These take a list of images for each item: a video's frames, or a prompt's pictures.
VIDEOS = ("VideoMAE", "Vivit", "Tvp")
PROMPTS = ("Fuyu", "Idefics2", "Idefics3", "Mllama", "SmolVLM")
# These resize floats, whose sums have another order.
FLOATS = ("DINOv3ViT", "DepthPro", "RfDetr", "ZoeDepth", "UVDoc", "PPOCRV5ServerDet")
# What is not an input of the model, or is not made from the image.
EXTRAS = {"original_sizes", "reshaped_input_sizes", "patch_offsets", "task_inputs", "original_images", "target_sizes"}


def backend_class(name, like):
    """A class with one backend serves for both, as in AutoImageProcessor."""
    return getattr(transformers, name + "Pil" if like != "torch" and name + "Pil" in NAMES else name)


@cache
def picture(height, width):
    return Image.fromarray(np.random.default_rng([height, width]).integers(0, 256, (height, width, 3), np.uint8))


def as_array(value):
    if isinstance(value, list | tuple):
        return np.stack([as_array(entry) for entry in value])
    return value.numpy() if isinstance(value, torch.Tensor) else np.asarray(value)


def their_batch(name, like, settings, images):
    stem = name.removesuffix("ImageProcessor")
    without_ocr = {"apply_ocr": False} if stem.startswith("LayoutLM") else {}
    processor = backend_class(name, like).from_dict(json.loads(json.dumps(settings)) | without_ocr)
    result = processor([[image] for image in images] if stem in VIDEOS + PROMPTS else images)
    if not hasattr(result, "keys"):
        result = {"pixel_values": result}
    arrays = {key.removesuffix("_images") if key == "pixel_values_images" else key: result[key] for key in result}
    arrays = {key: as_array(value) for key, value in arrays.items() if key not in EXTRAS}
    return {key: array[:, 0] if stem in VIDEOS else array for key, array in arrays.items()}


def assert_same_batch(got, expected, name, context=""):
    got = got if isinstance(got, dict) else {"pixel_values": got}
    assert got.keys() - {"pixel_mask"} <= expected.keys() <= got.keys(), context
    for key, array in expected.items():
        if key in ("pixel_values", "images"):
            share = 1e-5 if name.removesuffix("ImageProcessor") in FLOATS else 5e-7
            assert_close(got[key], array, share * max(np.abs(array).max(), 2), f"{context}: {key}")
        else:
            assert got[key].dtype == array.dtype, f"{context}: {key}"
            assert_close(got[key], array, 0, f"{context}: {key}")
