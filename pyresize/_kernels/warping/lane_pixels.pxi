# Linear and cubic in 2-D, for pixels of three or more float32 or uint16. Four channels fill a lane, so the taps need no
# transposing. A quad is the pixels 4 * i + quad of a vector, one in each lane i.

# The taps of a vector that is not inner, by (tap, line).
cdef struct EdgeLanes:
    vec offsets[16]
    vec missing[16]
    vec shifts[4]  # a lane that would end past its row is read from so many bytes further back
    vec fill


cdef inline vec spread_over_lanes(vec values, int quad) noexcept nogil:
    return v_shuffle(values, v_set32(0x03020100 + 0x04040404 * quad))


cdef inline vec fetch_lanes(const char* source, const int32_t* offsets, vec order, bint are_words) noexcept nogil:
    cdef vec lanes = v_shuffle(v_gather128(source, offsets), order)
    return v_to_f32(lanes) if are_words else lanes


cdef inline void blend_lanes(char* result, const Sampler* sampler, const Points* points, int vector,
                             const char* source, const EdgeLanes* edge, Blend blend, bint are_words) noexcept nogil:
    """`edge` is NULL for an inner vector."""
    cdef Py_ssize_t pixel_step = sampler.warping.axes[0].step, line_step = sampler.line_offsets[1]
    cdef int quad, i, tap, line, taps = taps_of(blend)
    cdef int[4] picks = [0, taps, 2 * taps, 3 * taps]
    cdef vec[8] weights, spread
    cdef vec[4] pixels, planes
    cdef vec[16] fetched
    cdef vec order = sampler.lane_order
    for i in range(2):
        find_weights(&weights[4 * i], load_reals(points.fractions[i], vector, SINGLES), blend, &sampler.warping.rules)
    for quad in range(4):
        for tap in range(taps):
            if edge:
                order = v_add8(sampler.lane_order, v_shuffle(edge.shifts[tap], v_set32(0x04040404 * quad)))
            for line in range(taps):
                i = tap * taps + line
                if edge:
                    fetched[i] = v_select(spread_over_lanes(edge.missing[i], quad), edge.fill, fetch_lanes(
                        source, <const int32_t*>&edge.offsets[i] + quad, order, are_words))
                else:
                    fetched[i] = fetch_lanes(source + tap * pixel_step + line * line_step,
                                             points.offsets + vector * LANES + quad, order, are_words)
            for i in range(2):
                spread[4 * i + tap] = spread_over_lanes(weights[4 * i + tap], quad)
        pixels[quad] = blended(Channel(&fetched[0], NULL, &picks[0], False), &spread[0], blend, 2, SINGLES)
    if sampler.planes > 3:
        store_quads(result, pixels, 4 * sampler.planes)
    else:
        transpose_words(planes, 1, pixels)
        store_woven(result, planes, 3)


cdef inline int lane_vectors(const Sampler* sampler, const Points* points, const char* source, Span span,
                             const EdgeLanes* edge, Blend blend, bint are_words) noexcept nogil:
    cdef int vector = span.start
    while True:
        blend_lanes(span.result + first_pixel(vector, span.last) * sampler.planes * 4, sampler, points, vector, source,
                    edge, blend, are_words)
        vector += 1
        if edge or not points.inner[vector]:
            return vector


cdef inline int lanes_of(const Sampler* sampler, const Points* points, const char* source, const Span* span,
                         const EdgeLanes* edge, bint are_words) noexcept nogil:
    source += sampler.lane_offset
    if sampler.warping.rules.blend == FUSED_STEPS:
        return lane_vectors(sampler, points, source, span[0], edge, FUSED_STEPS, are_words)
    if sampler.warping.rules.blend == PRODUCTS:
        return lane_vectors(sampler, points, source, span[0], edge, PRODUCTS, are_words)
    return lane_vectors(sampler, points, source, span[0], edge, FOUR_WEIGHTS, are_words)


cdef int inner_lanes(const Sampler* sampler, const Points* points, const char* source, const Span* span) noexcept nogil:
    """As inner_words."""
    if sampler.words == UNSIGNED_WORDS:
        return lanes_of(sampler, points, source, span, NULL, True)
    return lanes_of(sampler, points, source, span, NULL, False)


cdef void edge_lanes(const Sampler* sampler, Points* points, const WarpRow* row, const Edge* edge,
                     int vector) noexcept nogil:
    cdef const WarpAxis* axes = &sampler.warping.axes[0]
    cdef int tap, line, taps = sampler.taps
    cdef Py_ssize_t channel = 0, first
    cdef vec along, within
    cdef EdgeLanes lanes
    cdef Span span
    for tap in range(taps):
        along = v_mul32(edge.indexes[0][tap], v_set32(<int32_t>axes[0].step))
        within = within_row(along, &axes[0], sampler.lane_spare)
        lanes.shifts[tap] = v_sub32(along, within)
        for line in range(taps):
            lanes.offsets[tap * taps + line] = v_add32(within, v_mul32(edge.indexes[1][line],
                                                                       v_set32(<int32_t>axes[1].step)))
            lanes.missing[tap * taps + line] = v_or(edge.missing[0][tap], edge.missing[1][line])
    while channel < sampler.warping.channels:
        first = group_start(sampler, channel)
        span = begin_span(sampler, points, row, &sampler.edge, first, vector, vector + 1)
        lanes.fill = v_load_lanes(<char**>&sampler.fill_lanes, 0, 4 * first)
        if sampler.words == UNSIGNED_WORDS:
            lanes_of(sampler, points, row.source + first * sampler.warping.channel_step, &span, &lanes, True)
        else:
            lanes_of(sampler, points, row.source + first * sampler.warping.channel_step, &span, &lanes, False)
        channel += sampler.together
