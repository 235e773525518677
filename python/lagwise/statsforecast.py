"""The automatic forecast as a model of Nixtla's ``StatsForecast``."""

import copy
from dataclasses import KW_ONLY, dataclass, field
from typing import ClassVar, Literal, Self

import numpy as np

from lagwise._arima.specification import Transform
from lagwise._checks import InputError, shown
from lagwise._explore.periods import Period
from lagwise._forecast.automatic import fit_ensemble
from lagwise._forecast.ensemble import Ensemble
from lagwise._input.levels import checked_levels
from lagwise._types import Floats

__all__ = ["Lagwise"]

type _Levels = list[float] | None
type _Columns = dict[str, Floats]


@dataclass(eq=False, repr=False)
class Lagwise:
    """`lagwise.forecast`, for the ``models`` of a ``StatsForecast``.

    Parameters
    ----------
    season_length : "auto", int or tuple
        One or two seasons in steps; 1 for none. The framework passes no dates to its models, so
        "auto" looks for seasons in the values.
    point : {"median", "mean"}
        What the forecast's column holds. Take the mean to add forecasts up.
    nonnegative, transform, outliers
        As for `lagwise.forecast`.
    alias : str
        The name of the forecast's column.

    Attributes
    ----------
    model_ : Ensemble
        What `fit` found.

    Examples
    --------
    >>> model = Lagwise(season_length=12).fit(lw.datasets.load("airline").to_numpy())
    >>> list(model.predict(3, level=[80]))
    ['mean', 'lo-80', 'hi-80']
    """

    uses_exog: ClassVar[bool] = True

    season_length: Period = "auto"
    _: KW_ONLY
    point: Literal["median", "mean"] = "median"
    nonnegative: bool | None = None
    transform: Transform = None
    outliers: bool = True
    alias: str = "Lagwise"
    model_: Ensemble = field(init=False)

    def __post_init__(self) -> None:
        if self.point not in ("median", "mean"):
            raise InputError(f'point must be "median" or "mean", not {shown(self.point)}')

    def new(self) -> Self:
        """A copy, which the framework fits to one series."""
        return copy.copy(self)

    def fit(self, y: Floats, X: Floats | None = None) -> Self:
        """Fit the ensemble to the values `y` and the regressors `X`."""
        self.model_ = fit_ensemble(
            y,
            period=self.season_length,
            exog=X,
            nonnegative=self.nonnegative,
            transform=self.transform,
            outliers=self.outliers,
        )
        return self

    def predict(self, h: int, X: Floats | None = None, level: _Levels = None) -> _Columns:
        """Forecast `h` steps, whose regressors are `X`."""
        forecast = self.model_.forecast(h, level=level, future_exog=X)
        columns = {"mean": np.asarray(forecast.mean if self.point == "mean" else forecast.point)}
        for name, q in _bounds(level).items():
            columns[name] = np.asarray(forecast.quantile(q))
        return columns

    def predict_in_sample(self, level: _Levels = None) -> _Columns:
        """One-step forecasts of the past. Their bounds add quantiles of their errors."""
        fitted, errors = np.asarray(self.model_.fitted), np.asarray(self.model_.residuals)
        errors = errors[~np.isnan(errors)]
        columns = {"fitted": fitted}
        for name, q in _bounds(level).items():
            columns[f"fitted-{name}"] = fitted + (np.quantile(errors, q) if errors.size else np.nan)
        return columns

    def forecast(
        self,
        y: Floats,
        h: int,
        X: Floats | None = None,
        X_future: Floats | None = None,
        level: _Levels = None,
        fitted: bool = False,
    ) -> _Columns:
        """`fit` and `predict` in one call that keeps nothing; with `fitted`, the past too."""
        model = self.new().fit(y, X)
        past = model.predict_in_sample(level) if fitted else {}
        return model.predict(h, X_future, level) | past

    # An ensemble derives everything from its data, so it has no estimates to carry forward.
    forward = forecast

    def __repr__(self) -> str:
        return self.alias


def _bounds(level: _Levels) -> dict[str, float]:
    """The framework's name for each bound, with its probability, from the lowest up."""
    checked_levels(level)
    levels = sorted(level or [])
    lower = {f"lo-{each}": (100 - each) / 200 for each in reversed(levels)}
    return lower | {f"hi-{each}": (100 + each) / 200 for each in levels}
