# The table of libraries as Python sees it. Python numbers each option by its place in its enum of pyresize.h: `like`,
# `mode` and a pad's mode from 0; the others from 1, with 0 for the default; a switch as 1 for off and 2 for on.

cdef tuple SWITCHES = (0, PYRESIZE_OFF, PYRESIZE_ON)
LIBRARY_COUNT = library_count


cdef inline int constant_at(int place, int first) noexcept nogil:
    return first + place - 1 if place else 0


cdef Options read_options(tuple places) except *:
    cdef int like, mode, antialias, coordinates, nearest_mode, exclude_outside, edge
    cdef double cubic_a
    like, mode, antialias, coordinates, nearest_mode, exclude_outside, edge, cubic_a = places
    return Options(PYRESIZE_PILLOW + like, PYRESIZE_LINEAR + mode, SWITCHES[antialias],
                   constant_at(coordinates, PYRESIZE_HALF_PIXEL),
                   constant_at(nearest_mode, PYRESIZE_ROUND_PREFER_FLOOR), SWITCHES[exclude_outside],
                   constant_at(edge, PYRESIZE_EDGE_NEAREST), cubic_a)


cdef tuple places_of(Options options):
    """For options with every default filled in."""
    return (options.like - PYRESIZE_PILLOW, options.mode - PYRESIZE_LINEAR, SWITCHES.index(options.antialias),
            options.coordinates - PYRESIZE_HALF_PIXEL + 1, options.nearest_mode - PYRESIZE_ROUND_PREFER_FLOOR + 1,
            SWITCHES.index(options.exclude_outside), options.edge - PYRESIZE_EDGE_NEAREST + 1, options.cubic_a)


cdef inline double kept_scale(const Library* library, double scale) noexcept nogil:
    if library.scale_use == SCALE_DROPPED:
        return 0
    return in_precision(scale, library.scale_use == SCALE_KEPT_AS_FLOAT32)


cdef class LibraryRow:
    """One row of the table; `Library` in library.pxd explains the fields."""

    cdef const Library* library
    cdef readonly int code
    cdef readonly str name, size_rounding
    cdef readonly bint channels_first, scales_every_axis, keeps_named_axes, bytes_need_whole_axis, is_onnx
    cdef readonly bint clips, blurs_nearest, keeps_spacing, reduces, reduces_alpha

    def __cinit__(self, int code):
        if not 0 <= code < library_count:
            raise IndexError(f"there is no library {code}")
        cdef const Library* library = &libraries[code]
        self.library, self.code, self.name = library, code, library.name.decode()
        self.size_rounding = ("whole_part", "floor", "floor_of_float32", "half_even")[<int>library.size_rounding]
        self.channels_first, self.scales_every_axis = library.channels_first, library.scales_every_axis
        self.keeps_named_axes, self.is_onnx = library.keeps_named_axes, library.is_onnx
        self.bytes_need_whole_axis = library.bytes_need_whole_axis
        self.clips, self.blurs_nearest = library.habits & CLIPS, library.habits & BLURS_NEAREST
        self.keeps_spacing = library.habits & KEEPS_SPACING
        self.reduces, self.reduces_alpha = library.habits & REDUCES, library.habits & REDUCES_ALPHA

    def has_mode(self, int mode) -> bool:
        return has_mode(self.library, PYRESIZE_LINEAR + mode)

    def kept_scale(self, double scale) -> float:
        """The scale that sets the coordinates, or 0 where the library goes by the sizes."""
        return kept_scale(self.library, scale)

    def variants(self, str mode) -> list:
        return self.library.variants(mode)

    def vertical_lead(self, y, x, call):
        return vertical_leads[self.name](y, x, call) if self.name in vertical_leads else 0

    def onnx_gaps(self, str mode, dict options) -> tuple:
        return self.library.onnx_gaps(mode, options)
