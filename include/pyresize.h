/* The C interface of pyresize, for C99 and C++. Nothing is linked: pyresize_import() finds the functions in the
 * installed package. Compile with the folder that pyresize.get_include() returns.
 *
 * Make a plan from two layouts and some options, then run its parts on any buffers with those layouts, on any
 * threads. A plan is immutable and keeps no pointer that it was given.
 *
 * Structs only grow, at their end. Start each from zero, which asks for the defaults, and set struct_size. A field
 * that the installed pyresize does not know must be zero.
 *
 * Each enum has a range of its own, so that a constant in the wrong field is refused. */
#ifndef PYRESIZE_H
#define PYRESIZE_H

#include <Python.h>

#define PYRESIZE_ABI_VERSION 2
#define PYRESIZE_CAPSULE "pyresize._core.native.c_api"
#define PYRESIZE_MAX_RANK 32

typedef enum { PYRESIZE_OK, PYRESIZE_INVALID, PYRESIZE_UNSUPPORTED, PYRESIZE_NO_MEMORY } pyresize_status;

typedef enum {
    PYRESIZE_OPAQUE, /* any item of item_bytes bytes; it can only be copied */
    PYRESIZE_UINT8 = 0x100, PYRESIZE_INT8, PYRESIZE_UINT16, PYRESIZE_INT16, PYRESIZE_UINT32, PYRESIZE_INT32,
    PYRESIZE_FLOAT16, PYRESIZE_BFLOAT16, PYRESIZE_FLOAT32, PYRESIZE_FLOAT64
} pyresize_dtype;

/* In the next two, 0 stands for the first entry. */
typedef enum {
    PYRESIZE_PILLOW = 0x200, PYRESIZE_OPENCV, PYRESIZE_TORCH, PYRESIZE_TENSORFLOW, PYRESIZE_ONNX, PYRESIZE_SCIPY,
    PYRESIZE_PILLOW_12, PYRESIZE_PILLOW_12_2, PYRESIZE_TORCHVISION, PYRESIZE_TORCHVISION_V1, PYRESIZE_SKIMAGE,
    PYRESIZE_ITK
} pyresize_like;

typedef enum {
    PYRESIZE_LINEAR = 0x300, PYRESIZE_NEAREST, PYRESIZE_CUBIC, PYRESIZE_AREA, PYRESIZE_LANCZOS, PYRESIZE_BOX,
    PYRESIZE_HAMMING, PYRESIZE_MKS2013, PYRESIZE_MKS2021, PYRESIZE_NEAREST_EXACT, PYRESIZE_LINEAR_EXACT,
    PYRESIZE_LANCZOS3, PYRESIZE_LANCZOS5, PYRESIZE_GAUSSIAN, PYRESIZE_MITCHELLCUBIC
} pyresize_mode;

/* In the next four, 0 leaves the choice to `like`. */
typedef enum { PYRESIZE_ON = 1, PYRESIZE_OFF = 0x400 } pyresize_switch;

typedef enum {
    PYRESIZE_HALF_PIXEL = 0x500, PYRESIZE_HALF_PIXEL_SYMMETRIC, PYRESIZE_PYTORCH_HALF_PIXEL, PYRESIZE_ALIGN_CORNERS,
    PYRESIZE_ASYMMETRIC, PYRESIZE_TF_CROP_AND_RESIZE, PYRESIZE_TF_HALF_PIXEL_FOR_NN
} pyresize_coordinates;

typedef enum {
    PYRESIZE_ROUND_PREFER_FLOOR = 0x600, PYRESIZE_ROUND_PREFER_CEIL, PYRESIZE_FLOOR, PYRESIZE_CEIL, PYRESIZE_PYTORCH,
    /* The first four again, on ONNX Runtime's float32 coordinates. */
    PYRESIZE_ROUND_PREFER_FLOOR_FLOAT32, PYRESIZE_ROUND_PREFER_CEIL_FLOAT32, PYRESIZE_FLOOR_FLOAT32,
    PYRESIZE_CEIL_FLOAT32
} pyresize_nearest_mode;

