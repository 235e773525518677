"""The two pages that MkDocs makes as it builds the site: the home page and the API reference."""

import inspect
import re
from pathlib import Path

from mkdocs.structure.files import File

import lagwise

README = Path(__file__).parents[1] / "README.md"


def public_names():
    for name in lagwise.__all__:
        if inspect.ismodule(member := getattr(lagwise, name)):
            yield f"{name}\n    options:\n      members: false"
            yield from (f"{name}.{each}" for each in member.__all__)
        else:
            yield name


def on_files(files, config):
    home = re.sub(r"\]\(docs/", "](", README.read_text(encoding="utf-8"))
    api = "\n\n".join(["# API", *(f"::: lagwise.{name}" for name in public_names())])
    files.append(File.generated(config, "index.md", content=home))
    files.append(File.generated(config, "api.md", content=api))
    return files
