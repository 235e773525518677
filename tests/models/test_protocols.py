"""Distributions agree with themselves, and new kinds of term and of fit need no other change."""

import pickle
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import lagwise as lw
from lagwise import _loading
from lagwise._arima.model import Model
from lagwise._arima.order import Order, Orders
from lagwise._arima.predictive import Marginals
from lagwise._arima.specification import Specification
from lagwise._forecast.ensemble import Ensemble, Member, Overview
from lagwise._forecast.method import Automatic
from lagwise._input.panel import observe_panel
from lagwise._input.series import observe
from lagwise._models.history import History
from lagwise._models.protocols import Group
from lagwise._models.sample import sample_of
from lagwise._models.terms import kinds

AIRLINE = lw.datasets.load("airline")
PANEL = {"all": AIRLINE, "early": AIRLINE[:90]}


@pytest.mark.parametrize(
    "forecast",
    [
        lambda: lw.fit(AIRLINE, (1, 1, 1)).forecast(6),
        lambda: lw.fit(AIRLINE, (0, 1, 1), transform="log", fourier={12: 2}).forecast(6),
        lambda: lw.panel.fit(PANEL, (1, 1, 0), transform=0.5).forecast(6),
        lambda: lw.forecast(AIRLINE, 6),
        lambda: lw.panel.forecast(PANEL, 6),
    ],
)
def test_quantiles_mean_and_samples_agree(forecast):
    distribution = forecast()._distribution
    paths = distribution.sample(3000, 0)
    assert paths.shape == (3000, *distribution.mean().shape)
    for p in (0.05, 0.5, 0.8):
        assert (paths <= distribution.quantile(p)).mean(axis=0) == approx(p, abs=0.03)
    assert (paths - distribution.mean()).mean(axis=0) / paths.std(axis=0) == approx(0, abs=0.07)
    assert np.corrcoef(paths[:, 0, -2], paths[:, 0, -1])[0, 1] > 0.3
    np.testing.assert_array_equal(distribution.sample(2, 1), distribution.sample(2, 1))


def test_orders_are_read_and_written_by_name():
    orders = Orders.repeating(Order(p=2, d=1, s=12), 2)
    orders.D = orders.Q = [0, 1]
    assert [str(order) for order in orders] == ["ARIMA(2,1,0)", "ARIMA(2,1,0)(0,1,1)[12]"]
    assert (orders.lost.tolist(), orders.coefficients.tolist()) == ([1, 13], [2, 3])


def test_a_stretch_of_a_series_keeps_its_dates_in_another_process():
    history = History.of_panel(observe_panel(PANEL), "auto").take(np.array([1, 0]), 12)
    calendars = pickle.loads(pickle.dumps(history)).calendars
    assert [calendars[i].lengths[0] for i in (0, 1)] == [90, 144]
    assert calendars[0].labels(calendars.starts[0], 13)[0] == AIRLINE.index[12]


@dataclass(frozen=True)
class DayOfMonth:
    kind: ClassVar[str] = "day of month"
    day: int
    names = property(lambda self: [f"day_{self.day}"])
    checked = classmethod(lambda cls, day: cls(int(day)))

    def shifted(self, steps):
        return self

    def columns(self, rows):
        return (pd.DatetimeIndex(rows.local_times).day == self.day)[:, None] * 1.0


def test_a_new_term_works_in_models_files_and_backtests(tmp_path, monkeypatch):
    monkeypatch.setattr(kinds, "KINDS", (*kinds.KINDS, DayOfMonth))
    dates = pd.date_range("2023-01-01", "2023-12-31")
    y = pd.Series(10 + 5 * (dates.day == 15) + np.random.default_rng(0).normal(0, 0.1, 365), dates)
    specification = Specification(Order(constant=1), None, (DayOfMonth(15),))
    Model._estimated(specification, sample_of(observe(y[:300]), None), ()).save(tmp_path / "m.json")
    model = lw.load(tmp_path / "m.json").append(y[300:])
    assert model.params["day_15"] == approx(5, abs=0.15)
    assert model.forecast(31).point.idxmax() == pd.Timestamp("2024-01-15")
    assert lw.backtest(y, 20, model=model, window=100).scores["rmse"]["model"] < 0.15


class RecentMean:
    """A fit that keeps no estimates, and whose member is no `Model`."""

    kind = "recent mean"
    from_json = classmethod(lambda cls, saved, history: cls())

    def to_json(self):
        return {"kind": self.kind}

    def take(self, series):
        return self

    def forecast(self, history, future):
        means = [[history.data.series(i)[-3:].mean()] for i in range(history.size)]
        centre = np.repeat(means, future.shape[1], axis=1)
        return Marginals(centre, np.ones_like(centre), np.full(history.size, np.nan))

    def needs_refit(self, history):
        return np.zeros(history.size, dtype=bool)

    def costs(self, lengths, steps):
        return np.ones(len(lengths))  # so a group is cut into chunks

    def table(self, history):
        return np.arange(history.size), {"model": np.full(history.size, self.kind, dtype=object)}

    def single(self, sample, notes, method, period):
        return Ensemble(self, sample, notes, method, period)

    def overview(self, sample, history):
        return Overview([Member(self.kind, 1.0)], "one mean", ())


def test_a_new_fit_works_alone_in_panels_files_and_backtests(tmp_path, monkeypatch):
    def fit(_method, history):
        return [Group(np.arange(history.size), RecentMean())], {}

    monkeypatch.setattr(Automatic, "fit", fit)
    monkeypatch.setattr(_loading, "_FITTED", (*_loading._FITTED, RecentMean))
    lw.forecast([1, 2, 3], 1).model.save(tmp_path / "one.json")
    ensemble = lw.load(tmp_path / "one.json").append([4])
    assert ensemble.forecast(1).point.tolist() == [3]
    assert ensemble.to_frame()["model"].tolist() == ["recent mean"]
    lw.panel.forecast({"a": [1, 2, 3], "b": [5, 5, 5]}, 1).model.save(tmp_path / "many.json")
    panel = lw.load(tmp_path / "many.json").append({"a": [4], "c": [7]})
    assert panel.forecast(1).point.tolist() == [[3], [5], [7]]
    assert panel.to_frame()["model"].tolist() == ["recent mean"] * 3
    assert panel["b"].forecast(1).point.tolist() == [5]
    backtest = lw.backtest(np.arange(9), 1, folds=3, refit=False)
    assert backtest.forecasts["point"].tolist() == [4, 5, 6]


def test_a_backtest_refits_where_an_automatic_transform_stops_applying():
    y = np.append(AIRLINE.to_numpy(), [-1.0, 400.0, 410.0])
    model = lw.fit(AIRLINE, (0, 1, 1), transform="auto")
    last = lw.backtest(y, 1, model=model, folds=4, refit=False).forecasts["point"].iloc[-1]
    assert last == approx(lw.fit(y[:-1], (0, 1, 1)).forecast(1).point[0])
