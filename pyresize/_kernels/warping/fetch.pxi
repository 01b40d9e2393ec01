# Taps to words. A vector's words are in the order (word of a line, line); a line is the taps that differ only in x.


cdef inline void fetch_piece(vec* words, Py_ssize_t spacing, const char* source, const int32_t* offsets,
                             int size) noexcept nogil:
    cdef vec[4] parts
    cdef int i
    if size == 4:
        words[0] = v_gather32(source, offsets)
    elif size == 8:
        parts[0], parts[1] = v_gather64(source, offsets), v_gather64(source, offsets + 2)
        words[0], words[spacing] = v_even32(parts[0], parts[1]), v_odd32(parts[0], parts[1])
    else:
        for i in range(4):
            parts[i] = v_gather128(source, offsets + i)
        transpose_words(words, spacing, parts)


cdef inline void fetch_pieces(vec* words, const Sampler* sampler, const char* source, const int32_t* offsets,
                              int vectors, int size) noexcept nogil:
    cdef Py_ssize_t lines = sampler.lines, vector_words = sampler.inner.word_count * lines
    cdef const char* start
    cdef int line, vector
    for line in range(lines):
        start = source + sampler.line_offsets[line]
        for vector in range(vectors):
            fetch_piece(words + vector * vector_words + line, lines, start, offsets + vector * LANES, size)


cdef void fetch_inner(vec* words, const Sampler* sampler, const char* source, const int32_t* offsets,
                      int vectors) noexcept nogil:
    cdef const Piece* piece
    cdef int i
    for i in range(sampler.inner.piece_count):
        piece = &sampler.inner.pieces[i]
        if piece.size == 4:
            fetch_pieces(words + piece.word * sampler.lines, sampler, source + piece.offset, offsets, vectors, 4)
        elif piece.size == 8:
            fetch_pieces(words + piece.word * sampler.lines, sampler, source + piece.offset, offsets, vectors, 8)
        else:
            fetch_pieces(words + piece.word * sampler.lines, sampler, source + piece.offset, offsets, vectors, 16)


cdef void fetch_items(vec* words, const Sampler* sampler, const Edge* edge, const char* source,
                      const int32_t* fill) noexcept nogil:
    cdef const Piece* piece
    cdef Py_ssize_t offset
    cdef int32_t* word
    cdef int tap, i, line, lane
    for tap in range(sampler.taps):
        for i in range(sampler.edge.piece_count):
            piece = &sampler.edge.pieces[i]
            for line in range(sampler.lines):
                for lane in range(LANES):
                    word = <int32_t*>words + lane
                    word[0] = fill[i]
                    if offset_of_tap(&offset, edge, sampler, lane, tap, line):
                        copy_short(<char*>word, source + offset + piece.offset, 4 - piece.spare)
                words += 1


cdef inline vec within_row(vec along, const WarpAxis* axis, int spare) noexcept nogil:
    """A load that would end past its row, with the `spare` bytes after its pixel, starts further back."""
    return v_min32(along, v_set32(<int32_t>max((axis.count - 1) * axis.step, 0) - spare))


cdef inline vec edge_word(const char* source, const Piece* piece, const WarpAxis* axis, vec along,
                          vec line_offset) noexcept nogil:
    cdef vec within = within_row(along, axis, piece.spare), offsets = v_add32(within, line_offset)
    return v_shr_each(v_gather32(source + piece.offset, <const int32_t*>&offsets), v_shl32(v_sub32(along, within), 3))


cdef inline void find_lines(vec* offsets, vec* missing, const Sampler* sampler, const Edge* edge) noexcept nogil:
    cdef const WarpAxis* axes = &sampler.warping.axes[0]
    cdef int line, y, z
    for line in range(sampler.lines):
        y, z = line & (sampler.taps - 1), line >> (sampler.taps >> 1)
        offsets[line], missing[line] = v_mul32(edge.indexes[1][y], v_set32(<int32_t>axes[1].step)), edge.missing[1][y]
        if sampler.warping.rank == 3:
            offsets[line] = v_add32(offsets[line], v_mul32(edge.indexes[2][z], v_set32(<int32_t>axes[2].step)))
            missing[line] = v_or(missing[line], edge.missing[2][z])


