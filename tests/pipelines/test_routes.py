"""Random chains of every op give the same bytes by every route."""

import functools

import dask.array as da
import numpy as np
import pytest

import pyresize as pr
import pyresize.dask
from pyresize._base.forms import Form
from pyresize._base.regions import index_of
from pyresize.ops.chain import Chain

from .. import draw_ops
from ..memory import VIEWS
from ..support import CONVENTIONS, PAD_MODES, assert_same, cases, length, noise, pick


def draw_chain(rng, x):
    """The ops, and their result one by one."""
    ops, layout = [], "HWC"
    for _ in range(rng.integers(1, 6)):
        draw = pick(rng, (draw_ops.resize, draw_ops.resize, draw_ops.pad, draw_ops.crop, draw_ops.normalize, None))
        plain = (pr.Identity(), pr.Flip("H", layout=layout), pr.Flip(layout=layout))
        ops.append(draw(rng, layout, x.shape) if draw else pick(rng, plain))
        x, layout = ops[-1](x), getattr(ops[-1], "to", layout)
        if x.size > 200_000:
            break
    if rng.random() < 0.2:
        ops.append(draw_ops.patches(rng, layout, x.shape).replace(padding="same"))
        x = ops[-1](x)
    return ops, x


def draw_image(rng):
    x = noise(
        rng, (1, length(rng, 40), length(rng, 40), pick(rng, (1, 3, 3, 4, 6))), pick(rng, ("u1", "u1", "u2", "f4"))
    )
    return pick(rng, list(VIEWS.values()))(x)[0]


def test_fused_one_by_one_batch_stream_and_graph_agree():
    for rng in cases("routes", 300):
        x = draw_image(rng)
        ops, expected = draw_chain(rng, x)
        pipeline, context = pr.Pipeline(ops), repr(ops)
        assert_same(pipeline(x), expected, context)
        assert_same(pipeline.batch([x, x], threads=2)[1], expected, context)
        assert_same(next(iter(pipeline.stream([x], threads=1)))[0], expected, context)
        graph = pipeline.to_graph(pr.Spec(("h", "w", x.shape[2]), x.dtype))
        assert_same(graph.run({"image": x})["output"], expected, context)
        assert pr.Pipeline(ops, spec=pr.Spec.of(x)).outputs["output"] == pr.Spec.of(expected), context


def test_any_region_of_any_chain_is_that_of_the_whole():
    for rng in cases("regions", 400):
        x = draw_image(rng)
        ops, expected = draw_chain(rng, x)
        region = tuple(tuple(sorted(map(int, rng.choice(size + 1, 2, replace=False)))) for size in expected.shape)
        needs, bound = Chain(ops).bind(Form(x.shape, x.dtype)).part(region)
        source, got = x[index_of(needs)], np.empty(bound.result.shape, bound.result.dtype)
        bound.plan(source, got).run(source, got, 1)
        assert_same(got, expected[index_of(region)].copy(), f"{ops} {region}")


def test_a_long_region_of_a_signal_is_that_of_the_whole():
    for rng in cases("long regions", 60):
        (like, mode), x = pick(rng, CONVENTIONS), noise(rng, (length(rng, 200_000, 20),), pick(rng, ("u1", "f4")))
        op = pr.Resize(100_000, mode=mode, like=like)
        bound, expected = op.bind(Form(x.shape, x.dtype)), op(x)
        for _ in range(2):
            region = ((int(rng.integers(10_000)), len(expected) - int(rng.integers(10_000))),)
            needs, bound = bound.part(region)
            x, expected = x[index_of(needs)], expected[index_of(region)]
            assert_same(op.run_once(bound, x, None, 1), expected, f"{op} {region}")


@pytest.mark.parametrize("mode", PAD_MODES)
def test_dask_pads_any_chunking_as_the_whole(mode):
    for rng in cases(("dask pad", mode), 10):
        x, widths = noise(rng, (length(rng, 20, 3), length(rng, 20, 3), 2), "int16"), rng.integers(-1, 25, (2, 2))
        lazy = pr.dask.pad(da.from_array(x, tuple(rng.integers(1, 12, 3))), widths, mode, fill=(1, 2), layout="HWC")
        assert_same(lazy.compute(scheduler="synchronous"), pr.pad(x, widths, mode, fill=(1, 2), layout="HWC"))


def test_a_crop_after_a_resize_of_a_region(rng):
    x, ops = (
        noise(rng, (16, 16), "f4"),
        [pr.Resize((8, 8), layout="HW", coordinates="tf_crop_and_resize"), pr.Crop((4, 4))],
    )
    assert_same(pr.Pipeline(ops)(x), ops[1](ops[0](x)))


def test_a_symbolic_size_has_the_value_that_the_op_gives():
    op = pr.Resize(scale=5e-05, like="opencv")
    graph = pr.Graph()
    graph.output("y", graph.add(op, graph.input("x", pr.Spec(("T",), "float32"))))
    for count in (35000, 30000, 50000, 49999):
        x = np.zeros(count, np.float32)
        assert graph.run({"x": x})["y"].shape == op(x).shape == (round(count * 5e-05),)


def test_crops_and_later_images_of_other_sizes_give_what_each_op_gives():
    for rng in cases("other sizes", 150):
        frame, (like, mode) = noise(rng, (50, 60, pick(rng, (1, 3, 4))), "u1"), pick(rng, CONVENTIONS)
        size = tuple(rng.integers(1, 30, 2).tolist())
        resize = pr.Resize(size, like=like, mode=mode, **pick(rng, ({}, {"axes": (1, 0)}, {"layout": "HWC"})))
        others = [pr.Flip(), pr.Crop((9, 7), fill=3), pr.Normalize(0.5, 2, to="CHW")]
        ops = [*pick(rng, ([], [pr.presets.ToRGB()], [pr.Flip()])), resize, *[op for op in others if rng.integers(2)]]
        corners = rng.integers(0, 20, (4, 2))
        boxes = np.hstack([corners, corners + pick(rng, (rng.integers(1, 30, (4, 2)), size[::-1]))])
        parts = [frame[top:bottom, left:right] for left, top, right, bottom in boxes]
        expected = np.stack([functools.reduce(lambda x, op: op(x), ops, part) for part in parts])
        assert_same(pr.Pipeline(ops).crops(frame, boxes, threads=2), expected, repr(ops))
        assert_same(pr.Pipeline(ops).batch(parts), expected, repr(ops))
