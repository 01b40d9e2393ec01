# What the binding uses of NumPy's C interface. The buffer protocol would cost as much as a small call's planning.
from cpython.object cimport PyObject

cdef extern from *:
    """
    #define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
    #define NPY_TARGET_VERSION NPY_2_0_API_VERSION
    """

cdef extern from "numpy/arrayobject.h":
    enum:
        NPY_HALF  # the last of the built-in dtypes
        NPY_ARRAY_C_CONTIGUOUS
        NPY_ARRAY_WRITEABLE

    ctypedef struct PyTypeObject:
        pass
    ctypedef struct PyArrayObject:
        pass
    ctypedef struct PyArray_Descr:
        char kind, byteorder
        int type_num

    PyTypeObject PyArray_Type
    int PyArray_ImportNumPyAPI() except -1
    bint PyArray_Check(object value)
    bint PyArray_CheckExact(object value)
    bint PyArray_DescrCheck(object value)
    bint PyArray_ISNBO(char byteorder)
    Py_ssize_t PyDataType_ELSIZE(PyArray_Descr* dtype)
    int PyArray_NDIM(PyArrayObject* array)
    int PyArray_FLAGS(PyArrayObject* array)
    char* PyArray_BYTES(PyArrayObject* array)
    Py_ssize_t* PyArray_DIMS(PyArrayObject* array)
    Py_ssize_t* PyArray_STRIDES(PyArrayObject* array)
    PyArray_Descr* PyArray_DESCR(PyArrayObject* array)
    # These two take over a reference, to the dtype and to the owner.
    object PyArray_NewFromDescr(PyTypeObject* kind, PyArray_Descr* dtype, int rank, const Py_ssize_t* shape,
                                const Py_ssize_t* strides, void* data, int flags, PyObject* template)
    int PyArray_SetBaseObject(PyArrayObject* array, object owner) except -1
