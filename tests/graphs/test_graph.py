import pickle
import weakref

import numpy as np
import pytest
import torch
import torch.nn.functional as F

import pyresize as pr

from ..support import assert_same

SPEC = pr.Spec(("batch", 3, "h", 8), "float64")
RESIZE = pr.Resize((5, 6), like="torch", layout="NCHW")


def branching(spec=SPEC):
    g = pr.Graph()
    y = g.add(RESIZE, g.add(pr.Identity(), g.input("image", spec)))
    shifted = g.add(pr.Pad(((1, -1), (0, 0)), "edge", layout="NCHW"), y)
    total = g.add(pr.Add(), y, shifted, y)
    g.output("total", total)
    g.output("loss", g.add(pr.IdentityLoss("mean"), total))
    return g


def in_torch(x):
    y = F.interpolate(x, (5, 6), mode="bilinear")
    return 2 * y + F.pad(y[:, :, :-1], (0, 0, 1, 0), "replicate")


def test_shapes_are_inferred_and_printed():
    g = branching()
    assert g.inputs == {"image": SPEC}
    assert g.outputs == {"total": pr.Spec(("batch", 3, 5, 6), "f8"), "loss": pr.Spec((), "f8")}
    assert f"%2: Spec(('batch', 3, 5, 6), float64) = {RESIZE!r}(%1)" in str(g)


def test_errors_come_when_a_node_is_added():
    g = pr.Graph()
    x = g.input("x", pr.Spec((4, 4), "float32"))
    for call, message in [
        (lambda: g.add(RESIZE, x), "layout='NCHW' has 4 axes"),
        (lambda: g.add(pr.Identity(), x, x), "takes 1 input, not 2"),
        (lambda: g.add(pr.Identity(), branching().nodes[0]), "another graph"),
        (lambda: g.add(np.exp, x), "op must be"),
        (lambda: g.input("x", None), "taken"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            call()
    assert len(g.nodes) == 1


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"a": np.zeros((2, 3))}, r"\['b'\] are missing"),
        ({"a": np.zeros((2, 3)), "b": np.zeros((2, 3)), "c": 0}, "'c'"),
        ({"a": np.zeros((2, 3), "f4"), "b": np.zeros((2, 3))}, "'a'.*dtype float32"),
        ({"a": np.zeros((2, 3)), "b": np.zeros(3)}, "'b'.*rank 1"),
        ({"a": np.zeros((2, 4)), "b": np.zeros((2, 4))}, r"'a'.*shape \(2, 4\)"),
        ({"a": np.zeros((2, 3)), "b": np.zeros((5, 3))}, r"'b'.*shape \(5, 3\), not \(2, 3\)"),
    ],
)
def test_run_checks_its_inputs(inputs, message):
    g = pr.Graph()
    g.output("y", g.add(pr.Add(), *(g.input(name, pr.Spec(("n", 3), "f8")) for name in "ab")))
    g.run({"a": np.zeros((2, 3)), "b": np.zeros((2, 3))})
    with pytest.raises(ValueError, match=message):
        g.run(inputs)


class Watcher(pr.Op):
    """Records what it is given, and which of the earlier results are still alive."""

    _name = "watcher"

    def __init__(self, seen):
        self._set(seen=seen)

    def _result(self, shape, dtype):
        return shape, dtype

    def __call__(self, x, *, out=None, threads=None):
        self.seen.append((weakref.ref(x), [earlier() is not None for earlier, _ in self.seen]))
        return x + 1


def test_values_are_freed_and_identities_alias():
    g, seen, x = pr.Graph(), [], np.zeros(3)
    value = g.input("x", pr.Spec.of(x))
    for _ in range(4):
        value = g.add(Watcher(seen), g.add(pr.Identity(), value))
    g.output("y", value)
    assert g.run({"x": x})["y"].tolist() == [4, 4, 4]
    assert seen[0][0]() is x
    assert seen[3][1] == [True, False, False]


@pytest.mark.parametrize("simplify", [False, True])
def test_no_output_shares_memory(simplify):
    g, x = pr.Graph(), np.ones((2, 2))
    given = g.input("x", pr.Spec.of(x))
    padded = g.add(pr.Pad(1), given)
    values = [given, g.add(pr.Identity(inplace=True), given), g.add(pr.Pad(0), given), g.constant("c", x)]
    for number, value in enumerate([*values, padded, g.add(pr.Identity(), padded)]):
        g.output(f"y{number}", value)
    g = g.simplify() if simplify else g
    for result in g.run({"x": x}).values():
        assert result.max() == 1
        result[...] = 9
    assert (x == 1).all()
    assert g.run({"x": x})["y3"].max() == 1


def test_simplify_removes_identities_and_dead_nodes(rng):
    g, x = branching(), rng.random((2, 3, 7, 8))
    g.add(pr.Pad(1), g.constant("unused", x))
    simple = g.simplify()
    assert [type(node.op).__name__ for node in simple.nodes[1:]] == ["Resize", "Pad", "Add", "IdentityLoss"]
    assert_same(simple.run({"image": x})["total"], g.run({"image": x})["total"])


@pytest.mark.parametrize("spec", [SPEC, pr.Spec((2, 3, 7, 8), "f8"), None], ids=["named", "fixed", "unknown"])
def test_gradients_sum_over_users_and_outputs(rng, spec):
    x, dy = torch.tensor(rng.random((2, 3, 7, 8)), requires_grad=True), rng.random((2, 3, 5, 6))
    (in_torch(x).mean() + (in_torch(x) * torch.tensor(dy)).sum()).backward()
    gradient = pickle.loads(pickle.dumps(branching(spec).grad(["loss", "total"], wrt=["image"])))
    inputs = {"image": x.detach().numpy(), "d_total": dy} | ({} if spec else {"d_loss": np.array(1.0)})
    np.testing.assert_allclose(gradient.run(inputs)["image"], x.grad, atol=1e-14)


def test_the_gradient_of_a_gradient_is_the_forward_graph(rng):
    x, dy = rng.random((2, 3, 7, 8)), rng.random((2, 3, 5, 6))
    second = branching().grad("total").grad("image", wrt="d_total")
    got = second.run({"image": x, "d_total": dy, "d_image": x})["d_total"]
    np.testing.assert_allclose(got, in_torch(torch.tensor(x)), atol=1e-14)


def test_an_unused_input_has_a_gradient_of_zero():
    g = branching()
    g.input("other", pr.Spec((2,), "float32"))
    assert_same(g.grad("loss", "other").run({"other": np.ones(2, "f4")})["other"], np.zeros(2, "f4"))
