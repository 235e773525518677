"""Fitted series that share a plan. Every way of modelling a batch gives a list of these."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from lagwise._arima.estimation import estimate
from lagwise._arima.faults import unfit
from lagwise._arima.fits import Fits, Problems
from lagwise._arima.forecast import Distribution
from lagwise._arima.model import Model
from lagwise._arima.sample import Sample
from lagwise._arima.specification import Order, Specification, Transform, Waves, with_waves
from lagwise._auto.mixture import Blend, Mixture
from lagwise._auto.spikes import find_spikes
from lagwise._batch.batch import Batch, ranges
from lagwise._types import Bools, Floats, Ints

_HANDFUL = 12


class Cohort(NamedTuple):
    #: Positions in the caller's batch, in order.
    series: Ints
    #: Sorted by `fits.series`, which counts within the cohort. One row a series, unless blended.
    fits: Fits
    waves: Waves = ()
    transform: Transform = None
    notes: tuple[str, ...] = ()
    blend: Blend | None = None
    #: All that a search compared, in the order of `fits.series`.
    rivals: Fits | None = None

    def forecast(self, data: Batch, future: Floats) -> Distribution:
        """From the cohort's own series, which may have grown, and their future regressors."""
        if self.waves:
            future = with_waves(
                future, self.waves, data.lengths[:, None] + np.arange(future.shape[1])
            )
        if self.blend is None:
            return self.fits.forecast(waved(data, self.waves), future)
        data = self.blend.spikes.removed(data)
        predictive = self.fits.forecast(waved(data, self.waves, self.blend.starts), future)
        return Mixture.of(predictive, self.fits.series, self.blend, data)

    def take(self, which: Ints) -> Cohort:
        """Some of the series, by their places in the cohort. One may be taken twice."""
        rows, fits = _of_series(self.fits, which)
        return self._replace(
            series=self.series[which],
            fits=fits,
            blend=self.blend and self.blend.take(rows, which),
            rivals=self.rivals and _of_series(self.rivals, which)[1],
        )

    def provisional(self, whole: Batch) -> Bools:
        """Which of its series have grown past a fit that is not worth keeping.

        That is one without any error; or an ensemble that had a handful of values, took its last
        value for an outlier, or has been given one since.
        """
        fits, blend, data = self.fits, self.blend, whole.take(self.series)
        firsts = np.searchsorted(fits.series, np.arange(data.size))
        fitted, weak = fits.length[firsts], np.logical_or.reduceat(fits.exact, firsts)
        if blend is not None:
            data = blend.spikes.removed(data).since(blend.starts)
            last = blend.starts + data.take(np.arange(data.size), 0, fitted).observed_from_end(1)
            weak |= (blend.spikes.positions == last[:, None]).any(axis=1)
            weak |= np.maximum.reduceat(fits.nobs, firsts) < _HANDFUL
            spikes, _ = find_spikes(data, np.maximum.reduceat(fits.orders[:, 6], firsts))
            weak |= (spikes.positions >= fitted[:, None]).any(axis=1)
        grown: Bools = data.observed_from_end(1) >= fitted
        return weak & grown

    def model(self, row: int, sample: Sample, notes: tuple[str, ...]) -> Model:
        """One row of a cohort of one series."""
        fit, waves, transform = self.fits.take([row]), self.waves, self.transform
        if self.blend is not None:
            transform = None if np.isnan(fit.lambdas[0]) else float(fit.lambdas[0])
            values = self.blend.spikes.removed(sample.batch()).values
            sample = sample.since(int(self.blend.starts[0]), values)
            given = 1 + len(sample.regressor_names)
            harmonics = (int(np.count_nonzero(~np.isnan(fit.beta[0, given:]))) + 1) // 2
            waves = ((waves[0][0], harmonics),) if harmonics else ()
            fit = fit._replace(beta=fit.beta[:, : given + 2 * harmonics])
        specification = Specification(Order(*fit.orders[0].tolist()), transform, waves)
        return Model(specification, fit, sample, notes, None, self.rivals)


