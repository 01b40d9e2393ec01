"""pyresize's side of a job, through each of its public routes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

import pyresize as pr

from .c_interface import Plan, api, constant
from .jobs import Fold, Gradient, Job, Normalize, Pad, Patches, Recipe, Resize, Scene, Warp

Call = Callable[[], Any]


def make_op(job: Job) -> Any:
    match job:
        case Resize():
            op = pr.Resize(job.size, mode=job.mode, like=job.like, layout=job.layout, antialias=job.antialias)
            return op.grad(pr.Spec(job.shape, job.dtype)) if isinstance(job, Gradient) else op
        case Warp():
            return pr.Warp(job.matrix_for(job.like), job.size, mode=job.mode, like=job.like, layout=job.layout)
        case Scene():
            return job.op()
        case Pad():
            return pr.Pad(job.widths, mode=job.mode, layout=job.layout)
        case Patches():
            patches = pr.Patches(job.kernel, stride=job.stride, padding=job.padding, layout=job.layout, order=job.order)
            return patches.grad(pr.Spec(job.shape, job.dtype)) if isinstance(job, Fold) else patches
        case Normalize():
            return pr.Normalize(
                job.mean, job.std, max_value=job.max_value, layout=job.layout, to=job.to,
                dtype=job.result_dtype,
            )  # fmt: skip
        case Recipe(like="pillow"):
            return pr.presets.imagenet()
        case Recipe():
            return pr.Pipeline([make_op(job.resize), make_op(job.normalize)])
    raise TypeError(f"no op does {job}")


def through_function(job: Job, x: Any) -> Call:
    # Arguments are read beforehand and spelled out, as a caller's are: on a tiny input, `**` would show.
    layout = job.layout
    match job:
        case Gradient() | Recipe() | Scene():
            return through_op(job, x)
        case Resize(size=size, mode=mode, like=like, antialias=antialias):
            return lambda: pr.resize(x, size, mode=mode, like=like, layout=layout, antialias=antialias)
        case Warp(size=size, mode=mode, like=like, by_map=False):
            matrix = job.matrix_for(like)
            return lambda: pr.warp(x, matrix, size, mode=mode, like=like, layout=layout)
        case Warp(mode=mode, like=like):
            points = job.map_for(like)
            return lambda: pr.sample(x, points, mode=mode, like=like, layout=layout)
        case Pad(widths=widths, mode=mode):
            return lambda: pr.pad(x, widths, mode, layout=layout)
        case Fold(spatial=size, kernel=kernel, stride=stride, padding=padding, order=order):
            return lambda: pr.fold(x, size, stride, kernel=kernel, padding=padding, layout=layout, order=order)
        case Patches(kernel=kernel, stride=stride, padding=padding, order=order):
            return lambda: pr.patches(x, kernel, stride, padding=padding, layout=layout, order=order)
        case Normalize(mean=mean, std=std, max_value=max_value, to=to, result_dtype=dtype):
            return lambda: pr.normalize(x, mean, std, max_value=max_value, layout=layout, to=to, dtype=dtype)
    raise TypeError(f"no function does {job}")


def through_op(job: Job, x: Any, out: Any = None) -> Call:
    op = make_op(job)
    return lambda: op(x, out=out)


def through_graph(job: Job, x: Any) -> Call:
    graph = pr.Graph()
    graph.output("y", graph.add(make_op(job), graph.input("x", pr.Spec(x.shape, job.dtype))))
    return lambda: graph.run({"x": x})["y"]


def through_pipeline(job: Job, x: Any) -> Call:
    pipeline = pr.Pipeline([make_op(job)])
    return lambda: pipeline(x)


def through_torch(job: Job, x: Any) -> Call:
    import torch

    from pyresize.torch import interpolate

    from .peers.torch import interpolate_options

    assert isinstance(job, Resize)
    tensor, options = torch.from_numpy(job.planar(x)), interpolate_options(job)
    return lambda: interpolate(tensor, **options)


def through_c(job: Job, x: Any) -> Call:
    """An extension keeps its plan and its buffers. The call through ctypes adds about a microsecond."""
    assert isinstance(job, Resize)
    result = np.empty(job.with_spatial(job.size), job.dtype)
    axes = [job.layout.index(letter) for letter in job.spatial_letters]
    antialias = 0 if job.antialias is None else constant("switch", "on" if job.antialias else "off")
    options = {"like": constant("like", job.like), "mode": constant("mode", job.mode), "antialias": antialias}
    plan = Plan("resize", x, result, axis_count=len(axes), axes=axes, **options)
    buffers = x, result, plan.scratch()
    addresses = [buffer.ctypes.data for buffer in buffers]

    def run() -> Any:
        api.run(plan.handle, *addresses, 0, 1)
        return buffers[1]

    return run


ROUTES: dict[str, Callable[[Job, Any], Call]] = {
    "function": through_function,
    "op": through_op,
    "graph": through_graph,
    "pipeline": through_pipeline,
    "torch": through_torch,
    "C": through_c,
}
