# The filters, as functions of the distance from a sample. The factorings matter: they decide rare ties.

cdef inline double library_sinc(double u) noexcept nogil:
    # A whole distance weighs exactly nothing, so that it passes on no NaN.
    return sin(u * M_PI) / (u * M_PI) if u != round_even(u) else u == 0


cdef inline double lanczos(double u, double radius, bint three) noexcept nogil:
    cdef double slow = sine_of_turns(u * (1 / radius))
    cdef double fast = slow * (3 - 4 * slow * slow) if three else sine_of_turns(u)
    cdef double weight = fast * slow * (radius / (M_PI * M_PI)) / (u * u + 1e-300)
    weight = weight if u != round_even(u) else 0.0
    weight = weight if u > 1e-9 else 1.0
    return weight if u < radius else 0.0


cdef inline double hamming(double u) noexcept nogil:
    cdef double weight = sine_of_turns(u) / (u * M_PI + 1e-300)
    weight *= <double><float>0.54 + <double><float>0.46 * sine_of_turns(0.5 - u)
    weight = weight if u > 1e-9 else 1.0
    return weight if u < 1 else 0.0


cdef inline double keys(double u, double a) noexcept nogil:
    cdef double near = ((a + 2) * u - (a + 3)) * u * u + 1, far = ((a * u - 5 * a) * u + 8 * a) * u - 4 * a
    far = far if u < 2 and u != 1 else 0.0
    return near if u < 1 else far


cdef inline double spline(double u, double radius) noexcept nogil:
    """A cubic between each two samples, each the one before times the prefilter's pole. No branch stops vectorising."""
    cdef double pole = sqrt(3) - 2, whole = -ceil_real(-min(u, radius)), f = u - whole, g = 1 - f
    cdef double weight = 3 * pole * f * g * (1 + (1 - sqrt(3)) * f), left = whole - 1
    cdef double[5] powers
    cdef int bit
    for bit in range(5):
        powers[bit] = powers[bit - 1] * powers[bit - 1] if bit else pole
    for bit in range(4, -1, -1):
        weight = weight * powers[bit] if left >= 1 << bit else weight
        left = left - (1 << bit) if left >= 1 << bit else left
    weight = weight if whole else 1 + f * f * ((3 * sqrt(3) - 4) * f + 3 - 3 * sqrt(3))
    weight = weight if (f != 0) & (u < radius) else 0.0
    return weight if u != 0 else 1.0


cdef inline double rarer_weight(int shape, double u, double radius) noexcept nogil:
    if u >= radius:
        return 0
    if shape == PYRESIZE_LANCZOS:
        return library_sinc(u) * library_sinc(u / radius)
    if shape == PYRESIZE_HAMMING:
        return 1 if u == 0 else library_sinc(u) * (<double><float>0.54 + <double><float>0.46 * cos(u * M_PI))
    if shape == PYRESIZE_GAUSSIAN:
        return exp(-2 * u * u)
    if shape == PYRESIZE_MITCHELLCUBIC:
        return (7.0 / 6 * u - 2) * u * u + 8.0 / 9 if u < 1 else ((-7.0 / 18 * u + 2) * u - 10.0 / 3) * u + 16.0 / 9
    if shape == PYRESIZE_MKS2013:
        if u < 0.5:
            return 17.0 / 16 - 7.0 / 4 * (u * u)
        return (1 - u) * (7.0 / 4 - u) if u < 1.5 else -((u - 2.5) * (u - 2.5)) / 8
    if u < 1.5:
        return 577.0 / 576 - 239.0 / 144 * (u * u) if u < 0.5 else 35.0 / 36 * (u - 1) * (u - 239.0 / 140)
    if u < 3.5:
        return 1.0 / 6 * (u - 2) * (65.0 / 24 - u) if u < 2.5 else 1.0 / 36 * (u - 3) * (u - 15.0 / 4)
    return -((u - 4.5) * (u - 4.5)) / 288


cdef void apply_filter(Filter filter, double* values, Py_ssize_t count) noexcept nogil:
    """Replace signed distances by their weights."""
    cdef double weight
    cdef Py_ssize_t i
    if filter.shape == PYRESIZE_LINEAR:
        for i in range(count):
            weight = 1 - fabs(values[i])
            values[i] = weight if weight > 0 else 0.0
    elif filter.shape == PYRESIZE_CUBIC:
        for i in range(count):
            values[i] = keys(fabs(values[i]), filter.cubic_a)
    elif filter.shape == PYRESIZE_LANCZOS and not filter.library_sine and filter.radius == 3:
        for i in range(count):
            values[i] = lanczos(fabs(values[i]), 3, True)
    elif filter.shape == PYRESIZE_LANCZOS and not filter.library_sine:
        for i in range(count):
            values[i] = lanczos(fabs(values[i]), filter.radius, False)
    elif filter.shape == PYRESIZE_HAMMING and not filter.library_sine:
        for i in range(count):
            values[i] = hamming(fabs(values[i]))
    elif filter.shape == PYRESIZE_BOX:
        for i in range(count):
            values[i] = 1.0 if (-0.5 < values[i]) & (values[i] <= 0.5) else 0.0
    elif filter.shape == SPLINE:
        for i in range(count):
            values[i] = spline(fabs(values[i]), filter.radius)
    elif filter.shape != DISTANCES:
        for i in range(count):
            values[i] = rarer_weight(filter.shape, fabs(values[i]), filter.radius)
