"""The automatic calls for one series."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from lagwise._arima.faults import check_columns, check_domain
from lagwise._arima.forecast import Forecast
from lagwise._arima.model import Model
from lagwise._arima.sample import Sample
from lagwise._arima.specification import Transform, powers
from lagwise._auto.blending import Blending
from lagwise._auto.ensemble import Ensemble, ensemble_of
from lagwise._auto.search import DEFAULT, Search
from lagwise._auto.seasons import periods_of
from lagwise._explore.periods import Period
from lagwise._input.levels import Levels, checked_levels
from lagwise._input.series import observe
from lagwise._types import Gaps, SeriesLike


def auto_arima(
    y: SeriesLike,
    *,
    period: Period = "auto",
    exog: Any = None,
    transform: Transform = None,
    fourier: Mapping[float, int] | None = None,
    constant: bool | None = None,
    d: int | None = None,
    D: int | None = None,
    max_d: int = DEFAULT.max_d,
    max_p: int = DEFAULT.max_p,
    max_q: int = DEFAULT.max_q,
    max_P: int = DEFAULT.max_P,
    max_Q: int = DEFAULT.max_Q,
    max_order: int = DEFAULT.max_order,
    gaps: Gaps = None,
) -> Model:
    """Choose one seasonal ARIMA model: the differences by tests, then the orders by AICc.

    For the most accurate forecast use `forecast`, which averages many models.

    Parameters
    ----------
    y : series
    period : "auto" or int
        The calendar's by default, or found in the values if there are no dates. 1 is not seasonal.
    exog, transform, fourier, gaps
        As for `fit`.
    constant : bool, optional
        By default a mean without differences, and a drift with one if AICc prefers it. True
        allows one difference in all.
    d, D : int, optional
        The numbers of differences, if they are not to be tested for.
    max_d, max_p, max_q, max_P, max_Q : int
    max_order : int
        The limit on p + q + P + Q.

    Returns
    -------
    Model
        Its ``candidates`` lists all that were tried.

    Examples
    --------
    >>> model = lw.auto_arima(lw.datasets.load("airline"), transform="log")
    >>> model.order, model.seasonal_order
    ((0, 1, 1), (0, 1, 1, 12))
    """
    search = Search(max_p, max_q, max_P, max_Q, max_order, d, D, max_d, constant)
    search = search.checked(transform, fourier)
    observed = observe(y, gaps=gaps)
    sample = Sample.of(observed, exog)
    check_columns(sample.columns(search.waves))
    data = sample.batch()
    if search.transform != "auto":
        check_domain(observed, powers(search.transform, data, np.ones(1, np.int64))[0])
    (cohort,) = search.fit(data, periods_of(observed, period))
    return cohort.model(0, sample, observed.notes + cohort.notes)


def forecast(
    y: SeriesLike,
    steps: int,
    *,
    period: Period = "auto",
    level: Levels = (80, 95),
    exog: Any = None,
    future_exog: Any = None,
    nonnegative: bool | None = None,
    gaps: Gaps = None,
) -> Forecast[Ensemble]:
    """Forecast a series with an ensemble of ARIMA models. One finite value is enough.

    Gross outliers are replaced first, and named in the notes.

    Parameters
    ----------
    y : series
    steps : int
    period : "auto", number or tuple
        The calendar's by default, or found in the values if there are no dates. 1 is not seasonal.
        There may be two.
    level : float or sequence of float
        The intervals to show, in percent.
    exog, future_exog : table, optional
        Regressors for the past rows, and for the steps ahead.
    nonnegative : bool, optional
        Whether forecasts and bounds stay at or above zero. By default they do if the data do.
    gaps : {"missing", "zero", "skip"}, optional
        What an absent date is.

    Returns
    -------
    Forecast
        Its ``model`` is the `Ensemble`.

    Examples
    --------
    >>> lw.forecast(lw.datasets.load("airline"), 3).point.round(-1).tolist()
    [450.0, 430.0, 470.0]
    """
    method, levels = Blending.checked(nonnegative), checked_levels(level)
    observed = observe(y, gaps=gaps)
    sample = Sample.of(observed, exog)
    check_columns(sample.regressor_names)
    sample.future(steps, future_exog)  # fail before the work
    ensemble = ensemble_of(sample, method, period, observed.notes)
    return ensemble.forecast(steps, level=levels, future_exog=future_exog)
