# (x / max_value - mean) / std on uint8, uint16 or float32 rows, with the bits of float32 division.

cdef enum Division:
    BY_DIVIDING
    BY_CORRECTING  # v_div_known, which is exact for moderate numbers
    BY_TWO_PRODUCTS  # with the reciprocal and with what its rounding lost; for bytes, all of which were tried

# What one vector is normalised with.
cdef struct Constants:
    vec negated_mean, inverse_std
    vec std  # or what `inverse_std` lost

# Each table repeats the channels, so that a vector can start at any of them; or, for rows of one channel, has a
# vector for each channel.
cdef struct Normalizer:
    float* negated_mean
    float* std
    float* inverse_std
    float max_value
    int vector_step  # from one channel's vector to the next
    Division division
    int spacing  # of the bytes of one channel among others, or 0 for dense rows


cdef inline bint is_moderate(float value) noexcept nogil:
    return 1e-9 < fabs(value) < 1e9


cdef inline float lost_by_reciprocal(float divisor) noexcept nogil:
    return <float>(1 / <double>divisor - <float>1 / divisor)


cdef inline Constants constants_at(const Normalizer* table, Py_ssize_t phase) noexcept nogil:
    return Constants(v_load(<const char*>(table.negated_mean + phase)),
                     v_load(<const char*>(table.inverse_std + phase)), v_load(<const char*>(table.std + phase)))


cdef inline vec divided(vec value, vec divisor, vec inverse, Division division) noexcept nogil:
    if division == BY_TWO_PRODUCTS:
        return v_fma_f32(value, inverse, v_mul_f32(value, divisor))
    return v_div_known(value, divisor, inverse) if division == BY_CORRECTING else v_div_f32(value, divisor)


cdef inline vec normalized(vec value, Constants constants, float max_value, Division division) noexcept nogil:
    if division != BY_DIVIDING or max_value != 1:
        value = divided(value, v_set_f32(lost_by_reciprocal(max_value) if division == BY_TWO_PRODUCTS else max_value),
                        v_set_f32(<float>1 / max_value), division)
    return divided(v_add_f32(value, constants.negated_mean), constants.std, constants.inverse_std, division)


