# Arithmetic on float64 that compilers can inline and vectorise.
from libc.math cimport M_PI, fabs


cdef inline double round_even(double value) noexcept nogil:
    """For magnitudes below 2**51; unlike rint, it is inlined and vectorised on every CPU."""
    return (value + 6755399441055744.0) - 6755399441055744.0


cdef inline double ceil_real(double value) noexcept nogil:
    cdef double whole = round_even(value)
    return whole + (1.0 if whole < value else 0.0)


cdef inline Py_ssize_t floor_index(double value) noexcept nogil:
    cdef Py_ssize_t index = <Py_ssize_t>value
    return index - (value < index)


cdef inline Py_ssize_t ceil_index(double value) noexcept nogil:
    return -floor_index(-value)


cdef inline double sine_of_turns(double u) noexcept nogil:
    """sin(pi * u) to about 1e-16, by Taylor's series around the nearest whole u."""
    cdef double whole = round_even(u), x = (u - whole) * M_PI, s = x * x, s2 = s * s, s4 = s2 * s2
    cdef double series = (
        ((-1.0 / 6 + s * (1.0 / 120)) + s2 * (-1.0 / 5040 + s * (1.0 / 362880)))
        + s4 * ((-1.0 / 39916800 + s * (1.0 / 6227020800.0))
                + s2 * (-1 / 1307674368000.0 + s * (1 / 355687428096000.0)))
        + s4 * s4 * (-1 / 121645100408832000.0 + s * (1 / 51090942171709440000.0))
    )
    return (x + x * s * series) * (1 - 2 * fabs(whole - 2 * round_even(whole * 0.5)))
