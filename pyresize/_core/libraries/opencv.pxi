# OpenCV 5 without IPP: cv2.resize, in modules/imgproc/src/resize.cpp.

cdef enum:  # the routines behind INTER_AREA
    OPENCV_WHOLE_STEPS = 1
    OPENCV_FRACTIONAL_STEPS
    OPENCV_ENLARGING


cdef Options opencv_defaults(Options given) noexcept nogil:
    cdef Options own = plain_options(given)
    if given.mode == PYRESIZE_NEAREST:
        own.coordinates, own.nearest_mode = PYRESIZE_ASYMMETRIC, PYRESIZE_FLOOR
    return own


cdef inline double opencv_step(const Axis* axis) noexcept nogil:
    return 1 / scale_of(axis)


cdef bint opencv_halves(const ResizeRequest* request) noexcept nogil:
    return (request.axis_count == 2 and fabs(opencv_step(&request.axes[0]) - 2) < DBL_EPSILON
            and fabs(opencv_step(&request.axes[1]) - 2) < DBL_EPSILON)


cdef int opencv_area_path(const ResizeRequest* request) noexcept nogil:
    cdef int i, path = OPENCV_WHOLE_STEPS
    cdef double step
    for i in range(request.axis_count):
        step = opencv_step(&request.axes[i])
        if step < 1:
            return OPENCV_ENLARGING
        if fabs(step - round_even(step)) >= DBL_EPSILON:
            path = OPENCV_FRACTIONAL_STEPS
    return path


cdef void opencv_choose_area(Convention* convention, const ResizeRequest* request) noexcept nogil:
    cdef bint shifts = (opencv_halves(request) and request.channels in (1, 3, 4)
                        and not ends_in_cut_block(&request.axes[0]) and not ends_in_cut_block(&request.axes[1]))
    cdef int i
    convention.path, convention.ties_away = opencv_area_path(request), shifts
    convention.stays_single = request.resized_dtype == PYRESIZE_UINT8
    for i in range(request.axis_count):  # it sums whole blocks in integers, which float32 holds only so far
        if convention.path == OPENCV_WHOLE_STEPS and block_length(&request.axes[i]) > 1 << 16:
            convention.stays_single = False
    if convention.is_byte_image and (shifts or convention.path == OPENCV_ENLARGING):
        convention.arithmetic, convention.order = FIXED_HALVES, HORIZONTAL_FIRST
    if convention.path == OPENCV_FRACTIONAL_STEPS and convention.value_dtype == PYRESIZE_UINT8:
        convention.order = HORIZONTAL_FIRST
    convention.sums_blocks = (convention.path == OPENCV_WHOLE_STEPS and convention.arithmetic == SINGLE
                              and is_integer(convention.value_dtype) and not convention.corrects_sums)


cdef void opencv_choose(Convention* convention, const ResizeRequest* request) noexcept nogil:
    cdef int mode = convention.options.mode, value = convention.value_dtype
    if mode == PYRESIZE_LANCZOS:
        convention.filter.shape = LANCZOS4
    if not convention.is_own:
        return
    convention.same_size = IMAGE_COPIED
    if convention.nearest:
        return
    if mode == PYRESIZE_LINEAR_EXACT and (request.gradient or size_of(value) > 2 or not is_integer(value)):
        mode = PYRESIZE_LINEAR
    if opencv_halves(request) and (mode == PYRESIZE_LINEAR or mode == PYRESIZE_LINEAR_EXACT and request.channels != 2):
        mode = PYRESIZE_AREA
    convention.options.mode = mode
    convention.fraction_bits = 8 * size_of(value) if mode == PYRESIZE_LINEAR_EXACT else 11
    convention.corrects_sums &= request.resized_dtype not in (PYRESIZE_UINT8, PYRESIZE_UINT16, PYRESIZE_INT16)
    if mode == PYRESIZE_AREA:
        opencv_choose_area(convention, request)
    elif convention.is_byte_image:
        convention.arithmetic = FIXED_HALVES if mode == PYRESIZE_LINEAR else FIXED_WIDE
        convention.order = HORIZONTAL_FIRST
    elif mode == PYRESIZE_LINEAR_EXACT:
        convention.arithmetic, convention.ties_away = DOUBLE, True


