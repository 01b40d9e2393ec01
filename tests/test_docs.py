"""The docs' code runs, their links lead somewhere, and every public name is described."""

import inspect
import re
import runpy
from pathlib import Path

import pytest

import pyresize as pr

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def code_of(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [page for page in PAGES if code_of(page)], ids=lambda page: page.name)
def test_the_code_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for number, code in enumerate(code_of(page), 1):
        exec(compile(code, f"{page.name}, block {number}", "exec"), names)
    assert "pr" in names or "pyresize" in names


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors_of(target)


def public_names():
    modules = {module: module.__all__ for module in (pr, pr.presets, pr.onnx, pr.graph, pr.pipeline)}
    for module, names in (modules | {pr.torch: ["interpolate"], pr.dask: ["resize", "pad", "warp"]}).items():
        for name in names:
            value = getattr(module, name)
            yield name, value.__doc__
            for member, attribute in inspect.getmembers(value) if inspect.isclass(value) else ():
                if not member.startswith("_") and (callable(attribute) or isinstance(attribute, property)):
                    yield f"{name}.{member}", inspect.getdoc(attribute)


def test_every_public_name_has_a_docstring():
    assert [name for name, docstring in public_names() if not docstring] == []


def test_the_contact_sheet_is_saved(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.argv", ["contact_sheet.py", str(tmp_path / "sheet.png")])
    runpy.run_path(str(ROOT / "examples" / "contact_sheet.py"), run_name="__main__")
    assert pr.read_image(tmp_path / "sheet.png").size == (1152, 576)
