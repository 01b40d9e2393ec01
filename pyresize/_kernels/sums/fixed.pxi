# Sums of uint8 taps with integer weights. A weight too wide for v_dot is split into signed limbs, whose sums are
# joined at the end; they wrap modulo 2**32, which is harmless because the total fits.
# Where a group is two taps, the second limb fits a byte, so its sums take 16 bits and half the multiplications.

cdef enum:
    MAX_LIMBS = (24 + LIMB_BITS - 1) // LIMB_BITS
    MOST_SUMS = 8  # that are made at once

cdef struct Fixed:
    int32_t* weights  # [output][group][GROUP], of which entry l holds limb l of the group's taps
    Py_ssize_t groups
    int limbs, shift
    int32_t bias  # half a level, in units of the top limb

cdef enum Fetch:
    PACKED  # from vectors that already hold groups of taps
    PAIRED  # the same, followed by each two of them packed into one
    ROWS  # from one row for each tap; the results are in the order that packing undoes
    WINDOWED  # through windows, with a weight for each element

cdef struct Fetcher:
    char** rows
    const char* base  # PACKED, PAIRED: the first group; WINDOWED: the indexes
    Py_ssize_t offset  # ROWS: the column; otherwise from one group to the next
    const int32_t* starts
    int windows


cdef inline bint fits(int32_t least, int32_t most, int limbs) noexcept nogil:
    if limbs == MAX_LIMBS:
        return True
    if limbs == 2:
        return -0x8080 <= least and most <= 0x7f7f
    return -(1 << (LIMB_BITS - 1)) <= least and most < 1 << (LIMB_BITS - 1)


cdef int choose_limbs(Fixed* fixed, const Taps* taps, int shift, bint rounds) noexcept nogil:
    """Find the fewest limbs that hold the weights exactly; returns how many low zero bits to drop for that."""
    cdef int32_t least = 0, most = 0, bits = 0
    cdef int dropped = 0, zeros = 0
    cdef Py_ssize_t i
    for i in range(taps.size * taps.width):
        least, most, bits = min(least, taps.fixed[i]), max(most, taps.fixed[i]), bits | taps.fixed[i]
    while zeros < shift and not bits >> zeros & 1:
        zeros += 1
    fixed.limbs = 1
    while not fits(least >> zeros, most >> zeros, fixed.limbs):
        fixed.limbs += 1
    while not fits(least >> dropped, most >> dropped, fixed.limbs):
        dropped += 1
    ensure(fixed.limbs <= MAX_LIMBS)
    cdef int top = LIMB_BITS * (fixed.limbs - 1)
    if rounds and top:
        dropped = min(dropped, shift - 1 - top)  # so that the bias is a whole number of top limbs
    fixed.shift = shift - dropped
    fixed.bias = (1 << fixed.shift) >> (top + 1) if rounds else 0
    return dropped


cdef void lay_out_rows(int32_t* weights, Py_ssize_t pitch, Taps taps, const Py_ssize_t* starts) noexcept nogil:
    """Row d gets the weights from sample starts[d] on. Whole vectors spill into the next rows, which clear that."""
    cdef int32_t[LANES] in_row
    cdef int32_t* row
    cdef Py_ssize_t d, i, lead
    if max(pitch, taps.width) <= LANES:
        for i in range(LANES):
            in_row[i] = -(i < taps.width)
        for d in range(taps.size):
            row, lead = weights + d * pitch, taps.first[d] - starts[d]
            if lead:
                v_store(<char*>row, v_set32(0))
            v_store(<char*>(row + lead), v_and(v_load(<char*>(taps.fixed + d * taps.width)), v_load(<char*>in_row)))
        return
    for d in range(taps.size):
        row, lead = weights + d * pitch, taps.first[d] - starts[d]
        if lead:
            for i in range(0, pitch, 4):
                memset(row + i, 0, 16)
        for i in range(0, taps.count[d], 4):
            memcpy(row + lead + i, taps.fixed + d * taps.width + i, 16)
        for i in range(taps.count[d], pitch - lead, 4):
            memset(row + lead + i, 0, 16)


