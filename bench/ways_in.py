"""The cheapest calls through each kind of input, where checking it weighs most."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
from statsmodels.tsa.stattools import acf

import lagwise as lw
from timing import Table


def main():
    table, rng = Table("`acf` to lag 24, by the kind of input"), np.random.default_rng(0)
    for n, freq, step in (
        (144, "MS", "months"),
        (144, "B", "business days"),
        (10_000, "h", "hours"),
    ):
        y = rng.normal(size=n)
        kinds = {f"pandas with {step}": pd.Series(y, pd.date_range("2000", periods=n, freq=freq))}
        for kind, series in (kinds if freq == "B" else kinds | {"polars": pl.Series(y)}).items():
            peers = {"statsmodels": partial(acf, series, nlags=24)}
            table.add(f"n = {n:,}, {kind}", partial(lw.acf, series, 24), peers, target=2)
    rows = rng.normal(size=(10_000, 144))
    table.add(
        "10,000 series of 144, `panel.acf`",
        partial(lw.panel.acf, rows, 24),
        {"statsmodels": lambda: [acf(y, nlags=24) for y in rows]},
        target=2,
    )
    table.print()
