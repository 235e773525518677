"""Many series at once. Each gets the result that it would get alone, and a bad one stops no other.

Every function takes the options of its single-series form, and these:

data
    A long table (pandas, polars, pyarrow or Dask) with one row for each series and time, in any
    order; a 2-D array with one series a row; or a list or dict of series.
id, time, value : str
    The table's columns; by default ``"unique_id"``, ``"ds"`` and ``"y"``. `id` may be a list of
    several, and a series' id is then a tuple.
hierarchy : list of lists of str, optional
    Adds the grand total, and the sums for each of these sets of id columns. An id is None, and a
    table null, where a column is summed over. The means of forecasts then add up.
gaps : {"missing", "zero", "skip"}, optional
    What an absent row is.
freq : str, optional
    A pandas frequency that states the step of every series.
holidays : str or dates, optional
    Those of all series, as for `lagwise.forecast`.
threads : int, optional
    By default, as many as the process may use.
executor : concurrent.futures.Executor, optional
    Runs the chunks instead of threads; for a Dask cluster, ``client.get_executor()``.

`exog` names columns of the table, and `future_exog` is a long table joined on id and time. For a
Dask DataFrame the result is a `LazyPanel`.
"""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any, TypedDict, Unpack

from lagwise._anomalies.detection import checked_threshold
from lagwise._arima.fixed import Fixed
from lagwise._arima.selection import DEFAULT, Search
from lagwise._arima.specification import Specification, Transform
from lagwise._arima.structure import Estimator
from lagwise._batch.running import Runner
from lagwise._checks import InputError
from lagwise._evaluate.folds import Folds, holidays_for, method_of, takes_missing
from lagwise._explore import batched, correlation
from lagwise._explore.periods import Period
from lagwise._forecast.method import Automatic
from lagwise._input.levels import Levels
from lagwise._input.long import is_table
from lagwise._input.panel import Panel, observe_panel
from lagwise._input.values import collected
from lagwise._models.terms.events import Event
from lagwise._models.terms.fourier import fourier_terms
from lagwise._models.terms.transfer import Transfer
from lagwise._panel.anomalies import PanelAnomalies
from lagwise._panel.backtest import PanelBacktest
from lagwise._panel.correlation import PanelCorrelogram
from lagwise._panel.forecast import PanelForecast, PanelTotal
from lagwise._panel.hierarchy import checked_hierarchy, with_aggregates
from lagwise._panel.lazy import LazyPanel, layout_of, over_partitions
from lagwise._panel.model import PanelModel
from lagwise._panel.request import Request
from lagwise._types import Freq, Gaps

__all__ = [
    "LazyPanel",
    "PanelAnomalies",
    "PanelBacktest",
    "PanelCorrelogram",
    "PanelForecast",
    "PanelModel",
    "PanelTotal",
    "acf",
    "auto_arima",
    "backtest",
    "find_anomalies",
    "fit",
    "forecast",
    "pacf",
]

type _Columns = str | Sequence[str] | None


class _Options(TypedDict, total=False):
    id: str | Sequence[str]
    hierarchy: Sequence[Sequence[str]] | None
    time: str
    value: str
    gaps: Gaps
    freq: Freq
    holidays: Any
    threads: int | None
    executor: Executor | None


@over_partitions
def fit(
    data: Any,
    order: Sequence[int | Sequence[int]],
    seasonal_order: Sequence[int | Sequence[int]] | None = None,
    *,
    constant: bool | None = None,
    transform: Transform = None,
    exog: _Columns = None,
    fourier: Mapping[float, int] | None = None,
    events: Mapping[str, Event] | None = None,
    transfer: Mapping[str, Transfer] | None = None,
    fixed: Mapping[str, float] | None = None,
    method: Estimator = "ml",
    **options: Unpack[_Options],
) -> PanelModel:
    """`lagwise.fit` for each series.

    Examples
    --------
    >>> walks = np.random.default_rng(0).normal(size=(1000, 50)).cumsum(axis=1)
    >>> lw.panel.fit(walks, (0, 1, 1))
    <PanelModel of 1,000 series>
    """
    specification = Specification.checked(
        order, seasonal_order, constant, transform, fourier, fixed, method, transfer, events
    )
    panel, runner = _read(data, exog, options)
    return PanelModel._fit(panel, Fixed(specification), "auto", runner)


@over_partitions
def auto_arima(
    data: Any,
    *,
    period: Period = "auto",
    exog: _Columns = None,
    transform: Transform = None,
    fourier: Mapping[float, int] | None = None,
    constant: bool | None = None,
    d: int | None = None,
    D: int | None = None,
    max_d: int = DEFAULT.max_d,
    max_p: int = DEFAULT.max_p,
    max_q: int = DEFAULT.max_q,
    max_P: int = DEFAULT.max_P,
    max_Q: int = DEFAULT.max_Q,
    max_order: int = DEFAULT.max_order,
    **options: Unpack[_Options],
) -> PanelModel:
    """`lagwise.auto_arima` for each series. Only the winners are kept, not their candidates.

    Examples
    --------
    >>> lw.panel.auto_arima({"nile": lw.datasets.load("nile")})["nile"].order
    (1, 1, 1)
    """
    limits = max_p, max_q, max_P, max_Q, max_order
    search = Search(*limits, d, D, max_d, constant, transform, fourier_terms(fourier)).checked()
    panel, runner = _read(data, exog, options)
    return PanelModel._fit(panel, search, period, runner)


