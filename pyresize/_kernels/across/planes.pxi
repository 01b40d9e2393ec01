# Every pass over a batch of small planes. A lane is a plane, so no lane is idle, however short the rows are.

cdef struct PlanePass:
    Sweep sweep
    Terms terms
    Py_ssize_t size

cdef struct Planes:
    PlanePass passes[3]
    int count
    Py_ssize_t result_elements, buffer_bytes


cdef int plan_planes(Memory* memory, Step* step, const Sweep* sweeps, int count) except -1 nogil:
    cdef Planes* planes = <Planes*>allocate(memory.kept, sizeof(Planes))
    cdef Py_ssize_t largest = step.elements, spacing
    cdef const Taps* taps
    cdef int i
    for i in range(count):
        taps, spacing = sweeps[i].taps, sweeps[i].source_step * VECTOR_BYTES
        planes.passes[i].sweep, planes.passes[i].size = sweeps[i], taps.size
        planes.result_elements = sweeps[i].lines * taps.size
        largest = max(largest, planes.result_elements)
        if step.from_dtype == PYRESIZE_FLOAT32:
            plan_terms(memory.kept, &planes.passes[i].terms, taps, taps.first, spacing, <any_f32>0)
        else:
            plan_terms(memory.kept, &planes.passes[i].terms, taps, taps.first, spacing, <any_f64>0)
    planes.count, planes.buffer_bytes = count, (largest + 4) * VECTOR_BYTES
    step.table, step.scratch_bytes = planes, 2 * planes.buffer_bytes
    step.batch = VECTOR_BYTES // size_of(step.from_dtype)
    step.overruns = planes.result_elements * size_of(step.from_dtype) < 16
    step.run = planes_single if step.from_dtype == PYRESIZE_FLOAT32 else planes_double
    return 0


cdef inline void sweep_lines(char* result, char* source, PlanePass step, real _type) noexcept nogil:
    cdef size_t[4] bases
    cdef char* results[4]
    cdef vec[4] sums
    cdef Py_ssize_t line, d, begin, at
    cdef int i
    for line in range(0, step.sweep.lines, 4):
        for i in range(4):
            at = min(line + i, step.sweep.lines - 1)
            bases[i] = <size_t>source + step.sweep.source_starts[at] * VECTOR_BYTES
            results[i] = result + step.sweep.result_starts[at] * VECTOR_BYTES
        for d in range(step.size):
            begin = step.terms.begin[d]
            sum_real(sums, 4, bases, step.terms.offsets + begin, <const real*>step.terms.weights + begin,
                     step.terms.begin[d + 1] - begin, dtype_of(_type))
            for i in range(4):
                v_store(results[i] + d * step.sweep.result_step * VECTOR_BYTES, sums[i])


cdef inline void planes_real(const Step* step, const Rows* rows, real _type) noexcept nogil:
    cdef const Planes* planes = <const Planes*>step.table
    cdef char* chosen[LANES]
    cdef int lanes = VECTOR_BYTES // sizeof(real), strip, i
    cdef char* source = rows.scratch
    cdef char* result = rows.scratch + planes.buffer_bytes
    for strip in range(divide_up(rows.count, lanes)):
        take_rows(chosen, lanes, rows.source, strip * lanes, rows.count)
        rows_to_lanes(source, chosen, 0, step.elements, step.elements, sizeof(real))
        for i in range(planes.count):
            sweep_lines(result, source, planes.passes[i], _type)
            if planes.passes[i].sweep.rounds:
                round_to_single(<double*>result, planes.passes[i].sweep.lines * planes.passes[i].size * lanes)
            source, result = result, source
        take_rows(chosen, lanes, rows.result, strip * lanes, rows.count)
        lanes_to_rows(chosen, 0, source, planes.result_elements, sizeof(real))


cdef void planes_single(const Step* step, const Rows* rows) noexcept nogil:
    planes_real(step, rows, <any_f32>0)


cdef void planes_double(const Step* step, const Rows* rows) noexcept nogil:
    planes_real(step, rows, <any_f64>0)
