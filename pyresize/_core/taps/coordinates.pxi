# Where each output falls in the source. Sample i is at coordinate i.


cdef inline double held(double value, bint single) noexcept nogil:
    return <double><float>value if single else value


cdef inline double box_extent(const Axis* axis) noexcept nogil:
    return axis.box_stop - axis.box_start if axis.boxed else axis.source_size


cdef inline double exact_coordinate(int coordinates, const Axis* axis, double d) noexcept nogil:
    """ONNX's coordinates. Each has a single division, so that a true tie comes out as one."""
    cdef double extent = box_extent(axis), size = axis.size, start = axis.box_start if axis.boxed else 0
    cdef double numerator = 1 if axis.scale else extent, denominator = axis.scale if axis.scale else size
    if coordinates == PYRESIZE_TF_CROP_AND_RESIZE and size == 1:
        return start + (extent - 1) / 2
    if coordinates in (PYRESIZE_ALIGN_CORNERS, PYRESIZE_TF_CROP_AND_RESIZE):
        return start + d * (extent - 1) / max(size - 1, 1)
    if coordinates == PYRESIZE_PYTORCH_HALF_PIXEL and size == 1:
        return start
    if coordinates == PYRESIZE_ASYMMETRIC:
        return start + d * numerator / denominator
    if coordinates == PYRESIZE_HALF_PIXEL_SYMMETRIC:
        return start + (extent - 1) / 2 + (d + 0.5 - size / 2) * numerator / denominator
    return start + (d + 0.5) * numerator / denominator - (0 if coordinates == PYRESIZE_TF_HALF_PIXEL_FOR_NN else 0.5)


cdef inline double snapped(double x, double tolerance) noexcept nogil:
    """A region given in decimals misses the samples, and the midpoints between them, by rounding noise."""
    cdef double nearest_half = round_even(2 * x) / 2
    return nearest_half if fabs(x - nearest_half) <= tolerance else x


cdef double runtime_coordinate(int coordinates, const Axis* axis, float d) noexcept nogil:
    """ONNX Runtime's coordinates, which it rounds to float32 at every step."""
    cdef float extent = box_extent(axis), size = axis.size, one = 1, half = 0.5, last = axis.source_size - 1
    cdef float scale = axis.scale if axis.scale else size / extent, first_fraction = 0, last_fraction = 1
    cdef double start = axis.box_start if axis.boxed else 0
    if coordinates == PYRESIZE_TF_CROP_AND_RESIZE and last:
        if axis.boxed:
            first_fraction, last_fraction = axis.box_start / last, (axis.box_stop - 1) / last
        if size == 1:
            return half * (first_fraction + last_fraction) * last
        return first_fraction * last + d * (last_fraction - first_fraction) * last / (size - one)
    if coordinates == PYRESIZE_TF_CROP_AND_RESIZE or coordinates == PYRESIZE_PYTORCH_HALF_PIXEL and size == 1:
        return exact_coordinate(coordinates, axis, d)
    if coordinates == PYRESIZE_ALIGN_CORNERS:
        return start + d * (extent - one) / max(size - one, one)
    if coordinates == PYRESIZE_ASYMMETRIC:
        return start + d / scale
    if coordinates == PYRESIZE_TF_HALF_PIXEL_FOR_NN:
        return start + (d + half) / scale
    if coordinates == PYRESIZE_HALF_PIXEL_SYMMETRIC:
        return start + held(extent * half * (one - size / (scale * extent)) + (<double>d + 0.5) / scale - 0.5, True)
    return start + ((d + half) / scale - half)


cdef inline double runtime_position(int nearest_mode, double x) noexcept nogil:
    if nearest_mode in (PYRESIZE_FLOOR_FLOAT32, PYRESIZE_CEIL_FLOAT32):
        return x if nearest_mode == PYRESIZE_FLOOR_FLOAT32 else ceil_index(x)
    return x + 0.5 + (1e-6 if nearest_mode == PYRESIZE_ROUND_PREFER_CEIL_FLOAT32 else -1e-6)  # so near is a tie


cdef inline double general_coordinate(const Convention* convention, const Axis* axis, double d) noexcept nogil:
    if convention.runtime_nearest:
        return runtime_coordinate(convention.options.coordinates, axis, d)
    cdef double x = exact_coordinate(convention.options.coordinates, axis, d)
    return snapped(x, 8 * DBL_EPSILON * axis.source_size) if axis.boxed else x


cdef inline bint is_extrapolated(const Convention* convention, const Axis* axis, Py_ssize_t d) noexcept nogil:
    return (convention.options.coordinates == PYRESIZE_TF_CROP_AND_RESIZE
            and not 0 <= general_coordinate(convention, axis, d) <= axis.source_size - 1)


