# The label with the most weight, and the lowest of those that tie. Most windows hold one label, which one look at a
# row of flags shows; most others have a majority; the rest are counted in a hash table the size of the window.

ctypedef fused label_type:
    any_u8
    any_u16
    any_u32
    any_u64

cdef double TIE = 1e-9  # scores this close, relatively, differ by rounding alone
cdef double NO_WEIGHT = 1e-12  # what rounding leaves of a weight of 0


cdef inline label_type label_at(const char* row, Py_ssize_t offset, label_type _type) noexcept nogil:
    return (<const label_type*>(row + offset))[0]


cdef inline uint64_t rank_of(const Ballot* ballot, uint64_t label) noexcept nogil:
    """A number that orders labels as their values do."""
    cdef uint64_t value = 0
    cdef int i
    for i in range(ballot.item_bytes if ballot.swapped else 0):
        value = value << 8 | label >> 8 * i & 255
    return (value if ballot.swapped else label) ^ ballot.sign


cdef uint64_t elect(const Ballot* ballot, Slot** used, Py_ssize_t count) noexcept nogil:
    """Frees the slots."""
    cdef uint64_t winner = ballot.nodata
    cdef double most = 0
    cdef bint is_found = False
    cdef Py_ssize_t i
    for i in range(count):
        if ballot.has_nodata and used[i].label == ballot.nodata:
            used[i].score = 0
        most = max(most, used[i].score)
    most = max(most * (1 - TIE), NO_WEIGHT)
    for i in range(count):
        if used[i].score >= most and (not is_found or rank_of(ballot, used[i].label) < rank_of(ballot, winner)):
            winner, is_found = used[i].label, True
        used[i].score = 0
    return winner


cdef label_type count_votes(const Ballot* ballot, const WeightedRows* rows, Py_ssize_t d, Slot* slots,
                            label_type _type) noexcept nogil:
    cdef const double* weights = ballot.weights + d * ballot.width
    cdef uint64_t label, place, mask = (<uint64_t>1 << ballot.slot_bits) - 1
    cdef Slot** used = <Slot**>(slots + mask + 1)
    cdef Py_ssize_t r, k, count = 0
    cdef double weight
    for r in range(rows.count):
        for k in range(ballot.count[d]):
            label = label_at(rows.rows[r], (ballot.first[d] + k) * ballot.source_step, _type)
            place, weight = label * 0x9E3779B97F4A7C15ULL >> 32 & mask, rows.weights[r] * weights[k]
            while slots[place].score != 0 and slots[place].label != label:
                place = (place + 1) & mask
            used[count] = &slots[place]
            count += (slots[place].score == 0) & (weight > 0)
            slots[place] = Slot(label, slots[place].score + max(weight, 0))
    return <label_type>elect(ballot, used, count)


cdef inline label_type contested(const Ballot* ballot, const WeightedRows* rows, Py_ssize_t height, Py_ssize_t d,
                                 Py_ssize_t width, Slot* slots, label_type one) noexcept nogil:
    """`one` is a label of the window. If it has a majority, or meets only one other, no table is needed."""
    cdef const double* weights = ballot.weights + d * ballot.width
    cdef Py_ssize_t r, k, step = ballot.source_step, at = ballot.first[d] * step
    cdef label_type label, any_bits = 0, all_bits = <label_type>-1, other
    cdef double[2] factors = [0, 1]  # a comparison would become a branch, which cannot be predicted
    cdef double score = 0, line
    for r in range(height):
        line = 0
        for k in range(width):
            label = label_at(rows.rows[r], at + k * step, one) ^ one
            line += weights[k] * factors[label == 0]
            any_bits, all_bits = any_bits | label, all_bits & (label | <label_type>-<label_type>(label == 0))
        score += line * rows.weights[r]
    other = one ^ any_bits
    if ((any_bits != all_bits) & (score <= 0.5 + TIE)
            or ballot.has_nodata and (one == ballot.nodata or other == ballot.nodata)):
        return count_votes(ballot, rows, d, slots, one)
    if fabs(score - 0.5) > TIE / 4:
        return one if score > 0.5 else other
    return one if rank_of(ballot, one) < rank_of(ballot, other) else other


