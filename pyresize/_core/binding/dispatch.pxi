# The path of every call: find or make the plan, get the result's memory, run.

cdef enum:
    MOST_PLANS = 256
    MOST_PLAN_BYTES = 32 << 20

cdef object ndarray = np.ndarray
cdef object empty = np.empty
cdef dict plans = {}  # oldest first
cdef Py_ssize_t plan_bytes = 0


def clear_plans() -> None:
    global plan_bytes
    plans.clear()
    plan_bytes = 0


cdef int remember(key, NativePlan plan) except -1:
    global plan_bytes
    cdef NativePlan oldest
    if plan.planner.plan.arena.total_bytes > MOST_PLAN_BYTES or plans.setdefault(key, plan) is not plan:
        return 0
    plan_bytes += plan.planner.plan.arena.total_bytes
    while plans and (len(plans) > MOST_PLANS or plan_bytes > MOST_PLAN_BYTES):
        oldest = plans.pop(next(iter(plans)))
        plan_bytes -= oldest.planner.plan.arena.total_bytes
    return 0


cdef struct Extent:
    char* first  # the item at index (0, ..., 0)
    char* low
    char* high


cdef object measure(array, Extent* extent, bint describes):
    """The extent holds for as long as the array lives. If asked, returns the shape and the strides as bytes."""
    cdef Py_buffer view
    cdef Py_ssize_t[128] layout  # NumPy has at most 64 axes
    cdef Py_ssize_t reach
    cdef int axis
    PyObject_GetBuffer(array, &view, PyBUF_STRIDES)
    extent.first = extent.low = extent.high = <char*>view.buf
    for axis in range(view.ndim if view.len else 0):
        reach = (view.shape[axis] - 1) * view.strides[axis]
        extent.low += min(reach, 0)
        extent.high += max(reach, 0)
    extent.high += view.itemsize if view.len else 0
    cdef int rank = min(view.ndim, 64)
    for axis in range(rank if describes else 0):
        layout[2 * axis], layout[2 * axis + 1] = view.shape[axis], view.strides[axis]
    PyBuffer_Release(&view)
    return (<char*>layout)[:2 * rank * sizeof(Py_ssize_t)] if describes else None


cpdef object allocate_result(op, tuple shape, dtype):
    try:
        return empty(shape, dtype)
    except (MemoryError, ValueError, OverflowError) as error:
        raise MemoryError(
            f"{op._name}: {op._size_argument()} gives a result of shape {shape}, which cannot be allocated"
        ) from error


cdef inline bint is_array(value) except -1:
    return type(value) is ndarray or isinstance(value, ndarray) and not hasattr(value, "mask")


cpdef int check_out(op, out, tuple shape, dtype) except -1:
    if not is_array(out):
        raise TypeError(f"{op._name}: out must be a NumPy array without a mask, not {type(out).__name__}")
    if out.shape != shape:
        raise ValueError(f"{op._name}: out has shape {out.shape}, but the result has shape {shape}")
    if out.dtype != dtype:
        raise ValueError(f"{op._name}: out has dtype {out.dtype}, but the result has dtype {dtype}")
    if not out.flags.writeable:
        raise ValueError(f"{op._name}: out is read-only; give a writable array")
    return 0


cdef int thread_count(op, threads) except -1:
    if threads is None:
        return 0
    if type(threads) is not int and (isinstance(threads, bool) or not hasattr(threads, "__index__")) or threads < 1:
        raise ValueError(f"{op._name}: threads must be None or a whole number from 1 up, not {threads!r}")
    return min(threads, 1024)


cpdef object execute(op, x, out, threads):
    """Run an op on an ndarray.

    `op._key` stands for the op in the cache. `op._prepare(shape, dtype)` checks an input, and gives the result's shape
    and dtype, and the function that makes the plan from the two arrays, or else the pieces to run in its place.
    """
    cdef int count = thread_count(op, threads)
    cdef Extent source, target
    dtype = x.dtype
    key = (op._key, dtype, measure(x, &source, True), out.strides if out is not None and is_array(out) else None)
    cdef NativePlan plan = plans.get(key)
    if plan is None:
        shape, dtype, make_plan = op._prepare(x.shape, dtype)
    else:
        shape, dtype = plan.shape, plan.dtype
    if out is not None:
        check_out(op, out, shape, dtype)
    result = allocate_result(op, shape, dtype) if out is None else out
    measure(result, &target, False)
    if source.low < target.high and target.low < source.high:
        return execute(op, x.copy(), out, threads)
    if plan is None:
        made = make_plan(x, result)
        if type(made) is not NativePlan:
            for piece, part in made:
                execute(piece, x, part, threads)
            return result
        plan = made
        plan.shape, plan.dtype = shape, dtype
        remember(key, plan)
    if plan.needs_zeros:
        result.fill(0)
    if count == 0:
        count = _threads.get_num_threads() if part_count(plan.planner.plan, 2) > 1 else 1
    owners = (plan, x, result) if count > 1 else None
    if run_plan(plan.planner.plan, source.first, target.first, count, owners) and plan.with_headroom is not None:
        plan = plan.with_headroom()
        run_plan(plan.planner.plan, source.first, target.first, count, (plan, x, result))
    return result
