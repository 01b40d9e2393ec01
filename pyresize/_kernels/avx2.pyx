cdef extern from "simd_avx2.h":
    pass

include "kernels.pxi"
