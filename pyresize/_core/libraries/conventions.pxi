# What `like` means: each library's modes and defaults, and the arithmetic it uses for a call.

cdef enum OpenCvArea:
    NOT_AREA
    WHOLE_STEPS
    FRACTIONAL_STEPS
    ENLARGING

cdef struct Convention:
    Options options  # with every default filled in
    bint native  # the library has this combination of options, so its own formulas apply
    bint nearest
    int value_dtype  # what the library would be given
    Arithmetic arithmetic
    Filter filter
    bint single_coordinates  # torch holds the step in the image's precision
    bint torch_small_nearest
    bint runtime_nearest  # on ONNX Runtime's float32 coordinates
    bint keeps_shape
    OpenCvArea opencv_area
    bint normalize  # weights that the library leaves a little off 1 would change an integer constant
    bint ties_away, round_between


cdef Filter make_filter(int shape, double cubic_a, bint double_sums) noexcept nogil:
    cdef double radius = 1
    if shape == PYRESIZE_BOX:
        radius = 0.5
    elif shape == PYRESIZE_GAUSSIAN:
        radius = 1.5
    elif shape in (PYRESIZE_CUBIC, PYRESIZE_MITCHELLCUBIC):
        radius = 2
    elif shape == PYRESIZE_MKS2013:
        radius = 2.5
    elif shape == PYRESIZE_MKS2021:
        radius = 4.5
    elif shape in (PYRESIZE_LANCZOS, PYRESIZE_LANCZOS3, LANCZOS4, PYRESIZE_LANCZOS5):
        radius = 5 if shape == PYRESIZE_LANCZOS5 else 4 if shape == LANCZOS4 else 3
        shape = PYRESIZE_LANCZOS
    elif shape == SPLINE:  # it falls by 3.7 times with each sample: from here on it is below the sums' rounding
        radius = 27 if double_sums else 12
    return Filter(shape, radius, cubic_a, double_sums)


cdef bint has_mode(int like, int mode) noexcept nogil:
    if mode in (PYRESIZE_BOX, PYRESIZE_HAMMING, PYRESIZE_MKS2013, PYRESIZE_MKS2021):
        return like in (PYRESIZE_PILLOW, PYRESIZE_PILLOW_12)
    if mode in (PYRESIZE_LANCZOS3, PYRESIZE_LANCZOS5, PYRESIZE_GAUSSIAN, PYRESIZE_MITCHELLCUBIC):
        return like == PYRESIZE_TENSORFLOW
    if mode == PYRESIZE_NEAREST_EXACT:
        return like in (PYRESIZE_OPENCV, PYRESIZE_TORCH)
    if mode == PYRESIZE_LINEAR_EXACT:
        return like == PYRESIZE_OPENCV
    return 0 <= mode <= PYRESIZE_LANCZOS


cdef inline bint like_pillow(const Convention* convention) noexcept nogil:
    return convention.options.like in (PYRESIZE_PILLOW, PYRESIZE_PILLOW_12)


cdef inline bint natively(const Convention* convention, int like) noexcept nogil:
    return convention.native and convention.options.like == like


cdef Options library_options(Options given) noexcept nogil:
    """The library's own options for this mode, taking from `given` those that the library lets its users set."""
    cdef Options own = Options(given.like, given.mode, PYRESIZE_OFF, PYRESIZE_HALF_PIXEL, PYRESIZE_ROUND_PREFER_CEIL,
                               PYRESIZE_OFF, PYRESIZE_EDGE_NEAREST, -0.75)
    cdef bint corners = given.coordinates == PYRESIZE_ALIGN_CORNERS
    if given.like in (PYRESIZE_PILLOW, PYRESIZE_PILLOW_12):
        own.antialias, own.exclude_outside, own.cubic_a = PYRESIZE_ON, PYRESIZE_ON, -0.5
    elif given.like == PYRESIZE_ONNX:
        own.nearest_mode = PYRESIZE_ROUND_PREFER_FLOOR
    elif given.like == PYRESIZE_SCIPY:
        own.edge = given.edge if given.edge else PYRESIZE_EDGE_MIRROR
        if given.coordinates != PYRESIZE_HALF_PIXEL:
            own.coordinates = PYRESIZE_ALIGN_CORNERS
    elif given.like == PYRESIZE_TENSORFLOW:
        if corners or given.coordinates == PYRESIZE_ASYMMETRIC:  # version 1
            own.coordinates = given.coordinates
            own.nearest_mode = PYRESIZE_ROUND_PREFER_CEIL if corners else PYRESIZE_FLOOR
        else:
            own.exclude_outside, own.cubic_a = PYRESIZE_ON, -0.5
            own.antialias = given.antialias if given.antialias else PYRESIZE_OFF
    elif given.mode == PYRESIZE_NEAREST:  # OpenCV and torch
        own.coordinates, own.nearest_mode = PYRESIZE_ASYMMETRIC, PYRESIZE_FLOOR
    elif given.like == PYRESIZE_TORCH and given.mode in (PYRESIZE_LINEAR, PYRESIZE_CUBIC, PYRESIZE_LANCZOS):
        own.coordinates = PYRESIZE_ALIGN_CORNERS if corners else PYRESIZE_HALF_PIXEL
        if given.antialias == PYRESIZE_ON or given.mode == PYRESIZE_LANCZOS and not given.antialias:
            own.antialias, own.exclude_outside, own.cubic_a = PYRESIZE_ON, PYRESIZE_ON, -0.5
    return own


