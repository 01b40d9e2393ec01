# The transposed form of the horizontal pass. A strip of as many rows as a vector has lanes is transposed, one block
# of columns at a time; the sums then need no shuffles, and their results are transposed back.

cdef enum:
    BLOCK_BYTES = 8000 + 192 * VECTOR_BYTES  # a block's source and sums stay in the first cache


cdef inline int strip_rows(Arithmetic arithmetic) noexcept nogil:
    return BYTE_STRIP if arithmetic == FIXED_BYTES else VECTOR_BYTES // 8 if arithmetic == DOUBLE else LANES


cdef inline bint is_dense_but_for_flips(const RowFormat* format) noexcept nogil:
    cdef RowFormat rising = format[0]
    rising.pixel_step, rising.channel_step = magnitude(format.pixel_step), magnitude(format.channel_step)
    return is_dense(&rising)


cdef int plan_transposed(Memory* memory, Step* step, const Taps* taps, RowFormat* format,
                         Arithmetic arithmetic) except -1 nogil:
    cdef Across* across = <Across*>step.table
    cdef Py_ssize_t channels = format.channels, pixel = magnitude(format.pixel_step)
    cdef Py_ssize_t pixel_bytes = channels * VECTOR_BYTES, pixel_step  # once transposed
    cdef bint readable = across.span_stop - across.span_start >= 16
    cdef int staged
    if arithmetic == FIXED_BYTES:
        readable = readable and pixel_extent(format) <= pixel <= (4 if channels == 3 else channels)
        staged = stage_unless(readable, across, format)
        plan_groups(memory, across, taps, arithmetic)
        pixel_bytes = channels * group_vectors(across.fixed.limbs) * VECTOR_BYTES // GROUP
        step.run = transposed_fixed
    else:
        staged = stage_unless(readable and is_dense_but_for_flips(format), across, format)
        pixel_step = -pixel_bytes if format.pixel_step < 0 else pixel_bytes
        if arithmetic == SINGLE:
            plan_terms(memory.kept, &across.terms, taps, taps.first, pixel_step, <any_f32>0)
            step.run = transposed_single
        else:
            plan_terms(memory.kept, &across.terms, taps, taps.first, pixel_step, <any_f64>0)
            step.run = transposed_double
        step.widens = format.width * channels >= 16
    step.batch = strip_rows(arithmetic)
    step.overruns = taps.size * channels * format.item_bytes < 16

    cdef double bytes_per_output = <double>pixel_bytes * taps.source_size / taps.size + channels * VECTOR_BYTES
    across.block_pixels = max(<Py_ssize_t>(BLOCK_BYTES / bytes_per_output) // 16, 1) * 16
    cdef Py_ssize_t block, d, low, high, widest = 0, blocks = divide_up(taps.size, across.block_pixels)
    across.block_ranges = <Py_ssize_t*>allocate(memory.kept, 2 * blocks * sizeof(Py_ssize_t))
    for block in range(blocks):
        low, high = taps.source_size, 0
        for d in range(block_start(across, block), block_stop(across, block)):
            low, high = min(low, taps.first[d]), max(high, taps.first[d] + taps.count[d])
        low -= low % 4
        across.block_ranges[2 * block], across.block_ranges[2 * block + 1] = low, high
        widest = max(widest, high - low)
    across.sums_offset = round_up((widest + 16) * pixel_bytes, 64)
    step.scratch_bytes = across.sums_offset + round_up(min(across.block_pixels, taps.size),
                                                       16) * channels * VECTOR_BYTES
    return staged


cdef inline void sum_block(char* stored, size_t origin, Terms terms, Py_ssize_t start, Py_ssize_t stop,
                           Py_ssize_t channels, Py_ssize_t channel_step, int n, real _type) noexcept nogil:
    """The sums of `n` neighbouring channels, stored `channel_step` apart, for the outputs from `start` to `stop`."""
    cdef size_t[4] bases
    cdef vec[4] sums
    cdef Py_ssize_t x, begin
    cdef int i
    for i in range(n):
        bases[i] = origin + i * VECTOR_BYTES
    for x in range(start, stop):
        begin = terms.begin[x]
        sum_real(sums, n, bases, terms.offsets + begin, <const real*>terms.weights + begin,
                 terms.begin[x + 1] - begin, dtype_of(_type))
        for i in range(n):
            v_store(stored + i * channel_step, sums[i])
        stored += channels * VECTOR_BYTES


cdef inline void transposed_real(const Across* across, const Rows* rows, bint widens, real _type) noexcept nogil:
    cdef char* sources[LANES]
    cdef char* results[LANES]
    cdef int lanes = VECTOR_BYTES // sizeof(real), side = 16 // sizeof(real), strip, i
    cdef Py_ssize_t channels = across.source.channels, width = across.source.width
    cdef Py_ssize_t readable = (across.span_stop - across.span_start) // <Py_ssize_t>sizeof(real)
    cdef bint mirrored = across.source.pixel_step < 0
    cdef Py_ssize_t step = -VECTOR_BYTES if across.source.channel_step < 0 else VECTOR_BYTES
    cdef Py_ssize_t block, start, stop, element, high, channel, left
    cdef char* origin
    cdef char* stored
    cdef char* sums_start = rows.scratch + across.sums_offset
    cdef size_t base
    for strip in range(divide_up(rows.count, lanes)):
        take_rows(sources, lanes, rows.source, strip * lanes, rows.count)
        take_rows(results, lanes, rows.result, strip * lanes, rows.count)
        for i in range(lanes):
            sources[i] += across.span_start
        for block in range(divide_up(across.width, across.block_pixels)):
            element, high = across.block_ranges[2 * block] * channels, across.block_ranges[2 * block + 1] * channels
            if mirrored:
                element, high = width * channels - high, width * channels - element
            if widens and real is any_f32:
                origin = rows.scratch - inside(element, 16, width * channels) * VECTOR_BYTES
                byte_rows_to_lanes(origin, sources, element, high, width * channels)
            elif widens:
                origin = rows.scratch - inside(element, lanes, width * channels) * VECTOR_BYTES
                single_rows_to_lanes(origin, sources, element, high, width * channels)
            else:
                origin = rows.scratch - inside(element, side, readable) * VECTOR_BYTES
                rows_to_lanes(origin, sources, element, high, readable, sizeof(real))
            start, stop = block_start(across, block), block_stop(across, block)
            for channel in range(0, channels, 4):
                stored = sums_start + (channel if step > 0 else channels - 1 - channel) * VECTOR_BYTES
                base = <size_t>origin + (channel + mirrored * (width - 1) * channels) * VECTOR_BYTES
                left = channels - channel
                if left == 1:
                    sum_block(stored, base, across.terms, start, stop, channels, step, 1, _type)
                elif left == 2:
                    sum_block(stored, base, across.terms, start, stop, channels, step, 2, _type)
                elif left == 3:
                    sum_block(stored, base, across.terms, start, stop, channels, step, 3, _type)
                else:
                    sum_block(stored, base, across.terms, start, stop, channels, step, 4, _type)
            lanes_to_rows(results, start * channels, sums_start, (stop - start) * channels, sizeof(real))


cdef void transposed_single(const Step* step, const Rows* rows) noexcept nogil:
    transposed_real(<const Across*>step.table, rows, step.from_dtype != step.to_dtype, <any_f32>0)


cdef void transposed_double(const Step* step, const Rows* rows) noexcept nogil:
    transposed_real(<const Across*>step.table, rows, step.from_dtype != step.to_dtype, <any_f64>0)
