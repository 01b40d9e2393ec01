"""The plans that Python runs. Like the core's, each is for arrays of given layouts, and holds no data."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pyresize._base.checks import Array
from pyresize._base.forms import Form
from pyresize._base.regions import Index

if TYPE_CHECKING:
    from pyresize._core.native import Plan

MOST_PIECES_BYTES = 8 << 20


class Routine(NamedTuple):
    """A function of x, out and threads."""

    description: str
    run: Callable[[Array, Array, int], None]
    nbytes: int = 0

    def explain(self) -> list[str]:
        return [self.description]


def _indented(plan: Plan) -> list[str]:
    return [f"  {line}" for line in plan.explain()]


class InTurn:
    """Each plan writes what the next one reads, which has the form in `between`."""

    def __init__(self, plans: Sequence[Plan], between: Sequence[Form]) -> None:
        self.plans, self.between, self.nbytes = plans, between, sum(plan.nbytes for plan in plans)

    def run(self, x: Array, out: Array, threads: int) -> None:
        for plan, form in zip(self.plans, self.between, strict=False):
            source, x = x, np.empty(form.shape, form.dtype)
            plan.run(source, x, threads)
        self.plans[-1].run(x, out, threads)

    def explain(self) -> list[str]:
        ends = [*[f"a temporary {form.spec}" for form in self.between], "the result"]
        return [line for plan, end in zip(self.plans, ends, strict=True) for line in (f"to {end}:", *_indented(plan))]


class Piece(NamedTuple):
    """A plan from `x[source]` to `out[result]`."""

    source: Index
    result: Index
    plan: Plan


class InPieces:
    """`planned(x, out)` gives the `count` pieces. They are kept if they are small, and else planned as they are run."""

    def __init__(self, planned: Callable[[Array, Array], Iterator[Piece]], count: int, x: Array, out: Array) -> None:
        pieces = planned(x, out)
        self.planned, self.count, self.kept = planned, count, [next(pieces)]
        if self.kept[0].plan.nbytes * count <= MOST_PIECES_BYTES:
            self.kept += pieces
        self.nbytes = sum(piece.plan.nbytes for piece in self.kept) + 512 * count

    def run(self, x: Array, out: Array, threads: int) -> None:
        for source, result, plan in self.kept if len(self.kept) == self.count else self.planned(x, out):
            plan.run(x[source], out[result], threads)

    def explain(self) -> list[str]:
        return [f"in {self.count} pieces, of which the first is:", *_indented(self.kept[0].plan)]
