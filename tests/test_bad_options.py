"""A bad value for an option gets an `InputError`, through every call and command that takes it."""

from functools import cache, partial
from itertools import product

import numpy as np
import pandas as pd
import pytest

import lagwise as lw
from lagwise._cli.commands import main

DAYS = pd.date_range("2023-01-01", periods=60)
RNG = np.random.default_rng(0)
Y = pd.Series(50 + RNG.normal(size=60), DAYS, name="y")
X = pd.DataFrame({"x": RNG.normal(size=60)}, DAYS)
LONG = pd.concat({"a": X.assign(y=Y), "b": X.assign(y=2 * Y)}, names=["unique_id", "ds"])
LONG = LONG.reset_index()
AR = (1, 0, 0)
#: No option takes any of these.
JUNK = [object(), "nonsense", np.inf, 1j, b"\xff", [[1j]], {"?": object()}, np.ones((2, 2))]


def both(name, *arguments, exog=False):
    """A call on one series, and on a panel."""
    return [
        partial(getattr(lw, name), Y, *arguments, exog=X if exog else None),
        partial(getattr(lw.panel, name), LONG, *arguments, exog="x" if exog else None),
    ]


@cache
def made(kind):
    model, ensemble, panel = lw.fit(Y, AR), lw.forecast(Y, 9), lw.panel.fit(LONG, AR)
    forecasts = [
        model.forecast(9),
        ensemble,
        ensemble.total(3),
        panel.forecast(9),
        lw.panel.forecast(LONG, 9),
    ]
    return {"models": [model, ensemble.model, panel], "forecasts": forecasts}[kind]


def members(kind, name, *arguments, which=slice(None)):
    """A method of each such result. They are made only when a test needs them."""

    def call(i, **options):
        return getattr(made(kind)[i], name)(*arguments, **options)

    return [partial(call, i) for i in range(3 if kind == "models" else 5)[which]]


def report(**options):
    return lw.report(Y, "report.html", **options)


FITS, FORECASTS = both("fit", AR), both("forecast", 3)
MODELLING = [
    *FITS,
    *FORECASTS,
    *both("auto_arima"),
    *both("backtest", 3),
    *both("find_anomalies"),
    report,
]
BAD_STEPS = ["", "0D", "-1D", "MS", "D D", "99999999999999999999D", 7, True, ["D"], pd.Timedelta(0)]
BAD_HOLIDAYS = ["XX", "US-ZZ", 5, True, [1.5], ["2023-13-45"], [pd.NaT]]
BAD_ORDERS = [[0], [-1], [1, 1], [1.5], ["a"], [None], [True], [[1]], [10**9], range(1, 500)]
BAD_EVENTS = [
    {"e": 5},
    {"e": "2023-02-01"},
    {"ar1": lw.step("2023-02-01")},
    lw.step("2023-02-01"),
    {"e": lw.step("1900")},
    {"e": lw.pulse("2100")},
    {"e": lw.ramp(10**6)},
]
BAD_FIXED = [
    {"ar9": 0.5},
    {"ar1": 1.5},
    {"ar1": np.nan},
    {"ar1": "a"},
    {"ar1": None},
    {"mean": np.inf},
    {"mean": 1e308},
    {"mean": 10**400},
    {1: 1},
    [0.5],
    0.5,
]
BAD_TRANSFERS = [
    {"x": 3},
    {"x": (1, 0, 0)},
    {"z": lw.Transfer()},
    lw.Transfer(),
    {"x": lw.Transfer(5000)},
]
BAD_LEVELS = ["", 5, True, [["nowhere"]], [["ds"]], [["y"]], [[5]], [5]]
BAD_SEEDS = [-1, 1.5, [-1]]
# The option, the calls that take it, and its own bad values.
OPTIONS = [
    ("freq", [*MODELLING, partial(lw.acf, Y), partial(lw.panel.acf, LONG)], BAD_STEPS),
    ("holidays", MODELLING, BAD_HOLIDAYS),
    ("transform", FORECASTS, ["", "sqrt ", True, [0.5], 1e6]),
    ("outliers", FORECASTS, ["no", 2, 0.5]),
    ("origin", FORECASTS[1:], ["", "1900-01-01", [DAYS[-1]], True, 1.5]),
    ("method", FITS, ["", "ML ", 1, None]),
    ("method", both("fit", (1, 0, 1)), ["burg", "yule-walker"]),
    ("order", both("fit"), [(lags, 0, 0) for lags in BAD_ORDERS] + [(0, [1], 0), (0, 0, [0])]),
    ("seasonal_order", FITS, [(0, 0, lags, 7) for lags in BAD_ORDERS] + [(0, 0, 0, [7])]),
    ("fixed", FITS, BAD_FIXED),
    ("events", FITS, BAD_EVENTS),
    ("transfer", both("fit", AR, exog=True), BAD_TRANSFERS),
    *(
        (name, [lw.Transfer], [-1, 1.5, None, True, 10**6])
        for name in ("delay", "numerator", "denominator")
    ),
    (
        "at",
        [
            lambda at, make=make: lw.fit(Y, AR, events={"e": make(at)})
            for make in (lw.step, lw.pulse, lw.ramp)
        ],
        ["", None, pd.NaT, 1.5, "2023-13-45"],
    ),
    ("hierarchy", MODELLING[1::2], BAD_LEVELS),
    ("id", FORECASTS[1:], [[], ["unique_id", "unique_id"], ["unique_id", "z"], ["unique_id", "y"]]),
    ("by", members("forecasts", "total"), ["", "0D", "-1D", 0, -1, 1.5, True, ["MS"]]),
    (
        "paths",
        members("forecasts", "simulate") + members("models", "simulate", 3, which=slice(2)),
        [0, -1, 1.5, None, True, 10**12],
    ),
    (
        "seed",
        members("forecasts", "simulate") + members("models", "simulate", 3, which=slice(2)),
        BAD_SEEDS,
    ),
    ("actual", members("forecasts", "plot", which=slice(3)), [[], ["a"], Y.shift(1, "5h")[:0]]),
    ("parameters", members("models", "forecast", 3, which=slice(0, 3, 2)), ["", None, True]),
    ("y_new", members("models", "score", which=slice(2)), [["a"], [np.inf]]),
    (
        "steps",
        [partial(lw.Process([0.5]).forecast, Y), *members("models", "simulate", which=slice(2))],
        [0, -1, 1.5, None],
    ),
    ("y", [partial(lw.Process([0.5]).forecast, steps=3), lw.phillips_perron], [[], None]),
    ("prewhiten", [partial(lw.ccf, Y, X.x)], ["no", 2]),
    ("test", [partial(lw.nsdiffs, Y, 7)], ["", None]),
    ("lags", [partial(lw.phillips_perron, Y)], [-1, 1.5, 1000]),
    ("trend", [partial(lw.phillips_perron, Y)], ["", 1]),
    ("q", [partial(lw.metrics.pinball, Y, Y)], [-1, 50, None]),
    (
        "predicted",
        [partial(f, Y) for f in (lw.metrics.bias, lw.metrics.wape, lw.metrics.pinball)],
        [[], [1, 2], None],
    ),
]


