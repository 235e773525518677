"""What a command works on: one series or many, behind the same few calls."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import click

import lagwise as lw
from lagwise._cli.streams import tell
from lagwise._input.frames import observe_panel
from lagwise._input.series import Observed, observe
from lagwise._read.reading import many_series, one_series
from lagwise._read.rows import Options
from lagwise._report.horizons import default_steps
from lagwise._report.wording import with_flags
from lagwise._types import Gaps


class Form(NamedTuple):
    """What the options say of the model."""

    order: Any
    seasonal_order: Any
    transform: Any
    constant: bool | None

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> Form:
        form = cls(*map(options.pop, cls._fields))
        if form.order is None and form.seasonal_order is not None:
            raise click.UsageError("--seasonal-order needs --order, such as --order 0,1,1")
        return form

    @property
    def is_open(self) -> bool:
        """Whether they say nothing, which leaves it to the ensemble."""
        return all(part is None for part in self)


@dataclass(frozen=True)
class Subject:
    """A pandas Series, or a long table of many."""

    data: Any
    gaps: Gaps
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

    def call(self, name: str, *arguments: Any, **options: Any) -> Any:
        """The library's function of this name, in its form for one series or for many."""
        if self.exog is not None and name != "find_anomalies":
            options["exog"] = self.exog
        if self.id is None:
            return getattr(lw, name)(self.data, *arguments, gaps=self.gaps, **options)
        options |= {"gaps": self.gaps, "threads": self.threads}
        return getattr(lw.panel, name)(self.data, *arguments, **options)

    def fit(self, form: Form, period: Any) -> Any:
        """The model of the given order, or else the best one."""
        options = {"transform": form.transform, "constant": form.constant}
        if form.order is None:
            return self.call("auto_arima", period=period, **options)
        seasonal = form.seasonal_order
        if isinstance(seasonal, tuple) and len(seasonal) == 3:
            season = round((self.typical().periods or (1,))[0]) if period == "auto" else period
            seasonal = (*seasonal, season)
        return self.call("fit", form.order, seasonal, **options)

    def method(self, form: Form, period: Any) -> Any:
        """The `model` that a backtest takes for these options."""
        if form.is_open:
            return None
        if form.order is None:
            options = {"period": period, "transform": form.transform, "constant": form.constant}
            return partial(lw.auto_arima, gaps=self.gaps, **options)
        model = self.fit(form, period)
        if self.id is None:
            return model
        self.problems(model)
        return model[next(iter(model))]

    def typical(self) -> Observed:
        """The series; of many, one of middling length."""
        if self.id is None:
            return observe(self.data, gaps=self.gaps)
        sizes = self.data.groupby("unique_id", sort=False).size().sort_values(kind="stable")
        some = sizes.index[len(sizes) // 2 :][:20]
        panel = observe_panel(self.data[self.data["unique_id"].isin(some)], gaps=self.gaps)
        if not panel.batch.lengths.any():
            return Observed(panel.batch.values)
        return panel.observed(int((panel.batch.lengths > 0).argmax()))

    def steps(self, given: int | None) -> int:
        """How far to forecast: as told, or as far as the regressors go, or by the calendar."""
        if self.future is None:
            return default_steps(self.typical()) if given is None else given
        known = len(self.future)
        if self.id is not None and known:
            known = int(self.future.groupby("unique_id").size().median())
        if known < (given or 1):
            raise lw.InputError(
                "--exog needs a row for each step ahead at the end of the file, with the "
                f"regressors but no value, and there are {known}: add rows, or give fewer --steps"
            )
        return known if given is None else given

    def ahead(self, steps: int) -> Any:
        """The `future_exog` for so many steps."""
        return self.future if self.future is None or self.id else self.future.iloc[:steps]

    def problems(self, result: Any) -> list[str]:
        """A line for each series that has a problem. It is an error if none has a result."""
        failed = result.status[~result.status["ok"]].iloc[:, [0, -1]].to_numpy()
        lines = [f"series {key!r}: {with_flags(str(why))}" for key, why in [*failed, *self.unread]]
        if not len(result):
            raise lw.InputError(f"no series gave a result; {lines[0]}")
        return lines

    def announce(self, result: Any, *closing: str, notes: bool = True) -> None:
        """Say what was read and assumed, and which of many series failed."""
        if self.id is None:
            remarks = list(result.notes) if notes else []
        else:
            remarks = [*_common_notes(result), *self.problems(result)]
        tell([*self.data.attrs.get("notes", ()), *remarks, *closing])

    def table(self, result: Any) -> Any:
        """A result's table, with the times in a column that is named alike for all."""
        table = result.to_frame()
        if self.id is not None:
            name = "id" if self.id in [*table.columns[1:], "time"] else self.id
            return table.rename(columns={"unique_id": name, "ds": "time"})
        return table if "time" in table else table.rename_axis("time").reset_index()


def _common_notes(result: Any) -> list[str]:
    """What was assumed most often, in the first few of many series."""
    keys = list(islice(result, 20))
    counts = Counter(note for key in keys for note in result[key].notes)
    among = f"the first {len(keys)}" if len(keys) < len(result) else len(keys)
    return [f"In {count} of {among} series: {note}" for note, count in counts.most_common(5)]


def load(
    *, file: str | None, example: str | None, gaps: Gaps, threads: int | None, **given: Any
) -> Subject:
    """Read what the options name."""
    if (file is None) == (example is None):
        raise click.UsageError("give either a FILE, - for standard input, or --example airline")
    options = _reader_options(given)
    if file is None:
        if options:
            flag = next(iter(options)).replace("_", "-")
            raise click.UsageError(f"--{flag} is for a FILE, not for --example")
        return Subject(lw.datasets.load(str(example)), gaps, str(example))
    path, source = (sys.stdin.buffer, "stdin") if file == "-" else (file, Path(file).name)
    if options.pop("panel", False) or ("id" in options and "series" not in options):
        if "series" in options:
            raise click.UsageError("--series takes one series and --panel all: give one of them")
        return _many(Options(path, forgiving=True, **options), gaps, source, threads)
    if isinstance(options.get("value"), tuple):
        raise click.UsageError("several --value columns are several series: add --panel")
    y, exog = one_series(Options(path, **options))
    if exog.empty:
        return Subject(y, gaps, source)
    ahead = y.bfill().isna()
    return Subject(y[~ahead], gaps, source, exog[~ahead], exog[ahead])


def _many(options: Options, gaps: Gaps, source: str, threads: int | None) -> Subject:
    table, unread = many_series(options)
    if table["ds"].dtype.kind == "f":  # no calendar has fractions
        table["ds"] = table.groupby("unique_id").cumcount()
        table.attrs["notes"] += ("The times have fractions, so the rows are counted from 0.",)
    exog, future = list(table.columns[3:]) or None, None
    if exog:
        values = table.groupby("unique_id")["y"]
        ahead = values.bfill().isna() & values.ffill().notna()
        table, future = table[~ahead], table[ahead]
    id = options.id if isinstance(options.id, str) else "id"
    return Subject(table, gaps, source, exog, future, id, threads, list(unread.items()))


def _reader_options(given: dict[str, Any]) -> dict[str, Any]:
    """The options that were set, as `lagwise.read` takes them."""
    options = {
        name: value[0] if isinstance(value, tuple) and len(value) == 1 else value
        for name, value in given.items()
        if value not in (None, ()) and (value is not False or name == "dayfirst")
    }
    if options.pop("no_time", False):
        options["time"] = False
    if options.get("separator") in ("tab", r"\t"):
        options["separator"] = "\t"
    return options
