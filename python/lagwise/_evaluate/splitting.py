"""One cut in time."""

import numbers

from lagwise._checks import InputError, real, shown
from lagwise._input.series import observe
from lagwise._types import Freq, Gaps, Labelled, SeriesLike


def split(
    y: SeriesLike, train: float = 0.8, *, gaps: Gaps = None, freq: Freq = None
) -> tuple[Labelled, Labelled]:
    """Cut a series in two, in time order.

    Parameters
    ----------
    y : series
    train : float or int
        The share that trains, so the first ``int(train * n)`` values; or their number.
    gaps : {"missing", "zero", "skip"}, optional
        What an absent date is.
    freq : str, optional
        A pandas frequency that states the step of the dates.

    Returns
    -------
    train, test

    Examples
    --------
    >>> [len(part) for part in lw.split(lw.datasets.load("airline"))]
    [115, 29]
    """
    observed = observe(y, gaps=gaps, freq=freq)
    values, share = observed.values.copy(), real("train", train, 0)
    cut = int(share) if isinstance(train, numbers.Integral) else int(share * len(values))
    if not 0 < cut < len(values):
        raise InputError(
            f"train={shown(train)} leaves one part of {len(values):,} values empty: give a share "
            "between 0 and 1, or a whole number of values"
        )
    return observed.wrap(values[:cut]), observed.wrap(values[cut:], cut)
