# Windows for any combination of options, by the formulas of ONNX's specification.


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


cdef inline float runtime_scale(const Axis* axis) noexcept nogil:
    return axis.scale if axis.scale else <float>axis.size / <float>box_extent(axis)


cdef double runtime_coordinate(int coordinates, const Axis* axis, float d) noexcept nogil:
    """ONNX Runtime's coordinates, which it rounds to float32 at every step."""
    cdef float extent = box_extent(axis), size = axis.size, one = 1, half = 0.5, last = axis.source_size - 1
    cdef float scale = runtime_scale(axis), first_fraction = 0, last_fraction = 1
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
        return start + as_float32(extent * half * (one - size / (scale * extent)) + (<double>d + 0.5) / scale - 0.5)
    return start + ((d + half) / scale - half)


cdef inline bint picks_as_runtime(const Convention* convention) noexcept nogil:
    return convention.options.nearest_mode >= PYRESIZE_ROUND_PREFER_FLOOR_FLOAT32


cdef inline double general_coordinate(const Convention* convention, const Axis* axis, double d) noexcept nogil:
    if picks_as_runtime(convention):
        return runtime_coordinate(convention.options.coordinates, axis, d)
    cdef double x = exact_coordinate(convention.options.coordinates, axis, d)
    return snapped(x, 8 * DBL_EPSILON * axis.source_size) if axis.boxed else x


cdef inline bint is_extrapolated(const Convention* convention, const Axis* axis, Py_ssize_t d) noexcept nogil:
    return (convention.options.coordinates == PYRESIZE_TF_CROP_AND_RESIZE
            and not 0 <= general_coordinate(convention, axis, d) <= axis.source_size - 1)


cdef void list_coordinates(double* places, Convention convention, Axis axis) noexcept nogil:
    """The usual ones have loops of their own, which can be vectorised."""
    cdef double first = axis.start, denominator = axis.scale if axis.scale else axis.size
    cdef float half = 0.5, scale = runtime_scale(&axis)
    cdef int d, count = <int>axis.count
    if axis.boxed or convention.options.coordinates != PYRESIZE_HALF_PIXEL:
        for d in range(count):
            places[d] = general_coordinate(&convention, &axis, first + d)
    elif picks_as_runtime(&convention):
        for d in range(count):
            places[d] = (<float>(first + d) + half) / scale - half
    else:
        space_outputs(places, &axis, 0.5, 1 if axis.scale else axis.source_size, 0, False)
        chosen_kernels.divide_places(places, count, denominator, -0.5)


cdef void list_positions(double* places, Convention convention, Axis axis) noexcept nogil:
    """Numbers whose floors are the nearest samples."""
    cdef int rounding = convention.options.nearest_mode
    cdef double start = axis.box_start if axis.boxed else 0, scale = as_float32(runtime_scale(&axis))
    cdef double half = 0.5 if rounding == PYRESIZE_ROUND_PREFER_FLOOR else 0, slack
    cdef Py_ssize_t d
    if rounding == PYRESIZE_PYTORCH:
        for d in range(axis.count):
            places[d] = as_float32(as_float32(output_index(&axis, d)) / scale) + start
        return
    list_coordinates(places, convention, axis)
    if rounding in (PYRESIZE_ROUND_PREFER_FLOOR, PYRESIZE_CEIL, PYRESIZE_CEIL_FLOAT32):
        chosen_kernels.shift_places(places, axis.count, -half, True)
    elif rounding not in (PYRESIZE_FLOOR, PYRESIZE_FLOOR_FLOAT32):
        chosen_kernels.shift_places(places, axis.count, 0.5, False)
        if picks_as_runtime(&convention):  # so near is a tie
            slack = 1e-6 if rounding == PYRESIZE_ROUND_PREFER_CEIL_FLOAT32 else -1e-6
            chosen_kernels.shift_places(places, axis.count, slack, False)


cdef int place_general_cells(Arena* arena, Footprints* footprints, const Axis* axis) except -1 nogil:
    cdef double extent = box_extent(axis), start = axis.box_start if axis.boxed else 0, index, low, high
    cdef double step = 1 / axis.scale if axis.scale else fabs(extent) / axis.size
    cdef Cell* cells = begin_cells(arena, footprints, step)
    cdef Py_ssize_t d
    footprints.edge, footprints.sums_to_one = DROP, True
    for d in range(axis.count):
        index = output_index(axis, d)
        if axis.scale:
            low, high = start + index * step, start + (index + 1) * step
        else:  # one division each, so that an edge between samples is exact
            low, high = start + index * extent / axis.size, start + (index + 1) * extent / axis.size
        cells[d] = Cell(min(low, high), max(low, high), step)
    return end_cells(footprints)


cdef int place_general(Arena* arena, Footprints* footprints, const Axis* given, bint _vertical) except -1 nogil:
    cdef Convention convention = footprints.convention
    cdef Axis axis = given[0]
    cdef double extent, squeeze = 1
    if convention.nearest:
        list_positions(begin_nearest(arena, footprints), convention, axis)
        return end_nearest(footprints)
    if convention.options.mode == PYRESIZE_AREA:
        return place_general_cells(arena, footprints, given)
    if convention.options.antialias == PYRESIZE_ON:
        extent = box_extent(&axis)
        if convention.options.coordinates == PYRESIZE_TF_CROP_AND_RESIZE:
            extent = axis.source_size
        squeeze = min(axis.scale if axis.scale else axis.size / extent, 1)
    list_coordinates(begin_sampled(arena, footprints, squeeze), convention, axis)
    return end_sampled(footprints)
