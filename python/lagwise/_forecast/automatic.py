"""The automatic forecast of one series."""

from typing import Any

from lagwise._arima.checks import check_columns
from lagwise._arima.specification import Transform
from lagwise._explore.periods import Period
from lagwise._forecast.ensemble import Ensemble
from lagwise._forecast.method import Automatic
from lagwise._input.levels import Levels, checked_levels
from lagwise._input.series import observe
from lagwise._models.forecast import Forecast
from lagwise._models.sample import sample_of
from lagwise._types import Freq, Gaps, SeriesLike


def forecast(
    y: SeriesLike,
    steps: int,
    *,
    period: Period = "auto",
    level: Levels = (80, 95),
    exog: Any = None,
    future_exog: Any = None,
    holidays: Any = None,
    nonnegative: bool | None = None,
    transform: Transform = None,
    outliers: bool = True,
    gaps: Gaps = None,
    freq: Freq = None,
) -> Forecast[Ensemble]:
    """Forecast a series with an ensemble of small models. One finite value is enough.

    Effects of the calendar and of regressors are taken out, and gross outliers set aside; the notes
    name them. A trained network then weighs the models by their errors from past origins.

    Parameters
    ----------
    y : series
    steps : int
    period : "auto", number or tuple
        The calendar's by default, or found in the values if there are no dates. 1 is not seasonal.
        There may be two. The calendar's longer seasons count as well, unless it is 1.
    level : float or sequence of float
        The intervals to show, in percent.
    exog, future_exog : table, optional
        Regressors for the past rows, and for the steps ahead: numbers, booleans, text or
        categories. Values may be missing.
    holidays : str or dates, optional
        A code such as ``"US"`` or ``"ES-MD"``, or your own dates, with or without names.
    nonnegative : bool, optional
        Whether forecasts and bounds stay at or above zero. By default they do if the data do.
    transform : {"log", "auto"} or float, optional
        A Box-Cox power, to work on that scale alone. By default several scales are mixed.
    outliers : bool
        If False, the data are taken as they are.
    gaps : {"missing", "zero", "skip"}, optional
        What an absent date is.
    freq : str, optional
        A pandas frequency that states the step of the dates.

    Returns
    -------
    Forecast
        Its ``model`` is the `Ensemble`.

    Examples
    --------
    >>> lw.forecast(lw.datasets.load("airline"), 2).point.round(-1).tolist()
    [450.0, 430.0]
    """
    levels = checked_levels(level)
    ensemble = fit_ensemble(y, period, exog, holidays, nonnegative, transform, outliers, gaps, freq)
    return ensemble.forecast(steps, level=levels, future_exog=future_exog)


def fit_ensemble(
    y: SeriesLike,
    period: Period = "auto",
    exog: Any = None,
    holidays: Any = None,
    nonnegative: bool | None = None,
    transform: Transform = None,
    outliers: bool = True,
    gaps: Gaps = None,
    freq: Freq = None,
) -> Ensemble:
    """The model of `forecast`, for frameworks that fit before they know the horizon."""
    method = Automatic.checked(nonnegative, transform, outliers)
    observed = observe(y, gaps=gaps, freq=freq).observing(holidays)
    sample = sample_of(observed, exog, optional=True)
    check_columns(sample.regressor_names)
    return Ensemble._estimated(sample, observed.notes, method, period)
