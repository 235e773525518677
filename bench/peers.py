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
    #: Only lagwise, statsmodels, statsforecast and R are given these, or lists of lags.
    fixed: Any = None

    @property
    def mean(self):
        return self.order[1] + self.seasonal[1] == 0

    @property
    def degrees(self):
        """The order, with the highest lag in place of a list."""
        return tuple(max(lags) if isinstance(lags, list) else lags for lags in self.order)

    @property
    def held(self):
        """Every ARMA coefficient up to the highest lags: its value, or NaN if it is free."""
        parts = zip(("ar", "ma", "sar", "sma"), self.order[::2] + self.seasonal[:3:2], strict=True)
        values = {}
        for part, lags in parts:
            present = lags if isinstance(lags, list) else range(1, lags + 1)
            for lag in range(1, max(present, default=0) + 1):
                values[f"{part}{lag}"] = np.nan if lag in present else 0.0
        return values | (self.fixed or {})


def with_lagwise(job):
    forecast = lw.fit(job.y, job.order, job.seasonal, exog=job.exog, fixed=job.fixed).forecast(
        STEPS, future_exog=job.future
    )
    return forecast.point, forecast.interval(95)[1]


def with_statsmodels(job):
    if job.fixed:  # it holds part of a polynomial only if that is unconstrained
        free = {"enforce_stationarity": False, "enforce_invertibility": False}
        held = {f"{name[:2]}.L{name[2:]}": value for name, value in job.fixed.items()}
        fitted = ARIMA(job.y, job.exog, job.order, job.seasonal, **free).fit_constrained(held)
    else:
        fitted = ARIMA(job.y, job.exog, job.order, job.seasonal).fit()
    return fitted.get_forecast(STEPS, exog=job.future).predicted_mean


def with_statsforecast(job):
    fixed = {name: value for name, value in job.held.items() if value == value} or None
    model = StatsForecastARIMA(job.degrees, job.seasonal[3] or 1, job.seasonal[:3], fixed=fixed)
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
data <- as.matrix(read.table(args[1])); o <- as.integer(args[2:9]); n <- nrow(data) - o[8]
x <- if (ncol(data) > 1) data[, -1, drop = FALSE]
fixed <- if (length(args) > 9) suppressWarnings(as.numeric(args[-(1:9)]))
best <- Inf; began <- Sys.time()
while (best == Inf || as.numeric(Sys.time() - began, units = "secs") < 0.5) {
  start <- Sys.time()
  fit <- arima(data[1:n, 1], o[1:3], list(order = o[4:6], period = max(o[7], 1)), xreg = x[1:n, ],
               fixed = fixed)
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
        command = ["Rscript", program, data, *map(str, [*job.degrees, *job.seasonal, STEPS])]
        if not np.isnan(held := list(job.held.values())).all():
            command += [str(value).replace("nan", "NA") for value in held + [np.nan] * job.mean]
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
