import ast
import graphlib
import importlib
import inspect
import pkgutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import lagwise as lw

LAYERS = [
    "_core",
    "_types",
    "_checks",
    "_batch",
    "_calendar",
    "_input",
    "_storage",
    "_draw",
    "_explore",
    "_models",
    "_arima",
    "_anomalies",
    "_forecast",
    "_evaluate",
    "_panel",
    "_loading",
    "_read",
    "_report",
    "_cli",
]


PACKAGE = Path(lw.__file__).parent
MODULES = {".".join(p.relative_to(PACKAGE).with_suffix("").parts): p for p in PACKAGE.rglob("*.py")}


def imports(node, *, typing):
    """The package's modules that are imported anywhere under a node, inside functions too."""
    if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING" and not typing:
        return
    if isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] == "lagwise":
        for alias in node.names:
            name = f"{node.module}.{alias.name}".removeprefix("lagwise.")
            yield name if name in MODULES or "." not in name else name.rpartition(".")[0]
    for child in ast.iter_child_nodes(node):
        yield from imports(child, typing=typing)


def import_graph(*, typing):
    trees = {name: ast.parse(path.read_text(encoding="utf-8")) for name, path in MODULES.items()}
    return {name: set(imports(tree, typing=typing)) for name, tree in trees.items()}


def test_imports_go_one_way():
    for module, imported in import_graph(typing=True).items():
        if (layer := module.partition(".")[0]) in LAYERS[:-1]:
            allowed = LAYERS[: LAYERS.index(layer) + 1]
            assert {name.partition(".")[0] for name in imported} <= set(allowed), module


def test_no_modules_import_each_other():
    graph = import_graph(typing=False)
    assert "_arima.summary" in graph["_arima.model"]  # an import inside a function
    graphlib.TopologicalSorter(graph).prepare()  # raises CycleError, with the circle


def test_arrays_need_nothing_but_numpy():
    program = (
        "import sys, lagwise as lw; y = [1, 3, 2, 5, 4, 6, 8, 7]; "
        "lw.fit(y, (1, 1, 0)).forecast(2).interval(); lw.forecast(y, 2).point; lw.acf(y); "
        "print({'pandas', 'scipy', 'matplotlib', 'narwhals', 'tqdm'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_calls_from_several_threads_agree_with_one():
    y = lw.datasets.load("co2")[:600]
    model = lw.fit(y, (1, 1, 1), fourier={52.1775: 2})

    def work(i):
        part = y[: 400 + i % 4]
        results = [
            model.append([350 + i % 4]).forecast(3).point,
            lw.forecast(part[-60:], 2).point,
            lw.periodogram(part).power,
            lw.decompose(part).trend,
        ]
        return np.concatenate(results).tolist()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(32))) == [work(i) for i in range(4)] * 8


def test_every_signature_can_be_inspected():
    """Editors and frameworks do so, which evaluates any annotations that are not kept as text."""
    skipped = ("lagwise.__main__", "lagwise._core", "lagwise.sktime", "lagwise.statsforecast")
    names = [
        x.name for x in pkgutil.walk_packages(lw.__path__, "lagwise.") if x.name not in skipped
    ]
    members = [x for name in names for x in vars(importlib.import_module(name)).values()]
    members += [x for owner in members if inspect.isclass(owner) for x in vars(owner).values()]
    own = [x for x in members if inspect.isfunction(x) and x.__module__ in names]
    assert len([inspect.signature(function) for function in own]) > 1000
