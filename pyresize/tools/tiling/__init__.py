"""Running a function over the tiles of a scene that is too large for it."""

from pyresize.tools.tiling.run import tiled

__all__ = ["tiled"]
