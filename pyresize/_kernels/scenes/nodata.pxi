# Sums of the valid samples alone, beside sums of their weights. Samples are selected, never multiplied by 0.


cdef inline vec v_equal_real(vec a, vec b, real _type) noexcept nogil:
    return v_equal_f32(a, b) if real is any_f32 else v_equal_f64(a, b)


cdef inline void add_valid_vectors(char* sums, Py_ssize_t pitch, Py_ssize_t at, int n, Py_ssize_t part, char** rows,
                                   const real* weights, int count, bint is_first, bint is_nan,
                                   real nodata) noexcept nogil:
    """`n` whole vectors, or else `part` bytes."""
    cdef vec[4] values, totals
    cdef vec x, test, weight, kept
    cdef int i, k
    for i in range(n):
        values[i] = v_set32(0) if is_first else v_load(sums + at + i * VECTOR_BYTES)
        totals[i] = v_set32(0) if is_first else v_load(sums + pitch + at + i * VECTOR_BYTES)
    for k in range(count):
        weight = v_set_real(weights[k])
        for i in range(n):
            x = v_load_part(rows[k] + at, part) if part else v_load(rows[k] + at + i * VECTOR_BYTES)
            test = v_equal_real(x, x if is_nan else v_set_real(nodata), nodata)
            x = v_and(test, x) if is_nan else v_unless(test, x)
            kept = v_and(test, weight) if is_nan else v_unless(test, weight)
            values[i] = v_add_real(values[i], v_mul_real(x, weight, nodata), nodata)
            totals[i] = v_add_real(totals[i], kept, nodata)
    for i in range(n):
        v_store(sums + at + i * VECTOR_BYTES, values[i])
        v_store(sums + pitch + at + i * VECTOR_BYTES, totals[i])


cdef inline void add_valid_rows(char* sums, Py_ssize_t pitch, Py_ssize_t elements, const WeightedRows* given,
                                bint is_first, bint is_nan, real nodata) noexcept nogil:
    cdef real[MAX_BATCH] weights
    cdef Py_ssize_t at = 0, size = elements * sizeof(real)
    cdef char** rows = given.rows
    cdef int k, count = <int>given.count
    for k in range(count):
        weights[k] = <real>given.weights[k]
    while at + 4 * VECTOR_BYTES <= size:
        add_valid_vectors(sums, pitch, at, 4, 0, rows, <const real*>weights, count, is_first, is_nan, nodata)
        at += 4 * VECTOR_BYTES
    while at < size:
        add_valid_vectors(sums, pitch, at, 1, size - at if size - at < VECTOR_BYTES else 0, rows,
                          <const real*>weights, count, is_first, is_nan, nodata)
        at += VECTOR_BYTES


cdef void add_valid(char* sums, Py_ssize_t pitch, Py_ssize_t elements, const WeightedRows* rows, bint is_first,
                    double nodata, int dtype) noexcept nogil:
    if dtype == PYRESIZE_FLOAT32 and nodata != nodata:
        add_valid_rows(sums, pitch, elements, rows, is_first, True, <any_f32>0)
    elif dtype == PYRESIZE_FLOAT32:
        add_valid_rows(sums, pitch, elements, rows, is_first, False, <any_f32>nodata)
    elif nodata != nodata:
        add_valid_rows(sums, pitch, elements, rows, is_first, True, <any_f64>0)
    else:
        add_valid_rows(sums, pitch, elements, rows, is_first, False, <any_f64>nodata)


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