cdef void opencv_lanczos(double* row) noexcept nogil:
    """OpenCV's float32 steps, from the distances of eight taps."""
    cdef double y = as_float32(3 - row[3]), u
    cdef double[2] sines = [sine_of_turns(y / 4), sine_of_turns(y / 4 - 0.5)]
    cdef double[4] shifted = [sines[0], (sines[0] + sines[1]) * M_SQRT1_2, sines[1], (sines[1] - sines[0]) * M_SQRT1_2]
    cdef float total = 0
    cdef int k
    for k in range(8):
        u = as_float32(y - k) * M_PI / 4
        row[k] = (1 if (k & 1) != (k >> 2) else -1) * shifted[k & 3] / (u * u) if fabs(y - k) >= 1e-6 else 1e30
        row[k] = as_float32(row[k])
        total += <float>row[k]
    for k in range(8):
        row[k] = <float>row[k] * (<float>1 / total) if total < 1e29 else row[k] > 1e29


cdef void opencv_weigh(Taps* taps, const Footprints* footprints, Py_ssize_t output) noexcept nogil:
    cdef const Convention* convention = &footprints.convention
    cdef bint exact = convention.options.mode == PYRESIZE_LINEAR_EXACT
    cdef double* weights = taps.weights
    cdef Py_ssize_t i, total = taps.size * taps.width
    if convention.options.mode == PYRESIZE_LANCZOS:
        chosen_kernels.weigh_taps(taps, Filter(DISTANCES, 4, 0, False), footprints.centres + output, 0, 1, False)
        for i in range(taps.size):
            opencv_lanczos(weights + i * 8)
    else:
        weigh_by_filter(taps, footprints, output)
    if not exact:
        chosen_kernels.round_to_single(weights, total)
    if exact or convention.arithmetic in (FIXED_WIDE, FIXED_HALVES):
        chosen_kernels.round_to_steps(weights, total, convention.fraction_bits)


cdef inline double opencv_enlarging_coordinate(double d, double step, double scale) noexcept nogil:
    cdef double x = floor_index(d * step), fraction = as_float32(d + 1 - (x + 1) * scale)
    return x + (fraction - floor_index(fraction) if fraction > 0 else 0)


cdef int opencv_place_sampled(Arena* arena, Footprints* footprints, Axis axis, bint vertical) except -1 nogil:
    cdef const Convention* convention = &footprints.convention
    cdef bint single = convention.options.mode != PYRESIZE_LINEAR_EXACT, enlarges = convention.path == OPENCV_ENLARGING
    cdef bint keeps_outside = vertical and convention.arithmetic == FIXED_HALVES
    cdef bint clamps = convention.filter.shape == PYRESIZE_LINEAR and not keeps_outside
    cdef double step = opencv_step(&axis), scale = scale_of(&axis)
    cdef double* coordinates = begin_sampled(arena, footprints, 1)
    cdef Py_ssize_t d
    footprints.weigh, footprints.sums_to_one = opencv_weigh, convention.corrects_sums
    if keeps_outside:
        footprints.edge = KEEP
    if enlarges:
        for d in range(axis.count):
            coordinates[d] = opencv_enlarging_coordinate(output_index(&axis, d), step, scale)
    else:
        space_outputs(coordinates, &axis, 0.5, step, -0.5, single)
    if clamps:
        clamp_rising(coordinates, axis.count, 0, axis.source_size - 1)
    d = 0
    while single and d < axis.count and coordinates[d] < 0:
        coordinates[d], d = as_float32(coordinates[d] + 1) - 1, d + 1  # its fraction is a float32 too
    return end_sampled(footprints)


cdef void opencv_weigh_cells(Taps* taps, const Footprints* footprints, Py_ssize_t output) noexcept nogil:
    """In float32, and without slivers."""
    cdef Py_ssize_t d, i
    cdef double divisor
    weigh_by_overlap(taps, footprints, output)
    for d in range(taps.size):
        divisor = footprints.cells[output + d].divisor
        for i in range(d * taps.width, (d + 1) * taps.width):
            taps.weights[i] = taps.weights[i] if taps.weights[i] * divisor > 1e-3 else 0.0
    chosen_kernels.round_to_single(taps.weights, taps.size * taps.width)


cdef int opencv_place_cells(Arena* arena, Footprints* footprints, const Axis* axis) except -1 nogil:
    cdef double step = opencv_step(axis), block = block_length(axis), end = axis.source_size, low, high
    cdef Cell* cells = begin_cells(arena, footprints, step)
    cdef Py_ssize_t d
    if footprints.convention.path == OPENCV_WHOLE_STEPS:
        for d in range(axis.count):
            low = min(output_index(axis, d) * block, end - 1)
            high = min(low + block, end)
            cells[d] = Cell(low, high, 1 if footprints.convention.sums_blocks else high - low)
    else:
        footprints.weigh = opencv_weigh_cells
        for d in range(axis.count):
            low = output_index(axis, d) * step
            cells[d] = Cell(low, min(low + step, end), min(step, end - low))
    return end_cells(footprints)