cdef void fetch_edge(vec* words, const Sampler* sampler, const Edge* edge, const char* source,
                     const int32_t* fill) noexcept nogil:
    cdef const WarpAxis* axes = &sampler.warping.axes[0]
    cdef int tap, i, line, lines = sampler.lines
    cdef vec[16] line_offsets, line_missing
    cdef vec along
    cdef const Piece* piece
    if sampler.by_items:
        fetch_items(words, sampler, edge, source, fill)
        return
    find_lines(line_offsets, line_missing, sampler, edge)
    for tap in range(sampler.taps):
        along = v_mul32(edge.indexes[0][tap], v_set32(<int32_t>axes[0].step))
        for i in range(sampler.edge.piece_count):
            piece = &sampler.edge.pieces[i]
            for line in range(lines):
                words[0] = v_select(v_or(edge.missing[0][tap], line_missing[line]), v_set32(fill[i]),
                                    edge_word(source, piece, &axes[0], along, line_offsets[line]))
                words += 1


cdef inline vec decoded_single(vec item, int dtype) noexcept nogil:
    cdef char[VECTOR_BYTES] spare
    if dtype in (PYRESIZE_UINT8, PYRESIZE_UINT16):
        return v_to_f32(item)
    if dtype in (PYRESIZE_INT8, PYRESIZE_INT16):
        return v_to_f32(sign_extended(item, 8 if dtype == PYRESIZE_INT8 else 16))
    if dtype == PYRESIZE_FLOAT16:
        v_store_u16(spare, item)
        return v_load_f16(spare)
    return v_shl32(item, 16) if dtype == PYRESIZE_BFLOAT16 else item


cdef inline void decode_doubles(double* result, vec first, vec second, int dtype, bint swapped) noexcept nogil:
    cdef vec[2] halves
    cdef const any_u32* lanes = <const any_u32*>halves
    cdef int i
    halves[<int>swapped] = first
    halves[1 - swapped] = second
    for i in range(LANES):
        if dtype == PYRESIZE_FLOAT64:
            (<any_u64*>result)[i] = lanes[i] | <uint64_t>lanes[LANES + i] << 32
        else:
            result[i] = <double><int32_t>lanes[i] if dtype == PYRESIZE_INT32 else <double>lanes[i]


cdef void premultiply_taps(vec* taps, Py_ssize_t count, int channels) noexcept nogil:
    """Bytes, in float32, with `count` vectors of each channel. No quotient is within 1/510 of a half."""
    cdef Py_ssize_t i
    cdef int channel
    for channel in range(channels - 1):
        for i in range(count):
            taps[channel * count + i] = v_to_f32(v_round(v_mul_f32(
                v_mul_f32(taps[channel * count + i], taps[(channels - 1) * count + i]), v_set_f32(1 / 255.0))))


cdef void decode(vec* result, const Sampler* sampler, Span* span) noexcept nogil:
    """Makes the span's words float32, or float64 for the dtypes that need it."""
    cdef int dtype = sampler.warping.dtype, lines = sampler.lines, _vector, channel, tap, line
    cdef const vec* words = span.words
    cdef Py_ssize_t vector_words = span.vector_words
    cdef const vec* word
    cdef vec shuffle, item
    span.words = result
    span.vector_words = sampler.together * sampler.taps * lines * (1 + needs_doubles(dtype))
    for _vector in range(span.stop - span.start):
        for channel in range(sampler.together):
            for tap in range(sampler.taps):
                word, shuffle = words + span.picks.words[channel][tap], span.picks.shuffles[channel][tap]
                for line in range(lines):
                    item = v_shuffle(word[line], shuffle)
                    if dtype == PYRESIZE_FLOAT64:
                        decode_doubles(<double*>result, item, v_shuffle(word[lines + line], shuffle), PYRESIZE_FLOAT64,
                                       sampler.warping.swapped)
                    elif needs_doubles(dtype):
                        decode_doubles(<double*>result, item, item, dtype, False)
                    else:
                        result[0] = decoded_single(item, dtype)
                    result += 1 + needs_doubles(dtype)
        if sampler.warping.alpha:
            premultiply_taps(result - span.vector_words, sampler.taps * lines, sampler.together)
        words += vector_words
    span.picks = &sampler.decoded