cdef inline void flag_changes(uint8_t* flags, const WeightedRows* rows, Py_ssize_t size, Py_ssize_t step,
                              label_type _type) noexcept nogil:
    """Bit 0: the column's rows differ. Bit 1: the first row differs from the column before."""
    cdef const char* top = rows.rows[0]
    cdef const char* row
    cdef Py_ssize_t r, x
    flags[0] = 0
    for x in range(1, size):
        flags[x] = 2 * (label_at(top, x * step, _type) != label_at(top, (x - 1) * step, _type))
    for r in range(1, rows.count):
        row = rows.rows[r]
        for x in range(size):
            flags[x] |= label_at(row, x * step, _type) != label_at(top, x * step, _type)


cdef inline bint has_change(const uint8_t* flags, Py_ssize_t count) noexcept nogil:
    cdef uint64_t word = (<const any_u64*>flags)[0] & ~<uint64_t>2
    while count > 8 and word == 0:
        flags, count = flags + 8, count - 8
        word = (<const any_u64*>flags)[0]
    return word << (64 - 8 * min(count, 8)) != 0


cdef Py_ssize_t vote_for_heaviest(Ballot ballot, const char* row, const uint8_t* flags, char* result,
                                  int32_t* contests, label_type _type) noexcept nogil:
    """Gives each output its heaviest sample's label, and lists those whose windows hold another too."""
    cdef Py_ssize_t d, count = 0
    for d in range(ballot.size):
        (<label_type*>(result + d * ballot.result_step))[0] = label_at(row, ballot.heaviest[d], _type)
        contests[count] = <int32_t>d
        count += has_change(flags + ballot.first[d], ballot.count[d])
    return count


cdef inline void vote_by_weight(const Ballot* ballot, const WeightedRows* rows, char* result, Slot* slots,
                                int32_t* contests, label_type _type) noexcept nogil:
    cdef uint8_t* flags = <uint8_t*>(contests + ballot.size)
    cdef Py_ssize_t i, d, heaviest = 0
    cdef label_type* label
    if ballot.source_step == sizeof(label_type):
        flag_changes(flags, rows, ballot.source_size, sizeof(label_type), _type)
    else:
        flag_changes(flags, rows, ballot.source_size, ballot.source_step, _type)
    for i in range(rows.count):
        heaviest = i if rows.weights[i] > rows.weights[heaviest] else heaviest
    for i in range(vote_for_heaviest(ballot[0], rows.rows[heaviest], flags, result, contests, _type)):
        d = contests[i]
        label = <label_type*>(result + d * ballot.result_step)
        if ballot.count[d] == 2 and rows.count == 2:
            label[0] = contested(ballot, rows, 2, d, 2, slots, label[0])
        elif ballot.count[d] == 2 and rows.count == 4:
            label[0] = contested(ballot, rows, 4, d, 2, slots, label[0])
        else:
            label[0] = contested(ballot, rows, rows.count, d, ballot.count[d], slots, label[0])


cdef inline void split_pairs(label_type* pairs, const label_type* row, Py_ssize_t size, Py_ssize_t step,
                             label_type sign) noexcept nogil:
    cdef Py_ssize_t d
    for d in range(size):
        pairs[d], pairs[PAIRS_AT_ONCE + d] = row[d * step] ^ sign, row[d * step + 1] ^ sign


cdef inline label_type votes_for(const label_type* samples, int i, int n, label_type nodata,
                                 label_type has_nodata) noexcept nogil:
    """Of sample `i` and those after it. Where a label first comes, these are all its votes."""
    cdef label_type label = samples[i * PAIRS_AT_ONCE], votes = 1
    cdef int j
    for j in range(i + 1, n):
        votes += label == samples[j * PAIRS_AT_ONCE]
    return <label_type>(votes & ~has_nodata) if label == nodata else votes


