# What `_core` and a target's kernels know of each other.
from libc.stdint cimport int32_t

from pyresize._kernels.arena cimport Arena
from pyresize._kernels.scenes cimport SceneKernels
from pyresize._kernels.warps cimport WarpKernels
from pyresize.c_api cimport *

cdef enum:
    MAX_BATCH = 32  # the most rows in one kernel call
    TAPS_SLACK = 16  # entries after a table of taps, as its rows are written in whole vectors
    LONG_TAPS = 6  # from here on, the vertical pass in floating point prefers its outputs in twos
    LEAST_SPACED_PIXELS = 64
    MAX_TABLE_BITS = 28
    MAX_STRETCH_DIMS = 6
    FAR_BYTES = 12 << 20  # a larger array is probably not in a cache, and pays for prefetching
    SLACK_BYTES = 320  # how far a kernel may read past a row in scratch memory

cdef enum Arithmetic:
    FIXED_BYTES  # integer weights; each pass rounds to uint8
    FIXED_WIDE  # integer weights; int32 between the passes
    FIXED_HALVES  # int16 between the passes, and two vertical taps that each keep the high half of a 16-bit product
    SINGLE
    DOUBLE

cdef struct Memory:
    Arena* kept  # lives as long as the plan
    Arena* temporary
    bint runs_once  # so the time that its tables take to make counts too

# One axis's banded matrix. Output d weighs the count[d] samples from first[d] on by row d of the table, whose
# other entries are 0.
cdef struct Taps:
    Py_ssize_t size, source_size, width
    Py_ssize_t* first
    int32_t* count
    double* weights
    int32_t* fixed  # the weights times 2**fraction_bits, for the integer arithmetics
    int fraction_bits

cdef enum:
    SPLINE = 100  # beside the public modes: the cubic B-spline with its prefilter, which interpolates
    LANCZOS4
    DISTANCES  # no filter: they are left as they are

cdef struct Filter:
    int shape  # a pyresize_mode, or one of the above
    double radius, cubic_a
    bint library_sine  # the last bit of a weight can show in the result

cdef struct Cell:  # the stretch of the source that an output averages
    double low, high, divisor

cdef struct Range:
    Py_ssize_t start, stop

cdef struct RowFormat:
    int dtype
    Py_ssize_t item_bytes, width, channels, pixel_step, channel_step
    bint in_scratch  # dense or one plane of a dense row, with SLACK_BYTES that may be read

# Which rows the horizontal pass reads.
cdef enum:
    READS_GIVEN
    READS_STAGED  # it has changed their format to dense rows in scratch memory, which the caller must provide
    READS_INTEGERS  # as they were before their conversion to float32

cdef struct Rows:
    char** source
    char** result
    int count
    char* scratch
    Py_ssize_t channel  # which channel these rows are, where a row holds only one

# One operation on a batch of rows. Its plan function sets `run`, `table` and what it needs.
cdef struct Step:
    void (*run)(const Step* step, const Rows* rows) noexcept nogil
    void* table
    Py_ssize_t scratch_bytes
    int batch  # the multiple of rows that it prefers
    bint quick  # about as fast as a plain copy
    bint widens  # it can also read dense rows of a `from_dtype` that is_widened_across
    bint overruns  # its rows are shorter than what it stores at once, so its result must be in scratch memory
    Py_ssize_t elements, channels
    int from_dtype, to_dtype
    bint ties_away
    double factor, divisor

cdef struct Loop:
    Py_ssize_t count, result_step, source_step, side_step

# Nested loops over cells of one row, outermost first. The side operand is a fill value or a weight.
cdef struct Block:
    Loop loops[3]
    Py_ssize_t cell_bytes, result_offset, source_offset, side_offset
    const Py_ssize_t* table  # if set, the source index for each turn of the innermost loop

cdef struct Dim:
    Loop loop
    const Py_ssize_t* table  # if set, the source index for each turn, or -1 for the fill

