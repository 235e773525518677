"""Anomalies in what regressors and holidays leave unexplained."""

from typing import Any

import numpy as np

from lagwise import _core
from lagwise._anomalies.detection import Anomalies, checked_threshold, detect
from lagwise._batch.batch import Batch
from lagwise._explore.periods import Period
from lagwise._forecast.drivers import Drivers
from lagwise._forecast.local_time import LocalSeries
from lagwise._input.series import observe
from lagwise._models.history import History
from lagwise._models.periods import with_detected
from lagwise._models.sample import sample_of
from lagwise._types import Floats, Freq, Gaps, SeriesLike


def find_anomalies(
    y: SeriesLike,
    *,
    period: Period = "auto",
    threshold: float | None = None,
    exog: Any = None,
    holidays: Any = None,
    gaps: Gaps = None,
    freq: Freq = None,
) -> Anomalies:
    """Find spikes, level shifts and temporary changes, against an automatic ARIMA model.

    Parameters
    ----------
    y : series
    period : "auto" or int
    threshold : float, optional
        The least score that counts, in standard errors. The default grows with the length, so
        that at most about one clean series in twenty gets any alarm.
    exog, holidays : optional
        As for `forecast`. What they explain, such as a closed day, is no anomaly, and stays in
        ``cleaned``.
    gaps : {"missing", "zero", "skip"}, optional
        What an absent date is.
    freq : str, optional
        A pandas frequency that states the step of the dates.

    Returns
    -------
    Anomalies

    Examples
    --------
    >>> lw.find_anomalies([5, 5, 5, 5, 5, 9, 5, 5, 5, 5]).cleaned.round(6)
    array([5., 5., 5., 5., 5., 5., 5., 5., 5., 5.])
    """
    observed = observe(y, gaps=gaps, freq=freq).observing(holidays)
    sample = sample_of(observed, exog, optional=True)
    history = History.of_sample(sample, period)
    return Anomalies(sample, unexplained(history, checked_threshold(threshold)))


def unexplained(history: History, threshold: float | None) -> Floats:
    """`detect` in the series without the effects of their regressors and holidays, if any."""
    values, offsets, _ = history.data
    if not history.regressor_names and history.calendars.calendar.holidays is None:
        return detect(history.data, history.periods, threshold)
    history = history._replace(periods=with_detected(history.data, history.periods))
    adjusted, factors = np.hstack([_without_effects(history, i) for i in range(history.size)])
    rest = Batch(adjusted, offsets, np.empty((len(values), 0)))
    findings = detect(rest, history.periods, threshold)
    findings[1] *= factors
    findings[3] = values + factors * np.nan_to_num(findings[3] - adjusted)
    return findings


def _without_effects(history: History, i: int) -> Floats:
    """Two rows for series i: its adjusted values, and the data's units in one unit of those."""
    series = LocalSeries.of(history, i, np.empty((0, len(history.regressor_names))))
    drivers = Drivers.of(series)
    arrays = series.values, series.periods, drivers.columns, series.days, drivers.holidays
    rows = np.array(_core.without_effects(*arrays))
    if series.places is None:
        return rows
    rows = rows[:, series.places]
    # When the clocks go back two rows share a place, and only the later one is judged.
    rows[0, history.data.series(i) != series.values[series.places]] = np.nan
    return rows
