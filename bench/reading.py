"""Reading a million-row file beside pandas, and the cost of checking series and panels."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import lagwise as lw
from lagwise._input.panel import observe_panel
from lagwise._input.series import observe
from timing import Table, best_time, close, duration, one_core, print_table

ROWS = 1_000_000
FIRST_READ = """
import sys, time, pandas as pd, lagwise as lw
path, start = sys.argv[1], time.perf_counter()
data = {}
print(time.perf_counter() - start, pd.DataFrame(data)["y"].sum())
"""


def first_reads(calls: list[str], path: Path) -> list[float]:
    """The best time of each call in a new process that has imported pandas. They take turns."""
    commands = [[sys.executable, "-c", FIRST_READ.format(call), path] for call in calls]
    with one_core():
        runs = np.array([[subprocess.check_output(x).split() for x in commands] for _ in range(5)])
    seconds, sums = runs.astype(float).T
    assert close(*sums)
    return seconds.min(axis=1).tolist()


def files(folder: Path) -> None:
    rng = np.random.default_rng(0)
    walk = 1000 + rng.normal(size=ROWS).cumsum()
    minutes = pd.date_range("2020-01-01", periods=ROWS, freq="min")
    days = np.tile(pd.date_range("2020-01-01", periods=1000), ROWS // 1000)
    shops = np.repeat([f"shop {i}" for i in range(ROWS // 1000)], 1000)
    cases = {
        "one series, two decimals": (lw.read, {"ds": minutes, "y": walk.round(2)}),
        "one series, full precision": (lw.read, {"ds": minutes, "y": walk}),
        "1,000 series": (lw.read_panel, {"shop": shops, "ds": days, "y": walk.round(2)}),
    }
    # The first runs of either reader mostly wait for fresh memory, so each gets a dozen or so.
    table, path = Table(f"Reading a CSV file of {ROWS:,} rows", budget=1.5), folder / "rows.csv"
    rows = []
    for case, (reader, columns) in cases.items():
        pd.DataFrame(columns).to_csv(path, index=False)
        table.add(
            case,
            lambda reader=reader: pd.DataFrame(reader(path))["y"],
            {"pandas.read_csv": lambda: pd.read_csv(path, parse_dates=["ds"])["y"]},
        )
        calls = [f"lw.{reader.__name__}(path)", "pd.read_csv(path, parse_dates=['ds'])"]
        ours, theirs = first_reads(calls, path)
        rows.append([case, duration(ours), duration(theirs), f"{ours / theirs:.2f}"])
    table.print()
    header = ["Case", "lagwise", "pandas.read_csv", "Times as long"]
    print_table("The first read of a process", header, rows)


def checking() -> None:
    values = np.random.default_rng(0).normal(size=(100_000, 120))
    months = pd.date_range("2001-01-01", periods=120, freq="MS")
    monthly = pd.Series(values[0], months)
    hourly = pd.Series(values[0], pd.date_range("2001-01-01", periods=120, freq="h"))
    ids = np.array([f"s{i}" for i in range(len(values))], dtype=object).repeat(120)
    frame = pd.DataFrame(
        {"unique_id": ids, "ds": np.tile(months, len(values)), "y": values.ravel()}
    )
    observed = observe(monthly)
    cases = {
        "array of 120": lambda: observe(values[0]),
        "120 hours": lambda: observe(hourly),
        "120 months": lambda: observe(monthly),
        "labels of the next 12 months": lambda: observed.labels(120, 132),
        "long table, 100,000 series of 120 months": lambda: observe_panel(frame),
    }
    print("\n### Checking input\n\n| Case | Time |\n| --- | --- |")
    with one_core():
        for case, call in cases.items():
            print(f"| {case} | {best_time(call)} |")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        files(Path(folder))
    checking()
