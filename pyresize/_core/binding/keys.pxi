# Arguments as keys of a dict.

cdef enum:
    MOST_ENTRIES = 4096  # enough for a constant for each channel
    ENTRY_BYTES = 48

cdef object ndarray = np.ndarray


@cython.final
cdef class Key:
    """Equal for equal values of the same types, so that 1, 1.0 and True differ.

    Where a value may change or hide a difference, the key equals only itself. `nbytes` is about what it keeps alive.
    """

    cdef list parts
    cdef Py_hash_t hashed
    cdef readonly Py_ssize_t nbytes
    cdef bint is_by_value

    def __init__(self, owner, tuple values):
        self.parts = [owner]
        self.is_by_value = self.add(values)
        self.nbytes += len(self.parts) * ENTRY_BYTES
        self.hashed = hash(tuple(self.parts)) if self.is_by_value else id(self) >> 4

    cdef bint add(self, tuple values) except -1:
        cdef list parts = self.parts
        for value in values:
            kind = type(value)
            if value is None or kind is str or kind is int:
                parts.append(value)
            elif kind is tuple or kind is list:
                parts.append(tuple)
                if len(parts) + len(value) > MOST_ENTRIES:
                    self.nbytes += len(value) * ENTRY_BYTES
                    return False
                if not self.add(tuple(value)):
                    return False
                parts.append(Ellipsis)
            elif kind is float or kind is bool:
                parts.append(kind)
                parts.append(value if value else repr(value))  # 0.0 equals -0.0
            elif kind is type or kind is bytes or isinstance(value, np.dtype):
                parts.append(kind)
                parts.append(value)
            elif type(key := getattr(value, "_key", None)) is Key:
                parts.append(key)
                self.nbytes += (<Key>key).nbytes
            elif isinstance(value, (ndarray, np.generic)) and value.dtype.kind in "iuf":
                parts.append((kind, value.dtype, value.shape, value.tobytes()))
                self.nbytes += value.nbytes + 8 * value.size  # and the op's own copy
            else:
                return False
        return True

    def __hash__(self):
        return self.hashed

    def __eq__(self, other):
        return self is other or (
            type(other) is Key and self.is_by_value and (<Key>other).is_by_value and self.parts == (<Key>other).parts
        )


cdef bint is_same(kept, given) except -1:
    """A quick test that may miss. What is kept is a snapshot, with lists of its own."""
    if kept is given:
        return True
    kind = type(kept)
    if kind is not type(given):
        return False
    if kind is int or kind is float and kept:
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
