# What a library is, and what it decides for one call.
from libc.stdint cimport int32_t

from pyresize._core.requests cimport Axis, Options, ResizeRequest
from pyresize._kernels.arena cimport Arena
from pyresize._kernels.interface cimport Arithmetic, Cell, Filter, Taps

cdef enum SizeRounding:  # of the size times the scale
    SIZE_WHOLE_PART  # forgiving rounding noise; for the libraries that take no scale
    SIZE_FLOOR
    SIZE_FLOOR_OF_FLOAT32
    SIZE_HALF_EVEN

cdef enum ScaleUse:  # whether a given scale sets the coordinates, or the sizes do
    SCALE_DROPPED
    SCALE_KEPT
    SCALE_KEPT_AS_FLOAT32

cdef enum SameSize:  # what becomes of an axis that keeps its size under a scale other than 1
    RESAMPLED
    AXIS_COPIED
    IMAGE_COPIED  # but only if every axis keeps its size

cdef enum PassOrder:
    BY_SIZES  # the library's floats are not reproduced to the bit, so the order is ours
    HORIZONTAL_FIRST
    VERTICAL_FIRST

cdef enum:
    BITS_FOR_INT16 = -1  # as fraction_bits: the most that leave the whole axis's largest weight in int16

cdef enum:  # what some libraries do beyond their taps, which pyresize.ops.resizing puts together
    CLIPS = 1  # to the input's range, after a filter that can overshoot
    BLURS_NEAREST = 2  # floats by default, and integers if asked
    KEEPS_SPACING = 4  # `spacing` sets the coordinates too, and not only the size
    REDUCES = 8  # it has a `reducing_gap`
    REDUCES_ALPHA = 16  # even for an image with alpha

# Each file of libraries/ fills one of these.
cdef struct Library:
    const char* name
    unsigned modes  # from `mode_set`
    SizeRounding size_rounding
    ScaleUse scale_use
    bint channels_first  # its batches are NCHW
    bint scales_every_axis  # a bare scale is for the channels too
    bint keeps_named_axes  # its arithmetic depends on how many axes are named, even those that keep their size
    bint has_box
    bint bytes_need_whole_axis  # its uint8 weights cannot be worked out for a piece of an axis alone
    bint is_onnx  # an ONNX Resize is its very definition
    unsigned habits  # flags from above
    # Its own options for this mode, taking from `given` those that its users can set.
    Options (*defaults)(Options given) noexcept nogil
    # Changes what `choose_convention` has preset: the arithmetic, the rounding, the filter, the order of the passes.
    void (*choose)(Convention* convention, const ResizeRequest* request) noexcept nogil
    # Where the outputs read, and how that is weighed. Called only with options that the library has.
    int (*place)(Arena* arena, Footprints* footprints, const Axis* axis, bint vertical) except -1 nogil
    # For `identify`: the options that its users can add to this mode, the default first; none if it lacks the mode.
    list (*variants)(str mode)
    # For the ONNX exporter: why a Resize node cannot give this, and why it only comes close. Each may be None.
    tuple (*onnx_gaps)(str mode, dict options)

cdef struct Convention:
    const Library* library
    Options options  # with every default filled in
    bint is_own  # the library has this combination of options, so its own formulas apply
    bint nearest
    bint is_byte_image  # uint8 to uint8 in a plane, with weights that integer sums can take
    int value_dtype  # what the library would be given
    int path  # the library's note to itself: which of its routines would run
    Filter filter
    Arithmetic arithmetic
    int fraction_bits  # of the integer arithmetics' weights
    PassOrder order
    SameSize same_size
    bint corrects_sums  # weights that the library leaves a little off 1 would change an integer constant
    bint ties_away
    bint round_between  # each pass rounds to value_dtype
    bint stays_single  # even where float32 sums drift
    bint sums_blocks  # it adds up whole blocks of integers, and scales each sum once

# The taps of an axis, without the table: output d reads count[d] samples from first[d] on, which may be outside.
cdef struct Footprints:
    Convention convention
    Py_ssize_t size, source_size, width
    Py_ssize_t* first
    int32_t* count
    # Fills in the weights of `taps`. Its rows are the outputs from `output` on, and may be parts of their windows.
    void (*weigh)(Taps* taps, const Footprints* footprints, Py_ssize_t output) noexcept nogil
    int edge  # a pad mode, DROP or KEEP
    bint sums_to_one  # the weights are divided by their sum, once they are inside the axis
    # A filter is taken at (sample - centre + offset) * squeeze.
    double* centres
    double offset, squeeze
    bint single_distances
    Cell* cells
