import numpy as np
import pytest
import torch
import torch.nn.functional as F

import pyresize as pr

from .. import draw_ops
from ..support import CONVENTIONS, assert_same, cases, length, on_all_targets, pick


def draw_shape(rng):
    layout = pick(rng, ("NHWC", "NCHW"))
    sizes = {"N": 2, "C": pick(rng, (1, 2, 3, 17)), "H": length(rng, 30), "W": length(rng, 50)}
    return layout, tuple(sizes[letter] for letter in layout)


def assert_transposes(rng, op, shape, dtype="float64"):
    x = rng.standard_normal(shape).astype(dtype)
    gradient = op.grad(pr.Spec.of(x))
    linear = gradient.grad(op.infer(pr.Spec.of(x)))
    y = linear(x)
    rounding = 1e-12 if y.dtype == np.float64 else 1e-5
    np.testing.assert_allclose(y, op(x) - op(np.zeros_like(x)), atol=rounding * 100, rtol=rounding)
    dy = rng.standard_normal(y.shape).astype(y.dtype)

    def backward(dy, **options):
        return gradient(dy, **options)

    dx = on_all_targets(backward, dy)
    assert_same(backward(dy, threads=3), dx)
    terms = y.astype(np.float64) * dy, x.astype(np.float64) * dx
    assert abs(terms[0].sum() - terms[1].sum()) <= rounding * (np.abs(terms[0]).sum() + np.abs(terms[1]).sum()), op


@pytest.mark.parametrize("convention", CONVENTIONS, ids="-".join)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_resizes_gradient_is_its_transpose(convention, dtype):
    for rng in cases(("transpose", convention), 25):
        layout, shape = draw_shape(rng)
        assert_transposes(rng, draw_ops.resize(rng, layout, shape, convention), shape, dtype)


@pytest.mark.parametrize("draw", [draw_ops.pad, draw_ops.crop, draw_ops.patches, draw_ops.normalize])
def test_the_other_gradients_are_transposes(draw):
    for rng in cases(draw.__name__, 150):
        layout, shape = draw_shape(rng)
        assert_transposes(rng, draw(rng, layout, shape), shape)


@pytest.mark.parametrize("op", [pr.Identity(), *map(pr.IdentityLoss, ("sum", "mean", "none"))], ids=repr)
def test_identities_and_losses_have_transposes(rng, op):
    assert_transposes(rng, op, (3, 5))


def test_a_volumes_gradient_is_its_transpose_on_threads(rng):
    assert_transposes(rng, pr.Resize((70, 45, 90), mode="cubic", like="scipy"), (40, 60, 50))


def test_a_scale_is_not_undone_by_its_inverse():
    op = pr.Resize(scale=2.5, like="onnx")
    dx = op.grad(pr.Spec((3,), "float32"))(np.ones(7, np.float32))
    assert dx.tolist() == pytest.approx([2.5, 2.5, 2], abs=1e-6)


def test_an_open_size_comes_from_dy_or_from_shape():
    gradient = pr.Resize((2, 2), layout="NHW").grad(pr.Spec(("n", "h", 4), "float32"))
    dy = np.ones((5, 2, 2), np.float32)
    with pytest.raises(ValueError, match="pass shape="):
        gradient(dy)
    assert gradient(dy, shape=(5, 3, 4)).shape == (5, 3, 4)


@pytest.mark.parametrize(
    ("op", "theirs"),
    [
        *(
            (
                pr.Resize((9, 31), mode=mode, like="torch", layout="NCHW", antialias=antialias),
                lambda x, mode=mode, antialias=antialias: F.interpolate(x, (9, 31), mode=mode, antialias=antialias),
            )
            for mode, antialias in [
                *((mode, False) for mode in ("nearest", "nearest-exact", "bilinear", "bicubic", "area")),
                *((mode, True) for mode in ("bilinear", "bicubic")),
            ]
        ),
        *(
            (pr.Pad(((2, 0), (3, 5)), ours, layout="NCHW"), lambda x, mode=mode: F.pad(x, (3, 5, 2, 0), mode))
            for ours, mode in [("constant",) * 2, ("reflect",) * 2, ("edge", "replicate"), ("wrap", "circular")]
        ),
        (pr.Patches(3, 2, padding=1, layout="NCHW", order="unfold"), lambda x: F.unfold(x, 3, 1, 1, 2)),
        (pr.IdentityLoss("mean"), torch.mean),
    ],
)
def test_gradients_agree_with_autograd(rng, op, theirs):
    x = torch.tensor(rng.random((2, 3, 20, 13)), requires_grad=True)
    y = theirs(x)
    dy = np.asarray(rng.random(y.shape))
    y.backward(torch.tensor(dy))
    np.testing.assert_allclose(op.grad(pr.Spec(x.shape, "float64"))(dy), x.grad, atol=1e-12)
