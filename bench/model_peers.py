"""Each modelling call beside the calls of other libraries that do its job."""

import pickle
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pmdarima_rs
import rustima
from statsmodels.tools import eval_measures
from statsmodels.tsa.arima.model import ARIMA

import lagwise as lw
from explore_peers import Case, array
from peers import STEPS, Job, agree, with_lagwise, with_pmdarima_rs, with_rustima
from timing import close

ORDERS = (1, 0, 1), (0, 1, 1, 12)
#: The peers' searches take minutes beyond this.
LONGEST_SEARCH = 1000
#: statsmodels starts from a large variance, where lagwise is exact.
nearly = partial(close, tolerance=1e-4)


def cases(y):
    """Every call on the monthly or hourly `y`. Peers that need an array are given one."""
    job = Job(array(y), *ORDERS)
    peers = {"rustima": partial(with_rustima, job), "pmdarima-rs": partial(with_pmdarima_rs, job)}
    yield Case("fit and forecast", partial(with_lagwise, job._replace(y=y)), peers, overlap)
    yield from methods(y)
    yield from automatic(y)
    yield from scores(y)


def overlap(ours, theirs):
    """Different optima and models give forecasts that lie within our 95% interval."""
    point, upper = map(np.asarray, ours)
    return agree((point, point + 8 * (upper - point)), theirs)


def methods(y):
    """Those of a fitted model. Ours start from a copy that has computed nothing yet."""
    past, new, ours = y[:-STEPS], y[-STEPS:], lw.fit(y[:-STEPS], *ORDERS)
    # statsmodels cannot append without a declared frequency.
    whole = y.asfreq(pd.infer_freq(y.index)) if isinstance(y, pd.Series) else array(y)
    params, later = [*ours.params.values(), ours.sigma2], whole[-STEPS:]

    def filtered(data=whole[:-STEPS], **options):
        return ARIMA(data, None, *ORDERS).filter(params, **options)

    theirs, holes = filtered(), np.where(np.arange(len(y)) % 11 == 5, np.nan, array(y))
    gappy = ours.apply(holes)

    def case(name, call, peer, same=nearly):
        return Case(f"Model.{name}", call, {"statsmodels": peer}, same)

    yield case("forecast", lambda: ours.forecast(STEPS).point, lambda: theirs.forecast(STEPS))
    yield case(
        "residuals",
        lambda: replace(ours).residuals[24:],
        lambda: filtered(cov_type="none").resid[24:],
        partial(close, tolerance=1e-2),
    )
    yield case(
        "summary",
        lambda: str(replace(ours).summary()),
        lambda: str(filtered().summary()),
        lambda a, b: all(f"{ours.params['ar1']:.4f}" in text for text in (a, b)),
    )
    yield case(
        "diagnose",
        lambda: replace(ours).diagnose(24).ljung_box.statistic,
        lambda: (
            theirs.test_serial_correlation("ljungbox", lags=24)[0, 0, -1],
            theirs.test_normality("jarquebera"),
            theirs.test_heteroskedasticity("breakvar"),
        )[0],
        partial(close, tolerance=1e-2),
    )
    yield case(
        "simulate",
        lambda: ours.simulate(STEPS, paths=1000, seed=0).mean(),
        lambda: np.asarray(theirs.simulate(STEPS, repetitions=1000, anchor="end")).mean(),
        partial(close, tolerance=1e-2),
    )
    yield case(
        "interpolate",
        lambda: gappy.interpolate().values[27::11],
        lambda: (
            ARIMA(holes, None, *ORDERS)
            .smooth(params, cov_type="none")
            .smoother_results.smoothed_forecasts[0, 27::11]
        ),
    )
    yield case(
        "score",
        lambda: ours.score(new),
        lambda: theirs.extend(later).standardized_forecasts_error[0],
    )
    yield case(
        "append",
        lambda: ours.append(new).forecast(STEPS).point,
        lambda: theirs.extend(later).forecast(STEPS),
    )
    yield case(
        "apply",
        lambda: ours.apply(past).forecast(STEPS).point,
        lambda: theirs.apply(whole[:-STEPS]).forecast(STEPS),
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model")

        def saved(save, load):
            save(path)
            return load(path).forecast(STEPS)

        yield case(
            "save, load",
            partial(saved, ours.save, lw.load),
            partial(saved, theirs.save, lambda file: pickle.loads(file.read_bytes())),
        )


def automatic(y):
    values = array(y)
    searches = {
        "rustima": lambda: rustima.auto_arima(values, s=12).result.forecast(STEPS).predicted_mean,
        "pmdarima-rs": lambda: pmdarima_rs.auto_arima(values, m=12).predict(STEPS),
    }
    peers = searches if len(y) <= LONGEST_SEARCH else {}

    def bounded(forecast):
        return forecast.point, forecast.interval(95)[1]

    single = partial(lw.auto_arima, y, period=12)
    yield Case("auto_arima", lambda: bounded(single().forecast(STEPS)), peers, overlap)
    yield Case("forecast", lambda: bounded(lw.forecast(y, STEPS, period=12)), peers, overlap)
    yield Case("backtest", lambda: lw.backtest(y, STEPS, period=12).scores, {})
    yield Case("find_anomalies", lambda: lw.find_anomalies(y, period=12).index, {})
    yield Case("split", partial(lw.split, y), {})


def scores(y):
    guess = y * 1.01
    for name, peer in {"rmse": eval_measures.rmse, "mae": eval_measures.meanabs}.items():
        ours = partial(getattr(lw.metrics, name), y, guess)
        yield Case(f"metrics.{name}", ours, {"statsmodels": partial(peer, y, guess)})
    yield Case("metrics.mase", partial(lw.metrics.mase, y, guess, y), {})
    yield Case("metrics.msis", partial(lw.metrics.msis, y, y, guess, y), {})
