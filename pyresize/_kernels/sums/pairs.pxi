# Sums of two uint8 taps that need only 16 bits, so that a vector makes twice as many. Each weighs a pair of
# interleaved bytes by a `top` and a `rest`, of 16 bits each, and gives just what the 32-bit sum does.


cdef inline bint is_blend(int32_t first, int32_t second, int fraction_bits) noexcept nogil:
    return (first + second == 1 << fraction_bits) & ((first | second) >= 0) & (fraction_bits <= 22)


cdef inline uint32_t pair_weights(int32_t second, int fraction_bits) noexcept nogil:
    """`top` above `rest`, for two weights that sum to 1. Their top six bits weigh the taps, the rest the difference."""
    cdef uint32_t share = <uint32_t>second << max(22 - fraction_bits, 0), top = (share + 0x8000) >> 16
    return top << 24 | (64 - top) << 16 | share & 0xffff


cdef inline vec pair_blend(vec pairs, vec top, vec rest) noexcept nogil:
    """Rounded to levels."""
    cdef vec difference = v_dot16(v_set32(0), pairs, v_set32(0x01ff01ff))
    return v_scale16(v_dot16(v_mulhi16(difference, rest), pairs, top), v_set32(0x02000200))  # by 2**-6


cdef inline bint is_sixteenths(int32_t first, int32_t second) noexcept nogil:
    return (first + second <= 2049) & ((first | second) >= 0)


cdef inline uint32_t sixteenths_weights(int32_t first, int32_t second) noexcept nogil:
    """`top` above `rest`, for the first pass of FIXED_HALVES."""
    cdef uint32_t low = min(first >> 4, 127), high = min(second >> 4, 127)
    return high << 24 | low << 16 | (second - 16 * high) << 8 | (first - 16 * low)


cdef inline vec sixteenths(vec pairs, vec top, vec rest) noexcept nogil:
    """The sum without its low four bits."""
    return v_dot16(v_shr16(v_dot16(v_set32(0), pairs, rest), 4), pairs, top)
