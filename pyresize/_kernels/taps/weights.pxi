# The loops over whole tables of taps. Data loaders see a new shape on every call, so these need the wide vectors too.

cdef enum:
    TAPS_AT_ONCE = 1024
    FAR = 1000  # a distance at which every filter is 0


cdef void place_around(Taps* table, const double* centres, double reach) noexcept nogil:
    cdef Taps taps = table[0]
    cdef Py_ssize_t d
    for d in range(taps.size):
        set_window(&taps, d, <Py_ssize_t>(centres[d] - reach + 0.5), <Py_ssize_t>(centres[d] + reach + 0.5))


cdef Range window_range(const Taps* taps) noexcept nogil:
    cdef Py_ssize_t d, start = PY_SSIZE_T_MAX, stop = -PY_SSIZE_T_MAX, end
    for d in range(taps.size):
        end = taps.first[d] + taps.count[d]
        start, stop = min(start, taps.first[d]), max(stop, end)
    return Range(start, stop)


cdef void weigh_taps(Taps* table, Filter filter, const double* centres, double offset, double squeeze,
                     bint single) noexcept nogil:
    cdef Taps taps = table[0]
    cdef double[8] ramp = [0, 1, 2, 3, 4, 5, 6, 7]
    cdef Py_ssize_t d, k, count, total = taps.size * taps.width, lanes = VECTOR_BYTES // 8
    cdef double* row
    cdef vec distances
    for d in range(taps.size):  # whole vectors spill into the next row, which is written afterwards
        row, count, k = taps.weights + d * taps.width, taps.count[d], 0
        while k < count:
            distances = v_add_f64(v_add_f64(v_set_f64(taps.first[d] + k), v_load(<char*>ramp)), v_set_f64(-centres[d]))
            v_store(<char*>(row + k), v_mul_f64(v_add_f64(distances, v_set_f64(offset)), v_set_f64(squeeze)))
            k += lanes
        while count < taps.width:
            v_store(<char*>(row + count), v_set_f64(FAR))
            count += lanes
    if single:
        for d in range(total):
            taps.weights[d] = <float>taps.weights[d]
    apply_filter(filter, taps.weights, total)


cdef inline double sum_or_one(const double* weights, Py_ssize_t count) noexcept nogil:
    cdef double total = 0
    cdef Py_ssize_t k
    for k in range(count):
        total += weights[k]
    return total if total else 1


cdef void divide_by_sums(Taps* table) noexcept nogil:
    """Divide each output's weights by their sum, unless that is 0."""
    cdef Taps taps = table[0]
    cdef double[TAPS_AT_ONCE + TAPS_SLACK] divisors
    cdef Py_ssize_t first = 0, d, k, rows = TAPS_AT_ONCE // taps.width
    cdef double* weights
    cdef double total
    if rows == 0:
        for d in range(taps.size):
            weights = taps.weights + d * taps.width
            total = sum_or_one(weights, taps.width)
            for k in range(taps.width):
                weights[k] /= total
        return
    while first < taps.size:  # short rows are divided as one run, so that the vectors are full
        weights, rows = taps.weights + first * taps.width, min(rows, taps.size - first)
        for d in range(rows):
            total = sum_or_one(weights + d * taps.width, taps.width)
            for k in range(divide_up(taps.width * 8, VECTOR_BYTES)):
                v_store(<char*>(divisors + d * taps.width) + k * VECTOR_BYTES, v_set_f64(total))
        for k in range(rows * taps.width):
            weights[k] /= divisors[k]
        first += rows


cdef void quantise_taps(Taps* table) noexcept nogil:
    cdef Taps taps = table[0]
    cdef double one = 1 << taps.fraction_bits
    cdef Py_ssize_t i
    for i in range(taps.size * taps.width):
        taps.fixed[i] = <int32_t>(taps.weights[i] * one + copysign(0.5, taps.weights[i]))
