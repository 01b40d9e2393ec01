"""What all ops share."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from pyresize._base import checks, symbols
from pyresize._base.checks import Array, DType
from pyresize._base.spec import Spec, shapes_match
from pyresize._base.value import Value
from pyresize._core import native
from pyresize._inputs import as_array

Shape = tuple[Any, ...]  # of ints, and of Symbols when inferring
Piece = tuple["NativeOp", Array]  # an op on the same input, and the part of the result that it writes
Prepared = tuple[Shape, DType, Callable[[Array, Array], native.NativePlan | Iterator[Piece]]]


class Op(Value):
    """An immutable operation on one array."""

    _name: str  # what its errors start with
    input_count: int | None = 1  # None for any number
    has_gradient = True  # false where the result does not vary with the input's values
    _reads_images = False  # it turns an image into an array, moving no pixel
    infers_from_nothing = False  # `infer` takes None for a spec

    def __call__(self, x: Any, *, out: Array | None = None, threads: int | None = None) -> Array:
        """Run the op. `out`, if given, is written and returned."""
        raise NotImplementedError

    def _result(self, shape: Shape, dtype: DType) -> tuple[Shape, DType]:
        """Check an input, and give the result's shape and dtype."""
        raise NotImplementedError

    def infer(self, spec: Spec) -> Spec:
        """The spec of the result, or the error that such an input would raise."""
        shape, dtype = self._result(self._lifted(spec), spec.dtype)
        return Spec([symbols.lower(size) for size in shape], dtype)

    def _partial_result(self, dtype: DType | None) -> Spec | DType | None:
        """What is known of the result when nothing is known of the input, or only its dtype."""
        return None

    def _lifted(self, spec: Spec) -> Shape:
        if not isinstance(spec, Spec):
            raise TypeError(f"{self._name}: spec must be a pyresize.Spec, not {type(spec).__name__}")
        return tuple([symbols.lift(dim) for dim in spec.shape])

    def grad(self, spec: Spec) -> Op:
        """The op that takes the gradient of the result to that of an input with this spec."""
        raise NotImplementedError(f"{self!r} has no gradient")

    def _linear_part(self, spec: Spec) -> Op:
        """The op without the constants that it adds: the transpose of its transpose."""
        return self

    def is_identity(self, spec: Spec) -> bool:
        """Whether every input with this spec comes out unchanged."""
        self.infer(spec)
        return False


class NativeOp(Op):
    """A linear or affine op that the core runs."""

    _key: object  # stands for the op in the cache of plans

    def _set(self, **arguments: Any) -> None:
        self.__dict__.update(arguments, _arguments=arguments, _key=object())

    def __call__(self, x: Any, *, out: Array | None = None, threads: int | None = None) -> Array:
        """Run the op. `out`, if given, is written and returned."""
        return native.execute(self, x if type(x) is np.ndarray else as_array(x, f"{self._name}: x"), out, threads)

    def _partial_result(self, dtype: DType | None) -> Spec | DType | None:
        layout, own_dtype = getattr(self, "layout", None), getattr(self, "dtype", None)
        known: DType | None = dtype if own_dtype is None else own_dtype
        if known is None or layout is None or self._name == "fold":
            return known
        return self.infer(Spec([None] * len(layout), np.uint8 if dtype is None else dtype))

    def _prepare(self, shape: Shape, dtype: DType) -> Prepared:
        return (*self._result(shape, dtype), self._plan)

    def _plan(self, x: Array, out: Array) -> native.NativePlan:
        raise NotImplementedError

    def _size_argument(self) -> str:
        """The argument to blame for a result that is too large."""
        return repr(self)

    def _check_input(self, shape: Shape, dtype: DType) -> None:
        if dtype.hasobject:
            raise TypeError(f"{self._name}: x has dtype {dtype}, but must hold numbers or other fixed-size items")
        if len(shape) > native.MAX_RANK:
            raise ValueError(f"{self._name}: x has {len(shape)} axes, and the limit is {native.MAX_RANK}")

    def grad(self, spec: Spec) -> Op:
        """The exact transpose, from the gradient of the result to that of an input with this spec."""
        return Gradient(self, spec)

    def _gradient_plan(self, dy: Array, dx: Array, input_dtype: DType) -> native.NativePlan:
        raise NotImplementedError

    _gradient_adds = True  # its plan sums in place, which needs float32 or float64


SUM_DTYPES = frozenset([np.dtype(np.float32), np.dtype(np.float64)])


def sum_dtype(dtype: DType) -> DType:
    """The float in which sums of this dtype are kept."""
    return np.dtype(np.float32 if dtype.itemsize <= 2 or dtype.newbyteorder("=") == np.float32 else np.float64)


