"""`torch.nn.functional.interpolate` for CPU tensors, on pyresize's kernels.

The kernels read a tensor's memory, which torch's tracers and transforms cannot see. Under those, a call goes to torch's
own function, or to an operator that has a rule for each of them.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from torch._C import _are_functorch_transforms_active, _has_storage, _is_tracing, _len_torch_dispatch_stack
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd import forward_ad
from torch.compiler import is_dynamo_compiling
from torch.overrides import handle_torch_function, has_torch_function_unary

from pyresize._base import checks
from pyresize._base.forms import NO_FACTS
from pyresize._base.spec import Spec
from pyresize._core import native
from pyresize.ops import conventions
from pyresize.ops.base import Op
from pyresize.ops.resize import Resize
from pyresize.ops.short_cuts import RESIZES

_RANK_OF_MODE = {"linear": 3, "bilinear": 4, "bicubic": 4, "lanczos": 4, "trilinear": 5}
_CHANNELS_LAST = {4: ((0, 2, 3, 1), (0, 3, 1, 2)), 5: ((0, 2, 3, 4, 1), (0, 4, 1, 2, 3))}
_LAYOUTS = {(3, False): "NCW", (4, False): "NCHW", (4, True): "NHWC", (5, False): "NCDHW", (5, True): "NDHWC"}
_T = TypeVar("_T")
_PLAIN_TENSORS = (torch.Tensor, torch.nn.Parameter)


class _Call(NamedTuple):
    """The operator's arguments after the tensor. Either `sizes` or `scales` is empty."""

    sizes: list[int]
    scales: list[float]
    recompute_scales: bool
    mode: str
    like: str
    align_corners: bool
    antialias: bool
    channels_last: bool
    transposed_to: list[int]  # for the transpose, the sizes that the resize starts from

    def resized(self, source: Sequence[int]) -> list[int]:
        if self.sizes:
            return self.sizes
        return [conventions.LIBRARIES[self.like].scaled_size(*pair) for pair in zip(source, self.scales, strict=True)]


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
    modes and its own choice of antialiasing. With `like="torch"`, what is traced, exported, transformed or not on the
    CPU goes to torch's own function.
    """
    size = tuple(size) if type(size) is torch.Size else size
    options = size, scale_factor, mode, align_corners, recompute_scale_factor, antialias
    if is_dynamo_compiling():
        is_exporting = torch.compiler._is_exporting_flag  # in older versions, is_exporting() holds when compiling too
        if like == "torch" and (is_exporting or type(input) not in _PLAIN_TENSORS or not input.is_cpu):
            return torch.nn.functional.interpolate(input, *options)
    elif _is_plain(input):
        channels_last = _is_channels_last(input)
        if input.requires_grad or forward_ad._current_level >= 0:
            return _track(input, _calls.get((input.ndim, channels_last, like, options)), _kernel)
        return _compute(input, channels_last, _resize_untracked, (channels_last, like, options))
    elif not torch.overrides.is_tensor_like(input):
        raise TypeError(f"interpolate: input must be a tensor, not {type(input).__name__}; arrays go to pr.resize")
    elif like == "torch":
        return torch.nn.functional.interpolate(input, *options)
    elif not isinstance(input, torch.Tensor):  # torch.fx records this function itself
        return handle_torch_function(interpolate, (input,), input, *options, like=like)
    elif _is_tracing() and any(map(torch.is_tensor, _per_axis("size", size, input.ndim))):
        raise ValueError(
            f"interpolate: size comes from a tensor, which torch.jit.trace cannot follow with like={like!r}; "
            "give ints or scale_factor, or use torch.export"
        )
    if not (input.is_cpu or input.is_meta):
        raise ValueError(f"interpolate: input is on {input.device}, but like={like!r} needs the CPU; pass input.cpu()")
    return _operator(input, *_checked(input.ndim, _is_channels_last(input), like, options))


def _is_plain(x: torch.Tensor) -> bool:
    """Whether the values are in CPU memory, and only autograd is watching."""
    return (
        type(x) in _PLAIN_TENSORS
        and not (_are_functorch_transforms_active() or _is_tracing() or _len_torch_dispatch_stack())
        and not has_torch_function_unary(x)
        and x.is_cpu
        and _has_storage(x)
    )


def _is_channels_last(x: torch.Tensor) -> bool:
    strides = x.stride()
    if len(strides) > 3 and strides[1] == 1 and strides[-1] > 1:  # noqa: SIM103 - a branch settles symbolic strides
        return True
    return False


def _checked(rank: int, channels_last: bool, like: str, options: tuple[Any, ...]) -> _Call:
    size, scale_factor, mode, align_corners, recompute, antialias = options
    if like not in conventions.LIBRARIES:
        checks.choice("interpolate: like", like, conventions.LIBRARIES)
    if not 3 <= rank <= 5 or (like == "torch" and _RANK_OF_MODE.get(mode, rank) != rank):
        raise ValueError(
            f"interpolate: input has {rank} axes, but mode={mode!r} needs {_RANK_OF_MODE.get(mode, '3 to 5')}: "
            "the batch, the channels and the resized ones"
        )
    if align_corners is not None and mode in ("nearest", "nearest-exact", "area"):
        raise ValueError(f"interpolate: align_corners must be None with mode={mode!r}")
    if (size is None) == (scale_factor is None) or (size is not None and recompute):
        raise ValueError("interpolate: give either size, or scale_factor with or without recompute_scale_factor")
    sizes = _per_axis("size", size, rank)
    scales = [float(scale) for scale in _per_axis("scale_factor", scale_factor, rank)]
    if not all(0 < scale < math.inf for scale in scales):
        raise ValueError(f"interpolate: scale_factor takes finite numbers above 0, not {scale_factor!r}")
    recompute = bool(recompute) or mode == "area"
    return _Call(sizes, scales, recompute, mode, like, bool(align_corners), bool(antialias), channels_last, [])


def _per_axis(name: str, value: Any, rank: int) -> list[Any]:
    if value is None:
        return []
    if not isinstance(value, (tuple, list)):
        return [value] * (rank - 2)
    if len(value) != rank - 2:
        raise ValueError(f"interpolate: {name} has {len(value)} entries, but input has {rank - 2} spatial axes")
    return list(value)


def _make_op(source: tuple[int, ...], dtype: checks.DType, *arguments: Any) -> Op:
    """For a tensor with the spatial sizes `source`."""
    call = _Call(*arguments)
    source = tuple(call.transposed_to or source)
    by_size = call.sizes or call.recompute_scales
    op = Resize(
        call.resized(source) if by_size else None,
        scale=None if by_size else call.scales,
        mode=call.mode,
        like=call.like,
        layout=_LAYOUTS[len(source) + 2, call.channels_last],
        antialias=call.antialias or None,
        coordinates="align_corners" if call.align_corners else None,
    )
    if not call.transposed_to:
        return op
    return op.grad(Spec((None, *source, None) if call.channels_last else (None, None, *source), dtype))


_calls = native.OpCache(_checked)
_ops = native.OpCache(_make_op)


def _resize(x: checks.Array, call: _Call) -> checks.Array:
    source = x.shape[1:-1] if call.channels_last else x.shape[2:]
    if not (call.recompute_scales and call.scales):  # one op serves every size
        source = (1,) * len(source)
    return _ops.get((source, x.dtype, *call))(x, threads=torch.get_num_threads())


def _resize_untracked(x: checks.Array, arguments: tuple[bool, str, tuple[Any, ...]]) -> checks.Array:
    channels_last, like, (size, scale_factor, mode, align_corners, recompute, antialias) = arguments
    rank = _RANK_OF_MODE.get(mode)
    if (
        scale_factor is None
        and not recompute
        and (x.ndim == rank and not align_corners if rank else align_corners is None)
    ):
        layout = _LAYOUTS.get((x.ndim, channels_last), "")
        short_cut = native.named_resize_cut(RESIZES, size, mode, like, layout, bool(antialias) or None)
        if (result := short_cut.run(x, NO_FACTS, None, torch.get_num_threads())) is not None:
            return result
    return _resize(x, _calls.get((x.ndim, *arguments)))


def _compute(
    x: torch.Tensor, channels_last: bool, resize: Callable[[checks.Array, _T], checks.Array], how: _T
) -> torch.Tensor:
    is_bfloat16 = x.dtype is torch.bfloat16
    array = x.view(torch.int16).numpy(force=True).view(native.BFLOAT16) if is_bfloat16 else x.numpy(force=True)
    if channels_last:
        there, back = _CHANNELS_LAST[array.ndim]
        result = resize(array.transpose(there), how).transpose(back)
    else:
        result = resize(array, how)
    if is_bfloat16:
        return torch.from_numpy(result.view(np.int16)).view(torch.bfloat16).detach()
    return torch.from_numpy(result)


def _apply(x: torch.Tensor, call: _Call) -> torch.Tensor:
    if is_dynamo_compiling() or not _is_plain(x):
        return _operator(x, *call)
    if x.requires_grad or forward_ad._current_level >= 0:
        return _track(x, call, _kernel)
    return _kernel(x, call)


def _kernel(x: torch.Tensor, call: _Call) -> torch.Tensor:
    return _compute(x, call.channels_last, _resize, call)


class _Linear(torch.autograd.Function):
    """A resize and its transpose are each other's gradient, and each is its own derivative."""

    @staticmethod
    def forward(context: Any, x: torch.Tensor, call: _Call, run: Callable[..., torch.Tensor]) -> torch.Tensor:
        context.call, context.shape = call, x.shape
        return run(x, call)

    @staticmethod
    def jvp(context: Any, *tangents: Any) -> torch.Tensor:
        with forward_ad._set_fwd_grad_enabled(True):  # for a jvp around this one
            return _apply(tangents[0], context.call)

    @staticmethod
    def backward(context: Any, *gradients: Any) -> tuple[torch.Tensor, None, None]:
        call = context.call
        transpose = _Call._make((*call[:-1], [] if call.transposed_to else [*context.shape[2:]]))
        return _apply(gradients[0], transpose), None, None


