"""A backtest of one series."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lagwise._batch.batch import Batch
from lagwise._batch.running import Runner
from lagwise._checks import InputError
from lagwise._evaluate.folds import (
    Folds,
    Outcome,
    Predict,
    holidays_for,
    method_of,
    run_folds,
    takes_missing,
)
from lagwise._evaluate.results import Backtest
from lagwise._explore.periods import Period
from lagwise._input.categories import decoded
from lagwise._input.levels import Levels, bound_names
from lagwise._input.observed import Observed
from lagwise._input.series import observe
from lagwise._input.values import floats
from lagwise._models.forecast import Forecast
from lagwise._models.history import History
from lagwise._models.sample import sample_of
from lagwise._types import Floats, Freq, Gaps, SeriesLike


def backtest(
    y: SeriesLike,
    steps: int,
    *,
    model: Any = None,
    folds: int = 5,
    stride: int | None = None,
    window: int | None = None,
    refit: bool = True,
    period: Period = "auto",
    exog: Any = None,
    level: Levels = (80, 95),
    holidays: Any = None,
    gaps: Gaps = None,
    freq: Freq = None,
) -> Backtest:
    """Forecast from several past origins, each with only its own past, and score the forecasts.

    Parameters
    ----------
    y : series
    steps : int
        The horizon of each fold. The last fold ends with the series.
    model : Model or callable, optional
        By default the ensemble of `forecast`. Of a `Model` only the specification is used. A
        callable, such as `auto_arima`, takes the training series (and ``exog=`` and
        ``holidays=``, if given) and returns something with ``.forecast(steps)``.
    folds : int
    stride : int, optional
        The distance between origins; by default `steps`.
    window : int, optional
        Train on this many last rows, instead of on all.
    refit : bool
        If False, estimate on the first fold and append the later rows.
    period, exog, holidays, level, gaps, freq
        As for `forecast`. Regressors are taken as known ahead.

    Returns
    -------
    Backtest

    Examples
    --------
    >>> result = lw.backtest(lw.datasets.load("airline"), 12)
    >>> result.scores["mae"].idxmin()
    'model'
    """
    plan, method = Folds.checked(steps, folds, stride, window, refit, level), method_of(model)
    observed = observe(y, gaps=gaps, freq=freq).observing(holidays_for(model, holidays))
    names = model._sample.regressor_names if method and hasattr(model, "_sample") else ()
    if names and exog is None:
        raise InputError(f"exog is needed: the model has the regressors {list(names)}")
    sample = sample_of(observed, exog, names or None, takes_missing(method))
    history = History.of_sample(sample, period)
    failures = plan.faults(history.data)
    if not failures:
        predict = method or calling(model, sample, plan)
        outcome, failures = run_folds(history, plan, predict, Runner.checked(None, None))
    if failures:
        raise InputError(f"y {failures[0]}")
    return Backtest(plan, outcome, sample)


def calling(function: Callable[..., Any], sample: Observed, plan: Folds) -> Predict:
    """Forecasts of one series' folds by the user's own function, one call a fold."""
    origins = plan.origins(np.array([sample.length]))
    cuts = zip(plan.starts(origins)[0].tolist(), origins[0].tolist(), strict=True)

    holidays = sample.calendar.holidays

    def named(option: str, regressors: Floats) -> dict[str, Any]:
        table = decoded(sample.regressor_names, regressors)
        return {option: table} if table else {}

    def predict(train: Batch, future: Floats) -> tuple[Outcome, dict[int, str]]:
        fitted, known, rows = None, 0, []
        for fold, (start, stop) in enumerate(cuts):
            first = start if plan.refit or fold == 0 else known
            part = train.take(np.array([fold]), first - start)
            past, options = sample.wrap(part.values, first), named("exog", part.regressors)
            if first == start:
                fitted = function(past, **options, **({"holidays": holidays} if holidays else {}))
                fitted = fitted.model if isinstance(fitted, Forecast) else fitted
            else:
                fitted = _method(fitted, "append")(past, **options)
            ahead = _method(fitted, "forecast")(plan.steps, **named("future_exog", future[fold]))
            rows.append(_columns(ahead, plan))
            known = stop
        return {name: np.array([row[name] for row in rows]) for name in rows[0]}, {}

    return predict


def _method(fitted: Any, name: str) -> Any:
    if not hasattr(fitted, name):
        raise InputError(f"model returned a {type(fitted).__name__}, which has no .{name}()")
    return getattr(fitted, name)


def _columns(ahead: Any, plan: Folds) -> Outcome:
    """A forecast's point, mean and bounds. Plain numbers are points without bounds."""
    table = {"point": floats(getattr(ahead, "point", ahead), "model's forecast").ravel()}
    if len(table["point"]) != plan.steps or not np.isfinite(table["point"]).all():
        raise InputError(f"model's forecast must be {plan.steps} finite values, not {ahead!r:.200}")
    mean = getattr(ahead, "mean", None)  # that of an array is a method
    known = mean is not None and not callable(mean)
    table["mean"] = np.asarray(mean).ravel() if known else table["point"]
    for level in plan.levels:
        bounds = (
            ahead.interval(level) if hasattr(ahead, "interval") else [table["point"] * np.nan] * 2
        )
        table |= dict(zip(bound_names(level), map(np.asarray, bounds), strict=True))
    return table
