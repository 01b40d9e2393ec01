# The edge of planes whose items are words. A line's taps lie within a run of as many samples, however the border moves
# them, so the run is fetched as an inner line is, and each tap is chosen from it.

cdef struct EdgeRuns:
    vec offsets[16]
    vec line_missing[16]
    vec places[4]  # of each tap in its run


cdef inline void find_runs(EdgeRuns* runs, const Sampler* sampler, const Edge* edge) noexcept nogil:
    cdef vec first = v_set32(<int32_t>sampler.warping.axes[0].count - sampler.taps)
    cdef int i
    for i in range(sampler.taps):
        first = v_min32(first, edge.indexes[0][i])
    for i in range(sampler.taps):
        runs.places[i] = v_sub32(edge.indexes[0][i], first)
    find_lines(runs.offsets, runs.line_missing, sampler, edge)
    for i in range(sampler.lines):
        runs.offsets[i] = v_add32(runs.offsets[i], v_shl32(first, 2))


cdef inline void fetch_run(vec* words, Py_ssize_t tap_spacing, const EdgeRuns* runs, const Edge* edge,
                           const char* source, int line, vec fill, int taps) noexcept nogil:
    cdef vec[4] run
    cdef vec word, is_odd
    cdef int tap
    fetch_piece(run, 1, source, <const int32_t*>&runs.offsets[line], 4 * taps)
    for tap in range(taps):
        is_odd = v_shl32(runs.places[tap], 31)
        word = v_select(is_odd, run[1], run[0])
        if taps == 4:
            word = v_select(v_shl32(runs.places[tap], 30), v_select(is_odd, run[3], run[2]), word)
        words[tap * tap_spacing + line] = v_select(v_or(edge.missing[0][tap], runs.line_missing[line]), fill, word)


cdef void fetch_runs(vec* words, const Sampler* sampler, const EdgeRuns* runs, const Edge* edge, const char* source,
                     const int32_t* fill) noexcept nogil:
    """As fetch_edge."""
    cdef int i, line, lines = sampler.lines, count = sampler.edge.piece_count
    for i in range(count):
        for line in range(lines):
            if sampler.taps == 2:
                fetch_run(words + i * lines, count * lines, runs, edge, source + sampler.edge.pieces[i].offset, line,
                          v_set32(fill[i]), 2)
            else:
                fetch_run(words + i * lines, count * lines, runs, edge, source + sampler.edge.pieces[i].offset, line,
                          v_set32(fill[i]), 4)
