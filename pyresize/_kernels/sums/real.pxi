# Sums in float32 or float64. They run from the lowest index and are never fused, so every target and every
# form of a pass gives the same bits. A `real` argument named `_type` only selects the precision.

# The non-zero weights of each output, and where their samples are.
cdef struct Terms:
    Py_ssize_t* begin  # output d has the terms from begin[d] to begin[d + 1]
    Py_ssize_t* offsets
    void* weights


cdef inline int dtype_of(real _type) noexcept nogil:
    return PYRESIZE_FLOAT32 if real is any_f32 else PYRESIZE_FLOAT64


cdef inline vec v_set_real(real value) noexcept nogil:
    if real is any_f32:
        return v_set_f32(value)
    else:
        return v_set_f64(value)


cdef inline vec v_add_real(vec a, vec b, real _type) noexcept nogil:
    return v_add_f32(a, b) if real is any_f32 else v_add_f64(a, b)


cdef inline vec v_mul_real(vec a, vec b, real _type) noexcept nogil:
    return v_mul_f32(a, b) if real is any_f32 else v_mul_f64(a, b)


cdef inline vec v_weigh_real(vec x, vec weight, real _type) noexcept nogil:
    return v_weigh_f32(x, weight) if real is any_f32 else v_weigh_f64(x, weight)


cdef inline vec load_real(size_t address, int dtype, real _type) noexcept nogil:
    if real is any_f64 and dtype == PYRESIZE_FLOAT32:
        return v_load_f32(<const char*>address)
    return load_lanes(<const char*>address, dtype)


cdef int plan_terms(Arena* arena, Terms* terms, const Taps* table, const Py_ssize_t* first, Py_ssize_t step,
                    real _type) except -1 nogil:
    """Sample i is at offset i * step; output d's first sample is first[d]."""
    cdef Taps taps = table[0]  # the stores cannot alias a copy
    cdef Py_ssize_t d, k, offset, total = 0
    cdef real weight
    cdef real* weights = <real*>allocate(arena, taps.size * taps.width * sizeof(real))
    cdef Py_ssize_t* offsets = <Py_ssize_t*>allocate(arena, taps.size * taps.width * sizeof(Py_ssize_t))
    terms.begin = <Py_ssize_t*>allocate(arena, (taps.size + 1) * sizeof(Py_ssize_t))
    for d in range(taps.size):
        terms.begin[d], offset = total, first[d] * step
        for k in range(taps.count[d]):
            weight = <real>taps.weights[d * taps.width + k]
            weights[total], offsets[total] = weight, offset + k * step
            total += weight != 0
    terms.begin[taps.size] = total
    terms.weights, terms.offsets = weights, offsets
    return 0


cdef real* copy_weights(Arena* arena, const Taps* table, real _type) except NULL nogil:
    """For sums of every tap. Adding -0.0 changes no sum, not even its sign; one with no weight at all is +0.0."""
    cdef Taps taps = table[0]
    cdef real* weights = <real*>allocate(arena, taps.size * taps.width * sizeof(real))
    cdef real weight, zero = 0
    cdef Py_ssize_t d, k
    for k in range(taps.size * taps.width):
        weight = <real>taps.weights[k]
        weights[k] = -zero if weight == 0 else weight
    for d in range(taps.size):
        for k in range(taps.width):
            if weights[d * taps.width + k] != 0:
                break
        else:
            weights[d * taps.width] = zero
    return weights


cdef inline void sum_real(vec* sums, int n, const size_t* bases, const Py_ssize_t* offsets, const real* weights,
                          Py_ssize_t count, int dtype) noexcept nogil:
    """sums[i] is the weighted sum of the vectors at the addresses bases[i] + offsets[k], of a constant dtype."""
    cdef Py_ssize_t k
    cdef int i
    cdef vec weight
    cdef real zero = 0
    if count == 0:
        for i in range(n):
            sums[i] = v_set32(0)
        return
    weight = v_set_real(weights[0])
    for i in range(n):
        sums[i] = v_mul_real(load_real(bases[i] + offsets[0], dtype, zero), weight, zero)
    for k in range(1, count):
        weight = v_set_real(weights[k])
        for i in range(n):
            sums[i] = v_add_real(sums[i], v_mul_real(load_real(bases[i] + offsets[k], dtype, zero), weight, zero), zero)