def store(op: object, result: Array, out: Array | None) -> Array:
    """The result, or `out` once it is checked and written."""
    if out is None:
        return result
    native.check_out(op, out, result.shape, result.dtype)
    out[...] = result
    return out


def deliver(op: Op, result: Array, dtype: DType, out: Array | None) -> Array:
    """Sums as `dtype`, in `out` if there is one. Integers round and saturate."""
    if dtype.kind in "iu":
        np.clip(np.rint(result, out=result), np.iinfo(dtype).min, np.iinfo(dtype).max, out=result)
    return store(op, result.astype(dtype, copy=False), out)


class Transpose(Op):
    """The transpose of `op` on inputs with `spec`, as `op.grad(spec)` returns it."""

    op: Op
    spec: Spec

    def __init__(self, op: Op, spec: Spec) -> None:
        op.infer(spec)
        self._set(op=op, spec=spec)
        self._derive(_name=f"the gradient of {op._name}")

    def __call__(
        self,
        x: Any,
        *,
        out: Array | None = None,
        threads: int | None = None,
        shape: tuple[int, ...] | None = None,
    ) -> Array:
        """dx from dy, in dy's dtype. `shape` is dx's, where the spec and dy leave it open."""
        if shape is not None and shape != self.spec.shape:
            return gradients.get((self.op, Spec(shape, self.spec.dtype)))(x, out=out, threads=threads)
        return self._run(x if type(x) is np.ndarray else as_array(x, f"{self._name}: dy"), out, threads)

    def _run(self, dy: Array, out: Array | None, threads: int | None) -> Array:
        raise NotImplementedError

    def _dx_shape(self, dy_shape: Shape) -> Shape:
        raise NotImplementedError

    def _result(self, shape: Shape, dtype: DType, inferring: bool = False) -> tuple[Shape, DType]:
        if not checks.is_float(dtype):
            raise TypeError(f"{self._name}: dy has dtype {dtype}, but must be float16, float32 or float64")
        result = self._dx_shape(shape)
        if not inferring and symbols.Symbol in map(type, result):
            raise ValueError(f"{self._name}: dy does not settle the shape {result} of dx; pass shape=")
        return result, dtype

    def infer(self, spec: Spec) -> Spec:
        """The spec of dx."""
        shape, dtype = self._result(self._lifted(spec), spec.dtype, inferring=True)
        return Spec([symbols.lower(size) for size in shape], dtype)

    def grad(self, spec: Spec) -> Op:
        """The forward op, without the constants that it adds."""
        self.infer(spec)
        return self.op._linear_part(self.spec)

    def is_identity(self, spec: Spec) -> bool:
        """Whether the forward op is an identity."""
        self.infer(spec)
        return self.op.is_identity(self.spec)

    def __repr__(self) -> str:
        return f"{self.op!r}.grad({self.spec!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return operator.methodcaller("grad", self.spec), (self.op,)


gradients: native.OpCache[Op] = native.OpCache(lambda op, spec: op.grad(spec))


class Gradient(Transpose, NativeOp):
    """The transpose of an op that the core runs."""

    op: NativeOp

    def _run(self, dy: Array, out: Array | None, threads: int | None) -> Array:
        if self.op._gradient_adds and dy.dtype not in SUM_DTYPES and checks.is_float(dy.dtype):
            sums = native.execute(self, dy.astype(sum_dtype(dy.dtype)), None, threads)
            return deliver(self, sums, dy.dtype, out)
        return native.execute(self, dy, out, threads)

    @functools.cached_property
    def _marked_shapes(self) -> tuple[Shape, Shape]:
        """dx's and dy's. Naming each open axis shows which the op passes through, so that dy gives their sizes."""
        marked = [size if isinstance(size, int) else f"axis{i}" for i, size in enumerate(self.spec.shape)]
        return tuple(marked), self.op.infer(Spec(marked, self.spec.dtype)).shape

    def _dx_shape(self, dy_shape: Shape) -> Shape:
        marked, expected = self._marked_shapes
        if not shapes_match(dy_shape, expected):
            raise ValueError(f"{self._name}: dy has shape {dy_shape}, but needs {self.op.infer(self.spec).shape}")
        passed = {name: size for name, size in zip(expected, dy_shape, strict=True) if isinstance(name, str)}
        return tuple([passed.get(*pair) for pair in zip(marked, self._lifted(self.spec), strict=True)])

    def _plan(self, x: Array, out: Array) -> native.NativePlan:
        return self.op._gradient_plan(x, out, self.spec.dtype)