cdef inline void count_equal_votes(label_type* result, const label_type* samples, int n, Py_ssize_t size,
                                   label_type sign, label_type nodata, label_type has_nodata) noexcept nogil:
    """`n` is 4 or 8. The counts are spelled out, as compilers would not unroll them, and so not vectorise."""
    cdef label_type[8] votes
    cdef label_type winner, most, label
    cdef Py_ssize_t d
    cdef int i
    for d in range(size):
        votes[0] = votes_for(samples + d, 0, n, nodata, has_nodata)
        votes[1] = votes_for(samples + d, 1, n, nodata, has_nodata)
        votes[2] = votes_for(samples + d, 2, n, nodata, has_nodata)
        votes[3] = votes_for(samples + d, 3, n, nodata, has_nodata)
        if n == 8:
            votes[4] = votes_for(samples + d, 4, n, nodata, has_nodata)
            votes[5] = votes_for(samples + d, 5, n, nodata, has_nodata)
            votes[6] = votes_for(samples + d, 6, n, nodata, has_nodata)
            votes[7] = votes_for(samples + d, 7, n, nodata, has_nodata)
        winner, most = <label_type>-1, 0
        for i in range(n):
            most = max(most, votes[i])
        for i in range(n):
            label = samples[i * PAIRS_AT_ONCE + d] | <label_type>-<label_type>(votes[i] != most)
            winner = min(winner, label)
        result[d] = winner ^ sign


cdef inline void vote_in_pairs(const Ballot* ballot, const WeightedRows* rows, label_type* result) noexcept nogil:
    """Four or eight samples of equal weight, for whole vectors of outputs at a time."""
    cdef label_type[8 * PAIRS_AT_ONCE] samples
    cdef label_type sign = <label_type>ballot.sign, nodata = <label_type>(ballot.nodata ^ ballot.sign)
    cdef label_type has_nodata = <label_type>-ballot.has_nodata
    cdef label_type* pairs
    cdef const label_type* row
    cdef Py_ssize_t r, start = 0, size
    while start < ballot.size:
        size = min(ballot.size - start, PAIRS_AT_ONCE)
        for r in range(rows.count):
            pairs, row = &samples[2 * r * PAIRS_AT_ONCE], <const label_type*>rows.rows[r] + ballot.first[start]
            if rows.ahead:
                prefetch(<size_t>row + rows.ahead, <int>(size * min(ballot.pair_step, 8) * sizeof(label_type)))
            if ballot.pair_step == 2:
                split_pairs(pairs, row, size, 2, sign)
            elif ballot.pair_step == 4:
                split_pairs(pairs, row, size, 4, sign)
            else:
                split_pairs(pairs, row, size, ballot.pair_step, sign)
        if rows.count == 2 and not has_nodata:
            count_equal_votes(result + start, &samples[0], 4, size, sign, nodata, <label_type>0)
        elif rows.count == 2:
            count_equal_votes(result + start, &samples[0], 4, size, sign, nodata, has_nodata)
        else:
            count_equal_votes(result + start, &samples[0], 8, size, sign, nodata, has_nodata)
        start += size


cdef void vote_row(const Ballot* ballot, const WeightedRows* rows, char* result, Slot* slots, char* scratch,
                   label_type _type) noexcept nogil:
    cdef bint are_equal = ballot.pair_step and rows.count in (2, 4)
    cdef Py_ssize_t r
    for r in range(rows.count if are_equal else 0):
        are_equal &= rows.weights[r] == rows.weights[0]
    if are_equal:
        vote_in_pairs(ballot, rows, <label_type*>result)
    else:
        vote_by_weight(ballot, rows, result, slots, <int32_t*>scratch, _type)


cdef void vote(const Ballot* ballot, const WeightedRows* rows, char* result, Slot* slots, char* scratch) noexcept nogil:
    if ballot.item_bytes == 1:
        vote_row(ballot, rows, result, slots, scratch, <any_u8>0)
    elif ballot.item_bytes == 2:
        vote_row(ballot, rows, result, slots, scratch, <any_u16>0)
    elif ballot.item_bytes == 4:
        vote_row(ballot, rows, result, slots, scratch, <any_u32>0)
    else:
        vote_row(ballot, rows, result, slots, scratch, <any_u64>0)
