# The transposed form of the horizontal pass. A strip of as many rows as a vector has lanes is transposed, one block
# of columns at a time; the sums then need no shuffles, and their results are transposed back.

cdef enum:
    BLOCK_BYTES = 20000  # a block's source and sums stay in the first cache


cdef inline Py_ssize_t block_start(const Across* across, Py_ssize_t block) noexcept nogil:
    return inside(block * across.block_pixels, 16, across.width)


cdef inline Py_ssize_t block_stop(const Across* across, Py_ssize_t block) noexcept nogil:
    return min((block + 1) * across.block_pixels, across.width)


cdef int plan_transposed(Memory* memory, Step* step, const Taps* taps, RowFormat* format,
                         Arithmetic arithmetic) except -1 nogil:
    cdef Across* across = <Across*>step.table
    cdef Py_ssize_t channels = format.channels, pixel = magnitude(format.pixel_step)
    cdef Py_ssize_t pixel_bytes = channels * VECTOR_BYTES  # once transposed
    cdef bint readable = across.span_stop - across.span_start >= 16
    cdef int staged
    if arithmetic == FIXED_BYTES:
        readable = readable and pixel_extent(format) <= pixel <= (4 if channels == 3 else channels)
        staged = stage_unless(readable, across, format)
        plan_groups(memory, across, taps, arithmetic)
        pixel_bytes //= GROUP
        step.run = transposed_fixed
    else:
        staged = stage_unless(readable and is_dense(format), across, format)
        if arithmetic == SINGLE:
            plan_terms(memory.kept, &across.terms, taps, taps.first, pixel_bytes, <any_f32>0)
            step.run = transposed_single
        else:
            plan_terms(memory.kept, &across.terms, taps, taps.first, pixel_bytes, <any_f64>0)
            step.run = transposed_double
    step.batch = VECTOR_BYTES // 8 if arithmetic == DOUBLE else LANES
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


