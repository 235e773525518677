"""Regressors as they really act: curved, delayed, categorical and incomplete."""

import pickle
from functools import partial

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pytest import approx

import lagwise as lw
from calendars import daily, error, noisy, said

RNG = np.random.default_rng(0)
USUAL = daily("2022-01-03", "2023-06-30")
DAYS, STEPS = USUAL.index, 28
OFFERS = {"none": 0, "leaflet": 30, "coupon": 90}
X = pd.DataFrame(
    {
        "offer": RNG.choice(list(OFFERS), len(DAYS), p=[0.6, 0.25, 0.15]),
        "rain": RNG.random(len(DAYS)) < 0.3,
    },
    DAYS,
)
SIGNAL = 200 + X["offer"].map(OFFERS) - 25.0 * X["rain"]
Y = (SIGNAL + RNG.normal(0, 5, len(DAYS)))[:-STEPS]


def ahead_of(signal, x, steps=STEPS, **options):
    return lw.forecast(noisy(signal, 1, 0.03)[:-steps], steps, exog=x, future_exog=x, **options)


def by_ensemble(y, past, future):
    return lw.forecast(y, STEPS, exog=past, future_exog=future)


def by_fit(y, past, future):
    return lw.fit(y, (1, 0, 0), exog=past).forecast(STEPS, future_exog=future)


def by_search(y, past, future):
    return lw.auto_arima(y, period=1, exog=past, max_order=1).forecast(STEPS, future_exog=future)


each_model = pytest.mark.parametrize("ahead", [by_ensemble, by_fit, by_search])


def weather(index, seed, persistence):
    shocks = np.random.default_rng(seed).normal(size=len(index))
    x = pd.Series(shocks, index, name="heat").ewm(alpha=1 - persistence).mean()
    return 18 + 7 * x / x.std()


@pytest.mark.parametrize(
    "effect",
    [
        lambda x: 0.6 * (x - 18) ** 2,
        lambda x: 9 * np.maximum(x - 22, 0),
        lambda x: 5 * x.shift(2, fill_value=18),
        lambda x: 5 * x.shift(7, fill_value=18),
        lambda x: 6 * (x - 18) * (x.index.day_of_week >= 5),
    ],
    ids=["curved", "bent", "delayed", "a week later", "at weekends"],
)
def test_the_shape_of_an_effect_is_learnt(effect):
    x = weather(DAYS, 7, 0.5)
    signal = USUAL + effect(x)
    assert error(ahead_of(signal, x), signal) < 0.03


def test_a_flag_acts_by_the_hour():
    hours = pd.date_range("2023-01-02", periods=24 * 240, freq="h")
    flag = pd.Series(
        np.isin(hours.day_of_year, [2, 16, 51, 97, 149, 170, 185, 240]), hours, name="off"
    )
    signal = 50 + 100.0 * ((hours.day_of_week < 5) & ~flag & (hours.hour > 6) & (hours.hour < 19))
    assert error(ahead_of(signal, flag, 48), signal) < 0.05


def test_a_heat_wave_beyond_all_that_was_seen():
    hours = pd.date_range("2022-03-01", periods=24 * 400, freq="h")
    heat = weather(hours, 2, 0.98) + 4 * np.sin((hours.hour - 9) * np.pi / 12)
    heat.iloc[-96:] += heat.max() - heat.iloc[-96:].mean()
    signal = 100 + (3 + 2 * np.sin((hours.hour - 9) * np.pi / 12)) * np.maximum(heat - 22, 0)
    assert error(ahead_of(signal, heat, 96), signal) < 0.07


@pytest.mark.parametrize(
    "spelt",
    [lambda x: x, lambda x: ~x, lambda x: 11.0 * x, lambda x: x.map({True: "open", False: "shut"})],
)
def test_a_closed_day_is_zero(spelt):
    is_open = pd.Series(np.random.default_rng(3).random(len(DAYS)) > 0.12, DAYS, name="state")
    forecast = ahead_of(USUAL * is_open, spelt(is_open))
    shut = ~is_open[forecast.index]
    assert shut.any()
    assert (forecast.to_frame()[shut] == 0).all(axis=None)
    assert error(forecast, USUAL * is_open) < 0.03


def test_useless_regressors_cost_next_to_nothing():
    errors = np.zeros(2)
    for seed in range(30):
        y, rng = noisy(USUAL, seed), np.random.default_rng(100 + seed)
        x = pd.DataFrame({"a": rng.normal(size=len(y)), "b": weather(DAYS, 200 + seed, 0.95)}, DAYS)
        x = x.assign(c=rng.random(len(y)) < 0.1, d=rng.choice(list("pqrs"), len(y)))
        errors += error(lw.forecast(y[:-STEPS], STEPS), y), error(by_ensemble(y[:-STEPS], x, x), y)
    assert errors[1] < 1.01 * errors[0]


