# Pillow's pixels without a copy, through the Arrow C data interface.

cdef struct ArrowArray:
    int64_t length, null_count, offset, buffer_count, child_count
    const void** buffers
    ArrowArray** children


@cython.final
cdef class ArrowBytes:
    """The values of an Arrow array of fixed-size items, as a read-only buffer of `size` bytes."""

    cdef object capsule
    cdef char* data
    cdef Py_ssize_t size

    def __cinit__(self, capsule, Py_ssize_t items, Py_ssize_t item_bytes):
        cdef const ArrowArray* array = <const ArrowArray*>PyCapsule_GetPointer(capsule, "arrow_array")
        if array.length != items or array.offset:
            raise ValueError(f"the Arrow array has {array.length} items, not {items}")
        if array.child_count:
            array = array.children[0]
        self.capsule, self.data, self.size = capsule, <char*>array.buffers[1], items * item_bytes

    def __getbuffer__(self, Py_buffer* view, int flags):
        PyBuffer_FillInfo(view, self, self.data, self.size, True, flags)
