"""The sections of one series' report, in the order of Box and Jenkins' method."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

import lagwise as lw
from lagwise._checks import plural
from lagwise._explore.common import in_words
from lagwise._explore.periods import Period
from lagwise._input.categories import decoded
from lagwise._input.observed import Observed
from lagwise._input.regressors import with_regressors
from lagwise._report.pages import Chart, Section, Table, cells, sentence, time_cells

#: The study looks at this many last values.
MOST_STUDIED = 20_000
_TEST_COLUMNS = ["Test of the residuals", "Statistic", "p-value"]
_MEASURES = {"mae": "MAE", "rmse": "RMSE", "smape": "sMAPE", "mase": "MASE", "bias": "Bias"}


@dataclass(frozen=True)
class Study:
    """A series without a name, so that no text of the user's enters a plot."""

    series: Observed
    #: The regressors, one row a value.
    exog: Any
    period: Period
    #: The options `gaps` and `freq`.
    dates: dict[str, Any]

    @classmethod
    def of(cls, observed: Observed, exog: Any, period: Period, dates: dict[str, Any]) -> Study:
        """The study of a series' last `MOST_STUDIED` values."""
        length = len(observed.values)
        start = max(length - MOST_STUDIED, 0)
        recent = (
            with_regressors(observed, exog, optional=True).cut(start, length)._replace(name=None)
        )
        table = decoded(recent.regressor_names, recent.batch.regressors)
        return cls(recent, table or None, period, dates)

    @property
    def options(self) -> dict[str, Any]:
        """For the calls that fit models."""
        holidays = self.series.calendar.holidays
        return {"exog": self.exog, "holidays": holidays, "period": self.period, **self.dates}

    def sections(self) -> dict[str, Section]:
        """Every section, by title. One that the series cannot carry says why."""
        parts: dict[str, Callable[[], Section]] = {
            "Decomposition": self._decomposition,
            "Stationarity and differencing": self._stationarity,
            "ACF and PACF": self._correlations,
            "Spectrum": self._spectrum,
            "Best single model": self._model,
            "Anomalies": self._anomalies,
        }
        sections = {}
        for title, make in parts.items():
            try:
                sections[title] = make()
            except lw.InputError as error:
                sections[title] = Section(f"This cannot be shown. {sentence(error)}")
        return sections

    @cached_property
    def y(self) -> Any:
        return self.series.wrap(self.series.values)

    @cached_property
    def _identified(self) -> lw.Identification:
        return lw.identify(self.y, period=self.period, **self.dates)

    def _findings(self, *keys: str) -> list[str]:
        findings = self._identified.findings
        return ["{} {}. {}".format(*findings[key]) for key in keys if key in findings]

    def _decomposition(self) -> Section:
        found = self._identified
        periods = tuple(round(p) for p in found.periods if 2 * p <= len(self.y))
        growing = bool(periods) and found.transform == "log"
        if periods:
            model: Any = "multiplicative" if growing else "additive"
            parts = lw.decompose(self.y, periods, model=model, **self.dates)
            finding = (
                f"On a scale from 0 to 1, the trend is {_strength(parts.trend_strength)} and the "
                f"pattern that repeats every {in_words(parts.periods)} steps is "
                f"{_strength(parts.seasonal_strength)}."
            ) + " The swings grow with the level, so the parts multiply." * growing
        else:
            parts = lw.decompose(self.y, 1, method="regression", **self.dates)
            finding = (
                "No season shows, so the parts are a straight line and what it leaves. The line "
                f"explains {parts.trend_strength:.0%} of the variance."
            )
            if found.cycles:
                lengths = in_words(round(each, 1) for each in found.cycles)
                finding += f" What it leaves has a cycle of about {lengths} steps."
        chart = Chart.of("The series as trend, season and remainder", parts.plot)
        return Section(finding, [chart], notes=self._findings("periods", "trend", "breaks"))

    def _stationarity(self) -> Section:
        from lagwise._draw.series import draw_series

        found = self._identified
        steps = {None: [], "log": ["logs"], 0.5: ["square roots"]}[found.transform]
        steps += ["a seasonal difference"] * found.D
        steps += [[], ["a plain difference"], ["two plain differences"]][found.d]
        finding = "The series is stationary as it is, so it needs no differencing."
        if steps:
            listed = " and ".join(filter(None, [", ".join(steps[:-1]), steps[-1]]))
            finding = f"To be made stationary, the series needs {listed}."
        values = np.asarray(found.stationary)
        labels = getattr(found.stationary, "index", np.arange(len(values)))
        chart = Chart.of(
            "The stationary series", lambda: draw_series(labels, values, name="Stationary series")
        )
        return Section(finding, [chart], notes=self._findings("transform", "D", "d", "drift"))

    def _correlations(self) -> Section:
        found = self._identified
        if found.acf is None or found.pacf is None:
            return Section("Nothing random is left in the stationary series to correlate.")
        lags = found.acf.significant
        where = f"lag{'s' * (len(lags) > 1)} {in_words(lags)}" if len(lags) else "no lag"
        model = found._model
        return Section(
            f"The stationary series is autocorrelated at {where}; the two plots suggest {model}.",
            [Chart.of(each.kind, each.plot) for each in (found.acf, found.pacf)],
            notes=self._findings("order", "seasonal_order"),
        )

    def _spectrum(self) -> Section:
        if self._identified.acf is None and not self._identified.periods:
            return Section("The series has no swings, so it has no spectrum to show.")
        spectrum = lw.periodogram(self.y, detrend="linear", **self.dates)
        peaks = [float(f"{period:.4g}") for period in spectrum.peaks().period]
        finding = "No cycle stands out of the spectrum."
        if peaks:
            finding = (
                f"With a straight line taken out, the highest peaks lie at {in_words(peaks)} steps"
            )
            finding += "." if self._identified.periods else ", but none is a season."
        return Section(finding, [Chart.of("Periodogram", spectrum.plot)])

    def _model(self) -> Section:
        try:
            transform = self._identified.transform
        except lw.InputError:
            transform = None
        model = lw.auto_arima(self.y, transform=transform, **self.options)
        finding = f"{model} is the best by AICc of {plural(len(model.candidates), 'candidate')}."
        estimates = model.to_frame().reset_index()
        estimates.columns = ["Parameter", "Estimate", "Standard error", "z", "p-value"]
        tables = [_with_pvalues(estimates)] * bool(model.params)
        try:
            diagnosis = model.diagnose()
        except lw.InputError as error:
            return Section(finding, (), tables, [sentence(error), *model.notes])
        tests = diagnosis.ljung_box, diagnosis.jarque_bera, diagnosis.heteroscedasticity
        rows = [(test.name, test.statistic, test.pvalue) for test in tests]
        tables.append(_with_pvalues(pd.DataFrame(rows, columns=_TEST_COLUMNS)))
        criteria = (
            f"Log-likelihood {model.loglik:,.2f}, AICc {model.aicc:,.2f}, BIC {model.bic:,.2f}, "
            f"innovation variance {model.sigma2:.4g}, from {plural(model.nobs, 'observation')}."
        )
        chart = Chart.of("The residuals", diagnosis.plot)
        return Section(f"{finding} {diagnosis.verdict}", [chart], tables, [criteria, *model.notes])

    def _anomalies(self) -> Section:
        found = lw.find_anomalies(self.y, **self.options)
        if not len(found):
            return Section("No spike, level shift or temporary change stands out of the noise.")
        kinds = [
            plural(int(n), str(kind)) for kind, n in zip(*np.unique_counts(found.kind), strict=True)
        ]
        clearest = int(np.abs(found.score).argmax())
        (time,) = time_cells(found.index[[clearest]], self.series)
        example = f"a {found.kind[clearest]} of {cells([found.size[clearest]])[0]} at {time}"
        several = f"Found {', '.join(kinds)}. The clearest is {example}."
        finding = several if len(found) > 1 else f"There is one: {example}."
        chart = Chart.of("The series with its anomalies marked", found.plot)
        return Section(finding, [chart], [time_table(found.to_frame(), self.series)])


