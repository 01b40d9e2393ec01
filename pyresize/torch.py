"""`torch.nn.functional.interpolate` for CPU tensors, on pyresize's kernels."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from pyresize import _checks
from pyresize._core import native
from pyresize.ops import conventions
from pyresize.ops.base import Op
from pyresize.ops.resize import Resize
from pyresize.spec import Spec

_RANK_OF_MODE = {"linear": 3, "bilinear": 4, "bicubic": 4, "lanczos": 4, "trilinear": 5}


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
    if input.device.type != "cpu":
        raise ValueError(
            f"interpolate: input is on {input.device}, but pyresize runs on the CPU; pass input.cpu(), "
            "or use torch.nn.functional.interpolate"
        )
    rank = input.dim()
    if not 3 <= rank <= 5 or (like == "torch" and _RANK_OF_MODE.get(mode, rank) != rank):
        raise ValueError(
            f"interpolate: input has {rank} axes, but mode={mode!r} needs {_RANK_OF_MODE.get(mode, '3 to 5')}: "
            "the batch, the channels and the resized ones"
        )
    if align_corners is not None and mode in ("nearest", "nearest-exact", "area"):
        raise ValueError(f"interpolate: align_corners must be None with mode={mode!r}")
    if (size is None) == (scale_factor is None) or (size is not None and recompute_scale_factor):
        raise ValueError("interpolate: give either size, or scale_factor with or without recompute_scale_factor")

    source = list(input.shape[2:])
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
    channels_last = rank > 3 and input.shape[1] > 1 and input.stride(1) == 1 and input.stride(-1) > 1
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
    dtype: _checks.DType,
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
    array = x.view(torch.int16).numpy(force=True).view(native.BFLOAT16) if is_bfloat16 else x.numpy(force=True)
    op = native.cached_op(
        _make_op,
        transposed=transposed,
        source=source,
        sizes=sizes,
        scales=scales,
        mode=mode,
        like=like,
        align_corners=align_corners,
        antialias=antialias,
        channels_last=channels_last,
        dtype=array.dtype,
    )
    spatial = range(2, array.ndim)
    result = op(array.transpose(0, *spatial, 1) if channels_last else array, threads=torch.get_num_threads())
    if channels_last:
        result = result.transpose(0, -1, *range(1, array.ndim - 1))
    if is_bfloat16:
        return torch.from_numpy(result.view(np.int16)).view(torch.bfloat16).detach()
    return torch.from_numpy(result)


def _apply(x: torch.Tensor, *arguments: Any) -> torch.Tensor:
    # The compiler needs an opaque operator; calling that eagerly costs more than a small resize does.
    run: Any = _operator if torch.compiler.is_compiling() or type(x) not in _PLAIN_TENSORS else _Interpolate.apply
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
