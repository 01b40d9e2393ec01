"""One op and one pipeline, used by many threads at once and across a fork."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import pyresize as pr
from pyresize._core import clear_caches, native
from pyresize.pipeline.workers import Workers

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


def on_threads(work, count=4):
    with ThreadPoolExecutor(count) as pool:
        list(pool.map(work, range(count)))


def test_threads_replace_each_others_recent_ops():
    x = np.zeros((2, 2), np.uint8)

    def work(thread):
        for number in range(thread, 20_000):
            assert pr.pad(x, number % 11).shape == (2 + 2 * (number % 11),) * 2

    on_threads(work)


def test_helpers_come_late_to_plans_that_are_gone(rng):
    x = noise(rng, (300, 400), "float32")
    expected = pr.resize(x, (500, 700), mode="lanczos", threads=1)

    def work(thread):
        for _ in range(100):
            assert_same(pr.resize(x.copy(), (500, 700), mode="lanczos", threads=8), expected)
            clear_caches()

    on_threads(work)


def test_workers_take_each_turn_once():
    turns = []
    for _ in range(10):
        Workers(4).map(turns.append, range(20_000))
    assert np.array_equal(np.bincount(turns), [10] * 20_000)


def test_threads_read_one_pil_image_in_place(rng):
    x = noise(rng, (90, 70, 3), "uint8")
    image = Image.fromarray(x)
    assert not native.pillow_blocks(image.im, x.dtype, 3, 1)[0].flags.owndata
    on_threads(lambda thread: [assert_same(PIPELINE(image), PIPELINE(x)) for _ in range(200)])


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
