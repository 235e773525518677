"""Forecasts that add up, by weighted least squares on a sparse matrix of sums.

With A the matrix that sums the bottom series b to the aggregates, it minimises

    Σ (b - b̂)² / w + Σ (A b - â)² / v,   with b ≥ 0 where that is asked.

The solution is b = max(b̂ + w Aᵀλ, 0), where λ solves A b + v λ = â: one unknown an aggregate.
Without the floor that is (A w Aᵀ + v) λ = â - A b̂, and one sparse factorisation serves every step.
The floor changes each step's matrix a little, which a few conjugate gradients then make up for.
"""

from typing import Any, NamedTuple

import numpy as np

from lagwise._types import Bools, Floats

#: Of the residual, relative to that of the base forecasts. The sums are exact whatever it is.
_TOLERANCE = 1e-4
_MOST_ITERATIONS, _MOST_ROUNDS = 50, 30
#: Aggregates that are held fixed may repeat each other. This keeps their equations solvable.
_RIDGE = 1e-8
#: The values that one array holds while steps are solved together.
_BLOCK = 2_000_000


def reconcile(
    sums: Any, bottom: Floats, upper: Floats, w: Floats, v: Floats, nonnegative: Bools
) -> Floats:
    """The bottom series' means. `sums` is A; the means have one row a series, one column a step.

    A bottom series whose weight is 0 keeps its means. An aggregate whose weight is NaN has no say.
    """
    unit = max(w.max(), np.fmax.reduce(v, initial=0), 1e-300)
    floor = np.where(nonnegative, 0, -np.inf)[:, None]
    # Small aggregates share members with few others, so to eliminate them first leaves little fill.
    order = np.argsort(np.diff(sums.indptr), kind="stable")
    order = order[((sums @ w > 0) & ~np.isnan(v))[order]]
    if not len(order):
        return np.maximum(bottom, floor)
    sums, upper, w, v = sums[order], upper[order], w / unit, v[order] / unit
    system = _System.of(sums, w, np.maximum(v, _RIDGE * (sums @ w)))
    width = max(_BLOCK // len(bottom), 1)
    blocks = [slice(first, first + width) for first in range(0, bottom.shape[1], width)]
    parts = [system.solve(bottom[:, x], upper[:, x], floor) for x in blocks]
    return parts[0] if len(parts) == 1 else np.hstack(parts)


class _System(NamedTuple):
    sums: Any
    #: w Aᵀ, which takes λ to the moves of the bottom series.
    spread: Any
    v: Floats
    factors: Any

    @classmethod
    def of(cls, sums: Any, w: Floats, v: Floats) -> _System:
        from scipy.sparse import diags_array
        from scipy.sparse.linalg import splu

        spread = sums.T.tocsr()
        spread.data *= w.repeat(np.diff(spread.indptr))
        normal = sums @ spread + diags_array(v)
        # It is symmetric and positive definite, and its columns are too sparse to gain from panels.
        options = {"SymmetricMode": True, "Equil": False}
        factors = splu(normal.tocsc(), "NATURAL", 0, relax=1, panel_size=1, options=options)
        return cls(sums, spread, v[:, None], factors)

    def solve(self, bottom: Floats, upper: Floats, floor: Floats) -> Floats:
        """Newton's method for λ: each round holds at the floor the series that lie below it."""
        gap = upper - self.sums @ bottom
        dual = self.factors.solve(gap)
        moved = self.spread @ dual
        moved += bottom
        # Squares are taken in this unit, so that they cannot overflow.
        unit = np.maximum(np.abs(gap).max(axis=0), 1e-300)
        enough = _TOLERANCE**2 * _dot(gap / unit, dual / unit)
        going = np.flatnonzero((moved < floor).any(axis=0))
        for _ in range(_MOST_ROUNDS):
            if not len(going):
                break
            own = moved.take(going, axis=1)
            free, made = own >= floor, self.sums @ np.maximum(own, floor)
            residual = (upper[:, going] - made - self.v * dual[:, going]) / unit[going]
            change = self._conjugate_gradients(free, residual, enough[going]) * unit[going]
            if not change.any():
                break
            dual[:, going] += change
            own += self.spread @ change
            moved[:, going] = own
            going = going[((own >= floor) != free).any(axis=0)]
        means: Floats = np.maximum(moved, floor, out=moved)
        return means

    def _conjugate_gradients(self, free: Bools, residual: Floats, enough: Floats) -> Floats:
        """Solves (A w Aᵀ + v) x = residual in each column, with w = 0 where it is not `free`."""
        x, direction = np.zeros(residual.shape), self.factors.solve(residual)
        size = _dot(residual, direction)
        for _ in range(_MOST_ITERATIONS):
            if not (going := size > enough).any():
                break
            image = self.sums @ (free * (self.spread @ direction)) + self.v * direction
            step = going * size / np.maximum(_dot(direction, image), 1e-300)
            x += step * direction
            residual = residual - step * image
            scaled, before = self.factors.solve(residual), size
            size = _dot(residual, scaled)
            direction = scaled + size / np.maximum(before, 1e-300) * direction
        return x


def _dot(a: Floats, b: Floats) -> Floats:
    products: Floats = np.einsum("ij,ij->j", a, b)
    return products
