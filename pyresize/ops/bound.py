"""An op bound to its input. It answers all that pipelines, graphs, Dask and the exporter need to know of the op."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pyresize._base.checks import Array
from pyresize._base.forms import Form
from pyresize._base.regions import Region, index_of, shape_of, strips, whole
from pyresize._core.native import MOST_TABLE_BYTES, FusedPass
from pyresize.ops.plans import InPieces, InTurn, Piece, Routine

if TYPE_CHECKING:
    from pyresize._core.native import Plan

STRIP_BYTES = 1 << 20  # what lies between two passes stays in the second cache
PIECE_TABLE_BYTES = 1 << 20


class Part(NamedTuple):
    """`bound` takes just the region `needs` of the input."""

    needs: Region
    bound: Bound


class Mapping(NamedTuple):
    """Where pixels go. The sample at index i spans the coordinates from i to i + 1."""

    matrix: Array  # homogeneous, with a row and a column for each axis of the input
    axes: Sequence[int]  # of the result, for each axis of the input

    @classmethod
    def along(cls, rank: int, lines: dict[int, tuple[float, float]]) -> Mapping:
        """Each of these axes has a (factor, shift)."""
        matrix = np.eye(rank + 1)
        for axis, line in lines.items():
            matrix[axis, [axis, rank]] = line
        return cls(matrix, range(rank))


class Bound:
    """Subclasses give `plan`, and whatever else they can do better than these defaults."""

    source: Form
    result: Form
    finish: Callable[[Array], object] | None = None  # turns the result into what callers get, such as a dict

    def plan(self, x: Array, out: Array) -> Plan:
        """For any arrays with the layouts of these."""
        raise NotImplementedError

    def plan_once(self, x: Array, out: Array) -> Plan:
        """The same for a single run, where the time to plan counts as much as the time to run."""
        return self.plan(x, out)

    def part(self, region: Region) -> Part:
        """A region of the result alone, with the bytes of the whole."""
        return Part(whole(self.source.shape), self.cropped(whole(self.result.shape), region))

    def needs(self, region: Region) -> Region:
        """The input that a region of the result reads."""
        return self.part(region).needs

    def then(self, following: Bound) -> Bound | None:
        """Both as one pass with the same bytes, if there is one."""
        return following.after(self)

    def after(self, earlier: Bound) -> Bound | None:
        """The same, for an op that takes in the one before it."""
        return None

    def again(self, fused: FusedPass) -> FusedPass | None:
        """A short cut: that pass followed by the same op, on an image that differs from `source` only in its size."""
        return None

    def mapping(self) -> Mapping | None:
        """None if the result is no image of the input."""
        return None

    def transpose(self) -> Bound:
        """Of a linear op, from arrays in the result's shape and the source's dtype."""
        raise NotImplementedError

    def is_identity(self) -> bool:
        """Whether every input comes out unchanged."""
        return False

    def cropped(self, made: Region, region: Region) -> Bound:
        """For one that makes the region `made` of some result: one that makes `region`, which lies within that."""
        if made == region:
            return self
        spans = [(axis, start - made[axis][0], 1, stop - start) for axis, (start, stop) in enumerate(region)]
        crop = FusedPass(self.result.shape, self.result.dtype).framed(spans)
        assert crop
        return Passes([self, Fused(self.result, self.result.with_shape(shape_of(region)), crop)])

    def plan_in_pieces(self, regions: Sequence[Region], x: Array, out: Array) -> Plan:
        """A region of the result at a time."""

        def planned(x: Array, out: Array) -> Iterator[Piece]:
            for region in regions:
                needs, bound = self.part(region)
                source, result = index_of(needs), index_of(region)
                yield Piece(source, result, bound.plan(x[source], out[result]))

        return InPieces(planned, len(regions), x, out)


class Planned(Bound):
    """One that can only be run whole."""

    def __init__(self, source: Form, result: Form, plan: Callable[[Array, Array], Plan]) -> None:
        self.source, self.result, self._plan = source, result, plan

    def plan(self, x: Array, out: Array) -> Plan:
        return self._plan(x, out)


class Pointwise(Bound):
    """Each item of the result is a function of the same item of the input."""

    def __init__(self, source: Form, result: Form, routine: Routine) -> None:
        self.source, self.result, self.routine = source, result, routine

    def plan(self, x: Array, out: Array) -> Plan:
        return self.routine

    def part(self, region: Region) -> Part:
        shape = shape_of(region)
        return Part(region, Pointwise(self.source.with_shape(shape), self.result.with_shape(shape), self.routine))

    def mapping(self) -> Mapping:
        return Mapping.along(len(self.source.shape), {})


class Copied(Pointwise):
    """It vanishes beside any other."""

    routine = Routine("a copy", lambda x, out, threads: np.copyto(out, x))

    def __init__(self, source: Form, result: Form) -> None:
        self.source, self.result = source, result

    def then(self, following: Bound) -> Bound:
        return following

    def after(self, earlier: Bound) -> Bound:
        return earlier

    def again(self, fused: FusedPass) -> FusedPass:
        return fused

    def is_identity(self) -> bool:
        return True


class Fusible(Bound):
    """A step of the core's fused pass: a window, a resize, a crop or pad, or a normalisation."""

    def takes_any_size(self) -> bool:
        """Whether it begins with a resize to given sizes, so that `with_source` of its pass serves other images."""
        return False

    def onto(self, fused: FusedPass) -> FusedPass | None:
        """That pass followed by this step, if they can be one."""
        raise NotImplementedError

    def as_pass(self) -> FusedPass:
        fused = self.onto(FusedPass(self.source.shape, self.source.dtype))
        assert fused
        return fused

    def after(self, earlier: Bound) -> Bound | None:
        if isinstance(earlier, Fusible) and (fused := self.onto(earlier.as_pass())):
            return Fused(earlier.source, self.result, fused, earlier.takes_any_size())
        return None

    def plan(self, x: Array, out: Array, once: bool = False) -> Plan:
        fused = self.as_pass()
        table_bytes, axis = fused.largest_table()
        if table_bytes > MOST_TABLE_BYTES and out.shape[axis] > 1 and out.size:
            return self.plan_in_pieces(strips(out.shape, axis, math.ceil(table_bytes / PIECE_TABLE_BYTES)), x, out)
        return fused.plan(x, out, False, False, once)

    def plan_once(self, x: Array, out: Array) -> Plan:
        return self.plan(x, out, True)

    def part(self, region: Region) -> Part:
        fused, sizes = self.as_pass(), self.result.shape
        made = tuple([(0, sizes[axis]) if fused.stays_whole(axis) else kept for axis, kept in enumerate(region)])
        cut = fused.framed([(axis, start, 1, stop - start) for axis, (start, stop) in enumerate(made)])
        assert cut
        needs, cut = cut.narrowed()
        bound = Fused(self.source.with_shape(shape_of(needs)), self.result.with_shape(shape_of(made)), cut)
        return Part(needs, bound.cropped(made, region))


