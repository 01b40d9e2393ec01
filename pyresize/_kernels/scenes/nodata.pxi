# Sums of the valid samples alone, beside sums of their weights. Samples are selected, never multiplied by 0.


cdef inline vec v_equal_real(vec a, vec b, real _type) noexcept nogil:
    return v_equal_f32(a, b) if real is any_f32 else v_equal_f64(a, b)


cdef inline void load_samples(vec* samples, const char* row, int n, int given, real _type) noexcept nogil:
    """`n` is even."""
    cdef vec singles
    cdef int i
    if real is any_f64 and given != PYRESIZE_FLOAT64:
        for i in range(n // 2):
            singles = load_lanes(row + i * LANES * size_of(given), given)
            samples[2 * i], samples[2 * i + 1] = v_widen_low(singles), v_widen_high(singles)
    else:
        for i in range(n):
            samples[i] = load_lanes(row + i * (VECTOR_BYTES // sizeof(real)) * size_of(given), given)


cdef inline void add_valid_vectors(char* sums, Py_ssize_t pitch, Py_ssize_t at, int n, Py_ssize_t part,
                                   WeightedRows rows, const real* weights, bint is_first, int given, bint is_nan,
                                   real nodata) noexcept nogil:
    """`n` vectors, from `at` bytes into the rows. If `part` is not 0, the rows have only that many bytes more."""
    cdef vec[4] values, totals, samples
    cdef char[2 * VECTOR_BYTES] spare
    cdef vec x, test, weight
    cdef const char* row
    cdef Py_ssize_t k
    cdef int i
    for i in range(n):
        values[i] = v_set32(0) if is_first else v_load(sums + i * VECTOR_BYTES)
        totals[i] = v_set32(0) if is_first else v_load(sums + pitch + i * VECTOR_BYTES)
    for k in range(rows.count):
        row, weight = rows.rows[k] + at, v_set_real(weights[k])
        if part:
            row = <const char*>memcpy(memset(spare, 0, sizeof(spare)), row, part)
        elif rows.ahead:
            prefetch(<size_t>row + rows.ahead, n * VECTOR_BYTES // sizeof(real) * size_of(given))
        load_samples(samples, row, n, given, nodata)
        for i in range(n):
            test = v_equal_real(samples[i], samples[i] if is_nan else v_set_real(nodata), nodata)
            x = v_and(test, samples[i]) if is_nan else v_unless(test, samples[i])
            values[i] = v_add_real(values[i], v_mul_real(x, weight, nodata), nodata)
            totals[i] = v_add_real(totals[i], v_and(test, weight) if is_nan else v_unless(test, weight), nodata)
    for i in range(n):
        v_store(sums + i * VECTOR_BYTES, values[i])
        v_store(sums + pitch + i * VECTOR_BYTES, totals[i])


cdef inline void add_valid_rows(char* sums, Py_ssize_t pitch, Py_ssize_t elements, WeightedRows rows, bint is_first,
                                int given, bint is_nan, real nodata) noexcept nogil:
    cdef real[MAX_BATCH] weights
    cdef Py_ssize_t k, x = 0, lanes = VECTOR_BYTES // sizeof(real), size = size_of(given)
    for k in range(rows.count):
        weights[k] = <real>rows.weights[k]
    while x + 4 * lanes <= elements:
        add_valid_vectors(sums + x * sizeof(real), pitch, x * size, 4, 0, rows, <const real*>weights, is_first, given,
                          is_nan, nodata)
        x += 4 * lanes
    while x < elements:
        add_valid_vectors(sums + x * sizeof(real), pitch, x * size, 2,
                          (elements - x) * size if elements - x < 2 * lanes else 0, rows, <const real*>weights,
                          is_first, given, is_nan, nodata)
        x += 2 * lanes


cdef void add_valid(char* sums, Py_ssize_t pitch, Py_ssize_t elements, const WeightedRows* rows, bint is_first,
                    double nodata, int given) noexcept nogil:
    if given == PYRESIZE_UINT8:
        add_valid_rows(sums, pitch, elements, rows[0], is_first, PYRESIZE_UINT8, False, <any_f32>nodata)
    elif given == PYRESIZE_UINT16:
        add_valid_rows(sums, pitch, elements, rows[0], is_first, PYRESIZE_UINT16, False, <any_f64>nodata)
    elif given == PYRESIZE_INT16:
        add_valid_rows(sums, pitch, elements, rows[0], is_first, PYRESIZE_INT16, False, <any_f64>nodata)
    elif given == PYRESIZE_FLOAT32 and nodata != nodata:
        add_valid_rows(sums, pitch, elements, rows[0], is_first, PYRESIZE_FLOAT32, True, <any_f32>0)
    elif given == PYRESIZE_FLOAT32:
        add_valid_rows(sums, pitch, elements, rows[0], is_first, PYRESIZE_FLOAT32, False, <any_f32>nodata)
    else:
        add_valid_rows(sums, pitch, elements, rows[0], is_first, PYRESIZE_FLOAT64, nodata != nodata, <any_f64>nodata)


cdef inline void divide_row(real* result, const real* values, const real* totals, Py_ssize_t elements,
                            const NoData* nodata) noexcept nogil:
    cdef real low = <real>nodata.low, high = <real>nodata.high, substitute = <real>nodata.substitute, mean, zero = 0
    cdef real least = <real>nodata.least_weight, marker = <real>nodata.marker, nudge = <real>nodata.nudge
    cdef Py_ssize_t i
    for i in range(elements):
        mean = values[i] / totals[i] * nudge + zero  # the sign of a zero would depend on the form of the pass
        mean = substitute if (mean >= low) & (mean <= high) else mean
        result[i] = mean if totals[i] > least else marker


cdef void divide_valid(char* result, const char* sums, Py_ssize_t pitch, Py_ssize_t elements, const NoData* nodata,
                       int dtype) noexcept nogil:
    if dtype == PYRESIZE_FLOAT32:
        divide_row(<any_f32*>result, <const any_f32*>sums, <const any_f32*>(sums + pitch), elements, nodata)
    else:
        divide_row(<any_f64*>result, <const any_f64*>sums, <const any_f64*>(sums + pitch), elements, nodata)
