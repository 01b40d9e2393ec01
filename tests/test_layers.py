"""The folders are layers, and no module imports itself by way of others."""

import ast
import graphlib
from pathlib import Path

import pyresize

ROOT = Path(pyresize.__file__).parent
LAYERS = [
    "_kernels",
    "_core",
    "_base",
    "_inputs",
    "ops",
    "functions",
    "graph",
    "pipeline",
    "tools",
    "presets",
    "onnx",
    "torch",
    "dask",
    "xarray",
]


def name_of(path):
    return ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__")


def statements(node):
    yield node
    if not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from statements(child)


def imports():
    """For each module, those of ours that it imports as it runs, in a function too."""
    paths = {name_of(path): path for path in ROOT.rglob("*.py")}
    found = {name: set() for name in paths}
    for name, path in paths.items():
        for node in statements(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                found[name] |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                members = [f"{node.module}.{alias.name}" for alias in node.names]
                found[name] |= {
                    member if member in paths or member.endswith(".native") else node.module for member in members
                }
    return {name: imported & paths.keys() for name, imported in found.items()}


def test_there_is_no_import_cycle():
    graph = imports()
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(graph) > 50


def test_each_layer_imports_only_from_those_below():
    def layer(name):
        return LAYERS.index(name.split(".")[1]) if "." in name else len(LAYERS)

    assert [
        (name, other) for name, imported in imports().items() for other in imported if layer(other) > layer(name)
    ] == []
