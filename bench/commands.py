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


def python(*arguments):
    return lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def write_files(folder: Path) -> dict[str, list[str]]:
    """The arguments that name each input."""
    rng = np.random.default_rng(0)
    hours = pd.date_range("2015", periods=3 * 8760, freq="h", name="time")
    drift = rng.normal(size=len(hours)).cumsum()
    load = 900 + 50 * np.sin(hours.hour / 24 * 2 * np.pi) + drift + rng.normal(size=len(hours))
    airline = lw.datasets.load("airline")
    shops = {i: airline * rng.lognormal(0, 0.05, len(airline)) for i in range(300)}
    inputs = {
        "Airline, 144 months": (airline, []),
        "26,280 hours": (pd.Series(load, hours, name="load"), []),
        "300 series of 144 months": (pd.concat(shops, names=["shop"]), ["--id", "shop"]),
    }
    for i, (data, _) in enumerate(inputs.values()):
        data.to_csv(folder / f"{i}.csv")
    return {case: [str(folder / f"{i}.csv"), *inputs[case][1]] for i, case in enumerate(inputs)}


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        files, output = write_files(Path(name)), ["-o", str(Path(name) / "output")]
        table = Table("A whole command beside an import", budget=2)
        table.add(
            "lagwise forecast airline.csv",
            python("-m", "lagwise", "forecast", *files["Airline, 144 months"]),
            {"import statsforecast.models": python("-c", "import statsforecast.models")},
            target=1,
            agree=lambda ours, _: ours.stdout.count(b"\n") == 13,
        )
        table.print()
        with one_core():
            rows = [
                [case]
                + [str(best_time(python("-m", "lagwise", x, *file, *output))) for x in COMMANDS]
                for case, file in files.items()
            ]
    print_table("Every command, on one core", ["Input", *COMMANDS], rows)