cdef inline bint override(int* option, int given) noexcept nogil:
    """Returns whether that changed the option."""
    if given == 0 or given == option[0]:
        return False
    option[0] = given
    return True


cdef void choose_options(Convention* convention, const ResizeRequest* request) noexcept nogil:
    cdef Options given = request.options, own = library_options(given)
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
    convention.options = own
    convention.runtime_nearest = own.nearest_mode >= PYRESIZE_ROUND_PREFER_FLOOR_FLOAT32
    convention.keeps_shape = True
    for i in range(request.axis_count):
        convention.keeps_shape &= request.axes[i].size == request.axes[i].source_size
        changed |= request.axes[i].boxed and not like_pillow(convention)
    convention.native = not changed and given.like != PYRESIZE_ONNX


cdef inline double opencv_step(const Axis* axis) noexcept nogil:
    return 1 / (axis.scale if axis.scale else <double>axis.size / axis.source_size)


cdef inline Py_ssize_t whole_step(const Axis* axis) noexcept nogil:
    return <Py_ssize_t>round_even(opencv_step(axis))


cdef inline bint ends_in_cut_block(const Axis* axis) noexcept nogil:
    return (axis.start + axis.count) * whole_step(axis) > axis.source_size


cdef void choose_opencv(Convention* convention, const ResizeRequest* request, bint bytes_only) noexcept nogil:
    cdef Options* options = &convention.options
    cdef bint shrinks = True, whole = True, halves = request.axis_count == 2, cut = False
    cdef double step
    cdef int i
    for i in range(request.axis_count):
        step = opencv_step(&request.axes[i])
        shrinks &= step >= 1
        whole &= fabs(step - round_even(step)) < DBL_EPSILON
        halves &= fabs(step - 2) < DBL_EPSILON
        cut |= ends_in_cut_block(&request.axes[i])
    if options.mode == PYRESIZE_LINEAR_EXACT and (request.gradient or size_of(convention.value_dtype) > 2
                                                  or not is_integer(convention.value_dtype)):
        options.mode = PYRESIZE_LINEAR
    if halves and (options.mode == PYRESIZE_LINEAR or options.mode == PYRESIZE_LINEAR_EXACT and request.channels != 2):
        options.mode = PYRESIZE_AREA
    if options.mode == PYRESIZE_AREA:
        convention.opencv_area = ENLARGING if not shrinks else WHOLE_STEPS if whole else FRACTIONAL_STEPS
        halves &= not cut and request.channels in (1, 3, 4)
        convention.ties_away = halves
        if bytes_only and (halves or not shrinks):
            convention.arithmetic = FIXED_HALVES
    elif bytes_only:
        convention.arithmetic = FIXED_HALVES if options.mode == PYRESIZE_LINEAR else FIXED_WIDE
    elif options.mode == PYRESIZE_LINEAR_EXACT:
        convention.arithmetic, convention.ties_away = DOUBLE, True
    convention.normalize &= request.resized_dtype not in (PYRESIZE_UINT8, PYRESIZE_UINT16, PYRESIZE_INT16)


