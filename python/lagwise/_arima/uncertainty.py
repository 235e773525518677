"""Standard errors from the curvature of the likelihood."""

from __future__ import annotations

import numpy as np

from lagwise._arima.fits import Fits
from lagwise._batch.batch import Batch
from lagwise._core import Likelihood
from lagwise._types import Floats

#: Differences are taken over this share of a standard error.
_STEP = 0.05
_LARGEST_STEP = 0.05


def standard_errors(data: Batch, fit: Fits) -> Floats:
    """Those of one model's ARMA coefficients and then of β; NaN where the data leave one open.

    With H the Hessian of the likelihood from which β has been solved out, the inverse of the whole
    Hessian is J H⁻¹ Jᵀ, where J is how coefficients and β move with the optimiser's point, plus
    the variance that β has at fixed coefficients.
    """
    likelihood = Likelihood(*data, *fit.problems.arrays)
    k, point = int(fit.orders.coefficients[0]), fit.points[0]
    unit = fit.sigma[0]

    def moved(steps: Floats) -> tuple[Floats, Floats]:
        """The second difference of -loglik and the first of the parameters, along each step."""
        points = np.concatenate([point + steps, point - steps])
        loglik, _, arma, beta, _ = likelihood.solve(np.zeros(len(points), np.int64), points, False)
        up, down = np.split(np.column_stack([centre - loglik, arma[:, :k], beta / unit]), 2)
        return up[:, 0] + down[:, 0], (up[:, 1:] - down[:, 1:]) / 2

    (centre,), _, _, _, conditional = likelihood.solve(np.zeros(1, np.int64), fit.points, True)
    variances = np.concatenate([np.zeros(k), (conditional[0] / unit) ** 2])
    if fit.exact[0]:
        variances[:k] = np.nan
    elif k:
        axes = 1e-3 * np.eye(k, len(point))
        for _ in range(2):
            scale = _STEP / np.sqrt(np.fmax(moved(axes)[0], 1e-30))
            axes = np.minimum(axes * scale[:, None], _LARGEST_STEP)
        diagonal, jacobian = moved(axes)
        hessian = np.diag(diagonal)
        i, j = np.triu_indices(k, 1)
        mixed = (moved(axes[i] + axes[j])[0] - moved(axes[i] - axes[j])[0]) / 4
        hessian[i, j] = hessian[j, i] = mixed
        variances += _propagated(hessian, jacobian)
    errors: Floats = np.sqrt(variances)
    errors[k:] *= unit
    return errors


def _propagated(hessian: Floats, jacobian: Floats) -> Floats:
    """The diagonal of Jᵀ H⁻¹ J; NaN for whatever moves in a direction without curvature."""
    curvatures, directions = np.linalg.eigh(np.nan_to_num(hessian))
    moves = (directions.T @ jacobian) ** 2
    curved = curvatures > 1e-11
    variances = (moves[curved] / curvatures[curved, None]).sum(axis=0)
    open_ = moves[~curved].sum(axis=0) > 1e-4 * moves.sum(axis=0)
    return np.where(open_, np.nan, variances)
