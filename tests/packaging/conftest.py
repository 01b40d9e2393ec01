import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pyresize import cpu_target

ROOT = Path(__file__).parents[2]


def run(*command, cwd, **variables):
    process = subprocess.run(command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True, check=False)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A folder with the package installed from a wheel that was built from the sdist."""
    folder = tmp_path_factory.mktemp("wheel")
    built = shutil.ignore_patterns(".*", "build", "dist", "*.so", "*.egg-info")
    shutil.copytree(ROOT, folder / "checkout", ignore=built)
    # Optimising the kernels of every target again would take minutes, and is not what these tests are about.
    run(
        sys.executable,
        "-m",
        "build",
        "--no-isolation",
        "-o",
        folder,
        cwd=folder / "checkout",
        PYRESIZE_BUILD_TARGETS=cpu_target(),
        PYRESIZE_CFLAGS="-O1",
        PYTHONPATH="",
    )
    [wheel] = folder.glob("pyresize-*-cp311-abi3-*.whl")
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--target",
        folder / "site",
        wheel,
        cwd=folder,
    )
    return folder / "site"


@pytest.fixture(scope="session")
def python(site, tmp_path_factory):
    """Runs code beside the built example extensions, with the installed package."""
    folder = shutil.copytree(ROOT / "examples" / "embedding", tmp_path_factory.mktemp("extensions") / "embedding")
    run(sys.executable, "setup.py", "build_ext", "--inplace", cwd=folder, PYTHONPATH=str(site))
    return lambda code: run(sys.executable, "-c", code, cwd=folder, PYTHONPATH=str(site)).strip()
