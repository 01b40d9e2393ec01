# The channels form of the horizontal pass, for pixels with at least a vector of channels, four rows at a time.


cdef int plan_channels(Memory* memory, Step* step, const Taps* taps, RowFormat* format,
                       Arithmetic arithmetic) except -1 nogil:
    cdef Across* across = <Across*>step.table
    cdef int staged = stage_unless(format.channel_step == format.item_bytes, across, format)
    if arithmetic == SINGLE:
        plan_terms(memory.kept, &across.terms, taps, taps.first, format.pixel_step, <any_f32>0)
        step.run = channels_single
    elif arithmetic == DOUBLE:
        plan_terms(memory.kept, &across.terms, taps, taps.first, format.pixel_step, <any_f64>0)
        step.run = channels_double
    else:
        plan_groups(memory, across, taps, arithmetic)
        step.scratch_bytes = divide_up(format.width, GROUP) * 4 * VECTOR_BYTES
        step.run = channels_fixed
    return staged


cdef inline void pack_channels(char* packed, char** sources, Py_ssize_t channel, Py_ssize_t group,
                               const RowFormat* format) noexcept nogil:
    cdef vec taps
    cdef int i, tap
    for i in range(4):
        taps = v_set32(0)
        for tap in range(GROUP):
            taps = v_add32(taps, v_shl32(
                v_load_u8(sources[i] + min(group * GROUP + tap, format.width - 1) * format.pixel_step + channel),
                tap * LIMB_BITS,
            ))
        v_store(packed + (group * 4 + i) * VECTOR_BYTES, taps)


cdef inline void channels_fixed_rows(const Across* across, const Rows* rows, int limbs) noexcept nogil:
    cdef char* sources[4]
    cdef char* results[4]
    cdef RowFormat format = across.source
    cdef Fetcher source = Fetcher(NULL, NULL, 4 * VECTOR_BYTES, NULL, 0)
    cdef Fixed fixed = across.fixed
    cdef Py_ssize_t chunk, channel, x, group, first, packed_from, packed_to
    cdef int row
    for row in range(0, rows.count, 4):
        take_rows(sources, 4, rows.source, row, rows.count)
        take_rows(results, 4, rows.result, row, rows.count)
        for chunk in range(divide_up(format.channels, LANES)):
            channel = inside(chunk * LANES, LANES, format.channels)
            packed_from = packed_to = 0
            for x in range(across.width):
                first = across.first_group[x]
                if not packed_from <= first <= packed_to:  # groups that no output reads are never packed
                    packed_from = packed_to = first
                for group in range(packed_to, first + across.groups[x]):
                    pack_channels(rows.scratch, sources, channel, group, &format)
                packed_to = max(packed_to, first + across.groups[x])
                source.base = rows.scratch + first * 4 * VECTOR_BYTES
                sum_four_rows(results, x * format.channels + channel, across.item_bytes, PACKED, limbs, 0,
                              across.groups[x], &source, fixed.weights + x * fixed.groups * GROUP, &fixed)


cdef void channels_fixed(const Step* step, const Rows* rows) noexcept nogil:
    cdef const Across* across = <const Across*>step.table
    if across.fixed.limbs == 1:
        channels_fixed_rows(across, rows, 1)
    elif across.fixed.limbs == MAX_LIMBS or MAX_LIMBS == 2:
        channels_fixed_rows(across, rows, MAX_LIMBS)
    else:
        channels_fixed_rows(across, rows, 2)


cdef inline void channels_real_rows(const Across* across, const Rows* rows, int row, int n,
                                    real _type) noexcept nogil:
    cdef char* sources[4]
    cdef char* results[4]
    cdef size_t[4] bases
    cdef vec[4] sums
    cdef Terms terms = across.terms
    cdef Py_ssize_t x, offset, at, begin, count, pixel_bytes = across.source.channels * sizeof(real)
    cdef int i
    take_rows(sources, n, rows.source, row, rows.count)
    take_rows(results, n, rows.result, row, rows.count)
    for x in range(across.width):
        begin = terms.begin[x]
        count = terms.begin[x + 1] - begin
        offset = 0
        while offset < pixel_bytes:
            at = min(offset, pixel_bytes - VECTOR_BYTES)
            for i in range(n):
                bases[i] = <size_t>sources[i] + at
            sum_real(sums, n, bases, terms.offsets + begin, <const real*>terms.weights + begin, count, dtype_of(_type))
            for i in range(n):
                v_store(results[i] + x * pixel_bytes + at, sums[i])
            offset += VECTOR_BYTES


cdef inline void channels_real(const Across* across, const Rows* rows, real _type) noexcept nogil:
    cdef int row
    for row in range(0, rows.count, 4):
        if row + 1 == rows.count:
            channels_real_rows(across, rows, row, 1, _type)
        else:
            channels_real_rows(across, rows, row, 4, _type)


cdef void channels_single(const Step* step, const Rows* rows) noexcept nogil:
    channels_real(<const Across*>step.table, rows, <any_f32>0)


cdef void channels_double(const Step* step, const Rows* rows) noexcept nogil:
    channels_real(<const Across*>step.table, rows, <any_f64>0)
