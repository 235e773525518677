"""What a user should know about an automatic forecast, in words."""

from collections.abc import Iterator

import numpy as np

from lagwise._arima.notes import EXACT
from lagwise._forecast.combination import Explanation
from lagwise._forecast.local_time import LocalSeries
from lagwise._input.incomplete import missing_note
from lagwise._input.observed import Observed
from lagwise._types import Ints

_MOST_LISTED = 12
_LONG = 2400


def notes_on(sample: Observed, series: LocalSeries, told: Explanation) -> Iterator[str]:
    values = sample.values
    if missing := int(np.isnan(values).sum()):
        yield f"Missing values: {missing:,} of {len(values):,}. Their neighbours stand in for them."
    yield from missing_note(
        sample.regressor_names, sample.batch.regressors[~np.isnan(values)], "values"
    )
    if told.few_values:
        yield "There are too few values to compare models: the last is kept, with wide intervals."
    elif told.exact:
        yield EXACT
    elif (period := min(filter(None, told.periods), default=0)) > (len(values) - missing) / 2:
        use = "counts for little" if told.seasons[0] > 1 else "is left out"
        yield f"The season of {period:.6g} steps {use}: the series has under two cycles of it."
    rows, doubted = series.rows(told.outliers), np.array(told.outliers) >= told.doubted_from
    yield from outlier_note(sample, rows[~doubted])
    if doubted.any():
        first = sample.calendar.show(int(rows[doubted][0]))
        yield (
            f"The series ends far from its course, from {first} on. That may be an outlier or a "
            "new level, and the intervals allow for both."
        )
    old = int(series.rows([told.first])[0])
    # The first rows of a short series go unused only if they are missing, or are events.
    if len(values) > _LONG and not np.isnan(values[:old]).all():
        yield f"The models leave out the first {old:,} rows, as too old to matter."
    if patterns := list(dict.fromkeys(told.patterns)):
        more = f", and {len(patterns) - _MOST_LISTED} more" * (len(patterns) > _MOST_LISTED)
        yield f"The calendar has an effect on: {', '.join(patterns[:_MOST_LISTED])}{more}."
    pairs = zip(sample.regressor_names, told.used, strict=False)
    if unused := [repr(name) for name, used in pairs if not used]:
        yield f"Dropped {', '.join(unused)}: the data show no effect of their own."


def outlier_note(sample: Observed, rows: Ints) -> Iterator[str]:
    """Where the outliers are, if there are any."""
    if len(rows):
        labels = ", ".join(map(sample.calendar.show, rows[-_MOST_LISTED:].tolist()))
        earlier = f" and {len(rows) - _MOST_LISTED} earlier" * (len(rows) > _MOST_LISTED)
        yield (
            f"Outliers were replaced by values in line with their neighbours: at {labels}"
            f"{earlier}. If they are events that will come again, give them a regressor."
        )
