# From a convention and an axis to its taps.


cdef int centred_taps(Arena* arena, Taps* taps, const Convention* convention, const Axis* axis) except -1 nogil:
    """Windows around each output's centre, as Pillow, antialiased torch and TensorFlow's wider filters have."""
    cdef bint tensorflow = convention.options.like == PYRESIZE_TENSORFLOW
    cdef bint single = tensorflow or convention.options.like == PYRESIZE_TORCH and convention.single_coordinates
    cdef double step = library_step(convention, axis), start = held(axis.box_start, True) if axis.boxed else 0
    if tensorflow:
        step = held(1 / held(held(axis.size, True) / held(axis.source_size, True), True), True)
    cdef double stretch = max(step, 1) if convention.options.antialias == PYRESIZE_ON else 1
    cdef double reach = held(convention.filter.radius * stretch, single), squeeze = held(1 / stretch, single), centre
    cdef Py_ssize_t d, first, stop, last = axis.source_size - 1
    new_taps(arena, taps, axis.count, axis.source_size, min(floor(2 * reach + 1e-6) + 1 + single, last + 1))
    cdef double* centres = <double*>allocate(arena, axis.count * sizeof(double))
    cdef Taps table = taps[0]
    cdef double first_output = axis.start + 0.5
    for d in range(table.size):
        centre = centres[d] = held(start + (first_output + d) * step, single)
        if tensorflow:
            first = ceil_index(held(held(centre - reach, True) - 0.5, True))
            stop = floor_index(held(held(centre + reach, True) - 0.5, True)) + 1
        else:
            first, stop = <Py_ssize_t>(centre - reach + 0.5), <Py_ssize_t>(centre + reach + 0.5)
        first = table.first[d] = max(min(first, last), 0)
        table.count[d] = <int32_t>max(min(min(stop, last + 1) - first, table.width), 1)
    # TensorFlow's float32 distances decide whether the Gaussian's last tap counts.
    chosen_kernels.weigh_taps(taps, convention.filter, centres, 0.5, squeeze, tensorflow)
    return settle(arena, taps, DROP, True)


cdef void opencv_lanczos(double* row) noexcept nogil:
    """OpenCV's float32 steps, from the distances of eight taps."""
    cdef double y = held(3 - row[3], True), u
    cdef double[2] sines = [sine_of_turns(y / 4), sine_of_turns(y / 4 - 0.5)]
    cdef double[4] shifted = [sines[0], (sines[0] + sines[1]) * M_SQRT1_2, sines[1], (sines[1] - sines[0]) * M_SQRT1_2]
    cdef float total = 0
    cdef int k
    for k in range(8):
        u = held(y - k, True) * M_PI / 4
        row[k] = held((1 if (k & 1) != (k >> 2) else -1) * shifted[k & 3] / (u * u) if fabs(y - k) >= 1e-6 else 1e30,
                      True)
        total += <float>row[k]
    for k in range(8):
        row[k] = <float>row[k] * (<float>1 / total) if total < 1e29 else row[k] > 1e29


cdef void round_like_opencv(Taps* taps, const Convention* convention) noexcept nogil:
    cdef double one = 1 << opencv_bits(convention)
    cdef Py_ssize_t i
    if convention.options.mode != PYRESIZE_LINEAR_EXACT:
        for i in range(taps.size * taps.width):
            taps.weights[i] = held(taps.weights[i], True)
    if convention.options.mode == PYRESIZE_LINEAR_EXACT or convention.arithmetic in (FIXED_WIDE, FIXED_HALVES):
        for i in range(taps.size * taps.width):
            taps.weights[i] = round_even(taps.weights[i] * one) * (1 / one)


cdef inline int opencv_bits(const Convention* convention) noexcept nogil:
    return 8 * size_of(convention.value_dtype) if convention.options.mode == PYRESIZE_LINEAR_EXACT else 11


