"""A processor's settings, checked as they are read. What no step reads is ignored, as transformers ignores it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NoReturn, TypeVar

from pyresize._base import checks

T = TypeVar("T")

_FILTERS = ("nearest", "lanczos", "linear", "cubic", "box", "hamming")  # by Pillow's numbers


def whole_or_same(value: Any) -> Any:
    """Some writers of JSON spell 3 as 3.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _count(where: str, value: Any) -> int:
    return checks.count(where, whole_or_same(value))


@dataclass(frozen=True)
class Settings:
    class_name: str
    values: Mapping[str, Any]
    like: str
    alpha: str
    dtype: Any
    read: set[str] = field(default_factory=set)

    def __getitem__(self, key: str) -> Any:
        self.read.add(key)
        return self.values.get(key)

    def checked(self, key: str, check: Callable[[str, Any], T]) -> T:
        return check(f"from_huggingface: {key}", self[key])

    def refuse(self, key: str, remedy: str = "") -> NoReturn:
        raise ValueError(f"from_huggingface: cannot honour {key}={self[key]!r} for {self.class_name}{remedy}")

    def on(self, key: str) -> bool:
        return self[key] is not None and self.checked(key, checks.flag)

    def count(self, key: str) -> int:
        return self.checked(key, _count)

    def positive(self, key: str) -> float:
        return self.checked(key, checks.positive)

    def per_channel(self, key: str) -> tuple[float, ...]:
        """One number for all channels, or one for each."""
        values = self.checked(key, lambda where, given: checks.one_or_each(where, given, checks.finite))
        return values if isinstance(values, tuple) else (values,)

    def sizes(self, key: str, *, square: bool = True) -> dict[str, int]:
        """A size by the names of its entries. A bare number is both edges if `square`, or else the shortest."""
        where, size = f"from_huggingface: {key}", self[key]
        if isinstance(size, Mapping):
            return {name: _count(f"{where}: {name}", n) for name, n in size.items() if n is not None}
        if checks.is_sequence(size):
            return dict(
                zip(("height", "width"), checks.per_axis(where, checks.each(where, size, _count), (0, 1)), strict=True)
            )
        return dict.fromkeys(("height", "width") if square else ("shortest_edge",), self.count(key))

    def entry(self, key: str, name: str) -> int:
        """One entry of a size that must have it."""
        sizes = self.sizes(key, square=False)
        return sizes[name] if name in sizes else self.refuse(key, f"; it needs a {name}")

    def height_width(self, key: str) -> tuple[int, int]:
        sizes = self.sizes(key)
        if sizes.keys() != {"height", "width"}:
            self.refuse(key, "; it needs a height and a width")
        return sizes["height"], sizes["width"]

    @property
    def mode(self) -> str:
        number = self.checked("resample", lambda where, value: checks.whole(where, whole_or_same(value)))
        if not 0 <= number < (4 if self.like == "torch" else 6):
            self.refuse("resample", f" with like={self.like!r}")
        return _FILTERS[number]
