"""Fitting a batch in chunks, and keeping or refitting after new rows."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from lagwise._batch.batch import Batch
from lagwise._batch.running import Runner
from lagwise._checks import InputError
from lagwise._explore.common import within_range
from lagwise._models.history import History
from lagwise._models.protocols import Failures, Group, Method
from lagwise._models.sample import LARGEST
from lagwise._types import Floats, Ints

#: Rough seconds to fit one model, for each value and each state of its filter.
UNIT_COST = 1.2e-8
#: And to copy and check one value, which keeps chunks small where fitting itself is free.
_VALUE_COST = 3e-8

Fit = tuple[list[Group], Failures]


def fitting_costs(history: History, work: float) -> Floats:
    """Rough seconds to fit `work` models to each series."""
    season = np.nan_to_num(history.periods[:, 0], nan=12).clip(max=400)
    states = 10 + season + 4 * len(history.regressor_names)
    seconds: Floats = (_VALUE_COST + UNIT_COST * work * states) * (history.data.lengths + 40)
    return seconds


def fit_series(
    method: Method, history: History, series: Ints, runner: Runner, earlier: Iterable[Group] = ()
) -> Fit:
    """Model the chosen series.

    One that is in an `earlier` group, fitted when it had fewer rows, keeps that fit unless it
    `needs_refit`.
    """
    groups = _kept(earlier, history, series)
    if groups:
        series = np.setdiff1d(series, np.concatenate([group.series for group in groups]))

    def task(chunk: slice) -> Callable[[], Fit]:
        return partial(_fit_chunk, method, history.take(series[chunk]))

    failures: Failures = {}
    for chunk, fit in runner.map(task, fitting_costs(history, method.work)[series], "Fitting"):
        found, reasons = renumbered(fit, series[chunk])
        groups += found
        failures |= reasons
    return groups, failures


def fit_others(fit: Callable[[History], Fit], history: History, refused: Failures) -> Fit:
    """`fit` the series that are not `refused`, and add those to the failures."""
    if not refused:
        return fit(history)
    others = np.delete(np.arange(history.size), list(refused))
    groups, failures = renumbered(fit(history.take(others)), others) if len(others) else ([], {})
    return groups, refused | failures


def out_of_range(data: Batch) -> Failures:
    """The series whose values are too large or too small to model."""
    sizes, reasons = np.abs(data.values), {}
    extreme = (sizes > LARGEST) | ((sizes > 0) & (sizes < LARGEST**-0.9))
    for i in np.flatnonzero(data.tally(extreme)).tolist():
        try:
            within_range(data.series(i), LARGEST, "")
        except InputError as error:
            reasons[i] = str(error).lstrip()
    return reasons


def _fit_chunk(method: Method, history: History) -> Fit:
    return fit_others(method.fit, history, out_of_range(history.data))


def _kept(earlier: Iterable[Group], history: History, series: Ints) -> list[Group]:
    """The parts of the groups that are among `series` and need no refit."""
    groups = list(earlier)
    if not groups:
        return []
    eligible = np.zeros(history.size, dtype=bool)
    eligible[series] = True
    eligible[list(out_of_range(history.data))] = False
    kept = []
    for whole in groups:
        if len(which := np.flatnonzero(eligible[whole.series])):
            group = whole.take(which)
            stale = group.fitted.needs_refit(history.take(group.series))
            if not stale.all():
                kept.append(group.take(np.flatnonzero(~stale)))
    return kept


def renumbered(fit: Fit, series: Ints) -> Fit:
    """A fit of ``history.take(series)``, by positions in the history."""
    groups = [Group(series[group.series], group.fitted) for group in fit[0]]
    return groups, {int(series[i]): reason for i, reason in fit[1].items()}
