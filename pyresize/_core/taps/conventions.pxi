# The table of libraries, and the convention that one of them and a request come to.

cdef enum:
    MOST_LIBRARIES = 32
    # A step at which weights of 22 bits are still within an eighth of a level, however their errors add up.
    LONGEST_INTEGER_STEP = 2048

cdef Library[MOST_LIBRARIES] libraries  # in the order of pyresize_like
cdef int library_count = 0
cdef WarpLibrary[MOST_LIBRARIES] warp_libraries  # likewise; `most_rank` is 0 for those without warps


cdef int add_library(int like, Library library) except -1:
    global library_count
    if like != PYRESIZE_PILLOW + library_count or library_count == MOST_LIBRARIES:
        raise ImportError(f"{library.name.decode()} does not come in the order of pyresize_like")
    libraries[library_count] = library
    library_count += 1
    return 0


cdef inline const Library* library_of(int like) noexcept nogil:
    return &libraries[like - PYRESIZE_PILLOW if like else 0]


cdef void add_warps(int like, WarpLibrary library) noexcept:
    warp_libraries[like - PYRESIZE_PILLOW] = library


cdef const WarpLibrary* warps_of(int like) except NULL nogil:
    if not 0 <= like - PYRESIZE_PILLOW < library_count or not warp_libraries[like - PYRESIZE_PILLOW].most_rank:
        invalid("warp: like is {}, which is no library with warps", like)
    return &warp_libraries[like - PYRESIZE_PILLOW]


cdef unsigned mode_set(list own_modes):
    """These modes, and the five that work with every library."""
    common = [PYRESIZE_LINEAR, PYRESIZE_NEAREST, PYRESIZE_CUBIC, PYRESIZE_AREA, PYRESIZE_LANCZOS]
    return sum([1 << (mode - PYRESIZE_LINEAR) for mode in common + own_modes])


cdef inline bint has_mode(const Library* library, int mode) noexcept nogil:
    cdef unsigned place = <unsigned>mode - <unsigned>PYRESIZE_LINEAR
    return place < 32 and library.modes >> place & 1


# Parts for the libraries' files.

cdef inline Options plain_options(Options given) noexcept nogil:
    return Options(like=given.like, mode=given.mode, antialias=PYRESIZE_OFF, coordinates=PYRESIZE_HALF_PIXEL,
                   nearest_mode=PYRESIZE_ROUND_PREFER_CEIL, exclude_outside=PYRESIZE_OFF, edge=PYRESIZE_EDGE_NEAREST,
                   cubic_a=-0.75)


cdef void keep_preset(Convention* _convention, const ResizeRequest* _request) noexcept nogil:
    pass


# For the ONNX exporter, whose sizes may be symbols: by a library's name, a formula that is above 0 where it starts with
# the vertical pass. `call` applies "min" and "max".
cdef dict vertical_leads = {}


cdef tuple no_onnx_gaps(str _mode, dict _options):
    return None, None


cdef inline bint is_planar(const ResizeRequest* request) noexcept nogil:
    return request.axis_count <= 2 and not request.gradient


cdef bint suits_integer_weights(const ResizeRequest* request) noexcept nogil:
    """For options that a library lacks, where no bytes of its own excuse weights that round to nothing."""
    cdef int i
    for i in range(request.axis_count):
        if request.axes[i].source_size > LONGEST_INTEGER_STEP * request.axes[i].size:
            return False
    return True


cdef inline Py_ssize_t block_length(const Axis* axis) noexcept nogil:
    """Where the step is a whole number of samples."""
    return <Py_ssize_t>round_even(1 / scale_of(axis))


cdef inline bint ends_in_cut_block(const Axis* axis) noexcept nogil:
    return (axis.start + axis.count) * block_length(axis) > axis.source_size


cdef inline void round_each_pass_to_bytes(Convention* convention, int fraction_bits) noexcept nogil:
    convention.arithmetic, convention.fraction_bits = FIXED_BYTES, fraction_bits
    convention.order, convention.corrects_sums = HORIZONTAL_FIRST, False


