import cv2
import numpy as np
import pytest
import scipy.ndimage
import torch
import torch.nn.functional as F
from PIL import Image

import pyresize as pr

from ..libraries.test_opencv import without_ipp  # noqa: F401
from ..support import FLOAT32_SUMS, FLOAT64_SUMS, ON_ARM, assert_close, assert_same, cases, expect, length, noise, pick
from ..warp_cases import MODES, matrix_for, pixel_matrix

every_mode = pytest.mark.parametrize("mode", MODES)
of_x86_builds = pytest.mark.skipif(
    ON_ARM, reason="the library's Arm build fuses other operations, so it picks other ties"
)
PILLOW_FILTERS = dict(zip(MODES, (Image.NEAREST, Image.BILINEAR, Image.BICUBIC), strict=True))
OPENCV_FLAGS = dict(zip(MODES, (cv2.INTER_NEAREST, cv2.INTER_LINEAR, cv2.INTER_CUBIC), strict=True))
OPENCV_EDGES = {
    name: getattr(cv2, f"BORDER_{name.upper()}") for name in ("constant", "replicate", "reflect", "reflect_101", "wrap")
}
SCIPY_EDGES = ("constant", "nearest", "mirror", "reflect", "wrap", "grid-constant", "grid-wrap", "grid-mirror")


def two_sizes(rng, rank=2, longest=90):
    return [(*[length(rng, longest if rank == 2 else 8) for _ in range(rank - 1)], length(rng, longest)) for _ in "ab"]


def pil_image(rng, size):
    dtype, channels = pick(
        rng, [("uint8", (n,)) for n in (2, 3, 3, 4)] + [(each, ()) for each in ("uint8", "float32", "int32")]
    )
    values = noise(rng, (*size, *channels), dtype)
    fill = noise(rng, channels, dtype).tolist()
    return Image.fromarray(values >> 3 if dtype == "int32" else values), tuple(fill) if channels else fill


@of_x86_builds
@every_mode
def test_pillows_transform(mode):
    for rng in cases(("transform", mode), 150):
        sizes, size = two_sizes(rng)
        (image, fill), numbers = (
            pil_image(rng, sizes),
            matrix_for(rng, "pillow", sizes, size, rng.random() < 0.3).ravel()[:8],
        )
        method = Image.AFFINE if len(numbers) == 6 else Image.PERSPECTIVE
        expected = image.transform(size[::-1], method, numbers.tolist(), PILLOW_FILTERS[mode], fillcolor=fill)
        expect(np.asarray(expected), pr.warp, image, numbers.tolist(), size, like="pillow", mode=mode, fill=fill)


@of_x86_builds
@every_mode
def test_pillows_rotate(mode):
    for rng in cases(("rotate", mode), 150):
        image, fill = pil_image(rng, (side := length(rng, 60), pick(rng, (side, length(rng, 60)))))
        degrees = pick(rng, (rng.uniform(-400, 400), 15 * int(rng.integers(-30, 30)), 90 * int(rng.integers(-5, 6))))
        options = {
            name: tuple(rng.integers(-3, 20, 2).tolist()) for name in ("center", "translate") if rng.random() < 0.2
        }
        options["expand"] = rng.random() < 0.5
        expected = image.rotate(degrees, PILLOW_FILTERS[mode], fillcolor=fill, **options)
        expect(np.asarray(expected), pr.Rotate(degrees, mode=mode, fill=fill, **options).__call__, image)


def test_a_palette_image_keeps_its_indexes_in_nearest_and_shows_its_colours_otherwise(rng):
    image = Image.fromarray(noise(rng, (20, 30, 3), "uint8")).quantize(16)
    assert_same(pr.Rotate(20, mode="nearest")(image), np.asarray(image.rotate(20)))
    assert_same(pr.Rotate(20)(image), pr.Rotate(20)(image.convert("RGB")))


