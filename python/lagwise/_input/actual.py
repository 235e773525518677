"""The values that came after a forecast was made."""

import numpy as np

from lagwise._checks import InputError, plural
from lagwise._input.observed import Observed
from lagwise._input.series import later_rows
from lagwise._types import Floats, SeriesLike


def values_ahead(past: Observed, actual: SeriesLike, steps: int) -> Floats:
    """One value for each of the `steps` after `past`; NaN where `actual` has none."""
    values, _, times = later_rows(past.calendar.axis, actual, "actual")
    ahead = np.full(steps, np.nan)
    if times is None:
        if len(values) > steps:
            raise InputError(
                f"actual has {len(values):,} values for {plural(steps, 'step')}, and no dates to "
                "match them by; pass only those that follow the series"
            )
        ahead[: len(values)] = values
        return ahead
    future = past.calendar.times(past.length + np.arange(steps))
    _, step, row = np.intersect1d(future, times, return_indices=True)
    if not len(step):
        raise InputError(
            f"actual has no value at the forecast's times, which begin at "
            f"{past.calendar.show(past.length)}; pass an array to match them by position"
        )
    ahead[step] = values[row]
    return ahead
