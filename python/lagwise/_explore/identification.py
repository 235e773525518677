"""The first stage of Box and Jenkins' method: from a series to a model worth trying."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from lagwise import _core
from lagwise._explore import questions
from lagwise._explore.breaks import Breaks, breaks_of
from lagwise._explore.common import count_observed, observe_copy
from lagwise._explore.correlation import Correlogram, acf, pacf
from lagwise._explore.cutoffs import Orders, read_orders
from lagwise._explore.periods import Period
from lagwise._explore.questions import Finding, Transform
from lagwise._input.observed import Observed
from lagwise._types import Floats, Freq, Gaps, Labelled, SeriesLike

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_FEWEST_VALUES = 4
_PLAIN_LAGS = 10
_SEASONS = 3
_MOST_LAGS = 30_000


@dataclass(frozen=True, eq=False, repr=False)
class Identification:
    """What a series needs before modelling, and the orders to try first.

    ``fit(y, result.order, result.seasonal_order, transform=result.transform,
    constant=result.constant)`` fits that model.

    Attributes
    ----------
    transform : "log", 0.5 or None
    order : (p, d, q)
    seasonal_order : (P, D, Q, s) or None
    constant : bool
        Whether to fit a mean or, after one difference, a `drift`.
    periods : tuple
        The seasonal periods, the main one first.
    cycles : tuple
        The lengths of swings that are no season, as they are not tied to fixed times.
    trend : bool
        Whether the level moves.
    breaks : Breaks
        Those of the transformed series.
    acf, pacf : Correlogram or None
        Of the `stationary` series. None if nothing random is left in it.
    findings : dict of Finding
        Each has a ``question``, an ``answer`` and the ``evidence``, in words.

    Examples
    --------
    >>> result = lw.identify(lw.datasets.load("airline"))
    >>> result.findings["transform"].answer
    'Yes, so take logs'
    """

    transform: Transform
    order: tuple[int, int, int]
    seasonal_order: tuple[int, int, int, int] | None
    constant: bool
    periods: tuple[float, ...]
    cycles: tuple[float, ...]
    trend: bool
    breaks: Breaks
    acf: Correlogram | None
    pacf: Correlogram | None
    findings: dict[str, Finding]
    _series: Observed
    _stationary: Floats

    @property
    def d(self) -> int:
        """The number of plain differences."""
        return self.order[1]

    @property
    def D(self) -> int:
        """The number of seasonal differences."""
        return self.seasonal_order[1] if self.seasonal_order else 0

    @property
    def drift(self) -> bool:
        """Whether the differences have a mean, so that forecasts keep rising or falling."""
        return self.constant and self.d + self.D == 1

    @property
    def stationary(self) -> Labelled:
        """The series after the transform and the differences."""
        used = len(self._series.values) - len(self._stationary)
        return self._series.wrap(self._stationary, used)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was assumed about the dates."""
        return self._series.notes

    def __repr__(self) -> str:
        scale = {None: "", "log": " on the logs", 0.5: " on the square roots"}[self.transform]
        lines = [f"Try {self._model}{scale}."]
        for question, answer, evidence in self.findings.values():
            lines += [
                "",
                f"{question} {answer}.",
                textwrap.indent(textwrap.fill(evidence, 86), "  "),
            ]
        return "\n".join([*lines, *self.notes])

    @property
    def _model(self) -> str:
        seasonal = "({},{},{})[{}]".format(*self.seasonal_order) if self.seasonal_order else ""
        return "ARIMA({},{},{})".format(*self.order) + seasonal + " with drift" * self.drift

    def to_frame(self) -> pd.DataFrame:
        """One row a finding: ``question``, ``answer`` and ``evidence``."""
        import pandas as pd

        return pd.DataFrame(list(self.findings.values()), index=list(self.findings))

    def plot(self) -> Figure:
        """Draw the series, its stationary form, and that one's ACF and PACF."""
        from lagwise._draw.series import draw_identification

        series = self._series
        steps = {None: [], "log": ["log"], 0.5: ["square root"]}[self.transform]
        return draw_identification(
            series.labels(0, len(series.values)),
            series.values,
            self._stationary,
            [each.plot for each in (self.acf, self.pacf) if each is not None],
            treatment=", ".join([*steps, f"d = {self.d}", f"D = {self.D}"]),
            name=series.name,
        )


