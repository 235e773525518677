"""What a command works on: one series or many, behind the same few calls."""

from __future__ import annotations

import sys
from collections import Counter
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import click

import lagwise as lw
from lagwise._cli.streams import tell
from lagwise._read.reading import many_series, one_series
from lagwise._read.rows import Options
from lagwise._report.dataset import Dataset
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
class Subject(Dataset):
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
