"""How far to forecast and how often to backtest, when nobody says."""

from __future__ import annotations

from lagwise._input.series import Observed

_WITHOUT_SEASON = 10
_LONGEST = 168
_FOLDS = 5


def default_steps(observed: Observed) -> int:
    """Two days, weeks or years of quarters, else one season; at most half the series' length."""
    season = round(observed.periods[0]) if observed.periods else 1
    if season == 1:
        steps = _WITHOUT_SEASON
    else:
        steps = 2 * season if season <= 7 or season == 24 else min(season, _LONGEST)
    return max(min(steps, len(observed.values) // 2), 1)


def default_folds(length: int, steps: int) -> int:
    """Up to five, as long as the first still trains on half the series."""
    return max(min(length // max(2 * steps, 1), _FOLDS), 1)


def trial(length: int, steps: int) -> tuple[int, int]:
    """The steps and folds of a report's backtest: a short series gets a shorter horizon."""
    steps = max(min(steps, length // 4), 1)
    return steps, default_folds(length, steps)
