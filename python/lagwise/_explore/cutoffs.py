"""Reading AR and MA orders from where the PACF and the ACF cut off."""

from typing import NamedTuple

import numpy as np

from lagwise._explore.correlation import Correlogram
from lagwise._types import Ints

# One lag in twenty leaves the band by chance, so a later lag must clear it by some way to count,
# and by more if the lag before it did not.
_NEXT_IN_LINE = 1.25
_ISOLATED = 1.55
_LONGEST_CUTOFF = 4  # a correlogram that reaches further is taken to fade, not to cut off


class Orders(NamedTuple):
    ar: int
    ma: int
    reason: str


def read_orders(acf: Correlogram, pacf: Correlogram, lags: Ints) -> Orders:
    """The orders that these lags suggest: 1, 2, 3… for the plain part, s, 2s… for a season."""
    p, q = _cutoff(pacf, lags), _cutoff(acf, lags)
    if p == q == 0:
        where = f"from lag {lags[0]} to {lags[-1]}" if len(lags) > 1 else f"at lag {lags[0]}"
        return Orders(0, 0, f"Neither the ACF nor the PACF stands clear of its band {where}.")
    seen = f"{_reach('PACF', pacf, lags, p)}, and {_reach('ACF', acf, lags, q)}."
    seen = seen[0].upper() + seen[1:]
    narrow = [
        lag
        for each, count in ((pacf, p), (acf, q))
        for lag in lags[count:].tolist()
        if abs(each.values[lag]) > each.band[lag]
    ]
    if narrow:
        seen += f" Narrow crossings, as at lag {min(narrow)}, are put down to chance."
    if p == q == 1:
        negative = acf[lags[0]] < 0
        sign, term = ("negative", "an MA") if negative else ("positive", "an AR")
        reason = f"{seen} Either term could serve; a {sign} spike usually means {term} term."
        return Orders(int(not negative), int(negative), reason)
    # Of two that end together, the one with much less left after that is the one that cuts off.
    after_pacf, after_acf = (np.square(each[lags[p:]]).sum() for each in (pacf, acf))
    if 0 < p <= _LONGEST_CUTOFF and (q == 0 or p < q or (p == q and 2 * after_pacf < after_acf)):
        return Orders(p, 0, f"{seen} A PACF that cuts off while the ACF fades means AR terms.")
    if 0 < q <= _LONGEST_CUTOFF and (p == 0 or q < p or (p == q and 2 * after_acf < after_pacf)):
        return Orders(0, q, f"{seen} An ACF that cuts off while the PACF fades means MA terms.")
    if min(p, q) == 0:
        return Orders(0, 0, f"{seen} One late spike in only one of them is probably chance.")
    return Orders(1, 1, f"{seen} Neither cuts off first, which suggests both kinds of term.")


def _cutoff(correlogram: Correlogram, lags: Ints) -> int:
    """How many of these lags pass before the correlogram stays within its band."""
    last = 0
    for i, height in enumerate(np.abs(correlogram.values[lags]) / correlogram.band[lags]):
        if height > (1 if i == 0 else _NEXT_IN_LINE if i == last else _ISOLATED):
            last = i + 1
    return last


def _reach(name: str, correlogram: Correlogram, lags: Ints, count: int) -> str:
    if count == 0:
        return f"the {name} never stands out"
    lag = lags[count - 1]
    figures = f"{correlogram[lag]:.2f} against a band of {correlogram.band[lag]:.2f}"
    if count == len(lags) > 1:
        return f"the {name} still stands out at lag {lag} ({figures})"
    return f"the {name} last stands out at lag {lag} ({figures})"
