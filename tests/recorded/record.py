"""Records one library's results, on x86-64. `make record` installs each in a folder of its own, and runs this."""

import sys

import numpy as np

from .cases import LIBRARIES, file_of


def record(name):
    library = LIBRARIES[name]
    module = library.imported()
    summaries = {
        group: np.stack([case.summary(case.theirs(module)) for case in library.cases(group)])
        for group in library.groups
    }
    np.savez_compressed(file_of(name), **summaries)


if __name__ == "__main__":
    record(sys.argv[1])
