# A row from start to end: runs of inner vectors together, and the others one by one.


cdef inline Span begin_span(const Sampler* sampler, Points* points, const WarpRow* row, const Cover* cover,
                            Py_ssize_t channel, int start, int stop) noexcept nogil:
    return Span(start, stop, &points.words[0], &cover.picks, cover.word_count * sampler.lines,
                row.result + channel * row.channel_step, row.channel_step, last_start(row))


cdef inline void copy_pixels(const Sampler* sampler, const WarpRow* row, char* result, const char* source,
                             const int32_t* offsets, Py_ssize_t count, int piece) noexcept nogil:
    cdef Py_ssize_t i, size = sampler.cell_bytes, step = row.pixel_step
    for i in range(count):
        if piece:
            copy_cell(result + i * step, source + offsets[i], size, piece, False)
        else:
            memcpy(result + i * step, source + offsets[i], size)


cdef void copy_inner(const Sampler* sampler, const Points* points, const WarpRow* row, int start,
                     int stop) noexcept nogil:
    """The nearest taps, for cells that are no word."""
    cdef Py_ssize_t plane, size = sampler.cell_bytes, count = min(row.width, LANES)
    cdef const char* source
    cdef const int32_t* offsets
    cdef char* result
    cdef int vector
    for plane in range(sampler.planes):
        source = row.source + sampler.inner_offset + plane * sampler.warping.channel_step
        for vector in range(start, stop):
            result = row.result + plane * row.channel_step + first_pixel(vector, last_start(row)) * row.pixel_step
            offsets = points.offsets + vector * LANES
            if 4 <= size <= 8:
                copy_pixels(sampler, row, result, source, offsets, count, 4)
            elif 8 < size <= 16:
                copy_pixels(sampler, row, result, source, offsets, count, 8)
            else:
                copy_pixels(sampler, row, result, source, offsets, count, 0)


cdef void copy_edge(const Sampler* sampler, const Edge* edge, const WarpRow* row, int vector) noexcept nogil:
    cdef Py_ssize_t plane, offset, size = sampler.cell_bytes
    cdef char* result = row.result + first_pixel(vector, last_start(row)) * row.pixel_step
    cdef const char* source
    cdef bint inside
    cdef int lane
    for lane in range(min(row.width, LANES)):
        inside = offset_of_tap(&offset, edge, sampler, lane, 0, 0)
        for plane in range(sampler.planes):
            source = (row.source + offset + plane * sampler.warping.channel_step if inside
                      else sampler.warping.fill + plane * size)
            copy_any(result + plane * row.channel_step, source, size)
        result += row.pixel_step


cdef void finish_span(const Sampler* sampler, Points* points, Span* span) noexcept nogil:
    cdef int vector
    if sampler.taps > 1:
        blend_span(sampler, points, span)
        return
    for vector in range(span.start, span.stop):
        store_cells(span.result + first_pixel(vector, span.last) * sampler.cell_bytes,
                    v_shuffle(span.words[vector - span.start], sampler.edge_pixel), sampler.cell_bytes)


cdef inline int end_of_span(const Sampler* sampler, const Points* points, int start) noexcept nogil:
    cdef int stop = start + 1
    while points.inner[stop] and stop < start + sampler.span_vectors:
        stop += 1
    return stop


cdef inline int sample_inner(const Sampler* sampler, Points* points, const WarpRow* row, int start) noexcept nogil:
    """Returns the next vector to do."""
    cdef int stop = end_of_span(sampler, points, start) if sampler.path == BY_PIECES else start
    cdef Py_ssize_t channel = 0, first
    cdef const char* source
    cdef Span span
    if sampler.sampled.any_steps:
        copy_inner(sampler, points, row, start, stop)
        return stop
    while channel < sampler.warping.channels:
        first = group_start(sampler, channel)
        source = row.source + sampler.inner_offset + first * sampler.warping.channel_step
        span = begin_span(sampler, points, row, &sampler.inner, first, start, stop)
        if HAS_VECTORS and sampler.path == BY_WORDS:
            stop = inner_words(sampler, points, source, &span)
        elif HAS_VECTORS and sampler.path == BY_LANES:
            stop = inner_lanes(sampler, points, source, &span)
        else:
            fetch_inner(points.words, sampler, source, points.offsets + start * LANES, stop - start)
            finish_span(sampler, points, &span)
        channel += sampler.together
    return stop


cdef inline void sample_edge(const Sampler* sampler, Points* points, const WarpRow* row, const Edge* edge,
                             int vector) noexcept nogil:
    cdef Py_ssize_t channel = 0, first
    cdef const int32_t* fill = sampler.fill_words
    cdef const char* source
    cdef Span span
    while channel < sampler.warping.channels:
        first = group_start(sampler, channel)
        source = row.source + first * sampler.warping.channel_step
        span = begin_span(sampler, points, row, &sampler.edge, first, vector, vector + 1)
        if HAS_VECTORS and sampler.path == BY_WORDS:
            edge_words(sampler, points, edge, source, &span, fill[0])
        else:
            fetch_edge(points.words, sampler, edge, source, fill)
            finish_span(sampler, points, &span)
        channel += sampler.together
        fill += sampler.edge.piece_count
    if sampler.patches and v_signs(edge.outside):
        patch_outside(sampler, row, vector, v_signs(edge.outside))


cdef void sample_row(const void* planned, const WarpRow* row) noexcept nogil:
    cdef const Sampler* sampler = <const Sampler*>planned
    cdef Points* points = <Points*>row.scratch
    cdef Range seen = locate_row(points, sampler, row)
    cdef int vector = seen.start
    cdef Edge edge
    fill_vectors(sampler, row, 0, seen.start)
    while vector < seen.stop:
        if points.inner[vector]:
            vector = sample_inner(sampler, points, row, vector)
            continue
        if not locate_edge(&edge, points, sampler, vector):
            fill_vectors(sampler, row, vector, vector + 1)
        elif sampler.sampled.any_steps:
            copy_edge(sampler, &edge, row, vector)
        else:
            sample_edge(sampler, points, row, &edge, vector)
        vector += 1
    fill_vectors(sampler, row, seen.stop, vectors_in(row))
