"""Type names shared by the whole package."""

from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

Floats: TypeAlias = np.ndarray[Any, np.dtype[np.float64]]
Ints: TypeAlias = np.ndarray[Any, np.dtype[np.int64]]
Bools: TypeAlias = np.ndarray[Any, np.dtype[np.bool_]]

#: A 1-D array-like, a pandas or polars Series, or a one-column frame.
SeriesLike: TypeAlias = Any
#: What an absent row is. ``None`` lets the calendar decide.
Gaps: TypeAlias = Literal["missing", "zero", "skip"] | None
#: A pandas frequency that states the step, as text or an offset. ``None`` infers it from the dates.
Freq: TypeAlias = "str | pd.offsets.BaseOffset | datetime.timedelta | None"

if TYPE_CHECKING:
    import datetime

    import pandas as pd

#: One value per observation: a pandas Series for pandas input, else an array.
Labelled: TypeAlias = "Floats | pd.Series[float]"
