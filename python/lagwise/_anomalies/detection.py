"""Spikes, level shifts and temporary changes, by the method of Chen and Liu (1993) made exact."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from lagwise import _core
from lagwise._anomalies.outliers import without_outliers
from lagwise._anomalies.thresholds import (
    default_thresholds,
    least_sigmas,
    leniency,
    relative_noise,
    resolution,
)
from lagwise._arima.approximation import imputed, pilot_orders, rough_estimate
from lagwise._arima.fits import Fits, Problems
from lagwise._arima.order import Order
from lagwise._arima.seasons import carried_season, longer_season
from lagwise._arima.selection import LONGEST_SEASON, Search, recent
from lagwise._batch.batch import Batch, ranges
from lagwise._batch.traits import intermittent, least, most
from lagwise._checks import real
from lagwise._input.observed import Observed
from lagwise._models.history import History
from lagwise._models.periods import with_detected
from lagwise._types import Floats, Ints, Labelled

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

KINDS = np.array(["", "spike", "level shift", "temporary change"])
#: A small search: a large model would bend to explain the anomalies.
SEARCH = Search(max_p=2, max_q=2, max_P=1, max_Q=1, max_order=4, max_d=1)
#: Longer seasons get no seasonal AR term, which would double the state: the cost is its square.
_LONG = 200
#: The first search, whose model the anomalies have distorted, takes these shares of the thresholds.
#: A level shift needs least, because the model takes it for a root near 1.
_FIRST_LOOK = np.array([0.97, 0.76, 0.97])
#: The log scale is used where it raises the log-likelihood by this much.
_LOG_EVIDENCE = 4.0
#: Values below so many times their resolution are counts, which this Box-Cox power makes symmetric.
_SMALL_COUNT, _COUNT_POWER = 100, 2 / 3


@dataclass(frozen=True, eq=False, repr=False)
class Anomalies:
    """The values of a series that its model cannot explain, in time order.

    Examples
    --------
    >>> y = lw.datasets.load("airline")
    >>> y.iloc[100] *= 1.3
    >>> found = lw.find_anomalies(y)
    >>> found.positions.tolist(), found.kind.tolist()
    ([100], ['spike'])
    """

    _observed: Observed
    _findings: Floats  # as from `detect`

    @property
    def positions(self) -> Ints:
        """Where each anomaly begins."""
        return np.flatnonzero(self._findings[0])

    @property
    def index(self) -> Any:
        """The labels of `positions` for pandas input, else the positions."""
        return self._observed.labels(0, len(self._observed.values))[self.positions]

    @property
    def kind(self) -> Any:
        """``"spike"``, ``"level shift"``, or ``"temporary change"``, which fades by 0.7 a step."""
        return KINDS[self._findings[0, self.positions].astype(np.int64)]

    @property
    def size(self) -> Floats:
        """Each anomaly's effect on its first value, in the data's units."""
        sizes: Floats = self._findings[1, self.positions]
        return sizes

    @property
    def score(self) -> Floats:
        """Each effect over its standard error."""
        scores: Floats = self._findings[2, self.positions]
        return scores

    @property
    def cleaned(self) -> Labelled:
        """The series without the effects."""
        return self._observed.wrap(self._findings[3].copy())

    @property
    def notes(self) -> tuple[str, ...]:
        """What was assumed about the dates."""
        return self._observed.notes

    def to_frame(self) -> pd.DataFrame:
        """One row an anomaly: ``value``, ``kind``, ``size`` and ``score``."""
        import pandas as pd

        return pd.DataFrame(columns(self._observed.values, self._findings), self.index)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the series and its cleaned version, with a mark on each anomaly."""
        from lagwise._draw.forecasts import draw_anomalies

        values, name = self._observed.values, self._observed.name
        labels, kinds = self._observed.labels(0, len(values)), self.kind.tolist()
        return draw_anomalies(
            labels, values, self._findings[3], self.positions, kinds, name=name, ax=ax
        )

    def __len__(self) -> int:
        return len(self.positions)

    def __repr__(self) -> str:
        if not len(self):
            return "No anomalies."
        table = self.to_frame().to_string(max_rows=30, float_format="{:.4g}".format)
        return f"{len(self):,} anomal{'ies' if len(self) > 1 else 'y'}\n{table}"


def checked_threshold(threshold: float | None) -> float | None:
    return None if threshold is None else real("threshold", threshold, 1)


