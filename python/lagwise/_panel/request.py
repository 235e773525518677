"""What to forecast for a panel."""

from typing import Any, NamedTuple

import numpy as np

from lagwise._arima.regression import Transfers
from lagwise._checks import InputError, integer, plural
from lagwise._input.levels import Levels, checked_levels
from lagwise._input.panel import Panel
from lagwise._models.forecasting import Horizon
from lagwise._models.sample import MOST_STEPS
from lagwise._panel.aggregation import ended
from lagwise._panel.coherence import summed_future
from lagwise._panel.hierarchy import Hierarchy, last_time
from lagwise._panel.result import without

_MOST_FORECASTS = 500_000_000
_ENDS_EARLY = (
    "ends before origin, and a transfer function needs its input in between: add rows that have "
    "the regressors but no value"
)


class Request(NamedTuple):
    """What to forecast, checked before any fitting."""

    #: The series, with the absent rows up to the shared origin unless those are missing values.
    panel: Panel
    steps: int
    levels: tuple[float, ...]
    horizon: Horizon
    failures: dict[int, str]
    #: Only for a hierarchy: the matrix of its sums, and which series have stopped for good.
    sums: Any = None
    ended: Any = None

    @classmethod
    def checked(
        cls,
        panel: Panel,
        steps: int,
        level: Levels,
        future_exog: Any,
        origin: Any,
        transfers: Transfers = (),
    ) -> Request:
        size, steps = len(panel.keys), integer("steps", steps, 1, MOST_STEPS)
        if size * steps > _MOST_FORECASTS:
            raise InputError(
                f"{plural(steps, 'step')} of {size:,} series would be over {_MOST_FORECASTS:,} "
                "forecasts: ask for fewer, or pass a Dask DataFrame"
            )
        if origin is None and panel.layout.hierarchy is not None:
            origin = last_time(panel)
        lead = np.zeros(size, dtype=np.int64) if origin is None else panel.steps_until(origin)
        integer("the steps from a series' end to origin", lead.max(initial=0), 0, MOST_STEPS)
        integer("the steps from all series' ends to origin", lead.sum(), 0, _MOST_FORECASTS)
        delays = {name: x.delay for name, x in transfers if name in panel.observed.regressor_names}
        early = dict.fromkeys(np.flatnonzero(lead).tolist(), _ENDS_EARLY) if delays else {}
        panel, lead, stuck = panel.knowing(future_exog, "future_exog").up_to_origin(lead)
        future, failures = panel.future_regressors(future_exog, steps, lead, delays)
        failures |= early
        request = cls(panel, steps, checked_levels(level), Horizon(future, lead), failures | stuck)
        return request if panel.layout.hierarchy is None else request._with_sums()

    def _with_sums(self) -> Request:
        """Aggregates have no rows of regressors, and a series that has ended needs none."""
        panel, (future, lead) = self.panel, self.horizon
        sums, gone = Hierarchy.of(panel).sums, ended(panel.observed, lead)
        usable = without(len(lead), self.failures) & ~gone & (panel.batch.lengths > 0)
        future = summed_future(sums, future, usable, panel.observed.regressor_names)
        failures = {i: x for i, x in self.failures.items() if i >= sums.shape[0] and not gone[i]}
        return self._replace(
            horizon=Horizon(future, lead), failures=failures, sums=sums, ended=gone
        )
