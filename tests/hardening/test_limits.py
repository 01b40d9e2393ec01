"""In a fresh process with a cap on its memory and on its processor time."""

import sys
import textwrap

import pytest

from ..processes import printed_by

pytestmark = [pytest.mark.large, pytest.mark.skipif(sys.platform != "linux", reason="relies on Linux's limits")]

PRELUDE = """
import resource, numpy as np, pyresize as pr
from benchmarks.memory import status_bytes

def allow(spare_megabytes):
    limit = status_bytes("VmSize") + spare_megabytes * 2**20
    resource.setrlimit(resource.RLIMIT_AS, (limit, resource.getrlimit(resource.RLIMIT_AS)[1]))

def lazy(*shape, dtype="uint8"):
    return np.broadcast_to(np.zeros((), dtype), shape)
"""


def printed_within(code, cpu_seconds):
    return printed_by(
        f"{PRELUDE}resource.setrlimit(resource.RLIMIT_CPU, ({cpu_seconds},) * 2)\n{textwrap.dedent(code)}"
    )


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("pr.resize(lazy(*[1] * 33), 2, axes=0)", "32"),
        ("pr.pad(lazy(*[1] * 33), 0)", "32"),
        ("pr.patches(lazy(*[1] * 33), 1)", "32"),
        ("pr.normalize(lazy(*[1] * 33), 0, 1)", "32"),
        ("pr.resize(lazy(4), 2**40 + 1)", "2**40"),
        ("pr.resize(lazy(2**40 + 1), 4, mode='nearest')", "2**40"),
        ("pr.pad(lazy(4), 2**40 + 1)", "2**40"),
        *(
            (f"pr.resize(lazy(2**38), 4, like={like!r}, mode={mode!r})", "2**28")
            for like, mode in [("pillow", "lanczos"), ("pillow", "box"), ("opencv", "area"), ("torch", "area")]
        ),
        ("pr.resize(lazy(2**38, dtype='f4'), 4, like='tensorflow', antialias=True)", "2**28"),
        ("pr.resize(lazy(2**38, dtype='f4'), 4, like='onnx', antialias=True)", "2**28"),
        ("pr.Resize(2**29).grad(pr.Spec([4], 'f4'))(lazy(2**29, dtype='f4'))", "2**28"),
    ],
)
def test_a_call_past_a_limit_is_refused_at_once(call, words):
    code = f"""
        allow(100)
        try:
            {call}
        except ValueError as error:
            print(error)
    """
    assert words in printed_within(code, cpu_seconds=10)


@pytest.mark.parametrize(
    ("call", "shape"),
    [
        ("pr.resize(lazy(*[1] * 31, 2), 3, axes=-1)", (*[1] * 31, 3)),
        ("pr.resize(lazy(2**40), 4, mode='nearest')", (4,)),
        ("pr.resize(lazy(2**30, 2**30), (3, 4), like='opencv')", (3, 4)),
        ("pr.resize(lazy(2**40, dtype='f4'), 4, like='scipy', mode='cubic')", (4,)),
        ("pr.pad(lazy(2**40), (3 - 2**40, 2), 'reflect')", (5,)),
        ("pr.patches(lazy(2**40), (2,), 2**39)", (2, 2, 1)),
    ],
)
def test_a_small_job_on_an_array_at_a_limit_is_small(call, shape):
    assert printed_within(f"allow(100); print({call}.shape)", cpu_seconds=10) == str(shape)


def test_a_long_signal_needs_no_table_for_all_of_it():
    code = (
        "allow(100); print(pr.resize(lazy(10**7, dtype='f8'), 6 * 10**6, like='scipy', mode='cubic', threads=1).size)"
    )
    assert printed_within(code, cpu_seconds=60) == "6000000"


@pytest.mark.parametrize(
    "call",
    [
        "pr.resize(x.ravel(), 400_000, mode='lanczos', threads=2)",
        "pr.resize(x, (900, 2500), mode='cubic', dtype='float32', threads=2)",
        "pr.pad(x, 300, 'reflect', layout='HWC')",
        "pr.patches(x, 3, padding='same')",
        "pr.presets.imagenet(900, 1000).batch([x], threads=2)",
    ],
)
def test_a_failed_allocation_is_a_memory_error_and_harms_nothing(call):
    code = f"""
        import zlib
        x = np.random.default_rng(0).integers(0, 256, (700, 900, 3), np.uint8)
        pr.presets.imagenet().batch([x, x], threads=2)  # so that no import is left to fail
        outcomes = []
        for spare in [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 1000]:
            pr._core.clear_caches()
            allow(spare)
            try:
                outcomes.append(zlib.crc32({call}))
            except MemoryError:
                outcomes.append(None)
        print(outcomes[0], len(set(outcomes)))
    """
    assert printed_within(code, cpu_seconds=60) == "None 2"


def test_a_million_calls_with_changing_shapes_do_not_grow_memory():
    code = """
        x, pipeline = np.zeros((1100, 1100, 3), np.uint8), pr.presets.imagenet(4, 5)
        calls = [lambda x: pr.resize(x, (1, 1), mode="nearest")] * 46
        calls += [lambda x: pr.resize(x, (2, x.shape[1] % 400 + 1), like="opencv"), lambda x: pr.pad(x[:2], len(x) % 3)]
        calls += [lambda x: pr.patches(x, 1, x.shape[:2]), lambda x: pipeline(x[: len(x) // 20 + 9, :30])]

        def run(numbers):
            for number in numbers:
                calls[number % 50](x[: number // 1000 + 1, : number % 1000 + 1])
            return status_bytes("VmRSS") / 2**20

        settled = run(range(1_000_000, 1_100_000))
        print(run(range(1_000_000)) - settled)
    """
    assert float(printed_within(code, cpu_seconds=300)) < 8  # a leak of one object for each call would show


@pytest.mark.parametrize(
    "ops",
    [
        "pr.Resize(10**7 + 1, mode='lanczos'), pr.Normalize(0, 1, max_value=1)",
        "pr.Pad(2 * 10**6, 'reflect'), pr.Normalize(0, 1, max_value=1)",
        "pr.Pad(2 * 10**6, 'reflect'), pr.Resize(10**7)",
    ],
)
def test_fusing_costs_no_memory_on_a_long_signal(ops):
    code = f"x = np.ones(10**7, 'f4'); pipeline = pr.Pipeline([{ops}]); allow(130); print(pipeline(x, threads=1)[7])"
    assert float(printed_within(code, cpu_seconds=30)) == pytest.approx(1)


def test_folds_of_many_sizes_keep_no_more_than_the_caches_limit():
    code = """
        before = status_bytes("VmRSS")
        for extra in range(150):
            pr.fold(lazy(2, 2, 256, 256, 1, dtype="f4"), (512 + extra, 600), 256, reduce="mean", threads=1)
        print((status_bytes("VmRSS") - before) / 2**20)
    """
    assert float(printed_within(code, cpu_seconds=60)) < 48
