"""Conventions to taps, taps to plans, and running plans; each included file is one layer."""
cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.pycapsule cimport PyCapsule_GetName, PyCapsule_GetPointer, PyCapsule_New
from cpython.exc cimport PyErr_CheckSignals, PyErr_Clear
from cpython.long cimport PyLong_AsLongAndOverflow
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_GetItem, PyTuple_Size
from cpython.pyport cimport PY_SSIZE_T_MAX
from cpython.pythread cimport *
from libc.float cimport DBL_EPSILON, DBL_MIN
from libc.math cimport *
from libc.stdint cimport INT32_MAX, SIZE_MAX, int32_t, uint16_t, uint64_t
from libc.stdlib cimport calloc, free, malloc
from libc.string cimport memcmp, memcpy, memset

from pyresize._core.library cimport *
from pyresize._core.numpy_api cimport *
from pyresize._core.plans cimport *
from pyresize._core.requests cimport *
from pyresize._core.warp_request cimport *
from pyresize._kernels.arena cimport *
from pyresize._kernels.checks cimport *
from pyresize._kernels.interface cimport *
from pyresize._kernels.numbers cimport *
from pyresize._kernels.scenes cimport *
from pyresize._kernels.warps cimport *
from pyresize.c_api cimport *

cdef extern from "<fenv.h>" nogil:
    ctypedef struct fenv_t:
        pass
    const fenv_t* FE_DFL_ENV
    int FE_OVERFLOW
    int fegetenv(fenv_t* environment)
    int fesetenv(const fenv_t* environment)
    int feupdateenv(const fenv_t* environment)
    int fetestexcept(int flags)
    int feclearexcept(int flags)

cdef extern from "<time.h>" nogil:
    cdef struct timespec:
        long long tv_sec, tv_nsec
    int TIME_UTC
    int timespec_get(timespec* now, int base)

cdef extern from "pythread.h" nogil:
    int PyThread_acquire_lock_timed(PyThread_type_lock lock, long long microseconds, int interruptible)

from functools import partial
from sys import intern

import numpy as np

from pyresize._core import threads as _threads

include "layout.pxi"
include "plan.pxi"

include "taps/tables.pxi"
include "taps/footprints.pxi"
include "taps/general.pxi"
include "taps/conventions.pxi"

include "every_library.pxi"  # setup.py writes it: the file in libraries/ of each entry of pyresize_like

include "running/chain.pxi"
include "running/resample.pxi"
include "running/long_windows.pxi"
include "running/remap.pxi"
include "running/warp.pxi"
include "running/spline.pxi"
include "running/parallel.pxi"

include "planning/rows.pxi"
include "planning/stretch.pxi"
include "planning/mapping.pxi"
include "planning/copies.pxi"
include "planning/staging.pxi"
include "planning/small_folds.pxi"
include "planning/phased_folds.pxi"
include "planning/patches.pxi"
include "planning/chain.pxi"
include "planning/resample.pxi"
include "planning/small_planes.pxi"
include "planning/halves.pxi"
include "planning/long_windows.pxi"
include "planning/requests.pxi"
include "planning/passes.pxi"
include "planning/pieces.pxi"
include "planning/resize.pxi"
include "planning/fused.pxi"
include "planning/warp.pxi"
include "planning/spline.pxi"

include "binding/arrays.pxi"
include "binding/libraries.pxi"
include "binding/explain.pxi"
include "binding/planners.pxi"
include "binding/fused_pass.pxi"
include "binding/warp_pass.pxi"
include "binding/keys.pxi"
include "binding/caches.pxi"
include "binding/dice.pxi"
include "binding/target.pxi"
include "binding/pillow.pxi"
include "binding/scattered_rows.pxi"
include "binding/c_api.pxi"

include "scenes/rows.pxi"
include "scenes/markers.pxi"
include "scenes/nodata.pxi"
include "scenes/votes.pxi"
include "scenes/blocks.pxi"
include "scenes/argmax.pxi"
include "scenes/resized_argmax.pxi"
include "scenes/tiles.pxi"
include "scenes/binding.pxi"

include "short_cuts/signature.pxi"
include "short_cuts/short_cut.pxi"
include "short_cuts/resize.pxi"
include "short_cuts/pad.pxi"
include "short_cuts/normalize.pxi"
include "short_cuts/patches.pxi"
include "short_cuts/warp.pxi"
include "short_cuts/scenes.pxi"
include "short_cuts/reduced.pxi"
include "short_cuts/argmax.pxi"
