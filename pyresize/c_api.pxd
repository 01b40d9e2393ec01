# The C interface for Cython: `from pyresize.c_api cimport ...`. pyresize.h documents each name.
cdef extern from "pyresize.h" nogil:
    enum:
        PYRESIZE_ABI_VERSION
        PYRESIZE_MAX_RANK
    const char* PYRESIZE_CAPSULE

    ctypedef enum pyresize_status:
        PYRESIZE_OK, PYRESIZE_INVALID, PYRESIZE_UNSUPPORTED, PYRESIZE_NO_MEMORY

    ctypedef enum pyresize_dtype:
        PYRESIZE_OPAQUE, PYRESIZE_UINT8, PYRESIZE_INT8, PYRESIZE_UINT16, PYRESIZE_INT16, PYRESIZE_UINT32
        PYRESIZE_INT32, PYRESIZE_FLOAT16, PYRESIZE_BFLOAT16, PYRESIZE_FLOAT32, PYRESIZE_FLOAT64

    ctypedef enum pyresize_like:
        PYRESIZE_PILLOW, PYRESIZE_OPENCV, PYRESIZE_TORCH, PYRESIZE_TENSORFLOW, PYRESIZE_ONNX, PYRESIZE_SCIPY
        PYRESIZE_PILLOW_12, PYRESIZE_PILLOW_12_2, PYRESIZE_TORCHVISION, PYRESIZE_TORCHVISION_V1
        PYRESIZE_SKIMAGE, PYRESIZE_ITK

    ctypedef enum pyresize_mode:
        PYRESIZE_LINEAR, PYRESIZE_NEAREST, PYRESIZE_CUBIC, PYRESIZE_AREA, PYRESIZE_LANCZOS, PYRESIZE_BOX
        PYRESIZE_HAMMING, PYRESIZE_MKS2013, PYRESIZE_MKS2021, PYRESIZE_NEAREST_EXACT, PYRESIZE_LINEAR_EXACT
        PYRESIZE_LANCZOS3, PYRESIZE_LANCZOS5, PYRESIZE_GAUSSIAN, PYRESIZE_MITCHELLCUBIC

    ctypedef enum pyresize_switch:
        PYRESIZE_OFF, PYRESIZE_ON

    ctypedef enum pyresize_coordinates:
        PYRESIZE_HALF_PIXEL, PYRESIZE_HALF_PIXEL_SYMMETRIC, PYRESIZE_PYTORCH_HALF_PIXEL
        PYRESIZE_ALIGN_CORNERS, PYRESIZE_ASYMMETRIC, PYRESIZE_TF_CROP_AND_RESIZE
        PYRESIZE_TF_HALF_PIXEL_FOR_NN

    ctypedef enum pyresize_nearest_mode:
        PYRESIZE_ROUND_PREFER_FLOOR, PYRESIZE_ROUND_PREFER_CEIL, PYRESIZE_FLOOR, PYRESIZE_CEIL
        PYRESIZE_PYTORCH, PYRESIZE_ROUND_PREFER_FLOOR_FLOAT32, PYRESIZE_ROUND_PREFER_CEIL_FLOAT32
        PYRESIZE_FLOOR_FLOAT32, PYRESIZE_CEIL_FLOAT32

    ctypedef enum pyresize_edge:
        PYRESIZE_EDGE_NEAREST, PYRESIZE_EDGE_MIRROR, PYRESIZE_EDGE_REFLECT

    ctypedef enum pyresize_pad_mode:
        PYRESIZE_PAD_CONSTANT, PYRESIZE_PAD_EDGE, PYRESIZE_PAD_REFLECT, PYRESIZE_PAD_SYMMETRIC
        PYRESIZE_PAD_WRAP

    ctypedef enum pyresize_warp_edge:
        PYRESIZE_WARP_CONSTANT, PYRESIZE_WARP_NEAREST, PYRESIZE_WARP_MIRROR, PYRESIZE_WARP_REFLECT
        PYRESIZE_WARP_WRAP, PYRESIZE_WARP_GRID_CONSTANT, PYRESIZE_WARP_SHORT_WRAP

    ctypedef struct pyresize_layout:
        size_t struct_size
        int dtype, rank
        Py_ssize_t item_bytes
        const Py_ssize_t* shape
        const Py_ssize_t* strides

    ctypedef struct pyresize_resize_options:
        size_t struct_size
        int axis_count
        const int* axes
        int like, mode, antialias, coordinates, nearest_mode, exclude_outside, edge, alpha, gradient
        const double* cubic_a
        const double* scales
        const double* box
        const void* fill

    ctypedef struct pyresize_pad_options:
        size_t struct_size
        int mode
        const Py_ssize_t* before
        const void* fill
        int fill_per_channel, fill_axis

    ctypedef struct pyresize_patches_options:
        size_t struct_size
        int spatial_rank
        const Py_ssize_t* stride
        const Py_ssize_t* dilation
        const Py_ssize_t* before
        const void* fill
        int fill_per_channel

    ctypedef struct pyresize_normalize_options:
        size_t struct_size
        int channel_axis
        float max_value
        const float* mean
        const float* std

    ctypedef struct pyresize_fused_options:
        size_t struct_size
        const Py_ssize_t* window_start
        const Py_ssize_t* window_shape
        const pyresize_resize_options* resize
        const Py_ssize_t* resized_shape
        const pyresize_pad_options* pad
        const pyresize_normalize_options* normalize

    ctypedef struct pyresize_warp_options:
        size_t struct_size
        int axis_count
        const int* axes
        int like, mode, edge, inverse, align_corners, alpha, prefiltered, gradient, has_channels, channel_axis
        int matrix_rows, stacked
        const double* matrices
        const void* fill
        int fill_per_channel

    ctypedef struct pyresize_plan:
        pass

    ctypedef struct pyresize_error:
        char message[256]

    ctypedef struct pyresize_api:
        int abi_version
        size_t struct_size
        int (*plan_resize)(pyresize_plan** plan, const pyresize_layout* source, const pyresize_layout* result,
                           const pyresize_resize_options* options, pyresize_error* error) noexcept nogil
        int (*plan_pad)(pyresize_plan** plan, const pyresize_layout* source, const pyresize_layout* result,
                        const pyresize_pad_options* options, pyresize_error* error) noexcept nogil
        int (*plan_patches)(pyresize_plan** plan, const pyresize_layout* source, const pyresize_layout* result,
                            const pyresize_patches_options* options, pyresize_error* error) noexcept nogil
        int (*plan_normalize)(pyresize_plan** plan, const pyresize_layout* source,
                              const pyresize_layout* result, const pyresize_normalize_options* options,
                              pyresize_error* error) noexcept nogil
        int (*plan_fused)(pyresize_plan** plan, const pyresize_layout* source, const pyresize_layout* result,
                          const pyresize_fused_options* options, pyresize_error* error) noexcept nogil
        int (*plan_warp)(pyresize_plan** plan, const pyresize_layout* source, const pyresize_layout* result,
                         const pyresize_warp_options* options, pyresize_error* error) noexcept nogil
        size_t (*scratch_bytes)(const pyresize_plan* plan) noexcept nogil
        int (*part_count)(const pyresize_plan* plan, int threads) noexcept nogil
        int (*run)(const pyresize_plan* plan, const void* source, void* result, void* scratch, int part,
                   int parts) noexcept nogil
        void (*free_plan)(pyresize_plan* plan) noexcept nogil
        const char* (*status_message)(int status) noexcept nogil

cdef extern from "pyresize.h":
    const pyresize_api* pyresize_import() except NULL
