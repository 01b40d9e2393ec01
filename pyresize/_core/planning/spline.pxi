# The ends of a spline's filter, as scipy/ndimage/src/ni_splines.c has them.

cdef enum:
    SPLINE_REACH = 40  # the pole to this power is far below float64's precision


cdef inline void add_term(SplineEnd* end, Py_ssize_t index, double weight) noexcept nogil:
    end.terms[end.count] = Term(index, weight)
    end.count += 1


cdef void plan_spline_ends(Spline* job, int border) noexcept nogil:
    cdef Py_ssize_t i, n = job.samples.count, reach = min(n, SPLINE_REACH)
    cdef double z = SPLINE_POLE, k = pow(z, n - (border == PYRESIZE_PAD_REFLECT)) if n <= SPLINE_REACH else 0, gain
    if border == PYRESIZE_PAD_WRAP:
        for i in range(reach):
            add_term(&job.first, (n - i) % n, pow(z, i) / (1 - k))
            add_term(&job.last, (n - 1 + i) % n, pow(z, i + 1) / (k - 1))
        return
    gain = (1 if border == PYRESIZE_PAD_REFLECT else z * (1 + k * k / z)) / (1 - k * k)
    for i in range(min(reach, n - 1)):
        add_term(&job.first, i, gain * pow(z, i))
        if k:
            add_term(&job.first, n - 1 - i, gain * k * pow(z, i))
    if border == PYRESIZE_PAD_REFLECT:
        add_term(&job.last, n - 2, z * z / (z * z - 1))
        add_term(&job.last, n - 1, z / (z * z - 1))
    else:  # where the series has the first sample once more, SciPy has the sum so far: that is in `gain`
        add_term(&job.first, 0, 1)
        add_term(&job.first, n - 1 if k else 0, k / (1 - k * k))
        add_term(&job.last, n - 1, z / (z - 1))


cdef int plan_spline(Planner* planner, const Layout* array, int axis, int border, bint transposed) except -1 nogil:
    """For an aligned array of float32 or float64. `border` is the pad mode that reflects, is symmetric, or wraps."""
    cdef Spline job
    cdef Loops others
    cdef int i
    check_copy(array, array, 0, True)
    if is_empty(array) or array.shape[axis] == 1:
        return 0
    others.count = 0
    for i in range(array.rank):
        if i != axis:
            add_loop(&others, Loop(array.shape[i], array.strides[i], 0, 0))
    arrange(&others, False)
    cdef Py_ssize_t lines = turns(&others)
    if others.count > 1 and others.items[others.count - 1].count < SPLINE_LINES // 2:  # a few channels
        job.lines = take_loop(&others, others.count - 2)
    else:
        job.lines = pop_loop(&others)
    job.samples = Loop(array.shape[axis], array.strides[axis], 0, 0)
    job.dtype, job.transposed = array.item.dtype, transposed
    job.batch, job.batch_count = <Loop*>keep(planner, others.items, others.count * sizeof(Loop)), others.count
    job.first = SplineEnd(<Term*>allocate(planner.memory.kept, (2 * SPLINE_REACH + 2) * sizeof(Term)), 0)
    job.last = SplineEnd(<Term*>allocate(planner.memory.kept, SPLINE_REACH * sizeof(Term)), 0)
    plan_spline_ends(&job, border)
    return add_job(planner, Job(run_spline, keep(planner, &job, sizeof(Spline)),
                                turns(&others) * divide_up(job.lines.count, SPLINE_LINES), 0, 0, NULL),
                   job.samples.count * min(job.lines.count, SPLINE_LINES) * sizeof(double),
                   planner.kernels.costs.spline_sample * lines * job.samples.count)