@each_model
@pytest.mark.parametrize(
    "table",
    [
        lambda x: x.astype({"offer": "category", "rain": "boolean"}),
        lambda x: x.astype(object),
        lambda x: x.to_dict("list"),
        lambda x: x.to_numpy(),
        pl.from_pandas,
        lambda x: pl.from_pandas(x).cast({"offer": pl.Categorical}),
        pa.Table.from_pandas,
        lambda x: pa.Table.from_pandas(x.astype({"offer": "category"})),
    ],
)
def test_text_and_booleans_in_every_kind_of_table(ahead, table):
    rows = X.reset_index(drop=True)
    forecast = ahead(Y, table(rows[:-STEPS]), table(rows[-STEPS:].reset_index(drop=True)))
    assert forecast.point.equals(ahead(Y, X, X).point)
    assert error(forecast, SIGNAL) < 0.015


def test_a_fit_has_a_parameter_for_each_category_but_the_commonest():
    model = lw.fit(Y, (0, 0, 0), exog=X)
    right = {"mean": 200, "rain": -25, "offer[coupon]": 90, "offer[leaflet]": 30}
    assert model.params == approx(right, abs=2)
    assert not model.notes
    dummies = pd.get_dummies(X, drop_first=True)
    assert model.loglik == approx(lw.fit(Y, (0, 0, 0), exog=dummies).loglik)
    assert len(lw.fit(Y, (0, 0, 0), exog=X["offer"].tolist()[: len(Y)]).params) == 3


@each_model
def test_a_category_never_seen_counts_as_average_and_is_named(ahead):
    future = X[-STEPS:].assign(offer="raffle", rain=False)
    for past in (X, pd.concat([X[:-STEPS], future])):
        forecast = ahead(Y, past, future)
        assert forecast.point.mean() == approx(200 + X["offer"].map(OFFERS).mean(), abs=4)
        assert "'offer' has the category 'raffle'" in said(forecast)
    assert "raffle" not in said(ahead(Y, X, X))


def test_notes_speak_of_a_categorical_regressor_under_its_own_name():
    x = X.assign(colour=np.random.default_rng(9).choice(["red", "green", "blue"], len(X)))
    assert "Dropped 'colour'" in said(by_ensemble(Y, x, x))


@each_model
def test_appended_and_saved_categories(ahead, tmp_path):
    x = X.assign(offer=X["offer"].where(DAYS > "2022-12-31", X["offer"].replace("coupon", "none")))
    y = Y + x["offer"].map(OFFERS)[Y.index] - X["offer"].map(OFFERS)[Y.index]
    model = ahead(y[:"2022"], x[:"2022"], x).model
    model.save(tmp_path / "model.json")
    longer = model.append(y["2022-12-25":], exog=x)
    for copy in (lw.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        again = copy.append(y["2023":], exog=x).forecast(STEPS, future_exog=x)
        assert again.point.equals(longer.forecast(STEPS, future_exog=x).point)
    assert error(longer.refit().forecast(STEPS, future_exog=x), SIGNAL) < 0.015
    assert ("'coupon'" in said(longer)) == (ahead is not by_ensemble)


def long(tables):
    return pd.concat(tables, names=["unique_id", "ds"]).reset_index()


SHOPS = {"a": X, "b": X.replace({"leaflet": "banner"}), "c": X.copy()}
SHOPS["c"].iloc[-3:, 0] = "banner"
PAST = long({key: x[:-STEPS].assign(y=Y) for key, x in SHOPS.items()})
FUTURE = long({key: x[-STEPS:] for key, x in SHOPS.items()})


@pytest.mark.parametrize("table", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])
def test_each_series_of_a_panel_gets_what_it_gets_alone(table):
    future = FUTURE.copy()
    future.loc[0, "offer"] = "raffle"
    forecasts = lw.panel.forecast(table(PAST), STEPS, exog=list(X), future_exog=table(future))
    models = lw.panel.fit(table(PAST), (1, 0, 0), exog=list(X))
    fitted = models.forecast(STEPS, future_exog=table(future))
    for result, ahead in [(forecasts, by_ensemble), (fitted, by_fit)]:
        for i, (key, rows) in enumerate(future.groupby("unique_id")):
            alone = ahead(Y, SHOPS[key], rows)
            assert result.point[i].tolist() == alone.point.tolist() == result[key].point.tolist()
            assert result[key].notes == alone.notes
    assert np.asarray(models.to_frame()["offer[coupon]"]) == approx(90, abs=3)


