# What can be asked of the planners.
from pyresize._core.plans cimport Fill
from pyresize._kernels.interface cimport Scaling
from pyresize.c_api cimport PYRESIZE_MAX_RANK

cdef struct Options:  # as in pyresize_resize_options; 0, or NaN for cubic_a, asks for the library's default
    int like, mode, antialias, coordinates, nearest_mode, exclude_outside, edge
    double cubic_a

cdef struct Axis:
    int index
    Py_ssize_t source_size, size  # of the whole resize
    Py_ssize_t start, count  # the outputs that are wanted
    Py_ssize_t origin  # the sample at which the given source, or a gradient's result, begins
    double scale  # 0 if the sizes set it
    bint boxed
    double box_start, box_stop

cdef struct ResizeRequest:
    Options options
    int axis_count
    Py_ssize_t channels  # the items after the last resized axis, on which some libraries branch
    int resized_dtype  # the result's, unless `scaling` follows
    bint alpha, gradient, headroom
    Fill fill
    const Scaling* scaling
    int channel_axis  # for `scaling` and `alpha`
    Axis axes[PYRESIZE_MAX_RANK]  # the last is "horizontal"; a copy ends with it

cdef struct PatchesRequest:
    int spatial_rank
    Py_ssize_t stride[3]
    Py_ssize_t dilation[3]
    Py_ssize_t before[3]
    Fill fill
    bint adds
    const char* window  # when adding: a weight for each place in the kernel, in C order
