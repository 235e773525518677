"""Runs the benchmarks and prints Markdown tables: `python bench/run.py [PART ...]`."""

import argparse
import importlib
import os
import platform
from importlib.metadata import distributions
from pathlib import Path

PARTS = [
    "fitting",
    "estimation",
    "explore",
    "ways_in",
    "growth",
    "automatic",
    "panels",
    "plans",
    "reading",
    "commands",
    "forecasting",
    "accuracy",
    "arena",
    "drivers",
    "soundness",
    "shocks",
]
LIBRARIES = [
    "numpy",
    "scipy",
    "pandas",
    "statsmodels",
    "statsforecast",
    "rustima",
    "pmdarima-rs",
    "tsecon",
    "flaircast",
    "chronos-forecasting",
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parts = parser.parse_args().parts or PARTS
    if unknown := set(parts) - set(PARTS):
        parser.error(f"no such part: {unknown.pop()}")
    os.environ["RAYON_NUM_THREADS"] = "1"  # the Rust peers' pool; every comparison is on one core
    # Commands and first reads are timed as installed, with their bytecode compiled.
    if os.environ.pop("PYTHONDONTWRITEBYTECODE", None):
        os.environ["PYTHONPYCACHEPREFIX"] = str(Path(__file__).parents[1] / "build" / "bytecode")
    isa = importlib.import_module("lagwise._core").current_isa().name
    print(
        f"{platform.machine()}, {isa}, {os.cpu_count()} cores, Python {platform.python_version()}"
    )
    installed = {each.name: each.version for each in distributions()}
    print(", ".join(f"{name} {installed[name]}" for name in LIBRARIES if name in installed))
    for part in parts:
        importlib.import_module(part).main()


if __name__ == "__main__":
    main()
