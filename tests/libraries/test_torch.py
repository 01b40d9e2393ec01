import numpy as np
import pytest
import torch
from torch.nn import functional

import pyresize as pr

from ..support import assert_same, cases, expect, noise, pick, resized_lengths, rounding_of, to_layout
from ..windows import draw_windows, layouts

LONGEST = {1: 2000, 2: 150, 3: 24}
LINEAR = {1: "linear", 2: "bilinear", 3: "trilinear"}


def draw_target(rng, rank, shortest=1):
    """An input's spatial shape, with a size or a scale that gives at least `shortest` samples."""
    shape, size = resized_lengths(rng, rank, LONGEST[rank], shortest)
    if rng.random() < 0.6:
        return shape, {"size": size}
    fractions = [pick(rng, (0, rng.uniform(0.05, 0.95))) for _ in shape]
    scale = [(m + part) / n for n, m, part in zip(shape, size, fractions, strict=True)]
    scale = [g if n * g >= shortest else 1.0 for n, g in zip(shape, scale, strict=True)]
    return shape, {"scale": tuple(scale)}


def expect_torch(rng, mode, rank, dtype, antialias=False, channels_last=False):
    __tracebackhide__ = True
    # At an output width of 1, torch's antialiased and uint8 kernels are wrong or raise.
    shape, target = draw_target(rng, rank, 2 if antialias or dtype == "uint8" else 1)
    x = noise(rng, (pick(rng, (1, 2)), pick(rng, (1, 2, 3, 4, 5)), *shape), dtype)
    corners = mode in ("linear", "cubic") and rng.random() < 0.3
    tensor = torch.from_numpy(x)
    if channels_last:
        tensor = tensor.clone(memory_format=torch.channels_last if rank == 2 else torch.channels_last_3d)
    expected = functional.interpolate(
        tensor.double() if mode == "area" else tensor,  # Its float32 mean of a large block is the rougher one.
        size=target.get("size"),
        scale_factor=target.get("scale"),
        mode={"linear": LINEAR[rank], "cubic": "bicubic"}.get(mode, mode),
        align_corners=corners or None,
        antialias=antialias,
    ).numpy()
    last, first = layouts(rank)
    layout = last if channels_last else first
    expect(
        to_layout(expected, first, layout),
        pr.resize,
        to_layout(x, first, layout),
        **target,
        mode=mode,
        like="torch",
        layout=layout,
        antialias=antialias,
        coordinates="align_corners" if corners else None,
        tolerance=None if "nearest" in mode or dtype == "uint8" else rounding_of(dtype),
    )


@pytest.mark.parametrize("dtype", ["uint8", "float32", "float64"])
@pytest.mark.parametrize("rank", [1, 2, 3])
@pytest.mark.parametrize("mode", ["nearest", "nearest-exact"])
def test_nearest_picks_torchs_samples(mode, rank, dtype):
    for rng in cases(("torch", mode, rank, dtype), 50):
        expect_torch(rng, mode, rank, dtype)


@pytest.mark.parametrize("rank", [2, 3])
@pytest.mark.parametrize("mode", ["nearest", "nearest-exact"])
def test_nearest_picks_torchs_samples_from_channels_last(mode, rank):
    for rng in cases(("torch channels last", mode, rank), 80):
        expect_torch(rng, mode, rank, "float32", channels_last=True)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    ("mode", "rank"), [("cubic", 2), *((mode, rank) for mode in ("linear", "area") for rank in (1, 2, 3))]
)
def test_floats(mode, rank, dtype):
    for rng in cases(("torch", mode, rank, dtype), 50):
        expect_torch(rng, mode, rank, dtype, channels_last=rank > 1 and rng.random() < 0.3)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("mode", ["linear", "cubic", "lanczos"])
def test_antialiased_floats(mode, dtype):
    for rng in cases(("torch antialias", mode, dtype), 50):
        expect_torch(rng, mode, 2, dtype, antialias=True, channels_last=rng.random() < 0.3)


@pytest.mark.parametrize(
    ("mode", "antialias"),
    [("linear", False), ("linear", True), ("cubic", False), ("cubic", True), ("lanczos", True)],
)
def test_uint8_has_torchs_bytes(mode, antialias):
    for rng in cases(("torch uint8", mode, antialias), 200):
        expect_torch(rng, mode, 2, "uint8", antialias, channels_last=rng.random() < 0.6)


@pytest.mark.parametrize("mode", ["linear", "cubic"])
def test_an_output_one_sample_wide_is_right_where_torch_is_not(rng, mode):
    x = noise(rng, (1, 2, 30, 20), "float32")
    tall = torch.from_numpy(x).mT.contiguous()
    expected = functional.interpolate(tall, (1, 11), mode="bi" + mode, antialias=True).mT.numpy()
    options = {"mode": mode, "like": "torch", "layout": "NCHW", "antialias": True}
    expect(expected, pr.resize, x, (11, 1), **options, tolerance=rounding_of("float32"))


def test_patches_are_unfold_and_fold_is_fold():
    for rng in cases("torch unfold", 300):
        windows = draw_windows(rng, 2, ["valid"])
        padding = tuple(rng.integers(0, 4, 2).tolist())
        theirs = windows.options | {"padding": padding}
        ours = windows.options | {"padding": [(p, p) for p in padding], "layout": "NCHW", "order": "unfold"}
        x = noise(rng, (2, pick(rng, (1, 3, 8)), *windows.spatial), "float32")
        columns = functional.unfold(torch.from_numpy(x), windows.kernel, **theirs).numpy()
        expect(columns, pr.patches, x, windows.kernel, **ours)
        columns = noise(rng, columns.shape, "int8").astype(np.float32)  # Whole numbers sum alike in any order.
        folded = functional.fold(torch.from_numpy(columns), windows.spatial, windows.kernel, **theirs).numpy()
        expect(folded, pr.fold, columns, windows.spatial, kernel=windows.kernel, **ours, tolerance=0)


@pytest.mark.parametrize("memory_format", [torch.contiguous_format, torch.channels_last])
def test_every_function_takes_tensors_and_returns_arrays(rng, memory_format):
    x = noise(rng, (2, 3, 9, 11), "float32")
    tensor = torch.from_numpy(x).clone(memory_format=memory_format)
    for call in (
        lambda x: pr.resize(x, (5, 20), like="torch", layout="NCHW"),
        lambda x: pr.pad(x, 2, "wrap", layout="NCHW"),
        lambda x: pr.patches(x, 3, layout="NCHW"),
        lambda x: pr.normalize(x, 0.5, 0.25, max_value=1, layout="NCHW"),
    ):
        assert type(call(tensor)) is np.ndarray
        assert_same(call(tensor), call(x))
