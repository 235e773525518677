"""What a backtest found."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from lagwise._data.levels import bound_names
from lagwise._data.series import Observed
from lagwise._evaluate import losses
from lagwise._evaluate.folds import Folds, Outcome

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

        return pd.DataFrame(
            [self._measures(column, None) for column in _METHODS.values()],
            list(_METHODS),
            dtype=float,
        )

    @property
    def by_horizon(self) -> pd.DataFrame:
        """As `scores`, with a row for each method and step ahead."""
        import pandas as pd

        steps = np.arange(1, self._folds.steps + 1)
        tables = {m: pd.DataFrame(self._measures(c, (0, 1)), steps) for m, c in _METHODS.items()}
        return pd.concat(tables, names=["method", "step"])

    @property
    def verdict(self) -> str:
        """Whether the model beat the best baseline, in words."""
        several = len(self._outcome["actual"]) > 1
        measure, name = ("mase", "scaled error") if several else ("mae", "absolute error")
        errors = self.scores[measure]
        if errors.isna().all():
            return "There is nothing to score."
        rival = errors.iloc[1:].idxmin()
        ours, theirs = errors["model"], errors.iloc[1:].min()
        figures = f"mean {name} {_figure(ours)} against {_figure(theirs)}"
        slack = 0 if several else 1e-9 * losses.average(np.abs(self._outcome["actual"]))
        if abs(ours - theirs) <= slack + 0.01 * theirs:
            return f"The model ties with the {rival} baseline: {figures}."
        if ours > theirs:
            return f"The {rival} baseline beats the model, which has {figures}."
        return (
            f"The model beats every baseline: {figures} for {rival}, {1 - ours / theirs:.0%} less."
        )

    def _measures(self, column: str, axis: Any) -> dict[str, Any]:
        outcome = self._outcome
        actual, scale, errors = (
            outcome["actual"],
            outcome["scale"],
            np.abs(outcome["actual"] - outcome[column]),
        )
        unit = np.fmax.reduce(errors, None, initial=1e-300)
        each = {
            "rmse": (errors / unit) ** 2,
            "mae": errors,
            "smape": losses.symmetric_percentage(actual, outcome[column]),
            "mase": errors / scale,
        }
        for level in self._folds.levels if column == "point" else ():
            lower, upper = (outcome[name] for name in bound_names(level))
            each[f"coverage_{level:g}"] = losses.inside(actual, lower, upper)
            each[f"msis_{level:g}"] = losses.interval_score(actual, lower, upper, level) / scale
        means = {name: losses.average(values, axis) for name, values in each.items()}
        return means | {"rmse": unit * np.sqrt(means["rmse"])}

    def _positions(self, lengths: Any) -> Any:
        """The position of every forecast: series × folds × steps."""
        return self._folds.origins(lengths)[..., None] + np.arange(self._folds.steps)

    def _columns(self) -> dict[str, Any]:
        _, fold, step = np.indices(self._outcome["actual"].shape) + 1
        names = [
            "actual",
            "point",
            *(n for level in self._folds.levels for n in bound_names(level)),
        ]
        return {"fold": fold.ravel(), "step": step.ravel()} | {
            n: self._outcome[n].ravel() for n in names
        }

    def _report(self) -> str:
        title = f"Backtest: {self._folds.number} folds of {self._folds.steps} steps"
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

        values = self._observed.values
        labels, positions = (
            self._observed.labels(0, len(values)),
            self._positions(np.array([len(values)])),
        )
        folds = [
            (labels[at], point)
            for at, point in zip(positions[0], self._outcome["point"][0], strict=True)
        ]
        errors = {
            method: self._measures(column, (0, 1))["mae"] for method, column in _METHODS.items()
        }
        return draw_backtest(labels, values, folds, errors, name=self._observed.name)

    def __repr__(self) -> str:
        return self._report()


def _figure(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= value < 1e15 else f"{value:.4g}"
