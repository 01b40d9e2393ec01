"""Build the sdist and a manylinux wheel from it, into wheels/dist, and check them as users would install them.

Usage: python wheels/build.py [PYTHON ...]. By default it tries every Python from 3.11 on PATH or under pyenv.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DIST = ROOT / "wheels" / "dist"
MAX_WHEEL_BYTES = 3_000_000


def run(*command: str | Path, cwd: Path) -> None:
    print("+", *command, flush=True)
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    variables["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{variables['PATH']}"  # for patchelf
    subprocess.run(command, cwd=cwd, env=variables, check=True)


def find_pythons() -> list[str]:
    """One interpreter of each minor version, oldest first."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    found = []
    for minor in range(11, 30):
        name = f"python3.{minor}"
        candidates = [*map(str, pyenv.glob(f"versions/*/bin/{name}")), shutil.which(name)]
        working = (
            path for path in candidates if path and subprocess.run([path, "-V"], capture_output=True).returncode == 0
        )
        found += [next(working, "")]
    return [path for path in found if path]


def oldest_numpy() -> str:
    [requirement] = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    return str(requirement).replace(">=", "==")


def try_example(python: str, *requirements: str | Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run(python, "-m", "venv", "env", cwd=folder)
        run(
            folder / "env/bin/python",
            "-m",
            "pip",
            "install",
            "-q",
            *requirements,
            "pillow",
            "scikit-image",
            cwd=folder,
        )
        run(folder / "env/bin/python", ROOT / "examples" / "resize_photo.py", cwd=folder)


def main() -> None:
    shutil.rmtree(DIST, ignore_errors=True)
    run(sys.executable, "-m", "build", "--outdir", DIST, cwd=ROOT)  # this builds the wheel from the sdist
    [unrepaired] = DIST.glob("*.whl")
    run(sys.executable, "-m", "auditwheel", "repair", "--strip", "--wheel-dir", DIST, unrepaired, cwd=DIST)
    unrepaired.unlink()
    [wheel] = DIST.glob("*-cp311-abi3-manylinux*.whl")
    run(sys.executable, "-m", "abi3audit", "--strict", "--summary", wheel, cwd=DIST)
    if wheel.stat().st_size > MAX_WHEEL_BYTES:
        sys.exit(f"{wheel.name} has {wheel.stat().st_size} bytes, and the limit is {MAX_WHEEL_BYTES}")
    pythons = sys.argv[1:] or find_pythons()
    for python in pythons:
        try_example(python, wheel)
    try_example(pythons[0], wheel, oldest_numpy())
    try_example(pythons[-1], f"git+{ROOT.as_uri()}")
    print(f"{wheel.name}: {wheel.stat().st_size / 1e6:.2f} MB, and it runs on {len(pythons)} Pythons")


if __name__ == "__main__":
    main()
