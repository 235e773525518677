"""Whether a model's residuals look like the noise that it assumes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from lagwise._checks import InputError
from lagwise._explore.correlation import acf, calendar_period
from lagwise._explore.hypotheses import TestResult, heteroscedasticity, jarque_bera, ljung_box
from lagwise._input.observed import Observed

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from lagwise._arima.model import Model


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis:
    """Three tests of the one-step errors, each error divided by its own standard deviation.

    Attributes
    ----------
    ljung_box, jarque_bera, heteroscedasticity : TestResult
        For autocorrelation, normality and constant variance.

    Examples
    --------
    >>> model = lw.fit(lw.datasets.load("airline"), (0, 1, 1), (0, 1, 1, 12), transform="log")
    >>> diagnosis = model.diagnose()
    >>> diagnosis.passed, diagnosis.ljung_box.df
    (True, 22)
    """

    ljung_box: TestResult
    jarque_bera: TestResult
    heteroscedasticity: TestResult
    _residuals: Observed
    _season: int

    @property
    def passed(self) -> bool:
        """Whether no test rejects at 5%."""
        return not any(test.rejected for test in self._tests)

    @property
    def verdict(self) -> str:
        """What the tests mean for the model, in words."""
        findings = (
            "The residuals are autocorrelated, so the model misses some pattern: try more AR or MA "
            "terms, or a seasonal part.",
            "The residuals are not normal, so the intervals are approximate: look for outliers.",
            "The residuals' variance changes over time, so the intervals may be too wide or too "
            "narrow: try another transform.",
        )
        found = [text for text, test in zip(findings, self._tests, strict=True) if test.rejected]
        return " ".join(found) or (
            "The residuals look like white noise: uncorrelated, normal and of constant variance."
        )

    def to_frame(self) -> pd.DataFrame:
        """One row a test."""
        import pandas as pd

        return pd.DataFrame([test.to_frame().iloc[0] for test in self._tests])

    def plot(self) -> Figure:
        """Draw the residuals over time, with their ACF, histogram and normal quantile plot."""
        from lagwise._draw.residuals import draw_residuals

        values = self._residuals.values
        correlogram = acf(values, self.ljung_box.lags)
        band = np.full(len(correlogram), correlogram.band[1])  # that of white noise
        correlogram = replace(correlogram, band=band, period=self._season)
        labels = self._residuals.labels(0, len(values))
        return draw_residuals(labels, values, correlogram.plot)

    def __repr__(self) -> str:
        lines = [
            f"{test.name:<20}statistic {test.statistic:<9.4g} p = {test.pvalue:.3g}"
            for test in self._tests
        ]
        lines[0] += f" ({self.ljung_box.lags} lags, {self.ljung_box.df} degrees of freedom)"
        return "\n".join([*lines, self.verdict])

    @property
    def _tests(self) -> tuple[TestResult, ...]:
        return self.ljung_box, self.jarque_bera, self.heteroscedasticity


def diagnose(model: Model, lags: int | None) -> Diagnosis:
    """By default over two seasons or ten lags, at most a fifth of the data (Hyndman's rule)."""
    order, observed = model._specification.order, model._sample
    fitted = len([name for name in order.names if name in model._places.keys() - model._fixed])
    if model._fit.exact[0] and model._on_own_data:
        raise InputError("the model fits the series exactly, so there are no residuals to test")
    if model.nobs < (needed := max(fitted + 4, 6)):
        raise InputError(f"diagnose needs {needed} residuals, but the model has {model.nobs}")
    _, spread, error = model._predictions
    residuals = error / spread
    season = order.s if order.s > 1 else round(calendar_period(observed))
    if lags is None:
        lags = max(min(max(10, 2 * season), model.nobs // 5), fitted + 3)
    return Diagnosis(
        ljung_box(residuals, lags, fitted_params=fitted),
        jarque_bera(residuals),
        heteroscedasticity(residuals),
        observed.with_values(residuals),
        season,
    )
