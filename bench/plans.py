"""Totals, components and hierarchies: how well they hold, and what they cost.

`python bench/plans.py [PART ...] [--share 0.1]` runs some parts, on a share of the series.
"""

import argparse
import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from scipy import sparse

import lagwise as lw
from competitions import SHARED, load
from lagwise._input.panel import observe_panel
from lagwise._panel.coherence import coherent
from lagwise._panel.hierarchy import Hierarchy, checked_hierarchy, with_aggregates
from timing import best_time, capped_time, duration, one_core, peak_memory, print_table

#: The levels of the M5 competition, between its total and its items in stores.
RETAIL_IDS = ["state", "store", "category", "department", "item"]
RETAIL = [["state"], ["store"], ["category"], ["department"], ["item"], ["state", "item"]]
RETAIL += [[place, goods] for place in RETAIL_IDS[:2] for goods in RETAIL_IDS[2:4]]
TOURISM_IDS = ["State", "Region", "Purpose"]
TOURISM = [["State"], ["Purpose"], ["State", "Purpose"], ["Region"]]


def within(actual, forecasts, level):
    lower, upper = forecasts.interval(level)
    return f"{np.mean((lower <= actual) & (actual <= upper)):.1%}"


def coverage(share):
    """Of the sum of the first year of M3's test values, and of six months of the car parts."""
    rows, m3 = [], load("M3")
    for name, period in {"M3 monthly": 12, "M3 quarterly": 4}.items():
        series = [x for x in m3 if x.period == period][:: round(1 / share)]
        actual = np.array([[x.test[:period].sum()] for x in series])
        train = [x.train for x in series]
        ensemble = lw.panel.forecast(train, period, period=period)
        arima = lw.panel.auto_arima(train, period=period).forecast(period)
        for method, forecasts in {"forecast": ensemble, "auto_arima": arima}.items():
            totals = forecasts.total()
            rows.append([name, method, *(within(actual, totals, level) for level in (80, 95))])
    print_table("Yearly sums within their intervals", ["Data", "Method", "80%", "95%"], rows)
    if (path := SHARED.parent / "arena/data/car_parts.parquet").exists():
        parts = pd.read_parquet(path).pivot(index="unique_id", columns="ds", values="y")
        parts, rows = parts.dropna().to_numpy()[:: round(1 / share)], []
        for stop in (-18, -12, -6):
            bound = lw.panel.forecast(parts[:, :stop], 6, period=12).total().quantile(0.9)[:, 0]
            demand = parts[:, stop:][:, :6].sum(axis=1)
            rows.append(
                [str(-stop), f"{np.mean(demand < bound):.1%}", f"{np.mean(demand <= bound):.1%}"]
            )
        header = ["Months before the end", "Below", "At or below"]
        print_table("Car parts: six months' demand against its 90% quantile", header, rows)


def tourism(_):
    """RMSE over the root mean square of past differences, averaged by level, from five origins."""
    if not (path := SHARED / "field/tourism_regions.parquet").exists():
        return
    table, scores, held = pd.read_parquet(path), [], []
    times = np.sort(table["ds"].unique())
    whole = with_aggregates(bottom_panel(table, TOURISM_IDS, TOURISM))
    values = whole.batch.values.reshape(-1, len(times))
    for origin in range(56, 73, 4):
        past, actual = values[:, :origin], values[:, origin : origin + 8]
        result = lw.panel.forecast(
            table[table["ds"] < times[origin]], 8, id=TOURISM_IDS, hierarchy=TOURISM
        )
        levels = result.status[TOURISM_IDS].notna() @ [1, 2, 4]
        means = {"Each alone": lw.panel.forecast(past, 8, period=4).mean, "Reconciled": result.mean}
        scale = np.mean(np.diff(past) ** 2, axis=1)
        errors = {k: np.sqrt(np.mean((x - actual) ** 2, axis=1) / scale) for k, x in means.items()}
        scores.append(pd.DataFrame(errors).groupby(levels).mean().mean())
        lower, upper = result.interval(80)
        held.append(np.mean((lower <= actual) & (actual <= upper)))
    row = [*(f"{score:.3f}" for score in np.mean(scores, axis=0)), f"{np.mean(held):.1%}"]
    print_table("Tourism: scaled error", [*means, "Within 80% intervals"], [row])


def bottom_panel(table, ids, levels):
    panel, hierarchy = observe_panel(table, id=ids), checked_hierarchy(levels, tuple(ids))
    return replace(panel, layout=panel.layout._replace(hierarchy=hierarchy))


def shops(items, days, stores=10):
    """Daily counts, most of them sparse, with a week and a shock that each store shares."""
    random, week = np.random.default_rng(0), 1 + 0.3 * np.sin(np.arange(days) * 2 * np.pi / 7)
    item, store = (x.ravel() for x in np.indices((items, stores)))
    shocks = random.lognormal(0, 0.1, (stores, days))[store]
    counts = random.poisson(random.lognormal(-0.5, 1.2, (len(item), 1)) * week * shocks)
    ids = dict(zip(RETAIL_IDS, (store % 3, store, item % 7 % 3, item % 7, item), strict=True))
    table = pd.DataFrame(
        {name: column.astype(np.int16).repeat(days) for name, column in ids.items()}
    )
    return table.assign(
        ds=np.tile(pd.date_range("2023", periods=days), len(item)), y=counts.ravel()
    )


