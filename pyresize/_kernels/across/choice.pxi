# The horizontal pass, and the choice between its forms:
#   windowed    a lane is an output element, fetched by permutation. Best for short windows.
#   paired      the same in lanes of 16 bits, for two taps of uint8.
#   transposed  a lane is a row. Best for long windows.
#   channels    a lane is a channel. For pixels that fill a vector.
#   pixelwise   the same for narrower pixels. Best for a few rows that come once.
# The result is always dense rows.

# Rough counts of cycles, for one vector of results in all the rows.
cdef struct Estimates:
    double windowed, transposed, pixelwise


cdef Estimates estimate_forms(const Taps* taps, const RowFormat* format, const RowFormat* integers,
                              Arithmetic arithmetic, Py_ssize_t longest, Py_ssize_t plane_rows, Py_ssize_t total_rows,
                              bint runs_once, bint reads_far) noexcept nogil:
    """`integers`, unless NULL, is what the windowed form would read, where the others need them converted."""
    cdef bint fixed = is_fixed(arithmetic), lone = format.channels == 1
    cdef int lanes = VECTOR_BYTES // 8 if arithmetic == DOUBLE else LANES
    cdef double ratio = <double>taps.source_size / taps.size, outputs = <double>lanes / format.channels
    cdef int segment = lanes // SEGMENTS
    cdef double pixels = divide_up(segment, format.channels) + (segment % format.channels > 1)
    pixels = min(pixels, taps.size)
    cdef Py_ssize_t pixel_bytes = magnitude(integers.pixel_step) if integers else format.channels * format.item_bytes
    cdef double reach = ((pixels - 1) * ratio + (GROUP if fixed else 1)) * pixel_bytes
    cdef double windows = min(<double>divide_up(<Py_ssize_t>reach, WINDOW_BYTES), pixels)
    cdef double table = <double>lanes / total_rows, planes = <double>total_rows / plane_rows, products
    cdef Estimates cycles
    if fixed:
        products = costs.wide_products if taps.fraction_bits > (16 if GROUP == 4 else 21) else costs.narrow_products
        cycles.windowed = costs.windowed_vector + divide_up(longest, GROUP) * (
            windows * costs.windowed_window + max(windows - 2, 0) * costs.windowed_third_window
            + products * (1 + table * costs.windowed_table)
        )
        cycles.transposed = ratio * costs.transposed_sample + costs.transposed_vector + products * (
            (longest + costs.transposed_spare_taps) * (costs.transposed_lone_tap if lone else costs.transposed_tap)
        )
    else:
        cycles.windowed = longest * (windows * costs.windowed_real_window + costs.windowed_real_tap
                                     + table * costs.windowed_real_table)
        cycles.transposed = (ratio + 1) * costs.transposed_real_sample + longest * (
            costs.transposed_real_lone_tap if lone else costs.transposed_real_tap
        )
    cycles.windowed *= planes * (round_up(plane_rows, 4) if fixed else plane_rows)
    cycles.windowed *= costs.windowed_far if fixed and reads_far else 1
    cycles.transposed *= planes * round_up(plane_rows, strip_rows(arithmetic))
    cycles.pixelwise = total_rows * outputs * (costs.pixelwise_pixel + longest * costs.pixelwise_tap)
    if integers:
        cycles.windowed += total_rows * longest * costs.windowed_integer_tap
        cycles.pixelwise += total_rows * ratio * costs.converted_sample
        if not (is_dense(integers) and is_widened_across(integers.dtype, PYRESIZE_FLOAT32)):
            cycles.transposed += total_rows * ratio * costs.converted_sample
    if runs_once:
        cycles.windowed += SEGMENTS * windows * costs.planned_window + outputs * longest * costs.planned_tap
        cycles.transposed += outputs * longest * costs.planned_tap
    if fixed and (arithmetic != FIXED_BYTES or format.channels > 4):
        cycles.transposed = DBL_MAX
    if not suits_pixelwise(format, arithmetic):
        cycles.pixelwise = DBL_MAX
    return cycles


cdef int plan_across(Memory* memory, Step* step, const Taps* taps, RowFormat* format, const RowFormat* integers,
                     Arithmetic arithmetic, Py_ssize_t plane_rows, Py_ssize_t total_rows) except -1 nogil:
    cdef Across* across = <Across*>allocate(memory.kept, sizeof(Across))
    cdef Py_ssize_t d
    cdef int32_t longest = 1
    for d in range(taps.size):
        longest = max(longest, taps.count[d])
    set_source(across, format)
    across.width = taps.size
    if arithmetic in (FIXED_WIDE, FIXED_HALVES):
        step.to_dtype = PYRESIZE_INT32 if arithmetic == FIXED_WIDE else PYRESIZE_INT16
    across.item_bytes = size_of(step.to_dtype)
    across.reads_far = not format.in_scratch and <double>total_rows * (across.span_stop - across.span_start) > FAR_BYTES
    step.table, step.batch = across, 4
    if format.channels * (8 if arithmetic == DOUBLE else 4) >= VECTOR_BYTES and not (
        arithmetic == FIXED_BYTES and format.channels == 4
    ):
        return plan_channels(memory, step, taps, format, arithmetic)
    if integers and not (HAS_VECTORS and windows_can_read(integers, longest, 1)):
        integers = NULL
    cdef Estimates cycles = estimate_forms(taps, format, integers, arithmetic, longest, plane_rows, total_rows,
                                           memory.runs_once, across.reads_far)
    cdef bint is_pixelwise = cycles.pixelwise < min(cycles.windowed, cycles.transposed)
    if not (is_pixelwise and memory.runs_once) and suits_paired(across, taps[0], arithmetic, longest):
        return plan_paired(memory, step, taps[0], arithmetic)
    if is_pixelwise:
        return plan_pixelwise(memory, step, taps[0], arithmetic, longest)
    if cycles.transposed < cycles.windowed:
        return plan_transposed(memory, step, taps, format, arithmetic)
    if integers:
        format[0], step.from_dtype = integers[0], integers.dtype
        set_source(across, format)
        plan_windowed(memory, step, taps, format, arithmetic, longest)
        return READS_INTEGERS
    return plan_windowed(memory, step, taps, format, arithmetic, longest)
