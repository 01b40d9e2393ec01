"""What a warp is, once it is bound."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pyresize._base import checks, layouts
from pyresize._base.checks import Array
from pyresize._base.forms import Form
from pyresize._base.regions import Region, narrowed, shape_of
from pyresize._base.spec import shapes_match
from pyresize._core import native
from pyresize.ops.bound import Bound, Mapping, Part
from pyresize.ops.gradients import plan_sums, transposed
from pyresize.ops.normalize import Normalized
from pyresize.ops.plans import InTurn
from pyresize.ops.warps import spline
from pyresize.ops.warps.coordinates import Map, Matrices, Outline, region_read
from pyresize.ops.warps.libraries import inverted
from pyresize.ops.warps.options import Axes, Options

if TYPE_CHECKING:
    from pyresize._core.native import Plan

MAX_AXIS = 4_000_000 - 2 * spline.MARGIN


class WarpPlan(NamedTuple):
    """It serves any coordinates with the layout of its own. `first`, if given, makes what is sampled, in `between`."""

    paired: native.PairedPlan
    coordinates: Array | Outline
    first: Plan | None = None
    between: Form | None = None

    @property
    def nbytes(self) -> int:
        return self.paired.nbytes + getattr(self.coordinates, "nbytes", 0) + (self.first.nbytes if self.first else 0)

    def run_with(self, x: Array, coordinates: Array, out: Array, threads: int) -> None:
        if self.first and self.between:
            source, x = x, np.empty(self.between.shape, self.between.dtype)
            self.first.run(source, x, threads)
        self.paired.run(x, coordinates, out, threads)

    def run(self, x: Array, out: Array, threads: int) -> None:
        assert isinstance(self.coordinates, np.ndarray)
        self.run_with(x, self.coordinates, out, threads)

    def explain(self) -> list[str]:
        return [*(self.first.explain() if self.first else []), *self.paired.explain()]


class Warped(Bound):
    """Takes the input's spatial axes to `size`. For a stack on one image, the result has a new first axis."""

    fill: tuple[bytes | None, int] = None, -1  # its items, and the axis along which they differ
    steps: Sequence[Bound] = ()  # they make what is sampled, with a margin on each side
    margin = 0
    # A part has arrays that begin this far along the spatial axes of the whole.
    origins: Sequence[int] = ()
    starts: Sequence[int] = ()

    def __init__(
        self, options: Options, source: Form, axes: Axes, size: Sequence[Any], coordinates: Matrices | Map
    ) -> None:
        self.options, self.source, self.axes, self.size, self.coordinates = options, source, axes, size, coordinates
        self.added = coordinates.is_stack and self._gains_axis()
        self.result_axes = [axis + 1 for axis in axes.spatial] if self.added else axes.spatial
        self.result_channel = axes.channel + self.added if axes.channel >= 0 else -1
        self.source_size = [source.shape[axis] for axis in axes.spatial]
        self._check_sizes()
        shape = list(source.shape)
        for axis, length in zip(axes.spatial, size, strict=True):
            shape[axis] = length
        facts = source.facts.with_layout(axes.layout)
        if self.added:
            shape.insert(0, coordinates.values.shape[0])
            facts = facts.with_layout("N" + (axes.layout or "DHW"[-len(size) :])) if not options.axes else facts
        self.result = Form(tuple(shape), options.result_dtype(source), facts)
        self.alpha = (options.alpha or source.facts.alpha) and options.mode != "nearest"
        if self.alpha:
            self._check_alpha()
        if type(options.fill) is not int or options.fill:
            self.fill = checks.fill_along(
                f"{options.name}: fill", options.fill, source.dtype, source.shape, axes.channel
            )
        if options.mode == "cubic" and options.library.has_spline:
            self._add_spline()

    def _gains_axis(self) -> bool:
        """Whether a stack has no batch to go with."""
        shape, count = self.source.shape, self.coordinates.values.shape[0]
        if len(shape) == len(self.axes.spatial) + (self.axes.channel >= 0):
            return True
        if 0 in (*self.axes.spatial, self.axes.channel) or not shapes_match(shape[:1], [count]):
            raise ValueError(
                f"{self.options.name}: a stack of {count} needs one image, or a batch of {count} on the first axis, "
                f"but x has shape {shape}"
            )
        return False

    def _check_sizes(self) -> None:
        name, shape = self.options.name, self.source.shape
        if len(shape) + self.added > native.MAX_RANK:
            raise ValueError(f"{name}: x has {len(shape)} axes, and the limit is {native.MAX_RANK - self.added}")
        if 0 in self.source_size:
            raise ValueError(f"{name}: x has shape {shape}, and an empty axis cannot be sampled")
        for length in (*self.source_size, *self.size) if type(self.coordinates) is Matrices else self.source_size:
            if type(length) is int and length > MAX_AXIS:
                raise ValueError(f"{name}: an axis of {length} is past the limit of {MAX_AXIS:,}")

    def _check_alpha(self) -> None:
        channels = self.source.shape[self.axes.channel] if self.axes.channel >= 0 else 1
        is_spline = self.options.mode == "cubic" and self.options.library.has_spline
        are_bytes = self.source.dtype == np.uint8 == self.result.dtype
        if is_spline or not are_bytes or (isinstance(channels, int) and not 2 <= channels <= 4):
            raise ValueError(
                f"{self.options.name}: alpha needs uint8 in and out, 2 to 4 channels, and a mode that is no spline; "
                f"x is {self.source.spec} and the result {self.result.dtype}. Otherwise premultiply an array yourself"
            )

    def _add_spline(self) -> None:
        options, form = self.options, self.source
        # Pad looks for the channels by the layout.
        form = Form(form.shape, form.dtype, form.facts.with_layout(self.axes.layout))
        if options.prefilter:
            self.steps = spline.spline_steps(form, self.axes.spatial, options.common_edge, options.fill)
            self.margin = spline.margin_for(options.common_edge)
        else:
            self.steps = [spline.Filtered(form, (), "reflect")]
        self.source_size = [self.sampled.shape[axis] for axis in self.axes.spatial]
        self.fill = checks.fill_along("fill", options.fill, self.sampled.dtype, form.shape, self.axes.channel)

    @property
    def sampled(self) -> Form:
        return self.steps[-1].result if self.steps else self.source

    def as_pass(self) -> native.WarpPass:
        fill, fill_axis = self.fill
        warp = native.WarpPass(
            self.options.codes, self.result_axes, self.source_size, self.size, self.result_channel, self.source.dtype,
            self.result.dtype, fill, fill_axis, self.alpha, self.margin,
        )  # fmt: skip
        if self.origins:
            warp.narrow(self.origins, self.starts)
        return warp

    def plan_pass(self, warp: native.WarpPass, x: Array, out: Array) -> WarpPlan:
        values = self.coordinates.values
        if not self.steps:
            return WarpPlan(self.coordinates.plan(warp, x, out, self.result_axes, False), values)
        between = np.empty(self.sampled.shape, self.sampled.dtype)
        paired = self.coordinates.plan(warp, between, out, self.result_axes, False)
        return WarpPlan(paired, values, spline.joined(self.steps).plan(x, between), self.sampled)

    def plan(self, x: Array, out: Array) -> WarpPlan:
        return self.plan_pass(self.as_pass(), x, out)

    def then(self, following: Bound) -> Bound | None:
        if type(following) is Normalized and following.axis in (-1, self.result_channel):
            return Scaled(self, following, following.result)
        return following.after(self)

    def _our_matrices(self, numbers: Array | Outline) -> Array:
        assert isinstance(numbers, np.ndarray)
        options, sizes = self.options, [length - 2 * self.margin for length in self.source_size]
        return options.library.to_ours(numbers, sizes, self.size, options.align_corners, options.inverse)

    def mapping(self) -> Mapping | None:
        if type(self.coordinates) is not Matrices or self.coordinates.is_stack:
            return None
        matrix, rows = np.eye(len(self.source.shape) + 1), [*self.axes.spatial, -1]
        matrix[np.ix_(rows, rows)] = inverted(self._our_matrices(self.coordinates.values))
        return Mapping(matrix, range(len(self.source.shape)))

    def part(self, region: Region) -> Part:
        if type(self.coordinates) is not Matrices or 0 in shape_of(region):
            return super().part(region)
        part, channel, made, numbers = copy.copy(self), self.result_channel, region, self.coordinates.values
        if channel >= 0:
            made = narrowed(region, channel, 0, self.result.shape[channel])
        if self.coordinates.is_stack and isinstance(numbers, np.ndarray):
            part.coordinates = Matrices(numbers := numbers[slice(*region[0])])
        outputs = tuple([
            (start + region[axis][0], start + region[axis][1])
            for axis, start in zip(self.result_axes, self.starts or (0, 0, 0), strict=False)
        ])  # fmt: skip
        ours = self._our_matrices(numbers)
        read = region_read(ours, outputs, self.source_size, self.margin, self.options.common_edge)
        needs, origins = made[self.added :], []
        for axis, (start, stop), origin in zip(self.axes.spatial, read, self.origins or (0, 0, 0), strict=False):
            start = min(max(start - origin, 0), self.sampled.shape[axis] - 1)
            needs = narrowed(needs, axis, start, min(max(stop - origin, start + 1), self.sampled.shape[axis]))
            origins.append(origin + start)
        part.origins, part.starts = origins, [start for start, _ in outputs]
        if self.steps:
            needs, first = spline.joined(self.steps).part(needs)
            part.steps = [first]
        part.source, part.result = self.source.with_shape(shape_of(needs)), self.result.with_shape(shape_of(made))
        return Part(needs, part.cropped(made, region))

    def transpose(self) -> Bound:
        def plan(dy: Array, dx: Array) -> Plan:
            return WarpPlan(
                self.coordinates.plan(self.as_pass(), dy, dx, self.result_axes, True), self.coordinates.values
            )

        def through_spline(dy: Array, dx: Array) -> Plan:
            coefficients = np.empty(self.sampled.shape, dy.dtype)
            steps = [step.transpose() for step in reversed(self.steps)]
            targets = [*[coefficients] * (len(steps) - 1), dx]
            plans = [step.plan(coefficients, target) for step, target in zip(steps, targets, strict=True)]
            return InTurn([plan(dy, coefficients), *plans], [Form(coefficients.shape, dy.dtype)] * len(steps))

        return transposed(self, lambda dy, dx: plan_sums(through_spline if self.steps else plan, dy, dx))


class Scaled(Bound):
    """A warp, and the normalisation that follows it as its rows are stored."""

    def __init__(self, warped: Warped, normalized: Normalized, result: Form) -> None:
        self.warped, self.normalized, self.source, self.result = warped, normalized, warped.source, result
        self.places = normalized.mapping().axes  # in the result, of each axis of the warp's

    def plan(self, x: Array, out: Array) -> Plan:
        warp = self.warped.as_pass()
        warp.scale(self.normalized.max_value, self.normalized.mean, self.normalized.std)
        return self.warped.plan_pass(warp, x, layouts.in_input_order(out, self.places))

    def part(self, region: Region) -> Part:
        made, channel = region, self.warped.result_channel
        if channel >= 0:
            made = narrowed(region, self.places[channel], 0, self.warped.result.shape[channel])
        needs, warped = self.warped.part(tuple([made[place] for place in self.places]))
        if type(warped) is not Warped:
            return super().part(region)
        return Part(
            needs, Scaled(warped, self.normalized, self.result.with_shape(shape_of(made))).cropped(made, region)
        )