def columns(values: Floats, findings: Floats) -> dict[str, Any]:
    """The columns of a table of anomalies."""
    at = np.flatnonzero(findings[0])
    kind, size, score, _ = findings[:, at]
    return {"value": values[at], "kind": KINDS[kind.astype(np.int64)], "size": size, "score": score}


def detect(data: Batch, periods: Floats, threshold: float | None) -> Floats:
    """Four rows laid out like the values: the kind (0 for none), size, score and cleaned value.

    Anomalies distort the model that finds them. So where there may be some, the model is chosen
    again on the cleaned series, and the search repeated.
    """
    thresholds = np.full((data.size, 3), threshold) if threshold else default_thresholds(data.seen)
    cleaned, found, _, _ = without_outliers(data, periods)
    shares = np.ones(len(data.values)) if threshold else leniency(cleaned, found)
    findings = _search(data, cleaned, found, _FIRST_LOOK * thresholds, shares)
    if len(again := np.flatnonzero(data.tally(findings[0] > 0))):
        cleaned = data._replace(values=findings[3]).take(again)
        found = with_detected(cleaned, periods[again])
        rows = ranges(data.offsets[again], data.lengths[again])
        findings[:, rows] = _search(
            data.take(again), cleaned, found, thresholds[again], shares[rows]
        )
    return findings


def _search(
    data: Batch, cleaned: Batch, periods: Floats, thresholds: Floats, shares: Floats
) -> Floats:
    """Look for anomalies in `data` with models of `cleaned`.

    The model carries one season. A longer one with a pattern of its own is taken out beforehand.
    """
    week, weeks = np.zeros(len(data.values)), longer_season(cleaned, periods)
    for i in np.flatnonzero(weeks).tolist():
        week[slice(*data.offsets[i : i + 2])] = _core.stiff_season(cleaned.series(i), weeks[i])[0]
    rest, cleaned = (batch._replace(values=batch.values - week) for batch in (data, cleaned))
    seasons = carried_season(periods[:, 0], cleaned, LONGEST_SEASON)
    fits = _models(rest, cleaned, seasons)
    estimates = fits.coefficients, fits.beta, fits.sigma
    floors = least_sigmas(rest, fits.lambdas, seasons)
    noise = relative_noise(cleaned, fits.lambdas, seasons)
    noise[(floors > fits.sigma).repeat(data.lengths)] = 1  # the floor stands in for the noise
    findings = _core.find_anomalies(
        *rest, *fits.problems.arrays, *estimates, thresholds, floors, noise, shares
    )
    findings[3] = np.where(findings[3] == rest.values, data.values, findings[3] + week)
    return findings


def _models(data: Batch, cleaned: Batch, seasons: Ints) -> Fits:
    """One for each series, on a scale that both `data` and `cleaned` allow."""
    cleaned = imputed(recent(cleaned, seasons), seasons, 2 * seasons)
    lambdas = _scales(cleaned, np.minimum(least(data), least(cleaned)), seasons)
    scaled = cleaned._replace(values=_core.transform(cleaned.values, cleaned.offsets, lambdas))
    history, found = History.undated(scaled, np.outer(seasons, [1.0, 0.0])), []
    for search, rows in ((SEARCH, seasons <= _LONG), (replace(SEARCH, max_P=0), seasons > _LONG)):
        if len(own := np.flatnonzero(rows)):
            winners = search.select(history.take(own))[0]
            found += [models.fits._replace(series=own[series]) for series, models in winners]
    fits = Fits.join(found)
    return fits.take(np.argsort(fits.series))._replace(lambdas=lambdas)


def _scales(data: Batch, lowest: Floats, seasons: Ints) -> Floats:
    """Small counts, and amounts that reach zero, are skewed and get a root. Other positive series
    get the log where the airline model fits clearly better on it."""
    orders = pilot_orders(Order(d=1, q=1), seasons)
    plain, logged = (
        rough_estimate(data, Problems(np.arange(data.size), orders, np.full(data.size, power)), 2)
        for power in (np.nan, 0.0)
    )
    clearly = (logged.loglik > plain.loglik + _LOG_EVIDENCE) & (lowest > 0)
    counts = most(data) < _SMALL_COUNT * resolution(data)
    skewed = (lowest >= 0) & (counts | (least(data) == 0))
    cases = [intermittent(data) & skewed, plain.exact, skewed, clearly]
    return np.select(cases, [0.5, np.nan, _COUNT_POWER, 0.0], np.nan)
