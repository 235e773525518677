"""The forecast of one series by the core: its members, combined by a trained network."""

import functools
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lagwise import _core
from lagwise._forecast.drivers import Drivers
from lagwise._forecast.local_time import LocalSeries
from lagwise._forecast.quantiles import Quantiles
from lagwise._types import Floats


class Explanation(NamedTuple):
    """What a forecast rests on. Positions are places of its `LocalSeries`."""

    #: Whether a plain rule stands in for the members: for want of values, or for an exact pattern.
    few_values: bool
    exact: bool
    #: The periods that were given or found; and the first, second and longest season used, or 1.
    periods: list[float]
    seasons: list[float]
    #: The first position used; the outliers; and the position from which they end the series.
    first: int
    outliers: list[int]
    doubted_from: int
    #: The members' names, and steps × members.
    names: list[str]
    forecasts: Floats
    weights: Floats
    #: For each regressor and then the calendar: whether it has an effect; and steps × that effect.
    used: list[bool]
    contributions: Floats
    #: Steps × what each of `seasons` adds, by its own past.
    profiles: Floats
    #: What recurs on the calendar, in words.
    patterns: list[str]


def read_combiner(path: Path) -> _core.Combiner:
    """From a file that training/train.py wrote."""
    with np.load(path) as layers:
        return _core.Combiner([layers[name].astype(np.float32) for name in sorted(layers)])


@functools.cache
def combiner() -> _core.Combiner:
    return read_combiner(Path(__file__).with_name("combiner.npz"))


def combine(
    series: LocalSeries, power: float, nonnegative: bool | None, outliers: bool, explained: bool
) -> tuple[Quantiles, Any]:
    """The distribution on the scale of a Box-Cox `power`, or NaN; and perhaps an `Explanation`."""
    values, powers = series.values, np.array([power])
    if transformed := not np.isnan(power):
        values = _core.transform(values, np.array([0, len(values)]), powers)
    # When the clocks go back, later steps of a forecast lie at earlier places.
    order = np.argsort(series.steps, kind="stable")
    back, drivers = order.argsort(), Drivers.of(series)
    knots, loading, time, floored, whole, told = combiner().forecast(
        values,
        series.periods,
        series.steps[order],
        drivers.columns,
        series.days,
        drivers.holidays,
        False if transformed else nonnegative,
        outliers,
        explained,
    )
    support = np.array([floored]), np.array([whole]), powers
    distribution = Quantiles(knots[None, back], *support, loading[None, back], time[None, back])
    told = drivers.named(told, len(series.regressor_names))
    told |= {name: a[back] for name, a in told.items() if isinstance(a, np.ndarray)}
    return distribution, Explanation(**told) if explained else None