@over_partitions
def forecast(
    data: Any,
    steps: int,
    *,
    period: Period = "auto",
    level: Levels = (80, 95),
    exog: _Columns = None,
    future_exog: Any = None,
    nonnegative: bool | None = None,
    transform: Transform = None,
    outliers: bool = True,
    origin: Any = None,
    **options: Unpack[_Options],
) -> PanelForecast:
    """`lagwise.forecast` for each series, from its own end or from the shared time `origin`.

    Examples
    --------
    >>> y = lw.datasets.load("airline")
    >>> lw.panel.forecast({"all": y, "early": y[:60]}, 12).point.shape
    (2, 12)
    """
    method = Automatic.checked(nonnegative, transform, outliers)
    panel, runner = _read(data, exog, options, optional=True)
    request = Request.checked(panel, steps, level, future_exog, origin)
    model = PanelModel._fit(request.panel, method, period, runner)
    return PanelForecast._of(model, request, runner)


@over_partitions
def backtest(
    data: Any,
    steps: int,
    *,
    model: Any = None,
    folds: int = 5,
    stride: int | None = None,
    window: int | None = None,
    refit: bool = True,
    period: Period = "auto",
    exog: _Columns = None,
    level: Levels = (80, 95),
    **options: Unpack[_Options],
) -> PanelBacktest:
    """`lagwise.backtest` for each series, counted back from its own end.

    Examples
    --------
    >>> result = lw.panel.backtest([lw.datasets.load("airline")], 12)
    >>> result.scores["mase"].idxmin()
    'model'
    """
    plan = Folds.checked(steps, folds, stride, window, refit, level)
    options["holidays"] = holidays_for(model, options.get("holidays"))
    panel, runner = _read(data, exog, options, takes_missing(method_of(model)))
    return PanelBacktest._run(panel, plan, model, period, runner)


@over_partitions
def find_anomalies(
    data: Any,
    *,
    period: Period = "auto",
    threshold: float | None = None,
    exog: _Columns = None,
    **options: Unpack[_Options],
) -> PanelAnomalies:
    """`lagwise.find_anomalies` for each series.

    Examples
    --------
    >>> len(lw.panel.find_anomalies([[3] * 9 + [8] + [3] * 9])[0])
    1
    """
    least = checked_threshold(threshold)
    panel, runner = _read(data, exog, options, optional=True)
    return PanelAnomalies._run(panel, period, least, runner)


@over_partitions
def acf(data: Any, lags: int | None = None, **options: Unpack[_Options]) -> PanelCorrelogram:
    """`lagwise.acf` for each series; by default to 10·log₁₀ n of the shortest.

    Examples
    --------
    >>> lw.panel.acf([[1, 2, 3, 4]], 1).values.tolist()
    [[1.0, 0.25]]
    """
    panel, runner = _read(data, None, options)
    return PanelCorrelogram._run(panel, lags, batched.autocorrelations, correlation.acf, runner)


@over_partitions
def pacf(data: Any, lags: int | None = None, **options: Unpack[_Options]) -> PanelCorrelogram:
    """`lagwise.pacf` for each series; by default to 10·log₁₀ n of the shortest.

    Examples
    --------
    >>> lw.panel.pacf([[1, 2, 3, 4]], 1).values.tolist()
    [[1.0, 0.25]]
    """
    panel, runner = _read(data, None, options)
    kernel = batched.partial_autocorrelations
    return PanelCorrelogram._run(panel, lags, kernel, correlation.pacf, runner)


def _read(
    data: Any, exog: _Columns, options: _Options, optional: bool = False
) -> tuple[Panel, Runner]:
    """The panel, checked, and what is to run its chunks."""
    if unknown := options.keys() - _Options.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
    runner = Runner.checked(options.get("threads"), options.get("executor"))
    layout = layout_of(options)
    dates: Any = {name: options.get(name) for name in ("gaps", "freq", "holidays")}
    levels = checked_hierarchy(options.get("hierarchy"), layout.ids)
    if levels is not None and not is_table(data := collected(data)):
        raise InputError(f"hierarchy needs a long table with id columns, not {type(data).__name__}")
    panel = observe_panel(
        data,
        id=layout.id,
        time=layout.time,
        value=layout.value,
        exog=exog,
        optional=optional,
        **dates,
    )
    return with_aggregates(replace(panel, layout=panel.layout._replace(hierarchy=levels))), runner
