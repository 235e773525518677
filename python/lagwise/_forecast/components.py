"""An automatic forecast as the sum of its parts."""

from collections.abc import Callable

import numpy as np

from lagwise._forecast.combination import Explanation
from lagwise._forecast.quantiles import Quantiles
from lagwise._models.components import (
    CALENDAR,
    effect_name,
    in_units,
    season_name,
    seasonal_swing,
    steps_needed,
)
from lagwise._types import Floats

#: A season up to this long is read off the forecast itself, two cycles further on.
_LONGEST_SWING = 2016


def ensemble_components(
    explain: Callable[[Floats], tuple[Quantiles, Explanation]],
    future: Floats,
    names: tuple[str, ...],
    likely: Floats,
) -> dict[str, Floats]:
    """All but the baseline. `future` is steps × the regressors, which have these `names`.

    The effects are those that the forecaster put in. The seasons start as the series' profiles,
    and gain whatever swings are left in the forecast, so that the baseline is smooth. That takes
    a longer forecast; and a second one, unless the `likely` periods prove right.
    """
    steps = len(future)

    def further(periods: list[float]) -> tuple[Quantiles, Explanation]:
        beyond = ((0, steps_needed(steps, periods) - steps), (0, 0))
        return explain(np.pad(future, beyond, constant_values=np.nan))

    forecast, told = further(_short(likely[(likely > 1) & (likely <= _LONGEST_SWING)].tolist()))
    periods = [period for period in dict.fromkeys(told.seasons) if period > 1]
    if steps_needed(steps, short := _short(periods)) > len(told.profiles):
        forecast, told = further(short)
    centre = forecast.knots[0, :, forecast.knots.shape[2] // 2]
    seasons = {period: told.profiles[:, told.seasons.index(period)] for period in periods}
    rest = centre - told.contributions.sum(axis=1) - sum(seasons.values())
    for period in short:
        swing = seasonal_swing(rest, period)
        seasons[period], rest = seasons[period][: len(swing)] + swing, rest[: len(swing)] - swing
    *regressors, calendar = told.contributions.T
    parts = [(season_name(period), part) for period, part in seasons.items()]
    parts += [(CALENDAR, calendar), *zip(map(effect_name, names), regressors, strict=True)]
    return in_units(centre[:steps], parts, float(forecast.powers[0]))


def _short(periods: list[float]) -> list[float]:
    """Those whose swings are read off the forecast."""
    return periods[:1] + [p for p in periods[1:] if p.is_integer() and p <= _LONGEST_SWING]
