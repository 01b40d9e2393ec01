"""Running code in another process."""

import multiprocessing
import os
import subprocess
import sys
from pathlib import Path

import pyresize as pr

PATIENCE_SECONDS = 300  # Reached only by a hang.


def printed_by(code, **variables):
    inherited = {
        name: value for name, value in os.environ.items() if name not in ("OMP_NUM_THREADS", "PYRESIZE_TARGET")
    }
    process = subprocess.run(
        [sys.executable, "-c", code],
        cwd=Path(pr.__file__).parents[1],
        env=inherited | variables,
        capture_output=True,
        text=True,
        check=False,
    )
    assert process.returncode == 0, process.stderr
    return process.stdout.strip()


def holds_in_a_forked_child(check):
    child = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(not check()))
    child.start()
    child.join(PATIENCE_SECONDS)
    exit_code = child.exitcode
    child.kill()
    return exit_code == 0
