import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import signal

import lagwise as lw


def noise(n):
    return 5 + np.random.default_rng(n).normal(size=n)


@given(st.one_of(st.integers(2, 5000), st.builds(int.__mul__, *[st.integers(12, 130)] * 2)))
def test_periodogram_of_any_length_is_the_squared_transform(isa, n):
    y = noise(n)
    expected = 2 * np.abs(np.fft.rfft(y - y.mean())) ** 2 / n
    expected[-1] /= 2 - n % 2
    result = lw.periodogram(y)
    assert_allclose(result.power, expected, atol=1e-10)
    assert_allclose(result.frequency, np.fft.rfftfreq(n))


@pytest.mark.parametrize("window", ["boxcar", "hann", "hamming", "blackman"])
@pytest.mark.parametrize("detrend", ["constant", "linear", False])
def test_options_mean_what_they_do_in_scipy(window, detrend):
    y, options = noise(1001), {"fs": 4.0, "window": window, "detrend": detrend}
    assert_allclose(
        lw.periodogram(y, **options).power, signal.periodogram(y, **options)[1], atol=1e-10
    )
    frequency, power = signal.welch(y, nperseg=150, noverlap=40, **options)
    result = lw.welch(y, segment=150, overlap=40, **options)
    assert_allclose(result.power, power, atol=1e-10)
    assert_allclose(result.frequency, frequency)


def test_welch_defaults_are_scipys():
    assert_allclose(lw.welch(noise(3000)).power, signal.welch(noise(3000))[1])


@given(st.integers(2, 300), st.integers(1, 70), st.sampled_from([0, 0.2]))
def test_welch_is_the_mean_of_its_segments(isa, length, count, missing):
    y = noise(length * count)
    y[2:][np.random.default_rng(0).random(len(y) - 2) < missing] = np.nan
    rows, weights = y.reshape(count, length), 1 + np.arange(length) % 3
    energy = (np.isfinite(rows) * weights**2).sum()
    expected = 2 * (np.abs(np.fft.rfft(np.nan_to_num(rows) * weights)) ** 2).sum(axis=0) / energy
    expected[0] /= 2
    expected[-1] /= 2 - length % 2
    result = lw.welch(y, segment=length, overlap=0, window=weights, detrend="none")
    assert_allclose(result.power, expected, atol=1e-10)


def test_two_sines_give_two_peaks():
    t = np.arange(600) / 800
    y = np.sin(2 * np.pi * 50 * t) + 0.5 * np.sin(2 * np.pi * 80 * t)
    assert_allclose(lw.periodogram(y, fs=800).peaks(2).frequency, [50, 80], atol=800 / 600)


@pytest.mark.parametrize("window", ["boxcar", "hann"])
@pytest.mark.parametrize("cycle", [10, 2])
def test_amplitude_is_that_of_the_sinusoid(window, cycle):
    y = 3 * np.cos(2 * np.pi * np.arange(400) / cycle)
    spectrum = lw.periodogram(y, window=window, fs=7)
    assert spectrum.amplitude[400 // cycle] == pytest.approx(3)


def test_gaps_keep_the_variance_and_the_period():
    y = np.sin(2 * np.pi * np.arange(600) / 12) + 0.1 * noise(600)
    y[np.random.default_rng(0).random(600) < 0.2] = np.nan
    result = lw.periodogram(y)
    assert result.power.sum() / 600 == pytest.approx(np.nanvar(y))
    assert result.peaks(1).period[0] == pytest.approx(12)
    assert list(result.peaks(1).to_frame()) == ["frequency", "period", "power", "amplitude"]


@pytest.mark.parametrize(
    "options",
    [{"fs": 0}, {"window": "box"}, {"window": [1, 2]}, {"window": [0] * 20}, {"detrend": 2}],
)
def test_bad_options_are_named(options):
    with pytest.raises(lw.InputError, match=next(iter(options))):
        lw.periodogram(noise(20), **options)


def test_a_trend_is_not_a_peak():
    peaks = lw.periodogram(lw.datasets.load("airline")).peaks(2)
    assert_allclose(peaks.period, [12, 6])
    assert_allclose(peaks.peaks(1).period, [12])


def test_lomb_scargle_on_even_times_is_the_periodogram():
    y = noise(201)
    uneven, even = lw.lomb_scargle(np.arange(201), y, oversampling=1), lw.periodogram(y)
    assert_allclose(uneven.frequency, even.frequency[1:])
    assert_allclose(uneven.power, even.power[1:], atol=1e-6)


def test_lomb_scargle_finds_a_week_in_unordered_dates():
    days = np.random.default_rng(0).uniform(0, 700, 400)
    dates = pd.Timestamp("2020-01-01", tz="UTC") + pd.to_timedelta(days, "D")
    y = pd.Series(1e9 + 2 * np.sin(2 * np.pi * days / 7), dates)
    y.iloc[5] = np.nan
    peak = lw.lomb_scargle(y.index, y).peaks(1)
    assert (peak.period[0], peak.amplitude[0]) == pytest.approx((7, 2), rel=0.05)


def test_lomb_scargle_refusals(monkeypatch):
    with pytest.raises(lw.InputError, match="pair them"):
        lw.lomb_scargle(np.arange(9), noise(10))
    with pytest.raises(lw.InputError, match="max_frequency"):
        lw.lomb_scargle(np.arange(10), noise(10), max_frequency=1e12)
    monkeypatch.setitem(sys.modules, "nifty_ls", None)
    with pytest.raises(ImportError, match=r"lagwise\[uneven\]"):
        lw.lomb_scargle(np.arange(10), noise(10))
