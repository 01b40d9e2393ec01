# The common case, with its taps kept in registers: nearest or linear in 2-D, where a pixel or each of its planes fits
# one word. Each tap's word has its channels in order, from the low byte on.


# A Sampler's fields that the loops need, as locals that no store can change.
cdef struct WordForm:
    vec inner_pixels, pixel_order
    vec later_bytes[2]
    Py_ssize_t line_step, cell_bytes
    int dtype
    bint interleaved


cdef inline WordForm word_form(const Sampler* sampler) noexcept nogil:
    cdef WordForm form
    form.inner_pixels = sampler.inner_pixels
    form.later_bytes[0], form.later_bytes[1] = sampler.later_bytes[0], sampler.later_bytes[1]
    form.pixel_order, form.line_step, form.cell_bytes = sampler.pixel_order, sampler.line_offsets[1], sampler.cell_bytes
    form.dtype, form.interleaved = sampler.sampled.dtype, sampler.sampled.interleaved
    return form


cdef inline void inner_pixels(vec* words, const WordForm* form, const char* source, const int32_t* offsets,
                              bint are_floats) noexcept nogil:
    cdef vec[2][2] parts
    cdef int line, i
    for i in range(2):
        v_gather64_twice(&parts[i][0], source, source + form.line_step, offsets + 2 * i)
        for line in range(2):
            parts[i][line] = parts[i][line] if are_floats else v_shuffle(parts[i][line], form.inner_pixels)
    for line in range(2):
        words[line], words[2 + line] = v_even32(parts[0][line], parts[1][line]), v_odd32(parts[0][line], parts[1][line])


cdef inline void edge_pixels(vec* words, const Sampler* sampler, const Edge* edge, const char* source, int32_t fill,
                             int taps) noexcept nogil:
    cdef const WarpAxis* axes = &sampler.warping.axes[0]
    cdef vec word
    cdef int tap, line
    for tap in range(taps):
        for line in range(taps):
            word = edge_word(source, &sampler.edge.pieces[0], &axes[0],
                             v_mul32(edge.indexes[0][tap], v_set32(<int32_t>axes[0].step)),
                             v_mul32(edge.indexes[1][line], v_set32(<int32_t>axes[1].step)))
            word = v_select(v_or(edge.missing[0][tap], edge.missing[1][line]), v_set32(fill), word)
            words[2 * tap + line] = v_shuffle(word, sampler.edge_pixel)


cdef inline reals blend_byte(const vec* words, const reals* weights, Blend blend, int channel, int channels,
                             const vec* later_bytes) noexcept nogil:
    """A single channel is the whole word."""
    cdef vec[4] taps
    cdef int[2] picks = [0, 2]
    cdef int i
    for i in range(4):
        taps[i] = v_to_f32(words[i] if channels == 1 else v_and(words[i], v_set32(255)) if channel == 0
                           else v_shr_each(words[i], v_set32(24)) if channel == 3
                           else v_shuffle(words[i], later_bytes[channel - 1]))
    return blended(Channel(&taps[0], NULL, &picks[0], False), weights, blend, 2, SINGLES)


cdef inline void blend_pixels(char* result, Py_ssize_t plane_step, const vec* words, const WordForm* form,
                              const Warping* warping, const Points* points, int vector, Blend blend, int channels,
                              reals _type) noexcept nogil:
    """`channels` is those of a word, or 0 for a float32."""
    cdef int[2] picks = [0, 2]
    cdef reals[8] weights
    cdef reals[MOST_TOGETHER] values
    cdef vec[MOST_TOGETHER] integers
    cdef int i
    for i in range(2):
        find_weights(&weights[4 * i], load_reals(points.fractions[i], vector, _type), blend, NULL)
    if channels == 0:
        values[0] = blended(Channel(words, NULL, &picks[0], False), &weights[0], blend, 2, SINGLES)
    for i in range(channels):
        values[i] = blend_byte(words, &weights[0], blend, i, channels, form.later_bytes)
    if channels > 1 and form.interleaved:
        for i in range(MOST_TOGETHER):
            integers[i] = nearly_bytes(values[min(i, channels - 1)], TOWARDS_ZERO if blend == STEPS else TO_EVEN)
        store_cells(result, joined_bytes(integers, form.pixel_order), channels)
    else:
        for i in range(max(channels, 1)):
            store_plane(result + i * plane_step, values[i], form.dtype, warping)


