# Dense rows from one dtype to another. One of the two is float32 or float64; for the 16-bit floats, float32.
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


cdef inline void narrow(integer* result, const real* source, Py_ssize_t count, real least, real most,
                        bint ties_away) noexcept nogil:
    # Beyond this value the spacing of floats is 1, so adding it rounds to a whole number, ties to even.
    cdef real rounder = 12582912.0 if real is any_f32 else 6755399441055744.0
    cdef real value, half = 0.5
    cdef Py_ssize_t i
    for i in range(count):
        value = source[i] if source[i] == source[i] else 0
        value = value if value > least else least
        value = value if value < most else most
        value = value + (half if value >= 0 else -half) if ties_away else (value + rounder) - rounder
        if integer is any_u32:
            result[i] = <integer>value
        else:
            result[i] = <integer><int32_t>value


cdef inline void convert_integers(const Step* step, char* integers, real* reals, bint to_real, integer _type,
                                  double least, double most) noexcept nogil:
    if to_real:
        widen(reals, <const integer*>integers, step.elements)
    elif step.ties_away:
        narrow(<integer*>integers, <const real*>reals, step.elements, <real>least, <real>most, True)
    else:
        narrow(<integer*>integers, <const real*>reals, step.elements, <real>least, <real>most, False)


cdef void convert_real(const Step* step, char* other, int dtype, real* reals, bint to_real) noexcept nogil:
    if dtype == PYRESIZE_UINT8:
        convert_integers(step, other, reals, to_real, <any_u8>0, 0, 255)
    elif dtype == PYRESIZE_INT8:
        convert_integers(step, other, reals, to_real, <any_i8>0, -128, 127)
    elif dtype == PYRESIZE_UINT16:
        convert_integers(step, other, reals, to_real, <any_u16>0, 0, 65535)
    elif dtype == PYRESIZE_INT16:
        convert_integers(step, other, reals, to_real, <any_i16>0, -32768, 32767)
    elif dtype == PYRESIZE_UINT32:  # only float64 is ever narrowed to 32 bits
        convert_integers(step, other, reals, to_real, <any_u32>0, 0, 4294967295.0)
    else:
        convert_integers(step, other, reals, to_real, <any_i32>0, -2147483648.0, 2147483647.0)


cdef inline void convert_halves(char* result, const char* source, Py_ssize_t count, bint to_half) noexcept nogil:
    cdef char[VECTOR_BYTES] spare
    cdef Py_ssize_t i = 0, at
    if count < LANES:
        if to_half:
            v_store_f16(spare, v_load_part(source, count * 4))
            v_store_part(result, v_load(spare), count * 2)
        else:
            v_store(spare, v_load_part(source, count * 2))
            v_store_part(result, v_load_f16(spare), count * 4)
        return
    while i < count:
        at = min(i, count - LANES)
        if to_half:
            v_store_f16(result + at * 2, v_load(source + at * 4))
        else:
            v_store(result + at * 4, v_load_f16(source + at * 2))
        i += LANES


cdef inline void convert_row(const Step* step, char* result, char* source) noexcept nogil:
    cdef int given = step.from_dtype, wanted = step.to_dtype
    cdef Py_ssize_t i, count = step.elements
    cdef uint32_t bits
    if wanted == PYRESIZE_FLOAT16:
        convert_halves(result, source, count, True)
    elif given == PYRESIZE_FLOAT16:
        convert_halves(result, source, count, False)
    elif wanted == PYRESIZE_BFLOAT16:
        for i in range(count):
            bits = (<const any_u32*>source)[i]
            bits = 0x7fc00000 if bits & 0x7fffffff > 0x7f800000 else bits + 0x7fff + (bits >> 16 & 1)
            (<any_u16*>result)[i] = <any_u16>(bits >> 16)
    elif given == PYRESIZE_BFLOAT16:
        for i in range(count):
            (<any_u32*>result)[i] = <uint32_t>(<const any_u16*>source)[i] << 16
    elif given == PYRESIZE_FLOAT32 and wanted == PYRESIZE_FLOAT64:
        for i in range(count):
            (<any_f64*>result)[i] = (<const any_f32*>source)[i]
    elif given == PYRESIZE_FLOAT64 and wanted == PYRESIZE_FLOAT32:
        for i in range(count):
            (<any_f32*>result)[i] = <float>(<const any_f64*>source)[i]
    elif wanted == PYRESIZE_FLOAT32:
        convert_real(step, source, given, <any_f32*>result, True)
    elif wanted == PYRESIZE_FLOAT64:
        convert_real(step, source, given, <any_f64*>result, True)
    elif given == PYRESIZE_FLOAT32:
        convert_real(step, result, wanted, <any_f32*>source, False)
    else:
        convert_real(step, result, wanted, <any_f64*>source, False)


cdef void convert(const Step* step, const Rows* rows) noexcept nogil:
    cdef int row
    for row in range(rows.count):
        convert_row(step, rows.result[row], rows.source[row])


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
    cdef real value, size, limit = largest / factor if factor > 1 else largest
    cdef Py_ssize_t i
    if divisor != 1:
        for i in range(count):
            result[i] = source[i] / divisor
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
