# ITK's ResampleImageFilter onto a grid with the same origin, so that the first samples coincide. Where it would put
# its default value, half a sample past the end, the last sample stays.


cdef Options itk_defaults(Options given) noexcept nogil:
    cdef Options own = plain_options(given)
    own.coordinates = PYRESIZE_ASYMMETRIC
    if given.mode == PYRESIZE_CUBIC:
        own.edge = PYRESIZE_EDGE_MIRROR
    return own


cdef void itk_choose(Convention* convention, const ResizeRequest* _request) noexcept nogil:
    if convention.options.mode == PYRESIZE_CUBIC:
        convention.filter.shape = SPLINE


cdef int itk_place(Arena* arena, Footprints* footprints, const Axis* axis, bint _vertical) except -1 nogil:
    cdef const Convention* convention = &footprints.convention
    cdef double x, last = axis.source_size - 1
    cdef double* places
    cdef Py_ssize_t d
    if convention.options.mode == PYRESIZE_AREA:
        return place_general_cells(arena, footprints, axis)
    places = begin_nearest(arena, footprints) if convention.nearest else begin_sampled(arena, footprints, 1)
    for d in range(axis.count):
        x = exact_coordinate(PYRESIZE_ASYMMETRIC, axis, output_index(axis, d))
        x = snapped(x, 8 * DBL_EPSILON * x)  # spacings are given in decimals
        places[d] = (x if x < last + 0.5 else last) + (0.5 if convention.nearest else 0)
    return end_nearest(footprints) if convention.nearest else end_sampled(footprints)


cdef list itk_variants(str mode):
    return [] if mode in ("area", "lanczos") else [{}]


cdef tuple itk_onnx_gaps(str mode, dict _options):
    return "ONNX has no filter like mode='cubic' of itk" if mode == "cubic" else None, None


add_library(PYRESIZE_ITK, Library(
    name=b"itk",
    modes=mode_set([]),
    size_rounding=SIZE_HALF_EVEN,
    scale_use=SCALE_KEPT,
    channels_first=False,
    scales_every_axis=True,
    keeps_named_axes=False,
    has_box=False,
    bytes_need_whole_axis=False,
    is_onnx=False,
    habits=KEEPS_SPACING,
    defaults=itk_defaults,
    choose=itk_choose,
    place=itk_place,
    variants=itk_variants,
    onnx_gaps=itk_onnx_gaps,
))
