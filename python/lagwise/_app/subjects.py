"""What a command works on: one series or many, behind the same few calls."""

from __future__ import annotations

import sys
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import click

import lagwise as lw
from lagwise._app.horizons import default_steps
from lagwise._app.streams import problems, tell
from lagwise._data.frames import observe_panel
from lagwise._data.series import Observed, observe
from lagwise._data.types import Gaps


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
    #: A table beside one series; the names of columns for many.
    exog: Any
    gaps: Gaps
    threads: int | None
    #: The heading of the series' names in the output; None for one series.
    id: str | None
    #: Where it came from, for people.
    source: str

    def call(self, name: str, *arguments: Any, **options: Any) -> Any:
        """The library's function of this name, in its form for one series or for many."""
        if self.exog is not None:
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
        problems(model)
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

    def split_future(self, steps: int | None) -> tuple[Subject, Any, int]:
        """The past, the future regressors and the steps. The last rows without values are ahead."""
        if self.exog is None:
            return self, None, default_steps(self.typical()) if steps is None else steps
        if self.id is None:
            ahead = self.data.bfill().isna()
            past = replace(self, data=self.data[~ahead], exog=self.exog[~ahead])
            future, known = self.exog[ahead][:steps], int(ahead.sum())
        else:
            ahead = self.data.groupby("unique_id")["y"].bfill().isna()
            past, future = replace(self, data=self.data[~ahead]), self.data[ahead]
            known = int(ahead.groupby(self.data["unique_id"]).sum().median())
        if known < (steps or 1):
            raise lw.InputError(
                "--exog needs a row for each step ahead at the end of the file, with the "
                f"regressors but no value, and there are {known}: add rows, or give fewer --steps"
            )
        return past, future, known if steps is None else steps

    def announce(self, result: Any, *closing: str, notes: bool = True) -> None:
        """Say what was read and assumed, and which of many series failed."""
        remarks = result.notes * notes if self.id is None else problems(result)
        tell([*self.data.attrs.get("notes", ()), *remarks, *closing])

    def table(self, result: Any) -> Any:
        """A result's table, with the times in a column that is named alike for all."""
        table = result.to_frame()
        if self.id is not None:
            name = "id" if self.id in [*table.columns[1:], "time"] else self.id
            return table.rename(columns={"unique_id": name, "ds": "time"})
        return table if "time" in table else table.rename_axis("time").reset_index()


def load(
    *, file: str | None, example: str | None, gaps: Gaps, threads: int | None, **given: Any
) -> Subject:
    """Read what the options name."""
    if (file is None) == (example is None):
        raise click.UsageError("give either a FILE, - for standard input, or --example airline")
    options = _reader_options(given)
    if file is None:
        if options:
            raise click.UsageError(f"--{next(iter(options))} is for a FILE, not for --example")
        return Subject(lw.datasets.load(str(example)), None, gaps, threads, None, str(example))
    path, source = (sys.stdin.buffer, "stdin") if file == "-" else (file, Path(file).name)
    many = options.pop("panel", False) or ("id" in options and "series" not in options)
    if not many and "exog" not in options:
        if isinstance(options.get("value"), tuple):
            raise click.UsageError("several --value columns are several series: add --panel")
        return Subject(lw.read(path, **options), None, gaps, threads, None, source)
    if "series" in options:
        raise click.UsageError("--series cannot be combined with --panel or --exog")
    table = lw.read_panel(path, **options)
    exog = list(table.columns[3:]) or None
    if many:
        id = options["id"] if isinstance(options.get("id"), str) else "id"
        return Subject(table, exog, gaps, threads, id, source)
    if len(names := table["unique_id"].unique()) > 1:
        raise lw.InputError(f"the file holds {len(names):,} series: give --value, or --panel")
    table = table.set_index("ds")
    return Subject(table["y"].rename(names[0]), table[exog], gaps, threads, None, source)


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
