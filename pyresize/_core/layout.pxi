# How an array lies in memory, and the loops that walk two arrays together.

cdef Py_ssize_t MAX_AXIS = <Py_ssize_t>1 << 40


cdef int invalid(const char* message, Py_ssize_t a=0, Py_ssize_t b=0, Py_ssize_t c=0) except -1 with gil:
    raise ValueError(message.decode().format(a, b, c))


cdef int unsupported(const char* message) except -1 with gil:
    raise TypeError(message.decode())


cdef inline bint is_integer(int dtype) noexcept nogil:
    return PYRESIZE_UINT8 <= dtype <= PYRESIZE_INT32


cdef inline bint exceeds_float32(int dtype) noexcept nogil:
    return dtype in (PYRESIZE_UINT32, PYRESIZE_INT32, PYRESIZE_FLOAT64)


cdef inline bint same_item(Item a, Item b) noexcept nogil:
    return a.dtype == b.dtype and a.size == b.size and a.swapped == b.swapped


cdef bint is_empty(const Layout* layout) noexcept nogil:
    cdef int axis
    for axis in range(layout.rank):
        if layout.shape[axis] == 0:
            return True
    return layout.item.size == 0


cdef double count_items(const Layout* layout) noexcept nogil:
    cdef double items = 1
    cdef int axis
    for axis in range(layout.rank):
        items *= layout.shape[axis]
    return items


cdef void pack_strides(Layout* layout) noexcept nogil:
    """Those of a dense array in C order."""
    cdef Py_ssize_t size = layout.item.size
    cdef int axis
    for axis in range(layout.rank - 1, -1, -1):
        layout.strides[axis], size = size, size * max(layout.shape[axis], 1)


cdef inline void narrow_axis(Layout* layout, int axis, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    layout.offset += start * layout.strides[axis]
    layout.shape[axis] = stop - start


cdef inline void flip_axis(Layout* layout, int axis) noexcept nogil:
    layout.offset += (layout.shape[axis] - 1) * layout.strides[axis]
    layout.strides[axis] = -layout.strides[axis]


cdef inline void add_loop(Loops* loops, Loop loop) noexcept nogil:
    if loop.count > 1:
        ensure(loops.count < MAX_DIMS)
        loops.items[loops.count] = loop
        loops.count += 1


cdef inline Loop pop_loop(Loops* loops) noexcept nogil:
    if loops.count == 0:
        return no_loop()
    loops.count -= 1
    return loops.items[loops.count]


cdef Loop take_loop(Loops* loops, int index) noexcept nogil:
    cdef Loop taken = loops.items[index]
    cdef int i
    loops.count -= 1
    for i in range(index, loops.count):
        loops.items[i] = loops.items[i + 1]
    return taken


cdef inline Py_ssize_t spacing(Loop loop, bint by_source) noexcept nogil:
    return magnitude(loop.source_step if by_source and loop.source_step else loop.result_step)


cdef void arrange(Loops* loops, bint by_source) noexcept nogil:
    """Sort the loops from the widest spacing to the closest, and join those that continue each other."""
    cdef Loop* items = loops.items
    cdef Loop inner
    cdef int i, j, count = loops.count
    for i in range(1, count):
        j = i
        while j and spacing(items[j - 1], by_source) < spacing(items[j], by_source):
            items[j - 1], items[j] = items[j], items[j - 1]
            j -= 1
    j = 0
    for i in range(count):
        inner = items[i]
        if j and continues(items[j - 1], inner):
            j -= 1
            inner.count *= items[j].count
        items[j] = inner
        j += 1
    loops.count = j


cdef Py_ssize_t turns(const Loops* loops) noexcept nogil:
    cdef Py_ssize_t total = 1
    cdef int i
    for i in range(loops.count):
        total *= loops.items[i].count
    return total


cdef inline Loop offsets_at(const Loop* loops, int count, Py_ssize_t turn) noexcept nogil:
    """Where the loops stand after `turn` turns, as the steps of a Loop."""
    cdef Loop at = no_loop()
    cdef Py_ssize_t index
    cdef int i
    for i in range(count - 1, -1, -1):
        index = turn
        if i:
            index, turn = turn % loops[i].count, turn // loops[i].count
        at.result_step += index * loops[i].result_step
        at.source_step += index * loops[i].source_step
        at.side_step += index * loops[i].side_step
    return at


cdef inline Py_ssize_t extended_index(int mode, Py_ssize_t index, Py_ssize_t size) noexcept nogil:
    """The sample that a pad mode puts at `index`, or -1 for the fill."""
    if 0 <= index < size:
        return index
    if mode == PYRESIZE_PAD_CONSTANT:
        return -1
    if mode == PYRESIZE_PAD_EDGE or size == 1:
        return 0 if index < 0 else size - 1
    cdef Py_ssize_t period = size if mode == PYRESIZE_PAD_WRAP else 2 * (size - (mode == PYRESIZE_PAD_REFLECT))
    index = index if -period <= index < period else index % period
    index += period if index < 0 else 0
    return index if index < size else period - index - (mode == PYRESIZE_PAD_SYMMETRIC)
