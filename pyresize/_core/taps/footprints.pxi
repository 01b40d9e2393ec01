# The four kinds of window that libraries have. A library begins one, says where each output lies, and ends it.
# Sample i is at coordinate i, and has its centre at i + 0.5.

cdef enum:
    LONG_WINDOW = 1 << 15  # the weights of a longer one can be worked out in blocks, with no table


cdef inline double as_float32(double value) noexcept nogil:
    cdef volatile float rounded = <float>value  # GCC 12 drops the rounding where it puts two of these in one vector
    return rounded


cdef inline double in_precision(double value, bint single) noexcept nogil:
    return as_float32(value) if single else value


cdef inline double scale_of(const Axis* axis) noexcept nogil:
    return axis.scale if axis.scale else <double>axis.size / axis.source_size


cdef inline double output_index(const Axis* axis, Py_ssize_t d) noexcept nogil:
    """The place in the whole result of the wanted output d."""
    return <double>(axis.start + d)


cdef inline void space_outputs(double* places, const Axis* axis, double offset, double step, double shift,
                               bint single) noexcept nogil:
    """Each wanted output gets (its index + offset) * step + shift. The offset is 0 or 0.5."""
    chosen_kernels.space_evenly(places, <int>axis.count, axis.start + offset, step, shift, single)


cdef void clamp_rising(double* places, Py_ssize_t count, double least, double most) noexcept nogil:
    cdef Py_ssize_t d = 0
    while d < count and places[d] < least:
        places[d], d = least, d + 1
    while count and places[count - 1] > most:
        places[count - 1], count = most, count - 1


cdef int edge_rule(const Options* options) noexcept nogil:
    if options.exclude_outside == PYRESIZE_ON:
        return DROP
    if options.edge == PYRESIZE_EDGE_NEAREST:
        return PYRESIZE_PAD_EDGE
    return PYRESIZE_PAD_REFLECT if options.edge == PYRESIZE_EDGE_MIRROR else PYRESIZE_PAD_SYMMETRIC


cdef int begin_windows(Arena* arena, Footprints* footprints, double width) except -1 nogil:
    if not (LONG_WINDOW < width < INT32_MAX and footprints.size <= LONG_WINDOW):
        check_table_size(footprints.size, width)
    footprints.width = <Py_ssize_t>width
    footprints.first = <Py_ssize_t*>allocate(arena, footprints.size * sizeof(Py_ssize_t))
    footprints.count = <int32_t*>allocate(arena, footprints.size * sizeof(int32_t))
    footprints.centres = <double*>allocate(arena, footprints.size * sizeof(double))
    return 0


cdef inline Taps windows_of(const Footprints* footprints) noexcept nogil:
    """Taps with no weights yet."""
    return Taps(footprints.size, footprints.source_size, footprints.width, footprints.first, footprints.count, NULL,
                NULL, 0)


# One sample.

cdef void weigh_as_one(Taps* taps, const Footprints* _footprints, Py_ssize_t _output) noexcept nogil:
    chosen_kernels.space_evenly(taps.weights, <int>taps.size, 0, 0, 1, False)


cdef double* begin_nearest(Arena* arena, Footprints* footprints) except NULL nogil:
    """Returns room for a number for each output, whose floor is its sample."""
    begin_windows(arena, footprints, 1)
    footprints.weigh, footprints.edge = weigh_as_one, KEEP
    return footprints.centres


cdef double take_steps(double* positions, double position, double step, Py_ssize_t count) noexcept nogil:
    """What so many rounded additions give; `positions`, unless NULL, gets what each starts from.

    Between two powers of two, each after the first rounds the same way.
    """
    cdef double stride, top
    cdef Py_ssize_t alike, taken = 0
    cdef int exponent
    while taken < count:
        frexp(position, &exponent)
        top = ldexp(1, exponent) if position > 0 and step > 0 else -INFINITY
        if positions != NULL:
            positions[taken] = position
        position, taken = position + step, taken + 1
        if position + step < top or step == 0:
            stride, alike = (position + step) - position, count - taken
            alike = <Py_ssize_t>min(<double>alike, max((top - position) / stride - 2, 0)) if stride else alike
            if positions != NULL:
                chosen_kernels.space_evenly(positions + taken, <int>alike, 0, stride, position, False)
            position, taken = position + alike * stride, taken + alike
    return position


cdef void accumulate(const Footprints* footprints, const Axis* axis, double position, double step) noexcept nogil:
    """Add the step again and again from the whole result's first output on, keeping the error that this gathers."""
    cdef double* positions = footprints.centres
    cdef Py_ssize_t d, first_few = max(min(axis.count, 1024 - axis.start), 0)  # where powers of two come thick
    position = take_steps(NULL, position, step, axis.start)
    for d in range(first_few):
        positions[d] = position
        position += step
    take_steps(positions + first_few, position, step, axis.count - first_few)