cdef inline void transpose_pixels(char* packed, char** rows, Py_ssize_t offset, vec index,
                                  int channels) noexcept nogil:
    """Sixteen bytes of each row become groups of taps: [group][channel] vectors."""
    cdef vec[4] v
    cdef int i, slot
    for i in range(4):
        v[i] = v_shuffle(v_load_lanes(rows + i, 4, offset), index)
    transpose_lanes(v, 4)
    for i in range(4 // channels * channels):
        if GROUP == 4:
            v_store(packed + i * VECTOR_BYTES, v[i])
        else:
            slot = i // channels * 2 * channels + i % channels
            v_store(packed + slot * VECTOR_BYTES, v_and(v[i], v_set32(0x00ff00ff)))
            v_store(packed + (slot + channels) * VECTOR_BYTES, v_shr16(v[i], 8))


cdef inline vec channel_shuffle(const RowFormat* format, Py_ssize_t lowest, int channels) noexcept nogil:
    """The shuffle that puts four pixels of one channel into each 32 bits."""
    cdef char[VECTOR_BYTES] index
    cdef int i, word, pixel
    for i in range(VECTOR_BYTES):
        word = min(i % 16 // 4, 4 // channels * channels - 1)
        pixel = word // channels * 4 + (i % 4 if GROUP == 4 else i % 2 * 2 + i % 4 // 2)
        index[i] = <char>(pixel * format.pixel_step + word % channels * format.channel_step - lowest)
    return v_load(index)


cdef inline void untranspose_bytes(char** rows, Py_ssize_t offset, const char* sums, vec by_row) noexcept nogil:
    """Sixteen vectors of sums become sixteen bytes of each row."""
    cdef vec[4] v, four
    cdef int i, j
    for i in range(4):
        for j in range(4):
            four[j] = v_load(sums + (i * 4 + j) * VECTOR_BYTES)
        v[i] = v_shuffle(pack_bytes(four), by_row)
    transpose_lanes(v, 4)
    for i in range(4):
        v_store_lanes(rows + i, 4, offset, v[i])


cdef inline void transposed_fixed_rows(const Across* across, const Rows* rows, int channels,
                                       int limbs) noexcept nogil:
    cdef char* sources[LANES]
    cdef char* results[LANES]
    cdef int pixels = 4 // channels * 4, group_bytes = channels * VECTOR_BYTES, strip, i
    cdef Py_ssize_t step = across.source.pixel_step
    cdef Py_ssize_t lowest = min((pixels - 1) * step, 0) + min((channels - 1) * across.source.channel_step, 0)
    cdef Py_ssize_t first_offset = across.span_start, last_offset = across.span_stop - 16
    cdef vec index = channel_shuffle(&across.source, lowest, channels)
    cdef char[VECTOR_BYTES] by_row
    for i in range(VECTOR_BYTES):
        by_row[i] = i % 4 * 4 + i % 16 // 4
    cdef Fetcher source = Fetcher(NULL, NULL, group_bytes, NULL, 0)
    cdef Fixed fixed = across.fixed
    cdef const Py_ssize_t* first_group = across.first_group
    cdef const int32_t* groups = across.groups
    cdef char* packed
    cdef char* origin
    cdef char* stored
    cdef char* sums_start = rows.scratch + across.sums_offset
    cdef vec[4] sums
    cdef Py_ssize_t block, start, stop, x, high, offset, moved
    for strip in range(divide_up(rows.count, LANES)):
        take_rows(sources, LANES, rows.source, strip * LANES, rows.count)
        take_rows(results, LANES, rows.result, strip * LANES, rows.count)
        for block in range(divide_up(across.width, across.block_pixels)):
            x, high = across.block_ranges[2 * block], across.block_ranges[2 * block + 1]
            packed = rows.scratch
            origin = packed - x // GROUP * group_bytes
            while x < high:
                offset = x * step + lowest
                if first_offset <= offset <= last_offset:
                    transpose_pixels(packed, sources, offset, index, channels)
                else:  # read the row's last bytes instead; the pixels beyond it have no weight
                    moved = max(min(offset, last_offset), first_offset)
                    transpose_pixels(packed, sources, moved,
                                     v_add8(index, v_set32(<int32_t>(<uint8_t>(offset - moved) * 0x01010101U))),
                                     channels)
                packed += pixels // GROUP * group_bytes
                x += pixels
            start, stop = block_start(across, block), block_stop(across, block)
            stored = sums_start
            for x in range(start, stop):
                source.base = origin + first_group[x] * group_bytes
                sum_fixed(sums, PACKED, channels, limbs, 0, groups[x], &source,
                          fixed.weights + x * fixed.groups * GROUP, &fixed)
                for i in range(channels):
                    v_store(stored + i * VECTOR_BYTES, sums[i])
                stored += group_bytes
            for x in range(0, (stop - start) * channels, 16):
                offset = inside(x, 16, (stop - start) * channels)
                untranspose_bytes(results, start * channels + offset, sums_start + offset * VECTOR_BYTES,
                                  v_load(by_row))


cdef inline void transposed_fixed_with(const Across* across, const Rows* rows, int channels) noexcept nogil:
    if across.fixed.limbs == 1:
        transposed_fixed_rows(across, rows, channels, 1)
    elif across.fixed.limbs == MAX_LIMBS:
        transposed_fixed_rows(across, rows, channels, MAX_LIMBS)
    else:
        transposed_fixed_rows(across, rows, channels, 2)


cdef void transposed_fixed(const Step* step, const Rows* rows) noexcept nogil:
    cdef const Across* across = <const Across*>step.table
    if across.source.channels == 1:
        transposed_fixed_with(across, rows, 1)
    elif across.source.channels == 2:
        transposed_fixed_with(across, rows, 2)
    elif across.source.channels == 3:
        transposed_fixed_with(across, rows, 3)
    else:
        transposed_fixed_with(across, rows, 4)


cdef inline void sum_block(char* stored, size_t origin, Terms terms, Py_ssize_t start, Py_ssize_t stop,
                           Py_ssize_t channels, int n, real _type) noexcept nogil:
    """The sums of `n` neighbouring channels, for the outputs from `start` to `stop`."""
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
            v_store(stored + i * VECTOR_BYTES, sums[i])
        stored += channels * VECTOR_BYTES


cdef inline void transposed_real(const Across* across, const Rows* rows, real _type) noexcept nogil:
    cdef char* sources[LANES]
    cdef char* results[LANES]
    cdef int lanes = VECTOR_BYTES // sizeof(real), side = 16 // sizeof(real), strip
    cdef Py_ssize_t channels = across.source.channels, readable = across.span_stop // <Py_ssize_t>sizeof(real)
    cdef Py_ssize_t block, start, stop, element, high, channel, left
    cdef char* origin
    cdef char* stored
    cdef char* sums_start = rows.scratch + across.sums_offset
    cdef size_t base
    for strip in range(divide_up(rows.count, lanes)):
        take_rows(sources, lanes, rows.source, strip * lanes, rows.count)
        take_rows(results, lanes, rows.result, strip * lanes, rows.count)
        for block in range(divide_up(across.width, across.block_pixels)):
            element, high = across.block_ranges[2 * block] * channels, across.block_ranges[2 * block + 1] * channels
            origin = rows.scratch - inside(element, side, readable) * VECTOR_BYTES
            rows_to_lanes(origin, sources, element, high, readable, sizeof(real))
            start, stop = block_start(across, block), block_stop(across, block)
            for channel in range(0, channels, 4):
                stored, base = sums_start + channel * VECTOR_BYTES, <size_t>origin + channel * VECTOR_BYTES
                left = channels - channel
                if left == 1:
                    sum_block(stored, base, across.terms, start, stop, channels, 1, _type)
                elif left == 2:
                    sum_block(stored, base, across.terms, start, stop, channels, 2, _type)
                elif left == 3:
                    sum_block(stored, base, across.terms, start, stop, channels, 3, _type)
                else:
                    sum_block(stored, base, across.terms, start, stop, channels, 4, _type)
            lanes_to_rows(results, start * channels, sums_start, (stop - start) * channels, sizeof(real))


cdef void transposed_single(const Step* step, const Rows* rows) noexcept nogil:
    transposed_real(<const Across*>step.table, rows, <any_f32>0)


cdef void transposed_double(const Step* step, const Rows* rows) noexcept nogil:
    transposed_real(<const Across*>step.table, rows, <any_f64>0)
