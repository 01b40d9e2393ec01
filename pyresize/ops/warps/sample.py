"""The Sample op, whose second input is a map of coordinates."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pyresize._base.checks import Array, DType
from pyresize._base.forms import Form, Shape
from pyresize._base.spec import Spec
from pyresize._base.value import public
from pyresize._core.native import OpCache
from pyresize._inputs import Known, as_array, read
from pyresize.ops.base import Op, store
from pyresize.ops.bound import Bound
from pyresize.ops.gradients import transposed
from pyresize.ops.late import Late
from pyresize.ops.plans import Routine
from pyresize.ops.warps.base import AnyCoordinates, WarpingOp
from pyresize.ops.warps.coordinates import Map, Outline
from pyresize.ops.warps.libraries import WARP_LIBRARIES, WarpLibrary
from pyresize.ops.warps.options import Options
from pyresize.ops.warps.warped import Warped

if TYPE_CHECKING:
    from pyresize._core.native import Plan

_FLOATS = (np.dtype(np.float32), np.dtype(np.float64))


class Reading(NamedTuple):
    """Of a map's shape. `points` is the shape of the points for one image, and `size` has them on `rank` axes."""

    rank: int
    axis: int
    is_stack: bool
    points: Shape
    size: Shape


def _reading(library: WarpLibrary, shape: Shape) -> Reading:
    ranks = range(2, library.most_rank + 1)
    if library.array_order and len(shape) > 1 and shape[0] in ranks:
        rank, points, extra = shape[0], shape[1:], len(shape) - 1 - shape[0]
        size = (math.prod(points[: extra + 1]), *points[extra + 1 :]) if extra > 0 else (1,) * -extra + points
        return Reading(rank, 0, False, points, size)
    if not library.array_order and shape and shape[-1] in ranks and 1 <= len(shape) - shape[-1] <= 2:
        points = shape[-1 - shape[-1] : -1]
        return Reading(shape[-1], -1, len(shape) - shape[-1] == 2, points, points)
    forms = [
        f"({rank}, ...)" if library.array_order else f"([N,] {', '.join('DHW'[-rank:])}, {rank})" for rank in ranks
    ]
    raise ValueError(f"sample: coordinates has shape {shape}, but like={library.row.name!r} takes {' or '.join(forms)}")


def _options(*arguments: Any) -> Options:
    options = Options("sample", *arguments)
    if not options.library.has_map:
        others = [repr(name) for name, library in WARP_LIBRARIES.items() if library.has_map]
        raise ValueError(f"sample: like={options.like!r} has no such function; give one of {', '.join(others)}")
    return options


def _as_map(coordinates: Any) -> Array:
    values = as_array(coordinates, "sample: coordinates")
    if values.dtype in _FLOATS:
        return values
    if values.dtype.kind not in "iuf":
        raise TypeError(f"sample: coordinates has dtype {values.dtype}, but must hold real numbers")
    return values.astype(np.float64)


def _sampled(options: Options, form: Form, reading: Reading, values: Array | Outline) -> Bound:
    axes = options.chosen_axes(form, reading.rank)
    if reading.size == reading.points:
        return Warped(options, form, axes, reading.size, Map(values, reading.axis, reading.is_stack))
    values = values.reshape(reading.rank, *reading.size) if isinstance(values, np.ndarray) else values
    warped = Warped(options, form, axes, reading.size, Map(values, reading.axis, reading.is_stack))
    first, last, shape = axes.spatial[0], axes.spatial[-1], warped.result.shape
    if last - first >= reading.rank:
        raise ValueError(f"sample: points of shape {reading.points} need the axes {axes.spatial} to be neighbours")
    return Reshaped(warped, (*shape[:first], *reading.points, *shape[last + 1 :]))


class AnyMap(AnyCoordinates):
    """For maps with this layout. `options` are the arguments of `Options`."""

    reading: Reading

    def __init__(self, shape: Shape, strides: tuple[int, ...], dtype: DType, *options: Any) -> None:
        checked = _options(*options)
        reading = _reading(checked.library, shape)
        super().__init__(checked, reading.rank, Outline(shape, strides, dtype))
        self.__dict__["reading"] = reading

    def bind_at(self, form: Form, coordinates: Array | Outline) -> Bound:
        """`bind`, with the map or its layout."""
        return _sampled(self.options, form, self.reading, coordinates)


