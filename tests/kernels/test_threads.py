import sys
import sysconfig
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pyresize as pr

from ..calls import CALLS, every_call
from ..processes import PATIENCE_SECONDS, holds_in_a_forked_child, printed_by
from ..support import TARGETS, assert_same, noise


@every_call
@pytest.mark.parametrize("shape", [(1, 431, 523), (301, 23, 29), (1, 3, 60_001)], ids=["image", "batch", "strip"])
def test_every_thread_count_gives_the_same_bytes(rng, call, shape):
    x = call.input(rng, *shape)
    expected = call.run(x, threads=1)
    for threads in (2, 3, 16):
        assert_same(call.run(x, threads=threads), expected, f"{threads} threads")


@pytest.mark.parametrize(("like", "mode"), [("torch", "linear"), ("scipy", "cubic"), ("onnx", "nearest")])
@pytest.mark.parametrize(("shape", "size"), [((50, 70, 90), (77, 61, 120)), ((900_001,), (700_003,))])
def test_volumes_and_signals_split_without_seams(rng, like, mode, shape, size):
    x = noise(rng, shape, "float32")
    expected = pr.resize(x, size, like=like, mode=mode, threads=1)
    for threads in (2, 7):
        assert_same(pr.resize(x, size, like=like, mode=mode, threads=threads), expected)


def test_python_threads_share_plans_and_the_pool(rng):
    jobs = [(call, call.input(rng, 1, height, 200)) for call in CALLS for height in (9, 150)]
    expected = [call.run(x, threads=1) for call, x in jobs]
    with ThreadPoolExecutor(6) as pool:
        results = pool.map(lambda job: job[0].run(job[1], threads=2), [job for job in jobs for _ in range(4)])
        for index, result in enumerate(results):
            assert_same(result, expected[index // 4], jobs[index // 4][0].name)


@every_call
def test_the_gil_is_released(rng, call):
    x = call.input(rng, 1, 300, 400)
    out = call.run(x)
    go, ran = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: go.wait() and ran.set())
    interval = sys.getswitchinterval()
    sys.setswitchinterval(PATIENCE_SECONDS)  # Now the other thread runs only if this one lets go.
    try:
        other.start()
        go.set()
        deadline = time.monotonic() + PATIENCE_SECONDS / 4  # a busy machine is slow to wake the other
        while not ran.is_set() and time.monotonic() < deadline:
            call.run(x, out=out, threads=1)
        ran_meanwhile = ran.is_set()
    finally:
        sys.setswitchinterval(interval)
        other.join()
    assert ran_meanwhile


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_threads_work_in_a_child_forked_after_threads(rng):
    x = noise(rng, (900, 1200, 3), "uint8")

    def run():
        return pr.resize(x, (700, 800), mode="lanczos", threads=4)

    expected = run()
    assert holds_in_a_forked_child(lambda: np.array_equal(run(), expected))
    assert_same(run(), expected)


def test_the_default_count_can_be_set():
    try:
        pr.set_num_threads(5)
        assert pr.get_num_threads() == 5
        with pytest.raises(ValueError, match="threads"):
            pr.set_num_threads(0)
        assert pr.get_num_threads() == 5
    finally:
        pr.set_num_threads(None)


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="needs free-threaded Python")
@pytest.mark.parametrize("name", TARGETS)
def test_importing_leaves_the_gil_off(monkeypatch, name):
    monkeypatch.delenv("PYTHON_GIL", raising=False)
    assert printed_by("import sys, pyresize; print(sys._is_gil_enabled())", PYRESIZE_TARGET=name) == "False"
