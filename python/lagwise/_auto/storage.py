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
from lagwise._auto.seasons import periods_of
from lagwise._auto.spikes import Spikes
from lagwise._batch.batch import Batch
from lagwise._calendar.stored import require
from lagwise._input.files import array_from_json, array_to_json
from lagwise._types import Ints


def cohort_to_json(cohort: Cohort) -> dict[str, Any]:
    blend = cohort.blend
    return {
        "series": array_to_json(cohort.series),
        "fits": fits_to_json(cohort.fits),
        "waves": cohort.waves,
        "transform": cohort.transform,
        "notes": cohort.notes,
        "blend": blend and [*map(array_to_json, blend[:3]), blend.nonnegative],
        **(
            {"spikes": [*map(array_to_json, blend.spikes)]}
            if blend and blend.spikes.positions.size
            else {}
        ),
    }


def cohort_from_json(saved: Any, data: Batch) -> Cohort:
    series, waves = array_from_json(saved["series"], "i8"), waves_from_json(saved["waves"])
    require(series.ndim == 1 and ((series >= 0) & (series < data.size)).all(), "series")
    columns = data.regressors.shape[1] + len(wave_names(waves))
    fits = fits_from_json(saved["fits"], len(series), columns)
    blend, lengths = None, data.lengths[series]
    if saved["blend"] is not None:
        blend = _blend_from_json(saved, len(fits.series), lengths)
        lengths = lengths - blend.starts
    check_lengths(fits, lengths)
    require(np.isin(np.diff(fits.series, prepend=-1), (0, 1) if blend else (1,)), "members")
    require(fits.series[0] == 0 and fits.series[-1] == len(series) - 1, "members")
    notes = tuple(map(str, saved["notes"]))
    return Cohort(series, fits, waves, checked_transform(saved["transform"]), notes, blend)


def _blend_from_json(saved: Any, members: int, lengths: Ints) -> Blend:
    weights, inflation, starts = map(array_from_json, saved["blend"], ("f8", "f8", "i8"))
    require(
        weights.shape == (members,) and inflation.shape == starts.shape == lengths.shape, "blend"
    )
    require(np.concatenate([weights, inflation, starts + 1]) > 0, "blend")
    spikes = Spikes.none(len(lengths))
    if "spikes" in saved:
        spikes = Spikes(*map(array_from_json, saved["spikes"], ("i8", "f8")))
        positions, values = spikes
        require(positions.shape == values.shape == (len(lengths), values.shape[1]), "spikes")
        require((positions < lengths[:, None]) & np.isfinite(values), "spikes")
    return Blend(
        weights, inflation, starts, Blending.checked(saved["blend"][3]).nonnegative, spikes
    )


def ensemble_to_json(ensemble: Ensemble) -> dict[str, Any]:
    return {
        "description": str(ensemble),
        "notes": ensemble._notes,
        "period": np.asarray(ensemble._period).tolist(),
        "cohort": cohort_to_json(ensemble._cohort),
        "sample": sample_to_json(ensemble._sample),
    }


def ensemble_from_json(saved: Any) -> Ensemble:
    sample = sample_from_json(saved["sample"])
    cohort = cohort_from_json(saved["cohort"], sample.batch())
    require(cohort.blend is not None and len(cohort.series) == 1, "ensemble")
    period = saved.get("period", "auto")
    periods_of(sample.observed, period)
    return Ensemble(cohort, sample, tuple(map(str, saved["notes"])), period)
