"""The estimated effect of one input."""

import math
from typing import NamedTuple

import numpy as np

from lagwise import _core
from lagwise._arima.equation import Equation
from lagwise._arima.uncertainty import Covariance
from lagwise._batch.batch import Batch
from lagwise._checks import InputError, integer, shown
from lagwise._models.sample import MOST_STEPS
from lagwise._types import Floats


class TransferFunction(NamedTuple):
    """(Σ wⱼBʲ) Bᵇ / (1 - Σ dᵢBⁱ). A plain regressor has only w₀."""

    delay: int
    weights: Floats
    denominator: Floats
    #: Those of the weights and then the denominator, among a model's coefficients followed by β.
    places: list[int]

    @classmethod
    def of(cls, name: str, equation: Equation, values: Floats) -> TransferFunction:
        inputs = {each.name: each for each in equation.regression.inputs}
        if not isinstance(name, str) or name not in inputs:
            raise InputError(
                f"{shown(name)} is not a regressor or event of the model: it has {list(inputs)}"
            )
        _, transfer, columns, _, coefficients = inputs[name]
        weights = [equation.size + 1 + j for j in columns]
        denominator = [equation.size - equation.regression.degree + i for i in coefficients]
        delay = transfer.delay if transfer else 0
        return cls(
            delay, np.nan_to_num(values[weights]), values[denominator], weights + denominator
        )

    @property
    def gain(self) -> float:
        return float(self.weights.sum() / (1 - self.denominator.sum()))

    def gain_stderr(self, covariance: Covariance) -> float:
        """By the delta method."""
        slopes = np.repeat([1.0, self.gain], [len(self.weights), len(self.denominator)])
        parts = slopes * covariance.stderr[self.places] / (1 - self.denominator.sum())
        size = math.hypot(*parts) or 1.0
        correlation = covariance.correlation[np.ix_(self.places, self.places)]
        return size * math.sqrt(abs(parts / size @ correlation @ (parts / size)))

    def impulse_response(self, steps: int) -> Floats:
        steps = integer("steps", steps, 1, MOST_STEPS)
        weights = np.pad(self.weights, (self.delay, steps))[:steps]
        column, shape = Batch.single(weights, weights[:, None]), (0, 1, len(self.denominator))
        return _core.divide(*column, [shape], self.denominator[None])[:, 0]
