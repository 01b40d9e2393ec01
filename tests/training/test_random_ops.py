import collections
import pickle

import numpy as np
import pytest
import torch
from scipy import stats
from torchvision.transforms import v2

import pyresize as pr

from ..support import assert_same, cases, noise, pick

TRAIN = pr.presets.imagenet_train(12)
OPS = [
    pr.RandomResizedCrop((9, 7), scale=(0.3, 0.9), mode="cubic", like="opencv"),
    pr.RandomCrop((25, 8), padding=2, fill=(1, 2, 3), pad_if_needed=True),
    pr.RandomCrop((9, 9), padding=3, mode="reflect"),
    pr.RandomFlip(0.7, "H"),
]
DRAWS = 2000
# The seeds are fixed, so this never fails by chance. A ratio drawn uniformly, not log-uniformly, is far below it.
LEAST_P = 1e-3


def crops_of(op, shape):
    pipeline = pr.Pipeline([op])
    drawn = [pipeline.draw(shape, seed=1, index=index).stages for index in range(DRAWS)]
    return np.array([[*op.offset, *op.size] for ops in drawn for op in ops if isinstance(op, pr.Crop)])


@pytest.mark.parametrize(
    ("shape", "options"),
    [((375, 500), {}), ((40, 400), {}), ((300, 200), {"scale": (0.5, 1.2), "ratio": (0.3, 4)})],
)
def test_random_resized_crop_has_torchvisions_distribution(shape, options):
    torch.manual_seed(0)
    transform, image = v2.RandomResizedCrop(8, **options), torch.zeros(1, *shape)
    theirs = np.array([list(transform.make_params([image]).values()) for _ in range(DRAWS)])
    ours = crops_of(pr.RandomResizedCrop((8, 8), **options), (*shape, 3))

    def measures(top, left, height, width):
        return top, left, height, width, height * width, width / height, top + height, left + width

    for mine, other in zip(measures(*ours.T), measures(*theirs.T), strict=True):
        assert stats.ks_2samp(mine, other, method="asymp").pvalue > LEAST_P


def test_random_crop_is_uniform_over_every_offset():
    counts = collections.Counter(map(tuple, crops_of(pr.RandomCrop((8, 9), padding=1), (9, 9, 3))[:, :2]))
    assert sorted(counts) == [(top, left) for top in range(4) for left in range(3)]
    assert stats.chisquare(list(counts.values())).pvalue > LEAST_P


def test_flips_have_their_probability_and_are_independent():
    pipeline, x = pr.Pipeline([pr.RandomFlip(0.3), pr.RandomFlip(axis="H")]), np.arange(4).reshape(2, 2)
    counts = np.bincount(pipeline.batch([x] * DRAWS, seed=5)[:, 0, 0])
    assert stats.chisquare(counts, np.array([0.35, 0.15, 0.35, 0.15]) * DRAWS).pvalue > LEAST_P


@pytest.mark.parametrize("op", OPS, ids=repr)
def test_a_random_op_is_a_value_with_a_known_result(rng, op):
    x = noise(rng, (20, 30, 3), "uint8")
    assert pickle.loads(pickle.dumps(op)) == op == eval(repr(op), {name: getattr(pr, name) for name in pr.__all__})
    assert b"pyresize." not in pickle.dumps(op, 0)
    assert op.infer(pr.Spec.of(x)) == pr.Spec.of(op(x))
    assert op.infer(pr.Spec(("h", "w", 3), "uint8")).evaluate(h=20, w=30) == pr.Spec.of(op(x))
    assert_same(op(x, seed=4), pr.Pipeline([op])(x, seed=4))
    assert len({op(x).tobytes() for _ in range(60)}) > 1


def test_a_draw_is_a_plain_pipeline_with_the_same_bytes():
    pipeline = pr.Pipeline([*OPS, pr.Normalize(0.5, 0.2, to="CHW"), pr.RandomCrop((4, 4)), pr.RandomFlip()])
    for seed, rng in enumerate(cases("draws", 60)):
        x = noise(rng, (*rng.integers(9, 50, 2), 3), "uint8")
        result, plain = pipeline(x, seed=seed), pipeline.draw(x.shape, seed=seed)
        assert_same(plain(x), result)
        assert_same(plain.to_graph(pr.Spec.of(x)).run({"image": x})["output"], result)
        assert np.array_equal(plain.geometry(x.shape).matrix, pipeline.geometry(x.shape, seed=seed).matrix)
    with pytest.raises(ValueError, match="give seed"):
        pipeline.geometry(x.shape)


def test_a_draw_has_a_gradient(rng):
    x, pipeline = rng.random((3, 20, 30)), pr.Pipeline([pr.RandomResizedCrop((8, 8), layout="CHW"), pr.RandomFlip(1)])
    graph, dy = pipeline.draw(x.shape, seed=2).to_graph(pr.Spec.of(x)), rng.random((3, 8, 8))
    dx = graph.grad("output").run({"image": x, "d_output": dy})["image"]
    assert np.vdot(x, dx) == pytest.approx(np.vdot(pipeline(x, seed=2), dy), rel=1e-12)


