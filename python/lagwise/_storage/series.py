"""The JSON form of the data that a model has seen, for one series and for a panel."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from lagwise._batch.batch import Batch
from lagwise._calendar.frequency import Frequency
from lagwise._calendar.grid import GAP_RULES, Grid
from lagwise._calendar.stored import calendar_from_json, calendar_to_json, plain, require
from lagwise._checks import InputError
from lagwise._input.categories import Regressor, categories_of, is_optional
from lagwise._input.observed import Observed
from lagwise._input.series import gap_rule
from lagwise._storage.arrays import array_from_json, array_to_json

if TYPE_CHECKING:
    from lagwise._input.panel import Panel


def observed_to_json(observed: Observed) -> dict[str, Any]:
    return {
        "name": plain(observed.name),
        "regressor_names": observed.regressor_names,
        "categories": [*map(categories_of, observed.regressor_names)],
        "optional": any(map(is_optional, observed.regressor_names)),
        "gaps": None if observed.gaps is None else GAP_RULES[observed.gaps],
        "failures": {str(i): why for i, why in observed.failures.items()},
        "calendar": calendar_to_json(observed.calendar),
        **{name: array_to_json(array) for name, array in observed.batch._asdict().items()},
    }


def observed_from_json(saved: Any, size: int = 1) -> Observed:
    values, regressors = array_from_json(saved["values"]), array_from_json(saved["regressors"])
    batch = Batch(values, array_from_json(saved["offsets"], "i8"), regressors)
    names, n = _regressor_names(saved), batch.offsets[size]
    require([x.shape for x in batch] == [(n,), (size + 1,), (n, len(names))], "data")
    require(batch.offsets[0] == 0 and (batch.lengths >= 0).all(), "data")
    for codes, categories in zip(regressors.T, map(categories_of, names), strict=True):
        require(categories is None or ~((codes < 0) | (codes >= len(categories))), "categories")
    failures = {int(i): str(why) for i, why in saved["failures"].items()}
    require([0 <= i < size for i in failures], "failures")
    calendar, gaps = calendar_from_json(saved["calendar"], batch.lengths), gap_rule(saved["gaps"])
    return Observed((batch,), calendar, plain(saved["name"]), names, gaps, failures)


def _regressor_names(saved: Any) -> tuple[str, ...]:
    names, optional = saved["regressor_names"], saved.get("optional", False)
    require(isinstance(optional, bool), "regressors")
    pairs = zip(names, saved.get("categories", [None] * len(names)), strict=True)
    return tuple(Regressor(str(name), x and [*map(str, x)], optional) for name, x in pairs)


def panel_to_json(panel: Panel) -> dict[str, Any]:
    keys = [*map(plain, panel.keys)]
    if len(set(keys)) < len(keys):
        raise InputError("two ids are the same once they are saved as text: rename one of them")
    if panel.keys.dtype.kind == "f" and np.isinf(panel.keys).any():
        raise InputError("an infinite id cannot be saved among numbers: rename it")
    return {
        "sample": observed_to_json(panel.observed),
        "keys": keys,
        "layout": {k: plain(x) for k, x in panel.layout.with_type_names()._asdict().items()},
        "freq": panel.freq and panel.freq._asdict() | {"grid": panel.freq.grid._asdict()},
    }


def panel_from_json(saved: Any) -> Panel:
    from lagwise._input.long import LIBRARIES, Layout  # these need pandas, and an array does not
    from lagwise._input.panel import Panel
    from lagwise._input.separate import key_array

    keys, freq = key_array(map(plain, saved["keys"])), saved["freq"]
    layout = Layout(**{name: plain(field) for name, field in saved["layout"].items()})
    require(len(set(keys)) == len(keys) and layout.library in LIBRARIES, "ids or library")
    ids, levels = layout.ids, layout.hierarchy
    require(Layout.of(*layout[:3]).id == layout.id, "id columns")
    require(len(ids) == 1 or all(len(key) == len(ids) for key in keys), "ids")
    require(len(ids) == 1 or layout.id_type is None or len(layout.id_type) == len(ids), "id types")
    require(levels is None or all(set(level) <= set(ids) for level in levels), "hierarchy")
    require(levels is None or isinstance(levels, tuple), "hierarchy")
    freq = freq and Frequency(**freq | {"grid": Grid(**freq["grid"])})
    return Panel(observed_from_json(saved["sample"], len(keys)), keys, layout, freq)