class Fused(Fusible):
    """Any number of such steps."""

    def __init__(self, source: Form, result: Form, fused: FusedPass, takes_any_size: bool = False) -> None:
        self.source, self.result, self.fused, self._takes_any_size = source, result, fused, takes_any_size

    def takes_any_size(self) -> bool:
        return self._takes_any_size

    def onto(self, fused: FusedPass) -> None:
        return None

    def as_pass(self) -> FusedPass:
        return self.fused


class Passes(Bound):
    """One after the other, through strips where what lies between them is large."""

    bounds: list[Bound]

    def __init__(self, bounds: Sequence[Bound]) -> None:
        self.bounds = [each for bound in bounds for each in (bound.bounds if isinstance(bound, Passes) else [bound])]
        self.source, self.result, self.finish = bounds[0].source, bounds[-1].result, bounds[-1].finish
        self.between = [bound.result for bound in self.bounds[:-1]]

    def part(self, region: Region) -> Part:
        parts: list[Bound] = []
        for bound in reversed(self.bounds):
            if 0 in shape_of(region):  # all that follows is fill
                nothing = bound.result.with_shape(shape_of(region))
                region = ((0, 0),) * len(self.source.shape)
                parts.append(Planned(self.source.with_shape(shape_of(region)), nothing, lambda x, out: _NOTHING))
                break
            region, part = bound.part(region)
            parts.append(part)
        return Part(region, Passes(parts[::-1]))

    def _bytes_between(self, region: Region) -> int:
        part = self.part(region).bound
        assert isinstance(part, Passes)
        return sum(form.nbytes for form in part.between)

    def _strips(self) -> list[Region] | None:
        """None where strips would make much of the same data again and again."""
        shape = self.result.shape
        whole_bytes = self._bytes_between(whole(shape))
        counts = [math.ceil(whole_bytes / size) for size in (STRIP_BYTES, 4 * STRIP_BYTES)]
        candidates = [(axis, count) for count in counts for axis in range(len(shape)) if shape[axis] > 1 < count]
        for axis, count in sorted(candidates, key=lambda candidate: shape[candidate[0]] < candidate[1]):
            regions, spare = strips(shape, axis, count), 1.3 * whole_bytes
            if all((spare := spare - self._bytes_between(region)) >= 0 for region in regions):
                return regions
        return [whole(shape)] if whole_bytes < sum(form.nbytes for form in self.between) else None

    def plan(self, x: Array, out: Array) -> Plan:
        # Beside a much larger result, a few more bytes between the passes cost less than planning strips does.
        allowed = min(max(out.nbytes / 2, 1.5 * STRIP_BYTES), 8 * STRIP_BYTES)
        is_large = sum(form.nbytes for form in self.between) > allowed
        has_parts = type(self.bounds[-1]).part is not Bound.part
        if is_large and has_parts and out.size and (regions := self._strips()):
            return self.plan_in_pieces(regions, x, out)
        plans = []
        for bound in self.bounds[:-1]:
            source, x = x, np.empty(bound.result.shape, bound.result.dtype)
            plans.append(bound.plan(source, x))
        return InTurn([*plans, self.bounds[-1].plan(x, out)], self.between)


_NOTHING = Routine("nothing", lambda x, out, threads: None)


def lowered(bounds: Sequence[Bound]) -> Bound:
    """Each takes the result of the one before. This is all of them, in as few passes as keep the bytes."""
    passes = [bounds[0]]
    for bound in bounds[1:]:
        if fused := passes[-1].then(bound):
            passes[-1] = fused
        else:
            passes.append(bound)
    whole_chain = passes[0] if len(passes) == 1 else Passes(passes)
    whole_chain.result = bounds[-1].result  # a copy that vanished may have added facts
    return whole_chain
