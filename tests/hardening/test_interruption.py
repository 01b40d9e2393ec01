"""Signals, forks and the floating-point settings of threads."""

import sys

import numpy as np
import pytest
import torch

import pyresize as pr

from ..processes import printed_by

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs timers and fork")

# Each would take minutes or hours. The large results overlap themselves, so they need no memory.
ENDLESS = {
    "resize": "pr.resize(huge((10**5, 8000, 8000)), (9, 9), layout='NHW', mode='cubic', **k)",
    "one output": "pr.resize(huge((30_000, 30_000, 3000)), (1, 1, 1), layout='DHW', like='onnx', mode='area', **k)",
    "long window": "pr.resize(huge((2 * 10**9, 64)), 1, axes=0, mode='area', **k)",
    "enlarge": "pr.resize(huge((10**5, 2, 2)), (10**5, 10**4), layout='NHW', out=sink((10**5, 10**5, 10**4)), **k)",
    "pad": "pr.pad(huge((10**10, 998)), 1, out=sink((10**10 + 2, 1000)), **k)",
}


@pytest.mark.parametrize("call", ENDLESS.values(), ids=ENDLESS)
def test_a_signal_stops_a_long_call(call):
    code = f"""
import signal, numpy as np, pyresize as pr
huge = lambda shape: np.broadcast_to(np.ones(shape[-1], np.float32), shape)
def sink(shape):
    return np.ndarray(shape, np.float32, np.empty(shape[-1], np.float32), 0, (0,) * (len(shape) - 1) + (4,))
signal.signal(signal.SIGALRM, signal.default_int_handler)
for k in ({{"threads": 1}}, {{"threads": 2}}):
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        {call}
    except KeyboardInterrupt:
        print(pr.resize(np.ones((900, 900), np.uint8), (800, 800), **k).sum())
"""
    assert printed_by(code).split() == ["640000"] * 2


def test_a_handler_that_returns_leaves_the_result_whole():
    code = """
import signal, numpy as np, pyresize as pr
x, calls = np.broadcast_to(np.arange(2000, dtype=np.float32), (400, 2000, 2000)), []
signal.signal(signal.SIGALRM, lambda *_: calls.append(pr.resize(x[0], (9, 9), mode="area")))
signal.setitimer(signal.ITIMER_REAL, 0.001, 0.05)
result = pr.resize(x, (9, 9), layout="NHW", mode="area", threads=2)
signal.setitimer(signal.ITIMER_REAL, 0)
print((result == calls[0]).all())
"""
    assert printed_by(code) == "True"


def test_the_first_threaded_call_imports_nothing():
    """A fork in the middle of another thread's import would leave the child waiting for its lock."""
    code = """
import sys, numpy as np, pyresize as pr
x, resize = np.ones((2000, 2000), np.uint8), pr.resize
before = set(sys.modules)
resize(x, (1500, 1500), threads=2)
print(sorted(set(sys.modules) - before), __import__("threading").active_count())
"""
    assert printed_by(code) == "[] 2"


def test_flushing_denormals_changes_no_bytes(rng):
    x = (rng.random((900, 900)) * 1e-39).astype(np.float32)
    expected = pr.resize(x, (800, 800), like="torch", layout="HW", threads=1)
    assert expected.view(np.uint32).all()
    pr.set_thread_affinity(False)  # new threads, which inherit the setting
    try:
        assert torch.set_flush_denormal(True)
        results = [pr.resize(x, (800, 800), like="torch", layout="HW", threads=threads) for threads in (1, 4)]
        assert not (x * np.float32(2)).view(np.uint32).any()
    finally:
        torch.set_flush_denormal(False)
    results += [pr.resize(x, (800, 800), like="torch", layout="HW", threads=4) for _ in range(5)]
    assert all(result.tobytes() == expected.tobytes() for result in results)
