"""Appending rows that a series has already."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import lagwise as lw

DAYS = pd.date_range("2024-01-01", periods=90)
RANDOM = np.random.default_rng(0)
X = pd.DataFrame({"price": RANDOM.normal(size=90)}, DAYS)
Y = pd.Series(50 + 5 * X["price"] + RANDOM.normal(size=90), DAYS, name="y")
MODELS = {
    "model": lambda y, **options: lw.fit(y, (1, 0, 1), **options),
    "ensemble": lambda y, **options: lw.panel.forecast({"a": y}, 1, **options).model["a"],
}


def long(**series):
    parts = [pd.DataFrame({"unique_id": k, "ds": y.index, "y": y.array}) for k, y in series.items()]
    return pd.concat(parts)


def same(one, other):
    pd.testing.assert_frame_equal(one.forecast(3).to_frame(), other.forecast(3).to_frame())


@pytest.mark.parametrize("fit", MODELS.values(), ids=MODELS)
@pytest.mark.parametrize("rows", [slice(77, 81), slice(0, 81), slice(80, 76, -1)])
def test_equal_rows_are_ignored(fit, rows):
    model = fit(Y[:80])
    longer = model.append(Y[rows])
    same(longer, model.append(Y[80:81]))
    same(longer.append(Y[rows]), longer)
    assert not any("Restated" in note for note in longer.notes)


@pytest.mark.parametrize("fit", MODELS.values(), ids=MODELS)
def test_changed_rows_restate_the_history_but_missing_ones_do_not(fit, tmp_path):
    wrong = Y[:80].copy()
    wrong.iloc[-2:] = np.nan, 40
    feed = Y[76:81].copy()
    feed.iloc[0] = np.nan
    model = fit(wrong)
    model.append(feed).save(tmp_path / "model.json")
    longer = lw.load(tmp_path / "model.json")
    same(longer.refit(), fit(Y[:81]))
    assert any("Restated 2 earlier rows" in note for note in longer.notes)
    same(model, fit(wrong))


def test_a_restated_model_keeps_its_estimates():
    model, changed = lw.fit(Y, (1, 0, 0), exog=X), Y.copy()
    changed.iloc[-2] += 10
    longer = model.append(changed[-3:], exog=X[-3:].to_numpy())
    assert (longer.params, longer.stderr) == (model.params, model.stderr)
    assert longer.loglik == approx(model.apply(changed, exog=X).loglik)
    cheaper = model.append(Y[-1:], exog=X[-1:] - 1)
    assert cheaper.fitted.iloc[-1] == approx(model.fitted.iloc[-1] - model.params["price"])


def test_a_business_day_that_comes_late_takes_its_place():
    y = Y[Y.index.day_of_week < 5]
    model = lw.fit(y[:-1].drop(y.index[-3]), (1, 0, 0))
    same(model.append(y[-4:]).refit(), lw.fit(y, (1, 0, 0)))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (Y[:12], "precedes"),
        (Y[78:82].shift(1, "h"), "precedes"),
        (pd.concat([Y[78:82], Y[78:79] + 1]), "duplicate"),
        (Y[78:79] * -1, "log"),
    ],
)
def test_rows_without_a_place_are_refused(rows, message):
    with pytest.raises(lw.InputError, match=message):
        lw.fit(Y[5:80], (1, 0, 0), transform="log").append(rows)


def test_row_numbers_of_another_table_restate_nothing():
    model = lw.fit(Y.reset_index(drop=True), (1, 0, 0))
    with pytest.raises(lw.InputError, match="overlaps"):
        model.append(pd.Series([1.0, 2.0], [3, 4]))


@pytest.mark.parametrize("form", [long, dict])
def test_a_feed_with_trailing_days_keeps_its_new_day(form, tmp_path):
    start = lw.panel.fit(long(a=Y[:80], b=Y[:80], c=Y[:80], d=Y[5:80]), (1, 0, 0))
    revised = Y[:81].copy()
    revised.iloc[-2] += 9
    start.append(form(a=Y[77:81], b=revised[77:], c=Y[77:80], d=Y[:81])).save(tmp_path / "p.json")
    models = lw.load(tmp_path / "p.json")
    assert models.status["ok"].tolist() == [True, True, True, False]
    for key, y in {"a": Y[:81], "b": revised, "c": Y[:80], "d": Y[5:80]}.items():
        expected = start[key].apply(y)
        assert models.forecast(3)[key].point.to_dict() == approx(
            expected.forecast(3).point.to_dict()
        )
        assert models[key].loglik == approx(expected.loglik)
    assert [len(models[key].notes) for key in "abc"] == [0, 1, 0]
