"""Fit and forecast with each peer, on its defaults unless said. Each gives point forecasts."""

import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pmdarima_rs
import rustima
import tsecon
from statsforecast.models import ARIMA as StatsForecastARIMA
from statsmodels.tsa.arima.model import ARIMA

import lagwise as lw
from timing import Timing, one_core

STEPS = 12


class Job(NamedTuple):
    """A series and a model, with a mean if there are no differences."""

    y: Any
    order: tuple
    seasonal: tuple = (0, 0, 0, 0)
    exog: Any = None
    future: Any = None

    @property
    def mean(self):
        return self.order[1] + self.seasonal[1] == 0


def with_lagwise(job):
    forecast = lw.fit(job.y, job.order, job.seasonal, exog=job.exog).forecast(
        STEPS, future_exog=job.future
    )
    return forecast.point, forecast.interval(95)[1]


def with_statsmodels(job):
    fitted = ARIMA(job.y, job.exog, job.order, job.seasonal).fit()
    return fitted.get_forecast(STEPS, exog=job.future).predicted_mean


def with_statsforecast(job):
    model = StatsForecastARIMA(job.order, job.seasonal[3] or 1, job.seasonal[:3])
    return model.fit(job.y, job.exog).predict(STEPS, job.future, level=[95])["mean"]


def with_rustima(job):
    model = rustima.SARIMAXModel(job.y, job.order, job.seasonal, job.exog, "c" if job.mean else "n")
    return model.fit().forecast(STEPS, exog=job.future).predicted_mean


def with_rustima_tuned(job):
    """Its low-level calls, on the options that make it fastest."""
    options = {"concentrate_scale": True, "simple_differencing": True, "exog": job.exog}
    options["trend"] = "c" if job.mean else "n"
    params = np.array(rustima.sarimax_fit(job.y, job.order, job.seasonal, **options)["params"])
    arguments = job.y, job.order, job.seasonal, params, STEPS
    return rustima.sarimax_forecast(*arguments, future_exog=job.future, **options)["mean"]


def with_pmdarima_rs(job):
    model = pmdarima_rs.ARIMA(job.order, job.seasonal, with_intercept=job.mean)
    return model.fit(job.y, job.exog).predict(STEPS, job.future, return_conf_int=True)[0]


def with_tsecon(job):
    if job.exog is not None:
        raise NotImplementedError("no regressors")
    seasonal = job.seasonal if job.seasonal[3] else None
    fitted = tsecon.arima_fit(job.y, *job.order, seasonal, job.mean, forecast_steps=STEPS)
    return fitted["forecast_mean"]


PEERS = {
    "statsmodels": with_statsmodels,
    "statsforecast": with_statsforecast,
    "rustima": with_rustima,
    "rustima (tuned)": with_rustima_tuned,
    "pmdarima-rs": with_pmdarima_rs,
    "tsecon": with_tsecon,
}

_R_PROGRAM = """
args <- commandArgs(TRUE)
data <- as.matrix(read.table(args[1])); o <- as.integer(args[-1]); n <- nrow(data) - o[8]
x <- if (ncol(data) > 1) data[, -1, drop = FALSE]
best <- Inf; began <- Sys.time()
while (best == Inf || as.numeric(Sys.time() - began, units = "secs") < 0.5) {
  start <- Sys.time()
  fit <- arima(data[1:n, 1], o[1:3], list(order = o[4:6], period = max(o[7], 1)), xreg = x[1:n, ])
  ahead <- predict(fit, o[8], newxreg = x[-(1:n), ])
  best <- min(best, as.numeric(Sys.time() - start, units = "secs"))
}
cat(best, ahead$pred)
"""


def time_r(job, cap):
    """R's own time for `arima` and `predict`; None where R is absent or refuses."""
    if not shutil.which("Rscript"):
        return None
    table = np.append(job.y, np.full(STEPS, np.nan))
    if job.exog is not None:
        table = np.column_stack([table, np.vstack([job.exog, job.future])])
    with tempfile.TemporaryDirectory() as folder, one_core():
        data, program = Path(folder, "data.txt"), Path(folder, "fit.R")
        np.savetxt(data, table)
        program.write_text(_R_PROGRAM)
        command = ["Rscript", program, data, *map(str, [*job.order, *job.seasonal, STEPS])]
        try:
            done = subprocess.run(command, capture_output=True, text=True, timeout=cap + 1)
        except subprocess.TimeoutExpired:
            return Timing(cap, capped=True)
    if done.returncode:
        return None
    seconds, *forecasts = map(float, done.stdout.split())
    return Timing(seconds, forecasts)


def agree(ours, theirs):
    """Whether their forecasts are within a quarter of a standard error of ours."""
    point, upper = map(np.asarray, ours)
    return bool(np.all(np.abs(np.asarray(theirs) - point) < 0.25 * (upper - point) / 1.96))