cdef void choose_convention(Convention* convention, const ResizeRequest* request, int source_dtype) noexcept nogil:
    memset(convention, 0, sizeof(Convention))
    choose_options(convention, request)
    cdef Options* options = &convention.options
    cdef int resized = request.resized_dtype, like = options.like, i
    cdef int value = resized if resized in (PYRESIZE_FLOAT32, PYRESIZE_FLOAT64) else source_dtype
    cdef bint planar = request.axis_count <= 2 and not request.gradient
    # Sharper weights than the libraries' own could overflow the integer sums.
    cdef bint tame = options.mode != PYRESIZE_CUBIC or -1 <= options.cubic_a <= 0
    cdef bint bytes_only = planar and tame and source_dtype == resized == PYRESIZE_UINT8
    convention.value_dtype = value
    convention.arithmetic = DOUBLE if exceeds_float32(value) or exceeds_float32(resized) else SINGLE
    convention.normalize = is_integer(resized)
    convention.ties_away = like_pillow(convention) or like == PYRESIZE_SCIPY
    convention.single_coordinates = not is_integer(value) and value != PYRESIZE_FLOAT64

    if convention.nearest:
        if bytes_only:
            convention.arithmetic = FIXED_BYTES
        convention.single_coordinates = value != PYRESIZE_FLOAT64
        convention.torch_small_nearest = request.axis_count > 1 and request.channels > 3 or (
            request.axis_count == 2 and request.axes[0].size + request.axes[1].size <= 128
        )
    elif natively(convention, PYRESIZE_OPENCV):
        choose_opencv(convention, request, bytes_only)
    elif like_pillow(convention) or like == PYRESIZE_TORCH and options.mode != PYRESIZE_AREA:
        if bytes_only and (convention.native or options.mode == PYRESIZE_LINEAR):
            convention.arithmetic, convention.normalize = FIXED_BYTES, False
        elif (like_pillow(convention) and convention.native and planar and not request.alpha
              and value == resized and value in (PYRESIZE_UINT16, PYRESIZE_INT32, PYRESIZE_FLOAT32)):
            convention.arithmetic, convention.round_between = DOUBLE, True

    cdef int shape = PYRESIZE_LINEAR if options.mode in (PYRESIZE_LINEAR_EXACT, PYRESIZE_AREA) else options.mode
    if like == PYRESIZE_SCIPY and shape == PYRESIZE_CUBIC:
        shape = SPLINE
    elif like == PYRESIZE_OPENCV and shape == PYRESIZE_LANCZOS:
        shape = LANCZOS4
    convention.filter = make_filter(shape, options.cubic_a, convention.arithmetic == DOUBLE)


cdef bint is_whole_box(const Axis* axis) noexcept nogil:
    return not axis.boxed or axis.box_start == 0 and axis.box_stop == axis.source_size


cdef bint is_unchanged(const Convention* convention, const Axis* axis) noexcept nogil:
    """Whether the convention copies this axis."""
    cdef const Options* options = &convention.options
    if axis.size != axis.source_size or not is_whole_box(axis):
        return False
    if convention.runtime_nearest:
        return convention.keeps_shape or axis.scale in (0, 1)
    if options.coordinates == PYRESIZE_TF_HALF_PIXEL_FOR_NN or options.mode in (PYRESIZE_GAUSSIAN,
                                                                                PYRESIZE_MITCHELLCUBIC):
        return False
    if axis.scale in (0, 1) or convention.nearest and options.nearest_mode == PYRESIZE_PYTORCH:
        return True
    if natively(convention, PYRESIZE_TORCH) and not convention.nearest:
        return not (options.mode == PYRESIZE_CUBIC and options.antialias == PYRESIZE_OFF
                    and convention.value_dtype != PYRESIZE_UINT8)
    return False


cdef bint vertical_first(const Convention* convention, const Axis* y, const Axis* x, double y_width,
                         double x_width) noexcept nogil:
    """Only the whole sizes count, so that a region has the bytes of the whole."""
    if like_pillow(convention) and (convention.arithmetic == FIXED_BYTES or convention.round_between):
        return (convention.options.like == PYRESIZE_PILLOW
                and y.source_size - y.size > max(0, 2 * (x.source_size - x.size)))
    if convention.arithmetic not in (SINGLE, DOUBLE):
        return False
    if convention.opencv_area == FRACTIONAL_STEPS and convention.value_dtype == PYRESIZE_UINT8:
        return False
    cdef double across = 1.5 * x.size * x_width + 2 * min(<double>x.source_size, 8 * x.size * x_width)
    return (y.size * (x.source_size * y_width + across)
            < min(<double>y.source_size, y.size * y_width) * across + y.size * y_width * x.size)
