"""Every exploratory call through each kind of input, beside the fastest peer given the same."""

import numpy as np
import pandas as pd
import polars as pl

from explore_peers import cases, series
from timing import best_time, one_core, print_table

SIZES = {144: "MS", 10_000: "h"}
BUDGET = 0.06  # seconds for each call


def ways_in(n):
    """The dates are as `read_csv` gives them: they declare no frequency."""
    y, dates = series(n), pd.date_range("2000", periods=n, freq=SIZES[n])
    return {"array": y, "pandas": pd.Series(y, np.array(dates)), "polars": pl.Series(y)}


def cell(case):
    """Times faster than the fastest peer; or our time, if there is none."""
    ours = best_time(case.ours, BUDGET)
    peers = [best_time(call, BUDGET) for call in case.peers.values()]
    if not peers:
        return str(ours)
    fastest = min(peer.seconds for peer in peers)
    agreed = all(case.agree(ours.answer, peer.answer) for peer in peers)
    return f"{fastest / ours.seconds:,.1f}{'' if agreed else ', differs'}"


def main():
    header, rows = ["Call"], {}
    with one_core():
        for n in SIZES:
            for kind, y in ways_in(n).items():
                header.append(f"{kind}, {n:,}")
                for case in cases(y):
                    rows.setdefault(case.name, [case.name]).append(cell(case))
    title = "Times faster than the fastest peer, by input and length; or the time, without a peer"
    print_table(title, header, list(rows.values()))
