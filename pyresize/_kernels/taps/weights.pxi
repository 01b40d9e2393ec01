# The loops over whole tables of taps. Data loaders see a new shape on every call, so these need the wide vectors too.

cdef enum:
    TAPS_AT_ONCE = 1024
    FAR = 1000  # a distance at which every filter is 0

cdef extern from *:
    const double SHORTEST_CELL "1e-9"
    const double WHOLE_SHIFT "6755399441055744.0"  # adding it leaves a whole number in the low bits
    const int64_t WHOLE_SHIFT_BITS "0x4338000000000000LL"


cdef inline Py_ssize_t vector_floor(double value) noexcept nogil:
    """For magnitudes below 2**51. Few CPUs convert vectors of 64 bits, so this reads the bits of a sum."""
    cdef double shifted = value + WHOLE_SHIFT
    return (<int64_t*>&shifted)[0] - WHOLE_SHIFT_BITS - (1 if shifted - WHOLE_SHIFT > value else 0)


cdef inline double vector_real(Py_ssize_t index) noexcept nogil:
    """The other way."""
    cdef int64_t bits = index + WHOLE_SHIFT_BITS
    return (<double*>&bits)[0] - WHOLE_SHIFT


cdef void round_to_single(double* values, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        values[i] = <float>values[i]


cdef void space_evenly(double* places, int count, double first, double step, double shift, bint single) noexcept nogil:
    cdef int d
    for d in range(count):
        places[d] = (first + d) * step + shift
    if single:
        round_to_single(places, count)


cdef void divide_places(double* places, int count, double divisor, double shift) noexcept nogil:
    cdef int d
    for d in range(count):
        places[d] = places[d] / divisor + shift


cdef void shift_places(double* places, Py_ssize_t count, double shift, bint rounds_up) noexcept nogil:
    cdef Py_ssize_t d
    for d in range(count):
        places[d] = ceil_real(places[d] + shift) if rounds_up else places[d] + shift


cdef void place_from(Taps* table, const double* places, double shift, Py_ssize_t before) noexcept nogil:
    cdef Taps taps = table[0]
    cdef Py_ssize_t d
    for d in range(taps.size):
        taps.first[d], taps.count[d] = vector_floor(places[d] - shift) - before, <int32_t>taps.width


cdef void place_nearest(Taps* table, const double* places) noexcept nogil:
    cdef Taps taps = table[0]
    cdef Py_ssize_t d
    for d in range(taps.size):
        set_window(&taps, d, vector_floor(places[d]), 0)


cdef void place_around(Taps* table, const double* centres, double reach) noexcept nogil:
    cdef Taps taps = table[0]
    cdef Py_ssize_t d
    for d in range(taps.size):
        set_window(&taps, d, vector_floor(centres[d] - reach + 0.5), vector_floor(centres[d] + reach + 0.5))


cdef void place_cells(Taps* table, const Cell* cells) noexcept nogil:
    cdef Taps taps = table[0]
    cdef Py_ssize_t d
    for d in range(taps.size):
        taps.first[d], taps.count[d] = vector_floor(cells[d].low), <int32_t>taps.width


cdef void cover_samples(Cell* cells, const double* edges, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t d
    cdef double low, high
    for d in range(count):
        low, high = -ceil_real(-edges[d]), ceil_real(edges[d + 1])
        cells[d].low, cells[d].high, cells[d].divisor = low, high, high - low


cdef Range window_range(const Taps* taps) noexcept nogil:
    cdef Py_ssize_t d, start = PY_SSIZE_T_MAX, stop = -PY_SSIZE_T_MAX, end
    for d in range(taps.size):
        end = taps.first[d] + taps.count[d]
        start, stop = min(start, taps.first[d]), max(stop, end)
    return Range(start, stop)


cdef void count_from(Taps* table, Py_ssize_t origin) noexcept nogil:
    cdef Taps taps = table[0]
    cdef Py_ssize_t d
    for d in range(taps.size):
        taps.first[d] -= origin


cdef inline void list_few_distances(Taps taps, const double* centres, double offset, double squeeze,
                                    int width) noexcept nogil:
    """With `width` a constant, a vector takes several outputs."""
    cdef Py_ssize_t d, count
    cdef double first, centre, distance
    cdef int k
    for d in range(taps.size):
        first, centre, count = vector_real(taps.first[d]), centres[d], taps.count[d]
        for k in range(width):
            distance = (first + k - centre + offset) * squeeze
            taps.weights[d * width + k] = distance if k < count else <double>FAR


cdef inline void list_distances(Taps taps, const double* centres, double offset, double squeeze) noexcept nogil:
    cdef double[8] ramp = [0, 1, 2, 3, 4, 5, 6, 7]
    cdef Py_ssize_t d, k, count, lanes = VECTOR_BYTES // 8
    cdef double* row
    cdef vec samples, centre
    for d in range(taps.size):  # whole vectors spill into the next row, which is written afterwards
        row, count, k = taps.weights + d * taps.width, taps.count[d], 0
        samples, centre = v_add_f64(v_set_f64(taps.first[d]), v_load(<char*>ramp)), v_set_f64(centres[d])
        while k < count:
            v_store(<char*>(row + k),
                    v_mul_f64(v_add_f64(v_sub_f64(samples, centre), v_set_f64(offset)), v_set_f64(squeeze)))
            samples, k = v_add_f64(samples, v_set_f64(lanes)), k + lanes
        while count < taps.width:
            v_store(<char*>(row + count), v_set_f64(FAR))
            count += lanes


cdef void weigh_taps(Taps* taps, Filter filter, const double* centres, double offset, double squeeze,
                     bint single) noexcept nogil:
    if taps.width == 2:
        list_few_distances(taps[0], centres, offset, squeeze, 2)
    elif taps.width == 3:
        list_few_distances(taps[0], centres, offset, squeeze, 3)
    elif taps.width == 4:
        list_few_distances(taps[0], centres, offset, squeeze, 4)
    else:
        list_distances(taps[0], centres, offset, squeeze)
    if single:
        round_to_single(taps.weights, taps.size * taps.width)
    apply_filter(filter, taps.weights, taps.size * taps.width)


cdef inline double overlap(Cell cell, double sample) noexcept nogil:
    cdef double covered = min(max(cell.high, cell.low + SHORTEST_CELL), sample + 1) - max(cell.low, sample)
    return (covered if covered > 0 else 0.0) / max(cell.divisor, SHORTEST_CELL)


cdef inline void weigh_few_cells(Taps taps, const Cell* cells, int width) noexcept nogil:
    cdef Py_ssize_t d
    cdef double first
    cdef Cell cell
    cdef int k
    for d in range(taps.size):
        cell, first = Cell(cells[d].low, cells[d].high, cells[d].divisor), vector_real(taps.first[d])
        for k in range(width):
            taps.weights[d * width + k] = overlap(cell, first + k)


cdef inline void weigh_long_cells(Taps taps, const Cell* cells) noexcept nogil:
    """As `overlap`. Whole vectors spill into the next row, which is written afterwards."""
    cdef double[8] ramp = [0, 1, 2, 3, 4, 5, 6, 7]
    cdef Py_ssize_t d, k, lanes = VECTOR_BYTES // 8
    cdef vec samples, low, high, divisor, covered
    for d in range(taps.size):
        low, high = v_set_f64(cells[d].low), v_set_f64(max(cells[d].high, cells[d].low + SHORTEST_CELL))
        divisor = v_set_f64(max(cells[d].divisor, SHORTEST_CELL))
        samples = v_add_f64(v_set_f64(taps.first[d]), v_load(<char*>ramp))
        for k in range(divide_up(taps.width, lanes)):
            covered = v_sub_f64(v_clamp_f64(v_add_f64(samples, v_set_f64(1)), low, high),
                                v_clamp_f64(samples, low, high))
            v_store(<char*>(taps.weights + d * taps.width + k * lanes), v_div_f64(covered, divisor))
            samples = v_add_f64(samples, v_set_f64(lanes))


cdef void weigh_cells(Taps* taps, const Cell* cells) noexcept nogil:
    if taps.width == 2:
        weigh_few_cells(taps[0], cells, 2)
    elif taps.width == 3:
        weigh_few_cells(taps[0], cells, 3)
    elif taps.width == 4:
        weigh_few_cells(taps[0], cells, 4)
    else:
        weigh_long_cells(taps[0], cells)


cdef inline void divide_rows(double* weights, Py_ssize_t rows, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t d, k
    cdef double total
    for d in range(rows):
        total = 0
        for k in range(width):
            total += weights[d * width + k]
        total = total if total else 1.0
        for k in range(width):
            weights[d * width + k] /= total


cdef inline void divide_runs(double* weights, Py_ssize_t rows, Py_ssize_t width) noexcept nogil:
    """Four rows are summed side by side, and many are divided as one run, so that the vectors are full."""
    cdef double[TAPS_AT_ONCE + TAPS_SLACK] divisors
    cdef double[4] totals
    cdef Py_ssize_t d, k, i
    for d in range(0, rows, 4):
        for i in range(4):
            totals[i] = 0
        for k in range(width):
            for i in range(4):
                totals[i] += weights[(d + i) * width + k]
        for i in range(4):
            for k in range(divide_up(width * 8, VECTOR_BYTES)):
                v_store(<char*>(divisors + (d + i) * width) + k * VECTOR_BYTES,
                        v_set_f64(totals[i] if totals[i] else 1.0))
    for k in range(rows * width):
        weights[k] /= divisors[k]


cdef void divide_by_sums(Taps* table) noexcept nogil:
    """Divide each output's weights by their sum, unless that is 0."""
    cdef Taps taps = table[0]
    cdef Py_ssize_t first = 0, rows = TAPS_AT_ONCE // taps.width // 4 * 4
    if taps.width == 2:
        divide_rows(taps.weights, taps.size, 2)
    elif taps.width == 3:
        divide_rows(taps.weights, taps.size, 3)
    elif taps.width == 4:
        divide_rows(taps.weights, taps.size, 4)
    else:
        while rows and first + 4 <= taps.size:
            rows = min(rows, (taps.size - first) // 4 * 4)
            divide_runs(taps.weights + first * taps.width, rows, taps.width)
            first += rows
        divide_rows(taps.weights + first * taps.width, taps.size - first, taps.width)


cdef inline bint trim_windows(Taps taps, Py_ssize_t width) noexcept nogil:
    """Returns whether one of several taps begins with a 0."""
    cdef Py_ssize_t d, k, count, leads = 0
    for d in range(taps.size):
        count = 1
        for k in range(1, width):
            count = k + 1 if taps.weights[d * width + k] != 0 else count
        taps.count[d] = <int32_t>count
        leads |= (taps.weights[d * width] == 0) & (count > 1)
    return leads != 0


cdef bint trim_short_windows(Taps* taps) noexcept nogil:
    if taps.width == 2:
        return not trim_windows(taps[0], 2)
    if taps.width == 3:
        return not trim_windows(taps[0], 3)
    if taps.width == 4:
        return not trim_windows(taps[0], 4)
    return taps.width == 1


cdef void round_to_steps(double* values, Py_ssize_t count, int fraction_bits) noexcept nogil:
    cdef double one = 1 << fraction_bits
    cdef Py_ssize_t i
    for i in range(count):
        values[i] = round_even(values[i] * one) * (1 / one)


cdef double largest_weight(const Taps* taps) noexcept nogil:
    """At least 0. Positive floats rise with their bits, and compilers vectorise only a maximum of integers."""
    cdef int64_t bits = 0
    cdef Py_ssize_t i
    for i in range(taps.size * taps.width):
        bits = max(bits, (<const int64_t*>taps.weights)[i])
    return (<double*>&bits)[0]


cdef void quantise_taps(Taps* table) noexcept nogil:
    cdef Taps taps = table[0]
    cdef double one = 1 << taps.fraction_bits
    cdef Py_ssize_t i
    for i in range(taps.size * taps.width):
        taps.fixed[i] = <int32_t>(taps.weights[i] * one + copysign(0.5, taps.weights[i]))
