"""Holidays, calendar effects and regressors: real cases, what needless ones cost, and the time.

Prophet and Chronos-2 (the packages `prophet` and `chronos-forecasting`) run if they are installed.
`python bench/drivers.py [real] [needless] [time] [--alone]`; `--alone` leaves out those peers.
"""

import functools
import importlib.util
import logging
import sys
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
import pandas as pd

import lagwise as lw
from competitions import SHARED
from lagwise._forecast import local_time
from timing import best_time, duration, one_core, print_table


class Case(NamedTuple):
    past: pd.Series
    actual: pd.Series
    #: For the past and the future.
    known: Any = None
    holidays: str | None = None

    @classmethod
    def cut(cls, y, start, steps, known=None, holidays=None):
        n = y.index.searchsorted(pd.Timestamp(start, tz=y.index.tz))
        known = None if known is None else known.iloc[: n + steps]
        return cls(y.iloc[:n], y.iloc[n : n + steps], known, holidays)

    @property
    def numbers(self):
        """The regressors with indicators in place of text, as the peers need them."""
        if self.known is None:
            return pd.DataFrame(index=self.past.index.append(self.actual.index))
        return pd.get_dummies(self.known, drop_first=True).astype(float)


def by_lagwise(case):
    options = {"exog": case.known, "future_exog": case.known, "holidays": case.holidays}
    return lw.forecast(case.past, len(case.actual), **options).point.to_numpy()


def by_prophet(case):
    from prophet import Prophet

    logging.getLogger("cmdstanpy").disabled = logging.getLogger("prophet").disabled = True
    table, model, n = case.numbers, Prophet(), len(case.past)
    for name in table:
        model.add_regressor(name)
    if case.holidays:
        model.add_country_holidays(case.holidays)
    table = table.assign(ds=table.index.tz_localize(None)).reset_index(drop=True)
    model.fit(table[:n].assign(y=case.past.to_numpy()))
    return model.predict(table[n:])["yhat"].to_numpy()


@functools.cache
def chronos():
    from chronos import Chronos2Pipeline

    return Chronos2Pipeline.from_pretrained("amazon/chronos-2", device_map="cpu")


def by_chronos(case):
    n, columns = len(case.past), {name: x.to_numpy() for name, x in case.numbers.items()}
    task = {
        "target": case.past.to_numpy(copy=True),
        "past_covariates": {name: x[:n].copy() for name, x in columns.items()},
        "future_covariates": {name: x[n:].copy() for name, x in columns.items()},
    }
    quantiles, _ = chronos().predict_quantiles([task], len(case.actual), [0.5])
    return quantiles[0].numpy().ravel()


def installed(alone):
    peers = {"Prophet": ("prophet", by_prophet), "Chronos-2": ("chronos", by_chronos)}
    found = {
        name: call for name, (module, call) in peers.items() if importlib.util.find_spec(module)
    }
    return {"lagwise": by_lagwise} | ({} if alone else found)


def field(name):
    return pd.read_parquet(SHARED / "field" / f"{name}.parquet").set_index("ds")


def percent_errors(point, actual):
    return 100 * np.abs(point / actual - 1)


def real_cases():
    """The name, the errors that are averaged, and the cases."""
    load = field("victoria_load")
    y, known = load["Demand"], load[["Temperature", "Holiday"]]
    cases = [Case.cut(y, f"2014-{day}", 24, known) for day in ("04-18", "06-09", "11-04", "12-25")]
    yield "Victoria's load on four holidays, MAPE", percent_errors, cases
    cases = [Case.cut(y, f"2014-{day}", 168, known) for day in ("01-13", "01-18")]
    yield "Victoria's load in a heat wave, MAPE", percent_errors, cases
    shops = [
        rows.drop(columns="unique_id")
        for key, rows in field("rossmann").groupby("unique_id")
        if int(key) <= 12
    ]
    for start in ("2014-11-24", "2014-12-24"):
        cases = [Case.cut(rows["y"], start, 48, rows.drop(columns="y")) for rows in shops]
        yield f"12 Rossmann shops from {start}, MAE", lambda a, b: np.abs(a - b), cases
    stores = field("walmart_stores").groupby("unique_id")["y"]
    cases = [Case.cut(y, "2011-10-29", 8) for _, y in stores]
    yield "45 Walmart stores in Christmas week, MAPE", lambda a, b: percent_errors(a, b)[-1], cases