# Choosing.

cdef double radius_of(int shape) noexcept nogil:
    if shape == PYRESIZE_BOX:
        return 0.5
    if shape == PYRESIZE_GAUSSIAN:
        return 1.5
    if shape in (PYRESIZE_CUBIC, PYRESIZE_MITCHELLCUBIC):
        return 2
    if shape == PYRESIZE_MKS2013:
        return 2.5
    if shape in (PYRESIZE_LANCZOS, PYRESIZE_LANCZOS3):
        return 3
    if shape == LANCZOS4:
        return 4
    if shape == PYRESIZE_MKS2021:
        return 4.5
    return 5 if shape == PYRESIZE_LANCZOS5 else 1


cdef Filter make_filter(const Convention* convention) noexcept nogil:
    cdef int shape = convention.filter.shape
    cdef bint double_sums = convention.arithmetic == DOUBLE
    cdef double radius = radius_of(shape)
    if shape in (PYRESIZE_LANCZOS3, LANCZOS4, PYRESIZE_LANCZOS5):
        shape = PYRESIZE_LANCZOS
    elif shape == SPLINE:  # it falls by 3.7 times with each sample: from here on it is below the sums' rounding
        radius = 27 if double_sums else 12
    return Filter(shape, radius, convention.options.cubic_a, double_sums and convention.round_between)


cdef inline bint override(int* option, int given) noexcept nogil:
    """Returns whether that changed the option."""
    if given == 0 or given == option[0]:
        return False
    option[0] = given
    return True


cdef void choose_options(Convention* convention, const ResizeRequest* request) noexcept nogil:
    cdef Options given = request.options
    given.mode = given.mode if given.mode else PYRESIZE_LINEAR
    convention.library = library_of(given.like)
    cdef Options own = convention.library.defaults(given)
    cdef bint changed = override(&own.coordinates, given.coordinates)
    cdef int i
    convention.nearest = given.mode in (PYRESIZE_NEAREST, PYRESIZE_NEAREST_EXACT)
    if convention.nearest:
        changed |= override(&own.nearest_mode, given.nearest_mode)
    elif given.mode != PYRESIZE_AREA:
        changed |= override(&own.antialias, given.antialias)
        changed |= override(&own.exclude_outside, given.exclude_outside)
        changed |= override(&own.edge, given.edge)
    if not isnan(given.cubic_a):
        own.cubic_a = given.cubic_a
    for i in range(request.axis_count):
        changed |= request.axes[i].boxed and not convention.library.has_box
    convention.options, convention.is_own = own, not changed


cdef void choose_convention(Convention* convention, const ResizeRequest* request, int source_dtype) noexcept nogil:
    """Presets floating-point sums that round once, to even, and lets the library change that."""
    memset(convention, 0, sizeof(Convention))
    choose_options(convention, request)
    cdef int resized = request.resized_dtype, mode = convention.options.mode
    cdef int value = resized if resized in (PYRESIZE_FLOAT32, PYRESIZE_FLOAT64) else source_dtype
    # Sharper weights than the libraries' own could overflow the integer sums.
    cdef bint is_too_sharp = mode == PYRESIZE_CUBIC and not -1 <= convention.options.cubic_a <= 0
    convention.is_byte_image = is_planar(request) and source_dtype == resized == PYRESIZE_UINT8 and not is_too_sharp
    convention.value_dtype, convention.corrects_sums = value, is_integer(resized)
    convention.arithmetic = DOUBLE if exceeds_float32(value) or exceeds_float32(resized) else SINGLE
    convention.filter.shape = PYRESIZE_LINEAR if mode in (PYRESIZE_LINEAR_EXACT, PYRESIZE_AREA) else mode
    if convention.nearest and convention.is_byte_image:
        round_each_pass_to_bytes(convention, 14)
    if picks_as_runtime(convention):
        convention.same_size = IMAGE_COPIED
    convention.library.choose(convention, request)
    convention.filter = make_filter(convention)


