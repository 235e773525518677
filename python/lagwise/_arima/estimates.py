"""What one fitted model says of itself: its order, parameters, criteria and residuals."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from lagwise import _core
from lagwise._arima.fits import corrected_aic
from lagwise._arima.state import ModelState
from lagwise._types import Floats, Labelled

if TYPE_CHECKING:
    import pandas as pd

    from lagwise._arima.process import Process


class Estimates(ModelState):
    """The facts of a `Model`."""

    @property
    def order(self) -> tuple[Any, int, Any]:
        """(p, d, q), with a list of lags in place of p or q if some are absent."""
        return self._specification.order.with_lags(dict(self._specification.structure.subsets))[0]

    @property
    def seasonal_order(self) -> tuple[Any, int, Any, int]:
        """(P, D, Q, s) likewise; (0, 0, 0, 1) without a seasonal part."""
        return self._specification.order.with_lags(dict(self._specification.structure.subsets))[1]

    @property
    def transform(self) -> float | None:
        """The Box-Cox λ: 0 for the log, None for no transform."""
        power = float(self._fit.lambdas[0])
        return None if math.isnan(power) else power

    @property
    def params(self) -> Mapping[str, float]:
        """``ar1``, ``ma1``, ``sar1``, ``sma1``…, ``mean`` or ``drift``, and the regressors."""
        return self._named(self._values)

    @property
    def stderr(self) -> Mapping[str, float]:
        """Those of `params`: 0 for a fixed one, NaN for one that the data do not determine."""
        return self._named(self._covariance.stderr) | dict.fromkeys(self._fixed, 0.0)

    @property
    def covariance(self) -> pd.DataFrame:
        """The covariance matrix of `params`, labelled with their names."""
        import pandas as pd

        names, places = list(self._places), list(self._places.values())
        table = pd.DataFrame(self._covariance.matrix(places), names, names)
        table.loc[self._fixed] = table[self._fixed] = 0.0
        return table

    @property
    def intercept(self) -> float:
        """The constant c in φ(B) Φ(Bˢ) w = c + θ(B) Θ(Bˢ) ε, where w is the differenced series."""
        return self.process.intercept

    @property
    def sigma2(self) -> float:
        """The variance of the innovations, without a correction for the number of parameters."""
        return float(self._fit.sigma[0]) * float(self._fit.sigma[0])

    @property
    def loglik(self) -> float:
        """The exact log-likelihood of the differenced series, in the data's units."""
        return float(self._fit.loglik[0]) if self._on_own_data else self._tracker.loglik

    @property
    def nobs(self) -> int:
        """The number of observed values less those that differencing consumes."""
        return int(self._fit.nobs[0]) if self._on_own_data else self._tracker.nobs

    @property
    def aic(self) -> float:
        """Akaike's criterion. It compares only models with the same differencing."""
        return 2 * int(self._fit.size[0]) - 2 * self.loglik

    @property
    def aicc(self) -> float:
        """AIC corrected for small samples."""
        return float(corrected_aic(self.loglik, self._fit.size[0], self.nobs))

    @property
    def bic(self) -> float:
        """Schwarz's criterion."""
        return math.log(self.nobs) * int(self._fit.size[0]) - 2 * self.loglik

    @property
    def converged(self) -> bool:
        """Whether the optimiser stopped because no step could raise the likelihood."""
        return bool(self._fit.converged[0])

    @cached_property
    def process(self) -> Process:
        """The fitted process, on the model's scale and without the regressors."""
        from lagwise._arima.process import Process

        order, params = self._specification.order, self.params
        ends = np.cumsum([len(lags) for lags in order.lags.values()])
        ar, ma, sar, sma, _ = np.split(self._fit.coefficients[0], ends)
        mean = params.get(order.constant_name, 0.0) * order.s**order.D if order.constant else 0.0
        sigma2 = min(max(self.sigma2, 1e-300), 1e300)
        seasonal: dict[str, Any] = {"seasonal_ar": sar, "seasonal_ma": sma, "period": order.s}
        return Process(ar, ma, **seasonal, d=order.d, D=order.D, mean=mean, sigma2=sigma2)

    @property
    def fitted(self) -> Labelled:
        """One-step forecasts in the data's units; NaN for the first d + D·s values."""
        centre, spread, _ = self._predictions
        known = np.where(np.isinf(spread), np.nan, centre)
        return self._sample.wrap(_core.untransform(known[None], self._fit.lambdas)[0])

    @property
    def residuals(self) -> Labelled:
        """One-step errors on the model's scale; NaN at gaps and for the first d + D·s values."""
        return self._sample.wrap(self._predictions[2].copy())

    @property
    def candidates(self) -> pd.DataFrame:
        """The models that `auto_arima` compared, best first; else this one alone."""
        from lagwise._arima.summary import table_of_fits

        compared = self._fit if self._candidates is None else self._candidates
        return table_of_fits(compared).sort_values("aicc", kind="stable", ignore_index=True)

    def impulse_response(self, name: str, steps: int) -> Floats:
        """The effect of one unit of a regressor or event, at that step and the following ones.

        Its running sum is the effect of a lasting unit. Both are on the model's scale.
        """
        return self._transfer_function(name).impulse_response(steps)

    def gain(self, name: str) -> float:
        """The long-run effect of a lasting unit of a regressor or event, on the model's scale."""
        return self._transfer_function(name).gain

    def __str__(self) -> str:
        name = self._specification.order.describe(dict(self._specification.structure.subsets))
        if self.transform is None:
            return name
        scale = f"Box-Cox scale λ = {self.transform:g}" if self.transform else "log scale"
        return f"{name} on the {scale}"