cdef inline int inner_vectors(const Sampler* sampler, const Points* points, const char* source, Span span,
                              Blend blend, int channels, reals _type) noexcept nogil:
    cdef WordForm form = word_form(sampler)
    cdef Py_ssize_t vector = span.start
    cdef vec[4] words, ahead
    cdef int i
    inner_pixels(ahead, &form, source, points.offsets + vector * LANES, channels == 0)
    while True:  # each vector's loads are under way while the one before is blended
        for i in range(4):
            words[i] = ahead[i]
        if points.inner[vector + 1]:
            inner_pixels(ahead, &form, source, points.offsets + (vector + 1) * LANES, channels == 0)
        blend_pixels(span.result + first_pixel(vector, span.last) * form.cell_bytes, span.plane_step, words, &form,
                     &sampler.warping, points, vector, blend, channels, _type)
        vector += 1
        if not points.inner[vector]:
            return <int>vector


cdef inline int blend_inner(const Sampler* sampler, const Points* points, const char* source, const Span* span,
                            Blend blend, reals _type) noexcept nogil:
    if sampler.words == SINGLE_WORDS:
        return inner_vectors(sampler, points, source, span[0], blend, 0, _type)
    if sampler.together == 1:
        return inner_vectors(sampler, points, source, span[0], blend, 1, _type)
    if sampler.together == 3:
        return inner_vectors(sampler, points, source, span[0], blend, 3, _type)
    return inner_vectors(sampler, points, source, span[0], blend, 4, _type)


cdef inline int pick_inner(const Points* points, const char* source, Span span, vec shuffle,
                           Py_ssize_t cell_bytes) noexcept nogil:
    cdef Py_ssize_t vector = span.start
    while points.inner[vector]:
        store_cells(span.result + first_pixel(vector, span.last) * cell_bytes,
                    v_shuffle(v_gather32(source, points.offsets + vector * LANES), shuffle), cell_bytes)
        vector += 1
    return <int>vector


cdef int inner_words(const Sampler* sampler, const Points* points, const char* source, const Span* span) noexcept nogil:
    """From the span's start for as long as the vectors are inner. Returns the first that is not."""
    cdef Blend blend = sampler.warping.rules.blend
    source += sampler.inner.pieces[0].offset
    if blend == FUSED_STEPS:
        return blend_inner(sampler, points, source, span, FUSED_STEPS, SINGLES)
    if blend == PRODUCTS:
        return blend_inner(sampler, points, source, span, PRODUCTS, SINGLES)
    if blend == STEPS:
        return blend_inner(sampler, points, source, span, STEPS, DOUBLES)
    if sampler.cell_bytes == 3:
        return pick_inner(points, source, span[0], sampler.edge_pixel, 3)
    return pick_inner(points, source, span[0], sampler.edge_pixel, sampler.cell_bytes)


cdef inline void blend_edge(char* result, Py_ssize_t plane_step, const vec* words, const Sampler* sampler,
                            const Points* points, int vector, Blend blend, reals _type) noexcept nogil:
    cdef WordForm form = word_form(sampler)
    if sampler.words == SINGLE_WORDS:
        blend_pixels(result, plane_step, words, &form, &sampler.warping, points, vector, blend, 0, _type)
    elif sampler.together == 1:
        blend_pixels(result, plane_step, words, &form, &sampler.warping, points, vector, blend, 1, _type)
    elif sampler.together == 3:
        blend_pixels(result, plane_step, words, &form, &sampler.warping, points, vector, blend, 3, _type)
    else:
        blend_pixels(result, plane_step, words, &form, &sampler.warping, points, vector, blend, 4, _type)


cdef void edge_words(const Sampler* sampler, const Points* points, const Edge* edge, const EdgeRuns* runs,
                     const char* source, const Span* span, int32_t fill) noexcept nogil:
    cdef char* result = span.result + first_pixel(span.start, span.last) * sampler.cell_bytes
    cdef Blend blend = sampler.warping.rules.blend
    cdef vec[4] words
    cdef int line
    if blend == ONE_TAP:
        edge_pixels(words, sampler, edge, source, fill, 1)
        store_cells(result, words[0], sampler.cell_bytes)
        return
    if sampler.has_edge_runs:
        for line in range(2):
            fetch_run(words, 2, runs, edge, source, line, v_set32(fill), 2)
    else:
        edge_pixels(words, sampler, edge, source, fill, 2)
    if blend == FUSED_STEPS:
        blend_edge(result, span.plane_step, words, sampler, points, span.start, FUSED_STEPS, SINGLES)
    elif blend == PRODUCTS:
        blend_edge(result, span.plane_step, words, sampler, points, span.start, PRODUCTS, SINGLES)
    else:
        blend_edge(result, span.plane_step, words, sampler, points, span.start, STEPS, DOUBLES)
