"""What a backtest found."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from lagwise._core import Measure, mean_loss
from lagwise._evaluate.folds import Folds, Outcome
from lagwise._input.levels import bound_names
from lagwise._input.observed import Observed

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

#: The name of each method, and of its column in an outcome.
_METHODS = {
    "model": "point",
    "naive": "naive",
    "seasonal naive": "seasonal naive",
    "drift": "drift",
}


@dataclass(frozen=True, eq=False, repr=False)
class Scored:
    """The scores of an outcome: means over all its series, folds and steps."""

    _folds: Folds
    _outcome: Outcome

    @property
    def scores(self) -> pd.DataFrame:
        """One row for the model and for each baseline; one column for each measure."""
        import pandas as pd

        return pd.DataFrame([self._measures(method) for method in _METHODS], list(_METHODS))

    @property
    def by_horizon(self) -> pd.DataFrame:
        """As `scores`, with a row for each method and step ahead."""
        import pandas as pd

        steps = range(1, self._folds.steps + 1)
        index = pd.MultiIndex.from_product([list(_METHODS), steps], names=["method", "step"])
        return pd.DataFrame([self._measures(method, step - 1) for method, step in index], index)

    @property
    def verdict(self) -> str:
        """Whether the model beat the best baseline, in words."""
        several = len(self._outcome["actual"]) > 1
        measure, name = ("mase", "scaled error") if several else ("mae", "absolute error")
        errors = self.scores[measure]
        if errors.isna().all():
            return "There is nothing to score."
        best = errors.iloc[1:].idxmin()
        ours, theirs = errors["model"], errors.iloc[1:].min()
        figures = f"mean {name} {_figure(ours)} against {_figure(theirs)}"
        slack = 0 if several else 1e-9 * np.nanmean(np.abs(self._outcome["actual"]))
        if abs(ours - theirs) <= slack + 0.01 * theirs:
            return f"The model ties with the {best} baseline: {figures}."
        if ours > theirs:
            return f"The {best} baseline beats the model, which has {figures}."
        return (
            f"The model beats every baseline: {figures} for {best}, {1 - ours / theirs:.0%} less."
        )

    def _measures(self, method: str, steps: int | slice = slice(None)) -> dict[str, float]:
        def mean(measure: Measure, *names: str, level: float = 0, scaled: bool = False) -> float:
            unit = self._outcome["scale"][..., steps] if scaled else 1.0
            arrays = [self._outcome[name][..., steps] / unit for name in ("actual", *names)]
            return mean_loss(measure, arrays[0], arrays[1], arrays[-1], level)

        point = _METHODS[method]
        means = {name: mean(Measure[name], point) for name in ("rmse", "mae", "smape")}
        means["mase"] = mean(Measure.mae, point, scaled=True)
        for level in self._folds.levels if method == "model" else ():
            bounds = bound_names(level)
            means[f"coverage_{level:g}"] = mean(Measure.coverage, *bounds)
            means[f"msis_{level:g}"] = mean(Measure.interval, *bounds, level=level, scaled=True)
        return means

    def _positions(self, lengths: Any) -> Any:
        """The position of every forecast: series × folds × steps."""
        return self._folds.origins(lengths)[..., None] + np.arange(self._folds.steps)

    def _columns(self) -> dict[str, Any]:
        _, fold, step = np.indices(self._outcome["actual"].shape) + 1
        bounds = [name for level in self._folds.levels for name in bound_names(level)]
        table = {name: self._outcome[name].ravel() for name in ("actual", "point", *bounds)}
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
    ((36, 9), 'The model beats every baseline')
    """

    _observed: Observed

    @property
    def forecasts(self) -> pd.DataFrame:
        """One row a forecast: fold, time, step, ``actual``, ``point`` and the bounds."""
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
        errors = {method: np.asarray(by_horizon[method]) for method in _METHODS}
        return draw_backtest(labels, values, folds, errors, name=self._observed.name)

    def __repr__(self) -> str:
        return self._report()


def _figure(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= value < 1e15 else f"{value:.4g}"