cdef int edge_rule(const Options* options) noexcept nogil:
    if options.exclude_outside == PYRESIZE_ON:
        return DROP
    if options.edge == PYRESIZE_EDGE_NEAREST:
        return PYRESIZE_PAD_EDGE
    return PYRESIZE_PAD_REFLECT if options.edge == PYRESIZE_EDGE_MIRROR else PYRESIZE_PAD_SYMMETRIC


cdef int sampled_taps(Arena* arena, Taps* taps, const Convention* convention, const Axis* axis,
                      bint vertical) except -1 nogil:
    """Windows around each output's coordinate."""
    cdef const Options* options = &convention.options
    cdef bint opencv = natively(convention, PYRESIZE_OPENCV), linear = convention.filter.shape == PYRESIZE_LINEAR
    cdef double extent = axis.source_size if options.coordinates == PYRESIZE_TF_CROP_AND_RESIZE else box_extent(axis)
    cdef double squeeze = 1, step = library_step(convention, axis), x
    if options.antialias == PYRESIZE_ON and options.mode != PYRESIZE_AREA:
        squeeze = min(axis.scale if axis.scale else axis.size / extent, 1)
    cdef double reach = convention.filter.radius / squeeze
    cdef int edge = KEEP if vertical and convention.arithmetic == FIXED_HALVES else edge_rule(options)
    cdef Py_ssize_t d, first
    new_taps(arena, taps, axis.count, axis.source_size, ceil(2 * reach))
    cdef double* centres = <double*>allocate(arena, axis.count * sizeof(double))
    cdef Convention own_convention = convention[0]  # the compiler takes the branches on a copy out of the loop
    cdef Axis own_axis = axis[0]
    cdef Taps table = taps[0]
    cdef Filter filter = convention.filter
    for d in range(table.size):
        x = coordinate(&own_convention, &own_axis, step, own_axis.start + d)
        if opencv and linear and edge != KEEP:
            x = max(min(x, axis.source_size - 1), 0)
        elif opencv and options.mode != PYRESIZE_LINEAR_EXACT and x < 0:
            x = held(x + 1, True) - 1  # its fraction is a float32 too
        first = floor_index(x - reach) + 1 if squeeze < 1 or reach != <int>reach else floor_index(x) + 1 - <int>reach
        table.first[d], table.count[d], centres[d] = first, <int32_t>table.width, x
    if opencv and options.mode == PYRESIZE_LANCZOS:
        filter.shape = DISTANCES
    chosen_kernels.weigh_taps(taps, filter, centres, 0, squeeze, False)
    for d in range(table.size if filter.shape == DISTANCES else 0):
        opencv_lanczos(table.weights + d * 8)
    if opencv:
        round_like_opencv(taps, convention)
        return settle(arena, taps, edge, convention.normalize)
    return settle(arena, taps, edge,
                  squeeze < 1 or edge == DROP or not (linear or convention.filter.shape == PYRESIZE_CUBIC))


cdef inline Py_ssize_t overlaps(double* row, Py_ssize_t width, double low, double high, double divisor) noexcept nogil:
    """Weigh each sample by how much of [low, high) it covers; returns the first."""
    cdef Py_ssize_t first = floor_index(low), k
    for k in range(width):
        row[k] = max(min(high, first + k + 1) - max(low, first + k), 0) / divisor
    return first


