import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from lagwise import InputError
from lagwise._input.regressors import future_regressors, with_regressors
from lagwise._input.series import continuation, observe

DATES = pd.date_range("2021-01-01", periods=14, freq="MS")
X = pd.DataFrame({"price": np.arange(14.0), "promo": np.arange(14) % 2 == 0}, DATES)
Y = pd.Series(np.arange(10.0), DATES[:10])
NAMES = ("price", "promo")
SPELT = X.set_axis(DATES.strftime("%m/%d/%Y"))
MATRIX = X.to_numpy(dtype=float)


def past_regressors(exog, observed, names=None):
    matched = with_regressors(observed, exog, names)
    return matched.batch.regressors, matched.regressor_names


def future_of(exog, names, observed, steps):
    return future_regressors(observed._replace(regressor_names=names), exog, steps)


@pytest.mark.parametrize(
    "exog",
    [X, X[::-1], X.to_period("M"), X[:10].reset_index(drop=True), dict(X), pl.from_pandas(X[:10])],
)
def test_named_columns(exog):
    matrix, names = past_regressors(exog, observe(Y))
    assert names == NAMES
    assert_array_equal(matrix, MATRIX[:10])
    assert matrix.flags.c_contiguous


def test_unnamed_columns_are_numbered():
    assert past_regressors(MATRIX[:10], observe(Y))[1] == ("x1", "x2")
    assert past_regressors(list(range(10)), observe(Y))[1] == ("x1",)
    assert past_regressors(None, observe(Y))[0].shape == (10, 0)


def test_unlabelled_rows_follow_the_series_through_sorting_and_gaps():
    rows = [9, 8, 7, 6, 5, 3, 2, 1, 0]
    matrix, _ = past_regressors(MATRIX[rows], observe(Y.iloc[rows]))
    assert_array_equal(matrix[:, 0], [0, 1, 2, 3, np.nan, 5, 6, 7, 8, 9])


def test_labels_in_text_are_matched_or_must_be_in_order():
    y = observe(Y.set_axis(SPELT.index[:10]))
    assert_array_equal(past_regressors(SPELT[::-1], y)[0], MATRIX[:10])
    assert_array_equal(future_of(SPELT[10:], NAMES, y, 4), MATRIX[10:])
    with pytest.raises(InputError, match="no value for 'price' at 10/01/2021"):
        past_regressors(SPELT[:9], y)
    for future in (SPELT[:9:-1], X[:9:-1], X[:9:-1].reset_index()):
        for past in (y, observe(np.ones(10))):
            with pytest.raises(InputError, match="future_exog is not in time order"):
                future_of(future, NAMES, past, 4)


def test_new_rows_are_matched_by_name_and_date():
    new = continuation(observe(Y), pd.Series([1.0], DATES[11:12]))[1]
    assert_array_equal(past_regressors(X[["promo", "price"]], new, names=NAMES)[0], MATRIX[10:12])
    new = continuation(observe(np.ones(10)), 5.0)[1]
    for exog in ({"promo": 1, "price": 3}, [3, 1]):
        assert past_regressors(exog, new, names=NAMES)[0].tolist() == [[3, 1]]


@pytest.mark.parametrize(
    ("exog", "cause"),
    [
        (MATRIX, "14 rows, but the series has 10"),
        (SPELT[:10], "label '01/01/2021', but the series has dates"),
        (X.drop(DATES[1]), "no value for 'price' at 2021-02-01"),
        (X[10:], "no value for 'price' at 2021-01-01"),
        (X.replace(3.0, np.inf), "infinite value for 'price' at 2021-04-01"),
        (X.assign(cost="1,5"), "'cost'.* text"),
        (X[["price", "price"]], "more than one column 'price'"),
        (pd.concat([X, X[:1] * 2]), "duplicate rows at 2021-01-01"),
        ({"a": [1], "b": [1, 2]}, "different lengths"),
    ],
)
def test_bad_past_regressors(exog, cause):
    with pytest.raises(InputError, match=f"^exog.*{cause}"):
        past_regressors(exog, observe(Y))


@pytest.mark.parametrize(
    "future",
    [
        X,
        X[10:][["promo", "price"]].assign(note="x")[::-1],
        X[10:].reset_index(),
        dict(X[10:].reset_index(), tags=[[1], [1, 2], [], []]),
        X[::-1].reset_index().assign(launched=DATES[0], note="2021"),
        pl.from_pandas(X[::-1].reset_index()),
        pa.Table.from_pandas(X[::-1].rename_axis("day")),
        dict(X[::-1].reset_index(drop=True), day=DATES[::-1].strftime("%Y-%m-%d")),
        pl.from_pandas(X[10:]).select("promo", "price"),
        MATRIX[10:],
    ],
)
def test_future_regressors_go_by_name_and_date(future):
    assert_array_equal(future_of(future, NAMES, observe(Y), 4), MATRIX[10:])


@pytest.mark.parametrize(
    ("future", "cause"),
    [
        (None, "is needed"),
        (X[["price"]], "no column 'promo'"),
        (X[:4], "no value for 'price' at 2021-11-01"),
        (X[:4].reset_index(), "no value for 'price' at 2021-11-01"),
        (X[10:].reset_index().assign(paid=DATES[:4]), "columns of dates"),
        (SPELT[10:].reset_index(), "label '11/01/2021', but the series has dates"),
        (MATRIX[:3], "3 rows: it needs 4"),
        (MATRIX[:4, 0], "1 column: it needs 2"),
    ],
)
def test_bad_future_regressors(future, cause):
    with pytest.raises(InputError, match=f"^future_exog.*{cause}"):
        future_of(future, NAMES, observe(Y), 4)
