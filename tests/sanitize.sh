#!/usr/bin/env bash
# Runs the suite, then 100,000 random calls on each target of this CPU, under GCC's AddressSanitizer and UBSan.
# Arguments replace the suite's selection of tests.
set -euo pipefail
cd "$(dirname "$0")/.."
python=${PYTHON:-python3}
tree=$PWD/build/sanitize/tree
sanitizers=-fsanitize=address,undefined,float-cast-overflow

CC=gcc LDFLAGS=$sanitizers PYRESIZE_CFLAGS="-O1 -g1 -fno-wrapv $sanitizers -fno-sanitize-recover=all" \
    "$python" setup.py -q build --build-lib "$tree" --build-temp build/sanitize/objects
cp -r tests benchmarks docs examples include LICENSE README.md pyproject.toml "$tree"
cd "$tree"

LD_PRELOAD="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so)"
export LD_PRELOAD PYTHONPATH=$tree PYTHONMALLOC=malloc UBSAN_OPTIONS=print_stacktrace=1
# Python itself leaks at exit, and tests ask for more memory than there is.
export ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1
# The packaging tests run a build of their own, and those that measure memory would measure the sanitizer's.
"$python" -m pytest -q --capture=sys --ignore tests/packaging -m "not large" "$@"
"$python" -m tests.random_calls "${CALLS:-100000}"
