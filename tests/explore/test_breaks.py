import numpy as np
import pandas as pd
import pytest
from scipy import signal

import lagwise as lw
from lagwise import _core

T = np.arange(200)
NOISE = np.random.default_rng(0).normal(size=(100, 200))


def test_the_nile_drops_in_1899(isa):
    nile = lw.datasets.load("nile")
    found = lw.find_breaks(nile)
    assert (list(found.index), found.kind) == ([1899], ("level",))
    assert found.to_frame().loc[1899, "size"] == pytest.approx(-248, abs=5)
    for other in (nile * 1e-9, nile * 1e9, nile + 1e9, nile.mask(nile.index % 10 == 3)):
        assert list(lw.find_breaks(other.to_numpy()).index) == [28]


@pytest.mark.parametrize(
    ("phi", "pattern"),
    [
        (0, 0),
        (0.5, 0),
        (0.9, 0),
        (1, 0),
        (0, 0.1 * T),
        (0, 12 * (T == 70)),
        (0, 5 * np.sin(T * np.pi / 6)),
    ],
)
def test_false_alarms_are_rare(phi, pattern):
    series = signal.lfilter([1], [1, -phi], np.random.default_rng(1).normal(size=(600, 200)))
    assert np.mean([len(lw.find_breaks(y + pattern)) > 0 for y in series]) <= 0.05


@pytest.mark.parametrize("n", [100, 600])
@pytest.mark.parametrize("speed", [6, 25, 100])
def test_a_drifting_level_is_seldom_a_shift(isa, n, speed):
    noise, moves = np.random.default_rng(2).normal(size=(2, 300, n))
    series = noise + speed / n * moves.cumsum(axis=1)
    assert np.mean([len(lw.find_breaks(y, period=1)) > 0 for y in series]) <= 0.06


def test_slow_movements_and_counts_have_a_steady_variance():
    rng, t = np.random.default_rng(3), np.linspace(0, 1, 3000)
    noise = rng.normal(size=(40, len(t)))
    for series in (noise + 8 * t**2, noise.cumsum(1).cumsum(1), rng.poisson(0.2, noise.shape)):
        assert np.mean(["variance" in lw.find_breaks(y, period=1).kind for y in series]) <= 0.05


