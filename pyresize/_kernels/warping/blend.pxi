# Words to values: each Blend's formula, for any width of float.

# One channel's words, in one vector of pixels.
cdef struct Channel:
    const vec* words
    const vec* shuffles
    const int* picks
    bint unsigned_words


cdef inline samples tap_of(Channel channel, int tap, int line, samples _type) noexcept nogil:
    cdef samples word = load_reals(channel.words + channel.picks[tap], line, _type)
    if samples is vec:
        if channel.unsigned_words:
            return v_to_f32(v_shuffle(word, channel.shuffles[tap]))
    return word


cdef inline reals keys_near(reals u, double a) noexcept nogil:
    return times_plus(times(times_plus(u, each(a + 2, u), each(-a - 3, u)), u), u, each(1, u))


cdef inline reals keys_far(reals u, double a) noexcept nogil:
    cdef reals value = plus(times(minus(times(each(a, u), u), each(5 * a, u)), u), each(8 * a, u))
    return minus(times(value, u), each(4 * a, u))


cdef inline reals spline_near(reals u) noexcept nogil:
    return times_plus(times(u, u), times_plus(u, each(0.5, u), each(-1, u)), each(2.0 / 3, u))


cdef inline void cubic_weights(reals* weights, reals f, Cubic cubic, double a) noexcept nogil:
    cdef reals one = each(1, f), g = minus(one, f)
    if cubic == KEYS_BALANCED:
        weights[0], weights[3] = times(each(a, f), times(f, times(g, g))), times(each(a, f), times(times(f, f), g))
        weights[1] = times_plus(times(f, f), times_plus(f, each(a + 2, f), each(-a - 3, f)), one)
        weights[2] = minus(minus(minus(one, weights[0]), weights[1]), weights[3])
    elif cubic == KEYS:
        weights[0], weights[1] = keys_far(plus(f, one), a), keys_near(f, a)
        weights[2], weights[3] = keys_near(g, a), keys_far(minus(each(2, f), f), a)
    else:
        weights[0], weights[1] = times(times(g, g), times(g, each(1.0 / 6, f))), spline_near(f)
        weights[2], weights[3] = spline_near(g), times(times(f, f), times(f, each(1.0 / 6, f)))


cdef inline void find_weights(reals* weights, reals f, Blend blend, const WarpRules* rules) noexcept nogil:
    """The blends that need only f have it in weights[1]."""
    if blend == FOUR_WEIGHTS:
        cubic_weights(weights, f, rules.cubic, rules.cubic_a)
    else:
        weights[0] = minus(each(1, f), f)
        weights[1] = minus(each(1, f), weights[0]) if blend == FACTORS else f


cdef inline reals step_between(samples a, samples b, reals f, Blend blend) noexcept nogil:
    cdef reals start = converted(a, f), rise = converted(minus(b, a), f)
    return times_plus(f, rise, start) if blend == FUSED_STEPS else plus(start, times(rise, f))


cdef inline reals polynomial(const samples* v, reals f, bint are_whole) noexcept nogil:
    """The coefficients keep the taps' precision. Those of whole numbers are exact in any order."""
    cdef samples fall = minus(v[0], v[1]), linear = minus(v[2], v[0])
    cdef samples minus_cube = plus(fall, minus(v[2], v[3])) if are_whole else minus(plus(fall, v[2]), v[3])
    cdef samples square = plus(minus_cube, fall) if are_whole else minus(plus(plus(fall, fall), v[2]), v[3])
    # These are plain sums. As fused ones they leave the adders to the conversions.
    cdef reals total = times_plus(times(f, converted(minus_cube, f)), each(-1, f), converted(square, f))
    total = times_plus(times(f, total), each(1, f), converted(linear, f))
    return times_plus(times(f, total), each(1, f), converted(v[1], f))


cdef inline reals weighted_four(const samples* v, const reals* weights) noexcept nogil:
    cdef reals total = times(converted(v[0], weights[0]), weights[0])
    cdef int i
    for i in range(1, 4):
        total = times_plus(converted(v[i], total), weights[i], total)
    return total


