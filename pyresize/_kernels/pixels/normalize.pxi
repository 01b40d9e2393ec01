# (x / max_value - mean) / std on dense uint8, uint16 or float32 rows, with the bits of float32 division.

# Each table repeats the channels, so that a vector can start at any of them; or, for rows of one channel, has a
# vector for each channel.
cdef struct Normalizer:
    float* negated_mean
    float* std
    float* inverse_std
    float max_value
    int vector_step  # from one channel's vector to the next
    bint moderate  # v_div_known is exact


cdef inline bint is_moderate(float value) noexcept nogil:
    return 1e-9 < fabs(value) < 1e9


cdef int plan_normalize(Memory* memory, Step* step, const Scaling* scaling) except -1 nogil:
    cdef Normalizer* table = <Normalizer*>allocate(memory.kept, sizeof(Normalizer))
    cdef Py_ssize_t i, channel
    if scaling.channels == 1:
        step.channels = 1
    table.vector_step = LANES if step.channels == 1 < scaling.channels else 0
    cdef Py_ssize_t length = scaling.channels * LANES if step.channels == 1 else scaling.channels + LANES
    table.negated_mean = <float*>allocate(memory.kept, 3 * length * sizeof(float))
    table.std, table.inverse_std = table.negated_mean + length, table.negated_mean + 2 * length
    table.max_value = scaling.max_value
    table.moderate = step.from_dtype != PYRESIZE_FLOAT32 and is_moderate(scaling.max_value)
    for i in range(length):
        channel = i // LANES if step.channels == 1 else i % scaling.channels
        table.negated_mean[i], table.std[i] = -scaling.mean[channel], scaling.std[channel]
        table.inverse_std[i] = <float>1 / scaling.std[channel]
        table.moderate &= scaling.std[channel] > 0 and is_moderate(scaling.std[channel])
        table.moderate &= scaling.mean[channel] == 0 or is_moderate(scaling.mean[channel])
    step.table, step.run = table, normalize
    return 0


cdef inline void load_constants(vec* constants, const Normalizer* table, Py_ssize_t phase) noexcept nogil:
    constants[0] = v_load(<const char*>(table.negated_mean + phase))
    constants[1] = v_load(<const char*>(table.std + phase))
    constants[2] = v_load(<const char*>(table.inverse_std + phase))


cdef inline vec normalized(vec value, const vec* constants, float max_value, bint moderate) noexcept nogil:
    if moderate:
        value = v_div_known(value, v_set_f32(max_value), v_set_f32(<float>1 / max_value))
    elif max_value != 1:
        value = v_div_f32(value, v_set_f32(max_value))
    value = v_add_f32(value, constants[0])
    return v_div_known(value, constants[1], constants[2]) if moderate else v_div_f32(value, constants[1])


cdef inline void normalize_rows(const Step* step, Rows rows, int given, int wanted, bint moderate,
                                bint interleaved) noexcept nogil:
    cdef Normalizer table = (<const Normalizer*>step.table)[0]
    cdef Py_ssize_t i, phase, count = step.elements, channels = step.channels, advance = LANES % channels
    cdef Py_ssize_t last = max(count - LANES, 0), last_phase = last % channels
    cdef char* result
    cdef const char* source
    cdef vec[3] constants
    cdef vec value
    cdef int row
    load_constants(constants, &table, rows.channel * table.vector_step)
    for row in range(rows.count):
        result, source = rows.result[row], rows.source[row]
        if count < LANES:
            value = normalized(load_some_lanes(source, count, given), constants, table.max_value, moderate)
            store_some_lanes(result, value, count, wanted, False)
            continue
        i = phase = 0
        while i < count:
            if i >= last:
                i, phase = last, last_phase
            if interleaved:
                load_constants(constants, &table, phase)
                phase += advance - (channels if phase + advance >= channels else 0)
            value = normalized(load_lanes(source + i * size_of(given), given), constants, table.max_value, moderate)
            store_lanes(result + i * size_of(wanted), &value, 1, wanted, False)
            i += LANES


cdef inline void normalize_to(const Step* step, const Rows* rows, int wanted) noexcept nogil:
    cdef bint moderate = (<const Normalizer*>step.table).moderate, interleaved = step.channels > 1
    if step.from_dtype == PYRESIZE_FLOAT32:
        normalize_rows(step, rows[0], PYRESIZE_FLOAT32, wanted, False, interleaved)
    elif step.from_dtype == PYRESIZE_UINT16:
        normalize_rows(step, rows[0], PYRESIZE_UINT16, wanted, moderate, interleaved)
    elif moderate and not interleaved:
        normalize_rows(step, rows[0], PYRESIZE_UINT8, wanted, True, False)
    else:
        normalize_rows(step, rows[0], PYRESIZE_UINT8, wanted, moderate, interleaved)


cdef void normalize(const Step* step, const Rows* rows) noexcept nogil:
    if step.to_dtype == PYRESIZE_FLOAT16:
        normalize_to(step, rows, PYRESIZE_FLOAT16)
    else:
        normalize_to(step, rows, PYRESIZE_FLOAT32)
