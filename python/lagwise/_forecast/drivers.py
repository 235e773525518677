"""Regressors and holidays as the core takes them, and its findings under the user's names."""

import re
from typing import Any, NamedTuple

import numpy as np

from lagwise._forecast.local_time import LocalSeries
from lagwise._input.categories import categories_of
from lagwise._models.terms.categories import Categories
from lagwise._types import Floats, Ints

#: A holiday may act so many days before and after itself, and a step may be a year long.
_REACH, _YEAR = 70, 366
_NO_HOLIDAYS = np.empty((0, 2), np.int64)


class Drivers(NamedTuple):
    """For one `LocalSeries`."""

    #: With an indicator for each category, in place of a categorical regressor's codes.
    columns: Floats
    #: The regressor that each column belongs to; None if they are the same.
    owners: Ints | None
    #: Rows of a day and the number of its holiday; and the name of each number.
    holidays: Ints
    holiday_names: list[str]

    @classmethod
    def of(cls, series: LocalSeries) -> Drivers:
        return cls(*_columns(series), *_holidays(series))

    def named(self, told: dict[str, Any], regressors: int) -> dict[str, Any]:
        """The core's explanation, with one source for each regressor, and holidays by name."""
        if told and self.holiday_names:
            patterns = [re.sub(r"\{(\d+)\}", self._name, words) for words in told["patterns"]]
            told = told | {"patterns": patterns}
        if told and self.owners is not None:
            belongs = np.append(self.owners, regressors)[:, None] == np.arange(regressors + 1)
            used, parts = np.array(told["used"]) @ belongs, told["contributions"] @ belongs
            told = told | {"used": used.tolist(), "contributions": parts}
        return told

    def _name(self, placeholder: re.Match[str]) -> str:
        return self.holiday_names[int(placeholder[1])]


def _columns(series: LocalSeries) -> tuple[Floats, Ints | None]:
    if all(categories_of(name) is None for name in series.regressor_names):
        return series.regressors, None
    blocks, observed = [], np.flatnonzero(~np.isnan(series.values))
    for j, name in enumerate(series.regressor_names):
        block = series.regressors[:, [j]]
        if categories_of(name) is not None:
            block = Categories.seen_in(j, name, block[observed, 0]).indicators(block[:, 0])
            block = block[:, 1:] if block.shape[1] == 2 else block  # one flag tells two apart
        blocks.append(block)
    owners = np.arange(len(blocks)).repeat([block.shape[1] for block in blocks])
    return np.ascontiguousarray(np.hstack(blocks)), owners


def _holidays(series: LocalSeries) -> tuple[Ints, list[str]]:
    """They are numbered as they first occur, so that a longer horizon changes no number."""
    if series.holidays is None or not len(series.days):
        return _NO_HOLIDAYS, []
    days, names = series.holidays.between(series.days[0] - _REACH, series.days[-1] + _YEAR)
    numbers: dict[str, int] = {}
    keys = [numbers.setdefault(name, len(numbers)) for name in names]
    return np.column_stack([days, np.array(keys, np.int64)]), list(numbers)
