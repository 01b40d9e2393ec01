# From a Warping to a Sampler: which loads cover the taps, where they are safe, and what the rows are made of.


cdef void choose_rows(Sampler* sampler) noexcept nogil:
    cdef const Warping* warping = &sampler.warping
    cdef Sampled* sampled = &sampler.sampled
    cdef Py_ssize_t channels = warping.channels, item_bytes = warping.item_bytes
    cdef bint side_by_side = warping.interleaved and channels > 1
    sampled.dtype, sampled.item_bytes, sampled.any_steps, sampler.woven = warping.dtype, item_bytes, False, False
    if sampler.taps == 1:
        if channels * item_bytes <= 4:
            sampled.interleaved = side_by_side and (channels - 1) * magnitude(warping.channel_step) + item_bytes <= 4
            sampled.interleaved &= warping.channel_step % item_bytes == 0
            sampled.any_steps = item_bytes == 3
        else:
            sampled.interleaved = side_by_side and warping.channel_step == item_bytes
            sampled.any_steps = sampled.interleaved or item_bytes not in (1, 2, 4)
        sampler.together = <int>channels if sampled.interleaved and not sampled.any_steps else 1
    else:
        if warping.dtype != PYRESIZE_UINT8 or warping.warped_dtype != PYRESIZE_UINT8:
            sampled.dtype = PYRESIZE_FLOAT32
            if warping.rules.double_sums and warping.warped_dtype != PYRESIZE_FLOAT32:
                sampled.dtype = PYRESIZE_FLOAT64
        sampled.item_bytes = size_of(sampled.dtype)
        sampler.woven = side_by_side and sampled.dtype == PYRESIZE_FLOAT32 and channels >= 3
        sampled.interleaved = sampler.woven or side_by_side and sampled.dtype == PYRESIZE_UINT8 and (
            channels <= MOST_TOGETHER)
        sampler.together = <int>divide_up(channels, divide_up(channels, MOST_TOGETHER))
        if sampler.woven:
            sampler.together = <int>min(channels, MOST_TOGETHER)
        elif sampler.taps == 2 and warping.rank == 2 and not sampled.interleaved and (
            magnitude(warping.axes[0].step) <= 4 < magnitude(warping.channel_step)
        ):
            sampler.together = 1  # each plane is a word
    sampler.planes = 1 if sampled.interleaved and not sampler.woven else channels
    sampler.cell_bytes = sampled.item_bytes * channels // sampler.planes


cdef vec lane_shuffle(uint32_t bytes_of_first) noexcept nogil:
    """The shuffle that does to each 32 bits what these indexes do to the first."""
    cdef uint32_t[LANES] indexes
    cdef int i
    for i in range(LANES):
        indexes[i] = bytes_of_first + 0x04040404u * (i & 3)
    return v_load(<const char*>indexes)


cdef uint32_t item_indexes(int byte, int size, bint swapped) noexcept nogil:
    cdef uint32_t indexes = 0
    cdef int i
    for i in range(4):
        indexes |= <uint32_t>(byte + (size - 1 - i if swapped else i) if i < size else 128) << 8 * i
    return indexes


