import numpy as np
import pytest

from ..support import assert_close, describe, on_all_targets
from .cases import LIBRARIES, file_of


@pytest.mark.parametrize(("name", "group"), [(name, group) for name in LIBRARIES for group in LIBRARIES[name].groups])
def test_gives_the_librarys_result(name, group):
    with np.load(file_of(name)) as recorded:
        for case, expected in zip(LIBRARIES[name].cases(group), recorded[group], strict=True):
            result = on_all_targets(case.function, case.x, **case.options)
            call = describe(case.function, case.x, **case.options)
            assert_close(case.summary(result), expected, case.tolerance or 0, call)
