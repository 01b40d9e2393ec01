from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

_Op = TypeVar("_Op")
_Options = tuple[int, int, int, int, int, int, int, float]
_Axis = tuple[int, int, int, float, tuple[float, float] | None, int, int]

BFLOAT16: np.dtype[Any]
NUMERIC_DTYPES: frozenset[np.dtype[Any]]
MAX_RANK: int
LIBRARY_COUNT: int
c_api: object

class LibraryRow:
    code: int
    name: str
    size_rounding: str
    channels_first: bool
    scales_every_axis: bool
    keeps_named_axes: bool
    bytes_need_whole_axis: bool
    is_onnx: bool
    def __init__(self, code: int) -> None: ...
    def has_mode(self, mode: int) -> bool: ...
    def kept_scale(self, scale: float) -> float: ...
    def variants(self, mode: str) -> list[dict[str, Any]]: ...
    def onnx_gaps(self, mode: str, options: dict[str, Any]) -> tuple[str | None, str | None]: ...

class NativePlan: ...

class OpCache(Generic[_Op]):
    def __init__(self, make: Callable[..., _Op], names: str = "") -> None: ...
    def get(self, arguments: tuple[object, ...]) -> _Op: ...
    def run(
        self, x: object, out: NDArray[Any] | None, threads: int | None, arguments: tuple[object, ...], /
    ) -> NDArray[Any]: ...

class ArrowBytes:
    def __init__(self, capsule: object, items: int, item_bytes: int) -> None: ...
    def __buffer__(self, flags: int, /) -> memoryview: ...

def resize_plan(
    source: NDArray[Any],
    result: NDArray[Any],
    options: _Options,
    axes: Sequence[_Axis],
    channels: int,
    scaling: tuple[int, float, bytes, bytes] | None = None,
    resized_dtype: np.dtype[Any] | None = None,
    *,
    fill: bytes | None = None,
    fill_axis: int = -1,
    alpha_axis: int = -1,
    gradient: bool = False,
    headroom: bool = False,
) -> NativePlan: ...
def pad_plan(
    image: NDArray[Any],
    padded: NDArray[Any],
    mode: int,
    before: Sequence[int],
    *,
    fill: bytes | None = None,
    fill_axis: int = -1,
    adds: bool = False,
) -> NativePlan: ...
def patches_plan(
    image: NDArray[Any],
    patches: NDArray[Any],
    stride: Sequence[int],
    dilation: Sequence[int],
    before: Sequence[int],
    *,
    fill: bytes | None = None,
    fill_per_channel: bool = False,
    adds: bool = False,
    window: bytes | None = None,
) -> NativePlan: ...
def needed_range(
    options: _Options,
    axes: Sequence[_Axis],
    channels: int,
    source_dtype: np.dtype[Any],
    resized_dtype: np.dtype[Any],
    position: int,
    count: int,
) -> tuple[int, int]: ...
def copies_all(options: _Options, axes: Sequence[_Axis], dtype: np.dtype[Any]) -> bool: ...
def settled_options(options: _Options) -> _Options: ...
def use_kernels(capsule: object) -> None: ...
def clear_plans() -> None: ...
def execute(op: object, x: NDArray[Any], out: NDArray[Any] | None, threads: int | None) -> NDArray[Any]: ...
def allocate_result(op: object, shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]: ...
def check_out(op: object, out: object, shape: tuple[int, ...], dtype: np.dtype[Any]) -> int: ...
