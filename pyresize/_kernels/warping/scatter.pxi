# The transpose of sampling. It adds pixel after pixel, so the sums have one order on every target.


cdef inline void scatter_pixel(const Sampler* sampler, const WarpRow* row, const Edge* edge, const double* weights,
                               int lane, const char* pixel, real _type) noexcept nogil:
    """`weights` is in the order (axis, four taps, lane)."""
    cdef const Warping* warping = &sampler.warping
    cdef Py_ssize_t channel, offset
    cdef int line, tap
    cdef double across
    cdef real weight
    for line in range(sampler.lines):
        across = weights[(4 + (line & (sampler.taps - 1))) * LANES + lane]
        if warping.rank == 3:
            across *= weights[(8 + (line >> (sampler.taps >> 1))) * LANES + lane]
        for tap in range(sampler.taps):
            if offset_of_tap(&offset, edge, sampler, lane, tap, line):
                weight = <real>(across * weights[tap * LANES + lane])
                for channel in range(warping.channels):
                    (<real*>(row.source + offset + channel * warping.channel_step))[0] += (
                        weight * (<const real*>(pixel + channel * row.channel_step))[0])


cdef void scatter_row(const void* planned, const WarpRow* row) noexcept nogil:
    """The sampler must have `double_sums`."""
    cdef const Sampler* sampler = <const Sampler*>planned
    cdef Points* points = <Points*>row.scratch
    cdef Blend blend = FOUR_WEIGHTS if sampler.taps == 4 else PRODUCTS
    cdef Doubles[12] weights
    cdef Py_ssize_t first
    cdef const char* pixel
    cdef int vector, axis, lane
    cdef Edge edge
    find_row(points, &sampler.warping, row)
    for vector in range(vectors_in(row)):
        if not locate_edge(&edge, points, sampler, vector):
            continue
        for axis in range(sampler.warping.rank):
            weights[4 * axis] = each(1, DOUBLES)
            if sampler.taps > 1:
                find_weights(&weights[4 * axis], load_reals(points.fractions[axis], vector, DOUBLES), blend,
                             &sampler.warping.rules)
        first = first_pixel(vector, last_start(row))
        for lane in range(vector * LANES - first, min(row.width, LANES)):
            pixel = row.result + (first + lane) * row.pixel_step
            if sampler.warping.dtype == PYRESIZE_FLOAT32:
                scatter_pixel(sampler, row, &edge, <const double*>weights, lane, pixel, <any_f32>0)
            else:
                scatter_pixel(sampler, row, &edge, <const double*>weights, lane, pixel, <any_f64>0)