def test_a_panel_gains_categories_and_keeps_them_when_saved(tmp_path):
    old = (PAST["unique_id"] != "b") & (PAST["ds"] < "2023")
    lw.panel.fit(PAST[old], (1, 0, 0), exog=list(X)).save(tmp_path / "panel.json")
    models = lw.load(tmp_path / "panel.json").append(PAST[~old])
    assert models["b"].params["offer[banner]"] == approx(30, abs=3)
    assert error(models.forecast(STEPS, future_exog=FUTURE)["a"], SIGNAL) < 0.015


@pytest.mark.parametrize("kind", [object, "category"])
def test_dask(kind):
    lazy, options = dd.from_pandas(PAST.astype({"offer": kind}), npartitions=3), {"exog": list(X)}
    table = lw.panel.forecast(lazy, STEPS, future_exog=FUTURE, **options).compute(scheduler="sync")
    right = lw.panel.forecast(PAST, STEPS, future_exog=FUTURE, **options).point
    assert sorted(table["point"]) == sorted(right.ravel())
    assert lw.panel.fit(lazy, (1, 0, 0), **options).compute(scheduler="sync")["rain"].max() < -20


def test_backtests():
    for model in (None, lw.fit(Y, (1, 0, 0), exog=X), partial(lw.fit, order=(1, 0, 0))):
        assert lw.backtest(Y, 14, model=model, exog=X, folds=2).scores["mae"]["model"] < 6
        assert (
            lw.panel.backtest(PAST, 14, model=model, exog=list(X), folds=2).scores["mae"]["model"]
            < 6
        )


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        (
            np.where(DAYS.day == 5, "n/a", (DAYS.day / 4).astype(str)),
            "numbers as or among text, such as 'n/a'",
        ),
        (DAYS.strftime("%d %b %Y"), "a different text in every row"),
    ],
)
def test_text_that_is_no_category_is_refused(column, cause):
    with pytest.raises(lw.InputError, match=f"exog.'z'. holds {cause}"):
        by_fit(Y, X.assign(z=column), None)


LEADING = weather(DAYS, 4, 0.3).shift(3)
LED = USUAL.mean() + 6 * LEADING.fillna(18)


@pytest.mark.parametrize("order", [(1, 0, 0), (0, 1, 1)])
def test_a_fit_leaves_out_leading_rows(order):
    y = noisy(LED)
    model, right = lw.fit(y, order, exog=LEADING), lw.fit(y[3:], order, exog=LEADING)
    assert (model.params, model.nobs) == (approx(right.params, rel=1e-4), right.nobs)
    assert "start were left out, as a regressor has no value there: 3" in said(model)
    assert lw.auto_arima(y, period=1, exog=LEADING, max_order=1).params["heat"] == approx(
        6, rel=0.1
    )
    table = long({"a": LEADING.to_frame().assign(y=y)})
    assert lw.panel.fit(table, order, exog="heat")["a"].params == model.params
    with pytest.raises(lw.InputError, match="no value for 'heat' at 2022-03-01"):
        lw.fit(y, order, exog=LEADING.mask(DAYS == "2022-03-01"))


def test_a_forecast_uses_the_values_that_are_there_and_says_so():
    x = LEADING.mask(np.random.default_rng(5).random(len(DAYS)) < 0.1).to_frame().assign(new=np.nan)
    forecast = ahead_of(LED, x)
    known = x["heat"][forecast.index].notna()
    assert forecast.point[known].tolist() == approx(LED[-STEPS:][known].tolist(), rel=0.08)
    assert np.isfinite(forecast.to_frame()).all(axis=None)
    assert f"'heat' in {x['heat'][:-STEPS].isna().sum()}" in said(forecast)
    assert f"'heat' in {(~known).sum()}" in said(forecast)
    table = long({"a": x.assign(y=noisy(LED, 1, 0.03))})
    many = lw.panel.forecast(table[:-STEPS], STEPS, exog=list(x), future_exog=table)
    assert many.point[0].tolist() == forecast.point.tolist()


def test_rows_that_are_absent_altogether_are_refused():
    with pytest.raises(lw.InputError, match="future_exog has no value for 'offer' at 2023-06-30"):
        by_ensemble(Y, X, X[:-1])
    with pytest.raises(lw.InputError, match="exog has no value for 'offer' at 2022-01-03"):
        by_ensemble(Y, X[-STEPS:], X)
