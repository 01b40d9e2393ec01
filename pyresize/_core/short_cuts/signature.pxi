# All that a short cut's plan depends on, as numbers, which are quicker to hash and to compare than a tuple.

cdef enum:
    MOST_SIGNED_WORDS = 48

# A signature's first word has its kind, and enough to tell how many words follow.
cdef enum CutKind:
    RESIZE_CUT
    VOTES_CUT
    VALID_SUMS_CUT
    REDUCED_CUT
    BLOCK_MEANS_CUT
    FROM_MEANS_CUT
    ARGMAX_CUT
    PAD_CUT
    PATCHES_CUT
    NORMALIZE_CUT
    WARP_CUT
    SAMPLE_CUT
    TRANSPOSED_CUT

cdef struct Signature:
    int count
    uint64_t hashed
    uint64_t words[MOST_SIGNED_WORDS]


cdef inline void sign(Signature* signature, uint64_t word) noexcept:
    ensure(signature.count < MOST_SIGNED_WORDS)
    signature.words[signature.count] = word
    signature.count += 1
    signature.hashed = ((signature.hashed << 23 | signature.hashed >> 41) ^ word) * 0x9e3779b97f4a7c15ULL


cdef inline void sign_real(Signature* signature, double value) noexcept:
    cdef uint64_t word
    memcpy(&word, &value, sizeof(word))
    sign(signature, word)


cdef inline void sign_four(Signature* signature, uint16_t a, uint16_t b, uint16_t c, uint16_t d) noexcept:
    sign(signature, a | <uint64_t>b << 16 | <uint64_t>c << 32 | <uint64_t>d << 48)


cdef inline void sign_each(Signature* signature, const Py_ssize_t* values, int count) noexcept:
    cdef int i
    for i in range(count):
        sign(signature, values[i])


cdef inline void sign_also(Signature* signature, const Signature* other) noexcept:
    sign_each(signature, <const Py_ssize_t*>other.words, other.count)


cdef inline void sign_layout(Signature* signature, const Layout* layout) noexcept:
    sign_four(signature, layout.rank, layout.item.dtype, layout.item.swapped, 0)
    sign_each(signature, layout.shape, layout.rank)
    sign_each(signature, layout.strides, layout.rank)


cdef inline void copy_signature(Signature* copy, const Signature* signature) noexcept:
    memcpy(copy, signature, <const char*>&signature.words[signature.count] - <const char*>signature)


@cython.final
@cython.no_gc
cdef class SignedPlan:
    """It is kept under its signature's hash, which another may share."""

    cdef Signature signature
    cdef bytes constants  # arguments that are too many for words
    cdef NativePlan plan


cdef inline Py_hash_t hash_of(const Signature* signature) noexcept:
    return <Py_hash_t>(signature.hashed >> 34)  # the best bits, and few enough for the quickest kind of int


cdef NativePlan find_signed(const Signature* signature, bytes constants):
    cdef SignedPlan kept = plans.get(hash_of(signature))
    if (kept is None or kept.signature.count != signature.count or kept.constants != constants
            or memcmp(kept.signature.words, signature.words, signature.count * sizeof(uint64_t))):
        return None
    return kept.plan


cdef int keep_signed(const Signature* signature, bytes constants, NativePlan plan) except -1:
    cdef SignedPlan kept = SignedPlan.__new__(SignedPlan)
    copy_signature(&kept.signature, signature)
    kept.constants, kept.plan = constants, plan
    return plans.put(hash_of(signature), kept, plan.count_bytes() + len(constants or b"") + ENTRY_OVERHEAD_BYTES)