def data_section(observed: Observed, notes: list[str]) -> Section:
    """What was read and assumed."""
    values, length = observed.values, len(observed.values)
    dated = observed.periods is not None
    step = f", one every {observed.calendar.step}" if dated else ""
    missing = int(np.isnan(values).sum())
    low, high = cells([np.nanmin(values), np.nanmax(values)])
    finding = (
        f"The series has {plural(length, 'value')}{step}, "
        f"{f'all {low}' if low == high else f'between {low} and {high}'}, "
        f"with {f'{missing:,}' if missing else 'none'} missing."
    )
    if length > MOST_STUDIED:
        notes = [*notes, f"The sections below study the last {MOST_STUDIED:,} values."]
    return Section(finding, notes=list(dict.fromkeys(notes)))


def backtest_section(result: Any, folds: int, steps: int, charts: list[Chart]) -> Section:
    """The scores of a backtest of one series or many."""
    scores = result.scores
    names = _MEASURES | {result.measure: result.measure.upper()}
    table = scores[list(names)].rename(columns=names).rename_axis("Method").reset_index()
    notes = [
        f"The {name.removeprefix('coverage_')}% intervals held {share:.0%} of the actual values."
        for name, share in scores.loc["model"].dropna().items()
        if name.startswith("coverage_")
    ]
    finding = (
        f"The method forecast {plural(steps, 'step')} from {plural(folds, 'past origin')}, each "
        f"time from earlier values alone. {result.verdict}"
    )
    return Section(finding, charts, [Table.of(table)], notes)


def time_table(table: Any, observed: Observed) -> Table:
    """A table that is indexed by time, with headings for people."""

    def heading(name: str) -> str:
        return (name.replace("_", " ") + "%" * ("_" in name)).capitalize()

    table = table.set_axis(time_cells(table.index, observed))
    return Table.of(table.rename_axis("time").reset_index().rename(columns=heading))


def _with_pvalues(table: Any) -> Table:
    """A table whose last column holds p-values."""
    shown = Table.of(table)
    texts = ["<0.001" if p < 0.001 else f"{p:.3f}".replace("nan", "–") for p in table.iloc[:, -1]]
    return shown._replace(rows=[(*row[:-1], p) for row, p in zip(shown.rows, texts, strict=False)])


def _strength(share: float) -> str:
    word = "strong" if share >= 0.64 else "moderate" if share >= 0.3 else "weak"
    return f"{word} ({share:.2f})"
