import itertools

import dask.dataframe as dd
import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy import optimize, sparse

import lagwise as lw
from lagwise._panel.reconciliation import reconcile

MONTHS = pd.date_range("2020-01-01", periods=48, freq="MS")
SHOPS = [("north", 1), ("north", 2), ("south", 3), ("south", 4)]
IDS = ["region", "shop", "item"]
OPTIONS = {"id": IDS, "hierarchy": [["region"], ["item"], ["region", "shop"], ["region", "item"]]}


def sales(level=100.0, times=MONTHS):
    random, season = np.random.default_rng(0), 1 + 0.2 * np.sin(np.arange(len(times)) * np.pi / 6)
    parts = [
        pd.DataFrame({"region": region, "shop": shop, "item": item, "ds": times}).assign(
            y=1.0 * random.poisson(level * season)
        )
        for (region, shop), item in itertools.product(SHOPS, "ab")
    ]
    return pd.concat(parts, ignore_index=True)


SALES = sales()


def assert_adds_up(table):
    bottom = table.dropna(subset=IDS)
    for level in [[], *OPTIONS["hierarchy"]]:
        rows = table[(table[IDS].notna() == [name in level for name in IDS]).all(axis=1)]
        ours, theirs = (x.groupby([*level, "ds"])["mean"].sum() for x in (rows, bottom))
        pd.testing.assert_series_equal(ours, theirs, rtol=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_reconciliation_is_constrained_least_squares(seed):
    random = np.random.default_rng(seed)
    sums = np.vstack([np.ones(24), *(np.eye(k)[random.permutation(24) % k].T for k in (2, 3, 8))])
    bottom, w, v = random.exponential(size=(24, 3)), *np.split(random.lognormal(size=38), [24])
    upper, nonnegative = sums @ bottom * random.uniform(0, 1.2, (14, 3)), np.arange(24) > 3
    found = reconcile(sparse.csr_array(sums), bottom, upper, w, v, nonnegative)
    scale = np.append(w, v)[:, None] ** -0.5
    for ours, base in zip(found.T, (scale * np.vstack([bottom, upper])).T, strict=True):
        limits = np.where(nonnegative, 0, -np.inf), np.inf
        best = optimize.lsq_linear(scale * np.vstack([np.eye(24), sums]), base, limits, "bvls")
        assert_allclose(ours, best.x, atol=2e-3)
    assert (found == 0).any()


@pytest.mark.parametrize("level", [100, 0.2])
def test_means_add_up_and_every_level_has_intervals(level):
    forecasts = lw.panel.forecast(sales(level), 6, **OPTIONS)
    table = forecasts.to_frame()
    assert len(forecasts) == 1 + 2 + 2 + 4 + 4 + 8
    assert forecasts.ids[:2].tolist() == [(None, None, None), ("north", None, None)]
    assert (np.diff(table[["lower_95", "lower_80", "point", "upper_80", "upper_95"]]) >= 0).all()
    assert (table["upper_95"] > table["lower_95"]).all()
    assert (table[["lower_95", "mean"]] >= 0).all(axis=None)
    for each in (table, forecasts.total("QS").to_frame(), forecasts.cumulative().to_frame()):
        assert_adds_up(each)
    north = forecasts["north", None, None]
    assert_allclose(north.to_frame().assign(mean=north.mean), table[6:12].iloc[:, 4:])
    assert_allclose(north.total().to_frame(), forecasts.total().to_frame()[1:2].iloc[:, 4:])
    assert_allclose(north.components().sum(axis=1), north.point, atol=1e-9)
    assert north.simulate(20_000, seed=0).mean(axis=0) == approx(north.mean.to_numpy(), rel=0.2)


def test_signed_data_in_any_units():
    signed = SALES.assign(y=SALES["y"] - 110.5)
    means = [
        lw.panel.forecast(signed.assign(y=signed["y"] * k), 3, **OPTIONS).mean / k
        for k in (1, 1e-9)
    ]
    assert_allclose(*means, atol=0.01)
    assert means[0].min() < 0


@pytest.mark.parametrize("form", [pl.from_pandas, pa.Table.from_pandas, dd.from_pandas])
def test_other_libraries(form):
    expected = lw.panel.forecast(SALES, 2, **OPTIONS).to_frame()
    data = dd.from_pandas(SALES, npartitions=3) if form is dd.from_pandas else form(SALES)
    table = lw.panel.forecast(data, 2, **OPTIONS).to_frame()
    table = nw.from_native(table.compute() if form is dd.from_pandas else table)
    assert table.schema["shop"] == nw.Int64
    assert [table[name].null_count() for name in IDS] == expected[IDS].isna().sum().tolist()
    assert_allclose(table["mean"].to_numpy(), expected["mean"])


def test_one_id_column_gets_a_grand_total():
    forecasts = lw.panel.forecast(SALES[SALES["item"] == "a"], 2, id="shop", hierarchy=[])
    assert list(forecasts) == [None, 1, 2, 3, 4]
    assert forecasts.to_frame()["shop"].isna().tolist() == [True] * 2 + [False] * 8
    assert_allclose(forecasts[None].mean, forecasts.mean[1:].sum(axis=0))


@pytest.mark.parametrize("times", [MONTHS, pd.bdate_range("2024-01-01", periods=49).delete(9)])
def test_series_that_start_late_end_early_or_lag(times):
    data = sales(times=times)
    shop, place = data["shop"], data.groupby(IDS).cumcount()
    absent = ((shop == 1) & (place < 20)) | ((shop == 2) & (place >= 30))
    absent |= (shop == 3) & (place == 47) & (times is MONTHS)
    data.loc[(shop == 4) & (place == 40), "y"] = np.nan
    forecasts = lw.panel.forecast(data[~absent], 12, period=12, **OPTIONS)
    table = forecasts.to_frame()
    assert_adds_up(table)
    assert table["ds"].nunique() == 12
    assert table["ds"].min() > times[-1]
    assert table.dropna().groupby("shop")["mean"].mean().tolist() == approx(
        [100, 0, 100, 100], rel=0.1
    )
    assert not forecasts["north", 2, None].to_frame().any(axis=None)
    assert "closed" in forecasts["north", 2, "a"].notes[-1]
    total = forecasts.model[None, None, None]
    assert (total.fitted + total.residuals).iloc[[40, 47]].tolist() == approx([700, 540], rel=0.12)


def test_absent_rows_can_be_zeros():
    data = sales(0.3)
    forecasts = lw.panel.forecast(data[data["y"] > 0], 3, gaps="zero", freq="MS", **OPTIONS)
    assert_adds_up(forecasts.to_frame())
    assert (forecasts.mean > 0).all()


def test_a_bad_series_is_named_by_its_aggregates():
    forecasts = lw.panel.forecast(pd.concat([SALES, SALES[-1:].assign(y=1)]), 2, **OPTIONS)
    assert_adds_up(forecasts.to_frame())
    assert "leaves out the series ('south', 4, 'b')" in forecasts.status["reason"][0]
    assert forecasts.status["ok"].sum() == 21 - 6


@pytest.mark.parametrize("kind", [{0: 0.0, 1: 1.0}, {0: "none", 1: "leaflet"}])
def test_regressors_reach_every_level(kind):
    promo = (np.random.default_rng(1).random(50) < 0.3) * 1.0
    promo[-2:] = 0, 1
    data = sales(times=pd.date_range("2020", periods=50, freq="MS")).assign(promo=np.tile(promo, 8))
    data["y"] += 80 * data["promo"]
    data["promo"] = data["promo"].map(kind)
    past = data["ds"] <= MONTHS[-1]
    forecasts = lw.panel.forecast(data[past], 2, exog="promo", future_exog=data[~past], **OPTIONS)
    assert_adds_up(forecasts.to_frame())
    assert forecasts[None, None, None].components()["promo"].diff().iloc[1] == approx(640, rel=0.2)


@pytest.mark.parametrize("order", [None, (0, 1, 1)])
def test_a_saved_hierarchy_takes_new_rows_and_new_shops(order, tmp_path):
    def fit(data):
        return (
            lw.panel.fit(data, order, **OPTIONS)
            if order
            else lw.panel.forecast(data, 1, **OPTIONS).model
        )

    new = SALES[(SALES["ds"] >= MONTHS[-3]) | (SALES["shop"] == 4)]
    fit(SALES[(SALES["ds"] < MONTHS[-1]) & (SALES["shop"] < 4)]).save(tmp_path / "models.json")
    start = lw.load(tmp_path / "models.json")
    models = start.append(new)
    assert_adds_up(models.forecast(2).to_frame())
    assert_allclose(models.refit().forecast(2).mean, fit(SALES).forecast(2).mean)
    assert len(start.score(new)) == len(start)
    if order:
        assert models["north", 1, "a"].params == start["north", 1, "a"].params


def test_a_backtest_reconciles_each_fold():
    result = lw.panel.backtest(SALES[:-1], 3, folds=2, **OPTIONS)
    table = result.to_frame()
    assert_adds_up(table)
    expected = lw.panel.forecast(SALES[SALES["ds"] < MONTHS[-3]], 3, **OPTIONS).to_frame()
    assert_allclose(table[table["fold"] == 2][["mean", "upper_80"]], expected[["mean", "upper_80"]])


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (
            SALES.assign(
                region=SALES["region"].mask((SALES["shop"] == 2) & (SALES.index % 48 > 30), "south")
            ),
            {},
            "shop 2 is under more than one region, 'north' and 'south'",
        ),
        (SALES, {"hierarchy": [["state"]]}, "'state', which is not among"),
        (SALES, {"hierarchy": "region"}, "list of levels"),
        (SALES[(SALES["shop"] > 1) | (SALES.index % 3 == 0)], {}, "share a regular calendar"),
        (np.ones((2, 9)), {}, "long table"),
    ],
)
def test_bad_hierarchies(data, options, message):
    with pytest.raises(lw.InputError, match=message):
        lw.panel.forecast(data, 1, **OPTIONS | options)
