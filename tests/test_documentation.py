"""Every example in the docstrings and the manual runs, and prints what it says."""

import doctest
import importlib
import pkgutil
import re
from pathlib import Path

import numpy as np
import pytest

import lagwise as lw

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MODULES = [
    module.name
    for module in pkgutil.walk_packages(lw.__path__, "lagwise.")
    if not module.name.endswith(("__main__", "_core"))
]
#: The modules and pages that need a framework which the `test` extra leaves out.
NEEDS = {"lagwise.sktime": ["sktime"], "frameworks.md": ["sktime", "statsforecast"]}


def skip_without_frameworks(name):
    for framework in NEEDS.get(name, []):
        pytest.importorskip(framework)


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", MODULES)
def test_docstrings(name):
    skip_without_frameworks(name)
    options = {"extraglobs": {"lw": lw, "np": np}, "optionflags": doctest.NORMALIZE_WHITESPACE}
    assert doctest.testmod(importlib.import_module(name), **options).failed == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manual(page, capsys):
    """A text block that follows a Python block directly is its output."""
    skip_without_frameworks(page.name)
    text, names = page.read_text(encoding="utf-8"), {"lw": lw, "np": np}
    for code, output in re.findall(r"```python\n(.*?)```(?:\n\n```text\n(.*?)```)?", text, re.S):
        exec(code, names)
        printed = capsys.readouterr().out
        assert not output or printed.split() == output.split()
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists()


def test_every_public_name_is_in_the_reference():
    reference = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    names = [*lw.__all__, *lw.panel.__all__, *lw.metrics.__all__]
    assert [name for name in names if not re.search(rf"\b{name}\b", reference)] == []
    assert all(getattr(lw, name).__doc__ for name in lw.__all__)
