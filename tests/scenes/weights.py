"""Slow float64 versions of nodata and mode="label", from the weights of a plain resize."""

import numpy as np

import pyresize as pr


def matrix(source, size, **options):
    """Row d holds the weights of output d."""
    return pr.resize(np.eye(source), size, axes=0, clip=False, **options)


def summed(x, size, modes, **options):
    """Along the first axes."""
    x = x.astype(np.float64)
    for axis, (length, mode) in enumerate(zip(size, modes, strict=True)):
        x = np.moveaxis(np.tensordot(matrix(x.shape[axis], length, mode=mode, **options), x, (1, axis)), 0, axis)
    return x


def voted(labels, size, nodata=None, **options):
    classes = np.array([label for label in np.unique(labels) if label != nodata], labels.dtype)
    if not len(classes):
        return np.full((*size, *labels.shape[len(size) :]), nodata, labels.dtype)
    scores = summed(labels[..., None] == classes, size, ["linear"] * len(size), **options)
    most = scores.max(-1, keepdims=True)
    winners = classes[(scores >= most * (1 - 1e-9)).argmax(-1)]
    return winners if nodata is None else np.where(most[..., 0] > 1e-12, winners, labels.dtype.type(nodata))


def blobs(rng, shape, classes, dtype="uint8", coarseness=5):
    """Labels in patches, as real ones are."""
    coarse = rng.integers(0, classes, [n // coarseness + 1 for n in shape]).astype(dtype)
    return pr.resize(coarse, shape, mode="nearest", axes=range(len(shape)))
