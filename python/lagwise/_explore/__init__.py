"""Describing a series."""

import importlib
from typing import Any

_MODULES = {
    "correlation": ("Correlogram", "acf", "acovf", "pacf"),
    "dependence": ("ccf", "mutual_information"),
    "differencing": ("diff", "undiff", "ndiffs", "nsdiffs"),
    "spectrum": ("Spectrum", "periodogram", "welch"),
    "uneven": ("lomb_scargle",),
    "periods": ("find_periods",),
    "decomposition": ("Decomposition", "decompose"),
    "hypotheses": ("TestResult", "ljung_box", "jarque_bera", "heteroscedasticity"),
    "stationarity": ("adf", "kpss"),
    "breaks": ("Breaks", "find_breaks"),
    "identification": ("Identification", "identify"),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
