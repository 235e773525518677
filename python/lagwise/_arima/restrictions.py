"""Which of a model's coefficients are free, for the core's map from points to coefficients."""

import functools
from typing import NamedTuple

import numpy as np

from lagwise import _core
from lagwise._arima.order import Order
from lagwise._arima.regression import Regression
from lagwise._arima.structure import Structure
from lagwise._checks import InputError
from lagwise._types import Bools, Floats

ALL_FREE = _core.Parametrisation()
#: Burg's start is found at this first coefficient of a free denominator.
_TYPICAL_DECAY = 0.5
#: Fixed values that leave a root this near the unit circle are made up for by the free lags, in
#: polynomials up to this degree.
_MARGIN = 1e-3
_LONGEST_SEARCHED = 60


class Polynomial(NamedTuple):
    """Its part of the coefficients and of the point."""

    coefficients: slice
    coordinates: range
    #: Whether all its coefficients are free.
    complete: bool


class Restrictions(NamedTuple):
    """The coefficients are φ, θ, Φ and Θ at every lag up to the highest, then the denominators'."""

    #: The values of those that are not free, and values of the others that suit them.
    values: Floats
    free: Bools
    #: The constant, then the columns of the regression; NaN where it is free.
    beta: Floats
    polynomials: list[Polynomial]
    denominators: list[tuple[int, int, int]]
    #: The point of `values`.
    anchor: Floats
    core: _core.Parametrisation

    @property
    def linearised(self) -> _core.Parametrisation:
        """The map of the model in which each denominator's coefficients are further regressors."""
        arma = self.polynomials[3].coefficients.stop
        if arma == len(self.free):
            return self.core
        beta = np.append(self.beta, np.where(self.free[arma:], np.nan, 0.0))
        return _core.Parametrisation(self.values[:arma], self.free[:arma], beta, [])


@functools.lru_cache(maxsize=256)
def restrictions_of(order: Order, structure: Structure, regression: Regression) -> Restrictions:
    """Raises `InputError` for an unknown name, or fixed values that nothing makes stationary."""
    places, fixed = dict(structure.places(order, regression)), dict(structure.fixed)
    if unknown := [name for name in fixed if name not in places]:
        raise InputError(
            f"fixed names {unknown[0]!r}, which is not a parameter of this model: it has "
            f"{', '.join(places) or 'none'}"
        )
    sizes = [order.p, order.q, order.P, order.Q, *(size for _, _, size in regression.denominators)]
    given = np.zeros(sum(sizes) + 1 + regression.width)
    given[sum(sizes) :] = np.nan
    given[list(places.values())] = [fixed.get(name, np.nan) for name in places]
    held, beta = given[: sum(sizes)], given[sum(sizes) :]
    free, values, polynomials = np.isnan(held), np.nan_to_num(held), []
    for k, (size, stop) in enumerate(zip(sizes, np.cumsum(sizes).tolist(), strict=True)):
        part, sign = slice(stop - size, stop), -1 if k in (1, 3) else 1
        coordinates = range(int(free[: part.start].sum()), int(free[:stop].sum()))
        polynomials.append(Polynomial(part, coordinates, len(coordinates) == size))
        values[part] = sign * _made_stationary(sign * values[part], free[part])
        if sign > 0 and not roots_beyond(values[part], 1 + 1e-9):
            own = {
                name: value for name, value in fixed.items() if part.start <= places[name] < stop
            }
            remedy = "For a unit root use d or D" if k < 4 else "For a lasting effect use a step"
            raise InputError(
                f"fixed={own} is not stationary{', with any other lags tried' * bool(coordinates)}"
                f": every root of its polynomial must lie outside the unit circle. {remedy}"
            )
    anchor = values[free]
    for denominator in polynomials[4:]:
        if denominator.complete:
            values[denominator.coefficients.start] = _TYPICAL_DECAY
            anchor[denominator.coordinates.start] = np.arctanh(_TYPICAL_DECAY)
    core = _core.Parametrisation(values, free, beta, regression.denominators)
    return Restrictions(values, free, beta, polynomials, regression.denominators, anchor, core)


def roots_beyond(phi: Floats, radius: float) -> bool:
    """Whether every root of 1 - Σ φ z lies beyond this radius. It takes O(p²), unlike the roots."""
    scaled = phi * radius ** np.arange(1, len(phi) + 1)
    order = np.array(Order(p=len(phi)))
    return bool(_core.Tracker(order, np.nan, scaled, np.zeros(1), 1.0).autocovariances(0)[0] > 0)


def from_partials(points: Floats) -> Floats:
    """AR coefficients from the inverse tanh of partial autocorrelations, along the last axis."""
    phi = np.tanh(points)
    for k in range(1, phi.shape[-1]):
        phi[..., :k] -= phi[..., k, None] * phi[..., k - 1 :: -1]
    return phi


def _made_stationary(phi: Floats, free: Bools) -> Floats:
    """φ, with other values of its free coefficients if it needs them to be stationary.

    Among the stationary polynomials that have the held values, it takes one with small partial
    autocorrelations. If there is none, the result is not stationary.
    """
    if not free.any() or len(phi) > _LONGEST_SEARCHED or roots_beyond(phi, 1 + _MARGIN):
        return phi
    from scipy.optimize import least_squares

    def misfit(point: Floats) -> Floats:
        return np.append((from_partials(point) - phi)[~free], 1e-4 * point)

    point = least_squares(misfit, np.zeros(len(phi)), max_nfev=100).x
    return np.where(free, from_partials(point), phi)