cdef bint two_products_suffice(const Scaling* scaling) noexcept nogil:
    cdef float[LANES] ramp
    cdef Constants exact, quick
    cdef vec value, wanted, given, differences = v_set32(0)
    cdef int channel, i
    for i in range(LANES):
        ramp[i] = i
    for channel in range(scaling.channels):
        exact = quick = Constants(v_set_f32(-scaling.mean[channel]), v_set_f32(<float>1 / scaling.std[channel]),
                                  v_set_f32(scaling.std[channel]))
        quick.std = v_set_f32(lost_by_reciprocal(scaling.std[channel]))
        for i in range(256 // LANES):
            value = v_add_f32(v_load(<char*>ramp), v_set_f32(i * LANES))
            wanted = normalized(value, exact, scaling.max_value, BY_CORRECTING)
            given = normalized(value, quick, scaling.max_value, BY_TWO_PRODUCTS)
            differences = v_or(differences, v_or(v_sub32(wanted, given), v_sub32(given, wanted)))
    return v_signs(differences) == 0


cdef Division choose_division(const Step* step, const Scaling* scaling) noexcept nogil:
    cdef Py_ssize_t channel
    if step.from_dtype == PYRESIZE_FLOAT32 or not is_moderate(scaling.max_value):
        return BY_DIVIDING
    for channel in range(scaling.channels):
        if not (scaling.std[channel] > 0 and is_moderate(scaling.std[channel])
                and (scaling.mean[channel] == 0 or is_moderate(scaling.mean[channel]))):
            return BY_DIVIDING
    cdef bint is_worth_trying = step.from_dtype == PYRESIZE_UINT8 and step.elements >= 32 * scaling.channels
    return BY_TWO_PRODUCTS if HAS_VECTORS and is_worth_trying and two_products_suffice(scaling) else BY_CORRECTING


cdef int plan_normalize(Memory* memory, Step* step, const Scaling* scaling, int spacing) except -1 nogil:
    cdef Normalizer* table = <Normalizer*>allocate(memory.kept, sizeof(Normalizer))
    cdef Py_ssize_t i, channel
    cdef float std, inverse
    if scaling.channels == 1:
        step.channels = 1
    table.vector_step = LANES if step.channels == 1 < scaling.channels else 0
    cdef Py_ssize_t length = scaling.channels * LANES if step.channels == 1 else scaling.channels + LANES
    table.negated_mean = <float*>allocate(memory.kept, 3 * length * sizeof(float))
    table.std, table.inverse_std = table.negated_mean + length, table.negated_mean + 2 * length
    table.max_value, table.division, table.spacing = scaling.max_value, choose_division(step, scaling), spacing
    for channel in range(scaling.channels):
        std, inverse = scaling.std[channel], <float>1 / scaling.std[channel]
        std = lost_by_reciprocal(std) if table.division == BY_TWO_PRODUCTS else std
        i = channel * LANES if step.channels == 1 else channel
        while i < (channel * LANES + LANES if step.channels == 1 else length):
            table.negated_mean[i], table.std[i], table.inverse_std[i] = -scaling.mean[channel], std, inverse
            i += step.channels
    step.table, step.run = table, normalize
    return 0


cdef inline void normalize_rows(const Step* step, Rows rows, int given, int wanted, Division division,
                                bint interleaved) noexcept nogil:
    cdef Normalizer table = (<const Normalizer*>step.table)[0]
    cdef Py_ssize_t i, phase, count = step.elements, channels = step.channels, advance = LANES % channels
    cdef Py_ssize_t last = max(count - LANES, 0), last_phase = last % channels
    cdef char* result
    cdef const char* source
    cdef Constants constants = constants_at(&table, rows.channel * table.vector_step)
    cdef vec value
    cdef int row
    for row in range(rows.count):
        result, source = rows.result[row], rows.source[row]
        if count < LANES:
            value = normalized(load_some_lanes(source, count, given), constants, table.max_value, division)
            store_some_lanes(result, value, count, wanted, False)
            continue
        i = phase = 0
        while i < count:
            if i >= last:
                i, phase = last, last_phase
            if interleaved:
                constants = constants_at(&table, phase)
                phase += advance - (channels if phase + advance >= channels else 0)
            value = normalized(load_lanes(source + i * size_of(given), given), constants, table.max_value, division)
            store_lanes(result + i * size_of(wanted), &value, 1, wanted, False)
            i += LANES


cdef inline void normalize_spaced_bytes(const Step* step, Rows rows, int wanted, Division division) noexcept nogil:
    """The first vectors' windows begin with their pixels, and the others' end with them: none leaves the row."""
    cdef Normalizer table = (<const Normalizer*>step.table)[0]
    cdef Constants constants = constants_at(&table, rows.channel * table.vector_step)
    cdef int pixels = LANES // SEGMENTS, back = WINDOW_BYTES - 1 - (pixels - 1) * table.spacing, row, lane
    cdef Py_ssize_t i, at, last = step.elements - LANES, vectors = divide_up(step.elements, LANES)
    cdef Py_ssize_t first_vectors = divide_up(back, LANES * table.spacing)
    cdef uint32_t[LANES] indexes
    cdef int32_t[SEGMENTS] starts
    cdef char* result
    cdef const char* source
    cdef vec value
    for lane in range(LANES):
        indexes[lane] = 0x80808000U + lane % pixels * table.spacing
    for lane in range(SEGMENTS):
        starts[lane] = lane * pixels * table.spacing
    cdef vec first_index = v_load(<char*>indexes), index = v_add32(first_index, v_set32(back))
    for row in range(rows.count):
        result, source = rows.result[row], rows.source[row]
        for i in range(first_vectors):
            value = normalized(v_to_f32(v_byte_window(source + i * LANES * table.spacing, starts, first_index)),
                               constants, table.max_value, division)
            store_lanes(result + i * LANES * size_of(wanted), &value, 1, wanted, False)
        for i in range(first_vectors, vectors):
            at = min(i * LANES, last)
            value = normalized(v_to_f32(v_byte_window(source + at * table.spacing - back, starts, index)), constants,
                               table.max_value, division)
            store_lanes(result + at * size_of(wanted), &value, 1, wanted, False)


cdef inline void normalize_to(const Step* step, const Rows* rows, int wanted) noexcept nogil:
    cdef const Normalizer* table = <const Normalizer*>step.table
    cdef bint interleaved = step.channels > 1, is_quick = HAS_VECTORS and table.division == BY_TWO_PRODUCTS
    if step.from_dtype == PYRESIZE_FLOAT32:
        normalize_rows(step, rows[0], PYRESIZE_FLOAT32, wanted, BY_DIVIDING, interleaved)
    elif step.from_dtype == PYRESIZE_UINT16:
        normalize_rows(step, rows[0], PYRESIZE_UINT16, wanted, table.division, interleaved)
    elif table.spacing and is_quick:
        normalize_spaced_bytes(step, rows[0], wanted, BY_TWO_PRODUCTS)
    elif table.spacing:
        normalize_spaced_bytes(step, rows[0], wanted, table.division)
    elif is_quick and not interleaved:
        normalize_rows(step, rows[0], PYRESIZE_UINT8, wanted, BY_TWO_PRODUCTS, False)
    else:
        normalize_rows(step, rows[0], PYRESIZE_UINT8, wanted, table.division, interleaved)


cdef void normalize(const Step* step, const Rows* rows) noexcept nogil:
    if step.to_dtype == PYRESIZE_FLOAT16:
        normalize_to(step, rows, PYRESIZE_FLOAT16)
    else:
        normalize_to(step, rows, PYRESIZE_FLOAT32)
