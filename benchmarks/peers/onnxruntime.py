"""ONNX Runtime, with a ready session of one node."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper

from ..jobs import Array, Job, Pad, Resize, as_image
from ..timing import Entry

onnxruntime.set_default_logger_severity(4)


def entries(job: Job, x: Array) -> Iterator[Entry]:
    if type(job) is Resize and job.filter in ("nearest", "linear", "cubic"):
        yield from _resize(job, x)
    elif isinstance(job, Pad) and job.mode != "symmetric":
        pads = np.array(job.widths_of_all_axes).T.ravel()
        yield Entry("ONNX Runtime", _runner("Pad", x, ["pads"], pads, mode=job.mode))


def _resize(job: Resize, x: Array) -> Iterator[Entry]:
    size = as_image(job.size)
    planar = job.planar(x)
    batch = planar.shape[:2]
    planar = planar.reshape(*batch, *as_image(job.spatial))
    attributes = {"mode": job.filter, "antialias": int(job.antialiased and job.filter != "nearest")}

    def entry(channel_axis: int) -> Entry:
        source = np.ascontiguousarray(np.moveaxis(planar, 1, channel_axis))
        sizes = np.insert([batch[0], *size], channel_axis, batch[1])
        return Entry(
            "ONNX Runtime",
            _runner("Resize", source, ["", "", "sizes"], sizes, **attributes),
            lambda result: job.from_planar(np.moveaxis(result, channel_axis, 1).reshape(*batch, *job.size)),
            same_layout=job.is_laid_out(interleaved=channel_axis > 1),
        )

    yield entry(1)
    if job.channels_last and job.channels > 1 and len(size) == 2:
        yield entry(3)


def _runner(op: str, x: Array, inputs: list[str], constant: Array, **attributes: Any) -> Callable[[], Array]:
    @cache  # Made on the first call, where a refusal is expected.
    def session() -> onnxruntime.InferenceSession:
        element = helper.np_dtype_to_tensor_dtype(x.dtype)
        graph = helper.make_graph(
            [helper.make_node(op, ["x", *inputs], ["y"], **attributes)],
            op,
            [helper.make_tensor_value_info("x", element, x.shape)],
            [helper.make_tensor_value_info("y", element, None)],
            [numpy_helper.from_array(constant.astype(np.int64), inputs[-1])],
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)], ir_version=9)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        return onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])

    return lambda: session().run(["y"], {"x": x})[0]
