cdef extern from "simd_plain.h":
    pass

include "kernels.pxi"