cdef inline reals cubic_line(Channel channel, int line, const reals* weights, Blend blend,
                             samples _type) noexcept nogil:
    cdef samples[4] v
    cdef int tap
    for tap in range(4):
        v[tap] = tap_of(channel, tap, line, _type)
    if blend == POLYNOMIAL:
        return polynomial(&v[0], weights[1], channel.unsigned_words)
    return weighted_four(&v[0], weights)


cdef inline reals cubic_plane(Channel channel, int first, const reals* weights, Blend blend,
                              samples _type) noexcept nogil:
    cdef reals[4] lines
    cdef int i
    for i in range(4):
        lines[i] = cubic_line(channel, first + i, weights, blend, _type)
    if blend == POLYNOMIAL:
        return polynomial(&lines[0], weights[5], False)
    return weighted_four(&lines[0], weights + 4)


cdef inline reals summed_corners(Channel channel, const reals* weights, Blend blend, int rank,
                                 samples _type) noexcept nogil:
    cdef reals total, value, x, y, z
    cdef int i
    for i in range(1 << rank):
        value = converted(tap_of(channel, i & 1, i >> 1, _type), weights[0])
        x, y, z = weights[i & 1], weights[4 + (i >> 1 & 1)], weights[4 * (rank - 1) + (i >> 2)]
        if blend == PRODUCTS and rank == 2:
            total = times_plus(value, times(y, x), total) if i else times(value, times(y, x))
            continue
        if blend == PRODUCTS:
            value = times(value, times(times(x, y), z))
        else:
            value = times(times(times(value, z) if rank == 3 else value, y), x)
        total = plus(total, value) if i else value
    return total


cdef inline reals blended(Channel channel, const reals* weights, Blend blend, int rank, samples _type) noexcept nogil:
    """`weights` has four for each axis."""
    cdef reals[4] parts
    cdef int i
    if blend in (PRODUCTS, FACTORS):
        return summed_corners(channel, weights, blend, rank, _type)
    if blend in (FUSED_STEPS, STEPS):
        for i in range(2):
            parts[i] = step_between(tap_of(channel, 0, i, _type), tap_of(channel, 1, i, _type), weights[1], blend)
        return step_between(parts[0], parts[1], weights[5], blend)
    if rank == 2:
        return cubic_plane(channel, 0, weights, blend, _type)
    for i in range(4):
        parts[i] = cubic_plane(channel, 4 * i, weights, blend, _type)
    return weighted_four(&parts[0], weights + 8)


cdef inline vec nearly_bytes(reals value, Rounding rounding) noexcept nogil:
    """Rounded, and yet to be saturated. Sums in float32 round to even, and those in float64 in the other ways."""
    if reals is Doubles:
        value = plus(value, each(0.5 if rounding == AWAY_FROM_ZERO else 0, value))
    return as_index(value)


cdef inline vec joined_bytes(const vec* channels, vec pixel_order) noexcept nogil:
    """Four channels' integers, saturated, as the bytes of each pixel."""
    return v_shuffle(pack_bytes(channels), pixel_order)


cdef inline void store_plane(char* result, reals value, int dtype, const Warping* warping) noexcept nogil:
    if dtype == PYRESIZE_UINT8:
        v_store_u8(result, v_min32(v_max32(nearly_bytes(value, warping.rules.rounding), v_set32(0)), v_set32(255)))
    elif reals is vec or dtype == PYRESIZE_FLOAT32:
        store_reals(result, 0, converted(value, SINGLES))
    elif reals is Doubles:
        if warping.rules.rounding == TOWARDS_ZERO and PYRESIZE_UINT8 <= warping.warped_dtype <= PYRESIZE_INT32:
            value = Doubles(v_whole_f64(value.low), v_whole_f64(value.high))
        store_reals(result, 0, value)


