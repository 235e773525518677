"""What a model that a search chose may have missed, as its own last errors show it.

No test can rule out a slight drift or one more unit root, and either leaves the one-step errors
with a mean that lasts. A variance that grows with the series leaves the last ones too large.
"""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from lagwise._arima.predictive import EstimatedForecast
from lagwise._batch.batch import Batch
from lagwise._calendar.stored import require
from lagwise._storage.arrays import array_from_json, array_to_json
from lagwise._types import Floats, Ints

#: An error's weight falls by a factor of e over this share of the series.
_RECENT = 0.25


class Misfit(NamedTuple):
    """One element a model."""

    #: The root mean square of a bias that all future innovations share, in units of σ.
    bias: Floats
    #: The factor on σ, which is at least 1.
    scale: Floats

    @classmethod
    def of(cls, errors: Batch) -> Misfit:
        """From each model's standardised one-step errors.

        With weights w that add up to 1, the bias is the recent mean Σ w e, give or take √Σ w². The
        squared scale is Σ w e² over the mean of e².
        """
        usable = np.isfinite(errors.values)
        counts, e = errors.tally(usable), errors.values[usable]
        series, lengths = np.arange(errors.size).repeat(counts), counts.repeat(counts)
        age = counts.cumsum()[series] - np.arange(len(e))

        def total(values: Floats) -> Floats:
            return np.bincount(series, values, errors.size).astype(np.float64)

        w = np.exp(-age / (_RECENT * lengths))
        w /= total(w)[series]
        ratio = total(w * e * e) / np.maximum(total(e * e / lengths), 1e-300)
        return cls(np.sqrt(total(w * e) ** 2 + total(w * w)), np.sqrt(np.maximum(ratio, 1)))

    def take(self, rows: Ints) -> Misfit:
        return Misfit(self.bias[rows], self.scale[rows])

    def allowed_for(self, forecast: EstimatedForecast) -> EstimatedForecast:
        return replace(forecast, errors=partial(self._errors, forecast))

    def _errors(self, forecast: EstimatedForecast, with_effects: bool) -> tuple[Floats, Floats]:
        """Those of the forecast, with the bias as one more source."""
        known, sigma = forecast.known, forecast.sigma
        (spread, factor, freedom), effects = forecast.errors(with_effects)
        moves = self.bias[:, None] * [known.bias_effect(row) for row in range(len(sigma))]
        if with_effects:
            effects = np.concatenate([effects, (moves / sigma[:, None])[:, None]], axis=1)
        return np.array([np.hypot(spread, moves), factor * self.scale[:, None], freedom]), effects

    def to_json(self) -> dict[str, Any]:
        return {name: array_to_json(array) for name, array in self._asdict().items()}

    @classmethod
    def from_json(cls, saved: Any, count: int) -> Misfit | None:
        """That of so many models; None for models whose order was given."""
        if saved is None:
            return None
        bias, scale = (array_from_json(saved[name]) for name in cls._fields)
        require(bias.shape == scale.shape == (count,), "misfit")
        require((bias >= 0) & (scale >= 1) & np.isfinite(bias + scale), "misfit")
        return cls(bias, scale)