# Loops over cells that fill a dense stretch of the result, innermost first.
cdef struct Stretch:
    Dim dims[MAX_STRETCH_DIMS]
    int count
    Py_ssize_t cell_bytes, fill_bytes
    const char* fill  # it repeats from the stretch's start; NULL for zeros

# A weighted sum of whole rows. Output d reads the ring from position[d] on.
cdef struct Down:
    void (*run)(const Down* down, const DownRows* rows) noexcept nogil
    const Py_ssize_t* position
    const int32_t* count
    void* table
    Py_ssize_t width, scratch_bytes
    int from_dtype, to_dtype  # the sums' own, or one that converts_in_place to it
    bint ties_away
    # For arrays beyond the caches: how many new rows an output reads, and how far on a later output's are.
    Py_ssize_t fresh_rows, fresh_offset
    bint writes_far

cdef struct DownRows:
    char** ring  # position p is ring[p & mask]
    Py_ssize_t mask, offset, elements, start
    char** result
    int count
    char* scratch

# One pass over a small plane that lies flat in a row, in items: where each line of samples starts, and how they go on.
cdef struct Sweep:
    const Taps* taps
    Py_ssize_t lines, source_step, result_step
    Py_ssize_t* source_starts
    Py_ssize_t* result_starts
    bint rounds  # its float64 sums, to float32

cdef struct Halving:
    Py_ssize_t row_step  # from the upper row of the source to the lower
    bint vertical_first

cdef struct Scaling:
    const float* mean
    const float* std
    float max_value
    Py_ssize_t channels

# What the planners believe things cost. costs.pxi has the values; none of them can change a result's bytes.
cdef struct Costs:
    # The horizontal pass, in cycles for one vector of results. First in floating point:
    double windowed_real_window, windowed_real_tap, windowed_real_table
    double windowed_integer_tap, converted_sample  # converting each tap, or each sample beforehand
    double transposed_real_sample, transposed_real_tap, transposed_real_lone_tap  # "lone" is for one channel
    # Then on bytes, where a group of taps costs one of the two `products`:
    double narrow_products, wide_products
    double windowed_window, windowed_third_window, windowed_table, windowed_vector
    double windowed_far  # a factor, for a source beyond the caches, which the transposed form reads ahead
    double transposed_sample, transposed_spare_taps, transposed_tap, transposed_lone_tap, transposed_vector
    double pixelwise_pixel, pixelwise_tap  # for one pixel
    double planned_window, planned_tap  # making the other forms' tables
    # Copies, in cycles.
    double whole_cell, odd_cell, transposed_byte, permuted_plan, permuted_unit, permuted_period, permuted_window
    double padded_row, padded_run_byte, padded_cell
    # Whole jobs, in nanoseconds.
    double moved_byte, single_tap, double_tap, tabulated_tap, copied_byte, copied_block
    double warped_pixel, warped_byte, spline_sample
    double worth_releasing_gil, worth_a_thread, worth_another_part