cdef int end_nearest(const Footprints* footprints) noexcept nogil:
    cdef Taps windows = windows_of(footprints)
    chosen_kernels.place_nearest(&windows, footprints.centres)
    return 0


# A fixed number of samples around a coordinate.

cdef void weigh_by_filter(Taps* taps, const Footprints* footprints, Py_ssize_t output) noexcept nogil:
    chosen_kernels.weigh_taps(taps, footprints.convention.filter, footprints.centres + output, footprints.offset,
                              footprints.squeeze, footprints.single_distances)


cdef double* begin_sampled(Arena* arena, Footprints* footprints, double squeeze) except NULL nogil:
    """Returns room for each output's coordinate. A squeeze below 1 widens the filter."""
    cdef const Convention* convention = &footprints.convention
    begin_windows(arena, footprints, ceil(2 * (convention.filter.radius / squeeze)))
    footprints.weigh, footprints.squeeze, footprints.edge = weigh_by_filter, squeeze, edge_rule(&convention.options)
    footprints.sums_to_one = (squeeze < 1 or footprints.edge == DROP
                              or convention.filter.shape not in (PYRESIZE_LINEAR, PYRESIZE_CUBIC))
    return footprints.centres


cdef int end_sampled(const Footprints* footprints) noexcept nogil:
    cdef double reach = footprints.convention.filter.radius / footprints.squeeze
    cdef bint is_whole = footprints.squeeze == 1 and reach == <int>reach  # then no rounding moves a window
    cdef Taps windows = windows_of(footprints)
    chosen_kernels.place_from(&windows, footprints.centres, 0 if is_whole else reach,
                              <Py_ssize_t>reach - 1 if is_whole else -1)
    return 0


# The samples whose centres are within a widened filter's reach, as Pillow has it.

cdef inline double widening(const Convention* convention, double step) noexcept nogil:
    return max(step, 1) if convention.options.antialias == PYRESIZE_ON else 1


cdef double begin_centred(Arena* arena, Footprints* footprints, const Axis* axis, double start, double step,
                          bint single) except -1 nogil:
    """Sets the centres, a step apart, and returns the reach."""
    cdef double stretch = widening(&footprints.convention, step)
    cdef double reach = in_precision(footprints.convention.filter.radius * stretch, single)
    begin_windows(arena, footprints, min(floor(2 * reach + 1e-6) + 1 + single, axis.source_size))
    footprints.weigh, footprints.edge, footprints.sums_to_one = weigh_by_filter, DROP, True
    footprints.offset, footprints.squeeze = 0.5, in_precision(1 / stretch, single)
    space_outputs(footprints.centres, axis, 0.5, step, start, single)
    return reach


cdef int end_centred(const Footprints* footprints, double reach) noexcept nogil:
    cdef Taps windows = windows_of(footprints)
    chosen_kernels.place_around(&windows, footprints.centres, reach)
    return 0


# The samples that a cell covers, each weighed by how much of it is covered.

cdef void weigh_by_overlap(Taps* taps, const Footprints* footprints, Py_ssize_t output) noexcept nogil:
    chosen_kernels.weigh_cells(taps, footprints.cells + output)


cdef Cell* begin_cells(Arena* arena, Footprints* footprints, double longest) except NULL nogil:
    """Returns room for each output's cell."""
    begin_windows(arena, footprints, ceil(longest) + 1)
    footprints.weigh, footprints.edge = weigh_by_overlap, PYRESIZE_PAD_EDGE
    footprints.sums_to_one = footprints.convention.corrects_sums
    footprints.cells = <Cell*>allocate(arena, footprints.size * sizeof(Cell))
    return footprints.cells


cdef int end_cells(const Footprints* footprints) noexcept nogil:
    cdef Taps windows = windows_of(footprints)
    chosen_kernels.place_cells(&windows, footprints.cells)
    return 0


cdef int tabulate_taps(Arena* arena, Taps* taps, const Footprints* footprints) except -1 nogil:
    """The table takes over the windows."""
    cdef int bits = footprints.convention.fraction_bits
    check_table_size(footprints.size, footprints.width)
    taps[0] = windows_of(footprints)
    taps.weights = new_weights(arena, footprints.size * footprints.width)
    footprints.weigh(taps, footprints, 0)
    finish_taps(arena, taps, footprints.edge, footprints.sums_to_one)
    if footprints.convention.arithmetic not in (SINGLE, DOUBLE):
        quantise(arena, taps, bits_for_int16(taps) if bits == BITS_FOR_INT16 else bits)
    return 0
