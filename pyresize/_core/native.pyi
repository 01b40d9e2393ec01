from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

_Op = TypeVar("_Op")
_Form = TypeVar("_Form")
_Options = tuple[int, int, int, int, int, int, int, float]
_Axis = tuple[int, int, int, float, tuple[float, float] | None]

BFLOAT16: np.dtype[Any]
MAX_RANK: int
LIBRARY_COUNT: int
MOST_PLAN_BYTES: int
c_api: object

class Dice:
    state: int
    def __init__(self, seed: int, epoch: int = 0, index: int = 0) -> None: ...
    def bits(self) -> int: ...
    def uniform(self, low: float = 0, high: float = 1) -> float: ...
    def below(self, stop: int) -> int: ...

class LibraryRow:
    code: int
    name: str
    size_rounding: str
    channels_first: bool
    scales_every_axis: bool
    keeps_named_axes: bool
    bytes_need_whole_axis: bool
    clips: bool
    blurs_nearest: bool
    keeps_spacing: bool
    reduces: bool
    reduces_alpha: bool
    is_onnx: bool
    def __init__(self, code: int) -> None: ...
    def has_mode(self, mode: int) -> bool: ...
    def kept_scale(self, scale: float) -> float: ...
    def variants(self, mode: str) -> list[dict[str, Any]]: ...
    def vertical_lead(self, y: Any, x: Any, call: Callable[..., Any]) -> Any: ...
    def onnx_gaps(self, mode: str, options: dict[str, Any]) -> tuple[str | None, str | None]: ...

class NativePlan:
    @property
    def nbytes(self) -> int: ...
    def run(self, x: NDArray[Any], out: NDArray[Any], threads: int) -> None: ...
    def explain(self) -> list[str]: ...

