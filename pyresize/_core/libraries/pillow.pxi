# Pillow 13: Image.resize, in src/libImaging/Resample.c.


cdef Options pillow_defaults(Options given) noexcept nogil:
    cdef Options own = plain_options(given)
    own.antialias, own.exclude_outside, own.cubic_a = PYRESIZE_ON, PYRESIZE_ON, -0.5
    return own


cdef void pillow_arithmetic(Convention* convention, const ResizeRequest* request) noexcept nogil:
    """That of every version. Where each pass rounds, the order matters, and is left at HORIZONTAL_FIRST."""
    cdef int value = convention.value_dtype, mode = convention.options.mode
    convention.ties_away = True
    if convention.nearest:
        return
    if convention.is_byte_image:
        if convention.is_own and mode != PYRESIZE_AREA or (
            (convention.is_own or mode == PYRESIZE_LINEAR) and suits_integer_weights(request)
        ):
            round_each_pass_to_bytes(convention, 22)
    elif (convention.is_own and is_planar(request) and not request.alpha and value == request.resized_dtype
          and value in (PYRESIZE_UINT16, PYRESIZE_INT32, PYRESIZE_FLOAT32)):
        convention.arithmetic, convention.round_between, convention.order = DOUBLE, True, HORIZONTAL_FIRST


cdef inline bint pillow_orders_passes(const Convention* convention, const ResizeRequest* request) noexcept nogil:
    return convention.order == HORIZONTAL_FIRST and request.axis_count == 2


cdef void pillow_choose(Convention* convention, const ResizeRequest* request) noexcept nogil:
    cdef const Axis* y = &request.axes[0]
    cdef const Axis* x = &request.axes[1]
    pillow_arithmetic(convention, request)
    if pillow_orders_passes(convention, request) and y.source_size - y.size > max(0, 2 * (x.source_size - x.size)):
        convention.order = VERTICAL_FIRST


vertical_leads["pillow"] = lambda y, x, call: y.source_size - y.size - call("max", 0, 2 * (x.source_size - x.size))


cdef int pillow_place(Arena* arena, Footprints* footprints, const Axis* axis, bint _vertical) except -1 nogil:
    cdef const Convention* convention = &footprints.convention
    cdef double start = 0, step = <double>axis.source_size / axis.size, reach
    cdef double* positions
    if convention.options.mode == PYRESIZE_AREA:
        return place_general_cells(arena, footprints, axis)
    if axis.boxed:
        start, step = as_float32(axis.box_start), <double>(<float>axis.box_stop - <float>axis.box_start) / axis.size
    if not convention.nearest:
        reach = begin_centred(arena, footprints, axis, start, step, False)
        return end_centred(footprints, reach)
    positions = begin_nearest(arena, footprints)
    if convention.value_dtype == PYRESIZE_UINT16:
        space_outputs(positions, axis, 0.5, step, start, False)
    else:
        accumulate(footprints, axis, step * 0.5 + start, step)
    return end_nearest(footprints)


cdef list pillow_variants(str mode):
    if mode == "area":
        return []
    return [{}] if mode == "nearest" else [{}, {"alpha": True}]


add_library(PYRESIZE_PILLOW, Library(
    name=b"pillow",
    modes=mode_set([PYRESIZE_BOX, PYRESIZE_HAMMING, PYRESIZE_MKS2013, PYRESIZE_MKS2021]),
    size_rounding=SIZE_WHOLE_PART,
    scale_use=SCALE_DROPPED,
    channels_first=False,
    scales_every_axis=False,
    keeps_named_axes=False,
    has_box=True,
    bytes_need_whole_axis=False,
    is_onnx=False,
    habits=REDUCES | REDUCES_ALPHA,
    defaults=pillow_defaults,
    choose=pillow_choose,
    place=pillow_place,
    variants=pillow_variants,
    onnx_gaps=no_onnx_gaps,
))


cdef void pillow_choose_warp(Warping* warping, const WarpRequest* request) noexcept nogil:
    """Image.transform, in src/libImaging/Geometry.c."""
    cdef WarpRules* rules = &warping.rules
    cdef int i
    rules.double_coordinates = True
    if request.mode != PYRESIZE_NEAREST:
        rules.blend, rules.cubic_a = STEPS if request.mode == PYRESIZE_LINEAR else POLYNOMIAL, -1
        rules.double_sums, rules.shift, rules.rounding = True, -0.5, TOWARDS_ZERO
    if request.edge == PYRESIZE_WARP_CONSTANT:
        rules.border, rules.premultiplied_fill = PYRESIZE_PAD_EDGE, True
        for i in range(2):
            warping.axes[i].least, warping.axes[i].most = 0, nextafter(warping.axes[i].size, 0)


cdef inline double pillow_fixed(double value) noexcept nogil:
    return floor(value * 65536 + 0.5) / 65536


cdef bint pillow_fits_fixed(const Matrix* matrix, const WarpRequest* request) noexcept nogil:
    cdef const double* row
    cdef int corner
    for corner in range(8):
        row = matrix.rows[corner >> 2]
        if not fabs((corner & 1) * request.extents[0].result_size * row[0]
                    + (corner >> 1 & 1) * request.extents[1].result_size * row[1] + row[3]) < 32768:
            return False
    return True


cdef int pillow_adapt_matrix(Matrix* matrix, const WarpRequest* request) except -1 nogil:
    cdef double* row
    cdef int i
    matrix.grid, matrix.order = CENTRES, X_FIRST
    if request.mode != PYRESIZE_NEAREST or matrix.perspective or request.value_dtype == PYRESIZE_UINT16:
        return 0
    if matrix.rows[0][1] == 0 and matrix.rows[1][0] == 0:
        # Each strip and each thread sums from the start again, which long axes cannot afford.
        if max(request.extents[0].result_size, request.extents[1].result_size) <= 32768:
            matrix.grid, matrix.order = RUNNING, X_LAST
            for i in range(2):
                matrix.rows[i][3] += matrix.rows[i][i] * 0.5
    elif pillow_fits_fixed(matrix, request):  # its sums in 16.16 bits are exact in float64
        matrix.grid, matrix.order = INDEXES, X_LAST
        for i in range(2):
            row = matrix.rows[i]
            row[3] = pillow_fixed(row[3] + row[0] * 0.5 + row[1] * 0.5)
            row[0], row[1] = pillow_fixed(row[0]), pillow_fixed(row[1])
    return 0


cdef dict pillow_edges(bint _align_corners):
    return {}


add_warps(PYRESIZE_PILLOW, WarpLibrary(
    most_rank=2, has_perspective=True, has_map=False, has_corners=False, goes_forwards=False, array_order=False,
    has_spline=False, centre=0.5, choose=pillow_choose_warp, adapt=pillow_adapt_matrix, edges=pillow_edges,
))
