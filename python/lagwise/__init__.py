"""Box-Jenkins time-series analysis: describe a series, fit it, check it and forecast it.

Each name is imported on first use, so that a program pays only for what it calls.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lagwise import datasets as datasets
    from lagwise import metrics as metrics
    from lagwise import panel as panel
    from lagwise import plot as plot
    from lagwise._anomalies.detection import Anomalies as Anomalies
    from lagwise._arima.automatic import auto_arima as auto_arima
    from lagwise._arima.diagnostics import Diagnosis as Diagnosis
    from lagwise._arima.fitting import fit as fit
    from lagwise._arima.interpolation import Interpolation as Interpolation
    from lagwise._arima.model import Model as Model
    from lagwise._arima.process import Process as Process
    from lagwise._arima.summary import Summary as Summary
    from lagwise._checks import InputError as InputError
    from lagwise._evaluate.anomalies import find_anomalies as find_anomalies
    from lagwise._evaluate.backtesting import backtest as backtest
    from lagwise._evaluate.results import Backtest as Backtest
    from lagwise._evaluate.splitting import split as split
    from lagwise._explore.breaks import Breaks as Breaks
    from lagwise._explore.breaks import find_breaks as find_breaks
    from lagwise._explore.correlation import Correlogram as Correlogram
    from lagwise._explore.correlation import acf as acf
    from lagwise._explore.correlation import acovf as acovf
    from lagwise._explore.correlation import pacf as pacf
    from lagwise._explore.decomposition import Decomposition as Decomposition
    from lagwise._explore.decomposition import decompose as decompose
    from lagwise._explore.dependence import ccf as ccf
    from lagwise._explore.dependence import mutual_information as mutual_information
    from lagwise._explore.differencing import diff as diff
    from lagwise._explore.differencing import ndiffs as ndiffs
    from lagwise._explore.differencing import nsdiffs as nsdiffs
    from lagwise._explore.differencing import undiff as undiff
    from lagwise._explore.hypotheses import TestResult as TestResult
    from lagwise._explore.hypotheses import heteroscedasticity as heteroscedasticity
    from lagwise._explore.hypotheses import jarque_bera as jarque_bera
    from lagwise._explore.hypotheses import ljung_box as ljung_box
    from lagwise._explore.identification import Identification as Identification
    from lagwise._explore.identification import identify as identify
    from lagwise._explore.periods import find_periods as find_periods
    from lagwise._explore.spectrum import Spectrum as Spectrum
    from lagwise._explore.spectrum import periodogram as periodogram
    from lagwise._explore.spectrum import welch as welch
    from lagwise._explore.stationarity import adf as adf
    from lagwise._explore.stationarity import kpss as kpss
    from lagwise._explore.stationarity import phillips_perron as phillips_perron
    from lagwise._explore.uneven import lomb_scargle as lomb_scargle
    from lagwise._forecast.automatic import forecast as forecast
    from lagwise._forecast.ensemble import Ensemble as Ensemble
    from lagwise._loading import load as load
    from lagwise._models.forecast import Forecast as Forecast
    from lagwise._models.forecast import Total as Total
    from lagwise._models.terms.events import pulse as pulse
    from lagwise._models.terms.events import ramp as ramp
    from lagwise._models.terms.events import step as step
    from lagwise._models.terms.transfer import Transfer as Transfer
    from lagwise._read.series import read as read
    from lagwise._read.series import read_panel as read_panel
    from lagwise._report.report import report as report

__version__ = "0.2.0"

_SUBMODULES = ("datasets", "metrics", "panel", "plot")
_NAMES = {
    "_checks": ("InputError",),
    "_explore.correlation": ("Correlogram", "acf", "acovf", "pacf"),
    "_explore.dependence": ("ccf", "mutual_information"),
    "_explore.differencing": ("diff", "ndiffs", "nsdiffs", "undiff"),
    "_explore.spectrum": ("Spectrum", "periodogram", "welch"),
    "_explore.uneven": ("lomb_scargle",),
    "_explore.periods": ("find_periods",),
    "_explore.decomposition": ("Decomposition", "decompose"),
    "_explore.hypotheses": ("TestResult", "heteroscedasticity", "jarque_bera", "ljung_box"),
    "_explore.stationarity": ("adf", "kpss", "phillips_perron"),
    "_explore.breaks": ("Breaks", "find_breaks"),
    "_explore.identification": ("Identification", "identify"),
    "_arima.process": ("Process",),
    "_arima.fitting": ("fit",),
    "_models.terms.transfer": ("Transfer",),
    "_models.terms.events": ("step", "pulse", "ramp"),
    "_arima.model": ("Model",),
    "_models.forecast": ("Forecast", "Total"),
    "_arima.summary": ("Summary",),
    "_arima.diagnostics": ("Diagnosis",),
    "_arima.interpolation": ("Interpolation",),
    "_arima.automatic": ("auto_arima",),
    "_forecast.automatic": ("forecast",),
    "_forecast.ensemble": ("Ensemble",),
    "_anomalies.detection": ("Anomalies",),
    "_evaluate.anomalies": ("find_anomalies",),
    "_evaluate.splitting": ("split",),
    "_evaluate.backtesting": ("backtest",),
    "_evaluate.results": ("Backtest",),
    "_loading": ("load",),
    "_report.report": ("report",),
    "_read.series": ("read", "read_panel"),
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}

if not TYPE_CHECKING:
    __all__ = [*_HOMES, *_SUBMODULES]

    def __getattr__(name: str) -> object:
        if name in _SUBMODULES:
            return importlib.import_module(f"lagwise.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'lagwise' has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f"lagwise.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted(__all__)
