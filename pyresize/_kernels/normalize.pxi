# (x / max_value - mean) / std on dense uint8 or float32 rows, with the bits of float32 division.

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
    table.moderate = step.from_dtype == PYRESIZE_UINT8 and is_moderate(scaling.max_value)
    for i in range(length):
        channel = i // LANES if step.channels == 1 else i % scaling.channels
        table.negated_mean[i], table.std[i] = -scaling.mean[channel], scaling.std[channel]
        table.inverse_std[i] = <float>1 / scaling.std[channel]
        table.moderate &= scaling.std[channel] > 0 and is_moderate(scaling.std[channel])
        table.moderate &= scaling.mean[channel] == 0 or is_moderate(scaling.mean[channel])
    step.table, step.run = table, normalize
    return 0


cdef inline void normalize_vector(char* result, const char* source, const Normalizer* table, Py_ssize_t phase,
                                  bint from_bytes, bint moderate, bint to_half) noexcept nogil:
    cdef vec value = v_to_f32(v_load_u8(source)) if from_bytes else v_load(source)
    cdef vec std = v_load(<const char*>(table.std + phase))
    if moderate:
        value = v_div_known(value, v_set_f32(table.max_value), v_set_f32(<float>1 / table.max_value))
    elif table.max_value != 1:
        value = v_div_f32(value, v_set_f32(table.max_value))
    value = v_add_f32(value, v_load(<const char*>(table.negated_mean + phase)))
    value = v_div_known(value, std, v_load(<const char*>(table.inverse_std + phase))) if moderate else v_div_f32(value,
                                                                                                                 std)
    if to_half:
        v_store_f16(result, value)
    else:
        v_store(result, value)


cdef inline void normalize_rows(const Step* step, const Rows* rows, bint from_bytes, bint moderate,
                                bint to_half) noexcept nogil:
    cdef Normalizer table = (<const Normalizer*>step.table)[0]
    cdef int source_item = 1 if from_bytes else 4, result_item = 2 if to_half else 4, row
    cdef Py_ssize_t i, phase, count = step.elements, channels = step.channels, advance = LANES % channels
    cdef Py_ssize_t start = rows.channel * table.vector_step, last = max(count - LANES, 0)
    cdef Py_ssize_t last_phase = start + last % channels
    cdef char[VECTOR_BYTES] spare
    cdef char* result
    cdef const char* source
    for row in range(rows.count):
        result, source = rows.result[row], rows.source[row]
        if count < LANES:
            v_store(spare, v_load_part(source, count * source_item))
            normalize_vector(spare, spare, &table, start, from_bytes, moderate, to_half)
            v_store_part(result, v_load(spare), count * result_item)
            continue
        i = phase = 0
        while i < last:
            normalize_vector(result + i * result_item, source + i * source_item, &table, start + phase, from_bytes,
                             moderate, to_half)
            phase += advance - (channels if phase + advance >= channels else 0)
            i += LANES
        normalize_vector(result + last * result_item, source + last * source_item, &table, last_phase, from_bytes,
                         moderate, to_half)


cdef void normalize(const Step* step, const Rows* rows) noexcept nogil:
    cdef bint to_half = step.to_dtype == PYRESIZE_FLOAT16
    if not (<const Normalizer*>step.table).moderate:
        normalize_rows(step, rows, step.from_dtype == PYRESIZE_UINT8, False, to_half)
    elif to_half:
        normalize_rows(step, rows, True, True, True)
    else:
        normalize_rows(step, rows, True, True, False)
