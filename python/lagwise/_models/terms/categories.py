"""A categorical regressor as indicator columns."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from lagwise._checks import integer, real
from lagwise._input.categories import categories_of
from lagwise._models.terms.term import Rows
from lagwise._types import Floats


@dataclass(frozen=True)
class Categories:
    """An indicator for each category that was observed, but for the first: the commonest.

    Any other category counts as average, so each indicator then has its share of the rows.
    """

    kind: ClassVar[str] = "categories"
    #: The regressor's place among all.
    column: int
    #: For each category that was observed.
    codes: tuple[int, ...]
    labels: tuple[str, ...]
    shares: tuple[float, ...]

    @classmethod
    def checked(cls, column: Any, codes: Any, labels: Any, shares: Any) -> Self:
        rows = list(zip(codes, labels, shares, strict=True))
        return cls(
            integer("column", column),
            tuple(integer("code", row[0]) for row in rows),
            tuple(str(row[1]) for row in rows),
            tuple(real("share", row[2]) for row in rows),
        )

    @classmethod
    def seen_in(cls, column: int, name: str, observed: Floats) -> Self:
        """From a regressor's codes in the rows at which the series is observed."""
        categories = categories_of(name) or ()
        counts = np.bincount(observed[observed >= 0].astype(np.int64))
        codes = sorted(np.flatnonzero(counts).tolist(), key=categories.__getitem__)
        if codes:
            codes.insert(0, codes.pop(int(counts[codes].argmax())))
        labels = tuple(f"{name}[{categories[code]}]" for code in codes)
        return cls(column, tuple(codes), labels, tuple((counts[codes] / counts.sum()).tolist()))

    @property
    def names(self) -> list[str]:
        return list(self.labels[1:])

    def columns(self, rows: Rows) -> Floats:
        return np.ascontiguousarray(self.indicators(rows.regressors[:, self.column])[:, 1:])

    def indicators(self, codes: Floats) -> Floats:
        """Rows × categories, with the first; NaN where the code is."""
        hits = codes[:, None] == np.array(self.codes)
        others = np.where(np.isnan(codes)[:, None], np.nan, self.shares)
        return np.where(hits.any(axis=1, keepdims=True), hits, others)

    def shifted(self, steps: int) -> Self:
        return self
