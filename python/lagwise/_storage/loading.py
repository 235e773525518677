"""Opening whatever was saved."""

from __future__ import annotations

from typing import Any

from lagwise._arima.storage import model_from_json
from lagwise._auto.storage import ensemble_from_json
from lagwise._calendar.stored import undamaged
from lagwise._input.files import PathLike, load_document
from lagwise._panel.storage import panel_from_json

_READERS = {"model": model_from_json, "ensemble": ensemble_from_json, "panel": panel_from_json}


def load(path: PathLike) -> Any:
    """Open a saved model, ensemble or panel. Loading runs no code from the file.

    Examples
    --------
    >>> lw.fit(lw.datasets.load("nile"), (0, 1, 1)).save("nile.json")
    >>> lw.load("nile.json").order
    (0, 1, 1)
    """
    kind, content = load_document(path)
    with undamaged("model"):
        return _READERS[kind](content)
