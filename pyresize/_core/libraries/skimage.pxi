# skimage.transform.resize: a Gaussian blur of each shrinking axis, then SciPy's zoom with grid_mode, as one table.
# Its clip needs the data, so it is in pyresize/ops/resizing/clipped.py.

cdef enum:
    TABLED_RADIUS = 1024


cdef Options skimage_defaults(Options given) noexcept nogil:
    cdef Options own = plain_options(given)
    own.edge = given.edge if given.edge else PYRESIZE_EDGE_MIRROR
    own.antialias = given.antialias if given.antialias else PYRESIZE_ON
    return own


cdef inline double blur_sigma(const Axis* axis) noexcept nogil:
    return (<double>axis.source_size / axis.size - 1) / 2


cdef inline Py_ssize_t blur_radius(double sigma) noexcept nogil:
    return max(<Py_ssize_t>(4 * sigma + 0.5), 0)


cdef void skimage_choose(Convention* convention, const ResizeRequest* request) noexcept nogil:
    cdef int value = convention.value_dtype, i
    if convention.options.mode == PYRESIZE_CUBIC:
        convention.filter.shape = SPLINE
    if not convention.nearest or not convention.is_own or value == PYRESIZE_OPAQUE:
        return
    # It blurs floats even at order 0, and integers if it is asked to.
    if convention.options.antialias == PYRESIZE_ON and (not is_integer(value) or request.options.antialias):
        for i in range(request.axis_count):
            if blur_radius(blur_sigma(&request.axes[i])):
                convention.nearest = False
    if not convention.nearest and convention.arithmetic == FIXED_BYTES:
        convention.arithmetic, convention.fraction_bits, convention.order = SINGLE, 0, BY_SIZES


cdef inline Py_ssize_t sampling_width(const Convention* convention) noexcept nogil:
    return 1 if convention.options.mode == PYRESIZE_NEAREST else 2 * <Py_ssize_t>convention.filter.radius


cdef inline Py_ssize_t first_sampled(const Convention* convention, double x) noexcept nogil:
    cdef Py_ssize_t width = sampling_width(convention)
    return floor_index(x + 0.5) if width == 1 else floor_index(x) + 1 - width // 2


cdef inline double bell_at(Py_ssize_t distance, double sigma) noexcept nogil:
    return exp(-0.5 / (sigma * sigma) * distance * distance) if distance else 1


cdef void weigh_blurred(Taps* taps, const Footprints* footprints, Py_ssize_t output) noexcept nogil:
    """Each tap of the sampling filter adds a bell around its sample. `offset` holds the bell's sigma."""
    cdef const Convention* convention = &footprints.convention
    cdef const double* centres = footprints.centres + output
    cdef double sigma = footprints.offset, weight
    cdef Py_ssize_t radius = blur_radius(sigma), first, centre, d, j, k, start, stop
    cdef int32_t count = <int32_t>sampling_width(convention)
    cdef double[2 * TABLED_RADIUS + 1] bell
    cdef double[64 + TAPS_SLACK] weights
    cdef Taps sampling = Taps(1, footprints.source_size, count, &first, &count, &weights[0], NULL, 0)
    cdef double* row
    for k in range(radius + 1 if radius <= TABLED_RADIUS else 0):
        bell[radius - k] = bell[radius + k] = bell_at(k, sigma)
    memset(taps.weights, 0, taps.size * taps.width * sizeof(double))
    for d in range(taps.size):
        row, first, weights[0] = taps.weights + d * taps.width, first_sampled(convention, centres[d]), 1
        if count == 2:
            weights[0], weights[1] = first + 1 - centres[d], centres[d] - first
        elif count > 2:
            chosen_kernels.weigh_taps(&sampling, convention.filter, centres + d, 0, 1, False)
        for j in range(count):
            centre, weight = first + j, weights[j]
            if footprints.edge == PYRESIZE_PAD_EDGE:  # it is the blurred sample that repeats; mirrors need no such care
                centre = extended_index(PYRESIZE_PAD_EDGE, centre, footprints.source_size)
            centre -= taps.first[d]
            start, stop = max(centre - radius, 0), min(centre + radius + 1, taps.count[d])
            if radius <= TABLED_RADIUS:
                for k in range(start, stop):
                    row[k] += weight * bell[k - centre + radius]
            else:
                for k in range(start, stop):
                    row[k] += weight * bell_at(k - centre, sigma)


cdef int skimage_place(Arena* arena, Footprints* footprints, const Axis* axis, bint _vertical) except -1 nogil:
    cdef const Convention* convention = &footprints.convention
    cdef double step = <double>axis.source_size / axis.size
    cdef double sigma = blur_sigma(axis) if convention.options.antialias == PYRESIZE_ON else 0
    cdef Py_ssize_t d, radius = blur_radius(sigma)
    cdef bint is_blurred = radius or convention.options.mode == PYRESIZE_NEAREST
    cdef double* places
    if convention.options.mode == PYRESIZE_AREA:
        return place_general_cells(arena, footprints, axis)
    if convention.nearest:
        places = begin_nearest(arena, footprints)
    elif is_blurred:
        begin_windows(arena, footprints, sampling_width(convention) + 2 * radius)
        footprints.weigh, footprints.offset, footprints.sums_to_one = weigh_blurred, sigma, True
        footprints.edge, places = edge_rule(&convention.options), footprints.centres
    else:
        places = begin_sampled(arena, footprints, 1)
    for d in range(axis.count):
        places[d] = (output_index(axis, d) + 0.5) * step - 0.5 + (0.5 if convention.nearest else 0)
    if convention.nearest or not is_blurred:
        return end_nearest(footprints) if convention.nearest else end_sampled(footprints)
    for d in range(axis.count):
        footprints.first[d] = first_sampled(convention, places[d]) - radius
        footprints.count[d] = <int32_t>footprints.width
    return 0


cdef list skimage_variants(str mode):
    if mode in ("area", "lanczos"):
        return []
    return [{}, {"antialias": False}, {"edge": "nearest"}, {"antialias": False, "edge": "nearest"}]


cdef tuple skimage_onnx_gaps(str mode, dict options):
    if mode == "cubic":
        return "ONNX has no filter like mode='cubic' of skimage", None
    is_blurred = mode == "linear" and options["antialias"]
    return "ONNX has no Gaussian blur; give antialias=False" if is_blurred else None, None


add_library(PYRESIZE_SKIMAGE, Library(
    name=b"skimage",
    modes=mode_set([]),
    size_rounding=SIZE_HALF_EVEN,
    scale_use=SCALE_DROPPED,
    channels_first=False,
    scales_every_axis=True,
    keeps_named_axes=False,
    has_box=False,
    bytes_need_whole_axis=False,
    is_onnx=False,
    habits=CLIPS | BLURS_NEAREST,
    defaults=skimage_defaults,
    choose=skimage_choose,
    place=skimage_place,
    variants=skimage_variants,
    onnx_gaps=skimage_onnx_gaps,
))
