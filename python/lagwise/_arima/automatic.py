"""Choosing one model for one series."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from lagwise._arima.checks import check_columns, check_domain
from lagwise._arima.model import Model
from lagwise._arima.selection import DEFAULT, Search
from lagwise._arima.specification import Transform, powers
from lagwise._explore.periods import Period
from lagwise._input.series import observe
from lagwise._models.drivers import terms_for
from lagwise._models.history import History
from lagwise._models.sample import sample_of
from lagwise._models.terms.fourier import fourier_terms
from lagwise._types import Freq, Gaps, SeriesLike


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
    holidays: Any = None,
    gaps: Gaps = None,
    freq: Freq = None,
) -> Model:
    """Choose one seasonal ARIMA model: the differences by tests, then the orders by AICc.

    For the most accurate forecast use `forecast`, which averages many models.

    Parameters
    ----------
    y : series
    period : "auto" or int
        The calendar's by default, or found in the values if there are no dates. 1 is not seasonal.
    exog, transform, fourier, holidays, gaps, freq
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
        Its ``candidates`` lists all that were tried. One that was set aside, for a root on the
        unit circle or roots that cancel, has an infinite AICc.

    Examples
    --------
    >>> model = lw.auto_arima(lw.datasets.load("airline"), transform="log")
    >>> model.order, model.seasonal_order
    ((0, 1, 1), (0, 1, 1, 12))
    """
    limits = max_p, max_q, max_P, max_Q, max_order
    search = Search(*limits, d, D, max_d, constant, transform, fourier_terms(fourier)).checked()
    observed = observe(y, gaps=gaps, freq=freq).observing(holidays)
    sample = sample_of(observed, exog)
    history = History.of_sample(sample, period)
    search = replace(search, terms=terms_for(sample, search.terms))
    check_columns(history.names(search.terms))
    if search.transform != "auto":
        check_domain(observed, powers(search.transform, history.data, np.ones(1, np.int64))[0])
    ((_, winner),), candidates = search.select(history)
    model = winner.as_chosen(history).single(sample, observed.notes, search, period)
    return replace(model, _candidates=candidates) if len(candidates.series) else model