def is_refused(call):
    """A panel may instead name each series as failed."""
    try:
        result = call()
    except lw.InputError:
        return True
    return hasattr(result, "status") and not result.status["ok"].any()


@pytest.mark.parametrize(("option", "calls", "values"), OPTIONS, ids=[row[0] for row in OPTIONS])
def test_bad_values_are_refused(option, calls, values, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    values = [*values, *JUNK, *[np.nan, 10**400] * (option not in ("seed", "actual", "y_new"))]
    for call, value in product(calls, values):
        assert is_refused(partial(call, **{option: value})), (call, value)


FLAGS = {
    "forecast fit backtest anomalies report": [
        *(f"--freq={x}" for x in ("", "0D", "-1D", "MS", "nonsense", "9" * 30 + "D")),
        *(f"--holidays={x}" for x in ("XX", "US-ZZ", "2023-13-45", "none.csv", "/", ",")),
    ],
    "forecast fit backtest": [
        *(
            f"--order={x}"
            for x in (
                "[0],0,0",
                "[1,1],0,0",
                "[1,0,0",
                "{},0,0",
                "0,[1],0",
                "NaN,0,0",
                "[1e99],0,0",
            )
        ),
        *(f"--order=1,0,0 --fixed={x}" for x in ("ar1", "ar1=x", "ar1=nan", "ar1=2", "z=1", "=1")),
        *(
            f"--order=1,0,0 --event={x}"
            for x in ("e=step", "e=jump:2023", "e=step:", "e=step:1900")
        ),
        *(f"--order=1,0,0 --transfer={x}" for x in ("x=-1", "x=1,2,3,4", "z=1", "x=", "x=999999")),
        "--order=1,0,1 --method=burg",
        "--method=css",
        "--transform=nan",
        "--transform=1,2",
    ],
    "forecast backtest": ["--hierarchy=nowhere", "--hierarchy=y"],
    "forecast": [
        *(f"--total={x}" for x in ("0", "-1", "1.5", "nonsense", "0D", "²")),
        "--parameters=x",
        "--steps=30000 --cumulative",
    ],
}


@pytest.mark.parametrize("many", [False, True])
@pytest.mark.parametrize("commands", FLAGS)
def test_bad_flags_get_one_line(commands, many, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (LONG if many else Y.reset_index()).drop(columns="x", errors="ignore").to_csv(
        "y.csv", index=False
    )
    for command, flags in product(commands.split(), FLAGS[commands]):
        status = main([command, "y.csv", *["--id=unique_id"] * many, *flags.split()])
        said = capsys.readouterr()
        assert (status in (1, 2), said.out) == (True, ""), (command, flags)
        assert said.err.splitlines()[-1].startswith("lagwise: error: ")
