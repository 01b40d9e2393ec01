"""`interpolate` under everything in torch that traces or transforms a function."""

import functools
import io

import onnxruntime
import pytest
import torch
import torch.nn.functional as F
from torch import func
from torch._subclasses import FakeTensorMode
from torch.autograd import forward_ad
from torch.fx.experimental.proxy_tensor import make_fx
from torch.testing._internal.two_tensor import TwoTensor
from torch.utils.checkpoint import checkpoint

from pyresize.torch import interpolate

pytestmark = pytest.mark.filterwarnings("ignore")  # torch deprecates half of these

compiled = functools.partial(torch.compile, fullgraph=True, backend="aot_eager")


class Module(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


def example(x):
    """What a tracer is shown has other values than what its trace then gets."""
    return torch.zeros_like(x)


def larger(x):
    return x.new_zeros(x.shape[0], x.shape[1], 14, 16)


def loss(f):
    return lambda x: f(x).sum()


def jvp(f):
    return lambda x: func.jvp(f, (x,), (x.cos(),))


def dual(f):
    def run(x):
        with forward_ad.dual_level():
            return tuple(forward_ad.unpack_dual(f(forward_ad.make_dual(x, x.cos()))))

    return run


def backward(f, x):
    x = x.clone().requires_grad_()
    return torch.autograd.grad(f(x).sum(), x)


def reloaded(trace):
    return torch.jit.load(io.BytesIO(trace.save_to_buffer()))


def export(f, x, strict):
    return torch.export.export(Module(f), (example(x),), strict=strict).module()(x)


def outline(y):
    return torch.tensor([*y.shape, y.is_meta, y.element_size()])


def fake(f, x):
    with FakeTensorMode() as mode:
        y = f(mode.from_tensor(x))
    return outline(y)


def subclass(f, x):
    pair = f(TwoTensor(x, x * 2))
    return pair.a, pair.b


def within(context):
    def run(f, x):
        with context():
            return f(x)

    return run


TRANSFORMS = {
    "jit.trace": lambda f, x: reloaded(torch.jit.trace(f, larger(x)))(x),
    "jit.trace, backward": lambda f, x: backward(torch.jit.trace(f, example(x)), x),
    "fx": lambda f, x: torch.fx.symbolic_trace(Module(f))(x),
    "make_fx": lambda f, x: make_fx(f)(example(x))(x),
    "make_fx, symbolic": lambda f, x: make_fx(f, tracing_mode="symbolic")(larger(x))(x),
    "make_fx, before dispatch": lambda f, x: make_fx(f, pre_dispatch=True)(example(x))(x),
    "make_fx of backward": lambda f, x: make_fx(lambda x: backward(f, x))(example(x))(x),
    "jvp of make_fx": lambda f, x: jvp(make_fx(f)(example(x)))(x),
    "export": functools.partial(export, strict=False),
    "export, strict": functools.partial(export, strict=True),
    "functionalize": lambda f, x: func.functionalize(f)(x),
    "functionalize of grad": lambda f, x: func.functionalize(func.grad(loss(f)))(x),
    "vmap": lambda f, x: func.vmap(f, in_dims=2)(torch.stack([x, x * 2, x * 3], 2)),
    "vmap of a constant": lambda f, x: func.vmap(lambda factor: f(x) * factor)(torch.arange(3)),
    "vmap of grad": lambda f, x: func.vmap(func.grad(loss(f)))(x[:, None]),
    "grad": lambda f, x: func.grad(loss(f))(x),
    "grad of grad": lambda f, x: func.grad(loss(func.grad(loss(f))))(x),
    "jvp": lambda f, x: jvp(f)(x),
    "jvp of jvp": lambda f, x: jvp(jvp(f))(x),
    "jacrev": lambda f, x: func.jacrev(f)(x),
    "jacfwd": lambda f, x: func.jacfwd(f)(x),
    "hessian": lambda f, x: func.hessian(loss(f))(x),
    "linearize": lambda f, x: func.linearize(f, x)[1](x.cos()),
    "dual": lambda f, x: dual(f)(x),
    "batched backward": lambda f, x: torch.autograd.functional.jacobian(f, x, vectorize=True),
    "checkpoint": lambda f, x: backward(lambda x: checkpoint(f, x, use_reentrant=False), x),
    "compile, dynamic": lambda f, x: backward(compiled(f, dynamic=True), x),
    "compiled jvp": lambda f, x: compiled(jvp(f))(x),
    "compiled dual": lambda f, x: compiled(dual(f))(x),
    "compiled vmap of grad": lambda f, x: compiled(func.vmap(func.grad(loss(f))))(x[:, None]),
    "meta": lambda f, x: outline(f(x.to("meta"))),
    "fake": fake,
    "subclass": subclass,
    "inference mode": within(torch.inference_mode),
    "autocast": within(lambda: torch.autocast("cpu")),
    "default device": within(lambda: torch.device("cpu")),
}


@pytest.fixture
def x():
    torch.compiler.reset()
    return torch.rand(2, 2, 6, 8, dtype=torch.float64, generator=torch.Generator().manual_seed(0))


def ours(like):
    return lambda x: interpolate(x, scale_factor=0.5, mode="bilinear", like=like).sin()


def theirs(like):
    """On even sizes, Pillow's linear filter is torch's with antialiasing."""
    return lambda x: F.interpolate(x, scale_factor=0.5, mode="bilinear", antialias=like == "pillow").sin()


@pytest.mark.parametrize("name", TRANSFORMS)
@pytest.mark.parametrize("like", ["torch", "pillow"])
def test_a_transform_gives_what_it_gives_of_torchs_function(x, like, name):
    got, expected = (TRANSFORMS[name](make(like), x) for make in (ours, theirs))
    torch.testing.assert_close(got, expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize("like", ["torch", "pillow"])
def test_sizes_taken_from_the_input_stay_free(x, like):
    def function(x):
        return interpolate(x, (x.shape[2] * 2, x.shape[3] + 3), mode="bilinear", like=like)

    free = {"x": dict.fromkeys((2, 3), torch.export.Dim.AUTO)}
    exported = torch.export.export(Module(function), (larger(x),), dynamic_shapes=free).module()
    torch.testing.assert_close(exported(x), function(x), rtol=0, atol=1e-12)
    if like == "torch":
        torch.testing.assert_close(torch.jit.trace(function, larger(x))(x), function(x), rtol=0, atol=1e-12)
    else:
        with pytest.raises(ValueError, match="size comes from a tensor"):
            torch.jit.trace(function, x)


def to_onnx(function, x, dynamo):
    if dynamo:
        program = torch.onnx.export(Module(function).eval(), (example(x),), dynamo=True, verbose=False)
        return program.model_proto.SerializeToString()
    file = io.BytesIO()
    torch.onnx.export(Module(function), (example(x),), file, dynamo=False)
    return file.getvalue()


@pytest.mark.parametrize("dynamo", [False, True])
def test_onnx_export_is_torchs_or_names_the_operator(x, dynamo):
    x = x.float()
    session = onnxruntime.InferenceSession(to_onnx(ours("torch"), x, dynamo))
    [result] = session.run(None, {session.get_inputs()[0].name: x.numpy()})
    torch.testing.assert_close(torch.from_numpy(result), theirs("torch")(x))
    with pytest.raises(torch.onnx.OnnxExporterError, match=r"pyresize.{1,2}interpolate"):
        to_onnx(ours("pillow"), x, dynamo)


@pytest.mark.parametrize("like", ["torch", "opencv", "onnx", "tensorflow", "pillow"])
def test_a_compiled_call_runs_our_kernels_at_any_size(x, like):
    def function(x):
        return interpolate(x, scale_factor=(0.7, 2.5), mode="bicubic", like=like)

    run = compiled(function, dynamic=True)
    for sizes in [(10, 7), (30, 9)]:
        x = torch.rand(2, 3, *sizes)
        assert torch.equal(run(x), function(x))


def test_the_operator_passes_torchs_own_checks(x):
    arguments = [], [1.5, 0.5], False, "bicubic", "pillow", False, False, False, []
    results = torch.library.opcheck(torch.ops.pyresize.interpolate.default, (x.requires_grad_(), *arguments))
    assert set(results.values()) == {"SUCCESS"}
