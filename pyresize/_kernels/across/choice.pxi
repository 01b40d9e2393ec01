# The horizontal pass, and the choice between its three forms:
#   windowed    a lane is an output element, fetched by permutation. Best for short windows and for few rows.
#   transposed  a lane is a row. Best for long windows.
#   channels    a lane is a channel. For pixels that fill a vector.
# The result is always dense rows.


cdef bint prefers_transposed(const Taps* taps, const RowFormat* format, Arithmetic arithmetic, Py_ssize_t longest,
                             Py_ssize_t plane_rows, Py_ssize_t total_rows) noexcept nogil:
    """Compares rough counts of cycles for one vector of results."""
    cdef bint fixed = is_fixed(arithmetic)
    if fixed and (arithmetic != FIXED_BYTES or format.channels > 4):
        return False
    cdef int lanes = VECTOR_BYTES // 8 if arithmetic == DOUBLE else LANES
    cdef double ratio = <double>taps.source_size / taps.size
    cdef int segment = lanes // SEGMENTS
    cdef double pixels = divide_up(segment, format.channels) + (segment % format.channels > 1)
    pixels = min(pixels, taps.size)
    cdef double reach = ((pixels - 1) * ratio + (GROUP if fixed else 1)) * format.channels * format.item_bytes
    cdef double windows = min(<double>divide_up(<Py_ssize_t>reach, WINDOW_BYTES), pixels)
    cdef double table = 12.0 * lanes / 16 / total_rows
    cdef double windowed, transposed, products, steps = divide_up(longest, GROUP)
    if not fixed:
        windowed = longest * ((windows * 1.2 + 0.6 if SEGMENTS == 1 else windows * 2.1) + table)
        transposed = (ratio + 1) * (1.2 + VECTOR_BYTES / 28.0) + longest * (1.7 if format.channels == 1 else 1.15)
    elif GROUP == 4:
        products = 2.4 if taps.fraction_bits > 16 else 1.6
        windowed = steps * (windows * 1.1 + max(windows - 2, 0) + products * (1 + table)) + 1.5
        transposed = ratio * 0.96 + (longest + 2.5) * 0.4 * products + 4.8
    else:
        products = 0.9 if taps.fraction_bits == 22 else 0.5
        windowed = steps * (windows * 1.6 + products * (1 + 2 * table)) + 2.2
        transposed = ratio * 1.25 + (longest + 0.5) * products * (0.7 if format.channels == 1 else 0.5) + 2.5
    windowed *= round_up(plane_rows, 4) if fixed else plane_rows
    return transposed * round_up(plane_rows, strip_rows(arithmetic)) < windowed


cdef int plan_across(Memory* memory, Step* step, const Taps* taps, RowFormat* format, Arithmetic arithmetic,
                     Py_ssize_t plane_rows, Py_ssize_t total_rows) except -1 nogil:
    cdef Across* across = <Across*>allocate(memory.kept, sizeof(Across))
    cdef Py_ssize_t d, longest = 1
    for d in range(taps.size):
        longest = max(longest, taps.count[d])
    set_source(across, format)
    across.width = taps.size
    across.wide = arithmetic != FIXED_BYTES
    across.reads_far = not format.in_scratch and <double>total_rows * (across.span_stop - across.span_start) > FAR_BYTES
    step.table, step.batch = across, 4
    if format.channels * (8 if arithmetic == DOUBLE else 4) >= VECTOR_BYTES and not (
        arithmetic == FIXED_BYTES and format.channels == 4
    ):
        return plan_channels(memory, step, taps, format, arithmetic)
    if prefers_transposed(taps, format, arithmetic, longest, plane_rows, total_rows):
        return plan_transposed(memory, step, taps, format, arithmetic)
    return plan_windowed(memory, step, taps, format, arithmetic, longest)
