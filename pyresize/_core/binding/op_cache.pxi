# Ops by their arguments, so that a function call checks its options only the first time.

cdef enum:
    RECENT_OPS = 8
    MOST_ENTRIES = 4096  # enough for a constant for each channel, or a small window


cdef bint describe(list key, tuple values) except -1:
    """Appends the values so that 1, 1.0 and True differ; returns False if one may change or hide a difference."""
    for value in values:
        kind = type(value)
        if value is None or kind is str or kind is int or kind is bytes:
            key.append(value)
        elif kind is tuple or kind is list:
            key.append(tuple)
            if len(key) + len(value) > MOST_ENTRIES or not describe(key, tuple(value)):
                return False
            key.append(Ellipsis)
        elif kind is float or kind is bool:
            key.append(kind)
            key.append(value if value else repr(value))
        elif kind is type or getattr(kind, "_immutable", False) or isinstance(value, np.dtype):
            key.append(kind)
            key.append(value)
        elif isinstance(value, (ndarray, np.generic)) and value.size <= MOST_ENTRIES and value.dtype.kind in "iuf":
            key.append((kind, value.dtype, value.shape, value.tobytes()))
        else:
            return False
    return True


cdef bint is_same(kept, given) except -1:
    """A quick test that may miss. What is kept is a snapshot, with lists of its own."""
    if kept is given:
        return True
    kind = type(kept)
    if kind is not type(given):
        return False
    if kind is int or kind is float and kept:  # 0.0 equals -0.0
        return kept == given
    if kind is list:
        kept, given = tuple(kept), tuple(given)
    elif kind is not tuple:
        return False
    cdef Py_ssize_t i, count = PyTuple_Size(kept)
    if count != PyTuple_Size(given):
        return False
    for i in range(count):
        if PyTuple_GetItem(kept, i) != PyTuple_GetItem(given, i) and not is_same(
            <object>PyTuple_GetItem(kept, i), <object>PyTuple_GetItem(given, i)
        ):
            return False
    return True


cdef object snapshot(value):
    kind = type(value)
    if kind is tuple or kind is list:
        return kind([snapshot(entry) for entry in value])
    return object() if isinstance(value, ndarray) else value  # an array may change, so it is never the same


@cython.final
cdef class OpCache:
    """`make`, which takes the arguments in this order or, if `names` are given, under these."""

    cdef object make
    cdef tuple names
    cdef dict ops
    cdef list recent  # arguments and ops, the newest first

    def __cinit__(self, make, str names=""):
        self.make, self.names, self.ops, self.recent = make, tuple(names.split()), {}, []

    cdef object made(self, tuple arguments):
        return self.make(**dict(zip(self.names, arguments))) if self.names else self.make(*arguments)

    cpdef object get(self, tuple arguments):
        """The op for these arguments: the same one again, if they were seen lately."""
        cdef tuple entry
        for entry in self.recent:
            if is_same(entry[0], arguments):
                return entry[1]
        cdef list parts = []
        if not describe(parts, arguments):
            return self.made(arguments)
        key = tuple(parts)
        op = self.ops.get(key)
        if op is None:
            op = self.made(arguments)
            if len(self.ops) >= MOST_PLANS:
                self.ops.clear()
            self.ops[key] = op
        elif not any([<PyObject*>seen[1] == <PyObject*>op for seen in self.recent]):
            self.recent = [(snapshot(arguments), op), *self.recent[:RECENT_OPS - 1]]
        return op

    def run(self, x, out, threads, tuple arguments, /):
        """For ops whose call on an ndarray is just `execute`."""
        op = self.get(arguments)
        return execute(op, x, out, threads) if type(x) is ndarray else op(x, out=out, threads=threads)