def opencv_case(rng, mode, dtypes=("uint8", "uint8", "uint16", "float32"), channels=(1, 3, 4)):
    sizes, size = two_sizes(rng)
    x = noise(rng, (*sizes, pick(rng, channels)), pick(rng, dtypes))
    edge, fill = pick(rng, ["constant", *OPENCV_EDGES]), noise(rng, x.shape[-1:], x.dtype).tolist()
    ours = {"like": "opencv", "mode": mode, "edge": edge, "fill": fill}
    # In float32 cubic, OpenCV gives the fill or its weighted sum, depending on its neighbours.
    ours["tolerance"] = 3e-7 if (mode, edge, x.dtype) == ("cubic", "constant", np.float32) else None
    return x, size, ours, {"borderMode": OPENCV_EDGES[edge], "borderValue": fill}


@of_x86_builds
@every_mode
def test_opencvs_warps(mode):
    for rng in cases(("opencv", mode), 200):
        x, size, ours, theirs = opencv_case(rng, mode)
        matrix, inverse = matrix_for(rng, "opencv", x.shape[:2], size, rng.random() < 0.3), rng.random() < 0.5
        if abs(np.linalg.det(matrix[:, : len(matrix)])) < 1e-3:
            inverse = True
        function = cv2.warpAffine if len(matrix) == 2 else cv2.warpPerspective
        expected = function(x, matrix, size[::-1], flags=OPENCV_FLAGS[mode] | cv2.WARP_INVERSE_MAP * inverse, **theirs)
        expect(expected.reshape(*size, -1), pr.warp, x, matrix, size, inverse=inverse, **ours)


@of_x86_builds
@every_mode
def test_opencvs_remap(mode):
    for rng in cases(("remap", mode), 60):
        x, size, ours, theirs = opencv_case(rng, mode)
        points = np.round(rng.uniform(-0.5, 1.5, (*size, 2)) * x.shape[1::-1], pick(rng, (1, 5))).astype(np.float32)
        expected = cv2.remap(x, points, None, OPENCV_FLAGS[mode], **theirs)
        expect(expected.reshape(*size, -1), pr.sample, x, points, **ours)


@every_mode
def test_what_opencv_does_in_fixed_point_follows_its_float_kernel(mode, rng):
    x, matrix = noise(rng, (30, 40, 5), "int16"), matrix_for(rng, "opencv", (30, 40), (30, 40))
    planes = [pr.warp(x[..., i].astype(np.float32), matrix, like="opencv", mode=mode) for i in range(5)]
    expected = np.rint(np.stack(planes, -1)).clip(-32768, 32767).astype(np.int16)
    expect(expected, pr.warp, x, matrix, like="opencv", mode=mode, layout="HWC")


@of_x86_builds
@every_mode
def test_torch(mode):
    for rng in cases(("torch", mode), 80):
        sizes, size = two_sizes(rng, 2 if mode == "cubic" else pick(rng, (2, 3)), 50)
        x = noise(rng, (2, pick(rng, (1, 3, 6)), *sizes), pick(rng, ("float32", "float64")))
        theta = np.stack([matrix_for(rng, "torch", sizes, size) for _ in x]).astype(x.dtype)
        edge, corners = pick(rng, ("zeros", "border", "reflection")), min(size) > 1 and rng.random() < 0.5
        grid = F.affine_grid(torch.from_numpy(theta), [2, 1, *size], corners)
        expected = F.grid_sample(
            torch.from_numpy(x), grid, mode if mode == "nearest" else f"bi{mode}", edge, corners
        ).numpy()
        options = {
            "like": "torch",
            "mode": mode,
            "edge": edge,
            "align_corners": corners,
            "layout": "NC" + "DHW"[-len(size) :],
        }
        sums = FLOAT32_SUMS if x.dtype == np.float32 else FLOAT64_SUMS
        expect(expected, pr.sample, x, grid, tolerance=sums if mode == "cubic" else None, **options)
        # torch's grid is a BLAS product, which may round another way, and so pick another sample at a tie.
        close = np.abs(pr.warp(x, theta, size, **options) - expected) <= 20 * sums
        assert close.all() or (mode == "nearest" and is_tie(grid.numpy(), sizes, corners)[(~close).any(1)].all())


