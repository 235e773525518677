import numpy as np
import pytest
from pytest import approx

import dense
import lagwise as lw
from lagwise import _core
from lagwise._batch.batch import Batch
from shapes import SEASON, T, dated, load, noise

SEASONAL = lw.Process(ma=[-0.4], seasonal_ma=[-0.6], d=1, D=1, period=12)
FADING = {"spike": 0.0, "level shift": 1.0, "temporary change": 0.7}


def effect(kind, position, n):
    return np.where(np.arange(n) >= position, FADING[kind] ** np.abs(np.arange(n) - position), 0)


@pytest.mark.parametrize("kind", FADING)
def test_each_kind_is_found_sized_and_removed(kind):
    clean = SEASONAL.simulate(144, seed=1)
    clean[[30, 71]] = np.nan
    found = lw.find_anomalies(clean - 12 * effect(kind, 70, 144), period=12)
    assert (found.index.tolist(), found.kind.tolist()) == ([70], [kind])
    assert found.size[0] == approx(-12, abs=2)
    np.testing.assert_allclose(found.cleaned, clean, atol=2)


@pytest.mark.parametrize("position", [2, 40, 78])
def test_sizes_and_scores_are_generalised_least_squares(isa, position):
    process = lw.Process([0.5], seasonal_ma=[-0.9], D=1, period=4)
    shapes = np.array([effect("temporary change", 20, 80), effect("spike", position, 80)])
    y = process.simulate(80, seed=0) + [15, 20] @ shapes
    y[[1, 50]] = np.nan
    order, none = np.array([[1, 0, 0, 0, 1, 1, 4, 0]]), np.full((1, 1), np.nan)
    model = np.zeros(1, np.int64), order, none[0], np.array([[0.5, -0.9]]), none, np.ones(1)
    limits = np.full((1, 3), 5.0), np.zeros(1), np.ones(80), np.ones(80)
    _, size, score, _ = _core.find_anomalies(*Batch.single(y), *model, *limits)
    w, pulses, _ = dense.whitened(process, y)
    design = np.column_stack([*(dense.whitened(process, x)[0] for x in shapes), pulses])
    beta, (squares,), *_ = np.linalg.lstsq(design, w)
    errors = np.sqrt(np.diag(np.linalg.inv(design.T @ design)) * squares / (len(w) - 6))
    assert np.count_nonzero(size) == 2
    np.testing.assert_allclose(
        [size[[20, position]], score[[20, position]]], [beta[:2], (beta / errors)[:2]]
    )


def test_power_and_false_alarms():
    clean = np.array([SEASONAL.simulate(120, seed=seed) for seed in range(300)])
    at = np.random.default_rng(0).integers(120, size=300)
    assert lw.panel.find_anomalies(clean, period=12).to_frame()["unique_id"].nunique() <= 15
    table = lw.panel.find_anomalies(clean + 6 * np.eye(120)[at], period=12).to_frame()
    assert (table["ds"] == at[table["unique_id"]]).sum() >= 285


def test_a_long_series_is_searched_in_blocks():
    y = lw.Process([0.7]).simulate(9000, seed=0)
    y[[5, 1499, 1500, 4400, 8999]] += 12
    y[3000:] += 15
    found = lw.find_anomalies(y)
    assert found.index.tolist() == [5, 1499, 1500, 3000, 4400, 8999]
    assert found.cleaned[-1000:].mean() == approx(0, abs=1)


def test_the_nile_fell_in_1899():
    found = lw.find_anomalies(lw.datasets.load("nile"))
    assert (found.index.tolist(), found.kind.tolist()) == ([1899], ["level shift"])


def test_labels_tables_and_plots():
    y = lw.datasets.load("airline")[:120]
    assert repr(lw.find_anomalies(y)) == "No anomalies."
    found = lw.find_anomalies(y.mask(y.index == y.index[50], y * 2))
    assert found.to_frame().index.tolist() == [y.index[50]]
    assert found.size[0] == approx(y.iloc[50], rel=0.1)
    assert found.cleaned.drop(y.index[50]).equals(y.drop(y.index[50]))
    assert found.plot().lines
    assert len(lw.find_anomalies(y, threshold=2.5)) > 0


@pytest.mark.parametrize("y", [[4.0], [1, 2], [4] * 40, range(50), [np.nan, 1, np.nan]])
def test_plain_series_have_none(y):
    assert len(lw.find_anomalies(y)) == 0


