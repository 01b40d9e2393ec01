"""The Cython sources are layers: an included file uses only what it, or an earlier file, defines."""

import re
from pathlib import Path

import pytest

from pyresize.ops.conventions import LIKES

PACKAGE = Path(__file__).parents[1] / "pyresize"
COMMENTS_AND_STRINGS = re.compile(r'""".*?"""|"[^"\n]*"|#[^\n]*', re.DOTALL)
DEFINITION = re.compile(
    r"^(?:cdef (?:struct|enum|class) |ctypedef fused |class )(\w+)"  # a type
    r"|^c?p?def (?:\(.*?\) )?[^=(\n]*?(\w+)(?:\[\w*\])?(?:\(| =|$)"  # a function or a variable
    r"|^ctypedef .*?\(\*(\w+)\)",  # a pointer to a function
    re.MULTILINE,
)
ENUM = re.compile(r"^cdef enum\b.*\n((?:    .*\n)+)", re.MULTILINE)


def included_files(path):
    for name in re.findall(r'^include "(.+)"', path.read_text(), re.MULTILINE):
        if (path.parent / name).exists():  # the build writes the others, from what is in the folders
            yield from included_files(path.parent / name)
            yield path.parent / name


def defined_names(code):
    names = {name for match in DEFINITION.findall(code) for name in match if name}
    return names | {line.split()[0] for body in ENUM.findall(code) for line in body.splitlines() if line.strip()}


def used_names(code):
    """Those that are called, and types and constants. A lower-case name that is not called may be a local one."""
    called = re.findall(r"(?<![.\w])(\w+)\(", code)
    return {*called, *re.findall(r"(?<![.\w])[A-Z]\w+", code)}


def later_names_used(files):
    codes = [COMMENTS_AND_STRINGS.sub("", path.read_text()) for path in files]
    defined = [defined_names(code) for code in codes]
    return {
        f"{files[user].name} uses {name} of {files[owner].name}"
        for user, code in enumerate(codes)
        for owner in range(user + 1, len(files))
        for name in used_names(code) & defined[owner]
    }


@pytest.mark.parametrize("root", ["_core/native.pyx", "_kernels/kernels.pxi"])
def test_an_included_file_uses_only_names_from_earlier_ones(root):
    files = list(included_files(PACKAGE / root))
    assert len(files) > 15
    assert later_names_used(files) == set()
    assert later_names_used(files[::-1])


def test_only_a_librarys_file_names_it():
    """PYRESIZE_PILLOW is also where the enum starts."""
    names = "|".join(re.sub(r"\W", "_", like).upper() for like in LIKES[1:])
    shared = [path for path in PACKAGE.rglob("*.pxi") if path.parent.name not in ("libraries", "warps")]
    assert len(shared) > 30
    assert [path.name for path in shared if re.search(rf"PYRESIZE_({names})\b", path.read_text())] == []