cdef inline bint is_whole_box(const Axis* axis) noexcept nogil:
    return not axis.boxed or axis.box_start == 0 and axis.box_stop == axis.source_size


cdef bint is_unchanged(const Convention* convention, const Axis* axis) noexcept nogil:
    """Whether the convention copies this axis."""
    cdef const Options* options = &convention.options
    if axis.size != axis.source_size or not is_whole_box(axis):
        return False
    if picks_as_runtime(convention):
        return axis.scale in (0, 1)
    if options.coordinates == PYRESIZE_TF_HALF_PIXEL_FOR_NN or options.mode in (PYRESIZE_GAUSSIAN,
                                                                                PYRESIZE_MITCHELLCUBIC):
        return False
    return (axis.scale in (0, 1) or convention.same_size == AXIS_COPIED
            or convention.nearest and options.nearest_mode == PYRESIZE_PYTORCH)


cdef bint changes_any_axis(const Convention* convention, const ResizeRequest* request) noexcept nogil:
    cdef const Axis* axis
    cdef int i
    for i in range(request.axis_count):
        axis = &request.axes[i]
        if axis.size != axis.source_size or not is_whole_box(axis):
            return True
        if convention.same_size != IMAGE_COPIED and not is_unchanged(convention, axis):
            return True
    return False


cdef bint vertical_first(const Convention* convention, const Axis* y, const Axis* x, double y_width,
                         double x_width) noexcept nogil:
    """The order sets the last bits of floats, so this rule is part of the result, and its numbers are never tuned.

    Only the whole sizes count, so that a region has the bytes of the whole.
    """
    if convention.order != BY_SIZES:
        return convention.order == VERTICAL_FIRST
    cdef double across = 1.5 * x.size * x_width + 2 * min(<double>x.source_size, 8 * x.size * x_width)
    return (y.size * (x.source_size * y_width + across)
            < min(<double>y.source_size, y.size * y_width) * across + y.size * y_width * x.size)


cdef int place_windows(Arena* arena, Footprints* footprints, const Convention* convention, const Axis* axis,
                       bint vertical) except -1 nogil:
    """Those of the axis's wanted outputs, none of which is extrapolated."""
    memset(footprints, 0, sizeof(Footprints))
    footprints.convention, footprints.size, footprints.source_size = convention[0], axis.count, axis.source_size
    if convention.is_own:
        return convention.library.place(arena, footprints, axis, vertical)
    return place_general(arena, footprints, axis, vertical)


cdef int place_for_table(Arena* arena, Footprints* footprints, const Convention* convention, Axis axis,
                         bint vertical) except -1 nogil:
    """As place_windows, but for the whole axis where that sets the weights' precision and the windows are not long."""
    cdef bint needs_whole = convention.fraction_bits == BITS_FOR_INT16
    cdef Axis whole = axis
    whole.start, whole.count = 0, axis.size
    place_windows(arena, footprints, convention, &whole if needs_whole else &axis, vertical)
    if needs_whole and footprints.width > LONG_WINDOW and footprints.edge == DROP:  # every weight is tiny
        place_windows(arena, footprints, convention, &axis, vertical)
        footprints.convention.fraction_bits = 22
    return 0


cdef inline bint needs_no_table(const Footprints* footprints) noexcept nogil:
    return footprints.width > LONG_WINDOW and footprints.convention.fraction_bits != BITS_FOR_INT16


cdef int build_taps(Arena* arena, Taps* taps, const Footprints* footprints, const Axis* axis) except -1 nogil:
    """Those of the axis's wanted outputs, from what place_for_table gave."""
    tabulate_taps(arena, taps, footprints)
    if taps.size > axis.count:
        taps[0] = slice_taps(taps[0], axis.start, axis.start + axis.count)
    return 0
