"""Box-Jenkins time-series analysis: describe a series, fit it, check it and forecast it."""

import importlib
from typing import Any

from lagwise._data.checks import InputError

__all__ = ["InputError"]


def __getattr__(name: str) -> Any:
    if name in ("datasets", "metrics", "panel", "plot"):
        return importlib.import_module(f"lagwise.{name}")
    for home in ("_explore", "_arima", "_auto", "_evaluate", "_app"):
        try:
            return getattr(importlib.import_module(f"lagwise.{home}"), name)
        except AttributeError:
            continue
        except ModuleNotFoundError as error:
            if error.name != f"lagwise.{home}":
                raise
    raise AttributeError(f"module 'lagwise' has no attribute {name!r}")
