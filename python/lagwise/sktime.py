"""The automatic forecast as an sktime forecaster. It needs the extra ``lagwise[sktime]``."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sktime.forecasting.base import BaseForecaster, ForecastingHorizon

from lagwise._arima.specification import Transform
from lagwise._explore.periods import Period
from lagwise._forecast.automatic import fit_ensemble
from lagwise._forecast.ensemble import Ensemble
from lagwise._models.forecast import Forecast

__all__ = ["Forecaster"]


class Forecaster(BaseForecaster):
    """`lagwise.forecast`, with sktime's interface. Its point forecast is the median.

    Parameters
    ----------
    sp : "auto", int or tuple
        One or two seasons in steps; 1 for none. By default they follow from the dates.
    holidays, nonnegative, transform, outliers
        As for `lagwise.forecast`.

    Attributes
    ----------
    model_ : Ensemble
        The ensemble of all the rows that `fit` and `update` were given.

    Examples
    --------
    >>> import lagwise as lw
    >>> from lagwise.sktime import Forecaster
    >>> forecaster = Forecaster().fit(lw.datasets.load("airline").to_period())
    >>> forecaster.predict_quantiles(fh=[1, 2, 3], alpha=[0.1, 0.9]).shape
    (3, 2)
    """

    _tags: ClassVar[dict[str, Any]] = {
        "authors": "lagwise",
        "maintainers": "lagwise",
        "requires-fh-in-fit": False,
        "capability:missing_values": True,
        "capability:pred_int": True,
        "capability:pred_int:insample": False,
        "capability:update": True,
    }

    def __init__(
        self,
        sp: Period = "auto",
        holidays: Any = None,
        nonnegative: bool | None = None,
        transform: Transform = None,
        outliers: bool = True,
    ) -> None:
        self.sp = sp
        self.holidays = holidays
        self.nonnegative = nonnegative
        self.transform = transform
        self.outliers = outliers
        super().__init__()

    def _fit(self, y: pd.Series[float], X: pd.DataFrame | None, fh: Any = None) -> Self:
        self._past, self._known = y, X
        # The horizon counts steps of the index's frequency, so the ensemble must count the same.
        freq = self.cutoff.freqstr if isinstance(y.index, pd.DatetimeIndex) else None
        self.model_ = fit_ensemble(
            y,
            period=self.sp,
            exog=None if X is None else X.reindex(y.index),
            holidays=self.holidays,
            nonnegative=self.nonnegative,
            transform=self.transform,
            outliers=self.outliers,
            gaps="missing" if freq else None,
            freq=freq,
        )
        return self

    def _update(
        self, y: pd.Series[float], X: pd.DataFrame | None = None, update_params: bool = True
    ) -> Self:
        """An ensemble derives everything from its data, so `update_params` changes nothing."""
        known = None if self._known is None else _merged(self._known, X)
        return self._fit(_merged(self._past, y).loc[: y.index[-1]], known)

    def _predict(self, fh: Any, X: pd.DataFrame | None = None) -> pd.Series[float]:
        steps, index = fh.to_relative(self.cutoff).to_numpy(), fh.to_absolute_index(self.cutoff)
        ahead, values = steps > 0, np.empty(len(steps))
        if ahead.any():
            values[ahead] = np.asarray(self._forecast(fh, X))[steps[ahead] - 1]
        if not ahead.all():
            values[~ahead] = pd.Series(self.model_.fitted).reindex(index[~ahead])
        return pd.Series(values, index, name=self._past.name)

    def _predict_quantiles(
        self, fh: Any, X: pd.DataFrame | None, alpha: list[float]
    ) -> pd.DataFrame:
        forecast, rows = self._forecast(fh, X), fh.to_relative(self.cutoff).to_numpy() - 1
        return pd.DataFrame(
            np.column_stack([forecast.quantile(q) for q in alpha])[rows],
            fh.to_absolute_index(self.cutoff),
            self._get_columns(method="predict_quantiles", alpha=alpha),
        )

    def _forecast(self, fh: Any, X: pd.DataFrame | None) -> Forecast[Ensemble]:
        """Every step up to the last of `fh`. Regressors are missing at steps that `X` skips."""
        steps = int(fh.to_relative(self.cutoff).to_numpy().max())
        if X is None or self._known is None:
            return self.model_.forecast(steps)
        every = ForecastingHorizon(np.arange(1, steps + 1), is_relative=True, freq=self.cutoff)
        future = X.reindex(every.to_absolute_index(self.cutoff))
        return self.model_.forecast(steps, future_exog=future)

    @classmethod
    def get_test_params(cls, parameter_set: str = "default") -> list[dict[str, Any]]:
        """The settings that sktime's ``check_estimator`` tries."""
        return [{}, {"sp": 4, "outliers": False}]


def _merged(old: Any, new: Any) -> Any:
    """The rows of both in time order; the new one where both have a row."""
    return old if new is None else pd.concat([old[~old.index.isin(new.index)], new]).sort_index()
