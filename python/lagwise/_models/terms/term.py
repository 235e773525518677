"""What a term of a regression is, and the columns of several."""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from lagwise._batch.batch import ranges
from lagwise._input.categories import categories_of
from lagwise._models.calendars import Calendars
from lagwise._types import Floats, Ints


class Rows(NamedTuple):
    """Consecutive rows, past or future, of each series of a batch: ``lengths[i]`` of series i."""

    calendars: Calendars
    lengths: Ints
    #: The user's regressors, one row for each.
    regressors: Floats

    @property
    def positions(self) -> Ints:
        """Each row's position on its series' calendar."""
        return ranges(self.calendars.starts, self.lengths)

    @property
    def local_times(self) -> Any:
        """Each row's time on its series' wall clock, as NumPy dates; for series with dates."""
        return self.calendars.local_times(self.lengths).view("M8[us]")


class Term(Protocol):
    """Named columns of a regression. A term is a frozen dataclass whose fields JSON can hold."""

    kind: ClassVar[str]

    @classmethod
    def checked(cls, *args: Any, **fields: Any) -> Self:
        """From its fields, as a user or a saved file gives them."""

    @property
    def names(self) -> list[str]:
        """One a column."""

    def columns(self, rows: Rows) -> Floats:
        """Rows × names."""

    def shifted(self, steps: int) -> Self:
        """The same function of time, for a series that begins so many steps later."""


type Terms = tuple[Term, ...]


@dataclass(frozen=True)
class Regressors:
    """The user's own columns of numbers. Their values are data, so they come with the rows."""

    kind: ClassVar[str] = "regressors"
    labels: tuple[str, ...]
    #: Their places among the regressors; None if they are all of them.
    places: tuple[int, ...] | None = None

    @classmethod
    def checked(cls, labels: Any) -> Self:
        places = tuple(j for j, label in enumerate(labels) if categories_of(label) is None)
        numbers = tuple(str(labels[j]) for j in places)
        return cls(numbers, None if len(places) == len(labels) else places)

    @property
    def names(self) -> list[str]:
        return list(self.labels)

    def columns(self, rows: Rows) -> Floats:
        return (
            rows.regressors
            if self.places is None
            else rows.regressors.take(np.array(self.places, np.int64), axis=1)
        )

    def shifted(self, steps: int) -> Self:
        return self


def regression(regressors: tuple[str, ...], terms: Terms) -> Terms:
    """All the terms of a model: the data's regressors, if any, and then the model's own."""
    return (Regressors.checked(regressors), *terms) if regressors else terms


def term_names(terms: Terms) -> list[str]:
    return [name for term in terms for name in term.names]


def term_columns(terms: Terms, rows: Rows) -> Floats:
    """The columns of all terms, side by side. Those of a lone term are not copied."""
    blocks = [term.columns(rows) for term in terms] or [rows.regressors[:, :0]]
    return blocks[0] if len(blocks) == 1 else np.concatenate(blocks, axis=1)
