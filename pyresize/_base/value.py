"""Immutable objects that are wholly described by their constructor's arguments."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any, NoReturn, Self, TypeVar

import numpy as np

from pyresize._core.native import Key

T = TypeVar("T", bound=type)


def public_in(module: str) -> Callable[[T], T]:
    """Pickles then name the class as users import it, and survive any move of its code."""

    def mark(cls: T) -> T:
        cls.__module__ = module
        return cls

    return mark


public = public_in("pyresize")


def _comparable(value: object) -> object:
    if isinstance(value, tuple):
        return tuple([_comparable(entry) for entry in value])
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype, value.tobytes()
    if isinstance(value, np.dtype):
        return repr(value)  # a dtype equals None, for float64
    return "nan" if isinstance(value, float) and value != value else value


class Value:
    """Compares, hashes, prints and pickles by the checked arguments that `__init__` hands to `_set`."""

    _arguments: dict[str, Any]
    _key: Key  # stands for it in the caches

    def _set(self, **arguments: object) -> None:
        self.__dict__.update(arguments, _arguments=arguments, _key=Key(type(self), tuple(arguments.values())))

    def _derive(self, **derived: object) -> None:
        self.__dict__.update(derived)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"{type(self).__name__} is immutable; replace({name}=...) makes a changed copy")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"{type(self).__name__} is immutable")

    def replace(self, **changes: object) -> Self:
        """A copy with these arguments changed, checked like a new one."""
        return type(self)(**{**self._arguments, **changes})

    def _identity(self) -> tuple[type, object]:
        return type(self), _comparable(tuple(self._arguments.values()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Value) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _given(self) -> dict[str, Any]:
        """The arguments that are not at their defaults."""
        parameters = inspect.signature(type(self)).parameters
        return {
            name: value
            for name, value in self._arguments.items()
            if type(value) is not type(parameters[name].default) or value != parameters[name].default
        }

    def __repr__(self) -> str:
        shown = {name: str(value) if isinstance(value, np.dtype) else value for name, value in self._given().items()}
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in shown.items())})"

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(type(self), **self._given()), ()
