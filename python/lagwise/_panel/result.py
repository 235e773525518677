"""What all results for many series have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from lagwise._checks import InputError
from lagwise._input.panel import Panel
from lagwise._types import Bools, Floats, Ints


@dataclass(frozen=True, eq=False, repr=False)
class PanelResult[Single](ABC):
    """``result[id]`` is a single-series result. Iterating gives the ids that have one."""

    _panel: Panel
    #: Why there is no result, by position.
    _failures: dict[int, str]

    @property
    def ids(self) -> Any:
        """The id of each row of the arrays, failed series included."""
        return self._panel.keys.copy()

    @property
    def status(self) -> Any:
        """One row a series: whether it is ``ok``, and the ``reason`` if not."""
        reasons = np.full(len(self._panel.keys), "", dtype=object)
        problems = self._panel.observed.failures | self._failures
        reasons[list(problems)] = list(problems.values())
        table = {"ok": reasons == "", "reason": reasons}
        return self._panel.table(np.arange(len(reasons)), None, table)

    @property
    def notes(self) -> Any:
        """What was assumed or given up: one row for each series and ``note``."""
        each = [self._notes(position) for position in self._solved.tolist()]
        series = self._solved.repeat([len(notes) for notes in each])
        return self._panel.table(series, None, {"note": np.array([*chain(*each)], object)})

    @abstractmethod
    def to_frame(self) -> Any:
        """A long table in the caller's data-frame library."""

    def keys(self) -> list[Any]:
        """The ids that have a result."""
        return list(self)

    def items(self) -> Iterator[tuple[Any, Single]]:
        """Each id that has a result, with that result."""
        return zip(self, map(self._single, self._solved.tolist()), strict=True)

    def __getitem__(self, key: Any) -> Single:
        position = self._panel.position(key)
        if position in self._failures:
            raise InputError(
                f"series {self._panel.shown(position)} failed: {self._failures[position]}"
            )
        return self._single(position)

    def __iter__(self) -> Iterator[Any]:
        yield from self._panel.keys[self._solved].tolist()

    def __len__(self) -> int:
        return len(self._panel.keys) - len(self._failures)

    def __contains__(self, key: object) -> bool:
        try:
            return self._panel.position(key) not in self._failures
        except KeyError:
            return False

    def __repr__(self) -> str:
        problems = len(self._panel.observed.failures | self._failures)
        failed = f"; {problems:,} with problems, see .status" if problems else ""
        return f"<{type(self).__name__} of {len(self):,} series{failed}>"

    @cached_property
    def _solved(self) -> Ints:
        return np.flatnonzero(without(len(self._panel.keys), self._failures))

    def _notes(self, position: int) -> tuple[str, ...]:
        return getattr(self._single(position), "notes", ())

    @abstractmethod
    def _single(self, position: int) -> Single: ...


def read_only(values: Floats) -> Floats:
    """For an array that a result keeps and hands out, since results never change."""
    values.flags.writeable = False
    return values


def without(count: int, failures: Mapping[int, str]) -> Bools:
    """Which of so many series have not failed."""
    good = np.ones(count, dtype=bool)
    good[list(failures)] = False
    return good


def unreadable(panel: Panel) -> dict[int, str]:
    """The reasons of the series that have no values."""
    lengths = panel.batch.lengths
    return {i: reason for i, reason in panel.observed.failures.items() if not lengths[i]}


def named_failures(panel: Panel, reasons: Mapping[int, str]) -> dict[int, str]:
    """Reasons that follow the name of a series, with that name in front."""
    return {i: f"{panel.layout.value} {reason}" for i, reason in reasons.items()}
