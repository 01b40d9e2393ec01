"""The tensor ops that exporters put around image ops. Each takes the attributes, then the inputs."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from onnx.helper import tensor_dtype_to_np_dtype

from pyresize._base.checks import Array

Attributes = Mapping[str, Any]
MAX_MADE_ITEMS = 1 << 20  # sizes are a handful of numbers, and a model must not conjure gigabytes


def _made(shape: Any) -> tuple[int, ...]:
    sizes = tuple([int(size) for size in shape])
    if math.prod(sizes) > MAX_MADE_ITEMS:
        raise ValueError(f"shape {sizes} is past the limit of 2**20 items for shape arithmetic")
    return sizes


def _broadcasting(function: Callable[..., Any]) -> Callable[..., Any]:
    def run(given: Attributes, *inputs: Array) -> Any:
        shape = np.broadcast_shapes(*[x.shape for x in inputs])
        if all(x.shape != shape for x in inputs):
            _made(shape)
        return function(*inputs)

    return run


def _divide(a: Array, b: Array) -> Any:
    if a.dtype.kind == "f":
        return a / b
    if not b.all():
        raise ValueError("an integer is divided by 0")
    return (a - np.fmod(a, b)) // b  # towards zero


def _axes(given: Attributes, axes: Array | None) -> Any:
    """An attribute in early opsets, and an input in later ones."""
    values = given.get("axes") if axes is None else axes
    return None if values is None else tuple([int(axis) for axis in np.ravel(values)])


def _slice(
    given: Attributes, x: Array, starts: Any = None, ends: Any = None, axes: Any = None, steps: Any = None
) -> Any:
    starts, ends = given.get("starts", starts), given.get("ends", ends)
    index = [slice(None)] * x.ndim
    for i, axis in enumerate(_axes(given, axes) or range(len(starts))):
        index[axis] = slice(int(starts[i]), int(ends[i]), 1 if steps is None else int(steps[i]))
    return x[tuple(index)]


def _reshape(given: Attributes, x: Array, shape: Array) -> Any:
    keeps = not given.get("allowzero")
    return x.reshape([x.shape[axis] if size == 0 and keeps else size for axis, size in enumerate(shape)])


def _constant_of_shape(given: Attributes, shape: Array) -> Any:
    return np.full(_made(shape), np.ravel(given.get("value", np.float32(0)))[0])


def _range(given: Attributes, start: Array, limit: Array, step: Array) -> Any:
    [count] = _made([max(math.ceil((limit.item() - start.item()) / step.item()), 0)])
    return start + np.arange(count, dtype=start.dtype) * step


def _clip(given: Attributes, x: Array, low: Any = None, high: Any = None) -> Any:
    low, high = given.get("min", low), given.get("max", high)
    x = x if low is None else np.maximum(x, low)
    return x if high is None else np.minimum(x, high)


def _reducing(function: Callable[..., Any]) -> Callable[..., Any]:
    def run(given: Attributes, x: Array, axes: Array | None = None) -> Any:
        chosen = _axes(given, axes) or (() if given.get("noop_with_empty_axes") else None)
        return function(x, chosen, keepdims=bool(given.get("keepdims", 1))).astype(x.dtype)

    return run


def _folding(function: Callable[..., Any]) -> Callable[..., Any]:
    return _broadcasting(lambda *inputs: functools.reduce(function, inputs))


ARITHMETIC: dict[str, Callable[..., Any]] = {
    "Add": _broadcasting(np.add),
    "Cast": lambda given, x: x.astype(tensor_dtype_to_np_dtype(given["to"])),
    "CastLike": lambda given, x, like: x.astype(like.dtype),
    "Ceil": lambda given, x: np.ceil(x),
    "Clip": _clip,
    "Concat": lambda given, *parts: np.concatenate(parts, given["axis"]),
    "ConstantOfShape": _constant_of_shape,
    "Div": _broadcasting(_divide),
    "Equal": _broadcasting(np.equal),
    "Expand": lambda given, x, shape: np.broadcast_to(x, _made(np.broadcast_shapes(x.shape, tuple(shape)))),
    "Floor": lambda given, x: np.floor(x),
    "Gather": lambda given, x, indices: np.take(x, indices, given.get("axis", 0)),
    "Greater": _broadcasting(np.greater),
    "Less": _broadcasting(np.less),
    "Max": _folding(np.maximum),
    "Min": _folding(np.minimum),
    "Mod": lambda given, a, b: _broadcasting(np.fmod if given.get("fmod") else np.mod)(given, a, b),
    "Mul": _broadcasting(np.multiply),
    "Neg": lambda given, x: -x,
    "Range": _range,
    "ReduceMean": _reducing(np.mean),
    "ReduceProd": _reducing(np.prod),
    "ReduceSum": _reducing(np.sum),
    "Reshape": _reshape,
    "Round": lambda given, x: np.rint(x),
    "Shape": lambda given, x: np.array(x.shape[given.get("start") : given.get("end")], np.int64),
    "Size": lambda given, x: np.int64(x.size),
    "Slice": _slice,
    "Squeeze": lambda given, x, axes=None: np.squeeze(x, _axes(given, axes)),
    "Sub": _broadcasting(np.subtract),
    "Sum": _folding(np.add),
    "Transpose": lambda given, x: np.transpose(x, given.get("perm")),
    "Unsqueeze": lambda given, x, axes=None: np.expand_dims(x, _axes(given, axes)),
    "Where": _broadcasting(np.where),
}
