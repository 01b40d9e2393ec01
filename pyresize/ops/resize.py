"""The Resize op."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from pyresize._base import checks, layouts
from pyresize._base.checks import Array, DType
from pyresize._base.forms import Form, Shape
from pyresize._base.sizes import SizeRule
from pyresize._base.spec import Spec
from pyresize._base.symbols import Symbol
from pyresize._base.value import public
from pyresize._core import native
from pyresize._inputs import Colours, is_masked
from pyresize.ops import conventions
from pyresize.ops.base import Op, PlannedOp, colours_to_move
from pyresize.ops.bound import Bound, Fusible, Mapping
from pyresize.ops.gradients import LinearOp
from pyresize.ops.resizing import arguments
from pyresize.ops.resizing.choice import chosen, short_cut_of
from pyresize.ops.resizing.modes import MOVING, NEAREST, WITHOUT_LOBES

Size = int | Sequence[int] | SizeRule
Ranges = Sequence[Sequence[float]] | Sequence[float]
AxisFields = tuple[int, Any, Any, float, tuple[Any, Any] | None]  # those of an Axis, which is slower to make
_NO_BOXES = itertools.repeat(None)


class Axis(NamedTuple):
    """One that is resized. Its sizes may be symbols."""

    number: int
    source_size: Any
    size: Any
    scale: float  # that sets the coordinates, or 0 if the sizes do
    box: tuple[Any, Any] | None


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
class Resize(LinearOp):
    """`pyresize.resize` with its options checked once.

    `roi` is a box in ONNX's fractions, for tf_crop_and_resize. `rank`, if given, is the only one accepted.
    """

    _name = "resize"
    size: int | tuple[int, ...] | SizeRule | None
    scale: float | tuple[float, ...] | None
    mode: str | tuple[str, ...]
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
    spacing: tuple[tuple[float, ...], float | tuple[float, ...]] | None
    nodata: Any
    clip: bool | None
    reducing_gap: Any
    is_plain: bool  # it is one weighted sum; any other is put together in pyresize.ops.resizing
    _options: tuple[int, int, int, int, int, int, int, float]
    _entries: int | None  # how many axes the arguments are for, if they say
    _extrapolates: bool
    _library: conventions.Library

    def __init__(
        self,
        size: Size | None = None,
        *,
        scale: float | Sequence[float] | None = None,
        spacing: arguments.Spacing | None = None,
        mode: str | Sequence[str] = "linear",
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
        nodata: float | None = None,
        clip: bool | None = None,
        reducing_gap: float | None = None,
    ) -> None:
        if (size is None) + (scale is None) + (spacing is None) != 2:
            given = f"size={size!r}, scale={scale!r} and spacing={spacing!r}"
            raise ValueError(f"resize: give exactly one of size and scale, or else spacing; not {given}")
        if size is not None and not isinstance(size, SizeRule):
            size = checks.one_or_each("resize: size", size, checks.count)
        library = conventions.LIBRARIES[checks.choice("resize: like", like, conventions.LIBRARIES)]
        mode = mode if type(mode) is str and mode in library.modes else arguments.checked_mode(mode, library)
        layout, axes = layouts.check_selection("resize", layout, axes)
        self._set(
            size=size,
            scale=None if scale is None else checks.one_or_each("resize: scale", scale, checks.positive),
            mode=mode,
            like=library.name,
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
            fill=checks.fill_value("resize: fill", fill),
            alpha=alpha is not False and checks.flag("resize: alpha", alpha),
            dtype=None if dtype is None else checks.dtype_of("resize: dtype", dtype),
            edge=edge,
            roi=_ranges("resize: roi", roi),
            rank=None if rank is None else checks.count("resize: rank", rank),
            spacing=None if spacing is None else arguments.checked_spacing(spacing),
            nodata=None if nodata is None else arguments.checked_nodata(nodata),
            clip=None if clip is None else checks.flag("resize: clip", clip),
            reducing_gap=None if reducing_gap is None else arguments.checked_gap(reducing_gap, library),
        )
        options = (
            library.code,
            arguments.MODE_CODES.get(mode, 0),
            0 if antialias is None else 1 + bool(antialias),
            _code("resize: coordinates", coordinates, conventions.COORDINATES),
            _code("resize: nearest_mode", nearest_mode, conventions.NEAREST_MODES),
            0 if exclude_outside is None else 1 + bool(exclude_outside),
            _code("resize: edge", edge, conventions.EDGES),
            math.nan if cubic_a is None else self.cubic_a,
        )
        may_clip = clip or library.clips
        self._derive(
            _options=options,
            _library=library,
            _entries=self._count_entries(),
            _extrapolates=coordinates == "tf_crop_and_resize",
            colours=colours_to_move(layout, self.fill) if self._only_moves() else Colours.VALUES,
            is_plain=nodata is reducing_gap is None
            and mode in library.modes
            and not (may_clip and self.clips_any([mode])),
        )
        self._check_together()
        if axes is box is dtype is rank is None and not (self.alpha or self._extrapolates):
            self._derive(short_cut=short_cut_of(self))

    @property
    def modes(self) -> frozenset[str]:
        """Those of all axes."""
        return frozenset([self.mode] if isinstance(self.mode, str) else self.mode)

    def _only_moves(self) -> bool:
        """Whether each result is one of the samples."""
        return self.mode in MOVING if type(self.mode) is str else self.modes <= MOVING

    def clips_any(self, modes: Iterable[object]) -> bool:
        """Whether a resize in these modes is clipped to its input's range."""
        by_default = conventions.LIBRARIES[self.like].clips and self.coordinates != "tf_crop_and_resize"
        return (by_default if self.clip is None else self.clip) and not WITHOUT_LOBES.issuperset(modes)

    def blurs_nearest(self, dtype: DType) -> bool:
        """Whether mode="nearest" blurs an input of this dtype before it picks."""
        is_asked = checks.is_float(dtype) if self.antialias is None else self.antialias and checks.is_numeric(dtype)
        return is_asked and self._library.blurs_nearest

    def options_for(self, mode: str) -> tuple[int, int, int, int, int, int, int, float]:
        """As the core takes them."""
        return self._options[0], arguments.MODE_CODES.get(mode, 0), *self._options[2:]

    def _apply_to_other(self, x: Any, out: Array | None, threads: int | None) -> Array:
        """A masked array gives a masked array."""
        if is_masked(x):
            from pyresize.ops.resizing.masked import resize_masked  # numpy.ma is slow to import

            return resize_masked(self, x, out, threads)
        return super()._apply_to_other(x, out, threads)

    def _given_size(self) -> str:
        name = next(name for name in ("size", "scale", "spacing") if self._arguments[name] is not None)
        return f"{name}={self._arguments[name]}"

    def _count_entries(self) -> int | None:
        if self.spacing:
            return len(self.spacing[0])
        given = self.scale if self.size is None else self.size
        if isinstance(given, SizeRule):
            return given.axis_count
        return len(given) if isinstance(given, tuple) else None if self.size is None else 1

    def _check_together(self) -> None:
        named = layouts.count_named(self.layout, self.axes)
        if named and self._entries not in (None, named):
            if isinstance(self.size, int):
                raise _bare_int_error(self.size)
            given = self._given_size()
            selection = f"layout={self.layout!r}" if self.layout else f"axes={self.axes}"
            raise ValueError(
                f"resize: {given} has {self._entries} entries but {selection} names {named}; give one for each axis"
            )
        if self.cubic_a is not None and abs(self.cubic_a) > 10:
            raise ValueError(f"resize: cubic_a is {self.cubic_a}, but must be from -10 to 10; -0.5 and -0.75 are usual")
        if self.dtype is not None and not checks.is_numeric(self.dtype) and not self._only_moves():
            raise TypeError(f"resize: dtype is {self.dtype}, but must be {checks.NUMERIC_NAMES}")
        if self.roi is not None and (self.box is not None or not self._extrapolates):
            raise ValueError("resize: roi needs coordinates='tf_crop_and_resize', and takes the place of box")
        for start, stop in () if self._extrapolates else self.box or ():
            if not 0 <= start < stop:
                raise ValueError(f"resize: box has the range ({start}, {stop}); it needs 0 <= start < stop")
        if not self.is_plain:
            arguments.check_combination(self)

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

    def _chosen_axes(self, form: Form) -> tuple[tuple[int, ...], str | None]:
        shape, known = form.shape, form.facts.layout or ""
        if self.rank:
            layouts.check_rank("resize", self.rank, "scales or sizes", shape)
        if not (self.axes or self.layout or known):
            self._check_one_reading(shape)
        elif type(self.size) is int and not (self.axes or self.layout) and len(shape) > 1 + ("C" in known):
            raise _bare_int_error(self.size)
        return layouts.chosen_axes("resize", self.layout, self.axes, self._entries, form, self._library.channels_first)

    def _check_one_reading(self, shape: Shape) -> None:
        if type(self.size) is int and len(shape) > 1 + layouts.may_be_channels(shape[-1] if shape else 0):
            raise _bare_int_error(self.size)
        if type(self.scale) is not float:
            return
        if len(shape) == 2 and any(layouts.may_be_channels_of_signal(*pair) for pair in (shape, shape[::-1])):
            raise ValueError(
                f"resize: x has shape {shape}, and may be a signal with channels or a thin image; "
                "give axes, a layout such as 'WC' or 'HW', or a scale for each axis"
            )
        if len(shape) > 2 and self._library.scales_every_axis:
            raise ValueError(
                f"resize: like={self.like!r} would apply scale={self.scale} to every axis of shape {shape}, channels "
                "too; give a scale for each axis, axes, or a layout such as 'HWC'"
            )

    def image_axes(self, form: Form) -> Sequence[int]:
        """The axes of this input that `size` or `scale` applies to."""
        return self._chosen_axes(form)[0]

    def _boxes(self, axes: tuple[int, ...], source: list[Any]) -> list[tuple[Any, Any] | None]:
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

    def _sizes(self, axes: tuple[int, ...], extents: list[Any]) -> tuple[Sequence[Any], Sequence[float]]:
        """The new size of each axis, and the scale that sets its coordinates."""
        if isinstance(self.size, SizeRule):
            return self.size.sizes(extents), [self.size.kept_scale(extents)] * len(axes)
        if self.size is not None:
            return self.size if isinstance(self.size, tuple) else (self.size,), [0.0] * len(axes)
        scales = checks.per_axis("resize: scale", self.scale or arguments.scales_of(self.spacing), axes)
        if max(scales) > checks.MAX_LENGTH:
            raise ValueError(f"resize: {self._given_size()} is past the limit of 2**40")
        sizes = list(map(arguments.spaced_size if self.spacing else self._library.scaled_size, extents, scales))
        if 0 in sizes:
            raise ValueError(
                f"resize: {self._given_size()} takes the sizes {tuple(extents)} to {tuple(sizes)}; 1 is the least"
            )
        if self.spacing and not self._library.keeps_spacing:
            return sizes, [0.0] * len(axes)
        return sizes, list(map(self._library.kept_scale, scales))

    def _result_dtype(self, form: Form) -> DType:
        self._check_items(form)
        dtype = form.dtype if self.dtype is None else self.dtype
        if not self.is_plain and "label" in self.modes:
            return arguments.label_dtype(form.dtype, dtype)
        is_numeric = checks.is_numeric(form.dtype) and (self.dtype is None or checks.is_numeric(dtype))
        if not (is_numeric or (self._only_moves() and dtype == form.dtype)):
            raise TypeError(
                f"resize: x has dtype {form.dtype} and the result {dtype}, but both must be {checks.NUMERIC_NAMES}; "
                "only mode='nearest' without a change of dtype takes any other"
            )
        return dtype

    def _resized_axes(self, numbers: tuple[int, ...], shape: Shape) -> list[AxisFields]:
        extents = source = [shape[number] for number in numbers]
        if 0 in source:
            raise ValueError(f"resize: x has shape {shape}, and an empty axis cannot be resized")
        boxes = self._boxes(numbers, source) if self.box or self.roi else _NO_BOXES
        if self.box is not None and not self._extrapolates:
            extents = [stop - start for start, stop in self.box]
        sizes, scales = self._sizes(numbers, extents)
        return sorted(zip(numbers, source, sizes, scales, boxes))  # noqa: B905 - the keyword is slow

    def bind(self, form: Form) -> Bound:
        """Check an input, whose sizes may be symbols, and work out all that follows from it."""
        numbers, layout = self._chosen_axes(form)
        shape, fields = list(form.shape), self._resized_axes(numbers, form.shape)
        for number, _, size, _, _ in fields:
            shape[number] = size
        result = Form(tuple(shape), self._result_dtype(form), form.facts.with_layout(layout))
        plain = Resized(self, form, result, numbers, fields)
        return plain if self.is_plain else chosen(plain)

    def for_labels(self, bound: Bound, axes: dict[int, int], fill: object) -> Sequence[PlannedOp]:
        """The nearest sample to each of this op's coordinates."""
        options: dict[str, Any] = {name: getattr(self, name) for name in ("size", "scale", "spacing", "box", "roi")}
        resized = self.image_axes(bound.source)
        numbers = [number for number in resized if number in axes]
        if len(numbers) < len(resized):  # its arguments have entries for the channels too
            options = {"size": [bound.result.shape[number] for number in numbers]}
        if self._library.blurs_nearest:
            options["antialias"] = False
        if self.modes <= NEAREST:
            options |= {"mode": self.mode, "coordinates": self.coordinates, "nearest_mode": self.nearest_mode}
        else:
            mode = "nearest-exact" if "nearest-exact" in self._library.modes else "nearest"
            options |= {
                "mode": mode,
                "coordinates": self.convention()["coordinates"],
                "nearest_mode": "round_prefer_ceil",
            }
        return [Resize(like=self.like, axes=[axes[number] for number in numbers], fill=fill, **options)]

    def with_box(self, bound: Bound, box: dict[int, Sequence[float]]) -> PlannedOp | None:
        """One that makes the size of `bound` from these ranges of its axes, in an image of any size."""
        size = [bound.result.shape[number] for number in box]
        if self._extrapolates or len(self.modes) > 1 or set(self.image_axes(bound.source)) != set(box):
            return None
        return self.replace(size=size, scale=None, spacing=None, box=list(box.values()), layout=None, axes=list(box))

    def grad(self, spec: Spec) -> Op:
        """The exact transpose of the resize's weights, from the gradient of the result to that of an input."""
        if self.alpha:
            raise ValueError("resize: alpha=True is not linear, so it has no transpose; premultiply beforehand")
        arguments.check_linear(self)
        return super().grad(spec)

    def _linear_part(self, spec: Spec) -> Op:
        return self.replace(fill=0, dtype=None)


