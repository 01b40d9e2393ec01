# What the forms of the horizontal pass have in common.

cdef struct Across:
    RowFormat source
    Py_ssize_t width  # of the result
    Py_ssize_t span_start, span_stop  # the bytes of a source row that may be read
    int item_bytes  # of each integer sum, as it is stored
    Fixed fixed
    Terms terms
    # windowed
    Windows windows
    Py_ssize_t steps, step_bytes  # the windows move on once for each tap, or each group of taps
    char* weights  # [vector][step][limb] vectors
    # transposed and channels
    Py_ssize_t* first_group
    int32_t* groups
    Py_ssize_t block_pixels  # outputs whose source is transposed at once
    Py_ssize_t* block_ranges  # each block's first source pixel, and the one after its last
    Py_ssize_t sums_offset  # in scratch memory, after the transposed source
    bint reads_far


cdef inline bint is_fixed(Arithmetic arithmetic) noexcept nogil:
    return arithmetic != SINGLE and arithmetic != DOUBLE


cdef inline Py_ssize_t pixel_extent(const RowFormat* format) noexcept nogil:
    return (format.channels - 1) * magnitude(format.channel_step) + format.item_bytes


cdef void set_source(Across* across, const RowFormat* format) noexcept nogil:
    cdef Py_ssize_t pixels = (format.width - 1) * format.pixel_step
    cdef Py_ssize_t channels = (format.channels - 1) * format.channel_step
    across.source = format[0]
    across.span_start = min(pixels, 0) + min(channels, 0)
    across.span_stop = max(pixels, 0) + max(channels, 0) + format.item_bytes
    if format.in_scratch:
        across.span_stop += SLACK_BYTES


cdef int stage_unless(bint readable, Across* across, RowFormat* format) noexcept nogil:
    if readable or format.in_scratch:
        return READS_GIVEN
    make_dense(format)
    set_source(across, format)
    return READS_STAGED


cdef int plan_groups(Memory* memory, Across* across, const Taps* taps, Arithmetic arithmetic) except -1 nogil:
    """Integer weights for a source that is packed into groups from its first pixel on."""
    cdef Py_ssize_t* starts = <Py_ssize_t*>allocate(memory.temporary, taps.size * sizeof(Py_ssize_t))
    cdef Py_ssize_t d
    across.first_group = <Py_ssize_t*>allocate(memory.kept, taps.size * sizeof(Py_ssize_t))
    across.groups = <int32_t*>allocate(memory.kept, taps.size * sizeof(int32_t))
    for d in range(taps.size):
        across.first_group[d] = taps.first[d] // GROUP
        starts[d] = across.first_group[d] * GROUP
        across.groups[d] = <int32_t>divide_up(taps.first[d] + taps.count[d] - starts[d], GROUP)
    return plan_first_pass(memory.kept, across, taps, starts, arithmetic)


cdef int plan_first_pass(Arena* arena, Across* across, const Taps* taps, const Py_ssize_t* starts,
                         Arithmetic arithmetic) except -1 nogil:
    if arithmetic == FIXED_BYTES:
        return plan_fixed(arena, &across.fixed, taps, starts, taps.fraction_bits, True)
    return plan_fixed(arena, &across.fixed, taps, starts, 4 if arithmetic == FIXED_HALVES else 0, False)


cdef inline Py_ssize_t block_start(const Across* across, Py_ssize_t block) noexcept nogil:
    return inside(block * across.block_pixels, 16, across.width)


cdef inline Py_ssize_t block_stop(const Across* across, Py_ssize_t block) noexcept nogil:
    return min((block + 1) * across.block_pixels, across.width)