def is_tie(grid, sizes, corners):
    pixels = (grid + 1) * (np.array(sizes[::-1]) - corners) / 2 - 0.5 * (not corners)
    return (np.abs(pixels % 1 - 0.5) < 1e-4).any(-1)


def test_torchs_gradient_and_its_own_layout(rng):
    x, grid = (
        torch.rand(2, 3, 9, 11, dtype=torch.float64, requires_grad=True),
        3 * torch.rand(2, 5, 7, 2).double() - 1.5,
    )
    dy = torch.rand(2, 3, 5, 7).double()
    y = F.grid_sample(x, grid, "bicubic", "reflection", False)
    op = pr.Sample(like="torch", mode="bicubic", edge="reflection")
    spec = pr.Spec(x.shape, "float64")
    assert_close(op(x.detach(), grid), y.detach().numpy(), FLOAT64_SUMS)
    assert_close(op.op_for(spec, grid).grad(spec)(dy), torch.autograd.grad(y, x, dy)[0].numpy(), FLOAT64_SUMS)


def scipy_case(rng, mode):
    sizes, size = two_sizes(rng, pick(rng, (2, 3)), 60)
    x = noise(rng, sizes, pick(rng, ("uint8", "int16", "int32", "float32", "float64")))
    edge, fill, prefilter = pick(rng, SCIPY_EDGES), noise(rng, (), x.dtype).item(), rng.random() < 0.8
    ours = {"like": "scipy", "mode": mode, "edge": edge, "fill": fill, "prefilter": prefilter}
    if mode == "cubic":
        ours["tolerance"] = {"float32": FLOAT32_SUMS, "float64": FLOAT64_SUMS}.get(x.dtype.name, 1)
    elif (mode, edge, x.dtype) == ("linear", "grid-constant", np.float64):
        ours["tolerance"] = 1e-15  # far outside we give the fill, and SciPy its weighted sum
    return x, size, ours, {"order": (0, 1, 3)[MODES.index(mode)], "mode": edge, "cval": fill, "prefilter": prefilter}


@of_x86_builds
@every_mode
def test_scipys_affine_transform(mode):
    for rng in cases(("scipy", mode), 150):
        x, size, ours, theirs = scipy_case(rng, mode)
        matrix = pixel_matrix(rng, x.shape, size)
        expect(scipy.ndimage.affine_transform(x, matrix, output_shape=size, **theirs), pr.warp, x, matrix, size, **ours)


@of_x86_builds
@every_mode
def test_scipys_map_coordinates_with_points_of_any_shape(mode):
    for rng in cases(("map_coordinates", mode), 80):
        x, _, ours, theirs = scipy_case(rng, mode)
        shape = [length(rng, 12) for _ in range(rng.integers(1, 5))]
        points = np.round([rng.uniform(-2 * n, 3 * n, shape) for n in x.shape], pick(rng, (0, 1, 9)))
        points = points.astype(pick(rng, ("float32", "float64", "int64")))
        expect(scipy.ndimage.map_coordinates(x, points, **theirs), pr.sample, x, points, **ours)


@pytest.mark.parametrize("size", [(60, 90), (900, 700)])
def test_an_image_that_pillow_keeps_in_several_blocks(size, rng):
    x = np.tile(noise(rng, (350, 300, 3), "uint8"), (10, 5, 1))
    image, points = Image.fromarray(x), 1500 * noise(rng, (*size, 2), "float32") + np.float32([0, 2000])
    assert_same(pr.sample(image, points, like="opencv"), pr.sample(x, points, like="opencv"))
    for slope in (0.01, 5):
        matrix = [1, 0.1, 5, slope, 2, 2700 - slope * size[1] / 2]
        assert_same(pr.warp(image, matrix, size, like="pillow"), pr.warp(x, matrix, size, like="pillow"))
