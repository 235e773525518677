"""Fitting one model of a given order."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from lagwise._arima.model import Model
from lagwise._arima.specification import Specification, Transform
from lagwise._input.series import observe
from lagwise._models.sample import sample_of
from lagwise._types import Freq, Gaps, SeriesLike


def fit(
    y: SeriesLike,
    order: Sequence[int],
    seasonal_order: Sequence[int] | None = None,
    *,
    constant: bool | None = None,
    transform: Transform = None,
    exog: Any = None,
    fourier: Mapping[float, int] | None = None,
    gaps: Gaps = None,
    freq: Freq = None,
) -> Model:
    """Fit a seasonal ARIMA model by exact maximum likelihood, from several starting points.

    The model is φ(B) Φ(Bˢ) (1 - B)ᵈ (1 - Bˢ)ᴰ (y - Xβ) = θ(B) Θ(Bˢ) ε, with φ(B) = 1 - Σ φᵢBⁱ and
    θ(B) = 1 + Σ θᵢBⁱ.

    Parameters
    ----------
    y : series
        Missing values may be anywhere.
    order : (p, d, q)
    seasonal_order : (P, D, Q, s), optional
    constant : bool, optional
        A mean if d + D = 0, which is the default then; a drift per step if d + D = 1.
    transform : {"log", "auto"} or float, optional
        A Box-Cox power. Forecasts and fitted values come back in the data's units.
    exog : table, optional
        Regressors, one row for each row of `y`. Redundant ones are dropped and named in the notes.
    fourier : {period: harmonics}, optional
        Sine and cosine regressors, for long, several or fractional periods.
    gaps : {"missing", "zero", "skip"}, optional
        What an absent date is.
    freq : str, optional
        A pandas frequency that states the step of the dates.

    Returns
    -------
    Model

    Examples
    --------
    >>> model = lw.fit(lw.datasets.load("airline"), (0, 1, 1), (0, 1, 1, 12), transform="log")
    >>> {name: round(value, 4) for name, value in model.params.items()}
    {'ma1': -0.4018, 'sma1': -0.5569}
    """
    specification = Specification.checked(order, seasonal_order, constant, transform, fourier)
    observed = observe(y, gaps=gaps, freq=freq)
    return Model._estimated(specification, sample_of(observed, exog), observed.notes)
