"""Many series at once. Each gets the result that it would get alone, and a bad one stops no other.

Every function takes the options of its single-series form, and these:

data
    A long table (pandas, polars, pyarrow or Dask) with one row for each series and time, in any
    order; a 2-D array with one series a row; or a list or dict of series.
id, time, value : str
    The table's columns; by default ``"unique_id"``, ``"ds"`` and ``"y"``.
gaps : {"missing", "zero", "skip"}, optional
    What an absent row is.
threads : int, optional
    By default, as many as the process may use.
executor : concurrent.futures.Executor, optional
    Runs the chunks instead of threads; for a Dask cluster, ``client.get_executor()``.

`exog` names columns of the table, and `future_exog` is a long table joined on id and time. For a
Dask DataFrame the result is a `LazyPanel`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any, TypeAlias, TypedDict, TypeVar, Unpack, cast

from lagwise._arima.specification import Specification, Transform
from lagwise._auto.anomalies import checked_threshold
from lagwise._auto.blending import Blending
from lagwise._auto.cohorts import Fixed
from lagwise._auto.search import DEFAULT, Search
from lagwise._batch.running import Runner
from lagwise._checks import InputError
from lagwise._evaluate.folds import Folds
from lagwise._explore import batched, correlation
from lagwise._explore.periods import Period
from lagwise._input.frames import ObservedPanel, observe_panel
from lagwise._input.levels import Levels
from lagwise._input.long import Layout
from lagwise._panel.forecast import PanelForecast, Request
from lagwise._panel.lazy import LazyPanel, is_lazy, lazily
from lagwise._panel.model import PanelModel
from lagwise._panel.studies import PanelAnomalies, PanelBacktest, PanelCorrelogram
from lagwise._types import Gaps

__all__ = [
    "LazyPanel",
    "PanelAnomalies",
    "PanelBacktest",
    "PanelCorrelogram",
    "PanelForecast",
    "PanelModel",
    "acf",
    "auto_arima",
    "backtest",
    "find_anomalies",
    "fit",
    "forecast",
    "pacf",
]

_Result = TypeVar("_Result")
_Columns: TypeAlias = str | Sequence[str] | None


class _Options(TypedDict, total=False):
    id: str
    time: str
    value: str
    gaps: Gaps
    threads: int | None
    executor: Executor | None


def fit(
    data: Any,
    order: Sequence[int],
    seasonal_order: Sequence[int] | None = None,
    *,
    constant: bool | None = None,
    transform: Transform = None,
    exog: _Columns = None,
    fourier: Mapping[float, int] | None = None,
    **options: Unpack[_Options],
) -> PanelModel:
    """`lagwise.fit` for each series.

    Examples
    --------
    >>> walks = np.random.default_rng(0).normal(size=(1000, 50)).cumsum(axis=1)
    >>> lw.panel.fit(walks, (0, 1, 1))
    <PanelModel of 1,000 series>
    """
    method = Fixed(Specification.checked(order, seasonal_order, constant, transform, fourier))
    return _study(
        data, exog, options, lambda panel, runner, _: PanelModel._fit(panel, method, "auto", runner)
    )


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
    search = Search(max_p, max_q, max_P, max_Q, max_order, d, D, max_d, constant)
    search = search.checked(transform, fourier)
    return _study(
        data, exog, options, lambda panel, runner, _: PanelModel._fit(panel, search, period, runner)
    )


def forecast(
    data: Any,
    steps: int,
    *,
    period: Period = "auto",
    level: Levels = (80, 95),
    exog: _Columns = None,
    future_exog: Any = None,
    nonnegative: bool | None = None,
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
    method = Blending.checked(nonnegative)

    def work(panel: ObservedPanel, runner: Runner, future: Any) -> PanelForecast:
        request = Request.checked(panel, steps, level, future, origin)
        return request.answer(PanelModel._fit(request.panel, method, period, runner), runner)

    return _study(data, exog, options, work, future_exog)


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
    return _study(
        data,
        exog,
        options,
        lambda panel, runner, _: PanelBacktest._run(panel, plan, model, period, runner),
    )


def find_anomalies(
    data: Any,
    *,
    period: Period = "auto",
    threshold: float | None = None,
    **options: Unpack[_Options],
) -> PanelAnomalies:
    """`lagwise.find_anomalies` for each series.

    Examples
    --------
    >>> len(lw.panel.find_anomalies([[3] * 9 + [8] + [3] * 9])[0])
    1
    """
    least = checked_threshold(threshold)
    return _study(
        data,
        None,
        options,
        lambda panel, runner, _: PanelAnomalies._run(panel, period, least, runner),
    )


def acf(data: Any, lags: int | None = None, **options: Unpack[_Options]) -> PanelCorrelogram:
    """`lagwise.acf` for each series; by default to 10·log₁₀ n of the shortest.

    Examples
    --------
    >>> lw.panel.acf([[1, 2, 3, 4]], 1).values.tolist()
    [[1.0, 0.25]]
    """
    return _correlograms(data, lags, options, batched.autocorrelations, correlation.acf)


def pacf(data: Any, lags: int | None = None, **options: Unpack[_Options]) -> PanelCorrelogram:
    """`lagwise.pacf` for each series; by default to 10·log₁₀ n of the shortest.

    Examples
    --------
    >>> lw.panel.pacf([[1, 2, 3, 4]], 1).values.tolist()
    [[1.0, 0.25]]
    """
    return _correlograms(data, lags, options, batched.partial_autocorrelations, correlation.pacf)


def _correlograms(
    data: Any, lags: int | None, options: _Options, kernel: Any, one: Any
) -> PanelCorrelogram:
    if lags is None and is_lazy(data):
        raise InputError("lags is needed for a Dask DataFrame, whose lengths are not known yet")
    return _study(
        data,
        None,
        options,
        lambda panel, runner, _: PanelCorrelogram._run(panel, lags, kernel, one, runner),
    )


def _study(
    data: Any,
    exog: _Columns,
    options: _Options,
    work: Callable[[ObservedPanel, Runner, Any], _Result],
    future: Any = None,
) -> _Result:
    """Check the panel and do the work; for a Dask DataFrame, later and partition by partition."""
    if unknown := options.keys() - _Options.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
    layout = Layout(
        options.get("id", "unique_id"), options.get("time", "ds"), options.get("value", "y")
    )
    runner = Runner.checked(options.get("threads"), options.get("executor"))

    def study(runner: Runner, table: Any, ahead: Any) -> _Result:
        names = {"id": layout.id, "time": layout.time, "value": layout.value}
        return work(
            observe_panel(table, **names, exog=exog, gaps=options.get("gaps")), runner, ahead
        )

    if not is_lazy(data):
        return study(runner, data, future)
    if runner.executor is not None:
        raise InputError(
            "executor cannot be given with a Dask DataFrame: its own scheduler runs it"
        )
    columns = [exog] if isinstance(exog, str) else list(exog or ())
    alone = Runner(options.get("threads") or 1)
    return cast(_Result, lazily(data, future, layout, columns, partial(study, alone)))
