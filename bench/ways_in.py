"""Every call through each kind of input, beside the fastest peer given the same."""

import numpy as np
import pandas as pd
import polars as pl

import explore_peers
import model_peers
from timing import best_time, one_core, print_table

SIZES = {144: "MS", 10_000: "h"}
BUDGET = 0.06  # seconds for each call


def ways_in(n):
    """The dates are as `read_csv` gives them: they declare no frequency."""
    y, dates = explore_peers.series(n), pd.date_range("2000", periods=n, freq=SIZES[n])
    return {"array": y, "pandas": pd.Series(y, np.array(dates)), "polars": pl.Series(y)}


def cell(case):
    """Times faster than the fastest peer; and our time, if that is under two or there is none."""
    ours = best_time(case.ours, BUDGET)
    peers = [best_time(call, BUDGET) for call in case.peers.values()]
    if not peers:
        return str(ours)
    fastest = min(peer.seconds for peer in peers)
    agreed = all(case.agree(ours.answer, peer.answer) for peer in peers)
    ratio = fastest / ours.seconds
    return f"{ratio:,.1f}{f' ({ours})' * (ratio < 2)}{', differs' * (not agreed)}"


def table(title, cases):
    header, rows = ["Call"], {}
    with one_core():
        for n in SIZES:
            for kind, y in ways_in(n).items():
                header.append(f"{kind}, {n:,}")
                for case in cases(y):
                    rows.setdefault(case.name, [case.name]).append(cell(case))
    print_table(f"{title}: times faster, and our time", header, list(rows.values()))


def main():
    table("Exploring", explore_peers.cases)
    table("Modelling", model_peers.cases)
