import inspect
import random

import cv2
import numpy as np
import pytest
import torch
import torch.nn.functional as F
from PIL import Image

import pyresize as pr
from pyresize.torch import interpolate

MODES = {
    3: ["nearest", "linear", "area"],
    4: ["nearest", "nearest-exact", "bilinear", "bicubic", "area"],
    5: ["nearest", "trilinear"],
}
CHANNELS_LAST = {4: torch.channels_last, 5: torch.channels_last_3d}


def draw(seed, dtype):
    rng = random.Random(seed)
    torch.manual_seed(seed)
    rank = rng.choice([3, 4, 4, 5])
    x = torch.rand(2, rng.choice([1, 3, 5]), *[rng.randint(4, 14) for _ in range(rank - 2)], dtype=dtype)
    if rank > 3 and rng.random() < 0.5:
        x = x.contiguous(memory_format=CHANNELS_LAST[rank])
    options = {"mode": rng.choice(MODES[rank])}
    if rng.random() < 0.5:
        options["size"] = [rng.randint(2, 20) for _ in range(rank - 2)]
    else:
        options |= {
            "scale_factor": rng.choice([0.5, 0.7, 1.3, 2, 2.5]),
            "recompute_scale_factor": rng.random() < 0.3,
        }
    if "linear" in options["mode"] or options["mode"] == "bicubic":
        options |= {"align_corners": rng.random() < 0.3, "antialias": rank == 4 and rng.random() < 0.5}
    return x, options


def test_the_signature_is_torchs():
    ours, theirs = (inspect.signature(function).parameters for function in (interpolate, F.interpolate))
    assert [(name, ours[name].default) for name in ours if name != "like"] == [
        (name, theirs[name].default) for name in theirs
    ]


@pytest.mark.parametrize(("dtype", "bound"), [(torch.float32, 4e-6), (torch.float64, 1e-12)])
def test_results_and_memory_formats_are_torchs(dtype, bound):
    for seed in range(400):
        x, options = draw(seed, dtype)
        ours, theirs = interpolate(x, **options), F.interpolate(x, **options)
        torch.testing.assert_close(ours, theirs, rtol=0, atol=bound, msg=f"{seed} {options}")
        assert ours.is_contiguous() == x.is_contiguous()


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_half_precision_is_summed_in_float32_and_rounded_once(dtype):
    for seed in range(60):
        x, options = draw(seed, dtype)
        assert torch.equal(interpolate(x, **options), interpolate(x.float(), **options).to(dtype))
        gradients = []
        for leaf in (x.clone().requires_grad_(), x.float().requires_grad_()):
            interpolate(leaf, **options).sum().backward()
            gradients.append(leaf.grad.to(dtype))
        assert torch.equal(*gradients)


def test_gradcheck_to_second_order_and_in_forward_mode():
    for seed in range(25):
        x, options = draw(seed, torch.float64)
        inputs = (x.requires_grad_(),)

        def run(x, options=options):
            return interpolate(x, **options)

        assert torch.autograd.gradcheck(run, inputs, fast_mode=True, check_forward_ad=True)
        assert torch.autograd.gradgradcheck(lambda x, run=run: run(x) ** 2, inputs, fast_mode=True)


@pytest.mark.parametrize("like", ["pillow", "opencv"])
def test_another_librarys_resize_is_differentiable(like):
    plane = np.random.default_rng(0).random((19, 23), np.float32)
    if like == "pillow":
        expected = np.asarray(Image.fromarray(plane).resize((9, 7), Image.Resampling.BILINEAR))
    else:
        expected = cv2.resize(plane, (9, 7))
    x = torch.from_numpy(plane)[None, None]
    # OpenCV's builds differ among themselves by this much.
    np.testing.assert_allclose(interpolate(x, (7, 9), mode="bilinear", like=like)[0, 0], expected, atol=3e-5)
    assert torch.autograd.gradcheck(
        lambda x: interpolate(x, (7, 9), mode="bilinear", like=like),
        (x.double().requires_grad_(),),
        fast_mode=True,
    )


@pytest.mark.parametrize(
    ("memory_format", "dynamic", "backend"),
    [(torch.contiguous_format, False, "inductor"), (torch.channels_last, True, "aot_eager")],
)
def test_it_compiles_into_one_graph(memory_format, dynamic, backend):
    def loss(x):
        return interpolate(interpolate(x, scale_factor=1.5, mode="bicubic"), (5, 6), mode="bilinear").sin()

    compiled = torch.compile(loss, fullgraph=True, dynamic=dynamic, backend=backend)
    for height in (8, 11) if dynamic else (8,):
        x = torch.rand(2, 3, height, 9).contiguous(memory_format=memory_format).requires_grad_()
        results = [(y := run(x), torch.autograd.grad(y.sum(), x)[0]) for run in (compiled, loss)]
        torch.testing.assert_close(*results)


def test_the_input_is_read_in_place(monkeypatch):
    seen = []
    call = pr.Resize.__call__
    monkeypatch.setattr(pr.Resize, "__call__", lambda op, x, **rest: seen.append(x) or call(op, x, **rest))
    for dtype in (torch.float32, torch.bfloat16):
        x = torch.rand(2, 3, 8, 8).to(dtype, memory_format=torch.channels_last)
        interpolate(x, 4, mode="bilinear")
        assert seen.pop().ctypes.data == x.data_ptr()


def test_the_result_can_be_changed_in_place():
    for dtype in (torch.float32, torch.bfloat16):
        x = torch.ones(1, 3, 4, 4).to(dtype, memory_format=torch.channels_last).requires_grad_()
        interpolate(x, 8).mul_(2).sum().backward()
        assert (x.grad == 8).all()


@pytest.mark.parametrize(
    ("x", "options", "words"),
    [
        (torch.ones(1, 1, 4, 4), {"size": 2, "like": "pilow"}, "like"),
        (torch.ones(4, 4), {"size": 2}, "2 axes"),
        (torch.ones(1, 1, 4), {"size": 2, "mode": "bilinear"}, "needs 4"),
        (torch.ones(1, 1, 4, 4), {}, "either size"),
        (torch.ones(1, 1, 4, 4), {"size": (2,)}, "size has 1"),
        (torch.ones(1, 1, 4, 4), {"scale_factor": float("nan")}, "scale_factor"),
        (torch.ones(1, 1, 4, 4), {"size": 2, "align_corners": True}, "align_corners"),
    ],
)
def test_bad_calls_are_named(x, options, words):
    with pytest.raises(ValueError, match=words):
        interpolate(x, **options)
