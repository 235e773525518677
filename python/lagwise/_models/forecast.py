"""The forecast of one series."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from lagwise._checks import real
from lagwise._input.actual import values_ahead
from lagwise._input.observed import Observed
from lagwise._models.distribution import Distribution, Seed, bounds, checked_paths, columns
from lagwise._types import Floats, Labelled, SeriesLike

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

Source = TypeVar("Source", covariant=True)


@dataclass(frozen=True, eq=False, repr=False)
class Forecast(Generic[Source]):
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
        return self._distribution.sample(checked_paths(paths, self.steps), seed)[:, 0]

    def to_frame(self) -> pd.DataFrame:
        """One row a step: ``point``, then ``lower_80``, ``upper_80`` and so on."""
        import pandas as pd

        return pd.DataFrame(columns(self._distribution, self.levels), self.index)

    def plot(self, ax: Axes | None = None, *, actual: SeriesLike | None = None) -> Axes:
        """Draw the series, the forecast and its intervals.

        `actual` has the values that came: matched by date, or else in order from the first step.
        """
        from lagwise._draw.forecasts import draw_forecast

        past = self._sample
        bands = {level: bounds(self._distribution.quantile, level) for level in self.levels}
        return draw_forecast(
            past.labels(0, len(past.values)),
            past.values,
            self.index,
            self._distribution.quantile(0.5)[0],
            {level: (lower[0], upper[0]) for level, (lower, upper) in bands.items()},
            actual=None if actual is None else values_ahead(past, actual, self.steps),
            name=past.name,
            ax=ax,
        )

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.point, dtype=dtype, copy=copy)

    def __len__(self) -> int:
        return self.steps

    def __repr__(self) -> str:
        table = self.to_frame().to_string(max_rows=30, float_format="{:.6g}".format)
        return "\n".join([f"Forecast from {self.model}", table, *self.notes])

    def _labelled(self, rows: Floats) -> Labelled:
        if not self._sample.labelled:
            return rows[0]  # type: ignore[no-any-return]
        import pandas as pd

        return pd.Series(rows[0], self.index, name=self._sample.name, copy=False)