# Function.apply would hand the call to torch.func again, which by now has chosen one of its levels.
_track: Callable[..., torch.Tensor] = super(torch.autograd.Function, _Linear).apply


def _autograd_rule(x: torch.Tensor, *arguments: Any) -> torch.Tensor:
    """torch.library's own has no forward mode, where it gives zeros, and does not work under torch.func."""
    backward_mode, forward_mode = torch.is_grad_enabled(), torch._C._is_fwd_grad_enabled()

    def below_autograd(x: torch.Tensor, call: _Call) -> torch.Tensor:
        # A Function turns both modes off, but the transforms around this one still need them.
        with (
            torch.set_grad_enabled(backward_mode),
            forward_ad._set_fwd_grad_enabled(forward_mode),
            torch._C._AutoDispatchBelowAutograd(),
        ):
            return _operator(x, *call)

    with enable_single_level_autograd_function():
        return _track(x, _Call(*arguments), below_autograd)


def _shape_rule(x: torch.Tensor, *arguments: Any) -> torch.Tensor:
    call = _Call(*arguments)
    spatial = call.transposed_to or call.resized(x.shape[2:])
    if call.channels_last:
        return x.new_empty((x.shape[0], *spatial, x.shape[1])).movedim(-1, 1)
    return x.new_empty((*x.shape[:2], *spatial))


def _vmap_rule(info: Any, mapped_axes: tuple[Any, ...], x: torch.Tensor, *arguments: Any) -> tuple[torch.Tensor, int]:
    x = x.movedim(mapped_axes[0], 0)
    return _operator(x.flatten(0, 1), *arguments).unflatten(0, x.shape[:2]), 0


_NAME = "pyresize::interpolate"
torch.library.define(
    _NAME,
    "(Tensor x, SymInt[] sizes, float[] scales, bool recompute_scales, str mode, str like, bool align_corners, "
    "bool antialias, bool channels_last, SymInt[] transposed_to) -> Tensor",
    tags=[torch.Tag.pt2_compliant_tag],
)
torch.library.impl(_NAME, "CPU", lambda x, *arguments: _kernel(x, _Call(*arguments)))
torch.library.impl(_NAME, "Autograd", _autograd_rule)
torch.library.register_fake(_NAME, _shape_rule)
torch.library.register_vmap(_NAME, _vmap_rule)
_operator: Callable[..., torch.Tensor] = torch.ops.pyresize.interpolate.default
