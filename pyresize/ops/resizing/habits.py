"""What libraries do beyond their taps, and the kinds of mode."""

CLIPPING = frozenset(["skimage"])  # to the input's range, after a filter that can overshoot
BLURRING_NEAREST = frozenset(["skimage"])  # floats by default, and integers if asked
KEEPING_SPACING = frozenset(["itk"])  # `spacing` sets the coordinates too, and not only the size
REDUCING = ("pillow", "pillow-12", "pillow-12.2")  # they have a `reducing_gap`
REDUCING_ALPHA = frozenset(["pillow"])  # the others drop the gap for an image with alpha

NEAREST = frozenset(["nearest", "nearest-exact"])
MOVING = NEAREST | {"label"}
WITHOUT_LOBES = MOVING | {"linear", "linear-exact", "area", "box", "hamming", "gaussian"}
