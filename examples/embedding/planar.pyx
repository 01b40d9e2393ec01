"""Resize an HWC image, crop its centre and normalise it to CHW, in one pass whose parts threads could share."""
from libc.string cimport memset

from pyresize.c_api cimport *

import numpy as np

cdef const pyresize_api* api = pyresize_import()


def to_planes(const unsigned char[:, :, :] image, Py_ssize_t resized, Py_ssize_t cropped, const float[::1] mean,
              const float[::1] std):
    cdef Py_ssize_t channels = image.shape[2]
    if not channels == mean.shape[0] == std.shape[0]:
        raise ValueError("mean and std need one entry for each channel")
    planes = np.empty((channels, cropped, cropped), np.float32)
    cdef float[:, :, :] result = planes.transpose(1, 2, 0)  # the strides make the change of layout
    cdef pyresize_layout source = pyresize_layout(
        sizeof(pyresize_layout), PYRESIZE_UINT8, 3, 0, &image.shape[0], &image.strides[0]
    )
    cdef pyresize_layout target = pyresize_layout(
        sizeof(pyresize_layout), PYRESIZE_FLOAT32, 3, 0, &result.shape[0], &result.strides[0]
    )

    cdef int[2] axes = [0, 1]
    cdef Py_ssize_t[3] resized_shape = [resized, resized, channels]
    cdef Py_ssize_t[3] before = [-((resized - cropped) // 2), -((resized - cropped) // 2), 0]  # a negative pad crops
    cdef pyresize_resize_options resize
    memset(&resize, 0, sizeof(resize))
    resize.struct_size, resize.axis_count, resize.axes = sizeof(resize), 2, &axes[0]
    resize.like, resize.mode = PYRESIZE_PILLOW, PYRESIZE_LINEAR
    cdef pyresize_pad_options crop
    memset(&crop, 0, sizeof(crop))
    crop.struct_size, crop.before = sizeof(crop), &before[0]
    cdef pyresize_normalize_options normalize
    memset(&normalize, 0, sizeof(normalize))
    normalize.struct_size = sizeof(normalize)
    normalize.channel_axis, normalize.max_value, normalize.mean, normalize.std = 2, 255, &mean[0], &std[0]
    cdef pyresize_fused_options steps
    memset(&steps, 0, sizeof(steps))
    steps.struct_size = sizeof(steps)
    steps.resize, steps.resized_shape, steps.pad, steps.normalize = &resize, &resized_shape[0], &crop, &normalize

    cdef pyresize_plan* plan
    cdef pyresize_error error
    if api.plan_fused(&plan, &source, &target, &steps, &error) != PYRESIZE_OK:
        raise ValueError(error.message.decode())
    cdef unsigned char[::1] scratch
    cdef int part, parts = api.part_count(plan, 4)
    try:
        scratch = bytearray(api.scratch_bytes(plan))
        for part in range(parts):
            api.run(plan, &image[0, 0, 0], &result[0, 0, 0], &scratch[0], part, parts)
    finally:
        api.free_plan(plan)
    return planes
