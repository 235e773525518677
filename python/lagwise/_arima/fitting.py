"""Fitting one model of a given order."""

from collections.abc import Mapping, Sequence
from typing import Any

from lagwise._arima.model import Model
from lagwise._arima.specification import Specification, Transform
from lagwise._arima.structure import Estimator
from lagwise._input.series import observe
from lagwise._models.sample import sample_of
from lagwise._models.terms.events import Event
from lagwise._models.terms.transfer import Transfer
from lagwise._types import Freq, Gaps, SeriesLike


def fit(
    y: SeriesLike,
    order: Sequence[int | Sequence[int]],
    seasonal_order: Sequence[int | Sequence[int]] | None = None,
    *,
    constant: bool | None = None,
    transform: Transform = None,
    exog: Any = None,
    fourier: Mapping[float, int] | None = None,
    events: Mapping[str, Event] | None = None,
    transfer: Mapping[str, Transfer] | None = None,
    fixed: Mapping[str, float] | None = None,
    method: Estimator = "ml",
    holidays: Any = None,
    gaps: Gaps = None,
    freq: Freq = None,
) -> Model:
    """Fit a seasonal ARIMA model, by default by exact maximum likelihood from several starts.

    The model is φ(B) Φ(Bˢ) (1 - B)ᵈ (1 - Bˢ)ᴰ (y - Xβ) = θ(B) Θ(Bˢ) ε, with φ(B) = 1 - Σ φᵢBⁱ and
    θ(B) = 1 + Σ θᵢBⁱ.

    Parameters
    ----------
    y : series
        Missing values may be anywhere.
    order : (p, d, q)
    seasonal_order : (P, D, Q, s), optional
        Any of p, q, P and Q may be a list of the lags that have a coefficient, such as ``[1, 4]``.
    constant : bool, optional
        A mean if d + D = 0, which is the default then; a drift per step if d + D = 1.
    transform : {"log", "auto"} or float, optional
        A Box-Cox power. Forecasts and fitted values come back in the data's units.
    exog : table, optional
        Regressors, one row for each row of `y`. Redundant ones are dropped and named in the notes.
    fourier : {period: harmonics}, optional
        Sine and cosine regressors, for long, several or fractional periods.
    events : {name: event}, optional
        Interventions from `step`, `pulse` and `ramp`.
    transfer : {name: Transfer}, optional
        The transfer function through which a column of `exog` or an event acts.
    fixed : {parameter: value}, optional
        Parameters to hold, by their names in ``params``.
    method : {"ml", "css", "yule-walker", "burg"}
        Exact maximum likelihood or conditional least squares. The last two are for a plain AR(p).
    holidays : str or dates, optional
        A code such as ``"US"`` or ``"ES-MD"``, or your own dates, with or without names.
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
    >>> list(lw.fit(lw.datasets.load("sunspots"), ([1, 2, 9], 0, 0), fixed={"mean": 50}).params)
    ['ar1', 'ar2', 'ar9', 'mean']
    """
    specification = Specification.checked(
        order, seasonal_order, constant, transform, fourier, fixed, method, transfer, events
    )
    observed = observe(y, gaps=gaps, freq=freq).observing(holidays)
    return Model._estimated(specification, sample_of(observed, exog), observed.notes)
