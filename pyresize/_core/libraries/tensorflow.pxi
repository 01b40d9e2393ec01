# TensorFlow 2 on the CPU: tf.image.resize and tf.compat.v1.image.resize, in tensorflow/core/kernels/image.
# Its coordinates are float32 throughout.


cdef Options tensorflow_defaults(Options given) noexcept nogil:
    cdef Options own = plain_options(given)
    if given.coordinates == PYRESIZE_ALIGN_CORNERS:  # version 1
        own.coordinates = given.coordinates
    elif given.coordinates == PYRESIZE_ASYMMETRIC:  # version 1 too
        own.coordinates, own.nearest_mode = given.coordinates, PYRESIZE_FLOOR
    else:
        own.exclude_outside, own.cubic_a = PYRESIZE_ON, -0.5
        own.antialias = given.antialias if given.antialias else PYRESIZE_OFF
    return own


cdef double tensorflow_step(const Options* options, const Axis* axis) noexcept nogil:
    cdef int corners = options.coordinates == PYRESIZE_ALIGN_CORNERS and axis.size > 1 and axis.source_size > 1
    return as_float32(as_float32(axis.source_size - corners) / as_float32(axis.size - corners))


cdef int tensorflow_place_cells(Arena* arena, Footprints* footprints, const Axis* axis, double step) except -1 nogil:
    cdef Py_ssize_t d, rounding_error = axis.source_size >> 22 if axis.source_size > 1 << 22 else 0
    cdef Cell* cells = begin_cells(arena, footprints, ceil(step) + rounding_error)
    cdef double low, high
    for d in range(axis.count):
        low, high = as_float32(output_index(axis, d) * step), as_float32(output_index(axis, d + 1) * step)
        cells[d] = Cell(low, high, step)
        if floor(low) < low and high < floor(low) + 1:  # strictly inside one sample
            cells[d].divisor = high - low if high > low else 1
    return end_cells(footprints)


cdef int tensorflow_place_centred(Arena* arena, Footprints* footprints, const Axis* axis) except -1 nogil:
    """ScaleAndTranslate."""
    cdef double step = as_float32(1 / as_float32(as_float32(axis.size) / as_float32(axis.source_size))), centre
    cdef double reach = begin_centred(arena, footprints, axis, 0, step, True)
    cdef Taps windows = windows_of(footprints)
    cdef Py_ssize_t d
    footprints.single_distances = True  # these decide whether the Gaussian's last tap counts
    for d in range(axis.count):
        centre = footprints.centres[d]
        set_window(&windows, d, ceil_index(as_float32(as_float32(centre - reach) - 0.5)),
                   floor_index(as_float32(as_float32(centre + reach) - 0.5)) + 1)
    return 0


cdef int tensorflow_place(Arena* arena, Footprints* footprints, const Axis* axis, bint _vertical) except -1 nogil:
    cdef Options options = footprints.convention.options
    cdef bint centred = options.coordinates == PYRESIZE_HALF_PIXEL
    cdef double step = tensorflow_step(&options, axis), half = 0.5 if centred else 0, x
    cdef double* places
    cdef Py_ssize_t d
    if footprints.convention.nearest:
        places = begin_nearest(arena, footprints)
        for d in range(axis.count):
            x = as_float32((output_index(axis, d) + half) * step)
            places[d] = x + 0.5 if options.coordinates == PYRESIZE_ALIGN_CORNERS else x
        return end_nearest(footprints)
    if options.mode == PYRESIZE_AREA:
        return tensorflow_place_cells(arena, footprints, axis, step)
    if options.antialias == PYRESIZE_ON or centred and options.mode not in (PYRESIZE_LINEAR, PYRESIZE_CUBIC):
        return tensorflow_place_centred(arena, footprints, axis)
    places = begin_sampled(arena, footprints, 1)
    for d in range(axis.count):
        x = as_float32(as_float32((output_index(axis, d) + half) * step) - half)
        places[d] = round_even(x * 1024) / 1024 if options.mode == PYRESIZE_CUBIC else x
    return end_sampled(footprints)


cdef list tensorflow_variants(str mode):
    version_1 = [{"coordinates": "asymmetric"}, {"coordinates": "align_corners"}]
    if mode in ("nearest", "area"):
        return [{}, *version_1]
    if mode in ("linear", "cubic"):
        return [{}, {"antialias": True}, *version_1]
    return [] if mode == "lanczos" else [{}, {"antialias": True}]


cdef tuple tensorflow_onnx_gaps(str mode, dict options):
    if mode == "cubic" and not options["antialias"]:
        return None, "ONNX does not round the cubic's position to 1/1024 as TensorFlow does"
    return None, None


add_library(PYRESIZE_TENSORFLOW, Library(
    name=b"tensorflow",
    modes=mode_set([PYRESIZE_LANCZOS3, PYRESIZE_LANCZOS5, PYRESIZE_GAUSSIAN, PYRESIZE_MITCHELLCUBIC]),
    size_rounding=SIZE_WHOLE_PART,
    scale_use=SCALE_DROPPED,
    channels_first=False,
    scales_every_axis=False,
    keeps_named_axes=False,
    has_box=False,
    bytes_need_whole_axis=False,
    is_onnx=False,
    habits=0,
    defaults=tensorflow_defaults,
    choose=keep_preset,
    place=tensorflow_place,
    variants=tensorflow_variants,
    onnx_gaps=tensorflow_onnx_gaps,
))
