"""An ensemble as a table."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lagwise._arima.summary import Summary
from lagwise._checks import plural

if TYPE_CHECKING:
    import pandas as pd

#: Members with less weight than this share one row.
_LEAST_SHOWN = 0.01


class EnsembleSummary(Summary):
    """An ensemble's members and one-step errors. It prints as text, or as a table in a notebook."""

    def to_frame(self) -> pd.DataFrame:
        """One row a member: its ``model`` in words and its ``weight``."""
        return self._model.to_frame()  # type: ignore[no-any-return]

    def _cells(self) -> list[list[str]]:
        rows = [(str(model), weight) for model, weight in self._model.members]
        shown = [row for row in rows if row[1] >= _LEAST_SHOWN]
        if rest := rows[len(shown) :]:
            shown.append((plural(len(rest), "other"), sum(weight for _, weight in rest)))
        return [["", "weight"], *([name, f"{weight:.1%}"] for name, weight in shown)]

    def _title(self) -> str:
        sample = self._model._sample
        of = "" if sample.name is None else f" for {sample.name}"
        seen = plural(int(sample.batch.seen[0]), "observation")
        return f"A{str(self._model)[1:]}{of}, {seen}"

    def _footer(self) -> list[str]:
        errors = np.asarray(self._model.residuals)
        errors = errors[errors == errors]
        if not len(errors := errors[len(errors) // 2 :]):  # early forecasts had little to go by
            return list(self._model.notes)
        rmse = np.hypot.reduce(np.append(errors, 0)) / np.sqrt(len(errors))
        return [
            f"One-step errors of the last {plural(len(errors), 'value')}: "
            f"MAE {np.abs(errors).mean():.4g}   RMSE {rmse:.4g}   bias {-errors.mean():z.4g}",
            *self._model.notes,
        ]
