# Turns samples into the coefficients of the cubic B-spline through them, in place and along one axis. The filter is
# a recursion forwards and one backwards, each of which starts from a weighted sum of the line.

cdef enum:
    SPLINE_LINES = 16  # filtered side by side, so that no step waits for the one before
cdef double SPLINE_POLE = -0.267949192431122706472553658494127633  # sqrt(3) - 2

cdef struct Term:
    Py_ssize_t index
    double weight

cdef struct SplineEnd:
    Term* terms
    int count

cdef struct Spline:
    SplineEnd first, last
    Loop samples, lines
    Loop* batch
    int batch_count, dtype
    bint transposed


cdef inline void gather_end(double* block, Py_ssize_t count, Py_ssize_t end, const SplineEnd* weights) noexcept nogil:
    cdef double[SPLINE_LINES] sums
    cdef Py_ssize_t line
    cdef int i
    memset(sums, 0, sizeof(sums))
    for i in range(weights.count):
        for line in range(count):
            sums[line] += weights.terms[i].weight * block[weights.terms[i].index * count + line]
    memcpy(block + end * count, sums, count * sizeof(double))


cdef inline void scatter_end(double* block, Py_ssize_t count, Py_ssize_t end, const SplineEnd* weights) noexcept nogil:
    cdef double[SPLINE_LINES] ends
    cdef Py_ssize_t line
    cdef int i
    memcpy(ends, block + end * count, count * sizeof(double))
    memset(block + end * count, 0, count * sizeof(double))
    for i in range(weights.count):
        for line in range(count):
            block[weights.terms[i].index * count + line] += weights.terms[i].weight * ends[line]


cdef inline void filter_block(const Spline* job, double* block, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i, last = job.samples.count - 1
    cdef double z = SPLINE_POLE
    gather_end(block, count, 0, &job.first)
    for i in range(last * count):
        block[i + count] += z * block[i]
    gather_end(block, count, last, &job.last)
    for i in range(last * count - 1, -1, -1):
        block[i] = z * (block[i + count] - block[i])


cdef void filter_block_transposed(const Spline* job, double* block, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i, last = job.samples.count - 1
    cdef double z = SPLINE_POLE
    for i in range(last * count):
        block[i + count] += z * block[i]
        block[i] *= -z
    scatter_end(block, count, last, &job.last)
    for i in range(last * count - 1, -1, -1):
        block[i] += z * block[i + count]
    scatter_end(block, count, 0, &job.first)


cdef inline void filter_lines(const Spline* job, char* first, double* block, Py_ssize_t count,
                              int dtype) noexcept nogil:
    cdef Py_ssize_t i, line, step = job.samples.result_step, line_step = job.lines.result_step
    cdef char* item
    for i in range(job.samples.count):
        for line in range(count):
            item = first + i * step + line * line_step
            block[i * count + line] = (<float*>item)[0] if dtype == PYRESIZE_FLOAT32 else (<double*>item)[0]
            block[i * count + line] *= 6  # the filter's gain
    if job.transposed:
        filter_block_transposed(job, block, count)
    else:
        filter_block(job, block, count)
    for i in range(job.samples.count):
        for line in range(count):
            item = first + i * step + line * line_step
            if dtype == PYRESIZE_FLOAT32:
                (<float*>item)[0] = <float>block[i * count + line]
            else:
                (<double*>item)[0] = block[i * count + line]


cdef void run_spline(const void* work, char* _source, char* result, char* scratch, Py_ssize_t start,
                     Py_ssize_t stop) noexcept nogil:
    cdef const Spline* job = <const Spline*>work
    cdef Py_ssize_t blocks = divide_up(job.lines.count, SPLINE_LINES), line, count
    cdef char* first
    while start < stop and not should_stop(scratch):
        line = start % blocks * SPLINE_LINES
        count = min(job.lines.count - line, SPLINE_LINES)
        first = result + offsets_at(job.batch, job.batch_count, start // blocks).result_step
        if count == SPLINE_LINES and job.dtype == PYRESIZE_FLOAT32:
            filter_lines(job, first + line * job.lines.result_step, <double*>scratch, SPLINE_LINES, PYRESIZE_FLOAT32)
        else:
            filter_lines(job, first + line * job.lines.result_step, <double*>scratch, count, job.dtype)
        start += 1
