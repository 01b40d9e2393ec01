"""What an op is told of its input, and tells of its result."""

from __future__ import annotations

import math
from typing import Any, Literal, NamedTuple

from pyresize._base import symbols
from pyresize._base.checks import DType
from pyresize._base.spec import Spec

Shape = tuple[Any, ...]  # of ints, and of Symbols when inferring


class Facts(NamedTuple):
    """What an array does not say of itself. It is worked out once, and travels through every op."""

    layout: str | None = None
    alpha: bool = False  # the last channel is straight alpha
    origin: Literal["array", "tensor", "pillow"] = "array"
    is_image: bool = False  # whatever its layout, as among the ops of a pipeline

    def with_layout(self, layout: str | None) -> Facts:
        return self if layout is None or layout == self.layout else Facts(layout, self.alpha, self.origin, True)

    def without_alpha(self) -> Facts:
        return Facts(self.layout, False, self.origin, self.is_image) if self.alpha else self


NO_FACTS = Facts()


class Form:
    """An array without its data."""

    __slots__ = ("dtype", "facts", "shape")

    def __init__(self, shape: Shape, dtype: DType, facts: Facts = NO_FACTS) -> None:
        self.shape, self.dtype, self.facts = shape, dtype, facts

    @classmethod
    def of(cls, spec: Spec, facts: Facts = NO_FACTS) -> Form:
        return cls(tuple([symbols.lift(dim) for dim in spec.shape]), spec.dtype, facts)

    @property
    def spec(self) -> Spec:
        return Spec([symbols.lower(size) for size in self.shape], self.dtype)

    @property
    def nbytes(self) -> int:
        return int(math.prod(self.shape)) * self.dtype.itemsize

    def with_shape(self, shape: Shape) -> Form:
        return Form(shape, self.dtype, self.facts)
