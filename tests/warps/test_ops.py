import pickle

import dask.array as da
import numpy as np
import onnx
import pytest
import scipy.ndimage
import scipy.stats
import torch
from onnx import helper
from PIL import Image
from torchvision import transforms as v1
from torchvision.transforms import v2

import pyresize as pr
from pyresize._base.dice import Dice
from pyresize._base.forms import Form

from ..support import assert_close, assert_same, cases, noise, pick, to_layout
from ..warp_cases import EDGES, LIKES, MODES, matrix_for, options_for

every_like = pytest.mark.parametrize("like", LIKES)
NORMALIZE = pr.Normalize((0.4, 0.5, 0.6), (0.2, 0.3, 0.4), max_value=255, to="CHW")
SHIFT = [[1, 0, 2], [0, 1, 1]]
GRID = np.zeros((4, 5, 2), np.float32)


@every_like
def test_a_stack_gives_a_result_for_each_matrix(like, rng):
    x, options = noise(rng, (3, 20, 30, 3), "uint8"), options_for(like) | {"mode": "cubic"}
    stack = np.stack([matrix_for(rng, like, (20, 30), (9, 21)) for _ in x])
    one = [[pr.warp(image, matrix, (9, 21), layout="HWC", **options) for matrix in stack] for image in x]
    assert_same(pr.warp(x[0], stack, (9, 21), layout="HWC", **options), np.stack(one[0]))
    assert_same(pr.warp(x, stack, (9, 21), layout="NHWC", **options), np.stack([one[i][i] for i in range(3)]))
    assert_same(pr.warp(x, stack[1], (9, 21), layout="NHWC", **options), np.stack([row[1] for row in one]))
    assert pr.warp(x[0], stack[:0], (9, 21), layout="HWC", **options).shape == (0, 9, 21, 3)


def test_a_kept_plan_follows_new_coordinates(rng):
    x = noise(rng, (20, 30), "uint8")
    for shift in range(3):
        points = np.stack(np.meshgrid(np.arange(9.0) + shift, np.arange(5.0)), -1)
        assert_same(pr.warp(x, [1, 0, shift, 0, 1, 0], (5, 9), like="pillow"), x[:5, shift : shift + 9])
        assert_same(pr.sample(x, points, like="opencv"), x[:5, shift : shift + 9])


def test_out_may_be_the_input_or_the_coordinates(rng):
    x, points = noise(rng, (20, 30, 2), "float32"), 20 * noise(rng, (20, 30, 2), "float32")
    expected = pr.sample(x, points, like="opencv")
    assert_same(pr.sample(copy := x.copy(), points, like="opencv", out=copy), expected)
    assert_same(pr.sample(x, points, like="opencv", out=points), expected)


@every_like
@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
def test_a_following_normalize_is_fused_and_keeps_the_bytes(like, dtype, capsys):
    for rng in cases(("fused", like, dtype), 12):
        layout, mode = pick(rng, ("HWC", "CHW")), pick(rng, MODES)
        x = to_layout(noise(rng, (20, pick(rng, (5, 45)), 3), dtype), "HWC", layout)
        rotate = pr.Rotate(25, like=like, mode=mode, fill=(1, 2, 3), layout=layout)
        normalize = NORMALIZE.replace(
            layout=layout, to=pick(rng, ("HWC", "CHW")), dtype=pick(rng, ("float16", "float32"))
        )
        pipe = pr.Pipeline([rotate, normalize])
        assert_same(pipe(x), normalize(rotate(x)))
        pr.explain(pipe, x)
        assert "temporary" not in capsys.readouterr().out


def test_alpha_keeps_hidden_colours_out_and_a_fill_as_it_is():
    x = np.zeros((8, 40, 4), np.uint8)
    x[:, ::2], x[:, 1::2] = (200, 0, 0, 255), (0, 255, 0, 0)
    y = pr.warp(x, [[1, 0, 0.5], [0, 1, 0]], (8, 80), like="opencv", inverse=True, alpha=True, fill=(0, 0, 200, 51))
    assert y[0, 0].tolist() == [199, 0, 0, 128]
    assert (y[:, 40:] == (0, 0, 200, 51)).all()


def dotted(size, point):
    """A faint blob whose centre of mass is at (x, y)."""
    rows, columns = np.indices(size) + 0.5
    return np.exp(-((columns - point[0]) ** 2 + (rows - point[1]) ** 2) / 4).astype(np.float32)


