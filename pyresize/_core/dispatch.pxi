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


cdef (char*, char*) bounds_of(const Py_buffer* view) noexcept:
    cdef char* low = <char*>view.buf
    cdef char* high = low + view.itemsize
    cdef int axis
    for axis in range(view.ndim):
        low += min((view.shape[axis] - 1) * view.strides[axis], 0)
        high += max((view.shape[axis] - 1) * view.strides[axis], 0)
    return (low, high) if view.len else (low, low)


cdef (char*, char*, char*) addresses_of(array) except *:
    """The array's first item, and the bounds of its memory. They hold for as long as the array lives."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_STRIDES)
    low, high = bounds_of(&view)
    cdef char* first = <char*>view.buf
    PyBuffer_Release(&view)
    return first, low, high


cpdef object allocate_result(op, tuple shape, dtype):
    try:
        return empty(shape, dtype)
    except (MemoryError, ValueError, OverflowError) as error:
        raise MemoryError(
            f"{op._name}: {op._size_argument()} gives a result of shape {shape}, which cannot be allocated"
        ) from error


cpdef int check_out(op, out, tuple shape, dtype) except -1:
    if not isinstance(out, ndarray) or hasattr(out, "mask"):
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
    if isinstance(threads, bool) or not hasattr(threads, "__index__") or threads < 1:
        raise ValueError(f"{op._name}: threads must be None or a whole number from 1 up, not {threads!r}")
    return min(threads, 1024)


def execute(op, x, out=None, threads=None):
    """Run an op on an ndarray.

    `op._key` stands for the op in the cache; `op._result(shape, dtype)` checks an input and gives the result's shape
    and dtype; `op._plan(x, out)` makes the plan.
    """
    cdef int count = thread_count(op, threads)
    cdef NativePlan plan
    cdef tuple shape = x.shape
    dtype = x.dtype
    result = out
    key = (op._key, shape, x.strides, dtype, out.strides if isinstance(out, ndarray) else None)
    plan = plans.get(key)
    if plan is None:
        shape, dtype = op._result(shape, dtype)
    else:
        shape, dtype = plan.shape, plan.dtype
    if out is None:
        result = allocate_result(op, shape, dtype)
    else:
        check_out(op, out, shape, dtype)

    source, source_low, source_high = addresses_of(x)
    target, target_low, target_high = addresses_of(result)
    if source_low < target_high and target_low < source_high:
        return execute(op, x.copy(), out, threads)
    if plan is None:
        plan = op._plan(x, result)
        plan.shape, plan.dtype = shape, dtype
        remember(key, plan)
    if plan.needs_zeros:
        result.fill(0)
    if count == 0:
        count = _threads.get_num_threads() if part_count(plan.planner.plan, 2) > 1 else 1
    if run_plan(plan.planner.plan, source, target, count, (plan, x, result)) and plan.with_headroom is not None:
        plan = plan.with_headroom()
        run_plan(plan.planner.plan, source, target, count, (plan, x, result))
    return result


cdef bint describe(list key, tuple values) except -1:
    """Appends the values so that 1, 1.0 and True differ; returns False if one may change or hide a difference."""
    for value in values:
        kind = type(value)
        if value is None or kind is str or kind is int:
            key.append(value)
        elif kind is tuple or kind is list:
            key.append(tuple)
            if len(value) > MAX_DIMS or len(key) > 1000 or not describe(key, tuple(value)):
                return False
            key.append(Ellipsis)
        elif kind is float or kind is bool:
            key.append(kind)
            key.append(value if value else repr(value))
        elif kind is type or getattr(kind, "_immutable", False) or isinstance(value, np.dtype):
            key.append(kind)
            key.append(value)
        elif isinstance(value, (ndarray, np.generic)) and value.size <= MAX_DIMS and value.dtype.kind in "iuf":
            key.append((kind, value.dtype, value.shape, value.tobytes()))
        else:
            return False
    return True


cdef dict ops = {}


def cached_op(make, /, **arguments):
    """make(**arguments), or the same op again for values that were seen lately. The names must not vary."""
    cdef list parts = [make]
    if not describe(parts, tuple(arguments.values())):
        return make(**arguments)
    key = tuple(parts)
    op = ops.get(key)
    if op is None:
        op = make(**arguments)
        if len(ops) >= MOST_PLANS:
            ops.clear()
        ops[key] = op
    return op
