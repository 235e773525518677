"""The migration from format 1 to format 2. It maps JSON to JSON, and knows no class of model."""

from typing import Any

import numpy as np

from lagwise._calendar.stored import pack, unpack
from lagwise._storage.arrays import array_from_json, array_to_json

_ORDER = ("p", "d", "q", "P", "D", "Q", "s", "constant")
_GRID = ("scale", "stride", "last", "clock", "days", "slots", "spacing", "fit", "gaps")
_LAYOUT = ("id", "time", "value", "library", "id_type", "time_type")
_TALLY = ("sorted", "duplicates", "absent")


def migrate(kind: str, content: Any) -> dict[str, Any]:
    return {"model": _model, "ensemble": _ensemble, "panel": _panel}[kind](content)


def _model(old: Any) -> dict[str, Any]:
    sample = dict(old["sample"])
    return {
        "specification": _specification(old["specification"], sample.pop("phase")),
        "notes": old["notes"],
        "fit": _fits(old["fit"]),
        "uncertainty": None if old["stderr"] is None else _uncertainty(old["stderr"], old["fit"]),
        "candidates": None if old["candidates"] is None else _fits(old["candidates"]),
        "sample": _sample(sample),
    }


def _ensemble(old: Any) -> dict[str, Any]:
    fitted = _fitted(old["cohort"], len(old["sample"]["regressor_names"]))
    return {
        "method": {"kind": "forecast", "nonnegative": fitted["nonnegative"]},
        "period": old.get("period", "auto"),
        "notes": old["notes"],
        "fitted": fitted,
        "sample": _sample(old["sample"]),
    }


def _panel(old: Any) -> dict[str, Any]:
    options, regressors = dict(old["options"]), len(old["panel"]["regressors"])
    if old["method"] == "fit":
        options["specification"] = _specification(options["specification"])
    elif old["method"] == "auto_arima":
        options["terms"] = _terms(options.pop("waves"))
    return {
        "method": {"kind": old["method"], **options},
        "period": old["period"],
        "failures": [{"series": series, "reason": reason} for series, reason in old["failures"]],
        "panel": _panel_data(old["panel"], old["data"]),
        "groups": [
            {"series": cohort["series"], "fitted": _fitted(cohort, regressors)}
            for cohort in old["cohorts"]
        ],
    }


def _sample(old: Any) -> dict[str, Any]:
    """One series kept no count of its absent rows, nor whether its gap rule was given."""
    (n,) = old["values"]["shape"]
    grid = {"scale": 0, "stride": 1, "last": n - 1, "gaps": 0}
    calendar = dict(old["calendar"] or {"axis": {"kind": "position", "name": None}, "grid": grid})
    calendar["axes"] = [calendar.pop("axis")]
    calendar |= dict.fromkeys(("axis_of", *_TALLY, "restated"), pack(np.zeros(1, np.int64)))
    gaps, offsets = (None, "zero", "skip")[calendar["grid"]["gaps"]], np.array([0, n], np.int64)
    new = {"calendar": calendar, "gaps": gaps, "failures": {}, "offsets": array_to_json(offsets)}
    return {name: old[name] for name in ("name", "regressor_names", "values", "regressors")} | new


def _panel_data(old: Any, data: Any) -> dict[str, Any]:
    """Grids and tallies were each one table of fields × series."""
    size, layout = len(old["keys"]), dict(zip(_LAYOUT, old["layout"], strict=True))

    def rows(name: str, count: int) -> Any:
        return map(pack, unpack(old[name], count * size).reshape(count, size))

    calendar = {"axes": old["axes"], "axis_of": old["axis_of"], "times": old["stamps"]}
    calendar["grid"] = dict(zip(_GRID, rows("grids", len(_GRID)), strict=True))
    calendar |= zip(_TALLY, rows("tally", 4), strict=False)
    calendar["restated"] = pack(np.zeros(size, np.int64))
    sample = dict(zip(("values", "offsets", "regressors"), data, strict=True))
    sample |= {"name": str(layout["value"]), "regressor_names": old["regressors"]}
    sample |= {"gaps": old["gaps"], "failures": old["failures"], "calendar": calendar}
    return {"sample": sample, "keys": old["keys"], "layout": layout, "freq": None}


def _specification(old: Any, phase: int = 0) -> dict[str, Any]:
    order, transform, waves = old
    named = dict(zip(_ORDER, order, strict=True))
    return {"order": named, "transform": transform, "terms": _terms(waves, phase)}


def _terms(waves: Any, phase: int = 0) -> list[dict[str, Any]]:
    return [
        {"kind": "fourier", "period": period, "harmonics": harmonics, "phase": phase}
        for period, harmonics in waves
    ]


def _fits(old: Any) -> dict[str, Any]:
    orders = dict(zip(_ORDER, array_from_json(old["orders"], "i8").T, strict=True))
    free = orders["p"] + orders["q"] + orders["P"] + orders["Q"]
    counts = {"free": array_to_json(free), "held": array_to_json(0 * free)}
    return {**old, **counts, "orders": {name: array_to_json(a) for name, a in orders.items()}}


def _uncertainty(stderr: Any, fit: Any) -> dict[str, Any]:
    """A model that was applied to another series kept its standard errors, but no correlations."""
    size = len(array_from_json(stderr))
    sources = sum(array_from_json(fit[name]).size for name in ("coefficients", "beta"))
    return {
        "stderr": stderr,
        "correlation": array_to_json(np.where(np.eye(size), 1.0, np.nan)),
        "sources": array_to_json(np.zeros((1, sources, sources + 1))),
    }


def _fitted(cohort: Any, regressors: int) -> dict[str, Any]:
    """A cohort held a model for each series or, if it had a blend, an ensemble."""
    shared = {"fits": _fits(cohort["fits"]), "terms": _terms(cohort["waves"])}
    shared["notes"] = cohort["notes"]
    if cohort["blend"] is None:
        return {"kind": "arima", "transform": cohort["transform"], **shared}
    weights, inflation, starts, nonnegative = cohort["blend"]
    none = array_to_json(np.empty((len(array_from_json(starts, "i8")), 0)))
    positions, replacements = cohort.get("spikes", (none, none))
    # A member's Fourier coefficients come in pairs after the regressors', and unused ones are NaN.
    used = ~np.isnan(array_from_json(cohort["fits"]["beta"])[:, 1 + regressors :])
    harmonics = (used * (np.arange(used.shape[1], dtype=np.int64) // 2 + 1)).max(axis=1, initial=0)
    return {
        "kind": "weighted ensemble",
        **shared,
        "harmonics": array_to_json(harmonics),
        "weights": weights,
        "inflation": inflation,
        "starts": starts,
        "outliers": {"positions": positions, "replacements": replacements},
        "nonnegative": nonnegative,
    }
