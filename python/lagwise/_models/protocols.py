"""A way to model a batch, and what it gives. Panels, backtests and files know only these."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from lagwise._input.observed import Observed
from lagwise._types import Bools, Floats, Ints

if TYPE_CHECKING:
    from lagwise._explore.periods import Period
    from lagwise._models.distribution import Distribution
    from lagwise._models.history import History


#: Why series could not be modelled, by position. Each reason follows the name of the series.
type Failures = dict[int, str]
#: The columns of a table, by name.
type Table = dict[str, Any]


class Fitted(Protocol):
    """What was estimated for some series.

    It keeps no data: each call is given the `History` of those series, in order. So to append rows
    is to pass a longer history. A series' result never depends on the others.
    """

    #: Its name in saved files.
    kind: ClassVar[str]

    def take(self, series: Ints, /) -> Self:
        """Some of the series. One may be taken twice."""

    def forecast(self, history: History, future: Floats, /) -> Distribution:
        """From each series' end. `future` is series × steps × the history's regressors."""

    def one_step(self, history: History, firsts: Ints, /) -> Floats:
        """For each series' rows from its first on, joined: their medians, then their scores.

        A row is forecast from those before it, and its score is its error in standard deviations.
        """

    def needs_refit(self, history: History, /) -> Bools:
        """The series whose rows since the fit make it not worth keeping."""

    def costs(self, lengths: Ints, steps: int, /) -> Floats:
        """Rough seconds to forecast each series, by which the work is cut into chunks."""

    def loglik(self, history: History, /) -> Floats:
        """One a series, on all its rows; NaN if there is no likelihood."""

    def table(self, history: History, /) -> tuple[Ints, Table]:
        """One row a model or member: its series, in order, and some of `Method.columns`."""

    def single(
        self, sample: Observed, notes: tuple[str, ...], method: Method, period: Period, /
    ) -> Any:
        """The `Model` or `Ensemble` of its only series. `method` and `period` would refit it."""

    def to_json(self) -> dict[str, Any]:
        """Its `kind` and its fields, by name."""

    @classmethod
    def from_json(cls, saved: Any, history: History, /) -> Self:
        """Raises `ValueError` or the like unless `saved` suits the history."""


class Group(NamedTuple):
    """Some series of a batch, and what was fitted to them."""

    #: Positions in the batch.
    series: Ints
    fitted: Fitted

    def take(self, which: Ints) -> Group:
        """Some of the series, by their places in the group."""
        if np.array_equal(which, np.arange(len(self.series))):
            return self
        return Group(self.series[which], self.fitted.take(which))


class Method(Protocol):
    """A way to model every series of a batch, with its options."""

    #: Its name in saved files.
    kind: ClassVar[str]

    @property
    def work(self) -> float:
        """Roughly the number of ARIMA models that take as long to fit."""

    def fit(self, history: History, /) -> tuple[list[Group], Failures]:
        """Each series, which has an observed value, is in one group or among the failures."""

    def columns(self, regressor_names: tuple[str, ...], /) -> Table:
        """The table of its models, without rows. Dask needs that before any data are read."""

    def to_json(self) -> dict[str, Any]:
        """Its `kind` and its options, by name."""

    @classmethod
    def from_json(cls, saved: Any, /) -> Self: ...
