#!/usr/bin/env bash
# Runs the suite, then 100,000 random calls on each target of this CPU, under GCC's AddressSanitizer and UBSan.
# Arguments replace the suite's selection of tests. With --short it runs only a few random calls, on the best target.
set -euo pipefail
cd "$(dirname "$0")/.."
python=${PYTHON:-python3}
work=$PWD/build/sanitize
sanitizers=-fsanitize=address,undefined,float-cast-overflow
is_short=false
if [ "${1:-}" = --short ]; then
    is_short=true work=$work-short CALLS=${CALLS:-4000}
    PYRESIZE_BUILD_TARGETS=$("$python" -c "import pyresize; print(pyresize.cpu_target())")
    export PYRESIZE_BUILD_TARGETS
fi

CC=gcc LDFLAGS=$sanitizers PYRESIZE_CFLAGS="-O1 -g1 -fno-wrapv $sanitizers -fno-sanitize-recover=all" \
    PYTHONWARNINGS=ignore "$python" setup.py -q build --build-lib "$work/tree" --build-temp "$work/objects"
cp -r tests benchmarks docs examples include CHANGELOG.md LICENSE README.md pyproject.toml "$work/tree"
cd "$work/tree"

LD_PRELOAD="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so)"
export LD_PRELOAD PYTHONPATH=$PWD PYTHONMALLOC=malloc UBSAN_OPTIONS=print_stacktrace=1
# Python itself leaks at exit, and tests ask for more memory than there is.
export ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1
if ! $is_short; then
    # Two of these read or build the sources, and the large tests would measure the sanitizer's memory.
    "$python" -m pytest -q --capture=sys --ignore tests/packaging --ignore tests/test_includes.py -m "not large" "$@"
fi
"$python" -m tests.random_calls "${CALLS:-100000}"