def test_many_shifts_do_not_hide_each_other(isa):
    y = np.random.default_rng(4).normal(size=6000) + 3 * (np.arange(6000) // 200 % 2)
    assert lw.find_breaks(y, period=1).positions == pytest.approx(range(200, 6000, 200), abs=4)


@pytest.mark.parametrize(
    ("series", "positions", "kind"),
    [
        (NOISE + 2 * (T >= 120), [120], "level"),
        (NOISE + 3 * ((T >= 70) & (T < 130)), [70, 130], "level"),
        (NOISE + 3 * (T // 50), [50, 100, 150], "level"),
        (NOISE + 0.1 * T - 3 * (T >= 120), [120], "level"),
        (NOISE.cumsum(axis=1) + 8 * (T >= 120), [120], "level"),
        (NOISE + 5 * np.sin(T * np.pi / 6) + 3 * (T >= 120), [120], "level"),
        (NOISE * np.where(T >= 120, 4, 1), [120], "variance"),
    ],
)
def test_shifts_are_found_and_named(series, positions, kind):
    found = [lw.find_breaks(y) for y in series]
    right = [
        list(each.positions) == pytest.approx(positions, abs=8) and set(each.kind) == {kind}
        for each in found
    ]
    assert np.mean(right) >= 0.85


def test_exact_patterns_and_short_series():
    for y in ([4] * 40, 0.1 * T, 0.1 * (T % 12), [1], [1, 1, 9, 9]):
        assert repr(lw.find_breaks(y)) == "No breaks."
    assert repr(lw.find_breaks(2 * (T >= 120))) == "At 120 the level rises by 2."


def test_a_long_random_walk_seldom_has_a_break():
    walks = np.random.default_rng(5).normal(size=(30, 50_000)).cumsum(axis=1)
    assert sum(len(lw.find_breaks(y, period=1)) > 0 for y in walks) <= 2


@pytest.mark.parametrize("position", [0, 3, 8, 190, 198, 199])
def test_a_spike_near_an_end_is_no_break(position):
    found = [lw.find_breaks(y + 100 * (position == T), period=1) for y in NOISE]
    assert np.mean([len(each) > 0 for each in found]) <= 0.05


def test_a_value_halfway_up_a_step_makes_one_break():
    for y in NOISE[:20]:
        found = lw.find_breaks(y + 100 * np.clip((T - 119) / 2, 0, 1), period=1)
        assert found.positions == pytest.approx([120], abs=1)
        assert found.size == pytest.approx([100], rel=0.1)


def test_noise_that_starts_from_nothing_makes_one_break_there():
    for y in NOISE:
        found = lw.find_breaks(y * (T >= 120), period=1)
        near = np.abs(found.positions - 120) < 10
        assert np.count_nonzero(near & (np.array(found.kind) == "variance")) == 1


def dated(values, freq):
    return pd.Series(values, pd.date_range("2015-01-01", periods=len(values), freq=freq))


@pytest.mark.parametrize(
    ("freq", "n", "cycle"), [("B", 790, 261), ("B", 1000, 261), ("D", 1100, 365), ("h", 600, 168)]
)
def test_a_few_long_cycles_make_no_false_breaks(freq, n, cycle):
    t, noise = np.arange(n), np.random.default_rng(6).normal(size=(40, n))
    step, summer = t >= n // 2, 4 * (t % cycle < cycle / 3)
    for series, count in [
        (noise.cumsum(axis=1), 0),
        (noise + summer, 0),
        (noise + 3 * step, 1),
        (noise + 3 * np.sin(2 * np.pi * t / cycle) + 6 * step, 1),
        (noise + summer + 40 * step, 1),
    ]:
        assert np.mean([len(lw.find_breaks(dated(y, freq))) == count for y in series]) >= 0.9


@pytest.mark.parametrize("steps", [5, 8, 30])
@pytest.mark.parametrize("width", [6, 12, 50])
@pytest.mark.parametrize("height", [100, -100])
def test_a_staircase_is_neither_a_season_nor_a_trend(steps, width, height):
    t = np.arange((steps + 1) * width)
    y = np.random.default_rng(0).normal(size=len(t)) + height * (t // width)
    for series in (y, dated(y, "MS")):
        found = lw.find_breaks(series)
        assert list(found.positions) == list(t[width::width])
        assert found.size == pytest.approx(height, rel=0.05)


@pytest.mark.parametrize(
    "pattern", [5 * (T % 20), 20 * (T % 20 < 10) + T, 20 * (T // 20) + 8 * np.sin(T * np.pi / 10)]
)
def test_a_season_with_sharp_edges_is_no_staircase(pattern):
    assert np.mean([len(lw.find_breaks(y + pattern)) > 0 for y in NOISE]) <= 0.05


@pytest.mark.parametrize("n", [200, 1000])
@pytest.mark.parametrize("period", [2 * np.pi, 12, 12.5, 20, 31.4, 125.7, 400])
@pytest.mark.parametrize("harmonic", [0, 0.5])
def test_a_noiseless_wave_has_only_the_step_that_it_was_given(n, period, harmonic):
    angle = 2 * np.pi * np.arange(n) / period
    wave = np.sin(angle) + harmonic * np.sin(2 * angle) * (period > 10)
    assert len(lw.find_breaks(wave)) == 0
    found = lw.find_breaks(wave + 3 * (np.arange(n) >= 110))
    assert (found.positions.tolist(), found.size) == ([110], pytest.approx([3], rel=0.1))


def test_a_change_in_the_noise_vouches_for_a_small_shift_beside_it():
    vouched = alone = 0
    for y in NOISE * np.where(T < 60, 2.5, 1) + 1.6 * (T < 60) + 0.05 * NOISE[::-1].cumsum(axis=1):
        vouched += "level" in lw.find_breaks(y, period=1).kind
        alone += bool(_core.find_shifts(y, T * 1.0, True, [], False))
    assert vouched >= alone + 5


@pytest.mark.parametrize(("name", "position"), [("uk_driver_deaths_log", 169), ("la_ozone", 60)])
def test_famous_interventions_are_found(classics, name, position):
    found = lw.find_breaks(dated(classics[name]["y"], "MS"))
    assert found.positions[np.equal(found.kind, "level")] == pytest.approx([position], abs=1)
