"""The Rust crate fast_image_resize, through cykooz.resizer."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from cykooz_resizer import FilterType, ImageData, PixelType, ResizeAlg, ResizeOptions, Resizer

from ..jobs import Array, Job, Resize, as_image
from ..timing import Entry

_ALGORITHMS = {
    "nearest": ResizeAlg.nearest(),
    "box": ResizeAlg.convolution(FilterType.box),
    "linear": ResizeAlg.convolution(FilterType.bilinear),
    "cubic": ResizeAlg.convolution(FilterType.catmull_rom),
    "mitchellcubic": ResizeAlg.convolution(FilterType.mitchell),
    "lanczos3": ResizeAlg.convolution(FilterType.lanczos3),
}
_SAMPLES = {"uint8": "U8", "uint16": "U16", "int32": "I32", "float32": "F32"}


def entries(job: Job, x: Array) -> Iterator[Entry]:
    if type(job) is not Resize or len(job.size) > 2 or job.dtype not in _SAMPLES:
        return
    if job.filter not in _ALGORITHMS or not job.same_window(antialiased=True):
        return
    arrays = job.images(x, [1] if job.dtype == "int32" else (1, 2, 3, 4))
    height, width, channels = arrays[0].shape
    pixel = PixelType[_SAMPLES[job.dtype] + (f"x{channels}" if channels > 1 else "")]
    sources = [ImageData(width, height, pixel, array.tobytes()) for array in arrays]
    out_height, out_width = as_image(job.size)
    resizer, options = Resizer(), ResizeOptions(_ALGORITHMS[job.filter], use_alpha=False)

    def resize(source: ImageData) -> ImageData:
        resized = ImageData(out_width, out_height, pixel)
        resizer.resize(source, resized, options)
        return resized

    def array(resized: list[ImageData]) -> Array:
        count = out_height * out_width * channels
        return job.from_images([np.frombuffer(r.get_buffer(), x.dtype, count) for r in resized], job.size)

    yield Entry(
        "fast_image_resize",
        lambda: [resize(source) for source in sources],
        array,
        same_layout=job.is_laid_out(channels > 1),
    )
