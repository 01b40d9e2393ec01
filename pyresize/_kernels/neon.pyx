cdef extern from "simd_neon.h":
    pass

include "kernels.pxi"