@pytest.mark.parametrize(
    ("clean", "period", "spike"),
    [
        (load(1344, 24) + 2 * noise((20, 1344)), (24, 168), 15),
        (load(1344, 24) + 2 * noise((20, 1344)), (24, 168), 9999),
        (np.random.default_rng(0).poisson(0.05, (20, 365)), 7, 10),
        (np.random.default_rng(0).poisson(3, (20, 365)), 7, 25),
        (np.random.default_rng(0).gamma(2, 10, (20, 365)) * (noise((20, 365)) > 1.3), 7, 600),
        (50 + noise((20, 960)) * np.where(T[:960] % 24 < 6, 4, 1), 24, 30),
    ],
    ids=["weekends", "weekends, gross", "rare sales", "counts", "lumpy", "noisy mornings"],
)
def test_the_nature_of_a_series_is_no_anomaly(clean, period, spike):
    assert len(lw.panel.find_anomalies(clean, period=period).to_frame()) <= 3
    found = lw.panel.find_anomalies(clean + spike * (T[: clean.shape[1]] == 200), period=period)
    assert (found.to_frame()["ds"] == 200).sum() == 20
    assert len(found.to_frame()) <= 24


@pytest.mark.parametrize("value", [0, 300, 2000])
@pytest.mark.parametrize("open_", [T[:210] % 7 < 5, T[:210] > 70], ids=["weekdays", "launch"])
def test_zeros_at_set_times_hide_nothing(open_, value):
    y = (1000 + 20 * noise(210)) * open_
    y[100] = value
    assert 100 in lw.find_anomalies(dated(y, "D")).positions


def test_a_noisy_weekday_hides_nothing_on_the_others():
    y = np.where(T[:210] % 7 == 5, 3000 + 300 * noise((20, 210)), 1000 + 10 * noise((20, 210)))
    y[:, 100] += 100
    assert (lw.panel.find_anomalies(y, period=7).to_frame()["ds"] == 100).sum() >= 17


def test_counts_have_the_same_anomalies_in_any_units():
    y = np.random.default_rng(0).poisson(5, (30, 150)) * 1.0
    y[:, 70] = 17
    a, b = (lw.panel.find_anomalies(y * unit).to_frame() for unit in (1, 1000))
    assert len(a) > 5
    assert a[["unique_id", "ds"]].equals(b[["unique_id", "ds"]])


@pytest.mark.parametrize(
    "clean", [noise((400, 150)), np.random.default_rng(0).poisson(5, (400, 150))]
)
def test_false_alarms_without_a_season(clean):
    assert lw.panel.find_anomalies(clean).to_frame()["unique_id"].nunique() <= 20


@pytest.mark.parametrize(("n", "period"), [(66, 52), (80, 52), (37, 24)])
def test_false_alarms_in_under_two_cycles(n, period):
    wave = 5 * np.sin(2 * np.pi * T[:n] / period)
    for clean in 50 + wave + noise((60, n)), np.random.default_rng(0).poisson(0.3, (60, n)):
        assert lw.panel.find_anomalies(clean, period=period).to_frame()["unique_id"].nunique() <= 5


def test_a_shift_that_the_model_takes_for_persistence_is_found():
    process = lw.Process([0.9], ma=[-0.6], seasonal_ma=[-0.9], D=1, period=12)
    series = [
        SEASON[:192] + process.simulate(192, seed=i) - 4.5 * (T[:192] >= 169) for i in range(60)
    ]
    table = lw.panel.find_anomalies(series, period=12).to_frame()
    assert ((table["ds"] == 169) & (table["kind"] == "level shift")).sum() >= 45


def test_a_change_in_the_noise_vouches_for_a_level_shift():
    early = T[:200] < 60
    moves = 0.08 * np.random.default_rng(1).normal(size=(100, 200)).cumsum(axis=1)
    series = noise((100, 200)) * np.where(early, 2, 1) + 2 * early + moves

    def found(threshold):
        table = lw.panel.find_anomalies(series, period=1, threshold=threshold).to_frame()
        return ((abs(table["ds"] - 60) <= 2) & (table["kind"] == "level shift")).sum()

    assert found(None) >= found(4.56) + 10  # the usual threshold, which holds everywhere if given


@pytest.mark.parametrize("years", [11, 15, 18])
def test_the_fall_in_ozone_is_found(classics, years):
    y = dated(classics["la_ozone"]["y"][: 12 * years], "MS")
    for found in lw.find_anomalies(y), lw.find_breaks(y):
        shifts = found.positions[np.isin(found.kind, ["level shift", "level"])]
        assert shifts == approx([60], abs=1)


def test_the_seat_belt_law_is_found(classics):
    found = lw.find_anomalies(classics["uk_driver_deaths_log"]["y"], period=12)
    assert (found.index.tolist(), found.kind.tolist()) == ([169], ["level shift"])