cdef inline void blend_vectors(const Sampler* sampler, const Points* points, Span span, Blend blend, int rank,
                               bint unsigned_words, samples _samples, reals _sums) noexcept nogil:
    cdef WarpRules rules = sampler.warping.rules
    cdef int vector, axis, c, together = sampler.together, dtype = sampler.sampled.dtype
    cdef bint interleaved = sampler.sampled.interleaved, woven = sampler.woven
    cdef Py_ssize_t cell_bytes = sampler.cell_bytes * (sampler.planes if woven else 1)
    cdef reals[12] weights
    cdef reals value
    cdef vec[MOST_TOGETHER] channels
    cdef char* result
    for c in range(MOST_TOGETHER):
        channels[c] = v_set32(0)
    for vector in range(span.start, span.stop):
        result = span.result + first_pixel(vector, span.last) * cell_bytes
        for axis in range(rank):
            find_weights(&weights[4 * axis], load_reals(points.fractions[axis], vector, _sums), blend, &rules)
        for c in range(together):
            value = blended(Channel(span.words, &span.picks.shuffles[c][0], &span.picks.words[c][0], unsigned_words),
                            &weights[0], blend, rank, _samples)
            if woven:
                channels[c] = converted(value, SINGLES)
            elif interleaved:
                channels[c] = nearly_bytes(value, rules.rounding)
            else:
                store_plane(result + c * span.plane_step, value, dtype, &sampler.warping)
        if woven:
            store_woven(result, channels, sampler.planes)
        elif interleaved:
            store_cells(result, joined_bytes(channels, sampler.pixel_order), cell_bytes)
        span.words += span.vector_words


cdef inline void blend_as(const Sampler* sampler, const Points* points, const Span* span, bint unsigned_words,
                          samples _samples, reals _sums) noexcept nogil:
    """Some blends always sum in float64, and the others only for taps that need it. 3-D has no unsigned words."""
    cdef Blend blend = sampler.warping.rules.blend
    cdef bint is_volume = not unsigned_words and sampler.warping.rank == 3
    if not HAS_VECTORS:
        blend_vectors(sampler, points, span[0], blend, sampler.warping.rank, False, _samples, _sums)
        return
    if reals is Doubles:
        if blend == STEPS:
            blend_vectors(sampler, points, span[0], STEPS, 2, unsigned_words, _samples, _sums)
        elif blend == POLYNOMIAL:
            blend_vectors(sampler, points, span[0], POLYNOMIAL, 2, unsigned_words, _samples, _sums)
        elif blend == FACTORS and is_volume:
            blend_vectors(sampler, points, span[0], FACTORS, 3, False, _samples, _sums)
        elif blend == FACTORS:
            blend_vectors(sampler, points, span[0], FACTORS, 2, unsigned_words, _samples, _sums)
    if sizeof(samples) == sizeof(reals):
        if blend == FUSED_STEPS:
            blend_vectors(sampler, points, span[0], FUSED_STEPS, 2, unsigned_words, _samples, _sums)
        elif blend == PRODUCTS and is_volume:
            blend_vectors(sampler, points, span[0], PRODUCTS, 3, False, _samples, _sums)
        elif blend == PRODUCTS:
            blend_vectors(sampler, points, span[0], PRODUCTS, 2, unsigned_words, _samples, _sums)
        elif blend == FOUR_WEIGHTS and is_volume:
            blend_vectors(sampler, points, span[0], FOUR_WEIGHTS, 3, False, _samples, _sums)
        elif blend == FOUR_WEIGHTS:
            blend_vectors(sampler, points, span[0], FOUR_WEIGHTS, 2, unsigned_words, _samples, _sums)


cdef void blend_span(const Sampler* sampler, Points* points, Span* span) noexcept nogil:
    cdef bint unsigned_words = HAS_VECTORS and sampler.words == UNSIGNED_WORDS
    if sampler.words == OTHER_WORDS:
        decode(&points.words[0] + sampler.decoded_offset, sampler, span)
    if needs_doubles(sampler.warping.dtype):
        blend_as(sampler, points, span, False, DOUBLES, DOUBLES)
    elif sampler.warping.rules.double_sums and unsigned_words:
        blend_as(sampler, points, span, True, SINGLES, DOUBLES)
    elif sampler.warping.rules.double_sums:
        blend_as(sampler, points, span, False, SINGLES, DOUBLES)
    elif unsigned_words:
        blend_as(sampler, points, span, True, SINGLES, SINGLES)
    else:
        blend_as(sampler, points, span, False, SINGLES, SINGLES)
