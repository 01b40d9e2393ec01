#!/usr/bin/env bash
# Builds with a free-threaded Python, as $PYTHON, and runs the tests that threads bear on. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$PWD/build/free-threaded
python=$work/env/bin/python

"${PYTHON:-python3.14t}" -m venv "$work/env"
"$python" -m pip install -q --group free-threaded
"$python" setup.py -q build --build-lib "$work/tree" --build-temp "$work/objects"
cp -r tests benchmarks docs "$work/tree"
cd "$work/tree"
# Importing another library could turn the GIL on. OpenCV, which two files need, has no free-threaded wheel.
PYTHON_GIL=0 "$python" -m pytest -q -c /dev/null --rootdir . -m "not large" \
    tests/{kernels,hardening,inputs,pipelines,training} tests/libraries/test_pil_inputs.py \
    --ignore tests/pipelines/test_identify.py --ignore tests/pipelines/test_presets.py "$@"
