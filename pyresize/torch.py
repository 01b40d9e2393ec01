"""`torch.nn.functional.interpolate` for CPU tensors, on pyresize's kernels."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch.autograd.forward_ad import unpack_dual

from pyresize._base import checks
from pyresize._base.spec import Spec
from pyresize._core import native
from pyresize.ops import conventions
from pyresize.ops.base import Op
from pyresize.ops.resize import Resize

_RANK_OF_MODE = {"linear": 3, "bilinear": 4, "bicubic": 4, "lanczos": 4, "trilinear": 5}
_CHANNELS_LAST = {4: ((0, 2, 3, 1), (0, 3, 1, 2)), 5: ((0, 2, 3, 4, 1), (0, 4, 1, 2, 3))}


def interpolate(
    input: torch.Tensor,
    size: int | Sequence[int] | None = None,
    scale_factor: float | Sequence[float] | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
    antialias: bool = False,
    *,
    like: str = "torch",
) -> torch.Tensor:
    """`torch.nn.functional.interpolate`, with gradients of any order, on `torch.get_num_threads()` threads.

    A channels-last input gives a channels-last result. Another `like` gives that library's resize, with its own
    modes and its own choice of antialiasing.
    """
    if not isinstance(input, torch.Tensor):
        raise TypeError(f"interpolate: input must be a tensor, not {type(input).__name__}; arrays go to pr.resize")
    if not input.is_cpu:
        raise ValueError(
            f"interpolate: input is on {input.device}, but pyresize runs on the CPU; pass input.cpu(), "
            "or use torch.nn.functional.interpolate"
        )
    shape = [*input.shape]
    rank, source = len(shape), shape[2:]
    if not 3 <= rank <= 5 or (like == "torch" and _RANK_OF_MODE.get(mode, rank) != rank):
        raise ValueError(
            f"interpolate: input has {rank} axes, but mode={mode!r} needs {_RANK_OF_MODE.get(mode, '3 to 5')}: "
            "the batch, the channels and the resized ones"
        )
    if align_corners is not None and mode in ("nearest", "nearest-exact", "area"):
        raise ValueError(f"interpolate: align_corners must be None with mode={mode!r}")
    if (size is None) == (scale_factor is None) or (size is not None and recompute_scale_factor):
        raise ValueError("interpolate: give either size, or scale_factor with or without recompute_scale_factor")

    scales: list[float] = []
    if size is not None:
        sizes = _per_axis("size", size, rank)
    else:
        scales = [float(scale) for scale in _per_axis("scale_factor", scale_factor, rank)]
        if not all(0 < scale < math.inf for scale in scales):
            raise ValueError(f"interpolate: scale_factor takes finite numbers above 0, not {scale_factor!r}")
        sizes = [conventions.scaled_size(like, *pair) for pair in zip(source, scales, strict=True)]
        if recompute_scale_factor or mode == "area":
            scales = []
    strides = input.stride()
    channels_last = rank > 3 and strides[1] == 1 and strides[-1] > 1
    arguments = source, sizes, scales, mode, like, bool(align_corners), bool(antialias), channels_last
    return _apply(input, False, *arguments)


def _per_axis(name: str, value: Any, rank: int) -> list[Any]:
    if not isinstance(value, tuple | list):
        return [value] * (rank - 2)
    if len(value) != rank - 2:
        raise ValueError(f"interpolate: {name} has {len(value)} entries, but input has {rank - 2} spatial axes")
    return list(value)


def _make_op(
    transposed: bool,
    source: list[int],
    sizes: list[int],
    scales: list[float],
    mode: str,
    like: str,
    align_corners: bool,
    antialias: bool,
    channels_last: bool,
    dtype: checks.DType,
) -> Op:
    spatial = "DHW"[-len(source) :]
    op = Resize(
        None if scales else sizes,
        scale=scales or None,
        mode=mode,
        like=like,
        layout=f"N{spatial}C" if channels_last else f"NC{spatial}",
        antialias=antialias or None,
        coordinates="align_corners" if align_corners else None,
    )
    return op.grad(Spec((None, *source, None) if channels_last else (None, None, *source), dtype)) if transposed else op


_ops = native.OpCache(_make_op)


def _compute(
    x: torch.Tensor,
    transposed: bool,
    source: list[int],
    sizes: list[int],
    scales: list[float],
    mode: str,
    like: str,
    align_corners: bool,
    antialias: bool,
    channels_last: bool,
) -> torch.Tensor:
    """The resize from `source` to `sizes`, or its transpose."""
    is_bfloat16 = x.dtype is torch.bfloat16
    array = (x.view(torch.int16) if is_bfloat16 else x).numpy(force=x.requires_grad or x.is_neg())
    array = array.view(native.BFLOAT16) if is_bfloat16 else array
    op = _ops.get((transposed, source, sizes, scales, mode, like, align_corners, antialias, channels_last, array.dtype))
    if channels_last:
        there, back = _CHANNELS_LAST[array.ndim]
        result = native.execute(op, array.transpose(there), None, torch.get_num_threads()).transpose(back)
    else:
        result = native.execute(op, array, None, torch.get_num_threads())
    if is_bfloat16:
        return torch.from_numpy(result.view(np.int16)).view(torch.bfloat16).detach()
    return torch.from_numpy(result)


def _apply(x: torch.Tensor, *arguments: Any) -> torch.Tensor:
    # The compiler needs an opaque operator; calling that eagerly costs more than a small resize does.
    run: Any = _compute
    if torch.compiler.is_compiling() or type(x) not in _PLAIN_TENSORS:
        run = _operator
    elif x.requires_grad or unpack_dual(x).tangent is not None:
        run = _Interpolate.apply
    return run(x, *arguments)  # type: ignore[no-any-return]


def _backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
    transposed, *rest = context.arguments
    return _apply(gradient, not transposed, *rest), *[None] * len(context.arguments)


class _Interpolate(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: torch.Tensor, *arguments: Any) -> torch.Tensor:
        context.arguments = arguments
        return _compute(x, *arguments)

    @staticmethod
    def jvp(context: Any, *tangents: Any) -> torch.Tensor:
        return _apply(tangents[0], *context.arguments)

    backward = staticmethod(_backward)  # type: ignore[assignment]


def _result_outline(x: torch.Tensor, transposed: bool, source: list[int], sizes: list[int], *rest: Any) -> torch.Tensor:
    spatial = source if transposed else sizes
    if rest[-1]:  # channels_last
        return x.new_empty((x.shape[0], *spatial, x.shape[1])).movedim(-1, 1)
    return x.new_empty((*x.shape[:2], *spatial))


def _remember_arguments(ctx: Any, inputs: tuple[Any, ...], output: torch.Tensor) -> None:
    ctx.arguments = inputs[1:]


_PLAIN_TENSORS = (torch.Tensor, torch.nn.Parameter)
_operator = torch.library.custom_op("pyresize::interpolate", _compute, mutates_args=(), device_types="cpu")
_operator.register_fake(_result_outline)
_operator.register_autograd(_backward, setup_context=_remember_arguments)
