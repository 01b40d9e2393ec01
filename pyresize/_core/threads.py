"""How many threads a call may use, and the pool that lends them."""

from __future__ import annotations

import contextlib
import itertools
import math
import os
import sys
import threading
from collections.abc import Callable
from queue import SimpleQueue

MAX_THREADS = 1024

_chosen: int | None = None
_chosen_before_fork = False
_default: int | None = None


def _words(*path: str) -> list[str]:
    try:
        with open(os.path.join(*path)) as file:
            return file.read().split()
    except OSError:
        return []


def cpu_quota(root: str = "/sys/fs/cgroup", membership: str = "/proc/self/cgroup") -> float:
    """How many CPUs' worth of time the tightest control group above this process allows."""
    lines = [line.split(":", 2) for line in _words(membership) if line.count(":") > 1]
    group_of = {name: group for _, controllers, group in lines for name in controllers.split(",")}

    def from_the_top(controller: str) -> list[str]:
        names = group_of.get(controller, "").split("/")
        return [os.path.join("", *names[: depth + 1]) for depth in range(len(names))]

    limits = [_words(root, group, "cpu.max") for group in from_the_top("")]
    for mount, group in itertools.product(("cpu", "cpu,cpuacct", "cpuacct,cpu"), from_the_top("cpu")):  # version 1
        limits.append(_words(root, mount, group, "cpu.cfs_quota_us") + _words(root, mount, group, "cpu.cfs_period_us"))
    quotas = [int(limit[0]) / int(limit[1]) for limit in limits if len(limit) == 2 and limit[0].isdigit()]
    return min(quotas, default=math.inf)


def _is_worker() -> bool:
    # A spawned worker has no parent yet while it imports the main module.
    process = sys.modules.get("multiprocessing.process")
    return bool(process and (process.parent_process() or getattr(process.current_process(), "_inheriting", False)))


def _default_count() -> int:
    if _is_worker():
        return 1
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    asked = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    return max(int(min(cpus, cpu_quota(), int(asked) if asked.isdecimal() else cpus)), 1)


def get_num_threads() -> int:
    """The threads that a call uses unless it is given `threads`.

    By default, the CPUs that the affinity mask, the cgroup quota and OMP_NUM_THREADS all allow; 1 in a worker process.
    """
    global _default
    if _default is None:
        _default = _default_count()
    return _default if _chosen is None or (_chosen_before_fork and _is_worker()) else _chosen


def set_num_threads(n: int | None) -> None:
    """Set the threads that a call uses unless it is given `threads`; None restores the default.

    A forked process inherits it, unless it is a worker of `multiprocessing`.
    """
    global _chosen, _chosen_before_fork
    if n is not None and (isinstance(n, bool) or not hasattr(n, "__index__") or not 1 <= n <= MAX_THREADS):
        raise ValueError(f"set_num_threads: n must be None or a whole number from 1 to {MAX_THREADS}, not {n!r}")
    _chosen, _chosen_before_fork = None if n is None else int(n), False


class Pool:
    """Threads that take work from one queue. Using it imports nothing: a fork can leave an import locked for good."""

    def __init__(self, pinned: bool) -> None:
        self.pinned = pinned
        self._work: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._threads: list[threading.Thread] = []
        # The caller's thread is not ours to bind, so the first CPU is the last to be handed out.
        self._cpus = sorted(os.sched_getaffinity(0), reverse=True) if pinned else []
        self._numbers = itertools.count()

    def _serve(self, number: int) -> None:
        if self._cpus:
            with contextlib.suppress(OSError):  # a sandbox may forbid it
                os.sched_setaffinity(0, [self._cpus[number % len(self._cpus)]])
        while work := self._work.get():
            work()
            del work  # it holds arrays
        self.close()

    def offer(self, work: Callable[[], None], count: int) -> None:
        with contextlib.suppress(RuntimeError):  # no more threads can start
            while len(self._threads) < count:
                number = next(self._numbers)
                thread = threading.Thread(target=self._serve, args=[number], name=f"pyresize_{number}", daemon=True)
                thread.start()
                self._threads.append(thread)
        for _ in range(min(count, len(self._threads))):
            self._work.put(work)

    def close(self) -> None:
        """Each thread that ends passes this on to the next."""
        self._work.put(None)

    def join(self) -> None:
        self.close()
        for thread in self._threads:
            thread.join()


_pool = Pool(pinned=False)


def set_thread_affinity(enabled: bool) -> None:
    """Bind each of pyresize's own threads to one CPU, or stop doing so. Ignored where the system has no affinity."""
    global _pool
    old, _pool = _pool, Pool(bool(enabled) and hasattr(os, "sched_setaffinity"))
    old.close()


def new_pool() -> Pool:
    """One whose threads its owner can end."""
    return Pool(_pool.pinned)


def start_helpers(work: Callable[[], None], count: int) -> None:
    """Offer `work`, which raises nothing, to this many of the pool's threads. The caller must not need them."""
    if not sys.is_finalizing():
        _pool.offer(work, count)


def _after_fork() -> None:
    global _pool, _default, _chosen_before_fork
    _pool, _default, _chosen_before_fork = Pool(_pool.pinned), 1, True


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
