# NumPy's arrays and dtypes, as the planners see them.

PyArray_ImportNumPyAPI()

BFLOAT16 = np.dtype([("bfloat16", np.uint16)])  # NumPy has no such dtype; this stands for it
MAX_RANK = PYRESIZE_MAX_RANK


cdef inline PyArrayObject* checked_array(value) except NULL:
    if not PyArray_Check(value):
        raise TypeError(f"the core takes NumPy arrays, not {type(value).__name__}")
    return <PyArrayObject*>value


cdef inline object dtype_of(array):
    return <object>PyArray_DESCR(checked_array(array))


cdef inline char* first_item(array) except? NULL:
    return PyArray_BYTES(checked_array(array))


cdef inline int built_in_code(char kind, Py_ssize_t size) noexcept:
    if kind == c"u" and size <= 4:
        return PYRESIZE_UINT8 if size == 1 else PYRESIZE_UINT16 if size == 2 else PYRESIZE_UINT32
    if kind == c"i" and size <= 4:
        return PYRESIZE_INT8 if size == 1 else PYRESIZE_INT16 if size == 2 else PYRESIZE_INT32
    if kind == c"f" and size <= 8:
        return PYRESIZE_FLOAT16 if size == 2 else PYRESIZE_FLOAT32 if size == 4 else PYRESIZE_FLOAT64
    return PYRESIZE_OPAQUE


cdef Item item_of(dtype) except *:
    if not PyArray_DescrCheck(dtype):
        raise TypeError(f"the core takes NumPy dtypes, not {dtype!r}")
    cdef PyArray_Descr* fields = <PyArray_Descr*>dtype
    cdef Py_ssize_t size = PyDataType_ELSIZE(fields)
    if fields.type_num <= NPY_HALF and fields.kind != c"V":
        return Item(built_in_code(fields.kind, size), size, not PyArray_ISNBO(fields.byteorder))
    cdef bint is_bfloat16 = (dtype.type.__name__ == "bfloat16"  # as ml_dtypes has it
                             or size == 2 and BFLOAT16 in (dtype, dtype.newbyteorder()))
    return Item(PYRESIZE_BFLOAT16 if is_bfloat16 else PYRESIZE_OPAQUE, size, not dtype.isnative)


cdef inline int code_of(dtype) except -1:
    return item_of(dtype).dtype


def is_numeric(dtype) -> bool:
    """Whether the kernels compute with this dtype, rather than just copy it."""
    return code_of(dtype) != PYRESIZE_OPAQUE


cdef inline bint is_contiguous(array) except -1:
    return PyArray_FLAGS(checked_array(array)) & NPY_ARRAY_C_CONTIGUOUS != 0


cdef int read_layout(Layout* layout, array) except -1:
    cdef PyArrayObject* fields = checked_array(array)
    cdef int axis
    layout.item, layout.offset, layout.rank = item_of(dtype_of(array)), 0, PyArray_NDIM(fields)
    if layout.rank > MAX_DIMS:
        raise ValueError(f"an array has rank {layout.rank}, and the limit is {PYRESIZE_MAX_RANK}")
    for axis in range(layout.rank):
        layout.shape[axis], layout.strides[axis] = PyArray_DIMS(fields)[axis], PyArray_STRIDES(fields)[axis]
    if is_contiguous(array):  # an axis of size 1 may have any stride
        pack_strides(layout)
    return 0


cdef bytes shape_and_strides(array):
    """For a key."""
    cdef PyArrayObject* fields = checked_array(array)
    cdef Py_ssize_t[128] numbers  # NumPy has at most 64 axes
    cdef int axis, rank = min(PyArray_NDIM(fields), 64)
    for axis in range(rank):
        numbers[axis], numbers[rank + axis] = PyArray_DIMS(fields)[axis], PyArray_STRIDES(fields)[axis]
    return (<char*>numbers)[:2 * rank * sizeof(Py_ssize_t)]


cdef object new_array(int rank, const Py_ssize_t* shape, dtype):
    Py_INCREF(dtype)
    return PyArray_NewFromDescr(&PyArray_Type, <PyArray_Descr*>dtype, rank, shape, NULL, NULL, 0, NULL)


cdef object read_only_view(owner, char* first, int rank, const Py_ssize_t* shape, const Py_ssize_t* strides, dtype):
    """It keeps the owner of the memory alive."""
    Py_INCREF(dtype)
    view = PyArray_NewFromDescr(&PyArray_Type, <PyArray_Descr*>dtype, rank, shape, strides, first, 0, NULL)
    Py_INCREF(owner)
    PyArray_SetBaseObject(<PyArrayObject*>view, owner)
    return view


cdef (size_t, size_t) bounds_of(PyArrayObject* array) noexcept:
    """The address of its lowest byte, and the one after its highest; equal if it is empty."""
    cdef size_t low = <size_t>PyArray_BYTES(array), high = low + PyDataType_ELSIZE(PyArray_DESCR(array))
    cdef Py_ssize_t reach
    cdef int axis
    for axis in range(PyArray_NDIM(array)):
        if PyArray_DIMS(array)[axis] == 0:
            return 0, 0
        reach = (PyArray_DIMS(array)[axis] - 1) * PyArray_STRIDES(array)[axis]
        low, high = low + min(reach, 0), high + max(reach, 0)
    return low, high


cpdef bint may_overlap(first, second) except -1:
    """numpy.may_share_memory, in a tenth of its time. Only arrays overlap."""
    if not (PyArray_Check(first) and PyArray_Check(second)):
        return False
    cdef (size_t, size_t) one = bounds_of(<PyArrayObject*>first), other = bounds_of(<PyArrayObject*>second)
    return one[0] < other[1] and other[0] < one[1]
