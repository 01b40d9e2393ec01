"""The kinds of mode."""

NEAREST = frozenset(["nearest", "nearest-exact"])
MOVING = NEAREST | {"label"}
WITHOUT_LOBES = MOVING | {"linear", "linear-exact", "area", "box", "hamming", "gaussian"}
