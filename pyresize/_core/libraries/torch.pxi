# torch 2 on the CPU: torch.nn.functional.interpolate, in aten/src/ATen/native/cpu/UpSampleKernel.cpp.

cdef enum:  # flags of the path
    TORCH_SINGLE = 1  # it holds coordinates in the image's precision
    TORCH_SMALL_NEAREST = 2  # another routine, which breaks ties differently


cdef Options torch_defaults(Options given) noexcept nogil:
    cdef Options own = plain_options(given)
    if given.mode == PYRESIZE_NEAREST:
        own.coordinates, own.nearest_mode = PYRESIZE_ASYMMETRIC, PYRESIZE_FLOOR
    elif given.mode in (PYRESIZE_LINEAR, PYRESIZE_CUBIC, PYRESIZE_LANCZOS):
        if given.coordinates == PYRESIZE_ALIGN_CORNERS:
            own.coordinates = PYRESIZE_ALIGN_CORNERS
        if given.antialias == PYRESIZE_ON or given.mode == PYRESIZE_LANCZOS and not given.antialias:
            own.antialias, own.exclude_outside, own.cubic_a = PYRESIZE_ON, PYRESIZE_ON, -0.5
    return own


cdef void torch_choose(Convention* convention, const ResizeRequest* request) noexcept nogil:
    cdef const Options* options = &convention.options
    cdef int value = convention.value_dtype
    if value != PYRESIZE_FLOAT64 and (convention.nearest or not is_integer(value)):
        convention.path = TORCH_SINGLE
    if convention.nearest:
        if request.axis_count > 1 and request.channels > 3 or (
            request.axis_count == 2 and request.axes[0].size + request.axes[1].size <= 128
        ):
            convention.path |= TORCH_SMALL_NEAREST
        return
    cdef bint is_plain_cubic = options.mode == PYRESIZE_CUBIC and options.antialias == PYRESIZE_OFF
    if convention.is_own and (value == PYRESIZE_UINT8 or not is_plain_cubic):
        convention.same_size = AXIS_COPIED
    if convention.is_byte_image and options.mode != PYRESIZE_AREA and (
        convention.is_own or options.mode == PYRESIZE_LINEAR and suits_integer_weights(request)
    ):  # the whole of a box's axis may not be there to look at
        round_each_pass_to_bytes(convention,
                                 14 if options.coordinates == PYRESIZE_TF_CROP_AND_RESIZE else BITS_FOR_INT16)


cdef double torch_step(const Convention* convention, const Axis* axis) noexcept nogil:
    cdef bint single = convention.path != 0
    cdef int corners = convention.options.coordinates == PYRESIZE_ALIGN_CORNERS
    if corners and axis.size == 1:
        return 0
    if axis.scale and not corners:
        return in_precision(1 / axis.scale, single)
    return in_precision(in_precision(axis.source_size - corners, single) / in_precision(axis.size - corners, single),
                        single)


cdef int torch_place_nearest(Arena* arena, Footprints* footprints, Axis axis, double step) except -1 nogil:
    cdef bint small = footprints.convention.path & TORCH_SMALL_NEAREST
    cdef bint single = footprints.convention.path & TORCH_SINGLE
    cdef bint exact = footprints.convention.options.mode == PYRESIZE_NEAREST_EXACT
    cdef double* positions = begin_nearest(arena, footprints)
    cdef Py_ssize_t d
    if small and not exact and axis.size in (axis.source_size, 2 * axis.source_size):
        space_outputs(positions, &axis, 0, 1 if axis.size == axis.source_size else 0.5, 0, False)
    elif small or not exact:
        space_outputs(positions, &axis, 0.5 * exact, step, 0, True)
    else:
        space_outputs(positions, &axis, 0.5, step, -0.5, single)
        clamp_rising(positions, axis.count, 0, INFINITY)
        for d in range(axis.count):
            positions[d] += 0.5
        chosen_kernels.round_to_single(positions, axis.count)
    return end_nearest(footprints)


cdef int torch_place_cells(Arena* arena, Footprints* footprints, const Axis* axis) except -1 nogil:
    cdef Cell* cells = begin_cells(arena, footprints, <double>axis.source_size / axis.size)
    cdef double* edges = <double*>allocate(arena, (axis.count + 1) * sizeof(double))
    chosen_kernels.space_evenly(edges, <int>axis.count + 1, axis.start, axis.source_size, 0, False)
    chosen_kernels.divide_places(edges, <int>axis.count + 1, axis.size, 0)
    chosen_kernels.cover_samples(cells, edges, axis.count)
    return end_cells(footprints)


