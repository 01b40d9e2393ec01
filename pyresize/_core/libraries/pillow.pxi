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
    cdef Py_ssize_t d
    if convention.options.mode == PYRESIZE_AREA:
        return place_general_cells(arena, footprints, axis)
    if axis.boxed:
        start, step = as_float32(axis.box_start), <double>(<float>axis.box_stop - <float>axis.box_start) / axis.size
    if not convention.nearest:
        reach = begin_centred(arena, footprints, axis, start, step, False)
        return end_centred(footprints, reach)
    positions = begin_nearest(arena, footprints)
    if convention.value_dtype == PYRESIZE_UINT16:
        for d in range(axis.count):
            positions[d] = step * (output_index(axis, d) + 0.5) + start
    else:
        accumulate(positions, axis, step * 0.5 + start, step)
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
    defaults=pillow_defaults,
    choose=pillow_choose,
    place=pillow_place,
    variants=pillow_variants,
    onnx_gaps=no_onnx_gaps,
))
