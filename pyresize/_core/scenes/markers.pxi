# What follows from the number that marks missing samples.

cdef double ANY_WEIGHT = 1e-12  # above what rounding leaves of a weight of 0
# With negative lobes, a small sum of weights would amplify the samples without bound. An edge can put it on 0.5.
cdef double HALF_THE_WEIGHT = 0.5 - 1e-6


cdef inline int exact_sums_dtype(int dtype) noexcept nogil:
    """float32 sums could not tell a tie of 16-bit integers from its neighbours."""
    return PYRESIZE_FLOAT32 if size_of(dtype) <= (1 if is_integer(dtype) else 4) else PYRESIZE_FLOAT64


cpdef double tie_nudge(int sums_bytes) noexcept nogil:
    """A mean of integers that is a true tie comes out within this factor of it, and few others do."""
    return 1 + 1e-6 if sums_bytes == 4 else 1 + 1e-14


cdef (double, double) integer_limits(int dtype) noexcept nogil:
    cdef double count = ldexp(1, 8 * <int>size_of(dtype))
    cdef double least = -count / 2 if dtype in (PYRESIZE_INT8, PYRESIZE_INT16, PYRESIZE_INT32) else 0
    return least, least + count - 1


cdef double next_float(double value, double direction, int dtype) noexcept nogil:
    """The next number of a floating-point dtype, upwards for a direction of 1 and downwards for -1."""
    if dtype == PYRESIZE_FLOAT64:
        return nextafter(value, direction * INFINITY)
    cdef int fraction_bits = 10 if dtype == PYRESIZE_FLOAT16 else 7 if dtype == PYRESIZE_BFLOAT16 else 23
    cdef int top = 15 if dtype == PYRESIZE_FLOAT16 else 127, exponent
    cdef double largest = ldexp(2 - ldexp(1, -fraction_bits), top)
    if isinf(value):
        return value if value * direction > 0 else copysign(largest, value)
    frexp(nextafter(value, direction * INFINITY), &exponent)
    value += direction * ldexp(1, max(exponent - 1, 1 - top) - fraction_bits)
    return value if fabs(value) <= largest else direction * INFINITY


cdef void set_collision(NoData* nodata, int dtype, int sums_dtype) noexcept nogil:
    """The range of results that would be stored as the marker, and the value next to it that they become instead."""
    cdef double value = nodata.marker, below, above
    nodata.low = nodata.high = nodata.substitute = value
    if is_integer(dtype):  # ties round away from zero
        below, above = integer_limits(dtype)
        nodata.low = value - 0.5 if value > 0 else next_float(value - 0.5, 1, sums_dtype)
        nodata.high = value + 0.5 if value < 0 else next_float(value + 0.5, -1, sums_dtype)
        nodata.low = -INFINITY if value == below else nodata.low
        nodata.high = INFINITY if value == above else nodata.high
        nodata.substitute += -1 if value == above else 1
    elif not isnan(value):
        below, above = next_float(value, -1, dtype), next_float(value, 1, dtype)
        nodata.substitute = above if above < INFINITY else below
        if dtype != sums_dtype and isinf(value):  # whatever is past the largest number
            nodata.low, nodata.high = min(value, nodata.substitute), max(value, nodata.substitute)
        elif dtype != sums_dtype:
            nodata.low, nodata.high = (below + value) / 2, (above + value) / 2


cdef NoData describe_nodata(double given, double marker, int dtype, int sums_dtype, bint has_lobes) noexcept nogil:
    """`marker` is a number of the result's `dtype`."""
    cdef NoData nodata
    nodata.given, nodata.marker, nodata.least_weight = given, marker, HALF_THE_WEIGHT if has_lobes else ANY_WEIGHT
    nodata.nudge = tie_nudge(<int>size_of(sums_dtype)) if is_integer(dtype) else 1
    set_collision(&nodata, dtype, sums_dtype)
    return nodata
