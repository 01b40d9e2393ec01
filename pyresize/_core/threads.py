"""How many threads a call may use, and the pool that lends them."""

from __future__ import annotations

import contextlib
import itertools
import math
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

MAX_THREADS = 1024

_chosen: int | None = None
_default: int | None = None
_pool: tuple[ThreadPoolExecutor, int] | None = None
_pinned = False


def _words(*path: str) -> list[str]:
    try:
        with open(os.path.join(*path)) as file:
            return file.read().split()
    except OSError:
        return []


def cpu_quota(root: str = "/sys/fs/cgroup", membership: str = "/proc/self/cgroup") -> float:
    """How many CPUs' worth of time the tightest control group above this process allows."""
    group = next((line[3:] for line in _words(membership) if line.startswith("0::")), "/").strip("/").split("/")
    limits = [_words(root, *group[:depth], "cpu.max") for depth in range(len(group) + 1)]
    limits.append(_words(root, "cpu", "cpu.cfs_quota_us") + _words(root, "cpu", "cpu.cfs_period_us"))
    return min((int(limit[0]) / int(limit[1]) for limit in limits if limit and limit[0].isdigit()), default=math.inf)


def _default_count() -> int:
    multiprocessing = sys.modules.get("multiprocessing")
    if multiprocessing and multiprocessing.parent_process():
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
    return _chosen or _default


def set_num_threads(n: int | None) -> None:
    """Set the threads that a call uses unless it is given `threads`; None restores the default.

    A worker process does not inherit it.
    """
    global _chosen
    if n is not None and (isinstance(n, bool) or not hasattr(n, "__index__") or not 1 <= n <= MAX_THREADS):
        raise ValueError(f"set_num_threads: n must be None or a whole number from 1 to {MAX_THREADS}, not {n!r}")
    _chosen = None if n is None else int(n)


def set_thread_affinity(enabled: bool) -> None:
    """Bind each of pyresize's own threads to one CPU, or stop doing so. Ignored where the system has no affinity."""
    global _pinned, _pool
    _pinned, _pool = bool(enabled) and hasattr(os, "sched_setaffinity"), None


def new_pool(count: int) -> ThreadPoolExecutor:
    from concurrent.futures import ThreadPoolExecutor  # slow to import

    # The caller's thread is not ours to bind, so the first CPU is the last to be handed out.
    cpus = itertools.cycle(sorted(os.sched_getaffinity(0), reverse=True)) if _pinned else None

    def pin() -> None:
        if cpus:
            with contextlib.suppress(OSError):  # a sandbox may forbid it
                os.sched_setaffinity(0, [next(cpus)])

    return ThreadPoolExecutor(count, "pyresize", pin)


def start_helpers(work: Callable[[], None], count: int) -> None:
    """Offer `work` to this many of the pool's threads. The caller must be able to finish without them."""
    global _pool
    with contextlib.suppress(RuntimeError):  # no thread can start, as at interpreter shutdown
        pool = _pool
        if pool is None or pool[1] < count:
            pool = _pool = new_pool(count), count
        for _ in range(count):
            pool[0].submit(work)


def _become_worker() -> None:
    global _pool, _default, _chosen
    _pool, _default, _chosen = None, 1, None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_become_worker)
