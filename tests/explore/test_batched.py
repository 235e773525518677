import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize

import lagwise as lw
from lagwise import _core
from lagwise._batch.batch import Batch
from lagwise._explore import batched

AIRLINE = lw.datasets.load("airline").to_numpy()
DEGENERATE = [
    np.array(y, dtype=float) for y in ([], [3], [3] * 40, [np.nan] * 40, [3, np.nan] * 20)
]
NEUTRAL = {
    batched.seasonal_differences: 0,
    lambda batch, periods: batched.differences(batch, np.ones_like(periods), periods): 0,
    lambda batch, periods: batched.detect_periods(batch): np.nan,
}


def call(function, series, period=12):
    return function(Batch.of(series), np.full(len(series), period))


@pytest.mark.parametrize("function", NEUTRAL)
@pytest.mark.parametrize("period", [1, 12, 10**9])
def test_degenerate_series_get_the_neutral_answer(function, period):
    assert_array_equal(call(function, DEGENERATE, period), NEUTRAL[function])


@pytest.mark.parametrize("function", [*NEUTRAL, batched.box_cox_lambdas])
def test_a_row_does_not_depend_on_its_neighbours(function):
    series = [AIRLINE[:50], *DEGENERATE, AIRLINE, np.where(AIRLINE % 7 == 0, np.nan, AIRLINE)]
    assert_array_equal(
        call(function, series), np.concatenate([call(function, [y]) for y in series])
    )


@pytest.mark.parametrize("function", NEUTRAL)
@pytest.mark.parametrize(("factor", "shift"), [(1e-9, 0), (1e9, 0), (1, 1e9)])
def test_units_do_not_matter(function, factor, shift):
    series = [AIRLINE, *np.random.default_rng(0).normal(size=(50, 80)).cumsum(axis=1)]
    moved = call(function, [y * factor + shift for y in series])
    assert_allclose(moved, call(function, series), atol=1e-4)


def test_an_exact_season_on_a_line_is_recovered():
    season = np.tile([3.0, -1, 2, -4], 10)[:-1]
    y = season + 0.7 * np.arange(39)
    for factor, shift in ((1, 0), (1e-9, 0), (1e9, 0), (1, 1e9)):
        found, strength = _core.stiff_season(y * factor + shift, 4)
        assert_allclose(found / factor, season, atol=1e-12 + 1e-15 * shift)
        assert strength == pytest.approx(1)


@pytest.mark.parametrize("period", [1, 12, 10**9])
def test_degenerate_series_have_no_season(period):
    for y in DEGENERATE:
        season, strength = _core.stiff_season(y, period)
        assert (season.any(), strength) == (False, 0)


def test_lambda_minimises_guerreros_criterion_in_any_units():
    years = AIRLINE.reshape(-1, 12)

    def variation(power):
        ratios = years.std(axis=1) / years.mean(axis=1) ** (1 - power)
        return ratios.std() / ratios.mean()

    best = optimize.minimize_scalar(variation, bounds=(-1, 2), options={"xatol": 1e-8}).x
    assert_allclose(
        call(batched.box_cox_lambdas, [AIRLINE * k for k in (1e-9, 1, 1e9)]), best, atol=1e-6
    )
    others = call(batched.box_cox_lambdas, [AIRLINE - 104, *DEGENERATE])
    assert_array_equal(others, [np.nan, np.nan, 1, 1, np.nan, 1])
