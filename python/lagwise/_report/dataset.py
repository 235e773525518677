"""What a report or a command works on: one series or many, behind the same few calls."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import lagwise as lw
from lagwise._input.observed import Observed
from lagwise._input.panel import observe_panel
from lagwise._input.series import observe
from lagwise._report.wording import with_flags

#: The default steps without a season, the most by default, and the default folds of a backtest.
_WITHOUT_SEASON, _LONGEST, _FOLDS = 10, 168, 5


@dataclass(frozen=True)
class Dataset:
    """A pandas Series, or a long table of many."""

    data: Any
    #: The options `gaps` and `freq`.
    dates: dict[str, Any]
    #: Where it came from, for people.
    source: str
    #: A table beside one series; the names of columns for many.
    exog: Any = None
    #: The rows after the last value, which hold the regressors ahead.
    future: Any = None
    #: The heading of the series' names in the output; None for one series.
    id: str | None = None
    threads: int | None = None
    #: The series that could not be read, and why.
    unread: Sequence[tuple[Any, Any]] = ()
    holidays: Any = None
    #: The id columns that each ``unique_id`` was joined from, and the levels of their sums.
    parts: Any = None
    hierarchy: list[list[str]] | None = None

    def call(self, name: str, *arguments: Any, **options: Any) -> Any:
        """The library's function of this name, in its form for one series or for many."""
        if self.exog is not None:
            options["exog"] = self.exog
        if self.holidays is not None:
            options["holidays"] = self.holidays
        if self.id is not None:
            options["threads"] = self.threads
        call = getattr(lw if self.id is None else lw.panel, name)
        if self.hierarchy is not None:
            options |= {"id": list(self.parts), "hierarchy": self.hierarchy}
        return call(self._with_parts(self.data), *arguments, **self.dates, **options)

    def _with_parts(self, table: Any) -> Any:
        return table if self.hierarchy is None else table.join(self.parts, on="unique_id")

    def typical(self) -> Observed:
        """The series; of many, one of middling length."""
        if self.id is None:
            return observe(self.data, **self.dates).observing(self.holidays)
        sizes = self.data.groupby("unique_id", sort=False).size().sort_values(kind="stable")
        some = sizes.index[len(sizes) // 2 :][:20]
        panel = observe_panel(self.data[self.data["unique_id"].isin(some)], **self.dates)
        if not panel.batch.lengths.any():
            return Observed.of(panel.batch.values)
        return panel.series(int((panel.batch.lengths > 0).argmax()))

    @property
    def delay(self) -> int:
        """The steps that can be forecast without any future regressors."""
        return 0

    def steps(self, given: int | None) -> int:
        """How far to forecast: as told, or as far as the regressors go, or by the calendar."""
        if self.future is None:
            return default_steps(self.typical()) if given is None else given
        known = len(self.future)
        if self.id is not None and known:
            known = int(self.future.groupby("unique_id").size().median())
        if known + self.delay < (given or 1):
            raise lw.InputError(
                "--exog needs a row for each step ahead at the end of the file, with the "
                f"regressors but no value, and there are {known}: add rows, or give fewer --steps"
            )
        return known + self.delay if given is None else given

    def ahead(self, steps: int) -> Any:
        """The `future_exog` for so many steps."""
        if self.future is None:
            return None
        return self._with_parts(self.future) if self.id else self.future.iloc[:steps]

    def problems(self, result: Any) -> list[str]:
        """A line for each series that has a problem. It is an error if none has a result."""
        status = result.status
        failed = zip(
            result.ids[~status["ok"]].tolist(), status["reason"][~status["ok"]], strict=True
        )
        lines = [f"series {key!r}: {with_flags(str(why))}" for key, why in [*failed, *self.unread]]
        if not len(result):
            raise lw.InputError(f"no series gave a result; {lines[0]}")
        return lines


def default_steps(observed: Observed) -> int:
    """Two days, weeks or years of quarters, else one season; at most half the series' length."""
    season = round(observed.periods[0]) if observed.periods else 1
    if season == 1:
        steps = _WITHOUT_SEASON
    else:
        steps = 2 * season if season <= 7 or season == 24 else min(season, _LONGEST)
    return max(min(steps, len(observed.values) // 2), 1)


def default_folds(length: int, steps: int) -> int:
    """Up to five, as long as the first still trains on half the series."""
    return max(min(length // max(2 * steps, 1), _FOLDS), 1)


def backtest_plan(length: int, steps: int) -> tuple[int, int]:
    """The steps and folds of a report's backtest: a short series gets a shorter horizon."""
    steps = max(min(steps, length // 4), 1)
    return steps, default_folds(length, steps)
