"""Cohorts and ensembles as plain data. Reading checks what it is given."""

from __future__ import annotations

from typing import Any

import numpy as np

from lagwise._arima.specification import checked_transform, wave_names
from lagwise._arima.storage import (
    check_lengths,
    fits_from_json,
    fits_to_json,
    sample_from_json,
    sample_to_json,
    waves_from_json,
)
from lagwise._auto.blending import Blending
from lagwise._auto.cohorts import Cohort
from lagwise._auto.ensemble import Ensemble
from lagwise._auto.mixture import Blend
from lagwise._data.batch import Batch
from lagwise._data.files import array_from_json, array_to_json
from lagwise._data.stored import require


def cohort_to_json(cohort: Cohort) -> dict[str, Any]:
    blend = cohort.blend
    return {
        "series": array_to_json(cohort.series),
        "fits": fits_to_json(cohort.fits),
        "waves": cohort.waves,
        "transform": cohort.transform,
        "notes": cohort.notes,
        "blend": blend and [*map(array_to_json, blend[:3]), blend.nonnegative],
    }


def cohort_from_json(saved: Any, data: Batch) -> Cohort:
    series, waves = array_from_json(saved["series"], "i8"), waves_from_json(saved["waves"])
    require(series.ndim == 1 and ((series >= 0) & (series < data.size)).all(), "series")
    columns = data.regressors.shape[1] + len(wave_names(waves))
    fits = fits_from_json(saved["fits"], len(series), columns)
    blend, lengths = None, data.lengths[series]
    if saved["blend"] is not None:
        weights, inflation, starts = map(array_from_json, saved["blend"], ("f8", "f8", "i8"))
        blend = Blend(weights, inflation, starts, Blending.checked(saved["blend"][3]).nonnegative)
        require(
            weights.shape == fits.series.shape and inflation.shape == starts.shape == series.shape,
            "blend",
        )
        require(np.concatenate([weights, inflation, starts + 1]) > 0, "blend")
        lengths = lengths - starts
    check_lengths(fits, lengths)
    require(np.isin(np.diff(fits.series, prepend=-1), (0, 1) if blend else (1,)), "members")
    require(fits.series[0] == 0 and fits.series[-1] == len(series) - 1, "members")
    notes = tuple(map(str, saved["notes"]))
    return Cohort(series, fits, waves, checked_transform(saved["transform"]), notes, blend)


def ensemble_to_json(ensemble: Ensemble) -> dict[str, Any]:
    return {
        "description": str(ensemble),
        "notes": ensemble._notes,
        "cohort": cohort_to_json(ensemble._cohort),
        "sample": sample_to_json(ensemble._sample),
    }


def ensemble_from_json(saved: Any) -> Ensemble:
    sample = sample_from_json(saved["sample"])
    cohort = cohort_from_json(saved["cohort"], sample.batch())
    require(cohort.blend is not None and len(cohort.series) == 1, "ensemble")
    return Ensemble(cohort, sample, tuple(map(str, saved["notes"])))