cdef int opencv_place_nearest(Arena* arena, Footprints* footprints, const Axis* axis) except -1 nogil:
    cdef double* positions = begin_nearest(arena, footprints)
    cdef double step = opencv_step(axis)
    if footprints.convention.options.mode == PYRESIZE_NEAREST_EXACT:
        step = <double>axis.source_size / axis.size
        accumulate(footprints, axis, step * 0.5, step)
    else:
        space_outputs(positions, axis, 0, step, 0, False)
    return end_nearest(footprints)


cdef int opencv_place(Arena* arena, Footprints* footprints, const Axis* axis, bint vertical) except -1 nogil:
    if footprints.convention.nearest:
        return opencv_place_nearest(arena, footprints, axis)
    if footprints.convention.path in (OPENCV_WHOLE_STEPS, OPENCV_FRACTIONAL_STEPS):
        return opencv_place_cells(arena, footprints, axis)
    return opencv_place_sampled(arena, footprints, axis[0], vertical)


cdef list opencv_variants(str _mode):
    return [{}]


add_library(PYRESIZE_OPENCV, Library(
    name=b"opencv",
    modes=mode_set([PYRESIZE_NEAREST_EXACT, PYRESIZE_LINEAR_EXACT]),
    size_rounding=SIZE_HALF_EVEN,
    scale_use=SCALE_KEPT,
    channels_first=False,
    scales_every_axis=False,
    keeps_named_axes=False,
    has_box=False,
    bytes_need_whole_axis=False,
    is_onnx=False,
    habits=0,
    defaults=opencv_defaults,
    choose=opencv_choose,
    place=opencv_place,
    variants=opencv_variants,
    onnx_gaps=no_onnx_gaps,
))


cdef void opencv_choose_warp(Warping* warping, const WarpRequest* request) noexcept nogil:
    """The float kernels of imgwarp.cpp, as they are built for AVX2."""
    cdef WarpRules* rules = &warping.rules
    cdef int i
    if request.mode == PYRESIZE_LINEAR:
        rules.blend = FUSED_STEPS
    elif request.mode == PYRESIZE_CUBIC:
        rules.cubic = KEYS_BALANCED
        if rules.border != PYRESIZE_PAD_CONSTANT:  # where all that is clipped is the fill
            rules.fold = CLIPPED
        for i in range(2):
            warping.axes[i].low = -max(warping.axes[i].size, 16)
            warping.axes[i].high = -2 * warping.axes[i].low


cdef double opencv_invert(Matrix* matrix) noexcept nogil:
    """Returns the determinant."""
    cdef double[3][3] m, cofactors
    cdef double determinant
    cdef int i, j
    for i in range(3):
        m[i][0], m[i][1], m[i][2] = matrix.rows[i][0], matrix.rows[i][1], matrix.rows[i][3]
    if not matrix.perspective:
        m[2][2] = 1
    for i in range(3):
        for j in range(3):
            cofactors[i][j] = (m[(i + 1) % 3][(j + 1) % 3] * m[(i + 2) % 3][(j + 2) % 3]
                               - m[(i + 1) % 3][(j + 2) % 3] * m[(i + 2) % 3][(j + 1) % 3])
    determinant = m[0][0] * cofactors[0][0] + m[0][1] * cofactors[0][1] + m[0][2] * cofactors[0][2]
    for i in range(2 + matrix.perspective):
        for j in range(3):
            matrix.rows[i][j + j // 2] = cofactors[j][i] * (1 / determinant)
        if not matrix.perspective:
            matrix.rows[i][3] = -matrix.rows[i][0] * m[0][2] - matrix.rows[i][1] * m[1][2]
    return determinant


cdef int opencv_adapt_matrix(Matrix* matrix, const WarpRequest* request) except -1 nogil:
    matrix.grid, matrix.order = INDEXES, X_LAST_WIDE if request.mode == PYRESIZE_CUBIC else X_FUSED
    if not request.inverse and not 0 < fabs(1 / opencv_invert(matrix)) < INFINITY:
        invalid("warp: matrix is singular, so it cannot be inverted; give one that can, or the map from output to "
                "input with inverse=True")
    return 0


cdef dict opencv_edges(bint _align_corners):
    return {"replicate": "nearest", "reflect_101": "mirror"}


add_warps(PYRESIZE_OPENCV, WarpLibrary(
    most_rank=2, has_perspective=True, has_map=True, has_corners=False, goes_forwards=True, array_order=False,
    has_spline=False, centre=0, choose=opencv_choose_warp, adapt=opencv_adapt_matrix, edges=opencv_edges,
))
