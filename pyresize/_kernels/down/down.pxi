# The vertical pass: each output row is a weighted sum of whole rows, whatever their channels. Rows shorter than
# a vector are in scratch memory, so only their stores need care.

cdef struct ByteSums:
    Fixed fixed
    uint32_t* blends  # if set: each output's pair_weights, or 0 if it is no blend of two rows

# The rows that two outputs read: those of the first alone, those of both, and those of the second alone.
cdef struct Overlap:
    const char** taps
    Py_ssize_t before, shared, after


cdef inline void store_within(char* row, Py_ssize_t offset, vec value, Py_ssize_t size) noexcept nogil:
    if size >= VECTOR_BYTES:
        v_store(row + offset, value)
    else:
        v_store_part(row, value, size)


cdef inline char* ring_row(const DownRows* rows, Py_ssize_t position) noexcept nogil:
    return rows.ring[position & rows.mask] + rows.offset


cdef inline void blend_bytes(char* result, Py_ssize_t size, char** taps, const int32_t* weights, Fixed fixed,
                             int limbs, int unrolled, Py_ssize_t groups) noexcept nogil:
    cdef char* near_taps[3 * GROUP]
    cdef int32_t[3 * GROUP] near_weights
    cdef Fetcher source = Fetcher(taps, NULL, 0, NULL, 0)
    cdef int i
    for i in range(unrolled * GROUP):  # copies that the stores cannot alias stay in registers
        near_taps[i], near_weights[i] = taps[i], weights[i]
    if unrolled:
        source.rows, weights = near_taps, near_weights
    while source.offset + VECTOR_BYTES < size:
        v_store(result + source.offset, sum_bytes(ROWS, limbs, unrolled, groups, &source, weights, &fixed))
        source.offset += VECTOR_BYTES
    source.offset = max(size - VECTOR_BYTES, 0)
    store_within(result, source.offset, sum_bytes(ROWS, limbs, unrolled, groups, &source, weights, &fixed), size)


cdef inline void blend_two(char* result, Py_ssize_t size, const char* upper, const char* lower,
                           uint32_t weights) noexcept nogil:
    cdef vec top = v_set32(<int32_t>((weights >> 16) * 0x10001U))
    cdef vec rest = v_set32(<int32_t>((weights & 0xffff) * 0x10001U))
    cdef vec a, b
    cdef Py_ssize_t at, offset = 0
    while offset < size:
        at = inside(offset, VECTOR_BYTES, size)
        a, b = v_load(upper + at), v_load(lower + at)
        store_within(result, at, v_pack_u8(pair_blend(v_low8(a, b), top, rest), pair_blend(v_high8(a, b), top, rest)),
                     size)
        offset += VECTOR_BYTES


cdef int plan_blends(Arena* arena, ByteSums* sums, Taps taps) except -1 nogil:
    cdef int32_t first, second
    cdef uint32_t* blends
    cdef Py_ssize_t d
    sums.blends = NULL
    if not 2 <= taps.width <= 3:
        return 0
    blends = sums.blends = <uint32_t*>allocate(arena, taps.size * sizeof(uint32_t))
    for d in range(taps.size):
        first, second = taps.fixed[d * taps.width], taps.fixed[d * taps.width + 1]
        blends[d] = pair_weights(second, taps.fraction_bits) * (
            is_blend(first, second, taps.fraction_bits) & (taps.count[d] <= 2)
        )
    return 0


