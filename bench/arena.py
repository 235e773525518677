"""`forecast` on 39 tasks of GIFT-Eval and fev-bench, as ratios to Chronos-2's published scores.

If `python training/train.py --held-out build/held-out` has been run, each task is scored with
parameters that were trained without its source.
"""

import importlib.util
import json
import sys
from pathlib import Path
from unittest import mock

import numpy as np

import lagwise as lw
from competitions import SHARED
from lagwise import _core
from lagwise._forecast import combination
from timing import print_table

ROOT, ARENA = Path(__file__).resolve().parents[1], SHARED.parent / "arena"
sys.path.append(str(ROOT / "training"))
from sources import FILES  # noqa: E402


def without(source):
    """A context whose parameters have not seen this source if possible; and whether that is so."""
    files = sorted((ROOT / "build/held-out").glob("without-*.npz"))
    path = next((path for path in files if source in path.stem.split("-")), None)
    combiner = combination.read_combiner(path) if path else combination.combiner()
    return mock.patch.object(combination, "combiner", return_value=combiner), path is not None


def source_of(task):
    """None if it is never trained on."""
    family = task["data"].split("_")[0]
    return next((source for name, (source, *_) in FILES.items() if name.startswith(family)), None)


def stages(score, tasks):
    """Each stage's scaled error over the whole forecast's, on a sample of windows."""
    ratios = []
    for task in (task for task in tasks if not task["regressors"]):
        cases = list(score.windows(ARENA / "data", task))
        errors = np.zeros(3)
        with without(source_of(task))[0]:
            for _, past, actual, _ in cases[:: len(cases) // 30 + 1]:
                model = (forecast := lw.forecast(past, len(actual))).model
                series, _, told = model._fitted.explain(model._history, np.empty((len(actual), 0)))
                if told.names and not any(told.used) and (scale := past.diff().abs().mean()) > 0:
                    weighted = _core.combiner_inputs(series.values, series.periods, series.steps)[
                        "centre"
                    ]
                    points = [np.median(told.forecasts, axis=1), weighted, forecast.point]
                    errors += np.nansum(np.abs(np.array(points) - actual), axis=1) / scale
        if errors.all():
            ratios.append(errors / errors[-1])
    names = [
        "The members' median",
        "Weighted by their errors from past origins",
        "Combined by the network",
    ]
    rows = [
        [name, f"{x:.2f}"] for name, x in zip(names, np.exp(np.log(ratios).mean(0)), strict=True)
    ]
    print_table("What each stage adds", ["Point forecast", "Relative error"], rows)


def main():
    if not ARENA.is_dir():
        return
    spec = importlib.util.spec_from_file_location("score", ARENA / "score.py")
    spec.loader.exec_module(score := importlib.util.module_from_spec(spec))
    tasks, rows, figures = json.loads((ARENA / "tasks.json").read_text()), [], []
    for task in tasks:
        context, held_out = without(source := source_of(task))
        with context, mock.patch("builtins.print"):
            found = score.run(ARENA / "data", [task]).iloc[0]
        seen = "never trained on" if source is None else "held out" if held_out else "trained on"
        figures.append(
            [*found[["mase", "loss", "to_naive", "coverage_80"]], bool(task["regressors"])]
        )
        rows.append([task["name"], seen, *(f"{x:.2f}" for x in figures[-1][:4])])
    figures = np.array(figures)
    unseen, drivers = np.array([source_of(task) is None for task in tasks]), figures[:, 4] > 0
    groups = {"All": unseen | True, "Without regressors": ~drivers, "With regressors": drivers}
    summary = []
    for name, chosen in (groups | {"Sources never trained on": unseen}).items():
        some = figures[chosen]
        means = [*np.exp(np.log(some[:, :2]).mean(axis=0)), some[:, 2].max(), some[:, 3].mean()]
        summary.append([name, str(len(some)), *(f"{x:.3f}" for x in means)])
    ratios = ["MASE", "Quantile loss"]
    header = ["Tasks", "Number", *ratios, "Worst loss against seasonal naive", "80% coverage"]
    print_table("Against Chronos-2", header, summary)
    header = ["Task", "Source", *ratios, "Loss against seasonal naive", "80% coverage"]
    print_table("By task", header, rows)
    stages(score, tasks)
