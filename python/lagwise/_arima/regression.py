"""The regression part of a model: its terms, and the transfer functions that some pass through.

Through a transfer function an input becomes one column for each weight of the numerator, all
divided by the denominator. What a regressor was before the series began is unknown. So the rows
that would need those values are left out, and the r values that the denominator starts from are
estimated, as the coefficients of r further columns. An event is known to have been zero.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lagwise import _core
from lagwise._batch.batch import Batch, ranges
from lagwise._models.calendars import Calendars
from lagwise._models.terms.events import Event
from lagwise._models.terms.term import Rows, Terms, term_columns, term_names
from lagwise._models.terms.transfer import Transfer
from lagwise._types import Bools, Floats, Ints

type Transfers = tuple[tuple[str, Transfer], ...]


class Input(NamedTuple):
    """One column of the terms, and its places among the design's columns and the denominators."""

    name: str
    transfer: Transfer | None
    weights: range
    starting_values: range
    denominator: range


class Regression(NamedTuple):
    """`terms` include the data's regressors."""

    terms: Terms
    transfers: Transfers = ()

    @property
    def inputs(self) -> Iterator[Input]:
        transfers, column, coefficient = dict(self.transfers), 0, 0
        for name in term_names(self.terms):
            transfer = transfers.get(name)
            s, r = (transfer.numerator, transfer.denominator) if transfer else (0, 0)
            weights = range(column, column + s + 1)
            starts, own = range(weights.stop, weights.stop + r), range(coefficient, coefficient + r)
            yield Input(name, transfer, weights, starts, own)
            column, coefficient = starts.stop, own.stop

    @property
    def width(self) -> int:
        """The number of columns of the design."""
        extra = sum(transfer.numerator + transfer.denominator for _, transfer in self.transfers)
        return len(term_names(self.terms)) + extra

    @property
    def degree(self) -> int:
        """The number of coefficients in all denominators."""
        return sum(transfer.denominator for _, transfer in self.transfers)

    @property
    def denominators(self) -> list[tuple[int, int, int]]:
        """Each one's first column, number of columns and degree, as the core takes them."""
        return [
            (x.weights.start, len(x.weights) + len(x.starting_values), len(x.denominator))
            for x in self.inputs
            if x.denominator
        ]

    def parameters(self, first_denominator: int, first_column: int) -> list[tuple[str, int]]:
        """Each parameter's name and place, if denominators and columns are counted from these."""
        named = []
        for name, transfer, weights, _, denominator in self.inputs:
            named += [
                (f"{name}_w{j}" if transfer else name, first_column + column)
                for j, column in enumerate(weights)
            ]
            named += [(f"{name}_d{j}", first_denominator + i) for j, i in enumerate(denominator, 1)]
        return named

    def design(self, data: Batch, calendars: Calendars) -> Batch:
        """The values and the columns, before any denominator."""
        columns = term_columns(self.terms, Rows(calendars, data.lengths, data.regressors))
        plain = Batch(data.values, data.offsets, columns)
        return self._lagged(plain, calendars) if self.transfers else plain

    def divided(self, design: Batch, deltas: Floats) -> Batch:
        """A design after the denominators, whose coefficients have one row a series."""
        if not deltas.size:
            return design
        return design._replace(regressors=_core.divide(*design, self.denominators, deltas))

    def linearised(self, divided: Batch, deltas: Floats, slopes: Floats) -> Batch:
        """With a further column for each coefficient of a denominator: the regression's derivative.

        That of v = w(B) x / d(B) in dᵢ is Bⁱ v / d(B).
        """
        if not deltas.size:
            return divided
        effects = np.nan_to_num(divided.regressors * slopes.repeat(divided.lengths, axis=0))
        columns: list[Floats] = []
        blocks, positions = [], divided.positions
        for first, count, degree in self.denominators:
            blocks.append((len(columns), degree, degree))
            effect = effects[:, first : first + count].sum(axis=1)
            columns += [_lag(effect, positions, lag, 0.0) for lag in range(1, degree + 1)]
        derivatives = _core.divide(*divided[:2], np.column_stack(columns), blocks, deltas)
        return divided._replace(regressors=np.hstack([divided.regressors, derivatives]))

    def _lagged(self, plain: Batch, calendars: Calendars) -> Batch:
        positions, lengths = plain.positions, plain.lengths
        events = {term.name: term for term in self.terms if isinstance(term, Event)}
        table, usable = np.zeros((len(positions), self.width)), plain.values == plain.values
        unknown_starts = []
        for x, each in zip(plain.regressors.T, self.inputs, strict=True):
            if each.transfer is None:
                table[:, each.weights.start] = x
                continue
            unknown: Bools = np.ones(plain.size, dtype=bool)
            if each.name in events:
                unknown = events[each.name].positions(calendars) < calendars.starts
            before, filled = np.where(unknown, np.nan, 0.0).repeat(lengths), _carried(x, positions)
            for column, lag in zip(each.weights, each.transfer.lags, strict=True):
                table[:, column] = _lag(filled, positions, lag, before)
                usable &= ~np.isnan(
                    table[:, column] if filled is x else _lag(x, positions, lag, before)
                )
            unknown_starts.append((each, np.flatnonzero(unknown)))
        rows = np.append(np.flatnonzero(usable), len(usable))
        firsts = np.minimum(rows[np.searchsorted(rows, plain.offsets[:-1])], plain.offsets[1:])
        for each, series in unknown_starts:
            if not each.denominator:
                continue
            starts, first = plain.offsets[series], firsts[series]
            table[ranges(starts, first - starts), each.weights.start : each.weights.stop] = np.nan
            for i, column in enumerate(each.starting_values):
                table[first[first + i < plain.offsets[series + 1]] + i, column] = 1
        return Batch(np.where(usable, plain.values, np.nan), plain.offsets, table)


def continued(data: Batch, future: Floats) -> Batch:
    """Each series followed by missing values, with these regressors: series × steps × columns."""
    count, steps, width = future.shape
    longer = data.padded(np.full(count, steps))
    longer.regressors[_last_rows(longer, steps)] = future.reshape(count * steps, width)
    return longer


def separated(longer: Batch, steps: int) -> tuple[Batch, Floats]:
    """The reverse of `continued`."""
    future = longer.regressors[_last_rows(longer, steps)]
    past = longer.take(np.arange(longer.size), 0, longer.lengths - steps)
    return past, future.reshape(longer.size, steps, future.shape[1])


def _last_rows(data: Batch, count: int) -> Ints:
    return ranges(data.offsets[1:] - count, np.full(data.size, count))


def _lag(x: Floats, positions: Ints, lag: int, before: Floats | float) -> Floats:
    return np.where(positions >= lag, x.take(np.arange(len(x)) - lag, mode="clip"), before)


def _carried(x: Floats, positions: Ints) -> Floats:
    """With each series' last known value in place of a missing one."""
    if not (missing := np.isnan(x)).any():
        return x
    return x[np.maximum.accumulate(np.where(missing & (positions > 0), 0, np.arange(len(x))))]
