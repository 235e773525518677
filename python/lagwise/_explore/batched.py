"""Descriptions of many series at once.

A series too short, too flat or too empty for a question gets the neutral answer, never an error.
"""

from lagwise import _core
from lagwise._batch.batch import Batch
from lagwise._types import Floats, Ints


def autocorrelations(batch: Batch, lags: int) -> Floats:
    """One row a series, from lag 0. NaN for a constant series, and zero at lags past its end."""
    return _core.autocorrelations(batch.values, batch.offsets, lags)


def partial_autocorrelations(batch: Batch, lags: int) -> Floats:
    """One row a series, from lag 0. NaN for a constant series."""
    return _core.partial_autocorrelations(batch.values, batch.offsets, lags)


def detect_periods(batch: Batch) -> Floats:
    """Three periods a series, strongest first, padded with NaN."""
    return _core.detect_periods(batch.values, batch.offsets)


def seasonal_differences(batch: Batch, periods: Ints) -> Ints:
    """1 where the season is strong, and stronger than chance would make it; else 0."""
    return _core.seasonal_differences(batch.values, batch.offsets, periods)


def differences(batch: Batch, D: Ints, periods: Ints, max_d: int = 2) -> Ints:
    """The differences, after `D` seasonal ones, until KPSS no longer rejects at 5%."""
    return _core.differences_needed(batch.values, batch.offsets, D, periods, max_d)


def box_cox_lambdas(batch: Batch, periods: Ints) -> Floats:
    """Guerrero's λ in [-1, 2]. NaN unless all values are positive; 1 if the data cannot tell."""
    return _core.box_cox_lambdas(batch.values, batch.offsets, periods)
