import ast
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
    "_draw",
    "_explore",
    "_arima",
    "_auto",
    "_evaluate",
    "_panel",
    "_storage",
    "_read",
    "_report",
    "_cli",
]


def test_imports_go_one_way():
    package = Path(lw.__file__).parent
    for rank, layer in enumerate(LAYERS[:-1]):
        for path in (package / layer).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                if isinstance(node, ast.ImportFrom) and node.module.startswith("lagwise"):
                    imported = (node.module.split(".")[1:] or [node.names[0].name])[0]
                    assert imported in LAYERS[: rank + 1], path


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
