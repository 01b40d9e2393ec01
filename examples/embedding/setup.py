"""Build both examples here with `python setup.py build_ext --inplace`; pyresize and Cython must be installed."""

from Cython.Build import cythonize
from setuptools import Extension, setup

import pyresize

include_dirs = [pyresize.get_include()]
setup(
    name="pyresize-embedding-examples",
    ext_modules=[
        Extension("thumbnail", ["thumbnail.c"], include_dirs=include_dirs),
        *cythonize(Extension("planar", ["planar.pyx"], include_dirs=include_dirs)),
    ],
)
