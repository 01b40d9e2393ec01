import shutil
import subprocess
import sys
import sysconfig
import tarfile

import pytest

import pyresize as pr

from .conftest import ROOT, run


def test_the_wheel_ships_its_header_and_types(site, python):
    assert python("import pyresize; print(pyresize.get_include())") == str(site / "pyresize" / "include")
    for name in ("include/pyresize.h", "c_api.pxd", "py.typed", "_core/native.pyi"):
        assert (site / "pyresize" / name).is_file()


def files_in(folder, *suffixes):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.suffix in suffixes}


def test_the_wheel_has_every_module(site):
    assert files_in(site / "pyresize", ".py") == files_in(ROOT / "pyresize", ".py")


def test_the_sdist_has_the_sources_of_every_target(site):
    [sdist] = site.parent.glob("*.tar.gz")
    with tarfile.open(sdist) as archive:
        shipped = {name.partition("/pyresize/")[2] for name in archive.getnames()}
    assert files_in(ROOT / "pyresize", ".py", ".pyi", ".pyx", ".pxi", ".pxd", ".h") <= shipped


def test_the_example_extensions_give_pythons_results(python):
    printed = python("""
import numpy as np, pyresize as pr, planar, thumbnail
image = np.random.default_rng(0).integers(0, 256, (900, 1200, 3), np.uint8)[..., ::-1]
small = np.empty((30, 45, 3), np.uint8)
thumbnail.resize(image, small)
mean, std = np.float32([0.4, 0.5, 0.6]), np.float32([0.2, 0.3, 0.4])
print(np.array_equal(small, pr.resize(image, (30, 45), mode="cubic")))
expected = pr.normalize(pr.resize(image, (40, 40))[4:-4, 4:-4], mean, std, to="CHW")
print(np.array_equal(planar.to_planes(image, 40, 32, mean, std), expected))
try:
    thumbnail.resize(image, small[..., :2])
except ValueError as error:
    print(error)
""")
    assert printed.splitlines() == [
        "True",
        "True",
        "axis 2 is not resized, but has size 3 in the source and 2 in the result",
    ]


@pytest.mark.parametrize("extension", ["thumbnail", "planar"])
def test_another_version_of_the_interface_is_an_import_error(python, extension):
    printed = python(f"""
import ctypes, pyresize._core.native as native
signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
pointer = signature(("PyCapsule_GetPointer", ctypes.pythonapi))
ctypes.c_int.from_address(pointer(native.c_api, b"pyresize._core.native.c_api")).value = 3
try:
    import {extension}
except ImportError as error:
    print(error)
""")
    assert "built for version 2" in printed
    assert "has version 3" in printed


@pytest.mark.parametrize("compiler", [["cc", "-std=c99", "-xc"], ["c++", "-std=c++17", "-xc++"]], ids=["c99", "c++17"])
def test_the_header_compiles_without_a_warning(compiler, tmp_path):
    (tmp_path / "user").write_text("#include <pyresize.h>\nint usable(void) { return pyresize_import() != NULL; }\n")
    includes = ["-I", pr.get_include(), "-isystem", sysconfig.get_path("include")]
    run(*compiler, "-Wall", "-Wextra", "-pedantic", "-Werror", *includes, "-c", "user", cwd=tmp_path)
    assert (tmp_path / "user.o").is_file()


def test_a_checkout_that_is_not_built_says_so(tmp_path):
    shutil.copytree(ROOT / "pyresize", tmp_path / "pyresize", ignore=shutil.ignore_patterns("*.so", "*.pyd"))
    process = subprocess.run(
        [sys.executable, "-c", "import pyresize"], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert "extension is not built" in process.stderr
    assert "pip install -e ." in process.stderr


def test_the_readmes_example_runs_on_the_installed_wheel(site, tmp_path):
    printed = run(sys.executable, ROOT / "examples" / "resize_photo.py", cwd=tmp_path, PYTHONPATH=str(site))
    assert "The same bytes as Pillow: yes" in printed
    assert (tmp_path / "resized.png").is_file()
