"""The commands from start to finish, each in a new process."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import lagwise as lw
from timing import Table, best_time, one_core, print_table

COMMANDS = ["forecast", "fit", "backtest", "anomalies", "report"]
VIEWS = ["--total", "--components"]


def python(*arguments):
    return lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def write_files(folder: Path) -> dict[str, list[str]]:
    """The arguments that name each input."""
    rng = np.random.default_rng(0)
    hours = pd.date_range("2015", periods=3 * 8760, freq="h", name="time")
    drift = rng.normal(size=len(hours)).cumsum()
    load = 900 + 50 * np.sin(hours.hour / 24 * 2 * np.pi) + drift + rng.normal(size=len(hours))
    minutes = pd.date_range("2023-03", periods=8640, freq="5min", name="time")
    flow = 100 + 10 * np.sin(np.arange(8640) / 288 * 2 * np.pi) + 0.3 * drift[:8640]
    flow += rng.normal(size=8640)
    airline = lw.datasets.load("airline")
    shops = {i: airline * rng.lognormal(0, 0.05, len(airline)) for i in range(300)}
    inputs = {
        "Airline, 144 months": (airline, []),
        "26,280 hours": (pd.Series(load, hours, name="load"), []),
        "A month of 5 minutes": (pd.Series(flow, minutes, name="flow"), []),
        "300 series of 144 months": (pd.concat(shops, names=["shop"]), ["--id", "shop"]),
    }
    for i, (data, _) in enumerate(inputs.values()):
        data.to_csv(folder / f"{i}.csv")
    return {case: [str(folder / f"{i}.csv"), *inputs[case][1]] for i, case in enumerate(inputs)}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        files, output = write_files(Path(folder)), ["-o", str(Path(folder) / "output")]
        python("-m", "lagwise", "report", "--example", "nile", *output)()  # fills the caches
        table = Table("A whole command beside an import", budget=2)
        table.add(
            "lagwise forecast airline.csv",
            python("-m", "lagwise", "forecast", *files["Airline, 144 months"]),
            {"import statsforecast.models": python("-c", "import statsforecast.models")},
            agree=lambda ours, _: ours.stdout.count(b"\n") == 13,
        )
        table.print()
        commands = [*([x] for x in COMMANDS), *(["forecast", x] for x in VIEWS)]
        with one_core():
            rows = [
                [case]
                + [
                    str(best_time(python("-m", "lagwise", name, *file, *output, *flags), 1, 1))
                    for name, *flags in commands
                ]
                for case, file in files.items()
            ]
    print_table("Every command, on one core", ["Input", *COMMANDS, *VIEWS], rows)
