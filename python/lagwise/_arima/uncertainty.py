"""The covariance of the estimates, from the curvature of the likelihood."""

from typing import Any, NamedTuple

import numpy as np

from lagwise._arima.fits import Fits
from lagwise._calendar.stored import require
from lagwise._core import Likelihood
from lagwise._storage.arrays import array_from_json, array_to_json
from lagwise._types import Floats

#: Differences are taken over this share of a standard error.
_STEP = 0.05
_LARGEST_STEP = 0.05


class Covariance(NamedTuple):
    """Of one model's coefficients and then β, in two factors, so that no square overflows."""

    #: NaN where the data leave a parameter open, and zero where it is fixed.
    stderr: Floats
    correlation: Floats

    def matrix(self, places: list[int]) -> Floats:
        errors = self.stderr[places]
        with np.errstate(over="ignore", invalid="ignore"):
            return np.outer(errors, errors) * self.correlation[np.ix_(places, places)]


class Uncertainty(NamedTuple):
    """What a model must keep of the sample that it was estimated on, once it has another."""

    covariance: Covariance
    #: As `Equation.forecast_errors` gives them.
    sources: Floats

    def to_json(self) -> dict[str, Any]:
        arrays = self.covariance._asdict() | {"sources": self.sources}
        return {name: array_to_json(array) for name, array in arrays.items()}

    @classmethod
    def from_json(cls, saved: Any) -> Uncertainty:
        covariance = Covariance(*(array_from_json(saved[name]) for name in Covariance._fields))
        return cls(covariance, array_from_json(saved["sources"]))

    def check_shapes(self, parameters: int, sources: int) -> None:
        shapes = [array.shape for array in (*self.covariance, self.sources)]
        expected = [(parameters,), (parameters, parameters), (1, sources, sources + 1)]
        require(shapes == expected, "errors")


def covariance_of(likelihood: Likelihood, fit: Fits, size: int) -> Covariance:
    """That of a fit's first `size` coefficients and its β.

    With H the Hessian of the likelihood from which β has been solved out, the inverse of the whole
    Hessian is Jᵀ H⁻¹ J, where J is how coefficients and β move with the optimiser's point, plus
    the covariance that β has at fixed coefficients.
    """
    k, point = int(fit.free[0]), fit.points[0]
    units = np.append(np.ones(size), np.full(fit.beta.shape[1], fit.sigma[0]))

    def moved(steps: Floats) -> tuple[Floats, Floats]:
        """The second difference of -loglik and the first of the parameters, along each step."""
        points = np.concatenate([point + steps, point - steps])
        loglik, _, arma, beta, _ = likelihood.solve(np.zeros(len(points), np.int64), points, False)
        up, down = np.split(np.column_stack([centre - loglik, arma[:, :size], beta]), 2)
        return up[:, 0] + down[:, 0], np.nan_to_num((up[:, 1:] - down[:, 1:]) / (2 * units))

    (centre,), _, _, _, (conditional,) = likelihood.solve(np.zeros(1, np.int64), fit.points, True)
    root = np.hstack([np.zeros((len(conditional), size)), conditional]) / units
    undetermined = (np.arange(len(units)) < size) & fit.exact[0]
    if k and not fit.exact[0]:
        axes = 1e-3 * np.eye(k, len(point))
        for _ in range(2):
            curvature = moved(axes)[0]  # NaN after a step out of the stationary region
            scale = np.where(np.isnan(curvature), 0.02, _STEP / np.sqrt(np.fmax(curvature, 1e-30)))
            axes = np.minimum(axes * scale[:, None], _LARGEST_STEP)
        diagonal, jacobian = moved(axes)
        hessian = np.diag(diagonal)
        i, j = np.triu_indices(k, 1)
        mixed = (moved(axes[i] + axes[j])[0] - moved(axes[i] - axes[j])[0]) / 4
        hessian[i, j] = hessian[j, i] = mixed
        curvatures, directions = np.linalg.eigh(np.nan_to_num(hessian))
        moves, curved = directions.T @ jacobian, curvatures > 1e-11
        root = np.vstack([root, moves[curved] / np.sqrt(curvatures[curved, None])])
        # Whatever moves in a direction without curvature.
        flat = np.hypot.reduce(moves * ~curved[:, None], axis=0)
        undetermined = flat > 0.01 * np.hypot.reduce(moves, axis=0)
    errors = np.hypot.reduce(root, axis=0)
    root /= np.where(errors > 0, errors, 1)
    return Covariance(np.where(undetermined, np.nan, errors * units), root.T @ root)
