"""One given specification for every series of a batch."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from lagwise._arima.checks import domain_failures, too_costly, unfit, unfit_reason
from lagwise._arima.estimation import estimate
from lagwise._arima.fitted import ArimaModels, blank_table
from lagwise._arima.specification import Specification
from lagwise._models.fitting import Fit, fit_others
from lagwise._models.history import History
from lagwise._models.protocols import Group, Table


@dataclass(frozen=True)
class Fixed:
    """The `Method` of `fit`."""

    kind: ClassVar[str] = "fit"
    specification: Specification

    @property
    def work(self) -> float:
        return max(1.0, len(self.specification.order.names) ** 2 / 3)

    def fit(self, history: History) -> Fit:
        data, (order, transform, _) = history.data, self.specification
        refused = too_costly(data, order) | domain_failures(data, transform)
        return fit_others(self._estimate, history, refused)

    def columns(self, regressor_names: tuple[str, ...]) -> Table:
        order, _, terms = self.specification
        parameters = order.names + [order.constant_name] * order.constant
        return blank_table(parameters, regressor_names, terms)

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, "specification": self.specification.to_json()}

    @classmethod
    def from_json(cls, saved: Any) -> Self:
        return cls(Specification.from_json(saved["specification"]))

    def _estimate(self, history: History) -> Fit:
        data, (_, transform, terms) = history.data, self.specification
        seasons = np.fmax(history.periods[:, 0], 1).round().astype(np.int64)
        fits = estimate(history.design(terms), self.specification.problems(data, seasons))
        group, failed = Group(fits.series, ArimaModels(fits, terms, transform)), unfit(fits)
        failures = {
            i: str(unfit_reason(data.series(i), fits.take([i])))
            for i in np.flatnonzero(failed).tolist()
        }
        return [] if failed.all() else [group.take(np.flatnonzero(~failed))], failures
