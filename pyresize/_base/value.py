"""Immutable objects that are wholly described by their constructor's arguments."""

from __future__ import annotations

import functools
from typing import Any, NoReturn, Self, TypeVar

import numpy as np

T = TypeVar("T", bound=type)


def public(cls: T) -> T:
    """Pickles then name the class as users import it, and survive any move of its code."""
    cls.__module__ = "pyresize"
    return cls


def _comparable(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple([_comparable(entry) for entry in value])
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype, value.tobytes()
    if isinstance(value, np.dtype):
        return repr(value)  # a dtype equals None, for float64
    return "nan" if isinstance(value, float) and value != value else value


class Value:
    """Compares, hashes, prints and pickles by the checked arguments that `__init__` hands to `_set`."""

    _immutable = True
    _arguments: dict[str, Any]

    def _set(self, **arguments: Any) -> None:
        self.__dict__.update(arguments, _arguments=arguments)

    def _derive(self, **derived: Any) -> None:
        self.__dict__.update(derived)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"{type(self).__name__} is immutable; replace({name}=...) makes a changed copy")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"{type(self).__name__} is immutable")

    def replace(self, **changes: Any) -> Self:
        """A copy with these arguments changed, checked like a new one."""
        return type(self)(**{**self._arguments, **changes})

    @functools.cached_property
    def _identity(self) -> tuple[Any, ...]:
        return type(self), _comparable(tuple(self._arguments.values()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Value) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def _given(self) -> dict[str, Any]:
        """The arguments that are not at their defaults."""
        import inspect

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