def real(methods):
    if not (SHARED / "field").is_dir():
        return
    rows = []
    for name, errors, cases in real_cases():
        means = [
            np.mean([errors(call(case), case.actual.to_numpy()) for case in cases])
            for call in methods.values()
        ]
        figures = (f"{x:,.{2 if x < 100 else 0}f}" for x in means)
        rows.append([name, *figures])
    print_table("Real cases", ["Case", *methods], rows)


def plain_series(count, step, lengths, period, steps):
    """A wandering level, a season and autocorrelated noise; and nothing else."""
    for seed in range(count):
        rng = np.random.default_rng(seed)
        n = rng.integers(*lengths) + steps
        level = rng.normal(0, rng.uniform(0, 0.015), n).cumsum()
        season = rng.uniform(0, 0.3) * np.sin(2 * np.pi * np.arange(n) / period + seed)
        noise = pd.Series(rng.standard_t(6, n)).ewm(alpha=rng.uniform(0.4, 1)).mean()
        start = pd.Timestamp("2010-01-01") + pd.Timedelta(days=rng.integers(2000))
        index = pd.date_range(start, periods=n, freq=step)
        y = pd.Series(100 * np.exp(level + season + 0.06 * noise.to_numpy()), index)
        yield Case(y.iloc[:-steps], y.iloc[-steps:])


def useless(case, rng):
    """Five regressors that have nothing to do with the series."""
    index = case.numbers.index
    a, b, c = rng.normal(size=(3, len(index)))
    smooth, flag = pd.Series(b, index).ewm(alpha=0.1).mean(), rng.random(len(index)) < 0.1
    columns = {"noise": a, "smooth": smooth, "walk": c.cumsum(), "flag": flag}
    return case._replace(
        known=pd.DataFrame(columns | {"text": rng.choice(list("pqr"), len(index))})
    )


def needless(_methods):
    def error(cases):
        return np.mean([percent_errors(by_lagwise(x), x.actual.to_numpy()).mean() for x in cases])

    rows, rng = [], np.random.default_rng(12345)
    for name, *kind in [
        ("Hours", 100, "h", (500, 4000), 24, 48),
        ("Days", 400, "D", (100, 1500), 7, 56),
        ("Weeks", 400, "W", (60, 300), 52.1775, 13),
        ("Months", 400, "MS", (36, 150), 12, 12),
    ]:
        cases = list(plain_series(*kind))
        with mock.patch.object(local_time, "_days", return_value=np.empty(0, np.int64)):
            blind = error(cases)
        usual = error(cases)
        others = [[useless(x, rng) for x in cases], [x._replace(holidays="US") for x in cases]]
        ratios = [usual / blind, *(error(changed) / usual for changed in others)]
        rows.append([name, str(len(cases)), *(f"{ratio - 1:+.2%}" for ratio in ratios)])
    header = ["Step", "Series", "Calendar search", "Five useless regressors"]
    print_table("Added error where there is no effect", [*header, "Useless holidays"], rows)


def time(methods):
    import holidays

    rng, days = np.random.default_rng(0), pd.date_range("2021-01-01", periods=3 * 365 + 28)
    known = pd.DataFrame(rng.normal(size=(len(days), 5)), days, list("abcde"))
    known["e"] = known["e"] > 1
    off = np.array([day in holidays.US(years=range(2021, 2025)) for day in days])
    y = 200 + 20 * np.sin(days.day_of_week) + known.astype(float) @ [9, 6, 3, 0, 30] - 80 * off
    case = Case.cut(y + rng.normal(0, 8, len(y)), days[-28], 28, known, "US")
    with one_core():
        bare = best_time(lambda: by_lagwise(Case(*case[:2])), 1).seconds
        took = {
            name: best_time(functools.partial(call, case), 1).seconds
            for name, call in methods.items()
        }
    rows = [["lagwise, without them", duration(bare), f"{bare / took['lagwise']:.2f}"]]
    for name, seconds in took.items():
        rows.append([name, duration(seconds), f"{seconds / took['lagwise']:.1f}"])
    title = "Three years of days, with holidays and five regressors"
    print_table(title, ["Method", "Time", "Against lagwise"], rows)


def main(arguments=()):
    parts = [real, needless, time]
    for part in [part for part in parts if part.__name__ in arguments] or parts:
        part(installed("--alone" in arguments))


if __name__ == "__main__":
    main(sys.argv[1:])
