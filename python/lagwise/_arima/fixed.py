"""One given specification for every series of a batch."""

from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np

from lagwise._arima.checks import domain_failures, too_costly
from lagwise._arima.fitted import ArimaModels, blank_table
from lagwise._arima.specification import Specification
from lagwise._models.drivers import fit_alike
from lagwise._models.fitting import Fit, fit_others
from lagwise._models.history import History
from lagwise._models.protocols import Group, Table
from lagwise._models.terms.term import Terms


@dataclass(frozen=True)
class Fixed:
    """The `Method` of `fit`."""

    kind: ClassVar[str] = "fit"
    specification: Specification

    @property
    def work(self) -> float:
        order, _, _, structure = self.specification
        lags = sum(map(len, structure.lags(order).values()))
        return max(1.0, lags**2 / 3) * (1 + 3 * len(structure.transfers))

    def fit(self, history: History) -> Fit:
        data, (order, transform, _, _) = history.data, self.specification
        equation = self.specification.equation(history.regressor_names)
        equation.check()
        refused = too_costly(data, order) | domain_failures(data, transform)
        refused |= equation.events_outside(history.calendars)
        alike = partial(fit_alike, self.specification.terms, self._estimate_with)
        return fit_others(alike, history, refused)

    def columns(self, regressor_names: tuple[str, ...]) -> Table:
        return blank_table(list(self.specification.equation(regressor_names).places), (), ())

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, "specification": self.specification.to_json()}

    @classmethod
    def from_json(cls, saved: Any) -> Self:
        return cls(Specification.from_json(saved["specification"]))

    def _estimate_with(self, history: History, terms: Terms) -> Fit:
        return Fixed(self.specification._replace(terms=terms))._estimate(history)

    def _estimate(self, history: History) -> Fit:
        data, (_, transform, terms, structure) = history.data, self.specification
        equation = self.specification.equation(history.regressor_names)
        seasons = np.fmax(history.periods[:, 0], 1).round().astype(np.int64)
        design = equation.regression.design(data, history.calendars)
        fits, failures = equation.estimate(design, self.specification.problems(data, seasons))
        group = Group(fits.series, ArimaModels(fits, terms, transform, (), structure))
        good = np.delete(fits.series, list(failures))
        return [group.take(good)] if len(good) else [], failures
