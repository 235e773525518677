"""What a backtest found."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from lagwise._core import Measure, mean_loss
from lagwise._evaluate.folds import Folds, Outcome
from lagwise._input.levels import bound_names
from lagwise._input.observed import Observed

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_METHODS = ["model", "naive", "seasonal naive", "drift"]
#: Counts are sparse if over this share is zero. The median is then often 0, so that a forecast of
#: nothing can have the least absolute error; and it can beat a naive one in squared error too.
_SPARSE = 0.25
_WORDS = {
    "mae": "mean absolute error",
    "mase": "mean scaled error",
    "rmse": "root mean squared error",
    "rmsse": "root mean squared scaled error",
}
#: Errors within this share of each other are a tie.
_TIE = 0.01


@dataclass(frozen=True, eq=False, repr=False)
class Scored:
    """The scores of an outcome: means over all its series, folds and steps."""

    _folds: Folds
    _outcome: Outcome

    @property
    def scores(self) -> pd.DataFrame:
        """One row for the model and for each baseline; one column for each measure."""
        import pandas as pd

        return pd.DataFrame([self._measures(method) for method in self._methods], self._methods)

    @property
    def by_horizon(self) -> pd.DataFrame:
        """As `scores`, with a row for each method and step ahead."""
        import pandas as pd

        steps = range(1, self._folds.steps + 1)
        index = pd.MultiIndex.from_product([self._methods, steps], names=["method", "step"])
        return pd.DataFrame([self._measures(method, step - 1) for method, step in index], index)

    @cached_property
    def measure(self) -> str:
        """The column of `scores` that `verdict` goes by."""
        if self._sparse and not np.isnan(self._outcome["step size"]).all():
            return "rmsse"
        several = len(self._outcome["actual"]) > 1 and not np.isnan(self._outcome["scale"]).all()
        return "mase" if several else "mae"

    @property
    def verdict(self) -> str:
        """Whether the model beat the best baseline, in words."""
        scores = self.scores
        if scores[self.measure].isna().all():
            return "There is nothing to score."
        lead, best, figures = self._compared(scores, self.measure)
        verdict = {
            0: f"The model ties with the {best} baseline: {figures}.",
            -1: f"The {best} baseline beats the model, which has {figures}.",
            1: f"The model beats every baseline: {figures}.",
        }[lead]
        if self.measure == "rmsse":
            return f"{verdict} With so many zeros, that judges the mean forecast, not the median."
        for other in ("mae", "mase", "rmse"):
            if lead and scores[other].notna().all():
                contrary, rival, figures = self._compared(scores, other)
                if contrary == -lead:
                    winner = "the model" if contrary > 0 else f"the {rival} baseline"
                    return f"{verdict} By another measure {winner} is ahead: {figures}."
        return verdict

    @cached_property
    def _sparse(self) -> bool:
        actual = self._outcome["actual"]
        zeros, known = np.count_nonzero(actual == 0), np.count_nonzero(actual == actual)
        return bool(zeros > _SPARSE * known and not (actual < 0).any())

    @property
    def _methods(self) -> list[str]:
        return _METHODS + ["average"] * self._sparse

    def _compared(self, scores: pd.DataFrame, measure: str) -> tuple[int, str, str]:
        """1, 0 or -1 as the model wins, ties or loses; the best baseline; and both errors."""
        errors = scores[measure]
        best, ours, theirs = errors.iloc[1:].idxmin(), errors["model"], errors.iloc[1:].min()
        figures = f"{_WORDS[measure]} {_figure(ours)} against {_figure(theirs)}"
        size = 1.0 if measure in ("mase", "rmsse") else np.nanmean(np.abs(self._outcome["actual"]))
        if abs(ours - theirs) <= 1e-9 * size + _TIE * theirs:
            return 0, str(best), figures + f", within {_TIE:.0%}" * bool(ours != theirs)
        if ours < theirs:
            return 1, str(best), f"{figures} for {best}, {1 - ours / theirs:.0%} less"
        return -1, str(best), figures

    def _measures(self, method: str, steps: int | slice = slice(None)) -> dict[str, float]:
        def mean(measure: Measure, *names: str, level: float = 0, unit: str = "") -> float:
            size = self._outcome[unit][..., steps] if unit else 1.0
            arrays = [self._outcome[name][..., steps] / size for name in ("actual", *names)]
            return mean_loss(measure, arrays[0], arrays[1], arrays[-1], level)

        point, expected = ("point", "mean") if method == "model" else (method, method)
        means = {name: mean(Measure[name], point) for name in ("rmse", "mae", "smape")}
        means["mase"] = mean(Measure.mae, point, unit="scale")
        for level in self._folds.levels if method == "model" else ():
            bounds = bound_names(level)
            means[f"coverage_{level:g}"] = mean(Measure.coverage, *bounds)
            means[f"msis_{level:g}"] = mean(Measure.interval, *bounds, level=level, unit="scale")
        actual = self._outcome["actual"][..., steps]
        size = mean_loss(Measure.mae, actual, 0 * actual, 0 * actual, 0)
        return means | {
            "wape": 100 * means["mae"] / size if size else np.nan,
            "bias": mean(Measure.bias, expected),
            "rmsse": mean(Measure.rmse, expected, unit="step size"),
        }

    def _positions(self, lengths: Any) -> Any:
        """The position of every forecast: series × folds × steps."""
        return self._folds.origins(lengths)[..., None] + np.arange(self._folds.steps)

    def _columns(self) -> dict[str, Any]:
        _, fold, step = np.indices(self._outcome["actual"].shape) + 1
        bounds = [name for level in self._folds.levels for name in bound_names(level)]
        table = {name: self._outcome[name].ravel() for name in ("actual", "point", *bounds, "mean")}
        return {"fold": fold.ravel(), "step": step.ravel()} | table

    def _report(self) -> str:
        title = f"Backtest: {self._folds}"
        table = self.scores.to_string(float_format=_figure, na_rep="")
        return f"{title}\n{table}\n{self.verdict}"


@dataclass(frozen=True, eq=False, repr=False)
class Backtest(Scored):
    """Forecasts from past origins, scored beside naive, seasonal naive and drift.

    Examples
    --------
    >>> result = lw.backtest(lw.datasets.load("airline"), 12, folds=3)
    >>> result.forecasts.shape, result.verdict[:30]
    ((36, 10), 'The model beats every baseline')
    """

    _observed: Observed

    @property
    def forecasts(self) -> pd.DataFrame:
        """One row a forecast: fold, time, step, ``actual``, ``point``, bounds, ``mean``."""
        import pandas as pd

        n = len(self._observed.values)
        table = pd.DataFrame(self._columns())
        table.insert(1, "time", self._observed.labels(0, n)[self._positions(np.array([n])).ravel()])
        return table

    @property
    def notes(self) -> tuple[str, ...]:
        """What was assumed about the dates."""
        return self._observed.notes

    def to_frame(self) -> pd.DataFrame:
        """The table of `forecasts`."""
        return self.forecasts

    def plot(self) -> Figure:
        """Draw each fold's forecast over the series, and the errors by horizon."""
        from lagwise._draw.forecasts import draw_backtest

        values, by_horizon = self._observed.values, self.by_horizon["mae"]
        labels = self._observed.labels(0, len(values))
        times = [labels[fold] for fold in self._positions(np.array([len(values)]))[0]]
        folds = list(zip(times, self._outcome["point"][0], strict=True))
        errors = {method: np.asarray(by_horizon[method]) for method in self._methods}
        return draw_backtest(labels, values, folds, errors, name=self._observed.name)

    def __repr__(self) -> str:
        return self._report()


def _figure(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"
