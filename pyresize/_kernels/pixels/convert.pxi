# Dense rows from one dtype to another. One of the two is float32 or float64; for the 16-bit floats, float32;
# and only float64 becomes a 32-bit integer.
# The plain loops are simple enough for compilers to vectorise.

ctypedef fused integer:
    any_u8
    any_i8
    any_u16
    any_i16
    any_u32
    any_i32


cdef inline void widen(real* result, const integer* source, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        result[i] = <real>source[i]


cdef inline void narrow_lanes(char* result, const char* source, int item_bytes, double least, double most,
                              bint ties_away) noexcept nogil:
    cdef vec[2] halves
    cdef vec value, half
    cdef int i
    for i in range(2):
        value = v_clamp_f64(v_load(source + i * VECTOR_BYTES), v_set_f64(least), v_set_f64(most))
        if ties_away:
            half = v_add32(v_and(value, v_set_f64(-0.0)), v_set_f64(0.5)) if least else v_set_f64(0.5)
            value = v_whole_f64(v_add_f64(value, half))
        # Floats this large are 1 apart, so the sum rounds, ties to even, and has the integer in its low bits.
        halves[i] = v_add_f64(value, v_set_f64(6755399441055744.0))
    value = v_low_halves(halves[0], halves[1])
    if item_bytes == 1:
        v_store_u8(result, v_and(value, v_set32(0xff)))
    elif item_bytes == 2:
        v_store_u16(result, v_and(value, v_set32(0xffff)))
    else:
        v_store(result, value)


cdef inline void narrow_row(char* result, const char* source, Py_ssize_t count, int item_bytes, double least,
                            double most, bint ties_away) noexcept nogil:
    cdef Py_ssize_t i, at
    for i in range(divide_up(count, LANES)):
        at = min(i * LANES, count - LANES)
        narrow_lanes(result + at * item_bytes, source + at * 8, item_bytes, least, most, ties_away)


cdef void narrow(const Step* step, char* result, const char* source, double least, double most) noexcept nogil:
    cdef Py_ssize_t count = step.elements
    cdef int item_bytes = size_of(step.to_dtype)
    cdef bint ties_away = step.ties_away
    cdef char[3][VECTOR_BYTES] spare
    if count < LANES:
        memset(spare, 0, sizeof(spare))
        memcpy(spare, source, count * 8)
        narrow_lanes(spare[2], <const char*>spare, item_bytes, least, most, ties_away)
        copy_short(result, spare[2], count * item_bytes)
    elif HAS_VECTORS and item_bytes == 2 and least == 0 and ties_away:  # twice for each of Pillow's uint16
        narrow_row(result, source, count, 2, 0, 65535, True)
    else:
        narrow_row(result, source, count, item_bytes, least, most, ties_away)


cdef inline void convert_integers(const Step* step, char* integers, any_f64* reals, bint to_real, integer _type,
                                  double least, double most) noexcept nogil:
    if to_real:
        widen(reals, <const integer*>integers, step.elements)
    else:
        narrow(step, integers, <const char*>reals, least, most)


cdef void convert_doubles(const Step* step, char* other, int dtype, any_f64* reals, bint to_real) noexcept nogil:
    if dtype == PYRESIZE_UINT8:
        convert_integers(step, other, reals, to_real, <any_u8>0, 0, 255)
    elif dtype == PYRESIZE_INT8:
        convert_integers(step, other, reals, to_real, <any_i8>0, -128, 127)
    elif dtype == PYRESIZE_UINT16:
        convert_integers(step, other, reals, to_real, <any_u16>0, 0, 65535)
    elif dtype == PYRESIZE_INT16:
        convert_integers(step, other, reals, to_real, <any_i16>0, -32768, 32767)
    elif dtype == PYRESIZE_UINT32:
        convert_integers(step, other, reals, to_real, <any_u32>0, 0, 4294967295.0)
    else:
        convert_integers(step, other, reals, to_real, <any_i32>0, -2147483648.0, 2147483647.0)


cdef inline void convert_lanes(const Step* step, Rows rows, int given, int wanted, bint ties_away) noexcept nogil:
    cdef Py_ssize_t i, count = step.elements, last = count - LANES
    cdef char* result
    cdef const char* source
    cdef vec value
    cdef int row
    for row in range(rows.count):
        result, source, i = rows.result[row], rows.source[row], 0
        if last < 0:
            store_some_lanes(result, load_some_lanes(source, count, given), count, wanted, ties_away)
            continue
        while i < last:
            value = load_lanes(source + i * size_of(given), given)
            store_lanes(result + i * size_of(wanted), &value, 1, wanted, ties_away)
            i += LANES
        value = load_lanes(source + last * size_of(given), given)
        store_lanes(result + last * size_of(wanted), &value, 1, wanted, ties_away)


cdef inline void convert_narrow(const Step* step, const Rows* rows, int dtype) noexcept nogil:
    if step.to_dtype == PYRESIZE_FLOAT32:
        convert_lanes(step, rows[0], dtype, PYRESIZE_FLOAT32, False)
    elif step.ties_away:
        convert_lanes(step, rows[0], PYRESIZE_FLOAT32, dtype, True)
    else:
        convert_lanes(step, rows[0], PYRESIZE_FLOAT32, dtype, False)


cdef inline void convert_wide_row(const Step* step, char* result, char* source) noexcept nogil:
    cdef int given = step.from_dtype, wanted = step.to_dtype
    cdef Py_ssize_t i, count = step.elements
    if given == PYRESIZE_FLOAT32 and wanted == PYRESIZE_FLOAT64:
        for i in range(count):
            (<any_f64*>result)[i] = (<const any_f32*>source)[i]
    elif given == PYRESIZE_FLOAT64 and wanted == PYRESIZE_FLOAT32:
        for i in range(count):
            (<any_f32*>result)[i] = <float>(<const any_f64*>source)[i]
    elif wanted == PYRESIZE_FLOAT32 and given == PYRESIZE_INT32:
        widen(<any_f32*>result, <const any_i32*>source, count)
    elif wanted == PYRESIZE_FLOAT32:
        widen(<any_f32*>result, <const any_u32*>source, count)
    elif wanted == PYRESIZE_FLOAT64:
        convert_doubles(step, source, given, <any_f64*>result, True)
    else:
        convert_doubles(step, result, wanted, <any_f64*>source, False)


cdef void convert(const Step* step, const Rows* rows) noexcept nogil:
    cdef int row, other = step.from_dtype if step.to_dtype == PYRESIZE_FLOAT32 else step.to_dtype
    if PYRESIZE_FLOAT64 in (step.from_dtype, step.to_dtype) or not is_narrow(other):
        for row in range(rows.count):
            convert_wide_row(step, rows.result[row], rows.source[row])
    elif other == PYRESIZE_UINT8:
        convert_narrow(step, rows, PYRESIZE_UINT8)
    elif other == PYRESIZE_INT8:
        convert_narrow(step, rows, PYRESIZE_INT8)
    elif other == PYRESIZE_UINT16:
        convert_narrow(step, rows, PYRESIZE_UINT16)
    elif other == PYRESIZE_INT16:
        convert_narrow(step, rows, PYRESIZE_INT16)
    elif other == PYRESIZE_FLOAT16:
        convert_narrow(step, rows, PYRESIZE_FLOAT16)
    else:
        convert_narrow(step, rows, PYRESIZE_BFLOAT16)


cdef void swap_bytes(const Step* step, const Rows* rows) noexcept nogil:
    """Here `elements` counts bytes, and `channels` those of one item."""
    cdef char[VECTOR_BYTES] index
    cdef Py_ssize_t offset, at, size = step.elements
    cdef vec value
    cdef int row, i
    for i in range(VECTOR_BYTES):
        index[i] = <char>((i % 16) ^ (step.channels - 1))
    for row in range(rows.count):
        offset = 0
        while offset < size:
            at = inside(offset, VECTOR_BYTES, size)
            value = v_load(rows.source[row] + at) if size >= VECTOR_BYTES else v_load_part(rows.source[row], size)
            store_within(rows.result[row], at, v_shuffle(value, v_load(index)), size)
            offset += VECTOR_BYTES


cdef inline void rescale_row(real* result, const real* source, Py_ssize_t count, real factor, real divisor,
                             real largest) noexcept nogil:
    cdef real value, size, limit = largest / factor
    cdef Py_ssize_t i
    if divisor != 1:
        for i in range(count):
            result[i] = source[i] / divisor
        return
    if factor <= 1:
        for i in range(count):
            result[i] = source[i] * factor
        return
    for i in range(count):  # a finite value stays finite
        value = source[i]
        size = value if value > 0 else -value
        result[i] = ((limit if value > 0 else -limit) if (size > limit) & (size <= largest) else value) * factor


cdef void rescale(const Step* step, const Rows* rows) noexcept nogil:
    cdef int row
    for row in range(rows.count):
        if step.from_dtype == PYRESIZE_FLOAT32:
            rescale_row(<any_f32*>rows.result[row], <const any_f32*>rows.source[row], step.elements,
                        <any_f32>step.factor, <any_f32>step.divisor, <any_f32>FLT_MAX)
        else:
            rescale_row(<any_f64*>rows.result[row], <const any_f64*>rows.source[row], step.elements,
                        <any_f64>step.factor, <any_f64>step.divisor, <any_f64>DBL_MAX)
