"""The last value, continued: for series too short to compare any models on."""

import numpy as np

from lagwise._arima.checks import unfit
from lagwise._arima.estimation import estimate
from lagwise._arima.fits import Fits, Problems
from lagwise._arima.order import Order, Orders
from lagwise._batch.batch import Batch

NAIVE_NOTE = "There are too few values to compare models, so the last one is continued."


def naive_fits(data: Batch) -> Fits:
    """A random walk for each series, or a constant for a lone value. Regressors are left out."""
    bare = data._replace(regressors=data.regressors[:, :0])
    fits = estimate(bare, Problems.crossing(bare.size, Orders.of([Order(d=1)]), np.array([np.nan])))
    beta = np.full((bare.size, 1 + data.regressors.shape[1]), np.nan)
    lone = unfit(fits)
    beta[lone, 0] = bare.values[bare.offsets[:-1] + bare.observed_from_end(1)][lone]
    fits.orders[lone] = Orders.of([Order(constant=1)])
    fits.sigma[lone] = np.maximum(1e-15 * np.abs(beta[lone, 0]), 1e-290)
    fits.loglik[lone] = -np.log(np.sqrt(2 * np.pi) * fits.sigma[lone])
    fits.nobs[lone], fits.exact[lone] = 1, True
    return fits._replace(beta=beta)
