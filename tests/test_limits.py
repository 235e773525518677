"""Past a limit comes a refusal, not a long wait or a full memory; and no saved file can do harm."""

import json
import subprocess
import sys
import warnings
import zlib
from pathlib import Path

import numpy as np
import pytest

import lagwise as lw

PROGRAM = """
import os, resource
os.environ["OPENBLAS_NUM_THREADS"] = "1"
import io, numpy as np, pandas as pd, lagwise as lw
y = np.random.default_rng(0).normal(size=50_000)
gappy, model = np.where(y > 1, np.nan, y), lw.fit(y[:99], (1, 0, 0))
long = model.forecast(50_000), lw.forecast(y[:99], 30_000)
many = lw.panel.forecast(y[:4000].reshape(-1, 2), 30)
shops = pd.DataFrame({"unique_id": np.arange(25_000).repeat(2), "ds": [0, 1] * 25_000, "y": y})
far_apart = shops.assign(ds=10**6 + shops.ds + 50 * shops.unique_id)
words = pd.DataFrame({"x": (np.arange(50_000) % 2000).astype(str)}).add("a")
wide, step = np.broadcast_to(y[:, None], (50_000, 20_000)), {"e": lw.step(9)}
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for call in (
    lambda: lw.fit(y, (10**6, 0, 0)),
    lambda: lw.fit(y, (0, 0, 0), (0, 1, 1, 10**6)),
    lambda: lw.fit(y, (0, 0, 0), (12, 1, 0, 4000)),
    lambda: lw.fit(y, (0, 0, 0), fourier={10**6: 10**5}),
    lambda: lw.fit(gappy, (0, 0, 0), (0, 1, 1, 4000)),
    lambda: model.forecast(10**10),
    lambda: model.simulate(10**4, paths=10**9),
    lambda: lw.Process().simulate(10**12),
    lambda: lw.forecast(y, 10**9),
    lambda: lw.auto_arima(y, max_p=10**4),
    lambda: lw.backtest(y, 1, folds=10**4),
    lambda: lw.panel.forecast(y.reshape(-1, 2), 10**5),
    lambda: lw.acf(y, 10**12),
    lambda: lw.fit(y, ([1, 10**9], 0, 0)),
    lambda: lw.fit(y, (range(1, 10**12), 0, 0)),
    lambda: lw.fit(y, (0, 0, 0), ([1, 12], 0, 0, 4000)),
    lambda: lw.fit(y, (0, 0, 0), events=step, transfer={"e": lw.Transfer(10**9)}),
    lambda: lw.fit(y, (0, 0, 0), events=step, transfer={"e": lw.Transfer(0, 10**6)}),
    lambda: lw.fit(y, (0, 0, 0), events=step, transfer={"e": lw.Transfer(0, 0, 10**6)}),
    lambda: lw.fit(y, (0, 0, 0), events={f"e{k}": lw.pulse(k) for k in range(20_000)}),
    lambda: lw.fit(y, (0, 0, 0), exog=words),
    lambda: lw.fit(y, (0, 0, 0), exog=wide),
    lambda: lw.forecast(y, 1, exog=words, future_exog=words[:1]),
    lambda: lw.forecast(y, 1, exog=wide, future_exog=wide[:1]),
    lambda: long[0].total(),
    lambda: long[1].cumulative(),
    lambda: long[0].simulate(10**6),
    lambda: long[1].simulate(10**6),
    lambda: long[1].model.simulate(10**4, paths=10**6),
    lambda: many.simulate(10**6),
    lambda: lw.Process().forecast(y, 10**10),
    lambda: lw.panel.forecast(far_apart, 1, hierarchy=[]),
    lambda: lw.panel.forecast(shops, 10**5, hierarchy=[]),
    lambda: lw.panel.backtest(shops, 1, folds=10**6),
    lambda: lw.forecast(pd.Series(y[:99], pd.date_range("2020", periods=99)), 1, freq="us"),
    lambda: lw.read(io.StringIO("1," * 10**6)),
    lambda: lw.read(io.StringIO("1," * 10**4 + "\\n1" * 10**6)),
):
    try:
        call()
    except lw.InputError:
        continue
    raise SystemExit(f"no refusal on line {call.__code__.co_firstlineno}")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
def test_refusals_need_little_memory_and_time():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_long_season_with_many_gaps_is_followed():
    t = np.arange(4000)
    y = 10 * np.sin(2 * np.pi * t / 288) + np.random.default_rng(0).normal(size=4000)
    forecast = lw.forecast(np.where(t % 5 == 2, np.nan, y)[:-288], 288, period=288)
    assert lw.metrics.rmse(y[-288:], forecast) < 1.2


def leaves(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from leaves(node[key])


@pytest.mark.parametrize("kind", ["model", "ensemble", "panel"])
@pytest.mark.parametrize("migrated", [False, True])
def test_an_altered_file_gives_a_result_or_an_input_error(tmp_path, kind, migrated):
    """The checksum is mended each time, so that the checks behind it are reached."""
    path = Path(__file__).parent / f"fixtures/{kind}-1.json"
    if migrated:
        lw.load(path).save(path := tmp_path / "current.json")
    text, rng = path.read_text(), np.random.default_rng(0)
    values, refused = [None, -1, 0, 1, 3, 10**18, 0.5, 1e308, "", "AAAA", [], [1], {}, True], 0
    for _ in range(400):
        document = json.loads(text)
        places = list(leaves(document["content"]))
        node, key = places[rng.integers(len(places))]
        if key == "data" and isinstance(node[key], str) and node[key]:
            at = rng.integers(len(node[key]))
            node[key] = node[key][:at] + rng.choice(list("A/f8")) + node[key][at + 1 :]
        else:
            node[key] = values[rng.integers(len(values))]
        document["crc32"] = zlib.crc32(json.dumps(document["content"], sort_keys=True).encode())
        (tmp_path / "altered.json").write_text(json.dumps(document))
        try:
            with warnings.catch_warnings(action="ignore"):
                assert len(lw.load(tmp_path / "altered.json").forecast(2).to_frame()) == 2
        except lw.InputError:
            refused += 1
    assert refused > 100


@pytest.mark.parametrize(
    ("call", "options"),
    [
        ("fit", {"order": (1, 1, 1)}),
        ("auto_arima", {}),
        ("forecast", {"steps": 3}),
        ("backtest", {"steps": 3}),
        ("find_anomalies", {}),
    ],
)
@pytest.mark.parametrize("unit", [1e305, 1e-295])
def test_extreme_units_are_refused(call, options, unit):
    y = lw.datasets.load("airline").to_numpy()
    with pytest.raises(lw.InputError, match="power of ten"):
        getattr(lw, call)(y * unit, **options)
    status = getattr(lw.panel, call)([y * unit, y], **options).status
    assert status["ok"].tolist() == [False, True]
    assert "power of ten" in status["reason"][0]


@pytest.mark.parametrize("unit", [1e246, 1e-250])
def test_units_within_the_limits_change_nothing(unit):
    y = lw.datasets.load("airline")
    expected = lw.forecast(y, 24).to_frame()
    np.testing.assert_allclose(lw.forecast(y * unit, 24).to_frame() / unit, expected, 1e-4)
    with pytest.raises(lw.InputError, match="y_new reaches"):
        lw.forecast(y * unit, 1).model.append([1.7e308])
