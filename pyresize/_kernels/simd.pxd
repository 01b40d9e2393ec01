# The vector operations that each simd_<target>.h defines. A "lane" is 16 bytes of a vector.
from libc.stdint cimport int32_t

cdef extern from * nogil:
    enum:
        VECTOR_BYTES
        SEGMENT_BYTES  # the part of a vector that one window fills
        WINDOW_BYTES  # how much of a row one window reads
        GROUP  # taps in 32 bits, for v_dot: four bytes or two 16-bit words
        LIMB_BITS  # the width of one signed piece of a weight, for v_dot
        HAS_VECTORS  # if not, loops that only keep more in registers are not worth their size

    ctypedef struct vec:
        pass

    ctypedef unsigned char any_u8
    ctypedef signed char any_i8
    ctypedef unsigned short any_u16
    ctypedef short any_i16
    ctypedef unsigned int any_u32
    ctypedef int any_i32
    ctypedef unsigned long long any_u64
    ctypedef float any_f32
    ctypedef double any_f64

    vec v_set32(int32_t x)
    vec v_set_f32(float x)
    vec v_set_f64(double x)
    vec v_load(const char* p)
    vec v_load_once(const char* p)  # and keep it in a register
    void v_store(char* p, vec v)
    void v_prefetch(size_t address)  # which need not be valid
    # Fewer bytes than a vector has.
    vec v_load_part(const char* p, Py_ssize_t size)
    void v_store_part(char* p, vec v, Py_ssize_t size)
    # Lane i belongs to rows[i * spacing]; quarter i to rows[i].
    vec v_load_lanes(char** rows, int spacing, Py_ssize_t offset)
    void v_store_lanes(char** rows, int spacing, Py_ssize_t offset, vec v)
    void v_store_quarters(char** rows, Py_ssize_t offset, vec v)
    # To and from 32-bit elements; integers that are stored must fit.
    vec v_load_u8(const char* p)
    vec v_load_u16(const char* p)
    vec v_load_i8(const char* p)
    vec v_load_i16(const char* p)
    void v_store_u8(char* p, vec v)
    void v_store_u16(char* p, vec v)
    vec v_load_f16(const char* p)
    void v_store_f16(char* p, vec v)
    # To and from float64 elements.
    vec v_load_f32(const char* p)
    void v_store_f32(char* p, vec v)

    # Segment s takes its bytes from row + starts[s]. An index of 128 leaves the byte to another window;
    # where GROUP is 2, a byte that no window fills is 0.
    vec v_window(const char* row, const int32_t* starts, vec index)
    vec v_merge_window(vec v, const char* row, const int32_t* starts, vec index)
    vec v_byte_window(const char* row, const int32_t* starts, vec index)  # a byte in each 32 bits, and 0 above it
    # These work within each lane: a byte shuffle (0 for an index of 128), interleaving of the low or high halves,
    # saturating packs.
    vec v_shuffle(vec v, vec index)
    vec v_low8(vec a, vec b)
    vec v_high8(vec a, vec b)
    vec v_low16(vec a, vec b)
    vec v_high16(vec a, vec b)
    vec v_low32(vec a, vec b)
    vec v_high32(vec a, vec b)
    vec v_low64(vec a, vec b)
    vec v_high64(vec a, vec b)
    vec v_pack_i16(vec a, vec b)
    vec v_pack_u16(vec a, vec b)
    vec v_pack_u8(vec a, vec b)
    # Undoes the mixing of lanes that packing four vectors into one leaves.
    vec v_order_packed(vec v)
    vec v_order_halves(vec v)  # the same for two
    # The even or the odd lanes among those of a, then of b.
    vec v_even_lanes(vec a, vec b)
    vec v_odd_lanes(vec a, vec b)

    # sum + the GROUP unsigned taps in each 32 bits times the GROUP signed limbs there.
    vec v_dot(vec sum, vec taps, vec limbs)
    # The same in each 16 bits, for two taps and two limbs of a byte each, whose own sum must fit.
    vec v_dot16(vec sum, vec taps, vec limbs)
    vec v_and(vec a, vec b)
    vec v_add8(vec a, vec b)
    vec v_add16(vec a, vec b)
    vec v_add32(vec a, vec b)
    vec v_mul32(vec a, vec b)
    vec v_mulhi16(vec a, vec b)
    vec v_scale16(vec a, vec b)  # a * b / 2**15, rounded half up
    vec v_shr16(vec v, int bits)
    vec v_shl32(vec v, int bits)
    vec v_sra32(vec v, int bits)

    vec v_to_f32(vec v)
    # From float32 below 2**22 to int32: ties to even, or towards zero.
    vec v_round(vec v)
    vec v_truncate(vec v)
    # For float32. A NaN becomes `other`, or `least`.
    vec v_numbers(vec v, vec other)
    vec v_clamp(vec v, vec least, vec most)
    # For float64: clamped, with 0 for NaN; rounded towards zero; and the low 32 bits of each of a, then of b.
    vec v_clamp_f64(vec v, vec least, vec most)
    vec v_whole_f64(vec v)
    vec v_low_halves(vec a, vec b)
    vec v_add_f32(vec a, vec b)
    vec v_add_f64(vec a, vec b)
    vec v_mul_f32(vec a, vec b)
    vec v_mul_f64(vec a, vec b)
    # x * weight, but the weight itself where it is zero, so that a NaN stays out.
    vec v_weigh_f32(vec x, vec weight)
    vec v_weigh_f64(vec x, vec weight)
    # Masks of all ones or all zeros. `a` tops `b` if it is at least as large, or NaN.
    vec v_unless(vec mask, vec v)
    vec v_equal_f32(vec a, vec b)
    vec v_equal_f64(vec a, vec b)
    vec v_tops_f32(vec a, vec b)
    vec v_tops_f64(vec a, vec b)
    float v_largest_f32(vec v)  # of elements that are not NaN; else any of them
    vec v_div_f32(vec a, vec b)
    vec v_div_f64(vec a, vec b)
    # a / b, correctly rounded, for moderate finite values and the rounded reciprocal of b (Markstein).
    vec v_div_known(vec a, vec b, vec reciprocal)

    # For warps. Element i of a gather comes from p + offsets[i]; for 64 bits, lane i has those at offsets[4 * i] and
    # offsets[4 * i + 1]; for 128, that at offsets[4 * i].
    vec v_gather32(const char* p, const int32_t* offsets)
    vec v_gather64(const char* p, const int32_t* offsets)
    void v_gather64_twice(vec* two, const char* p, const char* q, const int32_t* offsets)  # sharing their registers
    vec v_gather128(const char* p, const int32_t* offsets)
    void v_store_triples(char* p, vec v)  # the low three bytes of each 32 bits
    void v_store_woven(char* p, vec a, vec b, vec c)  # 32 bits of each in turn
    # Within each lane: the even or the odd 32 bits of a, then of b.
    vec v_even32(vec a, vec b)
    vec v_odd32(vec a, vec b)
    vec v_or(vec a, vec b)
    vec v_sub32(vec a, vec b)
    vec v_min32(vec a, vec b)
    vec v_max32(vec a, vec b)
    vec v_shr_each(vec v, vec bits)  # unsigned
    vec v_select(vec test, vec if_negative, vec otherwise)  # by the sign of each 32 bits
    int v_signs(vec v)  # a bit for each 32
    vec v_sub_f32(vec a, vec b)
    vec v_sub_f64(vec a, vec b)
    # a * b + c, rounded once.
    vec v_fma_f32(vec a, vec b, vec c)
    vec v_fma_f64(vec a, vec b, vec c)
    vec v_floor_f32(vec v)
    vec v_floor_f64(vec v)
    # All ones unless least <= v <= most.
    vec v_beyond_f32(vec v, vec least, vec most)
    vec v_beyond_f64(vec v, vec least, vec most)
    # To int32, of which NaN and what does not fit become the least or the most. float32 rounds, ties to even;
    # float64 rounds towards zero, with those of a first.
    vec v_index_f32(vec v)
    vec v_index_f64(vec a, vec b)
    # Between float32 and float64.
    vec v_widen_low(vec v)
    vec v_widen_high(vec v)
    vec v_narrow(vec a, vec b)
