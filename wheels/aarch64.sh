#!/usr/bin/env bash
# Cross-builds for aarch64 and runs the kernel tests under qemu-user, on Debian 12. Arguments go to pytest.
# Needs: apt-get install qemu-user gcc-aarch64-linux-gnu; and a Python with Cython, NumPy and setuptools, as $PYTHON.
set -euo pipefail
cd "$(dirname "$0")/.."
python=${PYTHON:-python3}
work=$PWD/build/aarch64
root=$work/root

if [ ! -d "$work/site" ]; then
    # apt keeps its Arm lists and packages in the work folder, so the system's own stay as they are.
    mkdir -p "$work"/{lists,archives}/partial "$root"
    touch "$work/status"
    apt=(apt-get -qq -y -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::State::Lists=$work/lists"
        -o "Dir::State::status=$work/status" -o "Dir::Cache=$work" -o "Dir::Cache::Archives=$work/archives")
    "${apt[@]}" update
    "${apt[@]}" install --download-only --no-install-recommends python3.11 libpython3.11-dev libstdc++6
    for package in "$work"/archives/*.deb; do dpkg-deb -x "$package" "$root"; done
    "$python" -m pip install -q --target "$work/site" --only-binary :all: --python-version 3.11 \
        --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 numpy pillow pytest hypothesis
fi

_PYTHON_HOST_PLATFORM=linux-aarch64 CC=aarch64-linux-gnu-gcc LDSHARED="aarch64-linux-gnu-gcc -shared" \
    CPPFLAGS="-I$root/usr/include/python3.11 -idirafter $root/usr/include" \
    "$python" setup.py -q build --build-lib "$work/tree" --build-temp "$work/objects"
cp -r tests benchmarks "$work/tree"
cd "$work/tree"
# qemu-user itself aborts when a forked child starts threads.
PYTEST_ADDOPTS="--deselect tests/kernels/test_threads.py::test_threads_work_in_a_child_forked_after_threads" \
    PYTHONPATH=$work/site PYTHONHOME=$root/usr \
    qemu-aarch64 -cpu neoverse-n1 -L "$root" "$root/usr/bin/python3.11" -c '
import sys, pytest, pyresize
assert pyresize.cpu_target() == "neon"
sys.exit(pytest.main(["tests/kernels", "-q", "-c", "/dev/null", "--rootdir", ".", "-m", "not large", *sys.argv[1:]]))' "$@"
