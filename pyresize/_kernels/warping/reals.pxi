# A number for each of a vector's pixels, in float32 or float64, so that each formula is written once.

cdef struct Doubles:
    vec low, high

ctypedef fused reals:
    vec
    Doubles

ctypedef fused samples:
    vec
    Doubles

# These only choose a function's types.
cdef vec SINGLES
cdef Doubles DOUBLES


cdef inline reals each(double value, reals _type) noexcept nogil:
    if reals is vec:
        return v_set_f32(<float>value)
    else:
        return Doubles(v_set_f64(value), v_set_f64(value))


cdef inline reals converted(samples value, reals _type) noexcept nogil:
    if samples is vec and reals is Doubles:
        return Doubles(v_widen_low(value), v_widen_high(value))
    elif samples is Doubles and reals is vec:
        return v_narrow(value.low, value.high)
    else:
        return value


cdef inline reals load_reals(const void* array, Py_ssize_t vector, reals _type) noexcept nogil:
    cdef const char* at = <const char*>array + vector * sizeof(reals)
    if reals is vec:
        return v_load(at)
    else:
        return Doubles(v_load(at), v_load(at + VECTOR_BYTES))


cdef inline void store_reals(void* array, Py_ssize_t vector, reals value) noexcept nogil:
    cdef char* at = <char*>array + vector * sizeof(reals)
    if reals is vec:
        v_store(at, value)
    else:
        v_store(at, value.low)
        v_store(at + VECTOR_BYTES, value.high)


cdef inline reals plus(reals a, reals b) noexcept nogil:
    if reals is vec:
        return v_add_f32(a, b)
    else:
        return Doubles(v_add_f64(a.low, b.low), v_add_f64(a.high, b.high))


cdef inline reals minus(reals a, reals b) noexcept nogil:
    if reals is vec:
        return v_sub_f32(a, b)
    else:
        return Doubles(v_sub_f64(a.low, b.low), v_sub_f64(a.high, b.high))


cdef inline reals times(reals a, reals b) noexcept nogil:
    if reals is vec:
        return v_mul_f32(a, b)
    else:
        return Doubles(v_mul_f64(a.low, b.low), v_mul_f64(a.high, b.high))


cdef inline reals times_plus(reals a, reals b, reals c) noexcept nogil:
    """Rounded once."""
    if reals is vec:
        return v_fma_f32(a, b, c)
    else:
        return Doubles(v_fma_f64(a.low, b.low, c.low), v_fma_f64(a.high, b.high, c.high))


cdef inline reals floored(reals value) noexcept nogil:
    if reals is vec:
        return v_floor_f32(value)
    else:
        return Doubles(v_floor_f64(value.low), v_floor_f64(value.high))


cdef inline reals held_within(reals value, double most) noexcept nogil:
    """NaN becomes some number in the range."""
    cdef reals low = each(-most, value), high = each(most, value)
    if reals is vec:
        return v_clamp(value, low, high)
    else:
        return Doubles(v_clamp_f64(value.low, low.low, high.low), v_clamp_f64(value.high, low.low, high.low))


cdef inline vec beyond(reals value, double least, double most) noexcept nogil:
    """Negative for NaN too."""
    cdef reals low = each(least, value), high = each(most, value)
    if reals is vec:
        return v_beyond_f32(value, low, high)
    else:
        return v_low_halves(v_beyond_f64(value.low, low.low, high.low), v_beyond_f64(value.high, low.low, high.low))


cdef inline vec as_index(reals whole) noexcept nogil:
    if reals is vec:
        return v_index_f32(whole)
    else:
        return v_index_f64(whole.low, whole.high)
