"""What each way of calling pyresize costs: the import, a graph's node, the C interface and torch's autograd."""

from __future__ import annotations

import functools
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from PIL import Image

import pyresize as pr
import pyresize.torch
from pyresize._core import clear_caches

from . import report
from .goals import geometric_mean
from .groups import groups
from .jobs import Resize, noise
from .ours import through_c, through_op
from .peers.torch import interpolate_options
from .timing import Entry, least_microseconds, race, settle_allocator

NODES = 50


def jobs_of(name: str) -> list[Any]:
    return [case.job for group in groups() if group.name == name for case in group.cases]


def import_milliseconds() -> float:
    code = "import time, numpy; start = time.perf_counter(); import pyresize; print(time.perf_counter() - start)"
    with tempfile.TemporaryDirectory() as cache:  # An installed package has its bytecode.
        variables = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": cache}
        return 1e3 * min(float(subprocess.check_output([sys.executable, "-c", code], env=variables)) for _ in range(9))


def node_microseconds() -> float:
    op, x = pr.Add(), np.zeros((4, 4), np.float32)
    graph = pr.Graph()
    node = graph.input("x", pr.Spec.of(x))
    for _ in range(NODES):
        node = graph.add(op, node, node)
    graph.output("y", node)
    in_graph, alone = least_microseconds(lambda: graph.run({"x": x}), lambda: [op(x, x) for _ in range(NODES)])
    return (in_graph - alone) / NODES


def forward_and_backward(job: Resize, interpolate: Callable[..., torch.Tensor]) -> Callable[[], Any]:
    x, options = torch.from_numpy(job.planar(job.make_input())).requires_grad_(), interpolate_options(job)
    dy = torch.ones_like(interpolate(x, **options))
    return lambda: torch.autograd.grad(interpolate(x, **options), x, dy)


def print_pairs(title: str, pairs: dict[str, list[float]], goal: str) -> None:
    print(f"\n{title}")
    for name, (ours, other) in pairs.items():
        print(f"  {name:<58}{report.microseconds(ours):>9}{report.microseconds(other):>9}{other / ours:>8.2f}x")
    print(f"  geometric mean {geometric_mean(other / ours for ours, other in pairs.values()):.2f}x; goal {goal}")


def print_new_shapes() -> None:
    print("\na preset on a shape never seen, the same call again, and their ratio; goal 1.35")
    x = noise((400, 460, 3), "uint8")
    for name in ("imagenet", "clip", "letterbox"):
        call = functools.partial(getattr(pr.presets, name)(), x)
        new, again = Entry("", call, before=clear_caches), Entry("", call)
        race([new, again], [], 1)
        print(f"  {name:<12}{new.seconds * 1e6:>9.1f}{again.seconds * 1e6:>9.1f}{new.seconds / again.seconds:>8.2f}")


def print_input_types() -> None:
    preset, x = pr.presets.imagenet(), noise((3000, 4000, 3), "uint8")
    image, array = least_microseconds(*[functools.partial(preset, each) for each in (Image.fromarray(x), x)])
    print(f"\na 12 MP PIL image takes {image / array:.2f} times its array's {array:.0f} microseconds; goal 2.5")
    op, x = pr.Resize((8, 8)), noise((16, 16, 3), "uint8")
    inputs = x, Image.fromarray(x), torch.from_numpy(x)
    array, image, tensor = least_microseconds(*[functools.partial(op, each) for each in inputs])
    print(f"a small PIL image adds {image - array:.2f} microseconds, and a tensor {tensor - array:.2f}; goal 2")


def main() -> None:
    settle_allocator()
    pr.set_num_threads(1)
    report.print_heading()
    print(f"\nimport pyresize adds {import_milliseconds():.1f} ms to NumPy's; goal 10")
    print(f"Graph.run adds {node_microseconds():.2f} microseconds a node; goal 5")
    print_new_shapes()
    print_input_types()

    pairs = {}
    for job in (*jobs_of("pillow")[:3], *jobs_of("float")[:3]):
        x = job.make_input()
        pairs[job.describe()] = least_microseconds(through_c(job, x), through_op(job, x))
    print_pairs("a ready plan through the C interface, and the Python op", pairs, "1x")

    functions = pyresize.torch.interpolate, torch.nn.functional.interpolate
    pairs = {
        job.describe(): least_microseconds(*(forward_and_backward(job, function) for function in functions))
        for job in jobs_of("float")
    }
    print_pairs("forward and backward through pyresize.torch, and through torch", pairs, "5x")


if __name__ == "__main__":
    main()