def centre_of(image):
    return np.add(scipy.ndimage.center_of_mass(image)[::-1], 0.5)


MOVES = [pr.Rotate(33, True, like=like) for like in LIKES] + [
    pr.Warp([[0.9, 0.2, 1], [-0.1, 1.1, 2], [1e-3, 0, 1]], (50, 70), like="opencv"),
    pr.Warp([[0.9, 0.2, 1], [-0.1, 1.1, 2]], like="opencv", inverse=True),
    pr.Warp([0.9, 0.2, 1, -0.1, 1.1, 2, 0, 1e-3], like="pillow"),
    pr.Warp([[0.9, 0.2, 0.1], [-0.1, 1.1, 0]], (50, 70), like="torch"),
    pr.Warp([[0.9, 0.2, 0.1], [-0.1, 1.1, 0]], (50, 70), like="torch", align_corners=True),
    pr.Warp([[0.9, 0.2, 1], [-0.1, 1.1, 2]], like="scipy", mode="cubic", edge="nearest"),
]


@pytest.mark.parametrize("op", MOVES, ids=repr)
def test_geometry_masks_boxes_and_points_follow_the_pixels(op):
    pipe, point = pr.Pipeline([pr.Pad(3, layout="HW"), op, pr.Resize(scale=(2, 2))]), (27.5, 18.5)
    image, labels = dotted((40, 60), point), np.zeros((40, 60), np.int64)
    labels[12:25, 20:35] = 7
    pixels, mask, boxes, points = pipe(image, pr.Mask(labels), pr.Boxes([[20, 12, 35, 25]]), pr.Points([point]))
    geometry, (rows, columns) = pipe.geometry(image), np.nonzero(mask)
    assert_close(points[0], centre_of(pixels), 0.05)
    assert_close(geometry.inverse(points), np.array([point]), 1e-9)
    assert_close(centre_of(mask), points[0], 0.7)
    assert_close(boxes[0], np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]), 2)
    assert_close(centre_of(geometry.restore(pixels)), np.array(point), 0.05)
    assert (geometry.restore(mask) != labels).sum() < 15


def test_restore_gives_the_fill_where_the_model_saw_nothing():
    pipe = pr.Pipeline([pr.Crop((20, 20)), pr.Rotate(45, True)])
    restored = pipe.geometry((40, 60)).restore(np.ones(pipe(np.zeros((40, 60))).shape, np.uint8), fill=9)
    assert_same(restored, pr.pad(np.ones((20, 20), np.uint8), ((10, 10), (20, 20)), fill=9))
    scores = np.broadcast_to(np.float32([0, 5, 2])[:, None, None], (3, 15, 15))
    assert_same(pipe.geometry((40, 60)).restore(scores, fill=9, argmax=True).astype(np.uint8), restored)


@every_like
def test_a_quarter_turn_only_moves_pixels(like, rng):
    x = noise(rng, (7, 10, 3), "float32")
    for turns in range(-1, 5):
        assert_same(pr.Rotate(90 * turns, True, like=like, mode="cubic", layout="HWC")(x), np.rot90(x, turns).copy())


def test_specs_with_named_sizes():
    spec = pr.Spec(("N", "H", "W", 3), "uint8")
    assert (
        pr.Rotate(10).infer(spec) == pr.Warp(SHIFT, like="pillow").infer(spec) == pr.RandomAffine(5).infer(spec) == spec
    )
    assert pr.Rotate(10, True).infer(spec).shape == ("N", None, None, 3)
    assert pr.RandomRotation(10, expand=True).infer(pr.Spec((5, 5, 3), "uint8")).shape == (None, None, 3)
    grid = pr.Spec(("N", "h", 7, 2), "float32")
    assert pr.Sample(like="opencv", dtype="float32").infer(spec, grid) == pr.Spec(("N", "h", 7, 3), "float32")


@pytest.mark.parametrize(
    "op",
    [
        *MOVES[3:],
        pr.Sample(like="torch", edge="border"),
        pr.RandomAffine(5, (0.1, 0.2), (1, 2), 3),
        pr.RandomRotation(9),
    ],
    ids=repr,
)
def test_ops_pickle_and_print_as_their_arguments(op):
    assert pickle.loads(pickle.dumps(op)) == eval(f"pr.{op!r}") == op
    assert b"pyresize.ops" not in pickle.dumps(op)


