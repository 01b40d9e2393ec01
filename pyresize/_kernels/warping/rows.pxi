# A row from start to end: runs of inner vectors together, and the others one by one.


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
    cdef EdgeRuns runs
    cdef Span span
    if HAS_VECTORS and sampler.has_edge_runs:
        find_runs(&runs, sampler, edge)
    while channel < sampler.warping.channels:
        first = group_start(sampler, channel)
        source = row.source + first * sampler.warping.channel_step
        span = begin_span(sampler, points, row, &sampler.edge, first, vector, vector + 1)
        if HAS_VECTORS and sampler.path == BY_WORDS:
            edge_words(sampler, points, edge, &runs, source, &span, fill[0])
        else:
            if HAS_VECTORS and sampler.has_edge_runs:
                fetch_runs(points.words, sampler, &runs, edge, source, fill)
            else:
                fetch_edge(points.words, sampler, edge, source, fill)
            finish_span(sampler, points, &span)
        channel += sampler.together
        fill += sampler.edge.piece_count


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
            if HAS_VECTORS and sampler.path == BY_LANES:
                edge_lanes(sampler, points, row, &edge, vector)
            else:
                sample_edge(sampler, points, row, &edge, vector)
            if sampler.patches and v_signs(edge.outside):
                patch_outside(sampler, row, vector, v_signs(edge.outside))
        vector += 1
    fill_vectors(sampler, row, seen.stop, vectors_in(row))