/* SciPy's names: its "mirror" is numpy.pad's "reflect", and its "reflect" is numpy.pad's "symmetric". */
typedef enum { PYRESIZE_EDGE_NEAREST = 0x700, PYRESIZE_EDGE_MIRROR, PYRESIZE_EDGE_REFLECT } pyresize_edge;

/* 0 stands for the first entry. */
typedef enum {
    PYRESIZE_PAD_CONSTANT = 0x800, PYRESIZE_PAD_EDGE, PYRESIZE_PAD_REFLECT, PYRESIZE_PAD_SYMMETRIC, PYRESIZE_PAD_WRAP
} pyresize_pad_mode;

/* 0 stands for the first entry. The last two are SciPy's "grid-constant" and "wrap"; its "grid-wrap" is WRAP. */
typedef enum {
    PYRESIZE_WARP_CONSTANT = 0x900, PYRESIZE_WARP_NEAREST, PYRESIZE_WARP_MIRROR, PYRESIZE_WARP_REFLECT,
    PYRESIZE_WARP_WRAP, PYRESIZE_WARP_GRID_CONSTANT, PYRESIZE_WARP_SHORT_WRAP
} pyresize_warp_edge;

typedef struct {
    size_t struct_size;
    int dtype; /* a pyresize_dtype, in the machine's byte order */
    int rank;
    Py_ssize_t item_bytes; /* for PYRESIZE_OPAQUE only */
    const Py_ssize_t *shape;
    const Py_ssize_t *strides; /* in bytes, of any sign; NULL for C order */
} pyresize_layout;

/* The result's layout gives the sizes and the dtype. The options mean what they do in pyresize.resize, with
 * clip=False. */
typedef struct {
    size_t struct_size;
    int axis_count;
    const int *axes; /* ascending; of three or more, those that keep their size count as channels, as in Python */
    int like, mode, antialias, coordinates, nearest_mode, exclude_outside, edge;
    int alpha;    /* a switch: the last axis ends in straight alpha */
    int gradient; /* a switch: the transpose; the source is dy and the result dx */
    const double *cubic_a; /* NULL for the library's */
    const double *scales;  /* NULL, or one for each axis, for the libraries that keep a given scale */
    const double *box;     /* NULL, or a start and a stop for each axis */
    const void *fill;      /* NULL for 0, or one item of the result's dtype */
} pyresize_resize_options;

/* The result's shape gives the widths after. */
typedef struct {
    size_t struct_size;
    int mode;                 /* a pyresize_pad_mode */
    const Py_ssize_t *before; /* one width for each axis; a negative one crops */
    const void *fill;         /* NULL for 0, or one item, or one for each index of fill_axis */
    int fill_per_channel;     /* a switch */
    int fill_axis;
} pyresize_pad_options;

/* The source is (batch..., spatial..., channel) and the result (batch..., position..., kernel..., channel), whose
 * shape gives the kernel and the number of patches. Other orders in memory are a matter of strides. */
typedef struct {
    size_t struct_size;
    int spatial_rank;
    const Py_ssize_t *stride, *dilation; /* for each spatial axis; NULL for 1 */
    const Py_ssize_t *before;            /* the padding before each spatial axis; NULL for 0 */
    const void *fill;                    /* NULL for 0, or one item, or one for each channel */
    int fill_per_channel;                /* a switch */
} pyresize_patches_options;

/* (x / max_value - mean) / std. Source and result have one shape; the result's strides set its order in memory. */
typedef struct {
    size_t struct_size;
    int channel_axis;
    float max_value;
    const float *mean, *std; /* one for each channel */
} pyresize_normalize_options;

/* One pass with the bytes of four steps in turn: a window of the source, a resize, a crop or a constant pad, and a
 * normalize. Leave out a step with NULL. Source and result have their axes in one order; the result's strides set its
 * order in memory. The resize and the pad's fill have the source's dtype if a normalize follows, else the result's. */
typedef struct {
    size_t struct_size;
    const Py_ssize_t *window_start, *window_shape; /* for each axis; the window must lie inside the source */
    const pyresize_resize_options *resize;         /* not a gradient */
    const Py_ssize_t *resized_shape;               /* for each axis; NULL for the result's */
    const pyresize_pad_options *pad;
    const pyresize_normalize_options *normalize;
} pyresize_fused_options;

