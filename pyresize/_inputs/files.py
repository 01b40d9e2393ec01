"""Image files, decoded by Pillow."""

from __future__ import annotations

import contextlib
import io
import os
from collections.abc import Callable, Iterator
from typing import IO, TYPE_CHECKING, NamedTuple, TypeGuard

if TYPE_CHECKING:
    from PIL.Image import Image

Path = str | os.PathLike[str]
Source = Path | bytes | bytearray | memoryview | IO[bytes]
_ORIENTATION = 0x0112
_SIDEWAYS, _UPSIDE_DOWN, _RIGHT_TO_LEFT = (5, 6, 7, 8), (3, 4, 7, 8), (2, 3, 6, 7)  # the last two, once it is upright


class Header(NamedTuple):
    """A JPEG before it is decoded, as it will be when upright."""

    mode: str
    shape: tuple[int, int]
    is_reversed: tuple[bool, bool]  # whether the file has that axis from its end


def is_path(value: object) -> TypeGuard[Path]:
    return isinstance(value, str | os.PathLike)


@contextlib.contextmanager
def _opened(source: Source) -> Iterator[IO[bytes]]:
    """Given a path, Pillow would map some formats, and keep their files open."""
    if is_path(source):
        with open(source, "rb") as file:
            yield file
    elif isinstance(source, bytes | bytearray | memoryview):
        yield io.BytesIO(source)
    elif hasattr(source, "read") and not isinstance(source, io.TextIOBase):
        yield source  # type: ignore[misc]
    else:
        raise TypeError(f"read_image: source must be a path, bytes or a binary file, not {source!r}")


def decode(source: Source, reduction: Callable[[Header], int] | None = None) -> Image:
    """`reduction` says how many times smaller a JPEG may be."""
    from PIL import Image, ImageOps  # an optional dependency

    name = repr(os.fspath(source)) if is_path(source) else "the image"
    with _opened(source) as file:
        with _blaming(name, Image.DecompressionBombError):
            image = Image.open(file)
            turn = image.getexif().get(_ORIENTATION, 1) if reduction and image.format in ("JPEG", "MPO") else None
        if reduction and turn is not None:
            shape = image.size if turn in _SIDEWAYS else image.size[::-1]
            factor = reduction(Header(image.mode, shape, (turn in _UPSIDE_DOWN, turn in _RIGHT_TO_LEFT)))
            image.draft(None, (max(image.width // factor, 1), max(image.height // factor, 1)))
        with _blaming(name, Image.DecompressionBombError):
            ImageOps.exif_transpose(image, in_place=True)
    return image


@contextlib.contextmanager
def _blaming(name: str, too_large: type[Exception]) -> Iterator[None]:
    try:
        yield
    except (too_large, MemoryError, Warning) as error:
        error.add_note(f"This happened in {name}.")
        raise
    except Exception as error:  # a damaged file can end a decoder with nearly any of them
        cause = "it is empty, or in no format that Pillow reads" if "cannot identify" in str(error) else error
        raise OSError(f"cannot read {name}: {cause}") from error


def read_image(source: Source) -> Image:
    """A path, bytes or a binary file as a PIL image, decoded and turned upright by its EXIF tag.

    Of a file with several frames it is the first. It needs Pillow, whose limit on an image's pixels stays in force.
    """
    return decode(source)
