"""The forecast of one series."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from lagwise._checks import InputError, real
from lagwise._input.actual import values_ahead
from lagwise._input.observed import Observed
from lagwise._models.components import OBSERVED, RECONCILIATION, with_baseline
from lagwise._models.distribution import Distribution, Seed, bounds, checked_paths, columns
from lagwise._models.moved import Moved
from lagwise._models.totals import Periods, is_count, past_totals
from lagwise._types import Floats, Ints, Labelled, SeriesLike

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Forecast[Source]:
    """The next values of a series, with their uncertainty, in the data's units.

    It converts to its `point` with ``np.asarray``.

    Attributes
    ----------
    model : Model or Ensemble
        What made it.
    steps : int
    levels : tuple of float
        The intervals, in percent, that `to_frame` and `plot` show.

    Examples
    --------
    >>> model = lw.fit(lw.datasets.load("airline"), (0, 1, 1), (0, 1, 1, 12), transform="log")
    >>> model.forecast(2, level=95).to_frame().round(1).to_numpy()
    array([[450.4, 418.6, 484.7],
           [425.7, 390.7, 463.9]])
    """

    model: Source
    steps: int
    levels: tuple[float, ...]
    _distribution: Distribution
    _sample: Observed
    #: The regressors: steps × columns.
    _future: Floats
    #: What was assumed about the steps ahead.
    _notes: tuple[str, ...] = ()

    @cached_property
    def index(self) -> Any:
        """The labels of the steps: dates for a dated series, else positions."""
        return self._sample.labels(self._sample.length, self._sample.length + self.steps)

    @property
    def point(self) -> Labelled:
        """The median: the value is as likely to fall above it as below."""
        return self._labelled(self._distribution.quantile(0.5))

    @property
    def mean(self) -> Labelled:
        """The expected value, the one to add up. It differs from `point` under a transform."""
        return self._labelled(self._distribution.mean())

    @property
    def notes(self) -> tuple[str, ...]:
        """What was assumed or given up."""
        return (*self.model.notes, *self._notes)  # type: ignore[attr-defined]

    def interval(self, level: float = 95) -> tuple[Labelled, Labelled]:
        """The lower and upper bounds that hold each value with `level` percent probability."""
        lower, upper = bounds(self._distribution.quantile, level)
        return self._labelled(lower), self._labelled(upper)

    def quantile(self, q: float) -> Labelled:
        """What each value stays below with probability `q`, between 0 and 1."""
        return self._labelled(self._distribution.quantile(real("q", q, 0, 1)))

    def simulate(self, paths: int = 1, *, seed: Seed = None) -> Floats:
        """Possible futures, `paths` × steps, with this forecast's distribution at each step."""
        return self._distribution.sample(checked_paths(paths, len(self._future)), seed)[:, 0]

    def total(self, by: Any = None) -> Total[Source]:
        """The sum over the horizon, over each calendar period, or over each block of steps.

        Parameters
        ----------
        by : str or int, optional
            A pandas frequency, such as ``"W"``, ``"MS"`` or ``"YS-APR"``; or a number of steps.
            A calendar period that has begun includes the values that it has.

        Examples
        --------
        >>> forecast = lw.fit([3, 5, 4, 6], (0, 1, 0)).forecast(3)
        >>> forecast.total().point.tolist(), forecast.total(2).complete.tolist()
        ([18.0], [True, False])
        """
        if is_count(by):
            return self._summed(self._periods().in_blocks(by), by)
        no_lead = np.zeros(1, np.int64)
        return self._summed(Periods.of_calendar(self._sample, no_lead, self.steps, by), by)

    def cumulative(self) -> Total[Source]:
        """The running sum: at each step, the total up to it."""
        return self._summed(self._periods().cumulative(), None)

    def components(self) -> pd.DataFrame:
        """One row a step, in the data's units, that adds up to `point`.

        The columns are ``baseline``, each season as in ``season_12``, ``calendar``, and each
        regressor or event under its name.

        Examples
        --------
        >>> list(lw.forecast(lw.datasets.load("airline"), 12).components())
        ['baseline', 'season_12', 'calendar']
        """
        import pandas as pd

        return pd.DataFrame(self._components, self.index, copy=True)

    def plot_components(self) -> Figure:
        """Draw the forecast beside its baseline, and each other component that is not zero."""
        from lagwise._draw.components import draw_components

        return draw_components(self.index, self._components, name=self._sample.name)

    def to_frame(self) -> pd.DataFrame:
        """One row a step: ``point``, then ``lower_80``, ``upper_80`` and so on."""
        import pandas as pd

        return pd.DataFrame(columns(self._distribution, self.levels), self.index)

    def plot(self, ax: Axes | None = None, *, actual: SeriesLike | None = None) -> Axes:
        """Draw the series, the forecast and its intervals.

        `actual` has the values that came: matched by date, or else in order from the first step.
        """
        from lagwise._draw.forecasts import draw_forecast

        bands = {level: bounds(self._distribution.quantile, level) for level in self.levels}
        return draw_forecast(
            *self._past(),
            self.index,
            self._distribution.quantile(0.5)[0],
            {level: (lower[0], upper[0]) for level, (lower, upper) in bands.items()},
            actual=None if actual is None else self._came(actual),
            name=self._sample.name,
            ax=ax,
        )

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.point, dtype=dtype, copy=copy)

    def __len__(self) -> int:
        return self.steps

    def __repr__(self) -> str:
        table = self.to_frame().to_string(max_rows=30, float_format="{:.6g}".format)
        return "\n".join([f"Forecast from {self.model}", table, *self.notes])

    @cached_property
    def _components(self) -> dict[str, Floats]:
        if (explain := getattr(self.model, "_components", None)) is None:
            raise InputError(f"only a model or an ensemble has components, not {self.model}")
        parts, point = explain(self._future), self._distribution.quantile(0.5)[0]
        if isinstance(self._distribution, Moved):
            parts[RECONCILIATION] = point - self._distribution.source.quantile(0.5)[0]
        return with_baseline(point, parts)

    def _periods(self) -> Periods:
        return Periods.of_steps(self._sample, np.zeros(1, np.int64), self.steps)

    def _summed(self, periods: Periods, by: Any) -> Total[Source]:
        sums, steps = self._distribution.sums(periods.windows), periods.times.shape[1]
        shared = self._sample, self._future, self._notes
        return Total(self.model, steps, self.levels, sums, *shared, _of=self, _rows=periods, _by=by)

    def _past(self) -> tuple[Any, Floats]:
        """The labels and values to draw before the forecast."""
        return self._sample.labels(0, self._sample.length), self._sample.values

    def _came(self, actual: SeriesLike) -> Floats:
        return values_ahead(self._sample, actual, self.steps)

    def _labelled(self, rows: Any) -> Labelled:
        if not self._sample.labelled:
            return rows[0]  # type: ignore[no-any-return]
        import pandas as pd

        return pd.Series(rows[0], self.index, name=self._sample.name, copy=False)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Total[Source](Forecast[Source]):
    """A `Forecast` of sums, from `Forecast.total` or `Forecast.cumulative`.

    A calendar period is labelled as by pandas' ``resample``, and any other sum as its last step.

    Examples
    --------
    >>> years = lw.forecast(lw.datasets.load("airline")[:-3], 12).total("YS")
    >>> years.observed.tolist(), years.complete.tolist()
    ([4431.0, 0.0], [True, False])
    """

    #: What is added up, and how.
    _of: Forecast[Source]
    _rows: Periods
    _by: Any

    @cached_property
    def index(self) -> Any:
        """The labels of the sums."""
        return self._labels(self._rows.times[0])

    @property
    def complete(self) -> Labelled:
        """False for a period that the horizon cuts short, or that lacks an earlier value."""
        return self._labelled(self._rows.complete.copy())

    @property
    def observed(self) -> Labelled:
        """The part of each sum that is known already."""
        return self._labelled(self._rows.observed.copy())

    @property
    def notes(self) -> tuple[str, ...]:
        """Those of the forecast, and which periods are incomplete."""
        return (*super().notes, *self._rows.notes(self._sample.calendar.axis))

    def total(self, by: Any = None) -> Total[Source]:
        """As `Forecast.total`, where a number counts these sums."""
        return super().total(by) if is_count(by) else self._of.total(by)

    def to_frame(self) -> pd.DataFrame:
        """One row a sum: ``point``, the bounds and ``mean``; with `by`, two more columns."""
        extra = self._rows.columns(marked=self._by is not None)
        return super().to_frame().assign(mean=self._distribution.mean()[0], **extra)

    @cached_property
    def _components(self) -> dict[str, Floats]:
        """The median of a sum is not the sum of medians. The baseline takes the difference."""
        _, *parts = self._of._components.items()
        sums = {name: self._rows.windows.add(part[None])[0] for name, part in parts}
        sums |= {OBSERVED: self._rows.observed[0]} if self._rows.observed.any() else {}
        return with_baseline(self._distribution.quantile(0.5)[0], sums)

    def _periods(self) -> Periods:
        return self._rows

    def _labels(self, times: Ints) -> Any:
        return self._sample.calendar.axis.labels(times) if self._sample.labelled else times

    def _past(self) -> tuple[Any, Floats]:
        times, sums = past_totals(self._sample, self._by, self._of.steps)
        shown = 0 if self._rows.windows.running or isinstance(self._of, Total) else len(sums)
        return self._labels(times[:shown]), sums[:shown]

    def _came(self, actual: SeriesLike) -> Floats:
        return self._rows.windows.total(self._of._came(actual)[None])[0]  # type: ignore[no-any-return]