cdef inline void down_bytes_with(const Down* down, const DownRows* rows, int limbs) noexcept nogil:
    cdef const Fixed* fixed = &(<const ByteSums*>down.table).fixed
    cdef const uint32_t* blends = (<const ByteSums*>down.table).blends
    cdef char** taps = <char**>rows.scratch
    cdef Py_ssize_t d, k, groups
    cdef const int32_t* weights
    cdef int row
    for row in range(rows.count):
        d = rows.start + row
        if blends != NULL and blends[d]:
            blend_two(rows.result[row], rows.elements, ring_row(rows, down.position[d]),
                      ring_row(rows, down.position[d] + down.count[d] - 1), blends[d])
            continue
        groups = divide_up(down.count[d], GROUP)
        for k in range(groups * GROUP):
            taps[k] = ring_row(rows, down.position[d] + min(k, down.count[d] - 1))
        weights = fixed.weights + d * fixed.groups * GROUP
        if groups == 1:
            blend_bytes(rows.result[row], rows.elements, taps, weights, fixed[0], limbs, 1, 1)
        elif groups == 2:
            blend_bytes(rows.result[row], rows.elements, taps, weights, fixed[0], limbs, 2, 2)
        elif groups == 3:
            blend_bytes(rows.result[row], rows.elements, taps, weights, fixed[0], limbs, 3, 3)
        else:
            blend_bytes(rows.result[row], rows.elements, taps, weights, fixed[0], limbs, 0, groups)


cdef void down_bytes(const Down* down, const DownRows* rows) noexcept nogil:
    cdef int limbs = (<const ByteSums*>down.table).fixed.limbs
    if limbs == 1:
        down_bytes_with(down, rows, 1)
    elif limbs == MAX_LIMBS or MAX_LIMBS == 2:
        down_bytes_with(down, rows, MAX_LIMBS)
    else:
        down_bytes_with(down, rows, 2)


cdef inline void blend_wide(char* result, Py_ssize_t size, char** taps, const int32_t* weights, int shift, int unrolled,
                            Py_ssize_t count) noexcept nogil:
    cdef char* near_taps[4]
    cdef int32_t[4] near_weights
    cdef Py_ssize_t k, at, offset = 0
    cdef vec[4] sums
    cdef int i
    for i in range(unrolled):
        near_taps[i], near_weights[i] = taps[i], weights[i]
    if unrolled:
        taps, weights = near_taps, near_weights
    while offset < size:
        at = inside(offset, VECTOR_BYTES, size)
        for i in range(4):
            sums[i] = v_set32(1 << (shift - 1))
        for k in range(count):
            for i in range(4):
                sums[i] = v_add32(sums[i], v_mul32(v_load(taps[k] + at * 4 + i * VECTOR_BYTES), v_set32(weights[k])))
        for i in range(4):
            sums[i] = v_sra32(sums[i], shift)
        store_within(result, at, v_order_packed(pack_bytes(sums)), size)
        offset += VECTOR_BYTES


cdef void down_wide(const Down* down, const DownRows* rows) noexcept nogil:
    cdef const Fixed* fixed = <const Fixed*>down.table
    cdef char** taps = <char**>rows.scratch
    cdef Py_ssize_t d, k, count
    cdef int row
    for row in range(rows.count):
        d = rows.start + row
        count = down.count[d]
        for k in range(count):
            taps[k] = ring_row(rows, down.position[d] + k)
        if count == 4:
            blend_wide(rows.result[row], rows.elements, taps, fixed.weights + d * down.width, fixed.shift, 4, 4)
        else:
            blend_wide(rows.result[row], rows.elements, taps, fixed.weights + d * down.width, fixed.shift, 0, count)


cdef void down_halves(const Down* down, const DownRows* rows) noexcept nogil:
    cdef const int32_t* weights
    cdef const char* upper
    cdef const char* lower
    cdef char* result
    cdef Py_ssize_t d, offset, at, size = rows.elements
    cdef vec[2] sums
    cdef vec upper_weight, lower_weight
    cdef int row, i
    for row in range(rows.count):
        d, result = rows.start + row, rows.result[row]
        weights = (<const Fixed*>down.table).weights + d * down.width
        upper, lower = ring_row(rows, down.position[d]), ring_row(rows, down.position[d] + down.count[d] - 1)
        upper_weight = v_set32(weights[0] * 0x10001)
        lower_weight = v_set32(weights[1] * 0x10001 if down.count[d] > 1 else 0)
        offset = 0
        while offset < size:
            at = inside(offset, VECTOR_BYTES, size)
            for i in range(2):
                sums[i] = v_add16(v_mulhi16(v_load(upper + at * 2 + i * VECTOR_BYTES), upper_weight),
                                  v_mulhi16(v_load(lower + at * 2 + i * VECTOR_BYTES), lower_weight))
                sums[i] = v_scale16(sums[i], v_set32(0x20002000))  # a quarter
            store_within(result, at, v_order_halves(v_pack_u8(sums[0], sums[1])), size)
            offset += VECTOR_BYTES