@pytest.mark.parametrize("shape", [(2, 4, 5), (2, 9)])
def test_a_graph_samples_at_a_second_input_and_has_a_gradient_for_the_first(shape, rng):
    x, points = noise(rng, (8, 9), "float64"), 8 * noise(rng, shape, "float64")
    rotate, sample = pr.Rotate(20, like="scipy"), pr.Sample(like="scipy", mode="cubic")
    graph = pr.Graph()
    turned = graph.add(rotate, graph.input("x", pr.Spec.of(x)))
    graph.output("y", graph.add(sample, turned, graph.input("points", pr.Spec.of(points))))
    [y], dy = graph.run({"x": x, "points": points}).values(), noise(rng, shape[1:], "float64")
    assert_same(y, sample(rotate(x), points))
    backwards = pickle.loads(pickle.dumps(graph.grad("y", "x")))
    [dx] = backwards.run({name: {"x": x, "points": points}.get(name, dy) for name in backwards.inputs}).values()
    assert np.vdot(dx, x) == pytest.approx(np.vdot(y, dy), rel=1e-12)
    with pytest.raises(NotImplementedError, match="only for its first input"):
        graph.grad("y", "points")


def test_a_model_with_affine_grid_and_grid_sample_is_torchs(rng):
    nodes = [
        helper.make_node("AffineGrid", ["theta", "size"], ["grid"]),
        helper.make_node("GridSample", ["x", "grid"], ["y"], mode="cubic", padding_mode="border"),
    ]
    ports = [
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in names]
        for names in (["x", "theta"], ["y"])
    ]
    size = onnx.numpy_helper.from_array(np.int64([2, 3, 4, 3]), "size")
    model = helper.make_model(
        helper.make_graph(nodes, "test", *ports, [size]), opset_imports=[helper.make_opsetid("", 20)]
    )
    x, theta = noise(rng, (2, 3, 6, 4), "float32"), noise(rng, (2, 2, 3), "float32")
    [y] = pickle.loads(pickle.dumps(pr.onnx.load(model))).run({"x": x, "theta": theta}).values()
    grid = torch.nn.functional.affine_grid(torch.from_numpy(theta), [2, 3, 4, 3], False)
    assert_close(
        y, torch.nn.functional.grid_sample(torch.from_numpy(x), grid, "bicubic", "border", False).numpy(), 1e-5
    )


@every_like
def test_dask_has_the_bytes_of_the_whole(like):
    for rng in cases(("dask", like), 6):
        x, matrix = noise(rng, (150, 170, 3), "uint8"), matrix_for(rng, like, (150, 170), (90, 120), rng.random() < 0.3)
        matrix = np.stack([matrix, matrix]) if rng.random() < 0.3 else matrix
        options = options_for(like) | {"mode": pick(rng, MODES), "edge": pick(rng, EDGES), "layout": "HWC"}
        lazy = pr.dask.warp(da.from_array(x, (60, 70, 3)), matrix, (90, 120), **options)
        assert_same(lazy.compute(scheduler="sync"), pr.warp(x, matrix, (90, 120), **options))


def test_a_part_needs_only_the_box_around_its_points():
    bound = pr.Rotate(90.5).bind(Form((1000, 1000), np.dtype("uint8")))
    (top, bottom), (left, right) = bound.needs(((0, 100), (450, 550)))
    assert 440 < top < bottom < 570
    assert 885 < left < right == 1000


@pytest.mark.parametrize("module", [v1, v2])
@pytest.mark.parametrize("mode", MODES)
def test_torchvisions_transforms_give_their_pixels_when_nothing_is_left_to_chance(module, mode):
    filters = {"interpolation": v2.InterpolationMode(mode if mode == "nearest" else f"bi{mode}")}
    for rng in cases(("torchvision", mode), 8):
        image = Image.fromarray(noise(rng, (30, 41, 3), "uint8"))
        degrees, scale, along_x, along_y = (
            rng.uniform((-180, 0.5, -20, -20), (180, 2, 20, 20)).astype(np.float32).tolist()
        )
        options = filters | {"fill": pick(rng, (0, 7, (1, 2, 3))), "center": pick(rng, (None, (4, 9)))}
        for transform in (
            module.RandomAffine((degrees,) * 2, (0, 0), (scale,) * 2, (along_x, along_x, along_y, along_y), **options),
            module.RandomRotation((degrees,) * 2, expand=options["center"] is None, **options),
        ):
            pipe = pr.presets.from_torchvision([transform])
            assert "Transform" not in repr(pipe)
            assert_same(pipe(image, seed=0), np.asarray(transform(image)))


