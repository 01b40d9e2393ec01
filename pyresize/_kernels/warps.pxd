# What `_core` and a target's kernels know of a warp. Its axes are in the order x, y, z: the reverse of an array's.
from pyresize._kernels.arena cimport Arena

cdef enum:
    STRIP_PIXELS = 512  # the most of a row that is sampled at once
    FARTHEST = 1 << 22  # coordinates are held within this, where float32 still has halves

# How the taps around a point become one value. f is the point's distance from the tap before it.
cdef enum Blend:
    ONE_TAP
    FUSED_STEPS  # fma(f, b - a, a) along x, then along y
    STEPS  # a + (b - a) * f likewise
    PRODUCTS  # each tap times the product of its weights; the sum is fused in 2-D
    FACTORS  # each tap times one weight after the other
    POLYNOMIAL  # Keys(-1) as a polynomial in f, along x, then along y
    FOUR_WEIGHTS  # a fused sum along each axis in turn

cdef enum Cubic:
    KEYS  # each weight by its own polynomial
    KEYS_BALANCED  # the third is what the others leave of 1
    B_SPLINE

cdef enum Rounding:
    TO_EVEN
    AWAY_FROM_ZERO
    TOWARDS_ZERO

# What becomes of a coordinate before its taps are found.
cdef enum Fold:
    UNFOLDED
    CLIPPED
    BOUNCED  # between `low` and `high`, wherever it was; then clipped to the samples
    # The rest move only what is outside the samples.
    MIRRORED
    REFLECTED
    WRAPPED  # by the axis's size
    WRAPPED_SHORT  # by one less

# What an output index stands for, in the product with a matrix.
cdef enum Grid:
    INDEXES
    CENTRES  # the index and a half
    UNIT_EDGES  # -1 to 1, between the outer edges
    UNIT_CENTRES  # -1 to 1, between the outer centres
    RUNNING  # for a diagonal matrix: its last column, with the diagonal added once for each index

# The order of that product's sum, for a row (p, q, s, r).
cdef enum Order:
    X_FIRST  # x*p + y*q + z*s + r
    X_LAST  # r + z*s + y*q + x*p
    X_LAST_WIDE  # the last step in float64, where a perspective multiplies by a reciprocal
    X_FUSED  # fma(x, p, y*q + r); but fma(x, p, y*q) + r after the last whole 16 columns

# From output to input. With `perspective`, the third row divides the other two.
cdef struct Matrix:
    double rows[3][4]
    bint perspective
    Grid grid
    Order order

cdef struct WarpAxis:
    Py_ssize_t size, result_size  # of the whole warp
    Py_ssize_t origin, count, step  # the samples that are given
    Py_ssize_t start  # the first output that is wanted
    double scale, offset  # (g + 1) * scale + offset takes a unit coordinate g to pixels
    double low, high  # for the fold
    double least, most  # a point beyond these is the fill, with no blending

# A library's arithmetic for one call.
cdef struct WarpRules:
    Blend blend
    Cubic cubic
    double cubic_a
    Fold fold
    int border  # a pyresize_pad_mode: what a tap outside the samples reads
    bint unit_coordinates, double_coordinates, double_sums
    # For float64 coordinates: what is added before they are split, and whether ONE_TAP rounds them, ties to even, as it
    # does float32 ones, or takes the floor.
    double shift
    bint nearest_even
    Rounding rounding
    bint premultiplied_fill  # with alpha, the fill counts as premultiplied already

# Where coordinates come from, if not from a Matrix.
cdef struct Map:
    int dtype  # 0 if there is no map
    Py_ssize_t pixel_step
    Py_ssize_t offsets[3]  # of each axis's coordinate

cdef struct Warping:
    WarpRules rules
    int rank
    WarpAxis axes[3]
    Map map
    int dtype, warped_dtype
    bint swapped, alpha
    bint interleaved  # the result's channels lie side by side
    Py_ssize_t item_bytes, channels, channel_step
    char* fill  # an item for each channel

# The rows that a sampler writes. They are at least a vector long, unless it takes any steps.
cdef struct Sampled:
    int dtype
    Py_ssize_t item_bytes, scratch_bytes
    bint interleaved  # or else a plane for each channel
    bint any_steps

# One row of a strip of the result.
cdef struct WarpRow:
    char* source
    const char* coordinates  # a Matrix, or the map's row
    char* result
    Py_ssize_t pixel_step, channel_step
    Py_ssize_t column, width, y, z
    char* scratch
    bint continues  # the last row with this scratch had the same columns and matrix, and was the one above

cdef struct WarpKernels:
    void* (*plan)(Arena* arena, const Warping* warping, Sampled* sampled) except NULL nogil
    void (*sample)(const void* sampler, const WarpRow* row) noexcept nogil
    # The transpose: adds the row's result, which has the source's float dtype, to the source.
    void (*scatter)(const void* sampler, const WarpRow* row) noexcept nogil
    const char* (*path_of)(const void* sampler) noexcept nogil  # in words


cdef inline int taps_of(Blend blend) noexcept nogil:
    return 1 if blend == ONE_TAP else 4 if blend in (POLYNOMIAL, FOUR_WEIGHTS) else 2
