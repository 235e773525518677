"""Forecasts that add up, by weighted least squares on a sparse matrix of sums.

With A the matrix that sums the bottom series b to the aggregates, it minimises

    Σ (b - b̂)² / w + Σ (A b - â)² / v,   with b ≥ 0 where that is asked.

The solution is b = max(b̂ + w Aᵀλ, 0), where λ solves A b + v λ = â: one unknown an aggregate.
Without the floor that is (A w Aᵀ + v) λ = â - A b̂, and one sparse factorisation serves every step.
The floor changes each step's matrix a little, which a few conjugate gradients then make up for.
"""

from __future__ import annotations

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

    A bottom series whose weight is 0 keeps its means.
    """
    from scipy.sparse import diags_array
    from scipy.sparse.linalg import splu

    unit = max(w.max(), v.max(initial=0), 1e-300)
    floor = np.where(nonnegative, 0, -np.inf)[:, None]
    # Small aggregates share members with few others, so to eliminate them first leaves little fill.
    order = np.argsort(np.diff(sums.indptr), kind="stable")
    order = order[(sums @ w)[order] > 0]
    if not len(order):
        return np.maximum(bottom, floor)
    sums, upper, w, v = sums[order], upper[order], w / unit, v[order] / unit
    v, spread = np.maximum(v, _RIDGE * (sums @ w)), sums.T.tocsr()
    normal = sums @ diags_array(w) @ spread + diags_array(v)
    factors = splu(normal.tocsc(), "NATURAL", diag_pivot_thresh=0, options={"SymmetricMode": True})
    system = _System(sums, spread, w[:, None], v[:, None], factors)
    width = max(_BLOCK // len(bottom), 1)
    blocks = [slice(first, first + width) for first in range(0, bottom.shape[1], width)]
    return np.hstack([system.solve(bottom[:, x], upper[:, x], floor) for x in blocks])


class _System(NamedTuple):
    sums: Any
    spread: Any
    w: Floats
    v: Floats
    factors: Any

    def solve(self, bottom: Floats, upper: Floats, floor: Floats) -> Floats:
        """Newton's method for λ: each round holds at the floor the series that lie below it."""
        unit = np.maximum(np.abs(bottom).max(axis=0), 1e-300)
        bottom, upper = bottom / unit, upper / unit
        gap = upper - self.sums @ bottom
        dual = self.factors.solve(gap)
        moved, enough = bottom + self.w * (self.spread @ dual), _TOLERANCE**2 * _dot(gap, dual)
        going = np.flatnonzero((moved < floor).any(axis=0))
        for _ in range(_MOST_ROUNDS):
            if not len(going):
                break
            free = moved[:, going] >= floor
            made = self.sums @ np.maximum(moved[:, going], floor)
            residual = upper[:, going] - made - self.v * dual[:, going]
            change = self._conjugate_gradients(free * self.w, residual, enough[going])
            dual[:, going] += change
            moved[:, going] += self.w * (self.spread @ change)
            going = going[((moved[:, going] >= floor) != free).any(axis=0)]
        means: Floats = np.maximum(moved, floor) * unit
        return means

    def _conjugate_gradients(self, weights: Floats, residual: Floats, enough: Floats) -> Floats:
        """Solves (A weights Aᵀ + v) x = residual in each column."""
        x, direction = np.zeros(residual.shape), self.factors.solve(residual)
        size = _dot(residual, direction)
        for _ in range(_MOST_ITERATIONS):
            if not (going := size > enough).any():
                break
            image = self.sums @ (weights * (self.spread @ direction)) + self.v * direction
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
