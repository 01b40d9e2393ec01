"""The shape and dtype of an array that need not exist."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from pyresize._base import checks, symbols
from pyresize._base.checks import DType
from pyresize._base.value import Value, public

Dim = int | str | None


def _dim(where: str, dim: Any) -> Dim:
    if dim is None or (isinstance(dim, str) and dim):
        return dim
    return checks.whole(where, dim, 0)


@public
class Spec(Value):
    """A shape and a dtype. A dimension is an int, a name or an expression of names, or None if it is unknown."""

    shape: tuple[Dim, ...]
    dtype: DType

    def __init__(self, shape: Sequence[Dim], dtype: Any) -> None:
        if not checks.is_sequence(shape):
            raise TypeError(f"Spec: shape must be a sequence of ints, names and None, not {shape!r}")
        self._set(
            shape=tuple([_dim("Spec: shape", dim) for dim in shape]),
            dtype=checks.dtype_of("Spec: dtype", dtype),
        )

    @classmethod
    def of(cls, array: Any) -> Spec:
        """The spec of an array."""
        return cls(array.shape, array.dtype)

    def evaluate(self, sizes: Mapping[str, int] | None = None, /, **named: int) -> Spec:
        """This spec with the given names replaced by their sizes, and its expressions worked out."""
        known = {**(sizes or {}), **named}
        dims = [known[dim] if dim in known else symbols.substituted(symbols.lift(dim), known) for dim in self.shape]
        return Spec([symbols.lower(dim) for dim in dims], self.dtype)

    def __repr__(self) -> str:
        return f"Spec({self.shape!r}, {self.dtype})"


def shapes_match(given: Sequence[Any], wanted: Sequence[Any]) -> bool:
    """A dimension that is not a number matches any."""
    return len(given) == len(wanted) and all(
        a == b for a, b in zip(given, wanted, strict=True) if isinstance(a, int) and isinstance(b, int)
    )


def mismatch(given: Spec, wanted: Spec) -> str | None:
    """How `given` differs, if it does."""
    if len(given.shape) != len(wanted.shape):
        return f"has rank {len(given.shape)}, with shape {given.shape}"
    if given.dtype.newbyteorder("=") != wanted.dtype.newbyteorder("="):
        return f"has dtype {given.dtype}"
    return None if shapes_match(given.shape, wanted.shape) else f"has shape {given.shape}, not {wanted.shape}"
