# The windowed form of the horizontal pass. Every output has the same number of steps, padded with zero weights,
# so one index vector serves all the steps of a vector: only the windows move.


cdef int row_too_long(Py_ssize_t size) except -1 with gil:
    raise ValueError(f"resize: one output would read {size} bytes of a row, and the limit is 2**30")


cdef inline unit_type* new_columns(Memory* memory, const Across* across, Py_ssize_t count,
                                   unit_type _bits) except NULL nogil:
    """Each has a value for each output. A window may read past the last."""
    cdef Py_ssize_t size = count * across.width * sizeof(unit_type)
    cdef char* columns = <char*>allocate(memory.temporary, size + WINDOW_BYTES)
    memset(columns + size, 0, WINDOW_BYTES)
    return <unit_type*>columns


cdef inline int spread(Memory* memory, Across* across, const unit_type* columns, Py_ssize_t count) except -1 nogil:
    """The table of weights: for each vector of a row and each column, every element gets its pixel's value."""
    cdef uint32_t lanes = VECTOR_BYTES // sizeof(unit_type), channels = <uint32_t>across.source.channels, element
    cdef Py_ssize_t vector, column, width = across.width
    cdef Unit unit = whole_item(sizeof(unit_type))
    cdef unit_type[3 * LANES] pixel_of  # as the index of a window
    cdef int32_t[SEGMENTS] starts
    cdef char* indexes[4]
    cdef vec index
    cdef uint32_t i, segment
    cdef char* table = <char*>allocate(memory.kept, across.windows.vectors * count * VECTOR_BYTES)
    across.weights = table
    for i in range(lanes + channels):
        pixel_of[i] = <unit_type>(i // channels * sizeof(unit_type) * unit.ones + unit.pattern)
    for vector in range(across.windows.vectors):
        for segment in range(SEGMENTS):
            element = <uint32_t>inside(vector * lanes, lanes, width * channels) + segment * lanes // SEGMENTS
            starts[segment] = <int32_t>min(element // channels, width) * sizeof(unit_type)
            indexes[segment] = <char*>(pixel_of + element % channels)
        index = v_load(indexes[0]) if SEGMENTS == 1 else v_load_lanes(indexes, 1, 0)
        for column in range(count):
            v_store(table, v_window(<const char*>(columns + column * width), starts, index))
            table += VECTOR_BYTES
        if width * channels < lanes:  # the elements past the row's end weigh nothing
            for column in range(count):
                memset(<unit_type*>across.weights + column * lanes + width * channels, 0,
                       (lanes - width * channels) * sizeof(unit_type))
    return 0


cdef int spread_fixed(Memory* memory, Across* across) except -1 nogil:
    cdef Py_ssize_t group, d, width = across.width, pitch = across.steps * GROUP
    cdef int limb, limbs = across.fixed.limbs
    cdef uint32_t* columns = new_columns(memory, across, across.steps * limbs, <uint32_t>0)
    cdef const int32_t* weights = across.fixed.weights
    for group in range(across.steps):
        for limb in range(limbs):
            for d in range(width):
                columns[(group * limbs + limb) * width + d] = weights[d * pitch + group * GROUP + limb]
    spread(memory, across, columns, across.steps * limbs)
    cdef char* top = across.weights + VECTOR_BYTES
    cdef vec words
    if GROUP == 2 == across.fixed.limbs:
        for group in range(across.windows.vectors * across.steps):
            words = v_sra32(v_load(top), 16)  # this limb meets two rows' taps, packed into one vector
            v_store(top, v_pack_i16(words, words))
            top += 2 * VECTOR_BYTES
    return 0


cdef int spread_real(Memory* memory, Across* across, const Taps* table, const Py_ssize_t* starts,
                     real _type, unit_type _bits) except -1 nogil:
    cdef Taps taps = table[0]
    cdef Py_ssize_t d, k, lead, steps = across.steps
    cdef real* columns = <real*>new_columns(memory, across, steps, _bits)
    cdef const real* weights = copy_weights(memory.temporary, table, _type)
    cdef real zero = 0
    for k in range(steps):
        for d in range(taps.size):
            columns[k * taps.size + d] = weights[d * taps.width + k]
    for d in range(taps.size):
        lead = taps.first[d] - starts[d]
        if lead:
            for k in range(steps - 1, -1, -1):
                columns[k * taps.size + d] = columns[(k - lead) * taps.size + d] if k >= lead else -zero
    return spread(memory, across, <const unit_type*>columns, steps)


cdef void list_window_starts(Py_ssize_t* starts, int32_t* offsets, Taps taps, RowFormat format, Py_ssize_t padded,
                             Py_ssize_t lowest) noexcept nogil:
    """The first of each output's `padded` samples, and the byte offset that each of its channels starts from."""
    cdef int32_t[LANES] within
    cdef Py_ssize_t d, c
    ensure(format.channels <= LANES)
    for c in range(LANES):
        within[c] = <int32_t>(min(c, format.channels - 1) * format.channel_step + lowest)
    for d in range(taps.size):
        starts[d] = inside(taps.first[d], padded, format.width)
    if format.channels == 1:
        for d in range(taps.size):
            offsets[d] = <int32_t>starts[d] * <int32_t>format.pixel_step + within[0]
        return
    for d in range(taps.size):  # the next pixel overwrites the excess
        v_store(<char*>(offsets + d * format.channels),
                v_add32(v_set32(<int32_t>(starts[d] * format.pixel_step)), v_load(<char*>within)))


cdef inline bint prefers_eight_rows(const Across* across) noexcept nogil:
    """They share each load of the weights, where there are registers for their sums."""
    return VECTOR_BYTES == 64 and across.steps > 1 and across.item_bytes == 1 == across.windows.count


cdef bint windows_can_read(const RowFormat* format, Py_ssize_t padded, int group) noexcept nogil:
    """Without reading past the row's ends."""
    cdef Py_ssize_t pixel = magnitude(format.pixel_step), span = (format.width - 1) * pixel + pixel_extent(format)
    return (padded <= format.width and pixel_extent(format) <= pixel <= 256 and (group - 1) * pixel < WINDOW_BYTES
            and span >= WINDOW_BYTES + (padded - group) * pixel)


cdef inline Unit integer_unit(int dtype) noexcept nogil:
    """A uint8 goes to the low byte of its 32 bits, and another integer to the high ones."""
    if dtype == PYRESIZE_UINT8:
        return Unit(0x80808000U, 1, 1)
    return Unit((size_of(dtype) - 1) << 24, 0x01010101, <int>size_of(dtype))


cdef int plan_windowed(Memory* memory, Step* step, const Taps* taps, RowFormat* format, Arithmetic arithmetic,
                       Py_ssize_t longest) except -1 nogil:
    cdef Across* across = <Across*>step.table
    cdef int group = GROUP if is_fixed(arithmetic) else 1
    cdef Py_ssize_t padded = round_up(longest, group)
    cdef int staged = stage_unless(windows_can_read(format, padded, group), across, format)
    cdef bint converts = arithmetic == SINGLE and is_narrow(format.dtype)
    if across.span_stop - across.span_start > 1 << 30:
        row_too_long(across.span_stop - across.span_start)
    across.steps, across.step_bytes = padded // group, group * format.pixel_step

    cdef Unit unit = integer_unit(format.dtype) if converts else whole_item(format.item_bytes)
    cdef Py_ssize_t lowest = min((group - 1) * format.pixel_step, 0)
    cdef int tap
    if is_fixed(arithmetic):
        unit = Unit(0 if GROUP == 4 else 0x80008000U, 0x01010101 if GROUP == 4 else 0x00010001,
                    (GROUP - 1) * magnitude(format.pixel_step) + 1)
        for tap in range(GROUP):
            unit.pattern += <uint64_t>(tap * format.pixel_step - lowest) << (tap * LIMB_BITS)

    cdef Py_ssize_t lanes = VECTOR_BYTES // 8 if arithmetic == DOUBLE else LANES
    cdef Py_ssize_t channels = format.channels, elements = taps.size * channels
    cdef Py_ssize_t vectors = divide_up(elements, lanes)
    cdef Py_ssize_t* starts = <Py_ssize_t*>allocate(memory.temporary, taps.size * sizeof(Py_ssize_t))
    cdef int32_t* offsets = <int32_t*>allocate(memory.temporary, (vectors * lanes + 16) * 4)
    list_window_starts(starts, offsets, taps[0], format[0], padded, lowest)
    fill_last_vector(offsets, elements, lanes)
    step.overruns = elements < lanes

    cdef Py_ssize_t last_start = across.span_stop - WINDOW_BYTES - max((across.steps - 1) * across.step_bytes, 0)
    count_windows(&across.windows, offsets, vectors, VECTOR_BYTES // lanes, unit.extent, LANES)
    if arithmetic == DOUBLE:
        plan_windows(memory.kept, &across.windows, offsets, unit, last_start, <uint64_t>0)
        spread_real(memory, across, taps, starts, <any_f64>0, <uint64_t>0)
        step.run = windowed_double
        return staged
    plan_windows(memory.kept, &across.windows, offsets, unit, last_start, <uint32_t>0)
    if arithmetic == SINGLE:
        spread_real(memory, across, taps, starts, <any_f32>0, <uint32_t>0)
        step.run = windowed_integers if converts else windowed_single
    else:
        plan_first_pass(memory.temporary, across, taps, starts, arithmetic)
        across.steps = across.fixed.groups
        spread_fixed(memory, across)
        step.run, step.batch = windowed_fixed, 8 if prefers_eight_rows(across) else 4
    return staged


cdef inline void windowed_fixed_together(const Across* across, const Rows* rows, int row, int stop, int n, int limbs,
                                         int unrolled, int windows) noexcept nogil:
    """`n` at a time: 4 or, for bytes, 8."""
    cdef char* sources[8]
    cdef char* results[8]
    cdef Fetcher source = Fetcher(&sources[0], NULL, across.step_bytes, NULL, windows)
    cdef Fixed fixed = across.fixed
    cdef Py_ssize_t vector, at, vectors = across.windows.vectors, steps = unrolled if unrolled else across.steps
    cdef Py_ssize_t last = max(across.width * across.source.channels - LANES, 0)
    cdef const int32_t* weights
    cdef int item_bytes = across.item_bytes, i
    cdef vec[8] sums
    while row < stop:
        take_rows(sources, n, rows.source, row, rows.count)
        take_rows(results, n, rows.result, row, rows.count)
        source.base, source.starts = across.windows.index, across.windows.starts
        weights = <const int32_t*>across.weights
        for vector in range(vectors):
            at = min(vector * LANES, last)
            if n == 4:
                sum_four_rows(results, at, item_bytes, WINDOWED, limbs, unrolled, steps, &source, weights, &fixed)
            else:
                sum_fixed(sums, WINDOWED, 8, limbs, 0, steps, &source, weights, &fixed)
                for i in range(2):
                    v_store_quarters(results + 4 * i, at, v_order_packed(pack_bytes(sums + 4 * i)))
            source.base += windows * VECTOR_BYTES
            source.starts += windows * SEGMENTS
            weights += steps * limbs * LANES
        row += n


cdef inline void windowed_fixed_rows(const Across* across, const Rows* rows, int limbs, int unrolled,
                                     int windows) noexcept nogil:
    cdef int in_eights = rows.count // 8 * 8 if windows == 1 != unrolled and prefers_eight_rows(across) else 0
    windowed_fixed_together(across, rows, 0, in_eights, 8, limbs, unrolled, 1)
    windowed_fixed_together(across, rows, in_eights, rows.count, 4, limbs, unrolled, windows)


cdef inline void windowed_fixed_with(const Across* across, const Rows* rows, int limbs) noexcept nogil:
    cdef int windows = across.windows.count
    if windows > 1:
        if across.steps == 1:
            windowed_fixed_rows(across, rows, limbs, 1, windows)
        elif windows == 2:
            windowed_fixed_rows(across, rows, limbs, 0, 2)
        else:
            windowed_fixed_rows(across, rows, limbs, 0, windows)
    elif across.steps == 1:
        windowed_fixed_rows(across, rows, limbs, 1, 1)
    elif across.steps == 2:
        windowed_fixed_rows(across, rows, limbs, 2, 1)
    elif across.steps == 3 and VECTOR_BYTES == 64:  # which has the registers
        windowed_fixed_rows(across, rows, limbs, 3, 1)
    else:
        windowed_fixed_rows(across, rows, limbs, 0, 1)


cdef void windowed_fixed(const Step* step, const Rows* rows) noexcept nogil:
    cdef const Across* across = <const Across*>step.table
    if across.fixed.limbs == 1:
        windowed_fixed_with(across, rows, 1)
    elif across.fixed.limbs == MAX_LIMBS or MAX_LIMBS == 2:
        windowed_fixed_with(across, rows, MAX_LIMBS)
    else:
        windowed_fixed_with(across, rows, 2)


cdef inline void gather_reals(vec* taps, int n, char** rows, Py_ssize_t offset, const char* index,
                              const int32_t* starts, int windows, int dtype, const vec* mask,
                              int shift) noexcept nogil:
    """`dtype` is a constant: uint8, int16 for any other integer, or 0 for what needs no converting."""
    cdef int i
    if dtype == PYRESIZE_UINT8:
        for i in range(n):
            taps[i] = v_byte_window(rows[i] + offset, starts, v_load(index))
        merge_windows(taps, n, rows, offset, index, starts, 1, windows)
    else:
        gather(taps, n, rows, offset, index, starts, windows)
    for i in range(n if dtype else 0):
        taps[i] = v_to_f32(taps[i] if dtype == PYRESIZE_UINT8 else v_and(v_sra32(taps[i], shift), mask[0]))


cdef inline void windowed_real_rows(const Across* across, const Rows* rows, int row, int n, Py_ssize_t steps,
                                    int windows, int dtype, real _type) noexcept nogil:
    cdef char* sources[4]
    cdef char* results[4]
    cdef const char* index = across.windows.index
    cdef const int32_t* starts = across.windows.starts
    cdef const char* weights = across.weights
    cdef Py_ssize_t vector, k, step_bytes = across.step_bytes, vectors = across.windows.vectors
    cdef Py_ssize_t last = max(across.width * across.source.channels * <Py_ssize_t>sizeof(real) - VECTOR_BYTES, 0)
    cdef vec[4] sums, taps
    cdef vec weight, mask = v_set32(0xffff if across.source.dtype == PYRESIZE_UINT16 else -1)
    cdef int i, shift = 32 - 8 * <int>across.source.item_bytes
    take_rows(sources, n, rows.source, row, rows.count)
    take_rows(results, n, rows.result, row, rows.count)
    for vector in range(vectors):
        gather_reals(taps, n, sources, 0, index, starts, windows, dtype, &mask, shift)
        weight = v_load(weights)
        for i in range(n):
            sums[i] = v_weigh_real(taps[i], weight, _type)
        for k in range(1, steps):
            gather_reals(taps, n, sources, k * step_bytes, index, starts, windows, dtype, &mask, shift)
            weight = v_load(weights + k * VECTOR_BYTES)
            for i in range(n):
                sums[i] = v_add_real(sums[i], v_weigh_real(taps[i], weight, _type), _type)
        for i in range(n):
            v_store(results[i] + min(vector * VECTOR_BYTES, last), sums[i])
        index += windows * VECTOR_BYTES
        starts += windows * SEGMENTS
        weights += steps * VECTOR_BYTES


cdef inline void windowed_real(const Across* across, const Rows* rows, int dtype, real _type) noexcept nogil:
    cdef int row, windows = across.windows.count
    for row in range(0, rows.count, 4):
        if row + 1 == rows.count:
            windowed_real_rows(across, rows, row, 1, across.steps, windows, dtype, _type)
        elif windows == 2 == across.steps and HAS_VECTORS:
            windowed_real_rows(across, rows, row, 4, 2, 2, dtype, _type)
        elif windows == 2 and HAS_VECTORS and not dtype:
            windowed_real_rows(across, rows, row, 4, across.steps, 2, dtype, _type)
        elif windows > 1:
            windowed_real_rows(across, rows, row, 4, across.steps, windows, dtype, _type)
        elif across.steps == 2:
            windowed_real_rows(across, rows, row, 4, 2, 1, dtype, _type)
        elif across.steps == 4 and HAS_VECTORS and not dtype:
            windowed_real_rows(across, rows, row, 4, 4, 1, dtype, _type)
        else:
            windowed_real_rows(across, rows, row, 4, across.steps, 1, dtype, _type)


cdef void windowed_single(const Step* step, const Rows* rows) noexcept nogil:
    windowed_real(<const Across*>step.table, rows, 0, <any_f32>0)


cdef void windowed_double(const Step* step, const Rows* rows) noexcept nogil:
    windowed_real(<const Across*>step.table, rows, 0, <any_f64>0)


cdef void windowed_integers(const Step* step, const Rows* rows) noexcept nogil:
    if HAS_VECTORS and step.from_dtype == PYRESIZE_UINT8:
        windowed_real(<const Across*>step.table, rows, PYRESIZE_UINT8, <any_f32>0)
    elif HAS_VECTORS:
        windowed_real(<const Across*>step.table, rows, PYRESIZE_INT16, <any_f32>0)
