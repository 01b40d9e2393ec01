# The types of the sampler. A row goes through it in vectors of pixels, of which the last overlaps the one before.
#
#   coordinates.pxi  where each pixel lies in the source
#   locate.pxi       its taps and fractions. A vector is "inner" if every tap, and all that is read with it, is inside.
#   fetch.pxi        the taps' bytes, as words: vectors with four bytes for each pixel
#   blend.pxi        words to values
#
# rows.pxi goes through these. affine.pxi, word_pixels.pxi, lane_pixels.pxi and cells.pxi are shorter ways with the same
# bytes.

cdef enum:
    STRIP_VECTORS = STRIP_PIXELS // LANES
    STRIP_ROOM = STRIP_PIXELS + 48  # loads wait for stores that are a multiple of 4096 bytes away
    MOST_TOGETHER = 4  # channels that are fetched and blended together
    WORDS_BYTES = 8192  # inner vectors are fetched until their words fill this

# Bytes of a line of taps that one load fetches.
cdef struct Piece:
    Py_ssize_t offset
    int size, word
    int spare  # bytes at its end that no tap needs

# For each channel and each tap along x: the word of the first line that has it, and what moves it to the low bytes.
cdef struct Picks:
    vec shuffles[MOST_TOGETHER][4]
    int words[MOST_TOGETHER][4]

cdef struct Cover:
    Picks picks
    Piece pieces[MOST_TOGETHER * 4]
    int piece_count, word_count  # of one line

# Inner points have floors from `lowest` to `lowest + spread`. Their offsets count from the sampler's `inner_offset`.
cdef struct InnerBox:
    int32_t lowest[3]
    int32_t spread[3]
    int32_t steps[3]

# start + slope * y.
cdef struct Line:
    double start, slope

# A repeating border: an index within the period reads that sample, or `turn` minus it if that is less.
cdef struct Period:
    int32_t length, turn
    float reciprocal

# What the blending reads.
cdef enum Words:
    UNSIGNED_WORDS
    SINGLE_WORDS
    OTHER_WORDS  # they are decoded first

cdef enum Path:
    BY_PIECES  # fetch.pxi, then blend.pxi
    BY_WORDS  # word_pixels.pxi
    BY_LANES  # lane_pixels.pxi

cdef struct Sampler:
    Cover inner  # a line's taps together
    Cover edge  # tap by tap; its pieces are those of one
    Picks decoded
    vec pixel_order  # in each lane, from four pixels of each channel to four channels of each pixel
    # Where a pixel, or each of its planes, fits a word: what puts its channels in order in the low bytes, from the
    # edge's word, and from the inner piece for both taps.
    vec edge_pixel, inner_pixels
    vec later_bytes[2]  # the second and the third of each word, alone
    # Where a lane is read for each tap: it starts `lane_offset` from a group's first channel, its last `lane_spare`
    # bytes are not needed, and `lane_order` gives each channel 32 bits.
    vec lane_order
    int lane_offset, lane_spare
    char* fill_lanes  # a float32 for each channel
    Path path
    Period periods[3]
    Warping warping
    Sampled sampled
    Words words
    int taps, lines, together, span_vectors
    Py_ssize_t line_offsets[16]
    InnerBox box
    Py_ssize_t inner_offset
    bint by_items  # an offset may not fit 32 bits, or a row has no room for a word
    bint has_edge_runs  # edge_runs.pxi
    bint patches  # blending taps that are all the fill may give something else
    # Of the sampled rows. Three or more planes of float32 may be woven, pixel by pixel.
    Py_ssize_t cell_bytes, planes
    bint woven
    int32_t* fill_words  # for each group of channels, as `edge` fetches a tap
    char* fill_run  # where cells are copied: a vector's pixels for each plane
    uint64_t* fill_cells  # for each plane
    Py_ssize_t decoded_offset  # in the scratch's words

# A row's scratch memory. Its arrays of double hold floats where those are the sampler's choice.
cdef struct Points:
    double columns[STRIP_ROOM]
    double coordinates[3][STRIP_ROOM]
    double fractions[3][STRIP_ROOM]
    int32_t offsets[STRIP_ROOM]
    uint8_t inner[STRIP_VECTORS + 1]  # and 0 after the last
    double running_y
    # For affine.pxi: the first and the last crossing for each axis, and the next row's vectors.
    bint is_affine
    Line inner_crossings[4]
    Line seen_crossings[4]
    Range inner_range, seen_range
    vec words[1]  # and on

# The taps of a vector that is not inner.
cdef struct Edge:
    vec indexes[3][4]  # among the samples that are given
    vec missing[3][4]  # negative where the tap reads the fill
    vec outside  # negative where the pixel is the fill

# Vectors of a row whose words are fetched.
cdef struct Span:
    int start, stop
    const vec* words
    const Picks* picks
    Py_ssize_t vector_words
    char* result
    Py_ssize_t plane_step, last  # the pixel at which the row's last vector starts


cdef inline Py_ssize_t first_pixel(Py_ssize_t vector, Py_ssize_t last) noexcept nogil:
    return min(vector * LANES, last)


cdef inline Py_ssize_t last_start(const WarpRow* row) noexcept nogil:
    return max(row.width - LANES, 0)


cdef inline int vectors_in(const WarpRow* row) noexcept nogil:
    return <int>(<size_t>(row.width + LANES - 1) // LANES)


cdef inline Py_ssize_t group_start(const Sampler* sampler, Py_ssize_t channel) noexcept nogil:
    """The last group of channels overlaps the one before."""
    return min(channel, sampler.warping.channels - sampler.together)


cdef inline Span begin_span(const Sampler* sampler, Points* points, const WarpRow* row, const Cover* cover,
                            Py_ssize_t channel, int start, int stop) noexcept nogil:
    return Span(start, stop, &points.words[0], &cover.picks, cover.word_count * sampler.lines,
                row.result + channel * row.channel_step, row.channel_step, last_start(row))


cdef inline void store_cells(char* result, vec cells, Py_ssize_t cell_bytes) noexcept nogil:
    """Each 32 bits has a cell in its low bytes, and zeros above a cell of one or two."""
    if cell_bytes == 3:
        v_store_triples(result, cells)
    elif cell_bytes == 4:
        v_store(result, cells)
    elif cell_bytes == 1:
        v_store_u8(result, cells)
    else:
        v_store_u16(result, cells)


cdef inline void store_quads(char* result, const vec* pixels, Py_ssize_t pixel_step) noexcept nogil:
    """Lane i of pixels[j] is pixel 4 * i + j."""
    cdef char* starts[4]
    cdef int i
    for i in range(4):
        starts[i] = result + 4 * i * pixel_step
    for i in range(4):
        v_store_lanes(starts, 1, i * pixel_step, pixels[i])


cdef inline void store_woven(char* result, const vec* planes, Py_ssize_t channels) noexcept nogil:
    """Three planes of three channels, or four of more."""
    cdef vec[4] pixels
    if channels == 3:
        v_store_woven(result, planes[0], planes[1], planes[2])
    else:
        transpose_words(pixels, 1, planes)
        store_quads(result, pixels, 4 * channels)


cdef inline bint needs_doubles(int dtype) noexcept nogil:
    return dtype in (PYRESIZE_UINT32, PYRESIZE_INT32, PYRESIZE_FLOAT64)
