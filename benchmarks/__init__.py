"""Races pyresize against the installed peers: `python -m benchmarks` and `python -m benchmarks.sweep`."""

import os

# These pools read their size once, when their library loads.
for _variable in ("RAYON_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ[_variable] = "1"