class Method(Protocol):
    """A way to model every series of a batch. None of them is empty."""

    @property
    def work(self) -> float:
        """Roughly the models that it fits to each series."""

    @property
    def transform(self) -> Transform: ...

    def fit(self, data: Batch, periods: Floats) -> list[Cohort]:
        """`periods` has two a series, the main one first, padded with 0; NaN if unknown."""


class Fixed(NamedTuple):
    """The method of `fit`: one specification for all. A row may come out `unfit`."""

    specification: Specification

    @property
    def work(self) -> float:
        return max(1.0, len(self.specification.order.names) ** 2 / 3)

    @property
    def transform(self) -> Transform:
        return self.specification.transform

    def fit(self, data: Batch, periods: Floats) -> list[Cohort]:
        _, transform, waves = self.specification
        seasons = np.fmax(periods[:, 0], 1).round().astype(np.int64)
        fits = estimate(waved(data, waves), self.specification.problems(data, seasons))
        return [Cohort(np.arange(data.size), fits, waves, transform)]


class Gathered(NamedTuple):
    """The forecasts of several cohorts, in the order of their batch; NaN for other series."""

    shape: tuple[int, int]
    parts: Sequence[tuple[Ints, Distribution]]

    def quantile(self, z: float) -> Floats:
        return self._joined(part.quantile(z) for _, part in self.parts)

    def mean(self) -> Floats:
        return self._joined(part.mean() for _, part in self.parts)

    def _joined(self, values: Iterator[Floats]) -> Floats:
        joined = np.full(self.shape, np.nan)
        for (series, _), rows in zip(self.parts, values, strict=True):
            joined[series] = rows
        return joined


def forecast_cohorts(cohorts: Sequence[Cohort], data: Batch, future: Floats) -> Gathered:
    parts = [(c.series, c.forecast(data.take(c.series), future[c.series])) for c in cohorts]
    return Gathered((data.size, future.shape[1]), parts)


def waved(data: Batch, waves: Waves, starts: Ints | None = None) -> Batch:
    """With Fourier terms after the regressors; and only from these positions on."""
    starts = np.zeros(data.size, dtype=np.int64) if starts is None else starts
    data = data.since(starts)
    if not waves:
        return data
    return data._replace(
        regressors=with_waves(data.regressors, waves, ranges(starts, data.lengths))
    )


def alike(keys: Floats) -> Iterator[tuple[list[Any], Ints]]:
    """Each distinct row of `keys`, and the rows that equal it."""
    if (keys == keys[0]).all():
        yield keys[0].tolist(), np.arange(len(keys))
        return
    distinct, kinds = np.unique(keys, axis=0, return_inverse=True)
    for kind, key in enumerate(distinct.tolist()):
        yield key, np.flatnonzero(kinds.ravel() == kind)


def last_resort(data: Batch, series: Ints, waves: Waves) -> Cohort:
    """For series too short to compare any models on: the last value, without regressors."""
    part = data.take(series)
    bare = part._replace(regressors=part.regressors[:, :0])
    walk = np.array([Order(d=1)])
    fits = estimate(bare, Problems.crossing(bare.size, walk, np.array([np.nan])))
    beta = np.full((bare.size, 1 + waved(part, waves).regressors.shape[1]), np.nan)
    lone = unfit(fits)
    beta[lone, 0] = bare.values[bare.offsets[:-1] + bare.observed_from_end(1)][lone]
    fits.orders[lone] = Order(constant=1)
    fits.sigma[lone] = np.maximum(1e-15 * np.abs(beta[lone, 0]), 1e-290)
    fits.loglik[lone] = -np.log(np.sqrt(2 * np.pi) * fits.sigma[lone])
    fits.nobs[lone], fits.exact[lone] = 1, True
    note = "There are too few values to compare models, so the last one is continued."
    return Cohort(series, fits._replace(beta=beta), waves, notes=(note,))


def _of_series(fits: Fits, which: Ints) -> tuple[Ints, Fits]:
    first, stop = (np.searchsorted(fits.series, which, side) for side in ("left", "right"))
    rows = ranges(first, stop - first)
    return rows, fits.take(rows)._replace(series=np.arange(len(which)).repeat(stop - first))
