from importlib.util import find_spec

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from .support import TARGETS, on_target

if find_spec("torchvision"):  # the kernel tests also run without it
    import benchmarks.peers.torchvision_ops  # noqa: F401

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "large: needs gigabytes of memory or measures it; leave out when emulating")


@pytest.fixture(params=TARGETS)
def target(request):
    """Runs the test once on each target that this CPU has."""
    with on_target(request.param):
        yield request.param


@pytest.fixture
def rng():
    return np.random.default_rng(0)