cdef struct Kernels:
    int vector_bytes
    const Costs* costs
    SceneKernels scenes
    # The name of a Step's or a Down's `run`.
    bytes (*form_of)(const void* run)
    # Weigh each window by the filter of (sample - centre + offset) * squeeze, which `single` rounds to float32.
    void (*weigh_taps)(Taps* taps, Filter filter, const double* centres, double offset, double squeeze,
                       bint single) noexcept nogil
    void (*weigh_cells)(Taps* taps, const Cell* cells) noexcept nogil  # by how much of each sample is covered
    # places[d] is (first + d) * step + shift, which `single` rounds to float32.
    void (*space_evenly)(double* places, int count, double first, double step, double shift, bint single) noexcept nogil
    void (*divide_places)(double* places, int count, double divisor, double shift) noexcept nogil
    void (*shift_places)(double* places, Py_ssize_t count, double shift, bint rounds_up) noexcept nogil
    void (*place_nearest)(Taps* taps, const double* places) noexcept nogil  # the floor of each, within the axis
    # Windows of the table's whole width, which start `before` samples below the floor of (place - shift).
    void (*place_from)(Taps* taps, const double* places, double shift, Py_ssize_t before) noexcept nogil
    # Windows of the samples whose centres are within `reach` of these, cut to the axis and never empty.
    void (*place_around)(Taps* taps, const double* centres, double reach) noexcept nogil
    void (*place_cells)(Taps* taps, const Cell* cells) noexcept nogil  # windows of the whole width, from their starts
    # Cell d has all of each sample that lies between edges d and d + 1.
    void (*cover_samples)(Cell* cells, const double* edges, Py_ssize_t count) noexcept nogil
    # From the lowest index of any window to the one after the highest, which may be outside the axis.
    Range (*window_range)(const Taps* taps) noexcept nogil
    void (*count_from)(Taps* taps, Py_ssize_t origin) noexcept nogil
    # For windows inside the axis. The weights are left out if they would pass the limit.
    int (*transpose_taps)(Arena* arena, Taps* taps) except -1 nogil
    void (*divide_by_sums)(Taps* taps) noexcept nogil
    # Drops the zeros at the ends of short windows. Returns whether no window is left with one at its start or end.
    bint (*trim_short_windows)(Taps* taps) noexcept nogil
    void (*round_to_single)(double* values, Py_ssize_t count) noexcept nogil
    void (*round_to_steps)(double* values, Py_ssize_t count, int fraction_bits) noexcept nogil  # ties to even
    double (*largest_weight)(const Taps* taps) noexcept nogil
    void (*quantise_taps)(Taps* taps) noexcept nogil
    # `integers`, unless NULL, is what the rows were converted from.
    int (*plan_across)(Memory* memory, Step* step, const Taps* taps, RowFormat* format, const RowFormat* integers,
                       Arithmetic arithmetic, Py_ssize_t plane_rows, Py_ssize_t total_rows) except -1 nogil
    # `step.elements` is the length of the source's rows.
    int (*plan_planes)(Memory* memory, Step* step, const Sweep* sweeps, int count) except -1 nogil
    # Returns 1 if it takes dense rows of the step's dtype and channels, which give it its `elements`.
    int (*plan_halves)(Memory* memory, Step* step, const Halving* halving) except -1 nogil
    int (*plan_down)(Memory* memory, Down* down, const Taps* taps, Arithmetic arithmetic,
                     int earlier_bits) except -1 nogil
    int (*plan_move)(Memory* memory, Step* step, const Block* block, Py_ssize_t total_rows,
                     Py_ssize_t readable_bytes) except -1 nogil
    # Returns 1, with the step set, if permuting takes fewer than `rival_cycles` for each byte.
    int (*plan_permuted)(Memory* memory, Step* step, const Block* around, Stretch stretch, Py_ssize_t total_rows,
                         Py_ssize_t readable_bytes, double rival_cycles) except -1 nogil
    # Returns 1 if one step can copy a run to this offset, and do both permuted steps, or the one that has a table.
    int (*plan_framed)(Memory* memory, Step* step, const Step* borders, Py_ssize_t offset,
                       Py_ssize_t size) except -1 nogil
    # With a `spacing` of 2 to 4, it reads bytes that lie so far apart, in rows of LEAST_SPACED_PIXELS or more.
    int (*plan_normalize)(Memory* memory, Step* step, const Scaling* scaling, int spacing) except -1 nogil
    void (*convert)(const Step* step, const Rows* rows) noexcept nogil
    void (*swap_bytes)(const Step* step, const Rows* rows) noexcept nogil
    void (*rescale)(const Step* step, const Rows* rows) noexcept nogil
    void (*premultiply)(const Step* step, const Rows* rows) noexcept nogil
    void (*unpremultiply)(const Step* step, const Rows* rows) noexcept nogil
    # The transpose of a move: adds the block's result cells, times the side operand if any, to its source.
    void (*add_back)(const Block* block, char* source, const char* result, const char* side,
                     int dtype) noexcept nogil
    WarpKernels warps