cdef inline void store_sums(char* result, const vec* sums, int n, int dtype, bint ties_away, real _type) noexcept nogil:
    cdef int i
    if real is any_f64 and dtype == PYRESIZE_FLOAT32:
        for i in range(n):
            v_store_f32(result + i * VECTOR_BYTES // 2, sums[i])
    else:
        store_lanes(result, sums, n, dtype, ties_away)


cdef inline void prefetch(size_t address, int size) noexcept nogil:
    cdef int i
    for i in range(0, size, 64):
        v_prefetch(address + i)


cdef inline void blend_real(char* result, const DownRows* rows, const Py_ssize_t* positions, const real* weights,
                            int unrolled, Py_ssize_t count, int given, int wanted, bint ties_away,
                            const Down* far) noexcept nogil:
    """`unrolled` is `count` as a constant, or 0. `far` says what to prefetch, or is NULL."""
    cdef Py_ssize_t[4] near_addresses  # copies that the stores cannot alias stay in registers
    cdef real[4] near_weights
    cdef Py_ssize_t* addresses = <Py_ssize_t*>rows.scratch
    cdef size_t[4] columns
    cdef char[VECTOR_BYTES] spare
    cdef vec[4] sums
    cdef Py_ssize_t k, x = 0, size = rows.elements, lanes = VECTOR_BYTES // sizeof(real), result_item = size_of(wanted)
    for k in range(unrolled):
        near_addresses[k], near_weights[k] = <Py_ssize_t>ring_row(rows, positions[k]), weights[k]
    if unrolled:
        addresses, weights = near_addresses, near_weights
    if not unrolled:
        for k in range(count):
            addresses[k] = <Py_ssize_t>ring_row(rows, positions[k])
    while x + 4 * lanes <= size:
        for k in range(4):
            columns[k] = (x + k * lanes) * size_of(given)
        if far:
            for k in range(count - min(count, far.fresh_rows), count):
                prefetch(addresses[k] + far.fresh_offset + columns[0], 4 * lanes * size_of(given))
            if far.writes_far:
                prefetch(<size_t>result + x * result_item + 4096, 4 * VECTOR_BYTES)
        sum_real(sums, 4, columns, addresses, weights, count, given)
        store_sums(result + x * result_item, sums, 4, wanted, ties_away, <real>0)
        x += 4 * lanes
    while x < size:
        x = inside(x, lanes, size)
        columns[0] = x * size_of(given)
        sum_real(sums, 1, columns, addresses, weights, count, given)
        if size >= lanes:
            store_sums(result + x * result_item, sums, 1, wanted, ties_away, <real>0)
        else:
            store_sums(spare, sums, 1, wanted, ties_away, <real>0)
            copy_short(result, spare, size * result_item)
        x += lanes


cdef inline void blend_together(char** results, int n, const DownRows* rows, const Py_ssize_t* positions,
                                const real* weights, int count, int dtype, bint writes_far) noexcept nogil:
    """`n` outputs that weigh the same `count` rows, which are read once. Both numbers are constants."""
    cdef char* near_results[4]
    cdef size_t[4] sources
    cdef real[8] near_weights
    cdef vec[4] taps
    cdef vec total
    cdef Py_ssize_t at = 0, size = rows.elements * size_of(dtype), step = VECTOR_BYTES // sizeof(real) * size_of(dtype)
    cdef Py_ssize_t ahead = 1024 if size >= 4096 else 2 * n * (results[1] - results[0])
    cdef int i, k
    for k in range(count):
        sources[k] = <size_t>ring_row(rows, positions[k])
    for i in range(n):
        near_results[i] = results[i]
    for i in range(n * count):
        near_weights[i] = weights[i]
    while at < size:
        at = min(at, size - step)
        for k in range(count):
            taps[k] = load_real(sources[k] + at, dtype, <real>0)
        for i in range(n):
            total = v_mul_real(taps[0], v_set_real(near_weights[i * count]), <real>0)
            for k in range(1, count):
                total = v_add_real(total, v_mul_real(taps[k], v_set_real(near_weights[i * count + k]), <real>0),
                                   <real>0)
            if writes_far:
                v_prefetch(<size_t>near_results[i] + at + ahead)
            store_sums(near_results[i] + at, &total, 1, dtype, False, <real>0)
        at += step


cdef inline bint reads_alike(const Terms* terms, Py_ssize_t d, int n, int count) noexcept nogil:
    """Whether `n` outputs from d on have the same `count` samples."""
    cdef const Py_ssize_t* positions = terms.offsets + terms.begin[d]
    cdef int i
    for i in range(1, n + 1):
        if terms.begin[d + i] != terms.begin[d] + i * count:
            return False
    for i in range(count, n * count):
        if positions[i] != positions[i - count]:
            return False
    return True


cdef inline int blend_alike(const Down* down, const Terms* terms, const DownRows* rows, int row, int dtype,
                            real _type) noexcept nogil:
    """Enlarging makes several outputs from the same rows. Returns how many it has made, from `row` on."""
    cdef Py_ssize_t d = rows.start + row
    cdef const real* weights = <const real*>terms.weights + terms.begin[d]
    cdef const Py_ssize_t* positions = terms.offsets + terms.begin[d]
    if row + 4 <= rows.count and reads_alike(terms, d, 4, 2):
        blend_together(rows.result + row, 4, rows, positions, weights, 2, dtype, down.writes_far)
        return 4
    if row + 2 <= rows.count and reads_alike(terms, d, 2, 2):
        blend_together(rows.result + row, 2, rows, positions, weights, 2, dtype, down.writes_far)
        return 2
    if row + 2 <= rows.count and reads_alike(terms, d, 2, 4):
        blend_together(rows.result + row, 2, rows, positions, weights, 4, dtype, down.writes_far)
        return 2
    return 0


cdef inline void add_overlap(vec* sums, int n, const char** taps, const real* weights, const real* more_weights,
                             Py_ssize_t count, Py_ssize_t offset, int given, int outputs) noexcept nogil:
    """Adds `count` rows to the `n` sums of one output, or of two."""
    cdef vec weight, more, value
    cdef Py_ssize_t k, step = VECTOR_BYTES // sizeof(real) * size_of(given)
    cdef int i
    for k in range(count):
        weight, more = v_set_real(weights[k]), v_set_real(more_weights[k] if outputs == 2 else <real>0)
        for i in range(n):
            value = load_real(<size_t>taps[k] + offset + i * step, given, <real>0)
            sums[i] = v_add_real(sums[i], v_mul_real(value, weight, <real>0), <real>0)
            if outputs == 2:
                sums[n + i] = v_add_real(sums[n + i], v_mul_real(value, more, <real>0), <real>0)


cdef inline void sum_overlap(char** results, Overlap overlap, const real* weights, Py_ssize_t x, int n, int given,
                             int wanted, bint ties_away) noexcept nogil:
    cdef Py_ssize_t offset = x * size_of(given), first_count = overlap.before + overlap.shared
    cdef const real* more_weights = weights + first_count
    cdef real zero = 0
    cdef vec[8] sums
    cdef int i
    for i in range(2 * n):
        sums[i] = v_set_real(<real>-zero)  # adding to it changes nothing
    add_overlap(sums, n, overlap.taps, weights, weights, overlap.before, offset, given, 1)
    add_overlap(sums, n, overlap.taps + overlap.before, weights + overlap.before, more_weights, overlap.shared, offset,
                given, 2)
    add_overlap(sums + n, n, overlap.taps + first_count, more_weights + overlap.shared, weights, overlap.after, offset,
                given, 1)
    for i in range(2):
        store_sums(results[i] + x * size_of(wanted), sums + i * n, n, wanted, ties_away, zero)


cdef inline int blend_overlapping(const Down* down, const Terms* terms, const DownRows* rows, int row, int given,
                                  int wanted, real _type) noexcept nogil:
    """Two outputs whose long windows overlap read those rows once. Returns how many it has made."""
    cdef const Py_ssize_t* begin = terms.begin + rows.start + row
    cdef Py_ssize_t k, x = 0, size = rows.elements, lanes = VECTOR_BYTES // sizeof(real)
    if row + 1 == rows.count or size < lanes or min(begin[1] - begin[0], begin[2] - begin[1]) < LONG_TAPS:
        return 0
    cdef Range first = Range(terms.offsets[begin[0]], terms.offsets[begin[1] - 1] + 1)
    cdef Range second = Range(terms.offsets[begin[1]], terms.offsets[begin[2] - 1] + 1)
    cdef Overlap overlap = Overlap(<const char**>rows.scratch, second.start - first.start, first.stop - second.start,
                                   second.stop - first.stop)
    if min(overlap.before, overlap.shared, overlap.after) < 0 or (
        overlap.before + 2 * overlap.shared + overlap.after != begin[2] - begin[0]  # some weights are 0
    ):
        return 0
    for k in range(second.stop - first.start):
        overlap.taps[k] = ring_row(rows, first.start + k)
    cdef const real* weights = <const real*>terms.weights + begin[0]
    while x + 4 * lanes <= size:
        sum_overlap(rows.result + row, overlap, weights, x, 4, given, wanted, down.ties_away)
        x += 4 * lanes
    while x < size:
        sum_overlap(rows.result + row, overlap, weights, min(x, size - lanes), 1, given, wanted, down.ties_away)
        x += lanes
    return 2


cdef inline void down_real(const Down* down, DownRows rows, int given, int wanted, real _type) noexcept nogil:
    cdef Terms terms = (<const Terms*>down.table)[0]
    cdef Py_ssize_t begin, count, end
    cdef const real* weights
    cdef const Py_ssize_t* positions
    cdef char* result
    cdef bint ties_away = down.ties_away, is_far = down.fresh_rows or down.writes_far
    cdef bint may_share = given == wanted and not is_narrow(given) and rows.elements * sizeof(real) >= VECTOR_BYTES
    cdef int row = 0, made
    while row < rows.count:
        made = blend_alike(down, &terms, &rows, row, given, _type) if may_share else 0
        if HAS_VECTORS and not made and down.width >= LONG_TAPS and not down.fresh_rows:
            made = blend_overlapping(down, &terms, &rows, row, given, wanted, _type)
        if made:
            row += made
            continue
        begin, end = terms.begin[rows.start + row], terms.begin[rows.start + row + 1]
        count, weights = end - begin, <const real*>terms.weights + begin
        result, positions = rows.result[row], terms.offsets + begin
        if is_far and not is_narrow(given):
            blend_real(result, &rows, positions, weights, 0, count, given, wanted, ties_away, down)
        elif count == 2:
            blend_real(result, &rows, positions, weights, 2, 2, given, wanted, ties_away, NULL)
        elif count == 4 and not is_narrow(given):
            blend_real(result, &rows, positions, weights, 4, 4, given, wanted, ties_away, NULL)
        else:
            blend_real(result, &rows, positions, weights, 0, count, given, wanted, ties_away, NULL)
        row += 1


cdef void down_from_narrow(const Down* down, const DownRows* rows) noexcept nogil:
    if down.from_dtype == PYRESIZE_UINT8:
        down_real(down, rows[0], PYRESIZE_UINT8, down.to_dtype, <any_f32>0)
    elif down.from_dtype == PYRESIZE_INT8:
        down_real(down, rows[0], PYRESIZE_INT8, down.to_dtype, <any_f32>0)
    elif down.from_dtype == PYRESIZE_UINT16:
        down_real(down, rows[0], PYRESIZE_UINT16, down.to_dtype, <any_f32>0)
    elif down.from_dtype == PYRESIZE_INT16:
        down_real(down, rows[0], PYRESIZE_INT16, down.to_dtype, <any_f32>0)
    elif down.from_dtype == PYRESIZE_FLOAT16:
        down_real(down, rows[0], PYRESIZE_FLOAT16, down.to_dtype, <any_f32>0)
    else:
        down_real(down, rows[0], PYRESIZE_BFLOAT16, down.to_dtype, <any_f32>0)


cdef void down_single(const Down* down, const DownRows* rows) noexcept nogil:
    if down.from_dtype != PYRESIZE_FLOAT32:
        down_from_narrow(down, rows)
    elif down.to_dtype == PYRESIZE_FLOAT32:
        down_real(down, rows[0], PYRESIZE_FLOAT32, PYRESIZE_FLOAT32, <any_f32>0)
    elif down.to_dtype == PYRESIZE_UINT8:
        down_real(down, rows[0], PYRESIZE_FLOAT32, PYRESIZE_UINT8, <any_f32>0)
    elif HAS_VECTORS and down.to_dtype == PYRESIZE_UINT16:
        down_real(down, rows[0], PYRESIZE_FLOAT32, PYRESIZE_UINT16, <any_f32>0)
    elif HAS_VECTORS and down.to_dtype == PYRESIZE_INT16:
        down_real(down, rows[0], PYRESIZE_FLOAT32, PYRESIZE_INT16, <any_f32>0)
    else:
        down_real(down, rows[0], PYRESIZE_FLOAT32, down.to_dtype, <any_f32>0)


cdef void down_double(const Down* down, const DownRows* rows) noexcept nogil:
    cdef int wanted = PYRESIZE_FLOAT32 if down.to_dtype == PYRESIZE_FLOAT32 else PYRESIZE_FLOAT64
    if down.from_dtype == PYRESIZE_FLOAT32:
        down_real(down, rows[0], PYRESIZE_FLOAT32, wanted, <any_f64>0)
    else:
        down_real(down, rows[0], PYRESIZE_FLOAT64, wanted, <any_f64>0)


cdef int plan_down(Memory* memory, Down* down, const Taps* taps, Arithmetic arithmetic,
                   int earlier_bits) except -1 nogil:
    """`down` has its positions. `earlier_bits` is the fraction that FIXED_WIDE's first pass left in the rows."""
    down.width = taps.width
    down.scratch_bytes = (2 * taps.width + GROUP) * sizeof(char*)
    down.table = allocate(memory.kept, max(sizeof(Terms), sizeof(ByteSums)))
    if arithmetic == SINGLE:
        down.run, down.from_dtype, down.to_dtype = down_single, PYRESIZE_FLOAT32, PYRESIZE_FLOAT32
        return plan_terms(memory.kept, <Terms*>down.table, taps, down.position, 1, <any_f32>0)
    if arithmetic == DOUBLE:
        down.run, down.from_dtype, down.to_dtype = down_double, PYRESIZE_FLOAT64, PYRESIZE_FLOAT64
        return plan_terms(memory.kept, <Terms*>down.table, taps, down.position, 1, <any_f64>0)
    if arithmetic == FIXED_BYTES:
        down.run = down_bytes
        plan_blends(memory.kept, <ByteSums*>down.table, taps[0])
        return plan_fixed(memory.kept, &(<ByteSums*>down.table).fixed, taps, taps.first, taps.fraction_bits, True)
    cdef Fixed* fixed = <Fixed*>down.table
    down.run = down_wide if arithmetic == FIXED_WIDE else down_halves
    fixed.shift = earlier_bits + taps.fraction_bits
    fixed.weights = <int32_t*>allocate(memory.kept, taps.size * taps.width * 4)
    memcpy(fixed.weights, taps.fixed, taps.size * taps.width * 4)
    return 0
