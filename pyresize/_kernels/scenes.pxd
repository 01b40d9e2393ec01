# What `_core` and a target's kernels know of each other, for no-data, labels, blocks, argmax and tiles.
from libc.stdint cimport int32_t, uint32_t, uint64_t

from pyresize.c_api cimport PYRESIZE_FLOAT32, PYRESIZE_FLOAT64, PYRESIZE_INT16, PYRESIZE_UINT8, PYRESIZE_UINT16

cdef enum:
    PAIRS_AT_ONCE = 512
    TILE_SUMS_BYTES = 4096
    FEWEST_ADJACENT_CLASSES = 16  # they fill a vector on every target

# Source rows that one row of the result is made from.
cdef struct WeightedRows:
    char** rows
    double* weights
    Py_ssize_t count
    Py_ssize_t ahead  # for an array beyond the caches, how far on the next row's are; else 0

cdef struct NoData:
    double given  # in the source; it may be NaN
    double marker  # in the result
    double least_weight  # an output needs more than this of valid samples
    double low, high, substitute  # a valid result in this range would be stored as the marker
    double nudge  # a factor just above 1, so that rounding noise does not decide an integer's ties

# How the samples of a row of labels vote.
cdef struct Ballot:
    Py_ssize_t size, source_size, width, source_step, result_step
    const Py_ssize_t* first
    const int32_t* count
    const double* weights
    Py_ssize_t* heaviest  # the offset of each output's sample with the most weight
    Py_ssize_t pair_step  # if every output has two equal taps, and their first is always this much further on; else 0
    int item_bytes, slot_bits
    bint swapped, has_nodata
    uint64_t nodata  # its bytes as they are stored
    uint64_t sign  # the top bit, if the labels are signed

cdef struct Slot:  # of a table that counts votes; it is free while its score is 0
    uint64_t label
    double score

# A row of blocks to be averaged. Each is `width` pixels wide.
cdef struct Blocks:
    Py_ssize_t elements, channels, width, samples

# A row of pixels with a score for each class. Either a class's scores are adjacent, or a pixel's, which are float32.
cdef struct Scores:
    Py_ssize_t classes, class_step, pixels, pixel_step, result_step
    int dtype, result_bytes

cdef struct Slab:  # dense rows along three axes; all 0 where there is none
    char* first
    Py_ssize_t shape[4]
    Py_ssize_t steps[3]

# Axis by axis from the last, a tile adds what the one before left for its start, and leaves what is beyond `finished`
# for the next. These two may be the same memory.
cdef struct Tile:
    Slab values, weights, totals, finished  # the finished sums are divided by any totals
    Slab earlier[4]
    Slab later[4]
    bint is_double

cdef struct SceneKernels:
    # Adds the valid samples' weighted values to `sums`, and their weights to the row `pitch` bytes after it, two
    # whole vectors at a time. The rows have the sums' dtype, or one of those in `sums_dtype_of`.
    void (*add_valid)(char* sums, Py_ssize_t pitch, Py_ssize_t elements, const WeightedRows* rows, bint is_first,
                      double nodata, int given) noexcept nogil
    void (*divide_valid)(char* result, const char* sums, Py_ssize_t pitch, Py_ssize_t elements, const NoData* nodata,
                         int dtype) noexcept nogil
    # `slots` are free, and are left so. `scratch` has an int32 for each output, then a byte for each column and 8 more.
    void (*vote)(const Ballot* ballot, const WeightedRows* rows, char* result, Slot* slots,
                 char* scratch) noexcept nogil
    # From uint8 to uint16, or in float64.
    void (*add_rows)(char* sums, char** rows, int count, Py_ssize_t elements, bint is_first, int dtype) noexcept nogil
    # Leaves each block's mean where the block begins.
    void (*average_blocks)(char* result, const char* sums, const Blocks* blocks, int dtype,
                           bint as_bytes) noexcept nogil
    void (*find_largest)(char* result, const char* scores, const Scores* format) noexcept nogil
    void (*blend_tile)(const Tile* tile, char* scratch) noexcept nogil  # which holds a row, and TILE_SUMS_BYTES


cdef inline uint32_t block_multiplier(Py_ssize_t samples) noexcept nogil:
    """Pillow's stand-in for a division: 2**24 / samples, in float32 and rounded down."""
    return <uint32_t>(<float>16777216 / <float>samples)


cdef inline int sums_dtype_of(int given) noexcept nogil:
    """In which `add_valid` sums rows of this dtype."""
    if given in (PYRESIZE_UINT16, PYRESIZE_INT16):
        return PYRESIZE_FLOAT64
    return PYRESIZE_FLOAT32 if given == PYRESIZE_UINT8 else given