_any_map = OpCache(AnyMap).get


def run_sample(x: Any, coordinates: Any, options: tuple[Any, ...], out: Array | None, threads: int | None) -> Array:
    values = _as_map(coordinates)
    op = _any_map((values.shape, values.strides, values.dtype, *options))
    if op.reading.size == op.reading.points:
        return op.run_with(x, values, out, threads)
    pixels, facts = read(x, "sample: x", op.options.colours)
    shape = op.bind(Form(pixels.shape, pixels.dtype, facts)).result.shape
    result = run_sample(Known(pixels, facts), values.reshape(op.reading.rank, *op.reading.size), options, None, threads)
    return store("sample", result.reshape(shape), out)


@public
class Sample(Late):
    """`pyresize.sample` with its options checked once. Its inputs are x and the coordinates; only x has a gradient."""

    _name = "sample"
    input_count = 2
    infers_from_nothing = False
    lacks_gradients = True
    options: Options

    def __init__(
        self,
        *,
        like: str,
        mode: str = "linear",
        edge: str = "constant",
        fill: Any = 0,
        layout: str | None = None,
        axes: Sequence[int] | None = None,
        dtype: Any = None,
        alpha: bool = False,
        align_corners: bool = False,
        prefilter: bool = True,
    ) -> None:
        options = _options(like, mode, edge, fill, layout, axes, dtype, alpha, align_corners, prefilter)
        self._set(**options.arguments("align_corners", "prefilter"))
        self._derive(options=options, colours=options.colours)

    def __call__(self, x: Any, *values: Any, out: Array | None = None, threads: int | None = None) -> Array:
        """Sample x at the coordinates. `out`, if given, is written and returned."""
        if len(values) != 1:
            raise TypeError(f"sample: give x and the coordinates, not {1 + len(values)} inputs")
        return run_sample(x, values[0], tuple(self._arguments.values()), out, threads)

    def op_for(self, spec: Spec, *values: Any) -> Op:
        """The op that samples an input with this spec at these coordinates."""
        return SampleAt(self, _as_map(*values))

    def infer(self, *specs: Spec | None) -> Any:
        """The spec of the result, from those of x and of the coordinates."""
        if len(specs) != 2:
            raise TypeError(f"sample: give the specs of x and of the coordinates, not {len(specs)}")
        if specs[0] is None or specs[1] is None:
            return None
        return AnyMap(self._form_of(specs[1]).shape, (), specs[1].dtype, *self._arguments.values()).infer(specs[0])


class SampleAt(WarpingOp):
    """A Sample with its coordinates, which has a gradient."""

    _name = "sample"
    sample: Sample
    coordinates: Array
    _reading: Reading

    def __init__(self, sample: Sample, coordinates: Array) -> None:
        reading = _reading(sample.options.library, coordinates.shape)
        self._set(sample=sample, coordinates=coordinates.copy())
        self._derive(options=sample.options, colours=sample.colours, _reading=reading, _rank=reading.rank)

    def bind(self, form: Form) -> Bound:
        """Check an input, whose sizes may be symbols, and work out all that follows from it."""
        return _sampled(self.options, form, self._reading, self.coordinates)

    def _linear_part(self, spec: Spec) -> Op:
        return self.replace(sample=self.sample.replace(fill=0, dtype=None))


class Reshaped(Bound):
    """A warp whose result has another shape."""

    def __init__(self, warped: Warped, shape: Shape) -> None:
        self.warped, self.source, self.result = warped, warped.source, Form(shape, warped.result.dtype)

    def plan(self, x: Array, out: Array) -> Plan:
        def run(x: Array, out: Array, threads: int) -> None:
            self.warped.plan(x, result := np.empty(self.warped.result.shape, out.dtype)).run(x, result, threads)
            out[...] = result.reshape(out.shape)

        return Routine("a warp, reshaped", run)

    def transpose(self) -> Bound:
        def run(dy: Array, dx: Array, threads: int) -> None:
            dy = dy.reshape(self.warped.result.shape)
            self.warped.transpose().plan(dy, dx).run(dy, dx, threads)

        return transposed(self, lambda dy, dx: Routine("the transpose of a warp, reshaped", run))