cdef inline Py_ssize_t size_of(int dtype) noexcept nogil:
    if dtype in (PYRESIZE_UINT8, PYRESIZE_INT8):
        return 1
    if dtype in (PYRESIZE_UINT16, PYRESIZE_INT16, PYRESIZE_FLOAT16, PYRESIZE_BFLOAT16):
        return 2
    return 8 if dtype == PYRESIZE_FLOAT64 else 4


cdef inline bint is_narrow(int dtype) noexcept nogil:
    """The kernels convert these from and to float32 as they load and store."""
    return size_of(dtype) < 4


cdef inline bint converts_in_place(int dtype, int sums_dtype) noexcept nogil:
    """Whether the vertical pass can read and write this dtype itself."""
    if sums_dtype == PYRESIZE_FLOAT64:
        return dtype == PYRESIZE_FLOAT32
    return sums_dtype == PYRESIZE_FLOAT32 and is_narrow(dtype)


cdef inline bint is_widened_across(int dtype, int sums_dtype) noexcept nogil:
    return converts_in_place(dtype, sums_dtype) and dtype in (PYRESIZE_UINT8, PYRESIZE_FLOAT32)


cdef inline void set_window(const Taps* taps, Py_ssize_t d, Py_ssize_t first, Py_ssize_t stop) noexcept nogil:
    """Cut to the axis, and never empty."""
    cdef Py_ssize_t zero = 0, one = 1  # compilers vectorise a plain minimum, but not one between two types
    first = taps.first[d] = max(min(first, taps.source_size - 1), zero)
    taps.count[d] = <int32_t>max(min(min(stop, taps.source_size) - first, taps.width), one)


cdef inline bint is_dense(const RowFormat* format) noexcept nogil:
    return ((format.channels == 1 or format.channel_step == format.item_bytes)
            and (format.width == 1 or format.pixel_step == format.channels * format.item_bytes))


cdef inline void make_dense(RowFormat* format) noexcept nogil:
    format.channel_step = format.item_bytes
    format.pixel_step = format.channels * format.item_bytes
    format.in_scratch = True


cdef inline Loop no_loop() noexcept nogil:
    return Loop(1, 0, 0, 0)


cdef inline bint continues(Loop outer, Loop inner) noexcept nogil:
    return (outer.result_step == inner.count * inner.result_step and outer.side_step == inner.count * inner.side_step
            and outer.source_step == inner.count * inner.source_step)


cdef inline bint can_transpose(Loop in_result, Loop in_source, Py_ssize_t cell_bytes) noexcept nogil:
    """Whether one loop is dense in the result and the other in the source, and both fill a square."""
    return (cell_bytes in (1, 2, 4, 8) and in_result.result_step == cell_bytes == in_source.source_step
            and min(in_result.count, in_source.count) * cell_bytes >= 16)


cdef inline void reverse_loop(Block* block, int level) noexcept nogil:
    cdef Loop* loop = &block.loops[level]
    block.result_offset += (loop.count - 1) * loop.result_step
    block.source_offset += (loop.count - 1) * loop.source_step
    block.side_offset += (loop.count - 1) * loop.side_step
    loop[0] = Loop(loop.count, -loop.result_step, -loop.source_step, -loop.side_step)


cdef inline Block empty_block(Py_ssize_t cell_bytes) noexcept nogil:
    cdef Block block
    block.loops[0] = block.loops[1] = block.loops[2] = no_loop()
    block.cell_bytes, block.table = cell_bytes, NULL
    block.result_offset = block.source_offset = block.side_offset = 0
    return block