cdef int torch_place_sampled(Arena* arena, Footprints* footprints, Axis axis, double step) except -1 nogil:
    cdef const Options* options = &footprints.convention.options
    cdef bint single = footprints.convention.path & TORCH_SINGLE, cubic = options.mode == PYRESIZE_CUBIC
    cdef double half = 0.5 if options.coordinates == PYRESIZE_HALF_PIXEL else 0
    cdef double* coordinates = begin_sampled(arena, footprints, 1)
    cdef double* rounded
    cdef Py_ssize_t d
    space_outputs(coordinates, &axis, half, step, -half, single)
    if not single:  # it finds the first tap in float32, whatever the precision
        rounded = <double*>allocate(arena, axis.count * sizeof(double))
        space_outputs(rounded, &axis, half, step, -half, True)
        for d in range(axis.count):
            coordinates[d] = max(coordinates[d], -ceil_real(-rounded[d]))
    if not cubic:
        clamp_rising(coordinates, axis.count, 0, INFINITY)
    return end_sampled(footprints)


cdef int torch_place(Arena* arena, Footprints* footprints, const Axis* axis, bint _vertical) except -1 nogil:
    cdef const Convention* convention = &footprints.convention
    cdef double step = torch_step(convention, axis), reach
    if convention.nearest:
        return torch_place_nearest(arena, footprints, axis[0], step)
    if convention.options.mode == PYRESIZE_AREA:
        return torch_place_cells(arena, footprints, axis)
    if convention.options.antialias == PYRESIZE_OFF:
        return torch_place_sampled(arena, footprints, axis[0], step)
    reach = begin_centred(arena, footprints, axis, 0, step, convention.path & TORCH_SINGLE)
    return end_centred(footprints, reach)


cdef list torch_variants(str mode):
    return [{}, {"antialias": True}, {"coordinates": "align_corners"}] if mode in ("linear", "cubic") else [{}]


cdef tuple torch_onnx_gaps(str _mode, dict options):
    if options["antialias"] and options["coordinates"] == "align_corners":
        return "ONNX has nothing like torch's antialias with align_corners", None
    return None, None


add_library(PYRESIZE_TORCH, Library(
    name=b"torch",
    modes=mode_set([PYRESIZE_NEAREST_EXACT]),
    size_rounding=SIZE_FLOOR,
    scale_use=SCALE_KEPT,
    channels_first=True,
    scales_every_axis=False,
    keeps_named_axes=True,
    has_box=False,
    bytes_need_whole_axis=True,
    is_onnx=False,
    habits=0,
    defaults=torch_defaults,
    choose=torch_choose,
    place=torch_place,
    variants=torch_variants,
    onnx_gaps=torch_onnx_gaps,
))


cdef void torch_choose_warp(Warping* warping, const WarpRequest* request) noexcept nogil:
    """grid_sample, in GridSamplerKernel.cpp and, for volumes, GridSampler.cpp."""
    cdef WarpRules* rules = &warping.rules
    cdef bint corners = request.align_corners
    cdef WarpAxis* axis
    cdef int i
    rules.unit_coordinates = rules.nearest_even = True
    rules.double_coordinates = request.value_dtype == PYRESIZE_FLOAT64
    if request.mode != PYRESIZE_CUBIC and request.edge == (PYRESIZE_WARP_MIRROR if corners else PYRESIZE_WARP_REFLECT):
        rules.fold, rules.border = BOUNCED, PYRESIZE_PAD_EDGE
    elif request.mode != PYRESIZE_CUBIC and request.edge == PYRESIZE_WARP_NEAREST:
        rules.fold = CLIPPED
    for i in range(request.rank):
        axis = &warping.axes[i]
        axis.scale, axis.offset = (axis.size - corners) / 2.0, 0 if corners else -0.5
        axis.low = axis.offset if rules.fold == BOUNCED else 0
        axis.high = axis.size - 1 - axis.low


cdef int torch_adapt_matrix(Matrix* matrix, const WarpRequest* request) except -1 nogil:
    matrix.grid, matrix.order = UNIT_CENTRES if request.align_corners else UNIT_EDGES, X_FIRST
    return 0


cdef dict torch_edges(bint align_corners):
    return {"zeros": "constant", "border": "nearest", "reflection": "mirror" if align_corners else "reflect"}


add_warps(PYRESIZE_TORCH, WarpLibrary(
    most_rank=3, has_perspective=False, has_map=True, has_corners=True, goes_forwards=False, array_order=False,
    has_spline=False, centre=0, choose=torch_choose_warp, adapt=torch_adapt_matrix, edges=torch_edges,
))
