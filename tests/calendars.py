"""Dated series with known effects of the calendar."""

import holidays
import numpy as np
import pandas as pd

SHOP = np.array([1, 0.95, 0.97, 1.02, 1.15, 1.25, 0.7])


def daily(start, end, level=200.0, week=SHOP):
    """A weekly pattern without noise."""
    days = pd.date_range(start, end)
    return pd.Series(level * np.asarray(week, dtype=float)[days.day_of_week], days)


def noisy(signal, seed=0, share=0.045):
    return signal * (1 + share * np.random.default_rng(seed).normal(size=len(signal)))


def error(forecast, signal):
    """The mean absolute error over the mean."""
    right = signal.reindex(forecast.index)
    assert right.notna().all()
    return (forecast.point - right).abs().mean() / right.mean()


def holiday_names(index, place="US", **options):
    """The name of each label's holiday, or an empty text."""
    known = getattr(holidays, place)(years=range(2010, 2030), language="en_US", **options)
    return pd.Series([known.get(day, "") for day in index.date], index)


def said(result):
    return " ".join(result.notes)