@pytest.fixture
def images(rng):
    return [noise(rng, (*rng.integers(20, 60, 2), 3), "uint8") for _ in range(13)]


def test_an_items_draw_depends_on_seed_epoch_and_index_alone(images):
    batch = TRAIN.batch(images, seed=7, threads=1)
    assert_same(batch[0], TRAIN(images[0], seed=7))
    assert_same(batch[9], TRAIN.draw(images[9].shape, seed=7, index=9)(images[9]))
    for threads, size in [(2, 5), (5, 2)]:
        assert_same(TRAIN.batch(images, seed=7, threads=threads), batch)
        stream = TRAIN.stream(images, size, seed=7, threads=threads)
        assert_same(np.concatenate(list(stream)), batch)
        assert_same(np.concatenate(list(stream)), TRAIN.batch(images, seed=7, epoch=1))
    others = [TRAIN.batch(images, **options) for options in ({"seed": 8}, {"seed": 7, "epoch": 1}, {}, {})]
    assert len({each.tobytes() for each in [batch, *others]}) == 5


def test_each_epoch_has_an_order_of_its_own(images):
    items = list(zip(images, range(13), strict=True))
    stream, orders = TRAIN.stream(items, 4, seed=7, shuffle=True), []
    for epoch in range(3):
        pixels, order = map(np.concatenate, zip(*stream, strict=True))
        assert sorted(order) == list(range(13))
        assert_same(pixels, TRAIN.batch(images, seed=7, epoch=epoch)[order])
        orders.append(tuple(order))
    assert len(set(orders)) == 3
    [(_, resumed)] = TRAIN.stream(items, 13, seed=7, shuffle=True, epoch=2)
    assert tuple(resumed) == orders[2]
    with pytest.raises(TypeError, match="shuffle needs"):
        TRAIN.stream(iter(items), shuffle=True)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pr.RandomResizedCrop(224), "size"),
        (lambda: pr.RandomResizedCrop((2, 2), scale=(1, 0.5)), "scale"),
        (lambda: pr.RandomResizedCrop((2, 2), ratio=(0, 1)), "ratio"),
        (lambda: pr.RandomFlip(1.5), "p is"),
        (lambda: pr.RandomFlip(axis="X"), "axis"),
        (lambda: pr.RandomFlip(0)(np.zeros((3, 9, 9))), "layout"),
        (lambda: pr.RandomCrop((2, 2), padding=((1, 1),) * 3), "padding"),
        (lambda: pr.RandomCrop((5, 5))(np.zeros((4, 9))), "pad_if_needed"),
        (lambda: TRAIN(np.zeros((9, 9), "u1"), seed=-1), "seed"),
        (lambda: TRAIN.batch([np.zeros((9, 9), "u1")], on_error="ignore"), "on_error"),
    ],
)
def test_a_bad_argument_is_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_a_pipeline_that_has_seen_other_images_gives_what_its_draw_gives():
    for rng in cases("drawn again", 150):
        size, fill = rng.integers(1, 20, 2), pick(rng, (0, 7, (1, 2, 3)))
        padding = {"padding": rng.integers(-1, 5, (2, 2)), "mode": pick(rng, ("constant", "constant", "edge"))}
        choices = [
            pr.RandomResizedCrop(size, like=pick(rng, ("pillow", "opencv", "torch"))),
            pr.RandomCrop(size, pad_if_needed=True, fill=fill, **padding),
            pr.RandomFlip(axis=pick(rng, "HW")),
            pr.Resize(pr.Shortest(12)),
            pr.Pad(2, fill=fill),
            pr.Normalize(0, 1, max_value=1, to="CHW"),
        ]
        pipeline = pr.Pipeline([choices[index] for index in rng.permutation(6)[: rng.integers(1, 5)]])
        for seed in range(4):
            x = noise(rng, (*rng.integers(5, 30, 2), 3), "u1")
            try:
                expected = pipeline.draw(x, seed=seed)(x)
            except ValueError:  # nothing is left to extend
                continue
            assert_same(pipeline(x, seed=seed), expected, repr(pipeline))


def test_a_fill_that_does_not_fit_is_refused_though_no_padding_is_needed():
    with pytest.raises(ValueError, match="fill is 300"):
        pr.RandomCrop((4, 4), pad_if_needed=True, fill=300)(np.zeros((9, 9), np.uint8))


def test_huge_angles_are_drawn_or_refused():
    assert pr.RandomAffine(1e300, shear=1e300)(np.zeros((9, 9), np.uint8), seed=0).shape == (9, 9)
    with pytest.raises(ValueError, match="random affine: degrees"):
        pr.RandomAffine(1e308)
