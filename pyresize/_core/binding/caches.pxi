# All that is kept between calls: ops by their arguments, and plans by their op and the layouts of their arrays.

cdef enum:
    MOST_KEPT = 256
    RECENT_OPS = 8
    RECENT_BYTES = 4096
    ENTRY_OVERHEAD_BYTES = 1024
    SIGHTINGS = 1024

MOST_TABLE_BYTES = MOST_PLAN_BYTES
MOST_OP_BYTES = 2 << 20
cdef object empty = np.empty
cdef Py_hash_t[SIGHTINGS] sightings  # the hashes of recent calls; a lost one only delays the keeping


@cython.final
cdef class Cache:
    """The oldest entries make room for new ones."""

    cdef dict entries  # each is (value, bytes)
    cdef list keys  # the oldest first; without the GIL, another thread could disturb an iterator over the dict
    cdef Py_ssize_t nbytes, most_bytes, clearings

    def __cinit__(self, Py_ssize_t most_bytes):
        self.entries, self.keys, self.most_bytes = {}, [], most_bytes

    cdef object get(self, key):
        entry = self.entries.get(key)
        return None if entry is None else (<tuple>entry)[0]

    @cython.critical_section
    cdef int put(self, key, value, Py_ssize_t nbytes) except -1:
        entry = (value, nbytes)
        if nbytes > self.most_bytes or self.entries.setdefault(key, entry) is not entry:
            return 0
        self.keys.append(key)
        self.nbytes += nbytes
        while self.keys and (len(self.keys) > MOST_KEPT or self.nbytes > self.most_bytes):
            nbytes = self.entries.pop(self.keys.pop(0), (None, 0))[1]
            self.nbytes -= nbytes
        return 0

    @cython.critical_section
    cdef void clear(self):
        del self.keys[:]
        self.nbytes, self.clearings = 0, self.clearings + 1
        self.entries.clear()


cdef Cache plans = Cache(MOST_PLAN_BYTES), ops = Cache(MOST_OP_BYTES)


def clear_caches() -> None:
    memset(sightings, 0, sizeof(sightings))
    plans.clear()
    ops.clear()


cdef inline bint is_array(value) except -1:
    return PyArray_CheckExact(value) or PyArray_Check(value) and not hasattr(value, "mask")


cpdef int check_out(str name, out, tuple shape, dtype) except -1:
    if not is_array(out):
        raise TypeError(f"{name}: out must be a NumPy array without a mask, not {type(out).__name__}")
    if out.shape != shape:
        raise ValueError(f"{name}: out has shape {out.shape}, but the result has shape {shape}")
    if out.dtype != dtype:
        raise ValueError(f"{name}: out has dtype {out.dtype}, but the result has dtype {dtype}")
    if not out.flags.writeable:
        raise ValueError(f"{name}: out is read-only; give a writable array")
    return 0


cpdef tuple call_key(op, x, facts, out):
    strides = shape_and_strides(out) if PyArray_Check(out) and not is_contiguous(out) else None
    return op, facts, dtype_of(x), shape_and_strides(x), strides


cpdef bint is_new(Py_hash_t hashed) noexcept:
    """Whether a call with this hash was not seen lately. Most shapes never come again, so a new one's plan is made for
    one run, and not kept; the next is then made in the memory that it frees, which is in the processor's cache."""
    cdef Py_hash_t* pair = &sightings[<size_t>hashed % (SIGHTINGS // 2) * 2]
    if hashed in (pair[0], pair[1]):
        return False
    pair[0], pair[1] = hashed, pair[0]
    return True


@cython.final
cdef class Prepared:
    """A plan, with the form of its result. `finish`, if given, turns that array into what the caller gets."""

    cdef readonly object plan, result
    cdef object dtype, finish
    cdef tuple shape
    cdef str name

    def __cinit__(self, str name, plan, result, finish):
        self.name, self.plan, self.result, self.finish = name, plan, result, finish
        self.shape, self.dtype = result.shape, result.dtype

    def keep(self, tuple key) -> None:
        plans.put(key, self, self.plan.nbytes + (<Key?>key[0]).nbytes + ENTRY_OVERHEAD_BYTES)

    cpdef object run(self, x, out, threads):
        """For the arrays that it was found or made for, which do not overlap."""
        cdef int count = thread_count(self.name, threads)
        if out is None:
            out = empty(self.shape, self.dtype)
        else:
            check_out(self.name, out, self.shape, self.dtype)
        if type(self.plan) is NativePlan:
            (<NativePlan>self.plan).run(x, out, count)
        else:
            self.plan.run(x, out, count)
        return out if self.finish is None else self.finish(out)


cpdef Prepared find_prepared(tuple key):
    """None unless one was kept for this call."""
    return plans.get(key)


@cython.final
cdef class OpCache:
    """`make`, which takes the arguments in this order or, if `names` are given, under these."""

    cdef object make
    cdef tuple names
    cdef list recent  # a quicker way to a few small ops: their arguments and themselves, the newest first
    cdef Py_ssize_t clearings

    def __cinit__(self, make, str names=""):
        self.make, self.names, self.recent = make, tuple(map(intern, names.split())), []  # a call matches them by id

    cdef dict named(self, tuple arguments):
        cdef Py_ssize_t i
        return {self.names[i]: arguments[i] for i in range(len(arguments))}

    @cython.critical_section
    cdef list read_recent(self):
        return self.recent

    @cython.critical_section
    cdef list replace_recent(self, list recent):
        """Returns the old list, which must outlast the swap: freeing it can let other threads in."""
        recent, self.recent = self.recent, recent
        return recent

    cpdef object get(self, tuple arguments):
        """The op for these arguments: the same one again, if they were seen lately."""
        cdef tuple entry
        if self.clearings != ops.clearings:
            self.clearings = ops.clearings
            self.replace_recent([])
        cdef list recent = self.read_recent()
        for entry in recent:
            if is_same(entry[0], arguments):
                return entry[1]
        cdef Key key = Key(self, arguments)
        op = ops.get(key)
        if op is None:
            op = self.make(**self.named(arguments)) if self.names else self.make(*arguments)
            if key.is_by_value:
                ops.put(key, op, key.nbytes + 2048)
        elif key.nbytes <= RECENT_BYTES and not any([<PyObject*>seen[1] == <PyObject*>op for seen in recent]):
            self.replace_recent([(snapshot(arguments), op), *recent[:RECENT_OPS - 1]])
        return op
