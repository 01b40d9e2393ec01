# Pillow up to 12.1, which always resizes horizontally first.


cdef list pillow_12_variants(str mode):
    return [] if mode.startswith("mks") else pillow_variants(mode)


cdef Library pillow_12 = library_of(PYRESIZE_PILLOW)[0]
pillow_12.name, pillow_12.choose, pillow_12.variants = b"pillow-12", pillow_arithmetic, pillow_12_variants
pillow_12.habits = REDUCES
add_library(PYRESIZE_PILLOW_12, pillow_12)
