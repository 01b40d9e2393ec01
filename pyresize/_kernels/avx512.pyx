cdef extern from "simd_avx512.h":
    pass

include "kernels.pxi"
