"""Panel models as plain data. Reading checks what it is given."""

from __future__ import annotations

from typing import Any

import numpy as np

from lagwise._arima.storage import specification_from_json
from lagwise._auto.blending import Blending
from lagwise._auto.cohorts import Fixed, Method
from lagwise._auto.search import Search
from lagwise._auto.seasons import given_periods
from lagwise._auto.storage import cohort_from_json, cohort_to_json
from lagwise._batch.batch import Batch
from lagwise._calendar.stored import require
from lagwise._input.files import array_from_json, array_to_json
from lagwise._input.frames import ObservedPanel
from lagwise._panel.model import PanelModel

_METHODS = {Fixed: "fit", Search: "auto_arima", Blending: "forecast"}


def panel_to_json(model: PanelModel) -> dict[str, Any]:
    method: Any = model._method
    return {
        "method": _METHODS[type(method)],
        "options": method._asdict(),
        "period": np.asarray(model._period).tolist(),
        "failures": list(model._failures.items()),
        "panel": model._panel.to_json(),
        "data": [array_to_json(array) for array in model._panel.batch],
        "cohorts": [cohort_to_json(cohort) for cohort in model._cohorts],
    }


def panel_from_json(saved: Any) -> PanelModel:
    data = Batch(*map(array_from_json, saved["data"], ("f8", "i8", "f8")))
    require([array.ndim for array in data] == [1, 1, 2] and (data.lengths >= 0).all(), "data")
    require(data.offsets[0] == 0, "data")
    require(data.offsets[-1] == len(data.values) == len(data.regressors), "data")
    cohorts = tuple(cohort_from_json(cohort, data) for cohort in saved["cohorts"])
    failures = {int(i): str(reason) for i, reason in saved["failures"]}
    listed = np.concatenate([list(failures), *(cohort.series for cohort in cohorts)])
    require(np.array_equal(np.sort(listed), np.arange(data.size)), "series")
    given_periods(saved["period"], np.empty((0, 2)))
    panel = ObservedPanel.from_json(saved["panel"], data)
    method = _method(saved["method"], saved["options"])
    return PanelModel(panel, failures, cohorts, method, saved["period"])


def _method(name: str, options: Any) -> Method:
    if name == "fit":
        return Fixed(specification_from_json(options["specification"]))
    if name == "auto_arima":
        return Search(**options).checked(options["transform"], dict(options["waves"]))
    require(name == "forecast", "method")
    return Blending.checked(**options)
