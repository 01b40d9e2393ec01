"""Resizing through an `_imaging` extension, which is all that Pillow and Pillow-SIMD differ in."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..jobs import Array, Job, Resize, as_image
from ..timing import Entry

FILTERS = {"nearest": 0, "lanczos3": 1, "linear": 2, "cubic": 3, "box": 4, "hamming": 5}
# The extension leaves premultiplying to its Python layer, so RGBA is four plain channels here.
MODES = {
    ("uint8", 1): "L",
    ("uint8", 2): "LA",
    ("uint8", 3): "RGB",
    ("uint8", 4): "RGBA",
    ("uint16", 1): "I;16",
    ("int32", 1): "I",
    ("float32", 1): "F",
}


def resize_entries(name: str, core: Any, filters: dict[str, int], job: Job, x: Array) -> Iterator[Entry]:
    if type(job) is not Resize or len(job.size) > 2 or (job.dtype, 1) not in MODES:
        return
    if job.filter not in filters or not job.same_window(antialiased=True):
        return
    arrays = job.images(x, [channels for dtype, channels in MODES if dtype == job.dtype])
    images = [_to_image(core, array) for array in arrays]
    arguments = (as_image(job.size)[::-1], filters[job.filter], (0, 0, *images[0].size))

    def cropped_array(resized: list[Any], crop: tuple[slice, ...]) -> Array:
        rows, columns = crop
        return _to_array(core, resized[0].crop((columns.start, rows.start, columns.stop, rows.stop)), x)

    yield Entry(
        name,
        lambda: [image.resize(*arguments) for image in images],
        lambda resized: job.from_images([_to_array(core, image, x) for image in resized], job.size),
        cropped_array=cropped_array,
        same_layout=job.is_laid_out(interleaved=arrays[0].shape[2] > 1),
    )


def _to_image(core: Any, array: Array) -> Any:
    height, width, channels = array.shape
    mode = MODES[array.dtype.name, channels]
    image = core.new(mode, (width, height))
    decoder = core.raw_decoder(mode, mode)
    decoder.setimage(image, (0, 0, width, height))
    decoder.decode(array.tobytes())
    return image


def _to_array(core: Any, image: Any, like: Array) -> Array:
    width, height = image.size
    encoder = core.raw_encoder(image.mode, image.mode)
    encoder.setimage(image, (0, 0, width, height))
    _, _, data = encoder.encode(4 * width * height)
    return np.frombuffer(data, like.dtype).reshape(height, width, -1)
