"""The Resize op."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from pyresize._base import checks, layouts
from pyresize._base.checks import Array, DType
from pyresize._base.sizes import SizeRule
from pyresize._base.spec import Spec
from pyresize._base.symbols import lower
from pyresize._base.value import public
from pyresize._core import native
from pyresize._inputs import as_image
from pyresize.ops import conventions
from pyresize.ops.base import NativeOp, Op, Piece, Prepared, Shape

Size = int | Sequence[int] | SizeRule
Ranges = Sequence[Sequence[float]] | Sequence[float]
# As the core takes it: index, source size, size, kept scale or 0, box or None, first output, first sample given.
Axis = tuple[int, Any, Any, float, tuple[Any, Any] | None, int, int]
_LONG_AXIS = 1 << 16
_ZEROS, _NO_BOXES = itertools.repeat(0), itertools.repeat(None)


def _range(where: str, pair: Any) -> tuple[float, float]:
    if not checks.is_sequence(pair) or len(pair) != 2:
        raise ValueError(f"{where} needs one (start, stop) for each resized axis, as in ((top, bottom), (left, right))")
    return checks.finite(where, pair[0]), checks.finite(where, pair[1])


def _ranges(where: str, ranges: Any) -> tuple[tuple[float, float], ...] | None:
    if ranges is None:
        return None
    is_single = checks.is_sequence(ranges) and len(ranges) == 2 and not checks.is_sequence(ranges[0])
    return checks.each(where, [ranges] if is_single else ranges, _range)


def _code(where: str, name: str | None, names: tuple[str, ...]) -> int:
    return 0 if name is None else names.index(checks.choice(where, name, names)) + 1


def _bare_int_error(size: int) -> ValueError:
    return ValueError(
        f"resize: size={size} is for one axis only; give ({size}, {size}), or keep the aspect ratio with "
        f"pr.Shortest({size}) or pr.Longest({size}), or name the one axis with axes"
    )


@public
class Resize(NativeOp):
    """`pyresize.resize` with its options checked once.

    `roi` is a box in ONNX's fractions, for tf_crop_and_resize. `rank`, if given, is the only one accepted.
    """

    _name = "resize"
    _gradient_adds = False
    size: int | tuple[int, ...] | SizeRule | None
    scale: float | tuple[float, ...] | None
    mode: str
    like: str
    layout: str | None
    axes: tuple[int, ...] | None
    antialias: bool | None
    coordinates: str | None
    nearest_mode: str | None
    cubic_a: float | None
    exclude_outside: bool | None
    box: tuple[tuple[float, float], ...] | None
    fill: Any
    alpha: bool
    dtype: DType | None
    edge: str | None
    roi: tuple[tuple[float, float], ...] | None
    rank: int | None
    _options: tuple[int, int, int, int, int, int, int, float]
    _entries: int | None  # how many axes the arguments are for, if they say
    _extrapolates: bool
    _uses_channels: bool

    def __init__(
        self,
        size: Size | None = None,
        *,
        scale: float | Sequence[float] | None = None,
        mode: str = "linear",
        like: str = "pillow",
        layout: str | None = None,
        axes: int | Sequence[int] | None = None,
        antialias: bool | None = None,
        coordinates: str | None = None,
        nearest_mode: str | None = None,
        cubic_a: float | None = None,
        exclude_outside: bool | None = None,
        box: Ranges | None = None,
        fill: Any = 0,
        alpha: bool = False,
        dtype: Any = None,
        edge: str | None = None,
        roi: Ranges | None = None,
        rank: int | None = None,
    ) -> None:
        if (size is None) == (scale is None):
            raise ValueError(f"resize: give exactly one of size and scale, not size={size!r} and scale={scale!r}")
        if size is not None and not isinstance(size, SizeRule):
            size = checks.one_or_each("resize: size", size, checks.count)
        like = checks.choice("resize: like", like, conventions.LIKES)
        mode = conventions.MODE_ALIASES.get(mode, mode) if isinstance(mode, str) else mode
        layout, axes = layouts.check_selection("resize", layout, axes)
        self._set(
            size=size,
            scale=None if scale is None else checks.one_or_each("resize: scale", scale, checks.positive),
            mode=checks.choice("resize: mode", mode, conventions.MODES_OF[like], f" with like={like!r}"),
            like=like,
            layout=layout,
            axes=axes,
            antialias=None if antialias is None else checks.flag("resize: antialias", antialias),
            coordinates=coordinates,
            nearest_mode=nearest_mode,
            cubic_a=None if cubic_a is None else checks.finite("resize: cubic_a", cubic_a),
            exclude_outside=None
            if exclude_outside is None
            else checks.flag("resize: exclude_outside", exclude_outside),
            box=_ranges("resize: box", box),
            fill=fill if type(fill) is int else checks.fill_value("resize: fill", fill),
            alpha=alpha is not False and checks.flag("resize: alpha", alpha),
            dtype=None if dtype is None else checks.dtype_of("resize: dtype", dtype),
            edge=edge,
            roi=_ranges("resize: roi", roi),
            rank=None if rank is None else checks.count("resize: rank", rank),
        )
        options = (
            conventions.LIKES.index(like),
            conventions.MODES.index(mode),
            0 if antialias is None else 1 + bool(antialias),
            _code("resize: coordinates", coordinates, conventions.COORDINATES),
            _code("resize: nearest_mode", nearest_mode, conventions.NEAREST_MODES),
            0 if exclude_outside is None else 1 + bool(exclude_outside),
            _code("resize: edge", edge, conventions.EDGES),
            math.nan if cubic_a is None else self.cubic_a,
        )
        extrapolates = coordinates == "tf_crop_and_resize"
        self._derive(_options=options, _entries=self._count_entries(), _extrapolates=extrapolates)
        self._derive(_uses_channels=extrapolates or self.alpha)
        self._check_together()

    def _count_entries(self) -> int | None:
        given = self.scale if self.size is None else self.size
        if isinstance(given, SizeRule):
            return given.axis_count
        return len(given) if isinstance(given, tuple) else None if self.size is None else 1

    def _check_together(self) -> None:
        named = layouts.count_named(self.layout, self.axes)
        if named and self._entries not in (None, named):
            if isinstance(self.size, int):
                raise _bare_int_error(self.size)
            selection = f"layout={self.layout!r}" if self.layout else f"axes={self.axes}"
            raise ValueError(
                f"resize: {self._size_argument()} has {self._entries} entries but {selection} names {named}; "
                "give one for each axis"
            )
        if self.cubic_a is not None and abs(self.cubic_a) > 10:
            raise ValueError(f"resize: cubic_a is {self.cubic_a}, but must be from -10 to 10; -0.5 and -0.75 are usual")
        if self.dtype is not None and not checks.is_numeric(self.dtype) and "nearest" not in self.mode:
            raise TypeError(f"resize: dtype is {self.dtype}, but must be {checks.NUMERIC_NAMES}")
        if self.roi is not None and (self.box is not None or not self._extrapolates):
            raise ValueError("resize: roi needs coordinates='tf_crop_and_resize', and takes the place of box")
        for start, stop in () if self._extrapolates else self.box or ():
            if not 0 <= start < stop:
                raise ValueError(f"resize: box has the range ({start}, {stop}); it needs 0 <= start < stop")

    def __call__(self, x: Any, *, out: Array | None = None, threads: int | None = None) -> Array:
        """Resize `x`. `out`, if given, is written and returned."""
        if type(x) is np.ndarray:
            return native.execute(self, x, out, threads)
        array, alpha = as_image(x, "resize: x")
        return native.execute(self._with_alpha if alpha else self, array, out, threads)

    @functools.cached_property
    def _with_alpha(self) -> Resize:
        return self.replace(alpha=True)

    def convention(self) -> dict[str, Any]:
        """The options that `like` sets, with its defaults filled in."""
        _, _, antialias, coordinates, nearest, exclude, edge, cubic_a = native.settled_options(self._options)
        return {
            "antialias": antialias == 2,
            "coordinates": conventions.COORDINATES[coordinates - 1],
            "nearest_mode": conventions.NEAREST_MODES[nearest - 1],
            "cubic_a": cubic_a,
            "exclude_outside": exclude == 2,
            "edge": conventions.EDGES[edge - 1],
        }

    def _size_argument(self) -> str:
        return f"scale={self.scale}" if self.size is None else f"size={self.size}"

    def resized_axes(self, shape: Shape) -> tuple[int, ...]:
        """The axes of an input with this shape that `size` or `scale` applies to, in their order."""
        if self.rank:
            layouts.check_rank("resize", self.rank, "scales or sizes", shape)
        if self.layout or self.axes:
            return layouts.named_axes("resize", self.layout, self.axes, len(shape)) or ()
        if isinstance(self.size, int) and (len(shape) > 2 or (len(shape) == 2 and not _is_short(shape[1]))):
            raise _bare_int_error(self.size)
        return layouts.implied_axes("resize", self._entries or (1 if len(shape) == 1 else 2), shape)

    def _boxes(self, axes: tuple[int, ...], source: list[Any]) -> Sequence[tuple[Any, Any] | None]:
        if self.roi is not None:
            fractions = checks.per_axis("resize: roi", self.roi, axes)
            return [
                None if (start, stop) == (0, 1) else (start * (size - 1), stop * (size - 1) + 1)
                for (start, stop), size in zip(fractions, source, strict=True)
            ]
        boxes = checks.per_axis("resize: box", self.box, axes)
        for box, size in zip(boxes, source, strict=True):
            if isinstance(size, int) and box[1] > size and not self._extrapolates:
                raise ValueError(f"resize: box has the range {box} on an axis of {size}; it must lie inside x")
        return [None if box == (0, size) else box for box, size in zip(boxes, source, strict=True)]

    def _resolve(self, shape: Shape) -> list[Axis]:
        """The resized axes of an input, the horizontal one last."""
        axes, library = self.resized_axes(shape), conventions.LIBRARIES[self.like]
        source = [shape[axis] for axis in axes]
        if 0 in source:
            raise ValueError(f"resize: x has shape {shape}, and an empty axis cannot be resized")
        boxes = self._boxes(axes, source) if self.box or self.roi else _NO_BOXES
        extents = source
        if self.box is not None and not self._extrapolates:
            extents = [stop - start for start, stop in self.box]
        sizes: Sequence[Any]
        kept: Iterable[float] = _ZEROS
        if isinstance(self.size, SizeRule):
            sizes, kept = self.size.sizes(extents), [self.size.kept_scale(extents)] * len(axes)
        elif self.size is not None:
            sizes = self.size if isinstance(self.size, tuple) else (self.size,)
        else:
            scales = checks.per_axis("resize: scale", self.scale, axes)
            if max(scales) > checks.MAX_LENGTH:
                raise ValueError(f"resize: scale={self.scale} is past the limit of 2**40")
            sizes = [library.scaled_size(*pair) for pair in zip(extents, scales, strict=True)]
            kept = [library.kept_scale(scale) for scale in scales]
            if 0 in sizes:
                raise ValueError(
                    f"resize: scale={self.scale} takes the sizes {tuple(source)} to {tuple(sizes)}; 1 is the least"
                )
        resolved = sorted(zip(axes, source, sizes, kept, boxes, _ZEROS, _ZEROS))  # noqa: B905 - the keyword is slow
        if len(resolved) > 2 and (not library.keeps_named_axes or not (self.layout or self.axes)):
            _drop_unchanged(resolved, shape)
        if self.layout and len(resolved) == 2 and self.layout[resolved[0][0]] == "W":
            resolved.reverse()
        return resolved

    def _result(self, shape: Shape, dtype: DType) -> tuple[Shape, DType]:
        return self._result_of(self._resolve(shape), shape, dtype)

    def _result_of(self, axes: list[Axis], shape: Shape, dtype: DType) -> tuple[Shape, DType]:
        self._check_input(shape, dtype)
        result_dtype = dtype if self.dtype is None else self.dtype
        is_numeric = checks.is_numeric(dtype) and (self.dtype is None or checks.is_numeric(self.dtype))
        if not (is_numeric or ("nearest" in self.mode and result_dtype == dtype)):
            raise TypeError(
                f"resize: x has dtype {dtype} and the result {result_dtype}, but both must be {checks.NUMERIC_NAMES}; "
                "only mode='nearest' without a change of dtype takes any other"
            )
        result = list(shape)
        for axis in axes:
            result[axis[0]] = axis[2]
        if self._uses_channels:
            self._check_channels(axes, shape, result_dtype)
        return tuple(result), result_dtype

    def _check_channels(self, axes: list[Axis], shape: Shape, result_dtype: DType) -> None:
        channel = layouts.channel_axis(self.layout, len(shape))
        if self.alpha and (channel < 0 or channel in [axis[0] for axis in axes] or shape[channel] in (0, 1)):
            raise ValueError(f"resize: alpha=True needs an axis of 2 or more channels, but x has shape {shape}")
        if self._extrapolates:
            checks.fill_items("resize: fill", self.fill, result_dtype, shape[channel])

    def _prepare(self, shape: Shape, dtype: DType) -> Prepared:
        axes = self._resolve(shape)
        return (*self._result_of(axes, shape, dtype), functools.partial(self._plan_whole, axes))

    def _plan_whole(self, axes: list[Axis], x: Array, out: Array) -> native.NativePlan | Iterator[Piece]:
        if max(*x.shape, *out.shape) > _LONG_AXIS:
            from pyresize.ops.resize_pieces import in_pieces  # which builds on this class

            if pieces := in_pieces(self, axes, x, out):
                return pieces
        return self._plan_axes(axes, x.shape, None, None, x, out)

    def _plan_axes(
        self, axes: list[Axis], shape: Shape, scaling: Any, resized_dtype: DType | None, x: Array, out: Array
    ) -> native.NativePlan:
        special: dict[str, Any] = {}
        if self._uses_channels:
            channel = layouts.channel_axis(self.layout, x.ndim)
            special["alpha_axis"] = channel if self.alpha else -1
        if self._extrapolates:
            fill = checks.fill_items("resize: fill", self.fill, out.dtype, x.shape[channel])
            special.update(fill=fill, fill_axis=channel if fill and len(fill) > out.itemsize else -1)
        channels = trailing_items(axes, shape)
        return native.resize_plan(x, out, self._options, axes, channels, scaling, resized_dtype, **special)

    def grad(self, spec: Spec) -> Op:
        """The exact transpose of the resize's weights, from the gradient of the result to that of an input."""
        if self.alpha:
            raise ValueError("resize: alpha=True is not linear, so it has no transpose; premultiply beforehand")
        return super().grad(spec)

    def _gradient_plan(self, dy: Array, dx: Array, input_dtype: DType) -> native.NativePlan:
        axes = self._resolve(dx.shape)
        if any(dy.shape[axis[0]] != axis[2] for axis in axes):
            raise ValueError(f"the gradient of resize: dy has shape {dy.shape}, which is not the result's")
        return native.resize_plan(dy, dx, self._options, axes, trailing_items(axes, dx.shape), gradient=True)

    def _linear_part(self, spec: Spec) -> Op:
        return self.replace(fill=0, dtype=None)

    def is_identity(self, spec: Spec) -> bool:
        """Whether every input with this spec comes out unchanged."""
        result = self.infer(spec)
        axes = self._resolve(self._lifted(spec))
        if result != spec or any(size is not source and lower(size) is None for _, source, size, *_ in axes):
            return False
        if any(box and not isinstance(source, int) for _, source, _, _, box, _, _ in axes):
            return False
        # An axis that keeps a named size behaves like any other of that scale.
        known = [axis if isinstance(axis[1], int) else (axis[0], 2, 2, 0.0, None, 0, 0) for axis in axes]
        return native.copies_all(self._options, known, spec.dtype)


def trailing_items(axes: list[Axis], shape: Shape) -> int:
    """What OpenCV and torch would call the channels."""
    return math.prod(shape[max(axes)[0] + 1 :])


def _is_short(size: object) -> bool:
    return isinstance(size, int) and size <= 4


def _drop_unchanged(axes: list[Axis], shape: Shape) -> None:
    """A size for every axis of an image is still the resize of an image, in the library's own arithmetic."""
    channels_first = [axes[-1], *axes[:-1]] if _is_short(shape[axes[-1][0]]) else list(axes)
    for axis in channels_first:
        _, source, size, scale, box, _, _ = axis
        if len(axes) > 2 and size == source and scale in (0, 1) and box is None:
            axes.remove(axis)