cdef int plan_fixed(Arena* arena, Fixed* fixed, const Taps* taps, const Py_ssize_t* starts, int shift,
                    bint rounds) except -1 nogil:
    """Split the weights into groups of limbs. Output d's first group begins at sample starts[d]."""
    cdef int dropped = choose_limbs(fixed, taps, shift, rounds)
    cdef Py_ssize_t d, i, widest = 1
    for d in range(taps.size):
        widest = max(widest, taps.first[d] - starts[d] + taps.count[d])
    fixed.groups = divide_up(widest, GROUP)
    cdef Py_ssize_t pitch = fixed.groups * GROUP, total = round_up(taps.size * pitch + taps.width + LANES, LANES)
    cdef int32_t* weights = <int32_t*>allocate(arena, total * 4)
    memset(weights, 0, total * 4)
    lay_out_rows(weights, pitch, taps[0], starts)

    # Adding half a limb's range to each limb, and flipping its top bit, makes every limb signed.
    cdef uint32_t halves = 0x808080 if LIMB_BITS == 8 else 0x8000
    cdef int left = max(-dropped, 0), right = max(dropped, 0)
    for i in range(total):
        weights[i] = <int32_t>(((<uint32_t>(weights[i] >> right) << left) + halves) ^ halves)
    cdef char[VECTOR_BYTES] by_limb
    cdef int32_t* row
    for i in range(VECTOR_BYTES):
        if GROUP == 4:
            by_limb[i] = i % 4 * 4 + i % 16 // 4
        else:  # two words, then two bytes twice
            by_limb[i] = i & 8 | 2 | (i & 1) << 2 if i & 4 else i & 9 | (i & 2) << 1
    for i in range(total // LANES):
        row = weights + i * LANES
        v_store(<char*>row, v_shuffle(v_load(<char*>row), v_load(by_limb)))
    fixed.weights = weights
    return 0


cdef inline void fetch(vec* taps, Fetch kind, int n, const Fetcher* source, Py_ssize_t group) noexcept nogil:
    """`n` vectors of groups; where those are words, then also each two of them as one vector of bytes."""
    cdef vec a, b, low, high, zero = v_set32(0)
    cdef char** rows
    cdef int i
    if kind == PACKED or kind == PAIRED:
        for i in range(n + n // 2 if kind == PAIRED else n):
            taps[i] = v_load_once(source.base + group * source.offset + i * VECTOR_BYTES)
    elif kind == WINDOWED:
        gather(taps, n, source.rows, group * source.offset, source.base, source.starts, source.windows)
    else:
        rows = source.rows + group * GROUP
        a, b = v_load(rows[0] + source.offset), v_load(rows[1] + source.offset)
        low, high = v_low8(a, b), v_high8(a, b)
        if GROUP == 2:
            taps[0], taps[1] = v_low8(low, zero), v_high8(low, zero)
            taps[2], taps[3] = v_low8(high, zero), v_high8(high, zero)
            taps[4], taps[5] = low, high
        else:
            a, b = v_load(rows[2] + source.offset), v_load(rows[3] + source.offset)
            taps[0], taps[1] = v_low16(low, v_low8(a, b)), v_high16(low, v_low8(a, b))
            taps[2], taps[3] = v_low16(high, v_high8(a, b)), v_high16(high, v_high8(a, b))
    if GROUP == 2 and (kind == PACKED or kind == WINDOWED):
        for i in range(n // 2):
            taps[n + i] = v_pack_u8(taps[2 * i], taps[2 * i + 1])


cdef inline vec limb_of(Fetch kind, const int32_t* weights, Py_ssize_t group, int limb, int limbs) noexcept nogil:
    if kind == WINDOWED:
        return v_load(<const char*>(weights + (group * limbs + limb) * LANES))
    return v_set32(weights[group * GROUP + limb])


cdef inline void sum_short(vec* sums, Fetch kind, int n, int limbs, int groups, const Fetcher* source,
                           const int32_t* weights, vec bias) noexcept nogil:
    """A few groups stay in registers, so each limb's sum can start from the higher limb's."""
    cdef vec[3][6] taps
    cdef vec weight
    cdef int group, limb, i
    for group in range(groups):
        fetch(taps[group], kind, n, source, group)
    for limb in range(limbs - 1, -1, -1):
        for i in range(n):
            sums[i] = bias if limb == limbs - 1 else v_shl32(sums[i], LIMB_BITS)
        for group in range(groups):
            weight = limb_of(kind, weights, group, limb, limbs)
            for i in range(n):
                sums[i] = v_dot(sums[i], taps[group][i], weight)


cdef inline void add_group(vec* totals, Fetch kind, int n, int limbs, Py_ssize_t group, const Fetcher* source,
                           const int32_t* weights) noexcept nogil:
    cdef vec[12] taps
    cdef vec weight
    cdef int limb, i
    fetch(taps, kind, n, source, group)
    for limb in range(limbs):
        weight = limb_of(kind, weights, group, limb, limbs)
        if GROUP == 2 and limb:
            for i in range(n, n + n // 2):
                totals[i] = v_dot16(totals[i], taps[i], weight)
        else:
            for i in range(n):
                totals[limb * n + i] = v_dot(totals[limb * n + i], taps[i], weight)


cdef inline void add_group_by_rows(vec* totals, int n, int limbs, Py_ssize_t group, const Fetcher* source,
                                   const int32_t* weights) noexcept nogil:
    """The same through windows, where the sums leave no registers for all the taps."""
    cdef vec[3] limb_weights
    cdef vec taps
    cdef int limb, i
    for limb in range(limbs):
        limb_weights[limb] = v_load_once(<const char*>(weights + (group * limbs + limb) * LANES))
    for i in range(n):
        gather(&taps, 1, source.rows + i, group * source.offset, source.base, source.starts, source.windows)
        for limb in range(limbs):
            totals[limb * n + i] = v_dot(totals[limb * n + i], taps, limb_weights[limb])


cdef inline void sum_limbs(vec* totals, Fetch kind, int n, int limbs, Py_ssize_t groups, const Fetcher* source,
                           const int32_t* weights, vec bias) noexcept nogil:
    """`n` sums for each limb."""
    cdef int limb, i
    cdef Py_ssize_t group
    for limb in range(MAX_LIMBS):
        for i in range(n):
            totals[limb * n + i] = bias if limb == limbs - 1 else v_set32(0)
    if kind == WINDOWED and n > 4:
        for group in range(groups):
            add_group_by_rows(totals, n, limbs, group, source, weights)
        return
    add_group(totals, kind, n, limbs, 0, source, weights)
    for group in range(1, groups):
        add_group(totals, kind, n, limbs, group, source, weights)


cdef inline void sum_fixed(vec* sums, Fetch kind, int n, int limbs, int unrolled, Py_ssize_t groups,
                           const Fetcher* source, const int32_t* weights, const Fixed* fixed) noexcept nogil:
    """`n` shifted sums, of limbs that are all of one width.

    `kind`, `n`, `limbs` and `unrolled` (1 to 3 groups, or 0 for any) are constants.
    """
    cdef vec[MAX_LIMBS * MOST_SUMS] totals
    cdef int i, limb
    if unrolled and GROUP == 4:
        sum_short(sums, kind, n, limbs, unrolled, source, weights, v_set32(fixed.bias))
    else:
        sum_limbs(totals, kind, n, limbs, unrolled if unrolled else groups, source, weights, v_set32(fixed.bias))
        for i in range(n):
            sums[i] = totals[(limbs - 1) * n + i]
            for limb in range(limbs - 2, -1, -1):
                sums[i] = v_add32(v_shl32(sums[i], LIMB_BITS), totals[limb * n + i])
    for i in range(n):
        sums[i] = v_sra32(sums[i], fixed.shift)


cdef inline void sum_words(vec* words, Fetch kind, int n, int limbs, int unrolled, Py_ssize_t groups,
                           const Fetcher* source, const int32_t* weights, const Fixed* fixed) noexcept nogil:
    """The `n` sums of `sum_fixed`, for any limbs, packed in twos."""
    cdef vec[MAX_LIMBS * MOST_SUMS] sums
    cdef int i
    if GROUP == 4 or limbs == 1:
        sum_fixed(sums, kind, n, limbs, unrolled, groups, source, weights, fixed)
        for i in range(n // 2):
            words[i] = v_pack_i16(sums[2 * i], sums[2 * i + 1])
        return
    sum_limbs(sums, kind, n, limbs, unrolled if unrolled else groups, source, weights, v_set32(0))
    for i in range(n // 2):
        words[i] = v_add16(v_pack_i16(v_sra32(sums[2 * i], 16), v_sra32(sums[2 * i + 1], 16)), sums[n + i])
        words[i] = v_scale16(words[i], v_set32(0x10001 << (31 - fixed.shift)))


cdef inline vec sum_bytes(Fetch kind, int limbs, int unrolled, Py_ssize_t groups, const Fetcher* source,
                          const int32_t* weights, const Fixed* fixed) noexcept nogil:
    """Four sums, packed into one vector."""
    cdef vec[2] words
    sum_words(words, kind, 4, limbs, unrolled, groups, source, weights, fixed)
    return v_pack_u8(words[0], words[1])


cdef inline void sum_four_rows(char** rows, Py_ssize_t element, int item_bytes, Fetch kind, int limbs,
                               int unrolled, Py_ssize_t groups, const Fetcher* source, const int32_t* weights,
                               const Fixed* fixed) noexcept nogil:
    """Stores a vector of elements in each row. Items wider than a byte come from weights of 16 bits."""
    cdef vec[4] sums
    cdef int i
    if limbs * LIMB_BITS > 16:
        v_store_quarters(rows, element, v_order_packed(sum_bytes(kind, limbs, unrolled, groups, source, weights,
                                                                 fixed)))
        return
    sum_fixed(sums, kind, 4, limbs, unrolled, groups, source, weights, fixed)
    if item_bytes == 4:
        for i in range(4):
            v_store(rows[i] + element * 4, sums[i])
    elif item_bytes == 2:
        for i in range(4):
            v_store_u16(rows[i] + element * 2, sums[i])
    else:
        v_store_quarters(rows, element, v_order_packed(pack_bytes(sums)))
