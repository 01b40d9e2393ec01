"""TensorFlow. Its result is float32 whatever the input, so it races on float32 alone."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import tensorflow as tf

from ..jobs import Array, Job, Resize
from ..timing import Entry

tf.config.threading.set_intra_op_parallelism_threads(1)
tf.config.threading.set_inter_op_parallelism_threads(1)

_METHODS = {"linear": "bilinear", "cubic": "bicubic"} | {
    name: name for name in ("nearest", "area", "lanczos3", "lanczos5", "gaussian", "mitchellcubic")
}


def entries(job: Job, x: Array) -> Iterator[Entry]:
    if type(job) is Resize and len(job.size) == 2 and job.dtype == "float32" and job.filter in _METHODS:
        images, method = tf.constant(np.moveaxis(job.planar(x), 1, -1)), _METHODS[job.filter]
        yield Entry(
            "TensorFlow",
            lambda: tf.image.resize(images, job.size, method, antialias=job.antialiased),
            lambda resized: job.from_planar(np.moveaxis(resized.numpy(), -1, 1)),
            same_layout=job.is_laid_out(interleaved=True),
        )
