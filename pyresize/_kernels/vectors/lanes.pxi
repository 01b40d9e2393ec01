# Vectors of float32 to and from the dtypes of 8 and 16 bits. Any other dtype is loaded and stored as it is.


cdef inline vec pack_bytes(const vec* sums) noexcept nogil:
    return v_pack_u8(v_pack_i16(sums[0], sums[1]), v_pack_i16(sums[2], sums[3]))


cdef inline vec sign_extended(vec value, int bits) noexcept nogil:
    return v_sra32(v_shl32(value, 32 - bits), 32 - bits)


cdef inline vec load_lanes(const char* source, int dtype) noexcept nogil:
    if dtype == PYRESIZE_UINT8:
        return v_to_f32(v_load_u8(source))
    if dtype == PYRESIZE_INT8:
        return v_to_f32(v_load_i8(source))
    if dtype == PYRESIZE_UINT16:
        return v_to_f32(v_load_u16(source))
    if dtype == PYRESIZE_INT16:
        return v_to_f32(v_load_i16(source))
    if dtype == PYRESIZE_BFLOAT16:
        return v_shl32(v_load_u16(source), 16)
    return v_load_f16(source) if dtype == PYRESIZE_FLOAT16 else v_load(source)


cdef inline vec to_integers(vec value, int least, int most, bint ties_away) noexcept nogil:
    """Rounded and saturated, with 0 for NaN."""
    value = v_clamp(v_numbers(value, v_set32(0)) if least else value, v_set_f32(least), v_set_f32(most))
    cdef vec half = v_add32(v_and(value, v_set32(INT32_MIN)), v_set_f32(0.5)) if least else v_set_f32(0.5)
    return v_truncate(v_add_f32(value, half)) if ties_away else v_round(value)


cdef inline void store_words(char* result, const vec* values, int n, int least, bint ties_away) noexcept nogil:
    """Of 16 bits, from `least` up."""
    cdef vec first, second
    cdef int i
    for i in range(n // 2):
        first = to_integers(values[2 * i], least, least + 65535, ties_away)
        second = to_integers(values[2 * i + 1], least, least + 65535, ties_away)
        v_store(result + i * VECTOR_BYTES,
                v_order_halves(v_pack_i16(first, second) if least else v_pack_u16(first, second)))
    if n % 2:
        first = to_integers(values[n - 1], least, least + 65535, ties_away)
        v_store_u16(result + (n - 1) * LANES * 2, v_and(first, v_set32(0xffff)) if least else first)


cdef inline vec to_bfloat16(vec value) noexcept nogil:
    value = v_numbers(value, v_set32(0x7fc00000))
    value = v_add32(v_add32(value, v_set32(0x7fff)), v_and(v_sra32(value, 16), v_set32(1)))
    return v_and(v_sra32(value, 16), v_set32(0xffff))


cdef inline void store_lanes(char* result, const vec* values, int n, int dtype, bint ties_away) noexcept nogil:
    """`n` vectors, one after the other."""
    cdef int i
    cdef vec[4] integers
    if not is_narrow(dtype):
        for i in range(n):
            v_store(result + i * VECTOR_BYTES, values[i])
    elif dtype == PYRESIZE_UINT8 and n == 4 and VECTOR_BYTES < 64:  # AVX-512 narrows in one instruction
        for i in range(4):
            integers[i] = to_integers(values[i], 0, 255, ties_away)
        v_store(result, v_order_packed(pack_bytes(integers)))
    elif dtype == PYRESIZE_UINT8:
        for i in range(n):
            v_store_u8(result + i * LANES, to_integers(values[i], 0, 255, ties_away))
    elif dtype == PYRESIZE_FLOAT16:
        for i in range(n):
            v_store_f16(result + i * LANES * 2, values[i])
    elif dtype == PYRESIZE_UINT16:
        store_words(result, values, n, 0, ties_away)
    elif dtype == PYRESIZE_INT16:
        store_words(result, values, n, -32768, ties_away)
    elif dtype == PYRESIZE_INT8:
        for i in range(n):
            v_store_u8(result + i * LANES, v_and(to_integers(values[i], -128, 127, ties_away), v_set32(0xff)))
    else:
        for i in range(n):
            v_store_u16(result + i * LANES * 2, to_bfloat16(values[i]))


cdef inline vec load_some_lanes(const char* source, Py_ssize_t count, int dtype) noexcept nogil:
    """Fewer elements than a vector has."""
    cdef char[VECTOR_BYTES] spare
    v_store(spare, v_load_part(source, count * size_of(dtype)))
    return load_lanes(spare, dtype)


cdef inline void store_some_lanes(char* result, vec value, Py_ssize_t count, int dtype, bint ties_away) noexcept nogil:
    cdef char[VECTOR_BYTES] spare
    if HAS_MASKS and not is_narrow(dtype):
        v_store_part(result, value, count * size_of(dtype))
        return
    store_lanes(spare, &value, 1, dtype, ties_away)
    copy_short(result, spare, count * size_of(dtype))