class FusedPass:
    def __init__(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    def stays_whole(self, axis: int) -> bool: ...
    def with_last_axis(self) -> FusedPass | None: ...
    def framed(
        self, spans: Iterable[tuple[int, int, int, int]], fill: bytes | None = None, fill_axis: int = -1
    ) -> FusedPass | None: ...
    def resized(
        self,
        options: _Options,
        axes: Sequence[_Axis],
        dtype: np.dtype[Any],
        are_named: bool,
        horizontal: int = -1,
        alpha_axis: int = -1,
        fill: bytes | None = None,
        fill_axis: int = -1,
    ) -> FusedPass | None: ...
    def scaled(
        self, axis: int, max_value: float, mean: bytes, std: bytes, order: tuple[int | None, ...] | None
    ) -> FusedPass | None: ...
    def narrowed(self) -> tuple[tuple[tuple[int, int], ...], FusedPass]: ...
    def changes_values(self) -> bool: ...
    def resized_as(
        self, model: FusedPass, axes: tuple[int, ...], sizes: tuple[int, ...] | Callable[..., Sequence[int]]
    ) -> FusedPass | None: ...
    def rounds_each_pass(self) -> bool: ...
    def largest_table(self) -> tuple[float, int]: ...
    def plan(
        self, source: NDArray[Any], result: NDArray[Any], headroom: bool = False, gradient: bool = False
    ) -> NativePlan: ...

class AxisTaps:
    def __init__(
        self,
        options: Sequence[_Options],
        axes: Sequence[_Axis],
        channels: int,
        work_dtype: np.dtype[Any],
        fill: bytes | None,
    ) -> None: ...
    def moves_any(self) -> bool: ...
    def narrowed(self, region: tuple[tuple[int, int], ...]) -> tuple[tuple[tuple[int, int], ...], AxisTaps]: ...
    def plan_valid_sums(self, source: NDArray[Any], result: NDArray[Any], nodata: dict[str, float]) -> NativePlan: ...
    def plan_votes(self, source: NDArray[Any], result: NDArray[Any], nodata: bytes | None) -> NativePlan: ...

class Key:
    nbytes: int
    def __init__(self, owner: object, values: tuple[object, ...]) -> None: ...

class Plan(Protocol):
    @property
    def nbytes(self) -> int: ...
    def run(self, x: NDArray[Any], out: NDArray[Any], threads: int) -> None: ...
    def explain(self) -> list[str]: ...

class Prepared(Generic[_Form]):
    plan: Plan
    result: _Form
    def __init__(
        self, name: str, plan: Plan, result: _Form, finish: Callable[[NDArray[Any]], object] | None
    ) -> None: ...
    def keep(self, op: Key, x: NDArray[Any], facts: object, out: NDArray[Any] | None) -> None: ...
    def run(self, x: NDArray[Any], out: NDArray[Any] | None, threads: int | None) -> NDArray[Any]: ...

class OpCache(Generic[_Op]):
    def __init__(self, make: Callable[..., _Op], names: str = "") -> None: ...
    def get(self, arguments: tuple[object, ...]) -> _Op: ...

class ShortCuts:
    def __init__(
        self,
        resizes: dict[tuple[str, str], tuple[int, int]],
        pads: dict[str, int],
        layouts: dict[str, tuple[int, ...]],
        read: Callable[[object, object], tuple[NDArray[Any] | None, str | None]],
        form: Callable[[tuple[int, ...], np.dtype[Any]], object],
    ) -> None: ...
    def resize(
        self, x: object, size: object, mode: object, like: object, layout: object, antialias: object, threads: object
    ) -> NDArray[Any] | None: ...
    def pad(self, x: object, widths: object, mode: object, layout: object, threads: object) -> NDArray[Any] | None: ...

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
def block_means_plan(
    source: NDArray[Any], result: NDArray[Any], vertical: int, horizontal: int, alpha_axis: int, undoes_alpha: bool
) -> NativePlan: ...
def argmax_plan(source: NDArray[Any], result: NDArray[Any], axis: int) -> NativePlan: ...
def score_tiles(scores: FusedPass, axis: int) -> int: ...
def resized_argmax_plan(scores: FusedPass, axis: int, source: NDArray[Any], result: NDArray[Any]) -> NativePlan: ...
def blend_tile(
    values: NDArray[Any],
    weights: NDArray[Any],
    earlier: list[NDArray[Any] | None],
    later: list[NDArray[Any] | None],
    totals: NDArray[Any] | None,
    finished: NDArray[Any],
    channels_last: bool,
) -> None: ...
def settled_options(options: _Options) -> _Options: ...
def use_kernels(capsule: object) -> None: ...
def is_numeric(dtype: np.dtype[Any]) -> bool: ...
def thread_count(name: str, threads: int | None) -> int: ...
def check_out(name: str, out: object, shape: tuple[int, ...], dtype: np.dtype[Any]) -> int: ...
def find_prepared(op: Key, x: NDArray[Any], facts: object, out: NDArray[Any] | None) -> Prepared[Any] | None: ...
def clear_caches() -> None: ...
def pillow_blocks(
    core: object, dtype: np.dtype[Any], channels: int, channel_step: int
) -> list[NDArray[Any]] | None: ...

class WarpLibraryRow:
    most_rank: int
    has_perspective: bool
    has_map: bool
    has_corners: bool
    goes_forwards: bool
    array_order: bool
    has_spline: bool
    centre: float
    def __init__(self, code: int) -> None: ...
    def edges(self, align_corners: bool) -> dict[str, str]: ...
    def check(self, numbers: NDArray[Any], inverse: bool) -> None: ...

class PairedPlan:
    @property
    def nbytes(self) -> int: ...
    def run(self, x: NDArray[Any], coordinates: NDArray[Any], out: NDArray[Any], threads: int) -> None: ...
    def explain(self) -> list[str]: ...

class WarpPass:
    def __init__(
        self,
        options: tuple[int, int, int, bool, bool],
        axes: Sequence[int],
        sizes: Sequence[int],
        result_sizes: Sequence[int],
        channel_axis: int,
        value_dtype: np.dtype[Any],
        warped_dtype: np.dtype[Any],
        fill: bytes | None,
        fill_axis: int,
        alpha: bool,
        margin: int,
    ) -> None: ...
    def narrow(self, origins: Sequence[int], starts: Sequence[int]) -> None: ...
    def scale(self, max_value: float, mean: bytes, std: bytes) -> None: ...
    def plan_for_matrices(
        self, source: NDArray[Any], result: NDArray[Any], is_stack: bool, gradient: bool
    ) -> PairedPlan: ...
    def plan_for_map(
        self,
        source: NDArray[Any],
        result: NDArray[Any],
        dtype: np.dtype[Any],
        steps: Sequence[int],
        axis_step: int,
        gradient: bool,
    ) -> PairedPlan: ...

def spline_plan(array: NDArray[Any], axis: int, border: int, transposed: bool) -> NativePlan: ...
