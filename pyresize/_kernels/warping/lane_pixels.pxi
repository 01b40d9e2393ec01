# Linear in 2-D, for pixels of three or more float32. Four channels fill a lane, so the taps need no transposing.


cdef inline int lane_vectors(const Sampler* sampler, const Points* points, const char* source, Span span,
                             Blend blend) noexcept nogil:
    cdef Py_ssize_t vector = span.start, pixel_step = sampler.warping.axes[0].step, line_step = sampler.line_offsets[1]
    cdef int[2] picks = [0, 2]
    cdef Py_ssize_t channels = sampler.planes
    cdef int i, tap, axis
    cdef vec[8] weights
    cdef vec[4] taps, pixels, planes, spreads
    cdef char* result
    for i in range(4):
        spreads[i] = v_set32(0x03020100 + 0x04040404 * i)
    while points.inner[vector]:
        for i in range(4):
            for tap in range(4):
                taps[tap] = v_gather128(source + (tap >> 1) * pixel_step + (tap & 1) * line_step,
                                        points.offsets + vector * LANES + i)
            for axis in range(2):
                find_weights(&weights[4 * axis],
                             v_shuffle(load_reals(points.fractions[axis], vector, SINGLES), spreads[i]), blend, NULL)
            pixels[i] = blended(Channel(&taps[0], NULL, &picks[0], False), &weights[0], blend, 2, SINGLES)
        result = span.result + first_pixel(vector, span.last) * channels * 4
        if channels > 3:
            store_quads(result, pixels, 4 * channels)
        else:
            transpose_words(planes, 1, pixels)
            store_woven(result, planes, 3)
        vector += 1
    return <int>vector


cdef int inner_lanes(const Sampler* sampler, const Points* points, const char* source, const Span* span) noexcept nogil:
    """As inner_words."""
    if sampler.warping.rules.blend == FUSED_STEPS:
        return lane_vectors(sampler, points, source, span[0], FUSED_STEPS)
    return lane_vectors(sampler, points, source, span[0], PRODUCTS)
