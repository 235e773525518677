"""The result of a hypothesis test, and the tests of whether a series is plain noise."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from lagwise import _core
from lagwise._checks import InputError, integer, plural
from lagwise._explore.common import checked_lags, require_variation
from lagwise._input.series import observe
from lagwise._types import Freq, Gaps, SeriesLike

if TYPE_CHECKING:
    import pandas as pd

SIGNIFICANCE = 0.05


class Hypotheses(NamedTuple):
    """A test's name, and the two statements that it decides between."""

    name: str
    null: str
    alternative: str


@dataclass(frozen=True, repr=False)
class TestResult:
    """The outcome of a hypothesis test.

    Attributes
    ----------
    statistic, pvalue : float
    lags : int or None
        None for a test that uses none.
    nobs : int
        The observations used.
    df : int or None
        The degrees of freedom, where the null distribution has them.
    notes : tuple of str

    Examples
    --------
    >>> lw.ljung_box(lw.datasets.load("nile"), 10)
    Ljung-Box test: statistic 88.13, p = 1.26e-14, 10 lags, 100 observations
    Null: the values are uncorrelated.
    Rejected at 5%: the values are autocorrelated.
    """

    __test__: ClassVar[bool] = False  # keeps pytest from collecting it

    hypotheses: Hypotheses
    statistic: float
    pvalue: float
    lags: int | None
    nobs: int
    df: int | None = None
    notes: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """The name of the test."""
        return self.hypotheses.name

    @property
    def null(self) -> str:
        """The null hypothesis, in words."""
        return self.hypotheses.null

    @property
    def rejected(self) -> bool:
        """Whether the null hypothesis is rejected at 5%."""
        return self.pvalue < SIGNIFICANCE

    @property
    def conclusion(self) -> str:
        """What the test found, in words."""
        if self.rejected:
            return f"Rejected at {SIGNIFICANCE:.0%}: {self.hypotheses.alternative}."
        return (
            f"Not rejected at {SIGNIFICANCE:.0%}: no evidence that {self.hypotheses.alternative}."
        )

    def __repr__(self) -> str:
        lags = "" if self.lags is None else f"{plural(self.lags, 'lag')}, "
        figures = f"statistic {self.statistic:.4g}, p = {self.pvalue:.3g}, {lags}"
        heading = f"{self.name} test: {figures}{plural(self.nobs, 'observation')}"
        return "\n".join([heading, f"Null: {self.null}.", self.conclusion, *self.notes])

    def to_frame(self) -> pd.DataFrame:
        """One row, labelled with the name of the test."""
        import pandas as pd

        names = ("statistic", "pvalue", "lags", "nobs", "null", "conclusion")
        return pd.DataFrame({name: getattr(self, name) for name in names}, index=[self.name])


_LJUNG_BOX = Hypotheses("Ljung-Box", "the values are uncorrelated", "the values are autocorrelated")
_JARQUE_BERA = Hypotheses(
    "Jarque-Bera",
    "the values are normally distributed",
    "the values are skewed, or their tails are not those of a normal distribution",
)
_HETEROSCEDASTICITY = Hypotheses(
    "Heteroscedasticity",
    "the variance is the same in the first and the last third",
    "the variance changes over time",
)


def ljung_box(
    y: SeriesLike, lags: int, *, fitted_params: int = 0, gaps: Gaps = None, freq: Freq = None
) -> TestResult:
    """Test whether the autocorrelations at lags 1 to `lags` are all zero.

    The statistic is n(n + 2) Σ r(k)² / pairs(k), where pairs(k) is n - k without gaps.

    Parameters
    ----------
    y : series
    lags : int
        Ten is usual, or two seasons.
    fitted_params : int
        For residuals, the number of AR and MA coefficients. Each costs a degree of freedom.
    gaps : {"missing", "zero", "skip"}, optional
        What an absent date is.
    freq : str or pandas offset, optional
        The step, such as "D" or "MS". By default it is inferred from the dates.

    Returns
    -------
    TestResult

    Examples
    --------
    >>> lw.ljung_box(lw.datasets.load("sunspots"), 10).conclusion
    'Rejected at 5%: the values are autocorrelated.'
    """
    from scipy.special import chdtrc

    observed = observe(y, gaps=gaps, freq=freq)
    last = checked_lags(lags, len(observed.values), 1)
    statistic, count, terms = _core.ljung_box(observed.values, last)
    if math.isnan(statistic):
        require_variation(observed.values, 2, "the Ljung-Box test")
    df = terms - integer("fitted_params", fitted_params)
    if df < 1:
        raise InputError(
            f"lags={last} leaves no degree of freedom with fitted_params={fitted_params} and "
            f"observed pairs at {plural(terms, 'lag')}; ask for more lags"
        )
    pvalue = float(chdtrc(df, statistic))
    return TestResult(_LJUNG_BOX, statistic, pvalue, last, count, df, observed.notes)


def jarque_bera(y: SeriesLike, *, gaps: Gaps = None, freq: Freq = None) -> TestResult:
    """Test whether the skewness and the kurtosis are those of a normal distribution.

    Parameters
    ----------
    y : series
        Uncorrelated values, such as residuals.
    gaps : {"missing", "zero", "skip"}, optional
        What an absent date is.
    freq : str or pandas offset, optional
        The step, such as "D" or "MS". By default it is inferred from the dates.

    Returns
    -------
    TestResult

    Examples
    --------
    >>> lw.jarque_bera(np.random.default_rng(0).exponential(size=200)).rejected
    True
    """
    observed = observe(y, gaps=gaps, freq=freq)
    skewness, kurtosis, count = _core.shape_of(observed.values)
    if count < 3 or math.isnan(skewness):
        require_variation(observed.values, 3, "the Jarque-Bera test")
    statistic = count / 6 * (skewness**2 + (kurtosis - 3) ** 2 / 4)
    notes = (f"Skewness {skewness:.3g}, kurtosis {kurtosis:.3g}.", *observed.notes)
    return TestResult(_JARQUE_BERA, statistic, math.exp(-statistic / 2), None, count, 2, notes)


def heteroscedasticity(y: SeriesLike, *, gaps: Gaps = None, freq: Freq = None) -> TestResult:
    """Test whether the variance at the end of a series differs from that at its start.

    The statistic is the sum of squared deviations from the mean in the last third of the observed
    values, over that in the first third. The p-value is two-sided, from the F distribution.

    Parameters
    ----------
    y : series
        Uncorrelated values, such as residuals.
    gaps : {"missing", "zero", "skip"}, optional
        What an absent date is.
    freq : str or pandas offset, optional
        The step, such as "D" or "MS". By default it is inferred from the dates.

    Returns
    -------
    TestResult

    Examples
    --------
    >>> lw.heteroscedasticity(lw.diff(lw.datasets.load("airline"))).rejected
    True
    """
    from scipy.special import fdtr

    observed = observe(y, gaps=gaps, freq=freq)
    ratio, count, third = _core.variance_ratio(observed.values)
    if count < 6 or math.isnan(ratio):
        require_variation(observed.values, 6, "the heteroscedasticity test")
    pvalue = min(1.0, 2 * float(fdtr(third, third, ratio if ratio < 1 else 1 / ratio)))
    return TestResult(_HETEROSCEDASTICITY, ratio, pvalue, None, count, third, observed.notes)