def identify(
    y: SeriesLike, *, period: Period = "auto", gaps: Gaps = None, freq: Freq = None
) -> Identification:
    """Work out the transform, differences and orders that a series suggests, and say why.

    The orders are read from the correlograms as a textbook reads them. They are a place to start;
    `auto_arima` compares fitted models.

    Parameters
    ----------
    y : series
    period : int, tuple of int, or "auto"
    gaps : {"missing", "zero", "skip"}, optional
        What an absent date is.
    freq : str or pandas offset, optional
        The step, such as "D" or "MS". By default it is inferred from the dates.

    Returns
    -------
    Identification
        Print it to read the reasoning.

    Examples
    --------
    >>> result = lw.identify(lw.datasets.load("airline"))
    >>> result.transform, result.order, result.seasonal_order
    ('log', (0, 1, 1), (0, 1, 1, 12))
    """
    observed = observe_copy(y, gaps, freq)
    values = observed.values
    count_observed(values, _FEWEST_VALUES, "identification")
    findings: dict[str, Finding] = {}
    periods, cycles, findings["periods"] = questions.seasons(observed, period)
    season = round(periods[0]) if periods and 2 * periods[0] <= len(values) else 1
    trend, findings["trend"] = questions.trend(values, season)
    transform, findings["transform"] = questions.transform(values, season)
    if transform is not None:
        values = np.log(values) if transform == "log" else np.sqrt(values)
    breaks = breaks_of(observed.with_values(values), period)
    findings["breaks"] = questions.breaks(breaks, transform)
    D = 0
    if season > 1:
        D, findings["D"] = questions.seasonal_difference(values, season)
    d, findings["d"] = questions.difference(values, D, season)
    stationary = _core.difference_series(values, d, D, season)
    constant = d + D == 0
    if d + D == 1:
        constant, findings["drift"] = questions.drift(stationary, season**D, season)
    correlograms = _correlograms(stationary, values, season)
    # The lag just before a season's echoes the season.
    plain_lags = min(_PLAIN_LAGS, max(season - 2, 1)) if season > 1 else _PLAIN_LAGS
    p, q, findings["order"] = _orders(correlograms, 1, plain_lags)
    seasonal_order = None
    if season > 1:
        P, Q, findings["seasonal_order"] = _orders(correlograms, season, _SEASONS)
        seasonal_order = (P, D, Q, season)
    return Identification(
        transform=transform,
        order=(p, d, q),
        seasonal_order=seasonal_order,
        constant=constant,
        periods=periods,
        cycles=cycles,
        trend=trend,
        breaks=breaks,
        acf=correlograms[0] if correlograms else None,
        pacf=correlograms[1] if correlograms else None,
        findings=findings,
        _series=observed,
        _stationary=stationary,
    )


def _correlograms(
    stationary: Floats, values: Floats, season: int
) -> tuple[Correlogram, Correlogram] | None:
    count, _, spread = _core.summarise(stationary)
    _, level, reach = _core.summarise(values)
    if count < _FEWEST_VALUES or spread <= 1e-14 * (abs(level) + reach):
        return None
    lags = min(max(2 * _PLAIN_LAGS, _SEASONS * season), len(stationary) // 2, _MOST_LAGS)
    return replace(acf(stationary, lags), period=season), replace(
        pacf(stationary, lags), period=season
    )


def _orders(
    correlograms: tuple[Correlogram, Correlogram] | None, step: int, count: int
) -> tuple[int, int, Finding]:
    """The AR and MA orders that the first `count` multiples of `step` suggest."""
    if correlograms is None:
        orders = Orders(0, 0, "Nothing random is left to model.")
    elif len(lags := correlograms[0].lags[step::step][:count]):
        orders = read_orders(*correlograms, lags)
    else:
        orders = Orders(0, 0, f"The series is too short to show lag {step}.")
    kind, answer = ("", "p = {}, q = {}") if step == 1 else ("seasonal ", "P = {}, Q = {}")
    finding = Finding(f"Which {kind}AR and MA orders?", answer.format(*orders), orders.reason)
    return orders.ar, orders.ma, finding
