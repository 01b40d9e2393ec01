"""One op and one pipeline, used by many threads at once and across a fork."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pyresize as pr

from ..processes import holds_in_a_forked_child
from ..support import assert_same, noise

OP = pr.Resize(pr.Shortest(24), mode="cubic")
PIPELINE = pr.presets.imagenet(16, 20)


@pytest.fixture(autouse=True)
def frequent_switches():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(interval)


def graph_run():
    graph = PIPELINE.to_graph(pr.Spec(("h", "w", 3), "uint8"))
    return lambda x: graph.run({"image": x})["output"]


@pytest.mark.parametrize(
    "run",
    [OP, PIPELINE, graph_run(), lambda x: PIPELINE.batch([x, x], threads=2), lambda x: pr.resize(x, x.shape[1::-1])],
    ids=["op", "pipeline", "graph", "batch", "function"],
)
def test_threads_share_it_while_the_caches_overflow(rng, run):
    images = [noise(rng, (20 + number % 25, 20 + number // 25, 3), "uint8") for number in range(600)]
    expected = [run(image) for image in images]
    order = rng.permutation(3 * len(images)) % len(images)
    with ThreadPoolExecutor(8) as pool:
        for index, result in zip(order, pool.map(lambda index: run(images[index]), order), strict=True):
            assert_same(result, expected[index])


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_child_forked_while_threads_work_can_do_the_same_work(rng):
    large = noise(rng, (700, 900, 3), "uint8")
    jobs = [
        lambda: pr.resize(large, (500, 600), mode="lanczos", threads=3),
        lambda: PIPELINE.batch([large[:90]] * 6, threads=3),
        lambda: np.concatenate(list(PIPELINE.stream([large[:90]] * 6, 2, threads=2))),
    ]
    expected, stop = [job() for job in jobs], threading.Event()

    def all_are_right():
        return all(np.array_equal(job(), result) for job, result in zip(jobs, expected, strict=True))

    def keep_working():
        while not stop.is_set():
            assert all_are_right()

    with ThreadPoolExecutor(3) as pool:
        busy = [pool.submit(keep_working) for _ in range(3)]
        try:
            for _ in range(20):
                assert holds_in_a_forked_child(all_are_right)
        finally:
            stop.set()
    for future in busy:
        future.result()