cdef double library_step(const Convention* convention, const Axis* axis) noexcept nogil:
    """Source samples for each output, rounded as the library rounds it."""
    cdef int like = convention.options.like
    cdef bint corners = convention.options.coordinates == PYRESIZE_ALIGN_CORNERS
    cdef bint single = like == PYRESIZE_TENSORFLOW or like == PYRESIZE_TORCH and (
        convention.single_coordinates or convention.torch_small_nearest
    )
    if like_pillow(convention) and axis.boxed:
        return <double>(<float>axis.box_stop - <float>axis.box_start) / axis.size
    if like == PYRESIZE_OPENCV and convention.options.mode != PYRESIZE_NEAREST_EXACT:
        return opencv_step(axis)
    if corners and axis.size > 1 and (like != PYRESIZE_TENSORFLOW or axis.source_size > 1):
        return held(held(axis.source_size - 1, single) / held(axis.size - 1, single), single)
    if corners and like != PYRESIZE_TENSORFLOW:
        return 0
    if like == PYRESIZE_TORCH and axis.scale:
        return held(1 / axis.scale, single)
    return held(held(axis.source_size, single) / held(axis.size, single), single)


cdef inline double coordinate(const Convention* convention, const Axis* axis, double step, Py_ssize_t d) noexcept nogil:
    cdef int like = convention.options.like
    cdef bint centred = convention.options.coordinates == PYRESIZE_HALF_PIXEL
    cdef double x, fraction
    if not convention.native:
        return general_coordinate(convention, axis, d)
    if like == PYRESIZE_TENSORFLOW:
        x = held(held((d + 0.5) * step, True) - 0.5 if centred else d * step, True)
        return round_even(x * 1024) / 1024 if convention.options.mode == PYRESIZE_CUBIC else x
    if like == PYRESIZE_TORCH:
        x = held((d + 0.5) * step - 0.5 if centred else d * step, convention.single_coordinates)
        if not convention.nearest:  # it finds the first tap in float32, whatever the image's precision
            x = max(x, <double>floor_index(held(x, True)))
        return max(x, 0) if convention.options.mode != PYRESIZE_CUBIC else x
    if convention.opencv_area == ENLARGING:
        x = floor_index(d * step)
        fraction = held(d + 1 - (x + 1) * (axis.scale if axis.scale else <double>axis.size / axis.source_size), True)
        return x + (fraction - floor_index(fraction) if fraction > 0 else 0)
    x = (d + 0.5) * step - 0.5 if centred else d * step
    return held(x, like == PYRESIZE_OPENCV and convention.options.mode != PYRESIZE_LINEAR_EXACT)


cdef inline double nearest_position(const Convention* convention, const Axis* axis, double step,
                                    Py_ssize_t d) noexcept nogil:
    """A number whose floor is the nearest sample."""
    cdef const Options* options = &convention.options
    cdef bint centred = options.coordinates == PYRESIZE_HALF_PIXEL
    cdef double x
    if options.nearest_mode == PYRESIZE_PYTORCH:
        x = held(axis.scale if axis.scale else held(axis.size, True) / held(box_extent(axis), True), True)
        return held(held(d, True) / x, True) + (axis.box_start if axis.boxed else 0)
    if not convention.native:
        x = general_coordinate(convention, axis, d)
        if convention.runtime_nearest:
            return runtime_position(options.nearest_mode, x)
        if options.nearest_mode == PYRESIZE_ROUND_PREFER_FLOOR:
            return ceil_index(x - 0.5)
        if options.nearest_mode == PYRESIZE_ROUND_PREFER_CEIL:
            return x + 0.5
        return x if options.nearest_mode == PYRESIZE_FLOOR else ceil_index(x)
    if options.like == PYRESIZE_TENSORFLOW:
        x = held((d + 0.5 * centred) * step, True)
        return x + 0.5 if options.coordinates == PYRESIZE_ALIGN_CORNERS else x
    if options.like == PYRESIZE_TORCH:
        if convention.torch_small_nearest and not centred and axis.size in (axis.source_size, 2 * axis.source_size):
            return d if axis.size == axis.source_size else d >> 1
        if convention.torch_small_nearest or not centred:
            return held((d + 0.5 * centred) * step, True)
        return held(coordinate(convention, axis, step, d) + 0.5, True)
    if options.like == PYRESIZE_SCIPY:
        return coordinate(convention, axis, step, d) + 0.5
    return step * (d + 0.5 * centred) + (held(axis.box_start, True) if axis.boxed else 0)


cdef int nearest_taps(Arena* arena, Taps* taps, const Convention* convention, const Axis* axis) except -1 nogil:
    cdef double step = library_step(convention, axis), running = nearest_position(convention, axis, step, 0)
    # These add the step again and again, and keep the error that this gathers.
    cdef bint accumulates = convention.native and (
        like_pillow(convention) and convention.value_dtype != PYRESIZE_UINT16
        or convention.options.like == PYRESIZE_OPENCV and convention.options.mode == PYRESIZE_NEAREST_EXACT
    )
    cdef Py_ssize_t d
    new_taps(arena, taps, axis.count, axis.source_size, 1)
    for d in range(axis.start if accumulates else 0):
        running += step
    cdef Convention own_convention = convention[0]  # the compiler takes the branches on a copy out of the loop
    cdef Axis own_axis = axis[0]
    cdef Taps table = taps[0]
    for d in range(table.size):
        if not accumulates:
            running = nearest_position(&own_convention, &own_axis, step, own_axis.start + d)
        table.first[d] = max(min(<Py_ssize_t>running, own_axis.source_size - 1), 0)
        table.count[d], table.weights[d] = 1, 1
        running += step
    return 0
