# scipy.ndimage.zoom, in scipy/ndimage/src/ni_interpolation.c. Half-pixel coordinates are its grid_mode.


cdef Options scipy_defaults(Options given) noexcept nogil:
    cdef Options own = plain_options(given)
    own.edge = given.edge if given.edge else PYRESIZE_EDGE_MIRROR
    if given.coordinates != PYRESIZE_HALF_PIXEL:
        own.coordinates = PYRESIZE_ALIGN_CORNERS
    return own


cdef void scipy_choose(Convention* convention, const ResizeRequest* _request) noexcept nogil:
    convention.ties_away = True
    if convention.options.mode == PYRESIZE_CUBIC:
        convention.filter.shape = SPLINE


cdef int scipy_place(Arena* arena, Footprints* footprints, const Axis* axis, bint _vertical) except -1 nogil:
    cdef const Convention* convention = &footprints.convention
    cdef double half = 0.5, step = <double>axis.source_size / axis.size
    cdef double* places
    if convention.options.mode == PYRESIZE_AREA:
        return place_general_cells(arena, footprints, axis)
    if convention.options.coordinates == PYRESIZE_ALIGN_CORNERS:
        half, step = 0, <double>(axis.source_size - 1) / (axis.size - 1) if axis.size > 1 else 0
    places = begin_nearest(arena, footprints) if convention.nearest else begin_sampled(arena, footprints, 1)
    space_outputs(places, axis, half, step, -half, False)
    if not convention.nearest:
        return end_sampled(footprints)
    chosen_kernels.shift_places(places, axis.count, 0.5, False)
    return end_nearest(footprints)


cdef list scipy_variants(str mode):
    if mode in ("area", "lanczos"):
        return []
    return [{}] + [{"coordinates": "half_pixel", "edge": edge} for edge in ("nearest", "mirror", "reflect")]


cdef tuple scipy_onnx_gaps(str mode, dict _options):
    return "ONNX has no filter like mode='cubic' of scipy" if mode == "cubic" else None, None


add_library(PYRESIZE_SCIPY, Library(
    name=b"scipy",
    modes=mode_set([]),
    size_rounding=SIZE_HALF_EVEN,
    scale_use=SCALE_DROPPED,
    channels_first=False,
    scales_every_axis=True,
    keeps_named_axes=False,
    has_box=False,
    bytes_need_whole_axis=False,
    is_onnx=False,
    habits=0,
    defaults=scipy_defaults,
    choose=scipy_choose,
    place=scipy_place,
    variants=scipy_variants,
    onnx_gaps=scipy_onnx_gaps,
))


cdef void scipy_choose_warp(Warping* warping, const WarpRequest* request) noexcept nogil:
    """affine_transform and map_coordinates: NI_GeometricTransform."""
    cdef WarpRules* rules = &warping.rules
    cdef int i, edge = request.edge
    rules.double_coordinates, rules.rounding, rules.cubic = True, AWAY_FROM_ZERO, B_SPLINE
    if request.mode == PYRESIZE_NEAREST:
        rules.shift = 0.5
    elif request.mode == PYRESIZE_LINEAR:
        rules.blend, rules.double_sums = FACTORS, True
    if edge in (PYRESIZE_WARP_CONSTANT, PYRESIZE_WARP_SHORT_WRAP):
        rules.border = PYRESIZE_PAD_REFLECT
    if edge == PYRESIZE_WARP_CONSTANT:
        for i in range(request.rank):
            warping.axes[i].least, warping.axes[i].most = 0, warping.axes[i].size - 1
    rules.fold = (MIRRORED if edge == PYRESIZE_WARP_MIRROR else REFLECTED if edge == PYRESIZE_WARP_REFLECT
                  else WRAPPED if edge == PYRESIZE_WARP_WRAP else WRAPPED_SHORT if edge == PYRESIZE_WARP_SHORT_WRAP
                  else UNFOLDED)


cdef int scipy_adapt_matrix(Matrix* matrix, const WarpRequest* _request) except -1 nogil:
    matrix.grid, matrix.order = INDEXES, X_LAST
    return 0


cdef dict scipy_edges(bint _align_corners):
    return {"grid-constant": "grid-constant", "grid-mirror": "reflect", "grid-wrap": "wrap", "wrap": "short-wrap"}


add_warps(PYRESIZE_SCIPY, WarpLibrary(
    most_rank=3, has_perspective=False, has_map=True, has_corners=False, goes_forwards=False, array_order=True,
    has_spline=True, centre=0, choose=scipy_choose_warp, adapt=scipy_adapt_matrix, edges=scipy_edges,
))
