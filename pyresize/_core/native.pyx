"""Conventions to taps, taps to plans, and running plans; each included file is one layer."""
cimport cython
from cpython.buffer cimport PyBUF_STRIDES, PyBuffer_FillInfo, PyBuffer_Release, PyObject_GetBuffer
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_New
from cpython.object cimport PyObject
from cpython.tuple cimport PyTuple_GetItem, PyTuple_Size
from cpython.pyport cimport PY_SSIZE_T_MAX
from cpython.pythread cimport *
from libc.float cimport DBL_EPSILON
from libc.math cimport *
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport calloc, free, malloc
from libc.string cimport memcpy, memset

from pyresize._kernels.arena cimport *
from pyresize._kernels.interface cimport *
from pyresize._kernels.numbers cimport *
from pyresize.c_api cimport *

cdef extern from "<fenv.h>" nogil:
    int FE_OVERFLOW
    int fetestexcept(int flags)
    int feclearexcept(int flags)

from functools import partial

import numpy as np

from pyresize._core import threads as _threads

include "layout.pxi"
include "plan.pxi"
include "remap.pxi"
include "remap_plan.pxi"
include "stretch.pxi"
include "copies.pxi"
include "staging.pxi"
include "taps.pxi"
include "conventions.pxi"
include "coordinates.pxi"
include "weights.pxi"
include "chain.pxi"
include "resample.pxi"
include "resample_plan.pxi"
include "small_planes.pxi"
include "resize.pxi"
include "parallel.pxi"
include "binding/planners.pxi"
include "binding/dispatch.pxi"
include "binding/op_cache.pxi"
include "binding/arrow.pxi"
include "binding/c_api.pxi"
