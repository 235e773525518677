"""Fourier terms: a season as a sum of sines and cosines."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from lagwise._checks import InputError, integer, real
from lagwise._input.regressors import MOST_COLUMNS
from lagwise._models.terms.term import Rows, Terms
from lagwise._types import Floats


@dataclass(frozen=True)
class Fourier:
    """cos and sin of 2πk (t + phase) / period at position t, for k = 1 … harmonics."""

    kind: ClassVar[str] = "fourier"
    period: float
    harmonics: int
    phase: int = 0

    @classmethod
    def checked(cls, period: Any, harmonics: Any, phase: Any = 0) -> Self:
        length = real("fourier's period", period, 1.999)
        most = min(int(length / 2), MOST_COLUMNS // 2)
        count = integer(f"fourier's harmonics for period {period}", harmonics, 1, most)
        return cls(length, count, integer("phase", phase, -(2**62), 2**62))

    @property
    def names(self) -> list[str]:
        harmonics = range(1, self.harmonics + 1)
        pairs = [f"{wave}{k}_{self.period:.10g}" for k in harmonics for wave in ("cos", "sin")]
        return pairs[: self._width]

    def columns(self, rows: Rows) -> Floats:
        turns = (rows.positions + self.phase)[:, None] * np.arange(1.0, self.harmonics + 1)
        pairs: Floats = np.exp(2j * np.pi * (turns % self.period / self.period)).view(np.float64)
        return np.ascontiguousarray(pairs[:, : self._width])

    def shifted(self, steps: int) -> Self:
        return replace(self, phase=self.phase + steps)

    @property
    def _width(self) -> int:
        """At k = period / 2 the sine is zero at every position, and is left out."""
        return 2 * self.harmonics - (2 * self.harmonics == self.period)


def fourier_terms(fourier: Any) -> Terms:
    """The terms that the option ``fourier={period: harmonics}`` asks for."""
    if fourier is None:
        return ()
    if not isinstance(fourier, Mapping):
        raise InputError(
            f"fourier must map periods to harmonics, as {{365.25: 4}}, not {fourier!r}"
        )
    return tuple(Fourier.checked(*item) for item in fourier.items())