def hierarchy(share):
    """30,000 series of 400 days under 12 levels, 28 steps ahead, on one core."""
    from hierarchicalforecast.methods import MinTraceSparse

    table = shops(round(3000 * share), 400)
    with one_core():
        bottom = bottom_panel(table, RETAIL_IDS, RETAIL)
        panel = with_aggregates(bottom)
        values = panel.batch.values.reshape(len(panel.keys), -1)
        base = best_time(lambda: lw.panel.forecast(values, 28, period=7).mean, 0)
        ended = np.zeros(len(values), dtype=bool)

        sums = Hierarchy.of(panel).sums
        matrix = sparse.csr_matrix(sparse.vstack([sums, sparse.eye(sums.shape[1])]))
        peer = partial(MinTraceSparse("wls_struct", nonnegative=True).fit_predict, matrix)
        signed = partial(MinTraceSparse("wls_struct").fit_predict, matrix)
        calls = {
            "Adding up the history": lambda: with_aggregates(bottom),
            "Building the matrix of sums": lambda: Hierarchy.of(panel),
            "Reconciling": lambda: coherent(sums, panel.batch, base.answer, ended, None),
            "hierarchicalforecast, MinTraceSparse": lambda: signed(base.answer),
        }
        rows = [["Forecasting every series", str(base), ""]]
        for name, call in calls.items():
            rows.append([name, str(best_time(call)), f"{peak_memory(call)[1] / 1e6:,.0f} MB"])
        floored = capped_time(lambda: peer(base.answer)["mean"], 30)
        rows.append(["The same, with no negative means, as in lagwise", str(floored), ""])
    title = f"{sums.shape[1]:,} series and {sums.shape[0]:,} aggregates"
    print_table(title, ["Step", "Time", "Further memory"], rows)


def panel_calls(data, new, ids):
    """Arrays have no dates and no id columns."""
    options = {"id": ids} if ids else {"period": 7}
    forecast = partial(lw.panel.forecast, data, 28, **options)
    result = forecast()
    calls = {
        "forecast": lambda: forecast().to_frame(),
        "total": lambda: result.total("MS" if ids else 7).to_frame(),
        "cumulative": lambda: result.cumulative().to_frame(),
        "simulate(100)": lambda: result.simulate(100),
        "components": result.components,
        "notes": lambda: result.notes,
        "append": lambda: result.model.append(new),
        "score": lambda: result.model.score(new),
    }
    return calls | (
        {"forecast, hierarchy": lambda: forecast(hierarchy=RETAIL).to_frame()} if ids else {}
    )


def commands(table, folder):
    table.to_csv(path := Path(folder, "shops.csv"), index=False)
    flags = ["--value", "y", "--steps", "28", *(x for name in RETAIL_IDS for x in ("--id", name))]
    levels = [x for level in RETAIL for x in ("--hierarchy", ",".join(level))]

    def command(name, *more):
        line = [
            sys.executable,
            "-m",
            "lagwise",
            name,
            path,
            *flags,
            *more,
            "-o",
            Path(folder, "out"),
        ]
        return partial(subprocess.run, line, check=True, capture_output=True)

    return {
        "forecast": command("forecast"),
        "total": command("forecast", "--total", "MS"),
        "cumulative": command("forecast", "--cumulative"),
        "components": command("forecast", "--components"),
        "forecast, hierarchy": command("forecast", *levels),
        "report": command("report"),
    }


def timed(title, columns):
    """`columns` gives each column's heading and its calls by name."""
    with one_core():
        times = {
            k: {name: duration(best_time(x, 0.1, least=1).seconds) for name, x in calls.items()}
            for k, calls in columns
        }
    table = pd.DataFrame(times).fillna("")
    print_table(title, ["Call", *table], [[name, *row] for name, row in table.iterrows()])


def ways_in(share):
    """Each call's own time; a command's includes starting, reading and forecasting."""

    def panels(folder):
        for items in (max(round(x * share), 1) for x in (5, 50)):
            table = shops(items, 201)
            last, count = table["ds"].max(), f"{10 * items:,}"
            past, new = table[table["ds"] < last], table[table["ds"] > last - pd.Timedelta(days=4)]
            matrix = table["y"].to_numpy().reshape(-1, 201)
            yield f"array, {count}", panel_calls(matrix[:, :-1], matrix[:, -1:], None)
            yield f"pandas, {count}", panel_calls(past, new, RETAIL_IDS)
            yield f"polars, {count}", panel_calls(*map(pl.from_pandas, (past, new)), RETAIL_IDS)
            yield f"command, {count}", commands(past, folder)

    def series():
        for days in (730, 7300):
            y = shops(1, days, 1).set_index("ds")["y"] + 20
            for kind, data in {
                "array": y.to_numpy(),
                "pandas": y,
                "polars": pl.Series(y.to_numpy()),
            }.items():
                yield f"{kind}, {days:,}", series_calls(data)

    timed("One daily series, by its length; 28 steps", series())
    with tempfile.TemporaryDirectory() as folder:
        timed("Panels of 200 days, by their series; 28 steps", panels(folder))


def series_calls(y):
    forecast, exact = partial(lw.forecast, y, 28, period=7), lw.fit(y, (1, 0, 1)).forecast(28)
    result = forecast()
    return {
        "forecast": forecast,
        "total": result.total,
        "total of a model": exact.total,
        "cumulative": result.cumulative,
        "simulate(1000)": lambda: result.simulate(1000),
        "forecast and components": lambda: forecast().components(),
        "forecast and fitted": lambda: forecast().model.fitted,
        "score": lambda: result.model.score(20),
    }


PARTS = {part.__name__: part for part in (coverage, tourism, hierarchy, ways_in)}


def main(parts=PARTS, share=1.0):
    for part in parts:
        PARTS[part](share)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--share", type=float, default=1.0)
    given = parser.parse_args()
    main(given.parts or PARTS, given.share)