class Resized(Fusible):
    """`numbers` has the resized axes in the order of the op's arguments."""

    alpha_axis = fill_axis = -1
    fill: bytes | None = None
    _model: tuple[native.FusedPass, tuple[int, ...], Any] | None = None  # for `again`, where only sizes change

    def __init__(
        self, op: Resize, source: Form, result: Form, numbers: tuple[int, ...], fields: list[AxisFields]
    ) -> None:
        self.op, self.source, self.result, self.numbers, self._fields = op, source, result, numbers, fields
        if op.alpha or op._extrapolates or source.facts.alpha:
            self._find_channels()

    @property
    def axes(self) -> list[Axis]:
        """They ascend."""
        return [Axis(*fields) for fields in self._fields]

    def changed_axes(self) -> list[Axis]:
        """Without those beyond two that stay as they are, as when a size names the channels too."""
        axes = self.axes
        for axis in [axes[-1], *axes[:-1]]:
            if len(axes) > 2 and axis.size == axis.source_size and axis.scale in (0, 1) and axis.box is None:
                axes.remove(axis)
        return axes

    def varied(self, source: Form, axes: Sequence[Axis], dtype: DType, **changes: object) -> Resized:
        """One weighted sum along these axes of another input, with these arguments of the op changed."""
        sizes = {axis.number: axis.size for axis in axes}
        shape = tuple([sizes.get(number, size) for number, size in enumerate(source.shape)])
        result = Form(shape, dtype, source.facts.with_layout(self.result.facts.layout))
        is_changed = any(self.op._arguments[name] != value for name, value in changes.items())
        return Resized(self.op.replace(**changes) if is_changed else self.op, source, result, self.numbers, list(axes))

    def _find_channels(self) -> None:
        op, shape = self.op, self.source.shape
        channel = layouts.channel_axis(self.result.facts.layout, len(shape))
        if op.alpha or self.source.facts.alpha:
            is_resized = channel >= 0 and (
                self.result.shape[channel] != shape[channel] or len(shape) == len(self.axes) < 3
            )
            if channel < 0 or is_resized or shape[channel] in (0, 1):
                raise ValueError(f"resize: alpha needs an axis of 2 or more channels, but x has shape {shape}")
            self.alpha_axis = channel
        if op._extrapolates:
            self.fill, self.fill_axis = checks.fill_along(
                "resize: fill", op.fill, self.result.dtype, self.result.shape, channel
            )

    def _onto(self, fused: native.FusedPass, axes: list[AxisFields]) -> native.FusedPass | None:
        op, result = self.op, self.result
        # Only three axes or more can lose one that stays as it is.
        are_named = len(axes) > 2 and bool(op.layout or op.axes or op.for_layout(self.source.facts.layout).layout)
        horizontal = (result.facts.layout or "").find("W")
        return fused.resized(
            op._options, axes, result.dtype, are_named, horizontal, self.alpha_axis, self.fill, self.fill_axis
        )

    def onto(self, fused: native.FusedPass) -> native.FusedPass | None:
        return self._onto(fused, self._fields)

    def _goes_by_sizes(self) -> bool:
        """On two whole axes, with no scale for the coordinates."""
        op, (_, _, _, scale, _) = self.op, self._fields[0]
        return len(self.numbers) == 2 and op.size is not None and not (op.box or op.roi or scale)

    def takes_any_size(self) -> bool:
        return self.op.is_plain and type(self.op.size) is tuple and self._goes_by_sizes()

    def again(self, fused: native.FusedPass) -> native.FusedPass | None:
        if self._model is None:
            op = self.op
            if not op.is_plain:
                return None
            if not self._goes_by_sizes():
                return self._onto(fused, op._resized_axes(self.numbers, fused.shape))
            self._model = self.as_pass(), self.numbers, op.size.sizes if isinstance(op.size, SizeRule) else op.size
        return fused.resized_as(*self._model)

    def transpose(self) -> Bound:
        return _Transposed(self)

    def _line(self, axis: Axis) -> tuple[float, float]:
        start, stop = axis.box or (0, axis.source_size)
        own = self.op.convention()
        coordinates, scale = own["coordinates"], axis.scale or axis.size / ((stop - start) or 1)
        if coordinates in ("align_corners", "tf_crop_and_resize") and axis.size > 1 and stop - start != 1:
            scale = (axis.size - 1) / (stop - start - 1)
        elif coordinates == "half_pixel_symmetric":
            return scale, axis.size / 2 - (start + stop) / 2 * scale
        elif coordinates != "asymmetric" or (self.op.mode in NEAREST and not own["nearest_mode"].startswith("round")):
            return scale, -start * scale
        return scale, 0.5 - (start + 0.5) * scale  # the first samples' centres meet

    def mapping(self) -> Mapping:
        return Mapping.along(len(self.source.shape), {axis.number: self._line(axis) for axis in self.axes})

    def is_identity(self) -> bool:
        if self.result.spec != self.source.spec:
            return False
        open_axes = [axis for axis in self.axes if type(axis.source_size) is Symbol]
        if any(axis.box or not (axis.size is axis.source_size or axis.size.is_known) for axis in open_axes):
            return False
        # An axis that keeps a named size behaves like any other of that scale.
        form = self.source.with_shape(tuple([size if isinstance(size, int) else 2 for size in self.source.shape]))
        axes: list[AxisFields] = [(axis.number, 2, 2, 0.0, None) if axis in open_axes else axis for axis in self.axes]
        return not Resized(self.op, form, form, self.numbers, axes).as_pass().changes_values()


class _Transposed(Bound):
    def __init__(self, forward: Resized) -> None:
        self.source, self.result, self.forward = (
            forward.source.with_shape(forward.result.shape),
            forward.source,
            forward,
        )

    def plan(self, x: Array, out: Array) -> native.NativePlan:
        return self.forward.as_pass().plan(x, out, gradient=True)

    def plan_once(self, x: Array, out: Array) -> native.NativePlan:
        return self.forward.as_pass().plan(x, out, gradient=True, once=True)