/* The result's layout gives the sizes and the dtype. The options mean what they do in pyresize.warp. */
typedef struct {
    size_t struct_size;
    int axis_count;  /* 2, or 3 for torch and SciPy */
    const int *axes; /* the result's, ascending */
    int like;        /* it has no default here */
    int mode, edge;  /* a pyresize_warp_edge */
    int inverse, align_corners, alpha; /* switches */
    int prefiltered;  /* a switch, which SciPy's cubic needs: the source holds the spline's coefficients */
    int gradient;     /* a switch: the transpose; the source is dy, and the result dx, which must be zero */
    int has_channels; /* a switch: channel_axis has channels, which share the work on coordinates */
    int channel_axis;
    int matrix_rows; /* axis_count, or one more; each row has axis_count + 1 numbers */
    /* A switch: there is a matrix for each index of the result's first axis. If the source lacks that axis, they all
     * warp the one image. */
    int stacked;
    const double *matrices;
    const void *fill;     /* NULL for 0, or one item of the source's dtype, or one for each channel */
    int fill_per_channel; /* a switch */
} pyresize_warp_options;

typedef struct pyresize_plan pyresize_plan;
typedef struct { char message[256]; } pyresize_error;

typedef struct {
    int abi_version;
    size_t struct_size;

    /* Call these with or without the GIL; they take it for a moment. They return a pyresize_status; on failure
     * *plan is NULL and `error`, if given, says why. The caller owns the plan. */
    int (*plan_resize)(pyresize_plan **plan, const pyresize_layout *source, const pyresize_layout *result,
                       const pyresize_resize_options *options, pyresize_error *error);
    int (*plan_pad)(pyresize_plan **plan, const pyresize_layout *source, const pyresize_layout *result,
                    const pyresize_pad_options *options, pyresize_error *error);
    int (*plan_patches)(pyresize_plan **plan, const pyresize_layout *source, const pyresize_layout *result,
                        const pyresize_patches_options *options, pyresize_error *error);
    int (*plan_normalize)(pyresize_plan **plan, const pyresize_layout *source, const pyresize_layout *result,
                          const pyresize_normalize_options *options, pyresize_error *error);
    int (*plan_fused)(pyresize_plan **plan, const pyresize_layout *source, const pyresize_layout *result,
                      const pyresize_fused_options *options, pyresize_error *error);
    int (*plan_warp)(pyresize_plan **plan, const pyresize_layout *source, const pyresize_layout *result,
                     const pyresize_warp_options *options, pyresize_error *error);

    /* The rest never take the GIL, and only free_plan touches the heap. */
    size_t (*scratch_bytes)(const pyresize_plan *plan);
    /* How many parts are worth making for this many threads. */
    int (*part_count)(const pyresize_plan *plan, int threads);
    /* Computes part `part` of `parts`; every split gives the same bytes. Parts may run at once, each with scratch
     * of its own (any alignment). `source` and `result` point at index (0, ..., 0) and must not overlap.
     * Returns PYRESIZE_INVALID, with nothing written, for a NULL argument or a part outside [0, parts). */
    int (*run)(const pyresize_plan *plan, const void *source, void *result, void *scratch, int part, int parts);
    void (*free_plan)(pyresize_plan *plan); /* accepts NULL */
    const char *(*status_message)(int status); /* a static string */
} pyresize_api;

/* Call with the GIL, once, and keep the result. On failure it returns NULL with a Python exception set. */
static inline const pyresize_api *pyresize_import(void) {
    const pyresize_api *api = (const pyresize_api *)PyCapsule_Import(PYRESIZE_CAPSULE, 0);
    if (api && (api->abi_version != PYRESIZE_ABI_VERSION || api->struct_size < sizeof(pyresize_api))) {
        PyErr_Format(PyExc_ImportError,
                     "this extension was built for version %d of pyresize's C interface (%zu bytes), but the installed "
                     "pyresize has version %d (%zu bytes); upgrade pyresize or rebuild the extension",
                     PYRESIZE_ABI_VERSION, sizeof(pyresize_api), api->abi_version, api->struct_size);
        return NULL;
    }
    return api;
}

#endif
