"""Which candidates a search may try, and which may win."""

import numpy as np

from lagwise._arima.checks import identifiable, unfit
from lagwise._arima.fits import Fits
from lagwise._arima.order import Orders
from lagwise._types import Bools, Floats, Ints

#: An inverse root this near the unit circle is on it (Hyndman and Khandakar 2008).
_BOUNDARY = 0.01
#: An AR and an MA factor cancel if their inverse roots are this near each other.
_CANCELLING = 0.1
#: A degenerate model can aim its roots at any of n / 2 frequencies, and the best of them in pure
#: noise is worth about 2 log n of AICc. It pays this multiple of log n.
_PRICE = 4.0
#: One or two values beyond a seasonal lag are easily matched by chance, with a variance near 0.
_SPARE = 3


def estimable(orders: Orders, seen: Ints, regressors: int) -> Bools:
    """The orders that `fit` accepts, with values to spare at a seasonal lag."""
    nobs = seen - orders.lost - _SPARE * (orders.P + orders.Q > 0)
    usable: Bools = identifiable(orders, nobs, regressors) | (orders.coefficients == 0)
    return usable


def degenerate(fits: Fits) -> Bools:
    """The fits with a root on the unit circle, or with AR and MA factors that cancel.

    After a seasonal difference, a seasonal MA root at 1 is no fault: it is a fixed season.
    """
    margins = fits.root_margins()
    margins[fits.orders.D > 0, 1, 1] = 1
    return np.asarray((margins < [_BOUNDARY, _BOUNDARY, _CANCELLING]).any(axis=(1, 2)))


def scores(fits: Fits) -> Floats:
    """AICc, plus a price for a degenerate model, which only a true line or sinusoid can pay.

    A model that leaves no error beats all, the smaller the better.
    """
    priced = fits.aicc + _PRICE * np.log(np.maximum(fits.nobs, 1)) * degenerate(fits)
    ranks = np.where(fits.exact & (fits.orders.coefficients == 0), -1e300 / fits.size, priced)
    return np.where(unfit(fits), np.inf, ranks)