def test_random_affine_has_torchvisions_distribution():
    arguments, form = ((-10, 50), (0.1, 0.3), (0.5, 1.5), (-5, 15, 0, 20)), Form((30, 50), np.dtype("uint8"))
    ours = [np.ravel(pr.RandomAffine(*arguments).draw(form, Dice(seed))[0].matrix) for seed in range(1000)]
    torch.manual_seed(0)
    draws = [v1.RandomAffine.get_params(*arguments, [50, 30]) for _ in ours]
    theirs = [v1.functional._get_inverse_affine_matrix([25, 15], *drawn) for drawn in draws]
    assert scipy.stats.ks_2samp(ours, theirs).pvalue.min() > 1e-3


def test_a_random_warp_is_that_of_its_seed_in_any_library(rng):
    x = noise(rng, (30, 40), "float32")
    results = [pr.RandomAffine(40, (0.1, 0.1), like=like, edge="mirror")(x, seed=3) for like in LIKES]
    assert_close(np.stack(results), np.stack([results[1]] * 4), 1e-4)
    assert not np.array_equal(pr.RandomRotation(40)(x, seed=3), pr.RandomRotation(40)(x, seed=4))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda x: pr.warp(x, SHIFT, like="tensorflow"), "like is 'tensorflow'"),
        (lambda x: pr.warp(x, [[1, 2, 0], [2, 4, 0]], like="opencv"), "singular"),
        (lambda x: pr.Warp([[1, 2, 0], [2, 4, 0]], like="opencv"), "singular"),
        (lambda x: pr.Pipeline([pr.Warp(np.zeros(6), like="pillow")]).geometry(x), "singular"),
        (lambda x: pr.warp(x, [[1, 0, np.nan], [0, 1, 0]], like="pillow"), "finite"),
        (lambda x: pr.warp(x, np.eye(2), like="opencv"), r"matrix has shape \(2, 2\)"),
        (lambda x: pr.warp(x, np.ones((3, 3)), like="torch"), "no perspective"),
        (lambda x: pr.warp(x, np.eye(3), like="scipy"), "every axis"),
        (lambda x: pr.warp(x[None], SHIFT, like="torch"), "channels first or last"),
        (lambda x: pr.warp(x, np.eye(4), like="scipy", layout="HWC"), "for 3 axes"),
        (lambda x: pr.warp(x, SHIFT, 5, like="pillow"), "size is 5"),
        (lambda x: pr.warp(x, SHIFT, (1, 5_000_000), like="pillow"), "limit"),
        (lambda x: pr.warp(x, SHIFT, like="pillow", layout="WHC"), "order D, H, W"),
        (lambda x: pr.warp(x, SHIFT, like="pillow", inverse=True), "inverse is no option"),
        (lambda x: pr.warp(x, SHIFT, like="pillow", mode="area"), "mode is 'area'"),
        (lambda x: pr.warp(x, SHIFT, like="pillow", edge="border"), "edge is 'border'"),
        (lambda x: pr.warp(x, SHIFT, like="pillow", fill=300), "does not fit uint8"),
        (lambda x: pr.warp(x, SHIFT, like="pillow", alpha=True, dtype="float32"), "alpha needs uint8"),
        (lambda x: pr.warp(x[:0], SHIFT, like="pillow"), "empty axis"),
        (lambda x: pr.warp(x.astype(np.int64), SHIFT, like="pillow"), "only mode='nearest'"),
        (lambda x: pr.warp(np.stack([x, x]), [SHIFT] * 3, like="pillow"), "a stack of 3"),
        (lambda x: pr.sample(x, GRID, like="pillow"), "no such function"),
        (lambda x: pr.sample(x, GRID[0], like="opencv"), "coordinates has shape"),
        (lambda x: pr.sample(x, GRID.astype(complex), like="opencv"), "real numbers"),
        (lambda x: pr.Rotate(np.inf), "finite"),
        (lambda x: pr.RandomAffine(-5), "degrees is -5"),
        (lambda x: pr.RandomAffine(5, (2, 0)), "fractions"),
    ],
)
def test_errors_name_the_cause(call, words):
    with pytest.raises((ValueError, TypeError), match=words):
        call(np.zeros((6, 7, 3), np.uint8))
