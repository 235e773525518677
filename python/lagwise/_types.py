"""Type names shared by the whole package."""

from typing import TYPE_CHECKING, Any, Literal

import numpy as np

type Floats = np.ndarray[tuple[Any, ...], np.dtype[np.float64]]
type Ints = np.ndarray[tuple[Any, ...], np.dtype[np.int64]]
type Bools = np.ndarray[tuple[Any, ...], np.dtype[np.bool_]]

#: A 1-D array-like, a pandas or polars Series, or a one-column frame.
type SeriesLike = Any
#: What an absent row is. ``None`` lets the calendar decide.
type Gaps = Literal["missing", "zero", "skip"] | None
#: A pandas frequency that states the step, as text or an offset. ``None`` infers it from the dates.
type Freq = str | pd.offsets.BaseOffset | datetime.timedelta | None

if TYPE_CHECKING:
    import datetime

    import pandas as pd

#: One value per observation: a pandas Series for pandas input, else an array.
type Labelled = Floats | pd.Series[float]