cdef int area_taps(Arena* arena, Taps* taps, const Convention* convention, const Axis* axis) except -1 nogil:
    cdef bint tensorflow = natively(convention, PYRESIZE_TENSORFLOW), torch = natively(convention, PYRESIZE_TORCH)
    cdef bint general = not (tensorflow or torch or convention.opencv_area)
    cdef Py_ssize_t n = axis.source_size, m = axis.size, d, k, index, width
    cdef double extent = box_extent(axis), start = axis.box_start if axis.boxed else 0, low, high, divisor
    cdef double step = library_step(convention, axis) if tensorflow or convention.opencv_area else fabs(extent) / m
    cdef double* row
    if general and axis.scale:
        step = 1 / axis.scale
    new_taps(arena, taps, axis.count, n, ceil(step) + 1 + (tensorflow and n > 1 << 22) * n // (1 << 22))
    width = taps.width
    for d in range(axis.count):
        row, index = taps.weights + d * width, axis.start + d
        low, high, divisor = index * step, (index + 1) * step, step
        if torch:
            low, high = floor(index * <double>n / m), ceil((index + 1) * <double>n / m)
            divisor = high - low
        elif tensorflow:
            low, high = held(low, True), held(high, True)
            if floor(low) < low and high < floor(low) + 1:
                divisor = high - low if high > low else 1
        elif convention.opencv_area == WHOLE_STEPS:
            low = min(index * whole_step(axis), n - 1)
            high = min(low + whole_step(axis), n)
            divisor = 1 if sums_whole_blocks(convention) else high - low
        elif convention.opencv_area == FRACTIONAL_STEPS:
            high, divisor = min(low + step, n), min(step, n - low)
        elif not axis.scale:  # one division each, so that an edge between samples is exact
            low, high = start + index * extent / m, start + (index + 1) * extent / m
            low, high = min(low, high), max(low, high)
        else:
            low, high = start + low, start + high
        taps.first[d], taps.count[d] = overlaps(row, width, low, max(high, low + 1e-9),
                                                max(divisor, 1e-9)), <int32_t>width
        if convention.opencv_area == FRACTIONAL_STEPS:
            for k in range(width):
                row[k] = held(row[k], True) if row[k] * divisor > 1e-3 else 0
    return settle(arena, taps, DROP if general else PYRESIZE_PAD_EDGE, general or convention.normalize)


cdef inline bint sums_whole_blocks(const Convention* convention) noexcept nogil:
    """OpenCV adds up a block of integers exactly, and scales the sum once."""
    return (convention.opencv_area == WHOLE_STEPS and convention.arithmetic == SINGLE and not convention.normalize
            and is_integer(convention.value_dtype))


cdef int build_taps(Arena* arena, Taps* taps, const Convention* convention, Axis axis, bint vertical) except -1 nogil:
    """The taps of the axis's wanted outputs, none of which is extrapolated."""
    cdef const Options* options = &convention.options
    cdef bint by_largest_weight = convention.arithmetic == FIXED_BYTES and options.like == PYRESIZE_TORCH
    cdef Py_ssize_t start = axis.start, count = axis.count
    if by_largest_weight and options.coordinates != PYRESIZE_TF_CROP_AND_RESIZE:
        axis.start, axis.count = 0, axis.size
    if convention.nearest:
        nearest_taps(arena, taps, convention, &axis)
    elif options.mode == PYRESIZE_AREA and convention.opencv_area != ENLARGING:
        area_taps(arena, taps, convention, &axis)
    elif convention.native and (
        options.antialias == PYRESIZE_ON or options.like == PYRESIZE_TENSORFLOW
        and options.coordinates == PYRESIZE_HALF_PIXEL and options.mode not in (PYRESIZE_LINEAR, PYRESIZE_CUBIC)
    ):
        centred_taps(arena, taps, convention, &axis)
    else:
        sampled_taps(arena, taps, convention, &axis, vertical)
    if by_largest_weight:
        quantise(arena, taps, 14 if options.coordinates == PYRESIZE_TF_CROP_AND_RESIZE else bits_for_int16(taps))
    elif convention.arithmetic == FIXED_BYTES:
        quantise(arena, taps, 22)
    elif convention.arithmetic in (FIXED_WIDE, FIXED_HALVES):
        quantise(arena, taps, opencv_bits(convention))
    taps[0] = slice_taps(taps[0], start - axis.start, start - axis.start + count)
    return 0
