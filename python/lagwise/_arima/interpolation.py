"""A series with its gaps filled."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from lagwise._arima.predictive import Marginals
from lagwise._input.observed import Observed
from lagwise._models.distribution import bounds
from lagwise._types import Floats, Labelled

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Interpolation:
    """A series with each gap filled from both sides. It converts with ``np.asarray``.

    A gap that the data cannot determine stays NaN.

    Examples
    --------
    >>> y = lw.datasets.load("airline")
    >>> y.iloc[60] = np.nan  # was 204
    >>> filled = lw.fit(y, (0, 1, 1), (0, 1, 1, 12), transform="log").interpolate()
    >>> round(filled.values.iloc[60].item()), round(filled.stderr.iloc[60].item())
    (202, 6)
    """

    _observed: Observed
    _marginals: Marginals

    @property
    def values(self) -> Labelled:
        """The observations, and the median at each gap."""
        return self._observed.wrap(self._merged(self._marginals.quantile(0.5)))

    @property
    def stderr(self) -> Labelled:
        """In the data's units, and zero at observations.

        Under a transform it is half the width of the one-standard-error interval.
        """
        spread, marginals = self._marginals.spread[0].copy(), self._marginals
        if not np.isnan(marginals.lambdas[0]):
            rows = (spread > 0) & np.isfinite(spread)
            spread[rows] = (marginals.at(1.0)[0, rows] - marginals.at(-1.0)[0, rows]) / 2
        return self._observed.wrap(spread)

    def interval(self, level: float = 95) -> tuple[Labelled, Labelled]:
        """The bounds that hold each value with `level` percent probability."""
        lower, upper = map(self._merged, bounds(self._marginals.quantile, level))
        return self._observed.wrap(lower), self._observed.wrap(upper)

    def to_frame(self) -> pd.DataFrame:
        """One row an observation: ``value``, ``stderr`` and whether it was ``missing``."""
        import pandas as pd

        missing = np.isnan(self._observed.values)
        table = {"value": np.asarray(self), "stderr": np.asarray(self.stderr), "missing": missing}
        return pd.DataFrame(table, self._observed.labels(0, len(self)))

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the series, with a mark on each filled value."""
        from lagwise._draw.forecasts import draw_anomalies

        filled, gaps = np.asarray(self), np.flatnonzero(np.isnan(self._observed.values))
        labels, kinds = self._observed.labels(0, len(self)), ["filled"] * len(gaps)
        return draw_anomalies(labels, filled, filled, gaps, kinds, name=self._observed.name, ax=ax)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.asarray(self.values, dtype=dtype)

    def __len__(self) -> int:
        return len(self._observed.values)

    def __repr__(self) -> str:
        frame = self.to_frame()
        gaps = frame.loc[frame["missing"], ["value", "stderr"]]
        return (
            f"Interpolation of {len(gaps):,} of {len(self):,} values\n{gaps.to_string(max_rows=20)}"
        )

    def _merged(self, estimates: Floats) -> Floats:
        return np.where(np.isnan(self._observed.values), estimates[0], self._observed.values)
