"""The speed of `forecast` on every calendar, beside FLAIR and the pretrained Chronos models."""

import tempfile
from functools import cache, partial
from pathlib import Path

import flaircast
import numpy as np
import pandas as pd
import torch
from chronos import BaseChronosPipeline

import lagwise as lw
from timing import Timing, best_time, duration, one_core, peak_memory, print_table

LEVELS = np.arange(1, 10) / 10
#: The step, FLAIR's name for it, the periods, a short and a long history, and the horizon.
CALENDARS = {
    "Years": ("YS", "A", (), 20, 200, 6),
    "Quarters": ("QS", "Q", (4,), 24, 240, 8),
    "Months": ("MS", "M", (12,), 72, 600, 12),
    "Weeks": ("W", "W", (52.18,), 130, 3000, 13),
    "Days": ("D", "D", (7, 365.25), 120, 3650, 28),
    "Hours": ("h", "H", (24, 168), 700, 17_520, 48),
    "15 minutes": ("15min", "15T", (96, 672), 1500, 70_000, 96),
    "5 minutes": ("5min", "5T", (288, 2016), 4500, 105_000, 288),
    "10 seconds": ("10s", "10S", (360, 8640), 4000, 60_000, 360),
}
#: Chronos takes many seconds on fine calendars, so it is timed on these histories only.
PRETRAINED = {("Months", 72), ("Days", 3650), ("Hours", 17_520)}
CHRONOS = {"Chronos-Bolt-small": "amazon/chronos-bolt-small", "Chronos-2": "amazon/chronos-2"}


def simulated(freq, periods, n, count=1, seed=0):
    """Series of a level that wanders, with seasons and 5% noise: one a column."""
    rng, t = np.random.default_rng(seed), np.arange(n)[:, None]
    waves = sum(0.15 * np.sin(2 * np.pi * (t / p + rng.random(count))) for p in periods)
    level = rng.normal(0, 0.1 / np.sqrt(n), (n, count)).cumsum(axis=0)
    values = 100 * np.exp(level + waves + rng.normal(0, 0.05, (n, count)))
    return pd.DataFrame(values, pd.date_range(end="2024-12-31", periods=n, freq=freq))


@cache
def pipeline(name):
    torch.set_num_threads(1)
    return BaseChronosPipeline.from_pretrained(CHRONOS[name])


def chronos(name, pasts, steps):
    """The time a series, in one batch, and the first one's medians."""
    batch = [torch.tensor(y, dtype=torch.float32) for y in pasts]
    call = partial(pipeline(name).predict_quantiles, batch, steps, quantile_levels=LEVELS.tolist())
    took = best_time(call, 0, least=1)
    return Timing(took.seconds / len(batch), took.answer[0][0].reshape(steps, -1)[:, 4].numpy())


def ours(y, steps):
    forecast = lw.forecast(y, steps)
    return [forecast.quantile(level) for level in LEVELS][4]


def flair(y, steps, freq):
    return np.quantile(flaircast.forecast(y, steps, freq, seed=0), LEVELS, axis=0)[4]


def one_series():
    rows = []
    for name, (freq, theirs, periods, *lengths, steps) in CALENDARS.items():
        for n in lengths:
            y, actual = (part := simulated(freq, periods, n + steps)[0])[:n], part.to_numpy()[n:]
            gappy = y.mask(np.random.default_rng(1).random(n) < 0.05)
            mine = [best_time(partial(ours, past, steps), 0.2) for past in (y, gappy)]
            peer = [best_time(partial(flair, p.to_numpy(), steps, theirs), 0.2) for p in (y, gappy)]
            pretrained = [
                chronos(model, [y.to_numpy()] * count, steps)
                for model, count in zip(CHRONOS, (8, 2), strict=True)
                if (name, n) in PRETRAINED
            ]
            errors = [
                lw.metrics.mae(actual, np.asarray(t.answer)) for t in mine + peer + pretrained
            ]
            rows.append(
                [
                    f"{name}, {n:,} + {steps}",
                    *(f"{a}, {b}" for a, b in (mine, peer)),
                    *(map(str, pretrained) if pretrained else ["", ""]),
                    f"{min(b.seconds / a.seconds for a, b in zip(mine, peer, strict=True)):.1f}",
                    f"{max(errors[:2]) / min(errors[2:]):.2f}",
                ]
            )
    header = ["History + steps", "lagwise", "FLAIR", *CHRONOS, "Times faster than FLAIR"]
    title = "One series with nine quantiles: whole, and with 5% gaps"
    print_table(title, [*header, "Error over the best peer's"], rows)


def long_table(wide):
    return (
        wide.rename_axis("ds")
        .melt(var_name="unique_id", value_name="y", ignore_index=False)
        .reset_index()
    )


def panels():
    rows = []
    for name, n in (("Months", 72), ("Days", 1095), ("Hours", 2016)):
        freq, _, periods, _, _, steps = CALENDARS[name]
        wide = simulated(freq, periods, n + steps, 256)
        table, actual = long_table(wide[:n]), wide.to_numpy()[n:]
        mine = best_time(lambda t=table, h=steps: lw.panel.forecast(t, h, threads=1).to_frame())
        peer = chronos("Chronos-Bolt-small", list(wide[:n].to_numpy().T[:64]), steps)
        assert lw.metrics.mae(actual.T.ravel(), mine.answer["point"].to_numpy()) < 6
        each = mine.seconds / 256
        rows.append([f"{name}, {n:,}", duration(each), str(peer), f"{peer.seconds / each:.1f}"])
    header = ["History", "lagwise", "Chronos-Bolt-small", "Times faster"]
    print_table("A series in a panel", header, rows)


def studies():
    y, airline = simulated("5min", (288, 2016), 8640)[0], lw.datasets.load("airline")
    forecast, backtest = (best_time(partial(call, y, 288)) for call in (lw.forecast, lw.backtest))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.html")
        report, usual = (best_time(partial(lw.report, each, path)) for each in (y, airline))
    print(
        f"\nOn a month of 5-minute data, `backtest` takes {backtest} "
        f"({backtest.seconds / forecast.seconds:.1f} forecasts), and `report` {report} "
        f"({report.seconds / usual.seconds:.1f} times the airline report)."
    )


def main():
    with one_core():
        one_series()
        panels()
        studies()


def at_scale(count=100_000):
    """Takes some minutes, so it runs alone: python bench/forecasting.py"""
    one = long_table(simulated("D", (7, 365.25), 1095, 1000))
    table = pd.concat([one] * (count // 1000), ignore_index=True)
    table["unique_id"] = np.arange(count).repeat(1095)
    seconds, memory = peak_memory(lambda: lw.panel.forecast(table, 28).to_frame())
    print(f"{count:,} series of 1,095 days: {duration(seconds)}, {memory / 1e9:.2f} GB more")


if __name__ == "__main__":
    at_scale()
