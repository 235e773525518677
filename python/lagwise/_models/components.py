"""A forecast as the sum of a baseline, seasons and effects."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from lagwise import _core
from lagwise._types import Floats

BASELINE, CALENDAR = "baseline", "calendar"
#: Columns of a total, and of a hierarchy.
OBSERVED, RECONCILIATION = "observed", "reconciliation"


def season_name(period: float) -> str:
    return f"season_{period:.5g}"


def effect_name(regressor: str) -> str:
    """The regressor's own name, unless another column may have it."""
    own = (BASELINE, CALENDAR, OBSERVED, RECONCILIATION)
    taken = regressor in own or regressor.removeprefix("season_").replace(".", "").isdigit()
    return f"{regressor} (exog)" if taken and not regressor.isdigit() else regressor


def steps_needed(steps: int, periods: Sequence[float]) -> int:
    """How far a forecast must go for `seasonal_swing` at each of these periods in turn."""
    return steps + sum(2 * round(period) for period in periods)


def seasonal_swing(path: Floats, period: float) -> Floats:
    """How far a path lies from its centred moving average of one cycle; two cycles shorter.

    The first cycle has no centred average, and may hold a passing deviation that is no season. So
    it takes the swing of the second.
    """
    length = round(period)
    sums = np.append(0, np.cumsum(path - path[0]))
    at = np.arange(len(path) - 2 * length)
    at = np.where(at < length, at + length, at)
    windows = [sums[t + length] - sums[t] for t in (at - length // 2, at - (length - 1) // 2)]
    swing: Floats = path[at] - path[0] - (windows[0] + windows[1]) / (2 * length)
    return swing


def in_units(
    centre: Floats, parts: Iterable[tuple[str, Floats]], power: float
) -> dict[str, Floats]:
    """From parts of `centre` on a Box-Cox scale to what each adds to those before it.

    Parts of one name are added up.
    """
    steps, summed = len(centre), dict[str, Floats]()
    for name, part in parts:
        summed[name] = summed.get(name, 0) + part[:steps]
    levels = np.cumsum([centre - sum(summed.values()), *summed.values()], axis=0)
    levels = _core.untransform(levels, np.full(len(levels), power))
    return dict(zip(summed, np.diff(levels, axis=0), strict=True))


def with_baseline(point: Floats, parts: Mapping[str, Floats]) -> dict[str, Floats]:
    """The parts, after the baseline that makes them add up to `point`."""
    return {BASELINE: point - sum(parts.values()), **parts}
