# The transposed form for uint8. Where a group is two taps, a strip has two sets of rows, and each sum is a word.

cdef enum:
    SETS = 4 // GROUP
    BYTE_STRIP = SETS * LANES

# The source of the next block, where it is beyond the caches. Each sum asks for `size` bytes of a row, in turn.
cdef struct Ahead:
    char** rows
    Py_ssize_t offset
    int size


cdef inline int group_vectors(int limbs) noexcept nogil:
    """For one channel of a strip."""
    return SETS + (SETS == 2 == limbs)


cdef inline vec channel_shuffle(const RowFormat* format, Py_ssize_t lowest, int channels) noexcept nogil:
    """The shuffle that puts four pixels of one channel into each 32 bits."""
    cdef char[VECTOR_BYTES] index
    cdef int i, word, pixel
    for i in range(VECTOR_BYTES):
        word = min(i % 16 // 4, 4 // channels * channels - 1)
        pixel = word // channels * 4 + (i % 4 if GROUP == 4 else i % 2 * 2 + i % 4 // 2)
        index[i] = <char>(pixel * format.pixel_step + word % channels * format.channel_step - lowest)
    return v_load(index)


cdef inline void transpose_pixels(char* packed, char** rows, Py_ssize_t offset, vec index, int channels,
                                  int limbs) noexcept nogil:
    """Sixteen bytes of each row become groups of taps, each as `fetch` takes it."""
    cdef vec[2][4] v
    cdef vec[2] words
    cdef char* group
    cdef int i, half, part
    for part in range(SETS):
        for i in range(4):
            v[part][i] = v_shuffle(v_load_lanes(rows + part * LANES + i, 4, offset), index)
        transpose_lanes(v[part], 4)
    for i in range(4 // channels * channels):
        if GROUP == 4:
            v_store(packed + i * VECTOR_BYTES, v[0][i])
            continue
        for half in range(2):
            group = packed + (i // channels * 2 + half) * channels * group_vectors(limbs) * VECTOR_BYTES
            for part in range(SETS):
                words[part] = v_shr16(v[part][i], 8) if half else v_and(v[part][i], v_set32(0x00ff00ff))
                v_store(group + (i % channels * 2 + part) * VECTOR_BYTES, words[part])
            if limbs == 2:
                v_store(group + (2 * channels + i % channels) * VECTOR_BYTES, v_pack_u8(words[0], words[1]))


cdef inline void transpose_four_times(char* packed, char** rows, Py_ssize_t offset, vec index,
                                      int channels) noexcept nogil:
    """As transpose_pixels does four times over, from a whole vector of each row."""
    cdef vec[16] v
    cdef int32_t start = 0
    cdef int i, lane, words = 4 // channels * channels
    for i in range(16):
        v[i] = v_window(rows[i] + offset, &start, index)
    transpose_square(v, 4)
    for lane in range(4):
        for i in range(words):
            v_store(packed + (lane * words + i) * VECTOR_BYTES, v[lane * 4 + i])


cdef inline void transpose_strip(const Across* across, char* packed, char** rows, Py_ssize_t x, Py_ssize_t stop,
                                 vec index, vec wide_index, Py_ssize_t lowest, int channels, int limbs) noexcept nogil:
    cdef int pixels = 4 // channels * 4
    cdef Py_ssize_t step = across.source.pixel_step, offset = x * step + lowest, moved
    cdef Py_ssize_t first_offset = across.span_start, last_offset = across.span_stop - 16
    cdef vec moved_index
    cdef Py_ssize_t back = min(3 * pixels * step, 0)
    while (LOADS_WHOLE_VECTORS and x + 3 * pixels < stop
           and first_offset <= offset + back <= across.span_stop - VECTOR_BYTES):
        transpose_four_times(packed, rows, offset + back, wide_index, channels)
        packed += pixels * channels * VECTOR_BYTES
        x += 4 * pixels
        offset += 4 * pixels * step
    while x < stop:
        moved, moved_index = offset, index
        if not first_offset <= offset <= last_offset:  # read the row's last bytes; the pixels beyond have no weight
            moved = max(min(offset, last_offset), first_offset)
            moved_index = v_add8(index, v_set32(<int32_t>(<uint8_t>(offset - moved) * 0x01010101U)))
        transpose_pixels(packed, rows, moved, moved_index, channels, limbs)
        packed += pixels // GROUP * channels * group_vectors(limbs) * VECTOR_BYTES
        x += pixels
        offset += pixels * step


cdef inline void sum_strip(const Across* across, char* stored, const char* origin, Py_ssize_t start, Py_ssize_t stop,
                           Ahead ahead, int channels, int limbs, int unrolled) noexcept nogil:
    cdef int group_bytes = channels * group_vectors(limbs) * VECTOR_BYTES, i
    cdef Fetcher source = Fetcher(NULL, NULL, group_bytes, NULL, 0)
    cdef Fixed fixed = across.fixed
    cdef const Py_ssize_t* first_group = across.first_group
    cdef const int32_t* groups = across.groups
    cdef const int32_t* weights = fixed.weights + start * fixed.groups * GROUP
    cdef vec[4] sums
    cdef Py_ssize_t x
    for x in range(start, stop):
        if ahead.size:
            prefetch(<size_t>ahead.rows[<size_t>x % BYTE_STRIP] + ahead.offset
                     + <size_t>(x - start) // BYTE_STRIP * ahead.size, ahead.size)
        source.base = origin + first_group[x] * group_bytes
        if GROUP == 4:
            sum_fixed(sums, PACKED, channels, limbs, unrolled, groups[x], &source, weights, &fixed)
        else:
            sum_words(sums, PAIRED, 2 * channels, limbs, unrolled, groups[x], &source, weights, &fixed)
        for i in range(channels):
            v_store(stored + i * VECTOR_BYTES, sums[i])
        stored += channels * VECTOR_BYTES
        weights += fixed.groups * GROUP


cdef void untranspose_sums(char** rows, Py_ssize_t start, const char* sums, Py_ssize_t count,
                           const char* by_row) noexcept nogil:
    """Each sixteen vectors of sums become sixteen bytes of each row."""
    cdef vec[8] v
    cdef vec[4] parts
    cdef vec index = v_load(by_row)
    cdef Py_ssize_t x, at
    cdef int i, j
    for x in range(0, count, 16):
        at = inside(x, 16, count)
        for i in range(4 * SETS):
            for j in range(GROUP):
                parts[j] = v_load(sums + (at + i * GROUP + j) * VECTOR_BYTES)
            v[i] = v_shuffle(pack_bytes(parts) if GROUP == 4 else v_pack_u8(parts[0], parts[1]), index)
        transpose_lanes(v, GROUP)
        for i in range(4 * SETS):
            v_store_lanes(rows + i // 4 * LANES + i % 4, 4, start + at, v[i])


cdef inline void transposed_fixed_rows(const Across* across, const Rows* rows, int channels,
                                       int limbs) noexcept nogil:
    cdef char* sources[BYTE_STRIP]
    cdef char* results[BYTE_STRIP]
    cdef Py_ssize_t lowest = min((4 // channels * 4 - 1) * across.source.pixel_step, 0)
    lowest += min((channels - 1) * across.source.channel_step, 0)
    cdef vec index = channel_shuffle(&across.source, lowest, channels)
    cdef Py_ssize_t lane_step = 4 // channels * 4 * across.source.pixel_step
    cdef char[VECTOR_BYTES] by_row, lane_starts
    cdef int strip, i
    for i in range(VECTOR_BYTES):
        lane_starts[i] = <char>(i // 16 * lane_step - min(3 * lane_step, 0))
        by_row[i] = i % GROUP * 16 // GROUP + i % 16 // GROUP
    cdef char* origin
    cdef char* sums = rows.scratch + across.sums_offset
    cdef Py_ssize_t block, start, stop, low
    cdef Ahead ahead = Ahead(&sources[0], 0, 0)
    if across.reads_far and across.source.pixel_step > 0:
        ahead.size = <int>min(BYTE_STRIP * across.source.width * across.source.pixel_step // across.width + 1, 4096)
    for strip in range(divide_up(rows.count, BYTE_STRIP)):
        take_rows(sources, BYTE_STRIP, rows.source, strip * BYTE_STRIP, rows.count)
        take_rows(results, BYTE_STRIP, rows.result, strip * BYTE_STRIP, rows.count)
        for block in range(divide_up(across.width, across.block_pixels)):
            low, start, stop = across.block_ranges[2 * block], block_start(across, block), block_stop(across, block)
            transpose_strip(across, rows.scratch, sources, low, across.block_ranges[2 * block + 1], index,
                            v_add8(index, v_load(lane_starts)), lowest, channels, limbs)
            ahead.offset = across.block_ranges[2 * block + 1] * across.source.pixel_step
            if stop == across.width:
                ahead.offset = BYTE_STRIP * (sources[1] - sources[0])
            origin = rows.scratch - low // GROUP * channels * group_vectors(limbs) * VECTOR_BYTES
            if GROUP == 2 and across.fixed.groups == 2:
                sum_strip(across, sums, origin, start, stop, ahead, channels, limbs, 2)
            elif GROUP == 2 and across.fixed.groups == 3:
                sum_strip(across, sums, origin, start, stop, ahead, channels, limbs, 3)
            else:
                sum_strip(across, sums, origin, start, stop, ahead, channels, limbs, 0)
            untranspose_sums(results, start * channels, sums, (stop - start) * channels, by_row)


cdef inline void transposed_fixed_with(const Across* across, const Rows* rows, int channels) noexcept nogil:
    if across.fixed.limbs == 1:
        transposed_fixed_rows(across, rows, channels, 1)
    elif across.fixed.limbs == MAX_LIMBS or MAX_LIMBS == 2:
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
