import numpy as np
import pytest
from pytest import approx

import lagwise as lw

AIRLINE = lw.datasets.load("airline")
WALK = np.random.default_rng(0).normal(size=200).cumsum()


@pytest.mark.parametrize(
    "forecast",
    [
        lambda: lw.forecast(AIRLINE, 6),
        lambda: lw.forecast(AIRLINE, 6, transform="log"),
        lambda: lw.fit(AIRLINE, (0, 1, 1), (0, 1, 1, 12), transform="log").forecast(6),
    ],
)
def test_paths_have_the_forecasts_quantiles(forecast):
    forecast = forecast()
    paths = forecast.simulate(20_000, seed=0)
    assert paths.shape == (20_000, 6)
    for q in (0.05, 0.5, 0.9):
        assert (paths <= forecast.quantile(q).to_numpy()).mean(axis=0) == approx([q] * 6, abs=0.012)
    np.testing.assert_array_equal(paths, forecast.model.simulate(6, paths=20_000, seed=0))


def test_steps_depend_on_each_other_as_the_series_does():
    walk, noise = (
        lw.panel.forecast([WALK, np.diff(WALK)], 12).simulate(4000, seed=0).T[-2:].swapaxes(0, 1)
    )
    assert np.corrcoef(walk)[0, 1] > max(0.7, np.corrcoef(noise)[0, 1] + 0.25)


def test_too_many_paths_are_refused():
    for forecast in (lw.forecast(WALK, 100), lw.panel.forecast([WALK] * 10, 10)):
        with pytest.raises(lw.InputError, match="at most 2,000,000"):
            forecast.simulate(10**7)
