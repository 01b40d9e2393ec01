"""What a fresh interpreter chooses from its surroundings."""

import os
import shutil
import sys

import pytest

import pyresize
from pyresize._core.threads import cpu_quota

from .processes import printed_by
from .support import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_the_variable_lowers_the_target(name):
    assert printed_by("import pyresize; print(pyresize.cpu_target())", PYRESIZE_TARGET=name) == name


def test_the_thread_count_respects_omp_num_threads():
    assert printed_by("import pyresize; print(pyresize.get_num_threads())", OMP_NUM_THREADS="1") == "1"


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_the_thread_count_respects_the_affinity_mask():
    pin = "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])"
    assert printed_by(f"{pin}; import pyresize; print(pyresize.get_num_threads())") == "1"


@pytest.mark.parametrize(
    ("files", "cpus"),
    [
        ({"cpu.max": "200000 100000"}, 2),
        ({"pod/cpu.max": "150000 100000", "pod/job/cpu.max": "max 100000"}, 1.5),
        ({"pod/cpu.max": "800000 100000", "pod/job/cpu.max": "300000 100000", "other/cpu.max": "1 100000"}, 3),
        ({"cpu/cpu.cfs_quota_us": "200000", "cpu/cpu.cfs_period_us": "100000"}, 2),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, float("inf")),
        ({"cpu/old/cpu.cfs_quota_us": "300000", "cpu/old/cpu.cfs_period_us": "100000"}, 3),
        ({"cpu,cpuacct/old/job/cpu.cfs_quota_us": "50000", "cpu,cpuacct/old/job/cpu.cfs_period_us": "100000"}, 0.5),
        ({"cpu/other/cpu.cfs_quota_us": "1", "cpu/other/cpu.cfs_period_us": "100000"}, float("inf")),
    ],
)
def test_the_tightest_control_group_limits_the_cpus(tmp_path, files, cpus):
    for name, content in (files | {"membership": "4:cpu,cpuacct:/old/job\n1:name=systemd:/\n0::/pod/job"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content + "\n")
    assert cpu_quota(tmp_path, tmp_path / "membership") == cpus


def test_the_thread_count_respects_the_quota():
    code = "from pyresize._core import threads; threads.cpu_quota = lambda: 1.5; print(threads.get_num_threads())"
    assert printed_by(code) == "1"


@pytest.mark.parametrize("method", ["spawn"] if sys.platform == "win32" else ["fork", "spawn"])
def test_a_worker_process_uses_one_thread(method):
    code = f"""
import multiprocessing, pyresize
pyresize.get_num_threads()
pyresize.set_num_threads(3)
with multiprocessing.get_context({method!r}).Pool(1) as pool:
    print(pool.apply(pyresize.get_num_threads))
"""
    assert printed_by(code) == "1"


def test_a_spawned_worker_uses_one_thread_while_it_imports_the_main_module(tmp_path):
    (tmp_path / "main.py").write_text("""
import multiprocessing, pyresize
pyresize._core.threads.cpu_quota, pyresize._core.threads.os.sched_getaffinity = lambda: 8, lambda _: range(8)
print(pyresize.get_num_threads(), flush=True)
if __name__ == "__main__":
    worker = multiprocessing.get_context("spawn").Process()
    worker.start()
    worker.join()
""")
    assert printed_by(f"import runpy; runpy.run_path({str(tmp_path / 'main.py')!r}, {{}}, '__main__')") == "8\n1"


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_plain_fork_keeps_the_count_that_was_set():
    code = "import os, pyresize as p; p.set_num_threads(5); os.wait() if os.fork() else print(p.get_num_threads())"
    assert printed_by(code) == "5"


def test_a_build_with_only_the_plain_target_uses_it(tmp_path):
    others = shutil.ignore_patterns("avx*", "neon*", "__pycache__")
    shutil.copytree(os.path.dirname(pyresize.__file__), tmp_path / "pyresize", ignore=others)
    code = f"import sys; sys.path.insert(0, {str(tmp_path)!r}); import pyresize; print(pyresize.cpu_target())"
    assert printed_by(code) == "plain"


def test_importing_needs_only_numpy():
    optional = {"PIL", "torch", "onnx", "onnxruntime", "dask", "scipy", "cv2"}
    assert printed_by(f"import sys, pyresize; print(sorted({optional} & set(sys.modules)))") == "[]"