cdef void plan_cover(Cover* cover, int[MOST_TOGETHER][4] places, const Sampler* sampler, int taps,
                     int most_bytes) noexcept nogil:
    """Covers a line with pieces, from its lowest byte on. `places` gets each item's first byte among the words."""
    cdef Py_ssize_t item_bytes = sampler.warping.item_bytes, start, end, at
    cdef int i, count = sampler.together * taps, left = count, size
    cdef Py_ssize_t[MOST_TOGETHER * 4] offsets
    for i in range(count):
        offsets[i] = i // taps * sampler.warping.channel_step + i % taps * sampler.warping.axes[0].step
    cover.piece_count = cover.word_count = 0
    while left:
        start, end = PY_SSIZE_T_MAX, 0
        for i in range(count):
            start = min(start, offsets[i])
        for i in range(count):
            at = offsets[i] - start if offsets[i] != PY_SSIZE_T_MAX else most_bytes
            if at + item_bytes <= max(most_bytes, item_bytes) and at % item_bytes == 0 and (
                offsets[i] != PY_SSIZE_T_MAX
            ):
                places[i // taps][i % taps] = <int>(4 * cover.word_count + at)
                offsets[i], end, left = PY_SSIZE_T_MAX, max(end, at + item_bytes), left - 1
        while end > 0:  # twice for an item that is wider than a piece may be
            size = min(4 if end <= 4 and taps != 2 else 8 if end <= 8 else 16, most_bytes)
            cover.pieces[cover.piece_count] = Piece(start, size, cover.word_count, <int>max(size - end, 0))
            cover.piece_count += 1
            cover.word_count += size // 4
            start, end = start + size, end - size


cdef void plan_picks(Picks* picks, int[MOST_TOGETHER][4] places, const Sampler* sampler) noexcept nogil:
    cdef int channel, tap, size = <int>min(sampler.warping.item_bytes, 4)
    for channel in range(sampler.together):
        for tap in range(sampler.taps):
            picks.words[channel][tap] = places[channel][tap] // 4 * sampler.lines
            picks.shuffles[channel][tap] = lane_shuffle(item_indexes(places[channel][tap] % 4, size,
                                                                     sampler.warping.swapped))


cdef vec pixel_shuffle(int[MOST_TOGETHER][4] places, const Sampler* sampler, int taps) noexcept nogil:
    """In each group of `taps` words, each gets the bytes of one tap's pixel."""
    cdef int i, byte, size = <int>sampler.warping.item_bytes
    cdef uint8_t[VECTOR_BYTES] indexes
    for i in range(16):
        byte = i & 3
        indexes[i] = 128
        if byte < sampler.together * size:
            indexes[i] = (i & -4 * taps) + places[byte // size][i >> 2 & taps - 1] + byte % size
    for i in range(16, VECTOR_BYTES):
        indexes[i] = indexes[i - 16]
    return v_load(<const char*>indexes)


cdef int plan_words(Arena* arena, Sampler* sampler) except -1 nogil:
    cdef const Warping* warping = &sampler.warping
    cdef int[MOST_TOGETHER][4] places
    cdef int channel, tap, wide = 1 + needs_doubles(warping.dtype)
    cdef Py_ssize_t group, groups = divide_up(warping.channels, sampler.together), first
    plan_cover(&sampler.inner, places, sampler, sampler.taps, 16)
    plan_picks(&sampler.inner.picks, places, sampler)
    if sampler.inner.word_count == 2 == sampler.taps:
        sampler.inner_pixels = pixel_shuffle(places, sampler, 2)
    plan_cover(&sampler.edge, places, sampler, 1, 4)
    sampler.edge_pixel = pixel_shuffle(places, sampler, 1)
    for tap in range(2):
        sampler.later_bytes[tap] = lane_shuffle(item_indexes(tap + 1, 1, False))
    cdef int tap_bytes = 4 * sampler.edge.word_count
    for channel in range(sampler.together):
        for tap in range(sampler.taps):
            places[channel][tap] = places[channel][0] + tap * tap_bytes
            sampler.decoded.words[channel][tap] = (channel * sampler.taps + tap) * sampler.lines * wide
    plan_picks(&sampler.edge.picks, places, sampler)
    sampler.edge.word_count *= sampler.taps
    sampler.fill_words = <int32_t*>memset(allocate(arena, groups * tap_bytes), 0, groups * tap_bytes)
    for group in range(groups):
        first = group_start(sampler, group * sampler.together)
        for channel in range(sampler.together):
            memcpy(<char*>sampler.fill_words + group * tap_bytes + places[channel][0],
                   warping.fill + (first + channel) * warping.item_bytes, warping.item_bytes)
    return 0


cdef double item_value(const char* item, int dtype, bint swapped) noexcept nogil:
    cdef char[8] own
    cdef float[LANES] values
    cdef int i, size = size_of(dtype)
    for i in range(size):
        own[i] = item[size - 1 - i if swapped else i]
    if dtype == PYRESIZE_FLOAT64:
        return (<const any_f64*>own)[0]
    if needs_doubles(dtype):
        return <double>(<const any_i32*>own)[0] if dtype == PYRESIZE_INT32 else <double>(<const any_u32*>own)[0]
    v_store(<char*>values, load_some_lanes(own, 1, dtype))
    return values[0]


cdef int plan_fill_cells(Arena* arena, Sampler* sampler) except -1 nogil:
    cdef const Warping* warping = &sampler.warping
    cdef Py_ssize_t plane, size = sampler.cell_bytes
    cdef bint as_they_are = sampler.taps == 1 or sampler.sampled.dtype == PYRESIZE_UINT8
    cdef uint64_t* cells = <uint64_t*>allocate(arena, sampler.planes * 8)
    cdef double value
    sampler.fill_cells, sampler.patches = cells, False
    for plane in range(sampler.planes):
        cells[plane] = 0
        if as_they_are:
            memcpy(&cells[plane], warping.fill + plane * size, size)
        else:
            value = item_value(warping.fill + plane * warping.item_bytes, warping.dtype, warping.swapped)
            if size == 4:
                (<any_f32*>&cells[plane])[0] = <float>value
            else:
                (<any_f64*>&cells[plane])[0] = value
        sampler.patches |= cells[plane] != 0 and (warping.alpha or not as_they_are)
    if warping.alpha and not warping.rules.premultiplied_fill:
        weigh_bytes(<uint8_t*>cells, <const uint8_t*>warping.fill, 1, size, False)
    return 0


cdef Period period_of(int32_t size, int border) noexcept nogil:
    cdef int32_t length = size if border == PYRESIZE_PAD_WRAP else max(2 * (size - (border == PYRESIZE_PAD_REFLECT)), 1)
    cdef int32_t turn = 2 * size if border == PYRESIZE_PAD_WRAP else length - (border == PYRESIZE_PAD_SYMMETRIC)
    return Period(length, turn, <float>1 / <float>length)


cdef bint needs_items(const Warping* warping) noexcept nogil:
    cdef Py_ssize_t extent = 0, row_reach = (warping.axes[0].count - 1) * magnitude(warping.axes[0].step)
    cdef int i
    for i in range(warping.rank):
        extent += warping.axes[i].count * magnitude(warping.axes[i].step)
    return extent > INT32_MAX - 16 or row_reach < 3 and warping.item_bytes < 4


cdef bint fills_lanes(const Sampler* sampler) noexcept nogil:
    cdef const Warping* warping = &sampler.warping
    return (sampler.woven and sampler.words != OTHER_WORDS and magnitude(warping.channel_step) == warping.item_bytes
            and (warping.axes[0].count - 1) * magnitude(warping.axes[0].step) >= 16)


cdef int plan_lanes(Arena* arena, Sampler* sampler) except -1 nogil:
    cdef int i, size = <int>sampler.warping.item_bytes, step = <int>sampler.warping.channel_step
    cdef uint32_t[LANES] order
    cdef float* fill = <float*>allocate(arena, 4 * (sampler.planes + 1))
    sampler.lane_offset, sampler.lane_spare = min((sampler.together - 1) * step, 0), 16 - sampler.together * size
    for i in range(LANES):
        order[i] = item_indexes(i % 4 * step - sampler.lane_offset, size if i % 4 < sampler.together else 0,
                                sampler.warping.swapped)
    for i in range(sampler.planes + 1):
        fill[i] = (<const any_f32*>&sampler.fill_cells[i])[0] if i < sampler.planes else 0
    sampler.lane_order, sampler.fill_lanes = v_load(<const char*>order), <char*>fill
    return 0


cdef Path choose_path(const Sampler* sampler) noexcept nogil:
    cdef const Warping* warping = &sampler.warping
    cdef Blend blend = warping.rules.blend
    cdef bint in_singles = blend in (FUSED_STEPS, PRODUCTS) and not warping.rules.double_sums
    if not HAS_VECTORS or warping.rank == 3 or sampler.sampled.any_steps or sampler.by_items:
        return BY_PIECES
    if blend == ONE_TAP:
        return BY_WORDS
    if (in_singles or blend == FOUR_WEIGHTS and not warping.rules.double_sums) and fills_lanes(sampler):
        return BY_LANES
    if not in_singles and blend != STEPS or sampler.inner.word_count > 2 or sampler.edge.piece_count > 1:
        return BY_PIECES
    if sampler.words == SINGLE_WORDS:
        return BY_WORDS if warping.axes[0].step == 4 else BY_PIECES
    if sampler.words == UNSIGNED_WORDS and not warping.swapped and not sampler.woven:
        return BY_WORDS if sampler.together == 1 or sampler.together == warping.channels > 2 else BY_PIECES
    return BY_PIECES


cdef void plan_inner(Sampler* sampler) noexcept nogil:
    cdef const Warping* warping = &sampler.warping
    cdef const WarpAxis* axis = &warping.axes[0]
    cdef Py_ssize_t spare = sampler.lane_spare if sampler.path == BY_LANES else 0, low, high, margin
    cdef int i, before = sampler.taps == 4, after = sampler.taps // 2
    for i in range(0 if sampler.path == BY_LANES else sampler.inner.piece_count):
        spare = max(spare, sampler.inner.pieces[i].spare)
    sampler.inner_offset = 0
    for i in range(warping.rank):
        axis = &warping.axes[i]
        low, high = axis.origin + before, axis.origin + axis.count - 1 - after
        if i == 0 and spare:  # a piece may end in a later pixel of the row
            margin = divide_up(spare, magnitude(axis.step)) if axis.step else axis.count
            low, high = (low, high - margin) if axis.step > 0 else (low + margin, high)
        if sampler.taps == 1 and axis.least + warping.rules.shift > 0:  # not all that rounds to an end is within it
            low, high = max(low, 1), min(high, axis.size - 2)
        sampler.box.lowest[i], sampler.box.steps[i] = <int32_t>low, <int32_t>axis.step
        sampler.periods[i] = period_of(<int32_t>axis.size, warping.rules.border)
        sampler.box.spread[i] = -1 if sampler.by_items else <int32_t>max(high - low, -1)
        sampler.inner_offset += (low - before - axis.origin) * axis.step
    for i in range(sampler.lines):
        sampler.line_offsets[i] = i % sampler.taps * warping.axes[1].step
        if warping.rank == 3:
            sampler.line_offsets[i] += i // sampler.taps * warping.axes[2].step


cdef void* plan_sampler(Arena* arena, const Warping* warping, Sampled* sampled) except NULL nogil:
    cdef Sampler* sampler = <Sampler*>allocate(arena, sizeof(Sampler))
    cdef Py_ssize_t fill_bytes = warping.channels * warping.item_bytes, fetched = 1, decoded = 0
    cdef int i
    sampler.warping, sampler.taps = warping[0], taps_of(warping.rules.blend)
    sampler.warping.fill = <char*>memcpy(allocate(arena, fill_bytes), warping.fill, fill_bytes)
    sampler.lines = sampler.taps * (sampler.taps if warping.rank == 3 else 1)
    for i in range(VECTOR_BYTES):
        (<char*>&sampler.pixel_order)[i] = <char>(i % 4 * 4 + i % 16 // 4)
    choose_rows(sampler)
    sampler.inner.piece_count, sampler.span_vectors, sampler.words = 0, STRIP_VECTORS, OTHER_WORDS
    if sampler.sampled.any_steps:
        plan_fill_run(arena, sampler)
    else:
        plan_words(arena, sampler)
        plan_fill_cells(arena, sampler)
    sampler.by_items = needs_items(warping)
    if sampler.taps > 1:
        if warping.dtype == PYRESIZE_FLOAT32 and not warping.swapped:
            sampler.words = SINGLE_WORDS
        elif HAS_VECTORS and warping.dtype in (PYRESIZE_UINT8, PYRESIZE_UINT16) and warping.rank == 2 and (
            not warping.alpha
        ):
            sampler.words = UNSIGNED_WORDS
        else:
            decoded = sampler.together * sampler.taps * sampler.lines * (1 + needs_doubles(warping.dtype))
        fetched = sampler.inner.word_count * sampler.lines
        sampler.span_vectors = <int>max(WORDS_BYTES // VECTOR_BYTES // (fetched + decoded), 1)
        fetched = max(fetched * sampler.span_vectors, sampler.edge.word_count * sampler.lines)
    else:
        fetched = STRIP_VECTORS
    sampler.decoded_offset, sampler.path = fetched, choose_path(sampler)
    sampler.has_edge_runs = (
        warping.item_bytes == 4 == warping.axes[0].step and warping.axes[0].count >= sampler.taps > 1
        and warping.rules.border != PYRESIZE_PAD_WRAP and not sampler.by_items
    )
    if sampler.path == BY_LANES:
        plan_lanes(arena, sampler)
    plan_inner(sampler)
    sampler.sampled.scratch_bytes = sizeof(Points) + (fetched + decoded * sampler.span_vectors) * VECTOR_BYTES
    sampled[0] = sampler.sampled
    return sampler


cdef const char* path_of(const void* planned) noexcept nogil:
    cdef const Sampler* sampler = <const Sampler*>planned
    if sampler.by_items:
        return "taps fetched item by item"
    if sampler.sampled.any_steps:
        return "taps copied cell by cell"
    if sampler.path == BY_PIECES:
        return "taps fetched in pieces"
    return "a word for each tap" if sampler.path == BY_WORDS else "a lane for each tap"
