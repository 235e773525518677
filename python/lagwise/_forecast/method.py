"""The method of `forecast`, for one series, a panel or a backtest."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from lagwise._checks import InputError, shown
from lagwise._forecast.arima_selection.fitting import fit_ensembles
from lagwise._models.fitting import Fit
from lagwise._models.history import History
from lagwise._models.protocols import Table


@dataclass(frozen=True)
class Automatic:
    """The `Method` that gives every series an ensemble. No series fails."""

    kind: ClassVar[str] = "forecast"
    #: Whether to stay at or above zero; None if the data are to say.
    nonnegative: bool | None = None

    @classmethod
    def checked(cls, nonnegative: bool | None) -> Self:
        if not isinstance(nonnegative, bool | np.bool_ | None):
            raise InputError(f"nonnegative must be True, False or None, not {shown(nonnegative)}")
        return cls(None if nonnegative is None else bool(nonnegative))

    @property
    def work(self) -> float:
        return 120.0

    def fit(self, history: History) -> Fit:
        return fit_ensembles(history, self.nonnegative), {}

    def columns(self, regressor_names: tuple[str, ...]) -> Table:
        return {"model": np.empty(0, object), "transform": np.empty(0), "weight": np.empty(0)}

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, **vars(self)}

    @classmethod
    def from_json(cls, saved: Any) -> Self:
        return cls.checked(saved["nonnegative"])
