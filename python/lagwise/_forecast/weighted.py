"""Ensembles of ARIMA models with fixed weights. Those in files of format 1 are of this kind."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from lagwise._anomalies.outliers import Outliers, find_outliers
from lagwise._arima.checks import outside_domain
from lagwise._arima.fits import Fits
from lagwise._arima.fitted import model_columns
from lagwise._arima.model import Model
from lagwise._arima.notes import EXACT, missing_values
from lagwise._arima.specification import Specification
from lagwise._batch.batch import Batch, ranges
from lagwise._batch.traits import least
from lagwise._calendar.stored import require
from lagwise._checks import plural
from lagwise._explore.periods import Period
from lagwise._forecast.ensemble import Ensemble, Member, Overview
from lagwise._forecast.mixture import Mixture
from lagwise._forecast.notes import outlier_note
from lagwise._input.observed import Observed
from lagwise._models.distribution import Distribution
from lagwise._models.history import History
from lagwise._models.protocols import Method, Table
from lagwise._models.terms.fourier import Fourier
from lagwise._models.terms.kinds import terms_from_json, terms_to_json
from lagwise._storage.arrays import array_from_json, array_to_json
from lagwise._types import Bools, Floats, Ints

#: Members that were chosen on fewer observations are chosen again when another one comes.
_FEWEST_TO_KEEP = 12
#: The type of each field that is saved as one array.
_ARRAYS = {"harmonics": "i8", "weights": "f8", "inflation": "f8", "starts": "i8"}


@dataclass(frozen=True, eq=False)
class WeightedEnsemble:
    """An `EnsembleFit` whose members are estimated once, and have one weight at every step."""

    kind: ClassVar[str] = "weighted ensemble"
    #: One row a member, sorted by series.
    fits: Fits
    #: One a member: how many of the Fourier term's harmonics it uses.
    harmonics: Ints
    #: One a member; those of a series add up to 1.
    weights: Floats
    #: One a series: the factor on its members' standard deviations.
    inflation: Floats
    #: One a series: the position at which its members begin.
    starts: Ints
    outliers: Outliers
    #: Whether to stay at or above zero; None if the data are to say.
    nonnegative: bool | None
    #: At most one.
    terms: tuple[Fourier, ...] = ()
    notes: tuple[str, ...] = ()

    def take(self, series: Ints) -> Self:
        rows, fits = self.fits.of_series(series)
        return replace(
            self,
            fits=fits,
            harmonics=self.harmonics[rows],
            weights=self.weights[rows],
            inflation=self.inflation[series],
            starts=self.starts[series],
            outliers=self.outliers.take(series),
        )

    def forecast(self, history: History, future: Floats) -> Distribution:
        data = self.outliers.replaced(history.data)
        recent = history._replace(data=data).since(self.starts)
        ahead = history.future_design(self.terms, future)
        members = self.fits.forecast(recent.design(self.terms), ahead)
        weights = self._usable_weights(data)
        return Mixture.of(members, weights, self.inflation, self.nonnegative, data)

    def one_step(self, history: History, firsts: Ints) -> Floats:
        """The weighted means of the members' own."""
        data = self.outliers.replaced(history.data)
        design = history._replace(data=data).since(self.starts).design(self.terms)
        found, weights = np.zeros((2, len(data.values))), self._usable_weights(data)
        found[:, ranges(data.offsets[:-1], self.starts)] = np.nan
        for row in np.flatnonzero(weights).tolist():
            i = self.fits.series[row]
            own = self.fits.one_step(design, row) / [[1], [self.inflation[i]]]
            found[:, data.offsets[i] + self.starts[i] : data.offsets[i + 1]] += weights[row] * own
        return found[:, ranges(data.offsets[:-1] + firsts, data.lengths - firsts)]

    def components(self, sample: Observed, history: History, future: Floats) -> dict[str, Floats]:
        parts: dict[str, Floats] = {}
        for model, weight in self._members(sample, history):
            for name, part in model._components(future).items():
                parts[name] = parts.get(name, 0) + weight * part
        return parts

    def needs_refit(self, history: History) -> Bools:
        """After a new value, if the members were provisional or came from very few values, or if
        the old last value or a new one looks like an outlier."""
        fits, data = self.fits, self.outliers.replaced(history.data).since(self.starts)
        series = np.arange(data.size)
        firsts = np.searchsorted(fits.series, series)
        length = fits.length[firsts]
        old_last = self.starts + data.take(series, 0, length).observed_from_end(1)
        outliers, _ = find_outliers(data, np.maximum.reduceat(fits.orders.s, firsts))
        weak = np.logical_or.reduceat(fits.provisional, firsts)
        weak |= np.maximum.reduceat(fits.nobs, firsts) < _FEWEST_TO_KEEP
        weak |= (self.outliers.positions == old_last[:, None]).any(axis=1)
        weak |= (outliers.positions >= length[:, None]).any(axis=1)
        stale: Bools = weak & (data.observed_from_end(1) >= length)
        return stale

    def costs(self, lengths: Ints, steps: int) -> Floats:
        return self.fits.costs(lengths, steps)

    def loglik(self, history: History) -> Floats:
        return np.full(history.size, np.nan)

    def table(self, history: History) -> tuple[Ints, Table]:
        return self.fits.series, model_columns(self.fits) | {"weight": self.weights}

    def single(
        self, sample: Observed, notes: tuple[str, ...], method: Method, period: Period
    ) -> Ensemble:
        return Ensemble(self, sample, notes, method, period)

    def _members(self, sample: Observed, history: History) -> Iterator[Member]:
        data, start = self.outliers.replaced(history.data), int(self.starts[0])
        weights, recent = (
            self._usable_weights(data),
            sample.with_values(data.values).cut(start, sample.length),
        )
        for row in np.flatnonzero(weights).tolist():
            fit, harmonics = self.fits.take([row]), int(self.harmonics[row])
            terms = tuple(Fourier(t.period, harmonics, start) for t in self.terms if harmonics)
            fit = fit._replace(beta=fit.beta[:, : 1 + len(history.names(terms))])
            power = None if np.isnan(fit.lambdas[0]) else float(fit.lambdas[0])
            model = Model(Specification(fit.orders.one(0), power, terms), fit, recent)
            yield Member(model, float(weights[row]))

    def overview(self, sample: Observed, history: History) -> Overview:
        members, notes = [*self._members(sample, history)], (*self._remarks(sample, history),)
        return Overview(members, plural(len(members), "ARIMA model"), notes)

    def _remarks(self, sample: Observed, history: History) -> Iterator[str]:
        weights = self._usable_weights(self.outliers.replaced(history.data))
        yield from self.notes
        yield from missing_values(sample.values)
        if self.fits.exact[weights.argmax()]:
            yield EXACT
        yield from outlier_note(sample, self.outliers.positions[self.outliers.positions >= 0])
        if start := self.starts[0]:
            yield f"The models leave out the first {start:,} rows, as too old to matter."
        names = sample.regressor_names
        unused = np.isnan(self.fits.beta[:, 1 : 1 + len(names)]).all(axis=0)
        if unused.any():
            listed = ", ".join(repr(names[j]) for j in np.flatnonzero(unused))
            yield f"Dropped {listed}: the data cannot tell their effect from the others'."
        if not weights.all():
            yield "Members whose transform cannot take the appended values are left out."

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "fits": self.fits.to_json(),
            **{name: array_to_json(getattr(self, name)) for name in _ARRAYS},
            "outliers": self.outliers.to_json(),
            "nonnegative": self.nonnegative,
            "terms": terms_to_json(self.terms),
            "notes": self.notes,
        }

    @classmethod
    def from_json(cls, saved: Any, history: History) -> Self:
        lengths, nonnegative = history.data.lengths, saved["nonnegative"]
        terms = tuple(t for t in terms_from_json(saved["terms"]) if isinstance(t, Fourier))
        fits = Fits.from_json(saved["fits"], history.size, len(history.names(terms)))
        arrays = [array_from_json(saved[name], dtype) for name, dtype in _ARRAYS.items()]
        harmonics, weights, inflation, starts = arrays
        require(np.array_equal(np.unique(fits.series), np.arange(history.size)), "members")
        require(np.diff(fits.series) >= 0, "members")
        require(harmonics.shape == weights.shape == fits.series.shape, "weights")
        require(inflation.shape == starts.shape == lengths.shape, "starts")
        require(np.concatenate([weights, inflation, starts + 1, harmonics + 1]) > 0, "weights")
        require(harmonics <= (terms[0].harmonics if len(terms) == 1 else 0), "harmonics")
        require(isinstance(nonnegative, bool | None), "nonnegative")
        fits.check_lengths(lengths - starts)
        outliers = Outliers.from_json(saved["outliers"], lengths)
        notes = tuple(map(str, saved["notes"]))
        return cls(fits, harmonics, weights, inflation, starts, outliers, nonnegative, terms, notes)

    def _usable_weights(self, data: Batch) -> Floats:
        """The weights without those members whose transform later values have ruled out."""
        series, lowest = self.fits.series, least(data.since(self.starts))
        weights = np.where(outside_domain(lowest[series], self.fits.lambdas), 0.0, self.weights)
        return weights / np.bincount(series, weights)[series]
