import importlib
import io
import pickle
import re
from pathlib import Path

import pytest

import pyresize as pr

from ..support import assert_same
from .record import shapes_of

PUBLIC_MODULES = ("pyresize", "pyresize.graph", "pyresize.onnx", "pyresize.pipeline", "pyresize.presets")
HERE = Path(__file__).parent
ENTRIES = [entry for path in sorted(HERE.glob("pickles-*.pickle")) for entry in pickle.loads(path.read_bytes())]
PAGES = [page for path in sorted(HERE.glob("docs-*.txt")) for page in path.read_text().split("\n## ")[1:]]


def assert_same_results(got, expected):
    if isinstance(expected, dict):
        assert list(got) == list(expected)
        for name in expected:
            assert_same(got[name], expected[name])
    else:
        assert_same(got, expected)


@pytest.mark.parametrize("entry", ENTRIES)
def test_a_released_pickle_opens_and_gives_the_same(entry):
    value = pickle.loads(entry["pickle"])
    for copy in (value, pickle.loads(pickle.dumps(value))):
        if "text" in entry:
            assert repr(copy) == entry["text"]
        elif "shapes" in entry:
            assert shapes_of(copy(*entry["inputs"])) == entry["shapes"]
        else:
            call = copy.run if isinstance(copy, pr.Graph) else copy
            assert_same_results(call(*entry["inputs"], **entry.get("options", {})), entry["result"])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.split()[0])
def test_the_code_in_released_docs_runs_unchanged(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for code in re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        exec(code, names)
    assert "pr" in names or "pyresize" in names


def modules_named_by(pickled):
    named = set()

    class Reader(pickle.Unpickler):
        def find_class(self, module, name):
            named.add((module, name))
            return super().find_class(module, name)

    Reader(io.BytesIO(pickled)).load()
    return {(module, name) for module, name in named if module.startswith("pyresize")}


def test_a_pickle_names_only_public_classes():
    values = [pickle.loads(entry["pickle"]) for entry in ENTRIES]
    values.append(pr.presets.imagenet_train().draw((40, 50, 3), seed=0))
    for module, name in set().union(*[modules_named_by(pickle.dumps(value)) for value in values]):
        assert name in getattr(importlib.import_module(module), "__all__", ()), (module, name)
        assert module in PUBLIC_MODULES, (module, name)
