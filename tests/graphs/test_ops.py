import copy
import pickle

import numpy as np
import pytest

import pyresize as pr

from .. import draw_ops
from ..support import OPAQUE, assert_same, cases, noise, pick

SPEC = pr.Spec((2, 9, 8, 3), "float32")
OPS = [
    pr.Resize((5, 6), mode="cubic", like="opencv"),
    pr.Resize(pr.Shortest(4)),
    pr.Pad(((1, 2), (0, -1)), "reflect", layout="NHWC"),
    pr.Crop((4, 12), fill=(1, 2, 3)),
    pr.Patches(3, 2, padding="same"),
    pr.Normalize((0.1, 0.2, 0.3), 0.5, max_value=1, to="NCHW"),
    pr.Identity(),
    pr.IdentityLoss("sum"),
    pr.Add(),
]
every_op = pytest.mark.parametrize("op", OPS, ids=repr)


@every_op
def test_an_op_is_a_value(op):
    with pytest.raises(AttributeError, match="immutable"):
        op.mode = "nearest"
    for twin in (pickle.loads(pickle.dumps(op)), copy.deepcopy(op), op.replace(), eval(repr(op), vars(pr).copy())):
        assert twin == op
        assert hash(twin) == hash(op)
    assert OPS.count(op) == 1


@every_op
def test_a_gradient_survives_pickling(op):
    assert pickle.loads(pickle.dumps(op.grad(SPEC))) == op.grad(SPEC)


@every_op
def test_a_pickle_names_only_public_classes(op):
    assert b"pyresize." not in pickle.dumps(op, 0)


@every_op
def test_infer_says_what_a_call_gives(rng, op):
    assert op.infer(SPEC) == pr.Spec.of(op(noise(rng, SPEC.shape, SPEC.dtype)))


def test_replace_checks_again_and_suggests_a_spelling():
    assert pr.Resize((2, 2)).replace(mode="cubic") == pr.Resize((2, 2), mode="bicubic")
    with pytest.raises(ValueError, match=r"mode is 'cubik'.*'linear'.*did you mean 'cubic'"):
        pr.Resize((2, 2)).replace(mode="cubik")
    with pytest.raises(ValueError, match=r"reduction is 'Mean'.*did you mean 'mean'"):
        pr.IdentityLoss("Mean")


def test_names_carry_through_as_expressions():
    spec = pr.Patches(3, 2, padding="same", layout="NWC").infer(pr.Spec((None, "T", 4), "float32"))
    assert spec.shape == (None, "ceil(T/2)", 3, 4)
    assert spec.evaluate(T=7).shape == (None, 4, 3, 4)


def test_an_expression_evaluates_to_what_the_numbers_give():
    for rng in cases("expressions", 300):
        shape = (2, *rng.integers(8, 40, 2).tolist(), 3)
        named, known = pr.Spec(("n", "h", "w", 3), "float32"), pr.Spec(shape, "float32")
        for draw in (pick(rng, (draw_ops.resize, draw_ops.pad, draw_ops.crop)), draw_ops.patches):
            op = draw(rng, "NHWC", known.shape)
            named, known = op.infer(named), op.infer(known)
        assert named.evaluate(n=2, h=shape[1], w=shape[2]) == known


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        (pr.Resize((9, 8)), True),
        (pr.Resize(scale=1.05, like="onnx", layout="NHWC"), False),
        (pr.Resize((9, 8), dtype="float64"), False),
        (pr.Resize((9, 8), box=((0, 8), (0, 8))), False),
        (pr.Pad(0), True),
        (pr.Pad((1, -1), axes=1), False),
        (pr.Crop((9, 8)), True),
        (pr.Normalize(0, 1, max_value=1), True),
        (pr.Normalize(0, 1, max_value=2), False),
        (pr.IdentityLoss("none"), True),
        (pr.IdentityLoss("sum"), False),
    ],
    ids=repr,
)
def test_is_identity_holds_only_where_nothing_changes(rng, op, expected):
    x = noise(rng, SPEC.shape, SPEC.dtype)
    assert op.is_identity(SPEC) == expected == (op(x).dtype == x.dtype and np.array_equal(op(x), x))


@pytest.mark.parametrize("dtype", [*OPAQUE, "object", "U2", "float16"])
def test_identity_takes_every_dtype(dtype):
    x = np.arange(6).astype("u1").astype(dtype)
    assert pr.Identity()(x).tolist() == x.tolist()
    assert not np.shares_memory(pr.Identity()(x), x)
    assert pr.Identity(inplace=True)(x) is x


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_a_loss_stays_accurate_on_large_inputs(dtype):
    x = np.full((4000, 5000), 0.001, dtype).T[::-1]
    value = float(x[0, 0])
    assert_same(pr.IdentityLoss("mean")(x), np.array(value, dtype))
    assert_same(pr.IdentityLoss("sum")(x), np.array(value * x.size, dtype))


def test_a_loss_of_a_scalar_is_an_identity():
    assert pr.IdentityLoss("mean").is_identity(pr.Spec((), "float32"))
    assert_same(pr.IdentityLoss("sum")(np.array(3, "i8")), np.array(3, "i8"))


@pytest.mark.parametrize("reduction", ["sum", "mean"])
def test_unequal_shards_add_up_to_the_whole_loss_and_gradient(rng, reduction):
    loss, x = pr.IdentityLoss(reduction), rng.random((10, 4))
    shards = np.split(x, [1, 4])
    pairs = list(zip(loss.shard_factors(shards), shards, strict=True))
    assert sum(factor * loss(shard) for factor, shard in pairs) == pytest.approx(loss(x), rel=1e-14)
    gradients = [loss.grad(pr.Spec.of(shard))(np.array(factor)) for factor, shard in pairs]
    np.testing.assert_allclose(np.concatenate(gradients), loss.grad(pr.Spec.of(x))(np.array(1.0)), rtol=1e-14)
