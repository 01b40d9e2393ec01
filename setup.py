"""Builds the core, and the kernels once for each CPU target of the platform."""

import os
import platform
import re
import shutil
import sys
import sysconfig
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py

# Sums must round the same way everywhere, so nothing is fused; without traps, comparisons can be vectorised.
GNU_FLAGS = [
    "-O3",
    "-g0",
    "-ffp-contract=off",
    "-fno-trapping-math",
    "-fno-math-errno",
    "-fno-strict-aliasing",
]
GNU_FLAGS += [
    "-Wno-sign-compare",
    "-Wno-unused-function",
    "-Wno-unused-label",
    "-Wno-uninitialized",
]  # of the C that Cython writes
AVX2_FLAGS = ["-mavx2", "-mfma", "-mf16c"]
AVX512_FEATURES = ["f", "bw", "dq", "vl", "vbmi", "vnni"]
TARGET_FLAGS = {
    "avx2": AVX2_FLAGS,
    "avx512": [
        *AVX2_FLAGS,
        *(f"-mavx512{feature}" for feature in AVX512_FEATURES),
        "-mprefer-vector-width=512",
    ],
    "neon": ["-march=armv8.2-a+dotprod"],
}
MSVC_TARGET_FLAGS = {"avx2": ["/arch:AVX2"], "avx512": ["/arch:AVX512"]}
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
    "binding": False,
    "freethreading_compatible": True,
}
HAS_STABLE_ABI = not sysconfig.get_config_var("Py_GIL_DISABLED")

if sys.platform == "darwin":  # a universal Python would build for two kinds of CPU with one set of flags
    os.environ.setdefault("ARCHFLAGS", f"-arch {platform.machine()}")


def targets() -> list[str]:
    if chosen := os.environ.get("PYRESIZE_BUILD_TARGETS", "").split():  # for quick builds that only tests use
        return chosen
    machine = os.environ.get("ARCHFLAGS") or sysconfig.get_platform()
    if machine.endswith(("x86_64", "amd64")):
        return ["avx512", "avx2", "plain"]
    return ["neon", "plain"] if machine.endswith(("aarch64", "arm64")) else ["plain"]


def list_libraries(folder: Path) -> None:
    """Write the file that includes pyresize/_core/libraries/<name>.pxi for each entry of pyresize_like."""
    entries = Path("include/pyresize.h").read_text().partition("} pyresize_like;")[0].rpartition("{")[2]
    names = re.findall(r"PYRESIZE_(\w+)", entries)
    text = "".join(f'include "pyresize/_core/libraries/{name.lower()}.pxi"\n' for name in names)
    path = folder / "every_library.pxi"
    if not path.exists() or path.read_text() != text:  # a newer file would be compiled again
        folder.mkdir(exist_ok=True)
        path.write_text(text)


def extension(name: str) -> Extension:
    source = Path(*name.split(".")).with_suffix(".pyx")
    return Extension(
        name,
        [source.as_posix()],
        include_dirs=["include", "pyresize/_kernels/vectors", numpy.get_include()],
        depends=[path.as_posix() for path in [*source.parent.rglob("*.h"), Path("include/pyresize.h")]],
        define_macros=[("Py_LIMITED_API", "0x030B0000")] if HAS_STABLE_ABI else [],
        py_limited_api=HAS_STABLE_ABI,
    )


class BuildExtensions(build_ext):
    def finalize_options(self) -> None:
        super().finalize_options()
        self.parallel = self.parallel or True

    def build_extension(self, ext: Extension) -> None:
        target = ext.name.rpartition(".")[2]
        if self.compiler.compiler_type == "msvc":
            ext.extra_compile_args = ["/O2", "/fp:precise", *MSVC_TARGET_FLAGS.get(target, [])]
        else:
            ext.extra_compile_args = [*GNU_FLAGS, *TARGET_FLAGS.get(target, [])]
            ext.extra_compile_args += os.environ.get("PYRESIZE_CFLAGS", "").split()
            ext.libraries = ["m"]
        super().build_extension(ext)


class BuildPackage(build_py):
    def run(self) -> None:
        super().run()
        shutil.copytree("include", Path(self.build_lib, "pyresize", "include"), dirs_exist_ok=True)


modules = [*(f"pyresize._kernels.{target}" for target in targets()), "pyresize._core.native"]
list_libraries(Path("build"))
setup(
    ext_modules=cythonize(
        [extension(name) for name in modules],
        compiler_directives=DIRECTIVES,
        build_dir="build/cython",  # in build/pyresize, a checkout of 0.1.0 has left headers that would be found first
        include_path=[".", "build"],
    ),
    cmdclass={"build_ext": BuildExtensions, "build_py": BuildPackage},
    options={"bdist_wheel": {"py_limited_api": "cp311"}} if HAS_STABLE_ABI else {},
)
