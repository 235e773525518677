"""Fits as tables."""

from __future__ import annotations

import html
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from lagwise._arima.fits import Fits
from lagwise._arima.notes import estimate_notes
from lagwise._arima.structure import ESTIMATORS
from lagwise._checks import plural

if TYPE_CHECKING:
    import pandas as pd


_COLUMNS = ("estimate", "stderr", "z", "pvalue")


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    """A model's estimates and criteria. It prints as text, and shows as a table in a notebook."""

    _model: Any

    def to_frame(self) -> pd.DataFrame:
        """One row a parameter: ``estimate``, ``stderr``, ``z`` and ``pvalue``."""
        import pandas as pd

        return pd.DataFrame.from_dict(self._rows(), orient="index", columns=list(_COLUMNS))

    def __repr__(self) -> str:
        cells = self._cells()
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        table = [
            row[0].ljust(widths[0])
            + "".join(map(str.rjust, row[1:], [w + 3 for w in widths[1:]], strict=True))
            for row in cells
        ]
        body = [*table, ""] if len(cells) > 1 else []
        return "\n".join([self._title(), "", *body, *self._footer()])

    def _repr_html_(self) -> str:
        def row(tag: str, cells: list[str]) -> str:
            return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"

        header, *body = self._cells()
        return (
            f"<p><strong>{html.escape(self._title())}</strong></p>"
            f"<table><thead>{row('th', header)}</thead>"
            f"<tbody>{''.join(row('td', cells) for cells in body)}</tbody></table>"
            f"<p>{'<br>'.join(map(html.escape, self._footer()))}</p>"
        )

    def _rows(self) -> dict[str, list[float]]:
        rows, errors = {}, self._model.stderr
        for name, value in self._model.params.items():
            z = value / errors[name] if errors[name] > 0 else math.nan
            rows[name] = [value, errors[name], z, math.erfc(abs(z) / math.sqrt(2))]
        return rows

    def _cells(self) -> list[list[str]]:
        cells, fixed = [["", *_COLUMNS]], self._model._fixed
        for name, (value, error, z, p) in self._rows().items():
            test = [_figure(error), f"{z:.2f}", "<0.001" if p < 1e-3 else f"{p:.3f}"]
            cells.append([name, _figure(value), *(["fixed", "", ""] if name in fixed else test)])
        return cells

    def _title(self) -> str:
        name = self._model._sample.name
        of = "" if name is None else f" for {name}"
        method = self._model._specification.structure.method
        by = f", by {ESTIMATORS[method]}" * (method != "ml")
        return f"{self._model}{of}, {plural(self._model.nobs, 'observation')}{by}"

    def _footer(self) -> list[str]:
        model = self._model
        return [
            f"sigma2 {model.sigma2:.5g}   log-likelihood {model.loglik:.2f}",
            f"AIC {model.aic:.2f}   AICc {model.aicc:.2f}   BIC {model.bic:.2f}",
            *(self._gain(name) for name, _ in model._specification.structure.transfers),
            *model.notes,
            *estimate_notes(model),
        ]

    def _gain(self, name: str) -> str:
        function = self._model._transfer_function(name)
        error = function.gain_stderr(self._model._covariance)
        return f"Long-run gain of {name} {_figure(function.gain)}, stderr {_figure(error)}"


def _figure(value: float) -> str:
    return f"{value:.4f}" if 0.01 <= abs(value) < 1e6 else f"{value:.4g}"


def table_of_fits(fits: Fits) -> pd.DataFrame:
    """One row a fit: its specification and criteria."""
    import pandas as pd

    return pd.DataFrame(
        {
            "order": [order.nonseasonal for order in fits.orders],
            "seasonal_order": [order.seasonal for order in fits.orders],
            "constant": fits.orders.constant.astype(bool),
            "transform": fits.lambdas,
            "loglik": fits.loglik,
            "aicc": fits.aicc,
            "converged": fits.converged,
        }
    )
