"""Normalise an HWC image into CHW planes, in parts that could each go to a thread."""
from libc.string cimport memset

from pyresize.c_api cimport *

import numpy as np

cdef const pyresize_api* api = pyresize_import()


def to_planes(const unsigned char[:, :, :] image, const float[::1] mean, const float[::1] std):
    if not image.shape[2] == mean.shape[0] == std.shape[0]:
        raise ValueError("mean and std need one entry for each channel")
    planes = np.empty((image.shape[2], image.shape[0], image.shape[1]), np.float32)
    cdef float[:, :, :] result = planes.transpose(1, 2, 0)  # the strides make the change of layout
    cdef pyresize_layout source = pyresize_layout(
        sizeof(pyresize_layout), PYRESIZE_UINT8, 3, 0, &image.shape[0], &image.strides[0]
    )
    cdef pyresize_layout target = pyresize_layout(
        sizeof(pyresize_layout), PYRESIZE_FLOAT32, 3, 0, &result.shape[0], &result.strides[0]
    )
    cdef pyresize_normalize_options options
    memset(&options, 0, sizeof(options))
    options.struct_size = sizeof(options)
    options.channel_axis, options.max_value, options.mean, options.std = 2, 255, &mean[0], &std[0]

    cdef pyresize_plan* plan
    cdef pyresize_error error
    if api.plan_normalize(&plan, &source, &target, &options, &error) != PYRESIZE_OK:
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
