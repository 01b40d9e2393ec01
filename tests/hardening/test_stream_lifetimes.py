"""No way of leaving a stream hangs."""

import sys
import threading

import numpy as np
import pytest

import pyresize as pr

from ..processes import PATIENCE_SECONDS, holds_in_a_forked_child, printed_by

PIPELINE = pr.presets.imagenet(8, 9)
IMAGE = np.zeros((9, 9, 3), np.uint8)
PREAMBLE = f"""
import faulthandler, threading, time, numpy as np, pyresize as pr
faulthandler.dump_traceback_later({PATIENCE_SECONDS}, exit=True)
pipeline, image = pr.presets.imagenet(8, 9), np.zeros((9, 9, 3), np.uint8)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="no fork")
def test_a_child_cannot_go_on_with_its_parents_loop_but_may_begin_its_own():
    stream = PIPELINE.stream([IMAGE] * 20, 2)
    loop = iter(stream)
    next(loop)

    def check():
        with pytest.raises(RuntimeError, match="fork"):
            next(loop)
        return len(list(stream)) == 10

    assert holds_in_a_forked_child(check)
    assert len(list(loop)) == 9


def test_close_from_another_thread_ends_a_loop_that_waits():
    waiting, release, batches = threading.Event(), threading.Event(), []

    def loader(index):
        if index == 2:
            waiting.set()
            release.wait()
        return IMAGE

    stream = PIPELINE.stream(range(9), 1, loader=loader, threads=1)
    consumer = threading.Thread(target=lambda: batches.extend(stream), daemon=True)
    consumer.start()
    waiting.wait()
    stream.close()
    consumer.join(PATIENCE_SECONDS)
    release.set()
    assert not consumer.is_alive()
    assert len(batches) <= 2


def test_close_from_another_thread_ends_a_loop_that_is_between_batches():
    stream, count = PIPELINE.stream([IMAGE] * 20, 1, prefetch=2), 0
    for _ in stream:
        if (count := count + 1) == 1:
            closer = threading.Thread(target=stream.close)
            closer.start()
            closer.join()
    assert count <= 3
    assert len(list(stream)) == 20


def test_a_stream_works_in_a_thread_that_outlives_the_main_one():
    code = """
def consume():
    threading.main_thread().join()
    print(len(list(pipeline.stream([image] * 8, 2, threads=2))))
threading.Thread(target=consume).start()
"""
    assert printed_by(PREAMBLE + code) == "4"


@pytest.mark.parametrize("threads", [1, 2])
def test_python_exits_though_a_loader_never_returns(threads):
    code = f"""
stream = pipeline.stream(range(9), 2, loader=lambda index: image if index < 2 else time.sleep(1e6), threads={threads})
for batch in stream:
    time.sleep(0.05)
    break
print("left")
"""
    assert printed_by(PREAMBLE + code) == "left"
