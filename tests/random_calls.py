"""Seeded random calls, valid and invalid. `python -m tests.random_calls COUNT [FIRST]` runs many.

A call must raise a clear error, or give the same bytes on every target, by every route and in any memory.
"""

import contextlib
import functools
import random
import re
import sys
from importlib.util import find_spec

import numpy as np

import pyresize as pr
from pyresize.ops.warps.libraries import WARP_LIBRARIES

from . import random_arguments as arguments
from .memory import GuardedBuffer
from .random_arguments import Axes, array
from .support import TARGETS, on_target

FUNCTIONS = {pr.Resize: pr.resize, pr.Pad: pr.pad, pr.Patches: pr.patches, pr.Warp: pr.warp, pr.Sample: pr.sample}
NAMED = re.compile(r"(the gradient of )?[a-z ]+: |Spec: |Pipeline: |Mask: ")
MOST_ITEMS = 1e6
GUARDED_BYTES = 1 << 24


class Refused(Exception):
    pass


@contextlib.contextmanager
def may_refuse():
    try:
        yield
    except (ValueError, TypeError, MemoryError) as error:
        assert NAMED.match(str(error)), error
        raise Refused from error


@functools.cache
def guarded_buffer(role):
    return GuardedBuffer(GUARDED_BYTES)


def placed(rng, x, role):
    """Often next to a guard page: the sanitizer sees neither masked loads nor assembly."""
    span = sum(size * abs(stride) for size, stride in zip(x.shape, x.strides, strict=True))
    if not x.size or span > GUARDED_BYTES or rng.random() < 0.5:
        return x
    return guarded_buffer(role).holding(x, rng.choice(["start", "end"]))


def some_out(rng, like):
    out = array(rng, like.shape, like.dtype) if like.size and like.ndim and rng.random() < 0.4 else None
    return placed(rng, out, "out") if out is not None and out.flags.writeable else None


def same(first, second):
    """CPUs differ in the sign and the payload of a NaN."""
    if first.dtype.kind == second.dtype.kind == "f":
        first, second = (np.where(np.isnan(x), x.dtype.type(np.nan), x) for x in (first, second))
    return first.shape == second.shape and first.tobytes() == second.tobytes()


def check_everywhere(rng, call, inputs, expected):
    for target in TARGETS:
        with on_target(target):
            given = [placed(rng, x, role) for role, x in enumerate(inputs)]
            for _ in range(rng.choice([1, 1, 2])):  # a repeated call has a plan of its own
                result = call(*given, out=some_out(rng, expected), threads=rng.choice([1, 3]))
                assert same(result, expected), (target, call, [(x.shape, x.strides, x.dtype) for x in inputs])


def check_op(rng):
    """Or its function, or its gradient."""
    x, layout = arguments.image(rng)
    kind, options = arguments.draw(rng, Axes(layout, x.shape), arguments.ALONE)
    with may_refuse():
        call = op = kind(**options)
        others = (
            [arguments.coordinates(rng, Axes(layout, x.shape), WARP_LIBRARIES[options["like"]])]
            if kind is pr.Sample
            else []
        )
        if rng.random() < 0.15 and kind is not pr.ArgMax:
            spec = pr.Spec.of(x)
            forward = op.op_for(spec, *others) if others else op
            if 0 < np.prod(shape := forward.infer(spec).shape, dtype=float) < MOST_ITEMS:
                call = op = forward.grad(spec)
                x, others = array(rng, shape, rng.choice(["f4", "f8", "f2"])), []
        elif kind in FUNCTIONS and rng.random() < 0.3:
            call = functools.partial(FUNCTIONS[kind], **options)
        expected = op(*map(np.ascontiguousarray, [x, *others]), threads=1)
    assert op.infer(*map(pr.Spec.of, [x, *others])) == pr.Spec.of(expected)
    check_everywhere(rng, call, [x, *others], expected)


def some_ops(rng, x, layout):
    ops, axes = [], Axes(layout, x.shape)
    for _ in range(rng.randint(1, 5)):
        kind, options = arguments.draw(rng, axes, arguments.IN_PIPELINES, nonsense=0.03)
        with contextlib.suppress(Refused), may_refuse():
            op = kind(**options)
            shape = pr.Pipeline([*ops, op]).draw(x, seed=0).to_graph(pr.Spec.of(x)).outputs["output"].shape
            if 0 < np.prod(shape, dtype=float) < MOST_ITEMS:
                ops.append(op)
                if kind is pr.Patches or len(shape) != len(layout):
                    break
                axes = Axes(getattr(op, "to", None) or axes.layout, shape)
    if not ops:
        raise Refused
    return ops


def check_pipeline(rng):
    """Fused passes and random ops have the bytes of the drawn ops, one by one."""
    x, layout = arguments.image(rng)
    pipeline, seed = pr.Pipeline(some_ops(rng, x, layout)), rng.randrange(3)
    with may_refuse():
        expected = functools.reduce(lambda x, op: op(x), pipeline.draw(x, seed=seed).stages, np.ascontiguousarray(x))
    check_everywhere(rng, functools.partial(pipeline, seed=seed), [x], expected)
    mask = array(rng, Axes(layout, x.shape).spatial, rng.choice(["u1", "i8", "?"]))
    with contextlib.suppress(Refused), may_refuse():
        assert same(pipeline(x, pr.Mask(placed(rng, mask, "mask")), seed=seed)[0], expected), pipeline


def check_pil_image(rng):
    """Pillow's memory is read in place, in one block or in many."""
    from PIL import Image

    mode = rng.choice(["RGB", "RGB", "L", "RGBA", "LA", "CMYK", "I;16", "I", "F"])
    size = [arguments.length(rng, 200) for _ in "wh"]
    x = np.asarray(Image.frombytes("RGB", size, rng.randbytes(3 * size[0] * size[1])).convert(mode))
    whole, block_size = Image.frombytes(mode, size, x.tobytes()), Image.core.get_block_size()
    Image.core.set_block_size(4096 * rng.randint(1, 3))
    try:
        in_blocks = whole.copy()
    finally:
        Image.core.set_block_size(block_size)
    pipeline = pr.Pipeline(some_ops(rng, x, "HWC"[: x.ndim]))
    with may_refuse():
        expected = pipeline(whole if "A" in mode else x, seed=0)  # only an image says that it has alpha
    for image in (whole, in_blocks):
        check_everywhere(rng, functools.partial(pipeline, image, seed=0), [], expected)


# The kernel tests also run without Pillow.
CHECKS = [check_op] * 7 + [check_pipeline] * 2 + [check_pil_image if find_spec("PIL") else check_pipeline]


def run(count, first=0):
    """Returns how many were valid."""
    valid = 0
    for seed in range(first, first + count):
        rng = random.Random(seed)
        try:
            with np.errstate(all="ignore"), contextlib.suppress(Refused):
                rng.choice(CHECKS)(rng)
                valid += 1
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
    return valid


if __name__ == "__main__":
    count = int(sys.argv[1])
    print(f"{count} calls, {run(count, *map(int, sys.argv[2:]))} of them valid, on {', '.join(TARGETS)}")
